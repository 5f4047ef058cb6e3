// Attributes and bit-fields that NVRTC lays out otherwise than nvcc.
#include "base/pattern.h"
#include "ops/split/attributes.h"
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

// The forms of the pragma that apply_pack reads.
#define PLAIN_PACK "pack *\\( *(push|pop|(push *, *)?([01248]|16))? *\\) *$"

typedef struct {
  const Syntax *syntax;
  const Reach *reach;
  guint8 *widths;           // for each token: the width of the #pragma pack that holds there, or 0
  GHashTable *counts;       // name -> how often the program spells it
  GHashTable *initialised;  // name -> its last token in `S{`, `S s{`, `S s =` or `S s[`
  GHashTable *bit_fields;   // the names of those in the view
} Layouts;

// `stack` has five bits for each pushed width, the present one lowest.
static guint64 apply_pack(guint64 stack, const char *pragma) {
  if (strstr(pragma, "push"))  // pack(push),   pack(push, 4)
    stack = stack << 5 | (stack & 31);
  else if (strstr(pragma, "pop"))  // pack(pop)
    stack >>= 5;
  else  // pack(),   pack(4)
    stack &= ~(guint64)31;
  const char *width = strpbrk(pragma, G_CSET_DIGITS);
  return width ? (stack & ~(guint64)31) | (g_ascii_strtoull(width, NULL, 10) & 31) : stack;
}

static guint8 *find_pack_widths(const Syntax *syntax) {
  const GArray *directives = syntax->program->directives;
  guint8 *widths = g_new0(guint8, syntax->tokens->len + 1);
  guint64 stack = 0;
  guint next = 0;
  for (int at = 0; at < (int)syntax->tokens->len; at++) {
    for (; next < directives->len; next++) {
      const Directive *pragma = &g_array_index(directives, Directive, next);
      if (pragma->before > at) break;
      if (pragma->kind == DIRECTIVE_PRAGMA && g_str_equal(pragma->name, "pack"))
        stack = apply_pack(stack, pragma->text);
    }
    widths[at] = stack & 31;
  }
  return widths;
}

static gboolean is_alike(const Layouts *layouts, const Decl *decl, int at) {
  const Syntax *syntax = layouts->syntax;
  const char *text = syntax_text(syntax, at);
  gboolean wrapped = g_str_has_prefix(text, "__") && strlen(text) > 4;
  g_autofree char *name = wrapped ? g_strndup(text + 2, strlen(text) - 4) : g_strdup(text);
  // nvcc's device code lets a field's alignment win over the pragma. Its host code and NVRTC do
  // not.
  if (g_str_equal(name, "aligned") && layouts->widths[at]) return FALSE;
  // NVRTC passes over [[gnu::noinline]], and may then fuse a multiplication and an addition.
  if (g_str_equal(name, "noinline") && tokens_is(syntax->tokens, at - 1, "::"))
    return !reach_runs_on_device(decl);
  if (words_have("packed aligned", name)) return attributes_are_alike(syntax, decl, at);
  return words_have(ALIKE_ATTRIBUTES, name);
}

// The list in __attribute__((...)) or [[...]], whose inner bracket is at `open`.
static gboolean check_attributes(const Layouts *layouts, const Decl *decl, int open,
                                 GError **error) {
  const Syntax *syntax = layouts->syntax;
  const Tokens *tokens = syntax->tokens;
  int close = syntax->partners[open];
  for (int i = open + 1; i < close; i = tokens_next_comma(tokens, i, close, FALSE) + 1) {
    int name = tokens_is(tokens, i + 1, "::") ? i + 2 : i;  // gnu::packed
    if (!tokens_is_name(tokens, name) || is_alike(layouts, decl, name)) continue;
    g_autofree char *what = g_strdup_printf("the attribute %s", syntax_text(syntax, name));
    return program_refuse(syntax->program, name, what, error);
  }
  return TRUE;
}

// Whether code may reach the bit-field: by its name, or by initialising its class.
static gboolean is_reachable(const Layouts *layouts, const Decl *owner, int name) {
  const char *field = syntax_text(layouts->syntax, name);
  const char *type = syntax_text(layouts->syntax, owner->name.last);
  return GPOINTER_TO_INT(g_hash_table_lookup(layouts->counts, field)) > 1 ||
         GPOINTER_TO_INT(g_hash_table_lookup(layouts->initialised, type)) > owner->close;
}

