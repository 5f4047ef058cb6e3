#include "ops/compile/input_list.h"

#include <sys/stat.h>

#include "base/files.h"

// The kernel stamps files from a clock that lags the real one by up to a tick.
#define CLOCK_LAG_US 10000
#define MAX_LINKS 40

static void add_roots(TextMap *roots, const char *prefix, const Strings *folders) {
  for (guint i = 0; i < folders->len; i++) {
    g_autofree char *name = g_strdup_printf("%s%u", prefix, i);
    map_put(roots, name, folders->pdata[i]);
  }
}

TextMap *input_list_roots(Environment *environment, gboolean portable) {
  TextMap *roots = map_new();
  add_roots(roots, "TF", environment_tensorflow(environment, NULL)->includes);
  if (portable) return roots;
  const Cuda *cuda = environment_cuda(environment, NULL);
  if (cuda) add_roots(roots, "CUDA", cuda->includes);
  map_put(roots, "SYS", "/");
  return roots;
}

Strings *input_list_parse_depfile(const char *text, const char *folder) {
  Strings *paths = strings_new();
  g_autoptr(GString) word = g_string_new(NULL);
  const char *colon = strchr(text, ':');
  for (const char *c = colon ? colon + 1 : ""; TRUE; c++) {
    if ((c[0] == '\\' && c[1] && strchr(" #:", c[1])) || (c[0] == '$' && c[1] == '$')) {
      c++;  // `my\ file.h` or `$$`
      g_string_append_c(word, *c);
    } else if (*c && !strchr(" \t\n", *c) && !(c[0] == '\\' && c[1] == '\n')) {
      g_string_append_c(word, *c);
    } else {  // white space, a continued line, or the end
      g_autofree char *path = path_absolute(folder, word->str);
      if (word->str[0] == '/' ||
          (word->len && path_within(folder, path) && files_exist(path, NULL)))
        g_ptr_array_add(paths, g_steal_pointer(&path));
      g_string_truncate(word, 0);
      if (!*c) return paths;
    }
  }
}

// Named after the deepest root that holds it.
static char *rooted_name(const InputContext *context, const char *path) {
  const char *best = "SYS";
  size_t best_length = 0;
  GHashTableIter roots;
  void *root;
  void *folder;
  g_hash_table_iter_init(&roots, (TextMap *)context->roots);
  while (g_hash_table_iter_next(&roots, &root, &folder)) {
    size_t length = strlen(folder);
    gboolean better = length > best_length || (length == best_length && strcmp(root, best) < 0);
    if (length < 2 || !better || !path_within(folder, path)) continue;
    best = root;
    best_length = length;
  }
  return g_strconcat("$", best, path + best_length, NULL);
}

// A time well ahead of ours comes from another machine's clock, not from a save just now.
static gboolean changed_since(const struct stat *info, gint64 started) {
  gint64 changed = info->st_ctim.tv_sec * G_USEC_PER_SEC + info->st_ctim.tv_nsec / 1000;
  return changed >= started - CLOCK_LAG_US && changed <= g_get_real_time() + G_USEC_PER_SEC;
}

// Whether the file, or a link or folder on the way to it, was changed or put there since `started`.
// A new entry in a folder sets both of its times, and moving the folder sets only its ctime.
static gboolean way_changed(const char *path, gint64 started, int links_left) {
  for (const char *end = path; *end;) {
    end = strchrnul(end + 1, '/');
    g_autofree char *part = g_strndup(path, end - path);
    struct stat info;
    if (lstat(part, &info) < 0) return TRUE;
    gboolean busy = S_ISDIR(info.st_mode) && info.st_mtim.tv_sec == info.st_ctim.tv_sec &&
                    info.st_mtim.tv_nsec == info.st_ctim.tv_nsec;
    if (!busy && changed_since(&info, started)) return TRUE;
    if (!S_ISLNK(info.st_mode)) continue;
    g_autofree char *target = g_file_read_link(part, NULL);
    if (!target || !links_left) return TRUE;
    g_autofree char *folder = g_path_get_dirname(part);
    g_autofree char *next = g_build_filename(*target == '/' ? "/" : folder, target, NULL);
    if (way_changed(next, started, links_left - 1)) return TRUE;
  }
  return FALSE;
}

gboolean input_list_add_path(TextMap *inputs, const InputContext *context, const char *path) {
  if (path_within_any(context->own, path)) return TRUE;
  g_autofree char *name = rooted_name(context, path);
  if (map_has(inputs, name)) return TRUE;
  g_autofree char *digest = storage_file_digest(context->storage, path);
  if (digest || !files_exist(path, NULL)) map_put(inputs, name, digest);
  return !digest || !way_changed(path, context->started, MAX_LINKS);
}

typedef struct {
  TextMap *inputs;
  const InputContext *context;
  GHashTable *read;  // paths
  GHashTable *seen;  // names that were replayed, and paths that were found to exist
  gboolean steady;   // no file changed after the tool began
} Replay;

