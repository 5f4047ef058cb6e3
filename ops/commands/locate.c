// The `locate` request: whether Python should load a library file, or build it from its sources;
// and what it should build for the ops that a SavedModel lacks.
#include <sys/stat.h>

#include "base/files.h"
#include "ops/commands/handlers.h"
#include "ops/diagnose/examine.h"
#include "ops/project/nearby.h"
#include "ops/project/providers.h"

static void answer_load(Reply *reply) { wire_put(reply->data, "action", "load"); }

// To build, where there are sources near the file; else to fail.
static void answer_unusable(Reply *reply, const char *reason, const Nearby *nearby) {
  wire_put(reply->data, "action", nearby->folder ? "build" : "fail");
  wire_put(reply->data, "reason", reason);
  if (!nearby->folder) return;
  g_autoptr(Strings) names = strings_new();
  EACH (const ProjectLibrary, library, nearby->libraries) strings_add(names, library->spec->name);
  g_autofree char *only = strings_join(names, "+");
  wire_put(reply->data, "only", only);
  json_t *paths = json_array();
  wire_append(paths, nearby->folder);
  json_object_set_new(reply->data, "paths", paths);
}

static gint64 modified(const char *path) {
  struct stat info;
  return stat(path, &info) == 0
             ? info.st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) + info.st_mtim.tv_nsec
             : 0;
}

// An input that changed after the file was made, or NULL. An installer's times mean nothing.
static const char *newer_input(const char *path, const Nearby *nearby) {
  if (strstr(path, "/site-packages/") || strstr(path, "/dist-packages/")) return NULL;
  gint64 made = modified(path);
  EACH (const ProjectLibrary, library, nearby->libraries) {
    EACH (const SourceSpec, source, library->spec->sources)
      if (modified(source->path) > made) return source->path;
    EACH (const char, input, library->inputs)
      if (modified(input) > made) return input;
    EACH (const char, template, library->templates)
      if (modified(template) > made) return template;
  }
  return NULL;
}

static char *describe_missing(const char *path, const Nearby *nearby) {
  if (nearby->folder) return g_strdup_printf("%s does not exist", path);
  g_autofree char *others = strings_join(nearby->others, ", ");
  return g_strdup_printf(
      "%s does not exist, and %s%s\nfix: Check the name, or list the library's sources in an "
      "opkiln.ini.",
      path, *others ? "the sources near it make other libraries: " : "no op sources are near it",
      others);
}

// With sources to build instead, one line will do. Without, it is all that `explain` says.
static char *describe_findings(const char *path, const Findings *findings, const Finding *first,
                               const Nearby *nearby) {
  if (nearby->folder)
    return g_strdup_printf(
        "%s %s (%s)", path,
        first->severity == SEVERITY_ERROR ? "would not work here" : "is not safe to use",
        first->message);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "in %s:\n", path);
  findings_print(findings, text);
  return g_strchomp(g_string_free(text, FALSE));
}

static char *describe_fault(const char *path, const GError *fault, const Nearby *nearby) {
  const char *cause = fault->message;
  if (nearby->folder)
    return g_strdup_printf("%s would not work here (%.*s)", path, (int)strcspn(cause, "\n"), cause);
  return g_strconcat(cause, fault_fix(fault) ? "\nfix: " : NULL, fault_fix(fault), NULL);
}

// Why a library that exists should not be loaded. NULL with no error where it should.
// `is_fatal` is set where even an attempt would end the process.
static char *object_to(const Caller *caller, Environment *environment, const char *path,
                       const Nearby *nearby, gboolean *is_fatal, GError **error) {
  const char *newer = newer_input(path, nearby);
  if (newer) {
    g_autofree char *name = path_relative(nearby->folder, newer);
    return g_strdup_printf("%s is older than %s", path, name);
  }
  g_autoptr(GError) fault = NULL;
  g_autoptr(Examination) examination = examine_library(caller, environment, path, &fault);
  if (g_error_matches(fault, FAULT, FAULT_CANCELLED)) {
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
  }
  if (!examination) return describe_fault(path, fault, nearby);
  const Findings *findings = examination->findings;
  if (!findings->len) return NULL;
  *is_fatal = findings_get(findings, "crash-at-load") != NULL;
  const Finding *first = examination_error(examination);
  g_autofree char *reason =
      describe_findings(path, findings, first ? first : findings->pdata[0], nearby);
  if (nearby->folder || !examination->loads) return g_steal_pointer(&reason);
  // Without sources, a library that loads is used: it may well serve the CPU.
  services_note(caller->services, "%s", reason);
  return NULL;
}

static gboolean is_tensorflows_own(const TensorFlow *tensorflow, const char *path) {
  g_autofree char *folder = path_real(tensorflow->folder);
  g_autofree char *real = path_real(path);
  return path_within(folder, real);
}

static gboolean locate_ops(const Caller *caller, Environment *environment, Reply *reply,
                           GError **error) {
  const Options *options = caller->options;
  g_autoptr(Strings) places = strings_new();
  EACH (const char, path, options->paths) g_ptr_array_add(places, path_absolute(caller->cwd, path));
  g_auto(ProviderSearch) search = providers_start(options->arguments);
  if (!providers_find(caller, environment, places, &search, error)) return FALSE;
  g_autoptr(Findings) findings = findings_new();
  providers_check(&search, options->model, findings);
  json_object_set_new(reply->data, "ops", schema_write_list(&kLackingOp, search.ops));
  wire_put(reply->data, "action", findings->len ? "fail" : "build");
  if (!findings->len) return TRUE;
  g_autoptr(Strings) causes = strings_new();
  g_autoptr(Strings) fixes = strings_new();
  EACH (const Finding, finding, findings) {
    g_ptr_array_add(causes, finding_describe(finding));
    strings_add(fixes, finding->fix);
  }
  g_autofree char *reason = strings_join(causes, "\n");
  g_autofree char *fix = strings_join(fixes, "\n");
  wire_put(reply->data, "reason", reason);
  wire_put(reply->data, "fix", fix);
  return TRUE;
}

gboolean command_locate(const Caller *caller, Environment *environment, Reply *reply,
                        GError **error) {
  if (caller->options->model) return locate_ops(caller, environment, reply, error);
  const Strings *paths = caller->options->paths;
  if (paths->len != 1)
    return fault_set(error, FAULT_USAGE, "Give one path.", "locate takes the path of one library");
  g_autofree char *path = path_absolute(caller->cwd, paths->pdata[0]);
  gboolean present = files_exist(path, NULL);
  if (present && !environment_tensorflow(environment, error)) return FALSE;
  if (present && is_tensorflows_own(environment_tensorflow(environment, NULL), path)) {
    answer_load(reply);
    return TRUE;
  }
  g_auto(Nearby) nearby = {0};
  if (!nearby_find(caller, environment, path, &nearby, error)) return FALSE;
  EACH (const char, note, nearby.folder ? NULL : nearby.notes)
    services_note(caller->services, "found no sources for %s; %s", path, note);
  g_autoptr(GError) failure = NULL;
  gboolean is_fatal = FALSE;
  g_autofree char *reason = present
                                ? object_to(caller, environment, path, &nearby, &is_fatal, &failure)
                                : describe_missing(path, &nearby);
  if (failure) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  if (is_fatal) json_object_set_new(reply->data, "fatal", json_true());
  if (reason)
    answer_unusable(reply, reason, &nearby);
  else
    answer_load(reply);
  return TRUE;
}