// nvcc promotes the value of `bits.n++` to int, and NVRTC does not.
static gboolean is_used_step(const Tokens *tokens, int name) {
  int after = name + 1;
  while (tokens_is(tokens, after, ")")) after++;
  if (!tokens_in(tokens, after, "++ --")) return FALSE;
  // As a whole statement or index, its type does not matter.
  int before = tokens_expression_start(tokens, after - 1) - 1;
  return !tokens_in(tokens, before, "; { } ) else [") || !tokens_in(tokens, after + 1, "; ] )");
}

static gboolean may_be_zero(const Syntax *syntax, int width) {
  return !g_ascii_strtoull(syntax_text(syntax, width), NULL, 0) ||
         !tokens_in(syntax->tokens, width + 1, ", ;");
}

// Under a #pragma pack wider than 1, nvcc lets a bit-field cross the end of its unit and NVRTC does
// not. A class's fingerprint shows that only if the size changes.
static gboolean check_bit_fields(const Layouts *layouts, const Decl *field, gboolean packed,
                                 GError **error) {
  const Syntax *syntax = layouts->syntax;
  for (guint i = 0; i < field->declarators->len; i++) {
    int name = decl_declarator(field, i)->name.last;
    if (!decl_declarator(field, i)->bit_field) continue;
    int colon = tokens_find(syntax->tokens, decl_declarator(field, i)->name.from, field->to, ":");
    if (name == TOKEN_NONE && may_be_zero(syntax, colon + 1) && (packed || layouts->widths[colon]))
      return program_refuse(syntax->program, colon, "a packed bit-field of no width", error);
    if (name == TOKEN_NONE) continue;
    if (layouts->widths[name] > 1 &&
        (!layout_is_reported(field->parent) || is_reachable(layouts, field->parent, name)))
      return program_refuse(syntax->program, name, "a bit-field under #pragma pack", error);
  }
  return TRUE;
}

// `unsigned n : 4;` in any class, local ones too, but not `for (int n : all)` or `struct n : Base
// {`.
static gboolean declares_bit_field(const Syntax *syntax, int at) {
  const Tokens *tokens = syntax->tokens;
  if (!tokens_is(tokens, at + 1, ":") || !tokens_is_name(tokens, at) ||
      !(tokens_is_name(tokens, at - 1) || tokens_in(tokens, at - 1, ", > ) ]")) ||
      tokens_in(tokens, at - 1, "case struct class enum"))
    return FALSE;
  int end = at;
  while (end < (int)tokens->len && !tokens_in(tokens, end, "; ) ] }"))
    end = MAX(end, syntax->partners[end]) + 1;
  return tokens_is(tokens, end, ";");
}

static void read_names(Layouts *layouts) {
  const Syntax *syntax = layouts->syntax;
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    if (!tokens_is_name(syntax->tokens, i)) continue;
    char *name = (char *)syntax_text(syntax, i);
    if (declares_bit_field(syntax, i) && reach_decl_at(layouts->reach, syntax, i))
      g_hash_table_add(layouts->bit_fields, name);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(layouts->counts, name));
    g_hash_table_insert(layouts->counts, name, GINT_TO_POINTER(count + 1));
    if (tokens_is(syntax->tokens, i + 1, "{") || tokens_in(syntax->tokens, i + 2, "{ = ["))
      g_hash_table_insert(layouts->initialised, name, GINT_TO_POINTER(i));
  }
}

// The parser knows the forms that declares_bit_field does not, and `auto &[n] = bits` gives a
// bit-field another name.
static void add_other_bit_field_names(Layouts *layouts) {
  const Syntax *syntax = layouts->syntax;
  EACH (const Decl, decl, syntax->all) {
    for (guint i = 0; i < decl->declarators->len; i++) {
      int name = decl_declarator(decl, i)->name.last;
      if (decl_declarator(decl, i)->bit_field && name != TOKEN_NONE &&
          reach_decl_at(layouts->reach, syntax, name))
        g_hash_table_add(layouts->bit_fields, (char *)syntax_text(syntax, name));
    }
  }
  if (!g_hash_table_size(layouts->bit_fields)) return;
  for (int open = 0; open < (int)syntax->tokens->len; open++) {
    if (!tokens_is(syntax->tokens, open, "[") ||
        !tokens_in(syntax->tokens, open - 1, "auto & && volatile"))
      continue;
    for (int i = open + 1; i < syntax->partners[open]; i++)
      if (tokens_is_name(syntax->tokens, i))
        g_hash_table_add(layouts->bit_fields, (char *)syntax_text(syntax, i));
  }
}

// A local class is not parsed, so any `:` in one may give a width.
static gboolean is_packed_local_colon(const Layouts *layouts, int at) {
  const Syntax *syntax = layouts->syntax;
  return layouts->widths[at] && tokens_is(syntax->tokens, at, ":") &&
         reach_decl_at(layouts->reach, syntax, at) &&
         decl_has_unparsed_class_at(syntax, syntax_decl_at(syntax, at), at);
}

