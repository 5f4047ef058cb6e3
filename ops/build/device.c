#include "ops/build/device.h"

#include "client/wire/endpoint.h"
#include "ops/diagnose/elf_file.h"
#include "ops/files.h"
#include "ops/source/device_view.h"

typedef struct {
  const json_t *nvrtc;
  const Part *part;
  const char *view, *names, *arch;
} Compile;

static Strings *options(const Workshop *workshop, const json_t *nvrtc, const Part *part,
                        const char *arch) {
  Strings *list = strings_new();
  strings_printf(list, "--gpu-architecture=%s", arch);
  strings_push(list, "--device-as-default-execution-space", "--std=c++17", "--disable-warnings",
               NULL);
  flags_add_tensorflow(workshop, list);
  strings_printf(list, "-DOPKILN_CUDA_VERSION=%d", (int)wire_number(workshop->cuda, "version"));
  if (wire_contains(json_object_get(workshop->tensorflow, "features"), "long long int64"))
    strings_add(list, "-DOPKILN_INT64_IS_LONG_LONG");
  // From 12.9 NVRTC keeps a cache of its own, behind the driver, which it would start for it.
  if (wire_number(nvrtc, "major") * 100 + wire_number(nvrtc, "minor") >= 1209)
    strings_push(list, "--no-cache", "--frandom-seed=1", NULL);
  strings_add_all(list, part->source->device_flags);
  return list;
}

// The headers that came with NVRTC suit it best.
static Strings *search_path(const Workshop *workshop, const json_t *nvrtc) {
  Strings *search = strings_new();
  strings_push(search, workshop->kits[KIT_DEVICE], workshop->kits[KIT_HOST],
               wire_text(workshop->tensorflow, "include"), NULL);
  const json_t *parts[] = {nvrtc, workshop->cuda};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    g_autoptr(Strings) includes = wire_strings(parts[i], "includes");
    EACH (const char, folder, includes) strings_add_once(search, folder);
  }
  return search;
}

Strings *device_command(const Workshop *workshop, const json_t *nvrtc, const Part *part,
                        const char *arch) {
  g_autofree char *worker = endpoint_sibling("opkiln-worker");
  g_autoptr(Strings) search = search_path(workshop, nvrtc);
  g_autoptr(Strings) more = options(workshop, nvrtc, part, arch);
  Strings *argv = strings_new();
  strings_push(argv, worker, "nvrtc", wire_text(nvrtc, "path"), "device.cu", "names.txt",
               "device.image", NULL);
  strings_add_all(argv, more);
  EACH (const char, folder, search) strings_printf(argv, "--include-path=%s", folder);
  return argv;
}

static json_t *make_image(Task *task, GError **error) {
  const Compile *compile = task->data;
  g_autoptr(Strings) argv =
      device_command(task->workshop, compile->nvrtc, compile->part, compile->arch);
  g_auto(Outcome) outcome = {0};
  if (!task_write(task, "device.cu", compile->view, error) ||
      !task_write(task, "names.txt", compile->names, error) ||
      !task_run(task, argv, &outcome, error))
    return NULL;
  g_autoptr(json_t) answer = wire_load(outcome.out, strlen(outcome.out));
  g_autoptr(Strings) opened = wire_strings(answer, "read");
  g_autoptr(Strings) read = strings_new();
  g_autoptr(Strings) search = search_path(task->workshop, compile->nvrtc);
  EACH (const char, path, opened) {
    if (!words_have("/proc/* /sys/* /dev/*", path))
      g_ptr_array_add(read, path_absolute(task->stage, path));
  }
  if (!read->len) {  // every view includes a header
    fault_set(error, FAULT_WANTS_NVCC, NULL, "%s: this NVRTC does not show which headers it reads",
              task->file);
    return NULL;
  }
  json_t *variant = task_note_headers(task, search, read, error)
                        ? task_finish(task, "device.image", error)
                        : NULL;
  json_object_set(variant, "lowered", json_object_get(answer, "lowered"));
  return variant;
}

static json_t *find_image(Workshop *workshop, const Compile *compile, GError **error) {
  g_autoptr(Strings) flags = options(workshop, compile->nvrtc, compile->part, compile->arch);
  g_autofree char *view = storage_digest(compile->view, strlen(compile->view));
  g_autofree char *cuda = flags_cuda_identity(workshop->cuda);
  g_autoptr(json_t) description = wire_object(
      "what", "image", "view", view, "names", compile->names, "nvrtc",
      wire_text(compile->nvrtc, "identity"), "cuda", cuda, "stand-ins",
      path_name(workshop->kits[KIT_DEVICE]), "kit", path_name(workshop->kits[KIT_HOST]), NULL);
  json_object_set_new(description, "options", wire_list(flags));
  g_autofree char *title = g_strconcat("device code for ", compile->arch, NULL);
  Task task = {workshop,   "image",        compile->part->unit->file->name, title, TOOL_NVRTC,
               make_image, (void *)compile};
  return task_perform(&task, description, error);
}

