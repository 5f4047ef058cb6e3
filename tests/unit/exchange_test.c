// Manifests, remote folders, addresses and archives.
#include "cache/exchange.h"

#include <openssl/evp.h>

#include "cache/archive.h"
#include "cache/manifest.h"
#include "cache/s3.h"
#include "tests/unit/store_fixture.h"

static Keyring *key_from(char seed) {
  unsigned char raw[32] = {seed};
  Keyring *keys = g_ptr_array_new_with_free_func((GDestroyNotify)EVP_PKEY_free);
  g_ptr_array_add(keys, EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, raw, sizeof raw));
  return keys;
}

static char *add_entry(Fixture *f, const char *text, const char *id, char signer) {
  g_autoptr(Keyring) keys = key_from(signer);
  g_autoptr(json_t) entry = json_pack("{s{ss}}", "variant", "id", id);
  return fixture_keep(f, manifest_add(text, fixture_key(f, "op"), entry, keys));
}

// The ids that a reader takes, then how many entries it refuses.
static char *accepted(Fixture *f, const char *text, const char *name, char trusted) {
  g_autoptr(Keyring) keys = key_from(trusted);
  guint refused;
  g_autoptr(json_t) entries = manifest_read(text, fixture_key(f, name), keys, &refused);
  GString *ids = g_string_new(NULL);
  size_t i;
  json_t *entry;
  json_array_foreach (entries, i, entry)
    g_string_append(ids, wire_text(json_object_get(entry, "variant"), "id"));
  g_string_append_printf(ids, "%u", refused);
  return fixture_keep(f, g_string_free(ids, FALSE));
}

FIXTURE_TEST(builders_share_a_manifest_without_vouching) {
  const char *text = add_entry(f, "junk", "a", 'A');
  text = add_entry(f, add_entry(f, add_entry(f, text, "b", 'A'), "a", 'B'), "a", 'A');
  g_assert_cmpstr(accepted(f, text, "op", 'A'), ==, "ab1");
  g_assert_cmpstr(accepted(f, text, "op", 'B'), ==, "a2");
  g_assert_cmpstr(accepted(f, text, "op", 'C'), ==, "3");
  g_assert_cmpstr(accepted(f, text, "another op", 'A'), ==, "3");
  for (int id = 'c'; id <= 'z'; id++) text = add_entry(f, text, (char[]){id, 0}, 'A');
  g_assert_cmpstr(accepted(f, text, "op", 'A'), ==, "zyxwvutsrqponmlk0");
  g_assert_true(manifest_is_foreign("opkiln-manifest 2\n"));
  g_assert_false(manifest_is_foreign(text) || manifest_is_foreign("opkiln-manifest "));
}

FIXTURE_TEST(any_flip_of_a_manifest_is_refused) {
  char *text = add_entry(f, "", "a", 'A');
  for (char *c = text; *c; c++) {
    *c ^= 1;
    g_assert_cmpstr(accepted(f, text, "op", 'A'), ==, "1");
    *c ^= 1;
  }
}

// `also` is a further variable, or NULL.
static Remote *remote_at(const char *location, const char *also) {
  g_autofree char *variable = g_strconcat("OPKILN_REMOTE=", location, NULL);
  g_autoptr(Settings) settings = fixture_settings(variable, also);
  return remote_new(settings, NULL);
}

FIXTURE_TEST(a_folder_gives_back_only_what_was_signed) {
  g_autoptr(Remote) remote = remote_at(fixture_path(f, "shelf"), NULL);
  g_autoptr(Keyring) keys = key_from('A');
  g_autoptr(json_t) variant = fixture_variant(f->store, "a", "code");
  const char *key = fixture_key(f, "op");
  const char *name = wire_text(json_object_get(variant, "blobs"), "library");
  Exchange builder = {.cache = &f->cache, .remote = remote};
  g_assert_true(exchange_upload(&builder, key, variant, keys, NULL));

  g_autoptr(Store) other = store_new(fixture_path(f, "other"));
  Exchange reader = {.cache = &(LocalCache){.store = other}, .remote = remote};
  guint refused;
  g_autoptr(json_t) entries = exchange_look_up(&reader, key, keys, &refused, NULL);
  g_assert_true(json_equal(json_object_get(json_array_get(entries, 0), "variant"), variant));

  g_autofree char *remote_blob =
      g_build_filename(remote->base, "cas", fixture_key(f, "code"), NULL);
  const char *const altered[] = {"mode", "cod", "code and more"};
  for (size_t i = 0; i < G_N_ELEMENTS(altered); i++) {
    fixture_write(remote_blob, altered[i]);
    g_assert_false(exchange_fetch(&reader, name, 4, NULL));
    g_assert_false(fixture_exists(fixture_keep(f, store_blob_path(other, name))));
  }
  g_assert_true(exchange_upload(&builder, key, variant, keys, NULL));
  g_assert_true(exchange_fetch(&reader, name, 4, NULL));
  g_assert_nonnull(fixture_keep(f, store_blob(other, name)));
}

