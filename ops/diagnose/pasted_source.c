// A compiler's errors in a pasted log. Most follow from the first, so an error that no row knows is
// reported only where it is the first of its compilation.
#include "base/files.h"
#include "base/pattern.h"
#include "ops/diagnose/compiler_error.h"
#include "ops/diagnose/line_error.h"
#include "ops/diagnose/owner.h"
#include "ops/diagnose/paste.h"
#include "ops/diagnose/symptom.h"
#include "ops/tensorflow/bridge_table.h"
#include "ops/tensorflow/removed.h"
#include "ops/tensorflow/spelling.h"

#define MAX_MESSAGE 1000
#define END_OF_COMPILATION                                                                         \
  "compilation terminated|errors? (?:generated|detected)|make(?:\\[\\d+\\])?: \\*\\*\\*|^FAILED: " \
  "|"                                                                                              \
  "^(?:\\$ )?\\S*(?:g\\+\\+|gcc|c\\+\\+|nvcc) .*-[co] "
// Errors that other readers explain, and after which the compiler stops.
#define OF_OTHER_READERS                                                                        \
  "No such file|file not found|open (?:source|include) file|unsupported (?:GNU|clang) version|" \
  "^[\\w./+-]+(?::|$)(?: [^ -~]|$)|undefined reference|^Segmentation fault|^Killed"
#define WRAPPED_ABSENCE "^(?:\\S+ (?:No such file|file not found)|(?:cannot|could not) open source)"
#define OF_TENSORFLOW "\\b(?:tensorflow|tsl|absl|Eigen|stream_executor|perftools)(?:::|['\"])"
// After one of these the compiler misreads whole headers, so its later errors mean nothing.
#define SPOIL_THE_REST \
  "cxx-standard protobuf-version host-compiler not-cuda nvcc-too-new two-eigens"

// One compilation's errors.
typedef struct {
  Paste *paste;
  gboolean begun;    // an error has been seen
  gboolean spoilt;   // see SPOIL_THE_REST
  Finding *unknown;  // for a first error in a library's header, until a later one explains it
} Compilation;

// The bridge that rewrites `name`, or NULL. A short, plain word could be anybody's.
static const TokenBridge *find_bridge(const char *name, const char *message) {
  if (!name ||
      !(pattern_found(OF_TENSORFLOW, message) ||
        pattern_found(
            "^(?:(?:Get)?(?:Cuda|Gpu)[A-Z]|(?:CUDA|GPU)_\\w+_LOOP|OkStatus|PersistentTensor|"
            "\\w*GUARDED_BY|\\w*LOCKS_|cudaThread)",
            name)))
    return NULL;
  for (const TokenBridge *row = kTokenBridges; row->pattern; row++) {
    if (g_str_equal(row->replacement, name)) return row;
    g_autoptr(Strings) tokens = strings_split(row->pattern, " ");
    EACH (const char, token, tokens) {
      g_autoptr(Strings) names = strings_split(*token == '@' ? token + 1 : NULL, "|");
      if (strings_has(names, name)) return row;
    }
  }
  return NULL;
}

// Whether the error is about a name that differs between releases.
static gboolean explain_release(const Paste *paste, const char *message, Findings *found) {
  g_autofree char *name = compiler_error_missing_name(message);
  const TokenBridge *bridge = find_bridge(name, message);
  g_autofree char *advice = bridge ? NULL : removed_advice(paste_tensorflow(paste), name, message);
  if (bridge) {
    Finding *finding = finding_add(
        found, "changed-api",
        "Build the sources unchanged with: opkiln build SOURCES\nOr adapt the op, or use the "
        "TensorFlow and CUDA that it was written for.",
        "the op uses %s, which only some releases of TensorFlow or CUDA have", name);
    finding_detail(finding, "%s", bridge->reason);
    if (pattern_found("^(?:Get)?(?:Cuda|Gpu|CUDA_|GPU_)", name))
      finding_detail(
          finding,
          "any release hides its GPU helpers from a file that is compiled without -DGOOGLE_CUDA=1");
  } else if (advice) {
    finding_add(found, "removed-api", advice, "the op was written for an earlier TensorFlow");
    paste_assume(paste, found);
  }
  return found->len > 0;
}

static gboolean explain_known(const Paste *paste, const CompilerError *error, const char *message,
                              const char *owner, Findings *found) {
  const Place *place = error->places->pdata[0];
  g_autofree char *placed = g_strdup_printf("%s: %s", place->file, message);
  if (symptom_find(kFlagSymptoms, placed, found) || symptom_find(kSourceSymptoms, message, found))
    return TRUE;
  // A project's copy of a library's header is as old as the op.
  if (!strstr(place->file, "include/") && explain_release(paste, error->message, found))
    return TRUE;
  if (owner) return FALSE;
  const char *header = line_error_standard_header(error);
  g_autofree char *fix =
      header ? g_strdup_printf("Add #include <%s> to %s.", header, place->file) : NULL;
  if (header)
    finding_add(found, "missing-include", fix,
                "a standard name is used without its header, which older compilers and "
                "libraries included by the way");
  return header != NULL;
}

// The nearest line outside libraries that uses the code in which the error lies, or NULL.
static const Place *find_use(const CompilerError *error) {
  EACH (const Place, place, error->places)
    if (!place->include && !owner_by_place(place->file) && !owner_is_generator(place->file, NULL))
      return place;
  return NULL;
}

