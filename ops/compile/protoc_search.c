#include "ops/compile/protoc_search.h"

#include "base/files.h"
#include "ops/tensorflow/protobuf.h"

// Any of these installs a conda-forge package into a folder of its own.
#define INSTALLERS "micromamba mamba conda"

// Where the install command puts a release, so that it is found with no variable set.
static char *own_folder(const Toolset *toolset, const char *release) {
  const Caller *caller = toolset->caller;
  const char *data = caller_variable(caller, "XDG_DATA_HOME");
  const char *home = caller_variable(caller, "HOME");
  if (data && *data == '/') return g_strdup_printf("%s/opkiln/protoc-%s", data, release);
  return g_strdup_printf("%s/.local/share/opkiln/protoc-%s", home ? home : g_get_home_dir(),
                         release);
}

static Strings *list_candidates(const Toolset *toolset, const char *folder) {
  const Caller *caller = toolset->caller;
  Strings *paths = strings_new();
  const char *named = caller_variable(caller, "PROTOC");
  g_autofree char *program = named ? caller_program(caller, named) : NULL;
  if (named) g_ptr_array_add(paths, path_absolute(caller->cwd, program ? program : named));
  g_autoptr(Strings) folders = strings_new();
  strings_printf(folders, "%s/bin", folder);
  strings_printf(folders, "%s/bin", environment_python(toolset->environment, NULL)->prefix);
  g_autoptr(Strings) on_path = strings_split(caller_variable(caller, "PATH"), ":");
  strings_add_all(folders, on_path);
  EACH (const char, bin, folders) {
    g_autofree char *relative = g_build_filename(bin, "protoc", NULL);
    g_autofree char *path = path_absolute(caller->cwd, relative);
    if (files_exist(path, NULL)) strings_add_once(paths, path);
  }
  return paths;
}

static char *install_advice(const Caller *caller, const char *folder, const char *release) {
  g_autoptr(Strings) installers = strings_split(INSTALLERS, " ");
  const char *present = NULL;
  EACH (const char, name, installers) {
    g_autofree char *path = caller_program(caller, name);
    if (path && !present) present = name;
  }
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, present ? present : "micromamba", "create", "--yes", "--prefix", folder,
               "--channel", "conda-forge", NULL);
  strings_printf(argv, "libprotobuf=%s", release);
  g_autofree char *command = strings_quote(argv);
  return g_strdup_printf("Set PROTOC to a protoc of that release, or %s: %s",
                         present ? "install one" : "install micromamba and then one", command);
}

char *protoc_search(const Toolset *toolset, const char *file, GError **error) {
  const TensorFlow *tensorflow = toolset->tensorflow;
  int number = protobuf_release(tensorflow);
  if (!number) {
    fault_set(error, FAULT_NO_TENSORFLOW, "Reinstall TensorFlow.",
              "%s needs the headers of Protocol Buffers, and the TensorFlow in %s has none", file,
              tensorflow->folder);
    return NULL;
  }
  g_autofree char *release = protobuf_release_name(number);
  g_autofree char *folder = own_folder(toolset, release);
  g_autoptr(Strings) candidates = list_candidates(toolset, folder);
  g_autoptr(GString) rejected = g_string_new(NULL);
  EACH (const char, path, candidates) {
    g_autoptr(Strings) argv = strings_new();
    strings_push(argv, path, "--version", NULL);
    g_auto(ProcessResult) result = {0};
    gboolean runs = g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
    if (runs && !caller_ask(toolset->caller, argv, &result, error)) return NULL;
    runs = runs && result.status == 0;
    if (runs && protobuf_is_protoc_of(result.out, number)) return g_strdup(path);
    if (runs)
      g_string_append_printf(rejected, "; %s is %.*s", path, (int)strcspn(result.out, "\n"),
                             result.out);
    else
      g_string_append_printf(rejected, "; %s does not run", path);
  }
  g_autofree char *fix = install_advice(toolset->caller, folder, release);
  fault_set(error, FAULT_NO_PROTOC, fix,
            "%s needs the protoc of Protocol Buffers %s, which TensorFlow %s holds, and none was "
            "found%s",
            file, release, tensorflow->version, rejected->str);
  return NULL;
}
