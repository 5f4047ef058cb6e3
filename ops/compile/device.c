#include "ops/compile/device.h"

#include "base/endpoint.h"
#include "base/files.h"
#include "base/pattern.h"
#include "ops/compile/nvrtc_log.h"
#include "ops/elf/elf_file.h"
#include "ops/tensorflow/stand_ins.h"
#include "ops/toolchain/archs.h"

// How often a view may drop the host code that NVRTC refuses.
#define MAX_TRIES 8
#define UNRESOLVED "Unresolved extern function '([\\w$]+)'"
#define EXTERN "\n.extern .func "
// What the driver gives to PTX.
#define DRIVER_FUNCTIONS "vprintf malloc free __assertfail __cuda_syscall* cuda* __nv_*"

// One try at an image.
typedef struct {
  const ParsedPass *pass;
  const char *names;  // the name expressions, one a line
  DeviceView *view;
  GHashTable *lost;  // the name of a function -> the error for which its body went
  gboolean retry;    // set where the view has dropped something, and may compile now
} DeviceCompile;

// What `opkiln-worker nvrtc` prints.
typedef struct {
  Strings *lowered;  // the symbol for each name expression
  Strings *read;     // the files that NVRTC opened
} NvrtcReport;
SCHEMA_DECLARE(NvrtcReport, nvrtc_report)
SCHEMA_DEFINE(NvrtcReport, FIELD_STRINGS(NvrtcReport, lowered), FIELD_STRINGS(NvrtcReport, read));

static const DeviceCompiler *nvrtc_of(const Toolset *toolset) {
  const DeviceCompiler *nvrtc =
      environment_device_compiler(toolset->environment, DEVICE_NVRTC, NULL);
  g_assert(nvrtc && toolset->cuda);
  return nvrtc;
}

static Strings *nvrtc_flags(const Toolset *toolset, const TranslationUnit *unit, const char *arch) {
  const DeviceCompiler *nvrtc = nvrtc_of(toolset);
  Strings *flags = strings_new();
  strings_printf(flags, "--gpu-architecture=%s", arch);
  strings_add_words(flags, "--device-as-default-execution-space --std=c++17 --disable-warnings");
  if (device_compiler_is_at_least(nvrtc, 11, 5)) strings_add(flags, "--device-int128");
  tensorflow_add_device_flags(toolset->tensorflow, flags);
  strings_printf(flags, "-DOPKILN_CUDA_VERSION=%d", toolset->cuda->version);
  // From 12.9 NVRTC keeps a cache of its own, behind the driver, which it would start for it.
  if (device_compiler_is_at_least(nvrtc, 12, 9))
    strings_add_words(flags, "--no-cache --frandom-seed=1");
  strings_add_all(flags, unit->source->device_flags);
  return flags;
}

// The headers that came with NVRTC suit it best.
static Strings *search_path(const Toolset *toolset) {
  Strings *search = strings_new();
  strings_push(search, toolset->stand_ins, toolset->host_headers, toolset->tensorflow->include,
               NULL);
  EACH (const char, folder, nvrtc_of(toolset)->includes) strings_add_once(search, folder);
  EACH (const char, folder, toolset->cuda->includes) strings_add_once(search, folder);
  return search;
}

Strings *device_command(const Toolset *toolset, const TranslationUnit *unit, const char *arch) {
  g_autofree char *worker = endpoint_sibling("opkiln-worker");
  g_autoptr(Strings) search = search_path(toolset);
  g_autoptr(Strings) flags = nvrtc_flags(toolset, unit, arch);
  Strings *argv = strings_new();
  strings_push(argv, worker, "nvrtc", nvrtc_of(toolset)->path, "device.cu", "names.txt",
               "device.image", NULL);
  strings_add_all(argv, flags);
  EACH (const char, folder, search) strings_printf(argv, "--include-path=%s", folder);
  return argv;
}

