#include "ops/diagnose/pasted.h"

#include "base/pattern.h"
#include "ops/diagnose/absent_header.h"
#include "ops/diagnose/complaint.h"
#include "ops/diagnose/finding.h"
#include "ops/diagnose/linkage.h"
#include "ops/diagnose/spelling.h"
#include "ops/diagnose/symbols.h"
#include "ops/diagnose/symptom.h"

#define MAX_SYMBOLS 20
#define MAX_LINE 8192
#define NEW_ABI "St7__cxx11|B5cxx11"
// The old std::string is `Ss`. The others return a string, so the new ABI would have tagged them.
#define OLD_ABI "E(R?K?|P)Ss|^_ZNK?(10tensorflow|3tsl).*(9NewString|11type_string|11DebugString)Ev$"

// What a symbol's spelling suggests where there is no TensorFlow to hold it against.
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

static int abi_of(const char *symbol) {
  if (!pattern_found("^_ZNK?(10tensorflow|3tsl|4absl|6google)", symbol)) return -1;
  if (pattern_found(NEW_ABI, symbol)) return 1;
  return pattern_found(OLD_ABI, symbol) ? 0 : -1;
}

// The text may come from another machine, so a symbol's own ABI counts for more than what the
// TensorFlow here exports.
static gboolean explain_abi(Loader *loader, const char *symbol, json_t *findings) {
  int abi = abi_of(symbol);
  gboolean exported = loader && loader_provider(loader->own, symbol, NULL);
  if (abi < 0 || (loader && !exported && wire_number(loader->tensorflow, "abi") == abi))
    return FALSE;
  g_autofree char *fix = g_strdup_printf(
      REBUILD "\nOr compile every file of your own build with -D_GLIBCXX_USE_CXX11_ABI=%d", !abi);
  json_t *finding = finding_add(
      findings, "cxx-abi", fix,
      "the library has the %s C++ ABI (_GLIBCXX_USE_CXX11_ABI=%d), and TensorFlow has the %s one",
      abi ? "new" : "old", abi, abi ? "old" : "new");
  g_autofree char *spelling = spelling_of(symbol);
  finding_detail(finding, "needs %s", spelling);
  if (exported)
    finding_detail(finding,
                   "TensorFlow %s here has that symbol: the error is from another environment, or "
                   "else the library is not linked to libtensorflow_framework",
                   wire_text(loader->tensorflow, "version"));
  return TRUE;
}

static void explain_symbols(Loader *loader, const Strings *symbols, json_t *findings) {
  g_autoptr(Strings) rest = strings_new();
  EACH (const char, symbol, symbols) {
    if (explain_abi(loader, symbol, findings)) continue;
    if (loader)
      strings_add(rest, symbol);
    else
      symptom_find(kSpellings, symbol, findings);
  }
  if (loader) symbols_explain(loader, rest, findings);
}

static void explain_line(Target *target, Loader *loader, const char *line, Strings *symbols,
                         json_t *findings) {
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
    if (!json_array_size(findings)) absent_header_explain(target, header, FALSE, findings);
    if (strstr(line, "Cannot open include file") && json_array_size(findings))
      finding_detail(json_array_get(findings, 0),
                     "this is Visual C++'s message; on Windows, opkiln runs inside WSL2");
  } else if (!symptom_find(kRunSymptoms, line, findings) &&
             !symptom_find(kMachineSymptoms, line, findings)) {
    symptom_find(kSourceSymptoms, line, findings);
  }
}

void pasted_explain(const Caller *caller, Target *target, const char *text, json_t *findings) {
  g_autoptr(Loader) loader = pattern_found("(?i)symbol|shared object", text)
                                 ? loader_new(caller, target, NULL, NULL)
                                 : NULL;
  g_autofree char *plain = pattern_replace("\xe2\x80[\x98\x99]", text, "'");
  g_autofree char *uncoloured = pattern_replace("\x1b\\[[0-9;]*[mK]", plain, "");
  g_autoptr(Strings) lines = strings_split(uncoloured, "\r\n");
  g_autoptr(Strings) symbols = strings_new();
  EACH (char, line, lines) {
    line[strnlen(line, MAX_LINE)] = '\0';
    explain_line(target, loader, line, symbols, findings);
  }
  explain_symbols(loader, symbols, findings);
  g_autoptr(Complaint) complaint = json_array_size(findings) ? NULL : complaint_parse(uncoloured);
  if (!complaint) return;
  const Place *place = complaint->places->pdata[0];
  g_autofree char *brief = spelling_shorten(complaint->message);
  finding_add(findings, "compile-error",
              "Correct that line. If the op was written for another TensorFlow, opkiln may bridge "
              "the difference: opkiln build SOURCES",
              "the first error is at %s:%d: %s", place->file, place->line, brief);
}
