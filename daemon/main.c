// opkilnd: takes its socket, resets what it inherited, and serves.
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/endpoint.h"
#include "base/files.h"
#include "base/self.h"
#include "build_id.h"
#include "daemon/server.h"
#include "daemon/systemd.h"

#define PASSED_DESCRIPTOR 3
#define DEFAULT_IDLE_SECONDS 900
#define THREAD_STACK_BYTES (16 << 20)
#define WANTED_DESCRIPTORS 8192

static void process_prepare(void) {
  for (int fd = 0; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0) (void)open("/dev/null", O_RDWR);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  (void)signal(SIGPIPE, SIG_IGN);
  (void)signal(SIGXFSZ, SIG_IGN);
  umask(umask(0) | S_IWGRP | S_IWOTH);
  json_object_seed(0);
  // Memory that many arenas hold is never given back.
  mallopt(M_ARENA_MAX, 2);

  struct rlimit files;
  if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < WANTED_DESCRIPTORS) {
    files.rlim_cur = MIN(files.rlim_max, WANTED_DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &files);
  }
  pthread_attr_t threads;
  pthread_attr_init(&threads);
  pthread_attr_setstacksize(&threads, THREAD_STACK_BYTES);
  pthread_setattr_default_np(&threads);
  pthread_attr_destroy(&threads);
}

static char *socket_name(int fd) {
  struct sockaddr_un address = {0};
  socklen_t size = sizeof address;
  (void)getsockname(fd, (struct sockaddr *)&address, &size);
  return g_strndup(address.sun_path, sizeof address.sun_path);
}

static char *socket_choose(const char *named) {
  if (!named) named = getenv("OPKILN_SOCKET");
  g_autofree char *cwd = g_get_current_dir();
  return named && *named ? path_absolute(cwd, named) : endpoint_path();
}

int main(int argc, char **argv) {
  (void)self_path();
  g_autofree char *named = NULL;
  gboolean version = FALSE, private = FALSE, bound = FALSE;
  ServerSetup setup = {.fd = PASSED_DESCRIPTOR, .idle_seconds = DEFAULT_IDLE_SECONDS};
  const GOptionEntry options[] = {
      {.long_name = "socket",
       .arg = G_OPTION_ARG_FILENAME,
       .arg_data = &named,
       .description = "Listen here",
       .arg_description = "PATH"},
      {.long_name = "idle-seconds",
       .arg = G_OPTION_ARG_INT,
       .arg_data = &setup.idle_seconds,
       .description = "Exit after this long without work (900; 0 for never)",
       .arg_description = "N"},
      {.long_name = "version", .arg_data = &version, .description = "Print the version"},
      // The client passes descriptor 3: listening on --socket already, or else its connection.
      {.long_name = "bound", .flags = G_OPTION_FLAG_HIDDEN, .arg_data = &bound},
      {.long_name = "private", .flags = G_OPTION_FLAG_HIDDEN, .arg_data = &private},
      {NULL}};
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_summary(
      context, "The opkiln build daemon, in the foreground. `opkiln` starts one when it needs to.");
  g_option_context_add_main_entries(context, options, NULL);
  g_autoptr(GError) error = NULL;
  if (!g_option_context_parse(context, &argc, &argv, &error) || argc > 1 ||
      setup.idle_seconds < 0) {
    systemd_log(LOG_ERR, "%s; see opkilnd --help", error ? error->message : "wrong arguments");
    return 2;
  }
  if (version) return puts("opkilnd " OPKILN_VERSION) < 0;

  gboolean activated = !private && !bound && systemd_socket() == PASSED_DESCRIPTOR;
  gboolean passed = activated || private || bound;
  endpoint_close_from(PASSED_DESCRIPTOR + passed);
  process_prepare();
  g_autofree char *path = NULL;
  if (activated)
    path = socket_name(setup.fd);
  else if (!private)
    path = socket_choose(named);
  if (!private && !path) {
    systemd_log(LOG_ERR, "no private folder for a socket was found; name one with --socket");
    return 3;
  }
  if (!passed) setup.fd = endpoint_listen(path);
  if (setup.fd < 0) {
    systemd_log(LOG_ERR, "cannot listen on %s: %s", path, g_strerror(errno));
    return 1;
  }
  if (fcntl(setup.fd, F_SETFD, FD_CLOEXEC) < 0 || chdir("/") < 0) {
    systemd_log(LOG_ERR, "cannot start: %s", g_strerror(errno));
    return 1;
  }
  setup.socket = path;
  setup.owns_socket = path && !activated;
  return server_run(&setup);
}
