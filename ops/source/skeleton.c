#include "ops/source/skeleton.h"

#include "ops/bounds.h"

#define ATTRIBUTE_WORDS                                                                         \
  "__attribute__ __declspec __launch_bounds__ __align__ __builtin_align__ __maxnreg__ alignas " \
  "__cluster_dims__ decltype typeof __typeof__ noexcept throw asm __asm__ _Pragma"
#define TRAILING_WORDS "const volatile noexcept override final throw try __attribute__"

typedef struct {
  Skeleton *skeleton;
  const Tokens *code;
  int depth;
} Parser;

static void decl_free(void *data) {
  Decl *decl = data;
  g_array_unref(decl->declarators);
  g_ptr_array_unref(decl->members);
  g_free(decl);
}

// The index after the bracket group at `open`; `end` where it is never closed.
static int after_group(const Parser *parser, int open, int end) {
  int close = tokens_partner(parser->code, open);
  return close > open && close < end ? close + 1 : end;
}

// As after_group, for a `<` that may turn out to be a comparison.
static int after_angles(const Parser *parser, int open, int end) {
  int close = tokens_partner(parser->code, open);
  return close > open && close < end ? close + 1 : open + 1;
}

// OP_REQUIRES and TF_CALL_float are macros by custom; Tensor and CHECKED are not told apart here.
static gboolean looks_like_macro(const Parser *parser, int at) {
  const char *text = tokens_at(parser->code, at)->text;
  size_t capitals = strspn(text, G_CSET_A_2_Z G_CSET_DIGITS "_");
  return tokens_is_name(parser->code, at) &&
         (macros_has(parser->skeleton->unit->macros, text) ||
          (g_ascii_isupper(*text) && capitals > 3 && memchr(text, '_', capitals)));
}

static void parse_scope(Parser *parser, Decl *parent, int from, int to);

static int parse_body(Parser *parser, Decl *decl, int open, int end) {
  int after = after_group(parser, open, end);
  decl->body = open;
  decl->body_end = MAX(after - 1, open);
  if (decl->kind != DECL_FUNCTION) parse_scope(parser, decl, open + 1, decl->body_end);
  return after;
}

// Returns the index of the `,` or `;` that ends an initialiser.
static int skip_initialiser(const Parser *parser, int at, int end) {
  while (at < end && !tokens_in(parser->code, at, ", ;")) {
    if (tokens_in(parser->code, at, "( [ {"))
      at = after_group(parser, at, end);
    else if (tokens_is(parser->code, at, "<") && tokens_is_name(parser->code, at - 1))
      at = after_angles(parser, at, end);
    else
      at++;
  }
  return at;
}

static int parse_function_tail(Parser *parser, Decl *decl, int at, int end) {
  const Tokens *code = parser->code;
  gboolean initialisers = FALSE;
  decl->kind = DECL_FUNCTION;
  while (at < end && !tokens_is(code, at, ";")) {
    initialisers |= tokens_is(code, at, ":");
    if (tokens_is(code, at, "{") && (!initialisers || tokens_in(code, at - 1, ") } ...")))
      return parse_body(parser, decl, at, end);
    at = tokens_in(code, at, "( [ {") ? after_group(parser, at, end) : at + 1;
  }
  return MIN(at + 1, end);
}

static int parse_operator(Parser *parser, Decl *decl, int at, int end) {
  decl->name = at++;
  if (tokens_is(parser->code, at, "(")) at += 2;
  while (at < end && !tokens_in(parser->code, at, "( ;")) at++;
  if (tokens_is(parser->code, at, "(")) decl->parameters = at;
  return parse_function_tail(parser, decl, at, end);
}

// From `struct`, `class`, `union` or `enum` to after the `}`. Where the word only qualifies the
// name of a type, as in `struct tm now;`, returns the next index.
static int parse_type(Parser *parser, Decl *decl, int key, int end) {
  const Tokens *code = parser->code;
  int at = key + 1 + (tokens_is(code, key, "enum") && tokens_in(code, key + 1, "class struct"));
  int name = TOKEN_NONE;
  int names = 0;
  while (at < end && !tokens_in(code, at, "{ : ;")) {
    if (tokens_is_name(code, at) && tokens_is(code, at + 1, "(") &&
        (tokens_in(code, at, ATTRIBUTE_WORDS) || looks_like_macro(parser, at))) {
      at = after_group(parser, at + 1, end);
    } else if (tokens_in(code, at, "< [")) {
      at = after_angles(parser, at, end);
    } else if (tokens_is_name(code, at) || tokens_is(code, at, "::")) {
      if (tokens_is_name(code, at) && !tokens_is(code, at, "final")) {
        names += !tokens_is(code, at - 1, "::");
        name = at;
      }
      at++;
    } else {
      return key + 1;
    }
  }
  if (tokens_is(code, at, ";") && names > 1) return key + 1;
  while (at < end && !tokens_in(code, at, "{ ;"))
    at = tokens_is(code, at, "(") ? after_group(parser, at, end) : at + 1;
  decl->name = name;
  decl->kind =
      tokens_is(code, key, "enum") || tokens_is(code, key - 1, "friend") ? DECL_ALIAS : DECL_CLASS;
  if (!tokens_is(code, at, "{")) return at;
  if (decl->kind == DECL_CLASS) return parse_body(parser, decl, at, end);
  int after = after_group(parser, at, end);
  for (at++; at < after - 1; at = tokens_next_comma(code, at, after - 1, FALSE) + 1)
    g_array_append_val(decl->declarators, at);
  return after;
}

