// The shell's expansions: braces, variables, commands, splitting and file patterns.
#include <fnmatch.h>

#include "base/pattern.h"
#include "ops/targets/shell.h"
#include "ops/targets/steps.h"

#define MAX_TRIMMED 1024

// The fields that a word has given so far.
typedef struct {
  Shell *shell;
  Words *fields;   // NULL if the word is not split
  GString *text;   // of the current field
  gboolean begun;  // it counts even if it is empty
  gboolean wild;   // it has a * or the like outside quotes
} Fields;

static void end_field(Fields *out) {
  Reader *reader = out->shell->reader;
  const char *text = text_part(reader, out->text->str, out->text->len);
  Words *files = out->wild && *text != '-' ? steps_glob(reader, out->shell->cwd, text) : NULL;
  if (files && files->len)
    list_extend(reader, out->fields, files, 0);
  else if (*text || out->begun)
    list_add(reader, out->fields, text);
  g_string_truncate(out->text, 0);
  out->begun = out->wild = FALSE;
}

static void add_value(Fields *out, const char *value, gboolean quoted) {
  if (quoted || !out->fields) return text_append(out->shell->reader, out->text, value);
  for (const char *c = value; *c && reader_spend(out->shell->reader, 1); c += strspn(c, BLANKS)) {
    size_t length = strcspn(c, BLANKS);
    out->wild |= strcspn(c, BLANKS "*?[") < length;
    g_string_append_len(out->text, c, (gssize)length);
    out->shell->reader->bytes += length;
    c += length;
    if (*c) end_field(out);
  }
}

Truth shell_fits(Shell *shell, const char *value, const char *pattern) {
  if (g_str_equal(pattern, "*")) return YES;
  if (!strpbrk(pattern, "*?[")) return text_equal(value, pattern);
  if (!text_known(value) || !text_known(pattern)) return MAYBE;
  if (!reader_spend(shell->reader, strlen(value) * strlen(pattern) / 64)) return MAYBE;
  return truth_of(fnmatch(pattern, value, 0) == 0);
}

// ${x#a} ${x##a} ${x%a} ${x%%a}
static const char *trim(Shell *shell, const char *value, const char *operation) {
  Reader *reader = shell->reader;
  gboolean front = *operation == '#', longest = operation[1] == *operation;
  const char *pattern = shell_expand_whole(shell, operation + 1 + longest);
  size_t length = strlen(value);
  if (!text_known(value) || !text_known(pattern) || length > MAX_TRIMMED)
    return strstr(value, SUPPLIED) ? SUPPLIED : UNKNOWN;
  for (size_t i = 0; i <= length && reader_spend(reader, 1); i++) {
    size_t cut = front != longest ? i : length - i;
    g_autofree char *head = g_strndup(value, cut);
    if (shell_fits(shell, front ? head : value + cut, pattern) == YES)
      return front ? value + cut : text_part(reader, value, cut);
  }
  return value;
}

// ${x/a/b} ${x//a/b}
static const char *substitute(Shell *shell, const char *value, const char *operation) {
  Reader *reader = shell->reader;
  g_auto(GStrv) parts = pattern_match("^/(/?)([^/*?\\[#%\\\\]+)(?:/(.*))?$", operation);
  if (!parts) return UNKNOWN;
  const char *old = shell_expand_whole(shell, parts[2]);
  const char *with = shell_expand_whole(shell, parts[3]);
  const char *at = strstr(value, old);
  if (*parts[1] || !at) return text_replace(reader, value, old, with);
  return text_printf(reader, "%.*s%s%s", (int)(at - value), value, with, at + strlen(old));
}

// A variable that nothing set is the user's to set, unless it is the script's own or for flags.
static const char *unset_value(Shell *shell, const char *name) {
  if (g_ascii_isdigit(*name)) return shell->arguments ? "" : UNKNOWN;
  gboolean empty = shell->asks_if_empty || g_hash_table_contains(shell->own, name) ||
                   words_end("FLAGS LDLIBS", name);
  return empty ? "" : UNKNOWN;
}

// ${x[@]} ${x[1]}
static const char *array_value(Shell *shell, const char *name, const char *index) {
  Reader *reader = shell->reader;
  const char *all = shell_get(shell, text_printf(reader, "%s[]", name));
  if (!all) all = shell_get(shell, name);
  if (!all || *index == '@' || *index == '*') return all;
  if (!text_known(all) || !g_ascii_isdigit(*index) || index[1] != ']')
    return strstr(all, SUPPLIED) ? SUPPLIED : UNKNOWN;
  return list_at(list_split(reader, all, BLANKS), *index - '0');
}

