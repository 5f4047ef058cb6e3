// `opkiln build`.
#include "base/files.h"
#include "ops/commands/handlers.h"
#include "ops/compile/compile.h"
#include "ops/project/project.h"

static gboolean check_output(const Caller *caller, const GPtrArray *specs, GError **error) {
  const char *output = caller->options->output;
  if (!output) return TRUE;
  g_autofree char *path = path_absolute(caller->cwd, output);
  if (g_file_test(path, G_FILE_TEST_IS_DIR)) return TRUE;
  if (words_end(SOURCE_SUFFIXES " .h .cuh .py", path))
    return fault_set(error, FAULT_USAGE, "Name a .so file.", "-o %s would overwrite a source file",
                     output);
  if (specs->len == 1) return TRUE;
  return fault_set(error, FAULT_USAGE,
                   "Name an existing folder with -o, or one library with --only.",
                   "-o names one file, and there are %u libraries", specs->len);
}

// -o names a file, or a folder, which gets NAME.so.
static gboolean copy_to_output(const Caller *caller, BuiltLibrary *library, GError **error) {
  g_autofree char *output = path_absolute(caller->cwd, caller->options->output);
  g_autofree char *path = g_file_test(output, G_FILE_TEST_IS_DIR)
                              ? g_strdup_printf("%s/%s.so", output, library->name)
                              : g_strdup(output);
  if (!files_install(library->path, path, error)) return FALSE;
  g_free(library->path);
  library->path = g_steal_pointer(&path);
  return TRUE;
}

static gboolean print_commands(const Caller *caller, Environment *environment,
                               const GPtrArray *specs, Reply *reply, GError **error) {
  EACH (const LibrarySpec, spec, specs) {
    g_autofree char *commands = compile_commands(caller, environment, spec, error);
    if (!commands) return FALSE;
    g_string_append(reply->text, commands);
  }
  wire_put(reply->data, "commands", reply->text->str);
  return TRUE;
}

static json_t *describe(Environment *environment, const BuiltLibrary *library) {
  json_t *json = schema_write(&kBuiltLibrary, library);
  if (!library->gpu_only) return json;
  // The Python client warns where such a library has no GPU to run on.
  const Gpus *gpus = environment_gpus(environment, NULL);
  json_object_set_new(json, "gpus", json_integer(gpus ? gpus->gpus->len : 0));
  return json;
}

gboolean command_build(const Caller *caller, Environment *environment, Reply *reply,
                       GError **error) {
  g_autoptr(GPtrArray) specs = project_specs(caller, error);
  if (!specs || !check_output(caller, specs, error)) return FALSE;
  if (caller->options->print_commands)
    return print_commands(caller, environment, specs, reply, error);
  g_autoptr(GPtrArray) libraries = compile_libraries(caller, environment, specs, error);
  if (!libraries) return FALSE;
  json_t *list = json_array();
  json_object_set_new(reply->data, "libraries", list);
  EACH (BuiltLibrary, library, libraries) {
    if (caller->options->output && !copy_to_output(caller, library, error)) return FALSE;
    g_string_append_printf(reply->text, "%s\n", library->path);
    json_array_append_new(list, describe(environment, library));
  }
  return TRUE;
}
