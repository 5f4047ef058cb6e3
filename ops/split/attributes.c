#include "ops/split/attributes.h"

static gboolean is_attribute(const Syntax *syntax, int at) {
  return tokens_is(syntax->tokens, at, "__attribute__") && tokens_is(syntax->tokens, at + 1, "(");
}

static int after_attribute(const Syntax *syntax, int at) { return syntax->partners[at + 1] + 1; }

// The `(` before N where the attribute at `at` is just __attribute__((aligned(N))), or TOKEN_NONE.
static int find_alignment(const Syntax *syntax, int at) {
  gboolean aligned = tokens_in(syntax->tokens, at + 3, "aligned __aligned__") &&
                     tokens_is(syntax->tokens, at + 4, "(");
  return aligned && syntax->partners[at + 4] + 3 == after_attribute(syntax, at) ? at + 4
                                                                                : TOKEN_NONE;
}

// `const Box<T>` in `mutable const Box<T> __attribute__((unused)) box[2];`.
static char *spell_field_type(const Syntax *syntax, const Decl *field) {
  const Declarator *declarator = decl_declarator(field, 0);
  if (declarator->indirect) return g_strdup("void *");
  GString *text = g_string_new(NULL);
  for (int i = field->from; i < declarator->name.from; i++) {
    if (is_attribute(syntax, i)) {
      i = after_attribute(syntax, i) - 1;
    } else if (!tokens_is(syntax->tokens, i, "mutable")) {
      g_string_append_printf(text, "%s%s",
                             tokens_at(syntax->tokens, i)->flags & TOKEN_SPACED ? " " : "",
                             syntax_text(syntax, i));
    }
  }
  return g_string_free(text, FALSE);
}

// Under g++, aligned(N) never lowers a field's alignment.
static void respell_field(View *view, const Decl *field) {
  const Syntax *syntax = view->syntax;
  for (int i = field->from; i < field->to; i++) {
    int open = is_attribute(syntax, i) ? find_alignment(syntax, i) : TOKEN_NONE;
    if (open == TOKEN_NONE) continue;
    g_autofree char *type = spell_field_type(syntax, field);
    view_append(view, open, "::opkiln::at_least(alignof(%s),", type);
    view_prepend(view, syntax->partners[open], ")");
  }
}

// Under #pragma pack, NVRTC obeys a field's alignas and not its aligned(N).
static void respell_packed_field(View *view, const Decl *field) {
  const Syntax *syntax = view->syntax;
  for (int i = field->from; field->declarators->len == 1 && i < field->to; i++) {
    int open = is_attribute(syntax, i) ? find_alignment(syntax, i) : TOKEN_NONE;
    if (open == TOKEN_NONE) continue;
    g_autofree char *value = tokens_spell(syntax->tokens, open, syntax->partners[open] + 1);
    view_drop(view, i, after_attribute(syntax, i));
    view_prepend(view, field->from, "alignas%s", value);
  }
}

// NVRTC passes over an attribute after the `}`. It refuses an alignas that lowers the alignment,
// where it would obey such an aligned(N).
static gboolean respell_own(View *view, int from, int key) {
  const Syntax *syntax = view->syntax;
  gboolean packed = FALSE;
  for (int at = from; is_attribute(syntax, at); at = after_attribute(syntax, at)) {
    int end = after_attribute(syntax, at);
    int open = find_alignment(syntax, at);
    g_autofree char *text = open == TOKEN_NONE
                                ? tokens_spell(syntax->tokens, at, end)
                                : tokens_spell(syntax->tokens, open, syntax->partners[open] + 1);
    packed |= tokens_find(syntax->tokens, at, end, "packed __packed__") != TOKEN_NONE;
    view_drop(view, at, end);
    view_append(view, key, "%s%s", open == TOKEN_NONE ? "" : "alignas", text);
  }
  return packed;
}

void attributes_respell(View *view, const Decl *decl) {
  gboolean packed = respell_own(view, decl->key + 1, decl->key);
  packed |= respell_own(view, decl->close + 1, decl->key);
  gboolean bits = FALSE;
  EACH (const Decl, member, decl->members) {
    if (!decl_is_field(member) || member->kind != DECL_VARIABLE) continue;
    if (!packed) respell_field(view, member);
    for (guint i = 0; i < member->declarators->len; i++)
      bits |= decl_declarator(member, i)->bit_field;
  }
  // NVRTC's `packed` leaves bit-fields where they were, and its #pragma pack does not.
  if (!packed || !bits) return;
  EACH (const Decl, member, decl->members)
    if (decl_is_field(member) && member->kind == DECL_VARIABLE) respell_packed_field(view, member);
  view_prepend(view, decl->from, "_Pragma(\"pack(push, 1)\")");
  view_append(view, decl->to - 1, "_Pragma(\"pack(pop)\")");
}
