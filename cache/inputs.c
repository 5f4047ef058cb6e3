#include "cache/inputs.h"

#include <stdatomic.h>

#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/watch.h"

#define MAX_LIST_BYTES (64 << 20)
#define MAX_KEPT_PATHS 32000
#define MAX_KEPT_LISTS 256
// Watching costs several checks' time, so a list must hold this often before it is watched.
#define CHECKS_BEFORE_WATCHING 2
// Every file is looked at this often all the same, for a writer that keeps one mapped for long.
#define WATCH_TRUST_SECONDS 60

typedef struct {
  const char *path;
  const char *digest;  // NULL where nothing may exist
  int watch;
} Input;

typedef struct {
  char *key;
  GStringChunk *texts;
  GArray *inputs;
  GMutex lock;       // owns what follows, and each input's `watch`
  guint held;        // checks in a row that held, unwatched
  WatchMoment seen;  // when the inputs last held under watch; else zero
  gint64 looked;     // the monotonic time when all of them were last looked at
} List;

static GMutex kept_lock;  // owns `kept` and `kept_paths`
static GQueue kept;       // List, the most recently used first
static guint kept_paths;
static _Atomic guint64 examined;

static void list_clear(void *data) {
  List *list = data;
  g_free(list->key);
  g_string_chunk_free(list->texts);
  g_array_unref(list->inputs);
  g_mutex_clear(&list->lock);
}

static void list_release(List *list) { g_atomic_rc_box_release_full(list, list_clear); }
G_DEFINE_AUTOPTR_CLEANUP_FUNC(List, list_release)

// The absolute path for "$ROOT/relative", or NULL where `roots` lacks ROOT.
static char *expand(const char *name, const json_t *roots) {
  if (*name != '$') return *name == '/' ? g_strdup(name) : NULL;
  size_t length = strcspn(name, "/");
  g_autofree char *root = g_strndup(name + 1, length - 1);
  const char *folder = wire_text(roots, root);
  return folder ? g_build_filename(folder, name + length, NULL) : NULL;
}

static List *list_parse(const char *path, const char *key, const json_t *roots) {
  size_t size;
  g_autofree char *text = disk_read(path, MAX_LIST_BYTES, &size);
  g_autoptr(json_t) listed = text ? wire_load(text, size) : NULL;
  if (!listed) return NULL;
  List *list = g_atomic_rc_box_new0(List);
  list->key = g_strdup(key);
  list->texts = g_string_chunk_new(1 << 12);
  list->inputs = g_array_sized_new(FALSE, FALSE, sizeof(Input), json_object_size(listed));
  g_mutex_init(&list->lock);
  const char *name;
  json_t *digest;
  json_object_foreach (listed, name, digest) {
    g_autofree char *absolute = expand(name, roots);
    if (!absolute) continue;
    Input input = {.path = g_string_chunk_insert(list->texts, absolute)};
    if (json_is_string(digest))
      input.digest = g_string_chunk_insert(list->texts, json_string_value(digest));
    g_array_append_val(list->inputs, input);
  }
  return list;
}

static List *list_recall(const char *key) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&kept_lock);
  for (GList *link = kept.head; link; link = link->next) {
    if (!g_str_equal(((List *)link->data)->key, key)) continue;
    g_queue_unlink(&kept, link);
    g_queue_push_head_link(&kept, link);
    return g_atomic_rc_box_acquire(link->data);
  }
  return NULL;
}

static void list_keep(List *list) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&kept_lock);
  g_queue_push_head(&kept, g_atomic_rc_box_acquire(list));
  kept_paths += list->inputs->len;
  while (kept_paths > MAX_KEPT_PATHS || kept.length > MAX_KEPT_LISTS) {
    g_autoptr(List) oldest = g_queue_pop_tail(&kept);
    kept_paths -= oldest->inputs->len;
  }
}

static gboolean input_holds(const Input *input) {
  examined++;
  struct stat info;
  if (!input->digest) return !digest_stat(input->path, &info);
  g_autofree char *digest = digest_file(input->path);
  return g_strcmp0(digest, input->digest) == 0;
}

// The order matters: (1) note the epoch; (2) watch; (3) look. A change before (3) is seen by the
// look, and one after (2) ends the epoch.
static gboolean list_check(List *list, Strings *changed) {
  g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&list->lock);
  Input *inputs = (Input *)list->inputs->data;
  WatchMoment now = watch_now();
  gint64 time = g_get_monotonic_time();
  gboolean watching = list->seen.epoch == now.epoch;
  gboolean quiet = watching && time - list->looked < (gint64)WATCH_TRUST_SECONDS * G_USEC_PER_SEC;
  if (!watching && list->held >= CHECKS_BEFORE_WATCHING) {
    for (guint i = 0; i < list->inputs->len; i++) inputs[i].watch = watch_path(inputs[i].path);
    watching = TRUE;
  }

  gboolean holds = TRUE;
  for (guint i = 0; i < list->inputs->len && (holds || changed); i++) {
    int watch = quiet ? inputs[i].watch : WATCH_NONE;
    if ((watch != WATCH_NONE && !watch_opened(watch, list->seen)) || input_holds(&inputs[i]))
      continue;
    holds = FALSE;
    if (changed) strings_add(changed, inputs[i].path);
  }
  list->held = holds && !watching ? list->held + 1 : 0;
  list->seen = holds && watching ? now : (WatchMoment){0};
  if (!quiet) list->looked = time;
  return holds;
}

gboolean inputs_hold(const Site *site, const char *name, const json_t *roots, Strings *changed) {
  g_autofree char *path = site_blob(site, name);
  if (!path) return FALSE;
  g_autofree char *places = roots ? wire_dump(roots) : NULL;
  g_autofree char *key = g_strconcat(name, places, NULL);
  g_autoptr(List) list = list_recall(key);
  if (!list) {
    if (!(list = list_parse(path, key, roots))) return FALSE;
    list_keep(list);
  }
  return list_check(list, changed);
}

guint64 inputs_examined(void) { return examined; }
