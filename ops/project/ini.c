#include "ops/project/ini.h"

#define MAX_ENTRIES 5000
#define SEPARATORS " \t\n,;"

static void entry_free(void *data) {
  IniEntry *entry = data;
  g_free(entry->section);
  g_free(entry->key);
  g_free(entry->value);
  g_free(entry);
}

gboolean ini_fail(GError **error, const char *name, int line, const char *fix, const char *format,
                  ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return fault_set(error, FAULT_CONFIG, fix, "%s:%d: %s", name, line, cause);
}

// The text without a byte order mark; NULL where it is not text.
static char *decode(const char *bytes, size_t size) {
  if (size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0)) {
    g_autofree gunichar2 *units = g_new0(gunichar2, size / 2);
    int high = bytes[0] == '\xFF';
    for (size_t i = 2; i + 1 < size; i += 2)
      units[i / 2 - 1] = (guchar)bytes[i + high] << 8 | (guchar)bytes[i + !high];
    return g_utf16_to_utf8(units, -1, NULL, NULL, NULL);
  }
  size_t mark = size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
  return memchr(bytes, 0, size) ? NULL : g_strndup(bytes + mark, size - mark);
}

// Cuts a line at its comment, and turns what editors paste for a space into one.
static void clean_line(char *line) {
  char quote = 0;
  for (char *c = line; *c; c++) {
    gboolean opens = *c == '"' || (*c == '\'' && (c == line || strchr(SEPARATORS "=", c[-1])));
    if (quote ? *c == quote : opens) quote = (char)(quote ? 0 : *c);
    if (quote) continue;
    if (g_str_has_prefix(c, "\xC2\xA0")) c[0] = c[1] = ' ';
    if (*c == '\x1a' || (*c == '#' && (c == line || g_ascii_isspace(c[-1])))) {
      *c = 0;
      break;
    }
  }
  g_strchomp(line);
}

static gboolean add_entry(GPtrArray *entries, IniEntry entry, const char *name, GError **error) {
  IniEntry *added = g_new(IniEntry, 1);
  *added = entry;
  g_ptr_array_add(entries, added);
  if (entries->len > MAX_ENTRIES) {
    return ini_fail(error, name, entry.line, "Give subfolders files of their own.",
                    "there are more than %d keys and sections", MAX_ENTRIES);
  }
  EACH (const IniEntry, other, entries) {
    if (other == added || g_strcmp0(other->key, entry.key) != 0 ||
        !g_str_equal(other->section, entry.section))
      continue;
    return ini_fail(error, name, entry.line, "Merge the two, or remove one.",
                    "%s is already on line %d", entry.key ? entry.key : entry.section, other->line);
  }
  return TRUE;
}

static gboolean read_section(GPtrArray *entries, const char *text, const char *name, int line,
                             GError **error) {
  const char *close = strrchr(text, ']');
  if (!close || (close[1] && close[1 + strspn(close + 1, " \t")] != ';'))
    return ini_fail(error, name, line, "Write it as [NAME].", "%s is not a section", text);
  char *section = g_strstrip(g_strndup(text + 1, close - text - 1));
  return add_entry(entries, (IniEntry){section, NULL, NULL, line}, name, error);
}

// `indent` is that of the last key: a line that is indented further continues its value.
static gboolean read_line(GPtrArray *entries, const char *raw, size_t *indent, const char *name,
                          int line, GError **error) {
  size_t own = strspn(raw, " \t");
  const char *text = raw + own;
  IniEntry *last = entries->len ? entries->pdata[entries->len - 1] : NULL;
  if (!*text || *text == ';') return TRUE;
  if (*text == '[' && (words_end("]", text) || !own))
    return read_section(entries, text, name, line, error);
  if (last && last->key && own > *indent) {
    g_autofree char *before = last->value;
    last->value = g_strconcat(before, "\n", text, NULL);
    return TRUE;
  }
  size_t length = strcspn(text, "=:");
  if (!length || !text[length]) {
    return ini_fail(error, name, line, "Write KEY = VALUE; indent a line that continues a value.",
                    "cannot read \"%s\"", text);
  }
  if (!last) {
    return ini_fail(error, name, line, "Put a line such as [NAME] above it.",
                    "\"%s\" is outside any section", text);
  }
  *indent = own;
  IniEntry entry = {g_strdup(last->section), g_strchomp(g_strndup(text, length)),
                    g_strchug(g_strdup(text + length + 1)), line};
  return add_entry(entries, entry, name, error);
}

