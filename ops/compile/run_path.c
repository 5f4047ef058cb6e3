#include "ops/compile/run_path.h"

#include <stdio.h>

#include "base/files.h"

#define ROOM 4096
// The linker lets a symbol's name share the end of a longer string, and none ends like this.
#define FILLER '?'

Strings *run_path_candidates(const Build *build) {
  const Cuda *cuda = environment_cuda(build->environment, NULL);
  Strings *folders = strings_copy(cuda ? cuda->library_dirs : NULL);
  strings_add_all(folders, build->spec->library_dirs);
  g_autoptr(Strings) loaded = strings_split(caller_variable(build->caller, "LD_LIBRARY_PATH"), ":");
  EACH (const char, folder, loaded)
    g_ptr_array_add(folders, path_absolute(build->caller->cwd, folder));
  return folders;
}

// One that is in none of the candidates is left to the loader.
static Strings *find_folders(const Build *build, const CudaLibraries *libraries) {
  Strings *folders = strings_new();
  g_autoptr(Strings) candidates = libraries->names->len ? run_path_candidates(build) : NULL;
  EACH (const char, name, libraries->names) {
    EACH (const char, folder, candidates) {
      if (!files_exist(folder, name)) continue;
      if (!words_have(LOADER_FOLDERS, folder)) strings_add_once(folders, folder);
      break;
    }
  }
  return folders;
}

void run_path_reserve(Strings *argv) {
  g_autofree char *room = g_strnfill(ROOM, FILLER);
  strings_push(argv, "-Xlinker", "-rpath", "-Xlinker", room, NULL);
}

static gboolean write_folders(const Build *build, char *bytes, size_t size,
                              CudaLibraries *libraries, GError **error) {
  if (libraries->at <= 0 || (size_t)libraries->at + ROOM >= size)
    return fault_set(error, FAULT_LINK, "Build without a -Wl flag in CXX that changes run paths.",
                     "%s has no run path for NVIDIA's libraries", build->spec->name);
  g_ptr_array_unref(libraries->folders);
  libraries->folders = find_folders(build, libraries);
  // An empty entry would mean the working folder.
  g_autofree char *text =
      libraries->folders->len ? strings_join(libraries->folders, ":") : g_strdup("/dev/null");
  if (strlen(text) > ROOM)
    return fault_set(error, FAULT_LIMIT, "Install them at a shorter path.",
                     "the folders of NVIDIA's libraries add up to more than %d bytes", ROOM);
  char *room = bytes + libraries->at;
  memset(room, room[ROOM] == ':' ? '/' : '\0', ROOM);
  memcpy(room, text, strlen(text));  // NOLINT(bugprone-not-null-terminated-result)
  return TRUE;
}

static gboolean read_library(const char *path, char **bytes, size_t *size, GError **error) {
  if (path && g_file_get_contents(path, bytes, size, NULL)) return TRUE;
  fallback_restart(error);
  return FALSE;
}

gboolean run_path_fill(const Build *build, const char *path, CudaLibraries *libraries,
                       GError **error) {
  if (!libraries->names->len) return TRUE;
  g_autofree char *bytes = NULL;
  size_t size = 0;
  if (!read_library(path, &bytes, &size, error)) return FALSE;
  g_autofree char *empty = g_strnfill(ROOM, FILLER);
  const char *room = memmem(bytes, size, empty, ROOM);
  libraries->at = room ? (int)(room - bytes) : 0;
  if (!write_folders(build, bytes, size, libraries, error)) return FALSE;
  (void)remove(path);
  return files_write(path, bytes, size, error);
}

gboolean run_path_fits(const Build *build, const Variant *variant) {
  g_autoptr(Strings) folders = find_folders(build, &variant->cuda_libraries);
  return strings_equal(folders, variant->cuda_libraries.folders);
}

gboolean run_path_move(const Build *build, Variant *variant, GError **error) {
  Storage *storage = build->caller->storage;
  g_autofree char *path = storage_blob(storage, variant->blobs.output);
  g_autofree char *bytes = NULL;
  size_t size = 0;
  if (!read_library(path, &bytes, &size, error)) return FALSE;
  if (!write_folders(build, bytes, size, &variant->cuda_libraries, error)) return FALSE;
  char *blob = storage_add_bytes(storage, bytes, size, ".so", error);
  if (!blob) return FALSE;
  g_free(variant->blobs.output);
  variant->blobs.output = blob;
  g_clear_pointer(&variant->verified, g_free);
  g_clear_pointer(&variant->id, g_free);
  variant->id = key_of(&kVariant, variant);
  return TRUE;
}
