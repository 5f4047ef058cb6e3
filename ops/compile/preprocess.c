#include "ops/compile/preprocess.h"

#include <unistd.h>

#include "base/bounds.h"
#include "base/files.h"
#include "ops/compile/parallel.h"
#include "ops/toolchain/archs.h"

#define SOURCE "source.cc"
#define BRIDGE_MACROS "#include <opkiln/bridge_macros.h>\n"

// What the passes over one file share.
typedef struct {
  Toolset toolset;  // the build's, with the compiler that preprocesses
  const TranslationUnit *unit;
  const Strings *archs;
  const GPtrArray *files;  // StagedFile
} Passes;

typedef struct {
  const Passes *passes;
  const char *arch;  // NULL for the host
  Strings *flags;
  gboolean prefix;     // whether the dump has TensorFlow's macros
  ActionResult *dump;  // NULL for none
  gboolean warns;      // the result is the preprocessor's messages, and not its text
} Pass;

static void pass_clear(Pass *pass) {
  g_ptr_array_unref(pass->flags);
  action_result_free(pass->dump);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

// nvcc's host compiler is g++, so a CUDA file sees its macros even where clang++ compiles the view.
static Passes passes_new(const Toolset *toolset, const TranslationUnit *unit,
                         const Strings *archs) {
  Passes passes = {.toolset = *toolset, .unit = unit, .archs = archs};
  const Compiler *gcc =
      unit->skim->cuda ? environment_compiler(toolset->environment, FAMILY_GCC, NULL) : NULL;
  if (gcc) passes.toolset.compiler = gcc;
  return passes;
}

// sm_90a has more than sm_90, and sm_100f what its family shares.
static void add_arch_macros(Strings *flags, const char *arch, int version) {
  int number = archs_number(arch);
  strings_printf(flags, "-D__CUDA_ARCH__=%d0", number);
  strings_add(flags, "-DCUDA_DOUBLE_MATH_FUNCTIONS");
  gboolean specific = g_str_has_suffix(arch, "a");
  if (specific) strings_printf(flags, "-D__CUDA_ARCH_FEAT_SM%d_ALL", number);
  if (version < 1209) return;
  if (specific) strings_printf(flags, "-D__CUDA_ARCH_SPECIFIC__=%d0", number);
  if (specific || g_str_has_suffix(arch, "f"))
    strings_printf(flags, "-D__CUDA_ARCH_FAMILY_SPECIFIC__=%d0", number);
}

static int compare_numbers(const void *a, const void *b) { return *(int *)a - *(int *)b; }

static void add_arch_list(Strings *flags, const Strings *archs) {
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(int));
  EACH (const char, arch, archs) {
    int number = archs_number(arch);
    g_array_append_val(numbers, number);
  }
  g_array_sort(numbers, compare_numbers);
  g_autoptr(Strings) list = strings_new();
  for (guint i = 0; i < numbers->len; i++) {
    g_autofree char *item = g_strdup_printf("%d0", g_array_index(numbers, int, i));
    strings_add_once(list, item);
  }
  g_autofree char *text = strings_join(list, ",");
  if (list->len) strings_printf(flags, "-D__CUDA_ARCH_LIST__=%s", text);
}

