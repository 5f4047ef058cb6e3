#include "ops/split/parser.h"
#include "base/memory.h"

#define DECL_BYTES 1024  // with its lists
#define DECLS_PER_CHECK 1024

#define CLASS_KEYS "struct class union enum"

static gboolean read_scope(Parser *parser, Decl *parent, int end);

static void declare(Parser *parser, int name, int meaning) {
  if (name == TOKEN_NONE) return;
  const char *text = tokens_at(parser->tokens, name)->text;
  meaning |= GPOINTER_TO_INT(g_hash_table_lookup(parser->meanings, text));
  g_hash_table_insert(parser->meanings, (char *)text, GINT_TO_POINTER(meaning));
}

// From the `{` of a namespace or a class to after its `}`.
static gboolean read_members(Parser *parser, Decl *decl) {
  decl->open = parser_take(parser);
  decl->close = parser->syntax->partners[decl->open];
  decl->to = decl->close + 1;
  if (!read_scope(parser, decl, decl->close)) return FALSE;
  return parser_accept(parser, "}");
}

// { a, b [[deprecated]] = N < 4 }
static gboolean read_enumerators(Parser *parser, Decl *decl) {
  decl->open = parser_take(parser);
  decl->close = parser->syntax->partners[decl->open];
  while (tokens_is_name(parser->tokens, parser->at)) {
    g_array_append_val(decl->enumerators, parser->at);
    declare(parser, parser->at, MEANS_VALUE);
    if (!angles_skip_expression(parser, ", }")) return FALSE;
    parser_accept(parser, ",");
  }
  return parser_accept(parser, "}");
}

// : public A, virtual B<int>, Rest...
static gboolean read_bases(Parser *parser, Decl *decl) {
  while (parser_accept(parser, ": ,")) {
    Base base = {.from = parser->at};
    while (parser_accept(parser, "public protected private virtual")) continue;
    if (!declarator_read_name(parser, &base.name)) return FALSE;
    parser_accept(parser, "...");
    base.to = parser->at;
    g_array_append_val(decl->base_list, base);
  }
  return TRUE;
}

// The macros before a class's name: `class API Box {`, `struct ALIGNED(16) Pair {`.
static void skip_class_macros(Parser *parser) {
  const Tokens *tokens = parser->tokens;
  while (tokens_is_name(tokens, parser->at)) {
    gboolean called = tokens_is(tokens, parser->at + 1, "(");
    int next = (called ? parser->syntax->partners[parser->at + 1] : parser->at) + 1;
    // struct tm now;   struct Box final {
    gboolean more = tokens_is_name(tokens, next) && !tokens_is(tokens, next, "final") &&
                    (tokens_is_name(tokens, next + 1) || tokens_in(tokens, next + 1, "{ : <"));
    if (!called && !more) return;
    parser->at = next;
  }
}

// From `struct`, `class`, `union` or `enum` to the end of the type.
static gboolean read_class(Parser *parser, Decl *decl) {
  DeclKind kind = parser_sees(parser, "enum") ? DECL_ENUM : DECL_CLASS;
  decl->key = parser_take(parser);
  if (kind == DECL_ENUM) parser_accept(parser, "class struct");
  int ignored = 0;
  declarator_skip_attributes(parser, &ignored);
  if (parser->tolerant) skip_class_macros(parser);
  // struct {,   struct a::S<int> final {
  Name name = decl->name;
  if (!parser_sees(parser, "{ :") && !declarator_read_name(parser, &name)) return FALSE;
  if (tokens_in(parser->tokens, parser->at + 1, "{ :")) parser_accept(parser, "final");
  // struct tm now;
  if (!parser_sees(parser, "{ : ;")) return TRUE;
  decl->kind = kind;
  decl->name = name;
  declare(parser, name.last, decl->template_parameters->len ? MEANS_TEMPLATE : MEANS_TYPE);
  if (parser_sees(parser, ":")) {
    decl->bases = parser->at;
    gboolean ok;
    if (kind == DECL_ENUM || parser->tolerant)  // enum E : int,   struct S : BASE_OF(S)
      ok = angles_skip_expression(parser, "{ ;");
    else
      ok = read_bases(parser, decl);
    if (!ok) return FALSE;
  }
  // struct S;
  if (!parser_sees(parser, "{")) return parser_sees(parser, ";");
  if (kind == DECL_ENUM) return read_enumerators(parser, decl);
  return read_members(parser, decl);
}

