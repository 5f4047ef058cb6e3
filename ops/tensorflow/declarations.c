#include "ops/tensorflow/declarations.h"

#define TYPE_WORDS                                                                       \
  "void bool char short int long float double signed unsigned auto size_t int8* int16* " \
  "int32* int64* uint8* uint16* uint32* uint64*"
// Words that may come before a name and are not its type.
#define NOT_TYPES                                                                              \
  "return else do new delete throw case goto sizeof not and or xor operator using typedef "    \
  "static inline extern constexpr mutable friend virtual explicit public protected private "   \
  "template define __device__ __host__ __global__ __shared__ __constant__ __forceinline__ if " \
  "ifdef ifndef elif undef defined struct class union enum typename namespace"
#define QUALIFIERS "const volatile __restrict__ __restrict"

int declarations_name_start(const Tokens *tokens, int last) {
  int at = last;
  while (tokens_is(tokens, at - 1, "::")) {
    int before = at - 2;
    if (tokens_is(tokens, before, ">") && tokens_partner(tokens, before) > 0)
      before = tokens_partner(tokens, before) - 1;
    if (!tokens_is_name(tokens, before) || tokens_in(tokens, before, NOT_TYPES " " QUALIFIERS) ||
        tokens_in(tokens, before, TYPE_WORDS) || tokens_is(tokens, before - 1, "define"))
      return at - 1;
    at = before;
  }
  return at;
}

static gboolean starts_in_library(const Tokens *tokens, int start) {
  return tokens_in(tokens, start + tokens_is(tokens, start, "::"), LIBRARY_NAMESPACES " se tf");
}

// Whether a qualified name of a library's, which ends in `name`, starts at `start`.
static gboolean repeats_library_name(const Tokens *tokens, int start, const char *name) {
  int last = start + tokens_is(tokens, start, "::");
  while (tokens_is(tokens, last + 1, "::")) last += 2;
  return starts_in_library(tokens, start) && tokens_is(tokens, last, name);
}

static gboolean is_evidently_type(const Tokens *tokens, int last) {
  const char *text = tokens_at(tokens, last)->text;
  return words_have(TYPE_WORDS, text) || g_str_has_suffix(text, "_t");
}

// In `A * b`, whether A can be told from a factor. `last` is its last name.
static gboolean is_pointed_type(const Tokens *tokens, int last, int name) {
  int before = declarations_name_start(tokens, last) - 1;
  if (is_evidently_type(tokens, last) || before < 0 || tokens_in(tokens, before, "; { }") ||
      (tokens_is_name(tokens, before) && !tokens_in(tokens, before, "return case throw else")))
    return TRUE;
  // void f(Type &name), where a type has a capital and a small letter
  const char *text = tokens_at(tokens, last)->text;
  return tokens_in(tokens, before, "( ,") && g_ascii_isupper(*text) &&
         strpbrk(text, G_CSET_a_2_z) &&
         !(tokens_at(tokens, name - 1)->flags & tokens_at(tokens, name)->flags & TOKEN_SPACED);
}

// The last name of the type that stands before the name at `at`, or TOKEN_NONE.
static int find_type(const Tokens *tokens, int at) {
  int type = at - 1;
  gboolean pointed = FALSE;
  for (; tokens_in(tokens, type, QUALIFIERS " * & && ..."); type--)
    pointed |= !tokens_is_name(tokens, type);
  if ((tokens_at(tokens, type)->flags ^ tokens_at(tokens, at)->flags) & TOKEN_DIRECTIVE)
    return TOKEN_NONE;
  if (tokens_in(tokens, type, "> )")) {  // vector<int> name, decltype(x) name
    int open = tokens_partner(tokens, type);
    gboolean is_type = tokens_is(tokens, type, ")")
                           ? tokens_in(tokens, open - 1, "decltype __typeof* typeof __attribute__")
                           : tokens_find(tokens, open, type, "&& || ?") == TOKEN_NONE;
    return open > 0 && is_type && tokens_is_name(tokens, open - 1) ? open - 1 : TOKEN_NONE;
  }
  if (!tokens_is_name(tokens, type) || tokens_in(tokens, type, NOT_TYPES) ||
      tokens_is(tokens, type - 1, "define"))
    return TOKEN_NONE;
  return !pointed || is_pointed_type(tokens, type, at) ? type : TOKEN_NONE;
}

