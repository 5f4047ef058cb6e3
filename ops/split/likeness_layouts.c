// Attributes and bit-fields that NVRTC lays out otherwise than nvcc.
#include "ops/split/layout.h"
#include "ops/split/likeness.h"

// The attributes that mean to NVRTC what they mean to nvcc, or change no value. NVRTC passes over
// others, such as vector_size and no_unique_address, though they change a type's layout.
#define ALIKE_ATTRIBUTES                                                                       \
  "always_inline noinline forceinline gnu_inline flatten artificial hot cold used unused "     \
  "maybe_unused deprecated "                                                                   \
  "noreturn nodiscard warn_unused_result fallthrough likely unlikely const pure nothrow leaf " \
  "malloc nonnull returns_nonnull format visibility may_alias launch_bounds cluster_dims "     \
  "block_size maxnreg local_maxnreg grid_constant nv_* no_sanitize* optimize"

static gboolean has_bit_field(const Decl *decl) {
  EACH (const Decl, member, decl->members) {
    for (guint i = 0; i < member->declarators->len; i++)
      if (decl_declarator(member, i)->bit_field) return TRUE;
    if (has_bit_field(member)) return TRUE;
  }
  return FALSE;
}

// NVRTC packs a class only in some cases, so the host must have reported its layout. That does not
// show where bit-fields are, and attributes.c places only those of a class that is packed whole.
static gboolean is_layout_checked(const Decl *decl) {
  if (!decl_is_field(decl)) return layout_is_reported(decl);
  return layout_is_reported(decl->parent) && !has_bit_field(decl->parent);
}

// __attribute__((aligned(n))), which is what __align__(n) stands for. NVRTC reads it as nvcc does
// on a variable or a typedef, and attributes.c respells it on a class or a field.
static gboolean is_plain_alignment(const Syntax *syntax, const Decl *decl, int at) {
  const Tokens *tokens = syntax->tokens;
  return tokens_is(tokens, at - 3, "__attribute__") && tokens_is(tokens, at + 1, "(") &&
         tokens_is(tokens, syntax->partners[at + 1] + 1, ")") && decl->kind != DECL_ENUM &&
         !decl_has_unparsed_class_at(syntax, decl, at);
}

// The width of the #pragma pack that holds at the token, or 0.
static int pack_width(const Syntax *syntax, int at) {
  const GArray *directives = syntax->program->directives;
  guint64 stack = 0;  // five bits for each pushed width, the present one lowest
  for (guint i = 0; i < directives->len; i++) {
    const Directive *pragma = &g_array_index(directives, Directive, i);
    if (pragma->before > at) break;
    if (pragma->kind != DIRECTIVE_PRAGMA || !g_str_equal(pragma->name, "pack")) continue;
    const char *width = strpbrk(pragma->text, G_CSET_DIGITS);
    if (strstr(pragma->text, "push"))
      stack = stack << 5 | (stack & 31);
    else if (strstr(pragma->text, "pop"))
      stack >>= 5;
    else
      stack &= ~(guint64)31;
    if (width) stack = (stack & ~(guint64)31) | (g_ascii_strtoull(width, NULL, 10) & 31);
  }
  return (int)(stack & 31);
}

static gboolean is_alike(const Syntax *syntax, const Decl *decl, int at) {
  const char *text = syntax_text(syntax, at);
  gboolean wrapped = g_str_has_prefix(text, "__") && strlen(text) > 4;
  g_autofree char *name = wrapped ? g_strndup(text + 2, strlen(text) - 4) : g_strdup(text);
  // nvcc's device code lets a field's alignment win over the pragma. Its host code and NVRTC do
  // not.
  if (g_str_equal(name, "aligned") && pack_width(syntax, at)) return FALSE;
  if (g_str_equal(name, "aligned") && is_plain_alignment(syntax, decl, at)) return TRUE;
  return words_have(ALIKE_ATTRIBUTES, name) ||
         (words_have("packed aligned", name) && is_layout_checked(decl));
}

// The list in __attribute__((...)) or [[...]], whose inner bracket is at `open`.
static gboolean check_attributes(const Syntax *syntax, const Decl *decl, int open, GError **error) {
  const Tokens *tokens = syntax->tokens;
  int close = syntax->partners[open];
  for (int i = open + 1; i < close; i = tokens_next_comma(tokens, i, close, FALSE) + 1) {
    int name = tokens_is(tokens, i + 1, "::") ? i + 2 : i;
    if (!tokens_is_name(tokens, name) || is_alike(syntax, decl, name)) continue;
    g_autofree char *what = g_strdup_printf("the attribute %s", syntax_text(syntax, name));
    return program_refuse(syntax->program, name, what, error);
  }
  return TRUE;
}

