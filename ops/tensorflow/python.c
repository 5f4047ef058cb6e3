#include "base/files.h"
#include "ops/embedded.h"
#include "ops/tensorflow/parts.h"

#define MARK "\nopkiln-facts "
#define FIX "Name the Python that has TensorFlow: opkiln build --python /path/to/python"

SCHEMA_DEFINE(Python, FIELD_TEXT(Python, executable), FIELD_TEXT(Python, version),
              FIELD_TEXT(Python, prefix), FIELD_STRINGS(Python, sites),
              FIELD_TEXT(Python, tensorflow), FIELD_TEXT(Python, tensorflow_version),
              FIELD_STRINGS(Python, tensorflow_flags), FIELD_TEXT(Python, libstdcxx));

static json_t *ask_python(Memo *memo, GError **error) {
  const char *path = wire_text(memo->question, "path");
  memo_witness(memo, path, NULL);
  memo_witness(memo, "/etc/ld.so.cache", NULL);
  memo->forget |= memo_is_wrapper(path);
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, path, "-B", "-c", embedded_text("_facts.py"), NULL);
  g_auto(ProcessResult) outcome = {0};
  if (!caller_ask(memo->caller, argv, &outcome, error)) return NULL;
  const char *line = strstr(outcome.out, MARK);
  if (line) line += strlen(MARK);
  json_t *facts = line ? wire_load(line, strcspn(line, "\n")) : NULL;
  if (!facts) {
    const char *last = strrchr(g_strchomp(outcome.err), '\n');
    fault_set(error, FAULT_NO_PYTHON, FIX,
              "%s did not answer as Python 3.7 or later (status %d) %s", path, outcome.status,
              last ? last + 1 : outcome.err);
    return NULL;
  }
  g_autoptr(Strings) witnesses = wire_strings(facts, "witnesses");
  EACH (const char, witness, witnesses) memo_witness(memo, witness, NULL);
  memo_witness(memo, wire_text(facts, "tensorflow"), "__init__.py");
  memo_witness(memo, wire_text(facts, "libstdcxx"), NULL);
  memo_witness(memo, wire_text(facts, "prefix"), "lib");
  json_object_del(facts, "witnesses");
  return facts;
}

// Whether a list of folders has an entry that means something else in another working folder.
static gboolean has_relative_entry(const char *list) {
  return list && *list && (*list != '/' || g_regex_match_simple(":($|[^/])", list, G_REGEX_RAW, 0));
}

json_t *python_find(const Caller *caller, GError **error) {
  json_t *facts = json_object_get(caller->request, "facts");
  if (wire_text(facts, "executable") && wire_text(facts, "prefix")) return json_incref(facts);
  const char *name = wire_text(caller->request, "python");
  g_autofree char *path = caller_program(caller, name ? name : "python3");
  if (!path) {
    fault_set(error, FAULT_NO_PYTHON, FIX, "there is no Python at %s", name ? name : "python3");
    return NULL;
  }
  g_autoptr(json_t) question = wire_object("path", path, NULL);
  memo_add_variables(
      question, caller,
      "PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONNOUSERSITE HOME LD_LIBRARY_PATH LD_PRELOAD");
  gboolean wrapper = memo_is_wrapper(path);
  if (wrapper) memo_add_variables(question, caller, "PATH PYENV_VERSION");
  if (wrapper || has_relative_entry(wire_text(question, "PYTHONPATH")))
    wire_put(question, "cwd", caller->cwd);
  return memo_ask(caller, "python", question, ask_python, NULL, error);
}