static gboolean is_in_binding(const Tokens *tokens, int at) {
  while (tokens_is(tokens, at - 1, ",") && tokens_is_name(tokens, at - 2)) at -= 2;
  return tokens_is(tokens, at - 1, "[") && tokens_in(tokens, at - 2, "auto & &&");
}

// Declarations whose name does not follow its type.
static gboolean is_untyped_value(const Declarations *declarations, int at) {
  const Tokens *tokens = declarations->skim->tokens;
  // enum { a, name }
  if (declarations->scopes->of[at]->enumeration && tokens_in(tokens, at - 1, "{ ,")) return TRUE;
  // int a, name;   struct { ... } name;
  if (tokens_in(tokens, at - 1, ", }") && tokens_in(tokens, at + 1, "= ;")) return TRUE;
  if (tokens_is(tokens, at - 1, "[") && tokens_is(tokens, at + 1, "=")) return TRUE;  // [name = 1]
  if (tokens_is(tokens, at - 2, "(") && tokens_is(tokens, at - 1, "*")) return TRUE;  // (*name)()
  return is_in_binding(tokens, at);  // auto [a, name]
}

static gboolean is_in_typedef(const Tokens *tokens, int at) {
  while (at >= 0 && !tokens_in(tokens, at, "; { } typedef")) at--;
  return tokens_is(tokens, at, "typedef");
}

static gboolean read_typed(const Tokens *tokens, Declaration *declaration) {
  int at = declaration->at;
  const char *name = tokens_at(tokens, at)->text;
  int type = find_type(tokens, at);
  if (type == TOKEN_NONE || !tokens_in(tokens, at + 1, "= { ( ; , ) [ : >")) return FALSE;
  declaration->type = type;
  if (is_in_typedef(tokens, at)) {  // typedef int name;
    declaration->kind = DECLARES_ALIAS;
    return !repeats_library_name(tokens, declarations_name_start(tokens, type), name);
  }
  if (!tokens_is(tokens, at + 1, "(")) return TRUE;  // int name = 1;
  declaration->kind = DECLARES_FUNCTION;
  // int name(), but not int count GUARDED_BY(mutex);
  return strpbrk(name, G_CSET_a_2_z) || is_evidently_type(tokens, type);
}

// Fills in the kind and the type. Returns whether the name is declared here.
static gboolean read_declaration(const Declarations *declarations, Declaration *declaration) {
  const Tokens *tokens = declarations->skim->tokens;
  int at = declaration->at;
  const char *name = tokens_at(tokens, at)->text;
  int start = declarations_name_start(tokens, at);
  declaration->kind = DECLARES_ALIAS;
  // namespace name = a;   namespace name {
  if (tokens_is(tokens, start - 1, "namespace")) {
    if (tokens_is(tokens, at + 1, "=")) return !starts_in_library(tokens, at + 2);
    declaration->kind = DECLARES_NAMESPACE;
    return !tokens_is(tokens, start - 2, "using");
  }
  if (tokens_is(tokens, start - 1, "using")) {
    if (start == at)  // using name = type;
      return tokens_is(tokens, at + 1, "=") && !repeats_library_name(tokens, at + 2, name);
    if (tokens_is(tokens, at - 2, name)) return FALSE;  // using Base::Base;
    // using a::name;
    return tokens_is(tokens, at + 1, ";") && start < at - 1 && !starts_in_library(tokens, start);
  }
  // a::name,   a.name
  if (start < at || tokens_in(tokens, at - 1, ". ->")) return FALSE;
  // template <class name>
  if (tokens_in(tokens, at - 1, "class typename") && tokens_in(tokens, at + 1, ", > ="))
    return TRUE;
  // enum class name {,   struct alignas(8) name {
  if (tokens_in(tokens, at - 1, "struct class union enum") ||
      (tokens_in(tokens, at - 5, "struct class") && tokens_is(tokens, at - 1, ")"))) {
    gboolean enumeration = tokens_is(tokens, at - 1, "enum") || tokens_is(tokens, at - 2, "enum");
    declaration->kind = enumeration ? DECLARES_ENUM : DECLARES_CLASS;
    return tokens_in(tokens, at + 1, "{ : ; final");
  }
  declaration->kind = DECLARES_VALUE;
  if (read_typed(tokens, declaration)) return TRUE;
  return declaration->type == TOKEN_NONE && is_untyped_value(declarations, at);
}