GPtrArray *ini_parse(const char *name, const char *bytes, size_t size, GError **error) {
  g_autofree char *text = size <= INI_MAX_BYTES ? decode(bytes, size) : NULL;
  if (!text) {
    ini_fail(error, name, 1, "Save it as UTF-8, or delete it and run `opkiln init`.",
             "this is not a text file of at most %d KiB", INI_MAX_BYTES >> 10);
    return NULL;
  }
  g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
  size_t indent = 0;
  int line = 1;
  for (const char *at = text; *at; line++) {
    g_autofree char *raw = g_strndup(at, strcspn(at, "\r\n"));
    at += strlen(raw);
    at += g_str_has_prefix(at, "\r\n") ? 2 : *at != 0;
    clean_line(raw);
    if (!read_line(entries, raw, &indent, name, line, error)) return NULL;
  }
  return g_steal_pointer(&entries);
}

// Quotes that open an item enclose it. Later ones are part of it, as in NAME="a b". Within $"..." a
// backslash starts an escape, as in C.
static char *take_item(const char **at) {
  const char *start = *at;
  const char *end = g_str_has_prefix(start, "$\"") ? strchr(start + 2, '"') : NULL;
  if (end && end[-1] != '\\') {
    *at = end + 1;
    g_autofree char *escaped = g_strndup(start + 2, end - start - 2);
    return g_strcompress(escaped);
  }
  if (*start == '"' || *start == '\'') {
    const char *close = strchr(start + 1, *start);
    if (close) *at = close + 1;
    return close ? g_strndup(start + 1, close - start - 1) : NULL;
  }
  gboolean quoted = FALSE;
  for (int depth = 0; **at && (quoted || depth || !strchr(SEPARATORS, **at)); ++*at) {
    quoted ^= **at == '"';
    if (!quoted) depth = MAX(0, depth + (**at == '(') - (**at == ')'));
  }
  return quoted ? NULL : g_strndup(start, *at - start);
}

Strings *ini_list(const char *name, const IniEntry *entry, GError **error) {
  g_autoptr(Strings) items = strings_new();
  for (const char *at = entry->value; *at;) {
    if (*at == ';' && at > entry->value && g_ascii_isspace(at[-1])) {
      ini_fail(error, name, entry->line, "Start a comment with #, and part items with spaces.",
               "in %s, \" ;\" could start a comment or part two items", entry->key);
      return NULL;
    }
    if (strchr(SEPARATORS, *at) || (*at == '\\' && (!at[1] || at[1] == '\n'))) {
      at++;
      continue;
    }
    char *item = take_item(&at);
    if (!item) {
      ini_fail(error, name, entry->line, "Close the quote.", "a quote in %s is open", entry->key);
      return NULL;
    }
    g_ptr_array_add(items, item);
  }
  return g_steal_pointer(&items);
}

static char *escape(const char *item) {
  GString *text = g_string_new("$\"");
  for (; *item; item++) {
    if (strchr("\"\\", *item) || g_ascii_iscntrl(*item))
      g_string_append_printf(text, "\\%03o", (guchar)*item);
    else
      g_string_append_c(text, *item);
  }
  return g_string_free(g_string_append_c(text, '"'), FALSE);
}

char *ini_quote(const char *item) {
  if (strpbrk(item, "\r\n\x1a") || (strchr(item, '"') && strchr(item, '\''))) return escape(item);
  if (*item && !strpbrk(item, SEPARATORS "#'\"([\\") && !strstr(item, "\xC2\xA0"))
    return g_strdup(item);
  const char *quote = strchr(item, '"') ? "'" : "\"";
  return g_strconcat(quote, item, quote, NULL);
}