// Records the first part of folder/name that is missing, which covers many names at once. Returns
// whether all of it exists.
static gboolean note_place(Replay *replay, const char *folder, const char *name) {
  g_autofree char *path = path_absolute(folder, name);
  size_t start = path_within(folder, path) ? strlen(folder) : 0;
  for (char *end = path + start; *end;) {
    end = strchrnul(end + 1, '/');
    g_autofree char *part = g_strndup(path, end - path);
    if (g_hash_table_contains(replay->seen, part)) continue;
    if (!files_exist(part, NULL)) {
      replay->steady &= input_list_add_path(replay->inputs, replay->context, part);
      return FALSE;
    }
    g_hash_table_add(replay->seen, g_steal_pointer(&part));
  }
  replay->steady &= input_list_add_path(replay->inputs, replay->context, path);
  return TRUE;
}

static gboolean was_read(const Replay *replay, const char *folder, const char *name) {
  g_autofree char *path =
      strstr(name, "./") ? path_absolute(folder, name) : g_strconcat(folder, "/", name, NULL);
  return g_hash_table_contains(replay->read, path);
}

// `beside` is the includer's folder for a quoted name. An #include matters only if it was taken,
// which shows in what was read; a __has_include matters either way.
static void replay_lookup(Replay *replay, const char *beside, const char *name, gboolean test) {
  const Strings *search = replay->context->search;
  if (beside && was_read(replay, beside, name)) return;
  int last = test ? (int)search->len : -1;
  for (int i = 0; !test && i < (int)search->len; i++)
    if (was_read(replay, search->pdata[i], name)) last = i;
  if (last < 0 || (beside && note_place(replay, beside, name))) return;
  if (!g_hash_table_add(replay->seen, g_strconcat(test ? "?" : "#", name, NULL))) return;
  for (int i = 0; i < last; i++)
    if (note_place(replay, search->pdata[i], name) && test) return;
}

// A plain search of the text is enough: a name too many costs only a check.
static void replay_file(Replay *replay, const char *path) {
  g_autofree char *text = files_read(path, NULL, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  for (const char *at = text; at && (at = strstr(at, "include")); at++) {
    const char *open = at + strlen("include");
    if (g_str_has_prefix(open, "_next")) open += strlen("_next");
    open += strspn(open, " \t");
    gboolean test = *open == '(';
    open += strspn(open, "( \t");
    size_t length = *open == '"' || *open == '<' ? strcspn(open + 1, "\">\n") : 0;
    if (!length || open[1] == '/') continue;
    g_autofree char *name = g_strndup(open + 1, length);
    replay_lookup(replay, *open == '"' ? folder : NULL, name, test);
  }
}

gboolean input_list_add_headers(TextMap *inputs, const InputContext *context, const Strings *read) {
  g_autoptr(GHashTable) all = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) fresh = g_ptr_array_new();
  Replay replay = {.inputs = inputs, .context = context, .read = all, .seen = seen, .steady = TRUE};
  EACH (char, path, read) {
    g_autofree char *name = rooted_name(context, path);
    if (g_hash_table_add(all, path) && !map_has(inputs, name)) g_ptr_array_add(fresh, path);
  }
  // What a precompiled header brought was read too, though the compiler may not say so.
  g_autoptr(Strings) names = map_keys(inputs);
  g_autoptr(Strings) earlier = strings_new();
  EACH (const char, name, names) {
    g_autofree char *root = g_strndup(name + 1, strcspn(name + 1, "/"));
    const char *folder = map_get(context->roots, root);
    if (folder && map_get(inputs, name))
      g_ptr_array_add(earlier, g_build_filename(folder, name + 1 + strlen(root), NULL));
  }
  EACH (char, path, earlier) g_hash_table_add(all, path);
  EACH (const char, path, fresh) {
    replay_file(&replay, path);
    replay.steady &= input_list_add_path(inputs, context, path) && files_exist(path, NULL);
  }
  return replay.steady;
}

gboolean input_list_merge(TextMap *inputs, Storage *storage, const char *blob) {
  g_autofree char *path = storage_blob(storage, blob);
  if (!path) return FALSE;
  size_t size;
  g_autofree char *text = files_read(path, &size, NULL);
  g_autoptr(json_t) stored = text ? wire_load(text, size) : NULL;
  const char *name;
  json_t *value;
  json_object_foreach (stored, name, value) {
    const char *digest = json_string_value(value);
    if (!map_has(inputs, name)) map_put(inputs, name, digest);
    if (g_strcmp0(map_get(inputs, name), digest) != 0) return FALSE;
  }
  return stored != NULL;
}

char *input_list_store(const TextMap *inputs, Storage *storage, GError **error) {
  g_autoptr(json_t) json = wire_map(inputs);
  g_autofree char *text = wire_dump(json);
  return storage_add_bytes(storage, text, strlen(text), ".json", error);
}

gboolean input_list_is_current(Storage *storage, const char *blob, const TextMap *roots,
                               Strings *changed) {
  if (!blob) return FALSE;
  g_autoptr(json_t) folders = wire_map(roots);
  return storage_inputs_are_current(storage, blob, folders, changed);
}
