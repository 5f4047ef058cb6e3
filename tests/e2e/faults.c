// Preloaded into opkilnd, this makes the file system fail at a chosen call.
//
//   FAULT=kill   SIGKILL for the daemon and its client, at the call numbered FAULT_AT
//   FAULT=full   every call that needs room fails, from that one on
//   FAULT=locks  no file can be locked
//   FAULT=host   the host has another name
//
// Each call that changes a file adds a byte to the file FAULT_TALLY.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static int fault_is(const char *kind) {
  const char *fault = getenv("FAULT");
  return fault && strcmp(fault, kind) == 0 && strcmp(program_invocation_short_name, "opkilnd") == 0;
}

static int call_fails(int needs_room) {
  static _Atomic long calls;
  if (!fault_is("kill") && !fault_is("full")) return 0;
  const char *at = getenv("FAULT_AT");
  const char *tally = getenv("FAULT_TALLY");
  int fd = tally ? open(tally, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
  if (fd >= 0) {
    syscall(SYS_write, fd, ".", 1);
    close(fd);
  }
  if (!at || ++calls < strtol(at, NULL, 10)) return 0;
  if (fault_is("kill")) {
    if (getenv("OPKILN_DAEMON"))
      kill(getppid(), SIGKILL);  // a private daemon is its client's child
    kill(getpid(), SIGKILL);
  }
  errno = ENOSPC;
  return needs_room;
}

static int is_file(int fd) {
  struct stat info;
  return fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
}

// A write is made in two halves, so that a fault can fall between them.
ssize_t write(int fd, const void *bytes, size_t size) {
  if (!is_file(fd)) return REAL(write)(fd, bytes, size);
  if (call_fails(1)) return -1;
  ssize_t first = REAL(write)(fd, bytes, size / 2);
  if (first < 0 || call_fails(1)) return first > 0 ? first : -1;
  ssize_t rest = REAL(write)(fd, (const char *)bytes + first, size - first);
  return rest < 0 ? rest : first + rest;
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset) {
  return call_fails(1) ? -1 : REAL(pwrite64)(fd, bytes, size, offset);
}

size_t fwrite(const void *bytes, size_t size, size_t count, FILE *file) {
  return is_file(fileno(file)) && call_fails(1) ? 0 : REAL(fwrite)(bytes, size, count, file);
}

int fsync(int fd) { return call_fails(1) ? -1 : REAL(fsync)(fd); }
int mkdir(const char *path, mode_t mode) {
  return access(path, F_OK) < 0 && call_fails(1) ? -1 : REAL(mkdir)(path, mode);
}
int rename(const char *from, const char *to) { return call_fails(1) ? -1 : REAL(rename)(from, to); }
int unlink(const char *path) { return call_fails(0) ? -1 : REAL(unlink)(path); }

int flock(int fd, int operation) {
  if (!fault_is("locks")) return REAL(flock)(fd, operation);
  errno = ENOLCK;
  return -1;
}

int fcntl64(int fd, int command, ...) {
  va_list arguments;
  va_start(arguments, command);
  void *argument = va_arg(arguments, void *);
  va_end(arguments);
  int locks = command == F_SETLK || command == F_SETLKW || command == F_GETLK ||
              command == F_OFD_SETLK || command == F_OFD_SETLKW;
  if (!locks || !fault_is("locks")) return REAL(fcntl64)(fd, command, argument);
  errno = ENOLCK;
  return -1;
}

int gethostname(char *name, size_t size) {
  if (!fault_is("host")) return REAL(gethostname)(name, size);
  return snprintf(name, size, "another-host") < 0;
}
