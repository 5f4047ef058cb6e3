// `opkiln explain`: why a library fails, from the library itself or from pasted text; and which ops
// a SavedModel lacks.
#include "base/files.h"
#include "ops/commands/handlers.h"
#include "ops/diagnose/examine.h"
#include "ops/diagnose/pasted.h"
#include "ops/project/providers.h"
#include "ops/tensorflow/saved_model.h"

static void add_findings(Reply *reply, const Findings *findings, gboolean inferred) {
  findings_print(findings, reply->text);
  json_object_set_new(reply->data, "inferred", json_boolean(inferred));
  json_object_set_new(reply->data, "findings", schema_write_list(&kFinding, findings));
}

static gboolean explain_library(const Caller *caller, Environment *environment, const char *name,
                                Reply *reply, GError **error) {
  g_autofree char *path = path_absolute(caller->cwd, name);
  g_autoptr(Examination) examination = examine_library(caller, environment, path, error);
  if (!examination) return FALSE;
  const char *version = environment_tensorflow(environment, NULL)->version;
  gboolean works = !examination_error(examination);
  g_string_printf(reply->text, "%s %s TensorFlow %s (%s).\n", name,
                  works ? "suits" : "does not work with", version,
                  environment_python(environment, NULL)->executable);
  g_autofree char *list = strings_join(examination->archs, ", ");
  if (examination->archs->len)
    g_string_append_printf(
        reply->text, "It has GPU code for %s%s.\n", list,
        examination->gpu_checked ? "" : "; no GPU is visible to check that against");
  if (examination->findings->len) g_string_append_c(reply->text, '\n');
  add_findings(reply, examination->findings, FALSE);
  wire_put(reply->data, "path", path);
  wire_put(reply->data, "tensorflow", version);
  json_object_set_new(reply->data, "sound", json_boolean(works));
  json_object_set_new(reply->data, "archs", wire_list(examination->archs));
  json_object_set_new(reply->data, "missing", wire_list(examination->missing));
  reply->status = !works;
  return TRUE;
}

// The working folder's project comes first, as it is the one that the hook would search.
static gboolean search_near(const Caller *caller, Environment *environment, const char *model,
                            ProviderSearch *search, GError **error) {
  Options options = *caller->options;
  options.model = (char *)model;
  Caller guarded = *caller;
  guarded.options = &options;
  const char *places[] = {caller->cwd, model};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autoptr(Strings) place = strings_new();
    strings_add(place, places[i]);
    if (!providers_find(&guarded, environment, place, search, error)) return FALSE;
  }
  return TRUE;
}

static void report_buildable(const ProviderSearch *search, Findings *findings) {
  EACH (const LackingOp, op, search->ops) {
    if (op->providers->len != 1) continue;
    const Provider *provider = op->providers->pdata[0];
    Finding *finding =
        finding_add(findings, "unregistered-op",
                    "In that project, run the program with: opkiln run -- COMMAND\nOr call "
                    "opkiln.load(FOLDER, only=LIBRARY) before you load the model.",
                    "the model needs ops that can be built from sources nearby");
    strings_printf(finding->details, "%s: %s (library %s of %s)", op->name, provider->source,
                   provider->library, provider->folder);
  }
}

static gboolean explain_model(const Caller *caller, Environment *environment, const char *name,
                              Reply *reply, GError **error) {
  g_autofree char *path = path_absolute(caller->cwd, name);
  g_autofree char *file = saved_model_file(path, error);
  if (!file || !environment_tensorflow(environment, error)) return FALSE;
  const Python *python = environment_python(environment, NULL);
  g_autoptr(ModelOps) ops = saved_model_ops(caller, python, file, error);
  if (!ops) return FALSE;
  g_autofree char *model = g_path_get_dirname(file);
  g_auto(ProviderSearch) search = providers_start(ops->lacking);
  g_autoptr(GError) fault = NULL;
  if (!search_near(caller, environment, model, &search, &fault)) {
    if (fault_kind(fault) == FAULT_CANCELLED) {
      g_propagate_error(error, g_steal_pointer(&fault));
      return FALSE;
    }
    strings_printf(search.notes, "the search stopped: %s", fault->message);
  }
  g_autoptr(Findings) findings = findings_new();
  report_buildable(&search, findings);
  providers_check(&search, model, findings);

  g_autofree char *list = strings_join(ops->lacking, ", ");
  if (ops->lacking->len)
    g_string_printf(reply->text, "%s needs ops that TensorFlow %s (%s) lacks: %s.\n\n", name,
                    ops->tensorflow, python->executable, list);
  else
    g_string_printf(reply->text, "TensorFlow %s (%s) has every op that %s needs.\n",
                    ops->tensorflow, python->executable, name);
  add_findings(reply, findings, FALSE);
  wire_put(reply->data, "path", model);
  wire_put(reply->data, "tensorflow", ops->tensorflow);
  json_object_set_new(reply->data, "sound", json_boolean(!ops->lacking->len));
  json_object_set_new(reply->data, "missing", wire_list(ops->lacking));
  json_object_set_new(reply->data, "ops", schema_write_list(&kLackingOp, search.ops));
  reply->status = ops->lacking->len > 0;
  return TRUE;
}

static void explain_text(const Caller *caller, Environment *environment, Reply *reply) {
  g_autoptr(Findings) findings = findings_new();
  pasted_explain(caller, environment, caller->options->input, findings);
  g_string_append(reply->text,
                  findings->len
                      ? "Inferring from the text alone. To be sure of a library, run: opkiln "
                        "explain LIBRARY.so\n\n"
                      : "Inferring from the text alone, opkiln recognises no error in it. "
                        "Try: opkiln explain LIBRARY.so, or opkiln doctor\n");
  add_findings(reply, findings, TRUE);
  reply->status = 1;
}

gboolean command_explain(const Caller *caller, Environment *environment, Reply *reply,
                         GError **error) {
  const Strings *paths = caller->options->paths;
  if (caller->options->input) {
    explain_text(caller, environment, reply);
    return TRUE;
  }
  if (paths->len != 1)
    return fault_set(error, FAULT_USAGE,
                     "opkiln explain LIBRARY.so, or: opkiln explain - < build.log",
                     "explain takes one library, one SavedModel, or - for text on standard input");
  const char *name = paths->pdata[0];
  g_autofree char *path = path_absolute(caller->cwd, name);
  if (saved_model_is_meant(path)) return explain_model(caller, environment, name, reply, error);
  return explain_library(caller, environment, name, reply, error);
}
