#include "ops/compile/summary.h"

#include "base/files.h"
#include "build_id.h"
#include "ops/key.h"
#include "ops/tensorflow/ops.h"

SCHEMA_DEFINE(Summary, FIELD_TEXT(Summary, key), FIELD_TEXT(Summary, history_key),
              FIELD_MAP(Summary, ingredients), FIELD_STRINGS(Summary, bridges),
              FIELD_FLAG(Summary, device), FIELD_FLAG(Summary, gpu_only));

// What the history key is the digest of. Every release must agree on it, to explain another's
// builds.
typedef struct {
  Strings *history;  // the sources, relative to their common folder
} SourceNames;
static SCHEMA_DEFINE(SourceNames, FIELD_STRINGS(SourceNames, history));

static void put_list(TextMap *ingredients, const char *what, const char *file,
                     const Strings *list) {
  g_autofree char *name = g_strdup_printf("%s of %s", what, file);
  if (list->len) terms_put_list(ingredients, name, list);
}

static void add_unit(TextMap *ingredients, const Build *build, const TranslationUnit *unit) {
  g_autofree char *file = unit->repeat
                              ? g_strdup_printf("%s (%d)", unit->skim->file->name, unit->repeat + 1)
                              : g_strdup(unit->skim->file->name);
  g_autofree char *name = g_strconcat("includes of ", file, NULL);
  map_put(ingredients, name, unit->arrangement);
  g_autoptr(Strings) forced = strings_new();
  EACH (const char, header, unit->source->forced)
    g_ptr_array_add(
        forced, *header == '/' ? path_relative(build->snapshot->root, header) : g_strdup(header));
  put_list(ingredients, "forced headers", file, forced);
  put_list(ingredients, "include folders", file, unit->outside);
  put_list(ingredients, "assembler's folders", file, unit->data_folders);
  put_list(ingredients, "defines", file, unit->source->defines);
  put_list(ingredients, "host flags", file, unit->source->host_flags);
  put_list(ingredients, "device flags", file, unit->source->device_flags);
  if (!unit->source->debug_info) return;
  g_autofree char *debug = g_strconcat("debug information of ", file, NULL);
  map_put(ingredients, debug, kDebugInfoNames[unit->source->debug_info]);
  // Line tables hold absolute paths.
  map_put(ingredients, "folder of the sources", build->snapshot->root);
  map_put(ingredients, "folder of TensorFlow's headers", build->tensorflow->include);
}

static void add_libraries(TextMap *ingredients, const Build *build) {
  g_autoptr(Strings) order = strings_copy(build->libraries);
  EACH (const char, path, build->link_files) {
    // A shared library is found again by its folder, so that is part of the result.
    gboolean shared = !words_end(".a .o", path);
    g_autofree char *file = shared ? g_strdup(path) : path_relative(build->snapshot->root, path);
    g_autofree char *name = g_strconcat("library ", file, NULL);
    g_autofree char *digest = storage_file_digest(build->caller->storage, path);
    map_put(ingredients, name, digest ? digest : "absent");
    strings_add(order, file);
  }
  put_list(ingredients, "libraries", "the link", order);
  g_autoptr(Strings) searched = strings_new();
  EACH (const char, folder, build->script_folders)
    g_ptr_array_add(searched, path_relative(build->snapshot->root, folder));
  put_list(ingredients, "library folders", "the link", searched);
  put_list(ingredients, "run paths", "the link", build->spec->run_paths);
}

static void add_ingredients(TextMap *ingredients, const Build *build) {
  map_put(ingredients, "opkiln", OPKILN_RECIPE_ID);
  map_put(ingredients, SAFE_RELEASE_MARK, "yes");
  map_put(ingredients, "TensorFlow", build->tensorflow->identity);
  map_put(ingredients, "--cpu", build->gpu ? "no" : "yes");
  map_put(ingredients, "--device-compiler",
          build->device_tool ? kDeviceToolNames[build->device_tool] : "auto");
  for (guint i = 0; i < build->keyed_files; i++) {
    const SourceFile *file = build->snapshot->files->pdata[i];
    g_autofree char *name = g_strconcat("file ", file->name, NULL);
    g_autofree char *digest = storage_digest(file->bytes, file->size);
    map_put(ingredients, name, digest);
  }
  EACH (const TranslationUnit, unit, build->units) add_unit(ingredients, build, unit);
  add_libraries(ingredients, build);
}

Summary *summary_of(const Build *build) {
  g_assert(build->snapshot);
  Summary *summary = summary_new();
  gboolean on_cpu = FALSE;
  gboolean on_gpu = FALSE;
  EACH (const TranslationUnit, unit, build->units) {
    EACH (const char, bridge, unit->skim->bridges) strings_add_once(summary->bridges, bridge);
    summary->device |= build->gpu && unit->skim->cuda;
    on_cpu |= ops_has_cpu_kernels(unit->skim);
    on_gpu |= ops_has_gpu_kernels(unit->skim);
  }
  summary->gpu_only = on_gpu && !on_cpu;
  add_ingredients(summary->ingredients, build);
  summary->key = key_of_terms(summary->ingredients);
  g_autoptr(Strings) names = strings_new();
  EACH (const SourceSpec, source, build->spec->sources)
    g_ptr_array_add(names, path_relative(build->snapshot->root, source->path));
  summary->history_key = key_of(&kSourceNames, &(SourceNames){.history = names});
  return summary;
}

gboolean summary_is_current(const Build *build) {
  if (!snapshot_is_current(build->snapshot)) return FALSE;
  if (!build->link_files->len) return TRUE;
  g_autoptr(TextMap) ingredients = map_new();
  add_ingredients(ingredients, build);
  g_autofree char *key = key_of_terms(ingredients);
  return g_str_equal(key, build->summary->key);
}

void summary_add_found_headers(const Build *build, TextMap *found) {
  gboolean asked = FALSE;
  EACH (const TranslationUnit, unit, build->units) asked |= staging_has_questions(unit->staging);
  if (!asked) return;
  GHashTableIter lookups;
  void *path;
  void *value;
  g_hash_table_iter_init(&lookups, build->snapshot->lookups);
  while (g_hash_table_iter_next(&lookups, &path, &value)) {
    const SourceFile *file = value;
    if ((file && !file->real) || path_within(build->tensorflow->include, path)) continue;
    g_autofree char *name = path_relative(build->snapshot->root, path);
    g_autofree char *digest = file ? storage_digest(file->bytes, file->size) : NULL;
    map_put(found, name, digest);
  }
}
