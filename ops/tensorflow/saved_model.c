#include "ops/tensorflow/saved_model.h"

#include <errno.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/files.h"
#include "ops/embedded.h"
#include "ops/source/model_folder.h"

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

static void fail_no_answer(const Caller *caller, const char *file, const ProcessResult *result,
                           GError **error) {
  g_autoptr(Strings) lines = strings_split(result->err, "\n");
  fault_set(error, FAULT_NO_TENSORFLOW, "Check that environment with: opkiln doctor",
            "TensorFlow ended with status %d before it had read %s: %.300s", result->status, file,
            lines->len ? (char *)lines->pdata[lines->len - 1] : "no message");
  g_autofree char *log = storage_log(caller->storage, result->err);
  fault_set_log(error, log);
}

ModelOps *saved_model_ops(const Caller *caller, const Python *python, const char *file,
                          GError **error) {
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, python->executable, "-c", embedded_text("_model_ops.py"), file, NULL);
  g_auto(GStrv) env = caller_child_env(caller);
  Process process = {.file = path_name(file),
                     .title = "read",
                     .argv = argv,
                     .folder = caller->cwd,
                     .env = env,
                     .timeout_seconds = 2 * LIMIT_PROBE_SECONDS};
  g_auto(ProcessResult) result = {0};
  if (!services_run(caller->services, &process, &result, error)) return NULL;
  const char *line = g_strrstr(result.out, MARK);
  if (line) line += strlen(MARK);
  g_autoptr(ModelOps) ops = line ? schema_parse(&kModelOps, line, strcspn(line, "\n")) : NULL;
  if (!ops)
    fail_no_answer(caller, file, &result, error);
  else if (ops->failure)
    fault_set(error, FAULT_SOURCE,
              "Copy or save the model again: the file may be cut short, or a Git LFS pointer.",
              "%s is not a SavedModel that TensorFlow %s can read: %.300s", file, ops->tensorflow,
              ops->failure);
  else
    return g_steal_pointer(&ops);
  return NULL;
}
