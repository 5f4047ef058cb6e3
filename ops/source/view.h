// A set of edits to a unit's tokens, and the text that results. Line numbers are kept.
#pragma once

#include "ops/source/unit.h"

typedef struct {
  Unit *unit;
  guint8 *dropped;
  GHashTable *before;  // token index -> text that goes before it
} View;

View *view_new(Unit *unit);
void view_free(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_free)

// Drops [from, to), with what was inserted there. Preprocessor lines inside a run of code stay.
void view_drop(View *view, int from, int to);
// Puts text before a token, after what is there already.
void view_insert(View *view, int at, const char *format, ...) G_GNUC_PRINTF(3, 4);
void view_replace(View *view, int at, const char *text);
// Drops each #include of a header in `words`.
void view_drop_includes(View *view, const char *words);
// Appends the edited text.
void view_render(const View *view, GString *out);
