#include "ops/commands/report.h"

#define STATUS_WIDTH 9
#define LABEL_WIDTH 14

static const char *const kCheckStatusNames[] = {"ok", "absent", "warning", "error", NULL};

static SCHEMA_DEFINE(Check, FIELD_TEXT(Check, name), FIELD_CHOICE(Check, status, CheckStatus),
                     FIELD_TEXT(Check, summary), FIELD_TEXT(Check, where),
                     FIELD_STRINGS(Check, passed_over), FIELD_TEXT(Check, fix),
                     FIELD_TEXT(Check, log));

static void check_free(void *data) {
  Check *check = data;
  json_decref(check->facts);
  schema_free(&kCheck, check);
}

GPtrArray *report_new(void) { return g_ptr_array_new_with_free_func(check_free); }

Check *report_add(GPtrArray *report, const char *name, CheckStatus status, const char *format,
                  ...) {
  Check *check = schema_read(&kCheck, NULL);
  check->name = g_strdup(name);
  check->status = status;
  check->exit_status = status == CHECK_ERROR;
  va_list arguments;
  va_start(arguments, format);
  check->summary = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_ptr_array_add(report, check);
  return check;
}

Check *report_add_fault(GPtrArray *report, const char *name, CheckStatus status,
                        const GError *error) {
  Check *check = report_add(report, name, status, "%s", error->message);
  if (status != CHECK_ABSENT) check->fix = g_strdup(fault_fix(error));
  if (status == CHECK_ERROR) check->exit_status = fault_status(error);
  check->log = g_strdup(fault_log(error));
  return check;
}

static void print_below(GString *text, const char *label, const char *value) {
  g_autoptr(Strings) lines = strings_split(value, "\n");
  EACH (const char, line, lines)
    g_string_append_printf(text, "%*s%s%s\n", STATUS_WIDTH + LABEL_WIDTH, "",
                           line == lines->pdata[0] ? label : "", line);
}

static void print_check(GString *text, const Check *check) {
  g_string_append_printf(text, "%-*s%-*s%.*s\n", STATUS_WIDTH, kCheckStatusNames[check->status],
                         LABEL_WIDTH, check->name, (int)strcspn(check->summary, "\n"),
                         check->summary);
  print_below(text, "", strchr(check->summary, '\n'));
  print_below(text, "found through: ", check->where);
  EACH (const char, line, check->passed_over)
    if (!strstr(check->summary, line)) print_below(text, "passed over: ", line);
  print_below(text, "fix: ", check->fix);
  print_below(text, "log: ", check->log);
}

void report_reply(const GPtrArray *report, Reply *reply) {
  json_t *checks = json_array();
  EACH (const Check, check, report) {
    print_check(reply->text, check);
    reply->status = MAX(reply->status, check->exit_status);
    json_t *json = schema_write(&kCheck, check);
    if (check->facts) json_object_set(json, "facts", check->facts);
    json_array_append_new(checks, json);
  }
  g_string_append(reply->text, reply->status ? "\nSomething needs fixing: see the errors above.\n"
                                             : "\nopkiln can build and run ops here.\n");
  json_object_set_new(reply->data, "ok", json_boolean(!reply->status));
  json_object_set_new(reply->data, "checks", checks);
}
