#include "ops/compile/device.h"

#include "base/endpoint.h"
#include "base/files.h"
#include "base/pattern.h"
#include "ops/compile/nvrtc_log.h"
#include "ops/elf/elf_file.h"
#include "ops/tensorflow/stand_ins.h"

// How often a view may give way to NVRTC's errors.
#define MAX_TRIES 8
#define UNRESOLVED "Unresolved extern function '([\\w$]+)'"
// What the driver gives to PTX.
#define DRIVER_FUNCTIONS "vprintf malloc free __assertfail __cuda_syscall* cuda* __nv_*"

// One try at an image.
typedef struct {
  const Reading *reading;
  const json_t *nvrtc;
  const char *names;  // the name expressions, one a line
  DeviceView *view;
  GHashTable *lost;  // the name of a function -> the error for which its body went
  gboolean retry;    // set where the view has given way
} Compile;

static Strings *options(const Workshop *workshop, const json_t *nvrtc, const Part *part,
                        const char *arch) {
  Strings *list = strings_new();
  strings_printf(list, "--gpu-architecture=%s", arch);
  strings_push(list, "--device-as-default-execution-space", "--std=c++17", "--disable-warnings",
               NULL);
  if (wire_number(nvrtc, "major") * 100 + wire_number(nvrtc, "minor") >= 1105)
    strings_add(list, "--device-int128");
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

static gboolean report(const Task *task, const Strings *argv, const char *log, int status,
                       GError **error) {
  const Compile *compile = task->data;
  ProcessResult outcome = {.status = status, .out = "", .err = (char *)log};
  g_autoptr(GError) failure = NULL;
  task_diagnose(task, argv, &outcome, &failure);
  blame_review(compile->reading, &failure);
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

// A function without a body: the user's fault only if the file has none either.
static gboolean report_unresolved(const Task *task, const Strings *argv, const char *symbol,
                                  GError **error) {
  const Compile *compile = task->data;
  g_autofree char *demangled = elf_demangle(symbol);
  const char *shown = demangled ? demangled : symbol;
  g_autoptr(Strings) words = strings_split(shown, " :<>()*&,~[]");
  EACH (const char, word, words) {
    const char *cause = g_hash_table_lookup(compile->lost, word);
    if (cause) return report(task, argv, cause, 1, error);
  }
  EACH (const char, word, words) {
    const Decl *decl = device_view_bodiless(compile->view, word);
    if (!decl) continue;
    g_autofree char *what = g_strdup_printf("the use of the host function %s on the GPU", word);
    return program_refuse(compile->reading->program, decl->from, what, error);
  }
  if (!g_str_has_prefix(symbol, "_Z") || words_have("_ZNSt* _ZNKSt* _ZSt* _ZN5Eigen*", symbol)) {
    return fault_set(error, FAULT_WANTS_NVCC, NULL, "%s: the use of %s on the GPU", task->file,
                     shown);
  }
  g_autofree char *log = g_strdup_printf("Unresolved extern function '%s'\n", symbol);
  return report(task, argv, log, 1, error);
}

static gboolean handle_failure(const Task *task, const Strings *argv, const ProcessResult *outcome,
                               GError **error) {
  Compile *compile = task->data;
  g_auto(GStrv) unresolved = pattern_match(UNRESOLVED, outcome->err);
  if (unresolved) return report_unresolved(task, argv, unresolved[1], error);
  g_autoptr(GPtrArray) errors = nvrtc_log_errors(outcome->err, compile->view);
  if (!errors->len) return task_diagnose(task, argv, outcome, error);
  g_autoptr(GString) log = g_string_new(NULL);
  EACH (const NvrtcError, one, errors) {
    g_string_append(log, one->text);
    const char *function = device_view_note_error(compile->view, one->line, one->message);
    if (function && !g_hash_table_contains(compile->lost, function))
      g_hash_table_insert(compile->lost, (char *)function, g_strdup(one->text));
  }
  compile->retry = device_view_give_way(compile->view);
  if (!compile->retry) return report(task, argv, log->str, outcome->status, error);
  return fault_set(error, FAULT_WANTS_NVCC, NULL, "%s: host code that NVRTC keeps refusing",
                   task->file);
}

// ptxas finds a missing function in machine code. In PTX only the driver would, at the first
// launch.
static gboolean check_ptx(const Task *task, const Strings *argv, GError **error) {
  const Compile *compile = task->data;
  if (!g_str_has_prefix(compile->reading->arch, "compute_")) return TRUE;
  g_autofree char *path = g_build_filename(task->stage, "device.image", NULL);
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL)) return task_fail_unsteady(error);
  for (const char *at = text; (at = strstr(at, "\n.extern .func ")); at++) {
    const char *name = at + strlen("\n.extern .func ");
    name += strspn(name, " ");
    if (*name == '(') name = strchrnul(name, ')');  // its result
    name += strspn(name, ") ");
    g_autofree char *symbol = g_strndup(name, strcspn(name, " (;\n"));
    if (!words_have(DRIVER_FUNCTIONS, symbol)) return report_unresolved(task, argv, symbol, error);
  }
  return TRUE;
}

