// A parent's death signal reaches one process, and a compiler is a tree of them. The supervisor
// leads their process group and passes the signal on.
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/endpoint.h"
#include "ops/worker/worker.h"

#define CANNOT_START 127
#define GRACE_NANOSECONDS 200000000

static void become(char **argv, pid_t supervisor, const sigset_t *blocked) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != supervisor) _exit(CANNOT_START);
  sigprocmask(SIG_UNBLOCK, blocked, NULL);
  // The worker's path may lead to another release's by now.
  execv(g_str_equal(argv[0], program_invocation_name) ? "/proc/self/exe" : argv[0], argv);
  dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], strerror(errno));
  _exit(CANNOT_START);
}

static void group_kill(void) {
  sigset_t ended;
  sigemptyset(&ended);
  sigaddset(&ended, SIGCHLD);
  kill(0, SIGTERM);
  sigtimedwait(&ended, NULL, &(struct timespec){.tv_nsec = GRACE_NANOSECONDS});
  kill(0, SIGKILL);
}

int worker_supervise(int argc, char **argv) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &awaited, NULL);
  if (argc < 4 || (getpgrp() != getpid() && setpgid(0, 0) < 0)) return CANNOT_START;
  if (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || getppid() != g_ascii_strtoll(argv[1], NULL, 10))
    return CANNOT_START;
  int niceness = (int)g_ascii_strtoll(argv[2], NULL, 10);
  if (niceness) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
  endpoint_close_from(STDERR_FILENO + 1);

  pid_t self = getpid();
  pid_t child = fork();
  if (child == 0) become(argv + 3, self, &awaited);
  if (child < 0) {
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", argv[3], strerror(errno));
    return CANNOT_START;
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0)
    if (sigwaitinfo(&awaited, NULL) == SIGTERM) group_kill();
  kill(0, SIGTERM);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
