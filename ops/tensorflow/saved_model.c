#include "ops/tensorflow/saved_model.h"

#include <errno.h>
#include <unistd.h>

#include "base/files.h"
#include "ops/source/model_folder.h"
#include "ops/tensorflow/script.h"

#define MARK "\nopkiln-model "
#define NAME_A_MODEL "Name the folder that tf.saved_model.save wrote, or its saved_model.pb."

SCHEMA_DEFINE(ModelOps, FIELD_TEXT(ModelOps, tensorflow), FIELD_STRINGS(ModelOps, lacking),
              FIELD_TEXT(ModelOps, failure));

gboolean saved_model_is_meant(const char *path) {
  return g_file_test(path, G_FILE_TEST_IS_DIR) || words_have(MODEL_FILES, path_name(path));
}

static void fail_no_model(const char *folder, GError **error) {
  // Models for serving lie in a folder for each version.
  g_autoptr(Strings) below = files_glob(folder, "*/saved_model.pb*");
  g_autofree char *other = below->len ? g_path_get_dirname(below->pdata[below->len - 1]) : NULL;
  g_autofree char *fix =
      other ? g_strdup_printf("Name one of the models in it, such as %s.", other) : NULL;
  fault_set(
      error, FAULT_SOURCE, fix ? fix : NAME_A_MODEL " For a library, name its file.",
      "%s is not a library, nor a SavedModel: it has neither saved_model.pb nor saved_model.pbtxt",
      folder);
}

char *saved_model_file(const char *path, GError **error) {
  gboolean is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
  g_autofree char *file = is_folder ? model_folder_file(path) : g_strdup(path);
  if (access(file ? file : path, R_OK) < 0)
    fault_set(error, FAULT_SOURCE, "Check the path and its permissions.", "cannot read %s: %s",
              file ? file : path, g_strerror(errno));
  else if (!file)
    fail_no_model(path, error);
  else if (!g_file_test(file, G_FILE_TEST_IS_REGULAR))
    fault_set(error, FAULT_SOURCE, NAME_A_MODEL, "%s is not a regular file", file);
  else
    return g_steal_pointer(&file);
  return NULL;
}

ModelOps *saved_model_ops(const Caller *caller, const Python *python, const char *file,
                          GError **error) {
  g_autoptr(Strings) arguments = strings_new();
  strings_add(arguments, file);
  Script script = {
      .name = "_model_ops.py", .arguments = arguments, .file = path_name(file), .title = "read"};
  g_auto(ProcessResult) result = {0};
  if (!script_run(caller, python, &script, &result, error)) return NULL;
  g_autoptr(ModelOps) ops = script_report(&result, MARK, &kModelOps);
  g_autofree char *cause =
      g_strdup_printf("TensorFlow ended with status %d before it had read %s", result.status, file);
  if (!ops)
    script_fail(caller, &result, "Check that environment with: opkiln doctor", cause, error);
  else if (ops->failure)
    fault_set(error, FAULT_SOURCE,
              "Copy or save the model again: the file may be cut short, or a Git LFS pointer.",
              "%s is not a SavedModel that TensorFlow %s can read: %.300s", file, ops->tensorflow,
              ops->failure);
  else
    return g_steal_pointer(&ops);
  return NULL;
}