static json_t *make_image(Task *task, GError **error) {
  const Compile *compile = task->data;
  const Reading *reading = compile->reading;
  g_autoptr(Strings) argv =
      device_command(task->workshop, compile->nvrtc, reading->part, reading->arch);
  g_auto(ProcessResult) outcome = {0};
  if (!task_write(task, "device.cu", device_view_text(compile->view), error) ||
      !task_write(task, "names.txt", compile->names, error) ||
      !task_try(task, argv, &outcome, error) ||
      (outcome.status && !handle_failure(task, argv, &outcome, error)) ||
      !check_ptx(task, argv, error))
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

static json_t *find_image(Compile *compile, GError **error) {
  const Reading *reading = compile->reading;
  Workshop *workshop = reading->workshop;
  g_autoptr(Strings) flags = options(workshop, compile->nvrtc, reading->part, reading->arch);
  const char *text = device_view_text(compile->view);
  g_autofree char *view = storage_digest(text, strlen(text));
  g_autofree char *cuda = flags_cuda_identity(workshop->cuda);
  g_autoptr(json_t) description = wire_object(
      "what", "image", "view", view, "names", compile->names, "nvrtc",
      wire_text(compile->nvrtc, "identity"), "cuda", cuda, "stand-ins",
      path_name(workshop->kits[KIT_DEVICE]), "kit", path_name(workshop->kits[KIT_HOST]), NULL);
  json_object_set_new(description, "options", wire_list(flags));
  g_autofree char *title = g_strconcat("device code for ", reading->arch, NULL);
  // A failure changes this request's own view, and speaks of its own file's lines.
  Task task = {.workshop = workshop,
               .kind = "image",
               .file = reading->part->skim->file->name,
               .title = title,
               .tool = TOOL_NVRTC,
               .make = make_image,
               .data = compile,
               .fails_alone = TRUE};
  return task_perform(&task, description, error);
}

json_t *device_image(const Reading *reading, const GPtrArray *enrolled, const GArray *layouts,
                     GError **error) {
  const json_t *nvrtc = target_nvrtc(reading->workshop->target, error);
  g_autoptr(DeviceView) view =
      nvrtc ? device_view_new(reading->syntax, &kStandIns, enrolled, layouts, error) : NULL;
  if (!view) return NULL;
  g_autoptr(Strings) expressions = strings_new();
  EACH (const Enrolment, enrolment, enrolled) strings_add(expressions, enrolment->expression);
  g_autofree char *names = strings_join(expressions, "\n");
  g_autoptr(GHashTable) lost = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  for (int tries = 1;; tries++) {
    Compile compile = {
        .reading = reading, .nvrtc = nvrtc, .names = names, .view = view, .lost = lost};
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) image = find_image(&compile, &failure);
    if (image) return json_copy(image);
    if (compile.retry && tries < MAX_TRIES) continue;
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
}
