// Specifiers, names, declarators and parameter lists.
#include "ops/split/parser.h"

#define ATTRIBUTES "__attribute__ __attribute alignas __declspec asm __asm__ __asm"
// CUDA's macros for attributes, which only code that was not preprocessed still has.
#define ATTRIBUTE_MACROS "__align__ __launch_bounds__"
#define QUALIFIERS "const volatile __restrict__ __restrict __const __volatile__"
#define BUILTIN_TYPES                                                                     \
  "void bool char wchar_t char16_t char32_t short int long float double signed unsigned " \
  "__signed__ __int128 _Complex __complex__"
#define TYPE_OPERATORS "decltype __decltype __typeof__ __typeof typeof __underlying_type"
#define OPERAND_STARTS                                                                     \
  "sizeof alignof __alignof__ new nullptr __null true false static_cast reinterpret_cast " \
  "const_cast"

typedef struct {
  const char *words;  // as words_have reads them; NULL ends a table
  int bits;           // the SPEC_ bits that each of them sets
} Keywords;

static const Keywords kCudaKeywords[] = {
    {"__host__", SPEC_HOST},
    {"__device__ __managed__", SPEC_DEVICE},
    {"__global__", SPEC_GLOBAL},
    {"__constant__", SPEC_CONSTANT},
    {"__shared__", SPEC_SHARED},
    {"__noinline__ __extension__", 0},
    {NULL},
};

static const Keywords kSpecifiers[] = {
    {"constexpr consteval", SPEC_CONSTEXPR},
    {"const __const", SPEC_CONST},
    {"static", SPEC_STATIC},
    {"extern", SPEC_EXTERN},
    {"typedef", SPEC_TYPEDEF},
    {"friend", SPEC_FRIEND},
    {"virtual", SPEC_VIRTUAL},
    {QUALIFIERS " inline __inline__ __inline explicit mutable register thread_local __thread "
                "constinit typename",
     0},
    {NULL},
};

static gboolean accept_keyword(Parser *parser, const Keywords *table, int *specifiers) {
  for (const Keywords *row = table; row->words; row++) {
    if (!parser_accept(parser, row->words)) continue;
    *specifiers |= row->bits;
    return TRUE;
  }
  return FALSE;
}

void declarator_skip_attributes(Parser *parser, int *specifiers) {
  for (;;) {
    if (parser_sees(parser, "[") && tokens_is(parser->tokens, parser->at + 1, "[")) {
      parser_accept_group(parser, "[");  // [[nodiscard]]
    } else if (parser_sees(parser, ATTRIBUTES) && tokens_is(parser->tokens, parser->at + 1, "(")) {
      // __attribute__((global, noinline)) would hide a kernel, so it is not read.
      int open = parser->at + 2;
      int close = tokens_is(parser->tokens, open, "(") ? parser->syntax->partners[open] : open;
      for (int i = open + 1; i < close; i = tokens_next_comma(parser->tokens, i, close, FALSE) + 1)
        if (tokens_in(parser->tokens, i, "global device host shared constant managed")) return;
      parser->at = parser->syntax->partners[parser->at + 1] + 1;
    } else if (parser->tolerant && parser_sees(parser, ATTRIBUTE_MACROS)) {  // __align__(16)
      parser->at++;
      parser_accept_group(parser, "(");
    } else if (!accept_keyword(parser, kCudaKeywords, specifiers)) {
      return;
    }
  }
}

gboolean declarator_accept_specifier(Parser *parser, int *specifiers) {
  int start = parser->at;
  declarator_skip_attributes(parser, specifiers);
  accept_keyword(parser, kSpecifiers, specifiers);
  return parser->at > start;
}

