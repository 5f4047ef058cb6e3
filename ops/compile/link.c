#include "ops/compile/link.h"

#include <ar.h>
#include <sys/stat.h>

#include "base/files.h"
#include "ops/compile/compiled_unit.h"
#include "ops/compile/fences.h"
#include "ops/compile/host.h"
#include "ops/compile/host_flags.h"
#include "ops/compile/input_list.h"
#include "ops/compile/scan.h"
#include "ops/compile/tables.h"
#include "ops/diagnose/diagnose.h"
#include "ops/elf/elf_file.h"
#include "ops/tensorflow/symbols.h"

// NVIDIA's libraries, by the names of their functions. All but NCCL work on the default stream
// unless told otherwise, where no wrapper sees it.
static const struct {
  const char *symbols, *library;
  gboolean fence_compute;
} kCudaLibraries[] = {
    {"cublasLt*", "cublasLt", TRUE}, {"cublas*", "cublas", TRUE}, {"cufft*", "cufft", TRUE},
    {"cudnn*", "cudnn", TRUE},       {"curand*", "curand", TRUE}, {"cusolver*", "cusolver", TRUE},
    {"cusparse*", "cusparse", TRUE}, {"npp*", "nppc", TRUE},      {"nccl*", "nccl", FALSE},
    {"nvrtc*", "nvrtc", FALSE},
};
// The runtime provides these itself.
#define OWN_RUNTIME_SYMBOLS "__cudaLaunchKernel __cudaLaunchKernel_ptsz __cudaGetKernel"
// What these return leads to the driver.
#define DRIVER_GETTERS "cudaGetDriverEntryPoint*"
#define LIBSTDCXX_SYMBOLS \
  "_ZSt* _ZNSt* _ZNKSt* _ZNSs* _ZNKSs* _ZTVSt* _ZTVNSt* _ZTISt* _ZTINSt* _ZTTSt* _ZTTNSt* __cxa_*"

typedef struct {
  Action action;
  const Build *build;
  Variant *variant;  // the result
  Strings *objects;  // their paths
  Strings *needed;   // the symbols that they do not define
  Strings *argv;
  Strings *archives;  // the paths of the user's static libraries, in the link's order
  Strings *shared;    // and of the shared ones
  Strings *wrapped;   // the symbols that go through the runtime or the guard
} Link;

static void link_clear(Link *link) {
  action_end(&link->action);
  variant_free(link->variant);
  g_ptr_array_unref(link->objects);
  g_ptr_array_unref(link->needed);
  g_ptr_array_unref(link->argv);
  g_ptr_array_unref(link->archives);
  g_ptr_array_unref(link->shared);
  g_ptr_array_unref(link->wrapped);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Link, link_clear)

// The row of kCudaLibraries for a symbol, or -1.
static int cuda_library_of(const char *symbol) {
  for (int row = 0; row < (int)G_N_ELEMENTS(kCudaLibraries); row++)
    if (words_have(kCudaLibraries[row].symbols, symbol)) return row;
  return -1;
}

static gboolean works_unseen(const char *symbol) {
  int row = cuda_library_of(symbol);
  return gpus_is_driver_symbol(symbol) || words_have(DRIVER_GETTERS, symbol) ||
         (row >= 0 && kCudaLibraries[row].fence_compute);
}

static gboolean list_needed(Link *link, GError **error) {
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(Strings) undefined = strings_new();
  EACH (const char, path, link->objects) {
    g_autoptr(ElfFile) object = elf_file_open(path, error);
    if (!object) return FALSE;
    g_autoptr(Strings) has = elf_file_defined(object);
    g_autoptr(Strings) needs = elf_file_undefined(object);
    EACH (const char, symbol, has) g_hash_table_add(known, g_strdup(symbol));
    strings_add_all(undefined, needs);
  }
  EACH (const char, symbol, undefined)
    if (g_hash_table_add(known, g_strdup(symbol))) strings_add(link->needed, symbol);
  return TRUE;
}

