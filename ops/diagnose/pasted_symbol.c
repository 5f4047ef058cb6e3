// Symbols that a pasted log says did not resolve. The text may come from another machine, so a
// symbol's own spelling counts for more than what the TensorFlow here exports.
#include "base/files.h"
#include "base/pattern.h"
#include "ops/diagnose/companion.h"
#include "ops/diagnose/paste.h"
#include "ops/diagnose/symptom.h"
#include "ops/diagnose/unresolved.h"
#include "ops/tensorflow/spelling.h"

#define MAX_PATH 1000
#define MAX_COMPARED 8  // each takes a search of all that TensorFlow exports
// As the loaders of Linux and macOS say it: the symbol.
#define NOT_LOADED                                                                               \
  "(?i:undefined symbol ?:? ['`\"]?(?=_)|undefined symbol ?: ?['`\"]?|symbol not found(?::| in " \
  "flat namespace) ?['(]?_?)(\\w+)(?![\\w(<]|::)"
// As GNU's, LLVM's and macOS's linkers do: its spelling.
#define NOT_LINKED                                                                            \
  "(?|(?:undefined reference to|hidden symbol) ?[`'\"]? ?([^'\"]{1,2000}?) ?['\"]|undefined " \
  "symbol: ((?=[\\w ]+(?:::|[(<])).{1,300}?)(?= >>>|$)|"                                      \
  "\"([^\"]{1,2000})\", referenced from)"
#define LOADED_FILE \
  "(?<![^\\s:'\"`(\\[])([^\\s:'\"`(\\[]+\\.(?:so|dylib)[\\d.]*)(?:: |, \\w+\\): )$"
#define TENSORFLOWS_OWN                                                                 \
  "/tensorflow(?:_core)?/(?:python/\\w+\\.so|core/kernels/lib|lite/|compiler/|contrib/" \
  "|libtensorflow|python/(?:platform|util|framework|client|profiler)/)"

// A spelling starts with its namespace, after any "typeinfo for" or return type.
#define IN(spaces) "^(?:[\\w :*&]+ )?(?:" spaces ")::"
#define OF_TENSORFLOW                                                                        \
  IN("tensorflow|tsl|absl|xla|tflite|mlir|stream_executor|perftools|google::protobuf|nsync") \
  "|^TFE?_|descriptor_table_|^scc_info_"
// The parts of namespace tensorflow to which ops add nothing.
#define TENSORFLOW_PROPER                                                                      \
  IN("tsl|absl|xla|tflite|mlir|stream_executor|perftools|google|tensorflow::(?:(?:Async)?"     \
     "OpKernel\\w*|OpDef\\w*|"                                                                 \
     "OpRegist\\w+|Kernel(?:Def\\w*)|Tensor(?:Shape\\w*|Proto|Buffer)?|Status\\w*|Device\\w*|" \
     "internal|errors|"                                                                        \
     "strings|port|register_op|kernel_factory|shape_inference|data|lookup)")
#define OF_GPU "(?i)gpu|cuda|laun?ch|functor"
#define NEW_ABI "__cxx11|abi:cxx11|B5cxx11"
// The old std::string; or a function that returns one, which the new ABI would have tagged.
#define OLD_ABI                                                                               \
  "std::(?:string|basic_string|basic_ostringstream|list)\\b|::(?:NewString|type_string|"      \
  "DebugString|StrCat|"                                                                       \
  "CatPieces|TraceString|Printf|DataTypeString|ToString|requested_device|OpKernel::name|(?<=" \
  "tensorflow::)Status::empty_string)\\(|::"                                                  \
  "fixed_address_empty_string$"
#define SHOWS_STANDARD "basic_string_view|absl::lts_202[2-9]\\d+::string_view"
// Only a TensorFlow with the new ABI has these.
#define SINCE_NEW_ABI "tsl::|lts_202[2-9]"
// Every release has these, and the loader binds them early.
#define FIRST_TO_FAIL                                                                     \
  "^(?:typeinfo|vtable) for tensorflow::(?:Async)?OpKernel$|^tensorflow::DEVICE_[CG]PU$|" \
  "^tensorflow::OpKernel::(?:~OpKernel\\(\\)|OpKernel\\(tensorflow::OpKernelConstruction\\*\\))$"
