#include "client/silence.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/endpoint.h"
#include "base/wire.h"

#define PROBE_MS 20
#define PROBE "{\"protocol\":" G_STRINGIFY(WIRE_PROTOCOL) ",\"command\":\"status\"}\n"

// 0 for anything but a socket.
static mode_t socket_mode(const char *path) {
  struct stat info;
  return stat(path, &info) == 0 && S_ISSOCK(info.st_mode) ? info.st_mode & ALLPERMS : 0;
}

void silence_mark(const char *path) {
  mode_t mode = socket_mode(path);
  if (mode) (void)chmod(path, mode | S_ISVTX);
}

// Where nothing listens any longer, a new daemon can start.
static gboolean is_silent(const char *path) {
  int fd = endpoint_connect_within(path, PROBE_MS);
  if (fd < 0) return errno == EAGAIN;
  (void)send(fd, PROBE, strlen(PROBE), MSG_NOSIGNAL);
  gboolean silent = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, PROBE_MS) == 0;
  close(fd);
  return silent;
}

gboolean silence_lasts(const char *path) {
  mode_t mode = socket_mode(path);
  if (!(mode & S_ISVTX)) return FALSE;
  if (is_silent(path)) return TRUE;
  (void)chmod(path, mode & ~S_ISVTX);
  return FALSE;
}