// Whether a name that starts a declaration is its declarator, as a constructor's is, or its type.
static gboolean needs_no_type(const Parser *parser, Decl *decl, const Name *name) {
  const Tokens *tokens = parser->tokens;
  const char *text = tokens_at(tokens, name->last)->text;
  // ~S(),   S::operator int()
  decl->special = tokens_is(tokens, name->last - 1, "~") || g_str_equal(text, "operator");
  // S (*make)(int) declares a pointer
  if (decl->special || !parser_sees(parser, "(") || tokens_in(tokens, parser->at + 1, "* &"))
    return decl->special;
  // S(int),   S::S(int)
  int owner = name->qualifier;
  if (owner == TOKEN_NONE && decl_is_member(decl)) owner = decl->parent->name.last;
  int after = parser->syntax->partners[parser->at] + 1;
  decl->special = tokens_is(tokens, owner, text) && !tokens_is(tokens, after, "(");
  // S(int) -> S<float>
  if (tokens_is(tokens, after, "->")) decl->kind = DECL_GUIDE;
  return decl->special || decl->kind == DECL_GUIDE;
}

// Whether what comes next can only be the start of a declaration.
static gboolean starts_declaration(const Parser *parser) {
  if (parser_sees(parser, "extern"))  // extern "C",   extern template
    return tokens_at(parser->tokens, parser->at + 1)->kind == TOKEN_LITERAL ||
           tokens_is(parser->tokens, parser->at + 1, "template");
  return parser_sees(parser, DECLARATION_STARTS);
}

// Whether a type may come although one was read, since that one may have been a macro.
static gboolean allows_second_type(const Parser *parser, const Decl *decl) {
  if (!parser->tolerant) return FALSE;
  // API struct S {
  if (parser_sees(parser, CLASS_KEYS)) return decl->key == TOKEN_NONE;
  return declarator_is_further_on(parser);
}

// Everything before the first declarator.
static gboolean read_specifiers(Parser *parser, Decl *decl) {
  for (gboolean typed = FALSE;;) {
    int start = parser->at;
    // BEGIN_OPS namespace a {
    if (parser->tolerant && starts_declaration(parser)) return FALSE;
    // static,   __device__,   [[nodiscard]]
    if (declarator_accept_specifier(parser, &decl->specifiers)) continue;
    // unsigned,   int,   decltype(x)
    if (declarator_accept_builtin(parser, &decl->specifiers)) {
      typed = TRUE;
      continue;
    }
    if (typed && !allows_second_type(parser, decl)) return TRUE;
    if (parser_sees(parser, CLASS_KEYS)) {  // struct S { ... }
      if (!read_class(parser, decl)) return FALSE;
      typed = TRUE;
      continue;
    }
    // a::Box<int>
    Name name;
    if (!declarator_read_name(parser, &name)) return FALSE;
    if (!typed && needs_no_type(parser, decl, &name)) {
      parser->at = start;
      return TRUE;
    }
    // BOUNDS(64),   DECLARE(float)
    if (parser->tolerant && !tokens_in(parser->tokens, parser->at + 1, "* &"))
      parser_accept_group(parser, "(");
    typed = TRUE;
  }
}

// try : base(1), rest{2}... { ... } catch (...) { ... }
static gboolean read_definition(Parser *parser, Decl *decl) {
  decl->tail = parser->at;
  gboolean handlers = parser_accept(parser, "try");
  for (gboolean more = parser_accept(parser, ":"); more; more = parser_accept(parser, ",")) {
    Name member;
    if (!declarator_read_name(parser, &member)) return FALSE;
    if (!parser_accept_group(parser, "( {")) return FALSE;
    parser_accept(parser, "...");
  }
  decl->open = parser->at;
  if (!parser_accept_group(parser, "{")) return FALSE;
  decl->close = parser->at - 1;
  while (handlers && parser_accept(parser, "catch")) {
    if (!parser_accept_group(parser, "(")) return FALSE;
    if (!parser_accept_group(parser, "{")) return FALSE;
  }
  return TRUE;
}

