#include "ops/diagnose/finding.h"

#define MAX_DETAILS 6

static const char *const kSeverityNames[] = {"error", "warning", NULL};

SCHEMA_DEFINE(Finding, FIELD_TEXT(Finding, cause), FIELD_CHOICE(Finding, severity, Severity),
              FIELD_TEXT(Finding, message), FIELD_TEXT(Finding, fix),
              FIELD_STRINGS(Finding, details), FIELD_TEXT(Finding, assumes));

Findings *findings_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
}

Finding *findings_get(const Findings *findings, const char *cause) {
  EACH (Finding, finding, findings)
    if (g_str_equal(finding->cause, cause)) return finding;
  return NULL;
}

void findings_remove(Findings *findings, const char *cause) {
  Finding *finding = findings_get(findings, cause);
  if (finding) g_ptr_array_remove(findings, finding);
}

void findings_print(const Findings *findings, GString *out) {
  EACH (const Finding, finding, findings) {
    g_autofree char *text = finding_describe(finding);
    if (finding != findings->pdata[0]) g_string_append_c(out, '\n');
    g_string_append_printf(out, "%s [%s]: %s\n", kSeverityNames[finding->severity], finding->cause,
                           text);
    if (finding->assumes)
      g_string_append_printf(
          out, "    This assumes that the error came from %s, the one installed here.\n",
          finding->assumes);
    if (finding->fix) g_string_append_printf(out, "fix: %s\n", finding->fix);
  }
}

Finding *finding_add(Findings *findings, const char *cause, const char *fix, const char *format,
                     ...) {
  Finding *finding = findings_get(findings, cause);
  if (finding) return finding;
  finding = finding_new();
  finding->cause = g_strdup(cause);
  finding->fix = g_strdup(fix);
  va_list arguments;
  va_start(arguments, format);
  finding->message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_ptr_array_add(findings, finding);
  return finding;
}

void finding_prefer(Finding *finding, const char *fix) {
  g_autofree char *before = finding->fix;
  finding->fix = g_strconcat(fix, "\n", before, NULL);
}

void finding_detail(Finding *finding, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (finding->details->len < MAX_DETAILS) strings_add_once(finding->details, line);
}

char *finding_describe(const Finding *finding) {
  GString *text = g_string_new(finding->message);
  EACH (const char, detail, finding->details) {
    g_autoptr(Strings) lines = strings_split(detail, "\n");
    EACH (const char, line, lines) g_string_append_printf(text, "\n    %s", line);
  }
  return g_string_free(text, FALSE);
}
