#include <stdlib.h>

#include "base/files.h"
#include "ops/tensorflow/parts.h"

#define VARIABLES "GCC_EXEC_PREFIX COMPILER_PATH LIBRARY_PATH LD_LIBRARY_PATH CCC_OVERRIDE_OPTIONS"
#define OLDEST_GCC 7
#define OLDEST_CLANG 11  // the first with -fpch-instantiate-templates

// clang comes first: its precompiled header leaves a third of the work that g++'s does.
static const struct {
  const char *name, *family;
} kCandidates[] = {{"clang++", "clang"}, {"g++", "gcc"}, {"c++", NULL}};

static int macro_number(const char *macros, const char *name) {
  g_autofree char *line = g_strdup_printf("#define %s ", name);
  const char *at = strstr(macros, line);
  return at ? (int)strtol(at + strlen(line), NULL, 10) : 0;
}

// Reads what -v prints, and collects the lines and programs that make up the compiler's identity.
static void read_report(Memo *memo, const char *report, json_t *found, Strings *identity) {
  g_autoptr(Strings) lines = strings_split(report, "\n");
  g_autoptr(Strings) includes = strings_new();
  gboolean listing = FALSE;
  EACH (char, line, lines) {
    if (g_str_has_prefix(line, "#include <") || g_str_has_prefix(line, "End of search")) {
      listing = line[0] == '#';
    } else if (listing) {
      g_ptr_array_add(includes, path_absolute(memo->caller->cwd, g_strstrip(line)));
    } else if (g_str_has_prefix(line, "ignoring nonexistent directory \"")) {
      memo_witness(memo, g_strdelimit(strchr(line, '"') + 1, "\"", '\0'), NULL);
    } else if (g_str_has_prefix(line, "Found candidate GCC installation: ")) {
      memo_witness(memo, strchr(line, ':') + 2, "..");
    } else if (*line == ' ' && (strstr(line, "cc1plus ") || strstr(line, " -cc1 "))) {
      g_autoptr(Strings) words = strings_split(line, " \"");
      memo_witness(memo, words->pdata[0], NULL);
      g_autofree char *digest = storage_file_digest(memo->caller->storage, words->pdata[0]);
      strings_add(identity, digest ? digest : line);
      EACH (const char, word, words)
        if (!strchr(word, '/')) strings_add(identity, word);
    } else if (strstr(line, " version ") && !g_str_has_prefix(line, "Found ")) {
      // What clang has "Found" are CUDA and HIP toolkits, which it does not use here.
      strings_add(identity, line);
    }
  }
  strings_add_all(identity, includes);
  json_object_set_new(found, "includes", wire_list(includes));
}

static gboolean run(Memo *memo, const char *arguments, ProcessResult *outcome, GError **error) {
  g_autoptr(Strings) argv = wire_strings(memo->question, "command");
  g_autoptr(Strings) more = strings_split(arguments, " ");
  strings_add_all(argv, more);
  Caller anywhere = *memo->caller;
  anywhere.cwd = "/";  // clang's report names the working folder, which is no part of its identity
  return caller_ask(&anywhere, argv, outcome, error);
}

static json_t *library_dirs(const char *search) {
  const char *at = strstr(search, "libraries: =");
  g_autofree char *line =
      at ? g_strndup(at + strlen("libraries: "), strcspn(at, "\n") - strlen("libraries: ")) : NULL;
  g_autoptr(Strings) raw = strings_split(line ? line + 1 : NULL, ":");
  g_autoptr(Strings) folders = strings_new();
  EACH (const char, folder, raw) {
    g_autofree char *real = path_real(folder);
    if (files_exist(real, NULL)) strings_add_once(folders, real);
  }
  strings_add_once(folders, "/usr/local/lib");
  return wire_list(folders);
}

