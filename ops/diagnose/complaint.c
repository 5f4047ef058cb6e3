#include "ops/diagnose/complaint.h"
#include "base/pattern.h"

#define MAX_TRACE_LINES 2000
#define MAX_LINE 4096  // a template's name can run to megabytes
#define PLACE "^(\\S.*?)(?::(?=\\d+:)|\\((?=\\d+\\)))(\\d+)(?::\\d+|\\))?: +"
#define ERROR_LINE PLACE "(?:fatal |catastrophic |internal compiler )?error(?: #?[\\w-]+)?: *(.*)"
#define OTHER_DIAGNOSTIC PLACE "(?:fatal |catastrophic )?(?:error|warning)\\b"
#define INCLUDED_FROM "^(?:In file included| +) from (.+?):(\\d+)"
#define REQUIRED_FROM PLACE "(?:recursively )?(?:required (?:from|by)|in .*expansion of)"
#define USED_AT                                                                                   \
  PLACE                                                                                           \
  "(?:here$|note: (?:in instantiation|in expansion of macro|while |in implicit |in defaulted|in " \
  "call to))"

static void place_free(void *data) {
  g_free(((Place *)data)->file);
  g_free(data);
}

void complaint_free(Complaint *complaint) {
  if (!complaint) return;
  g_free(complaint->message);
  g_ptr_array_unref(complaint->notes);
  g_ptr_array_unref(complaint->places);
  g_free(complaint);
}

static void add_place(Complaint *complaint, const char *file, const char *line, gboolean include) {
  Place *place = g_new(Place, 1);
  *place = (Place){g_strdup(file), (int)MIN(g_ascii_strtoull(line, NULL, 10), G_MAXINT), include};
  g_ptr_array_add(complaint->places, place);
}

static void add_match(Complaint *complaint, const char *pattern, const char *line,
                      gboolean include) {
  g_auto(GStrv) groups = pattern_match(pattern, line);
  if (groups) add_place(complaint, groups[1], groups[2], include);
}

// Clang and NVIDIA's compilers put the trace after the error, as GCC does for macros.
static void read_trace_after(Complaint *complaint, const Strings *lines, guint at) {
  for (guint i = at + 1; i < MIN(lines->len, at + MAX_TRACE_LINES); i++) {
    const char *line = lines->pdata[i];
    if (pattern_found(OTHER_DIAGNOSTIC, line)) return;
    add_match(complaint, USED_AT, line, FALSE);
    const char *note = strstr(line, ": note: ");
    if (note) strings_add(complaint->notes, note + strlen(": note: "));
    g_auto(GStrv) groups = pattern_match(" at line (\\d+)(?: of (.+?))?\\s*$", line);
    const Place *own = complaint->places->pdata[0];
    if (groups) add_place(complaint, *groups[2] ? groups[2] : own->file, groups[1], FALSE);
  }
}

static void read_trace_before(Complaint *complaint, const Strings *lines, guint at) {
  guint start = at;
  while (start > 0 && at - start < MAX_TRACE_LINES &&
         !pattern_found(OTHER_DIAGNOSTIC, lines->pdata[start - 1]))
    start--;
  for (guint i = start; i < at; i++) add_match(complaint, REQUIRED_FROM, lines->pdata[i], FALSE);
  for (guint i = start; i < at; i++) add_match(complaint, INCLUDED_FROM, lines->pdata[i], TRUE);
}

Complaint *complaint_parse(const char *output) {
  g_autoptr(Strings) lines = strings_split(output, "\r\n");
  EACH (char, line, lines) line[strnlen(line, MAX_LINE)] = '\0';
  for (guint i = 0; i < lines->len; i++) {
    if (!strstr(lines->pdata[i], "error")) continue;
    g_auto(GStrv) groups = pattern_match(ERROR_LINE, lines->pdata[i]);
    if (!groups) continue;
    Complaint *complaint = g_new(Complaint, 1);
    complaint->message = pattern_replace("\xe2\x80[\x98\x99]", g_strstrip(groups[3]), "'");
    complaint->notes = strings_new();
    complaint->places = g_ptr_array_new_with_free_func(place_free);
    add_place(complaint, groups[1], groups[2], FALSE);
    read_trace_after(complaint, lines, i);
    read_trace_before(complaint, lines, i);
    return complaint;
  }
  return NULL;
}
