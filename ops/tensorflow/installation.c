#include <stdlib.h>

#include "base/files.h"
#include "ops/elf/elf_file.h"
#include "ops/tensorflow/bridge_table.h"
#include "ops/tensorflow/parts.h"

// Libraries beside the framework that hold part of the API in some releases.
static const char *const kOtherLibraries[] = {"libtensorflow_cc.so.[0-9]",
                                              "python/_pywrap_tensorflow_internal.so"};
// Below include/; older releases keep headers here that their own headers need.
static const char *const kOtherIncludes[] = {"external/nsync/public", "external/com_google_absl",
                                             "external/protobuf_archive/src"};
// Where a release says which CUDA it was built with, and what comes before the number.
static const struct {
  const char *file, *before;
} kCudaVersions[] = {
    {"python/platform/build_info.py", "'cuda_version', '"},
    {"python/platform/build_info.py", "'cuda_version': '"},
    {"python/platform/build_info.py", "cuda_version_number = '"},
    {"include/third_party/gpus/cuda/cuda_config.h", "TF_CUDA_VERSION \""},
};

static gboolean mentions(Memo *memo, const char *folder, const char *name, const char *text) {
  return memo_witness(memo, folder, name) && files_mention(folder, name, text);
}

static int find_cuda_major(Memo *memo, const char *folder) {
  const char *info = "python/platform/build_info.py";
  if (!mentions(memo, folder, info, "is_cuda_build', True") &&
      !mentions(memo, folder, info, "is_cuda_build': True") &&
      !mentions(memo, folder, info, "is_cuda_build = True"))
    return 0;
  for (size_t i = 0; i < G_N_ELEMENTS(kCudaVersions); i++) {
    g_autofree char *path = g_build_filename(folder, kCudaVersions[i].file, NULL);
    g_autofree char *text = files_read(path, NULL, NULL);
    const char *at = text ? strstr(text, kCudaVersions[i].before) : NULL;
    if (at) return (int)strtol(at + strlen(kCudaVersions[i].before), NULL, 10);
  }
  return 10;  // releases older than CUDA 11 did not all record it
}

static json_t *find_features(Memo *memo, const char *include) {
  g_autoptr(Strings) features = strings_new();
  for (const Feature *feature = kFeatures; feature->name; feature++) {
    g_autoptr(Strings) headers = strings_split(feature->headers, " ");
    EACH (const char, header, headers) {
      if (mentions(memo, include, header, feature->text)) strings_add_once(features, feature->name);
    }
  }
  return wire_list(features);
}

static json_t *find_includes(Memo *memo, const char *include) {
  json_t *includes = json_array();
  wire_append(includes, include);
  for (size_t i = 0; i < G_N_ELEMENTS(kOtherIncludes); i++) {
    g_autofree char *path = g_build_filename(include, kOtherIncludes[i], NULL);
    if (memo_witness(memo, path, NULL)) wire_append(includes, path);
  }
  // conda-forge's builds use the environment's Abseil and Protocol Buffers.
  g_autofree char *shared = g_build_filename(wire_text(memo->question, "prefix"), "include", NULL);
  if ((!memo_witness(memo, include, "absl") && memo_witness(memo, shared, "absl")) ||
      (!memo_witness(memo, include, "google") && memo_witness(memo, shared, "google")))
    wire_append(includes, shared);
  return includes;
}

// The ABI and the standard are read from the signatures that the library really exports.
static void read_conventions(const json_t *question, ElfFile *framework, json_t *found) {
  int standard =
      elf_file_exports_like(framework, "OpKernelContext5inputESt17basic_string_view") ? 17 : 14;
  g_autoptr(Strings) flags = wire_strings(question, "flags");
  EACH (const char, flag, flags) {
    if (g_str_has_prefix(flag, "--std=c++"))
      standard = (int)strtol(strrchr(flag, '+') + 1, NULL, 10);
  }
  gboolean old_abi = elf_file_exports_like(framework, "12OpDefBuilder4AttrESs") ||
                     !elf_file_exports_like(framework, "NSt7__cxx11");
  json_object_set_new(found, "standard", json_integer(standard));
  json_object_set_new(found, "abi", json_integer(!old_abi));
}