// An op's library has no version after its name.
#define NO_OPS_LIBRARY "^lib[\\w+-]+\\.so\\.\\d"
#define EVERY_SOURCE "Name every source of the op, the CUDA files too: opkiln build FILE FILE..."

// Matched against a symbol's spelling, whatever TensorFlow it met.
static const Symptom kForeign[] = {
    {"device-link", "^(?:__cudaRegisterLinkedBinary|__fatbinwrap|fatbinData)",
     "a CUDA file was compiled as relocatable device code (-dc or -rdc), and the device link is "
     "missing",
     "Drop that flag, or add the object that nvcc -dlink makes to the link.\n" REBUILD},
    {"cuda-runtime", "^(?:__)?cuda[A-Z]",
     "the library is not linked to the CUDA runtime, or to one of another release than the nvcc "
     "that compiled it",
     REBUILD "\nOr compile every file with one CUDA release, and end your own link command with "
             "its runtime: -L$CUDA_HOME/lib64 -lcudart\nA library that counts on TensorFlow for "
             "the runtime needs a GPU build of that, not tensorflow-cpu."},
    {"other-python", "^_?Py[A-Z_]",
     "the library calls Python's C interface, and was built for another version of Python or is "
     "used outside one",
     "Build it again with the Python that loads it, after deleting the old build's files."},
    {"glibcxx",
     "^__gxx_personality|__cxxabiv1::", "the library is not linked to the C++ standard library",
     "Link with g++ in place of gcc, or add -lstdc++.\n" REBUILD},
    {"glibcxx", "^(?:[\\w ]+ for )?std::|^__cxa_|^operator (?:new|delete)",
     "the libstdc++ in use is older than the library's compiler, or the library is not linked to "
     "one",
     "In a conda environment: conda install -c conda-forge libstdcxx-ng\nElsewhere, compile and "
     "link with the g++ of the machine that runs it.\n" REBUILD},
    {NULL},
};

// Likewise, where no TensorFlow is at hand to compare it with.
static const Symptom kSpellings[] = {
    {"framework-not-linked", FIRST_TO_FAIL,
     "the library is not linked to libtensorflow_framework, or that was named before the objects",
     REBUILD
     "\nOr end your own link command, after the objects, with tf.sysconfig.get_link_flags()."},
    {"cxx-standard", "absl::lts_202[2-9]\\d+::string_view",
     "the library was compiled as C++14 or older, where Abseil has a string_view of its own, and "
     "TensorFlow is C++17 from 2.10 on; or else it was built for another release",
     REBUILD_WITH_FLAGS},
    {"cxx-standard", "basic_string_view",
     "the library was compiled as C++17, and TensorFlow is C++14 up to 2.9; or else it was built "
     "for another release",
     REBUILD_WITH_FLAGS, .unless = "tsl::|lts_202[2-9]|SourceLocation"},
    {"other-tensorflow", IN("tensorflow"),
     "nothing that is loaded defines this symbol. If it is TensorFlow's, the library was built for "
     "another release or with other flags, or TensorFlow does not export it to ops; if it is the "
     "op's own, its source was left out of the build",
     REBUILD_WITH_FLAGS, .unless = TENSORFLOW_PROPER},
    {"other-tensorflow", OF_TENSORFLOW,
     "the TensorFlow that loaded the library does not offer this symbol. Most often the library "
     "was built "
     "for another release; otherwise with other flags, or without the library of TensorFlow's that "
     "has it",
     REBUILD_WITH_FLAGS},
    {NULL},
};

typedef struct {
  Paste *paste;
  Loader *loader;      // of the TensorFlow here, where the text may be about that; else NULL
  const char *symbol;  // NULL where a linker gave only the spelling
  const char *spelling;
  const char *library;  // that needs it; "" where the text does not say
  Findings *found;
} Unresolved;