// Handles the `(` at `at`. Sets `done` once the declaration has ended.
static int parse_parentheses(Parser *parser, Decl *decl, int at, int end, gboolean *done) {
  const Tokens *code = parser->code;
  int after = after_group(parser, at, end);
  int name = tokens_is(code, at - 1, ">") ? tokens_partner(code, at - 1) - 1 : at - 1;
  if (name < decl->head || tokens_in(code, name, ATTRIBUTE_WORDS)) return after;
  if (tokens_in(code, at + 1, "* &") && tokens_in(code, after, "( [")) {  // void (*name)(int)
    int inner = at + 2 + tokens_is(code, at + 2, "const");
    g_array_append_val(decl->declarators, inner);
    return after_group(parser, after, end);
  }
  gboolean constructor = decl->parent && decl->parent->name != TOKEN_NONE &&
                         tokens_is(code, name, tokens_at(code, decl->parent->name)->text);
  if (!constructor && looks_like_macro(parser, name) &&
      !tokens_in(code, after, "{ " TRAILING_WORDS)) {
    if (name > decl->from) {
      if (!tokens_is(code, after, ";") || decl->declarators->len) return after;
    } else if (!tokens_in(code, after, ". ;")) {
      *done = after == end || tokens_at(code, after)->line != tokens_at(code, after - 1)->line ||
              looks_like_macro(parser, after);
      return after;
    } else {
      *done = TRUE;
      return MIN(skip_initialiser(parser, after, end) + 1, end);
    }
  }
  TokenKind first = tokens_at(code, at + 1 + tokens_is(code, at + 1, "-"))->kind;
  if (first == TOKEN_NUMBER || first == TOKEN_LITERAL || tokens_is(code, decl->head, "typedef")) {
    g_array_append_val(decl->declarators, name);
    return after;
  }
  *done = TRUE;
  decl->name = name;
  decl->parameters = at;
  return parse_function_tail(parser, decl, after, end);
}

static int parse_declaration(Parser *parser, Decl *decl, int at, int end) {
  const Tokens *code = parser->code;
  gboolean done = FALSE;
  gboolean alias = FALSE;
  while (at < end && !done) {
    if (tokens_is_name(code, at)) {
      int traits = macros_traits(parser->skeleton->unit->macros, tokens_at(code, at)->text);
      // A qualifier under an #if of its own, as under __CUDA_ARCH__, may be absent on the host.
      if ((traits & TRAIT_DEVICE) && tokens_at(code, at)->doubt > tokens_at(code, at + 1)->doubt)
        traits |= TRAIT_HOST;
      decl->traits |= traits;
      alias |= tokens_in(code, at, "typedef using namespace");
      if (tokens_is(code, at, "operator")) return parse_operator(parser, decl, at, end);
      if (tokens_in(code, at, "struct class union enum") && decl->kind == DECL_OTHER) {
        at = parse_type(parser, decl, at, end);
        continue;
      }
      gboolean annotated = looks_like_macro(parser, at + 1) && tokens_is(code, at + 2, "(") &&
                           at > decl->head &&
                           tokens_is(code, after_group(parser, at + 2, end), ";");
      if (annotated || tokens_in(code, at + 1, ", ; = [ { : __attribute__"))
        g_array_append_val(decl->declarators, at);
      at++;
    } else if (tokens_is(code, at, "(")) {
      at = parse_parentheses(parser, decl, at, end, &done);
    } else if (tokens_in(code, at, "= :")) {
      at = skip_initialiser(parser, at, end);
    } else if (tokens_in(code, at, "[ {")) {
      at = after_group(parser, at, end);
    } else {
      done = tokens_is(code, at, ";");
      at = tokens_is(code, at, "<") ? after_angles(parser, at, end) : at + 1;
    }
  }
  if (decl->kind == DECL_OTHER && decl->declarators->len)
    decl->kind = alias ? DECL_ALIAS : DECL_VARIABLE;
  return at;
}

// The `{` of a namespace or an extern "C" block that starts at `at`, or TOKEN_NONE.
static int namespace_body(const Parser *parser, int at, int end) {
  const Tokens *code = parser->code;
  if (tokens_is(code, at, "extern") && tokens_is(code, at + 2, "{") &&
      tokens_at(code, at + 1)->kind == TOKEN_LITERAL)
    return at + 2;
  if (!tokens_is(code, at + tokens_is(code, at, "inline"), "namespace")) return TOKEN_NONE;
  int stop = tokens_find(code, at, end, "{ = ;");
  return tokens_is(code, stop, "{") ? stop : TOKEN_NONE;
}

