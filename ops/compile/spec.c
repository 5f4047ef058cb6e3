#include "ops/compile/spec.h"

#include "base/files.h"

typedef struct {
  const char *key;
  size_t offset;
} ListField;

static const ListField kSourceLists[] = {{"includes", offsetof(SourceSpec, includes)},
                                         {"forced", offsetof(SourceSpec, forced)},
                                         {"defines", offsetof(SourceSpec, defines)},
                                         {"host_flags", offsetof(SourceSpec, host_flags)},
                                         {"device_flags", offsetof(SourceSpec, device_flags)},
                                         {NULL, 0}};
static const ListField kSpecLists[] = {{"implied", offsetof(LibrarySpec, implied)},
                                       {"libraries", offsetof(LibrarySpec, libraries)},
                                       {"library_dirs", offsetof(LibrarySpec, library_dirs)},
                                       {"link_files", offsetof(LibrarySpec, link_files)},
                                       {"notes", offsetof(LibrarySpec, notes)},
                                       {NULL, 0}};

static void lists_read(void *owner, const ListField *field, const json_t *json) {
  for (; field->key; field++)
    G_STRUCT_MEMBER(Strings *, owner, field->offset) = wire_strings(json, field->key);
}

static void lists_write(const void *owner, const ListField *field, json_t *json) {
  for (; field->key; field++)
    json_object_set_new(json, field->key,
                        wire_list(G_STRUCT_MEMBER(Strings *, owner, field->offset)));
}

static void lists_free(void *owner, const ListField *field) {
  for (; field->key; field++) g_ptr_array_unref(G_STRUCT_MEMBER(Strings *, owner, field->offset));
}

static void source_free(void *data) {
  SourceSpec *source = data;
  g_free(source->path);
  lists_free(source, kSourceLists);
  g_free(source);
}

static SourceSpec *source_from_json(LibrarySpec *spec, const json_t *json) {
  SourceSpec *source = g_new0(SourceSpec, 1);
  source->path = g_strdup(wire_text(json, "path"));
  source->cuda = wire_flag(json, "cuda");
  lists_read(source, kSourceLists, json);
  g_ptr_array_add(spec->sources, source);
  return source;
}

LibrarySpec *spec_from_json(const json_t *json) {
  LibrarySpec *spec = g_new0(LibrarySpec, 1);
  const json_t *generated = json_object_get(json, "generated");
  spec->name = g_strdup(wire_text(json, "name"));
  spec->sources = g_ptr_array_new_with_free_func(source_free);
  spec->generated = json_is_object(generated) ? json_deep_copy(generated) : json_object();
  lists_read(spec, kSpecLists, json);
  size_t i;
  json_t *source;
  json_array_foreach (json_object_get(json, "sources"), i, source) {
    if (wire_text(source, "path")) source_from_json(spec, source);
  }
  return spec;
}

LibrarySpec *spec_new(const char *name) {
  g_autoptr(json_t) json = wire_object("name", name, NULL);
  return spec_from_json(json);
}

SourceSpec *spec_add_source(LibrarySpec *spec, const char *path) {
  g_autoptr(json_t) json = wire_object("path", path, NULL);
  return source_from_json(spec, json);
}

gboolean spec_has_source(const LibrarySpec *spec, const char *path) {
  EACH (const SourceSpec, source, spec->sources)
    if (g_str_equal(source->path, path)) return TRUE;
  return FALSE;
}

void spec_free(LibrarySpec *spec) {
  g_free(spec->name);
  g_ptr_array_unref(spec->sources);
  json_decref(spec->generated);
  lists_free(spec, kSpecLists);
  g_free(spec);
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

json_t *spec_to_json(const LibrarySpec *spec) {
  json_t *json = wire_object("name", spec->name, NULL);
  json_t *sources = json_array();
  EACH (const SourceSpec, source, spec->sources) {
    json_t *item = wire_object("path", source->path, NULL);
    json_object_set_new(item, "cuda", json_boolean(source->cuda));
    lists_write(source, kSourceLists, item);
    json_array_append_new(sources, item);
  }
  json_object_set_new(json, "sources", sources);
  json_object_set_new(json, "generated", json_deep_copy(spec->generated));
  lists_write(spec, kSpecLists, json);
  return json;
}
