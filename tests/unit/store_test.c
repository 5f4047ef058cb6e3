// Records, blobs, folders, settings and the choice of a cache folder.
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "cache/maintenance.h"
#include "tests/unit/store_fixture.h"

static char *ids(Fixture *f, const char *name) {
  g_autoptr(json_t) record = local_cache_record(&f->cache, fixture_key(f, name));
  GString *text = g_string_new(NULL);
  size_t i;
  json_t *variant;
  json_array_foreach (json_object_get(record, "variants"), i, variant)
    g_string_append(text, wire_text(variant, "id"));
  return fixture_keep(f, g_string_free(text, FALSE));
}

FIXTURE_TEST(digests_are_sha256) {
  g_assert_cmpstr(fixture_key(f, "abc"), ==,
                  "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  g_assert_cmpint(mkfifo(fixture_path(f, "fifo"), 0600), ==, 0);
  g_assert_null(digest_file(fixture_path(f, "fifo")));
  g_assert_null(digest_file(f->folder));
  g_assert_cmpstr(fixture_keep(f, digest_stamp(fixture_path(f, "none"))), ==, "absent");
}

FIXTURE_TEST(an_edit_that_keeps_size_and_mtime_is_seen) {
  const char *path = fixture_path(f, "a.h");
  fixture_write(path, "one");
  struct timespec date = {.tv_sec = 1000000000};
  g_assert_cmpint(utimensat(AT_FDCWD, path, (struct timespec[]){date, date}, 0), ==, 0);
  g_assert_null(digest_stamp(path));
  while (!fixture_keep(f, digest_stamp(path))) g_usleep(50000);
  g_assert_cmpstr(fixture_keep(f, digest_file(path)), ==, fixture_key(f, "one"));
  const char *const edits[] = {"two", "six", "ten"};
  for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
    fixture_write(path, edits[i]);
    g_assert_cmpint(utimensat(AT_FDCWD, path, (struct timespec[]){date, date}, 0), ==, 0);
    g_assert_cmpstr(fixture_keep(f, digest_file(path)), ==, fixture_key(f, edits[i]));
  }
}

FIXTURE_TEST(variants_are_newest_first_and_bounded) {
  for (const char *id = "abcdefghijd"; *id; id++) fixture_publish(f, "op", (char[]){*id, 0}, id);
  g_assert_cmpstr(ids(f, "op"), ==, "djihgfec");
  g_autoptr(json_t) header = record_new(fixture_key(f, "header"), "header", NULL);
  for (const char *id = "abc"; *id; id++) {
    g_autoptr(json_t) variant = wire_object("id", id, NULL);
    record_add(header, variant);
  }
  g_assert_cmpuint(json_array_size(json_object_get(header, "variants")), ==, 2);
}

FIXTURE_TEST(any_cut_or_flip_of_a_record_is_a_miss) {
  fixture_publish(f, "op", "a", "code");
  const char *path = fixture_keep(f, store_record_path(f->store, fixture_key(f, "op")));
  size_t size;
  g_autofree char *text = disk_read(path, RECORD_MAX_BYTES, &size);
  for (size_t i = 0; i < size; i++) {
    g_assert_null(record_decode(text, i));
    text[i] ^= 1;
    g_assert_null(record_decode(text, size));
    text[i] ^= 1;
  }
  fixture_write(fixture_keep(f, store_record_path(f->store, fixture_key(f, "other"))), text);
  g_assert_cmpstr(ids(f, "other"), ==, "");
  g_assert_cmpint(truncate(path, (off_t)size / 2), ==, 0);
  g_assert_cmpstr(ids(f, "op"), ==, "");
  fixture_publish(f, "op", "b", "code");
  g_assert_cmpstr(ids(f, "op"), ==, "b");
}

FIXTURE_TEST(a_damaged_blob_is_a_miss_until_added_again) {
  const char *path = fixture_publish(f, "op", "a", "code");
  const char *name = strrchr(path, '/') + 1;
  const char *const damage[] = {"cod", "mode", ""};
  for (size_t i = 0; i < G_N_ELEMENTS(damage); i++) {
    fixture_write(path, damage[i]);
    g_assert_null(store_blob(f->store, name));
    g_assert_cmpstr(fixture_publish(f, "op", "a", "code"), ==, path);
  }
  g_assert_null(store_blob(f->store, NULL));
  g_assert_null(store_blob(f->store, fixture_keep(f, g_strconcat(name, "/../", name, NULL))));
}