static gboolean is_ops_own(const char *spelling) {
  if (!pattern_found(OF_TENSORFLOW, spelling)) return TRUE;
  return !pattern_found(TENSORFLOW_PROPER, spelling) && pattern_found(OF_GPU, spelling);
}

static void report_own(const Unresolved *it) {
  gboolean gpu = pattern_found(OF_GPU, it->spelling);
  if (pattern_found("^[^(]*tensorflow::functor::", it->spelling))
    finding_add(it->found, "missing-source",
                EVERY_SOURCE
                "\nA build of your own needs -DGOOGLE_CUDA=1 for every file, and an instantiation "
                "for each type. For a functor of TensorFlow's, compile its source into the op.",
                "a functor is used and never defined. If it is the op's, its source was left out "
                "of the build or "
                "does not instantiate it so; if it is TensorFlow's, TensorFlow does not export it");
  else if (gpu)
    finding_add(
        it->found, "missing-source",
        EVERY_SOURCE
        "\nIn a build of your own, check that nvcc succeeded, that its object is on the link "
        "line, and that every file has -DGOOGLE_CUDA=1.",
        "a function of the op's own is never defined: its CUDA source was left out of the build, "
        "or does not define or instantiate it with this signature");
  else
    finding_add(it->found, "missing-source",
                EVERY_SOURCE
                "\nIf it is a library's, link that after the objects, in the version and C++ ABI "
                "that the op was compiled with.",
                "nothing that is linked defines this symbol: a source or a library was left out of "
                "the build, "
                "or its definition differs from the declaration");
}

static gboolean explain_abi(const Unresolved *it) {
  const char *spelling = it->spelling;
  int abi = pattern_found(NEW_ABI, spelling) ? 1 : pattern_found(OLD_ABI, spelling) ? 0 : -1;
  if (abi < 0 || (abi && pattern_found(SINCE_NEW_ABI, spelling))) return FALSE;
  // That function's parameters changed between releases of one ABI.
  if (strstr(spelling, "TraceString(tensorflow::OpKernelContext*")) return FALSE;
  // Abseil's release is part of such a name, and changes with most of TensorFlow's.
  if (strstr(spelling, "absl::lts_") && !pattern_found(SHOWS_STANDARD, spelling)) {
    finding_add(it->found, "other-tensorflow", REBUILD_WITH_FLAGS,
                "the library was built for another release of TensorFlow, with another Abseil; or "
                "else for a build with _GLIBCXX_USE_CXX11_ABI=%d, which this one is not",
                abi);
    return TRUE;
  }
  if (pattern_found(SHOWS_STANDARD, spelling)) {
    finding_add(
        it->found, "build-flags", REBUILD_WITH_FLAGS,
        "the library was compiled as %s, with _GLIBCXX_USE_CXX11_ABI=%d, and TensorFlow differs in "
        "one of those or is another release. PyPI's has ABI 0 up to 2.8, and is C++17 from 2.10 on",
        strstr(spelling, "basic_string_view") ? "C++17" : "C++14 or older", abi);
    return TRUE;
  }
  g_autofree char *fix = g_strdup_printf(
      REBUILD
      "\nOr compile every file of your own build with -D_GLIBCXX_USE_CXX11_ABI=%d, or better "
      "with tf.sysconfig.get_compile_flags(), and end the link with tf.sysconfig.get_link_flags().",
      !abi);
  Finding *finding =
      finding_add(it->found, "cxx-abi", fix,
                  "the library has the %s C++ ABI (_GLIBCXX_USE_CXX11_ABI=%d), and the TensorFlow "
                  "that it met has the %s one, or is another release than it was built for",
                  abi ? "new" : "old", abi, abi ? "old" : "new");
  // The loader binds a virtual function as early as the class's typeinfo.
  if (pattern_found("^tensorflow::(?:Async)?OpKernel::Trace", spelling))
    finding_detail(
        finding,
        "a library that is not linked to libtensorflow_framework fails on this symbol too");
  finding_detail(finding,
                 "PyPI's TensorFlow has the old ABI up to 2.8; later ones, and most builds by "
                 "conda or from source, have the new");
  return TRUE;
}

