#include "ops/source/headers.h"

#include "base/files.h"
#include "ops/tensorflow/bridge_table.h"

// These come from the caller's TensorFlow if it has them, since its own headers use them too.
#define TENSORFLOW_NAMES                                                              \
  "tensorflow/* third_party/eigen3/* Eigen/* unsupported/Eigen/* absl/* tsl/* xla/* " \
  "google/protobuf/*"

// A folder that has the `marker` holds a copy of a library, such as an old toolkit that a script's
// -I names. The caller's TensorFlow or CUDA serves in its place.
static const struct {
  const char *prefix, *marker;
} kLibraryCopies[] = {
    {"tensorflow/", "tensorflow/core/framework/op.h"},
    {"third_party/eigen3/", "third_party/eigen3/Eigen/Core"},
    {"third_party/eigen3/unsupported/", "third_party/eigen3/unsupported/Eigen/CXX11/Tensor"},
    {"Eigen/", "Eigen/Core"},
    {"unsupported/Eigen/", "Eigen/Core"},
    {"absl/", "absl/base/config.h"},
    {"google/protobuf/", "google/protobuf/message.h"},
    {"cuda/include/", "cuda/include/cuda_runtime_api.h"},
    {"third_party/gpus/", "third_party/gpus/cuda/include/cuda_runtime_api.h"},
    {"cub/", "cub/cub.cuh"},
    {"thrust/", "thrust/version.h"},
};

// TensorFlow's headers with device code in them. A CUDA file gets views of these.
#define HELPER_HEADERS                                                               \
  "gpu_kernel_helper.h gpu_device_functions.h gpu_launch_config.h gpu_cuda_alias.h " \
  "cuda_kernel_helper.h cuda_device_functions.h cuda_launch_config.h"

static char *find_in(Snapshot *snapshot, const char *folder, const char *name) {
  g_autofree char *path = path_absolute(folder, name);
  return snapshot_has(snapshot, path) ? g_steal_pointer(&path) : NULL;
}

static char *find_in_any(Snapshot *snapshot, const Strings *folders, const char *name) {
  char *path = NULL;
  EACH (const char, folder, folders)
    if (!path) path = find_in(snapshot, folder, name);
  return path;
}

static void bridge_name(Snapshot *snapshot, const char *tensorflow, Header *header) {
  for (const HeaderBridge *row = kHeaderBridges; row->old; row++) {
    if (!g_str_has_prefix(header->name, row->old)) continue;
    g_autofree char *name = g_strconcat(row->now, header->name + strlen(row->old), NULL);
    if (!row->outside_tensorflow) {
      g_autofree char *before = tensorflow ? find_in(snapshot, tensorflow, header->name) : NULL;
      if (before || !files_exist(tensorflow, name)) continue;
    }
    g_free(header->name);
    header->name = g_steal_pointer(&name);
    header->bridge = row->reason;
    return;
  }
}

// Where the compiler would find the name among the project's folders, or NULL.
static char *find_own(Snapshot *snapshot, const SkimOptions *options, const SourceFile *includer,
                      const char *name, gboolean quoted) {
  g_autofree char *beside = g_path_get_dirname(includer->path);
  char *path = quoted || name[0] == '/' ? find_in(snapshot, beside, name) : NULL;
  if (!path) path = find_in_any(snapshot, options->includes, name);
  if (!path && quoted) path = find_in_any(snapshot, options->implied, name);
  return path;
}

static gboolean is_in_library_copy(Snapshot *snapshot, const char *path, const char *name) {
  if (!g_str_has_suffix(path, name)) return FALSE;
  g_autofree char *folder = g_strndup(path, strlen(path) - strlen(name));
  for (size_t i = 0; i < G_N_ELEMENTS(kLibraryCopies); i++) {
    if (!g_str_has_prefix(name, kLibraryCopies[i].prefix)) continue;
    g_autofree char *marker = find_in(snapshot, folder, kLibraryCopies[i].marker);
    if (marker) return TRUE;
  }
  return FALSE;
}

// The project's own header, which may have a name like a library's: "cuda/include/kernels.h".
static char *find_project_header(Snapshot *snapshot, const SkimOptions *options,
                                 const SourceFile *includer, const char *name, gboolean quoted) {
  if (includer->foreign) return NULL;
  if (words_have(TENSORFLOW_NAMES, name) &&
      (!options->framework.include || files_exist(options->framework.include, name)))
    return NULL;
  g_autofree char *path = find_own(snapshot, options, includer, name, quoted);
  return path && !is_in_library_copy(snapshot, path, name) ? g_steal_pointer(&path) : NULL;
}

Header headers_find(Snapshot *snapshot, const SkimOptions *options, gboolean cuda,
                    const SourceFile *includer, const char *spelled) {
  Header header = {.name = g_strndup(spelled + 1, strlen(spelled) - 2)};
  header.path = find_project_header(snapshot, options, includer, header.name, spelled[0] == '"');
  if (header.path) return header;
  bridge_name(snapshot, options->framework.include, &header);
  header.tensorflow = words_have(TENSORFLOW_NAMES, header.name);
  if (!header.tensorflow || !includer->foreign) {
    header.tensorflow_has_it =
        header.tensorflow && files_exist(options->framework.include, header.name);
    // An op written inside TensorFlow's tree names its own headers by their place there.
    if (header.tensorflow && !header.tensorflow_has_it && options->framework.include &&
        g_str_has_prefix(header.name, "tensorflow/")) {
      header.path = find_in_any(snapshot, options->includes, header.name);
      if (!header.path) header.path = find_in_any(snapshot, options->implied, header.name);
      if (header.path) return header;
    }
  }
  header.foreign = cuda && options->framework.include &&
                   g_str_has_prefix(header.name, "tensorflow/core/util/") &&
                   words_have(HELPER_HEADERS, path_name(header.name));
  if (header.foreign) header.path = find_in(snapshot, options->framework.include, header.name);
  return header;
}

gboolean headers_is_tensorflow(const char *name) { return words_have(TENSORFLOW_NAMES, name); }

void headers_clear(Header *header) {
  g_free(header->name);
  g_free(header->path);
}
