#include "ops/toolchain/compiler_words.h"

#include "base/files.h"
#include "base/pattern.h"

// A response file may name itself. The compiler then says so.
#define MAX_RESPONSE_FILES 64
// Options whose value, in the next word, is no file.
#define PLAIN_OPTIONS "-D -U -x -l -u -z -target --param"
// What the compiler takes from a -B folder, besides the program that it reports.
#define DRIVER_FILES "as ld collect2 specs"
// What comes before a path in the same word.
#define PATH_OPTIONS                                                                               \
  "^(@|-[ILB]|-isystem|-iquote|-idirafter|-include|-imacros|--?(?:specs|sysroot|gcc-toolchain|"    \
  "config|ld-path|fplugin|fprofile-use)=|-W[al],(?:-[IL],?|-T,?|@|--(?:version-)?script[=,])?|)(." \
  "+)$"

static gboolean is_plain_value(const Strings *words, guint at) {
  return at > 0 && words_have(PLAIN_OPTIONS, words->pdata[at - 1]);
}

static void read_response_files(const Caller *caller, Strings *words) {
  int left = MAX_RESPONSE_FILES;
  for (guint at = 1; at < words->len && left;) {
    const char *word = words->pdata[at];
    g_autofree char *path = *word == '@' ? path_absolute(caller->cwd, word + 1) : NULL;
    g_autofree char *text = path ? files_read(path, NULL, NULL) : NULL;
    g_auto(GStrv) inner = NULL;
    if (!text || !g_shell_parse_argv(g_strdelimit(text, "\r", ' '), NULL, &inner, NULL)) {
      at++;
      continue;
    }
    g_ptr_array_remove_index(words, at);
    for (guint i = 0; inner[i]; i++) g_ptr_array_insert(words, (int)(at + i), g_strdup(inner[i]));
    left--;
  }
}

// The path of what a word names, or NULL. `option` gets what comes before it, and may be NULL.
static char *named_path(const Caller *caller, const Strings *words, guint at, char **option) {
  const char *word = words->pdata[at];
  g_auto(GStrv) parts = pattern_match(PATH_OPTIONS, word);
  if (!parts || is_plain_value(words, at)) return NULL;
  g_autofree char *path = path_absolute(caller->cwd, parts[2]);
  if (!files_exist(path, NULL)) return NULL;
  if (option) *option = g_strdup(parts[1]);
  return g_steal_pointer(&path);
}

Strings *compiler_words_split(const Caller *caller, const char *text) {
  g_autofree char *program = caller_program(caller, text);
  g_autoptr(Strings) words = strings_split(text, program ? "" : " \t");
  if (!program && words->len) program = caller_program(caller, words->pdata[0]);
  if (!program) return NULL;
  read_response_files(caller, words);
  Strings *command = strings_new();
  strings_add(command, program);
  for (guint at = 1; at < words->len; at++) {
    g_autofree char *option = NULL;
    g_autofree char *path = named_path(caller, words, at, &option);
    // The "g++" of "ccache g++" is the one on PATH, whatever lies here.
    g_autofree char *other =
        path && !*option && !strchr(words->pdata[at], '/') && *(char *)words->pdata[at - 1] != '-'
            ? caller_program(caller, words->pdata[at])
            : NULL;
    g_ptr_array_add(command,
                    path && !other ? g_strconcat(option, path, NULL) : g_strdup(words->pdata[at]));
  }
  return command;
}

Strings *compiler_words_files(const Caller *caller, const Strings *command) {
  Strings *files = strings_new();
  for (guint at = 0; at < command->len; at++) {
    const char *word = command->pdata[at];
    g_autofree char *path = strchr(word, '/') ? named_path(caller, command, at, NULL) : NULL;
    if (!path && *word != '-' && !is_plain_value(command, at)) path = caller_program(caller, word);
    if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR)) strings_add(files, path);
    gboolean tools =
        g_str_has_prefix(word, "-B") || (at && g_str_equal(command->pdata[at - 1], "-B"));
    g_autoptr(Strings) names = strings_split(path && tools ? DRIVER_FILES : NULL, " ");
    EACH (const char, name, names)
      if (files_exist(path, name)) strings_printf(files, "%s/%s", path, name);
  }
  return files;
}
