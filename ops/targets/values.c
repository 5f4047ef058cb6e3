// The text and lists of reader.h.
#include "base/pattern.h"
#include "ops/targets/reader.h"

// In a path, each of these is hidden as the control byte FIRST_HIDDEN + its index.
static const char kHidden[] = " ;$'\"`()&|<>*?[#:,";
#define FIRST_HIDDEN 14
#define FLAGS_APART "-D -U -I -L -l -include -isystem -Xcompiler -Xlinker -gencode -arch -ccbin"

const char *text_keep(Reader *reader, char *text) {
  g_ptr_array_add(reader->blocks, text);
  reader->bytes += strlen(text) + 16;
  return reader_spend(reader, 0) ? text : UNKNOWN;
}

const char *text_part(Reader *reader, const char *start, size_t length) {
  return reader->exhausted ? UNKNOWN : text_keep(reader, g_strndup(start, length));
}

const char *text_printf(Reader *reader, const char *format, ...) {
  if (reader->exhausted) return UNKNOWN;
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return text_keep(reader, text);
}

void text_append(Reader *reader, GString *text, const char *more) {
  if (!reader_spend(reader, 1)) return;
  reader->bytes += strlen(more);
  g_string_append(text, more);
}

const char *text_replace(Reader *reader, const char *text, const char *old, const char *with) {
  if (!text_known(old)) return UNKNOWN;
  if (!*old || !strstr(text, old)) return text;
  GString *result = g_string_new(NULL);
  for (const char *at; (at = strstr(text, old)) && !reader->exhausted; text = at + strlen(old)) {
    g_string_append_len(result, text, at - text);
    text_append(reader, result, with);
  }
  return text_keep(reader, g_string_free(g_string_append(result, text), FALSE));
}

const char *text_computed_by(const char *code) {
  // Code that names macros or sources may print the project's own.
  if (pattern_found("-D(?!_GLIBCXX|GOOGLE_)[A-Z_]|\\.(cc|cpp|cu)\\b", code)) return UNKNOWN;
  gboolean supplied =
      strstr(code, SUPPLIED) ||
      pattern_found("(?i)tensorflow|sysconfig|nvcc|cuda|nvidia|(^|[^a-z])tf([^a-z]|$)", code);
  return supplied ? SUPPLIED : UNKNOWN;
}

const char *text_stripped(Reader *reader, const char *text) {
  return text_keep(reader, g_strstrip(g_strdup(text)));
}

const char *text_bare(Reader *reader, const char *text) {
  if (!strstr(text, PERHAPS)) return text;
  return list_join(reader, list_split(reader, text, PERHAPS), 0, "");
}

const char *text_perhaps(Reader *reader, const char *text) {
  GString *marked = g_string_new(NULL);
  for (const char *c = text; *c; c++) {
    gboolean starts = c == text || strchr(BLANKS ";", c[-1]);
    if (starts && !strchr(BLANKS ";" PERHAPS, *c)) g_string_append(marked, PERHAPS);
    g_string_append_c(marked, *c);
  }
  return text_keep(reader, g_string_free(marked, FALSE));
}

const char *text_here(Reader *reader, const char *text) {
  return reader->unsure ? text_perhaps(reader, text) : text;
}

const char *text_either(Reader *reader, const char *a, const char *b) {
  if (g_strcmp0(a, b) == 0) return b;
  Words *ours = list_split(reader, a, BLANKS), *theirs = list_split(reader, b, BLANKS);
  // Two single words that are no flags are two values of one thing, such as a folder.
  if (ours->len == 1 && theirs->len == 1 && *text_bare(reader, ours->pdata[0]) != '-' &&
      *text_bare(reader, theirs->pdata[0]) != '-') {
    if (text_known(a) && text_known(b) && g_str_equal(path_name(a), path_name(b)) &&
        !strchr(path_name(a), '.'))
      return text_printf(reader, UNKNOWN "/%s", path_name(a));
    return *a == *SUPPLIED && *b == *SUPPLIED ? SUPPLIED : UNKNOWN;
  }
  return list_join(reader, list_either(reader, ours, theirs), 0, " ");
}

const char *text_switched(const Reader *reader, const char *name, const char *value) {
  static const char *const kPairs[][2] = {{"0", "1"},    {"false", "true"}, {"False", "True"},
                                          {"off", "on"}, {"OFF", "ON"},     {"no", "yes"}};
  for (size_t i = 0; i < G_N_ELEMENTS(kPairs); i++) {
    if (!g_str_equal(value, kPairs[i][0]) && !g_str_equal(value, kPairs[i][1])) continue;
    Truth state = pattern_found("(?i)cuda|[cg]pu", name) ? reader_switch(reader, name) : MAYBE;
    if (state != MAYBE) return kPairs[i][state == YES];
  }
  return value;
}

size_t text_name_length(const char *text) {
  if (g_ascii_isdigit(*text)) return 0;
  return strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
}

