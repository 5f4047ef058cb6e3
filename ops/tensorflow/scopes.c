#include "ops/tensorflow/scopes.h"

#include "base/bounds.h"

static void scope_free(void *data) {
  Scope *scope = data;
  g_free(scope->path);
  g_free(scope);
}

static gboolean is_code(const Tokens *tokens, int at) {
  return !(tokens_at(tokens, at)->flags & (TOKEN_DIRECTIVE | TOKEN_ALTERNATE));
}

// The keyword in [head, open) that says what the braces hold, or TOKEN_NONE.
static int find_keyword(const Tokens *tokens, int head, int open) {
  if (tokens_in(tokens, open - 1, "= , ( ) const noexcept override")) return TOKEN_NONE;
  for (int i = head; i < open; i++) {
    if (!is_code(tokens, i)) continue;
    if (tokens_in(tokens, i, "namespace struct class union enum")) return i;
    if (tokens_in(tokens, i, "( <")) i = MAX(i, tokens_partner(tokens, i));
  }
  return TOKEN_NONE;
}

// `struct alignas(8) Name<T> final : Base {` gives Name.
static const char *find_name(const Tokens *tokens, int keyword, int open) {
  const char *name = "";
  for (int i = keyword + 1; i < open && !tokens_in(tokens, i, ": <"); i++) {
    if (tokens_is(tokens, i + 1, "("))
      i = MAX(i, tokens_partner(tokens, i + 1));
    else if (tokens_is_name(tokens, i) && !tokens_in(tokens, i, "final class struct"))
      name = tokens_at(tokens, i)->text;
  }
  return name;
}

static Scope *open_scope(const Tokens *tokens, const Scope *parent, int head, int open) {
  Scope *scope = g_new(Scope, 1);
  *scope = (Scope){.kind = SCOPE_BLOCK, .parent = parent, .name = "", .head = head, .open = open};
  g_autoptr(GString) path = g_string_new(parent->path);
  int keyword = find_keyword(tokens, head, open);
  if (tokens_is(tokens, open - 2, "extern")) {  // extern "C" {
    scope->kind = SCOPE_NAMESPACE;
  } else if (tokens_is(tokens, keyword, "namespace")) {  // namespace a::b {
    scope->kind = SCOPE_NAMESPACE;
    scope->name = find_name(tokens, keyword, open);
    for (int i = keyword + 1; i < open && !tokens_is(tokens, keyword - 1, "inline"); i++)
      if (tokens_is_name(tokens, i))
        g_string_append_printf(path, "%s::", tokens_at(tokens, i)->text);
  } else if (keyword != TOKEN_NONE) {  // struct A : B {
    scope->kind = SCOPE_CLASS;
    scope->name = find_name(tokens, keyword, open);
    scope->enumeration = tokens_is(tokens, keyword, "enum");
    gboolean plain_enum = scope->enumeration && !tokens_in(tokens, keyword + 1, "class struct");
    gboolean unnamed_union = tokens_is(tokens, keyword, "union") && !*scope->name;
    if (!plain_enum && !unnamed_union) g_string_append_printf(path, "%s@%d::", scope->name, open);
  } else {  // void f() {,   if (x) {,   = {
    g_string_append_printf(path, "@%d::", open);
  }
  scope->path = g_strdup(path->str);
  return scope;
}

// Where reading stands.
typedef struct {
  const Scope *scope;  // the innermost open one
  int depth;           // of braces, which past LIMIT_NESTING open no scope
  int head;            // the start of the current declaration or statement
  int parenthesis;     // the innermost open one
} Reading;

static void read_token(Scopes *scopes, const Tokens *tokens, int at, Reading *reading) {
  if (tokens_is(tokens, at, "(")) {
    reading->parenthesis = at;
  } else if (tokens_is(tokens, at, ")") && reading->parenthesis != TOKEN_NONE) {
    reading->parenthesis = scopes->parenthesis[reading->parenthesis];
  } else if (tokens_is(tokens, at, "{")) {
    reading->depth++;
    if (reading->depth > LIMIT_NESTING) return;
    Scope *scope = open_scope(tokens, reading->scope, reading->head, at);
    g_ptr_array_add(scopes->all, scope);
    if (scope->kind == SCOPE_CLASS) g_ptr_array_add(lists_at(scopes->classes, scope->name), scope);
    reading->scope = scope;
    reading->parenthesis = TOKEN_NONE;
  } else if (tokens_is(tokens, at, "}") && reading->depth > 0) {
    reading->depth--;
    if (reading->depth >= LIMIT_NESTING) return;
    g_assert(reading->scope->parent);
    reading->parenthesis = scopes->parenthesis[reading->scope->open];
    reading->scope = reading->scope->parent;
  }
}

Scopes *scopes_new(const Tokens *tokens) {
  Scopes *scopes = g_new(Scopes, 1);
  *scopes = (Scopes){.all = g_ptr_array_new_with_free_func(scope_free),
                     .classes = lists_new(),
                     .of = g_new(const Scope *, tokens->len + 1),
                     .parenthesis = g_new0(int, tokens->len + 1)};
  Scope *file = g_new(Scope, 1);
  *file = (Scope){.kind = SCOPE_NAMESPACE, .name = "", .path = g_strdup("")};
  g_ptr_array_add(scopes->all, file);
  Reading reading = {.scope = file, .parenthesis = TOKEN_NONE};
  for (int at = 0; at < (int)tokens->len; at++) {
    scopes->of[at] = reading.scope;
    scopes->parenthesis[at] = reading.parenthesis;
    if (!is_code(tokens, at) || tokens_at(tokens, at)->kind != TOKEN_PUNCT) continue;
    read_token(scopes, tokens, at, &reading);
    if (tokens_in(tokens, at, "; { }")) reading.head = at + 1;
  }
  return scopes;
}

void scopes_free(Scopes *scopes) {
  g_ptr_array_unref(scopes->all);
  g_hash_table_unref(scopes->classes);
  g_free((void *)scopes->of);
  g_free(scopes->parenthesis);
  g_free(scopes);
}
