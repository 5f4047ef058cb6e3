#include "ops/source/headers.h"

#include "ops/files.h"
#include "ops/source/bridge_table.h"

// These always come from the caller's TensorFlow, since its own headers use them too.
#define TENSORFLOW_NAMES                                                              \
  "tensorflow/* third_party/eigen3/* Eigen/* unsupported/Eigen/* absl/* tsl/* xla/* " \
  "google/protobuf/*"

// Likewise from CUDA, whatever old toolkit or copy of cub a script's -I names.
#define CUDA_NAMES "cuda/include/* third_party/gpus/* cub/* thrust/*"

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

Header headers_find(Snapshot *snapshot, const UnitOptions *options, gboolean cuda,
                    const SourceFile *includer, const char *spelled) {
  Header header = {.name = g_strndup(spelled + 1, strlen(spelled) - 2)};
  gboolean quoted = spelled[0] == '"';
  if (!includer->foreign && !words_have(TENSORFLOW_NAMES " " CUDA_NAMES, header.name)) {
    g_autofree char *beside = g_path_get_dirname(includer->path);
    if (quoted || header.name[0] == '/') header.path = find_in(snapshot, beside, header.name);
    if (!header.path) header.path = find_in_any(snapshot, options->includes, header.name);
    if (!header.path && quoted) header.path = find_in_any(snapshot, options->implied, header.name);
    if (header.path) return header;
  }
  bridge_name(snapshot, options->tensorflow, &header);
  header.tensorflow = words_have(TENSORFLOW_NAMES, header.name);
  if (!header.tensorflow || !includer->foreign) {
    header.tensorflow_has_it = header.tensorflow && files_exist(options->tensorflow, header.name);
    // An op written inside TensorFlow's tree names its own headers by their place there.
    if (header.tensorflow && !header.tensorflow_has_it && options->tensorflow &&
        g_str_has_prefix(header.name, "tensorflow/")) {
      header.path = find_in_any(snapshot, options->includes, header.name);
      if (!header.path) header.path = find_in_any(snapshot, options->implied, header.name);
      if (header.path) return header;
    }
  }
  header.foreign = cuda && options->tensorflow &&
                   g_str_has_prefix(header.name, "tensorflow/core/util/") &&
                   words_have(HELPER_HEADERS, path_name(header.name));
  if (header.foreign) header.path = find_in(snapshot, options->tensorflow, header.name);
  return header;
}

void headers_clear(Header *header) {
  g_free(header->name);
  g_free(header->path);
}
