// Manifests, remote folders, addresses and archives.
#include "cache/exchange.h"

#include <openssl/evp.h>

#include "cache/archive.h"
#include "cache/manifest.h"
#include "cache/s3.h"
#include "tests/unit/scratch_store.h"

static Keys *key_from(char seed) {
  unsigned char raw[32] = {seed};
  Keys *keys = g_ptr_array_new_with_free_func((GDestroyNotify)EVP_PKEY_free);
  g_ptr_array_add(keys, EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, raw, sizeof raw));
  return keys;
}

static char *add_entry(Scratch *s, const char *text, const char *id, char signer) {
  g_autoptr(Keys) keys = key_from(signer);
  g_autoptr(json_t) entry = json_pack("{s{ss}}", "variant", "id", id);
  return scratch_keep(s, manifest_add(text, scratch_key(s, "op"), entry, keys));
}

// The ids that a reader takes, then how many entries it refuses.
static char *taken(Scratch *s, const char *text, const char *name, char trusted) {
  g_autoptr(Keys) keys = key_from(trusted);
  guint refused;
  g_autoptr(json_t) entries = manifest_read(text, scratch_key(s, name), keys, &refused);
  GString *ids = g_string_new(NULL);
  size_t i;
  json_t *entry;
  json_array_foreach (entries, i, entry)
    g_string_append(ids, wire_text(json_object_get(entry, "variant"), "id"));
  g_string_append_printf(ids, "%u", refused);
  return scratch_keep(s, g_string_free(ids, FALSE));
}

SCRATCH_TEST(builders_share_a_manifest_without_vouching) {
  const char *text = add_entry(s, "junk", "a", 'A');
  text = add_entry(s, add_entry(s, add_entry(s, text, "b", 'A'), "a", 'B'), "a", 'A');
  g_assert_cmpstr(taken(s, text, "op", 'A'), ==, "ab1");
  g_assert_cmpstr(taken(s, text, "op", 'B'), ==, "a2");
  g_assert_cmpstr(taken(s, text, "op", 'C'), ==, "3");
  g_assert_cmpstr(taken(s, text, "another op", 'A'), ==, "3");
  for (int id = 'c'; id <= 'z'; id++) text = add_entry(s, text, (char[]){id, 0}, 'A');
  g_assert_cmpstr(taken(s, text, "op", 'A'), ==, "zyxwvutsrqponmlk0");
  g_assert_true(manifest_is_foreign("opkiln-manifest 2\n"));
  g_assert_false(manifest_is_foreign(text) || manifest_is_foreign("opkiln-manifest "));
}

SCRATCH_TEST(any_flip_of_a_manifest_is_refused) {
  char *text = add_entry(s, "", "a", 'A');
  for (char *c = text; *c; c++) {
    *c ^= 1;
    g_assert_cmpstr(taken(s, text, "op", 'A'), ==, "1");
    *c ^= 1;
  }
}

SCRATCH_TEST(a_folder_gives_back_only_what_was_signed) {
  Settings settings = {.remote = scratch_path(s, "shelf")};
  g_autoptr(Remote) remote = remote_new(&settings, NULL);
  g_autoptr(Keys) keys = key_from('A');
  g_autoptr(json_t) variant = scratch_variant(s->store, "a", "code");
  const char *key = scratch_key(s, "op");
  const char *name = wire_text(json_object_get(variant, "blobs"), "library");
  Exchange builder = {.site = &s->site, .remote = remote};
  g_assert_true(exchange_upload(&builder, key, variant, keys, NULL));

  g_autoptr(Store) other = store_new(scratch_path(s, "other"));
  Exchange reader = {.site = &(Site){other}, .remote = remote};
  guint refused;
  g_autoptr(json_t) entries = exchange_look_up(&reader, key, keys, &refused, NULL);
  g_assert_true(json_equal(json_object_get(json_array_get(entries, 0), "variant"), variant));

  g_autofree char *shelved = g_build_filename(settings.remote, "cas", scratch_key(s, "code"), NULL);
  const char *const altered[] = {"mode", "cod", "code and more"};
  for (size_t i = 0; i < G_N_ELEMENTS(altered); i++) {
    scratch_write(shelved, altered[i]);
    g_assert_false(exchange_fetch(&reader, name, 4, NULL));
    g_assert_false(scratch_exists(scratch_keep(s, store_blob_path(other, name))));
  }
  g_assert_true(exchange_upload(&builder, key, variant, keys, NULL));
  g_assert_true(exchange_fetch(&reader, name, 4, NULL));
  g_assert_nonnull(scratch_keep(s, store_blob(other, name)));
}

static TransferResult fail_and_count(G_GNUC_UNUSED const Remote *remote, Transfer *transfer,
                                     void *count) {
  ++*(int *)count;
  return remote_fail(transfer, "down");
}

