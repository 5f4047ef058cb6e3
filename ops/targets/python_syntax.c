// Python's tokens.
#include "ops/targets/python.h"

// `at` is at the opening quote. Returns the place after the closing one.
static const char *read_string(const char *at, gboolean raw, GString *text) {
  size_t quotes = at[1] == *at && at[2] == *at ? 3 : 1;
  const char *c = at + quotes;
  for (; *c && strncmp(c, at, quotes) != 0; c++) {
    if (*c == '\n' && quotes == 1) return c;
    if (*c != '\\' || !c[1]) {
      g_string_append_c(text, *c);
      continue;
    }
    c++;
    if (raw || !strchr("\n\\'\"nt", *c)) g_string_append_c(text, '\\');
    if (raw || *c != '\n')
      g_string_append_c(text, raw ? *c : *c == 'n' ? '\n' : *c == 't' ? '\t' : *c);
  }
  return *c ? c + quotes : c;
}

static const char *read_token(Reader *reader, const char *at, PyToken *token) {
  size_t prefix = strspn(at, "rRbBuUfF");
  if (prefix <= 2 && at[prefix] && strchr("'\"", at[prefix])) {
    GString *text = g_string_new(NULL);
    const char *end = read_string(at + prefix, strcspn(at, "rR'\"") < prefix, text);
    token->kind = strcspn(at, "fF'\"") < prefix ? 'f' : 's';
    token->text = text_keep(reader, g_string_free(text, FALSE));
    return end;
  }
  const char *end = at;
  gboolean number = g_ascii_isdigit(*at);
  while (g_ascii_isalnum(*end) || *end == '_' || (number && *end == '.')) end++;
  token->kind = end == at ? 'o' : number ? '0' : 'w';
  if (end == at) {
    gboolean pair = (at[1] == '=' && strchr("=!<>+-*/%|&", *at)) || g_str_has_prefix(at, "**");
    end += 1 + pair;
  }
  token->text = text_part(reader, at, end - at);
  return end;
}

static PyToken *add_token(Reader *reader, PyCode *code, int line, int indent) {
  PyToken *token = READER_NEW(reader, PyToken);
  *token = (PyToken){
      .kind = 'n', .text = "", .line = line, .indent = indent, .partner = code->tokens->len};
  g_ptr_array_add(code->tokens, token);
  return token;
}

PyCode *python_parse(Reader *reader, const char *path, const char *text) {
  PyCode *code = READER_NEW(reader, PyCode);
  *code = (PyCode){.path = path, .tokens = list_new(reader)};
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  int line = 1;
  int indent = -1;  // -1 between statements
  const char *line_start = text;
  for (const char *at = text; *at && reader_spend(reader, 0);) {
    const char *end = at + 1;
    if (*at == '#') {
      end = at + strcspn(at, "\n");
    } else if (*at == '\\' && at[1] == '\n') {
      end++;
    } else if (*at == '\n' || *at == ';') {
      if (!open->len && indent >= 0) add_token(reader, code, line, indent);
      if (!open->len && *at == '\n') indent = -1;
      line_start = end;
    } else if (!strchr(BLANKS, *at)) {
      if (indent < 0) indent = (int)(at - line_start);
      PyToken *token = add_token(reader, code, line, indent);
      end = read_token(reader, at, token);
      if (token->kind == 'o' && strchr("([{", *at)) g_ptr_array_add(open, token);
      if (token->kind == 'o' && strchr(")]}", *at) && open->len)
        ((PyToken *)g_ptr_array_remove_index(open, open->len - 1))->partner = token->partner;
    }
    for (; at < end; at++) line += *at == '\n';
  }
  add_token(reader, code, line, 0);
  return code;
}

gboolean python_is(const Python *python, guint at, const char *words) {
  const PyToken *token = python_token(python, at);
  if (token->kind != 'o' && token->kind != 'w') return FALSE;
  size_t length = strlen(token->text);
  for (const char *hit = words; (hit = strstr(hit, token->text)); hit++)
    if ((hit == words || hit[-1] == ' ') && (!hit[length] || hit[length] == ' ')) return TRUE;
  return FALSE;
}

guint python_find(Python *python, guint from, guint to, const char *words) {
  guint at = from;
  guint passed = 0;
  for (; at < to && !python_is(python, at, words); passed++)
    at = MAX(at, python_token(python, at)->partner) + 1;
  return reader_spend(python->reader, passed / 4) ? MIN(at, to) : to;
}
