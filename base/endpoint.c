#include "base/endpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/self.h"
#include "build_id.h"

#define CONNECT_MS 5000

static const char *const kJobVariables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "JOB_ID",
                                            "_CONDOR_JOB_AD"};

char *endpoint_scope(void) {
  struct stat mounts = {0};
  struct stat root = {0};
  (void)stat("/proc/self/ns/mnt", &mounts);
  (void)stat("/", &root);
  g_autoptr(GString) facts = g_string_new(OPKILN_BUILD_ID);
  g_string_append_printf(facts, " %u %s %lu %lu %lu", geteuid(), g_get_host_name(), mounts.st_ino,
                         root.st_dev, root.st_ino);
  for (size_t i = 0; i < G_N_ELEMENTS(kJobVariables); i++) {
    const char *job = getenv(kJobVariables[i]);
    g_string_append_printf(facts, " %s", job ? job : "");
  }
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts->str, -1);
  return g_strndup(digest, 16);
}

static gboolean make_private_folder(const char *path) {
  struct stat info;
  (void)mkdir(path, 0700);
  return lstat(path, &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == geteuid() &&
         (info.st_mode & 077) == 0;
}

char *endpoint_path(void) {
  g_autofree char *scope = endpoint_scope();
  const char *parents[] = {getenv("XDG_RUNTIME_DIR"), getenv("TMPDIR"), "/tmp"};
  for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
    if (!parents[i] || parents[i][0] != '/') continue;
    g_autofree char *folder = g_strdup_printf("%s/opkiln-%u", parents[i], geteuid());
    if (make_private_folder(folder)) return g_strdup_printf("%s/%s.sock", folder, scope);
  }
  return NULL;
}

char *endpoint_service_path(void) {
  const char *runtime = getenv("XDG_RUNTIME_DIR");
  return runtime && *runtime ? g_build_filename(runtime, "opkiln.sock", NULL) : NULL;
}

static void close_keeping_errno(int fd) {
  int saved = errno;
  if (fd >= 0) close(fd);
  errno = saved;
}

static gboolean bind_and_listen(int fd, const struct sockaddr_un *address, const char *path) {
  if (bind(fd, (const struct sockaddr *)address, sizeof *address) < 0) return FALSE;
  if (chmod(path, 0600) < 0) return FALSE;
  return listen(fd, SOMAXCONN) == 0;
}

// A socket address holds 108 bytes, so a longer path goes through a descriptor of its folder.
static int open_socket(const char *path, gboolean listening, int milliseconds) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  size_t capacity = sizeof address.sun_path;
  int folder = -1;
  if (g_strlcpy(address.sun_path, path, capacity) >= capacity) {
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    folder = open(parent, O_PATH | O_CLOEXEC);
    if (folder < 0) return -1;
    int length = g_snprintf(address.sun_path, capacity, "/proc/self/fd/%d/%s", folder, name);
    if (length >= (int)capacity) {
      close(folder);
      errno = ENAMETOOLONG;
      return -1;
    }
  }
  int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  // A stopped daemon's full backlog blocks connect.
  struct timeval timeout = {.tv_sec = milliseconds / 1000, .tv_usec = milliseconds % 1000 * 1000L};
  if (fd >= 0) (void)setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
  gboolean ok = FALSE;
  if (fd >= 0 && listening)
    ok = bind_and_listen(fd, &address, path);
  else if (fd >= 0)
    ok = connect(fd, (const struct sockaddr *)&address, sizeof address) == 0;
  close_keeping_errno(folder);
  if (!ok) close_keeping_errno(fd);
  return ok ? fd : -1;
}

int endpoint_connect(const char *path) { return endpoint_connect_within(path, CONNECT_MS); }

int endpoint_connect_within(const char *path, int milliseconds) {
  int fd = open_socket(path, FALSE, milliseconds);
  if (fd < 0 || endpoint_peer_is_me(fd)) return fd;
  close(fd);
  errno = EPERM;
  return -1;
}

// Two starters race like this: (1) A and B both find the socket stale; (2) A unlinks and binds;
// (3) B unlinks A's socket. A lock on the folder closes the race. Where the lock cannot be had, A
// is merely left without clients and idles out.
int endpoint_listen(const char *path) {
  g_autofree char *parent = g_path_get_dirname(path);
  int lock = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  for (int i = 0; i < 1000; i++) {
    if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) break;
    g_usleep(2000);
  }
  struct stat info;
  int fd = endpoint_connect(path);
  if (fd >= 0) {
    close(fd);
    fd = -1;
    errno = EADDRINUSE;
  } else if (errno != EPERM) {
    if (errno == ECONNREFUSED && lstat(path, &info) == 0 && S_ISSOCK(info.st_mode)) unlink(path);
    fd = open_socket(path, TRUE, CONNECT_MS);
  }
  close_keeping_errno(lock);
  return fd;
}

gboolean endpoint_peer_is_me(int fd) {
  struct ucred peer;
  socklen_t size = sizeof peer;
  return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

char *endpoint_sibling(const char *name) {
  g_autofree char *folder = g_path_get_dirname(self_path() ? self_path() : ".");
  return g_build_filename(folder, name, NULL);
}

void endpoint_close_from(int first) {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, first, ~0U, 0) == 0) return;
#endif
  for (long fd = MIN(sysconf(_SC_OPEN_MAX), 1 << 16); fd >= first; fd--) close((int)fd);
}
