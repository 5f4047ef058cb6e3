// `opkiln explain`: why a library fails, from the library itself or from pasted text.
#include "base/files.h"
#include "ops/commands/handlers.h"
#include "ops/diagnose/device_code.h"
#include "ops/diagnose/diagnose.h"
#include "ops/diagnose/linkage.h"
#include "ops/diagnose/pasted.h"
#include "ops/elf/fatbin.h"

static gboolean has_error(const Findings *findings) {
  EACH (const Finding, finding, findings)
    if (finding->severity == SEVERITY_ERROR) return TRUE;
  return FALSE;
}

static void check_streams(const char *path, Findings *findings) {
  g_autofree char *evidence = diagnose_default_stream(path);
  if (!evidence) return;
  Finding *finding = finding_add(
      findings, "default-stream",
      "Rebuild it with fences around that work: opkiln build SOURCES -o LIBRARY.so\nOr give every "
      "launch and copy the stream " OP_STREAM ".",
      "the library works on CUDA's default stream and has no fences; that can race with "
      "TensorFlow's own stream and give wrong numbers without an error");
  finding_detail(finding, "%s", evidence);
  finding->severity = SEVERITY_WARNING;
}

static void add_findings(Reply *reply, const Findings *findings, gboolean inferred) {
  findings_print(findings, reply->text);
  json_object_set_new(reply->data, "inferred", json_boolean(inferred));
  json_object_set_new(reply->data, "findings", schema_write_list(&kFinding, findings));
}

static gboolean explain_library(const Caller *caller, Environment *environment, const char *name,
                                Reply *reply, GError **error) {
  g_autofree char *path = path_absolute(caller->cwd, name);
  g_autoptr(ElfFile) library = elf_file_read(path, error);
  if (!library) return FALSE;
  g_autoptr(Loader) loader = loader_new(caller, environment, path, error);
  if (!loader) return FALSE;
  g_autoptr(Findings) findings = findings_new();
  g_autoptr(Strings) missing = strings_new();
  linkage_check(loader, missing, findings);
  // Two runtimes are a risk and not a certain failure: TensorFlow's may forward to the same one.
  Finding *two_runtimes = findings_get(findings, "two-runtimes");
  if (two_runtimes) two_runtimes->severity = SEVERITY_WARNING;
  g_autoptr(GPtrArray) code = fatbin_read(library);
  const Gpus *gpus = code->len ? environment_gpus(environment, NULL) : NULL;
  device_code_check(code, gpus, findings);
  check_streams(path, findings);

  gboolean works = !has_error(findings);
  g_string_printf(reply->text, "%s %s TensorFlow %s (%s).\n", name,
                  works ? "suits" : "does not work with", loader->tensorflow->version,
                  loader->python->executable);
  g_autoptr(Strings) archs = device_code_archs(code);
  g_autofree char *list = strings_join(archs, ", ");
  if (archs->len)
    g_string_append_printf(
        reply->text, "It has GPU code for %s%s.\n", list,
        gpus && gpus->gpus->len ? "" : "; no GPU is visible to check that against");
  if (findings->len) g_string_append_c(reply->text, '\n');
  add_findings(reply, findings, FALSE);
  wire_put(reply->data, "path", path);
  wire_put(reply->data, "tensorflow", loader->tensorflow->version);
  json_object_set_new(reply->data, "sound", json_boolean(works));
  json_object_set_new(reply->data, "archs", wire_list(archs));
  json_object_set_new(reply->data, "missing", wire_list(missing));
  reply->status = !works;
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
  if (paths->len == 1) return explain_library(caller, environment, paths->pdata[0], reply, error);
  return fault_set(error, FAULT_USAGE,
                   "opkiln explain LIBRARY.so, or: opkiln explain - < build.log",
                   "explain takes one library, or - for text on standard input");
}
