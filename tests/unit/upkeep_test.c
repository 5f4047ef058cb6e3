// Eviction, the index, and sharing a folder.
#include "cache/upkeep.h"

#include <sqlite3.h>

#include "tests/unit/scratch_store.h"

#define BLOB (100 << 10)

static char *record_path(Scratch *s, const char *name) {
  return scratch_keep(s, store_record_path(s->store, scratch_key(s, name)));
}

// Publishes a library of BLOB bytes that was last used `age` seconds ago.
static char *add(Scratch *s, const char *name, gint64 age) {
  char *blob = scratch_publish(s, name, "a", scratch_keep(s, g_strdup_printf("%*s", BLOB, name)));
  scratch_age(blob, age);
  scratch_age(record_path(s, name), age);
  return blob;
}

static char *index_path(Scratch *s) {
  return scratch_keep(s, g_build_filename(s->store->root, scratch_keep(s, index_name()), NULL));
}

SCRATCH_TEST(the_least_recently_used_go_first) {
  const char *used = add(s, "used", 4000);
  const char *old = add(s, "old", 3000);
  const char *newer = add(s, "newer", 2000);
  json_decref(store_record(s->store, scratch_key(s, "used"), TRUE));
  Upkeep done = upkeep_collect(s->store, 3 * BLOB);
  g_assert_cmpint(done.size, <=, 3 * BLOB);
  g_assert_true(scratch_exists(used) && scratch_exists(newer));
  g_assert_false(scratch_exists(old) || scratch_exists(record_path(s, "old")));

  done = upkeep_collect(s->store, 0);
  g_assert_cmpuint(done.spared, ==, 1);
  g_assert_true(scratch_exists(used));
  g_assert_false(scratch_exists(newer));
}

SCRATCH_TEST(a_blob_stays_while_a_record_names_it) {
  const char *blob = scratch_publish(s, "old", "a", "same");
  scratch_publish(s, "new", "a", "same");
  scratch_age(blob, 1000);
  scratch_age(record_path(s, "old"), 1000);
  upkeep_collect(s->store, 0);
  g_assert_false(scratch_exists(record_path(s, "old")));
  g_assert_true(scratch_exists(blob));

  const char *unpublished = scratch_publish(s, "new", "a", "replaces it");
  g_assert_cmpint(unlink(record_path(s, "new")), ==, 0);
  upkeep_collect(s->store, G_MAXINT64);
  g_assert_false(scratch_exists(blob));
  g_assert_true(scratch_exists(unpublished));
}

SCRATCH_TEST(a_running_build_on_another_host_keeps_what_it_used) {
  const char *before = add(s, "before", 3000);
  const char *during = add(s, "during", 1000);
  const char *staging = scratch_path(
      s, scratch_keep(
             s, g_strdup_printf("cache/v1/staging/0123456789ab-1-%ld-abcdef", disk_now() - 2000)));
  g_assert_cmpint(mkdir(staging, 0700), ==, 0);
  upkeep_collect(s->store, 0);
  g_assert_false(scratch_exists(before));
  g_assert_true(scratch_exists(during) && scratch_exists(staging));
  const char *log = scratch_keep(s, store_log(s->store, "log", "log"));
  upkeep_clear(s->store);
  g_assert_true(!scratch_exists(during) && scratch_exists(log));
  scratch_age(staging, 86400);
  upkeep_clear(s->store);
  g_assert_false(scratch_exists(log) || scratch_exists(staging));
}

SCRATCH_TEST(everything_counts_and_only_our_own_files_go) {
  g_autoptr(json_t) files = wire_object("a/b.h", "text", NULL);
  const char *own[] = {add(s, "op", 0), scratch_keep(s, store_folder(s->store, files, NULL)),
                       scratch_keep(s, store_log(s->store, "log", "log")),
                       scratch_path(s, "cache/v1/index-elsewhere.sqlite")};
  scratch_write(own[3], "x");
  const char *const foreign[] = {"cache/notes.txt",          "cache/v2/blobs/ab/x",
                                 "cache/v1/notes.txt",       "cache/v1/blobs/ab/mine.so",
                                 "cache/v1/records/ab/mine", "cache/v1/logs/mine.log",
                                 "cache/v1/staging/mine/x",  "cache/v1/folders/mine/x"};
  for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
    scratch_write(scratch_path(s, foreign[i]), "x");
  scratch_write(scratch_path(s, "outside/x"), "x");
  const char *link = scratch_keep(s, g_build_filename(own[1], "link", NULL));
  g_assert_cmpint(symlink(scratch_path(s, "outside"), link), ==, 0);

  Upkeep done = upkeep_clear(s->store);
  g_assert_cmpint(done.freed, >=, BLOB + 4 * 4096);
  g_assert_cmpint(done.size, ==, 0);
  for (size_t i = 0; i < G_N_ELEMENTS(own); i++) g_assert_false(scratch_exists(own[i]));
  for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
    g_assert_true(scratch_exists(scratch_path(s, foreign[i])));
  g_assert_true(scratch_exists(scratch_path(s, "outside/x")));
}

