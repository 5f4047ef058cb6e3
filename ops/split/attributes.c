#include "ops/split/attributes.h"

#include "ops/split/layout.h"

#define ALIGNED "aligned __aligned__"
#define PACKED "packed __packed__"

static gboolean is_attribute(const Syntax *syntax, int at) {
  return tokens_is(syntax->tokens, at, "__attribute__") && tokens_is(syntax->tokens, at + 1, "(");
}

static int after_attribute(const Syntax *syntax, int at) { return syntax->partners[at + 1] + 1; }

// The `(` before N where the attribute at `at` is just __attribute__((aligned(N))), or TOKEN_NONE.
static int find_alignment(const Syntax *syntax, int at) {
  gboolean aligned =
      tokens_in(syntax->tokens, at + 3, ALIGNED) && tokens_is(syntax->tokens, at + 4, "(");
  return aligned && syntax->partners[at + 4] + 3 == after_attribute(syntax, at) ? at + 4
                                                                                : TOKEN_NONE;
}

// Whether the token is in the run of __attribute__((...)) that starts at `from`.
static gboolean is_in_run(const Syntax *syntax, int from, int at) {
  int end = from;
  while (is_attribute(syntax, end)) end = after_attribute(syntax, end);
  return at >= from && at < end;
}

// struct HERE S { ... } HERE;
static gboolean is_on_class(const Syntax *syntax, const Decl *decl, int at) {
  return decl->kind == DECL_CLASS && decl->open != TOKEN_NONE &&
         (is_in_run(syntax, decl->key + 1, at) || is_in_run(syntax, decl->close + 1, at));
}

// HERE T HERE x[2] HERE;   HERE T *p HERE;
static gboolean is_on_plain_field(const Syntax *syntax, const Decl *field, int attribute) {
  if (field->kind != DECL_VARIABLE || field->declarators->len != 1) return FALSE;
  const Declarator *declarator = decl_declarator(field, 0);
  if (declarator->bit_field) return FALSE;
  int at = field->from;
  while (at < attribute && !tokens_in(syntax->tokens, at, "= {"))
    at = MAX(at, syntax->partners[at]) + 1;
  return at == attribute &&
         (!declarator->indirect || at == field->from || at >= declarator->name.to);
}

// Whether `name` is the `aligned` of a lone __attribute__((aligned(N))), as __align__(N) gives it,
// in a place where it is respelled or needs no respelling.
static gboolean is_plain_alignment(const Syntax *syntax, const Decl *decl, int name) {
  int attribute = name - 3;
  if (!is_attribute(syntax, attribute) || find_alignment(syntax, attribute) == TOKEN_NONE ||
      decl->kind == DECL_ENUM || decl_has_unparsed_class_at(syntax, decl, name))
    return FALSE;
  // struct __align__(16) S { ... };
  if (is_on_class(syntax, decl, name)) {
    int count = 0;
    for (int i = decl->key; i < decl->to; i = i == decl->open ? decl->close : i + 1)
      count += tokens_in(syntax->tokens, i, ALIGNED " alignas");
    return count == 1;
  }
  // struct S { T x __align__(16); };
  if (decl_is_field(decl)) return is_on_plain_field(syntax, decl, attribute);
  // __shared__ T x __align__(16);   typedef struct { ... } T __align__(16);
  if (decl->kind != DECL_CLASS) return TRUE;
  return decl->declarators->len && (name < decl->key || name >= decl_declarator(decl, 0)->name.to);
}

static gboolean has_bit_field(const Decl *decl) {
  EACH (const Decl, member, decl->members) {
    for (guint i = 0; i < member->declarators->len; i++)
      if (decl_declarator(member, i)->bit_field) return TRUE;
    if (has_bit_field(member)) return TRUE;
  }
  return FALSE;
}

// Whether a #pragma pack around the class would also reach a nested class, a local one or a lambda.
static gboolean may_define_types(const Syntax *syntax, const Decl *decl) {
  const Tokens *tokens = syntax->tokens;
  for (int i = decl->open; i < decl->to; i++) {
    gboolean subscripted = (tokens_is_name(tokens, i - 1) && !tokens_is(tokens, i - 1, "return")) ||
                           tokens_is(tokens, i - 1, "]");
    if (tokens_in(tokens, i, "struct class union") || (tokens_is(tokens, i, "[") && !subscripted))
      return TRUE;
  }
  return FALSE;
}

gboolean attributes_are_alike(const Syntax *syntax, const Decl *decl, int name) {
  if (is_plain_alignment(syntax, decl, name)) return TRUE;
  const Decl *owner = decl->kind == DECL_VARIABLE && decl_is_field(decl) ? decl->parent : decl;
  if (!layout_has_offsets(syntax, owner) || decl_has_unparsed_class_at(syntax, decl, name))
    return FALSE;
  // The fingerprint shows all but where bit-fields are. Those are placed only for
  // struct __attribute__((packed)) S { unsigned a : 3; };
  return !has_bit_field(owner) ||
         (is_on_class(syntax, decl, name) && tokens_in(syntax->tokens, name, PACKED) &&
          !may_define_types(syntax, decl));
}

gboolean attributes_need_report(const Syntax *syntax, const Decl *decl) {
  for (int i = decl->from; layout_is_reported(decl) && i < decl->to; i++) {
    if (!tokens_in(syntax->tokens, i, PACKED " " ALIGNED) ||
        !tokens_in(syntax->tokens, i - 1, "( , ::"))
      continue;
    const Decl *inner = syntax_decl_at(syntax, i);
    if ((inner == decl || decl_is_field(inner)) && !is_plain_alignment(syntax, inner, i))
      return TRUE;
  }
  return FALSE;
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
    if (open == TOKEN_NONE || !is_on_plain_field(syntax, field, i)) continue;
    g_autofree char *type = spell_field_type(syntax, field);
    view_append(view, open, "::opkiln::at_least(alignof(%s),", type);
    view_prepend(view, syntax->partners[open], ")");
  }
}

// Under #pragma pack, NVRTC obeys a field's alignas and not its aligned(N).
static void respell_packed_field(View *view, const Decl *field) {
  const Syntax *syntax = view->syntax;
  for (int i = field->from; i < field->to; i++) {
    int open = is_attribute(syntax, i) ? find_alignment(syntax, i) : TOKEN_NONE;
    if (open == TOKEN_NONE || !is_on_plain_field(syntax, field, i)) continue;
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
    packed |= tokens_find(syntax->tokens, at, end, PACKED) != TOKEN_NONE;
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
