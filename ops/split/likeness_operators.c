// A template finds an operator that is declared after it only by argument-dependent lookup (ADL).
// nvcc lets it find any, and NVRTC then takes a built-in operator without a word. A library's
// templates come before all of the user's operators.
#include "base/pattern.h"
#include "ops/split/likeness.h"

// CUDA's types in the global namespace. A vector converts to no type that has built-in operators.
#define VECTOR_TYPES \
  "^(u?(char|short|int|long|longlong)|float|double)[1-4]$|^cu(Float|Double)?Complex$"
#define OTHER_GLOBAL_TYPES "dim3 half half2 __half __half2 __nv_* nv_bfloat16 nv_bfloat162"
#define SCALAR_WORDS "bool char short int long float double signed unsigned"
#define PARAMETER_WORDS "const volatile struct class union enum typename typedef"

typedef struct {
  const Syntax *syntax;
  GHashTable *homes;     // "a::S::T" -> the namespace in which ADL looks for that type: "a::"
  GHashTable *declared;  // every name that the user has declared so far
  gboolean converts;     // whether the user has declared a conversion function so far
} Types;

static gboolean is_cuda_vector(const Types *types, int at) {
  const char *name = syntax_text(types->syntax, at);
  return !g_hash_table_contains(types->declared, name) && pattern_found(VECTOR_TYPES, name);
}

static int skip_words(const Types *types, int at) {
  const Tokens *tokens = types->syntax->tokens;
  while (tokens_in(tokens, at, PARAMETER_WORDS)) at++;
  // ::int2, as a bridge spells it
  return tokens_is(tokens, at, "::") && is_cuda_vector(types, at + 1) ? at + 1 : at;
}

// The namespace of the type that starts at `at` in `decl`, or NULL where that is not sure.
static const char *find_home(const Types *types, const Decl *decl, int at) {
  const Syntax *syntax = types->syntax;
  const Tokens *tokens = syntax->tokens;
  at = skip_words(types, at);
  if (!tokens_is_name(tokens, at) || reach_is_template_parameter(syntax, decl, at)) return NULL;
  int last = at;
  while (tokens_is(tokens, last + 1, "::")) last += 2;
  // Box<T>::type
  if (tokens_is(tokens, last + 1, "<") &&
      tokens_is(tokens, tokens_partner(tokens, last + 1) + 1, "::"))
    return NULL;
  // float2,   __half
  if (last == at && !g_hash_table_contains(types->declared, syntax_text(syntax, at)))
    return is_cuda_vector(types, at) || tokens_in(tokens, at, OTHER_GLOBAL_TYPES) ? "" : NULL;
  // Vec<T>,   Outer::Mode,   own::Vec
  g_autoptr(GString) name = g_string_new(NULL);
  for (int i = at; i <= last; i++) g_string_append(name, syntax_text(syntax, i));
  g_autofree char *path = decl_path(syntax, decl);
  g_autofree char *inner = g_strconcat(path, name->str, NULL);
  const char *home = g_hash_table_lookup(types->homes, inner);
  return home || last == at ? home : g_hash_table_lookup(types->homes, name->str);
}

// The namespace of the type that `decl` names, or NULL.
static char *spell_home(const Types *types, const Decl *decl) {
  // struct S;   typedef struct { ... } S;
  if (decl->kind == DECL_CLASS || decl->kind == DECL_ENUM) {
    while (decl_is_member(decl)) decl = decl->parent;
    return decl->name.qualifier == TOKEN_NONE ? decl_path(types->syntax, decl) : NULL;
  }
  if (decl->kind != DECL_ALIAS || decl_is_member(decl)) return NULL;
  // typedef Vec<float> V;   using V = Vec<float>;
  int type = decl->specifiers & SPEC_TYPEDEF ? decl->from : decl_name(decl)->to + 1;
  return g_strdup(find_home(types, decl, type));
}

static void add_names(Types *types, const Decl *decl) {
  types->converts |= decl->special && decl_is_operator(types->syntax, decl);
  g_autofree char *home = spell_home(types, decl);
  g_autofree char *path = home ? decl_path(types->syntax, decl) : NULL;
  g_autoptr(GArray) names = decl_names(decl);
  for (guint i = 0; i < names->len; i++) {
    const char *name = syntax_text(types->syntax, g_array_index(names, int, i));
    if (!decl_is_member(decl) || home) g_hash_table_add(types->declared, (char *)name);
    if (home) g_hash_table_insert(types->homes, g_strconcat(path, name, NULL), g_strdup(home));
  }
}

