#include "ops/diagnose/companion.h"

#include "base/pattern.h"
#include "base/text.h"

#define BY_TABLE(name) "the " name " release that its README's table gives for this TensorFlow"

static const Companion kCompanions[] = {
    {"tf_sentencepiece",
     "SentencepieceEncode* SentencepieceDecode SentencepieceGet* SentencepiecePieceToId "
     "SentencepieceIdToPiece"},
    {"tensorflow_text",
     "TFText* Sentencepiece* CaseFoldUTF8 NormalizeUTF8* RegexSplitWithOffsets WordpieceTokenize* "
     "WhitespaceTokenize* UnicodeScriptTokenize* FastWordpiece* FastBertNormalize "
     "SentenceFragments* ConstrainedSequence SplitMergeTokenize* TFSentencepiece*",
     "the tensorflow-text with TensorFlow's own first two numbers, such as 2.15 for 2.15"},
    {"tensorflow_addons", "Addons>*",
     BY_TABLE("tensorflow-addons") "; the last one is for TensorFlow 2.15 at most"},
    {"tensorflow_io", "IO>*", BY_TABLE("tensorflow-io")},
    {"tensorflow_decision_forests", "SimpleML*",
     "the tensorflow-decision-forests release that its documentation gives for this TensorFlow"},
    {"tensorflow_recommenders_addons", "TFRA>*", BY_TABLE("tensorflow-recommenders-addons")},
    {"tensorflow_quantum", "Tfq*", "tensorflow-quantum with the one TensorFlow that it names"},
    {"scann", "Scann>*", "the scann release that its release notes give for this TensorFlow"},
    {"horovod.tensorflow", "Horovod*"},
    {NULL},
};

const Companion *companion_of_op(const char *op) {
  for (const Companion *row = kCompanions; row->module; row++)
    if (words_have(row->ops, op)) return row;
  return NULL;
}

char *companion_module(const char *path) {
  g_auto(GStrv) groups = pattern_match("(?:site|dist)-packages/(?:[^/]+\\.egg/)?([\\w-]+)/", path);
  if (groups) return g_strdup(groups[1]);
  g_autoptr(Strings) folders = strings_split(path, "/");
  for (const Companion *row = kCompanions; row->module; row++)
    if (strings_has(folders, row->module)) return g_strdup(row->module);
  return NULL;
}

static char *matching_fix(const char *module) {
  for (const Companion *row = kCompanions; row->module; row++)
    if (row->matching && g_str_equal(row->module, module))
      return g_strdup_printf(
          "Install %s. Take TensorFlow from PyPI too: builds by conda or from source can differ.",
          row->matching);
  return g_strdup_printf(
      "The library is part of the package %s. Install the TensorFlow that it was built for, or its "
      "release for this TensorFlow. If pip compiles it, reinstall it with --no-cache-dir "
      "--no-build-isolation.",
      module);
}

void companion_advise(const char *path, Findings *findings) {
  g_autofree char *module = companion_module(path);
  g_autofree char *fix = module ? matching_fix(module) : NULL;
  EACH (Finding, finding, fix ? findings : NULL)
    if (words_have("other-tensorflow cxx-abi cxx-standard mangling", finding->cause))
      finding_prefer(finding, fix);
}
