#include "ops/memo.h"

#include <stdio.h>

#include "base/files.h"
#include "build_id.h"

typedef struct {
  Memo memo;
  MemoFunction function;
  const char *name, *key;
} Asking;

char *memo_key(const json_t *value) {
  g_autofree char *text = wire_dump(value);
  return storage_digest(text, strlen(text));
}

gboolean memo_witness(Memo *memo, const char *folder, const char *name) {
  if (!folder || !*folder) return FALSE;
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *stamp = storage_file_stamp(path);
  memo->forget |= !stamp;
  if (!json_object_get(memo->witnesses, path)) wire_put(memo->witnesses, path, stamp);
  return files_exist(path, NULL);
}

static gboolean witnesses_hold(json_t *witnesses) {
  const char *path;
  json_t *then;
  json_object_foreach (witnesses, path, then) {
    g_autofree char *now = storage_file_stamp(path);
    if (!now || g_strcmp0(now, json_string_value(then)) != 0) return FALSE;
  }
  return json_is_object(witnesses);
}

static json_t *recall(const Caller *caller, const char *key) {
  g_autoptr(json_t) variants = storage_variants(caller->storage, key);
  const json_t *variant = json_array_get(variants, 0);
  if (!witnesses_hold(json_object_get(variant, "witnesses"))) return NULL;
  return json_incref(json_object_get(variant, "answer"));
}

static json_t *find_out(void *data, GError **error) {
  Asking *asking = data;
  Memo *memo = &asking->memo;
  json_t *answer = recall(memo->caller, asking->key);
  if (answer) return answer;
  g_autoptr(json_t) variant = json_pack("{ss s{} s{}}", "id", "answer", "blobs", "witnesses");
  memo->witnesses = json_object_get(variant, "witnesses");
  answer = asking->function(memo, error);
  json_object_set(variant, "answer", answer);
  if (answer && !memo->forget)
    storage_publish(memo->caller->storage, asking->key, "probe", asking->name, variant, NULL);
  return answer;
}

json_t *memo_ask(const Caller *caller, const char *name, const json_t *question,
                 MemoFunction function, void *data, GError **error) {
  g_autoptr(json_t) whole =
      wire_object("probe", name, "build", OPKILN_BUILD_ID, "host", g_get_host_name(), NULL);
  json_object_set(whole, "question", (json_t *)question);
  g_autofree char *key = memo_key(whole);
  json_t *answer = recall(caller, key);
  if (answer) return answer;
  Asking asking = {{caller, question, data}, function, name, key};
  // A question with `data` is about the user's files. An answer that another request began to work
  // out might predate this caller's last save.
  return data ? find_out(&asking, error)
              : services_join(caller->services, key, find_out, &asking, error);
}

void memo_add_variables(json_t *question, const Caller *caller, const char *names) {
  g_autoptr(Strings) list = strings_split(names, " ");
  EACH (const char, name, list) {
    const char *value = g_environ_getenv(caller->env, name);
    if (value) wire_put(question, name, value);
  }
}

gboolean memo_is_wrapper(const char *path) {
  g_autofree char *real = path_real(path);
  char magic[4] = "";
  FILE *file = fopen(real, "re");
  gboolean binary = file && fread(magic, 1, sizeof magic, file) == sizeof magic &&
                    memcmp(magic, "\177ELF", sizeof magic) == 0;
  if (file) (void)fclose(file);
  return !binary || words_have("ccache sccache distcc icecc mise", path_name(real));
}
