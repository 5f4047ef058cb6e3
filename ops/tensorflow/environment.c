#include "ops/tensorflow/environment.h"

#include "ops/tensorflow/parts.h"

struct Target {
  const Caller *caller;
  GRecMutex lock;  // a library's files are compiled by several threads
  json_t *parts;
  json_t *passed_over;
};

Target *target_new(const Caller *caller) {
  Target *target = g_new(Target, 1);
  *target = (Target){.caller = caller, .parts = json_object(), .passed_over = json_object()};
  g_rec_mutex_init(&target->lock);
  return target;
}

void target_free(Target *target) {
  g_rec_mutex_clear(&target->lock);
  json_decref(target->parts);
  json_decref(target->passed_over);
  g_free(target);
}

static json_t *start_list(Target *target, const char *part) {
  json_t *list = json_array();
  json_object_set_new(target->passed_over, part, list);
  return list;
}

static json_t *find_part(Target *target, const char *part, GError **error) {
  const Caller *caller = target->caller;
  if (g_str_equal(part, "python")) return python_find(caller, error);
  if (g_str_equal(part, "gpus")) return gpus_find(caller, error);
  if (g_str_equal(part, "cuda_places")) return cuda_find_places(caller, target, error);
  if (g_str_equal(part, "tensorflow")) {
    const json_t *python = target_python(target, error);
    return python ? tensorflow_find(caller, python, error) : NULL;
  }
  json_t *passed_over = start_list(target, part);
  if (g_str_equal(part, "cuda_headers"))
    return cuda_find_headers(caller, target, passed_over, error);
  if (g_str_equal(part, "nvrtc")) return cuda_find_nvrtc(caller, target, passed_over, error);
  if (g_str_equal(part, "nvcc")) return cuda_find_nvcc(caller, target, passed_over, error);
  return compiler_find(caller, g_str_equal(part, "compiler") ? NULL : part, passed_over, error);
}

static const json_t *get_part(Target *target, const char *part, GError **error) {
  g_rec_mutex_lock(&target->lock);
  json_t *found = json_object_get(target->parts, part);
  if (!found && (found = find_part(target, part, error)))
    json_object_set_new(target->parts, part, found);
  g_rec_mutex_unlock(&target->lock);
  return found;
}

const json_t *target_python(Target *target, GError **error) {
  return get_part(target, "python", error);
}

const json_t *target_tensorflow(Target *target, GError **error) {
  return get_part(target, "tensorflow", error);
}

const json_t *target_compiler(Target *target, const char *family, GError **error) {
  return get_part(target, family ? family : "compiler", error);
}

const json_t *target_cuda_places(Target *target, GError **error) {
  return get_part(target, "cuda_places", error);
}

const json_t *target_cuda_headers(Target *target, GError **error) {
  return get_part(target, "cuda_headers", error);
}

const json_t *target_nvrtc(Target *target, GError **error) {
  return get_part(target, "nvrtc", error);
}

const json_t *target_nvcc(Target *target, GError **error) {
  return get_part(target, "nvcc", error);
}

const json_t *target_gpus(Target *target, GError **error) {
  return get_part(target, "gpus", error);
}

const json_t *target_passed_over(Target *target) { return target->passed_over; }
