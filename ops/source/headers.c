#include "ops/source/headers.h"

#include "base/files.h"

static char *find_in(Snapshot *snapshot, const char *folder, const char *name) {
  g_autofree char *path = path_absolute(folder, name);
  return snapshot_has(snapshot, path) ? g_steal_pointer(&path) : NULL;
}

static char *find_in_any(Snapshot *snapshot, const Strings *folders, const char *name) {
  EACH (const char, folder, folders) {
    char *path = find_in(snapshot, folder, name);
    if (path) return path;
  }
  return NULL;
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

static gboolean is_in_library_copy(Snapshot *snapshot, const Framework *framework, const char *path,
                                   const char *name) {
  if (!g_str_has_suffix(path, name)) return FALSE;
  g_autofree char *folder = g_strndup(path, strlen(path) - strlen(name));
  for (const LibraryCopy *copy = framework->copies; copy->prefix; copy++) {
    if (!g_str_has_prefix(name, copy->prefix)) continue;
    g_autofree char *marker = find_in(snapshot, folder, copy->marker);
    if (marker) return TRUE;
  }
  return FALSE;
}

// The project's own header, which may have a name like a library's: "cuda/include/kernels.h".
static char *find_project_header(Snapshot *snapshot, const SkimOptions *options,
                                 const SourceFile *includer, const char *name, gboolean quoted) {
  const Framework *framework = &options->framework;
  if (includer->foreign) return NULL;
  // The framework's copy comes first, since its own headers use that one too.
  if (words_have(framework->headers, name) &&
      (!framework->include || files_exist(framework->include, name)))
    return NULL;
  g_autofree char *path = find_own(snapshot, options, includer, name, quoted);
  if (!path || is_in_library_copy(snapshot, framework, path, name)) return NULL;
  return g_steal_pointer(&path);
}

Header headers_find(Snapshot *snapshot, const SkimOptions *options, gboolean cuda,
                    const SourceFile *includer, const char *spelled) {
  g_assert(strlen(spelled) > 2);
  const Framework *framework = &options->framework;
  Header header = {.name = g_strndup(spelled + 1, strlen(spelled) - 2)};
  header.path = find_project_header(snapshot, options, includer, header.name, spelled[0] == '"');
  if (header.path) return header;
  char *bridged = framework->bridge_header(framework, snapshot, header.name, &header.bridge);
  if (bridged) {
    g_free(header.name);
    header.name = bridged;
  }
  header.of_framework = words_have(framework->headers, header.name);
  if (!framework->include) return header;
  if (header.of_framework && !includer->foreign) {
    header.installed = files_exist(framework->include, header.name);
    // An op written inside the framework's tree names its own headers by their place there.
    if (!header.installed && g_str_has_prefix(header.name, framework->tree_prefix)) {
      header.path = find_in_any(snapshot, options->includes, header.name);
      if (!header.path) header.path = find_in_any(snapshot, options->implied, header.name);
      if (header.path) return header;
    }
  }
  header.foreign = cuda && g_str_has_prefix(header.name, framework->device_folder) &&
                   words_have(framework->device_headers, path_name(header.name));
  if (header.foreign) header.path = find_in(snapshot, framework->include, header.name);
  return header;
}

void headers_clear(Header *header) {
  g_free(header->name);
  g_free(header->path);
}
