#include "ops/split/syntax.h"

#include "ops/split/parser.h"

static void decl_free(void *data) {
  Decl *decl = data;
  g_array_unref(decl->template_parameters);
  g_array_unref(decl->parameters);
  g_array_unref(decl->declarators);
  g_array_unref(decl->base_list);
  g_array_unref(decl->enumerators);
  g_ptr_array_unref(decl->members);
  g_free(decl);
}

static gboolean fail_unpaired(const Syntax *syntax, int index, GError **error) {
  const Token *token = tokens_at(syntax->tokens, index);
  return fault_set(error, FAULT_COMPILE, "Pair up the brackets from there on, and build again.",
                   "%s:%u: this %s has no partner", token->file, token->line, token->text);
}

static gboolean pair_brackets(Syntax *syntax, GError **error) {
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(int));
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    char c = syntax_text(syntax, i)[0];
    syntax->partners[i] = TOKEN_NONE;
    if (c == '(' || c == '[' || c == '{') g_array_append_val(open, i);
    if (c != ')' && c != ']' && c != '}') continue;
    if (!open->len) return fail_unpaired(syntax, i, error);
    int last = g_array_index(open, int, open->len - 1);
    if (strchr("()[]{}", syntax_text(syntax, last)[0])[1] != c)
      return fail_unpaired(syntax, c == '}' ? last : i, error);
    syntax->partners[last] = i;
    g_array_set_size(open, open->len - 1);
  }
  if (!open->len) return TRUE;
  return fail_unpaired(syntax, g_array_index(open, int, open->len - 1), error);
}

// "owner::name/parameters", which a function's declarations share. Overloads may share it too.
static char *function_key(const Syntax *syntax, const Decl *decl, const Declarator *declarator,
                          gboolean uncounted) {
  const Decl *owner = decl->parent;
  while (owner && (owner->kind == DECL_LINKAGE ||
                   (owner->kind == DECL_CLASS && (decl->specifiers & SPEC_FRIEND))))
    owner = owner->parent;
  int qualifier = declarator->name.qualifier;
  if (qualifier == TOKEN_NONE && owner) qualifier = owner->name.last;
  int close = syntax->partners[declarator->parameters];
  int commas = 0;
  for (int i = declarator->parameters + 1; i < close; i++) {
    i = tokens_next_comma(syntax->tokens, i, close, TRUE);
    commas += i < close;
  }
  // `bool a = n < 9, bool b = n > 2` cannot be counted, and stands for any count.
  int initialiser = tokens_find(syntax->tokens, declarator->parameters, close, "=");
  if (uncounted || (initialiser != TOKEN_NONE && decl->open == TOKEN_NONE &&
                    tokens_find(syntax->tokens, initialiser, close, "<") != TOKEN_NONE))
    commas = -1;
  gboolean destructor = tokens_is(syntax->tokens, declarator->name.last - 1, "~");
  gboolean symbol = decl_is_operator(syntax, decl) && !decl->special;
  return g_strdup_printf("%s::%s%s%s/%d", syntax_text(syntax, qualifier), destructor ? "~" : "",
                         syntax_text(syntax, declarator->name.last),
                         symbol ? syntax_text(syntax, declarator->name.last + 1) : "", commas);
}

static void add_spaces(GHashTable *table, const char *key, int spaces) {
  spaces |= GPOINTER_TO_INT(g_hash_table_lookup(table, key));
  g_hash_table_insert(table, g_strdup(key), GINT_TO_POINTER(spaces));
}

// __host__ __device__ int f(int), g(int);   or   int n, g(int);
static void note_prototypes(const Syntax *syntax, const Decl *decl, GHashTable *declared) {
  if (decl->kind != DECL_FUNCTION && decl->kind != DECL_VARIABLE) return;
  int spaces =
      decl->specifiers & SPEC_SPACES ? decl->specifiers & (SPEC_HOST | SPEC_DEVICE) : SPEC_HOST;
  for (guint i = 0; i < decl->declarators->len; i++) {
    const Declarator *declarator = decl_declarator(decl, i);
    if (declarator->parameters == TOKEN_NONE) continue;
    g_autofree char *key = function_key(syntax, decl, declarator, FALSE);
    add_spaces(declared, key, spaces);
    add_spaces(declared, strstr(key, "::"), spaces);
  }
}

