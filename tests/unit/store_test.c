// Records, blobs, folders, settings and the choice of a cache folder.
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "cache/upkeep.h"
#include "tests/unit/scratch_store.h"

static char *ids(Scratch *s, const char *name) {
  g_autoptr(json_t) record = site_record(&s->site, scratch_key(s, name));
  GString *text = g_string_new(NULL);
  size_t i;
  json_t *variant;
  json_array_foreach (json_object_get(record, "variants"), i, variant)
    g_string_append(text, wire_text(variant, "id"));
  return scratch_keep(s, g_string_free(text, FALSE));
}

SCRATCH_TEST(digests_are_sha256) {
  g_assert_cmpstr(scratch_key(s, "abc"), ==,
                  "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  g_assert_cmpint(mkfifo(scratch_path(s, "fifo"), 0600), ==, 0);
  g_assert_null(digest_file(scratch_path(s, "fifo")));
  g_assert_null(digest_file(s->folder));
  g_assert_cmpstr(scratch_keep(s, digest_stamp(scratch_path(s, "none"))), ==, "absent");
}

SCRATCH_TEST(an_edit_that_keeps_size_and_mtime_is_seen) {
  const char *path = scratch_path(s, "a.h");
  scratch_write(path, "one");
  struct timespec date = {.tv_sec = 1000000000};
  g_assert_cmpint(utimensat(AT_FDCWD, path, (struct timespec[]){date, date}, 0), ==, 0);
  g_assert_null(digest_stamp(path));
  while (!scratch_keep(s, digest_stamp(path))) g_usleep(50000);
  g_assert_cmpstr(scratch_keep(s, digest_file(path)), ==, scratch_key(s, "one"));
  const char *const edits[] = {"two", "six", "ten"};
  for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
    scratch_write(path, edits[i]);
    g_assert_cmpint(utimensat(AT_FDCWD, path, (struct timespec[]){date, date}, 0), ==, 0);
    g_assert_cmpstr(scratch_keep(s, digest_file(path)), ==, scratch_key(s, edits[i]));
  }
}

SCRATCH_TEST(variants_are_newest_first_and_bounded) {
  for (const char *id = "abcdefghijd"; *id; id++) scratch_publish(s, "op", (char[]){*id, 0}, id);
  g_assert_cmpstr(ids(s, "op"), ==, "djihgfec");
  g_autoptr(json_t) header = record_new(scratch_key(s, "header"), "header", NULL);
  for (const char *id = "abc"; *id; id++) {
    g_autoptr(json_t) variant = wire_object("id", id, NULL);
    record_add(header, variant);
  }
  g_assert_cmpuint(json_array_size(json_object_get(header, "variants")), ==, 2);
}

SCRATCH_TEST(any_cut_or_flip_of_a_record_is_a_miss) {
  scratch_publish(s, "op", "a", "code");
  const char *path = scratch_keep(s, store_record_path(s->store, scratch_key(s, "op")));
  size_t size;
  g_autofree char *text = disk_read(path, RECORD_MAX_BYTES, &size);
  for (size_t i = 0; i < size; i++) {
    g_assert_null(record_decode(text, i));
    text[i] ^= 1;
    g_assert_null(record_decode(text, size));
    text[i] ^= 1;
  }
  scratch_write(scratch_keep(s, store_record_path(s->store, scratch_key(s, "other"))), text);
  g_assert_cmpstr(ids(s, "other"), ==, "");
  g_assert_cmpint(truncate(path, (off_t)size / 2), ==, 0);
  g_assert_cmpstr(ids(s, "op"), ==, "");
  scratch_publish(s, "op", "b", "code");
  g_assert_cmpstr(ids(s, "op"), ==, "b");
}

SCRATCH_TEST(a_damaged_blob_is_a_miss_until_added_again) {
  const char *path = scratch_publish(s, "op", "a", "code");
  const char *name = strrchr(path, '/') + 1;
  const char *const damage[] = {"cod", "mode", ""};
  for (size_t i = 0; i < G_N_ELEMENTS(damage); i++) {
    scratch_write(path, damage[i]);
    g_assert_null(store_blob(s->store, name));
    g_assert_cmpstr(scratch_publish(s, "op", "a", "code"), ==, path);
  }
  g_assert_null(store_blob(s->store, NULL));
  g_assert_null(store_blob(s->store, scratch_keep(s, g_strconcat(name, "/../", name, NULL))));
}

