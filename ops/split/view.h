// A set of edits to a program's tokens, and the text that results.
#pragma once

#include "ops/split/libraries.h"
#include "ops/split/syntax.h"

typedef enum { SIDE_HOST, SIDE_DEVICE } Side;

typedef struct {
  const Syntax *syntax;
  guint8 *dropped;     // for each token
  GHashTable *before;  // token index -> text that goes before it
  GHashTable *after;   // likewise
  GPtrArray *endings;  // see view_end_with
} View;

View *view_new(const Syntax *syntax);
void view_free(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_free)

// Drops [from, to), with what was inserted there.
void view_drop(View *view, int from, int to);
// Drops [from, to), and puts text in its place.
void view_replace(View *view, int from, int to, const char *format, ...) G_GNUC_PRINTF(4, 5);
// Puts text before or after a token, following what is there already.
void view_prepend(View *view, int at, const char *format, ...) G_GNUC_PRINTF(3, 4);
void view_append(View *view, int at, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Puts a line after all of the program. Messages about it point at the token at `at`.
void view_end_with(View *view, int at, const char *text);
// Puts a declaration that nothing can use in the place of `decl`. Its names still hide outer ones,
// and a class still has the same kind of constructors and virtual functions.
void view_withhold(View *view, const Decl *decl);
// Whether the user's own code that stays has one of `words`, other than at `except`.
gboolean view_has(const View *view, const char *words, int except);

// Appends the edited text. With `lines` NULL it has #line directives. Otherwise it has none, so
// that it stays the same when code moves, and `lines` gets the first token of each line, or
// TOKEN_NONE.
void view_render(const View *view, Side side, const Libraries *libraries, GString *out,
                 GArray *lines);
// Appends the host's text with a numbering of its own, and to `table` the true number of each line.
// See movable.h.
void view_render_movable(const View *view, const Libraries *libraries, GString *out, GArray *table);