FIXTURE_TEST(an_intact_blob_keeps_its_inode) {
  const char *path = fixture_publish(f, "op", "a", "code");
  g_auto(Descriptor) loaded = open(path, O_RDONLY);
  fixture_age(path, 1000);
  fixture_publish(f, "again", "a", "code");
  struct stat info;
  g_assert_cmpint(fstat(loaded, &info), ==, 0);
  g_assert_cmpint(info.st_nlink, ==, 1);
  g_assert_cmpint(info.st_mtime, >, disk_now() - 500);
}

FIXTURE_TEST(a_full_disk_publishes_nothing) {
  struct rlimit before;
  getrlimit(RLIMIT_FSIZE, &before);
  (void)signal(SIGXFSZ, SIG_IGN);
  g_autoptr(json_t) record = record_new(fixture_key(f, "op"), "library", "op");
  g_autoptr(GError) error = NULL;
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
  char *blob = store_add_bytes(f->store, "too long", 8, ".so", &error);
  gboolean published = store_publish(f->store, record, NULL);
  setrlimit(RLIMIT_FSIZE, &before);
  g_assert_null(blob);
  g_assert_false(published);
  g_assert_nonnull(strstr(fault_fix(error), "ulimit -f"));
  g_autoptr(Inventory) inventory = inventory_take(f->store, NULL);
  g_assert_cmpuint(inventory->entries->len, ==, 0);
}

FIXTURE_TEST(a_killed_writer_leaves_no_partial_entry) {
  g_autoptr(GRand) dice = g_rand_new_with_seed(5);
  for (int round = 0; round < 40; round++) {
    int ready[2];
    g_assert_cmpint(pipe(ready), ==, 0);
    pid_t child = fork();
    for (int i = 0; child == 0 && i < 10000; i++) {
      char *contents = g_strdup_printf("%d %d %100000d", round, i, 0);
      fixture_publish(f, "op", (char[]){'a' + i % 8, 0}, contents);
      if (i == 0) close(ready[1]);
    }
    if (child == 0) _exit(0);
    close(ready[1]);
    g_assert_cmpint(read(ready[0], &(char){0}, 1), ==, 0);
    close(ready[0]);
    g_usleep(g_rand_int_range(dice, 0, 4000));
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    g_autoptr(json_t) all = local_cache_record(&f->cache, fixture_key(f, "op"));
    g_autoptr(json_t) whole = local_cache_complete_record(&f->cache, fixture_key(f, "op"));
    g_assert_true(json_equal(all, whole));
  }
  g_autoptr(Strings) damaged = strings_new();
  g_assert_cmpuint(maintenance_verify(f->store, damaged).removed, ==, 0);
  maintenance_collect(f->store, G_MAXINT64);
  g_autoptr(Strings) left = disk_list(fixture_path(f, "cache/v1/staging"));
  g_assert_cmpuint(left->len, ==, 0);
}

FIXTURE_TEST(folders_are_repaired_and_stay_inside) {
  g_autoptr(json_t) files = wire_object("a/b.h", "text", "nvcc", "#!/bin/sh\n", "e", "", NULL);
  const char *folder = fixture_keep(f, store_folder(f->store, files, NULL));
  const char *header = fixture_keep(f, g_build_filename(folder, "a/b.h", NULL));
  struct stat first;
  struct stat again;
  g_assert_cmpint(stat(header, &first), ==, 0);
  g_assert_cmpint(access(fixture_keep(f, g_build_filename(folder, "nvcc", NULL)), X_OK), ==, 0);
  fixture_write(header, "test");
  g_assert_cmpstr(fixture_keep(f, store_folder(f->store, files, NULL)), ==, folder);
  g_assert_cmpstr(fixture_keep(f, disk_read(header, 100, NULL)), ==, "text");
  g_assert_cmpint(stat(header, &again), ==, 0);
  g_assert_cmpint(again.st_mtime, ==, first.st_mtime);
  wire_put(files, "a/../../x", "out");
  g_assert_null(store_folder(f->store, files, NULL));
}

