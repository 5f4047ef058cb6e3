// A store in a temporary folder, for the cache's tests.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/record.h"
#include "cache/site.h"

typedef struct {
  char *folder;
  Site site;
  Store *store;
  Strings *texts;
} Scratch;

// Takes a string, and frees it when the test ends.
static inline char *scratch_keep(Scratch *scratch, char *text) {
  g_ptr_array_add(scratch->texts, text);
  return text;
}

static inline char *scratch_path(Scratch *scratch, const char *relative) {
  return scratch_keep(scratch, g_build_filename(scratch->folder, relative, NULL));
}

// Writes in place, so an existing file keeps its inode.
static inline void scratch_write(const char *path, const char *text) {
  g_autofree char *parent = g_path_get_dirname(path);
  g_assert_cmpint(g_mkdir_with_parents(parent, 0755), ==, 0);
  g_auto(Descriptor) fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
  g_assert_true(disk_put(fd, text, strlen(text)));
}

static inline char *scratch_key(Scratch *scratch, const char *name) {
  return scratch_keep(scratch, digest_bytes(name, strlen(name)));
}

static inline json_t *scratch_variant(Store *store, const char *id, const char *contents) {
  g_autofree char *blob = store_add_bytes(store, contents, strlen(contents), ".so", NULL);
  g_assert_nonnull(blob);
  return json_pack("{sss{ss}}", "id", id, "blobs", "library", blob);
}

// Publishes a library under the key of `name`, and returns its blob's path.
static inline char *scratch_publish(Scratch *scratch, const char *name, const char *id,
                                    const char *contents) {
  g_autoptr(json_t) variant = scratch_variant(scratch->store, id, contents);
  g_autoptr(json_t) record = record_new(scratch_key(scratch, name), "library", name);
  record_add(record, variant);
  g_assert_true(store_publish(scratch->store, record, NULL));
  const char *blob = wire_text(json_object_get(variant, "blobs"), "library");
  return scratch_keep(scratch, store_blob(scratch->store, blob));
}

static inline void scratch_age(const char *path, gint64 seconds) {
  struct timespec past = {.tv_sec = disk_now() - seconds};
  g_assert_cmpint(utimensat(AT_FDCWD, path, (struct timespec[]){past, past}, 0), ==, 0);
}

static inline gboolean scratch_exists(const char *path) { return access(path, F_OK) == 0; }

static inline void scratch_set_up(Scratch *scratch, G_GNUC_UNUSED const void *data) {
  scratch->texts = strings_new();
  scratch->folder = g_dir_make_tmp("opkiln-XXXXXX", NULL);
  scratch->site.store = scratch->store = store_new(scratch_path(scratch, "cache"));
}

static inline void scratch_tear_down(Scratch *scratch, G_GNUC_UNUSED const void *data) {
  site_clear(&scratch->site);
  disk_remove(scratch->folder);
  g_free(scratch->folder);
  g_ptr_array_unref(scratch->texts);
}

#define SCRATCH_TEST(name) \
  static void name(G_GNUC_UNUSED Scratch *s, G_GNUC_UNUSED const void *data)
#define SCRATCH_ADD(name) \
  g_test_add("/" #name, Scratch, NULL, scratch_set_up, name, scratch_tear_down)
