#include "ops/split/likeness.h"

#include "ops/split/layout.h"

// Whether the device view has the token at `index`, which is in `decl` and none of its members.
static gboolean stays(const Reach *reach, const Decl *decl, int index) {
  Form form = reach->forms[decl->number];
  return form == FORM_WHOLE ||
         (form == FORM_DECLARED && (decl->tail == TOKEN_NONE || index < decl->tail));
}

// The device view has nothing of a system header that it does not know.
static gboolean check_header(const Syntax *syntax, const Libraries *libraries, const Reach *reach,
                             const Directive *include, GError **error) {
  const Decl *decl = syntax_decl_at(syntax, include->before);
  if (include->has_code && decl && !decl_is_scope(decl) && decl->from < include->before &&
      stays(reach, decl, include->before)) {
    return fault_set(error, FAULT_WANTS_NVCC, NULL,
                     "%s:%u: a system header that is included inside a declaration", include->file,
                     include->line);
  }
  EACH (const char, function,
        libraries->is_known_header(include->name) ? NULL : include->functions) {
    if (!g_hash_table_contains(reach->mentions, function) || g_str_has_prefix(function, "__"))
      continue;
    return fault_set(error, FAULT_WANTS_NVCC, NULL, "%s:%u: the device function %s of <%s>",
                     include->file, include->line, function, include->name);
  }
  return TRUE;
}

// The attributes that mean to NVRTC what they mean to nvcc, or change no value. NVRTC passes over
// others, such as vector_size and no_unique_address, though they change a type's layout.
#define ALIKE_ATTRIBUTES                                                                       \
  "always_inline noinline forceinline gnu_inline flatten artificial hot cold used unused "     \
  "maybe_unused deprecated "                                                                   \
  "noreturn nodiscard warn_unused_result fallthrough likely unlikely const pure nothrow leaf " \
  "malloc nonnull returns_nonnull format visibility may_alias launch_bounds cluster_dims "     \
  "block_size maxnreg local_maxnreg grid_constant nv_* no_sanitize* optimize"

// Each of these has another value under NVRTC, or in a view.
static const struct {
  const char *names, *what;
} kUnlike[] = {
    {"__builtin_LINE __builtin_FILE __builtin_FUNCTION __builtin_COLUMN",
     "a built-in that gives a place in the source"},
    {"__PRETTY_FUNCTION__", "__PRETTY_FUNCTION__"},
    {"__underlying_type", "__underlying_type"},
};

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

// Whether the token is in the head, the body or the trailing attributes of a class that is defined
// inside `decl` and was not parsed: a local one, or `using V = struct { ... };`.
static gboolean is_in_unparsed_class(const Syntax *syntax, const Decl *decl, int at) {
  const Tokens *tokens = syntax->tokens;
  for (int key = decl->from; key < at; key++) {
    if (!tokens_in(tokens, key, "struct class union enum") || key == decl->key) continue;
    int end = key + 1;
    while (end < decl->to && !tokens_in(tokens, end, "{ ; , = > )"))
      end = MAX(end, syntax->partners[end]) + 1;
    if (!tokens_is(tokens, end, "{") || end == decl->open) continue;
    for (end = syntax->partners[end] + 1;
         tokens_in(tokens, end, "__attribute*") && tokens_is(tokens, end + 1, "(");)
      end = syntax->partners[end + 1] + 1;
    if (at < end) return TRUE;
  }
  return FALSE;
}

// __attribute__((aligned(n))), which is what __align__(n) stands for. NVRTC reads it as nvcc does
// on a variable or a typedef, and attributes.c respells it on a class or a field.
static gboolean is_plain_alignment(const Syntax *syntax, const Decl *decl, int at) {
  const Tokens *tokens = syntax->tokens;
  return tokens_is(tokens, at - 3, "__attribute__") && tokens_is(tokens, at + 1, "(") &&
         tokens_is(tokens, syntax->partners[at + 1] + 1, ")") && decl->kind != DECL_ENUM &&
         !is_in_unparsed_class(syntax, decl, at);
}

// Whether a #pragma pack holds at the token.
static gboolean is_under_pack(const Syntax *syntax, int at) {
  const GArray *directives = syntax->program->directives;
  guint64 stack = 0;  // a bit for each pushed state, the present one lowest
  for (guint i = 0; i < directives->len; i++) {
    const Directive *pragma = &g_array_index(directives, Directive, i);
    if (pragma->before > at) break;
    if (pragma->kind != DIRECTIVE_PRAGMA || !g_str_equal(pragma->name, "pack")) continue;
    gboolean sets = strpbrk(pragma->text, G_CSET_DIGITS) != NULL;
    if (strstr(pragma->text, "push"))
      stack = stack << 1 | (stack & 1);
    else if (strstr(pragma->text, "pop"))
      stack >>= 1;
    else
      stack &= ~(guint64)1;
    stack |= sets;
  }
  return (stack & 1) != 0;
}

