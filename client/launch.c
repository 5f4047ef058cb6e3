#include "client/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/endpoint.h"

#define PASSED_DESCRIPTOR 3

G_GNUC_NORETURN static void exec_daemon(int fd, char **argv) {
  int kept = fcntl(fd, F_DUPFD, PASSED_DESCRIPTOR + 1);
  int null = open("/dev/null", O_RDWR);
  for (int target = 0; target <= STDERR_FILENO; target++) dup2(null, target);
  dup2(kept, PASSED_DESCRIPTOR);
  endpoint_close_from(PASSED_DESCRIPTOR + 1);
  setsid();
  unsetenv("NOTIFY_SOCKET");  // it belongs to a service that the client is part of
  execv(argv[0], argv);
  _exit(127);
}

// The client binds the socket and hands it over, so it can connect at once, with no polling. If
// the daemon then fails to start, the connection is reset.
int launch_shared(const char *path) {
  int fd = endpoint_connect(path);
  if (fd >= 0 || (errno != ENOENT && errno != ECONNREFUSED)) return fd;
  int listener = endpoint_listen(path);
  if (listener >= 0) {
    g_autofree char *program = endpoint_sibling("opkilnd");
    char *argv[] = {program, "--bound", "--socket", (char *)path, NULL};
    pid_t middle = fork();
    if (middle == 0) {
      pid_t daemon = fork();
      if (daemon == 0) exec_daemon(listener, argv);
      _exit(0);
    }
    close(listener);
    if (middle > 0) waitpid(middle, NULL, 0);
  }
  return endpoint_connect(path);
}

int launch_private(pid_t *pid) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) return -1;
  g_autofree char *program = endpoint_sibling("opkilnd");
  char *argv[] = {program, "--private", NULL};
  *pid = fork();
  if (*pid == 0) exec_daemon(ends[1], argv);
  close(ends[1]);
  if (*pid < 0) close(ends[0]);
  return *pid < 0 ? -1 : ends[0];
}

gboolean launch_is_possible(void) {
  g_autofree char *worker = endpoint_sibling("opkiln-worker");
  g_autofree char *program = endpoint_sibling("opkilnd");
  char *argv[] = {program, "--version", NULL};
  int status = 0;
  return access(worker, X_OK) == 0 &&
         g_spawn_sync(NULL, argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                      NULL, NULL, NULL, NULL, &status, NULL) &&
         status == 0;
}
