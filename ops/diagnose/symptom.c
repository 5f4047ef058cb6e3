#include "ops/diagnose/symptom.h"

#include "base/files.h"
#include "base/pattern.h"
#include "ops/diagnose/finding.h"
#include "ops/tensorflow/spelling.h"

#define NO_MEMBER "(?:no member(?: named)? [\"']|is not a member|has not been declared)"

const Symptom kToolSymptoms[] = {
    {"disk-full", "No space left on device|Disk quota exceeded|File too large", "the disk is full",
     FULL_CACHE_FIX " If the full disk is TMPDIR's, set that too.", FAULT_CACHE},
    {"disk-error", "Input/output error|Stale file handle|Read-only file system",
     "a tool could not read or write a file, since its disk failed or is read-only",
     "Build again. If it recurs, check the disk, or set OPKILN_CACHE_DIR to another.", FAULT_CACHE},
    {"out-of-memory",
     "Killed signal terminated|unable to execute command: Killed|error: Killed|out of memory "
     "allocating|virtual memory exhausted|LLVM ERROR: out of memory|(?i:error: out of memory$)|"
     "terminated with signal 9|died due to signal 9|memory exhausted",
     "the compiler ran out of memory, or was killed",
     "Give the machine or the job more memory: a file that includes TensorFlow needs about 1.5 GB.",
     FAULT_LIMIT},
    {"missing-library", SYMPTOM_NO_LIBRARY, "the linker finds no library for -l\\1",
     "Build or install that library, or name its folder: opkiln build SOURCES -L FOLDER",
     FAULT_LINK},
    {"defined-twice",
     "(?:multiple definition of [`']|duplicate symbol: )([^'\\n]{1,400}?)(?='|$| >>>)",
     "\\1 is defined in two of the sources",
     "Leave one of the files out, or make the definition inline or static if it is in a header.",
     FAULT_LINK},
    {"not-pic", "(?<![^\\s:])([^\\s:]+): relocation .{0,2000}? recompile with -fPIC",
     "\\1 was compiled without -fPIC, so it cannot go into a shared library",
     "Compile it again with -fPIC (for nvcc, -Xcompiler -fPIC), or link its shared library.",
     FAULT_LINK},
    {"host-compiler", "unsupported (GNU|clang) version",
     "this nvcc refuses the host compiler's version",
     "Name an older compiler: opkiln build --cxx g++-VERSION SOURCES\nOr give your own nvcc "
     "command -ccbin g++-VERSION, or use a newer CUDA.",
     FAULT_NO_COMPILER},
    {"no-compiler", "cannot execute .cc1plus.|error trying to exec .cc1plus.",
     "GCC is installed without the C++ compiler of the same version",
     "sudo apt install g++\nIf gcc --version and g++ --version then differ, make them one version.",
     FAULT_NO_COMPILER},
    {"architecture", UNKNOWN_ARCH("\\w*"), "this nvcc does not know \\1",
     "Leave the architecture to opkiln, which takes it from the GPU: opkiln build SOURCES",
     FAULT_NO_ARCH},
    {"nvcc-mixed",
     "Unsupported \\.version [\\d.]+; current version is|cicc: (?:command )?not found",
     "the parts of this nvcc are missing, or come from different CUDA releases",
     "pip install --upgrade 'opkiln[nvcc]'", FAULT_NO_NVCC},
    {"shared-memory", "Entry function '(\\w+)' uses too much shared data",
     "the kernel \\1 declares more shared memory than a block may have",
     "Make its __shared__ arrays smaller than 48 KiB, or allocate them at the launch.",
     FAULT_COMPILE},
    {"device-link", "Unresolved extern function '(\\w+)'",
     "the device function \\1 is not defined in the file that calls it",
     "Move its definition into a header that the file includes.", FAULT_UNSUPPORTED},
    {"missing-source", "(?:undefined reference to|hidden symbol) [`']([^'\\n]+)'",
     "\\1 is declared and never defined",
     "Name every source of the op, the CUDA files too: opkiln build FILE FILE...", FAULT_LINK},
    {NULL},
};

