#include "ops/diagnose/failure.h"

#include <signal.h>

#include "base/files.h"
#include "base/pattern.h"
#include "ops/diagnose/absent_header.h"
#include "ops/diagnose/compiler_error.h"
#include "ops/diagnose/line_error.h"
#include "ops/diagnose/owner.h"
#include "ops/diagnose/symptom.h"
#include "ops/tensorflow/header_names.h"
#include "ops/tensorflow/removed.h"
#include "ops/tensorflow/spelling.h"
#include "ops/toolchain/packages.h"

#define SIGNALLED 128
#define NOT_STARTED 127
// Headers that TensorFlow's own include, but that come from CUDA or the standard library.
#define OUTSIDE_HEADERS "^(cu|crt/|nv/|thrust/)|/cuda/|^[^.]*$"

static const char *const kToolNames[] = {
    [TOOL_GCC] = "g++",   [TOOL_CLANG] = "clang++",     [TOOL_NVRTC] = "NVRTC",
    [TOOL_NVCC] = "nvcc", [TOOL_LINKER] = "the linker",
};

// An error with a place, on its way to a Diagnosis.
typedef struct {
  Environment *environment;
  const Snapshot *snapshot;
  Surroundings *project;  // NULL without a snapshot
  const Strings *argv;    // the compiler's
  const CompilerError *error;
  const Place *own;        // where the compiler saw it
  char *own_name;          // that file, relative to TensorFlow's include folder if it is in there
  gboolean in_tensorflow;  // whether that file is TensorFlow's
  const Place *users;      // the nearest place in the user's files, or NULL
  Diagnosis *diagnosis;
} Located;

static void diagnosis_clear(void *data) {
  Diagnosis *diagnosis = data;
  g_free(diagnosis->cause);
  g_free(diagnosis->fix);
  g_free(diagnosis->log);
  g_free(diagnosis->file);
  g_free(diagnosis->summary);
}

Diagnosis *diagnosis_ref(Diagnosis *diagnosis) { return g_atomic_rc_box_acquire(diagnosis); }

void diagnosis_unref(Diagnosis *diagnosis) {
  g_atomic_rc_box_release_full(diagnosis, diagnosis_clear);
}

static const SourceFile *source_at(const Snapshot *snapshot, const Place *place) {
  const char *name = place->file + (g_str_has_prefix(place->file, "./") ? 2 : 0);
  EACH (const SourceFile, file, snapshot ? snapshot->files : NULL)
    if (g_str_equal(file->name, name) || g_str_equal(file->path, name)) return file;
  return NULL;
}

// A copy of a library inside the project is not the user's to correct, nor is a generated file.
static gboolean is_users(const SourceFile *file) {
  return !file->foreign && !owner_by_name(file->name) &&
         !owner_is_generator(file->name, file->bytes);
}

static void locate(Located *located) {
  const TensorFlow *tensorflow = environment_tensorflow(located->environment, NULL);
  const Place *own = located->own;
  gboolean within = tensorflow && path_within(tensorflow->include, own->file);
  const SourceFile *own_file = source_at(located->snapshot, own);
  located->in_tensorflow = own_file ? own_file->foreign : within;
  located->own_name = within ? path_relative(tensorflow->include, own->file) : g_strdup(own->file);
  Diagnosis *diagnosis = located->diagnosis;
  EACH (const Place, place, located->error->places) {
    const SourceFile *file = source_at(located->snapshot, place);
    if (!file || !is_users(file)) continue;
    located->users = place;
    diagnosis->file = g_strdup(file->name);
    diagnosis->line = place->line;
    diagnosis->site = place->include ? SITE_INCLUDED : SITE_USED;
    if (place == own) diagnosis->site = SITE_USER;
    return;
  }
  diagnosis->file = g_strdup(located->own_name);
  diagnosis->line = own->line;
  diagnosis->site = SITE_INCLUDED;
}

// The cause is the place and `summary`, then the user's line, then `more` and where the compiler
// saw the error.
static void conclude(const Located *located, const char *summary, const char *more,
                     const char *fix) {
  Diagnosis *diagnosis = located->diagnosis;
  GString *cause = g_string_new(NULL);
  g_string_printf(cause, "%s:%d: %s", diagnosis->file, diagnosis->line, summary);
  g_autofree char *line =
      located->users ? snapshot_line(located->snapshot, diagnosis->file, diagnosis->line) : NULL;
  if (line && *line) g_string_append_printf(cause, "\n    %s", line);
  if (more) g_string_append_printf(cause, "\n  %s", more);
  if (located->users && located->users != located->own && *located->own_name != '<')
    g_string_append_printf(cause, "\n  (reported in %s:%d)", located->own_name, located->own->line);
  diagnosis->cause = g_string_free(cause, FALSE);
  diagnosis->summary = g_strdup(summary);
  diagnosis->fix = g_strdup(fix);
}

static gboolean is_clang_only(const CompilerError *error) {
  EACH (const char, note, error->notes)
    if (g_str_has_prefix(note, "candidate") && symptom_is_clang_only(note)) return TRUE;
  return symptom_is_clang_only(error->message);
}

