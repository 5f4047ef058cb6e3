// A store in a temporary folder, for the cache's tests.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/local_cache.h"
#include "cache/record.h"

typedef struct {
  char *folder;      // temporary; everything of a test is below it
  LocalCache cache;  // has only `store`
  Store *store;      // in `folder`/cache
  Strings *texts;    // see fixture_keep
} Fixture;

// Takes a string, and frees it when the test ends.
static inline char *fixture_keep(Fixture *fixture, char *text) {
  g_ptr_array_add(fixture->texts, text);
  return text;
}

static inline char *fixture_path(Fixture *fixture, const char *relative) {
  return fixture_keep(fixture, g_build_filename(fixture->folder, relative, NULL));
}

// Writes in place, so an existing file keeps its inode.
static inline void fixture_write(const char *path, const char *text) {
  g_autofree char *parent = g_path_get_dirname(path);
  g_assert_cmpint(g_mkdir_with_parents(parent, 0755), ==, 0);
  g_auto(Descriptor) fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  g_assert_true(disk_write(fd, text, strlen(text)));
}

static inline char *fixture_key(Fixture *fixture, const char *name) {
  return fixture_keep(fixture, digest_bytes(name, strlen(name)));
}

static inline json_t *fixture_variant(Store *store, const char *id, const char *contents) {
  g_autofree char *blob = store_add_bytes(store, contents, strlen(contents), ".so", NULL);
  g_assert_nonnull(blob);
  return json_pack("{sss{ss}}", "id", id, "blobs", "library", blob);
}

// Publishes a library under the key of `name`, and returns its blob's path.
static inline char *fixture_publish(Fixture *fixture, const char *name, const char *id,
                                    const char *contents) {
  g_autoptr(json_t) variant = fixture_variant(fixture->store, id, contents);
  g_autoptr(json_t) record = record_new(fixture_key(fixture, name), "library", name);
  record_add(record, variant);
  g_assert_true(store_publish(fixture->store, record, NULL));
  const char *blob = wire_text(json_object_get(variant, "blobs"), "library");
  return fixture_keep(fixture, store_blob(fixture->store, blob));
}

static inline void fixture_age(const char *path, gint64 seconds) {
  struct timespec past = {.tv_sec = disk_now() - seconds};
  g_assert_cmpint(utimensat(AT_FDCWD, path, (struct timespec[]){past, past}, 0), ==, 0);
}

// Settings from one or two variables, each as NAME=VALUE. `second` may be NULL.
static inline Settings *fixture_settings(const char *first, const char *second) {
  char *env[] = {"HOME=/nonexistent", (char *)first, (char *)second, NULL};
  Settings *settings = settings_load(env, "/", NULL);
  settings->env = NULL;
  return settings;
}

static inline gboolean fixture_exists(const char *path) { return access(path, F_OK) == 0; }

static inline void fixture_set_up(Fixture *fixture, G_GNUC_UNUSED const void *data) {
  fixture->texts = strings_new();
  fixture->folder = g_dir_make_tmp("opkiln-XXXXXX", NULL);
  fixture->cache.store = fixture->store = store_new(fixture_path(fixture, "cache"));
}

static inline void fixture_tear_down(Fixture *fixture, G_GNUC_UNUSED const void *data) {
  local_cache_clear(&fixture->cache);
  disk_remove(fixture->folder);
  g_free(fixture->folder);
  g_ptr_array_unref(fixture->texts);
}

#define FIXTURE_TEST(name) \
  static void name(G_GNUC_UNUSED Fixture *f, G_GNUC_UNUSED const void *data)
#define FIXTURE_ADD(name) \
  g_test_add("/" #name, Fixture, NULL, fixture_set_up, name, fixture_tear_down)
