#include "daemon/cache_command.h"

#include "base/files.h"
#include "cache/archive.h"
#include "cache/maintenance.h"
#include "daemon/storage_remote.h"

static char *format_size(gint64 size) {
  const char *unit = "KMGT";
  double scaled = (double)size / 1024;
  for (; scaled >= 1024 && unit[1]; unit++) scaled /= 1024;
  return g_strdup_printf("%.*f%c", *unit != 'K', scaled, *unit);
}

static json_t *reply(const GString *text, json_t *data, int status) {
  json_t *result = wire_object("text", text->str, NULL);
  json_object_set_new(result, "data", data);
  json_object_set_new(result, "status", json_integer(status));
  return result;
}

static void put_number(json_t *object, const char *key, gint64 number) {
  json_object_set_new(object, key, json_integer(number));
}

static json_t *run_stats(Storage *storage, G_GNUC_UNUSED const Strings *words,
                         G_GNUC_UNUSED GError **error) {
  json_t *stats = storage_stats(storage);
  g_autofree char *size = format_size(wire_number(stats, "size"));
  g_autofree char *max_size = format_size(wire_number(stats, "max_size"));
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_append_printf(text, "folder     %s\nsize       %s of %s\nlibraries  %ld\n",
                         wire_text(stats, "folder"), size, max_size,
                         wire_number(stats, "libraries"));
  const char *kind;
  json_t *count;
  json_object_foreach (json_object_get(stats, "records"), kind, count) {
    if (!g_str_equal(kind, "library"))
      g_string_append_printf(text, "%-10s %lld\n", kind, json_integer_value(count));
  }
  const char *remote = wire_text(stats, "remote");
  g_string_append_printf(text, "remote     %s\n", remote ? remote : "none");
  const char *notes[] = {wire_text(stats, "remote_fault"), wire_text(stats, "note")};
  for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
    if (notes[i]) g_string_append_printf(text, "note       %s\n", notes[i]);
  return reply(text, stats, 0);
}

static void list_store(Store *store, gboolean all, GString *text, json_t *rows) {
  g_autoptr(Inventory) inventory = maintenance_inventory(store);
  for (guint i = inventory->entries->len; i-- > 0;) {
    const Entry *entry = inventory->entries->pdata[i];
    if (!entry->kind || (!all && !inventory_is_library(entry))) continue;
    gint64 usage = entry->usage;
    for (const GSList *link = entry->blobs; link; link = link->next)
      usage += ((const Entry *)link->data)->usage;
    gint64 used = entry->used / G_USEC_PER_SEC;
    json_t *row = wire_object("key", entry->name, "kind", entry->kind, "name", entry->label, NULL);
    put_number(row, "size", usage);
    put_number(row, "used", used);
    json_array_append_new(rows, row);

    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(used);
    g_autofree char *date = time ? g_date_time_format(time, "%F %R") : g_strdup("?");
    g_autofree char *size = format_size(usage);
    g_string_append_printf(text, "%.12s  %-7s  %7s  %-16s  %s\n", entry->name, entry->kind, size,
                           date, entry->label);
  }
}

static json_t *run_ls(Storage *storage, const Strings *words, GError **error) {
  if (words->len && !g_str_equal(words->pdata[0], "all")) {
    fault_set(error, FAULT_USAGE, "Run `opkiln cache ls` or `opkiln cache ls all`.",
              "`opkiln cache ls` does not take `%s`", (char *)words->pdata[0]);
    return NULL;
  }
  const LocalCache *cache = &storage->cache;
  g_autoptr(GString) text = g_string_new(NULL);
  json_t *rows = json_array();
  list_store(cache->store, words->len > 0, text, rows);
  if (cache->read_only) list_store(cache->read_only, words->len > 0, text, rows);
  if (text->len) g_string_prepend(text, "KEY           KIND        SIZE  USED (UTC)        NAME\n");
  return reply(text, json_pack("{so}", "entries", rows), 0);
}

