// Preloaded into opkilnd, this makes a call wait, and keeps every name lookup on this machine.
//
// While the file STALLS/hold-CALL exists, the first such call on a path that holds the file's text
// creates STALLS/held-CALL and waits. Only 127.0.0.1 and store.invalid resolve.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static void stall(const char *call, const char *subject) {
  const char *folder = getenv("STALLS");
  if (!folder || strcmp(program_invocation_short_name, "opkilnd") != 0) return;
  char hold[PATH_MAX], held[PATH_MAX], wanted[PATH_MAX] = "";
  (void)snprintf(hold, sizeof hold, "%s/hold-%s", folder, call);
  (void)snprintf(held, sizeof held, "%s/held-%s", folder, call);
  int fd = open(hold, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  syscall(SYS_read, fd, wanted, sizeof wanted - 1);
  close(fd);
  fd = strstr(subject, wanted) ? open(held, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
  if (fd < 0) return;
  close(fd);
  while (access(hold, F_OK) == 0) usleep(10000);
}

static void stall_on_file(const char *call, int fd) {
  char link[64], subject[PATH_MAX] = "";
  int saved = errno;
  (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  if (readlink(link, subject, sizeof subject - 1) > 0) stall(call, subject);
  errno = saved;
}

ssize_t write(int fd, const void *bytes, size_t size) {
  stall_on_file("write", fd);
  return REAL(write)(fd, bytes, size);
}

ssize_t read(int fd, void *bytes, size_t size) {
  stall_on_file("read", fd);
  return REAL(read)(fd, bytes, size);
}

int fsync(int fd) {
  stall_on_file("sync", fd);
  return REAL(fsync)(fd);
}

int fdatasync(int fd) {
  stall_on_file("sync", fd);
  return REAL(fdatasync)(fd);
}

int unlink(const char *path) {
  stall("unlink", path);
  return REAL(unlink)(path);
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **found) {
  stall("lookup", name);
  if (strcmp(name, "store.invalid") != 0 && strcmp(name, "127.0.0.1") != 0) return EAI_NONAME;
  return REAL(getaddrinfo)("127.0.0.1", service, hints, found);
}

// With deep binding, libcurl would go straight to the C library's getaddrinfo.
void *dlopen(const char *name, int flags) { return REAL(dlopen)(name, flags & ~RTLD_DEEPBIND); }
