#include "cache/scratch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cache/digest.h"
#include "cache/disk.h"

#define HOST_LENGTH 12
// How long a folder may lie untouched: that of a process which cannot be asked, and that of a
// process id which still answers but may have been given to another program.
#define FOREIGN_IDLE_SECONDS (3 * 3600)
#define LOCAL_IDLE_SECONDS (24 * 3600)

// Equal for two processes only if they mean the same by a process id.
static char *host_tag(void) {
  g_autofree char *boot = NULL;
  (void)g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
  g_autofree char *space = g_file_read_link("/proc/self/ns/pid", NULL);
  g_autofree char *facts = g_strconcat(g_get_host_name(), boot ? boot : "", space, NULL);
  char *tag = digest_bytes(facts, strlen(facts));
  tag[HOST_LENGTH] = '\0';
  return tag;
}

char *scratch_create(const char *root, GError **error) {
  g_autofree char *parent = g_build_filename(root, "staging", NULL);
  g_autofree char *host = host_tag();
  g_autofree char *path =
      g_strdup_printf("%s/%s-%d-%ld-XXXXXX", parent, host, getpid(), disk_now());
  if (g_mkdir_with_parents(parent, 0755) == 0 && g_mkdtemp(path)) return g_steal_pointer(&path);
  files_cache_fault(error, parent);
  return NULL;
}

// In a container without an init, a killed daemon stays a zombie.
static gboolean process_runs(int pid) {
  if (kill(pid, 0) < 0 && errno == ESRCH) return FALSE;
  g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
  g_autofree char *status = NULL;
  const char *name_end =
      g_file_get_contents(path, &status, NULL, NULL) ? strrchr(status, ')') : NULL;
  return !name_end || !g_str_has_prefix(name_end, ") Z");
}

ScratchUsage scratch_scan(const char *root, const char *own, gboolean remove_abandoned) {
  ScratchUsage found = {.oldest = G_MAXINT64};
  g_autofree char *parent = g_build_filename(root, "staging", NULL);
  g_autofree char *host = host_tag();
  g_autoptr(Strings) names = disk_list(parent);
  EACH (const char, name, names) {
    g_autofree char *path = g_build_filename(parent, name, NULL);
    g_autoptr(Strings) fields = strings_split(name, "-");
    gint64 pid;
    gint64 created;
    struct stat info;
    if (fields->len != 4 || strlen(fields->pdata[0]) != HOST_LENGTH ||
        !g_ascii_string_to_signed(fields->pdata[1], 10, 1, G_MAXINT, &pid, NULL) ||
        !g_ascii_string_to_signed(fields->pdata[2], 10, 0, G_MAXINT64, &created, NULL) ||
        g_strcmp0(path, own) == 0 || lstat(path, &info) < 0)
      continue;
    gint64 idle = disk_now() - info.st_mtime;
    gboolean live = g_str_equal(fields->pdata[0], host)
                        ? idle < LOCAL_IDLE_SECONDS && process_runs((int)pid)
                        : idle < FOREIGN_IDLE_SECONDS;
    if (live) found.oldest = MIN(found.oldest, created);
    if (!live && remove_abandoned) disk_remove(path);
    found.usage += disk_tree_usage(path);
  }
  return found;
}