SCRATCH_TEST(a_sound_blob_keeps_its_inode) {
  const char *path = scratch_publish(s, "op", "a", "code");
  g_auto(Descriptor) loaded = open(path, O_RDONLY);
  scratch_age(path, 1000);
  scratch_publish(s, "again", "a", "code");
  struct stat info;
  g_assert_cmpint(fstat(loaded, &info), ==, 0);
  g_assert_cmpint(info.st_nlink, ==, 1);
  g_assert_cmpint(info.st_mtime, >, disk_now() - 500);
}

SCRATCH_TEST(a_full_disk_publishes_nothing) {
  struct rlimit before;
  getrlimit(RLIMIT_FSIZE, &before);
  (void)signal(SIGXFSZ, SIG_IGN);
  g_autoptr(json_t) record = record_new(scratch_key(s, "op"), "library", "op");
  g_autoptr(GError) error = NULL;
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
  char *blob = store_add_bytes(s->store, "too long", 8, ".so", &error);
  gboolean published = store_publish(s->store, record, NULL);
  setrlimit(RLIMIT_FSIZE, &before);
  g_assert_null(blob);
  g_assert_false(published);
  g_assert_nonnull(strstr(fault_fix(error), "opkiln cache gc"));
  g_autoptr(Survey) survey = survey_take(s->store, NULL);
  g_assert_cmpuint(survey->entries->len, ==, 0);
}

SCRATCH_TEST(a_killed_writer_leaves_no_partial_entry) {
  g_autoptr(GRand) dice = g_rand_new_with_seed(5);
  for (int round = 0; round < 40; round++) {
    int ready[2];
    g_assert_cmpint(pipe(ready), ==, 0);
    pid_t child = fork();
    for (int i = 0; child == 0 && i < 10000; i++) {
      char *contents = g_strdup_printf("%d %d %100000d", round, i, 0);
      scratch_publish(s, "op", (char[]){'a' + i % 8, 0}, contents);
      if (i == 0) close(ready[1]);
    }
    if (child == 0) _exit(0);
    close(ready[1]);
    g_assert_cmpint(read(ready[0], &(char){0}, 1), ==, 0);
    close(ready[0]);
    g_usleep(g_rand_int_range(dice, 0, 4000));
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    g_autoptr(json_t) all = site_record(&s->site, scratch_key(s, "op"));
    g_autoptr(json_t) whole = site_whole_record(&s->site, scratch_key(s, "op"));
    g_assert_true(json_equal(all, whole));
  }
  g_autoptr(Strings) damaged = strings_new();
  g_assert_cmpuint(upkeep_verify(s->store, damaged).removed, ==, 0);
  upkeep_collect(s->store, G_MAXINT64);
  g_autoptr(Strings) left = disk_list(scratch_path(s, "cache/v1/staging"));
  g_assert_cmpuint(left->len, ==, 0);
}

SCRATCH_TEST(folders_are_repaired_and_stay_inside) {
  g_autoptr(json_t) files = wire_object("a/b.h", "text", "nvcc", "#!/bin/sh\n", "e", "", NULL);
  const char *folder = scratch_keep(s, store_folder(s->store, files, NULL));
  const char *header = scratch_keep(s, g_build_filename(folder, "a/b.h", NULL));
  struct stat first;
  struct stat again;
  g_assert_cmpint(stat(header, &first), ==, 0);
  g_assert_cmpint(access(scratch_keep(s, g_build_filename(folder, "nvcc", NULL)), X_OK), ==, 0);
  scratch_write(header, "test");
  g_assert_cmpstr(scratch_keep(s, store_folder(s->store, files, NULL)), ==, folder);
  g_assert_cmpstr(scratch_keep(s, disk_read(header, 100, NULL)), ==, "text");
  g_assert_cmpint(stat(header, &again), ==, 0);
  g_assert_cmpint(again.st_mtime, ==, first.st_mtime);
  wire_put(files, "a/../../x", "out");
  g_assert_null(store_folder(s->store, files, NULL));
}

