#include "ops/compile/depfile.h"

// g++ doubles some backslashes, clang++ makes slashes of them, and none escapes a line break.
#define GARBLED "\\\n"

// How many bytes at `text` spell `folder`, whichever way; or 0.
static size_t spelled_length(const char *text, const char *folder) {
  const char *at = text;
  for (const char *c = folder; *c; c++) {
    at += strspn(at, "\\");
    if (*c == '\\') {
      while (*at == '/' && c[1] != '/') at++;
      if (at[0] == '/' && at[1] == '/') at++;
      continue;
    }
    if (*at != *c) return 0;
    at += *c == '$' && at[1] == '$' ? 2 : 1;
  }
  return *at == '/' ? (size_t)(at - text) : 0;
}

// Reads a garbled folder at the start of a name into `word`, and returns where the name goes on.
static const char *restore_folder(const char *text, const Strings *folders, GString *word) {
  size_t longest = 0;
  EACH (const char, folder, folders) {
    size_t length = strpbrk(folder, GARBLED) ? spelled_length(text, folder) : 0;
    if (length <= longest) continue;
    longest = length;
    g_string_assign(word, folder);
  }
  return text + longest;
}

Strings *depfile_parse(const char *text, const Strings *folders) {
  Strings *names = strings_new();
  g_autoptr(GString) word = g_string_new(NULL);
  const char *colon = strchr(text, ':');
  for (const char *c = colon ? colon + 1 : ""; TRUE; c++) {
    if (!word->len && *c == '/') c = restore_folder(c, folders, word);
    if ((c[0] == '\\' && c[1] && strchr(" \t#:", c[1])) || (c[0] == '$' && c[1] == '$')) {
      c++;  // `my\ file.h` or `$$`
      g_string_append_c(word, *c);
    } else if (*c && !strchr(" \t\n", *c) && !(c[0] == '\\' && c[1] == '\n')) {
      g_string_append_c(word, *c);
    } else {  // white space, a continued line, or the end
      if (word->len) strings_add(names, word->str);
      g_string_truncate(word, 0);
      if (!*c) return names;
    }
  }
}
