#include "ops/source/model_folder.h"

#include <sys/stat.h>

#include "base/files.h"
#include "ops/source/tree_root.h"

// As many as the kernel follows in one path, so a file behind more cannot be read.
#define MAX_LINKS 40

char *model_folder_file(const char *folder) {
  g_autoptr(Strings) names = strings_split(MODEL_FILES, " ");
  EACH (const char, name, names)
    if (files_exist(folder, name)) return g_build_filename(folder, name, NULL);
  return NULL;
}

static gboolean is_same_file(const char *a, const char *b) {
  struct stat first;
  struct stat second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

// Some other model that was once saved into a home or /tmp does not own all that lies there.
static gboolean is_model(const char *model, const char *folder) {
  g_autofree char *file = model_folder_file(folder);
  return file && (is_same_file(model, folder) || !tree_is_shared(folder, g_get_home_dir()));
}

static char *find_on_way(const char *model, const char *path, int *links_left) {
  for (const char *end = path; *end;) {
    end = strchrnul(end + 1, '/');
    g_autofree char *part = g_strndup(path, end - path);
    if (is_model(model, part)) return g_steal_pointer(&part);
    g_autofree char *target = g_file_read_link(part, NULL);
    if (!target || *links_left == 0) continue;
    *links_left -= 1;
    g_autofree char *folder = g_path_get_dirname(part);
    g_autofree char *next = path_absolute(folder, target);
    char *found = find_on_way(model, next, links_left);
    if (found) return found;
  }
  return NULL;
}

char *model_folder_around(const char *model, const char *path) {
  if (!model) return NULL;
  if (is_model(model, "/")) return g_strdup("/");
  int links_left = MAX_LINKS;
  char *found = find_on_way(model, path, &links_left);
  if (found) return found;
  // A link that is met again and again may have used up the count.
  g_autofree char *real = path_real(path);
  return links_left ? NULL : find_on_way(model, real, &links_left);
}

gboolean model_folder_check(const char *model, const char *path, GError **error) {
  g_autofree char *folder = model_folder_around(model, path);
  if (!folder) return TRUE;
  return fault_set(error, FAULT_SOURCE,
                   "Move the model out of the sources' way. Or, if you trust its files, call "
                   "opkiln.load on the op's sources before you load the model.",
                   "the build would use %s, and opkiln builds nothing from the folder of a "
                   "SavedModel (%s) unless it is asked to",
                   path, folder);
}

gboolean model_folder_check_all(const char *model, const Strings *paths, GError **error) {
  EACH (const char, path, paths)
    if (!model_folder_check(model, path, error)) return FALSE;
  return TRUE;
}

void model_folder_filter(const char *model, Strings *paths) {
  for (guint i = model ? paths->len : 0; i-- > 0;)
    if (!model_folder_check(model, paths->pdata[i], NULL)) g_ptr_array_remove_index(paths, i);
}