static gboolean report(const Action *action, const Strings *argv, const char *log, int status,
                       GError **error) {
  const DeviceCompile *compile = action->data;
  ProcessResult result = {.status = status, .out = "", .err = (char *)log};
  g_autoptr(GError) failure = NULL;
  action_diagnose(action, argv, &result, &failure);
  blame_review(compile->pass, &failure);
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

// A function without a body: the user's fault only if the file has none either.
static gboolean report_unresolved(const Action *action, const Strings *argv, const char *symbol,
                                  GError **error) {
  const DeviceCompile *compile = action->data;
  g_autofree char *demangled = elf_demangle(symbol);
  const char *shown = demangled ? demangled : symbol;
  g_autoptr(Strings) words = strings_split(shown, " :<>()*&,~[]");
  EACH (const char, word, words) {
    const char *cause = g_hash_table_lookup(compile->lost, word);
    if (cause) return report(action, argv, cause, 1, error);
  }
  EACH (const char, word, words) {
    const Decl *decl = device_view_bodiless(compile->view, word);
    if (!decl) continue;
    g_autofree char *what = g_strdup_printf("the use of the host function %s on the GPU", word);
    return program_refuse(compile->pass->program, decl->from, what, error);
  }
  if (!g_str_has_prefix(symbol, "_Z") || words_have("_ZNSt* _ZNKSt* _ZSt* _ZN5Eigen*", symbol)) {
    return fallback_to(error, FALLBACK_NVCC, "%s: the use of %s on the GPU", action->file, shown);
  }
  g_autofree char *log = g_strdup_printf("Unresolved extern function '%s'\n", symbol);
  return report(action, argv, log, 1, error);
}

static gboolean handle_failure(const Action *action, const Strings *argv,
                               const ProcessResult *result, GError **error) {
  DeviceCompile *compile = (DeviceCompile *)action->data;
  g_auto(GStrv) unresolved = pattern_match(UNRESOLVED, result->err);
  if (unresolved) return report_unresolved(action, argv, unresolved[1], error);
  g_autoptr(GPtrArray) errors = nvrtc_log_errors(result->err, compile->view);
  if (!errors->len) {
    action_diagnose(action, argv, result, error);
    if (fallback_of(*error) == FALLBACK_NVCC) g_prefix_error(error, "%s:1: ", action->file);
    return FALSE;
  }
  g_autoptr(GString) log = g_string_new(NULL);
  EACH (const NvrtcError, one, errors) {
    g_string_append(log, one->text);
    const char *function = device_view_note_error(compile->view, one->line, one->message);
    if (function && !g_hash_table_contains(compile->lost, function))
      g_hash_table_insert(compile->lost, (char *)function, g_strdup(one->text));
  }
  compile->retry = device_view_give_way(compile->view);
  if (!compile->retry) return report(action, argv, log->str, result->status, error);
  return fallback_to(error, FALLBACK_NVCC, "%s: host code that NVRTC keeps refusing", action->file);
}

// ptxas finds a missing function in machine code. In PTX only the driver would, at the first
// launch.
static gboolean check_ptx(const Action *action, const Strings *argv, GError **error) {
  const DeviceCompile *compile = action->data;
  if (!archs_is_ptx(compile->pass->arch)) return TRUE;
  g_autofree char *path = g_build_filename(action->folder, "device.image", NULL);
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL)) return fallback_restart(error);
  // .extern .func (.param .b32 func_retval0) vprintf
  for (const char *at = strstr(text, EXTERN); at; at = strstr(at + 1, EXTERN)) {
    const char *name = at + strlen(EXTERN);
    name += strspn(name, " ");
    if (*name == '(') name = strchrnul(name, ')');  // its result
    name += strspn(name, ") ");
    g_autofree char *symbol = g_strndup(name, strcspn(name, " (;\n"));
    if (!words_have(DRIVER_FUNCTIONS, symbol))
      return report_unresolved(action, argv, symbol, error);
  }
  return TRUE;
}

