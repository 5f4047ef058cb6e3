#include "ops/tensorflow/outside_headers.h"

#include "base/files.h"
#include "base/pattern.h"
#include "ops/memo.h"
#include "ops/source/model_folder.h"
#include "ops/tensorflow/conventions.h"
#include "ops/tensorflow/header_names.h"

#define INCLUDE_LINE "^\\s*#\\s*include\\s*[<\"]([^\">]+)"
// The others that it bundles name only each other and the system's.
#define FOLLOWED "tensorflow/* tsl/* xla/*"
// opkiln finds these itself, or the compiler has them.
#define SUPPLIED TENSORFLOW_CUDA_HEADERS " cub/* thrust/* cuda* std*.h float.h limits.h"

typedef struct {
  Strings *names;
} Lacking;
SCHEMA_DECLARE(Lacking, lacking)
SCHEMA_DEFINE(Lacking, FIELD_STRINGS(Lacking, names));

typedef struct {
  const TensorFlow *tensorflow;
  const Strings *headers;  // where the search starts
} Search;

static void add_includes(const char *path, GHashTable *seen, Strings *queue) {
  g_autofree char *text = files_read(path, NULL, NULL);
  g_autoptr(Strings) lines = strings_split(text, "\r\n");
  EACH (const char, line, lines) {
    g_auto(GStrv) groups = strstr(line, "include") ? pattern_match(INCLUDE_LINE, line) : NULL;
    if (groups && g_hash_table_add(seen, g_strdup(groups[1]))) strings_add(queue, groups[1]);
  }
}

static gboolean is_lacking(const TensorFlow *tensorflow, const char *name) {
  return strchr(name, '.') && !words_have(SUPPLIED, name) && !files_exist("/usr/include", name) &&
         !tensorflow_has_header(tensorflow, name);
}

// It depends on no single file, since the identity in its key changes with the installation.
static void *find_lacking(Memo *memo, GError **error) {
  (void)error;
  const Search *search = memo->argument;
  Lacking *lacking = lacking_new();
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(Strings) queue = strings_copy(search->headers);
  for (guint i = 0; i < queue->len; i++) {
    const char *name = queue->pdata[i];
    g_autofree char *path = g_build_filename(search->tensorflow->include, name, NULL);
    if (tensorflow_has_header(search->tensorflow, name)) {
      if (words_have(FOLLOWED, name)) add_includes(path, seen, queue);
    } else if (i >= search->headers->len && is_lacking(search->tensorflow, name)) {
      strings_add(lacking->names, name);
    }
  }
  return lacking;
}

static gboolean holds_any(Snapshot *snapshot, const char *folder, const Strings *names) {
  EACH (const char, name, names) {
    g_autofree char *path = path_absolute(folder, name);
    if (snapshot_has(snapshot, path)) return TRUE;
  }
  return FALSE;
}

Strings *outside_headers_folders(const Caller *caller, const TensorFlow *tensorflow,
                                 Snapshot *snapshot, const Skim *skim, const Strings *folders,
                                 GError **error) {
  static const MemoFunction kFunction = {
      .name = "outside headers", .schema = &kLacking, .find = find_lacking};
  if (!folders->len) return strings_new();
  g_autoptr(Strings) headers = strings_new();
  g_autoptr(Strings) absent = strings_new();
  EACH (const char, header, skim->headers) {
    if (words_have(FOLLOWED, header)) strings_add(headers, header);
    if (!tensorflow_claims_header(header) && is_lacking(tensorflow, header))
      strings_add(absent, header);
  }
  strings_sort(headers);
  g_autoptr(TextMap) terms =
      terms_new("tensorflow", tensorflow->identity, "folder", tensorflow->include, NULL);
  terms_put_list(terms, "headers", headers);
  Search search = {.tensorflow = tensorflow, .headers = headers};
  g_autoptr(Lacking) lacking = memo_ask(caller, &kFunction, terms, &search, error);
  if (!lacking) return NULL;
  g_autoptr(Strings) found = strings_new();
  EACH (const char, folder, folders) {
    // CUDA's headers come from one place, though TensorFlow bundles some.
    if (strings_has(tensorflow->includes, folder) || files_exist(folder, "cuda_runtime_api.h"))
      continue;
    // A folder inside the package is not staged, so it may also hold what the source names itself.
    gboolean inside = path_within(tensorflow->folder, folder);
    if (holds_any(snapshot, folder, lacking->names) ||
        (inside && holds_any(snapshot, folder, absent)))
      strings_add_once(found, folder);
  }
  // Compilers read these folders themselves.
  return model_folder_check_all(snapshot->model, found, error) ? g_steal_pointer(&found) : NULL;
}