gboolean declarator_accept_builtin(Parser *parser, int *specifiers) {
  const Tokens *tokens = parser->tokens;
  // decltype(x),   decltype(auto)
  if (parser_sees(parser, TYPE_OPERATORS) && tokens_is(tokens, parser->at + 1, "(")) {
    int after = parser->syntax->partners[parser->at + 1] + 1;
    if (tokens_is(tokens, after, "::")) return FALSE;  // decltype(x)::type is a name
    if (tokens_is(tokens, parser->at + 2, "auto")) *specifiers |= SPEC_DEDUCED;
    parser->at = after;
    return TRUE;
  }
  if (parser_sees(parser, "auto")) *specifiers |= SPEC_DEDUCED;
  return parser_accept(parser, BUILTIN_TYPES " auto");
}

// A type with no name of its own, up to one of `ends`: `const Box<int> *`.
static gboolean skip_type(Parser *parser, const char *ends) {
  while (!parser_sees(parser, ends)) {
    if (parser_sees(parser, "; ) } >") || parser->at >= (int)parser->tokens->len) return FALSE;
    if (parser_sees(parser, "<")) {  // <int>
      if (!angles_skip(parser)) return FALSE;
    } else if (parser_accept(parser, TYPE_OPERATORS " " ATTRIBUTES)) {  // decltype(x)
      parser_accept_group(parser, "(");
    } else if (!parser_accept_group(parser, "( [")) {
      parser->at++;
    }
  }
  return TRUE;
}

// What follows the keyword `operator`.
static gboolean read_operator(Parser *parser) {
  const Token *token = tokens_at(parser->tokens, parser->at);
  if (parser_accept_group(parser, "( [")) return TRUE;  // operator()
  if (parser_accept(parser, "new delete")) {            // operator new[]
    parser_accept_group(parser, "[");
  } else if (token->kind == TOKEN_LITERAL) {  // operator""_k
    parser->at += 2;
  } else if (token->kind == TOKEN_PUNCT && !parser_sees(parser, "::")) {  // operator>>
    if (parser_accept(parser, "> <="))
      parser_accept(parser, ">");
    else
      parser->at++;
  } else {  // operator const float *
    return skip_type(parser, "( ;");
  }
  return parser->at <= (int)parser->tokens->len;
}

gboolean declarator_read_name(Parser *parser, Name *name) {
  *name = (Name){.from = parser->at, .last = TOKEN_NONE, .qualifier = TOKEN_NONE};
  parser_accept(parser, "::");
  do {
    parser_accept(parser, "template");
    parser_accept(parser, "~");
    if (!tokens_is_name(parser->tokens, parser->at)) return FALSE;
    name->qualifier = name->last;
    // Name##Functor, in the body of a macro
    while (parser->tolerant && tokens_is(parser->tokens, parser->at + 1, "##") &&
           tokens_is_name(parser->tokens, parser->at + 2))
      parser->at += 2;
    name->last = parser_take(parser);
    // S::operator+=
    if (tokens_is(parser->tokens, name->last, "operator") && !read_operator(parser)) return FALSE;
    // decltype(x)::type
    if (tokens_in(parser->tokens, name->last, TYPE_OPERATORS)) parser_accept_group(parser, "(");
    name->has_arguments = parser_sees(parser, "<");
    if (name->has_arguments && !angles_skip(parser)) return FALSE;
  } while (!tokens_is(parser->tokens, parser->at + 1, "*") && parser_accept(parser, "::"));
  name->to = parser->at;
  return TRUE;
}