// As an nvcc of NVRTC's release sets them, with the options that ops/compile/nvcc.c gives it.
static void add_nvcc_macros(const Passes *passes, const char *arch, Strings *flags) {
  const Toolset *toolset = &passes->toolset;
  const DeviceCompiler *nvrtc =
      passes->archs->len ? environment_device_compiler(toolset->environment, DEVICE_NVRTC, NULL)
                         : NULL;
  g_assert(toolset->cuda);
  int headers = toolset->cuda->version;
  int major = nvrtc ? nvrtc->major : headers / 1000;
  int minor = nvrtc ? nvrtc->minor : headers % 1000 / 10;
  strings_push(flags, "-D__CUDACC__", "-D__NVCC__", "-D__CUDACC_RELAXED_CONSTEXPR__",
               "-D__CUDACC_EXTENDED_LAMBDA__", "-D__NVCC_DIAG_PRAGMA_SUPPORT__=1",
               "-D__NV_NO_HOST_COMPILER_CHECK=1", "-D__CUDACC_VER_BUILD__=0", NULL);
  strings_printf(flags, "-D__CUDACC_VER_MAJOR__=%d", major);
  strings_printf(flags, "-D__CUDACC_VER_MINOR__=%d", minor);
  strings_printf(flags, "-D__CUDA_API_VER_MAJOR__=%d", major);
  strings_printf(flags, "-D__CUDA_API_VER_MINOR__=%d", minor);
  if (major * 100 + minor >= 1208) strings_add(flags, "-D__CUDACC_DEVICE_ATOMIC_BUILTINS__=1");
  add_arch_list(flags, passes->archs);
  if (arch) add_arch_macros(flags, arch, major * 100 + minor);
}

static Pass pass_new(const Passes *passes, const char *arch) {
  g_auto(HostFlags) flags = host_flags_of(&passes->toolset, passes->unit);
  Pass pass = {.passes = passes,
               .arch = arch,
               .flags = g_ptr_array_ref(flags.flags),
               .prefix = flags.prefix};
  if (passes->unit->skim->cuda) add_nvcc_macros(passes, arch, pass.flags);
  return pass;
}

static void add_implicit_headers(const Pass *pass, Strings *argv) {
  if (pass->passes->unit->skim->cuda) strings_push(argv, "-include", "cuda_runtime.h", NULL);
  if (pass->prefix) strings_push(argv, "-include", "opkiln/prefix.h", NULL);
}

static ActionResult *make_dump(Action *action, GError **error) {
  const Pass *pass = action->data;
  g_autoptr(Strings) search = strings_new();
  g_autoptr(Strings) argv = host_flags_command(action->toolset, pass->flags, FALSE, search);
  // Only a header that a file names is looked for again, to see whether another now hides it.
  g_autofree char *text =
      g_strconcat(pass->passes->unit->skim->cuda ? "#include <cuda_runtime.h>\n" : "",
                  pass->prefix ? "#include <opkiln/prefix.h>\n" : "", NULL);
  strings_push(argv, "-E", "-dM", "-MD", "-MF", "deps.d", SOURCE, "-o", "macros.h", NULL);
  if (!action_write(action, SOURCE, text, error) || !action_run(action, argv, NULL, error) ||
      !action_note_depfile(action, search, error))
    return NULL;
  return action_finish(action, "macros.h", error);
}

static gboolean find_dump(Pass *pass, GError **error) {
  const Toolset *toolset = &pass->passes->toolset;
  g_autoptr(TextMap) terms =
      host_flags_terms(toolset, pass->prefix ? "macros with prefix" : "macros", pass->flags);
  Action action = {.toolset = toolset,
                   .kind = "header",
                   .file = pass->prefix ? "TensorFlow's headers" : "CUDA's headers",
                   .title = pass->prefix ? "macros" : NULL,
                   .tool = action_host_tool(toolset),
                   .make = make_dump,
                   .data = pass};
  action_result_free(pass->dump);
  pass->dump = action_perform(&action, terms, error);
  return pass->dump != NULL;
}

// Those of `names` that the pass's dump defines.
static Strings *dumped_names(const Pass *pass, const Strings *names) {
  Strings *found = strings_new();
  g_autofree char *path = action_output(&pass->passes->toolset, pass->dump, NULL);
  g_autofree char *text = path && names->len ? files_read(path, NULL, NULL) : NULL;
  g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (char, name, names) g_hash_table_add(wanted, name);
  for (char *at = text; at && g_str_has_prefix(at, "#define ");) {
    char *name = at + strlen("#define ");
    at = strchr(name, '\n');  // #define CHECK(condition) ...
    if (at) at++;
    name[strcspn(name, " (\n")] = '\0';
    if (g_hash_table_contains(wanted, name)) strings_add(found, name);
  }
  return found;
}