static void compare(const Unresolved *it) {
  g_autoptr(Strings) symbols = strings_new();
  strings_add(symbols, it->symbol);
  unresolved_explain(it->loader, symbols, it->found);
  paste_assume(it->paste, it->found);
}

// Returns whether the finding has its evidence.
static gboolean explain_tensorflows(const Unresolved *it) {
  gboolean comparable = it->loader && it->symbol && !strstr(it->spelling, "(_Z");
  gboolean certain = comparable && it->paste->origin == ORIGIN_HERE;
  if (strstr(it->spelling, "std::__1::") && !pattern_found(ON_MACOS, it->paste->flat)) {
    finding_add(
        it->found, "cxx-library", "Compile and link it without -stdlib=libc++.\n" REBUILD,
        "the library was compiled with LLVM's libc++, and TensorFlow for Linux uses libstdc++");
    return FALSE;
  }
  if (!certain && explain_abi(it)) return FALSE;
  if (!it->symbol) {
    finding_add(
        it->found, "framework-not-linked",
        REBUILD
        "\nOr end your own link command, after the objects, with tf.sysconfig.get_link_flags(), "
        "and give it -shared. On macOS, add -undefined dynamic_lookup.",
        "the linker finds no definition of one of TensorFlow's symbols: its library is not linked, "
        "is "
        "named before the objects, or does not export that");
    return FALSE;
  }
  if (comparable) compare(it);
  // That one release has a symbol, or lacks it, says little of the release that the text is about.
  const Finding *here = strings_item(it->found, 0);
  gboolean exported = here && g_str_equal(here->cause, "framework-not-linked");
  if (here && !certain &&
      (exported ? !pattern_found(FIRST_TO_FAIL, it->spelling)
                : words_have("other-tensorflow not-exported", here->cause)))
    g_ptr_array_set_size(it->found, 0);
  if (it->found->len) return TRUE;
  symptom_find(kSpellings, it->spelling, it->found);
  if (comparable && exported && it->found->len)
    finding_detail(it->found->pdata[0],
                   "TensorFlow %s here has the symbol, so if the error came from this one, the "
                   "library is not linked to it",
                   it->loader->tensorflow->version);
  return FALSE;
}

static gboolean explain_by_library(const Unresolved *it) {
  if (pattern_found("^lib(?:cu|nv|nccl)[\\w-]*\\.so\\.", path_name(it->library)))
    finding_add(it->found, "cuda-version",
                "Keep one CUDA release on LD_LIBRARY_PATH, or unset that if pip installed CUDA.",
                "%s met another release of a CUDA library that it needs", it->library);
  else if (pattern_found(TENSORFLOWS_OWN, it->library))
    finding_add(
        it->found, "mixed-installation",
        "Uninstall every TensorFlow package (tensorflow, -gpu, -cpu, tf-nightly), delete what is "
        "left of its "
        "folder, and install one; or start a new environment. Check LD_LIBRARY_PATH too.",
        "%s is part of TensorFlow, and does not suit the libraries loaded with it: files of two "
        "installations are mixed",
        it->library);
  else if (strstr(it->library, "/tensorflow-plugins/"))
    finding_add(it->found, "other-tensorflow",
                "Install the plugin's release for this TensorFlow, or uninstall the plugin.",
                "the plugin %s was built for another TensorFlow", path_name(it->library));
  else if (pattern_found(NO_OPS_LIBRARY, path_name(it->library)) &&
           !pattern_found(OF_TENSORFLOW, it->spelling) && !pattern_found(OF_GPU, it->spelling) &&
           !g_str_has_prefix(it->spelling, "std::"))
    finding_add(it->found, "library-version",
                "Update or reinstall that library. Check with ldd -r which copies of its own "
                "libraries it gets, since conda's and the system's do not mix.",
                "the symbol is needed by %s, a library that the op depends on: it is not linked to "
                "what it needs, or meets another version of that",
                it->library);
  return it->found->len > 0;
}