// nvcc gives a function the qualifiers of all its declarations, and a specialisation that has none
// those of its template. Too many only keep a body that was not needed.
static void merge_spaces(Syntax *syntax) {
  g_autoptr(GHashTable) declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  EACH (Decl, decl, syntax->all) {
    if (decl->open == TOKEN_NONE) note_prototypes(syntax, decl, declared);
    if (decl->kind != DECL_FUNCTION) continue;
    decl->spaces = decl->specifiers & SPEC_SPACES;
    if (!decl->spaces) decl->spaces = SPEC_HOST;

    if (!decl->specialisation)
      add_spaces(declared, syntax_text(syntax, decl_name(decl)->last), decl->spaces);
  }
  EACH (Decl, decl, syntax->all) {
    if (decl->kind != DECL_FUNCTION || (decl->spaces & SPEC_GLOBAL)) continue;
    if (decl_is_member(decl) && !(decl->specifiers & SPEC_FRIEND)) continue;
    g_autofree char *key = function_key(syntax, decl, decl_declarator(decl, 0), FALSE);
    // void Alias::f() { ... }, or the same through an inline namespace: any owner may be meant.
    gboolean elsewhere =
        decl_name(decl)->qualifier != TOKEN_NONE && !g_hash_table_contains(declared, key);
    decl->spaces |=
        GPOINTER_TO_INT(g_hash_table_lookup(declared, elsewhere ? strstr(key, "::") : key));
    g_autofree char *loose = function_key(syntax, decl, decl_declarator(decl, 0), TRUE);
    decl->spaces |= GPOINTER_TO_INT(g_hash_table_lookup(declared, loose));
    if (!decl->specialisation) continue;
    int inherited =
        GPOINTER_TO_INT(g_hash_table_lookup(declared, syntax_text(syntax, decl_name(decl)->last)));
    if ((decl->specifiers & SPEC_SPACES) || inherited != SPEC_GLOBAL) inherited &= ~SPEC_GLOBAL;
    decl->spaces |= inherited;
  }
}

static Syntax *syntax_new(const Program *program, const Tokens *tokens) {
  Syntax *syntax = g_new(Syntax, 1);
  *syntax = (Syntax){.program = program,
                     .tokens = tokens,
                     .all = g_ptr_array_new_with_free_func(decl_free),
                     .partners = g_new0(int, tokens->len + 1),
                     .unread_from = TOKEN_NONE,
                     .unread_at = TOKEN_NONE};
  return syntax;
}

Syntax *syntax_parse(const Program *program, GError **error) {
  g_autoptr(Syntax) syntax = syntax_new(program, program->tokens);
  if (!pair_brackets(syntax, error)) return NULL;
  parser_run(syntax, FALSE);
  if (syntax->shortage) {
    g_propagate_error(error, g_steal_pointer(&syntax->shortage));
    return NULL;
  }
  merge_spaces(syntax);
  return g_steal_pointer(&syntax);
}

// A copy with `<<`, `<=` and the like as single tokens, so that they are not taken for brackets.
static Tokens *join_comparisons(const Tokens *code) {
  static const char *const kJoined[] = {"<<=", ">>=", "<<", "<=", ">="};  // longest first
  Tokens *joined = tokens_new();
  for (int at = 0, count; at < (int)code->len; at += count) {
    Token token = *tokens_at(code, at);
    count = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(kJoined) && count == 1; i++) {
      if (!tokens_are_operator(code, at, kJoined[i])) continue;
      token.text = kJoined[i];
      count = (int)strlen(kJoined[i]);
    }
    g_array_append_val(joined, token);
  }
  return joined;
}

// Any closing bracket ends the innermost open one, and one with none open is passed over.
static void pair_brackets_loosely(Syntax *syntax) {
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(int));
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    syntax->partners[i] = TOKEN_NONE;
    if (tokens_in(syntax->tokens, i, "( [ {")) {
      syntax->partners[i] = (int)syntax->tokens->len;
      g_array_append_val(open, i);
    } else if (open->len && tokens_in(syntax->tokens, i, ") ] }")) {
      syntax->partners[g_array_index(open, int, open->len - 1)] = i;
      g_array_set_size(open, open->len - 1);
    }
  }
}

Syntax *syntax_parse_tolerant(const Tokens *code) {
  Syntax *syntax = syntax_new(NULL, join_comparisons(code));
  pair_brackets_loosely(syntax);
  parser_run(syntax, TRUE);
  return syntax;
}

void syntax_free(Syntax *syntax) {
  if (!syntax->program) g_array_unref((Tokens *)syntax->tokens);
  g_ptr_array_unref(syntax->all);
  g_free(syntax->partners);
  g_clear_error(&syntax->shortage);
  g_free(syntax);
}

