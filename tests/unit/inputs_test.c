// Each change must be seen at once, even when the check no longer looks at the files.
#include "cache/inputs.h"

#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/mount.h>

#include "cache/watch.h"
#include "tests/unit/scratch_store.h"

static gboolean has_own_mounts;

static gboolean holds(Scratch *s, Strings *changed) {
  const char *text = scratch_key(s, "text");
  g_autoptr(json_t) list =
      wire_object("$TF/include/a.h", text, "$TF/include/linked.h", text, "$TF/include/absent.h",
                  NULL, "$TF/include/no/such/folder.h", NULL, "$TF/include/dangling.h", NULL,
                  "$TF/include/a.h/below", NULL, "$ELSEWHERE/b.h", text, NULL);
  g_autofree char *listing = wire_dump(list);
  g_autofree char *blob = store_add_bytes(s->store, listing, strlen(listing), ".json", NULL);
  g_autoptr(json_t) roots = wire_object("TF", scratch_path(s, "env/tf"), NULL);
  return inputs_hold(&s->site, blob, roots, changed);
}

static void make_link(Scratch *s, const char *target, const char *relative) {
  g_assert_cmpint(symlink(target, scratch_path(s, "new-link")), ==, 0);
  g_assert_cmpint(rename(scratch_path(s, "new-link"), scratch_path(s, relative)), ==, 0);
}

static void move(Scratch *s, const char *from, const char *to) {
  g_assert_cmpint(rename(scratch_path(s, from), scratch_path(s, to)), ==, 0);
}

static gboolean holds_without_looking(Scratch *s) {
  for (int i = 0; i < 8; i++) {
    guint64 before = inputs_examined();
    g_assert_true(holds(s, NULL));
    if (inputs_examined() == before) return TRUE;
  }
  return FALSE;
}

static void lay_out(Scratch *s) {
  scratch_write(scratch_path(s, "real/tf/include/a.h"), "text");
  scratch_write(scratch_path(s, "packages/target.h"), "text");
  scratch_write(scratch_path(s, "other/tf/include/a.h"), "else");
  g_assert_cmpint(link(scratch_path(s, "real/tf/include/a.h"), scratch_path(s, "other/a.h")), ==,
                  0);
  make_link(s, "real", "env");
  make_link(s, scratch_path(s, "packages"), "hop");
  make_link(s, "../../../hop/./target.h", "real/tf/include/linked.h");
  make_link(s, "../../../packages/later.h", "real/tf/include/dangling.h");
}

// Files are read again for as long as they are new, so all trees are made first and age together.
static Scratch trees[15];

static void watched_set_up(Scratch *s, G_GNUC_UNUSED const void *data) {
  static size_t taken;
  g_assert_cmpuint(taken, <, G_N_ELEMENTS(trees));
  *s = trees[taken];
  trees[taken++].folder = NULL;
  while (!scratch_keep(s, digest_stamp(scratch_path(s, "real/tf/include")))) g_usleep(50000);
  if (watch_path(s->folder) != WATCH_NONE) g_assert_true(holds_without_looking(s));
}

