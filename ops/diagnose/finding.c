#include "ops/diagnose/finding.h"

#define MAX_DETAILS 6

json_t *finding_get(const json_t *findings, const char *cause) {
  size_t i;
  json_t *finding;
  json_array_foreach (findings, i, finding)
    if (g_str_equal(wire_text(finding, "cause"), cause)) return finding;
  return NULL;
}

void finding_remove(json_t *findings, const char *cause) {
  for (size_t i = json_array_size(findings); i-- > 0;)
    if (g_str_equal(wire_text(json_array_get(findings, i), "cause"), cause))
      json_array_remove(findings, i);
}

json_t *finding_add(json_t *findings, const char *cause, const char *fix, const char *format, ...) {
  json_t *finding = finding_get(findings, cause);
  if (finding) return finding;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  finding = wire_object("cause", cause, "severity", "error", "message", message, "fix", fix, NULL);
  json_object_set_new(finding, "details", json_array());
  json_array_append_new(findings, finding);
  return finding;
}

void finding_soften(json_t *finding) { wire_put(finding, "severity", "warning"); }

void finding_detail(json_t *finding, const char *format, ...) {
  json_t *details = json_object_get(finding, "details");
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (json_array_size(details) < MAX_DETAILS && !wire_contains(details, line))
    wire_append(details, line);
}

char *finding_describe(const json_t *finding) {
  GString *text = g_string_new(wire_text(finding, "message"));
  g_autoptr(Strings) details = wire_strings(finding, "details");
  EACH (const char, detail, details) {
    g_autoptr(Strings) lines = strings_split(detail, "\n");
    EACH (const char, line, lines) g_string_append_printf(text, "\n    %s", line);
  }
  return g_string_free(text, FALSE);
}

void finding_print(const json_t *findings, GString *out) {
  size_t i;
  const json_t *finding;
  json_array_foreach (findings, i, finding) {
    g_autofree char *text = finding_describe(finding);
    g_string_append_printf(out, "%s%s [%s]: %s\n", i ? "\n" : "", wire_text(finding, "severity"),
                           wire_text(finding, "cause"), text);
    if (wire_text(finding, "fix"))
      g_string_append_printf(out, "fix: %s\n", wire_text(finding, "fix"));
  }
}