static Finding *report_in_library(const CompilerError *error, const char *owner, Findings *found) {
  const Place *place = error->places->pdata[0], *use = find_use(error);
  g_autofree char *brief = spelling_shorten(error->message);
  Finding *finding = finding_add(
      found, "library-header",
      use ? "Leave the header as it is. The op may be written for another TensorFlow, which opkiln "
            "may "
            "bridge: opkiln build SOURCES\nOtherwise compare that use with what the header "
            "declares."
          : "Leave the header as it is. The usual causes are a compiler or CUDA release that it "
            "does not "
            "support, a -std or other flag unlike tf.sysconfig.get_compile_flags(), and a second "
            "copy of "
            "the library on the include path.\nLet opkiln choose those: opkiln build SOURCES",
      "the error is inside a header of %s, not in the op's code: %s:%d: %s", owner, place->file,
      place->line, brief);
  if (use) finding_detail(finding, "the op uses it at %s:%d", use->file, use->line);
  return finding;
}

static void report_unknown(Compilation *compilation, const CompilerError *error, const char *owner,
                           Findings *found) {
  const Place *place = error->places->pdata[0];
  g_autofree char *brief = spelling_shorten(error->message);
  if (owner_is_generator(place->file, NULL) && !owner_by_place(place->file))
    finding_add(found, "generated-header",
                "Do not edit it. Generate it again, with a generator of the same release as the "
                "headers that it includes.",
                "the error is inside a generated file: %s:%d: %s", place->file, place->line, brief);
  else if (owner)
    compilation->unknown = report_in_library(error, owner, found);
  else if (pattern_found(OF_TENSORFLOW, error->message))
    finding_add(
        found, "compile-error",
        "If the op was written for another TensorFlow, opkiln may bridge the difference: opkiln "
        "build SOURCES\nOtherwise adapt the line to the headers of yours, or use that release.",
        "a line does not suit this TensorFlow's headers, at %s:%d: %s", place->file, place->line,
        brief);
  else
    finding_add(
        found, "compile-error",
        "The text does not show why. The line may be wrong, or be written for other flags or "
        "another TensorFlow, which opkiln may bridge: opkiln build SOURCES",
        "the first error is at %s:%d: %s", place->file, place->line, brief);
}

// `more` is the text from the error's line on, since a wrapped message goes on there.
static void read_error(Compilation *compilation, const CompilerError *error, const char *more,
                       size_t at) {
  Paste *paste = compilation->paste;
  gboolean first = !compilation->begun;
  compilation->begun = TRUE;
  if (pattern_found(OF_OTHER_READERS, error->message) ? pattern_found(OF_OTHER_READERS, more)
                                                      : pattern_found(WRAPPED_ABSENCE, more)) {
    compilation->spoilt = strstr(more, "unsupported") != NULL;
    compilation->begun = compilation->spoilt;
    return;
  }
  if (compilation->spoilt) return;
  Place *place = error->places->pdata[0];
  const char *owner = owner_by_place(g_strdelimit(place->file, "\\", '/'));
  if (!owner && owner_is_generator(place->file, NULL)) owner = "a generator";
  g_autoptr(Findings) found = findings_new();
  if (explain_known(paste, error, error->message, owner, found) ||
      explain_known(paste, error, more, "", found)) {
    Finding *finding = found->pdata[0];
    g_autofree char *brief = spelling_shorten(error->message);
    finding_detail(finding, "%s:%d: %s", path_name(place->file), place->line, brief);
    compilation->spoilt = words_have(SPOIL_THE_REST, finding->cause);
    if (compilation->spoilt && compilation->unknown)
      g_ptr_array_remove(paste->findings, g_steal_pointer(&compilation->unknown));
  } else if (first) {
    report_unknown(compilation, error, owner, found);
  }
  paste_take(paste, at, found);
}

// People often paste an error without its place.
static void read_placeless(Paste *paste) {
  g_autoptr(GPtrArray) sightings =
      paste_search(paste, "(?:^(?!error: )|(?<!\\w)error(?: \\w+)?: )((?:(?!error: ).){1,400})");
  EACH (const Sighting, sighting, sightings) {
    const char *message = sighting->group[1];
    g_autoptr(Findings) found = findings_new();
    if (strstr(message, "warning")) continue;
    if (!symptom_find(kFlagSymptoms, message, found) &&
        !symptom_find(kSourceSymptoms, message, found))
      explain_release(paste, message, found);
    paste_take(paste, sighting->at, found);
  }
}

// The message with the next line, unless that is another diagnostic or quotes the source.
static char *with_next_line(const CompilerError *error, const char *next) {
  gboolean goes_on = next && !pattern_found("^\\d* ?\\||:\\d+[:,]|\\(\\d+\\):", next);
  return g_strdup_printf("%.*s %.*s", MAX_MESSAGE, error->message, MAX_MESSAGE,
                         goes_on ? next : "");
}

void paste_read_sources(Paste *paste) {
  g_autoptr(Strings) lines = compiler_error_lines(paste->text);
  Compilation compilation = {.paste = paste};
  gboolean any = FALSE;
  const char *line = paste->text;
  for (guint row = 0; row < lines->len; row++, line = strchrnul(line, '\n') + 1) {
    g_autoptr(CompilerError) error = compiler_error_at(lines, row);
    g_autofree char *more = error ? with_next_line(error, strings_item(lines, row + 1)) : NULL;
    if (error) read_error(&compilation, error, more, line - paste->text);
    any |= error != NULL;
    if (compilation.begun && pattern_found(END_OF_COMPILATION, lines->pdata[row]))
      compilation = (Compilation){.paste = paste};
  }
  if (!any) read_placeless(paste);
}
