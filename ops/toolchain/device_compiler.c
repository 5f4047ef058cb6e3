#include "ops/toolchain/device_compiler.h"

#include <stdlib.h>

#include "base/files.h"
#include "ops/toolchain/archs.h"
#include "ops/toolchain/nvcc_advice.h"
#include "ops/toolchain/worker.h"

const char *const kDeviceToolNames[] = {"", "nvrtc", "nvcc", NULL};

SCHEMA_DEFINE(DeviceCompiler, FIELD_TEXT(DeviceCompiler, path), FIELD_NUMBER(DeviceCompiler, major),
              FIELD_NUMBER(DeviceCompiler, minor), FIELD_NUMBERS(DeviceCompiler, archs),
              FIELD_TEXT(DeviceCompiler, identity), FIELD_STRINGS(DeviceCompiler, includes),
              FIELD_TEXT(DeviceCompiler, where), FIELD_TEXT(DeviceCompiler, problem),
              FIELD_STRINGS(DeviceCompiler, passed_over));

static DeviceCompiler *describe_nvrtc(const Caller *caller, const char *path, GError **error) {
  return worker_ask(caller, "nvrtc-info", path, &kDeviceCompiler, error);
}

static gboolean ask(const Caller *caller, const char *path, const char *flag, ProcessResult *result,
                    GError **error) {
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, path, flag, NULL);
  return caller_ask(caller, argv, result, error);
}

// The program may be a script, so its report starts its identity.
static DeviceCompiler *describe_nvcc(const Caller *caller, const char *path, GError **error) {
  g_auto(ProcessResult) version = {0};
  g_auto(ProcessResult) codes = {0};
  if (!ask(caller, path, "--version", &version, error)) return NULL;
  if (!ask(caller, path, "--list-gpu-code", &codes, error)) return NULL;
  DeviceCompiler *nvcc = device_compiler_new();
  char *release =
      strstr(version.out, "release ");  // Cuda compilation tools, release 12.9, V12.9.86
  if (!release || codes.status) {
    nvcc->problem = g_strdup("it is no nvcc of CUDA 11.1 or later");
    return nvcc;
  }
  nvcc->major = (int)strtol(release + strlen("release "), &release, 10);
  nvcc->minor = (int)strtol(*release ? release + 1 : release, NULL, 10);
  for (const char *at = strstr(codes.out, "sm_"); at; at = strstr(at + 1, "sm_")) {
    int arch = archs_number(at);
    g_array_append_val(nvcc->archs, arch);
  }
  nvcc->identity = g_steal_pointer(&version.out);
  return nvcc;
}

static const struct {
  const char *name;
  const char *folders;  // below a CudaPlace's root
  const char *pattern;  // of the file in such a folder
  FaultKind absent;
  DeviceCompiler *(*describe)(const Caller *caller, const char *path, GError **error);
} kTools[] = {
    [DEVICE_NVRTC] = {.name = "NVRTC",
                      .folders = CUDA_LIBRARY_DIRS,
                      .pattern = "libnvrtc.so.[0-9]*",
                      .absent = FAULT_NO_NVRTC,
                      .describe = describe_nvrtc},
    [DEVICE_NVCC] = {.name = "nvcc",
                     .folders = "bin",
                     .pattern = "nvcc",
                     .absent = FAULT_NO_NVCC,
                     .describe = describe_nvcc},
};

typedef struct {
  DeviceTool tool;
  const CudaSearch *search;
  int driver;
  int oldest;  // as in NvccNeeds. NVRTC is not chosen by it
} Wanted;

static int oldest_arch(const DeviceCompiler *compiler) {
  int oldest = G_MAXINT;
  for (guint i = 0; i < compiler->archs->len; i++)
    oldest = MIN(oldest, g_array_index(compiler->archs, int, i));
  return oldest;
}