static void explain(const Unresolved *it) {
  const char *library = unresolved_known_library(it->spelling);
  gboolean has_evidence = FALSE;
  if (pattern_found("^main$|" IN("c10|at|torch|caffe2?"), it->spelling)) return;
  if (explain_by_library(it) || symptom_find(kForeign, it->spelling, it->found)) {
    // The text alone has decided.
  } else if (library) {
    g_autofree char *fix = g_strdup_printf(
        "Link it, after the objects: opkiln build SOURCES -l %s\nIf it is linked, check with ldd "
        "that the "
        "version which loads is the one whose headers were used.",
        library);
    finding_add(it->found, "missing-library", fix,
                "the library calls lib%s or one of its kin, and is not linked to a version that "
                "has this symbol",
                library);
  } else if (is_ops_own(it->spelling)) {
    report_own(it);
  } else {
    has_evidence = explain_tensorflows(it);
  }
  g_autofree char *brief = spelling_shorten(it->spelling);
  if (it->found->len && !has_evidence) finding_detail(it->found->pdata[0], "needs %s", brief);
  if (!strstr(it->library, "/tensorflow-plugins/")) companion_advise(it->library, it->found);
}

// People paste symbols that are cut short, and those cannot be demangled.
static char *spell(const char *symbol) {
  char *spelling = elf_demangle(symbol);
  if (spelling || !g_str_has_prefix(symbol, "_Z")) return spelling ? spelling : g_strdup(symbol);
  g_autoptr(GString) key = g_string_new(NULL);
  spelling_key(symbol, key);
  return g_strchug(g_strdup_printf("%s (%s)", key->str, symbol));
}

// A symbol that a line break tore is whole again with the next word.
static char *whole_symbol(const Paste *paste, const Sighting *sighting) {
  g_autofree char *after = paste_after(paste, sighting->end, MAX_PATH);
  g_auto(GStrv) next = pattern_match("^ (\\w+)", after);
  g_autofree char *joined = g_strconcat(sighting->group[1], next ? next[1] : "", NULL);
  g_autofree char *alone = elf_demangle(sighting->group[1]);
  g_autofree char *together = alone ? NULL : elf_demangle(joined);
  return together ? g_steal_pointer(&joined) : g_strdup(sighting->group[1]);
}

void paste_read_symbols(Paste *paste) {
  g_autoptr(GPtrArray) loaded = paste_search(paste, NOT_LOADED);
  g_autoptr(GPtrArray) linked = paste_search(paste, NOT_LINKED);
  g_autoptr(Loader) loader = loaded->len && paste_tensorflow(paste)
                                 ? loader_new(paste->caller, paste->environment, NULL, NULL)
                                 : NULL;
  g_autoptr(TextMap) seen = map_new();
  EACH (const Sighting, sighting, loaded) {
    g_autofree char *symbol = whole_symbol(paste, sighting);
    // A word of the sentence around it is no symbol, and neither is one that is cut to nothing.
    if (map_has(seen, symbol) || (pattern_found("^(?:[A-Z]?[a-z]+|_Z\\w{0,5})$", symbol) &&
                                  !strstr(sighting->group[0], ": ")))
      continue;
    map_put(seen, symbol, NULL);
    g_autofree char *before = paste_before(paste, sighting->at, MAX_PATH);
    g_auto(GStrv) file = pattern_match(LOADED_FILE, before);
    g_autofree char *spelling = spell(symbol);
    g_autoptr(Findings) found = findings_new();
    explain(&(Unresolved){.paste = paste,
                          .loader = g_hash_table_size(seen) <= MAX_COMPARED ? loader : NULL,
                          .symbol = symbol,
                          .spelling = spelling,
                          .library = file ? file[1] : "",
                          .found = found});
    paste_take(paste, sighting->at, found);
  }
  EACH (const Sighting, sighting, linked) {
    g_autofree char *spelling = spell(sighting->group[1]);
    g_autoptr(Findings) found = findings_new();
    explain(&(Unresolved){.paste = paste, .spelling = spelling, .library = "", .found = found});
    paste_take(paste, sighting->at, found);
  }
}
