#include "ops/compile/nvcc.h"

#include <stdlib.h>

#include "base/files.h"
#include "ops/elf/elf_file.h"
#include "ops/toolchain/archs.h"

// The runtime's functions whose arguments differ between major versions under one name.
#define CHANGED_FUNCTIONS                                                                       \
  "cudaMemAdvise* cudaMemPrefetchAsync* cudaGraph* cudaStreamGetCaptureInfo* cudaChooseDevice " \
  "cudaMemcpyBatchAsync cudaMemcpy3DBatchAsync cudaSignalExternalSemaphoresAsync* "             \
  "cudaWaitExternalSemaphoresAsync*"
#define EIGEN_MATRICES "Matrix* Array* Vector* RowVector* Quaternion* AngleAxis*"

typedef struct {
  const json_t *nvcc;
  char *host;  // a host compiler that this nvcc accepts
  const json_t *host_facts;
  Strings *flags;
  GPtrArray *files;  // StagedFile
} Compile;

static void compile_clear(Compile *compile) {
  g_free(compile->host);
  g_clear_pointer(&compile->flags, g_ptr_array_unref);
  g_clear_pointer(&compile->files, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compile, compile_clear)

static char *read_header(const json_t *part, const char *name) {
  g_autoptr(Strings) folders = wire_strings(part, "includes");
  strings_add(folders, "/usr/include");
  char *text = NULL;
  EACH (const char, folder, folders) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!text) text = files_read(path, NULL, NULL);
  }
  return text;
}

// nvcc's own header says which g++ is its last. Past that, an older one on PATH is taken if there
// is one.
static gboolean choose_host(const Workshop *workshop, Compile *compile) {
  compile->host_facts = target_compiler(workshop->target, "gcc", NULL);
  if (!compile->host_facts) compile->host_facts = workshop->compiler;
  g_autofree char *config = read_header(compile->nvcc, "crt/host_config.h");
  const char *limit = config ? strstr(config, "#if __GNUC__ > ") : NULL;
  long last = limit ? strtol(limit + strlen("#if __GNUC__ > "), NULL, 10) : 0;
  gboolean accepted = g_str_equal(wire_text(compile->host_facts, "family"), "gcc") &&
                      wire_number(compile->host_facts, "major") <= last;
  for (long major = last; !accepted && !compile->host && major >= 7; major--) {
    g_autofree char *name = g_strdup_printf("g++-%ld", major);
    compile->host = caller_program(workshop->caller, name);
  }
  if (compile->host) return TRUE;
  compile->host = g_strdup(wire_text(compile->host_facts, "path"));
  return accepted;
}

static gboolean is_foreign(const Workshop *workshop, const json_t *nvcc) {
  return wire_number(nvcc, "major") != wire_number(workshop->tensorflow, "cuda_major");
}

// TensorFlow hands its own cudaDeviceProp to ops, and each major version lays it out anew. So a
// file compiled by another major version's nvcc gets the structure, and its getter, from
// TensorFlow's.
static char *borrow_device_properties(const Workshop *workshop) {
  g_autofree char *types = read_header(workshop->cuda, "driver_types.h");
  const char *name = types ? strstr(types, "struct __device_builtin__ cudaDeviceProp") : NULL;
  const char *open = name ? strchr(name, '{') : NULL;
  const char *close = open ? strstr(open, "\n};") : NULL;
  if (!close)
    return g_strdup("#error \"TensorFlow's CUDA headers do not define cudaDeviceProp\"\n");
  return g_strdup_printf(
      "struct OpkilnDeviceProp %.*s\n};\n#define cudaDeviceProp OpkilnDeviceProp\n"
      "#undef cudaGetDeviceProperties\n#define cudaGetDeviceProperties opkiln_device_properties\n"
      "extern \"C\" cudaError_t opkiln_device_properties(cudaDeviceProp *, int) "
      "__asm__(\"cudaGetDeviceProperties%s\");\n",
      (int)(close - open), open,
      wire_number(workshop->tensorflow, "cuda_major") == 12 ? "_v2" : "");
}

static const char *eigen_prelude(const Workshop *workshop, const Part *part) {
  gboolean needed =
      wire_contains(json_object_get(workshop->tensorflow, "features"), "trivial Eigen storage") &&
      skim_find(part->skim, "Eigen") != TOKEN_NONE &&
      skim_find(part->skim, EIGEN_MATRICES) != TOKEN_NONE;
  return needed ? "#include <opkiln/nvcc_eigen.h>\n" : "";
}

