// `opkiln init`: writes what a folder's sources make, or its own build made, as an opkiln.ini.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "ops/commands/handlers.h"
#include "ops/project/completion.h"
#include "ops/project/config_text.h"
#include "ops/project/folder.h"
#include "ops/project/tree.h"
#include "ops/shim/record.h"

static gboolean fail_present(const char *path, GError **error) {
  return fault_set(error, FAULT_CONFIG, "Edit it, or move it away and run `opkiln init` again.",
                   "%s already exists", path);
}

static gboolean create_file(const char *path, const char *text, GError **error) {
  FILE *file = fopen(path, "wxe");
  if (!file && errno == EEXIST) return fail_present(path, error);
  gboolean written = file && fputs(text, file) >= 0;
  if (file && fclose(file) == 0 && written) return TRUE;
  int cause = errno;
  if (file) unlink(path);
  return fault_set(error, FAULT_CONFIG, "Check the folder's permissions and free space.",
                   "cannot write %s: %s", path, g_strerror(cause));
}

static gboolean check_folder(const char *folder, const char *path, GError **error) {
  if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
    return fault_set(error, FAULT_SOURCE, "Name the folder that holds the ops.",
                     "%s is not a folder", folder);
  if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
    return fail_present(path, error);
  return TRUE;
}

static gboolean fail_empty(const Caller *caller, const char *folder, Strings *remarks,
                           GError **error) {
  if (!caller->options->records) return folder_fail_empty(folder, remarks, error);
  g_autofree char *why = strings_join(remarks, "\n  ");
  return fault_set(error, FAULT_CONFIG,
                   "Clean the build first, so that it compiles and links again. For CMake, "
                   "configure a new build folder within the command.",
                   "the command linked no op library through opkiln's compiler shims%s%s",
                   *why ? " that can be recorded:\n  " : "", why);
}

gboolean command_init(const Caller *caller, Environment *environment, Reply *reply,
                      GError **error) {
  const Strings *paths = caller->options->paths;
  g_autofree char *folder = path_absolute(caller->cwd, paths->len ? paths->pdata[0] : ".");
  g_autofree char *path = g_build_filename(folder, CONFIG_NAME, NULL);
  if (!check_folder(folder, path, error)) return FALSE;
  const char *records = caller->options->records;
  g_autoptr(Strings) left_out = strings_new();
  g_autoptr(GPtrArray) libraries =
      records ? record_read(records, folder, left_out, error)
              : folder_libraries(caller, environment, folder, FALSE, left_out, error);
  if (!libraries) return FALSE;
  for (guint i = libraries->len; i-- > 0;) {
    const ProjectLibrary *library = libraries->pdata[i];
    if (!library->listed) continue;
    g_autofree char *own = path_relative(folder, library->inputs->pdata[0]);
    strings_printf(left_out, "left out (listed in %s): %s", own, library->spec->name);
    g_ptr_array_remove_index(libraries, i);
  }
  EACH (ProjectLibrary, library, libraries)
    if (!completion_settle(caller, environment, library, error)) return FALSE;
  g_autofree char *text = config_text(libraries, left_out, folder);
  if (!libraries->len) return fail_empty(caller, folder, left_out, error);
  if (!create_file(path, text, error)) return FALSE;
  EACH (const ProjectLibrary, library, libraries)
    EACH (const char, note, library->spec->notes) services_note(caller->services, "%s", note);
  EACH (const char, line, left_out) services_note(caller->services, "%s", line);
  g_string_printf(reply->text, "%s\n", path);
  wire_put(reply->data, "path", path);
  return TRUE;
}