// A parameter is seen up to the end of the declaration or statement that its list starts.
static int find_parameter_end(const Declarations *declarations, const Declaration *declaration) {
  const Tokens *tokens = declarations->skim->tokens;
  int at = declaration->at;
  int open = declarations->scopes->parenthesis[at];
  gboolean of_template = tokens_in(tokens, at - 2, "< ,") && tokens_in(tokens, at + 1, ", > =");
  if ((open == TOKEN_NONE && !of_template) || tokens_is(tokens, open + 1, "*")) return TOKEN_NONE;
  if (open != TOKEN_NONE) at = MAX(at, tokens_partner(tokens, open));
  for (; at < (int)tokens->len; at++) {
    if (!tokens_in(tokens, at, "; { } (")) continue;
    gboolean ends = !tokens_is(tokens, at, "(");
    at = MAX(at, tokens_partner(tokens, at));
    if (ends && !tokens_in(tokens, at + 1, "else , {")) break;
  }
  return at + 1;
}

const GPtrArray *declarations_of(Declarations *declarations, const char *name) {
  GPtrArray *found = g_hash_table_lookup(declarations->found, name);
  if (found) return found;
  found = g_ptr_array_new_with_free_func(g_free);
  g_hash_table_insert(declarations->found, g_strdup(name), found);
  const GArray *places = declarations_places(declarations, name);
  for (guint i = 0; i < places->len; i++) {
    int at = g_array_index(places, int, i);
    Declaration declaration = {.at = at, .type = TOKEN_NONE, .end = TOKEN_NONE};
    if (!read_declaration(declarations, &declaration)) continue;
    if (!(tokens_at(declarations->skim->tokens, at)->flags & TOKEN_DIRECTIVE)) {
      declaration.scope = declarations->scopes->of[at];
      declaration.end = find_parameter_end(declarations, &declaration);
    }
    Declaration *kept = g_new(Declaration, 1);
    *kept = declaration;
    g_ptr_array_add(found, kept);
  }
  return found;
}

const GArray *declarations_places(Declarations *declarations, const char *name) {
  static const GArray kNone;
  const GArray *places = g_hash_table_lookup(declarations->places, name);
  return places ? places : &kNone;
}

Declarations *declarations_new(const Skim *skim) {
  Declarations *declarations = g_new(Declarations, 1);
  GDestroyNotify free_array = (GDestroyNotify)g_array_unref;
  *declarations =
      (Declarations){.skim = skim,
                     .scopes = scopes_new(skim->tokens),
                     .places = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_array),
                     .found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                    (GDestroyNotify)g_ptr_array_unref)};
  for (int at = 0; at < (int)skim->tokens->len; at++) {
    const Token *token = tokens_at(skim->tokens, at);
    if (token->kind != TOKEN_NAME || (token->flags & TOKEN_FOREIGN)) continue;
    GArray *places = g_hash_table_lookup(declarations->places, token->text);
    if (!places) {
      places = g_array_new(FALSE, FALSE, sizeof(int));
      g_hash_table_insert(declarations->places, (char *)token->text, places);
    }
    g_array_append_val(places, at);
  }
  return declarations;
}

void declarations_free(Declarations *declarations) {
  scopes_free(declarations->scopes);
  g_hash_table_unref(declarations->places);
  g_hash_table_unref(declarations->found);
  g_free(declarations);
}