// Adds libraries one request at a time, calling `meddle` before each settles.
static void fill_past_the_cap(Scratch *s, void (*meddle)(Scratch *s, int round)) {
  for (int round = 0; round < 12; round++) {
    const char *blob = add(s, (char[]){'a' + round, 0}, 2000 - round);
    meddle(s, round);
    upkeep_settle(s->store, 5 * BLOB);
    g_assert_true(scratch_exists(blob));
    g_assert_cmpint(disk_tree_room(scratch_path(s, "cache/v1/blobs")), <=, 5 * BLOB + 13 * 4096);
  }
}

static void leave_alone(G_GNUC_UNUSED Scratch *s, G_GNUC_UNUSED int round) {}

static void damage_index(Scratch *s, int round) {
  const char *path = index_path(s);
  g_auto(Descriptor) fd = open(path, O_WRONLY);
  const char *junk = scratch_keep(s, g_strnfill(3000, 'x'));
  if (round % 4 == 0) (void)unlink(path);
  if (round % 4 == 1) g_assert_cmpint(pwrite(fd, junk, 3000, 0), ==, 3000);
  if (round % 4 == 2) g_assert_cmpint(pwrite(fd, junk, 3000, 4096), ==, 3000);
  if (round % 4 == 3 && fd >= 0) g_assert_cmpint(ftruncate(fd, 5000), ==, 0);
}

SCRATCH_TEST(the_cap_holds) { fill_past_the_cap(s, leave_alone); }

SCRATCH_TEST(the_cap_holds_with_a_damaged_index) {
  fill_past_the_cap(s, damage_index);
  upkeep_collect(s->store, G_MAXINT64);
  g_autoptr(Index) index = index_open(s->store->root);
  g_assert_cmpint(index_add_size(index, 0, 0), >, BLOB);
}

SCRATCH_TEST(the_cap_holds_where_the_index_cannot_be_locked) {
  add(s, "first", 3000);
  sqlite3 *holder;
  sqlite3_open(index_path(s), &holder);
  g_assert_cmpint(sqlite3_exec(holder, "BEGIN EXCLUSIVE", NULL, NULL, NULL), ==, SQLITE_OK);
  g_assert_null(index_open(s->store->root));
  fill_past_the_cap(s, leave_alone);
  sqlite3_close(holder);
}

SCRATCH_TEST(verify_removes_only_the_damaged) {
  const char *sound = add(s, "sound", 0);
  const char *cut = add(s, "cut", 0);
  add(s, "torn", 0);
  g_assert_cmpint(truncate(cut, 10), ==, 0);
  g_assert_cmpint(truncate(record_path(s, "torn"), 10), ==, 0);
  g_autoptr(Strings) damaged = strings_new();
  Upkeep done = upkeep_verify(s->store, damaged);
  g_assert_cmpuint(done.checked, ==, 6);
  g_assert_cmpuint(damaged->len, ==, 2);
  g_assert_true(strings_has(damaged, cut) && strings_has(damaged, record_path(s, "torn")));
  g_assert_true(scratch_exists(sound) && !scratch_exists(cut));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  SCRATCH_ADD(the_least_recently_used_go_first);
  SCRATCH_ADD(a_blob_stays_while_a_record_names_it);
  SCRATCH_ADD(a_running_build_on_another_host_keeps_what_it_used);
  SCRATCH_ADD(everything_counts_and_only_our_own_files_go);
  SCRATCH_ADD(the_cap_holds);
  SCRATCH_ADD(the_cap_holds_with_a_damaged_index);
  SCRATCH_ADD(the_cap_holds_where_the_index_cannot_be_locked);
  SCRATCH_ADD(verify_removes_only_the_damaged);
  return g_test_run();
}