// Adds what the archives' members need. The linker says which members those are, by a partial link.
static gboolean list_needed_by_archives(Link *link, GError **error) {
  if (!link->archives->len) return TRUE;
  g_autoptr(Strings) argv = strings_copy(link->action.toolset->compiler->command);
  strings_push(argv, "-r", "-nostdlib", "-o", "partial.o", NULL);
  strings_add_all(argv, link->objects);
  strings_add_all(argv, link->archives);
  if (!action_run(&link->action, argv, NULL, error)) return FALSE;
  g_autofree char *path = g_build_filename(link->action.folder, "partial.o", NULL);
  g_autoptr(ElfFile) partial = elf_file_open(path, error);
  if (!partial) return FALSE;
  ElfSymbol symbol;
  for (size_t at = 0; elf_file_next_symbol(partial, &at, &symbol);) {
    if (!symbol.defined && !symbol.weak) strings_add_once(link->needed, symbol.name);
    // One of NVIDIA's libraries may be among the archives.
    int row = symbol.defined && !symbol.local ? cuda_library_of(symbol.name) : -1;
    if (row >= 0) link->variant->fences.whole |= kCudaLibraries[row].fence_compute;
  }
  return TRUE;
}

static gboolean needs_any(const Link *link, const char *words) {
  EACH (const char, symbol, link->needed)
    if (words_have(words, symbol)) return TRUE;
  return FALSE;
}

static ActionResult *make_placeholder(Action *action, GError **error) {
  g_autoptr(Strings) argv = strings_copy(action->toolset->compiler->command);
  strings_push(argv, "-shared", "-nostdlib", "empty.s", "-o", "empty.so", "-Xlinker", "-soname",
               "-Xlinker", action->file, NULL);
  if (!action_write(action, "empty.s", ".section .note.GNU-stack, \"\", %progbits\n", error) ||
      !action_run(action, argv, NULL, error))
    return NULL;
  return action_finish(action, "empty.so", error);
}

// Makes the library depend on `soname` through an empty library of that name. The linker would take
// seconds to read TensorFlow's real ones, and verification looks the symbols up anyway.
static gboolean depend_on(Link *link, const char *soname, GError **error) {
  const Toolset *toolset = link->action.toolset;
  g_autoptr(TextMap) terms =
      terms_new("placeholder", soname, "compiler", toolset->compiler->identity, NULL);
  Action action = {.toolset = toolset,
                   .kind = "object",
                   .file = soname,
                   .tool = TOOL_LINKER,
                   .make = make_placeholder};
  g_autoptr(ActionResult) placeholder = action_perform(&action, terms, error);
  if (!placeholder) return FALSE;
  g_autofree char *path = action_output(toolset, placeholder, error);
  if (path) strings_push(link->argv, "-Wl,--no-as-needed", path, "-Wl,--as-needed", NULL);
  return path != NULL;
}

static void add_shared(Link *link, const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  strings_push(link->argv, "-L", folder, NULL);
  strings_printf(link->argv, "-l:%s", path_name(path));
  if (!words_have("/usr/lib/* /usr/lib /usr/lib64 /lib/*", folder))
    strings_push(link->argv, "-Xlinker", "-rpath", "-Xlinker", folder, NULL);
}

Strings *link_cuda_folders(const Build *build) {
  const Cuda *cuda = environment_cuda(build->environment, NULL);
  Strings *folders = strings_copy(cuda ? cuda->library_dirs : NULL);
  strings_add_all(folders, build->spec->library_dirs);
  g_autoptr(Strings) loaded = strings_split(caller_variable(build->caller, "LD_LIBRARY_PATH"), ":");
  EACH (const char, folder, loaded)
    g_ptr_array_add(folders, path_absolute(build->caller->cwd, folder));
  return folders;
}