static const Symptom *find_symptom(const CompilerError *error, Findings *findings) {
  const Symptom *symptom = symptom_find(kSourceSymptoms, error->message, findings);
  // Of a wrong `override`, clang names the base class only in its note.
  const char *note = strings_item(error->notes, 0);
  if (symptom || !note || !strstr(error->message, "'override'")) return symptom;
  return symptom_find(kSourceSymptoms, note, findings);
}

static void explain_missing_header(const Located *located, const char *header) {
  g_autoptr(Findings) findings = findings_new();
  gboolean bundled = located->in_tensorflow && !pattern_found(OUTSIDE_HEADERS, header);
  if (bundled && !tensorflow_claims_header(header)) {
    finding_add(findings, "missing-header",
                "Name a folder that holds it: opkiln build SOURCES -I FOLDER",
                "TensorFlow's headers include %s, which is not on their include path", header);
  } else if (bundled) {
    absent_header_blame_tensorflow(located->environment, header, "missing", findings);
    located->diagnosis->kind = FAULT_NO_TENSORFLOW;
  } else {
    located->diagnosis->kind =
        absent_header_explain(located->environment, located->project, header, findings);
  }
  located->diagnosis->missing_header = TRUE;
  const Finding *finding = findings->pdata[0];
  conclude(located, finding->message, NULL, finding->fix);
}

static void explain_broken_header(const Located *located, const char *brief) {
  g_autoptr(Findings) findings = findings_new();
  absent_header_blame_tensorflow(located->environment, located->own_name,
                                 "broken, or does not suit this compiler", findings);
  const Finding *finding = findings->pdata[0];
  g_autofree char *fix = g_strdup_printf(
      "%s\nIf it stays, try another compiler (--cxx), and check for a macro or an unfinished "
      "declaration above the #include.",
      finding->fix);
  conclude(located, finding->message, brief, fix);
}

static void explain_users_line(const Located *located, const char *brief) {
  const Diagnosis *diagnosis = located->diagnosis;
  LineError at = {.surroundings = located->project,
                  .tensorflow = environment_tensorflow(located->environment, NULL),
                  .error = located->error,
                  .file = source_at(located->snapshot, located->users),
                  .line = diagnosis->line,
                  .standard_header = diagnosis->standard_header,
                  .in_library = diagnosis->site != SITE_USER};
  g_autoptr(Findings) findings = findings_new();
  if (line_error_find_macro(&at, findings)) {
    const Finding *finding = findings->pdata[0];
    conclude(located, brief, finding->message, finding->fix);
    return;
  }
  g_autofree char *advice = line_error_fix(&at);
  const char *nvcc = "\nIf nvcc accepts it: opkiln build SOURCES --device-compiler nvcc";
  g_autofree char *fix = g_strconcat(advice, diagnosis->tool == TOOL_NVRTC ? nvcc : "", NULL);
  conclude(located, brief, NULL, fix);
}

static gboolean is_generated(const Located *located) {
  const SourceFile *file = source_at(located->snapshot, located->own);
  return owner_is_generator(located->own->file, file ? file->bytes : NULL);
}

static void explain_located(const Located *located) {
  Diagnosis *diagnosis = located->diagnosis;
  const CompilerError *error = located->error;
  g_autofree char *brief = spelling_shorten(error->message);
  g_autofree char *header = absent_header_name(error->message);
  g_autoptr(Findings) findings = findings_new();
  const Symptom *symptom = find_symptom(error, findings);
  diagnosis->clang_only = diagnosis->tool == TOOL_CLANG && is_clang_only(error);
  const char *standard = diagnosis->site == SITE_USER ? line_error_standard_header(error) : NULL;
  if (standard && !strings_has(located->argv, standard)) diagnosis->standard_header = standard;
  if (symptom) {  // op.cu:3: error: no template named 'texture'
    const Finding *finding = findings->pdata[0];
    diagnosis->known = TRUE;
    diagnosis->kind = symptom->kind;
    g_autofree char *name = compiler_error_missing_name(error->message);
    g_autofree char *advice =
        removed_advice(environment_tensorflow(located->environment, NULL), name, error->message);
    conclude(located, finding->message, brief, advice ? advice : finding->fix);
  } else if (diagnosis->tool == TOOL_NVRTC && diagnosis->site != SITE_USER) {  // in a stand-in
    conclude(located, brief, NULL, "opkiln build SOURCES --device-compiler nvcc");
  } else if (header) {  // op.cc:1: fatal error: 'cudnn.h' file not found
    explain_missing_header(located, header);
  } else if (diagnosis->site == SITE_INCLUDED && located->in_tensorflow) {
    explain_broken_header(located, brief);
  } else if (diagnosis->site == SITE_INCLUDED && is_generated(located)) {
    conclude(located, brief, NULL,
             "The error is in a generated file, so do not edit that. Generate it again, with a "
             "generator of the same release as the headers that it includes.");
  } else if (diagnosis->site == SITE_INCLUDED) {
    conclude(located, brief, NULL,
             "The error is inside a library's header, so do not edit that. Check what stands above "
             "the #include, or try another compiler: opkiln build SOURCES --cxx g++");
  } else {  // op.cc:9: error: use of undeclared identifier 'valeu'
    explain_users_line(located, brief);
  }
}