static gboolean prepare(const Workshop *workshop, const Part *part, const Strings *archs,
                        Compile *compile, GError **error) {
  if (!(compile->nvcc = target_nvcc(workshop->target, error))) return FALSE;
  Strings *flags = compile->flags = strings_new();
  if (!choose_host(workshop, compile)) strings_add(flags, "--allow-unsupported-compiler");
  strings_printf(flags, "-std=c++%d", (int)wire_number(workshop->tensorflow, "standard"));
  strings_push(flags, "-O2", "-w", "--expt-relaxed-constexpr", "--extended-lambda",
               "-Xfatbin=-compress=false", "-Xcompiler=-fPIC,-fno-strict-aliasing,-fpermissive",
               NULL);
  if (g_str_equal(wire_text(compile->host_facts, "family"), "gcc"))
    strings_add(flags, "-Xcompiler=-fno-gnu-unique,-fno-canonical-system-headers");
  flags_add_tensorflow(workshop, flags);
  EACH (const char, arch, archs)
    strings_printf(flags, "-gencode=arch=compute_%s,code=%s", strchr(arch, '_') + 1, arch);
  strings_add_all(flags, part->source->device_flags);
  EACH (const char, flag, part->source->host_flags) strings_printf(flags, "-Xcompiler=%s", flag);
  if (flags_need_openmp(part)) strings_add(flags, "-Xcompiler=-fopenmp");
  g_autofree char *borrowed =
      is_foreign(workshop, compile->nvcc) ? borrow_device_properties(workshop) : g_strdup("");
  g_autofree char *top =
      g_strconcat("#include <cstdint>\n#include <limits>\n", borrowed,
                  eigen_prelude(workshop, part), "#include <opkiln/bridges.h>\n", NULL);
  compile->files = staging_render(part->staging, STAGE_PLAIN, "whole.cu", top);
  return TRUE;
}

static Strings *command(const Workshop *workshop, const Compile *compile, Strings *search) {
  Strings *argv = strings_new();
  strings_push(argv, wire_text(compile->nvcc, "path"), "-ccbin", compile->host, NULL);
  strings_add_all(argv, compile->flags);
  g_autoptr(Strings) own = wire_strings(compile->nvcc, "includes");
  g_autoptr(Strings) tensorflow = wire_strings(workshop->tensorflow, "includes");
  g_autoptr(Strings) cuda = wire_strings(workshop->cuda, "includes");
  g_autoptr(Strings) system = wire_strings(compile->host_facts, "includes");
  strings_add_all(search, own);
  strings_push(search, workshop->kits[KIT_PREFIX], workshop->kits[KIT_HOST], NULL);
  strings_add_all(search, tensorflow);
  if (!is_foreign(workshop, compile->nvcc)) strings_add_all(search, cuda);
  EACH (const char, folder, search) {
    strings_push(argv, "-isystem", folder, NULL);
    if (!strpbrk(folder, "=, '\""))
      strings_printf(argv, "-Xcompiler=-ffile-prefix-map=%s=.", folder);
  }
  strings_add_all(search, system);
  strings_push(argv, "-I", STAGING_ANGLED, "-MD", "-MF", "deps.d", "-c", "whole.cu", "-o",
               "whole.o", NULL);
  return argv;
}

static gboolean check_runtime_calls(const Task *task, const Compile *compile, GError **error) {
  g_autofree char *path = g_build_filename(task->stage, "whole.o", NULL);
  g_autoptr(ElfFile) object = elf_file_open(path, error);
  g_autoptr(Strings) undefined = object ? elf_file_undefined(object) : NULL;
  int major = (int)wire_number(task->workshop->tensorflow, "cuda_major");
  EACH (const char, symbol, undefined) {
    if (!is_foreign(task->workshop, compile->nvcc) || !words_have(CHANGED_FUNCTIONS, symbol))
      continue;
    g_autofree char *fix = g_strdup_printf(
        "conda install -c conda-forge cuda-nvcc=%d, or set CUDA_HOME to such a toolkit", major);
    return fault_set(error, FAULT_NO_NVCC, fix,
                     "%s calls %s, which differs between nvcc's CUDA %d and TensorFlow's CUDA %d",
                     task->file, symbol, (int)wire_number(compile->nvcc, "major"), major);
  }
  return object != NULL;
}

static json_t *make_object(Task *task, GError **error) {
  const Compile *compile = task->data;
  g_autoptr(Strings) search = strings_new();
  g_autoptr(Strings) argv = command(task->workshop, compile, search);
  if (!task_write_all(task, compile->files, error) || !task_run(task, argv, NULL, error) ||
      !check_runtime_calls(task, compile, error) || !task_note_depfile(task, search, error))
    return NULL;
  return task_finish(task, "whole.o", error);
}

json_t *nvcc_object(Workshop *workshop, const Part *part, const Strings *archs, GError **error) {
  g_auto(Compile) compile = {0};
  if (!prepare(workshop, part, archs, &compile, error)) return NULL;
  g_autofree char *view = staging_digest(compile.files);
  g_autofree char *host = storage_file_digest(workshop->caller->storage, compile.host);
  g_autoptr(json_t) description = flags_describe(workshop, "nvcc object", compile.flags);
  wire_put(description, "view", view);
  wire_put(description, "nvcc", wire_text(compile.nvcc, "identity"));
  wire_put(description, "compiler", wire_text(compile.host_facts, "identity"));
  wire_put(description, "host", host);
  wire_put(description, "kit", path_name(workshop->kits[KIT_HOST]));
  Task task = {workshop,    "object", part->skim->file->name, "nvcc", TOOL_NVCC,
               make_object, &compile};
  return task_perform(&task, description, error);
}

Strings *nvcc_command(const Workshop *workshop, const Part *part, const Strings *archs,
                      GError **error) {
  g_auto(Compile) compile = {0};
  g_autoptr(Strings) search = strings_new();
  return prepare(workshop, part, archs, &compile, error) ? command(workshop, &compile, search)
                                                         : NULL;
}