static gboolean add_cuda_library(Link *link, const char *name, const char *symbol, GError **error) {
  const Toolset *toolset = link->action.toolset;
  int major = toolset->cuda ? toolset->cuda->version / 1000 : 0;
  g_autoptr(Strings) folders = link_cuda_folders(link->build);
  // Only these are numbered after CUDA's own release, and the runtime must be TensorFlow's.
  g_autofree char *pattern = words_have("cudart cublas cublasLt", name)
                                 ? g_strdup_printf("lib%s.so.%d*", name, major)
                                 : g_strdup_printf("lib%s.so.[0-9]*", name);
  EACH (const char, folder, folders) {
    g_autoptr(Strings) found = files_glob(folder, pattern);
    if (!found->len) continue;
    add_shared(link, found->pdata[0]);
    strings_add_once(link->variant->rpath, folder);
    return TRUE;
  }
  g_autofree char *fix =
      g_strdup_printf("%s -m pip install nvidia-%s-cu%d, or name its folder with -L",
                      environment_python(toolset->environment, NULL)->executable,
                      g_str_equal(name, "cudart") ? "cuda-runtime" : name, major);
  return fault_set(error, FAULT_NO_CUDA_HEADERS, fix,
                   "the op calls %s, and lib%s for CUDA %d is not installed", symbol, name, major);
}

static gboolean add_cuda_libraries(Link *link, ElfFile *framework, GError **error) {
  g_autoptr(Strings) added = strings_new();
  EACH (const char, symbol, link->needed) {
    int row = cuda_library_of(symbol);
    const char *name = row >= 0 ? kCudaLibraries[row].library : NULL;
    gboolean driver = gpus_is_driver_symbol(symbol);
    link->variant->fences.whole |= works_unseen(symbol);
    if (driver) name = "cuda";
    // Where TensorFlow lacks one of the runtime's functions, libcudart comes first and gives all.
    if (words_have("cuda* __cuda*", symbol) && !words_have(OWN_RUNTIME_SYMBOLS, symbol) &&
        !elf_file_exports(framework, symbol))
      name = "cudart";
    if (!name || strings_has(added, name)) continue;
    strings_add(added, name);
    if (driver && !depend_on(link, DRIVER_SONAME, error)) return FALSE;
    if (!driver && !add_cuda_library(link, name, symbol, error)) return FALSE;
  }
  return TRUE;
}

static gboolean add_tensorflow(Link *link, GError **error) {
  const Toolset *toolset = link->action.toolset;
  const Strings *libraries = toolset->tensorflow->libraries;
  g_autoptr(Strings) open = strings_new();
  EACH (const char, symbol, link->needed)
    if (tensorflow_may_define(symbol)) strings_add(open, symbol);
  for (guint i = 0; i < libraries->len && (i == 0 || open->len); i++) {
    g_autoptr(ElfFile) library = elf_file_open(libraries->pdata[i], error);
    if (!library || (i == 0 && toolset->gpu && !add_cuda_libraries(link, library, error)))
      return FALSE;
    guint before = open->len;
    for (guint at = open->len; at-- > 0;)
      if (elf_file_exports(library, open->pdata[at])) g_ptr_array_remove_index_fast(open, at);
    const char *soname = elf_file_soname(library);
    if ((i == 0 || open->len < before) &&
        !depend_on(link, soname ? soname : path_name(libraries->pdata[i]), error))
      return FALSE;
  }
  return TRUE;
}

// Adds an object of opkiln's own, and sends it each call for which it has a wrapper.
static gboolean add_wrappers(Link *link, const ActionResult *own, GError **error) {
  Storage *storage = link->action.toolset->caller->storage;
  g_autofree char *path = storage_blob(storage, own->blobs.output);
  g_autoptr(ElfFile) object = path ? elf_file_open(path, NULL) : NULL;
  if (!object || !input_list_merge(link->action.inputs, storage, own->blobs.inputs))
    return fallback_restart(error);
  g_autoptr(Strings) defined = elf_file_defined(object);
  EACH (const char, symbol, defined) {
    if (!g_str_has_prefix(symbol, "__wrap_") || strchr(symbol, '.')) continue;
    strings_add(link->wrapped, symbol + strlen("__wrap_"));
    strings_printf(link->argv, "-Wl,--wrap=%s", symbol + strlen("__wrap_"));
  }
  strings_add(link->argv, path);
  return TRUE;
}

