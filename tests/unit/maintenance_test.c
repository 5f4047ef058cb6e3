// Eviction, the index, and sharing a folder.
#include "cache/maintenance.h"

#include <sqlite3.h>

#include "tests/unit/store_fixture.h"

#define BLOB (100 << 10)

static char *record_path(Fixture *f, const char *name) {
  return fixture_keep(f, store_record_path(f->store, fixture_key(f, name)));
}

// Publishes a library of BLOB bytes that was last used `age` seconds ago.
static char *add(Fixture *f, const char *name, gint64 age) {
  char *blob = fixture_publish(f, name, "a", fixture_keep(f, g_strdup_printf("%*s", BLOB, name)));
  fixture_age(blob, age);
  fixture_age(record_path(f, name), age);
  return blob;
}

static char *index_path(Fixture *f) {
  return fixture_keep(f, g_build_filename(f->store->root, fixture_keep(f, index_name()), NULL));
}

FIXTURE_TEST(the_least_recently_used_go_first) {
  const char *used = add(f, "used", 4000);
  const char *old = add(f, "old", 3000);
  const char *newer = add(f, "newer", 2000);
  json_decref(store_record(f->store, fixture_key(f, "used"), TRUE));
  MaintenanceReport report = maintenance_collect(f->store, 3 * BLOB);
  g_assert_cmpint(report.size, <=, 3 * BLOB);
  g_assert_true(fixture_exists(used) && fixture_exists(newer));
  g_assert_false(fixture_exists(old) || fixture_exists(record_path(f, "old")));

  report = maintenance_collect(f->store, 0);
  g_assert_cmpuint(report.spared, ==, 1);
  g_assert_true(fixture_exists(used));
  g_assert_false(fixture_exists(newer));
}

FIXTURE_TEST(a_blob_stays_while_a_record_names_it) {
  const char *blob = fixture_publish(f, "old", "a", "same");
  fixture_publish(f, "new", "a", "same");
  fixture_age(blob, 1000);
  fixture_age(record_path(f, "old"), 1000);
  maintenance_collect(f->store, 0);
  g_assert_false(fixture_exists(record_path(f, "old")));
  g_assert_true(fixture_exists(blob));

  const char *unpublished = fixture_publish(f, "new", "a", "replaces it");
  g_assert_cmpint(unlink(record_path(f, "new")), ==, 0);
  maintenance_collect(f->store, G_MAXINT64);
  g_assert_false(fixture_exists(blob));
  g_assert_true(fixture_exists(unpublished));
}

FIXTURE_TEST(a_running_build_on_another_host_keeps_what_it_used) {
  const char *before = add(f, "before", 3000);
  const char *during = add(f, "during", 1000);
  const char *scratch = fixture_path(
      f, fixture_keep(
             f, g_strdup_printf("cache/v1/staging/0123456789ab-1-%ld-abcdef", disk_now() - 2000)));
  g_assert_cmpint(mkdir(scratch, 0700), ==, 0);
  maintenance_collect(f->store, 0);
  g_assert_false(fixture_exists(before));
  g_assert_true(fixture_exists(during) && fixture_exists(scratch));
  const char *log = fixture_keep(f, store_log(f->store, "log", "log"));
  maintenance_clear(f->store);
  g_assert_true(!fixture_exists(during) && fixture_exists(log));
  fixture_age(scratch, 86400);
  maintenance_clear(f->store);
  g_assert_false(fixture_exists(log) || fixture_exists(scratch));
}

FIXTURE_TEST(everything_counts_and_only_our_own_files_go) {
  g_autoptr(json_t) files = wire_object("a/b.h", "text", NULL);
  const char *own[] = {add(f, "op", 0), fixture_keep(f, store_folder(f->store, files, NULL)),
                       fixture_keep(f, store_log(f->store, "log", "log")),
                       fixture_path(f, "cache/v1/index-elsewhere.sqlite")};
  fixture_write(own[3], "x");
  const char *const foreign[] = {"cache/notes.txt",          "cache/v2/blobs/ab/x",
                                 "cache/v1/notes.txt",       "cache/v1/blobs/ab/mine.so",
                                 "cache/v1/records/ab/mine", "cache/v1/logs/mine.log",
                                 "cache/v1/staging/mine/x",  "cache/v1/folders/mine/x"};
  for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
    fixture_write(fixture_path(f, foreign[i]), "x");
  fixture_write(fixture_path(f, "outside/x"), "x");
  const char *link = fixture_keep(f, g_build_filename(own[1], "link", NULL));
  g_assert_cmpint(symlink(fixture_path(f, "outside"), link), ==, 0);

  MaintenanceReport report = maintenance_clear(f->store);
  g_assert_cmpint(report.freed, >=, BLOB + 4 * 4096);
  g_assert_cmpint(report.size, ==, 0);
  for (size_t i = 0; i < G_N_ELEMENTS(own); i++) g_assert_false(fixture_exists(own[i]));
  for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
    g_assert_true(fixture_exists(fixture_path(f, foreign[i])));
  g_assert_true(fixture_exists(fixture_path(f, "outside/x")));
}

