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
  Workshop workshop;  // the build's, with the compiler that preprocesses
  const Part *part;
  const Strings *archs;
  const GPtrArray *files;  // StagedFile
} Job;

typedef struct {
  const Job *job;
  const char *arch;  // NULL for the host
  Strings *flags;
  gboolean prefix;  // whether the dump has TensorFlow's macros
  json_t *dump;     // its variant; NULL for none
} Pass;

static void pass_clear(Pass *pass) {
  g_ptr_array_unref(pass->flags);
  json_decref(pass->dump);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

// nvcc's host compiler is g++, so a CUDA file sees its macros even where clang++ compiles the view.
static Job job_new(const Workshop *workshop, const Part *part, const Strings *archs) {
  Job job = {.workshop = *workshop, .part = part, .archs = archs};
  const json_t *gcc = part->skim->cuda ? target_compiler(workshop->target, "gcc", NULL) : NULL;
  if (gcc) job.workshop.compiler = gcc;
  return job;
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
static void add_nvcc_macros(const Job *job, const char *arch, Strings *flags) {
  const Workshop *workshop = &job->workshop;
  const json_t *nvrtc = job->archs->len ? target_nvrtc(workshop->target, NULL) : NULL;
  int headers = (int)wire_number(workshop->cuda, "version");
  int major = nvrtc ? (int)wire_number(nvrtc, "major") : headers / 1000;
  int minor = nvrtc ? (int)wire_number(nvrtc, "minor") : headers % 1000 / 10;
  strings_push(flags, "-D__CUDACC__", "-D__NVCC__", "-D__CUDACC_RELAXED_CONSTEXPR__",
               "-D__CUDACC_EXTENDED_LAMBDA__", "-D__NVCC_DIAG_PRAGMA_SUPPORT__=1",
               "-D__NV_NO_HOST_COMPILER_CHECK=1", "-D__CUDACC_VER_BUILD__=0", NULL);
  strings_printf(flags, "-D__CUDACC_VER_MAJOR__=%d", major);
  strings_printf(flags, "-D__CUDACC_VER_MINOR__=%d", minor);
  strings_printf(flags, "-D__CUDA_API_VER_MAJOR__=%d", major);
  strings_printf(flags, "-D__CUDA_API_VER_MINOR__=%d", minor);
  if (major * 100 + minor >= 1208) strings_add(flags, "-D__CUDACC_DEVICE_ATOMIC_BUILTINS__=1");
  add_arch_list(flags, job->archs);
  if (arch) add_arch_macros(flags, arch, major * 100 + minor);
}

static Pass pass_new(const Job *job, const char *arch) {
  g_auto(Flavour) flavour = flavour_of_part(&job->workshop, job->part);
  Pass pass = {
      .job = job, .arch = arch, .flags = g_ptr_array_ref(flavour.flags), .prefix = flavour.prefix};
  if (job->part->skim->cuda) add_nvcc_macros(job, arch, pass.flags);
  return pass;
}

static Tool pass_tool(const Pass *pass) {
  return g_str_equal(wire_text(pass->job->workshop.compiler, "family"), "gcc") ? TOOL_GCC
                                                                               : TOOL_CLANG;
}

static void add_implicit_headers(const Pass *pass, Strings *argv) {
  if (pass->job->part->skim->cuda) strings_push(argv, "-include", "cuda_runtime.h", NULL);
  if (pass->prefix) strings_push(argv, "-include", "opkiln/prefix.h", NULL);
}

static json_t *make_dump(Task *task, GError **error) {
  const Pass *pass = task->data;
  g_autoptr(Strings) search = strings_new();
  g_autoptr(Strings) argv = flags_command(task->workshop, pass->flags, FALSE, search);
  // Only a header that a file names is looked for again, to see whether another now hides it.
  g_autofree char *text =
      g_strconcat(pass->job->part->skim->cuda ? "#include <cuda_runtime.h>\n" : "",
                  pass->prefix ? "#include <opkiln/prefix.h>\n" : "", NULL);
  strings_push(argv, "-E", "-dM", "-MD", "-MF", "deps.d", SOURCE, "-o", "macros.h", NULL);
  if (!task_write(task, SOURCE, text, error) || !task_run(task, argv, NULL, error) ||
      !task_note_depfile(task, search, error))
    return NULL;
  return task_finish(task, "macros.h", error);
}

static gboolean find_dump(Pass *pass, GError **error) {
  Workshop *workshop = (Workshop *)&pass->job->workshop;
  g_autoptr(json_t) description =
      flags_describe(workshop, pass->prefix ? "macros with prefix" : "macros", pass->flags);
  Task task = {.workshop = workshop,
               .kind = "header",
               .file = pass->prefix ? "TensorFlow's headers" : "CUDA's headers",
               .title = pass->prefix ? "macros" : NULL,
               .tool = pass_tool(pass),
               .make = make_dump,
               .data = pass};
  json_decref(pass->dump);
  pass->dump = task_perform(&task, description, error);
  return pass->dump != NULL;
}

// Those of `names` that the pass's dump defines.
static Strings *dumped_names(const Pass *pass, const Strings *names) {
  Strings *found = strings_new();
  g_autofree char *path = variant_blob(pass->job->workshop.caller->storage, pass->dump, "output");
  g_autofree char *text = path && names->len ? files_read(path, NULL, NULL) : NULL;
  g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (char, name, names) g_hash_table_add(wanted, name);
  for (char *at = text; at && g_str_has_prefix(at, "#define ");) {
    char *name = at + strlen("#define ");
    at = strchr(name, '\n');
    at += at != NULL;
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
  g_autoptr(Strings) early = staging_early_macros(pass->job->part->staging);
  g_autoptr(Strings) noticed = dumped_names(pass, early);
  if (!noticed->len) return TRUE;
  pass->prefix = FALSE;
  if (!find_dump(pass, error)) return FALSE;
  g_autoptr(Strings) anyway = dumped_names(pass, noticed);
  pass->prefix = anyway->len == noticed->len;
  return !pass->prefix || find_dump(pass, error);
}

static Strings *pass_command(const Pass *pass, Strings *search) {
  Strings *argv = flags_command(&pass->job->workshop, pass->flags, TRUE, search);
  if (pass->dump)
    strings_push(argv, "-include", "macros.h", NULL);
  else
    add_implicit_headers(pass, argv);
  strings_push(argv, "-I", STAGING_ANGLED, "-E", "-MD", "-MF", "deps.d", SOURCE, "-o", "source.ii",
               NULL);
  return argv;
}

static json_t *make_text(Task *task, GError **error) {
  const Pass *pass = task->data;
  g_autoptr(Strings) search = strings_new();
  g_autoptr(Strings) argv = pass_command(pass, search);
  g_autofree char *dump = variant_blob(task->workshop->caller->storage, pass->dump, "output");
  g_autofree char *link = g_build_filename(task->stage, "macros.h", NULL);
  if (pass->dump && (!dump || symlink(dump, link) < 0)) {
    task_fail_unsteady(error);
    return NULL;
  }
  if (!task_write_all(task, pass->job->files, error) || !task_run(task, argv, NULL, error) ||
      !task_note_depfile(task, search, error))
    return NULL;
  return task_finish(task, "source.ii", error);
}

static json_t *run_pass(Pass *pass, GError **error) {
  Workshop *workshop = (Workshop *)&pass->job->workshop;
  g_autofree char *digest = staging_digest(pass->job->files);
  g_autoptr(json_t) description = flags_describe(workshop, "preprocessed text", pass->flags);
  wire_put(description, "files", digest);
  wire_put(description, "macros", variant_blob_name(pass->dump, "output"));
  wire_put(description, "kit", path_name(workshop->kits[KIT_HOST]));
  json_object_set(description, "roots", workshop->roots);  // it holds their paths
  Task task = {.workshop = workshop,
               .kind = "object",
               .file = pass->job->part->skim->file->name,
               .tool = pass_tool(pass),
               .make = make_text,
               .data = pass};
  return task_perform(&task, description, error);
}

// The item that stands for the host among the architectures.
static const char kHost[] = "host";

static json_t *run_quick_pass(void *item, void *job, GError **error) {
  g_auto(Pass) pass = pass_new(job, item == kHost ? NULL : item);
  g_autoptr(json_t) shared = choose_dump(&pass, error) ? run_pass(&pass, error) : NULL;
  json_t *variant = json_copy(shared);
  if (variant) wire_put(variant, "macros", variant_blob_name(pass.dump, "inputs"));
  return variant;
}

static json_t *run_all(const Workshop *workshop, const Part *part, const Strings *archs,
                       StageMode mode, GError **error) {
  Job job = job_new(workshop, part, archs);
  g_autoptr(GPtrArray) files = staging_render(part->staging, mode, SOURCE, BRIDGE_MACROS);
  job.files = files;
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  g_ptr_array_add(items, (void *)kHost);
  EACH (char, arch, archs) g_ptr_array_add(items, arch);
  return parallel_map(workshop->caller->services, items, run_quick_pass, &job, error);
}

json_t *preprocess_passes(Workshop *workshop, const Part *part, const Strings *archs,
                          GError **error) {
  return run_all(workshop, part, archs, STAGE_MARKED, error);
}

char *preprocess_text(const Workshop *workshop, const json_t *pass, GError **error) {
  g_autofree char *path = variant_blob(workshop->caller->storage, pass, "output");
  char *text = NULL;
  if (!path || !g_file_get_contents(path, &text, NULL, NULL)) task_fail_unsteady(error);
  return text;
}

char *preprocess_whole(Workshop *workshop, const Part *part, const Strings *archs, const char *arch,
                       GError **error) {
  Job job = job_new(workshop, part, archs);
  g_autoptr(GPtrArray) files = staging_render(part->staging, STAGE_PLAIN, SOURCE, BRIDGE_MACROS);
  job.files = files;
  g_auto(Pass) pass = pass_new(&job, arch);
  pass.prefix = FALSE;
  g_autoptr(json_t) variant = run_pass(&pass, error);
  return variant ? preprocess_text(workshop, variant, error) : NULL;
}

gboolean preprocess_find_headers(Workshop *workshop, const Part *part, const Strings *archs,
                                 GError **error) {
  gboolean grew = staging_has_questions(part->staging);
  for (int round = 0; grew; round++) {
    if (round > LIMIT_NESTING) {
      return fault_set(error, FAULT_LIMIT, "Name more of the headers directly.",
                       "%s: header names that macros make lead on more than %d times",
                       part->skim->file->name, LIMIT_NESTING);
    }
    grew = FALSE;
    g_autoptr(json_t) passes = run_all(workshop, part, archs, STAGE_ASKING, error);
    if (!passes) return FALSE;
    for (size_t i = 0; i < json_array_size(passes); i++) {
      g_autofree char *text = preprocess_text(workshop, json_array_get(passes, i), error);
      if (!text || !staging_answer(part->staging, text, &grew, error)) return FALSE;
    }
  }
  return TRUE;
}

Strings *preprocess_command(const Workshop *workshop, const Part *part, const Strings *archs,
                            const char *arch) {
  Job job = job_new(workshop, part, archs);
  g_auto(Pass) pass = pass_new(&job, arch);
  g_autoptr(Strings) search = strings_new();
  return pass_command(&pass, search);
}