#define WATCHED_ADD(name) \
  g_test_add("/" #name, Scratch, NULL, watched_set_up, name, scratch_tear_down)

static void expect_change(Scratch *s, const char *name) {
  g_assert_false(holds(s, NULL));
  g_autoptr(Strings) changed = strings_new();
  for (int i = 0; i < 5; i++) g_assert_false(holds(s, changed));
  const char *path = scratch_keep(s, g_build_filename(s->folder, "env/tf/include", name, NULL));
  g_assert_true(strings_has(changed, path));
}

static const struct {
  const char *name, *written, *changed;
} kWrites[] = {
    {"/write/in_place", "real/tf/include/a.h", "a.h"},
    {"/write/through_another_hard_link", "other/a.h", "a.h"},
    {"/write/to_a_links_target", "packages/target.h", "linked.h"},
    {"/write/a_shadowing_header", "real/tf/include/absent.h", "absent.h"},
    {"/write/in_new_folders", "real/tf/include/no/such/folder.h", "no/such/folder.h"},
    {"/write/a_dangling_links_target", "packages/later.h", "dangling.h"},
};

static void test_write(Scratch *s, const void *row) {
  scratch_write(scratch_path(s, kWrites[GPOINTER_TO_SIZE(row)].written), "edit");
  expect_change(s, kWrites[GPOINTER_TO_SIZE(row)].changed);
}

SCRATCH_TEST(a_save_by_rename) {
  move(s, "other/tf/include/a.h", "real/tf/include/a.h");
  expect_change(s, "a.h");
  scratch_write(scratch_path(s, "real/tf/include/a.h"), "text");
  for (int i = 0; i < 5; i++) g_assert_true(holds(s, NULL));
  scratch_write(scratch_path(s, "real/tf/include/a.h"), "edit");
  expect_change(s, "a.h");
}

SCRATCH_TEST(a_deleted_file) {
  g_assert_cmpint(unlink(scratch_path(s, "packages/target.h")), ==, 0);
  expect_change(s, "linked.h");
}

SCRATCH_TEST(a_replaced_ancestor) {
  move(s, "real", "was-real");
  move(s, "other", "real");
  expect_change(s, "a.h");
}

SCRATCH_TEST(a_link_above_the_root) {
  make_link(s, "other", "env");
  expect_change(s, "a.h");
}

SCRATCH_TEST(a_link_inside_a_link) {
  make_link(s, "hop", "hop");
  expect_change(s, "linked.h");
}

SCRATCH_TEST(a_write_through_a_mapping) {
  int fd = open(scratch_path(s, "other/a.h"), O_RDWR);
  char *bytes = mmap(NULL, 4, PROT_WRITE, MAP_SHARED, fd, 0);
  close(fd);
  bytes[0] = 'n';
  expect_change(s, "a.h");
  munmap(bytes, 4);
}

SCRATCH_TEST(a_mount) {
  if (!has_own_mounts) {
    g_test_skip("this user cannot make a mount namespace");
    return;
  }
  g_assert_cmpint(mount(scratch_path(s, "other"), scratch_path(s, "real"), "", MS_BIND, NULL), ==,
                  0);
  expect_change(s, "a.h");
  g_assert_cmpint(umount(scratch_path(s, "real")), ==, 0);
}

SCRATCH_TEST(a_change_lost_in_an_overflow) {
  const char *names[] = {scratch_path(s, "noise"), scratch_path(s, "din")};
  scratch_write(names[0], "");
  for (int i = 0; i < 10000; i++) g_assert_cmpint(rename(names[i % 2], names[1 - i % 2]), ==, 0);
  scratch_write(scratch_path(s, "other/a.h"), "edit");
  expect_change(s, "a.h");
}

SCRATCH_TEST(other_files_do_not_end_the_epoch) {
  guint64 epoch = watch_now().epoch;
  scratch_write(scratch_path(s, "real/tf/include/unrelated.h"), "text");
  g_assert_cmpuint(watch_now().epoch, ==, epoch);
}

SCRATCH_TEST(other_file_systems_are_not_watched) {
  g_assert_cmpint(watch_path("/proc/self/status"), ==, WATCH_NONE);
  g_assert_cmpint(watch_path("/proc/absent"), ==, WATCH_NONE);
}

SCRATCH_TEST(a_damaged_list_does_not_hold) {
  g_autoptr(json_t) roots = json_object();
  g_assert_false(inputs_hold(&s->site, scratch_key(s, "absent"), roots, NULL));
  const char *blob = scratch_keep(s, store_add_bytes(s->store, "[1", 2, ".json", NULL));
  g_assert_false(inputs_hold(&s->site, blob, roots, NULL));
}

SCRATCH_TEST(files_past_the_limit_of_watches_are_looked_at) {
  g_autoptr(json_t) list = json_object();
  const char *text = scratch_key(s, "");
  for (int i = 0; i < 9000; i++) {
    const char *name = scratch_keep(s, g_strdup_printf("$R/%04d", i));
    scratch_write(scratch_path(s, name + 3), "");
    wire_put(list, name, text);
  }
  g_autofree char *listing = wire_dump(list);
  g_autofree char *blob = store_add_bytes(s->store, listing, strlen(listing), ".json", NULL);
  g_autoptr(json_t) roots = wire_object("R", s->folder, NULL);
  for (int i = 0; i < 4; i++) g_assert_true(inputs_hold(&s->site, blob, roots, NULL));
  scratch_write(scratch_path(s, "8999"), "edit");
  g_assert_false(inputs_hold(&s->site, blob, roots, NULL));
}

int main(int argc, char **argv) {
  has_own_mounts = unshare(CLONE_NEWNS) == 0 && mount("", "/", "", MS_REC | MS_PRIVATE, NULL) == 0;
  g_test_init(&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(kWrites); i++)
    g_test_add(kWrites[i].name, Scratch, GSIZE_TO_POINTER(i), watched_set_up, test_write,
               scratch_tear_down);
  WATCHED_ADD(a_save_by_rename);
  WATCHED_ADD(a_deleted_file);
  WATCHED_ADD(a_replaced_ancestor);
  WATCHED_ADD(a_link_above_the_root);
  WATCHED_ADD(a_link_inside_a_link);
  WATCHED_ADD(a_write_through_a_mapping);
  WATCHED_ADD(a_mount);
  WATCHED_ADD(a_change_lost_in_an_overflow);
  WATCHED_ADD(other_files_do_not_end_the_epoch);
  SCRATCH_ADD(other_file_systems_are_not_watched);
  SCRATCH_ADD(a_damaged_list_does_not_hold);
  SCRATCH_ADD(files_past_the_limit_of_watches_are_looked_at);
  for (size_t i = 0; i < G_N_ELEMENTS(trees); i++) {
    scratch_set_up(&trees[i], NULL);
    lay_out(&trees[i]);
  }
  int status = g_test_run();
  for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
    if (trees[i].folder) scratch_tear_down(&trees[i], NULL);
  return status;
}
