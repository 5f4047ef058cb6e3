// Turns a failed compiler's or linker's output into one error.
#include <signal.h>

#include "base/files.h"
#include "base/pattern.h"
#include "ops/diagnose/absent_header.h"
#include "ops/diagnose/complaint.h"
#include "ops/diagnose/diagnose.h"
#include "ops/diagnose/finding.h"
#include "ops/diagnose/spelling.h"
#include "ops/diagnose/symptom.h"

#define SIGNALLED 128
#define NOT_STARTED 127

static const char *const kToolNames[] = {
    [TOOL_GCC] = "g++",   [TOOL_CLANG] = "clang++",     [TOOL_NVRTC] = "NVRTC",
    [TOOL_NVCC] = "nvcc", [TOOL_LINKER] = "the linker",
};

typedef struct {
  Target *target;
  const Snapshot *snapshot;
  Tool tool;
  const Complaint *complaint;
  const Place *own;    // where the compiler saw the error
  const Place *place;  // the nearest one in the user's files, or NULL
  const char *name;    // that file's name
} Failure;

static const SourceFile *source_at(const Snapshot *snapshot, const Place *place) {
  const char *name = place->file + (g_str_has_prefix(place->file, "./") ? 2 : 0);
  EACH (const SourceFile, file, snapshot ? snapshot->files : NULL)
    if (g_str_equal(file->name, name) || g_str_equal(file->path, name)) return file;
  return NULL;
}

static void find_users_place(Failure *failure) {
  EACH (const Place, place, failure->complaint->places) {
    const SourceFile *file = source_at(failure->snapshot, place);
    if (!file || file->foreign) continue;
    failure->place = place;
    failure->name = file->name;
    return;
  }
}

static gboolean is_in_tensorflow(const Failure *failure) {
  const SourceFile *file = source_at(failure->snapshot, failure->own);
  const char *include = wire_text(target_tensorflow(failure->target, NULL), "include");
  return file ? file->foreign : include && path_within(include, failure->own->file);
}

static char *own_file_name(const Failure *failure) {
  const char *include = wire_text(target_tensorflow(failure->target, NULL), "include");
  const char *file = failure->own->file;
  return include && path_within(include, file) ? path_relative(include, file) : g_strdup(file);
}

// The place and `what`, then the user's line, then `more` and where the compiler saw it.
static gboolean report(const Failure *failure, FaultKind kind, const char *what, const char *more,
                       const char *fix, GError **error) {
  g_autofree char *own_name = own_file_name(failure);
  const Place *place = failure->place;
  g_autoptr(GString) cause = g_string_new(NULL);
  g_string_printf(cause, "%s:%d: %s", place ? failure->name : own_name,
                  (place ? place : failure->own)->line, what);
  if (kind == FAULT_WANTS_NVCC) return fault_set(error, kind, fix, "%s", cause->str);
  g_autofree char *line =
      place ? snapshot_line(failure->snapshot, failure->name, place->line) : NULL;
  if (line && *line) g_string_append_printf(cause, "\n    %s", line);
  if (more) g_string_append_printf(cause, "\n  %s", more);
  if (place && place != failure->own && *own_name != '<')
    g_string_append_printf(cause, "\n  (reported in %s:%d)", own_name, failure->own->line);
  return fault_set(error, kind, fix, "%s", cause->str);
}

static gboolean report_finding(const Failure *failure, FaultKind kind, const json_t *findings,
                               const char *more, GError **error) {
  const json_t *finding = json_array_get(findings, 0);
  return report(failure, kind, wire_text(finding, "message"), more, wire_text(finding, "fix"),
                error);
}

static gboolean is_clang_only(const Complaint *complaint) {
  EACH (const char, note, complaint->notes)
    if (g_str_has_prefix(note, "candidate") && symptom_is_clang_only(note)) return TRUE;
  return symptom_is_clang_only(complaint->message);
}