// The first line that speaks of an error, else the last one.
static char *telling_line(const char *output) {
  g_auto(GStrv) groups = pattern_match("(?i)^.*\\b(error|fatal)\\b.*$", output);
  if (groups) return spelling_shorten(groups[0]);
  g_autoptr(Strings) lines = strings_split(output, "\r\n");
  return spelling_shorten(lines->len ? lines->pdata[lines->len - 1] : "it gave no message");
}

static gboolean explain_known_output(Diagnosis *diagnosis, int status, const char *output) {
  g_autoptr(Findings) findings = findings_new();
  const Symptom *symptom = symptom_find(
      kToolSymptoms, status == SIGNALLED + SIGKILL ? "error: Killed" : output, findings);
  if (!symptom && status == SIGNALLED + SIGXFSZ)
    symptom = symptom_find(kToolSymptoms, "File too large", findings);
  if (!symptom) return FALSE;
  const Finding *finding = findings->pdata[0];
  diagnosis->known = TRUE;
  diagnosis->kind = symptom->kind;
  diagnosis->cause = g_strdup(finding->message);
  diagnosis->fix = g_strdup(finding->fix);
  return TRUE;
}

static void name_package_of_library(Environment *environment, Diagnosis *diagnosis,
                                    const char *output) {
  g_auto(GStrv) library = pattern_match(SYMPTOM_NO_LIBRARY, output);
  const Package *package = library ? package_of_library(library[1]) : NULL;
  if (!package) return;
  g_free(diagnosis->fix);
  diagnosis->fix = package_install_command(package, environment_python(environment, NULL), 0);
}

static void explain_tool(Diagnosis *diagnosis, int status, const char *output) {
  g_autofree char *line = telling_line(output);
  const char *name = kToolNames[diagnosis->tool];
  if (status == NOT_STARTED) {
    diagnosis->known = TRUE;
    diagnosis->kind = FAULT_NO_COMPILER;
    diagnosis->cause = g_strdup_printf("%s could not be started: %s", name, line);
    diagnosis->fix = g_strdup("See what is installed with: opkiln doctor");
    return;
  }
  gboolean linker = diagnosis->tool == TOOL_LINKER;
  if (linker) diagnosis->kind = FAULT_LINK;
  diagnosis->fix = g_strdup(linker ? "Check the -l and -L flags; the log has the command."
                                   : "Try another compiler with --cxx; the log has the command.");
  if (status > SIGNALLED && status < SIGNALLED + NSIG) {
    diagnosis->cause = g_strdup_printf("%s crashed (%s)", name, g_strsignal(status - SIGNALLED));
    return;
  }
  diagnosis->cause = g_strdup_printf("%s failed: %s", name, line);
  g_auto(GStrv) place =
      pattern_match("^(.+?):(\\d+): (.*)", line);  // op.cu:9: Error: no such instruction
  if (!place) return;
  diagnosis->file = g_strdup(place[1]);
  diagnosis->line = (int)MIN(g_ascii_strtoull(place[2], NULL, 10), G_MAXINT);
  diagnosis->summary = g_strdup(place[3]);
}

Diagnosis *diagnose_failure(const Caller *caller, Environment *environment,
                            const Snapshot *snapshot, Tool tool, const Strings *argv,
                            const ProcessResult *result) {
  Diagnosis *diagnosis = g_atomic_rc_box_new0(Diagnosis);
  *diagnosis = (Diagnosis){.tool = tool, .kind = FAULT_COMPILE};
  g_autofree char *output = g_strconcat(result->err, result->out, NULL);
  g_autoptr(CompilerError) error = tool == TOOL_LINKER ? NULL : compiler_error_parse(output);
  g_autoptr(Findings) findings = findings_new();
  if (error && !symptom_find(kToolSymptoms, error->message, findings)) {
    g_autoptr(Surroundings) project = snapshot ? surroundings_new(caller, snapshot) : NULL;
    Located located = {.environment = environment,
                       .project = project,
                       .snapshot = snapshot,
                       .argv = argv,
                       .error = error,
                       .own = error->places->pdata[0],
                       .diagnosis = diagnosis};
    locate(&located);
    explain_located(&located);
    g_free(located.own_name);
  } else if (explain_known_output(diagnosis, result->status, output)) {
    name_package_of_library(environment, diagnosis, output);
  } else {
    explain_tool(diagnosis, result->status, output);
  }
  g_autofree char *command = strings_quote(argv);
  g_autofree char *log =
      g_strdup_printf("$ %s\n%s(exit status %d)\n", command, output, result->status);
  diagnosis->log = storage_log(caller->storage, log);
  return diagnosis;
}
