#include "ops/source/view.h"

// A longer gap gets a #line. Short ones get blank lines, which are also safe in a macro's
// arguments.
#define MAX_BLANK_LINES 60

View *view_new(Unit *unit) {
  View *view = g_new(View, 1);
  *view = (View){unit, g_new0(guint8, unit->tokens->len + 1),
                 g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  return view;
}

void view_free(View *view) {
  g_free(view->dropped);
  g_hash_table_unref(view->before);
  g_free(view);
}

void view_drop(View *view, int from, int to) {
  const Tokens *tokens = view->unit->tokens;
  gboolean keep_directives = !(tokens_at(tokens, from)->flags & TOKEN_DIRECTIVE);
  for (int i = MAX(from, 0); i < MIN(to, (int)tokens->len); i++) {
    if (keep_directives && (tokens_at(tokens, i)->flags & TOKEN_HASH) &&
        !(tokens_is(tokens, i + 1, "pragma") && tokens_in(tokens, i + 2, "unroll omp nv_*"))) {
      i = tokens_directive_end(tokens, i) - 1;
      continue;
    }
    view->dropped[i] = TRUE;
    g_hash_table_remove(view->before, GINT_TO_POINTER(i));
  }
}

void view_insert(View *view, int at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  const char *earlier = g_hash_table_lookup(view->before, GINT_TO_POINTER(at));
  g_hash_table_insert(view->before, GINT_TO_POINTER(at),
                      g_strconcat(earlier ? earlier : "", " ", text, NULL));
}

void view_replace(View *view, int at, const char *text) {
  view_insert(view, at, "%s", text);
  view->dropped[at] = TRUE;
}

void view_drop_includes(View *view, const char *words) {
  const Tokens *tokens = view->unit->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    if (!(tokens_at(tokens, i)->flags & TOKEN_HASH) || !tokens_is(tokens, i + 1, "include"))
      continue;
    const char *spelled = tokens_at(tokens, i + 2)->text;
    g_autofree char *name = g_strndup(spelled + !!*spelled, MAX(strlen(spelled), 2) - 2);
    if (!words || words_have(words, name)) view_drop(view, i, tokens_directive_end(tokens, i));
  }
}

typedef struct {
  GString *out;
  const char *file;  // NULL where the compiler's idea of the line is not known
  guint32 line;
} Cursor;

static void end_line(Cursor *cursor) {
  if (!cursor->out->len || cursor->out->str[cursor->out->len - 1] == '\n') return;
  g_string_append_c(cursor->out, '\n');
  cursor->line++;
}

static void move_to(Cursor *cursor, const Token *token) {
  if (token->flags & TOKEN_HASH) end_line(cursor);
  if (cursor->file && cursor->file == token->file && token->line >= cursor->line &&
      token->line - cursor->line <= MAX_BLANK_LINES) {
    for (; cursor->line < token->line; cursor->line++) g_string_append_c(cursor->out, '\n');
    return;
  }
  end_line(cursor);
  g_string_append_printf(cursor->out, "#line %u \"", token->line);
  for (const char *c = token->file; *c; c++) {
    if ((guchar)*c < ' ' || strchr("\"\\", *c))
      g_string_append_printf(cursor->out, "\\%03o", *c);
    else
      g_string_append_c(cursor->out, *c);
  }
  g_string_append(cursor->out, "\"\n");
  *cursor = (Cursor){cursor->out, token->file, token->line};
}

void view_render(const View *view, GString *out) {
  const Tokens *tokens = view->unit->tokens;
  Cursor cursor = {out};
  int directive = TOKEN_NONE;
  for (int i = 0; i < (int)tokens->len; i++) {
    const Token *token = tokens_at(tokens, i);
    gboolean continues = (token->flags & (TOKEN_DIRECTIVE | TOKEN_HASH)) == TOKEN_DIRECTIVE;
    if (directive != TOKEN_NONE && !continues) {
      end_line(&cursor);
      // A #line in the branch that ends here may have been skipped.
      if (tokens_in(tokens, directive + 1, "elif else endif line")) cursor.file = NULL;
      directive = TOKEN_NONE;
    }
    const char *before = g_hash_table_lookup(view->before, GINT_TO_POINTER(i));
    if (view->dropped[i] && !before) continue;
    if (!continues) move_to(&cursor, token);
    if (token->flags & TOKEN_HASH) directive = i;
    if (before) g_string_append_printf(out, "%s ", before);
    if (view->dropped[i]) continue;
    if (token->flags & TOKEN_SPACED) g_string_append_c(out, ' ');
    g_string_append(out, token->text);
    for (const char *c = token->text; token->kind == TOKEN_LITERAL && *c; c++)
      cursor.line += *c == '\n';
  }
  end_line(&cursor);
}
