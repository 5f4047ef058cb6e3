#include "ops/compile/own_headers.h"

#include "base/files.h"
#include "ops/embedded.h"
#include "ops/tensorflow/bridge_table.h"

// TensorFlow's headers name these by paths that only some of its builds have. Forwarding them also
// keeps a file from mixing the headers of two CUDA releases.
#define FORWARDED_PREFIXES "third_party/gpus/cuda/include/ cuda/include/"
#define FORWARDED_NAMES                                                                      \
  "cuda.h cuda_runtime.h cuda_runtime_api.h cuda_fp16.h cuda_bf16.h cuda_fp8.h cuComplex.h " \
  "cublas_v2.h cublasLt.h cufft.h curand.h cusolverDn.h cusparse.h driver_types.h library_types.h"

static const char *const kMembers[] = {
    [KIT_PREFIX] = "opkiln/prefix.h", [KIT_HOST] = "opkiln/*", [KIT_DEVICE] = "device/*"};

static void add_forwarding(json_t *files) {
  g_autoptr(Strings) prefixes = strings_split(FORWARDED_PREFIXES, " ");
  g_autoptr(Strings) names = strings_split(FORWARDED_NAMES, " ");
  EACH (const char, prefix, prefixes) {
    EACH (const char, name, names) {
      g_autofree char *path = g_strconcat(prefix, name, NULL);
      g_autofree char *text = g_strdup_printf("#include <%s>\n", name);
      wire_put(files, path, text);
    }
  }
}

static void add_patched(json_t *files, const json_t *tensorflow) {
  g_autoptr(Strings) includes = wire_strings(tensorflow, "includes");
  for (const HeaderPatch *patch = kHeaderPatches; patch->header; patch++) {
    g_autofree char *text = g_strdup(wire_text(files, patch->header));
    EACH (const char, folder, includes) {
      g_autofree char *path = g_build_filename(folder, patch->header, NULL);
      if (!text) text = files_read(path, NULL, NULL);
    }
    if (!text || !strstr(text, patch->old)) continue;
    g_auto(GStrv) pieces = g_strsplit(text, patch->old, -1);
    g_autofree char *patched = g_strjoinv(patch->now, pieces);
    wire_put(files, patch->header, patched);
  }
}

char *kit_folder(const Caller *caller, const json_t *tensorflow, Kit kit, GError **error) {
  g_autoptr(json_t) files = json_object();
  for (const Embedded *file = kEmbedded; file->name; file++) {
    if (words_have(kMembers[kit], file->name))
      wire_put(files, file->name + (kit == KIT_DEVICE ? strlen("device/") : 0), file->text);
  }
  if (kit == KIT_PREFIX) {
    add_forwarding(files);
    add_patched(files, tensorflow);
  }
  return storage_folder(caller->storage, files, error);
}