// The identity also covers the headers that a build reads only through patched copies.
static char *make_identity(Memo *memo, const char *framework, const json_t *found) {
  g_autoptr(Strings) parts = wire_strings(found, "features");
  g_autoptr(Strings) includes = wire_strings(found, "includes");
  g_autoptr(Strings) paths = strings_new();
  strings_add(paths, framework);
  for (const HeaderPatch *patch = kHeaderPatches; patch->header; patch++)
    EACH (const char, include, includes) strings_printf(paths, "%s/%s", include, patch->header);
  EACH (const char, path, paths) {
    memo_witness(memo, path, NULL);
    g_autofree char *digest = storage_file_digest(memo->caller->storage, path);
    strings_add(parts, digest ? digest : "absent");
  }
  strings_add(parts, wire_text(found, "version"));
  g_autofree char *text = strings_join(parts, "\n");
  return storage_digest(text, strlen(text));
}

static json_t *inspect(Memo *memo, GError **error) {
  const char *folder = wire_text(memo->question, "folder");
  g_autofree char *include = g_build_filename(folder, "include", NULL);
  memo_witness(memo, folder, NULL);
  g_autoptr(Strings) libraries = files_glob(folder, "libtensorflow_framework.so*");
  if (!libraries->len || !memo_witness(memo, include, "tensorflow/core/framework")) {
    g_autofree char *fix = g_strdup_printf(
        "This is not your code. Reinstall TensorFlow: %s -m pip install --force-reinstall "
        "tensorflow",
        wire_text(memo->question, "executable"));
    fault_set(error, FAULT_NO_TENSORFLOW, fix, "the TensorFlow in %s has no %s", folder,
              libraries->len ? "C++ headers" : "libtensorflow_framework");
    return NULL;
  }
  g_ptr_array_set_size(libraries, 1);
  const char *path = libraries->pdata[0];
  memo_witness(memo, path, NULL);
  g_autoptr(ElfFile) framework = elf_file_open(path, error);
  if (!framework) return NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(kOtherLibraries); i++) {
    g_autoptr(Strings) others = files_glob(folder, kOtherLibraries[i]);
    strings_add_all(libraries, others);
  }
  const char *version = wire_text(memo->question, "version");
  json_t *found = wire_object("version", version ? version : "0.0.0", "folder", folder, "include",
                              include, "framework", path, NULL);
  json_object_set_new(found, "libraries", wire_list(libraries));
  json_object_set_new(found, "includes", find_includes(memo, include));
  json_object_set_new(found, "features", find_features(memo, include));
  json_object_set_new(found, "cuda_major", json_integer(find_cuda_major(memo, folder)));
  read_conventions(memo->question, framework, found);
  g_autofree char *identity = make_identity(memo, path, found);
  wire_put(found, "identity", identity);
  return found;
}

json_t *tensorflow_find(const Caller *caller, const json_t *python, GError **error) {
  const char *executable = wire_text(python, "executable");
  if (!wire_text(python, "tensorflow")) {
    g_autofree char *fix = g_strdup_printf(
        "Name the Python that has it with --python, or install it: %s -m pip install "
        "'tensorflow[and-cuda]'",
        executable);
    fault_set(error, FAULT_NO_TENSORFLOW, fix, "%s has no TensorFlow", executable);
    return NULL;
  }
  g_autoptr(json_t) question = wire_object(
      "folder", wire_text(python, "tensorflow"), "version", wire_text(python, "tensorflow_version"),
      "prefix", wire_text(python, "prefix"), "executable", executable, NULL);
  json_object_set(question, "flags", json_object_get(python, "tensorflow_flags"));
  return memo_ask(caller, "tensorflow", question, inspect, NULL, error);
}
