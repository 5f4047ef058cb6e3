// `opkiln explain`: why a library fails, from the library itself or from pasted text.
#include "base/files.h"
#include "ops/commands/commands.h"
#include "ops/diagnose/diagnose.h"
#include "ops/diagnose/fatbin.h"
#include "ops/diagnose/finding.h"
#include "ops/diagnose/linkage.h"
#include "ops/diagnose/pasted.h"

static gboolean has_error(const json_t *findings) {
  size_t i;
  const json_t *finding;
  json_array_foreach (findings, i, finding)
    if (g_str_equal(wire_text(finding, "severity"), "error")) return TRUE;
  return FALSE;
}

static json_t *make_result(const GString *text, json_t *data, gboolean sound) {
  json_t *result = wire_object("text", text->str, NULL);
  json_object_set(result, "data", data);
  json_object_set_new(result, "status", json_integer(!sound));
  return result;
}

static void check_streams(const char *path, json_t *findings) {
  g_autofree char *evidence = diagnose_default_stream(path);
  if (!evidence) return;
  json_t *finding = finding_add(
      findings, "default-stream",
      "Rebuild it with fences around that work: opkiln build SOURCES -o LIBRARY.so\nOr give every "
      "launch and copy the stream context->eigen_device<Eigen::GpuDevice>().stream().",
      "the library works on CUDA's default stream and has no fences; that can race with "
      "TensorFlow's own stream and give wrong numbers without an error");
  finding_detail(finding, "%s", evidence);
  finding_soften(finding);
}

// Two runtimes are a risk and not a certain failure: TensorFlow's may forward to the same one.
static void soften_two_runtimes(json_t *findings) {
  json_t *finding = finding_get(findings, "two-runtimes");
  if (finding) finding_soften(finding);
}

static json_t *explain_library(const Caller *caller, Target *target, const char *name,
                               GError **error) {
  g_autofree char *path = path_absolute(caller->cwd, name);
  g_autoptr(ElfFile) readable = elf_file_read(path, error);
  g_autoptr(Loader) loader = readable ? loader_new(caller, target, path, error) : NULL;
  if (!loader) return NULL;
  g_autoptr(json_t) findings = json_array();
  g_autoptr(Strings) missing = strings_new();
  g_autoptr(Strings) archs = strings_new();
  linkage_check(loader, missing, findings);
  soften_two_runtimes(findings);
  fatbin_check_library(loader->library->elf, NULL, archs, findings);
  const json_t *gpus = archs->len ? target_gpus(target, NULL) : NULL;
  fatbin_check_library(loader->library->elf, gpus, archs, findings);
  check_streams(path, findings);

  const char *version = wire_text(loader->tensorflow, "version");
  gboolean sound = !has_error(findings);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s %s TensorFlow %s (%s).\n", name, sound ? "suits" : "does not work with",
                  version, wire_text(loader->python, "executable"));
  g_autofree char *list = strings_join(archs, ", ");
  if (archs->len)
    g_string_append_printf(text, "It has GPU code for %s%s.\n", list,
                           json_array_size(json_object_get(gpus, "gpus"))
                               ? ""
                               : "; no GPU is visible to hold that against");
  if (json_array_size(findings)) g_string_append_c(text, '\n');
  finding_print(findings, text);

  g_autoptr(json_t) data = wire_object("path", path, "tensorflow", version, NULL);
  json_object_set_new(data, "sound", json_boolean(sound));
  json_object_set_new(data, "inferred", json_false());
  json_object_set_new(data, "archs", wire_list(archs));
  json_object_set_new(data, "missing", wire_list(missing));
  json_object_set(data, "findings", findings);
  return make_result(text, data, sound);
}

static json_t *explain_text(const Caller *caller, Target *target, const char *input) {
  g_autoptr(json_t) findings = json_array();
  pasted_explain(caller, target, input, findings);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_append(text, json_array_size(findings)
                            ? "Inferring from the text alone. To be sure of a library, run: opkiln "
                              "explain LIBRARY.so\n\n"
                            : "Inferring from the text alone, opkiln recognises no error in it. "
                              "Try: opkiln explain LIBRARY.so, or opkiln doctor\n");
  finding_print(findings, text);
  g_autoptr(json_t) data = json_object();
  json_object_set_new(data, "inferred", json_true());
  json_object_set(data, "findings", findings);
  return make_result(text, data, FALSE);
}

json_t *command_explain(const Caller *caller, GError **error) {
  g_autoptr(Target) target = target_new(caller);
  g_autoptr(Strings) paths = wire_strings(caller->request, "paths");
  const char *input = wire_text(caller->request, "input");
  if (input) return explain_text(caller, target, input);
  if (paths->len == 1) return explain_library(caller, target, paths->pdata[0], error);
  fault_set(error, FAULT_USAGE, "opkiln explain LIBRARY.so, or: opkiln explain - < build.log",
            "explain takes one library, or - for text on standard input");
  return NULL;
}
