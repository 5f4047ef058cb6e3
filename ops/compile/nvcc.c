#include "ops/compile/nvcc.h"

#include <stdlib.h>

#include "base/files.h"
#include "ops/compile/assembler.h"
#include "ops/compile/line_tables.h"
#include "ops/compile/nvcc_words.h"
#include "ops/compile/warnings.h"
#include "ops/elf/elf_file.h"
#include "ops/toolchain/archs.h"
#include "ops/toolchain/nvcc_advice.h"

// The runtime's functions whose arguments differ between major versions under one name.
#define CHANGED_FUNCTIONS                                                                       \
  "cudaMemAdvise* cudaMemPrefetchAsync* cudaGraph* cudaStreamGetCaptureInfo* cudaChooseDevice " \
  "cudaMemcpyBatchAsync* cudaMemcpy3DBatchAsync* cudaStreamUpdateCaptureDependencies* "         \
  "cudaSignalExternalSemaphoresAsync* "                                                         \
  "cudaWaitExternalSemaphoresAsync*"
#define CCCL_HEADERS "cub/* thrust/* cuda/* third_party/cub/*"
#define RUNTIME_HEADER "cuda_runtime_api.h"

// What a run of nvcc is for.
typedef struct {
  const char *title;   // for progress
  const char *phase;   // the flag that says where nvcc stops
  const char *output;  // the file that it writes
  const char *flags;   // which say what it prints
  gboolean log;        // what it prints is kept, and not the file
} Product;

static const Product kObject = {.title = "nvcc", .phase = "-c", .output = "whole.o", .flags = "-w"};
static const Product kInspected[] = {
    [INSPECT_PTX] = {.title = "PTX from nvcc",
                     .phase = "-ptx",
                     .output = "whole.ptx",
                     .flags = "-w"},
    [INSPECT_RESOURCES] = {.title = "resources from nvcc",
                           .phase = "-cubin",
                           .output = "whole.cubin",
                           .flags = "-w -Xptxas=-v",
                           .log = TRUE},
    // The host compiler gets nvcc's own rendering of the file, which is laid out anew.
    [INSPECT_WARNINGS] =
        {.title = "warnings from nvcc",
         .phase = "-c",
         .output = "whole.o",
         .flags =
             "-Xcompiler=-Wall,-Wsign-compare,-Wno-misleading-indentation,-Wno-subobject-linkage",
         .log = TRUE},
};

typedef struct {
  const TranslationUnit *unit;
  const DeviceCompiler *nvcc;
  char *host;                // a host compiler that this nvcc accepts
  const Compiler *compiler;  // the detected one, whose include folders and identity stand for it
  Strings *flags;
  GPtrArray *files;        // StagedFile
  const Strings *outside;  // the unit's
  gboolean uses_cccl;      // whether the file includes Thrust, CUB or libcu++
  TextMap *paths;          // see line_tables_device_paths
  const Product *product;
} NvccCompile;

