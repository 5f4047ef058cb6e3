#include "ops/diagnose/line_error.h"

#include "base/pattern.h"
#include "ops/diagnose/switches.h"
#include "ops/tensorflow/removed.h"

#define SLIP \
  "^(expected |missing terminating|missing closing|unrecognized token|stray |extraneous )"
#define LIBRARY_NAME                                                                              \
  "\\b(?:tensorflow|tsl|xla|absl|Eigen|stream_executor|google::protobuf|cub|thrust)(?:::|[\"'])|" \
  "[\"']cuda[A-Z]"

// Older compilers and libraries included these by the way.
static const struct {
  const char *names, *header;
  gboolean qualified;  // the name is a common one, so it counts only after std::
} kStandardNames[] = {
    {"int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t uintptr_t", "cstdint"},
    {"numeric_limits", "limits"},
    {"FLT_* DBL_*", "cfloat"},
    {"INT_MAX INT_MIN UINT_MAX LONG_MAX CHAR_BIT", "climits"},
    {"memcpy memset memmove memcmp strlen strcmp", "cstring"},
    {"printf fprintf snprintf stderr", "cstdio"},
    {"runtime_error invalid_argument out_of_range logic_error", "stdexcept"},
    {"cout cerr", "iostream"},
    {"accumulate iota partial_sum", "numeric"},
    {"unique_ptr shared_ptr make_shared make_unique", "memory"},
    {"mt19937 random_device default_random_engine", "random"},
    {"sort stable_sort min_element max_element find_if", "algorithm"},
    {"sqrt exp pow floor ceil fabs isnan isinf", "cmath"},
    {"function", "functional", TRUE},
    {"array", "array", TRUE},
    {"assert", "cassert"},
    {"size_t ptrdiff_t", "cstddef"},
};

static gboolean is_error_directive(const LineError *at) {
  g_autofree char *text = snapshot_line(at->surroundings->snapshot, at->file->name, at->line);
  return !at->in_library && text && pattern_found("^#\\s*error\\b", text);
}

static gboolean is_slip(const LineError *at) { return pattern_found(SLIP, at->error->message); }

static void report_unscripted(const char *what, const Strings *macros, Findings *findings) {
  g_autofree char *list = strings_join(macros, ", ");
  g_autofree char *fix = g_strdup_printf(
      "Define what the project expects, such as: opkiln build SOURCES -D %s\nOr run and record its "
      "own build: opkiln init -- COMMAND",
      (const char *)macros->pdata[0]);
  finding_add(findings, "missing-macro", fix, "%s depends on %s, which this build does not define",
              what, list);
}

gboolean line_error_find_macro(const LineError *at, Findings *findings) {
  const Snapshot *snapshot = at->surroundings->snapshot;
  g_autofree char *name = compiler_error_missing_name(at->error->message);
  g_autoptr(Strings) guards = strings_new();
  g_autofree char *declaration = name ? switches_of_name(snapshot, name, guards) : NULL;
  gboolean stops = is_error_directive(at);
  if (stops) switches_around(snapshot, at->file, at->line, EFFECT_ANY, guards);
  g_autoptr(Strings) suspects = strings_new();
  if (name) strings_add(suspects, name);
  strings_add_all(suspects, guards);
  if (!stops) switches_on_line(snapshot, at->file, at->line, suspects);
  if (!is_slip(at)) switches_around(snapshot, at->file, at->line, EFFECT_ANY, suspects);
  if (switches_explain(at->surroundings, suspects, findings)) return TRUE;
  if (!guards->len) return FALSE;
  g_autofree char *what = stops ? g_strdup("this #error")
                                : g_strdup_printf("the declaration of %s (%s)", name, declaration);
  report_unscripted(what, guards, findings);
  return TRUE;
}

static gboolean includes_tensorflow(const Snapshot *snapshot) {
  EACH (const SourceFile, file, snapshot->files)
    if (file->foreign || strstr(file->bytes, "tensorflow/")) return TRUE;
  return FALSE;
}

static gboolean speaks_of_library(const CompilerError *error) {
  const char *note = strings_item(error->notes, 0);
  return pattern_found(LIBRARY_NAME, error->message) || (note && pattern_found(LIBRARY_NAME, note));
}

// A name in capitals that nothing defines may be a macro of the project's build, or of a library's.
static gboolean is_surely_wrong(const LineError *at) {
  const Snapshot *snapshot = at->surroundings->snapshot;
  g_autoptr(Strings) capitals = strings_new();
  switches_on_line(snapshot, at->file, at->line, capitals);
  if (at->in_library || capitals->len) return FALSE;
  return is_slip(at) || (!includes_tensorflow(snapshot) && !speaks_of_library(at->error));
}

const char *line_error_standard_header(const CompilerError *error) {
  g_autofree char *name = compiler_error_missing_name(error->message);
  for (size_t i = 0; name && i < G_N_ELEMENTS(kStandardNames); i++)
    if (words_have(kStandardNames[i].names, name) && !speaks_of_library(error) &&
        (!kStandardNames[i].qualified || pattern_found("['\"]std['\"]", error->message)))
      return kStandardNames[i].header;
  return NULL;
}

char *line_error_fix(const LineError *at) {
  const char *file = at->file->name;
  const char *version = at->tensorflow ? at->tensorflow->version : "as installed";
  g_autofree char *name = compiler_error_missing_name(at->error->message);
  char *removed = includes_tensorflow(at->surroundings->snapshot)
                      ? removed_advice(at->tensorflow, name, at->error->message)
                      : NULL;
  if (removed) return removed;
  if (at->standard_header)
    return g_strdup_printf("Add #include <%s> to %s; older compilers did without it.",
                           at->standard_header, file);
  if (is_error_directive(at))
    return g_strdup("The source itself refuses this build. The #if above that line says why.");
  if (name && !strpbrk(name, G_CSET_a_2_z))
    return g_strdup_printf(
        "If the project's build defines %s, pass it: opkiln build SOURCES -D %s=VALUE\nOtherwise "
        "it "
        "is misspelt, or TensorFlow %s and the other headers here no longer have it.",
        name, name, version);
  if (is_surely_wrong(at))
    return g_strdup_printf("Correct line %d of %s, and build again.", at->line, file);
  if (at->in_library && !speaks_of_library(at->error))
    return g_strdup_printf(
        "The error is inside a library's or a generated header, so do not edit that. Line %d of %s "
        "leads there: compare its types and arguments with what the header asks for.",
        at->line, file);
  if (speaks_of_library(at->error))
    return g_strdup_printf(
        "Line %d of %s does not suit the headers of TensorFlow %s or its CUDA. If the op was "
        "written "
        "for an earlier release, opkiln has no bridge for this use: adapt the line, or build in an "
        "environment with that release.",
        at->line, file, version);
  return g_strdup_printf(
      "Check line %d of %s. If it is right, it may be written for an earlier TensorFlow than %s, "
      "or "
      "for flags of the project's own build. To record those: opkiln init -- COMMAND",
      at->line, file, version);
}
