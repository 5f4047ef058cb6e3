#include "daemon/held_worker.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/endpoint.h"
#include "base/self.h"

static struct {
  char *path;        // beside the daemon
  int fd;            // -1 while it is missing
  struct stat file;  // as it was when opened
} worker;

static void try_open(void) {
  worker.fd = open(worker.path, O_PATH | O_CLOEXEC);
  (void)fstat(worker.fd, &worker.file);
}

void held_worker_open(void) {
  worker.path = endpoint_sibling("opkiln-worker");
  try_open();
}

const char *held_worker_path(void) { return worker.path; }

char *held_worker_file(void) {
  if (worker.fd < 0 && self_is_replaced()) return NULL;
  if (worker.fd < 0) try_open();
  struct stat now;
  if (fstat(worker.fd, &now) < 0) return g_strdup(worker.path);
  if (now.st_size != worker.file.st_size || now.st_mtim.tv_sec != worker.file.st_mtim.tv_sec ||
      now.st_mtim.tv_nsec != worker.file.st_mtim.tv_nsec)
    return NULL;
  return g_strdup_printf("/proc/self/fd/%d", worker.fd);
}