static void compile_clear(NvccCompile *compile) {
  g_free(compile->host);
  g_clear_pointer(&compile->paths, g_hash_table_unref);
  g_clear_pointer(&compile->flags, g_ptr_array_unref);
  g_clear_pointer(&compile->files, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NvccCompile, compile_clear)

static char *read_header(const Strings *includes, const char *name) {
  g_autoptr(Strings) folders = strings_copy(includes);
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
static gboolean choose_host(const Toolset *toolset, NvccCompile *compile) {
  compile->compiler = environment_compiler(toolset->environment, FAMILY_GCC, NULL);
  if (!compile->compiler) compile->compiler = toolset->compiler;
  g_autofree char *config = read_header(compile->nvcc->includes, "crt/host_config.h");
  const char *limit = config ? strstr(config, "#if __GNUC__ > ") : NULL;
  long last = limit ? strtol(limit + strlen("#if __GNUC__ > "), NULL, 10) : 0;
  gboolean accepted = compile->compiler->family == FAMILY_GCC && compile->compiler->major <= last;
  for (long major = last; !accepted && !compile->host && major >= 7; major--) {
    g_autofree char *name = g_strdup_printf("g++-%ld", major);
    compile->host = caller_program(toolset->caller, name);
  }
  if (compile->host) return TRUE;
  compile->host = g_strdup(compile->compiler->path);
  return accepted;
}

static gboolean is_foreign(const Toolset *toolset, const DeviceCompiler *nvcc) {
  return nvcc->major != toolset->tensorflow->cuda_major;
}

// TensorFlow hands its own cudaDeviceProp to ops, and each major version lays it out anew. So a
// file compiled by another major version's nvcc gets the structure, and its getter, from
// TensorFlow's.
static char *borrow_device_properties(const Toolset *toolset) {
  g_autofree char *types = read_header(toolset->cuda->includes, "driver_types.h");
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
      (int)(close - open), open, toolset->tensorflow->cuda_major == 12 ? "_v2" : "");
}

// line_tables_resolve edits the tables, so they are not compressed.
static void add_debug_flags(DebugInfo debug_info, Strings *flags) {
  strings_add(flags, debug_info == DEBUG_INFO_FULL ? "-O0" : "-O2");
  if (!debug_info) return;
  strings_add(flags, line_tables_device_flag(debug_info));
  strings_printf(flags, "-Xcompiler=-gdwarf-4,-gz=none,-g%d",
                 debug_info == DEBUG_INFO_FULL ? 2 : 1);
}

static gboolean prepare(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                        NvccCompile *compile, GError **error) {
  g_assert(toolset->cuda);
  compile->nvcc = environment_device_compiler(toolset->environment, DEVICE_NVCC, error);
  if (!compile->nvcc) return FALSE;
  compile->paths = line_tables_device_paths(unit);
  compile->unit = unit;
  compile->uses_cccl = skim_includes(unit->skim, CCCL_HEADERS);
  compile->outside = unit->outside;
  compile->flags = strings_new();
  Strings *flags = compile->flags;
  if (!choose_host(toolset, compile)) strings_add(flags, "--allow-unsupported-compiler");
  strings_printf(flags, "-std=c++%d", toolset->tensorflow->standard);
  add_debug_flags(unit->source->debug_info, flags);
  strings_add_words(flags, compile->product->flags);
  strings_push(flags, "--expt-relaxed-constexpr", "--extended-lambda", "-Xfatbin=-compress=false",
               "-Xcompiler=-fPIC,-fno-strict-aliasing,-fpermissive,-fno-lto", NULL);
  if (compile->compiler->family == FAMILY_GCC)
    strings_add(flags, "-Xcompiler=-fno-gnu-unique,-fno-canonical-system-headers");
  tensorflow_add_flags(toolset->tensorflow, toolset->gpu, flags);
  EACH (const char, arch, archs)
    strings_printf(flags, "-gencode=arch=compute_%s,code=%s", strchr(arch, '_') + 1, arch);
  strings_add_all(flags, unit->source->device_flags);
  EACH (const char, flag, unit->source->host_flags) strings_printf(flags, "-Xcompiler=%s", flag);
  if (host_flags_need_openmp(unit)) strings_add(flags, "-Xcompiler=-fopenmp");
  g_autofree char *borrowed =
      is_foreign(toolset, compile->nvcc) ? borrow_device_properties(toolset) : g_strdup("");
  g_autofree char *eigen = tensorflow_nvcc_prelude(toolset->tensorflow, unit->skim);
  g_autofree char *top = g_strconcat("#include <assert.h>\n#include <cstdint>\n#include <limits>\n",
                                     borrowed, eigen, "#include <opkiln/bridges.h>\n", NULL);
  compile->files = staging_render_located(unit->staging, compile->paths, "whole.cu", top);
  return TRUE;
}

// Whether a folder has Thrust, CUB or libcu++, and not the runtime's headers.
static gboolean is_cccl_alone(const char *folder) {
  return !files_exist(folder, RUNTIME_HEADER) &&
         (files_exist(folder, "cub") || files_exist(folder, "thrust") ||
          files_exist(folder, "cuda/std"));
}

// An nvcc of another major version than TensorFlow's reads its own headers of the runtime, which
// its generated code needs, though the calls go to TensorFlow's runtime. The libraries that get
// linked, such as cuBLAS, are of TensorFlow's version, and so are their headers where they come
// apart from the runtime's. CCCL comes whole from one side.
static void add_foreign_folders(const Toolset *toolset, const NvccCompile *compile,
                                gboolean tensorflows_cccl, Strings *search) {
  EACH (const char, folder, toolset->cuda->includes) {
    if (files_exist(folder, RUNTIME_HEADER) || files_exist(folder, "crt")) continue;
    if (tensorflows_cccl || !is_cccl_alone(folder)) strings_add_once(search, folder);
  }
  EACH (const char, folder, compile->nvcc->includes) strings_add_once(search, folder);
}

static Strings *command(const Toolset *toolset, const NvccCompile *compile,
                        gboolean tensorflows_cccl, Strings *search) {
  Strings *argv = strings_new();
  strings_push(argv, compile->nvcc->path, "-ccbin", compile->host, NULL);
  strings_add_all(argv, compile->flags);
  gboolean foreign = is_foreign(toolset, compile->nvcc);
  const Strings *tensorflow = toolset->tensorflow->includes;
  const Strings *cuda = toolset->cuda->includes;
  const Strings *system = compile->compiler->includes;
  if (foreign)
    add_foreign_folders(toolset, compile, tensorflows_cccl, search);
  else
    strings_add_all(search, compile->nvcc->includes);
  strings_push(search, toolset->prefix_headers, toolset->host_headers, toolset->generated_headers,
               NULL);
  strings_add_all(search, tensorflow);
  EACH (const char, folder, cuda)
    if (!foreign || !is_cccl_alone(folder)) strings_add_once(search, folder);
  strings_add_all(search, compile->outside);
  EACH (const char, folder, search) {
    strings_push(argv, "-isystem", folder, NULL);
    if (!strpbrk(folder, "= '" NVCC_GARBLES))
      strings_printf(argv, "-Xcompiler=-f%s-prefix-map=%s=.", compile->paths ? "macro" : "file",
                     folder);
  }
  strings_add_all(search, system);
  strings_push(argv, "-I", STAGING_ANGLED, "-MD", "-MF", "deps.d", compile->product->phase,
               "whole.cu", "-o", compile->product->output, NULL);
  return argv;
}

static gboolean runtime_declares(const Strings *includes, const char *function) {
  g_autofree char *declarator = g_strconcat(" ", function, "(", NULL);
  EACH (const char, folder, includes)
    if (files_mention(folder, RUNTIME_HEADER, declarator)) return TRUE;
  return FALSE;
}

// Why TensorFlow's runtime cannot serve a call that another major version's nvcc compiled; or NULL.
static const char *objection_to_call(const Toolset *toolset, const DeviceCompiler *nvcc,
                                     const char *symbol) {
  if (words_have(CHANGED_FUNCTIONS, symbol) && !g_str_has_prefix(symbol, "cudaGraphics"))
    return "has other arguments in";
  if (!gpus_is_runtime_symbol(symbol) || g_str_has_prefix(symbol, "cudaGetDeviceProperties"))
    return NULL;
  if (runtime_declares(nvcc->includes, symbol) &&
      !runtime_declares(toolset->cuda->includes, symbol))
    return "is missing from";
  return NULL;
}

static gboolean check_runtime_calls(const Action *action, const NvccCompile *compile,
                                    GError **error) {
  const Toolset *toolset = action->toolset;
  if (!is_foreign(toolset, compile->nvcc)) return TRUE;
  g_autofree char *path = g_build_filename(action->folder, "whole.o", NULL);
  g_autoptr(ElfFile) object = elf_file_open(path, error);
  g_autoptr(Strings) undefined = object ? elf_file_undefined(object) : NULL;
  int major = toolset->tensorflow->cuda_major;
  EACH (const char, symbol, undefined) {
    const char *objection = objection_to_call(toolset, compile->nvcc, symbol);
    if (!objection) continue;
    const Python *python = environment_python(toolset->environment, NULL);
    g_autofree char *fix = major == 12
                               ? nvcc_advice_conda(python->prefix, major)
                               : g_strdup_printf("Set CUDA_HOME to a CUDA %d toolkit.", major);
    return fault_set(error, FAULT_NO_NVCC, fix,
                     "%s calls %s, which %s TensorFlow's CUDA %d; this nvcc is CUDA %d's",
                     action->file, symbol, objection, major, compile->nvcc->major);
  }
  return object != NULL;
}

static gboolean may_try_tensorflows_cccl(const Toolset *toolset, const NvccCompile *compile,
                                         const Diagnosis *diagnosis) {
  if (!diagnosis || diagnosis->site == SITE_NONE || !is_foreign(toolset, compile->nvcc))
    return FALSE;
  gboolean library_lacks_header = diagnosis->missing_header && diagnosis->site == SITE_INCLUDED;
  if (!compile->uses_cccl && !library_lacks_header) return FALSE;
  EACH (const char, folder, toolset->cuda->includes)
    if (is_cccl_alone(folder)) return TRUE;
  return FALSE;
}

// nvcc's own CCCL comes first, as NVIDIA tests only that pair. But CCCL 3, of CUDA 13, dropped much
// that ops and TensorFlow's gpu_prim.h use, such as cub::Sum. Where both fail, the error to report
// is the second, unless that one lies in a header that does not suit this nvcc.
static gboolean run_nvcc(const Action *action, const NvccCompile *compile, Strings *search,
                         ProcessResult *last, GError **error) {
  const Toolset *toolset = action->toolset;
  g_autoptr(Strings) argv = command(toolset, compile, FALSE, search);
  g_autoptr(GError) first = NULL;
  if (!nvcc_words_adapt(action, compile->compiler, argv, error)) return FALSE;
  if (action_run(action, argv, last, &first)) return TRUE;
  const Diagnosis *diagnosis = fallback_diagnosis(first);
  if (may_try_tensorflows_cccl(toolset, compile, diagnosis)) {
    services_note(toolset->caller->services,
                  "%s does not compile with the Thrust and CUB of CUDA %d; trying those of CUDA %d",
                  action->file, compile->nvcc->major, toolset->tensorflow->cuda_major);
    g_ptr_array_set_size(search, 0);
    g_autoptr(Strings) again = command(toolset, compile, TRUE, search);
    g_autoptr(GError) second = NULL;
    process_result_clear(last);
    if (!nvcc_words_adapt(action, compile->compiler, again, error)) return FALSE;
    if (action_run(action, again, last, &second)) return TRUE;
    diagnosis = fallback_diagnosis(second);
    if (!diagnosis || diagnosis->site != SITE_INCLUDED) {
      g_propagate_error(error, g_steal_pointer(&second));
      return FALSE;
    }
  }
  g_propagate_error(error, g_steal_pointer(&first));
  return FALSE;
}

static gboolean add_assembler_flags(const Action *action, NvccCompile *compile, GError **error) {
  g_autoptr(Strings) flags = strings_new();
  gboolean clang = compile->compiler->family == FAMILY_CLANG &&
                   g_str_equal(compile->host, compile->compiler->path);
  if (!assembler_add_flags(action, clang, flags, error)) return FALSE;
  EACH (const char, flag, flags) strings_printf(compile->flags, "-Xcompiler=%s", flag);
  return TRUE;
}

static ActionResult *make_object(Action *action, GError **error) {
  NvccCompile *compile = (NvccCompile *)action->data;
  gboolean assembles = g_str_equal(compile->product->phase, "-c");
  if (assembles && !add_assembler_flags(action, compile, error)) return NULL;
  g_autoptr(Strings) search = strings_new();
  g_auto(ProcessResult) result = {0};
  if (!action_write_all(action, compile->files, error)) return NULL;
  if (!run_nvcc(action, compile, search, &result, error)) return NULL;
  if (compile->product == &kObject && !check_runtime_calls(action, compile, error)) return NULL;
  if (!action_note_depfile(action, search, error)) return NULL;
  if (assembles && !assembler_note_inputs(action, error)) return NULL;
  if (compile->product->log) return action_finish_log(action, &result, error);
  if (!line_tables_resolve(action, compile->unit, compile->product->output, error)) return NULL;
  return action_finish(action, compile->product->output, error);
}

static ActionResult *find_product(const Toolset *toolset, const TranslationUnit *unit,
                                  const Strings *archs, const Product *product, GError **error) {
  g_auto(NvccCompile) compile = {.product = product};
  if (!prepare(toolset, unit, archs, &compile, error)) return NULL;
  g_autofree char *view = staging_digest(compile.files);
  g_autofree char *host = storage_file_digest(toolset->caller->storage, compile.host);
  g_autoptr(TextMap) terms = host_flags_terms(toolset, "nvcc object", compile.flags);
  map_put(terms, "view", view);
  map_put(terms, "phase", product->phase);
  if (compile.paths) {  // it holds their paths
    g_autoptr(TextMap) real = line_tables_paths(unit);
    terms_put_map(terms, "paths", real);
    terms_put_map(terms, "roots", toolset->roots);
  }
  map_put(terms, "nvcc", compile.nvcc->identity);
  map_put(terms, "compiler", compile.compiler->identity);
  map_put(terms, "host", host);
  terms_put_list(terms, "folders", unit->outside);
  terms_put_list(terms, "data folders", unit->data_folders);
  map_put(terms, "own headers", path_name(toolset->host_headers));
  Action action = {.toolset = toolset,
                   .kind = "object",
                   .file = unit->skim->file->name,
                   .title = product->title,
                   .tool = TOOL_NVCC,
                   .make = make_object,
                   .data = &compile,
                   .paths = compile.paths,
                   .data_folders = unit->data_folders};
  return action_perform(&action, terms, error);
}

ActionResult *nvcc_object(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                          GError **error) {
  return find_product(toolset, unit, archs, &kObject, error);
}

static char *inspected_text(const Inspection *inspection, const Strings *archs, GError **error) {
  g_autoptr(ActionResult) result = find_product(inspection->toolset, inspection->unit, archs,
                                                &kInspected[inspection->subject], error);
  return result ? action_text(inspection->toolset, result, error) : NULL;
}

gboolean nvcc_inspect(Inspection *inspection, const Strings *archs, GError **error) {
  if (inspection->subject == INSPECT_VIEWS) {
    g_auto(NvccCompile) compile = {.product = &kObject};
    if (!prepare(inspection->toolset, inspection->unit, archs, &compile, error)) return FALSE;
    inspection_add_staged(inspection, compile.files);
    return TRUE;
  }
  if (inspection->subject == INSPECT_WARNINGS) {
    g_autofree char *log = inspected_text(inspection, archs, error);
    if (log) warnings_add(inspection, log, NULL, SIDE_HOST);
    return log != NULL;
  }
  EACH (const char, arch, archs) {  // these phases take one at a time
    g_autoptr(Strings) one = strings_new();
    if (inspection->subject == INSPECT_RESOURCES)
      strings_printf(one, "sm%s", strchr(arch, '_'));
    else
      strings_add(one, arch);
    g_autofree char *text = inspected_text(inspection, one, error);
    if (!text) return FALSE;
    inspection_add(inspection, "nvcc", arch, text);
  }
  return TRUE;
}

Strings *nvcc_command(const Toolset *toolset, const TranslationUnit *unit, const Strings *archs,
                      GError **error) {
  g_auto(NvccCompile) compile = {.product = &kObject};
  g_autoptr(Strings) search = strings_new();
  if (!prepare(toolset, unit, archs, &compile, error)) return NULL;
  return command(toolset, &compile, FALSE, search);
}