// Only a kernel's parameters are read one by one, since its stub must pass them on.
static gboolean read_kernel_parameters(Parser *parser, Decl *decl) {
  if (!(decl->specifiers & SPEC_GLOBAL) || parser->tolerant) return TRUE;
  int resume = parser->at;
  parser->at = decl_declarator(decl, 0)->parameters;
  if (!declarator_read_parameters(parser, decl->parameters)) return FALSE;
  parser->at = resume;
  return TRUE;
}

// `: 3`, `= 0`, `= delete` or `{1, 2}`, up to the next declarator.
static gboolean read_initialiser(Parser *parser, Declarator *declarator) {
  declarator->bit_field = parser_sees(parser, ":");
  declarator->initialised |= parser_sees(parser, "= {");
  if (!parser_sees(parser, ": = {")) return TRUE;
  return angles_skip_expression(parser, ", ;");
}

static gboolean read_declarators(Parser *parser, Decl *decl) {
  do {
    Declarator declarator;
    if (!declarator_read(parser, decl, &declarator)) return FALSE;
    // typedef int T;   int f();
    gboolean alias = (decl->specifiers & SPEC_TYPEDEF) != 0;
    gboolean function = declarator.parameters != TOKEN_NONE && !alias;
    if (!decl->declarators->len && decl->kind == DECL_VARIABLE && (alias || function))
      decl->kind = alias ? DECL_ALIAS : DECL_FUNCTION;
    // void f() override
    while (function && parser_accept(parser, "override final")) {
      decl->specifiers |= SPEC_VIRTUAL;
      declarator_skip_attributes(parser, &decl->specifiers);
    }
    gboolean generic = decl->template_parameters->len && declarator.name.qualifier == TOKEN_NONE;
    if (!decl->special && decl->kind != DECL_GUIDE && !declarator.name.has_arguments)
      declare(parser, declarator.name.last,
              generic ? MEANS_TEMPLATE : (alias ? MEANS_TYPE : MEANS_VALUE));
    gboolean defined = decl->kind == DECL_FUNCTION && parser_sees(parser, "{ : try");
    if (!defined && !read_initialiser(parser, &declarator)) return FALSE;
    g_array_append_val(decl->declarators, declarator);
    if (defined) {  // void f() { ... }
      if (!read_kernel_parameters(parser, decl)) return FALSE;
      return read_definition(parser, decl);
    }
  } while (parser_accept(parser, ","));
  return parser_accept(parser, ";");
}

static gboolean skip_statement(Parser *parser, Decl *decl, DeclKind kind) {
  decl->kind = kind;
  if (!angles_skip_expression(parser, ";")) return FALSE;
  return parser_accept(parser, ";");
}

// After the keyword `namespace`.
static gboolean read_namespace(Parser *parser, Decl *decl) {
  int ignored = 0;
  declarator_skip_attributes(parser, &ignored);
  if (!parser_sees(parser, "{") && !declarator_read_name(parser, &decl->name)) return FALSE;
  declarator_skip_attributes(parser, &ignored);
  // namespace a VISIBILITY(default) {
  while (parser->tolerant &&
         (tokens_is_name(parser->tokens, parser->at) || parser_sees(parser, "(")))
    if (!parser_accept_group(parser, "(")) parser->at++;
  // namespace b = a;
  if (parser_sees(parser, "=")) return skip_statement(parser, decl, DECL_NAMESPACE_ALIAS);
  // namespace a::b { ... }
  decl->kind = DECL_NAMESPACE;
  if (!parser_sees(parser, "{")) return FALSE;
  return read_members(parser, decl);
}