const char *text_assigned(Reader *reader, const char *old, const char *value) {
  if (!reader->unsure || g_strcmp0(old, value) == 0) return value;
  // A list of CMake's may be one item with many flags, to which more were appended.
  if (old && *old && g_str_has_prefix(value, old) && value[strlen(old)] == ' ')
    return text_printf(reader, "%s%s", old, text_perhaps(reader, value + strlen(old)));
  Words *either = list_either(reader, list_split(reader, old, ";"), list_split(reader, value, ";"));
  return list_join(reader, either, 0, ";");
}

Truth text_equal(const char *a, const char *b) {
  if (text_known(a) && text_known(b)) return truth_of(g_str_equal(a, b));
  if (!*a || !*b) return truth_not(text_filled(*a ? a : b));
  return MAYBE;
}

Truth text_filled(const char *text) {
  if (strstr(text, PERHAPS)) return MAYBE;
  return !*text ? NO : text[strspn(text, UNKNOWN)] ? YES : MAYBE;
}

const char *text_of_path(Reader *reader, const char *path) {
  if (!path) return UNKNOWN;
  char *value = g_strdup(path);
  for (char *c = value; (c = strpbrk(c, kHidden));)
    *c = (char)(FIRST_HIDDEN + (strchr(kHidden, *c) - kHidden));
  return text_keep(reader, value);
}

const char *text_shown(Reader *reader, const char *text) {
  char *shown = g_strdup(text);
  for (char *c = shown; *c; c++)
    if (*c >= FIRST_HIDDEN && *c < ' ') *c = kHidden[*c - FIRST_HIDDEN];
  return text_keep(reader, shown);
}

const char *text_absolute(Reader *reader, const char *folder, const char *value) {
  return text_known(value) ? text_of_path(reader, reader_path(reader, folder, value)) : value;
}

const char *text_folder(Reader *reader, const char *path) {
  if (!text_known(path_name(path))) return strstr(path, SUPPLIED) ? SUPPLIED : UNKNOWN;
  return text_keep(reader, g_path_get_dirname(path));
}

Words *list_new(Reader *reader) {
  Words *list = g_ptr_array_new();
  g_ptr_array_add(reader->lists, list);
  reader->bytes += 64;
  return list;
}

Words *list_of(Reader *reader, const void *item) {
  Words *list = list_new(reader);
  g_ptr_array_add(list, (void *)item);
  return list;
}

void list_add(Reader *reader, Words *list, const void *item) {
  if (reader_spend(reader, 1)) g_ptr_array_add(list, (void *)item);
}

void list_extend(Reader *reader, Words *list, const Words *more, guint from) {
  for (guint i = from, end = more ? more->len : 0; i < end && !reader->exhausted; i++)
    list_add(reader, list, more->pdata[i]);
}

Words *list_from(Reader *reader, const Words *list, guint from) {
  Words *rest = list_new(reader);
  list_extend(reader, rest, list, from);
  return rest;
}

Words *list_split(Reader *reader, const char *text, const char *separators) {
  Words *list = list_new(reader);
  while (text && !reader->exhausted && *(text += strspn(text, separators))) {
    size_t length = strcspn(text, separators);
    list_add(reader, list, text_part(reader, text, length));
    text += length;
  }
  return list;
}

Words *list_split_flags(Reader *reader, const char *text) {
  Words *list = list_new(reader);
  g_autoptr(GString) word = g_string_new(NULL);
  char quote = 0;
  for (const char *c = text ? text : ""; !reader->exhausted; c++) {
    if (!*c || (!quote && strchr(BLANKS ";", *c))) {
      if (word->len) list_add(reader, list, text_part(reader, word->str, word->len));
      g_string_truncate(word, 0);
      if (!*c) break;
    } else if (*c == '\\' && c[1] && quote != '\'') {
      g_string_append_c(word, *++c);
    } else if (quote ? *c == quote : *c == '"' || *c == '\'') {
      quote = quote ? 0 : *c;
    } else {
      g_string_append_c(word, *c);
    }
  }
  return list;
}

const char *list_join(Reader *reader, const Words *list, guint from, const char *separator) {
  GString *text = g_string_new(NULL);
  for (guint i = from; i < list->len && !reader->exhausted; i++) {
    if (i > from) text_append(reader, text, separator);
    text_append(reader, text, list->pdata[i]);
  }
  return text_keep(reader, g_string_free(text, FALSE));
}

Words *list_either(Reader *reader, const Words *a, const Words *b) {
  Words *either = list_new(reader);
  if (!reader_spend(reader, (size_t)a->len * b->len / 8)) return either;
  // `b` in its order, then the rest of `a`. A -D that stands apart belongs to its macro.
  const Words *sides[] = {b, a};
  for (int side = 0; side < 2; side++) {
    const Words *list = sides[side];
    for (guint i = 0; i < list->len; i++) {
      const char *word = list->pdata[i];
      gboolean apart = words_have(FLAGS_APART, word) && i + 1 < list->len;
      gboolean shared = strings_has(sides[!side], list->pdata[i + apart]);
      if (!shared || side == 0)
        list_add(reader, either, shared ? word : text_perhaps(reader, word));
    }
  }
  return either;
}