static gboolean check_token(const Layouts *layouts, int at, GError **error) {
  const Syntax *syntax = layouts->syntax;
  const Tokens *tokens = syntax->tokens;
  // bits.n++ - 1
  if (g_hash_table_contains(layouts->bit_fields, syntax_text(syntax, at)) &&
      is_used_step(tokens, at))
    return program_refuse(syntax->program, at, "the value of ++ or -- after a bit-field", error);
  if (is_packed_local_colon(layouts, at))
    return program_refuse(syntax->program, at, "a local class under #pragma pack", error);
  int list = TOKEN_NONE;
  // __attribute__((packed))
  if (tokens_is(tokens, at + 2, "(") && tokens_in(tokens, at, "__attribute__ __attribute"))
    list = at + 2;
  // [[gnu::packed]]
  if (tokens_is(tokens, at, "[") && tokens_is(tokens, at + 1, "[")) list = at + 1;
  if (list == TOKEN_NONE || !reach_decl_at(layouts->reach, syntax, at)) return TRUE;
  return check_attributes(layouts, syntax_decl_at(syntax, at), list, error);
}

static gboolean check_fields(const Layouts *layouts, const Decl *decl, GError **error) {
  gboolean packed =
      tokens_find(layouts->syntax->tokens, decl->from, decl->to, "packed __packed__") != TOKEN_NONE;
  EACH (const Decl, member, decl->members) {
    if (!decl_is_field(member) || layouts->reach->forms[member->number] != FORM_WHOLE) continue;
    if (!check_bit_fields(layouts, member, packed, error)) return FALSE;
  }
  return TRUE;
}

// typedef float Wide __attribute__((aligned(16)));
// nvcc keeps the alignment in k<Wide>, where the kernel's symbol says k<float>.
static gboolean check_aligned_alias(const Syntax *syntax, const Decl *decl, GError **error) {
  const Tokens *tokens = syntax->tokens;
  if (decl->kind != DECL_ALIAS && !(decl->specifiers & SPEC_TYPEDEF)) return TRUE;
  int from = decl->open == TOKEN_NONE ? decl->from : decl_declarator(decl, 0)->name.from;
  if (tokens_find(tokens, from, decl->to, "aligned __aligned__") == TOKEN_NONE) return TRUE;
  const char *name = syntax_text(syntax, decl_declarator(decl, 0)->name.last);
  for (int i = decl->to; i < (int)tokens->len; i++) {
    if (!tokens_is(tokens, i, name)) continue;
    int before = tokens_expression_start(tokens, i) - 1;
    while (tokens_in(tokens, before, "const volatile typename")) before--;
    if (tokens_in(tokens, before, "< = typedef") ||
        (tokens_is(tokens, before, ",") && tokens_in(tokens, i + 1, ", >")))
      return program_refuse(syntax->program, i,
                            "an aligned typedef as a template argument or in another", error);
  }
  return TRUE;
}

static gboolean check_packs(const Syntax *syntax, GError **error) {
  const GArray *directives = syntax->program->directives;
  for (guint i = 0; i < directives->len; i++) {
    const Directive *pragma = &g_array_index(directives, Directive, i);
    if (pragma->kind == DIRECTIVE_PRAGMA && g_str_equal(pragma->name, "pack") &&
        !pattern_found(PLAIN_PACK, pragma->text))
      return split_refuse(pragma->file, pragma->line, "this form of #pragma pack", error);
  }
  return TRUE;
}

gboolean likeness_check_layouts(const Syntax *syntax, const Reach *reach, GError **error) {
  if (!check_packs(syntax, error)) return FALSE;
  g_autofree guint8 *widths = find_pack_widths(syntax);
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) initialised = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) bit_fields = g_hash_table_new(g_str_hash, g_str_equal);
  Layouts layouts = {.syntax = syntax,
                     .reach = reach,
                     .widths = widths,
                     .counts = counts,
                     .initialised = initialised,
                     .bit_fields = bit_fields};
  read_names(&layouts);
  add_other_bit_field_names(&layouts);
  for (int i = 0; i < (int)syntax->tokens->len; i++)
    if (!check_token(&layouts, i, error)) return FALSE;
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind == DECL_CLASS && !check_fields(&layouts, decl, error)) return FALSE;
    if (decl->declarators->len && !check_aligned_alias(syntax, decl, error)) return FALSE;
  }
  return TRUE;
}
