#include "ops/compile/spec.h"

#include "base/files.h"

#define MAX_ANCESTORS 8

const char *const kDebugInfoNames[] = {"", "lineinfo", "debug", NULL};

SCHEMA_DEFINE(SourceSpec, FIELD_TEXT(SourceSpec, path), FIELD_FLAG(SourceSpec, cuda),
              FIELD_FLAG(SourceSpec, cxx), FIELD_STRINGS(SourceSpec, includes),
              FIELD_STRINGS(SourceSpec, forced), FIELD_STRINGS(SourceSpec, defines),
              FIELD_STRINGS(SourceSpec, host_flags), FIELD_STRINGS(SourceSpec, device_flags),
              FIELD_CHOICE(SourceSpec, debug_info, DebugInfo));

SCHEMA_DEFINE(LibrarySpec, FIELD_TEXT(LibrarySpec, name),
              FIELD_LIST(LibrarySpec, sources, SourceSpec), FIELD_STRINGS(LibrarySpec, implied),
              FIELD_MAP(LibrarySpec, generated), FIELD_STRINGS(LibrarySpec, libraries),
              FIELD_STRINGS(LibrarySpec, library_dirs), FIELD_STRINGS(LibrarySpec, link_files),
              FIELD_STRINGS(LibrarySpec, run_paths), FIELD_STRINGS(LibrarySpec, notes));

LibrarySpec *spec_named(const char *name) {
  LibrarySpec *spec = spec_new();
  spec->name = g_strdup(name);
  return spec;
}

SourceSpec *spec_add_source(LibrarySpec *spec, const char *path) {
  SourceSpec *source = source_spec_new();
  source->path = g_strdup(path);
  g_ptr_array_add(spec->sources, source);
  return source;
}

gboolean spec_has_source(const LibrarySpec *spec, const char *path) {
  EACH (const SourceSpec, source, spec->sources)
    if (g_str_equal(source->path, path)) return TRUE;
  return FALSE;
}

char *spec_root(const LibrarySpec *spec) {
  char *root = NULL;
  EACH (const SourceSpec, source, spec->sources) {
    if (!root) root = g_path_get_dirname(source->path);
    while (!path_within(root, source->path)) {
      g_autofree char *below = root;
      root = g_path_get_dirname(below);
    }
  }
  return root ? root : g_strdup("/");
}

Strings *spec_ancestors(const LibrarySpec *spec) {
  Strings *folders = strings_new();
  g_autofree char *folder = spec_root(spec);
  while (folders->len < MAX_ANCESTORS && strrchr(folder, '/') != folder) {
    strings_add(folders, folder);
    if (files_exist(folder, ".git") || files_exist(folder, "opkiln.ini")) break;
    *strrchr(folder, '/') = '\0';
  }
  return folders;
}

Strings *spec_implied_includes(const LibrarySpec *spec) {
  Strings *folders = strings_new();
  EACH (const SourceSpec, source, spec->sources) {
    g_autofree char *folder = g_path_get_dirname(source->path);
    strings_add_once(folders, folder);
  }
  strings_add_all(folders, spec->implied);
  g_autoptr(Strings) ancestors = spec_ancestors(spec);
  EACH (const char, folder, ancestors) strings_add_once(folders, folder);
  return folders;
}
