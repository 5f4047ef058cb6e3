// Preloaded into opkilnd, this makes the file system fail at a chosen call.
//
//   FAULT=kill   SIGKILL for the daemon and its client, at the call numbered FAULT_AT
//   FAULT=full   every call that needs room fails, from that one on
//   FAULT=locks  no file can be locked
//   FAULT=host   the host has another name
//
// Each call that changes a file adds a byte to the file FAULT_TALLY.
//
// Compiled with FAULT_SOCKET defined as a path, it instead has every program ask that socket what
// is to happen: as the program starts, and then at whichever call the last answer named. The
// program waits for the answer, so it can be sent a signal right there. See soaking/injector.py.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#ifndef FAULT_SOCKET
#define FAULT_SOCKET ""
#endif

typedef enum { READS, REMOVES, NEEDS_ROOM } Effect;

static int fault_is(const char *kind) {
  const char *fault = getenv("FAULT");
  return fault && strcmp(fault, kind) == 0 && strcmp(program_invocation_short_name, "opkilnd") == 0;
}

static int numbered_call_fails(Effect effect) {
  static _Atomic long calls;
  if (effect == READS || (!fault_is("kill") && !fault_is("full"))) return 0;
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
  return effect == NEEDS_ROOM;
}

// Reads are many, so a call that changes something counts as several.
static int asked_call_fails(const char *call, Effect effect) {
  static _Atomic long calls_to_question = 1;
  long weight = effect == READS ? 1 : 8;
  long left = atomic_fetch_sub(&calls_to_question, weight);
  if (left > weight || left <= 0) return 0;
  struct {
    int error;  // for errno; 0 lets the call go ahead
    int calls;  // until the next question; 0 for never
  } answer = {0};
  int before = errno;
  struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = FAULT_SOCKET};
  int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, sizeof address)) == 0 &&
      send(fd, call, strlen(call), MSG_NOSIGNAL) > 0)
    (void)TEMP_FAILURE_RETRY(recv(fd, &answer, sizeof answer, 0));
  close(fd);
  calls_to_question = answer.calls;
  errno = answer.error ? answer.error : before;
  return answer.error != 0;
}

static int call_fails(const char *call, Effect effect) {
  return *FAULT_SOCKET ? asked_call_fails(call, effect) : numbered_call_fails(effect);
}

__attribute__((constructor)) static void start(void) { call_fails("start", READS); }

static int is_file(int fd) {
  struct stat info;
  return fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
}

// A write is made in two halves, so that a fault can fall between them.
ssize_t write(int fd, const void *bytes, size_t size) {
  if (!is_file(fd)) return REAL(write)(fd, bytes, size);
  if (call_fails("write", NEEDS_ROOM)) return -1;
  ssize_t first = REAL(write)(fd, bytes, size / 2);
  if (first < 0 || call_fails("write", NEEDS_ROOM)) return first > 0 ? first : -1;
  ssize_t rest = REAL(write)(fd, (const char *)bytes + first, size - first);
  return rest < 0 ? rest : first + rest;
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset) {
  return call_fails("write", NEEDS_ROOM) ? -1 : REAL(pwrite64)(fd, bytes, size, offset);
}

ssize_t sendfile64(int to, int from, off64_t *offset, size_t size) {
  if (call_fails("write", NEEDS_ROOM)) return -1;
  return REAL(sendfile64)(to, from, offset, size < 4096 ? size : 4096);
}

// The C library's own writes cannot be intercepted. So the file keeps what it has so far, the rest
// goes to /dev/full, and the stream fails as it does on a full disk.
size_t fwrite(const void *bytes, size_t size, size_t count, FILE *file) {
  static size_t (*real)(const void *, size_t, size_t, FILE *);  // a compiler calls this very often
  if (!real) real = REAL(fwrite);
  int fd = fileno(file);
  if (fd > STDERR_FILENO && size && count && call_fails("fwrite", NEEDS_ROOM)) {
    int full = open("/dev/full", O_RDWR | O_CLOEXEC);
    dup3(full, fd, O_CLOEXEC);
    close(full);
  }
  return real(bytes, size, count, file);
}

ssize_t read(int fd, void *bytes, size_t size) {
  return is_file(fd) && call_fails("read", READS) ? -1 : REAL(read)(fd, bytes, size);
}

// This never fails. It is where a program that reads through streams can be reached.
FILE *fopen(const char *path, const char *mode) {
  call_fails("fopen", READS);
  return REAL(fopen)(path, mode);
}

int fsync(int fd) { return call_fails("sync", NEEDS_ROOM) ? -1 : REAL(fsync)(fd); }
int fdatasync(int fd) { return call_fails("sync", NEEDS_ROOM) ? -1 : REAL(fdatasync)(fd); }
int mkdir(const char *path, mode_t mode) {
  return access(path, F_OK) < 0 && call_fails("mkdir", NEEDS_ROOM) ? -1 : REAL(mkdir)(path, mode);
}
int rename(const char *from, const char *to) {
  return call_fails("rename", NEEDS_ROOM) ? -1 : REAL(rename)(from, to);
}
int unlink(const char *path) { return call_fails("unlink", REMOVES) ? -1 : REAL(unlink)(path); }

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