// Whether code may reach the bit-field: by its name, or by initialising its class.
static gboolean is_reachable(const Syntax *syntax, const Decl *owner, int name) {
  const Tokens *tokens = syntax->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    if (i != name && tokens_is(tokens, i, syntax_text(syntax, name))) return TRUE;
    if (i > owner->close && tokens_is(tokens, i, syntax_text(syntax, owner->name.last)) &&
        (tokens_is(tokens, i + 1, "{") || tokens_in(tokens, i + 2, "{ = [")))
      return TRUE;
  }
  return FALSE;
}

// nvcc promotes the value of `bits.n++` to int, and NVRTC does not.
static int find_used_step(const Syntax *syntax, int name) {
  const Tokens *tokens = syntax->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    if (!tokens_is(tokens, i, syntax_text(syntax, name))) continue;
    int after = i + 1;
    while (tokens_is(tokens, after, ")")) after++;
    if (!tokens_in(tokens, after, "++ --")) continue;
    // As a whole statement or index, its type does not matter.
    int before = tokens_expression_start(tokens, after - 1) - 1;
    if (!tokens_in(tokens, before, "; { } ) else [") || !tokens_in(tokens, after + 1, "; ] )"))
      return i;
  }
  return TOKEN_NONE;
}

static gboolean may_be_zero(const Syntax *syntax, int width) {
  return !g_ascii_strtoull(syntax_text(syntax, width), NULL, 0) ||
         !tokens_in(syntax->tokens, width + 1, ", ;");
}

static gboolean is_packed(const Syntax *syntax, const Decl *field) {
  const Decl *owner = field->parent;
  return pack_width(syntax, field->from) ||
         tokens_find(syntax->tokens, owner->from, owner->to, "packed __packed__") != TOKEN_NONE;
}

// Under a #pragma pack wider than 1, nvcc lets a bit-field cross the end of its unit and NVRTC does
// not. A class's fingerprint shows that only if the size changes.
static gboolean check_bit_fields(const Syntax *syntax, const Decl *field, GError **error) {
  for (guint i = 0; i < field->declarators->len; i++) {
    int name = decl_declarator(field, i)->name.last;
    if (!decl_declarator(field, i)->bit_field) continue;
    int colon = tokens_find(syntax->tokens, decl_declarator(field, i)->name.from, field->to, ":");
    if (name == TOKEN_NONE && may_be_zero(syntax, colon + 1) && is_packed(syntax, field))
      return program_refuse(syntax->program, colon, "a packed bit-field of no width", error);
    if (name == TOKEN_NONE) continue;
    if (pack_width(syntax, name) > 1 &&
        (!layout_is_reported(field->parent) || is_reachable(syntax, field->parent, name)))
      return program_refuse(syntax->program, name, "a bit-field under #pragma pack", error);
  }
  return TRUE;
}

// `unsigned n : 4;` in any class, local ones too, but not `for (int n : all)` or `struct n : Base
// {`.
static gboolean declares_bit_field(const Syntax *syntax, int at) {
  const Tokens *tokens = syntax->tokens;
  if (!tokens_is(tokens, at + 1, ":") || !tokens_is_name(tokens, at) ||
      !(tokens_is_name(tokens, at - 1) || tokens_in(tokens, at - 1, ", >")) ||
      tokens_in(tokens, at - 1, "case struct class enum"))
    return FALSE;
  int end = at;
  while (end < (int)tokens->len && !tokens_in(tokens, end, "; ) ] }"))
    end = MAX(end, syntax->partners[end]) + 1;
  return tokens_is(tokens, end, ";");
}

static gboolean is_in_view(const Syntax *syntax, const Reach *reach, int at) {
  const Decl *decl = syntax_decl_at(syntax, at);
  return decl && !decl_is_scope(decl) && reach_keeps_token(reach, decl, at);
}

gboolean likeness_check_layouts(const Syntax *syntax, const Reach *reach, GError **error) {
  const Tokens *tokens = syntax->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    gboolean bits = declares_bit_field(syntax, i);
    int step = bits && is_in_view(syntax, reach, i) ? find_used_step(syntax, i) : TOKEN_NONE;
    if (step != TOKEN_NONE)
      return program_refuse(syntax->program, step, "the value of ++ or -- after a bit-field",
                            error);
    int list = TOKEN_NONE;
    if (tokens_is(tokens, i + 2, "(") && tokens_in(tokens, i, "__attribute__ __attribute"))
      list = i + 2;
    if (tokens_is(tokens, i, "[") && tokens_is(tokens, i + 1, "[")) list = i + 1;
    if (list != TOKEN_NONE && is_in_view(syntax, reach, i) &&
        !check_attributes(syntax, syntax_decl_at(syntax, i), list, error))
      return FALSE;
  }
  EACH (const Decl, decl, syntax->all) {
    if (decl_is_field(decl) && reach->forms[decl->number] == FORM_WHOLE &&
        !check_bit_fields(syntax, decl, error))
      return FALSE;
  }
  return TRUE;
}