// The dump brings TensorFlow's macros in before the file's first line. Where the file could notice
// that, as with an `#ifndef CHECK` above its includes, it reads the real headers in their place.
static gboolean choose_dump(Pass *pass, GError **error) {
  if (!find_dump(pass, error)) return FALSE;
  if (!pass->prefix) return TRUE;
  g_autoptr(Strings) early = staging_early_macros(pass->passes->unit->staging);
  g_autoptr(Strings) noticed = dumped_names(pass, early);
  if (!noticed->len) return TRUE;
  pass->prefix = FALSE;
  if (!find_dump(pass, error)) return FALSE;
  g_autoptr(Strings) anyway = dumped_names(pass, noticed);
  pass->prefix = anyway->len == noticed->len;
  if (!pass->prefix) return TRUE;
  return find_dump(pass, error);
}

static Strings *pass_command(const Pass *pass, Strings *search) {
  Strings *argv = host_flags_command(&pass->passes->toolset, pass->flags, TRUE, search);
  if (pass->dump)
    strings_push(argv, "-include", "macros.h", NULL);
  else
    add_implicit_headers(pass, argv);
  strings_push(argv, "-I", STAGING_ANGLED, "-E", "-MD", "-MF", "deps.d", SOURCE, "-o", "source.ii",
               NULL);
  return argv;
}

static gboolean link_dump(const Action *action, const ActionResult *dump, GError **error) {
  g_autofree char *path = action_output(action->toolset, dump, error);
  if (!path) return FALSE;
  g_autofree char *link = g_build_filename(action->folder, "macros.h", NULL);
  if (symlink(path, link) < 0) return fallback_restart(error);
  return TRUE;
}

static ActionResult *make_text(Action *action, GError **error) {
  const Pass *pass = action->data;
  g_autoptr(Strings) search = strings_new();
  g_autoptr(Strings) argv = pass_command(pass, search);
  if (pass->dump && !link_dump(action, pass->dump, error)) return NULL;
  if (!action_write_all(action, pass->passes->files, error)) return NULL;
  if (pass->warns) host_flags_enable_warnings(argv);
  g_auto(ProcessResult) result = {0};
  if (!action_run(action, argv, &result, error)) return NULL;
  if (!action_note_depfile(action, search, error)) return NULL;
  if (pass->warns) return action_finish_log(action, &result, error);
  return action_finish(action, "source.ii", error);
}

static ActionResult *run_pass(Pass *pass, GError **error) {
  const Toolset *toolset = &pass->passes->toolset;
  g_autofree char *digest = staging_digest(pass->passes->files);
  g_autoptr(TextMap) terms = host_flags_terms(
      toolset, pass->warns ? "preprocessor's warnings" : "preprocessed text", pass->flags);
  map_put(terms, "files", digest);
  map_put(terms, "macros", pass->dump ? pass->dump->blobs.output : NULL);
  map_put(terms, "own headers", path_name(toolset->host_headers));
  terms_put_map(terms, "roots", toolset->roots);  // it holds their paths
  Action action = {.toolset = toolset,
                   .kind = "object",
                   .file = pass->passes->unit->skim->file->name,
                   .tool = action_host_tool(toolset),
                   .make = make_text,
                   .data = pass};
  return action_perform(&action, terms, error);
}

// The item that stands for the host among the architectures.
static const char kHost[] = "host";

static void preprocessed_free(void *data) {
  Preprocessed *preprocessed = data;
  action_result_free(preprocessed->text);
  action_result_free(preprocessed->macros);
  g_free(preprocessed);
}

static void *run_quick_pass(void *item, void *passes, GError **error) {
  g_auto(Pass) pass = pass_new(passes, item == kHost ? NULL : item);
  if (!choose_dump(&pass, error)) return NULL;
  ActionResult *text = run_pass(&pass, error);
  if (!text) return NULL;
  Preprocessed *preprocessed = g_new(Preprocessed, 1);
  *preprocessed = (Preprocessed){.text = text, .macros = g_steal_pointer(&pass.dump)};
  return preprocessed;
}