gboolean declarator_is_further_on(const Parser *outer) {
  g_assert(outer->tolerant);
  const Tokens *tokens = outer->tokens;
  Parser parser = *outer;
  Name name;
  if (!declarator_read_name(&parser, &name)) return FALSE;
  // API Status *f(),   API Status (*f)()
  int next = parser.at + parser_sees(&parser, "(");
  if (tokens_in(tokens, next, "* & &&")) return TRUE;
  gboolean called = parser_accept_group(&parser, "(");
  // DEFINE(float) DEFINE(int);
  if (called && tokens_is(tokens, name.from - 1, ")") && tokens_is_capitals(tokens, name.last) &&
      !tokens_in(tokens, tokens_partner(tokens, name.from - 1) - 1, ATTRIBUTES " " TYPE_OPERATORS))
    return !parser_sees(&parser, "{");
  int ignored = 0;
  declarator_skip_attributes(&parser, &ignored);
  if (!tokens_is_name(tokens, parser.at)) return FALSE;
  // API Status f()
  if (!called) return TRUE;
  // void BOUNDS(64) f(), but not void f() const, void f() LOCKS(mutex) or int f() __wur;
  return !parser_sees(&parser, QUALIFIERS " noexcept throw override final try requires") &&
         !tokens_is_capitals(tokens, parser.at) && !tokens_in(tokens, parser.at + 1, "; {");
}

// `*`, `&&`, `const`, `S::*` and `...`, in any number.
static void read_pointers(Parser *parser, int *specifiers, Declarator *declarator) {
  for (;;) {
    declarator_skip_attributes(parser, specifiers);
    int start = parser->at;
    Name owner;
    declarator->reference |= parser_sees(parser, "& &&");
    declarator->pack |= parser_sees(parser, "...");
    if (parser_accept(parser, QUALIFIERS " ...")) continue;
    gboolean pointer = parser_accept(parser, "* & &&");
    if (!pointer && declarator_read_name(parser, &owner)) {  // S::*
      if (parser_accept(parser, "::")) pointer = parser_accept(parser, "*");
    }
    declarator->indirect |= pointer;
    if (pointer) continue;
    parser->at = start;
    // float *RESTRICT p
    if (!parser->tolerant || !tokens_is_name(parser->tokens, start) ||
        !tokens_is_name(parser->tokens, start + 1) || !declarator_is_further_on(parser))
      return;
    parser->at = start + 1;
  }
}

typedef enum { HOLDS_PARAMETERS, HOLDS_ARGUMENTS, HOLDS_EITHER } Holds;

// What the parentheses in `T x(...)` hold, judged by their first item.
static Holds judge_parentheses(const Parser *outer) {
  const Tokens *tokens = outer->tokens;
  Parser parser = *outer;
  int open = parser_take(&parser);
  int after = parser.syntax->partners[open] + 1;
  int ignored = 0;
  // f(),   f(const S &),   f(x) { ... }
  if (!tokens_in(tokens, after, "; ,") || parser_sees(&parser, ") ... struct class enum union") ||
      declarator_accept_specifier(&parser, &ignored))
    return HOLDS_PARAMETERS;
  // x(1),   x(-n),   x(sizeof(T))
  if (parser_sees(&parser, OPERAND_STARTS) ||
      !(tokens_is_name(tokens, parser.at) || parser_sees(&parser, "::")))
    return HOLDS_ARGUMENTS;
  int meaning = MEANS_TYPE;
  Name name;
  if (!declarator_accept_builtin(&parser, &ignored)) {
    if (!declarator_read_name(&parser, &name)) return HOLDS_ARGUMENTS;  // x(n < 4)
    meaning = angles_meaning(&parser, name.last);
  }
  // f(T value)
  if (tokens_is_name(tokens, parser.at)) return HOLDS_PARAMETERS;
  // x(kLimit),   x(limit + 1),   x(limit * 2),   x(float(2))
  TokenKind next = tokens_at(tokens, parser.at + 1)->kind;
  if (meaning == MEANS_VALUE || !parser_sees(&parser, ") , * & && ( [ = ... ::") ||
      (parser_sees(&parser, "* & (") && (next == TOKEN_NUMBER || next == TOKEN_LITERAL)))
    return HOLDS_ARGUMENTS;
  gboolean certain = (meaning == MEANS_TYPE && !parser_sees(&parser, "(")) ||
                     tokens_find(tokens, parser.at, after, "=") != TOKEN_NONE;
  return certain ? HOLDS_PARAMETERS : HOLDS_EITHER;
}

