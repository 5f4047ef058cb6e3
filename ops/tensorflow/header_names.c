#include "ops/tensorflow/header_names.h"

#include "base/files.h"
#include "ops/tensorflow/bridge_table.h"

#define MAX_NAMESAKE_DEPTH 5
#define OWN_HEADERS "tensorflow/* tsl/* xla/*"
#define BUNDLED_HEADERS "third_party/* absl/* google/protobuf/* Eigen/* unsupported/Eigen/*"
#define ESSENTIAL_HEADERS                                                 \
  "tensorflow/core/framework/op.h tensorflow/core/framework/op_kernel.h " \
  "tensorflow/core/framework/tensor.h tensorflow/core/framework/types.h " \
  "tensorflow/core/framework/shape_inference.h tensorflow/core/framework/register_types.h"
// TensorFlow's headers name these by paths that only some of its builds have. Forwarding them also
// keeps a file from mixing the headers of two CUDA releases.
#define FORWARDED_PREFIXES TENSORFLOW_CUDA_FOLDER "/include/ cuda/include/"
#define FORWARDED_NAMES                                                                      \
  "cuda.h cuda_runtime.h cuda_runtime_api.h cuda_fp16.h cuda_bf16.h cuda_fp8.h cuComplex.h " \
  "cublas_v2.h cublasLt.h cufft.h curand.h cusolverDn.h cusparse.h driver_types.h library_types.h"

// An installed TensorFlow has these, and a checkout of its sources does not.
static const char *const kInstalledFiles[] = {
    "tensorflow/core/framework/types.pb.h",
    "libtensorflow_framework.so",
    "libtensorflow_framework.so.1",
    "libtensorflow_framework.so.2",
};

gboolean tensorflow_claims_header(const char *header) {
  return words_have(OWN_HEADERS " " BUNDLED_HEADERS, header);
}

gboolean tensorflow_is_essential_header(const char *header) {
  return words_have(ESSENTIAL_HEADERS, header);
}

gboolean tensorflow_has_header(const TensorFlow *tensorflow, const char *header) {
  EACH (const char, folder, tensorflow->includes)
    if (files_exist(folder, header)) return TRUE;
  return FALSE;
}

char *tensorflow_find_namesake(const TensorFlow *tensorflow, const char *header) {
  if (strpbrk(header, "*?[\\")) return NULL;
  g_autoptr(GString) pattern = g_string_new(path_name(header));
  for (int depth = 0; depth < MAX_NAMESAKE_DEPTH; depth++) {
    g_string_prepend(pattern, "*/");
    g_autoptr(Strings) found = files_glob(tensorflow->include, pattern->str);
    EACH (const char, path, found) {
      g_autofree char *name = path_relative(tensorflow->include, path);
      if (words_have(OWN_HEADERS, name)) return g_steal_pointer(&name);
    }
  }
  return NULL;
}

gboolean tensorflow_names_include_folder(const char *path) {
  return strstr(path, "tensorflow/include") || strstr(path, "tensorflow_core/include");
}

gboolean tensorflow_supplies_folder(const char *folder) {
  for (size_t i = 0; i < G_N_ELEMENTS(kInstalledFiles); i++)
    if (files_exist(folder, kInstalledFiles[i])) return TRUE;
  return strstr(folder, "/tensorflow/include/") || strstr(folder, "/tensorflow_core/include/");
}

// TensorFlow's headers name cuDNN's in this folder, and its package has them one further down.
#define CUDNN_FOLDER "third_party/gpus/cudnn/"

static void add_cudnn_forwarding(const TensorFlow *tensorflow, TextMap *files) {
  g_autoptr(Strings) paths = files_glob(tensorflow->include, CUDNN_FOLDER "include/cudnn*.h");
  EACH (const char, path, paths) {
    g_autofree char *name = g_strconcat(CUDNN_FOLDER, path_name(path), NULL);
    g_autofree char *text =
        g_strdup_printf("#include <" CUDNN_FOLDER "include/%s>\n", path_name(path));
    if (!tensorflow_has_header(tensorflow, name)) map_put(files, name, text);
  }
}

static void add_forwarding(TextMap *files) {
  g_autoptr(Strings) prefixes = strings_split(FORWARDED_PREFIXES, " ");
  g_autoptr(Strings) names = strings_split(FORWARDED_NAMES, " ");
  EACH (const char, prefix, prefixes) {
    EACH (const char, name, names) {
      g_autofree char *path = g_strconcat(prefix, name, NULL);
      g_autofree char *text = g_strdup_printf("#include <%s>\n", name);
      map_put(files, path, text);
    }
  }
}

static void add_patched(const TensorFlow *tensorflow, const HeaderPatch *patch, TextMap *files) {
  g_autofree char *text = g_strdup(map_get(files, patch->header));  // as an earlier row left it
  EACH (const char, folder, tensorflow->includes) {
    g_autofree char *path = g_build_filename(folder, patch->header, NULL);
    if (!text) text = files_read(path, NULL, NULL);
  }
  if (!text || !strstr(text, patch->old)) return;
  g_auto(GStrv) pieces = g_strsplit(text, patch->old, -1);
  g_autofree char *patched = g_strjoinv(patch->now, pieces);
  map_put(files, patch->header, patched);
}

void tensorflow_add_overrides(const TensorFlow *tensorflow, TextMap *files) {
  add_forwarding(files);
  add_cudnn_forwarding(tensorflow, files);
  for (const HeaderPatch *patch = kHeaderPatches; patch->header; patch++)
    add_patched(tensorflow, patch, files);
}
