#include "base/self.h"

#include <sys/stat.h>

#define SELF "/proc/self/exe"

static void *read_path(void *unused G_GNUC_UNUSED) { return g_file_read_link(SELF, NULL); }

const char *self_path(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, read_path, NULL);
}

gboolean self_is_replaced(void) {
  struct stat running, installed;
  if (!self_path() || stat(SELF, &running) < 0) return FALSE;
  return stat(self_path(), &installed) < 0 || installed.st_dev != running.st_dev ||
         installed.st_ino != running.st_ino;
}