static GPtrArray *run_all(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                          StageMode mode, GError **error) {
  Passes passes = passes_new(toolset, unit, archs);
  g_autoptr(GPtrArray) files =
      staging_render(unit->staging, mode, SOURCE, unit->skim->c ? "" : BRIDGE_MACROS);
  passes.files = files;
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  g_ptr_array_add(items, (void *)kHost);
  EACH (char, arch, archs) g_ptr_array_add(items, arch);
  return parallel_map(toolset->caller->services, items, run_quick_pass, &passes, preprocessed_free,
                      error);
}

GPtrArray *preprocess_passes(const Toolset *toolset, const TranslationUnit *unit,
                             const Strings *archs, GError **error) {
  return run_all(toolset, unit, archs, STAGE_MARKED, error);
}

char *preprocess_host(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                      GError **error) {
  Passes passes = passes_new(toolset, unit, archs);
  g_autoptr(GPtrArray) files = staging_render(unit->staging, STAGE_MARKED, SOURCE, BRIDGE_MACROS);
  passes.files = files;
  Preprocessed *host = run_quick_pass((void *)kHost, &passes, error);
  if (!host) return NULL;
  char *text = action_text(toolset, host->text, error);
  preprocessed_free(host);
  return text;
}

char *preprocess_warnings(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                          GError **error) {
  Passes passes = passes_new(toolset, unit, archs);
  g_autoptr(GPtrArray) files = staging_render(unit->staging, STAGE_PLAIN, SOURCE, BRIDGE_MACROS);
  passes.files = files;
  g_auto(Pass) pass = pass_new(&passes, NULL);
  if (!choose_dump(&pass, error)) return NULL;
  pass.warns = TRUE;
  g_autoptr(ActionResult) log = run_pass(&pass, error);
  return log ? action_text(toolset, log, error) : NULL;
}

char *preprocess_whole(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                       const char *arch, GError **error) {
  Passes passes = passes_new(toolset, unit, archs);
  g_autoptr(GPtrArray) files = staging_render(unit->staging, STAGE_PLAIN, SOURCE, BRIDGE_MACROS);
  passes.files = files;
  g_auto(Pass) pass = pass_new(&passes, arch);
  pass.prefix = FALSE;
  g_autoptr(ActionResult) text = run_pass(&pass, error);
  if (!text) return NULL;
  return action_text(toolset, text, error);
}

gboolean preprocess_find_headers(const Toolset *toolset, const TranslationUnit *unit,
                                 const Strings *archs, GError **error) {
  gboolean grew = staging_has_questions(unit->staging);
  for (int round = 0; grew; round++) {
    if (round > LIMIT_NESTING) {
      return fault_set(error, FAULT_LIMIT, "Name more of the headers directly.",
                       "%s: header names that macros make lead on more than %d times",
                       unit->skim->file->name, LIMIT_NESTING);
    }
    grew = FALSE;
    g_autoptr(GPtrArray) passes = run_all(toolset, unit, archs, STAGE_ASKING, error);
    if (!passes) return FALSE;
    EACH (const Preprocessed, pass, passes) {
      g_autofree char *text = action_text(toolset, pass->text, error);
      if (!text || !staging_answer(unit->staging, text, &grew, error)) return FALSE;
    }
  }
  return TRUE;
}

gboolean preprocess_notices_prefix(const Toolset *toolset, const TranslationUnit *unit) {
  g_autoptr(Strings) early = staging_early_macros(unit->staging);
  g_autoptr(Strings) no_archs = strings_new();
  Passes passes = passes_new(toolset, unit, no_archs);
  g_auto(Pass) pass = pass_new(&passes, NULL);
  return early->len && pass.prefix && (!choose_dump(&pass, NULL) || !pass.prefix);
}

Strings *preprocess_command(const Toolset *toolset, const TranslationUnit *unit,
                            const Strings *archs, const char *arch) {
  Passes passes = passes_new(toolset, unit, archs);
  g_auto(Pass) pass = pass_new(&passes, arch);
  g_autoptr(Strings) search = strings_new();
  return pass_command(&pass, search);
}