static gboolean is_alike(const Syntax *syntax, const Decl *decl, int at) {
  const char *text = syntax_text(syntax, at);
  gboolean wrapped = g_str_has_prefix(text, "__") && strlen(text) > 4;
  g_autofree char *name = wrapped ? g_strndup(text + 2, strlen(text) - 4) : g_strdup(text);
  // nvcc's device code lets a field's alignment win over the pragma. Its host code and NVRTC do
  // not.
  if (g_str_equal(name, "aligned") && is_under_pack(syntax, at)) return FALSE;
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

// NVRTC reads its source as Latin-1. The bytes of a plain string come through that unchanged.
// A string is wide if one that it is joined to is.
static gboolean is_wide_beyond_ascii(const Tokens *tokens, int at) {
  if (g_str_is_ascii(tokens_at(tokens, at)->text)) return FALSE;
  while (tokens_at(tokens, at - 1)->kind == TOKEN_LITERAL) at--;
  for (; tokens_at(tokens, at)->kind == TOKEN_LITERAL; at++)
    if (strchr("LuU'", *tokens_at(tokens, at)->text)) return TRUE;
  return FALSE;
}

// NVRTC has its own reading of a code point, and lacks GNU's escape for ESC.
static gboolean has_unlike_escape(const char *text) {
  for (const char *c = text; (c = strchr(c, '\\')) && c[1]; c += 2)
    if (strchr("uUeE", c[1])) return TRUE;
  return FALSE;
}

// NVRTC spells the name of a constructor, an operator or a lambda in its own way.
static gboolean is_unlike_function_name(const Syntax *syntax, const Libraries *libraries,
                                        const Decl *decl, int at) {
  if (!tokens_in(syntax->tokens, at, "__func__ __FUNCTION__")) return FALSE;
  if (decl->tail == TOKEN_NONE || decl->special || decl_is_operator(syntax, decl) ||
      is_in_unparsed_class(syntax, decl, at) ||
      tokens_in(syntax->tokens, decl_name(decl)->last, libraries->renamed_functions))
    return TRUE;
  for (int i = decl->tail; i < at; i++)
    if (tokens_is(syntax->tokens, i, "]") && tokens_in(syntax->tokens, i + 1, "( { mutable __*"))
      return TRUE;
  return FALSE;
}

static gboolean check_tokens(const Syntax *syntax, const Libraries *libraries, const Reach *reach,
                             GError **error) {
  const Tokens *tokens = syntax->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    char first = syntax_text(syntax, i)[0];
    gboolean literal = tokens_at(tokens, i)->kind == TOKEN_LITERAL;
    const Decl *decl = literal || first == '_' || first == '[' ? syntax_decl_at(syntax, i) : NULL;
    if (!decl || decl_is_scope(decl) || !stays(reach, decl, i)) continue;
    if (tokens_is(tokens, i, "__assert_fail") && tokens_is(tokens, i + 1, "("))
      i = syntax->partners[i + 1];  // only the text of its message differs
    if (literal && is_wide_beyond_ascii(tokens, i))
      return program_refuse(syntax->program, i, "a literal beyond ASCII", error);
    if (literal && has_unlike_escape(syntax_text(syntax, i)))
      return program_refuse(syntax->program, i, "a literal with \\u or \\e", error);
    if (is_unlike_function_name(syntax, libraries, decl, i))
      return program_refuse(syntax->program, i, "__func__ in such a function", error);
    int list = TOKEN_NONE;
    if (tokens_in(tokens, i, "__attribute__ __attribute") && tokens_is(tokens, i + 2, "("))
      list = i + 2;
    if (tokens_is(tokens, i, "[") && tokens_is(tokens, i + 1, "[")) list = i + 1;
    if (list != TOKEN_NONE && !check_attributes(syntax, decl, list, error)) return FALSE;
    for (size_t row = 0; row < G_N_ELEMENTS(kUnlike); row++) {
      if (tokens_in(tokens, i, kUnlike[row].names))
        return program_refuse(syntax->program, i, kUnlike[row].what, error);
    }
  }
  return TRUE;
}

// What a trait may ask about, since NVRTC has the same overloads as nvcc.
#define ALIKE_CALLS                                                                           \
  "declval move forward swap decltype sizeof alignof noexcept operator void bool char short " \
  "int long float double signed unsigned size_t true_type false_type"
#define ALIKE_MATHS                                                                         \
  "abs fabs min max fmin fmax pow sqrt rsqrt cbrt exp exp2 expm1 log log2 log10 log1p sin " \
  "cos tan asin acos atan atan2 sinh cosh tanh erf erfc floor ceil round trunc fmod hypot " \
  "fma isnan isinf isfinite signbit get begin end"
#define STREAMS "ostream istream iostream basic_ostream stringstream ostringstream istringstream"

static GHashTable *collect_names(const Syntax *syntax) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Decl, decl, syntax->all) {
    g_autoptr(GArray) own = decl_names(decl);
    for (guint i = 0; decl->kind != DECL_USING && i < own->len; i++)
      g_hash_table_add(names, (char *)syntax_text(syntax, g_array_index(own, int, i)));
    for (guint i = 0; i < decl->template_parameters->len; i++) {
      int name = g_array_index(decl->template_parameters, Declarator, i).name.last;
      g_hash_table_add(names, (char *)syntax_text(syntax, name));
    }
  }
  return names;
}