static TransferResult fail_and_count(G_GNUC_UNUSED const Remote *remote, Transfer *transfer,
                                     void *count) {
  ++*(int *)count;
  return remote_fail(transfer, "down");
}

FIXTURE_TEST(a_failing_remote_is_backed_off) {
  g_autoptr(Remote) remote = remote_at("http://me:hunter2@cache.invalid/x/", NULL);
  int count = 0;
  guint refused;
  Exchange exchange = {
      .cache = &f->cache, .remote = remote, .perform = fail_and_count, .data = &count};
  for (int i = 0; i < 3; i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(exchange_look_up(&exchange, fixture_key(f, "op"), NULL, &refused, &error));
    g_assert_nonnull(strstr(error->message, "http://cache.invalid/x/: down"));
  }
  g_assert_cmpint(count, ==, 1);
  const char *logs = fixture_path(f, "cache/v1/logs");
  g_autoptr(Strings) names = disk_list(logs);
  fixture_age(fixture_keep(f, g_build_filename(logs, names->pdata[0], NULL)),
              EXCHANGE_BACKOFF_SECONDS + 1);
  g_assert_null(exchange_look_up(&exchange, fixture_key(f, "op"), NULL, &refused, NULL));
  g_assert_cmpint(count, ==, 2);
}

// A server that always fails in one way. It waits for nothing, and notes the pauses asked for.
typedef struct {
  gint64 retry_after_ms;
  int attempts;
  gint64 pauses[EXCHANGE_ATTEMPTS];
} Busy;

static TransferResult be_busy(G_GNUC_UNUSED const Remote *remote, Transfer *transfer, void *data) {
  Busy *busy = data;
  g_assert_cmpint(busy->attempts, <, EXCHANGE_ATTEMPTS);
  g_assert_cmpint(lseek(transfer->fd, 0, SEEK_END), ==, 0);
  g_assert_true(disk_write(transfer->fd, "part", 4));
  busy->pauses[busy->attempts++] = transfer->delay_ms;
  transfer->failure.transient = TRUE;
  transfer->failure.retry_after_ms = busy->retry_after_ms;
  return remote_fail(transfer, "busy");
}

static const char *ask_busy(Fixture *f, Busy *busy) {
  g_autoptr(Remote) remote = remote_at("http://cache.invalid", NULL);
  Exchange exchange = {.cache = &f->cache,
                       .remote = remote,
                       .perform = be_busy,
                       .data = busy,
                       .ignore_backoff = TRUE};
  g_autoptr(GError) error = NULL;
  guint refused;
  g_assert_null(exchange_look_up(&exchange, fixture_key(f, "op"), NULL, &refused, &error));
  return fixture_keep(f, g_strdup(strstr(error->message, "busy")));
}

FIXTURE_TEST(pauses_grow_obey_the_server_and_end) {
  Busy silent = {0};
  g_assert_cmpstr(ask_busy(f, &silent), ==, "busy (after 5 attempts)");
  g_assert_cmpint(silent.pauses[0], ==, 0);
  for (int i = 1; i < EXCHANGE_ATTEMPTS; i++)
    g_assert_true(silent.pauses[i] >= 50 << i && silent.pauses[i] < 100 << i);
  Busy slow = {.retry_after_ms = 12000};
  g_assert_cmpstr(ask_busy(f, &slow), ==, "busy (after 3 attempts), and asks for a pause of 12 s");
  g_assert_true(slow.pauses[1] == 12000 && slow.pauses[2] == 12000);
  Busy away = {.retry_after_ms = 3600000};
  g_assert_cmpstr(ask_busy(f, &away), ==, "busy, and asks for a pause of 3600 s");
}

