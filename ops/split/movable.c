#include "ops/split/movable.h"

#include <stdlib.h>

#define LINE_OBSERVERS                                                                        \
  "__builtin_LINE __builtin_COLUMN __builtin_source_location source_location SourceLocation " \
  "__builtin_is_constant_evaluated is_constant_evaluated"
// A statement with one of these outside parentheses may want a constant, or make one.
#define CONSTANT_WORDS \
  "const constexpr constinit static thread_local static_assert enum using typedef asm __asm*"
// What the standard library can make of a string and a number while compiling.
#define CONSTEXPR_CALLS "string_view basic_string_view pair make_pair tuple make_tuple"
#define DIGITS 10  // of each of the view's line numbers

gboolean movable_is_possible(const View *view) {
  const Syntax *syntax = view->syntax;
  if (syntax->unread_from != TOKEN_NONE || view_has(view, LINE_OBSERVERS, TOKEN_NONE)) return FALSE;
  EACH (const Decl, decl, syntax->all) {
    if ((decl->spaces & SPEC_GLOBAL) && decl->open != TOKEN_NONE &&
        !(tokens_at(syntax->tokens, decl->from)->flags & TOKEN_FOREIGN))
      return TRUE;
  }
  return FALSE;
}

// The value of a plain decimal literal of type int; else 0.
static int number_at(const Tokens *tokens, int at) {
  const char *text = tokens_at(tokens, at)->text;
  size_t digits = strspn(text, G_CSET_DIGITS);
  return text[digits] || digits >= DIGITS || *text == '0' ? 0 : (int)strtol(text, NULL, 10);
}

static gboolean is_string(const Tokens *tokens, int at) {
  return *tokens_at(tokens, at)->text == '"';
}

static gboolean is_file_name(const Tokens *tokens, int at) {
  if (!is_string(tokens, at)) return FALSE;
  g_autofree char *text = g_strcompress(tokens_at(tokens, at)->text);
  g_autofree char *quoted = g_strconcat("\"", tokens_at(tokens, at)->file, "\"", NULL);
  return g_str_equal(text, quoted);
}

// A wrong guess costs only time: the table holds any number as well as it holds a line's.
static gboolean looks_like_line(const Tokens *tokens, int at) {
  int number = number_at(tokens, at);
  if (!number) return FALSE;
  if (tokens_is(tokens, at + 1, ",") && is_file_name(tokens, at + 2)) return TRUE;  // 7, "op.cu"
  if (!tokens_in(tokens, at - 1, ", <<") || !is_string(tokens, at - 2)) return FALSE;
  return number == (int)tokens_at(tokens, at)->line ||  // "in line ", 7
         is_file_name(tokens, at - 2) ||                // "op.cu", 7
         is_file_name(tokens, at - 4);                  // "op.cu" << ":" << 7
}

// What is known of a place in a function's body.
typedef struct {
  char bracket;       // the innermost one around it
  gboolean constant;  // whether the expression there may have to be a constant
} Context;

typedef struct {
  View *view;
  const char *symbol;
  GArray *table;
  GHashTable *constexprs;  // the names of the file's constexpr functions and constructors
} Replacer;

static gboolean is_whole_argument(const Tokens *tokens, int at, const Context *context) {
  if (tokens_is(tokens, at - 1, "<<")) return tokens_in(tokens, at + 1, "<< ; )");
  return context->bracket == '(' && tokens_in(tokens, at - 1, "( ,") &&
         tokens_in(tokens, at + 1, ", )");
}

static void replace_literal(const Replacer *replacer, int at) {
  View *view = replacer->view;
  int number = number_at(view->syntax->tokens, at);
  view->dropped[at] = TRUE;
  view_prepend(view, at, "(+::%s[%u])", replacer->symbol, replacer->table->len);  // a prvalue
  g_array_append_val(replacer->table, number);
}