static gboolean add_runtime(Link *link, GError **error) {
  const Toolset *toolset = link->action.toolset;
  if (needs_any(link, TENSORFLOW_REGISTRARS)) {
    g_autoptr(ActionResult) guard = fences_guard(toolset, error);
    if (!guard || !add_wrappers(link, guard, error)) return FALSE;
  }
  g_autoptr(ActionResult) runtime = host_runtime(toolset, error);
  if (!runtime || !add_wrappers(link, runtime, error)) return FALSE;
  strings_add(link->argv, "tables.s");
  strings_push(link->needed, "__cudaRegisterFatBinary", "cudaLaunchKernel", "cudaStreamWaitEvent",
               NULL);
  return TRUE;
}

static void note_library(Link *link, const char *path) {
  struct stat info;
  // glibc's libpthread.a and its kin hold nothing, and are not worth a partial link.
  if (!words_end(".a", path))
    strings_add(link->shared, path);
  else if (stat(path, &info) != 0 || info.st_size > SARMAG)
    strings_add(link->archives, path);
}

// Finds the user's archives and shared libraries. A system library is an input too: a static one
// becomes part of the result.
static gboolean find_user_libraries(Link *link, GError **error) {
  const Toolset *toolset = link->action.toolset;
  const Strings *folders = toolset->compiler->library_dirs;
  InputContext context = {.storage = toolset->caller->storage,
                          .roots = toolset->roots,
                          .started = link->action.started};
  EACH (const char, path, link->build->link_files) {
    if (!words_end(".o", path)) note_library(link, path);
  }
  EACH (const char, name, link->build->libraries) {
    g_autoptr(Strings) paths = scan_library_paths(folders, name);
    EACH (const char, path, paths) {
      if (!input_list_add_path(link->action.inputs, &context, path)) return fallback_restart(error);
      if (!files_exist(path, NULL)) continue;
      note_library(link, path);
      break;
    }
  }
  return TRUE;
}

static void add_user_libraries(Link *link) {
  EACH (const char, path, link->build->link_files) {
    if (!words_end(".a .o", path)) add_shared(link, path);
  }
  EACH (const char, name, link->build->libraries) strings_printf(link->argv, "-l%s", name);
  if (needs_any(link, "omp_* GOMP_* __kmpc_*")) strings_add(link->argv, "-fopenmp");
}

Strings *link_command(const Toolset *toolset) {
  Strings *argv = strings_copy(toolset->compiler->command);
  strings_push(argv, "-shared", "-o", "library.so",
               "-Wl,--gc-sections,-Bsymbolic-functions,-z,noexecstack,--as-needed", NULL);
  // Starting clang a second time, for the tables, takes ten times as long as `as` does.
  if (toolset_is_clang(toolset)) strings_add(argv, "-fno-integrated-as");
  // With nothing exported, a CPU build loses the GPU kernels' classes and what they would need.
  if (!toolset->gpu) strings_add(argv, "-Wl,--version-script=exports.map");
  return argv;
}

static gboolean run_and_verify(Link *link, Strings *missing, GError **error) {
  const Toolset *toolset = link->action.toolset;
  g_autofree char *path = g_build_filename(link->action.folder, "library.so", NULL);
  if (!action_run(&link->action, link->argv, NULL, error)) return FALSE;
  return diagnose_build(toolset->caller, toolset->environment, path, missing, error);
}

