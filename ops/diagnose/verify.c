// The checks of `opkiln explain`, as errors of a build or a load.
#include "ops/diagnose/diagnose.h"
#include "ops/diagnose/fatbin.h"
#include "ops/diagnose/finding.h"
#include "ops/diagnose/linkage.h"
#include "ops/diagnose/symbols.h"

static gboolean check(Loader *loader, Strings *missing, GError **error) {
  g_autoptr(Strings) unresolved = strings_new();
  g_autoptr(json_t) findings = json_array();
  linkage_check(loader, unresolved, findings);
  if (missing) strings_add_all(missing, unresolved);
  const json_t *first = json_array_get(findings, 0);
  if (!first) return TRUE;

  g_autoptr(GString) log = g_string_new(NULL);
  finding_print(findings, log);
  EACH (const char, symbol, unresolved) {
    g_autofree char *spelling = elf_demangle(symbol);
    g_string_append_printf(log, "\nundefined symbol: %s\n    %s", symbol, spelling ? spelling : "");
  }
  g_autofree char *cause = finding_describe(first);
  // A fix's further lines are for builds that do not go through opkiln.
  const char *whole = wire_text(first, "fix");
  g_autofree char *first_line = g_strndup(whole, strcspn(whole, "\n"));
  const char *fix = finding_get(findings, "glibcxx") == first ? whole : first_line;
  // Building again is no cure for what was built just now.
  if (g_str_has_prefix(fix, REBUILD))
    fix =
        "If the op links objects or libraries of its own, rebuild those for this TensorFlow. If "
        "it declares or calls something that this TensorFlow does not export, replace that.";
  if (finding_get(findings, "other-tensorflow") == first && unresolved->len) {
    g_autofree char *before = cause;
    cause = g_strdup_printf("the op needs what TensorFlow %s does not export%s",
                            wire_text(loader->tensorflow, "version"), strchrnul(before, '\n'));
  }
  g_autofree char *log_path = storage_log(loader->caller->storage, log->str);
  fault_set(error, FAULT_LINK, fix, "%s", cause);
  fault_set_log(error, log_path);
  return FALSE;
}

gboolean diagnose_library(const Caller *caller, Target *target, const char *path, GError **error) {
  g_autoptr(Loader) loader = loader_new(caller, target, path, error);
  return loader && check(loader, NULL, error);
}

gboolean diagnose_build(const Caller *caller, Target *target, const char *path, Strings *missing,
                        GError **error) {
  g_autoptr(Loader) loader = loader_new(caller, target, path, error);
  if (!loader) return FALSE;
  loader->driver_elsewhere = json_object_del(loader->absent, DRIVER_SONAME) == 0;
  return check(loader, missing, error);
}

gboolean diagnose_device_code(Target *target, const char *path, GError **error) {
  g_autoptr(ElfFile) library = elf_file_read(path, error);
  if (!library) return FALSE;
  g_autoptr(Strings) archs = strings_new();
  g_autoptr(json_t) findings = json_array();
  fatbin_check_library(library, NULL, archs, findings);
  if (archs->len) fatbin_check_library(library, target_gpus(target, NULL), archs, findings);
  const json_t *first = json_array_get(findings, 0);
  if (!first) return TRUE;
  g_autofree char *cause = finding_describe(first);
  return fault_set(error, FAULT_LINK, wire_text(first, "fix"), "%s", cause);
}
