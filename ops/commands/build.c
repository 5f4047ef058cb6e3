// `opkiln build`.
#include "base/files.h"
#include "ops/commands/handlers.h"
#include "ops/compile/compile.h"
#include "ops/compile/parallel.h"
#include "ops/project/completion.h"
#include "ops/project/project.h"

static gboolean check_output(const Caller *caller, const GPtrArray *libraries, GError **error) {
  const char *output = caller->options->output;
  if (!output) return TRUE;
  g_autofree char *path = path_absolute(caller->cwd, output);
  if (g_file_test(path, G_FILE_TEST_IS_DIR)) return TRUE;
  if (words_end(SOURCE_SUFFIXES " .h .cuh .py", path))
    return fault_set(error, FAULT_USAGE, "Name a .so file.", "-o %s would overwrite a source file",
                     output);
  if (libraries->len == 1) return TRUE;
  return fault_set(error, FAULT_USAGE,
                   "Name an existing folder with -o, or one library with --only.",
                   "-o names one file, and there are %u libraries", libraries->len);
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
                               const GPtrArray *libraries, Reply *reply, GError **error) {
  EACH (const ProjectLibrary, library, libraries) {
    g_autoptr(LibrarySpec) spec = project_spec(caller, library);
    g_autofree char *commands = compile_commands(caller, environment, spec, error);
    if (!commands) return FALSE;
    g_string_append(reply->text, commands);
  }
  if (caller->options->output)
    services_note(caller->services, "--print-commands builds nothing, so -o writes nothing to %s",
                  caller->options->output);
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

// One of several libraries. A fault in its sources does not stop the others.
typedef struct {
  const char *name;
  BuiltLibrary *library;  // NULL where there is such a fault
  GError *fault;
} LibraryResult;

typedef struct {
  const Caller *caller;
  Environment *environment;
} Shared;

static void library_result_free(void *data) {
  LibraryResult *result = data;
  built_library_free(result->library);
  g_clear_error(&result->fault);
  g_free(result);
}

static void *build_one(void *item, void *data, GError **error) {
  const Shared *shared = data;
  ProjectLibrary *library = item;
  g_autofree LibraryResult *result = g_new0(LibraryResult, 1);
  result->name = library->spec->name;
  result->library = completion_build(shared->caller, shared->environment, library, &result->fault);
  if (result->library || fault_is_in_sources(result->fault)) return g_steal_pointer(&result);
  g_propagate_error(error, result->fault);
  return NULL;
}

// The first failure is the command's error. Each of the others gets a line.
static gboolean report_failures(const Caller *caller, const GPtrArray *results, Reply *reply,
                                GError **error) {
  g_autoptr(Strings) names = strings_new();
  g_autoptr(json_t) list = json_array();
  EACH (const LibraryResult, result, results) {
    if (!result->fault) continue;
    const char *cause = result->fault->message;
    if (names->len)
      services_note(caller->services, "%s failed too: %.*s", result->name,
                    (int)strcspn(cause, "\n"), cause);
    else
      g_propagate_error(error, g_error_copy(result->fault));
    strings_add(names, result->name);
    json_t *entry = json_pack("{so}", "error", fault_to_json(result->fault));
    wire_put(entry, "name", result->name);
    json_array_append_new(list, entry);
  }
  if (!names->len) return TRUE;
  json_object_set(reply->data, "failed", list);
  reply->partial = TRUE;
  g_autofree char *joined = strings_join(names, ", ");
  if (names->len < results->len)
    services_note(caller->services,
                  "%u of %u libraries failed (%s); --only NAME takes one of the others", names->len,
                  results->len, joined);
  return FALSE;
}

gboolean command_build(const Caller *caller, Environment *environment, Reply *reply,
                       GError **error) {
  g_autoptr(GPtrArray) libraries = project_libraries(caller, environment, error);
  if (!libraries || !check_output(caller, libraries, error)) return FALSE;
  if (caller->options->print_commands)
    return print_commands(caller, environment, libraries, reply, error);
  Shared shared = {.caller = caller, .environment = environment};
  g_autoptr(GPtrArray) results =
      parallel_map(caller->services, libraries, build_one, &shared, library_result_free, error);
  if (!results) return FALSE;
  json_t *list = json_array();
  json_object_set_new(reply->data, "libraries", list);
  EACH (const LibraryResult, result, results) {
    if (!result->library) continue;
    if (caller->options->output && !copy_to_output(caller, result->library, error)) return FALSE;
    g_string_append_printf(reply->text, "%s\n", result->library->path);
    json_array_append_new(list, describe(environment, result->library));
  }
  return report_failures(caller, results, reply, error);
}