// `inside` is what stands between ${ and }.
static const char *parameter(Shell *shell, const char *inside) {
  Reader *reader = shell->reader;
  size_t length = text_name_length(inside);
  if (!length) length = MAX(strspn(inside, "0123456789"), *inside != 0);
  const char *name = text_part(reader, inside, length);
  const char *rest = inside + length;
  const char *value = *rest == '[' ? array_value(shell, name, rest + 1) : shell_get(shell, name);
  if (*rest == '[') rest = strchr(rest, ']') ? strchr(rest, ']') + 1 : "";
  if (words_have("# !", name) && *rest) return UNKNOWN;
  const char *sign = rest + (*rest == ':');
  if (*sign && strchr("-=+?", *sign)) {
    Truth set = !value ? NO : sign == rest ? YES : text_filled(value);
    if (*sign == '?') return set ? value : UNKNOWN;
    if (set == (*sign == '+' ? NO : YES)) return *sign == '+' ? "" : value;
    const char *other = shell_expand_whole(shell, sign + 1);
    if (set == MAYBE) other = text_either(reader, *sign == '+' ? "" : value, other);
    if (*sign == '=') shell_set(shell, name, other);
    return other;
  }
  if (!value) value = unset_value(shell, name);
  if (*rest == '#' || *rest == '%') return trim(shell, value, rest);
  if (*rest == '/') return substitute(shell, value, rest);
  return *rest ? UNKNOWN : value;
}

// What lies between the `open` bytes at `at` and the one before `end`.
static const char *inside_of(Reader *reader, const char *at, size_t open, const char *end) {
  return text_part(reader, at + open, MAX(end - at - (ptrdiff_t)open - 1, 0));
}

// Adds the value of the $... or `...` at `at`, and returns what follows it.
static const char *add_expansion(Fields *out, const char *at, gboolean quoted) {
  Shell *shell = out->shell;
  Reader *reader = shell->reader;
  const char *end = shell_skip(reader, at);
  const char *value = "$";
  if (*at == '`') {
    value = shell_capture(shell, inside_of(reader, at, 1, end));
  } else if (at[1] == '(') {
    value = at[2] == '(' ? UNKNOWN : shell_capture(shell, inside_of(reader, at, 2, end));
  } else if (at[1] == '{') {
    const char *inside = inside_of(reader, at, 2, end);
    value = parameter(shell, inside);
    quoted &= *inside != '@' && !strstr(inside, "[@]");
  } else if (text_name_length(end) || (*end && strchr("0123456789@*#?$!-", *end))) {
    end += MAX(text_name_length(end), 1);
    value = parameter(shell, text_part(reader, at + 1, end - at - 1));
    quoted &= at[1] != '@';
  } else if (!quoted && (*end == '\'' || *end == '"')) {
    value = UNKNOWN;
  }
  add_value(out, value, quoted);
  return end;
}

static void add_word(Fields *out, const char *word) {
  Reader *reader = out->shell->reader;
  if (!reader_enter(reader)) return;
  gboolean quoted = FALSE;
  for (const char *at = word; *at && reader_spend(reader, 1);) {
    size_t plain = strcspn(at, quoted ? "\"$`\\" : "\"$`\\'");
    if (at == word && *at == '~') {
      add_value(out, UNKNOWN, TRUE);
      at++;
    } else if (plain) {
      add_value(out, text_part(reader, at, plain), quoted);
      at += plain;
    } else if (*at == '"') {
      quoted = !quoted;
      out->begun |= !strchr(word, '@');
      at++;
    } else if (*at == '\'') {
      const char *end = shell_skip(reader, at);
      add_value(out, inside_of(reader, at, 1, end), TRUE);
      out->begun = TRUE;
      at = end;
    } else if (*at == '\\') {
      if (quoted && !strchr("\"$`\\\n", at[1])) g_string_append_c(out->text, '\\');
      if (at[1] && at[1] != '\n') g_string_append_c(out->text, at[1]);
      at = shell_skip(reader, at);
    } else {
      at = add_expansion(out, at, quoted);
    }
  }
  reader_leave(reader);
}

const char *shell_expand_whole(Shell *shell, const char *word) {
  Fields out = {.shell = shell, .text = g_string_new(NULL)};
  add_word(&out, word);
  return text_keep(shell->reader, g_string_free(out.text, FALSE));
}

// a{b,c}d is abd acd. Returns whether the word has such braces.
static gboolean expand_braces(Shell *shell, const char *word, Words *fields) {
  Reader *reader = shell->reader;
  const char *open = word;
  while (*open && *open != '{') open = shell_skip(reader, open);
  Words *choices = list_new(reader);
  const char *at = open;
  while (*at && *at != '}') {
    const char *start = ++at;
    while (*at && !strchr(",}", *at)) at = shell_skip(reader, at);
    list_add(reader, choices, text_part(reader, start, at - start));
  }
  gboolean range = choices->len == 1 && strstr(choices->pdata[0], "..");
  if (!*at || (choices->len < 2 && !range)) return FALSE;
  EACH (const char, choice, choices)
    shell_expand(shell,
                 text_printf(reader, "%.*s%s%s", (int)(open - word), word,
                             range || strchr(choice, '{') ? UNKNOWN : choice, at + 1),
                 fields);
  return TRUE;
}

void shell_expand(Shell *shell, const char *word, Words *fields) {
  if (!reader_enter(shell->reader)) return;
  if (!strchr(word, '{') || !expand_braces(shell, word, fields)) {
    g_autoptr(GString) text = g_string_new(NULL);
    Fields out = {.shell = shell, .fields = fields, .text = text};
    add_word(&out, word);
    end_field(&out);
  }
  reader_leave(shell->reader);
}
