#include "ops/compile/link.h"

#include <ar.h>
#include <sys/stat.h>

#include "base/files.h"
#include "ops/compile/fences.h"
#include "ops/compile/host.h"
#include "ops/compile/host_flags.h"
#include "ops/compile/tables.h"
#include "ops/diagnose/symbols.h"
#include "ops/elf/elf_file.h"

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
  Task task;
  const Plan *plan;
  Strings *needed;  // symbols
  Strings *argv;
  Strings *rpath;
  Strings *archives;       // the paths of the user's static libraries, in the link's order
  Strings *shared;         // and of the shared ones
  Strings *wrapped;        // the symbols that go through the runtime or the guard
  gboolean fence_compute;  // whether each op is fenced as a whole
} Link;

// The row of kCudaLibraries for a symbol, or -1.
static int cuda_library_of(const char *symbol) {
  for (int row = 0; row < (int)G_N_ELEMENTS(kCudaLibraries); row++)
    if (words_have(kCudaLibraries[row].symbols, symbol)) return row;
  return -1;
}

static gboolean works_unseen(const char *symbol) {
  int row = cuda_library_of(symbol);
  return symbols_is_driver(symbol) || words_have(DRIVER_GETTERS, symbol) ||
         (row >= 0 && kCudaLibraries[row].fence_compute);
}

