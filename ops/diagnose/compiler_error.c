#include "ops/diagnose/compiler_error.h"
#include "base/pattern.h"

#define MAX_TRACE_LINES 2000
#define MAX_LINE 4096  // a template's name can run to megabytes
// op.cc:9:4: from g++ and clang++, op.cu(9): from NVIDIA's compilers
#define PLACE "^(\\S.*?)(?::(?=\\d+:)|\\((?=[\\d,]+\\)))(\\d+)(?::\\d+|(?:,\\d+)?\\) ?)?: +"
// op.cu(9): error #20-D: identifier "x" is undefined
#define ERROR_LINE PLACE "(?:fatal |catastrophic |internal compiler )?error(?: #?[\\w-]+)? ?: *(.*)"
#define OTHER_DIAGNOSTIC PLACE "(?:fatal |catastrophic )?(?:error|warning)\\b"
// In file included from op.cc:1:
#define INCLUDED_FROM "^(?:In file included | *)from (.+?):(\\d+)"
// op.cc:9:4:   required from here
#define REQUIRED_FROM PLACE "(?:recursively )?(?:required (?:from|by)|in .*expansion of)"
// op.cc:9:4: note: in instantiation of function template specialization 'f<int>' requested here
#define USED_AT                                                                                   \
  PLACE                                                                                           \
  "(?:here$|note: (?:in instantiation|in expansion of macro|while |in implicit |in defaulted|in " \
  "call to))"
// As NVRTC, clang++ and g++ say it.
#define UNKNOWN_NAME                                                                            \
  "^(?:identifier \"|use of undeclared identifier '|unknown type name '|no template named '|')" \
  "(\\w+)(?:\" is undefined|'(?:$|;| was not declared| has not been declared| does not name))"
#define MISSING_MEMBER \
  "no (?:member|type|template) (?:named )?[\"'](\\w+)|^'(\\w+)' (?:is not a member|in namespace)"

static void place_free(void *data) {
  g_free(((Place *)data)->file);
  g_free(data);
}

void compiler_error_free(CompilerError *error) {
  if (!error) return;
  g_free(error->message);
  g_ptr_array_unref(error->notes);
  g_ptr_array_unref(error->places);
  g_free(error);
}

static void add_place(CompilerError *error, const char *file, const char *line, gboolean include) {
  Place *place = g_new(Place, 1);
  *place = (Place){.file = g_strdup(file),
                   .line = (int)MIN(g_ascii_strtoull(line, NULL, 10), G_MAXINT),
                   .include = include};
  g_ptr_array_add(error->places, place);
}

static void add_match(CompilerError *error, const char *pattern, const char *line,
                      gboolean include) {
  g_auto(GStrv) groups = pattern_match(pattern, line);
  if (groups) add_place(error, groups[1], groups[2], include);
}

// Clang and NVIDIA's compilers put the trace after the error, as GCC does for macros.
static void read_trace_after(CompilerError *error, const Strings *lines, guint at) {
  for (guint i = at + 1; i < MIN(lines->len, at + MAX_TRACE_LINES); i++) {
    const char *line = lines->pdata[i];
    if (pattern_found(OTHER_DIAGNOSTIC, line)) return;
    add_match(error, USED_AT, line, FALSE);
    const char *note = strstr(line, ": note: ");
    if (note) strings_add(error->notes, note + strlen(": note: "));
    g_auto(GStrv) groups = pattern_match(" at line (\\d+)(?: of (.+?))?\\s*$", line);
    const Place *own = error->places->pdata[0];
    if (groups) add_place(error, *groups[2] ? groups[2] : own->file, groups[1], FALSE);
  }
}

static void read_trace_before(CompilerError *error, const Strings *lines, guint at) {
  guint start = at;
  while (start > 0 && at - start < MAX_TRACE_LINES &&
         !pattern_found(OTHER_DIAGNOSTIC, lines->pdata[start - 1]))
    start--;
  for (guint i = start; i < at; i++) add_match(error, REQUIRED_FROM, lines->pdata[i], FALSE);
  for (guint i = start; i < at; i++) add_match(error, INCLUDED_FROM, lines->pdata[i], TRUE);
}

char *compiler_error_unknown_name(const char *message) {
  g_auto(GStrv) groups = pattern_match(UNKNOWN_NAME, message);
  return groups ? g_strdup(groups[1]) : NULL;
}

char *compiler_error_missing_name(const char *message) {
  char *name = compiler_error_unknown_name(message);
  g_auto(GStrv) member = name ? NULL : pattern_match(MISSING_MEMBER, message);
  return member ? g_strdup(*member[1] ? member[1] : member[2]) : name;
}

Strings *compiler_error_lines(const char *output) {
  Strings *lines = strings_split(output, "\r\n");
  EACH (char, line, lines) line[strnlen(line, MAX_LINE)] = '\0';
  return lines;
}

CompilerError *compiler_error_at(const Strings *lines, guint row) {
  const char *line = lines->pdata[row];
  g_auto(GStrv) groups = strstr(line, "error") ? pattern_match(ERROR_LINE, line) : NULL;
  if (!groups) return NULL;
  CompilerError *error = g_new(CompilerError, 1);
  error->message = pattern_replace("\xe2\x80[\x98\x99]", g_strstrip(groups[3]), "'");
  error->notes = strings_new();
  error->places = g_ptr_array_new_with_free_func(place_free);
  add_place(error, groups[1], groups[2], FALSE);
  read_trace_after(error, lines, row);
  read_trace_before(error, lines, row);
  return error;
}

CompilerError *compiler_error_parse(const char *output) {
  g_autoptr(Strings) lines = compiler_error_lines(output);
  CompilerError *error = NULL;
  for (guint i = 0; i < lines->len && !error; i++) error = compiler_error_at(lines, i);
  return error;
}