static int parse_one(Parser *parser, Decl *decl, int at, int end) {
  const Tokens *code = parser->code;
  int open = namespace_body(parser, at, end);
  if (open != TOKEN_NONE) {
    decl->kind = DECL_NAMESPACE;
    return parse_body(parser, decl, open, end);
  }
  if (tokens_in(code, at, "public protected private") && tokens_is(code, at + 1, ":")) {
    decl->kind = DECL_LABEL;
    return at + 2;
  }
  gboolean directive = tokens_is(code, at, "using") && tokens_is(code, at + 1, "namespace");
  int word = at + tokens_is(code, at, "extern");
  if (directive || tokens_is(code, at, "static_assert") ||
      (tokens_is(code, word, "template") && !tokens_is(code, word + 1, "<"))) {
    int stop = at;
    do stop = skip_initialiser(parser, stop + 1, end);
    while (stop < end && !tokens_is(code, stop, ";"));
    decl->kind = directive ? DECL_USING_NAMESPACE : DECL_OTHER;
    decl->name = directive ? stop - 1 : TOKEN_NONE;
    return MIN(stop + 1, end);
  }
  while (tokens_is(code, at, "template") && tokens_is(code, at + 1, "<")) {
    decl->template = at + 1;
    at = after_angles(parser, at + 1, end);
  }
  decl->head = at;
  return parse_declaration(parser, decl, at, end);
}

static void parse_scope(Parser *parser, Decl *parent, int from, int to) {
  parser->skeleton->too_deep |= parser->depth > LIMIT_NESTING;
  parser->depth++;
  for (int at = from; at < to && !parser->skeleton->too_deep;) {
    if (tokens_in(parser->code, at, "; }")) {
      at++;
      continue;
    }
    Decl *decl = g_new(Decl, 1);
    *decl = (Decl){.from = at,
                   .head = at,
                   .template = TOKEN_NONE,
                   .name = TOKEN_NONE,
                   .parameters = TOKEN_NONE,
                   .body = TOKEN_NONE,
                   .body_end = TOKEN_NONE,
                   .declarators = g_array_new(FALSE, FALSE, sizeof(int)),
                   .members = g_ptr_array_new(),
                   .parent = parent};
    g_ptr_array_add(parser->skeleton->all, decl);
    if (parent) g_ptr_array_add(parent->members, decl);
    int next = parse_one(parser, decl, at, to);
    at = decl->to = CLAMP(next, at + 1, to);
  }
  parser->depth--;
}

Skeleton *skeleton_new(Unit *unit) {
  Skeleton *skeleton = g_new(Skeleton, 1);
  *skeleton = (Skeleton){unit, tokens_new(), g_array_new(FALSE, FALSE, sizeof(int)),
                         g_ptr_array_new_with_free_func(decl_free), FALSE};
  for (int i = 0; i < (int)unit->tokens->len; i++) {
    if (tokens_at(unit->tokens, i)->flags & (TOKEN_DIRECTIVE | TOKEN_ALTERNATE)) continue;
    g_array_append_vals(skeleton->code, tokens_at(unit->tokens, i), 1);
    g_array_append_val(skeleton->origins, i);
  }
  Parser parser = {skeleton, skeleton->code, 0};
  parse_scope(&parser, NULL, 0, (int)skeleton->code->len);
  return skeleton;
}

void skeleton_free(Skeleton *skeleton) {
  g_array_unref(skeleton->code);
  g_array_unref(skeleton->origins);
  g_ptr_array_unref(skeleton->all);
  g_free(skeleton);
}

int skeleton_origin(const Skeleton *skeleton, int index) {
  const GArray *origins = skeleton->origins;
  return index < (int)origins->len ? g_array_index(origins, int, MAX(index, 0))
                                   : (int)skeleton->unit->tokens->len;
}

int skeleton_owner(const Skeleton *skeleton, const Decl *decl) {
  const Tokens *code = skeleton->code;
  int at = decl->name;
  if (decl->kind == DECL_VARIABLE) at = g_array_index(decl->declarators, int, 0);
  if (decl->kind != DECL_VARIABLE && decl->kind != DECL_FUNCTION) return TOKEN_NONE;
  at -= 1 + tokens_is(code, at - 1, "~");
  if (!tokens_is(code, at--, "::")) return TOKEN_NONE;
  if (tokens_is(code, at, ">")) at = tokens_partner(code, at) - 1;
  return tokens_is_name(code, at) ? at : TOKEN_NONE;
}

gboolean skeleton_head_has(const Skeleton *skeleton, const Decl *decl, const char *words) {
  int end = decl->name;
  if (decl->kind == DECL_VARIABLE) end = g_array_index(decl->declarators, int, 0);
  return tokens_find(skeleton->code, decl->head, end, words) != TOKEN_NONE;
}