SCRATCH_TEST(sizes_parse) {
  g_assert_cmpint(settings_parse_size("500M"), ==, 500 << 20);
  g_assert_cmpint(settings_parse_size("1.5 GiB"), ==, 3 << 29);
  g_assert_cmpint(settings_parse_size("2kb"), ==, 2048);
  g_assert_cmpint(settings_parse_size("77"), ==, 77);
  const char *const wrong[] = {"", "M", "-1G", "5X", "5 GG", "nan", "1e99"};
  for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
    g_assert_cmpint(settings_parse_size(wrong[i]), ==, -1);
}

SCRATCH_TEST(the_environment_beats_the_file) {
  const char *file = scratch_path(s, ".config/opkiln/config.ini");
  scratch_write(file, "[cache]\nmax_size = 1M\n[remote]\nurl = shelf\ntrusted_keys = a:~/b\n");
  char *env[] = {scratch_keep(s, g_strconcat("HOME=", s->folder, NULL)), "OPKILN_MAX_SIZE=2M",
                 "OPKILN_CACHE_DIR=here", NULL};
  g_autoptr(Settings) settings = settings_load(env, "/work", NULL);
  g_assert_cmpint(settings->max_size, ==, 2 << 20);
  g_assert_cmpstr(settings->folder, ==, "/work/here");
  g_assert_cmpstr(settings->remote, ==, scratch_path(s, ".config/opkiln/shelf"));
  g_assert_cmpstr(settings->trusted_keys->pdata[1], ==, scratch_path(s, "b"));

  const char *const wrong[] = {"[remote]\npassword hunter2\n", "[remote]\npasword = hunter2\n"};
  for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
    scratch_write(file, wrong[i]);
    g_autoptr(GError) error = NULL;
    g_assert_null(settings_load(env, "/", &error));
    g_assert_nonnull(strstr(error->message, file));
    g_assert_null(strstr(error->message, "hunter2"));
    g_assert_null(strstr(fault_fix(error), "hunter2"));
  }
}

SCRATCH_TEST(a_folder_that_others_can_write_is_refused) {
  scratch_publish(s, "op", "a", "code");
  Settings settings = {.folder = s->store->folder};
  const char *const parts[] = {"cache", "cache/v1", "cache/v1/blobs", "cache/v1/records"};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    Site site = {0};
    g_autoptr(GError) error = NULL;
    chmod(scratch_path(s, parts[i]), 01777);
    g_assert_false(site_open(&site, &settings, &error));
    g_assert_nonnull(strstr(fault_fix(error), "chmod"));
    chmod(scratch_path(s, parts[i]), 0755);
    g_assert_true(site_open(&site, &settings, NULL));
    site_clear(&site);
  }
  if (chown(settings.folder, 12345, -1) == 0)
    g_assert_false(site_open(&(Site){0}, &settings, NULL));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  SCRATCH_ADD(digests_are_sha256);
  SCRATCH_ADD(an_edit_that_keeps_size_and_mtime_is_seen);
  SCRATCH_ADD(variants_are_newest_first_and_bounded);
  SCRATCH_ADD(any_cut_or_flip_of_a_record_is_a_miss);
  SCRATCH_ADD(a_damaged_blob_is_a_miss_until_added_again);
  SCRATCH_ADD(a_sound_blob_keeps_its_inode);
  SCRATCH_ADD(a_full_disk_publishes_nothing);
  SCRATCH_ADD(a_killed_writer_leaves_no_partial_entry);
  SCRATCH_ADD(folders_are_repaired_and_stay_inside);
  SCRATCH_ADD(sizes_parse);
  SCRATCH_ADD(the_environment_beats_the_file);
  SCRATCH_ADD(a_folder_that_others_can_write_is_refused);
  return g_test_run();
}
