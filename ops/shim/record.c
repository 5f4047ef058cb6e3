#include "ops/shim/record.h"

#include "base/files.h"
#include "base/shim_paths.h"
#include "ops/project/library.h"

typedef struct {
  LibrarySpec *spec;
  char *output;
  Strings *dropped;
} Linked;
SCHEMA_DECLARE(Linked, linked)
SCHEMA_DEFINE(Linked, FIELD_OPTIONAL(Linked, spec, LibrarySpec), FIELD_TEXT(Linked, output),
              FIELD_STRINGS(Linked, dropped));

gboolean record_is_on(const Caller *caller) {
  return caller_variable(caller, SHIMS_RECORDS_VARIABLE) != NULL;
}

// A library that is linked again replaces its earlier record.
gboolean record_library(const Caller *caller, const LibrarySpec *spec, const char *output,
                        const Strings *dropped, GError **error) {
  Linked linked = {
      .spec = (LibrarySpec *)spec, .output = (char *)output, .dropped = (Strings *)dropped};
  g_autoptr(json_t) json = schema_write(&kLinked, &linked);
  g_autofree char *text = wire_dump(json);
  g_autofree char *digest = storage_digest(output, strlen(output));
  g_autofree char *path =
      g_strdup_printf("%s/%s.json", caller_variable(caller, SHIMS_RECORDS_VARIABLE), digest);
  g_autoptr(GError) fault = NULL;
  if (g_file_set_contents(path, text, -1, &fault)) return TRUE;
  return fault_set(error, FAULT_CONFIG, "Set TMPDIR to a folder that has room.",
                   "cannot record %s: %s", output, fault->message);
}

static int by_output(const void *a, const void *b) {
  return strcmp((*(Linked *const *)a)->output, (*(Linked *const *)b)->output);
}

static GPtrArray *read_all(const char *records, GError **error) {
  g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)linked_free);
  g_autoptr(Strings) paths = files_glob(records, "*.json");
  EACH (const char, path, paths) {
    size_t size = 0;
    g_autofree char *text = files_read(path, &size, error);
    if (!text) return NULL;
    g_autoptr(Linked) linked = schema_parse(&kLinked, text, size);
    gboolean whole = linked && linked->spec && linked->spec->name && linked->output &&
                     linked->spec->sources->len;
    EACH (const SourceSpec, source, whole ? linked->spec->sources : NULL) whole &= !!source->path;
    if (!whole) {
      fault_set(error, FAULT_CONFIG, "Run the command again.", "the record %s is damaged", path);
      return NULL;
    }
    g_ptr_array_add(all, g_steal_pointer(&linked));
  }
  g_ptr_array_sort(all, by_output);
  return g_steal_pointer(&all);
}

// The first of its files that the build has removed again, or NULL.
static const char *find_removed(const LibrarySpec *spec) {
  EACH (const SourceSpec, source, spec->sources) {
    if (!files_exist(source->path, NULL)) return source->path;
    EACH (const char, header, source->forced)
      if (*header == '/' && !files_exist(header, NULL)) return header;
  }
  EACH (const char, path, spec->link_files)
    if (!files_exist(path, NULL)) return path;
  return NULL;
}

static void remark_on_files(const LibrarySpec *spec, const char *folder, Strings *remarks) {
  g_autoptr(Strings) binaries = strings_copy(spec->link_files);
  EACH (const char, name, spec->libraries) {
    EACH (const char, place, spec->library_dirs) {
      g_autofree char *pattern = g_strdup_printf("lib%s.[as]*", name);
      g_autoptr(Strings) found = files_glob(place, pattern);
      if (found->len) strings_add(binaries, found->pdata[0]);
    }
  }
  EACH (const char, path, binaries) {
    g_autofree char *relative = path_relative(folder, path);
    strings_printf(remarks, "%s links %s as it is; `opkiln build` will not make that file again",
                   spec->name, path_within(folder, path) ? relative : path);
  }
  EACH (const SourceSpec, source, spec->sources) {
    if (!path_within(folder, source->path))
      strings_printf(remarks, "%s has a source outside this folder: %s", spec->name, source->path);
  }
}

// `opkiln build` has flags for it.
static void drop_debug_info(const LibrarySpec *spec, Strings *dropped) {
  DebugInfo most = DEBUG_INFO_NONE;
  EACH (SourceSpec, source, spec->sources) {
    most = MAX(most, source->debug_info);
    source->debug_info = DEBUG_INFO_NONE;
  }
  if (most) strings_add(dropped, most == DEBUG_INFO_FULL ? "-G" : "-lineinfo");
}

GPtrArray *record_read(const char *records, const char *folder, Strings *remarks, GError **error) {
  g_autoptr(GPtrArray) all = read_all(records, error);
  if (!all) return NULL;
  GPtrArray *libraries = library_list_new();
  EACH (Linked, linked, all) {
    const char *removed = find_removed(linked->spec);
    if (removed) {
      strings_printf(remarks, "not recorded: %s, since the build removed %s",
                     path_name(linked->output), removed);
      continue;
    }
    ProjectLibrary *library = library_new(NULL);
    g_ptr_array_add(libraries, library);
    spec_free(library->spec);
    library->spec = g_steal_pointer(&linked->spec);
    g_ptr_array_set_size(library->spec->run_paths, 0);  // they suit the build's own output folder
    drop_debug_info(library->spec, linked->dropped);
    g_autofree char *dropped = strings_join(linked->dropped, " ");
    if (*dropped) strings_printf(remarks, "not recorded for %s: %s", library->spec->name, dropped);
    remark_on_files(library->spec, folder, remarks);
  }
  return libraries;
}
