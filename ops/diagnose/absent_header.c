#include "ops/diagnose/absent_header.h"

#include "base/files.h"
#include "base/pattern.h"
#include "ops/diagnose/dependency.h"
#include "ops/diagnose/generated.h"
#include "ops/tensorflow/header_names.h"
#include "ops/tensorflow/removed.h"
#include "ops/toolchain/packages.h"

#define NAME_THE_FOLDER \
  "Check the name, or name the folder that holds it: opkiln build SOURCES -I FOLDER"

char *absent_header_name(const char *message) {
  g_auto(GStrv) groups = pattern_match(
      "(?|(?:^|error: )([^\\s:]+): No such file or directory|'([^'\\n]+)' file not found|"
      "(?:cannot|could not) open source file \"([^\"\\n]+)\"|Cannot open include file: "
      "'([^'\\n]+)')",
      message);
  return groups ? g_strdup(groups[1]) : NULL;
}

void absent_header_blame_tensorflow(Environment *environment, const char *header, const char *state,
                                    Findings *findings) {
  const TensorFlow *tensorflow = environment_tensorflow(environment, NULL);
  g_autofree char *pip = package_pip_command(environment_python(environment, NULL));
  g_autofree char *package = tensorflow ? tensorflow_requirement(tensorflow) : NULL;
  const Python *python = environment_python(environment, NULL);
  gboolean conda = python && files_exist(python->prefix, "conda-meta");
  g_autofree char *fix = conda && !package
                             ? g_strdup("conda install --force-reinstall tensorflow-base")
                             : g_strdup_printf("%s --force-reinstall --no-deps %s", pip,
                                               package ? package : "tensorflow");
  finding_add(findings, "tensorflow-headers", fix,
              "TensorFlow's own header %s is %s; this is not a mistake in your code", header,
              state);
}

static FaultKind explain_tensorflow_header(Environment *environment, const char *header,
                                           Findings *findings) {
  const TensorFlow *tensorflow = environment_tensorflow(environment, NULL);
  if (tensorflow_is_essential_header(header)) {
    absent_header_blame_tensorflow(environment, header, "missing", findings);
    return FAULT_NO_TENSORFLOW;
  }
  // third_party/NAME/ is a library's place in a source tree, so a namesake would be another
  // library's.
  gboolean of_library = g_str_has_prefix(header, "third_party/");
  g_autofree char *namesake =
      tensorflow && !of_library ? tensorflow_find_namesake(tensorflow, header) : NULL;
  g_autofree char *fix = removed_advice(tensorflow, header, "");
  if (!fix && namesake) fix = g_strdup_printf("Try #include \"%s\" in its place.", namesake);
  if (!fix && of_library)
    fix = g_strdup(
        "Get the library that the project expects there, and name the folder that holds "
        "third_party/: opkiln build SOURCES -I FOLDER");
  if (!fix)
    fix = g_strdup(
        "Check the name. If the header is the op's own, name the folder that its path starts "
        "from: opkiln build SOURCES -I FOLDER");
  finding_add(findings, "missing-header", fix, "TensorFlow %s has no header %s",
              tensorflow ? tensorflow->version : "here", header);
  return FAULT_COMPILE;
}

static FaultKind explain_package(Environment *environment, const Package *package,
                                 const char *header, Findings *findings) {
  const TensorFlow *tensorflow = package->wheel ? environment_tensorflow(environment, NULL) : NULL;
  g_autofree char *fix = package_install_command(package, environment_python(environment, NULL),
                                                 tensorflow ? tensorflow->cuda_major : 0);
  finding_add(findings, "missing-header", fix, "the header %s is not found; it belongs to %s",
              header, package->owner);
  return package->wheel ? FAULT_NO_CUDA_HEADERS : FAULT_COMPILE;
}

static gboolean explain_elsewhere(Surroundings *project, const char *header, Findings *findings) {
  const char *path = surroundings_find(project, header);
  if (!path) return FALSE;
  g_autofree char *folder = g_strndup(path, strlen(path) - strlen(header) - 1);
  g_autofree char *word = surroundings_quoted(project, folder);
  g_autofree char *shown = surroundings_shown(project, path);
  g_autofree char *fix = g_strdup_printf("opkiln build SOURCES -I %s", word);
  finding_add(findings, "include-path", fix,
              "the header %s is not in a folder that is searched; the project has %s", header,
              shown);
  return TRUE;
}

// A package is easier to get than what the project would download, but a submodule may be patched.
static gboolean explain_by_project(Surroundings *project, const Package *package,
                                   const char *header, const char *absence, Findings *findings) {
  if (package && !package->apt && !package->pip) return FALSE;
  if (!package && (explain_elsewhere(project, header, findings) ||
                   generated_explain(project, header, findings)))
    return TRUE;
  if (tensorflow_claims_header(header) && !g_str_has_prefix(header, "third_party/")) return FALSE;
  return dependency_explain_submodule(project, header, absence, findings) ||
         (!package && dependency_explain_download(project, header, absence, findings));
}

FaultKind absent_header_explain(Environment *environment, Surroundings *project, const char *header,
                                Findings *findings) {
  const Package *package = package_of_header(header);
  g_autofree char *absence = g_strdup_printf("the header %s is not found", header);
  if (project && !tensorflow_is_essential_header(header) &&
      explain_by_project(project, package, header, absence, findings))
    return FAULT_COMPILE;
  if (tensorflow_claims_header(header))
    return explain_tensorflow_header(environment, header, findings);
  if (package) return explain_package(environment, package, header, findings);
  if (project && dependency_explain_any(project, absence, NAME_THE_FOLDER, findings))
    return FAULT_COMPILE;
  finding_add(findings, "missing-header",
              NAME_THE_FOLDER
              "\nIf it belongs to a library, install that library's development package.",
              "%s", absence);
  return FAULT_COMPILE;
}
