#include "ops/toolchain/compiler.h"

#include <stdlib.h>

#include "base/files.h"
#include "base/pattern.h"
#include "ops/memo.h"
#include "ops/toolchain/compiler_words.h"

#define VARIABLES "GCC_EXEC_PREFIX COMPILER_PATH LIBRARY_PATH LD_LIBRARY_PATH CCC_OVERRIDE_OPTIONS"
#define OLDEST_GCC 7
#define OLDEST_CLANG 11  // the first with -fpch-instantiate-templates

const char *const kCompilerFamilyNames[] = {"", "gcc", "clang", NULL};

SCHEMA_DEFINE(Compiler, FIELD_TEXT(Compiler, path), FIELD_STRINGS(Compiler, command),
              FIELD_CHOICE(Compiler, family, CompilerFamily), FIELD_TEXT(Compiler, version),
              FIELD_NUMBER(Compiler, major), FIELD_TEXT(Compiler, identity),
              FIELD_STRINGS(Compiler, includes), FIELD_STRINGS(Compiler, library_dirs),
              FIELD_TEXT(Compiler, where), FIELD_TEXT(Compiler, problem));

// clang comes first: its precompiled header leaves a third of the work that g++'s does.
static const struct {
  const char *name;
  CompilerFamily family;
} kCandidates[] = {{"clang++", FAMILY_CLANG}, {"g++", FAMILY_GCC}, {"c++", FAMILY_ANY}};

static int macro_number(const char *macros, const char *name) {
  g_autofree char *line = g_strdup_printf("#define %s ", name);
  const char *at = strstr(macros, line);
  return at ? (int)strtol(at + strlen(line), NULL, 10) : 0;
}

// What is being examined.
typedef struct {
  const Strings *command;
  const Strings *files;  // see compiler_words_files
  gboolean wrapped;      // whether one of those is a wrapper
} Candidate;

// Makes a file part of the compiler's identity; `otherwise` stands for one that cannot be read.
static void identify_by(Memo *memo, const char *path, const char *otherwise, Strings *identity) {
  memo_depend_on(memo, path, NULL);
  g_autofree char *digest = storage_file_digest(memo->caller->storage, path);
  strings_add(identity, digest ? digest : otherwise);
}

// Reads what -v prints, and collects the lines and programs that make up the compiler's identity.
static void read_report(Memo *memo, const char *report, Strings *includes, Strings *identity) {
  g_autoptr(Strings) lines = strings_split(report, "\n");

  gboolean listing = FALSE;
  EACH (char, line, lines) {
    if (g_str_has_prefix(line, "#include ") || g_str_has_prefix(line, "End of search")) {
      listing = line[0] == '#';  // #include <...> search starts here:
    } else if (listing) {        // /usr/include/c++/12
      g_ptr_array_add(includes, path_absolute(memo->caller->cwd, g_strstrip(line)));
    } else if (g_str_has_prefix(line, "ignoring nonexistent directory \"")) {
      memo_depend_on(memo, g_strdelimit(strchr(line, '"') + 1, "\"", '\0'), NULL);
    } else if (g_str_has_prefix(line, "Reading specs from ")) {
      identify_by(memo, line + strlen("Reading specs from "), line, identity);
    } else if (g_str_has_prefix(line, "Found candidate GCC installation: ")) {
      memo_depend_on(memo, strchr(line, ':') + 2, "..");
    } else if (*line == ' ' && (strstr(line, "cc1plus ") || strstr(line, " -cc1 "))) {
      // /usr/lib/gcc/x86_64-linux-gnu/12/cc1plus -E -quiet -v ...
      g_autoptr(Strings) words = strings_split(line, " \"");
      identify_by(memo, words->pdata[0], line, identity);
      EACH (const char, word, words)
        if (!strchr(word, '/')) strings_add(identity, word);
    } else if (strstr(line, " version ") && !g_str_has_prefix(line, "Found ")) {
      // gcc version 12.2.0. What clang has "Found" are CUDA and HIP toolkits, which it does not use
      // here.
      strings_add(identity, line);
    }
  }
  strings_add_all(identity, includes);
}

static gboolean run(Memo *memo, const char *arguments, ProcessResult *result, GError **error) {
  const Candidate *candidate = memo->argument;
  g_autoptr(Strings) argv = strings_copy(candidate->command);
  strings_add_words(argv, arguments);
  Caller anywhere = *memo->caller;
  anywhere.cwd = "/";  // clang's report names the working folder, which is no part of its identity
  return caller_ask(&anywhere, argv, result, error);
}

// From -print-search-dirs: libraries: =/usr/lib/gcc/x86_64-linux-gnu/12/:/lib/
static void read_library_dirs(const char *search, Strings *folders) {
  g_auto(GStrv) line = pattern_match("libraries: =(.*)", search);
  g_autoptr(Strings) listed = strings_split(line ? line[1] : NULL, ":");
  EACH (const char, folder, listed) {
    g_autofree char *real = path_real(folder);
    if (files_exist(real, NULL)) strings_add_once(folders, real);
  }
  strings_add_once(folders, "/usr/local/lib");
}