static json_t *report_to_json(const MaintenanceReport *done) {
  json_t *data = json_object();
  put_number(data, "removed", done->removed);
  put_number(data, "spared", done->spared);
  put_number(data, "freed", done->freed);
  put_number(data, "size", done->size);
  return data;
}

// `if_nothing` is a further line for when no entry was removed.
static json_t *report_removal(MaintenanceReport done, const char *if_nothing) {
  g_autofree char *freed = format_size(done.freed);
  g_autofree char *size = format_size(done.size);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_append_printf(text, "Freed %s; the cache holds %s.\n", freed, size);
  if (done.spared)
    g_string_append_printf(text, "Entries kept because they are in use: %u.\n", done.spared);
  if (!done.removed) g_string_append(text, if_nothing);
  return reply(text, report_to_json(&done), 0);
}

static json_t *run_gc(Storage *storage, const Strings *words, GError **error) {
  gint64 size = words->len ? settings_parse_size(words->pdata[0]) : storage->settings->max_size;
  if (size >= 0)
    return report_removal(maintenance_collect(storage->cache.store, size),
                          "To make room, give `gc` a smaller size, or run `opkiln cache clear`.\n");
  fault_set(error, FAULT_USAGE, "Give a size such as 500M or 20G.", "`%s` is not a size",
            (char *)words->pdata[0]);
  return NULL;
}

static json_t *run_clear(Storage *storage, G_GNUC_UNUSED const Strings *words,
                         G_GNUC_UNUSED GError **error) {
  return report_removal(maintenance_clear(storage->cache.store), "");
}

static json_t *run_verify(Storage *storage, G_GNUC_UNUSED const Strings *words,
                          G_GNUC_UNUSED GError **error) {
  g_autoptr(Strings) damaged = strings_new();
  MaintenanceReport done = maintenance_verify(storage->cache.store, damaged);
  g_autoptr(GString) text = g_string_new(NULL);
  EACH (const char, path, damaged) g_string_append_printf(text, "damaged: %s\n", path);
  g_string_append_printf(text, "Checked %u files; %u damaged%s.\n", done.checked, damaged->len,
                         damaged->len ? " and removed. The next build makes them again" : "");
  json_t *data = report_to_json(&done);
  put_number(data, "checked", done.checked);
  json_object_set_new(data, "damaged", wire_list(damaged));
  return reply(text, data, damaged->len > 0);
}

static gboolean matches_name(const Entry *entry, const char *word) {
  return g_str_equal(entry->label, word) ||
         (strlen(word) >= 8 && g_str_has_prefix(entry->name, word));
}

// The keys of the libraries with these names or key prefixes, or of all where `words` is empty.
static Strings *choose_libraries(const LocalCache *cache, const Strings *words, GError **error) {
  g_autoptr(Strings) keys = strings_new();
  g_autoptr(Strings) matched = strings_new();
  Store *stores[] = {cache->store, cache->read_only};
  for (size_t i = 0; i < (cache->read_only ? 2 : 1); i++) {
    g_autoptr(Inventory) inventory = maintenance_inventory(stores[i]);
    EACH (const Entry, entry, inventory->entries) {
      if (!inventory_is_library(entry)) continue;
      gboolean wanted = words->len == 0;
      EACH (const char, word, words) {
        if (matches_name(entry, word)) strings_add_once(matched, word);
        wanted |= matches_name(entry, word);
      }
      if (wanted && i == 0) strings_add(keys, entry->name);
      if (wanted && i > 0) strings_add_once(keys, entry->name);
    }
  }
  const char *fix = "Build it first; `opkiln cache ls` shows what is there.";
  EACH (const char, word, words) {
    if (strings_has(matched, word)) continue;
    fault_set(error, FAULT_NOT_CACHED, fix, "the cache has no library called %s", word);
    return NULL;
  }
  if (keys->len) return g_steal_pointer(&keys);
  fault_set(error, FAULT_NOT_CACHED, fix, "the cache in %s has no library", cache->store->folder);
  return NULL;
}

static json_t *report_libraries(const char *done, const Strings *labels, const char *place) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s %u %s %s.\n", done, labels->len,
                  labels->len == 1 ? "library" : "libraries", place);
  return reply(text, json_pack("{so}", "libraries", wire_list(labels)), 0);
}