static gboolean note_headers(Action *action, const Strings *opened, GError **error) {
  g_autoptr(Strings) read = strings_new();
  EACH (const char, path, opened) {
    if (!words_have("/proc/* /sys/* /dev/*", path))
      g_ptr_array_add(read, path_absolute(action->folder, path));
  }
  if (!read->len)  // every view includes a header
    return fallback_to(error, FALLBACK_NVCC, "%s: this NVRTC does not show which headers it reads",
                       action->file);
  g_autoptr(Strings) search = search_path(action->toolset);
  return action_note_headers(action, search, read, error);
}

static ActionResult *make_image(Action *action, GError **error) {
  const DeviceCompile *compile = action->data;
  const ParsedPass *pass = compile->pass;
  g_autoptr(Strings) argv = device_command(action->toolset, pass->unit, pass->arch);
  if (!action_write(action, "device.cu", device_view_text(compile->view), error)) return NULL;
  if (!action_write(action, "names.txt", compile->names, error)) return NULL;
  g_auto(ProcessResult) result = {0};
  if (!action_try(action, argv, &result, error)) return NULL;
  if (result.status) {
    handle_failure(action, argv, &result, error);
    return NULL;
  }
  if (!check_ptx(action, argv, error)) return NULL;
  g_autoptr(NvrtcReport) answer = schema_parse(&kNvrtcReport, result.out, strlen(result.out));
  if (!answer) answer = nvrtc_report_new();
  if (!note_headers(action, answer->read, error)) return NULL;
  ActionResult *image = action_finish(action, "device.image", error);
  if (image) strings_add_all(image->lowered, answer->lowered);
  return image;
}

static ActionResult *find_image(DeviceCompile *compile, GError **error) {
  const ParsedPass *pass = compile->pass;
  const Toolset *toolset = pass->toolset;
  g_autoptr(Strings) flags = nvrtc_flags(toolset, pass->unit, pass->arch);
  const char *text = device_view_text(compile->view);
  g_autofree char *view = storage_digest(text, strlen(text));
  g_autofree char *cuda = cuda_identity(toolset->cuda);
  g_autoptr(TextMap) terms = terms_new("what", "image", "view", view, "names", compile->names,
                                       "nvrtc", nvrtc_of(toolset)->identity, "cuda", cuda,
                                       "stand-ins", path_name(toolset->stand_ins), "own headers",
                                       path_name(toolset->host_headers), NULL);
  terms_put_list(terms, "flags", flags);
  g_autofree char *title = g_strconcat("device code for ", pass->arch, NULL);
  // A failure changes this request's own view, and speaks of its own file's lines.
  Action action = {.toolset = toolset,
                   .kind = "image",
                   .file = pass->unit->skim->file->name,
                   .title = title,
                   .tool = TOOL_NVRTC,
                   .make = make_image,
                   .data = compile,
                   .fails_alone = TRUE};
  return action_perform(&action, terms, error);
}

ActionResult *device_image(const ParsedPass *pass, const GPtrArray *enrolled, const GArray *layouts,
                           GError **error) {
  g_autoptr(DeviceView) view = device_view_new(pass->syntax, &kStandIns, enrolled, layouts, error);
  if (!view) return NULL;
  g_autoptr(Strings) expressions = strings_new();
  EACH (const Enrolment, enrolment, enrolled) strings_add(expressions, enrolment->expression);
  g_autofree char *names = strings_join(expressions, "\n");
  g_autoptr(GHashTable) lost = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  for (int tries = 1;; tries++) {
    DeviceCompile compile = {.pass = pass, .names = names, .view = view, .lost = lost};
    g_autoptr(GError) failure = NULL;
    ActionResult *image = find_image(&compile, &failure);
    if (image) return image;
    if (compile.retry && tries < MAX_TRIES) continue;
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
}