const Name *decl_name(const Decl *decl) {
  gboolean own = decl->name.last != TOKEN_NONE || !decl->declarators->len;
  return own ? &decl->name : &decl_declarator(decl, 0)->name;
}

GArray *decl_names(const Decl *decl) {
  GArray *names = g_array_new(FALSE, FALSE, sizeof(int));
  if (decl->name.last != TOKEN_NONE && decl->kind != DECL_USING_NAMESPACE)
    g_array_append_val(names, decl->name.last);
  for (guint i = 0; i < decl->declarators->len; i++) {
    int name = decl_declarator(decl, i)->name.last;
    if (name != TOKEN_NONE) g_array_append_val(names, name);
  }
  g_array_append_vals(names, decl->enumerators->data, decl->enumerators->len);
  return names;
}

gboolean decl_is_field(const Decl *decl) {
  if (!decl_is_member(decl) || (decl->specifiers & (SPEC_STATIC | SPEC_TYPEDEF))) return FALSE;
  if (decl->kind == DECL_CLASS && decl->name.last == TOKEN_NONE) return TRUE;  // union { ... };
  for (guint i = 0; i < decl->declarators->len; i++) {
    if (decl_declarator(decl, i)->parameters == TOKEN_NONE)
      return decl->kind != DECL_ALIAS && decl->kind != DECL_USING;
  }
  return FALSE;
}

gboolean decl_is_device_variable(const Decl *decl) {
  return (decl->kind == DECL_VARIABLE || decl->kind == DECL_CLASS || decl->kind == DECL_ENUM) &&
         decl->declarators->len && (decl->specifiers & (SPEC_DEVICE | SPEC_CONSTANT)) &&
         !(decl->specifiers & (SPEC_SHARED | SPEC_TYPEDEF));
}

gboolean decl_may_be_constant(const Decl *decl) {
  return decl->kind == DECL_FUNCTION && decl_declarator(decl, 0)->ambiguous &&
         (decl->specifiers & (SPEC_CONST | SPEC_CONSTEXPR));
}

gboolean decl_is_operator(const Syntax *syntax, const Decl *decl) {
  return tokens_is(syntax->tokens, decl_name(decl)->last, "operator");
}

gboolean decl_is_constructor(const Syntax *syntax, const Decl *decl) {
  return decl->special && !decl_is_operator(syntax, decl) &&
         !tokens_is(syntax->tokens, decl_name(decl)->last - 1, "~");
}

gboolean decl_is_empty_special(const Decl *decl) {
  return decl->special && decl->open != TOKEN_NONE && decl->tail == decl->open &&
         decl->close == decl->open + 1;
}

gboolean decl_has_unparsed_class_at(const Syntax *syntax, const Decl *decl, int at) {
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

char *decl_path(const Syntax *syntax, const Decl *decl) {
  GString *path = g_string_new(NULL);
  for (const Decl *outer = decl->parent; outer; outer = outer->parent) {
    if (outer->kind == DECL_LINKAGE) continue;
    g_string_prepend(path, "::");
    if (outer->name.last == TOKEN_NONE) g_string_prepend(path, "(anonymous namespace)");
    for (int i = outer->name.to - 1; outer->name.last != TOKEN_NONE && i >= outer->name.from; i--)
      g_string_prepend(path, syntax_text(syntax, i));
  }
  return g_string_free(path, FALSE);
}

gboolean syntax_has_namespace(const Syntax *syntax, int name) {
  EACH (const Decl, decl, syntax->all) {
    if ((decl->kind == DECL_NAMESPACE || decl->kind == DECL_NAMESPACE_ALIAS) &&
        tokens_find(syntax->tokens, decl->name.from, decl->name.to, syntax_text(syntax, name)) !=
            TOKEN_NONE)
      return TRUE;
  }
  return FALSE;
}

const Decl *syntax_decl_at(const Syntax *syntax, int index) {
  guint low = 0;
  guint high = syntax->all->len;
  while (low < high) {  // to the first that starts after the token
    guint middle = low + (high - low) / 2;
    if (((const Decl *)syntax->all->pdata[middle])->from <= index)
      low = middle + 1;
    else
      high = middle;
  }
  const Decl *decl = low ? syntax->all->pdata[low - 1] : NULL;
  while (decl && decl->to <= index) decl = decl->parent;
  return decl;
}