static const char *find_problem(const ProcessResult *macros, gboolean clang, int major) {
  if (macros->status || !major) return "it cannot preprocess C++";
  if (major < (clang ? OLDEST_CLANG : OLDEST_GCC))
    return "it is too old (g++ 7 or clang 11 is needed)";
  if (!strstr(macros->out, "__GLIBCXX__")) return "it does not use libstdc++, as TensorFlow does";
  return NULL;
}

static void *ask_compiler(Memo *memo, GError **error) {
  const Candidate *candidate = memo->argument;
  const Strings *command = candidate->command;
  const char *path = command->pdata[0];
  EACH (const char, file, candidate->files) memo_depend_on(memo, file, NULL);  // before they run
  memo->forget |= candidate->wrapped;
  g_auto(ProcessResult) macros = {0};
  g_auto(ProcessResult) search = {0};
  if (!run(memo, "-E -v -dM -x c++ -include cstddef /dev/null", &macros, error)) return NULL;
  if (!run(memo, "-print-search-dirs", &search, error)) return NULL;
  Compiler *compiler = compiler_new();
  int clang = macro_number(macros.out, "__clang_major__");
  compiler->major = clang ? clang : macro_number(macros.out, "__GNUC__");
  compiler->problem = g_strdup(find_problem(&macros, clang, compiler->major));
  if (compiler->problem) {
    memo->forget = TRUE;
    return compiler;
  }
  compiler->path = g_strdup(path);
  strings_add_all(compiler->command, command);
  compiler->family = clang ? FAMILY_CLANG : FAMILY_GCC;
  compiler->version =
      g_strdup_printf("%d.%d", compiler->major,
                      macro_number(macros.out, clang ? "__clang_minor__" : "__GNUC_MINOR__"));
  read_library_dirs(search.out, compiler->library_dirs);
  g_autoptr(Strings) identity = strings_split(macros.out, "\n");
  strings_sort(identity);
  read_report(memo, macros.err, compiler->includes, identity);
  for (guint i = 1; i < command->len; i++) strings_add(identity, command->pdata[i]);
  EACH (const char, file, candidate->files) identify_by(memo, file, file, identity);
  g_autofree char *text = strings_join(identity, "\n");
  compiler->identity = storage_digest(text, strlen(text));
  return compiler;
}

// The result has a `problem` where the candidate is of no use.
static Compiler *examine(const Caller *caller, const char *name, GError **error) {
  g_autoptr(Strings) command = compiler_words_split(caller, name);
  if (!command) {
    Compiler *absent = compiler_new();
    absent->problem = g_strdup("not found");
    return absent;
  }
  g_autoptr(TextMap) terms = map_new();
  terms_put_list(terms, "command", command);
  g_autoptr(Strings) files = compiler_words_files(caller, command);
  terms_put_list(terms, "files", files);
  Candidate candidate = {.command = command, .files = files};
  EACH (const char, file, files) candidate.wrapped |= memo_is_wrapper(file);
  gboolean searches = files->len > 1 || candidate.wrapped;
  memo_add_variables(terms, caller, searches ? VARIABLES " PATH" : VARIABLES);
  MemoFunction function = {.name = "compiler",
                           .schema = &kCompiler,
                           .find = ask_compiler,
                           .unshared = candidate.wrapped};
  return memo_ask(caller, &function, terms, &candidate, error);
}

static gboolean may_be(CompilerFamily one, CompilerFamily other) {
  return one == FAMILY_ANY || other == FAMILY_ANY || one == other;
}

Compiler *compiler_find(const Caller *caller, CompilerFamily family, Strings *rejected,
                        GError **error) {
  // A build treats these as -I folders, so the compiler itself never sees them.
  g_auto(GStrv) env = g_environ_unsetenv(g_strdupv(caller->env), "CPATH");
  env = g_environ_unsetenv(env, "CPLUS_INCLUDE_PATH");
  Caller plain = *caller;
  plain.env = env;
  const char *flag = caller->options->cxx;
  const char *named = flag ? flag : caller_variable(caller, "CXX");
  const char *where = named ? "CXX" : "PATH";
  if (flag) where = "--cxx";
  for (size_t i = 0; i < (named ? 1 : G_N_ELEMENTS(kCandidates)); i++) {
    if (!named && !may_be(family, kCandidates[i].family)) continue;
    const char *name = named ? named : kCandidates[i].name;
    g_autoptr(Compiler) compiler = examine(&plain, name, error);
    if (!compiler) return NULL;
    if (compiler->problem) strings_printf(rejected, "%s: %s", name, compiler->problem);
    if (compiler->problem || !may_be(family, compiler->family)) continue;
    compiler->where = g_strdup(where);
    return g_steal_pointer(&compiler);
  }
  g_autofree char *why = strings_join(rejected, "; ");
  fault_set(error, FAULT_NO_COMPILER,
            named
                ? "Name a working g++ or clang++ with --cxx, or unset CXX."
                : "Install one: sudo apt install g++ clang (or: conda install -c conda-forge gxx)",
            "there is no usable C++ compiler (%s)", *why ? why : "none of the kind needed");
  return NULL;
}