const Symptom kSourceSymptoms[] = {
    {"stream-executor", "no member(?: named)? [\"'](Then[A-Z]\\w*)",
     "StreamExecutor's Stream::\\1 was removed from TensorFlow, and opkiln has no bridge for it",
     "Call CUDA, cuBLAS or cuDNN directly, on " OP_STREAM ".", FAULT_UNSUPPORTED},
    {"stream-executor",
     "^(?=.*\\b(?:stream_executor|perftools|gputools)\\b).*(?:" NO_MEMBER
     "|incomplete type|does not name a type|no type named|hidden overloaded "
     "virtual)|GetMemoryLimitInBytes.*override",
     "the op uses a part of StreamExecutor that this TensorFlow lacks, and opkiln has no bridge "
     "for it",
     "Call CUDA, cuBLAS or cuDNN directly, on " OP_STREAM ".", FAULT_UNSUPPORTED},
    {"texture-reference",
     "[\"']texture[\"'] (?:does not name|was not declared|is undefined)|no template named "
     "'texture'|texture is not a template|[\"']cuda(?:Bind|Unbind)(?:Texture|Surface)\\w*[\"']",
     "the op uses texture references, which CUDA 12 removed",
     "Use a texture object (cudaCreateTextureObject), or read through a const __restrict__ "
     "pointer.",
     FAULT_UNSUPPORTED},
    {"removed-api",
     "[\"'](?:[\\w:]*::)?(CudaSolver|"
     "GpuSolver|CudnnSupport)[\"'] (?:was not declared|has not been declared|does not name|is not "
     "a "
     "member)",
     "\\1 is not among what this TensorFlow offers to ops, and opkiln has no bridge for it",
     "Replace it, or build in an environment with the TensorFlow that the op was written for.",
     FAULT_UNSUPPORTED},
    {"cxx-standard", "C\\+\\+ versions less than C\\+\\+(\\d+) are not supported",
     "TensorFlow's headers need C++\\1, and the build asks for an older standard",
     REBUILD "\nOr compile every file of your own build with -std=c++\\1", FAULT_COMPILE},
    {"old-compiler", "This package requires ((?:GCC|Clang) \\d+)",
     "TensorFlow's headers need \\1 or later, and this compiler is older",
     "Install a newer one and name it in CXX, such as: conda install -c conda-forge gxx=14\nOn "
     "RHEL, enable a gcc-toolset.",
     FAULT_NO_COMPILER},
    {"nvcc-too-new", "(Thrust|CUB|libcu\\+\\+) requires at least C\\+\\+ ?17",
     "this nvcc's \\1 needs C++17, and ops for this TensorFlow must use an older standard",
     "Put an older nvcc in its place: conda install -c conda-forge cuda-nvcc-impl=12.4, or set "
     "CUDA_HOME to a CUDA 11 toolkit.",
     FAULT_NO_NVCC},
    {"old-status", "'OK' is not a member of .*Status|no member(?: named)? [\"']OK[\"']",
     "Status::OK() was removed from TensorFlow",
     "Write Status() in its place. `opkiln build SOURCES` does that for you.", FAULT_COMPILE},
    {NULL},
};

static const char *const kClangOnly[] = {
    "(use|missing) '(template|typename)'",
    "neither visible in the template definition nor found by argument-dependent lookup",
    "explicit qualification required|must qualify identifier|extra qualification",
    "variable-sized object may not be initialized|fields must have a constant size",
    "variable length array",
    "cannot jump from|jump (bypasses|to case)",
    "'(const )?void \\*'.*\\(\\*?\\)?\\(?.*\\)|\\(.*\\)'.* to '(const )?void \\*'",
    "'(omp|quadmath)\\.h' file not found",
    "no known conversion from '[^']*[*)]'.* to '[^']*\\*'|would lose const qualifier",
    "default argument",
    "\\[-W[\\w+-]+\\]$",  // a warning that is an error by default
    "cannot initialize (a |an |return )[\\w ]+ of type '[^']*\\*[^']*'.* of type '[^']*[*\\[]",
    "assigning to '[^']*\\*'.* (from incompatible type '[^']*\\*'|discards qualifiers)",
    "incompatible pointer types assigning",
    "cast from pointer to smaller type|ordered comparison between pointer and zero",
    "explicit (specialization|instantiation) .*(after|must|cannot|not in)",
    "constexpr variable .* must be initialized by a constant expression",
    "in-class initializer for static data member|'decltype' cannot be used to name a declaration",
    "use of unknown builtin|undeclared identifier '__builtin_",
    "reference to local binding|C\\+\\+ requires a type specifier|exception specification",
    "flexible array member|non-const lvalue reference to type .* cannot bind to a temporary",
};

static gboolean matches_any(const char *const *patterns, size_t count, const char *text) {
  for (size_t i = 0; i < count; i++)
    if (pattern_found(patterns[i], text)) return TRUE;
  return FALSE;
}

gboolean symptom_is_clang_only(const char *message) {
  return matches_any(kClangOnly, G_N_ELEMENTS(kClangOnly), message);
}

static char *fill_in(const char *text, char **groups) {
  GString *out = g_string_new(NULL);
  for (const char *c = text; *c; c++) {
    if (*c != '\\' || (c[1] != '1' && c[1] != '2')) {
      g_string_append_c(out, *c);
      continue;
    }
    c++;
    g_autofree char *brief = spelling_of(groups[*c - '0']);
    g_string_append(out, brief);
  }
  return g_string_free(out, FALSE);
}

Finding *symptom_try(const Symptom *row, const char *text, Findings *findings) {
  g_auto(GStrv) groups = pattern_match(row->pattern, text);
  if (!groups || (row->with && !pattern_found(row->with, text)) ||
      (row->unless && pattern_found(row->unless, text)))
    return NULL;
  Finding *finding = findings_get(findings, row->cause);
  if (finding) return finding;
  g_autofree char *meaning = fill_in(row->meaning, groups);
  g_autofree char *fix = fill_in(row->fix, groups);
  finding = finding_add(findings, row->cause, fix, "%s", meaning);
  finding->at = strstr(text, groups[0]) - text;
  return finding;
}

const Symptom *symptom_find(const Symptom *table, const char *text, Findings *findings) {
  for (const Symptom *row = table; row->cause; row++)
    if (symptom_try(row, text, findings)) return row;
  return NULL;
}