// Adds libraries one request at a time, calling `interfere` before the cap is enforced.
static void fill_past_the_cap(Fixture *f, void (*interfere)(Fixture *f, int round)) {
  for (int round = 0; round < 12; round++) {
    const char *blob = add(f, (char[]){'a' + round, 0}, 2000 - round);
    interfere(f, round);
    maintenance_enforce_cap(f->store, 5 * BLOB);
    g_assert_true(fixture_exists(blob));
    g_assert_cmpint(disk_tree_usage(fixture_path(f, "cache/v1/blobs")), <=, 5 * BLOB + 13 * 4096);
  }
}

static void leave_alone(G_GNUC_UNUSED Fixture *f, G_GNUC_UNUSED int round) {}

static void damage_index(Fixture *f, int round) {
  const char *path = index_path(f);
  g_auto(Descriptor) fd = open(path, O_WRONLY);
  const char *junk = fixture_keep(f, g_strnfill(3000, 'x'));
  if (round % 4 == 0) (void)unlink(path);
  if (round % 4 == 1) g_assert_cmpint(pwrite(fd, junk, 3000, 0), ==, 3000);
  if (round % 4 == 2) g_assert_cmpint(pwrite(fd, junk, 3000, 4096), ==, 3000);
  if (round % 4 == 3 && fd >= 0) g_assert_cmpint(ftruncate(fd, 5000), ==, 0);
}

FIXTURE_TEST(the_cap_holds) { fill_past_the_cap(f, leave_alone); }

FIXTURE_TEST(the_cap_holds_with_a_damaged_index) {
  fill_past_the_cap(f, damage_index);
  maintenance_collect(f->store, G_MAXINT64);
  g_autoptr(Index) index = index_open(f->store->root);
  g_assert_cmpint(index_add_size(index, 0, 0), >, BLOB);
}

FIXTURE_TEST(the_cap_holds_where_the_index_cannot_be_locked) {
  add(f, "first", 3000);
  sqlite3 *holder;
  sqlite3_open(index_path(f), &holder);
  g_assert_cmpint(sqlite3_exec(holder, "BEGIN EXCLUSIVE", NULL, NULL, NULL), ==, SQLITE_OK);
  g_assert_null(index_open(f->store->root));
  fill_past_the_cap(f, leave_alone);
  sqlite3_close(holder);
}

FIXTURE_TEST(verify_removes_only_the_damaged) {
  const char *intact = add(f, "sound", 0);
  const char *cut = add(f, "cut", 0);
  add(f, "torn", 0);
  g_assert_cmpint(truncate(cut, 10), ==, 0);
  g_assert_cmpint(truncate(record_path(f, "torn"), 10), ==, 0);
  g_autoptr(Strings) damaged = strings_new();
  MaintenanceReport report = maintenance_verify(f->store, damaged);
  g_assert_cmpuint(report.checked, ==, 6);
  g_assert_cmpuint(damaged->len, ==, 2);
  g_assert_true(strings_has(damaged, cut) && strings_has(damaged, record_path(f, "torn")));
  g_assert_true(fixture_exists(intact) && !fixture_exists(cut));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  FIXTURE_ADD(the_least_recently_used_go_first);
  FIXTURE_ADD(a_blob_stays_while_a_record_names_it);
  FIXTURE_ADD(a_running_build_on_another_host_keeps_what_it_used);
  FIXTURE_ADD(everything_counts_and_only_our_own_files_go);
  FIXTURE_ADD(the_cap_holds);
  FIXTURE_ADD(the_cap_holds_with_a_damaged_index);
  FIXTURE_ADD(the_cap_holds_where_the_index_cannot_be_locked);
  FIXTURE_ADD(verify_removes_only_the_damaged);
  return g_test_run();
}