// Why a candidate cannot be used, or NULL.
static char *objection_to(const DeviceCompiler *candidate, const Wanted *wanted) {
  int driver = wanted->driver;
  if (candidate->problem) return g_strdup_printf("%s: %s", candidate->path, candidate->problem);
  if (wanted->oldest && wanted->oldest < oldest_arch(candidate))
    return g_strdup_printf("%s: CUDA %d.%d, which cannot compile for sm_%d", candidate->path,
                           candidate->major, candidate->minor, wanted->oldest);
  if (!driver || archs_driver_runs_release(driver, candidate->major)) return NULL;
  return g_strdup_printf("%s: CUDA %d, and the driver runs up to CUDA %d", candidate->path,
                         candidate->major, driver / 1000);
}

static void complete(Memo *memo, const CudaPlace *place, DeviceCompiler *compiler) {
  g_autoptr(Strings) beside = cuda_place_folders(memo, place, CUDA_INCLUDE_DIRS);
  int version = cuda_headers_version(memo, beside);
  if (version && cuda_headers_are_complete(beside)) cuda_add_includes(compiler->includes, beside);
  compiler->where = g_strdup(place->where);
  g_autofree char *digest = storage_file_digest(memo->caller->storage, compiler->path);
  g_autofree char *whole = g_strconcat(digest ? digest : "", compiler->identity, NULL);
  g_free(compiler->identity);
  compiler->identity = storage_digest(whole, strlen(whole));
}

static void *search_places(Memo *memo, GError **error) {
  const Wanted *wanted = memo->argument;
  int major = wanted->search->major;
  g_autoptr(DeviceCompiler) best = device_compiler_new();
  const CudaPlace *best_place = NULL;
  g_autoptr(Strings) rejected = strings_new();
  EACH (const CudaPlace, place, wanted->search->places) {
    g_autoptr(Strings) folders = cuda_place_folders(memo, place, kTools[wanted->tool].folders);
    EACH (const char, folder, folders) {
      g_autoptr(Strings) paths = files_glob(folder, kTools[wanted->tool].pattern);
      if (!paths->len || (best_place && best->major == major)) continue;
      const char *path = paths->pdata[0];
      memo_depend_on(memo, path, NULL);
      g_autoptr(DeviceCompiler) candidate =
          kTools[wanted->tool].describe(memo->caller, path, error);
      if (!candidate) return NULL;
      candidate->path = g_strdup(path);
      memo->forget |= candidate->problem != NULL;
      g_autofree char *objection = objection_to(candidate, wanted);
      if (objection) strings_add_once(rejected, objection);
      if (objection || (best_place && candidate->major != major)) continue;
      device_compiler_free(best);
      best = g_steal_pointer(&candidate);
      best_place = place;
    }
  }
  if (best_place) complete(memo, best_place, best);
  strings_add_all(best->passed_over, rejected);
  return g_steal_pointer(&best);
}

DeviceCompiler *device_compiler_find(const Caller *caller, DeviceTool tool,
                                     const CudaSearch *search, int driver, Strings *rejected,
                                     GError **error) {
  g_assert(tool != DEVICE_NONE);
  MemoFunction function = {
      .name = kTools[tool].name, .schema = &kDeviceCompiler, .find = search_places};
  NvccNeeds needs = tool == DEVICE_NVCC ? nvcc_needs(caller) : (NvccNeeds){0};
  g_autofree char *target = g_strdup_printf("driver %d, from sm_%d", driver, needs.oldest);
  g_autoptr(TextMap) terms = terms_new("target", target, NULL);
  terms_put_struct(terms, "search", &kCudaSearch, search);
  Wanted wanted = {.tool = tool, .search = search, .driver = driver, .oldest = needs.oldest};
  g_autoptr(DeviceCompiler) found = memo_ask(caller, &function, terms, &wanted, error);
  if (!found) return NULL;
  strings_add_all(rejected, found->passed_over);
  if (found->path) return g_steal_pointer(&found);
  g_autofree char *fix =
      tool == DEVICE_NVCC ? nvcc_advice(search, needs) : cuda_search_advice(search);
  cuda_search_fail(kTools[tool].absent, function.name, found->passed_over, fix, error);
  return NULL;
}

gboolean device_compiler_is_at_least(const DeviceCompiler *compiler, int major, int minor) {
  return compiler->major > major || (compiler->major == major && compiler->minor >= minor);
}