static json_t *run_export(Storage *storage, const Strings *words, GError **error) {
  g_autofree char *path = path_absolute(storage->request->cwd, words->pdata[0]);
  g_autoptr(Strings) names = strings_new();
  for (guint i = 1; i < words->len; i++) strings_add(names, words->pdata[i]);
  g_autoptr(Strings) keys = choose_libraries(&storage->cache, names, error);
  if (!keys) return NULL;
  g_autoptr(Strings) labels = archive_export(&storage->cache, keys, path, error);
  if (!labels) return NULL;
  g_autofree char *place = g_strconcat("to ", path, NULL);
  return report_libraries("Exported", labels, place);
}

static json_t *run_import(Storage *storage, const Strings *words, GError **error) {
  Store *store = storage->cache.store;
  g_autofree char *path = path_absolute(storage->request->cwd, words->pdata[0]);
  g_autoptr(Strings) labels = archive_import(store, path, error);
  g_autofree char *place = g_strconcat("into ", store->folder, NULL);
  return labels ? report_libraries("Imported", labels, place) : NULL;
}

static json_t *run_push(Storage *storage, const Strings *words, GError **error) {
  g_autoptr(Strings) keys = choose_libraries(&storage->cache, words, error);
  if (!keys) return NULL;
  g_autoptr(Strings) labels = storage_remote_push(storage, keys, error);
  if (!labels) return NULL;
  g_autofree char *place = g_strconcat("to ", storage->remote->display_name, NULL);
  return report_libraries("Uploaded", labels, place);
}

static const struct {
  const char *verb;   // the word after `opkiln cache`
  const char *usage;  // for messages
  guint least, most;  // how many words it takes after the verb
  // Returns the members of the result. `words` are those after the verb.
  json_t *(*run)(Storage *storage, const Strings *words, GError **error);
} kVerbs[] = {
    {.verb = "ls", .usage = "ls [all]", .most = 1, .run = run_ls},
    {.verb = "stats", .usage = "stats", .run = run_stats},
    {.verb = "gc", .usage = "gc [SIZE]", .most = 1, .run = run_gc},
    {.verb = "verify", .usage = "verify", .run = run_verify},
    {.verb = "clear", .usage = "clear", .run = run_clear},
    {.verb = "export",
     .usage = "export FILE [NAME...]",
     .least = 1,
     .most = G_MAXUINT,
     .run = run_export},
    {.verb = "import", .usage = "import FILE", .least = 1, .most = 1, .run = run_import},
    {.verb = "push", .usage = "push [NAME...]", .most = G_MAXUINT, .run = run_push},
};

json_t *cache_command_run(Storage *storage, GError **error) {
  g_autoptr(Strings) words = wire_strings(storage->request->body, "arguments");
  g_autofree char *verb = NULL;
  if (words->len) verb = g_ptr_array_steal_index(words, 0);
  g_autoptr(Strings) usages = strings_new();
  for (size_t i = 0; i < G_N_ELEMENTS(kVerbs); i++) {
    strings_add(usages, kVerbs[i].usage);
    if (g_strcmp0(kVerbs[i].verb, verb) != 0) continue;
    if (words->len >= kVerbs[i].least && words->len <= kVerbs[i].most)
      return kVerbs[i].run(storage, words, error);
    g_autofree char *fix = g_strdup_printf("Run `opkiln cache %s`.", kVerbs[i].usage);
    fault_set(error, FAULT_USAGE, fix, "`opkiln cache %s` got too %s arguments", verb,
              words->len < kVerbs[i].least ? "few" : "many");
    return NULL;
  }
  g_autofree char *choices = strings_join(usages, " | ");
  g_autofree char *fix = g_strdup_printf("Run `opkiln cache %s`.", choices);
  if (verb)
    fault_set(error, FAULT_USAGE, fix, "`opkiln cache` has no verb `%s`", verb);
  else
    fault_set(error, FAULT_USAGE, fix, "`opkiln cache` needs a verb");
  return NULL;
}
