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

// All that is known of one name.
typedef struct {
  GPtrArray *all;         // Declaration, owned
  guint kinds;            // a bit for each DeclarationKind among them
  GPtrArray *distinct;    // see declarations_distinct
  GHashTable *by_path;    // a scope's path -> GPtrArray: the first of each kind, but for parameters
  GPtrArray *parameters;  // those that have an `end`
  GArray *ends;           // int: for each of those, the greatest `end` up to it
  GHashTable *tokens;     // a token's `text` pointer -> 1 + its declarations_find_token
  GHashTable *lines;      // the set of "line file" where it stands
} Name;

static void name_free(void *data) {
  Name *name = data;
  g_ptr_array_unref(name->all);
  g_ptr_array_unref(name->distinct);
  g_hash_table_unref(name->by_path);
  g_ptr_array_unref(name->parameters);
  g_array_unref(name->ends);
  g_hash_table_unref(name->tokens);
  g_hash_table_unref(name->lines);
  g_free(name);
}

static void add_parameter(Name *name, Declaration *declaration) {
  int end = name->ends->len ? g_array_index(name->ends, int, name->ends->len - 1) : 0;
  end = MAX(end, declaration->end);
  g_array_append_val(name->ends, end);
  g_ptr_array_add(name->parameters, declaration);
}

static void add_to_scope(Name *name, Declaration *declaration) {
  GPtrArray *peers = lists_at(name->by_path, declaration->scope->path);
  EACH (const Declaration, peer, peers)
    if (peer->kind == declaration->kind && peer->scope->kind == declaration->scope->kind) return;
  g_ptr_array_add(peers, declaration);
}

// Equal for declarations of which declarations_distinct has one.
static char *likeness(const Declaration *declaration) {
  const Scope *scope = declaration->scope;
  if (!scope) return g_strdup_printf("%d macro", declaration->kind);
  if (declaration->end != TOKEN_NONE)
    return g_strdup_printf("%d parameter %d", declaration->kind, *scope->path != 0);
  if (scope->kind == SCOPE_BLOCK) return g_strdup_printf("%d local", declaration->kind);
  // From outside, classes of one name are reached alike.
  if (scope->kind == SCOPE_CLASS && !g_str_equal(scope->path, scope->parent->path))
    return g_strdup_printf("%d class %s", declaration->kind, scope->name);
  return g_strdup_printf("%d %d %s", declaration->kind, scope->kind, scope->path);
}

static void add_declaration(const Declarations *declarations, Name *name, int at,
                            GHashTable *likenesses) {
  Declaration declaration = {.at = at, .type = TOKEN_NONE, .end = TOKEN_NONE};
  if (!read_declaration(declarations, &declaration)) return;
  if (!(tokens_at(declarations->skim->tokens, at)->flags & TOKEN_DIRECTIVE)) {
    declaration.scope = declarations->scopes->of[at];
    declaration.end = find_parameter_end(declarations, &declaration);
  }
  Declaration *kept = g_new(Declaration, 1);
  *kept = declaration;
  g_ptr_array_add(name->all, kept);
  name->kinds |= 1U << kept->kind;
  if (g_hash_table_add(likenesses, likeness(kept))) g_ptr_array_add(name->distinct, kept);
  if (kept->end != TOKEN_NONE)
    add_parameter(name, kept);
  else if (kept->scope)
    add_to_scope(name, kept);
}

static char *line_of(const Token *token) {
  return g_strdup_printf("%u %s", token->line, token->file);
}

static void add_token(const Declarations *declarations, Name *name, int at) {
  const Token *token = tokens_at(declarations->skim->tokens, at);
  g_hash_table_add(name->lines, line_of(token));
  void *earlier;
  if (!g_hash_table_lookup_extended(name->tokens, token->text, NULL, &earlier)) {
    g_hash_table_insert(name->tokens, (char *)token->text, GINT_TO_POINTER(at + 1));
    return;
  }
  const Scope **scope_of = declarations->scopes->of;
  if (earlier && !g_str_equal(scope_of[GPOINTER_TO_INT(earlier) - 1]->path, scope_of[at]->path))
    g_hash_table_insert(name->tokens, (char *)token->text, NULL);
}

static const Name *look_up(Declarations *declarations, const char *text) {
  Name *name = g_hash_table_lookup(declarations->found, text);
  if (name) return name;
  name = g_new(Name, 1);
  *name = (Name){.all = g_ptr_array_new_with_free_func(g_free),
                 .distinct = g_ptr_array_new(),
                 .by_path = lists_new(),
                 .parameters = g_ptr_array_new(),
                 .ends = g_array_new(FALSE, FALSE, sizeof(int)),
                 .tokens = g_hash_table_new(NULL, NULL),
                 .lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  g_hash_table_insert(declarations->found, g_strdup(text), name);
  g_autoptr(GHashTable) likenesses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const GArray *places = declarations_places(declarations, text);
  for (guint i = 0; i < places->len; i++) {
    add_token(declarations, name, g_array_index(places, int, i));
    add_declaration(declarations, name, g_array_index(places, int, i), likenesses);
  }
  return name;
}

const GPtrArray *declarations_of(Declarations *declarations, const char *name) {
  return look_up(declarations, name)->all;
}

gboolean declarations_have(Declarations *declarations, const char *name, DeclarationKind kind) {
  return (look_up(declarations, name)->kinds & (1U << kind)) != 0;
}

const GPtrArray *declarations_distinct(Declarations *declarations, const char *name) {
  return look_up(declarations, name)->distinct;
}

static void add_parameters_around(const Name *name, int use, GPtrArray *around) {
  guint before = 0;  // how many are declared up to `use`
  for (guint after = name->parameters->len; before < after;) {
    guint middle = (before + after) / 2;
    if (((const Declaration *)name->parameters->pdata[middle])->at <= use)
      before = middle + 1;
    else
      after = middle;
  }
  for (; before > 0 && use < g_array_index(name->ends, int, before - 1); before--) {
    Declaration *parameter = name->parameters->pdata[before - 1];
    if (use < parameter->end) g_ptr_array_add(around, parameter);
  }
}

GPtrArray *declarations_around(Declarations *declarations, const char *name, int use) {
  const Name *known = look_up(declarations, name);
  GPtrArray *around = g_ptr_array_new();
  add_parameters_around(known, use, around);
  // "a::b::", "a::" and ""
  g_autofree char *path = g_strdup(declarations->scopes->of[use]->path);
  for (int length = (int)strlen(path); length >= 0 && known->all->len; length--) {
    if (length && path[length - 1] != ':') continue;
    path[length] = '\0';
    const GPtrArray *peers = g_hash_table_lookup(known->by_path, path);
    EACH (Declaration, each, peers) g_ptr_array_add(around, each);
  }
  return around;
}

int declarations_find_token(Declarations *declarations, const char *text) {
  return GPOINTER_TO_INT(g_hash_table_lookup(look_up(declarations, text)->tokens, text)) - 1;
}

gboolean declarations_have_token(Declarations *declarations, const Token *token) {
  const Name *name = look_up(declarations, token->text);
  g_autofree char *line = line_of(token);
  return g_hash_table_contains(name->tokens, token->text) ||
         g_hash_table_contains(name->lines, line);
}

int *declarations_fact(Declarations *declarations, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *key = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  int *fact = g_hash_table_lookup(declarations->facts, key);
  if (fact) return fact;
  fact = g_new0(int, 1);
  g_hash_table_insert(declarations->facts, g_steal_pointer(&key), fact);
  return fact;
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
                     .found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, name_free),
                     .facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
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
  g_hash_table_unref(declarations->facts);
  g_free(declarations);
}