FIXTURE_TEST(addresses) {
  const char *const shown[][2] = {{"https://a:b/c@d@host/p", "https://host/p"},
                                  {"s3://lab/p?secret", "s3://lab/p"},
                                  {"http://[::1]:8080", "http://[::1]:8080"}};
  for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
    g_autoptr(Remote) remote = remote_at(shown[i][0], NULL);
    g_assert_cmpstr(remote->display_name, ==, shown[i][1]);
  }
  g_assert_cmpstr(fixture_keep(f, s3_base_url("s3://lab/my ops/", NULL, "eu-west-1")), ==,
                  "https://lab.s3.eu-west-1.amazonaws.com/my%20ops");
  g_assert_cmpstr(fixture_keep(f, s3_base_url("s3://a.b", NULL, "us-east-1")), ==,
                  "https://s3.us-east-1.amazonaws.com/a.b");
  g_assert_cmpstr(fixture_keep(f, s3_base_url("s3://lab", "http://store.invalid/", "r")), ==,
                  "http://store.invalid/lab");
  char *wrong[] = {"ftp://host/x",       "s3://",
                   "s3://a@b/c",         "http://host/x?y",
                   "https://me:hunter2", "https://me:hunter2/x",
                   "me:hunter2@host/x",  "https:/me:hunter2@host"};
  for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) g_assert_null(remote_at(wrong[i], NULL));
  g_assert_null(remote_at("http://host", "OPKILN_REMOTE_TOKEN=a\r\nHost: b"));
  g_assert_null(remote_at("s3://lab", "AWS_REGION=elsewhere.invalid/"));
}

static char *export_one(Fixture *f) {
  fixture_publish(f, "op", "a", "first");
  fixture_publish(f, "op", "b", "second");
  g_assert_cmpint(unlink(fixture_publish(f, "op", "c", "evicted")), ==, 0);
  g_autoptr(Strings) keys = strings_split(fixture_key(f, "op"), " ");
  g_autoptr(Strings) labels = archive_export(&f->cache, keys, fixture_path(f, "archive"), NULL);
  g_assert_cmpstr(labels->pdata[0], ==, "op");
  return fixture_keep(f, disk_read(fixture_path(f, "archive"), 1 << 20, NULL));
}

static char *refusal(Fixture *f, const char *text) {
  g_autoptr(Store) other = store_new(fixture_path(f, "other"));
  g_autoptr(GError) error = NULL;
  (void)unlink(fixture_path(f, "archive"));
  fixture_write(fixture_path(f, "archive"), text);
  g_assert_null(archive_import(other, fixture_path(f, "archive"), &error));
  g_assert_false(fixture_exists(fixture_path(f, "other/v1/blobs")));
  g_assert_false(fixture_exists(fixture_path(f, "other/v1/records")));
  return fixture_keep(f, g_strdup(error->message));
}

FIXTURE_TEST(an_archive_carries_complete_variants) {
  export_one(f);
  g_autoptr(Store) other = store_new(fixture_path(f, "other"));
  g_autoptr(Strings) labels = archive_import(other, fixture_path(f, "archive"), NULL);
  g_autoptr(json_t) upload_digest = local_cache_complete_record(&f->cache, fixture_key(f, "op"));
  g_autoptr(json_t) received =
      local_cache_complete_record(&(LocalCache){.store = other}, fixture_key(f, "op"));
  g_assert_cmpuint(labels->len, ==, 1);
  g_assert_cmpuint(json_array_size(json_object_get(received, "variants")), ==, 2);
  g_assert_true(json_equal(upload_digest, received));
}

FIXTURE_TEST(any_cut_or_flip_of_an_archive_imports_nothing) {
  char *text = export_one(f);
  for (size_t i = 0; text[i]; i++) {
    refusal(f, fixture_keep(f, g_strndup(text, i)));
    text[i] ^= 1;
    refusal(f, text);
    text[i] ^= 1;
  }
}

FIXTURE_TEST(paths_that_leave_the_cache_are_refused) {
  const char *digest = fixture_key(f, "x");
  const char *const paths[][2] = {{"../../", ""},           {"/tmp/", ""},
                                  {"blobs/../../../", ""},  {"blobs/", "/../../../../x"},
                                  {"records/", "/../../x"}, {"folders/", ""}};
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
    g_autofree char *text =
        g_strconcat("opkiln-archive 1\n", paths[i][0], digest, paths[i][1], " 1\nxend\n", NULL);
    g_assert_nonnull(strstr(refusal(f, text), "not inside the cache"));
  }
  g_assert_nonnull(strstr(refusal(f, "opkiln-archive 2\nend\n"), "another version"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  FIXTURE_ADD(builders_share_a_manifest_without_vouching);
  FIXTURE_ADD(any_flip_of_a_manifest_is_refused);
  FIXTURE_ADD(a_folder_gives_back_only_what_was_signed);
  FIXTURE_ADD(a_failing_remote_is_backed_off);
  FIXTURE_ADD(pauses_grow_obey_the_server_and_end);
  FIXTURE_ADD(addresses);
  FIXTURE_ADD(an_archive_carries_complete_variants);
  FIXTURE_ADD(any_cut_or_flip_of_an_archive_imports_nothing);
  FIXTURE_ADD(paths_that_leave_the_cache_are_refused);
  return g_test_run();
}
