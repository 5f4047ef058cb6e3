#include "daemon/slots.h"

#include <ftw.h>
#include <stdio.h>

#include "base/text.h"

#define MACHINE_BYTES (64LL << 30)

typedef struct {
  const char *name;        // of the test
  const char *membership;  // the text of /proc/self/cgroup
  const char *files;       // path=text, separated by commas
  int slots;               // expected, out of 16
  gint64 memory;           // the expected limit in bytes, or 0 for none
} Case;

static const Case kCases[] = {
    {"/slots/no-limits", "0::/job\n", "job/cpu.max=max 100000,job/memory.max=max", 16},
    {"/slots/no-cgroups", NULL, "", 16},
    {"/slots/cpu-rounds-up", "0::/job\n", "job/cpu.max=250000 100000", 3},
    {"/slots/memory-of-an-ancestor", "0::/job/step\n",
     "job/memory.max=4294967296,job/step/memory.max=max", 2, 4294967296},
    {"/slots/at-least-one", "0::/\n", "memory.max=100000000", 1, 100000000},
    {"/slots/processes", "0::/job\n", "job/pids.max=64", 4},
    {"/slots/version-1-cpu", "2:cpu,cpuacct:/job\n1:memory:/job\n",
     "cpu/job/cpu.cfs_quota_us=200000,cpu/job/cpu.cfs_period_us=50000,"
     "memory/job/memory.limit_in_bytes=9223372036854771712",
     4},
    {"/slots/version-1-in-a-container", "2:cpu:/hidden\n1:memory:/hidden\n",
     "cpu/cpu.cfs_quota_us=-1,memory/memory.limit_in_bytes=8589934592", 5, 8589934592},
};

static int remove_entry(const char *path, const struct stat *info G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
  return remove(path);
}

static void test_case(const void *data) {
  const Case *row = data;
  g_autofree char *mount = g_dir_make_tmp(NULL, NULL);
  g_autoptr(Strings) files = strings_split(row->files, ",");
  EACH (const char, file, files) {
    g_auto(GStrv) parts = g_strsplit(file, "=", 2);
    g_autofree char *path = g_build_filename(mount, parts[0], NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_assert_true(g_file_set_contents(path, parts[1], -1, NULL));
  }
  g_assert_cmpint(slots_within_cgroups(16, row->membership, mount), ==, row->slots);
  g_assert_cmpint(slots_memory_within_cgroups(MACHINE_BYTES, row->membership, mount), ==,
                  row->memory ? row->memory : MACHINE_BYTES);
  nftw(mount, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(kCases); i++)
    g_test_add_data_func(kCases[i].name, &kCases[i], test_case);
  return g_test_run();
}