// The answer has a "problem" where the program is no usable compiler.
static json_t *ask_compiler(Memo *memo, GError **error) {
  g_autoptr(Strings) command = wire_strings(memo->question, "command");
  const char *path = command->pdata[0];
  memo_witness(memo, path, NULL);
  memo->forget |= memo_is_wrapper(path);
  g_auto(ProcessResult) macros = {0};
  g_auto(ProcessResult) search = {0};
  if (!run(memo, "-E -v -dM -x c++ -include cstddef /dev/null", &macros, error) ||
      !run(memo, "-print-search-dirs", &search, error))
    return NULL;
  int clang = macro_number(macros.out, "__clang_major__");
  int major = clang ? clang : macro_number(macros.out, "__GNUC__");
  const char *problem =
      macros.status || !major                       ? "it cannot preprocess C++"
      : major < (clang ? OLDEST_CLANG : OLDEST_GCC) ? "it is too old (g++ 7 or clang 11 is needed)"
      : !strstr(macros.out, "__GLIBCXX__") ? "it does not use libstdc++, as TensorFlow does"
                                           : NULL;
  memo->forget |= problem != NULL;
  if (problem) return wire_object("problem", problem, NULL);
  g_autofree char *version = g_strdup_printf(
      "%d.%d", major, macro_number(macros.out, clang ? "__clang_minor__" : "__GNUC_MINOR__"));
  json_t *found =
      wire_object("path", path, "family", clang ? "clang" : "gcc", "version", version, NULL);
  json_object_set_new(found, "command", wire_list(command));
  json_object_set_new(found, "major", json_integer(major));
  json_object_set_new(found, "library_dirs", library_dirs(search.out));
  g_autoptr(Strings) identity = strings_split(macros.out, "\n");
  strings_sort(identity);
  read_report(memo, macros.err, found, identity);
  g_autofree char *own = storage_file_digest(memo->caller->storage, path);
  strings_add(identity, own ? own : path);
  g_autofree char *text = strings_join(identity, "\n");
  g_autofree char *digest = storage_digest(text, strlen(text));
  wire_put(found, "identity", digest);
  return found;
}

// `name` may have arguments after it, as CXX often does. Returns NULL with no error where the
// candidate was passed over.
static json_t *try_candidate(const Caller *caller, const char *name, const char *where,
                             json_t *passed_over, GError **error) {
  g_autofree char *path = caller_program(caller, name);
  g_autoptr(Strings) command = strings_split(name, path ? "" : " ");
  if (!path && strchr(name, ' ') && command->len) path = caller_program(caller, command->pdata[0]);
  g_autoptr(json_t) found = NULL;
  if (path) {
    g_free(command->pdata[0]);
    command->pdata[0] = g_strdup(path);
    g_autoptr(json_t) question = json_pack("{so}", "command", wire_list(command));
    memo_add_variables(question, caller, memo_is_wrapper(path) ? VARIABLES " PATH" : VARIABLES);
    if (!(found = memo_ask(caller, "compiler", question, ask_compiler, NULL, error))) return NULL;
  }
  if (found && !wire_text(found, "problem")) {
    wire_put(found, "where", where);
    return g_steal_pointer(&found);
  }
  g_autofree char *reason =
      g_strdup_printf("%s: %s", name, found ? wire_text(found, "problem") : "not found");
  wire_append(passed_over, reason);
  return NULL;
}

json_t *compiler_find(const Caller *caller, const char *family, json_t *passed_over,
                      GError **error) {
  // A build treats these as -I folders, so the compiler itself never sees them.
  g_auto(GStrv) env =
      g_environ_unsetenv(g_environ_unsetenv(g_strdupv(caller->env), "CPATH"), "CPLUS_INCLUDE_PATH");
  Caller plain = *caller;
  plain.env = env;
  const char *flag = wire_text(caller->request, "cxx");
  const char *named = flag ? flag : caller_variable(caller, "CXX");
  g_autoptr(GError) failure = NULL;
  for (size_t i = 0; i < (named ? 1 : G_N_ELEMENTS(kCandidates)) && !failure; i++) {
    if (!named && family && kCandidates[i].family && !g_str_equal(family, kCandidates[i].family))
      continue;
    g_autoptr(json_t) found = try_candidate(&plain, named ? named : kCandidates[i].name,
                                            flag    ? "--cxx"
                                            : named ? "CXX"
                                                    : "PATH",
                                            passed_over, &failure);
    if (found && (!family || g_str_equal(family, wire_text(found, "family"))))
      return g_steal_pointer(&found);
  }
  if (failure) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  g_autoptr(json_t) holder = json_pack("{sO}", "list", passed_over);
  g_autoptr(Strings) reasons = wire_strings(holder, "list");
  g_autofree char *why = strings_join(reasons, "; ");
  fault_set(error, FAULT_NO_COMPILER,
            named
                ? "Name a working g++ or clang++ with --cxx, or unset CXX."
                : "Install one: sudo apt install g++ clang (or: conda install -c conda-forge gxx)",
            "there is no usable C++ compiler (%s)", *why ? why : "none of the kind needed");
  return NULL;
}