// What may follow a parameter list: `const & noexcept(true) -> int`.
static gboolean read_function_qualifiers(Parser *parser, int *specifiers) {
  for (;;) {
    declarator_skip_attributes(parser, specifiers);
    if (parser_accept(parser, "noexcept throw")) {  // noexcept(true)
      parser_accept_group(parser, "(");
    } else if (parser_accept(parser, QUALIFIERS " & &&")) {  // const &
      continue;
    } else if (parser->tolerant && tokens_is_name(parser->tokens, parser->at) &&
               !parser_sees(parser, "override final try " DECLARATION_STARTS)) {  // LOCKS(mutex)
      parser->at++;
      parser_accept_group(parser, "(");
    } else {
      break;
    }
  }
  if (!parser_accept(parser, "->")) return TRUE;
  int start = parser->at;
  if (!skip_type(parser, "{ ; = , ) > override final try requires")) return FALSE;
  if (tokens_find(parser->tokens, start, parser->at, "auto") == TOKEN_NONE)
    *specifiers &= ~SPEC_DEDUCED;
  return TRUE;
}

// How a declarator is read where it stands.
typedef struct {
  int *specifiers;          // gets the SPEC_ bits of the attributes in it
  gboolean parameter;       // it may have no name, and is never a function
  gboolean may_initialise;  // parentheses after its name may hold arguments
  gboolean decided;         // whether it is known by now if it is a function
} Place;

static gboolean read_suffixes(Parser *parser, Place *place, Declarator *declarator) {
  for (;;) {
    declarator_skip_attributes(parser, place->specifiers);
    if (!parser_sees(parser, "( [")) return TRUE;
    gboolean parentheses = parser_sees(parser, "(");
    Holds holds =
        parentheses && place->may_initialise ? judge_parentheses(parser) : HOLDS_PARAMETERS;
    if (parentheses && holds != HOLDS_ARGUMENTS && !place->decided) {
      declarator->parameters = parser->at;
      declarator->ambiguous = holds == HOLDS_EITHER;
    }
    place->decided = TRUE;
    declarator->initialised |= holds == HOLDS_ARGUMENTS;
    parser_accept_group(parser, "( [");
    if (parentheses && !read_function_qualifiers(parser, place->specifiers)) return FALSE;
  }
}

static gboolean read_declarator(Parser *parser, Place *place, Declarator *declarator) {
  int start = parser->at;
  read_pointers(parser, place->specifiers, declarator);
  gboolean pointer = tokens_find(parser->tokens, start, parser->at, "* & &&") != TOKEN_NONE;
  // In a parameter, `(int)` is the list of a function type, and `(*f)` a declarator.
  gboolean nested = parser_sees(parser, "(") &&
                    (!place->parameter || tokens_in(parser->tokens, parser->at + 1, "* &") ||
                     tokens_is(parser->tokens, parser->at + 3, "*"));
  if (nested) {  // (*table[2])(float),   (max)(int, int)
    parser->at++;
    gboolean ok = parser_enter(parser);
    if (ok) ok = read_declarator(parser, place, declarator);
    parser_leave(parser);
    if (!ok || !parser_accept(parser, ")")) return FALSE;
  } else if (tokens_is_name(parser->tokens, parser->at) ||
             parser_sees(parser, ":: ~")) {  // x,   S::~S
    if (!declarator_read_name(parser, &declarator->name)) return FALSE;
  } else {  // an unnamed parameter, or the bit-field `int : 0`
    declarator->name.from = parser->at;
    declarator->name.to = parser->at;
    if (!place->parameter && !parser_sees(parser, ":")) return FALSE;
  }
  if (!read_suffixes(parser, place, declarator)) return FALSE;
  place->decided |= pointer;
  return TRUE;
}

static const Declarator kEmpty = {
    .name = {.from = TOKEN_NONE, .to = TOKEN_NONE, .last = TOKEN_NONE, .qualifier = TOKEN_NONE},
    .parameters = TOKEN_NONE};