// Whether the name at `at` is that of one of the function's parameters.
static gboolean is_parameter(const Syntax *syntax, const Decl *decl, int at) {
  int open = decl->kind == DECL_FUNCTION ? decl_declarator(decl, 0)->parameters : TOKEN_NONE;
  for (int i = open + 1; open != TOKEN_NONE && i < syntax->partners[open]; i++) {
    if (tokens_is(syntax->tokens, i, syntax_text(syntax, at)) &&
        tokens_in(syntax->tokens, i + 1, ", ) ="))
      return TRUE;
  }
  return FALSE;
}

// The first name in the operand at `open` for which the device's libraries may answer otherwise.
static int find_library_question(const Syntax *syntax, const Decl *decl, GHashTable *own,
                                 int open) {
  const Tokens *tokens = syntax->tokens;
  gboolean exact = tokens_is(tokens, open - 1, "noexcept");
  for (int i = open + 1; i < syntax->partners[open]; i++) {
    if (tokens_in(tokens, i, STREAMS)) return i;
    if (!tokens_is_name(tokens, i) || !tokens_is(tokens, i + 1, "(") ||
        tokens_in(tokens, i - 1, ". ->") || tokens_in(tokens, i, ALIKE_CALLS))
      continue;
    gboolean known =
        g_hash_table_contains(own, syntax_text(syntax, i)) || is_parameter(syntax, decl, i);
    if (!known && (exact || !tokens_in(tokens, i, ALIKE_MATHS))) return i;
  }
  return TOKEN_NONE;
}

// In a template's signature, a function that the device lacks is no error, and only chooses another
// overload or specialisation. Anywhere, noexcept(f()) depends on how a stand-in declares f.
static gboolean check_questions(const Syntax *syntax, const Reach *reach, GError **error) {
  const Tokens *tokens = syntax->tokens;
  g_autoptr(GHashTable) own = collect_names(syntax);
  for (int i = 0; i < (int)tokens->len; i++) {
    if (!tokens_is(tokens, i + 1, "(") || !tokens_in(tokens, i, "decltype sizeof noexcept") ||
        (tokens_at(tokens, i)->flags & TOKEN_FOREIGN))
      continue;
    const Decl *decl = syntax_decl_at(syntax, i);
    if (!decl || !stays(reach, decl, i)) continue;
    gboolean signature =
        decl->template_parameters->len && (decl->tail == TOKEN_NONE || i < decl->tail);
    gboolean unasked = decl_is_operator(syntax, decl) && !reach_runs_on_device(decl);
    // nvcc gives void and functions a size, as g++ does.
    if (signature && tokens_is(tokens, i, "sizeof") && tokens_is(tokens, i - 2, "decltype") &&
        tokens_is(tokens, i + 3, ")"))
      return program_refuse(syntax->program, i, "a trait that asks whether a type has a size",
                            error);
    if (unasked || !(signature || tokens_is(tokens, i, "noexcept"))) continue;
    int name = find_library_question(syntax, decl, own, i + 1);
    if (name == TOKEN_NONE) continue;
    g_autofree char *what =
        g_strdup_printf("a trait that asks about %s", syntax_text(syntax, name));
    return program_refuse(syntax->program, name, what, error);
  }
  return TRUE;
}

// Under `using namespace std`, nvcc may prefer a function there to the user's own of that name.
static gboolean check_rivals(const Syntax *syntax, const Libraries *libraries, const Reach *reach,
                             GError **error) {
  gboolean opened = FALSE;
  EACH (const Decl, decl, syntax->all) {
    for (int i = decl->from; !decl->members->len && i < decl->to; i++)
      opened |= tokens_is(syntax->tokens, i, "std") && tokens_is(syntax->tokens, i + 1, ";");
  }
  EACH (const Decl, decl, opened ? syntax->all : NULL) {
    int name = decl_name(decl)->last;
    if (decl->kind != DECL_FUNCTION || decl_is_member(decl) || !reach_runs_on_device(decl) ||
        !reach_mentions(reach, syntax, decl) ||
        !tokens_in(syntax->tokens, name, libraries->absent_std_functions))
      continue;
    g_autofree char *what = g_strdup_printf("a rival of std::%s", syntax_text(syntax, name));
    return program_refuse(syntax->program, name, what, error);
  }
  return TRUE;
}

gboolean likeness_check(const Syntax *syntax, const Libraries *libraries, const Reach *reach,
                        GError **error) {
  if (syntax->unread_from != TOKEN_NONE) {
    return program_refuse(syntax->program, syntax->unread_at,
                          "a declaration that opkiln cannot read", error);
  }
  const GArray *directives = syntax->program->directives;
  for (guint i = 0; i < directives->len; i++) {
    const Directive *directive = &g_array_index(directives, Directive, i);
    if (directive->kind == DIRECTIVE_INCLUDE &&
        !check_header(syntax, libraries, reach, directive, error))
      return FALSE;
  }
  return check_tokens(syntax, libraries, reach, error) && check_questions(syntax, reach, error) &&
         check_rivals(syntax, libraries, reach, error);
}
