#include "ops/diagnose/pasted.h"

#include "base/pattern.h"
#include "ops/diagnose/absent_header.h"
#include "ops/diagnose/compiler_error.h"
#include "ops/diagnose/finding.h"
#include "ops/diagnose/linkage.h"
#include "ops/diagnose/symptom.h"
#include "ops/diagnose/unresolved.h"
#include "ops/tensorflow/spelling.h"
#include "ops/tensorflow/symbols.h"

#define MAX_SYMBOLS 20
#define MAX_LINE 8192

// What a symbol's spelling suggests where there is no TensorFlow to compare it with.
static const Symptom kSpellings[] = {
    {"cuda-runtime", "^(__)?cuda[A-Z]",
     "the library is not linked to the CUDA runtime, or to one that is older than the nvcc that "
     "compiled it",
     REBUILD "\nOr end your own link command with the runtime of that nvcc: -L$CUDA_HOME/lib64 "
             "-lcudart"},
    {"framework-not-linked", "^_ZT[IV]N10tensorflow",
     "the library is not linked to libtensorflow_framework, or that was named before the objects",
     REBUILD "\nOr end your own link command with tf.sysconfig.get_link_flags()."},
    {"cxx-standard", "string_view",
     "the library was compiled for another C++ standard than TensorFlow", REBUILD},
    {"other-tensorflow", "4absl|3tsl|^_ZNK?10tensorflow(?!7functor)",
     "the library was built for another TensorFlow", REBUILD},
    {"missing-source", ".",
     "a function of the op's own is never defined: one of its sources was left out of the build",
     "Name every source of the op, the CUDA files too: opkiln build FILE FILE..."},
    {NULL},
};

// The text may come from another machine, so a symbol's own ABI counts for more than what the
// TensorFlow here exports.
static gboolean explain_abi(Loader *loader, const char *symbol, Findings *findings) {
  int abi = tensorflow_symbol_abi(symbol);
  gboolean exported = loader && loader_provider(loader->own, symbol, NULL);
  if (abi < 0 || (loader && !exported && loader->tensorflow->abi == abi)) return FALSE;
  g_autofree char *fix = g_strdup_printf(
      REBUILD "\nOr compile every file of your own build with -D_GLIBCXX_USE_CXX11_ABI=%d", !abi);
  Finding *finding = finding_add(
      findings, "cxx-abi", fix,
      "the library has the %s C++ ABI (_GLIBCXX_USE_CXX11_ABI=%d), and TensorFlow has the %s one",
      abi ? "new" : "old", abi, abi ? "old" : "new");
  g_autofree char *spelling = spelling_of(symbol);
  finding_detail(finding, "needs %s", spelling);
  if (exported)
    finding_detail(finding,
                   "TensorFlow %s here has that symbol: the error is from another environment, or "
                   "else the library is not linked to libtensorflow_framework",
                   loader->tensorflow->version);
  return TRUE;
}

static void explain_symbols(Loader *loader, const Strings *symbols, Findings *findings) {
  g_autoptr(Strings) rest = strings_new();
  EACH (const char, symbol, symbols) {
    if (explain_abi(loader, symbol, findings)) continue;
    if (loader)
      strings_add(rest, symbol);
    else
      symptom_find(kSpellings, symbol, findings);
  }
  if (loader) unresolved_explain(loader, rest, findings);
}

static void explain_line(Environment *environment, Loader *loader, const char *line,
                         Strings *symbols, Findings *findings) {
  g_auto(GStrv) symbol = pattern_match(
      "(?i)(?:undefined symbol|symbol not found): *_?(_Z\\w+)|"
      "undefined symbol: *(\\w+)",
      line);
  g_auto(GStrv) library =
      pattern_match("(?<![^\\s:/'\"])([^\\s:/'\"]+): cannot open shared object file", line);
  g_auto(GStrv) version =
      pattern_match("(?<![^\\s:])([^\\s:]+): version [`'](\\S+)' not found", line);
  g_autofree char *header =
      pattern_found("error|include file", line) && !pattern_found("\\.so\\b|\\[Errno", line)
          ? absent_header_name(line)
          : NULL;
  if (symbol) {
    if (symbols->len < MAX_SYMBOLS) strings_add_once(symbols, *symbol[1] ? symbol[1] : symbol[2]);
  } else if (version) {
    linkage_report_version(version[2], version[1], findings);
  } else if (library && (strstr(line, "dso_loader") || strstr(line, "dlerror"))) {
    // TensorFlow logs these at every start, whatever fails afterwards.
  } else if (library && !g_str_has_prefix(library[1], "lib")) {
    finding_add(findings, "not-built",
                "Build it: opkiln build FOLDER\nOr have it built on demand: opkiln run -- COMMAND",
                "%s does not exist: the op has not been built", library[1]);
  } else if (library) {
    linkage_report_absent(loader, library[1], findings);
  } else if (header) {
    if (!findings->len) absent_header_explain(environment, NULL, header, findings);
    if (strstr(line, "Cannot open include file") && findings->len)
      finding_detail(strings_item(findings, 0),
                     "this is Visual C++'s message; on Windows, opkiln runs inside WSL2");
  } else if (!symptom_find(kRunSymptoms, line, findings) &&
             !symptom_find(kToolSymptoms, line, findings)) {
    symptom_find(kSourceSymptoms, line, findings);
  }
}

void pasted_explain(const Caller *caller, Environment *environment, const char *text,
                    Findings *findings) {
  g_autoptr(Loader) loader = pattern_found("(?i)symbol|shared object", text)
                                 ? loader_new(caller, environment, NULL, NULL)
                                 : NULL;
  g_autofree char *plain = pattern_replace("\xe2\x80[\x98\x99]", text, "'");
  g_autofree char *uncoloured = pattern_replace("\x1b\\[[0-9;]*[mK]", plain, "");
  g_autoptr(Strings) lines = strings_split(uncoloured, "\r\n");
  g_autoptr(Strings) symbols = strings_new();
  EACH (char, line, lines) {
    line[strnlen(line, MAX_LINE)] = '\0';
    explain_line(environment, loader, line, symbols, findings);
  }
  explain_symbols(loader, symbols, findings);
  g_autoptr(CompilerError) error = findings->len ? NULL : compiler_error_parse(uncoloured);
  if (!error) return;
  const Place *place = error->places->pdata[0];
  g_autofree char *brief = spelling_shorten(error->message);
  finding_add(findings, "compile-error",
              "Correct that line. If the op was written for another TensorFlow, opkiln may bridge "
              "the difference: opkiln build SOURCES",
              "the first error is at %s:%d: %s", place->file, place->line, brief);
}
