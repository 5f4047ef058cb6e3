#include "daemon/systemd.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define FIRST_PASSED_DESCRIPTOR 3

static gint64 variable_number(const char *name) {
  const char *value = getenv(name);
  return value ? g_ascii_strtoll(value, NULL, 10) : 0;
}

int systemd_socket(void) {
  gboolean passed = variable_number("LISTEN_PID") == getpid() && variable_number("LISTEN_FDS") > 0;
  return passed ? FIRST_PASSED_DESCRIPTOR : -1;
}

void systemd_notify(const char *state) {
  const char *path = getenv("NOTIFY_SOCKET");
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (!path || (*path != '/' && *path != '@')) return;
  size_t length = g_strlcpy(address.sun_path, path, sizeof address.sun_path);
  if (length >= sizeof address.sun_path) return;
  if (*path == '@') address.sun_path[0] = '\0';
  int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (fd < 0) return;
  (void)sendto(fd, state, strlen(state), MSG_NOSIGNAL | MSG_DONTWAIT, (struct sockaddr *)&address,
               offsetof(struct sockaddr_un, sun_path) + length);
  close(fd);
}

static gboolean stderr_is_journal(void) {
  struct stat info;
  if (fstat(STDERR_FILENO, &info) < 0) return FALSE;
  g_autofree char *identity = g_strdup_printf("%lu:%lu", info.st_dev, info.st_ino);
  return g_strcmp0(getenv("JOURNAL_STREAM"), identity) == 0;
}

void systemd_log(int priority, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  for (char *c = line; *c; c++)
    if (g_ascii_iscntrl(*c)) *c = ' ';
  if (stderr_is_journal())
    (void)fprintf(stderr, "<%d>%.1000s\n", priority, line);
  else
    (void)fprintf(stderr, "opkilnd: %.1000s\n", line);
}