gboolean declarator_read(Parser *parser, Decl *decl, Declarator *declarator) {
  *declarator = kEmpty;
  // Among macros, `T x(N)` says nothing of N, so the tolerant mode takes it for a function.
  Place place = {.specifiers = &decl->specifiers,
                 .may_initialise = !parser->tolerant && !decl_is_member(decl) && !decl->special &&
                                   !(decl->specifiers & (SPEC_TYPEDEF | SPEC_GLOBAL))};
  return read_declarator(parser, &place, declarator);
}

// The specifiers of a parameter: `const typename Box<T>::type`.
static gboolean read_parameter_type(Parser *parser) {
  int ignored = 0;
  gboolean typed = FALSE;
  for (;;) {
    Name name;
    if (declarator_accept_specifier(parser, &ignored)) continue;
    if (parser_accept(parser, "struct class union enum")) continue;
    if (!declarator_accept_builtin(parser, &ignored)) {
      if (typed) return TRUE;
      if (!declarator_read_name(parser, &name)) return FALSE;
    }
    typed = TRUE;
  }
}

// `class T`, `typename... Rest`, `template <class> class Op`; but not `typename T::type N`.
static int read_template_parameter_kind(Parser *parser) {
  if (parser_accept(parser, "template")) {
    g_autoptr(GArray) inner = g_array_new(FALSE, FALSE, sizeof(Declarator));
    guint outer = parser->in_scope->len;
    if (!parser_sees(parser, "<")) return 0;
    gboolean ok = declarator_read_parameters(parser, inner);
    g_array_set_size(parser->in_scope, outer);
    if (ok) ok = parser_accept(parser, "class typename");
    return ok ? MEANS_TEMPLATE : 0;
  }
  int next = parser->at + 1 + tokens_is_name(parser->tokens, parser->at + 1);
  if (tokens_in(parser->tokens, next, ", > = ...") && parser_accept(parser, "class typename"))
    return MEANS_TYPE;
  // int N
  gboolean typed = read_parameter_type(parser);
  return typed ? MEANS_VALUE : 0;
}

static gboolean read_parameter(Parser *parser, gboolean of_template, GArray *parameters) {
  int meaning = 0;
  if (of_template)
    meaning = read_template_parameter_kind(parser);
  else if (read_parameter_type(parser))
    meaning = MEANS_VALUE;
  int ignored = 0;
  Place place = {.specifiers = &ignored, .parameter = TRUE, .decided = TRUE};
  Declarator declarator = kEmpty;
  if (!meaning || !read_declarator(parser, &place, &declarator)) return FALSE;
  g_array_append_val(parameters, declarator);
  if (of_template && declarator.name.last != TOKEN_NONE) {
    TemplateParameter parameter = {.name = tokens_at(parser->tokens, declarator.name.last)->text,
                                   .meaning = meaning};
    g_array_append_val(parser->in_scope, parameter);
  }
  // int n = 4
  if (!parser_accept(parser, "=")) return TRUE;
  return angles_skip_expression(parser, of_template ? ", >" : ", )");
}

gboolean declarator_read_parameters(Parser *parser, GArray *parameters) {
  gboolean of_template = parser_sees(parser, "<");
  const char *closing = of_template ? ">" : ")";
  g_assert(parser_sees(parser, "( <"));
  int open = parser_take(parser);
  // f(void)
  if (!of_template && tokens_is(parser->tokens, parser->at + 1, ")")) parser_accept(parser, "void");
  gboolean ok = parser_enter(parser);
  for (gboolean more = !parser_sees(parser, closing); ok && more;) {
    ok = read_parameter(parser, of_template, parameters);
    more = parser_accept(parser, ",");
  }
  parser_leave(parser);
  if (!ok || !parser_sees(parser, closing)) return FALSE;
  parser->syntax->partners[open] = parser_take(parser);
  return TRUE;
}
