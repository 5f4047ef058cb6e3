#include "client/shim.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/display.h"
#include "client/session.h"

gboolean shim_has_name(const char *name) { return words_have("nvcc g++ c++ gcc cc clang++", name); }

static gboolean is_this_program(const char *path) {
  struct stat self, other;
  return stat("/proc/self/exe", &self) == 0 && stat(path, &other) == 0 &&
         self.st_dev == other.st_dev && self.st_ino == other.st_ino;
}

// The shims are taken off PATH too, or a wrapper such as ccache would find them again.
static int exec_real_compiler(char **argv) {
  const char *name = argv[0];
  g_autoptr(Strings) folders = strings_split(getenv("PATH"), ":");
  g_autoptr(Strings) kept = strings_new();
  g_autoptr(Strings) programs = strings_new();
  EACH (const char, folder, folders) {
    g_autofree char *program = g_build_filename(folder, name, NULL);
    if (g_strcmp0(folder, getenv("OPKILN_STAND_INS")) == 0 || is_this_program(program)) continue;
    strings_add(kept, folder);
    strings_add(programs, program);
  }
  g_autofree char *path = strings_join(kept, ":");
  setenv("PATH", path, TRUE);
  EACH (char, program, programs) {
    argv[0] = program;
    execv(program, argv);
  }
  g_autoptr(GError) error = NULL;
  fault_set(&error, FAULT_NO_COMPILER, "Install it, or put its folder on PATH.",
            "opkiln leaves this call to the real %s, and there is none on PATH", name);
  display_error(error, FALSE);
  return 127;
}

int shim_main(int argc, char **argv) {
  g_autoptr(json_t) request = wire_object("command", "compiler", NULL);
  json_t *arguments = json_array();
  for (int i = 0; i < argc; i++) wire_append(arguments, argv[i]);
  json_object_set_new(request, "arguments", arguments);
  g_autoptr(json_t) result = session_ask(request, display_event, NULL, NULL);
  if (result && !wire_flag(json_object_get(result, "data"), "pass"))
    return display_result(result, FALSE);
  session_finish();
  return exec_real_compiler(argv);
}
