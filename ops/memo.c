#include "ops/memo.h"

#include <stdio.h>

#include "base/files.h"
#include "build_id.h"

#define BY_CONTENT "content "

typedef struct {
  Memo memo;
  const MemoFunction *function;
  const char *key;
} Query;

gboolean memo_depend_on(Memo *memo, const char *folder, const char *name) {
  if (!folder || !*folder) return FALSE;
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *stamp = storage_file_stamp(path);
  memo->forget |= !stamp;
  if (!map_has(memo->stamps, path)) map_put(memo->stamps, path, stamp);
  return files_exist(path, NULL);
}

static char *content_stamp(Storage *storage, const char *path) {
  g_autofree char *digest = storage_file_digest(storage, path);
  return g_strconcat(BY_CONTENT, digest, NULL);
}

void memo_depend_on_content(Memo *memo, const char *path) {
  g_autofree char *stamp = content_stamp(memo->caller->storage, path);
  map_put(memo->stamps, path, stamp);
}

static gboolean stamps_are_current(Storage *storage, json_t *stamps) {
  const char *path;
  json_t *then;
  json_object_foreach (stamps, path, then) {
    const char *stamp = json_string_value(then);
    if (!stamp) return FALSE;
    g_autofree char *now = g_str_has_prefix(stamp, BY_CONTENT) ? content_stamp(storage, path)
                                                               : storage_file_stamp(path);
    if (g_strcmp0(now, stamp) != 0) return FALSE;
  }
  return json_is_object(stamps);
}

static void *recall(const Query *query) {
  g_autoptr(json_t) variants = storage_variants(query->memo.caller->storage, query->key);
  const json_t *variant = json_array_get(variants, 0);
  const json_t *answer = json_object_get(variant, "answer");
  if (!json_is_object(answer) ||
      !stamps_are_current(query->memo.caller->storage, json_object_get(variant, "witnesses")))
    return NULL;
  return schema_read(query->function->schema, answer);
}

static void remember(const Query *query, const void *answer) {
  g_autoptr(json_t) variant = json_pack("{ss s{} so so}", "id", "answer", "blobs", "witnesses",
                                        wire_map(query->memo.stamps), "answer",
                                        schema_write(query->function->schema, answer));
  storage_publish(query->memo.caller->storage, query->key, "probe", query->function->name, variant,
                  NULL);
}

static void *find_out(void *data, GError **error) {
  Query *query = data;
  void *answer = recall(query);
  if (answer) return answer;
  answer = query->function->find(&query->memo, error);
  if (answer && !query->memo.forget) remember(query, answer);
  return answer;
}

void *memo_ask(const Caller *caller, const MemoFunction *function, const TextMap *terms,
               const void *argument, GError **error) {
  g_autoptr(TextMap) whole =
      terms_new("probe", function->name, "build", OPKILN_BUILD_ID, "host", g_get_host_name(), NULL);
  terms_put_map(whole, "question", terms);
  g_autofree char *key = key_of_terms(whole);
  g_autoptr(TextMap) stamps = map_new();
  Query query = {.memo = {.caller = caller, .argument = argument, .stamps = stamps},
                 .function = function,
                 .key = key};
  if (function->unshared) return find_out(&query, error);
  void *answer = recall(&query);
  if (answer) return answer;
  return caller_share(caller, key, function->schema, find_out, &query, error);
}

void memo_add_variables(TextMap *terms, const Caller *caller, const char *names) {
  g_autoptr(Strings) list = strings_split(names, " ");
  EACH (const char, name, list) {
    const char *value = g_environ_getenv(caller->env, name);
    if (value) map_put(terms, name, value);
  }
}

gboolean memo_is_wrapper(const char *path) {
  g_autofree char *real = path_real(path);
  char magic[4] = "";
  FILE *file = fopen(real, "re");
  if (!file) return TRUE;
  size_t got = fread(magic, 1, sizeof magic, file);
  (void)fclose(file);
  gboolean binary = got == sizeof magic && memcmp(magic, "\177ELF", sizeof magic) == 0;
  return !binary || words_have("ccache sccache distcc icecc mise", path_name(real));
}
