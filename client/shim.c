#include "client/shim.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/files.h"
#include "base/shim_paths.h"
#include "client/display.h"
#include "client/session.h"

enum { EXIT_NOT_FOUND = 127, EXIT_SIGNAL = 128 };

#define SCRIPT_HEAD "#!/bin/sh\n# A compiler shim of opkiln.\n"
#define SCRIPT_MAX_BYTES (16 << 10)

// A shell that searches PATH would pass over the dangling link, and run the real compiler.
char *shim_script(const char *link) {
  g_autofree char *quoted = g_shell_quote(link);
  return g_strdup_printf(
      SCRIPT_HEAD
      "set -- %s \"$@\"\n"
      "test -x \"$1\" || (\n"
      "  echo 'opkiln: note: opkiln was removed; waiting up to %d seconds for an upgrade' >&2\n"
      "  left=%d\n"
      "  while test $left -gt 0 && ! test -x \"$1\"; do command -p sleep 1; left=$((left - 1)); "
      "done\n"
      "  command -p sleep 1  # for the files that are installed after it\n"
      ")\n"
      "exec \"$@\"\n",
      quoted, LIMIT_UPGRADE_SECONDS, LIMIT_UPGRADE_SECONDS);
}

static gboolean is_shim(const char *path) {
  struct stat self, other;
  if (stat(path, &other) < 0) return FALSE;
  if (other.st_size < SCRIPT_MAX_BYTES) return files_mention(path, NULL, SCRIPT_HEAD);
  return stat("/proc/self/exe", &self) == 0 && self.st_dev == other.st_dev &&
         self.st_ino == other.st_ino;
}

Strings *shim_search_path(void) {
  g_autoptr(Strings) folders = strings_split(getenv("PATH"), ":");
  Strings *kept = strings_new();
  EACH (const char, folder, folders) {
    g_autofree char *nvcc = g_build_filename(folder, "nvcc", NULL);
    if (g_strcmp0(folder, getenv(SHIMS_VARIABLE)) != 0 && !is_shim(nvcc)) strings_add(kept, folder);
  }
  return kept;
}

char *shim_find_real(const char *name) {
  if (strchr(name, '/')) return g_strdup(name);
  g_autoptr(Strings) folders = shim_search_path();
  EACH (const char, folder, folders) {
    g_autofree char *program = g_build_filename(folder, name, NULL);
    if (g_file_test(program, G_FILE_TEST_IS_REGULAR) && access(program, X_OK) == 0 &&
        !is_shim(program))
      return g_steal_pointer(&program);
  }
  return NULL;
}

// The shims are taken off PATH, or a wrapper such as ccache would find them again. nvcc keeps them,
// since CMake links CUDA targets with the g++ that it finds on nvcc's PATH.
static int exec_real_compiler(char **argv) {
  const char *name = argv[0];
  g_autofree char *program = shim_find_real(name);
  g_autoptr(Strings) folders = shim_search_path();
  g_autofree char *path = strings_join(folders, ":");
  if (!g_str_equal(path_name(name), "nvcc")) setenv("PATH", path, TRUE);
  setenv(SHIMS_OFF_VARIABLE, "1", TRUE);
  g_auto(GStrv) words = g_strdupv(argv);
  if (program) {
    g_free(words[0]);
    words[0] = g_strdup(program);
    execv(program, words);
  }
  g_autoptr(GError) error = NULL;
  fault_set(&error, FAULT_NO_COMPILER, "Install it, or put its folder on PATH.",
            "opkiln leaves this call to the real %s, and there is none on PATH", name);
  display_error(error, FALSE);
  return EXIT_NOT_FOUND;
}

static json_t *ask(char **argv, const char *receipt) {
  g_autoptr(json_t) request = wire_object("command", "compiler", "receipt", receipt, NULL);
  json_t *arguments = json_array();
  for (char **word = argv; *word; word++) wire_append(arguments, *word);
  json_object_set_new(request, "arguments", arguments);
  display_set_verbosity(request);
  return session_ask(request, display_event, NULL, NULL);
}

// Runs the real compiler as a child, and tells the daemon once the object exists.
static int compile_and_report(char **argv, const char *receipt) {
  pid_t child = fork();
  if (child < 0) return exec_real_compiler(argv);
  if (child == 0) _exit(exec_real_compiler(argv));
  int status = 0;
  if (waitpid(child, &status, 0) < 0) return EXIT_FAILURE;
  if (WIFSIGNALED(status)) {
    (void)raise(WTERMSIG(status));
    return EXIT_SIGNAL + WTERMSIG(status);
  }
  if (WEXITSTATUS(status) == 0) json_decref(ask(argv, receipt));
  return WEXITSTATUS(status);
}

int shim_main(int argc G_GNUC_UNUSED, char **argv) {
  const char *real = shim_paths_real(argv[0]);
  argv[0] = (char *)(real ? real : path_name(argv[0]));
  if (getenv(SHIMS_OFF_VARIABLE)) return exec_real_compiler(argv);
  display_find_outer_terminal();
  g_autoptr(json_t) result = ask(argv, NULL);
  const json_t *data = json_object_get(result, "data");
  if (result && !wire_flag(data, "pass")) return display_result(result, FALSE);
  if (result) display_result(result, FALSE);
  session_finish();
  if (wire_text(data, "receipt")) {
    (void)signal(SIGCHLD, SIG_DFL);  // while it is ignored, the child's status would be lost
    return compile_and_report(argv, wire_text(data, "receipt"));
  }
  g_autoptr(Strings) command = wire_strings(data, "command");
  if (!command->len) return exec_real_compiler(argv);
  g_ptr_array_add(command, NULL);
  return exec_real_compiler((char **)command->pdata);
}