// For the parameter `T` at `at`: S in `template <class T, enable_if_t<is_same_v<T, S>, int> = 0>`.
// For any other it is `at`.
static int find_required_type(const Syntax *syntax, const Decl *decl, int at) {
  const Tokens *tokens = syntax->tokens;
  for (int i = decl->from; i < decl_name(decl)->from; i++) {
    if (!tokens_is(tokens, i, "enable_if_t") || !tokens_is(tokens, i + 1, "<")) continue;
    int same = tokens_is(tokens, i + 2, "std") ? i + 4 : i + 2;
    int end = same + (tokens_is(tokens, same, "is_same") ? 8 : 6);
    if (tokens_in(tokens, same, "is_same is_same_v") && tokens_is(tokens, same + 5, ">") &&
        tokens_is(tokens, same + 2, syntax_text(syntax, at)) && tokens_in(tokens, end, ", >"))
      return same + 4;
  }
  return at;
}

// Whether ADL finds the operator, or else a template that misses it is an error.
static gboolean is_harmless(const Types *types, const Reach *reach, const Decl *decl) {
  const Syntax *syntax = types->syntax;
  // using other::operator+;
  if (decl->kind != DECL_FUNCTION) return FALSE;
  g_autofree char *own = decl_path(syntax, decl);
  int open = decl_declarator(decl, 0)->parameters;
  int close = syntax->partners[open];
  gboolean vectors = TRUE;
  gboolean at_home = FALSE;
  gboolean abroad = FALSE;
  for (int i = open + 1; i < close; i = tokens_next_comma(syntax->tokens, i, close, TRUE) + 1) {
    int type = find_required_type(syntax, decl, skip_words(types, i));
    const char *home = find_home(types, decl, type);
    at_home |= home && g_str_equal(home, own);
    abroad |= home && !g_str_equal(home, own) && !is_cuda_vector(types, type);
    vectors &= is_cuda_vector(types, type) || tokens_in(syntax->tokens, type, SCALAR_WORDS);
  }
  // Both operands may be of the other namespace's type, which may convert to a number.
  if (at_home) return !abroad || !types->converts;
  // Only a trait forgives a missing operator for vectors, or asks about one for the host.
  return (vectors || !reach_runs_on_device(decl)) && !reach->has_traits;
}

// Whether the view has a template, a generic lambda, or a library that may have either.
static gboolean may_have_templates(const Syntax *syntax, const Reach *reach) {
  const GArray *directives = syntax->program->directives;
  for (guint i = 0; i < directives->len; i++) {
    const Directive *directive = &g_array_index(directives, Directive, i);
    // Every program gets <assert.h>, which is C.
    if (directive->kind == DIRECTIVE_INCLUDE && !g_str_equal(directive->name, "assert.h"))
      return TRUE;
  }
  return g_hash_table_contains(reach->mentions, "template") ||
         g_hash_table_contains(reach->mentions, "auto") ||
         g_hash_table_contains(reach->mentions, "std");
}

// Whether `decl` gives its namespace an operator that an expression may choose over a built-in one.
static gboolean declares_operator(const Syntax *syntax, const Reach *reach, const Decl *decl) {
  const Name *name = decl_name(decl);
  const Token *symbol = tokens_at(syntax->tokens, name->last + 1);
  return decl_is_operator(syntax, decl) && !decl_is_member(decl) &&
         reach->forms[decl->number] < FORM_WITHHELD && !(symbol->flags & TOKEN_FOREIGN) &&
         (decl->kind == DECL_USING || name->qualifier == TOKEN_NONE) &&
         symbol->kind != TOKEN_LITERAL && !words_have("new delete", symbol->text);
}

gboolean likeness_check_operators(const Syntax *syntax, const Reach *reach, GError **error) {
  if (!may_have_templates(syntax, reach)) return TRUE;
  g_autoptr(GHashTable) homes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GHashTable) declared = g_hash_table_new(g_str_hash, g_str_equal);
  Types types = {.syntax = syntax, .homes = homes, .declared = declared};
  EACH (const Decl, decl, syntax->all) {
    if (declares_operator(syntax, reach, decl) && !is_harmless(&types, reach, decl)) {
      return program_refuse(syntax->program, decl_name(decl)->last,
                            "an operator outside the namespaces of its operands' types", error);
    }
    add_names(&types, decl);
  }
  return TRUE;
}
