// The checks of `opkiln explain`, as errors of a build.
#include "ops/diagnose/definition.h"
#include "ops/diagnose/diagnose.h"
#include "ops/diagnose/finding.h"
#include "ops/diagnose/linkage.h"

// Replaces the first finding, where the project shows why the symbols are missing.
static void ask_project(const Caller *caller, const Snapshot *snapshot, const Strings *unresolved,
                        Findings *findings) {
  const Finding *first = strings_item(findings, 0);
  if (!first || !words_have("missing-source other-tensorflow", first->cause)) return;
  g_autoptr(Surroundings) project = surroundings_new(caller, snapshot);
  g_autoptr(Findings) better = findings_new();
  if (!definition_explain(project, unresolved, g_str_equal(first->cause, "missing-source"), better))
    return;
  Finding *finding = g_ptr_array_steal_index(better, 0);
  // A near miss among the built sources may be the true cause.
  EACH (const char, detail, first->details)
    if (strstr(detail, "\nfound ")) finding_detail(finding, "%s", detail);
  g_ptr_array_remove_index(findings, 0);
  g_ptr_array_insert(findings, 0, finding);
}

static gboolean check(Loader *loader, const Snapshot *snapshot, Strings *missing, GError **error) {
  g_autoptr(Strings) unresolved = strings_new();
  g_autoptr(Findings) findings = findings_new();
  linkage_check(loader, unresolved, findings);
  if (missing) strings_add_all(missing, unresolved);
  if (snapshot) ask_project(loader->caller, snapshot, unresolved, findings);
  const Finding *first = strings_item(findings, 0);
  if (!first) return TRUE;

  g_autoptr(GString) log = g_string_new(NULL);
  findings_print(findings, log);
  EACH (const char, symbol, unresolved) {
    g_autofree char *spelling = elf_demangle(symbol);
    g_string_append_printf(log, "\nundefined symbol: %s\n    %s", symbol, spelling ? spelling : "");
  }
  g_autofree char *cause = finding_describe(first);
  // A fix's further lines are for builds that do not go through opkiln.
  const char *whole = first->fix;
  g_autofree char *first_line = g_strndup(whole, strcspn(whole, "\n"));
  const char *fix =
      words_have("glibcxx missing-macro missing-submodule", first->cause) ? whole : first_line;
  // Building again is no cure for what was built just now.
  if (g_str_has_prefix(fix, REBUILD))
    fix =
        "If the op links objects or libraries of its own, rebuild those for this TensorFlow. If "
        "it declares or calls something that this TensorFlow does not export, replace that.";
  if (findings_get(findings, "other-tensorflow") == first && unresolved->len) {
    g_autofree char *before = cause;
    cause = g_strdup_printf("the op needs what TensorFlow %s does not export%s",
                            loader->tensorflow->version, strchrnul(before, '\n'));
  }
  g_autofree char *log_path = storage_log(loader->caller->storage, log->str);
  FaultKind kind = g_str_equal(first->cause, "crash-at-load") ? FAULT_UNSUPPORTED : FAULT_LINK;
  fault_set(error, kind, fix, "%s", cause);
  fault_set_log(error, log_path);
  fault_set_undefined(error, unresolved);
  return FALSE;
}

gboolean diagnose_build(const Caller *caller, Environment *environment, const Snapshot *snapshot,
                        const char *path, Strings *missing, GError **error) {
  g_autoptr(Loader) loader = loader_new(caller, environment, path, error);
  if (!loader) return FALSE;
  guint at;
  loader->driver_elsewhere =
      g_ptr_array_find_with_equal_func(loader->absent, DRIVER_SONAME, g_str_equal, &at);
  if (loader->driver_elsewhere) g_ptr_array_remove_index(loader->absent, at);
  return check(loader, snapshot, missing, error);
}
