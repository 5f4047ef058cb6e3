#include "daemon/slots.h"

#include <sched.h>
#include <unistd.h>

#include "base/files.h"

#define CGROUP_MOUNT "/sys/fs/cgroup"
#define JOB_BYTES (1536LL << 20)
// A supervisor, a wrapper, a driver, a compiler and its threads, and the daemon's own threads.
#define JOB_TASKS 16

static const struct {
  const char *controller;   // as in /proc/self/cgroup; empty for version 2
  const char *file;         // holds the limit
  gint64 per_job;           // 0 where the limit is a share of a period
  const char *period_file;  // NULL where the period follows the limit in its file
} kLimits[] = {
    {.controller = "", .file = "cpu.max"},
    {.controller = "", .file = "memory.max", .per_job = JOB_BYTES},
    {.controller = "", .file = "memory.high", .per_job = JOB_BYTES},
    {.controller = "", .file = "pids.max", .per_job = JOB_TASKS},
    {.controller = "cpu", .file = "cpu.cfs_quota_us", .period_file = "cpu.cfs_period_us"},
    {.controller = "memory", .file = "memory.limit_in_bytes", .per_job = JOB_BYTES},
    {.controller = "pids", .file = "pids.max", .per_job = JOB_TASKS},
};

// 0 for "max" and for a file that is not there.
static gint64 read_number(const char *folder, const char *name, guint field) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *text = files_read(path, NULL, NULL);
  g_autoptr(Strings) fields = strings_split(text, " \n");
  return field < fields->len ? g_ascii_strtoll(fields->pdata[field], NULL, 10) : 0;
}

static gint64 jobs_allowed(const char *folder, size_t row) {
  gint64 limit = read_number(folder, kLimits[row].file, 0);
  if (limit <= 0) return G_MAXINT;
  if (kLimits[row].per_job) return limit / kLimits[row].per_job;
  gint64 period = kLimits[row].period_file ? read_number(folder, kLimits[row].period_file, 0)
                                           : read_number(folder, kLimits[row].file, 1);
  return period > 0 ? (limit + period - 1) / period : G_MAXINT;
}

static gint64 bytes_allowed(const char *folder, size_t row) {
  gint64 limit = kLimits[row].per_job == JOB_BYTES ? read_number(folder, kLimits[row].file, 0) : 0;
  return limit > 0 ? limit : G_MAXINT64;
}

// The least of `least` and of what `allowed` gives for each limit of each cgroup and ancestor.
static gint64 least_in_cgroups(gint64 least, gint64 (*allowed)(const char *folder, size_t row),
                               const char *membership, const char *mount) {
  g_autoptr(Strings) lines = strings_split(membership, "\n");
  EACH (const char, line, lines) {
    g_auto(GStrv) fields = g_strsplit(line, ":", 3);
    if (g_strv_length(fields) < 3) continue;
    g_autoptr(Strings) controllers = strings_split(fields[1], ",");
    if (!controllers->len) strings_add(controllers, "");
    g_autoptr(Strings) levels = strings_split(fields[2], "/");
    g_ptr_array_insert(levels, 0, g_strdup(""));
    for (size_t row = 0; row < G_N_ELEMENTS(kLimits); row++) {
      if (!strings_has(controllers, kLimits[row].controller)) continue;
      g_autoptr(GString) folder = g_string_new(NULL);
      g_string_printf(folder, "%s/%s", mount, kLimits[row].controller);
      EACH (const char, level, levels) {
        g_string_append_printf(folder, "/%s", level);
        gint64 here = allowed(folder->str, row);
        least = MIN(least, here);
      }
    }
  }
  return least;
}

int slots_within_cgroups(int most, const char *membership, const char *mount) {
  gint64 jobs = least_in_cgroups(most, jobs_allowed, membership, mount);
  return (int)MAX(jobs, 1);
}

gint64 slots_memory_within_cgroups(gint64 most, const char *membership, const char *mount) {
  return least_in_cgroups(most, bytes_allowed, membership, mount);
}

static gint64 machine_memory(void) {
  return (gint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

gint64 slots_memory(void) {
  g_autofree char *membership = files_read("/proc/self/cgroup", NULL, NULL);
  return slots_memory_within_cgroups(machine_memory(), membership, CGROUP_MOUNT);
}

int slots_count(void) {
  cpu_set_t allowed;
  gint64 processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                          ? CPU_COUNT(&allowed)
                          : sysconf(_SC_NPROCESSORS_ONLN);
  gint64 by_memory = machine_memory() / JOB_BYTES;
  g_autofree char *membership = files_read("/proc/self/cgroup", NULL, NULL);
  return slots_within_cgroups((int)MIN(processors, by_memory), membership, CGROUP_MOUNT);
}
