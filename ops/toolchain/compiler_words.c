#include "ops/toolchain/compiler_words.h"

#include "base/files.h"
#include "base/pattern.h"

// A response file may name itself. The compiler then says so.
#define MAX_RESPONSE_FILES 64
// Options whose value, in the next word, is no file.
#define PLAIN_OPTIONS "-D -U -x -l -u -z -target --param -soname --soname -h --wrap --defsym"
// Options whose next word is for another tool.
#define PASSING_OPTIONS "-Xlinker -Xassembler -Xpreprocessor"
// What the compiler takes from a -B folder, besides the program that it reports.
#define DRIVER_FILES "as ld ld.bfd ld.gold ld.lld ld.mold collect2 specs"
// What comes before a path in the same word.
#define PATH_OPTIONS                                                                             \
  "^(@|-[ILBT]|-isystem|-iquote|-idirafter|-include|-imacros|--?(?:specs|sysroot|gcc-toolchain|" \
  "config|ld-path|fplugin|fprofile-use|(?:version-)?script|dynamic-list)=|)(.+)$"

static gboolean is_passed(const Strings *words, guint at) {
  return at > 0 && words_have(PASSING_OPTIONS, words->pdata[at - 1]);
}

static gboolean is_plain_value(const Strings *words, guint at) {
  guint back = is_passed(words, at) ? 2 : 1;
  return at >= back && words_have(PLAIN_OPTIONS, words->pdata[at - back]);
}

// Adds a word, or the words that it stands for. `passing` is one of PASSING_OPTIONS, or NULL.
static void add_word(const Caller *caller, const char *word, const char *passing, int *files_left,
                     Strings *words) {
  g_autofree char *path = *word == '@' && *files_left ? path_absolute(caller->cwd, word + 1) : NULL;
  g_autofree char *text = path ? files_read(path, NULL, NULL) : NULL;
  g_auto(GStrv) inner = NULL;
  if (text && g_shell_parse_argv(g_strdelimit(text, "\r", ' '), NULL, &inner, NULL)) {
    (*files_left)--;
  } else if (!passing && words_have("-Wl,* -Wa,*", word)) {
    passing = word[2] == 'l' ? "-Xlinker" : "-Xassembler";
    inner = g_strsplit(word + strlen("-Wl,"), ",", -1);
  } else {
    if (passing && !is_passed(words, words->len)) strings_add(words, passing);
    strings_add(words, word);
  }
  for (char **part = inner; part && *part; part++)
    add_word(caller, *part, passing, files_left, words);
}

static Strings *expand(const Caller *caller, const Strings *given) {
  Strings *words = strings_new();
  int files_left = MAX_RESPONSE_FILES;
  for (guint at = 0; at < given->len; at++)
    add_word(caller, given->pdata[at], is_passed(given, at) ? given->pdata[at - 1] : NULL,
             &files_left, words);
  return words;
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
  g_autoptr(Strings) given = strings_split(text, program ? "" : " \t");
  if (!program && given->len) program = caller_program(caller, given->pdata[0]);
  if (!program) return NULL;
  g_autoptr(Strings) words = expand(caller, given);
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
