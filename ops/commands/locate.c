// The `locate` request: whether Python should load a library file, or build it from its sources.
#include <sys/stat.h>

#include "base/files.h"
#include "ops/commands/commands.h"
#include "ops/diagnose/diagnose.h"
#include "ops/project/nearby.h"

static json_t *answer(const char *action, const char *reason, const Nearby *nearby) {
  json_t *data = wire_object("action", action, NULL);
  if (reason) wire_put(data, "reason", reason);
  if (nearby) {
    g_autoptr(Strings) names = strings_new();
    EACH (const Library, library, nearby->libraries) strings_add(names, library->spec->name);
    g_autofree char *only = strings_join(names, "+");
    wire_put(data, "only", only);
    json_object_set_new(data, "paths", json_array());
    wire_append(json_object_get(data, "paths"), nearby->folder);
  }
  json_t *result = wire_object("text", "", NULL);
  json_object_set_new(result, "data", data);
  return result;
}

static gint64 modified(const char *path) {
  struct stat info;
  return stat(path, &info) == 0
             ? info.st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) + info.st_mtim.tv_nsec
             : 0;
}

// An input that changed after the file was made, or NULL. An installer's times mean nothing.
static const char *newer_input(const char *path, const Nearby *nearby) {
  if (strstr(path, "/site-packages/") || strstr(path, "/dist-packages/")) return NULL;
  gint64 made = modified(path);
  EACH (const Library, library, nearby->libraries) {
    EACH (const SourceSpec, source, library->spec->sources)
      if (modified(source->path) > made) return source->path;
    EACH (const char, input, library->inputs)
      if (modified(input) > made) return input;
    EACH (const char, template, library->templates)
      if (modified(template) > made) return template;
  }
  return NULL;
}

static json_t *answer_missing(const char *path, const Nearby *nearby) {
  g_autoptr(GString) reason = g_string_new(NULL);
  g_string_printf(reason, "%s does not exist", path);
  if (nearby->folder) return answer("build", reason->str, nearby);
  g_autofree char *others = strings_join(nearby->others, ", ");
  if (*others)
    g_string_append_printf(reason, ", and the sources near it make other libraries: %s", others);
  else
    g_string_append(reason, ", and no op sources are near it");
  g_string_append(reason, "\nfix: Check the name, or list the library's sources in an opkiln.ini.");
  return answer("fail", reason->str, NULL);
}

static json_t *answer_unsound(const char *path, const GError *fault, const Nearby *nearby) {
  g_autoptr(json_t) parts = fault_to_json(fault);
  const char *cause = wire_text(parts, "message");
  const char *fix = wire_text(parts, "fix");
  g_autofree char *reason = nearby->folder ? g_strdup_printf("%s would not work here (%.*s)", path,
                                                             (int)strcspn(cause, "\n"), cause)
                                           : g_strconcat(cause, fix ? "\nfix: " : NULL, fix, NULL);
  return answer(nearby->folder ? "build" : "fail", reason, nearby->folder ? nearby : NULL);
}

// Why a library that loads may give wrong numbers, or NULL.
static char *describe_risk(const char *path) {
  if (diagnose_is_unsafe_build(path))
    return g_strdup_printf("%s was built by a release of opkiln that could miscompile CUDA", path);
  g_autofree char *evidence = diagnose_default_stream(path);
  if (!evidence) return NULL;
  return g_strdup_printf(
      "%s may race with TensorFlow on the default stream and give wrong numbers (%s)", path,
      evidence);
}

static json_t *answer_present(const Caller *caller, Target *target, const char *path,
                              const Nearby *nearby, GError **error) {
  const char *newer = newer_input(path, nearby);
  if (newer) {
    g_autofree char *name = path_relative(nearby->folder, newer);
    g_autofree char *reason = g_strdup_printf("%s is older than %s", path, name);
    return answer("build", reason, nearby);
  }
  g_autoptr(GError) fault = NULL;
  if (!diagnose_library(caller, target, path, &fault)) {
    if (fault->code != FAULT_CANCELLED) return answer_unsound(path, fault, nearby);
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
  }
  // Without sources, a library that lacks code for this GPU may still serve the CPU.
  if (nearby->folder && !diagnose_device_code(target, path, &fault))
    return answer_unsound(path, fault, nearby);
  g_autofree char *reason = describe_risk(path);
  if (!reason) return answer("load", NULL, NULL);
  if (nearby->folder) return answer("build", reason, nearby);
  services_note(caller->services, "%s; `opkiln build` on its sources makes a safe one", reason);
  return answer("load", NULL, NULL);
}

json_t *command_locate(const Caller *caller, GError **error) {
  g_autoptr(Strings) paths = wire_strings(caller->request, "paths");
  if (paths->len != 1) {
    fault_set(error, FAULT_USAGE, "Give one path.", "locate takes the path of one library");
    return NULL;
  }
  g_autofree char *path = path_absolute(caller->cwd, paths->pdata[0]);
  g_autoptr(Target) target = target_new(caller);
  gboolean present = files_exist(path, NULL);
  if (present) {
    const json_t *tensorflow = target_tensorflow(target, error);
    if (!tensorflow) return NULL;
    g_autofree char *folder = path_real(wire_text(tensorflow, "folder"));
    g_autofree char *real = path_real(path);
    if (path_within(folder, real)) return answer("load", NULL, NULL);
  }
  g_auto(Nearby) nearby = {0};
  if (!nearby_find(caller, path, &nearby, error)) return NULL;
  return present ? answer_present(caller, target, path, &nearby, error)
                 : answer_missing(path, &nearby);
}