FIXTURE_TEST(sizes_parse) {
  g_assert_cmpint(settings_parse_size("500M"), ==, 500 << 20);
  g_assert_cmpint(settings_parse_size("1.5 GiB"), ==, 3 << 29);
  g_assert_cmpint(settings_parse_size("2kb"), ==, 2048);
  g_assert_cmpint(settings_parse_size("77"), ==, 77);
  const char *const wrong[] = {"", "M", "-1G", "5X", "5 GG", "nan", "1e99"};
  for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
    g_assert_cmpint(settings_parse_size(wrong[i]), ==, -1);
}

FIXTURE_TEST(the_environment_beats_the_file) {
  const char *file = fixture_path(f, ".config/opkiln/config.ini");
  fixture_write(file, "[cache]\nmax_size = 1M\n[remote]\nurl = shelf\ntrusted_keys = a:~/b\n");
  char *env[] = {fixture_keep(f, g_strconcat("HOME=", f->folder, NULL)), "OPKILN_MAX_SIZE=2M",
                 "OPKILN_CACHE_DIR=here", NULL};
  g_autoptr(Settings) settings = settings_load(env, "/work", NULL);
  g_assert_cmpint(settings->max_size, ==, 2 << 20);
  g_assert_cmpstr(settings->folder, ==, "/work/here");
  g_assert_cmpstr(settings->remote, ==, fixture_path(f, ".config/opkiln/shelf"));
  g_assert_cmpstr(settings->trusted_keys->pdata[1], ==, fixture_path(f, "b"));

  fixture_write(
      file, "\xEF\xBB\xBF# mine\r\n[remote]\r\n\r\n  user=a\r\nuser = b = c \r\ntoken =\r\n; end");
  g_autoptr(Settings) saved_on_windows = settings_load(env, "/", NULL);
  g_assert_cmpstr(saved_on_windows->user, ==, "b = c");
  g_assert_null(saved_on_windows->token);

  const char *const wrong[] = {"[remote]\npassword hunter2\n", "[remote]\npasword = hunter2\n",
                               "[remote]\nhunter2==\n",        "[hunter2]\nurl = x\n",
                               "\nuser = hunter2\n",           "[cache]\nuser = hunter2\n"};
  for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
    fixture_write(file, wrong[i]);
    g_autoptr(GError) error = NULL;
    g_assert_null(settings_load(env, "/", &error));
    g_assert_true(
        g_str_has_prefix(error->message, fixture_keep(f, g_strconcat(file, ":2:", NULL))));
    g_assert_null(strstr(error->message, "hunter2"));
    g_assert_null(strstr(fault_fix(error), "hunter2"));
  }
}

FIXTURE_TEST(a_folder_that_others_can_write_is_refused) {
  fixture_publish(f, "op", "a", "code");
  g_autoptr(Settings) settings = fixture_settings(
      fixture_keep(f, g_strconcat("OPKILN_CACHE_DIR=", f->store->folder, NULL)), NULL);
  const char *const parts[] = {"cache", "cache/v1", "cache/v1/blobs", "cache/v1/records"};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    LocalCache cache = {0};
    g_autoptr(GError) error = NULL;
    chmod(fixture_path(f, parts[i]), 01777);
    g_assert_false(local_cache_open(&cache, settings, &error));
    g_assert_nonnull(strstr(fault_fix(error), "chmod"));
    chmod(fixture_path(f, parts[i]), 0755);
    g_assert_true(local_cache_open(&cache, settings, NULL));
    local_cache_clear(&cache);
  }
  if (chown(settings->folder, 12345, -1) == 0)
    g_assert_false(local_cache_open(&(LocalCache){0}, settings, NULL));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  FIXTURE_ADD(digests_are_sha256);
  FIXTURE_ADD(an_edit_that_keeps_size_and_mtime_is_seen);
  FIXTURE_ADD(variants_are_newest_first_and_bounded);
  FIXTURE_ADD(any_cut_or_flip_of_a_record_is_a_miss);
  FIXTURE_ADD(a_damaged_blob_is_a_miss_until_added_again);
  FIXTURE_ADD(an_intact_blob_keeps_its_inode);
  FIXTURE_ADD(a_full_disk_publishes_nothing);
  FIXTURE_ADD(a_killed_writer_leaves_no_partial_entry);
  FIXTURE_ADD(folders_are_repaired_and_stay_inside);
  FIXTURE_ADD(sizes_parse);
  FIXTURE_ADD(the_environment_beats_the_file);
  FIXTURE_ADD(a_folder_that_others_can_write_is_refused);
  return g_test_run();
}