// After the keyword `using`.
static gboolean read_using(Parser *parser, Decl *decl) {
  // using namespace a::b;
  if (parser_accept(parser, "namespace")) {
    decl->kind = DECL_USING_NAMESPACE;
    if (!declarator_read_name(parser, &decl->name)) return FALSE;
    return parser_accept(parser, ";");
  }
  // using a::f, typename Bases::type...;
  decl->kind = DECL_USING;
  do {
    Declarator declarator = {.parameters = TOKEN_NONE};
    parser_accept(parser, "typename");
    if (!declarator_read_name(parser, &declarator.name)) return FALSE;
    g_array_append_val(decl->declarators, declarator);
    parser_accept(parser, "...");
  } while (parser_accept(parser, ","));
  declarator_skip_attributes(parser, &decl->specifiers);
  if (!parser_sees(parser, "=")) return parser_accept(parser, ";");
  // using T = int;
  declare(parser, decl_name(decl)->last,
          decl->template_parameters->len ? MEANS_TEMPLATE : MEANS_TYPE);
  // A class that is defined here could have members for either side.
  int start = parser->at + 1;
  if (!skip_statement(parser, decl, DECL_ALIAS)) return FALSE;
  return tokens_find(parser->tokens, start, parser->at, "__device__ __global__") == TOKEN_NONE;
}

static gboolean read_declaration(Parser *parser, Decl *decl) {
  const Tokens *tokens = parser->tokens;
  parser_accept(parser, "__extension__");
  // extern "C" { ... },   extern "C" int f();
  if (parser_sees(parser, "extern") && tokens_at(tokens, parser->at + 1)->kind == TOKEN_LITERAL) {
    decl->c_linkage = tokens_is(tokens, parser->at + 1, "\"C\"");
    parser->at += 2;
    if (parser_sees(parser, "{")) {
      decl->kind = DECL_LINKAGE;
      return read_members(parser, decl);
    }
    decl->specifiers |= SPEC_EXTERN;
  }
  // inline namespace v2 { ... }
  if (tokens_is(tokens, parser->at + 1, "namespace")) parser_accept(parser, "inline");
  if (parser_accept(parser, "namespace")) return read_namespace(parser, decl);
  // public:
  if (parser_accept(parser, "public protected private")) {
    decl->kind = DECL_ACCESS;
    return parser_accept(parser, ":");
  }
  // static_assert(N > 0);   asm("nop");
  if (parser_sees(parser, "static_assert")) return skip_statement(parser, decl, DECL_ASSERTION);
  if (parser_sees(parser, "asm __asm__")) return skip_statement(parser, decl, DECL_ASM);
  // extern template struct S<int>;
  int word = parser->at + parser_sees(parser, "extern");
  if (tokens_is(tokens, word, "template") && !tokens_is(tokens, word + 1, "<")) {
    if (!parser->tolerant) return skip_statement(parser, decl, DECL_INSTANTIATION);
    decl->instantiation = TRUE;
    if (word > parser->at) decl->specifiers |= SPEC_EXTERN;
    parser->at = word + 1;
  }
  // template <> template <class U>
  while (parser_accept(parser, "template")) {
    g_array_set_size(decl->template_parameters, 0);
    if (!parser_sees(parser, "<")) return FALSE;
    if (!declarator_read_parameters(parser, decl->template_parameters)) return FALSE;
    decl->specialisation |= !decl->template_parameters->len;
  }
  if (parser_accept(parser, "using")) return read_using(parser, decl);
  if (!read_specifiers(parser, decl)) return FALSE;
  // int a, *b;
  if (!parser_accept(parser, ";")) return read_declarators(parser, decl);
  // struct S { ... };   friend class S;
  if (decl->specifiers & SPEC_FRIEND) decl->kind = DECL_FRIEND;
  return decl->kind != DECL_VARIABLE;
}