// The libstdc++ that the caller has loaded may be older than the compiler's. The link is made
// against it, and what it lacks then comes from the compiler's static one.
static gboolean link_against_callers_runtime(Link *link, GError **error) {
  const char *libstdcxx = environment_python(link->action.toolset->environment, NULL)->libstdcxx;
  if (files_exist(libstdcxx, NULL)) strings_add(link->argv, libstdcxx);
  g_autoptr(Strings) missing = strings_new();
  g_autoptr(GError) first = NULL;
  if (run_and_verify(link, missing, &first)) return TRUE;
  EACH (const char, symbol, missing) {
    if (!words_have(LIBSTDCXX_SYMBOLS, symbol)) continue;
    strings_push(link->argv, "-static-libstdc++", "-Wl,--exclude-libs,libstdc++.a", NULL);
    return run_and_verify(link, NULL, error);
  }
  g_propagate_error(error, g_steal_pointer(&first));
  return FALSE;
}

// The library rests on all that its objects and images rest on.
static gboolean gather_objects(Link *link, const GPtrArray *units, GError **error) {
  const Toolset *toolset = link->action.toolset;
  g_autoptr(Strings) input_lists = strings_new();
  EACH (const CompiledUnit, unit, units) {
    char *path = action_output(toolset, unit->object, error);
    if (!path) return FALSE;
    g_ptr_array_add(link->objects, path);
    strings_add_once(input_lists, unit->object->blobs.inputs);
    EACH (const char, blob, unit->input_lists) strings_add_once(input_lists, blob);
  }
  EACH (const char, blob, input_lists)
    if (!input_list_merge(link->action.inputs, toolset->caller->storage, blob))
      return fallback_restart(error);
  EACH (const char, path, link->build->link_files)
    if (words_end(".o", path)) strings_add(link->objects, path);
  return TRUE;
}

static gboolean complete_command(Link *link, GError **error) {
  const Toolset *toolset = link->action.toolset;
  if (!list_needed(link, error)) return FALSE;
  if (!find_user_libraries(link, error)) return FALSE;
  if (toolset->gpu && !list_needed_by_archives(link, error)) return FALSE;
  strings_add_all(link->argv, link->objects);
  EACH (const char, path, link->build->link_files)
    if (words_end(".a", path)) strings_add(link->argv, path);
  gboolean cuda =
      needs_any(link, "cu* __cuda* npp* opkiln_unit_* _ZN6opkiln*") || link->variant->fences.whole;
  if (toolset->gpu && toolset->cuda && cuda && !add_runtime(link, error)) return FALSE;
  add_user_libraries(link);
  return add_tensorflow(link, error);
}

static gboolean write_files(const Link *link, const GPtrArray *units, GError **error) {
  g_autofree char *tables =
      tables_render(link->build->caller->storage, units, link->variant->fences.whole);
  if (!tables) return fallback_restart(error);
  if (!action_write(&link->action, "tables.s", tables, error)) return FALSE;
  return action_write(&link->action, "exports.map", "{ local: *; };\n", error);
}

Variant *link_library(const Toolset *toolset, const Build *build, const GPtrArray *units,
                      GError **error) {
  g_auto(Link) link = {.action = {.toolset = toolset,
                                  .file = build->spec->name,
                                  .title = "link",
                                  .tool = TOOL_LINKER},
                       .build = build,
                       .variant = variant_new(),
                       .objects = strings_new(),
                       .needed = strings_new(),
                       .argv = link_command(toolset),
                       .archives = strings_new(),
                       .shared = strings_new(),
                       .wrapped = strings_new()};
  if (!action_begin(&link.action, error)) return NULL;
  if (!gather_objects(&link, units, error)) return NULL;
  if (!complete_command(&link, error)) return NULL;
  if (!write_files(&link, units, error)) return NULL;
  if (!link_against_callers_runtime(&link, error)) return NULL;
  g_autofree char *path = g_build_filename(link.action.folder, "library.so", NULL);
  if (!fences_inspect(path, link.wrapped, link.shared, &link.variant->fences, error)) return NULL;
  g_autoptr(ActionResult) stored = action_finish(&link.action, "library.so", error);
  if (!stored) return NULL;
  link.variant->blobs.output = g_strdup(stored->blobs.output);
  link.variant->blobs.inputs = g_strdup(stored->blobs.inputs);
  return g_steal_pointer(&link.variant);
}