SCRATCH_TEST(a_failing_remote_rests) {
  Settings settings = {.remote = "http://me:hunter2@cache.invalid/x/"};
  g_autoptr(Remote) remote = remote_new(&settings, NULL);
  int count = 0;
  guint refused;
  Exchange exchange = {&s->site, remote, fail_and_count, &count};
  for (int i = 0; i < 3; i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(exchange_look_up(&exchange, scratch_key(s, "op"), NULL, &refused, &error));
    g_assert_nonnull(strstr(error->message, "http://cache.invalid/x/: down"));
  }
  g_assert_cmpint(count, ==, 1);
  const char *logs = scratch_path(s, "cache/v1/logs");
  g_autoptr(Strings) names = disk_list(logs);
  scratch_age(scratch_keep(s, g_build_filename(logs, names->pdata[0], NULL)),
              EXCHANGE_REST_SECONDS + 1);
  g_assert_null(exchange_look_up(&exchange, scratch_key(s, "op"), NULL, &refused, NULL));
  g_assert_cmpint(count, ==, 2);
}

SCRATCH_TEST(addresses) {
  g_assert_cmpstr(scratch_keep(s, remote_show("https://a:b/c@d@host/p?secret")), ==,
                  "https://host/p");
  g_assert_cmpstr(scratch_keep(s, s3_base_url("s3://lab/my ops/", NULL, "eu-west-1")), ==,
                  "https://lab.s3.eu-west-1.amazonaws.com/my%20ops");
  g_assert_cmpstr(scratch_keep(s, s3_base_url("s3://a.b", NULL, "us-east-1")), ==,
                  "https://s3.us-east-1.amazonaws.com/a.b");
  g_assert_cmpstr(scratch_keep(s, s3_base_url("s3://lab", "http://store.invalid/", "r")), ==,
                  "http://store.invalid/lab");
  char *wrong[] = {"ftp://host/x", "s3://", "s3://a@b/c", "http://host/x?y"};
  for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
    g_assert_null(remote_new(&(Settings){.remote = wrong[i]}, NULL));
  g_assert_null(remote_new(&(Settings){.remote = "http://host", .token = "a\r\nHost: b"}, NULL));
}

static char *export_one(Scratch *s) {
  scratch_publish(s, "op", "a", "first");
  scratch_publish(s, "op", "b", "second");
  g_assert_cmpint(unlink(scratch_publish(s, "op", "c", "evicted")), ==, 0);
  g_autoptr(Strings) keys = strings_split(scratch_key(s, "op"), " ");
  g_autoptr(Strings) labels = archive_export(&s->site, keys, scratch_path(s, "archive"), NULL);
  g_assert_cmpstr(labels->pdata[0], ==, "op");
  return scratch_keep(s, disk_read(scratch_path(s, "archive"), 1 << 20, NULL));
}

static char *refusal(Scratch *s, const char *text) {
  g_autoptr(Store) other = store_new(scratch_path(s, "other"));
  g_autoptr(GError) error = NULL;
  (void)unlink(scratch_path(s, "archive"));
  scratch_write(scratch_path(s, "archive"), text);
  g_assert_null(archive_import(other, scratch_path(s, "archive"), &error));
  g_assert_false(scratch_exists(scratch_path(s, "other/v1/blobs")));
  g_assert_false(scratch_exists(scratch_path(s, "other/v1/records")));
  return scratch_keep(s, g_strdup(error->message));
}

SCRATCH_TEST(an_archive_carries_whole_variants) {
  export_one(s);
  g_autoptr(Store) other = store_new(scratch_path(s, "other"));
  g_autoptr(Strings) labels = archive_import(other, scratch_path(s, "archive"), NULL);
  g_autoptr(json_t) sent = site_whole_record(&s->site, scratch_key(s, "op"));
  g_autoptr(json_t) received = site_whole_record(&(Site){other}, scratch_key(s, "op"));
  g_assert_cmpuint(labels->len, ==, 1);
  g_assert_cmpuint(json_array_size(json_object_get(received, "variants")), ==, 2);
  g_assert_true(json_equal(sent, received));
}

SCRATCH_TEST(any_cut_or_flip_of_an_archive_imports_nothing) {
  char *text = export_one(s);
  for (size_t i = 0; text[i]; i++) {
    refusal(s, scratch_keep(s, g_strndup(text, i)));
    text[i] ^= 1;
    refusal(s, text);
    text[i] ^= 1;
  }
}

SCRATCH_TEST(paths_that_leave_the_cache_are_refused) {
  const char *digest = scratch_key(s, "x");
  const char *const paths[][2] = {{"../../", ""},           {"/tmp/", ""},
                                  {"blobs/../../../", ""},  {"blobs/", "/../../../../x"},
                                  {"records/", "/../../x"}, {"folders/", ""}};
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
    g_autofree char *text =
        g_strconcat("opkiln-archive 1\n", paths[i][0], digest, paths[i][1], " 1\nxend\n", NULL);
    g_assert_nonnull(strstr(refusal(s, text), "not inside the cache"));
  }
  g_assert_nonnull(strstr(refusal(s, "opkiln-archive 2\nend\n"), "another version"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  SCRATCH_ADD(builders_share_a_manifest_without_vouching);
  SCRATCH_ADD(any_flip_of_a_manifest_is_refused);
  SCRATCH_ADD(a_folder_gives_back_only_what_was_signed);
  SCRATCH_ADD(a_failing_remote_rests);
  SCRATCH_ADD(addresses);
  SCRATCH_ADD(an_archive_carries_whole_variants);
  SCRATCH_ADD(any_cut_or_flip_of_an_archive_imports_nothing);
  SCRATCH_ADD(paths_that_leave_the_cache_are_refused);
  return g_test_run();
}
