#include "client/init.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/shim_paths.h"
#include "client/display.h"
#include "client/run.h"
#include "client/session.h"

// The daemon checks this too, but only after the build.
static gboolean check_folder(const json_t *request, GError **error) {
  g_autoptr(Strings) paths = wire_strings(request, "paths");
  const char *folder = paths->len ? paths->pdata[0] : ".";
  if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
    return fault_set(error, FAULT_SOURCE, "Name the folder that holds the ops.",
                     "%s is not a folder", folder);
  if (!files_exist(folder, "opkiln.ini")) return TRUE;
  return fault_set(error, FAULT_CONFIG, "Edit it, or move it away and run `opkiln init` again.",
                   "%s/opkiln.ini already exists", folder);
}

// The command's output goes to standard error, which leaves standard output to the result.
static gboolean run_command(const json_t *request, char **command, const char *records,
                            GError **error) {
  (void)signal(SIGCHLD, SIG_DFL);
  pid_t child = fork();
  if (child == 0) {
    const char *python = wire_text(request, "python");
    if (python) {
      setenv("OPKILN_PYTHON", strchr(python, '/') ? g_canonicalize_filename(python, NULL) : python,
             TRUE);
    }
    setenv(SHIMS_RECORDS_VARIABLE, records, TRUE);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    _exit(run_exec(command));
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    return fault_set(error, FAULT_LIMIT, "Try again when the machine is less busy.",
                     "cannot run %s: %s", command[0], g_strerror(errno));
  if (status == 0) return TRUE;
  return fault_set(error, FAULT_COMPILE, "Make it succeed under `opkiln run`, then record it.",
                   "%s %s %d, so no opkiln.ini was written", command[0],
                   WIFEXITED(status) ? "exited with status" : "was ended by signal",
                   WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

json_t *init_record(json_t *request, char **command, GError **error) {
  if (!check_folder(request, error)) return NULL;
  g_autoptr(GError) fault = NULL;
  g_autofree char *made = g_dir_make_tmp("opkiln-init-XXXXXX", &fault);
  if (!made) {
    fault_set(error, FAULT_CONFIG, "Set TMPDIR to a folder that has room.", "%s", fault->message);
    return NULL;
  }
  g_autofree char *records = path_real(made);
  wire_put(request, "records", records);
  display_set_verbosity(request);
  if (wire_flag(request, "quiet")) setenv(QUIET_VARIABLE, "1", TRUE);  // for the shims
  json_t *result = NULL;
  if (run_command(request, command, records, error))
    result = session_ask(request, display_event, NULL, error);
  g_autoptr(Strings) files = files_glob(records, "*");
  EACH (const char, path, files) unlink(path);
  rmdir(records);
  return result;
}