// Whether the bracket at `open` may belong to a call that is evaluated while compiling.
static gboolean opens_constant(const Replacer *replacer, int open) {
  const Syntax *syntax = replacer->view->syntax;
  if (tokens_is(syntax->tokens, open, "[")) return TRUE;
  int name = tokens_before_arguments(syntax->tokens, open - 1);
  return tokens_in(syntax->tokens, name,
                   "constexpr noexcept alignas decltype sizeof __attribute__ "
                   "__builtin_constant_p " CONSTEXPR_CALLS) ||
         g_hash_table_contains(replacer->constexprs, syntax_text(syntax, name));
}

// Whether the bracket at `open` starts statements, and not an initialiser.
static gboolean opens_block(const Tokens *tokens, int open) {
  return tokens_is(tokens, open, "{") &&
         tokens_in(tokens, open - 1, ") ] ; } : do else try mutable");
}

static void replace_in_body(const Replacer *replacer, const Decl *function) {
  const Tokens *tokens = replacer->view->syntax->tokens;
  const Context statement = {.bracket = '{'};
  g_autoptr(GArray) outer = g_array_new(FALSE, FALSE, sizeof(Context));
  Context context = statement;
  for (int i = function->open + 1; i < function->close; i++) {
    if (opens_block(tokens, i)) {
      g_array_append_vals(outer, context.bracket == '{' ? &statement : &context, 1);
      context = statement;
    } else if (tokens_in(tokens, i, "( [ {")) {
      g_array_append_val(outer, context);
      context.bracket = *tokens_at(tokens, i)->text;
      context.constant |= opens_constant(replacer, i);
    } else if (tokens_in(tokens, i, ") ] }") && outer->len) {
      context = g_array_index(outer, Context, outer->len - 1);
      g_array_set_size(outer, outer->len - 1);
    } else if (tokens_is(tokens, i, ";") && context.bracket == '{') {
      context = statement;
    } else if (context.bracket == '{' && tokens_in(tokens, i, CONSTANT_WORDS)) {
      context.constant = TRUE;
    } else if (!context.constant && !replacer->view->dropped[i] && looks_like_line(tokens, i) &&
               is_whole_argument(tokens, i, &context)) {
      replace_literal(replacer, i);
    }
  }
}

void movable_replace_literals(View *view, const char *symbol, GArray *table) {
  const Syntax *syntax = view->syntax;
  g_autoptr(GHashTable) constexprs = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind == DECL_FUNCTION && (decl->specifiers & SPEC_CONSTEXPR))
      g_hash_table_add(constexprs, (char *)syntax_text(syntax, decl_name(decl)->last));
  }
  Replacer replacer = {.view = view, .symbol = symbol, .table = table, .constexprs = constexprs};
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind == DECL_FUNCTION && decl->open != TOKEN_NONE && !view->dropped[decl->open] &&
        !(decl->specifiers & SPEC_CONSTEXPR) &&
        !(tokens_at(syntax->tokens, decl->open)->flags & TOKEN_FOREIGN))
      replace_in_body(&replacer, decl);
  }
}

// The table's entry for the line number that starts at `text`, or NULL.
static const int *entry_at(const char *text, const GArray *table) {
  if (strspn(text, G_CSET_DIGITS) != DIGITS) return NULL;
  gint64 entry = g_ascii_strtoll(text, NULL, 10) - MOVABLE_FIRST_LINE;
  return entry >= 0 && entry < table->len ? &g_array_index(table, int, entry) : NULL;
}

char *movable_restore(const char *messages, const GArray *table) {
  GString *out = g_string_new(NULL);
  for (const char *at = messages; *at;) {
    size_t length = g_ascii_isdigit(*at) ? strspn(at, G_CSET_DIGITS) : strcspn(at, G_CSET_DIGITS);
    const int *line = entry_at(at, table);
    int width = g_str_has_prefix(at + length, " |") ? DIGITS : 0;  // the margin of a quoted line
    if (line)
      g_string_append_printf(out, "%*d", width, *line);
    else
      g_string_append_len(out, at, (gssize)length);
    at += length;
  }
  return g_string_free(out, FALSE);
}

gboolean movable_is_spelled_in(const char *bytes, size_t size, const GArray *table) {
  for (const char *at = bytes; (at = memchr(at, ':', size - (at - bytes)));)
    if (entry_at(++at, table)) return TRUE;
  return FALSE;
}