// Eigen declares its GPU executors everywhere, and defines them only for nvcc.
static gboolean check_undefined(const Part *part, const Strings *undefined, GError **error) {
  EACH (const char, symbol, undefined) {
    if (!g_str_has_prefix(symbol, "_ZN5Eigen8internal") || !strstr(symbol, "9GpuDevice")) continue;
    int at = unit_find(part->unit, "device");
    const Token *where = tokens_at(part->unit->tokens, at);
    return fault_set(error, FAULT_WANTS_NVCC, NULL,
                     "%s:%u: an Eigen tensor expression that runs on the GPU",
                     at == TOKEN_NONE ? part->unit->file->name : where->file, MAX(where->line, 1));
  }
  return TRUE;
}

static GPtrArray *read_enrolments(const Part *part, ElfFile *object, GError **error) {
  g_autoptr(GPtrArray) enrolled = g_ptr_array_new_with_free_func(enrolment_free);
  g_autoptr(Strings) defined = elf_file_defined(object);
  strings_sort(defined);
  EACH (const char, symbol, defined) {
    if (!enrolment_is_symbol(symbol)) continue;
    g_autofree char *demangled = elf_demangle(symbol);
    Enrolment *enrolment = enrolment_parse(symbol, demangled, part->unit->file->name, error);
    if (!enrolment) return NULL;
    g_ptr_array_add(enrolled, enrolment);
  }
  return g_steal_pointer(&enrolled);
}

static char *render_view(const Part *part, ElfFile *object, const GPtrArray *enrolled) {
  g_autoptr(Strings) macros = strings_new();
  size_t size = 0;
  const char *reports = elf_file_section(object, ".opkiln.macros", &size);
  for (size_t at = 0; reports && at < size; at += strnlen(reports + at, size - at) + 1)
    if (reports[at]) g_ptr_array_add(macros, g_strndup(reports + at, size - at));
  strings_sort(macros);
  g_autofree char *defines = flags_spell_defines(part->defines);
  return device_view_render(part->skeleton, enrolled, defines, macros);
}

json_t *device_images(Workshop *workshop, const Part *part, const char *path, const Strings *archs,
                      GError **error) {
  g_autoptr(ElfFile) object = elf_file_open(path, error);
  g_autoptr(Strings) undefined = object ? elf_file_undefined(object) : NULL;
  g_autoptr(GPtrArray) enrolled = object && check_undefined(part, undefined, error)
                                      ? read_enrolments(part, object, error)
                                      : NULL;
  if (!enrolled) return NULL;
  g_autoptr(json_t) result = json_object();
  EACH (const char, symbol, undefined)
    if (g_str_has_prefix(symbol, "opkiln_unit_")) wire_put(result, "unit", symbol);
  if (!enrolled->len) return g_steal_pointer(&result);

  g_autoptr(Strings) expressions = strings_new();
  EACH (const Enrolment, enrolment, enrolled) strings_add(expressions, enrolment->expression);
  g_autofree char *names = strings_join(expressions, "\n");
  g_autofree char *view = render_view(part, object, enrolled);
  Compile compile = {target_nvrtc(workshop->target, error), part, view, names, NULL};
  if (!compile.nvrtc) return NULL;
  json_t *images = json_array();
  json_t *lowered = json_object();
  json_object_set_new(result, "images", images);
  json_object_set_new(result, "names", lowered);
  EACH (const char, arch, archs) {
    compile.arch = arch;
    json_t *image = find_image(workshop, &compile, error);
    if (!image) return NULL;
    wire_put(image, "arch", arch);
    json_array_append_new(images, image);
    const json_t *own = json_object_get(image, "lowered");
    if (json_array_size(own) != enrolled->len ||
        !json_equal(own, json_object_get(json_array_get(images, 0), "lowered"))) {
      fault_set(error, FAULT_WANTS_NVCC, NULL,
                "%s: kernels whose names differ between architectures", part->unit->file->name);
      return NULL;
    }
    for (guint i = 0; i < enrolled->len; i++)
      json_object_set_nocheck(lowered, ((Enrolment *)enrolled->pdata[i])->tag,
                              json_array_get(own, i));
  }
  return g_steal_pointer(&result);
}
