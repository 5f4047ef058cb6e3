#include "ops/shim/call_spec.h"

#include "base/files.h"
#include "ops/tensorflow/framework.h"
#include "ops/tensorflow/header_names.h"
#include "ops/tensorflow/symbols.h"

#define SYSTEM_INCLUDES "/usr /usr/include /usr/local /usr/local/include"
// The link finds these by the functions that are called. Build systems name them by path.
#define SUPPLIED_FILES                                                                          \
  "libcudart* libcudadevrt* libculibos* libcuda.so* libcublas* libcufft.so* libcufft_static.a " \
  "libcurand* libcusolver.so* libcusolver_static.a libcusparse.so* libcusparse_static.a "       \
  "libnvrtc.so* "                                                                               \
  "libnvJitLink* librt.a librt.so libdl.a libdl.so libpthread.a libpthread.so libm.so libgomp.so"
#define MAX_ANCESTORS 8

// A script's TensorFlow or CUDA may be another than the caller's.
static gboolean is_supplied(const char *folder) {
  return tensorflow_supplies_folder(folder) || files_exist(folder, "cuda_runtime.h") ||
         files_exist(folder, "cuda/include/cuda_runtime.h") ||
         files_exist(folder, "libcudart.so") || files_exist(folder, "../stubs/libcuda.so") ||
         files_exist(folder, "lib64/libcudart.so");
}

static void add_folders(Strings *list, const Strings *given, const char *cwd, const char *flag,
                        Strings *corrected) {
  EACH (const char, name, given) {
    g_autofree char *folder = path_absolute(cwd, name);
    g_autofree char *spelled = g_strconcat(flag, name, NULL);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
      strings_add_once(corrected, spelled);
    else if (!is_supplied(folder) && !words_have(SYSTEM_INCLUDES, folder))
      strings_add_once(list, folder);
  }
}

SourceSpec *call_spec_add_source(LibrarySpec *spec, const CompilerCall *call, const char *cwd,
                                 const char *name, Strings *corrected) {
  g_autofree char *path = path_absolute(cwd, name);
  SourceSpec *source = spec_add_source(spec, path);
  source->cuda = strings_has(call->cuda_sources, name);
  source->cxx = words_end(".c", name) && strings_has(call->cxx_sources, name);
  add_folders(source->includes, call->includes, cwd, "-I", corrected);
  EACH (const char, header, call->forced) {
    g_autofree char *here = path_absolute(cwd, header);
    strings_add(source->forced, files_exist(here, NULL) ? here : header);
  }
  strings_add_all(source->defines, call->defines);
  strings_add_all(source->host_flags, call->host_flags);
  strings_add_all(source->device_flags, call->device_flags);
  source->debug_info = call->debug_info;
  return source;
}

// The archive that -lNAME means, where a folder has that and no shared library before it.
static char *find_archive(const Strings *folders, const char *name) {
  g_autofree char *shared = g_strdup_printf("lib%s.so", name);
  g_autofree char *archive = *name == ':' ? g_strdup(name + 1) : g_strdup_printf("lib%s.a", name);
  EACH (const char, folder, folders) {
    if (files_exist(folder, shared)) break;
    if (files_exist(folder, archive)) return g_build_filename(folder, archive, NULL);
  }
  return NULL;
}

void call_spec_add_links(LibrarySpec *spec, const CompilerCall *call, const char *cwd,
                         const Gathering *gathering, Strings *corrected) {
  add_folders(spec->library_dirs, call->library_dirs, cwd, "-L", corrected);
  // CMake's install step edits them, and fails where they are absent.
  strings_add_all(spec->run_paths, call->run_paths);
  EACH (const char, name, call->inputs) {
    g_autofree char *path = path_absolute(cwd, name);
    if (words_have(SUPPLIED_FILES, path_name(path)) || words_end(".h .hpp .cuh", path)) continue;
    if (words_have(TENSORFLOW_LIBRARY_FILES, path_name(path)))
      strings_add_once(corrected, path_name(path));
    else if (deferred_gather(path, gathering))
      strings_add_once(spec->link_files, path);
  }
  EACH (const char, name, call->libraries) {
    g_autofree char *archive = find_archive(spec->library_dirs, name);
    if (!archive || deferred_gather(archive, gathering)) strings_add_once(spec->libraries, name);
  }
}

Skim *call_spec_scan(Snapshot *snapshot, const SourceSpec *source, GError **error) {
  g_autoptr(Strings) implied = strings_new();
  for (int level = 0; level < MAX_ANCESTORS; level++)
    g_ptr_array_add(implied, g_path_get_dirname(level ? implied->pdata[level - 1] : source->path));
  SkimOptions options = {.includes = source->includes,
                         .implied = implied,
                         .defines = source->defines,
                         .framework = tensorflow_framework(NULL, NULL, TRUE),
                         .cuda = source->cuda,
                         .cxx = source->cxx,
                         .forced = source->forced};
  return skim_scan(snapshot, source->path, &options, error);
}