static gboolean report_complaint(const Failure *failure, GError **error) {
  g_assert(failure->own);
  const char *message = failure->complaint->message;
  g_autofree char *brief = spelling_shorten(message);
  g_autoptr(json_t) findings = json_array();
  const Symptom *symptom = symptom_find(kSourceSymptoms, message, findings);
  // Of a wrong `override`, clang names the base class only in its note.
  const char *note = strings_item(failure->complaint->notes, 0);
  if (!symptom && note && strstr(message, "'override'"))
    symptom = symptom_find(kSourceSymptoms, note, findings);
  if (symptom) return report_finding(failure, symptom->kind, findings, brief, error);

  gboolean elsewhere = !failure->place || failure->place != failure->own;
  if (failure->tool == TOOL_NVRTC && elsewhere)
    return report(failure, FAULT_WANTS_NVCC, brief, NULL,
                  "opkiln build SOURCES --device-compiler nvcc", error);

  // No line of the user's is at fault where they only include the header that fails.
  gboolean blameless = elsewhere && (!failure->place || failure->place->include);
  g_autofree char *header = absent_header_name(message);
  gboolean for_gcc =
      failure->tool == TOOL_CLANG && (is_clang_only(failure->complaint) || (blameless && !header));
  FaultKind kind = FAULT_COMPILE;
  if (header && is_in_tensorflow(failure) &&
      !pattern_found("^(cu|crt/|nv/|thrust/)|/cuda/|^[^.]*$", header)) {
    absent_header_blame_tensorflow(failure->target, header, "missing", findings);
    kind = FAULT_NO_TENSORFLOW;
  } else if (header) {
    kind = absent_header_explain(failure->target, header, TRUE, findings);
  } else if (blameless && is_in_tensorflow(failure)) {
    g_autofree char *name = own_file_name(failure);
    absent_header_blame_tensorflow(failure->target, name, "broken, or does not suit this compiler",
                                   findings);
    g_autofree char *fix = g_strdup_printf(
        "%s\nIf it stays, try another compiler (--cxx), and check for a macro or an unfinished "
        "declaration above the #include.",
        wire_text(json_array_get(findings, 0), "fix"));
    wire_put(json_array_get(findings, 0), "fix", fix);
  }
  if (for_gcc) kind = FAULT_WANTS_GCC;
  if (json_array_size(findings))
    return report_finding(failure, kind, findings, header ? NULL : brief, error);

  g_autofree char *fix = NULL;
  if (blameless)
    fix = g_strdup(
        "Check what stands above the #include, or try another compiler: opkiln build "
        "SOURCES --cxx g++");
  else
    fix = g_strdup_printf("Correct line %d of %s, and build again.%s", failure->place->line,
                          failure->name,
                          failure->tool == TOOL_NVRTC
                              ? " If nvcc accepts it: opkiln build SOURCES --device-compiler nvcc"
                              : "");
  return report(failure, kind, brief, NULL, fix, error);
}

// The first line that speaks of an error, else the last one.
static char *telling_line(const char *output) {
  g_auto(GStrv) groups = pattern_match("(?i)^.*\\b(error|fatal)\\b.*$", output);
  g_autoptr(Strings) lines = strings_split(output, "\r\n");
  if (groups) return spelling_shorten(groups[0]);
  return spelling_shorten(lines->len ? lines->pdata[lines->len - 1] : "it gave no message");
}

static gboolean report_tool(const Snapshot *snapshot, Tool tool, int status, const char *output,
                            GError **error) {
  g_autoptr(json_t) findings = json_array();
  const Symptom *symptom = symptom_find(
      kMachineSymptoms, status == SIGNALLED + SIGKILL ? "error: Killed" : output, findings);
  if (!symptom && status == SIGNALLED + SIGXFSZ)
    symptom = symptom_find(kMachineSymptoms, "File too large", findings);
  const json_t *finding = json_array_get(findings, 0);
  if (symptom)
    return fault_set(error, symptom->kind, wire_text(finding, "fix"), "%s",
                     wire_text(finding, "message"));

  g_autofree char *line = telling_line(output);
  const char *name = kToolNames[tool];
  if (status == NOT_STARTED)
    return fault_set(error, FAULT_NO_COMPILER, "See what is installed with: opkiln doctor",
                     "%s could not be started: %s", name, line);
  g_autofree char *what =
      status > SIGNALLED && status < SIGNALLED + NSIG
          ? g_strdup_printf("%s crashed (%s)", name, g_strsignal(status - SIGNALLED))
          : g_strdup_printf("%s failed: %s", name, line);
  const SourceFile *first = snapshot ? strings_item(snapshot->files, 0) : NULL;
  if (tool == TOOL_NVRTC)
    return fault_set(error, FAULT_WANTS_NVCC, "opkiln build SOURCES --device-compiler nvcc",
                     "%s:1: %s", first ? first->name : "<device code>", what);
  if (tool == TOOL_LINKER)
    return fault_set(error, FAULT_LINK, "Check the -l and -L flags; the log has the command.", "%s",
                     what);
  return fault_set(error, tool == TOOL_CLANG ? FAULT_WANTS_GCC : FAULT_COMPILE,
                   "Try another compiler with --cxx; the log has the command.", "%s", what);
}

gboolean diagnose_failure(const Caller *caller, Target *target, const Snapshot *snapshot, Tool tool,
                          const Strings *argv, const ProcessResult *outcome, GError **error) {
  g_autofree char *output =
      g_strconcat(outcome->err ? outcome->err : "", outcome->out ? outcome->out : "", NULL);
  g_autoptr(Complaint) complaint = tool == TOOL_LINKER ? NULL : complaint_parse(output);
  g_autoptr(json_t) findings = json_array();
  if (complaint && !symptom_find(kMachineSymptoms, complaint->message, findings)) {
    Failure failure = {target, snapshot, tool, complaint, complaint->places->pdata[0]};
    find_users_place(&failure);
    report_complaint(&failure, error);
  } else {
    report_tool(snapshot, tool, outcome->status, output, error);
  }
  g_autofree char *command = argv ? strings_quote(argv) : g_strdup(kToolNames[tool]);
  g_autofree char *log =
      g_strdup_printf("$ %s\n%s(exit status %d)\n", command, output, outcome->status);
  g_autofree char *path = storage_log(caller->storage, log);
  fault_set_log(error, path);
  return FALSE;
}