static Decl *add_decl(Parser *parser, Decl *parent) {
  Decl *decl = g_new(Decl, 1);
  *decl = (Decl){.kind = DECL_VARIABLE,
                 .number = (int)parser->syntax->all->len,
                 .from = parser->at,
                 .to = parser->at,
                 .name = {.last = TOKEN_NONE, .qualifier = TOKEN_NONE},
                 .key = TOKEN_NONE,
                 .bases = TOKEN_NONE,
                 .tail = TOKEN_NONE,
                 .open = TOKEN_NONE,
                 .close = TOKEN_NONE,
                 .c_linkage = parent && parent->c_linkage,
                 .template_parameters = g_array_new(FALSE, FALSE, sizeof(Declarator)),
                 .parameters = g_array_new(FALSE, FALSE, sizeof(Declarator)),
                 .declarators = g_array_new(FALSE, FALSE, sizeof(Declarator)),
                 .base_list = g_array_new(FALSE, FALSE, sizeof(Base)),
                 .enumerators = g_array_new(FALSE, FALSE, sizeof(int)),
                 .members = g_ptr_array_new(),
                 .parent = parent};
  g_ptr_array_add(parser->syntax->all, decl);
  if (parent) g_ptr_array_add(parent->members, decl);
  return decl;
}

// Takes back a declaration that could not be read, unless the fault was in one of its members.
static void give_up(Parser *parser, Decl *decl) {
  Syntax *syntax = parser->syntax;
  if (syntax->unread_from != TOKEN_NONE) return;
  syntax->unread_from = decl->from;
  syntax->unread_at = MAX(decl->from, MIN(parser->at, (int)parser->tokens->len - 1));
  if (decl->parent) g_ptr_array_remove(decl->parent->members, decl);
  g_ptr_array_set_size(syntax->all, decl->number);
}

// Moves from where reading stopped to where the next declaration may start. What was read is not
// read again, so a failure costs no more than a success.
static void step_over(Parser *parser, Decl *decl, int end) {
  int stopped = MAX(parser->at, decl->from + 1);
  decl->unread = TRUE;
  parser->at = decl->from;
  while (parser->at < end) {
    // DECLARE(float) template <class T>
    if (parser->at >= stopped && (starts_declaration(parser) || parser_sees(parser, CLASS_KEYS)))
      break;
    // REGISTER("a").With(b);   TEST(a, b) { ... },   the } of a namespace that a macro opened
    gboolean last = parser_sees(parser, "; { }");
    if (!parser_accept_group(parser, "( [ {")) parser->at++;
    if (last && parser->at >= stopped) break;
  }
  parser->at = MIN(parser->at, end);
}

// For the next declarations, and for what the readers of all of them will keep.
static gboolean has_room(const Parser *parser) {
  Syntax *syntax = parser->syntax;
  if (syntax->shortage) return FALSE;
  if (syntax->all->len % DECLS_PER_CHECK) return TRUE;
  gint64 bytes = (DECLS_PER_CHECK + (gint64)syntax->all->len / 4) * DECL_BYTES;
  return memory_check(bytes, tokens_at(parser->tokens, parser->at)->file, &syntax->shortage);
}

static gboolean read_scope(Parser *parser, Decl *parent, int end) {
  gboolean ok = parser_enter(parser);
  while (ok && parser->at < end) {
    if (parser_accept(parser, ";")) continue;
    if (!has_room(parser)) {
      parser->at = end;
      break;
    }
    Decl *decl = add_decl(parser, parent);
    guint outer = parser->in_scope->len;
    gboolean read = read_declaration(parser, decl);
    g_array_set_size(parser->in_scope, outer);
    if (!read || parser->at > end) {
      ok = parser->tolerant;
      if (!ok) {
        give_up(parser, decl);
        break;
      }
      step_over(parser, decl, end);
    }
    g_assert(parser->at > decl->from);
    decl->to = parser->at;
  }
  parser_leave(parser);
  return ok;
}

void parser_run(Syntax *syntax, gboolean tolerant) {
  g_autoptr(GHashTable) meanings = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GArray) in_scope = g_array_new(FALSE, FALSE, sizeof(TemplateParameter));
  Parser parser = {.syntax = syntax,
                   .tokens = syntax->tokens,
                   .tolerant = tolerant,
                   .meanings = meanings,
                   .in_scope = in_scope};
  read_scope(&parser, NULL, (int)syntax->tokens->len);
  g_assert(parser.depth == 0);
}