static gboolean list_needed(Link *link, const Strings *objects, GError **error) {
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(Strings) undefined = strings_new();
  EACH (const char, path, objects) {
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
static gboolean list_needed_by_archives(Link *link, const Strings *objects, GError **error) {
  if (!link->archives->len) return TRUE;
  g_autoptr(Strings) argv = wire_strings(link->task.workshop->compiler, "command");
  strings_push(argv, "-r", "-nostdlib", "-o", "partial.o", NULL);
  strings_add_all(argv, objects);
  strings_add_all(argv, link->archives);
  if (!task_run(&link->task, argv, NULL, error)) return FALSE;
  g_autofree char *path = g_build_filename(link->task.stage, "partial.o", NULL);
  g_autoptr(ElfFile) partial = elf_file_open(path, error);
  if (!partial) return FALSE;
  ElfSymbol symbol;
  for (size_t at = 0; elf_file_next_symbol(partial, &at, &symbol);) {
    if (!symbol.defined && !symbol.weak) strings_add_once(link->needed, symbol.name);
    // One of NVIDIA's libraries may be among the archives.
    int row = symbol.defined && !symbol.local ? cuda_library_of(symbol.name) : -1;
    if (row >= 0) link->fence_compute |= kCudaLibraries[row].fence_compute;
  }
  return TRUE;
}

static gboolean needs_any(const Link *link, const char *words) {
  EACH (const char, symbol, link->needed)
    if (words_have(words, symbol)) return TRUE;
  return FALSE;
}

static json_t *make_placeholder(Task *task, GError **error) {
  g_autoptr(Strings) argv = wire_strings(task->workshop->compiler, "command");
  strings_push(argv, "-shared", "-nostdlib", "empty.s", "-o", "empty.so", "-Xlinker", "-soname",
               "-Xlinker", task->file, NULL);
  if (!task_write(task, "empty.s", ".section .note.GNU-stack, \"\", %progbits\n", error) ||
      !task_run(task, argv, NULL, error))
    return NULL;
  return task_finish(task, "empty.so", error);
}

// Makes the library depend on `soname` through an empty library of that name. The linker would take
// seconds to read TensorFlow's real ones, and verification looks the symbols up anyway.
static gboolean depend_on(Link *link, const char *soname, GError **error) {
  Workshop *workshop = link->task.workshop;
  g_autoptr(json_t) description = wire_object("placeholder", soname, "compiler",
                                              wire_text(workshop->compiler, "identity"), NULL);
  Task task = {workshop, "object", soname, NULL, TOOL_LINKER, make_placeholder};
  g_autoptr(json_t) variant = task_perform(&task, description, error);
  g_autofree char *path = variant_blob(workshop->caller->storage, variant, "output");
  if (path) strings_push(link->argv, "-Wl,--no-as-needed", path, "-Wl,--as-needed", NULL);
  return variant && (path || task_fail_unsteady(error));
}

static void add_shared(Link *link, const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  strings_push(link->argv, "-L", folder, NULL);
  strings_printf(link->argv, "-l:%s", path_name(path));
  if (!words_have("/usr/lib/* /usr/lib /usr/lib64 /lib/*", folder))
    strings_push(link->argv, "-Xlinker", "-rpath", "-Xlinker", folder, NULL);
}

Strings *link_cuda_folders(const Plan *plan) {
  Strings *folders = wire_strings(target_cuda_headers(plan->target, NULL), "library_dirs");
  strings_add_all(folders, plan->spec->library_dirs);
  g_autoptr(Strings) loaded = strings_split(caller_variable(plan->caller, "LD_LIBRARY_PATH"), ":");
  EACH (const char, folder, loaded)
    g_ptr_array_add(folders, path_absolute(plan->caller->cwd, folder));
  return folders;
}

static gboolean add_cuda_library(Link *link, const char *name, const char *symbol, GError **error) {
  const Workshop *workshop = link->task.workshop;
  int major = (int)wire_number(workshop->cuda, "version") / 1000;
  g_autoptr(Strings) folders = link_cuda_folders(link->plan);
  // Only these are numbered after CUDA's own release, and the runtime must be TensorFlow's.
  g_autofree char *pattern = words_have("cudart cublas cublasLt", name)
                                 ? g_strdup_printf("lib%s.so.%d*", name, major)
                                 : g_strdup_printf("lib%s.so.[0-9]*", name);
  EACH (const char, folder, folders) {
    g_autoptr(Strings) found = files_glob(folder, pattern);
    if (!found->len) continue;
    add_shared(link, found->pdata[0]);
    strings_add_once(link->rpath, folder);
    return TRUE;
  }
  g_autofree char *fix =
      g_strdup_printf("%s -m pip install nvidia-%s-cu%d, or name its folder with -L",
                      wire_text(target_python(workshop->target, NULL), "executable"),
                      g_str_equal(name, "cudart") ? "cuda-runtime" : name, major);
  return fault_set(error, FAULT_NO_CUDA_HEADERS, fix,
                   "the op calls %s, and lib%s for CUDA %d is not installed", symbol, name, major);
}

static gboolean add_cuda_libraries(Link *link, ElfFile *framework, GError **error) {
  g_autoptr(Strings) added = strings_new();
  EACH (const char, symbol, link->needed) {
    int row = cuda_library_of(symbol);
    const char *name = row >= 0 ? kCudaLibraries[row].library : NULL;
    gboolean driver = symbols_is_driver(symbol);
    link->fence_compute |= works_unseen(symbol);
    if (driver) name = "cuda";
    // Where TensorFlow lacks one of the runtime's functions, libcudart comes first and gives all.
    if (words_have("cuda* __cuda*", symbol) && !words_have(OWN_RUNTIME_SYMBOLS, symbol) &&
        !elf_file_exports(framework, symbol))
      name = "cudart";
    if (!name || strings_has(added, name)) continue;
    strings_add(added, name);
    if (!(driver ? depend_on(link, DRIVER_SONAME, error)
                 : add_cuda_library(link, name, symbol, error)))
      return FALSE;
  }
  return TRUE;
}

static gboolean add_tensorflow(Link *link, GError **error) {
  const Workshop *workshop = link->task.workshop;
  g_autoptr(Strings) libraries = wire_strings(workshop->tensorflow, "libraries");
  g_autoptr(Strings) open = strings_new();
  EACH (const char, symbol, link->needed) {
    if (strstr(symbol, "tensorflow") || strstr(symbol, "3tsl") || strstr(symbol, "4absl") ||
        strstr(symbol, "stream_executor") || strstr(symbol, "6google") ||
        g_str_has_prefix(symbol, "TF_"))
      strings_add(open, symbol);
  }
  for (guint i = 0; i < libraries->len && (i == 0 || open->len); i++) {
    g_autoptr(ElfFile) library = elf_file_open(libraries->pdata[i], error);
    if (!library || (i == 0 && workshop->gpu && !add_cuda_libraries(link, library, error)))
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
static gboolean add_wrappers(Link *link, const json_t *variant, GError **error) {
  Storage *storage = link->task.workshop->caller->storage;
  g_autofree char *path = variant_blob(storage, variant, "output");
  g_autoptr(ElfFile) object = path ? elf_file_open(path, NULL) : NULL;
  if (!object || !inputs_merge(link->task.inputs, storage, variant_blob_name(variant, "inputs")))
    return task_fail_unsteady(error);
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
  Workshop *workshop = link->task.workshop;
  if (needs_any(link, FENCES_REGISTRARS)) {
    g_autoptr(json_t) guard = fences_guard(workshop, error);
    if (!guard || !add_wrappers(link, guard, error)) return FALSE;
  }
  g_autoptr(json_t) runtime = host_runtime(workshop, error);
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
  const Workshop *workshop = link->task.workshop;
  g_autoptr(Strings) folders = wire_strings(workshop->compiler, "library_dirs");
  InputsContext context = {workshop->caller->storage, workshop->roots, NULL, NULL,
                           link->task.started};
  EACH (const char, path, link->plan->link_files) {
    if (!words_end(".o", path)) note_library(link, path);
  }
  EACH (const char, name, link->plan->libraries) {
    g_autoptr(Strings) paths = strings_new();
    EACH (const char, folder, folders) {
      if (*name == ':') strings_printf(paths, "%s/%s", folder, name + 1);
      strings_printf(paths, "%s/lib%s.so", folder, name);
      strings_printf(paths, "%s/lib%s.a", folder, name);
    }
    EACH (const char, path, paths) {
      if (!inputs_add_path(link->task.inputs, &context, path)) return task_fail_unsteady(error);
      if (!files_exist(path, NULL)) continue;
      note_library(link, path);
      break;
    }
  }
  return TRUE;
}

static void add_user_libraries(Link *link) {
  EACH (const char, path, link->plan->link_files) {
    if (!words_end(".a .o", path)) add_shared(link, path);
  }
  EACH (const char, name, link->plan->libraries) strings_printf(link->argv, "-l%s", name);
  if (needs_any(link, "omp_* GOMP_* __kmpc_*")) strings_add(link->argv, "-fopenmp");
}

Strings *link_command(const Workshop *workshop) {
  Strings *argv = wire_strings(workshop->compiler, "command");
  strings_push(argv, "-shared", "-o", "library.so",
               "-Wl,--gc-sections,-Bsymbolic-functions,-z,noexecstack,--as-needed", NULL);
  // Starting clang a second time, for the tables, takes ten times as long as `as` does.
  if (g_str_equal(wire_text(workshop->compiler, "family"), "clang"))
    strings_add(argv, "-fno-integrated-as");
  // With nothing exported, a CPU build loses the GPU kernels' classes and what they would need.
  if (!workshop->gpu) strings_add(argv, "-Wl,--version-script=exports.map");
  return argv;
}

static gboolean run_and_verify(Link *link, Strings *missing, GError **error) {
  const Workshop *workshop = link->task.workshop;
  g_autofree char *path = g_build_filename(link->task.stage, "library.so", NULL);
  return task_run(&link->task, link->argv, NULL, error) &&
         diagnose_build(workshop->caller, workshop->target, path, missing, error);
}

// The libstdc++ that the caller has loaded may be older than the compiler's. The link is made
// against it, and what it lacks then comes from the compiler's static one.
static gboolean link_against_callers_runtime(Link *link, GError **error) {
  const char *libstdcxx = wire_text(target_python(link->task.workshop->target, NULL), "libstdcxx");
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

json_t *link_library(Workshop *workshop, const Plan *plan, const Strings *objects,
                     const json_t *units, json_t *inputs, GError **error) {
  Storage *storage = workshop->caller->storage;
  g_autofree char *stage = storage_scratch(storage, error);
  g_autoptr(Strings) needed = strings_new();
  g_autoptr(Strings) argv = link_command(workshop);
  g_autoptr(Strings) rpath = strings_new();
  g_autoptr(Strings) archives = strings_new();
  g_autoptr(Strings) shared = strings_new();
  g_autoptr(Strings) wrapped = strings_new();
  Link link = {.task = {workshop, "library", plan->spec->name, "link", TOOL_LINKER, .stage = stage,
                        .started = g_get_real_time(), .inputs = inputs},
               .plan = plan,
               .needed = needed,
               .argv = argv,
               .rpath = rpath,
               .archives = archives,
               .shared = shared,
               .wrapped = wrapped};
  g_autoptr(Strings) all = strings_new();
  strings_add_all(all, objects);
  EACH (const char, path, plan->link_files)
    if (words_end(".o", path)) strings_add(all, path);
  if (!stage || !list_needed(&link, all, error) || !find_user_libraries(&link, error)) return NULL;
  if (workshop->gpu && !list_needed_by_archives(&link, all, error)) return NULL;
  strings_add_all(argv, all);
  EACH (const char, path, plan->link_files)
    if (words_end(".a", path)) strings_add(argv, path);
  gboolean cuda =
      needs_any(&link, "cu* __cuda* npp* opkiln_unit_* _ZN6opkiln*") || link.fence_compute;
  if (workshop->gpu && workshop->cuda && cuda && !add_runtime(&link, error)) return NULL;
  add_user_libraries(&link);
  if (!add_tensorflow(&link, error)) return NULL;
  g_autofree char *tables = tables_render(storage, units, link.fence_compute);
  if (!tables) task_fail_unsteady(error);
  if (!tables || !task_write(&link.task, "tables.s", tables, error) ||
      !task_write(&link.task, "exports.map", "{ local: *; };\n", error) ||
      !link_against_callers_runtime(&link, error))
    return NULL;
  g_autofree char *path = g_build_filename(stage, "library.so", NULL);
  g_autoptr(json_t) fences = fences_inspect(path, wrapped, shared, link.fence_compute, error);
  if (!fences) return NULL;
  json_t *variant = task_finish(&link.task, "library.so", error);
  json_object_set_new(variant, "rpath", wire_list(rpath));
  json_object_set(variant, "fences", fences);
  return variant;
}
