// The declarations of a program at namespace and class scope. Function bodies and initialisers are
// only delimited. Every index is into the program's tokens; one that does not apply is TOKEN_NONE.
#pragma once

#include "ops/split/program.h"

// The words with which code asks whether an expression would compile, or what a class can do.
#define SYNTAX_TRAITS                                                                            \
  "decltype declval is_constructible* is_default_* is_nothrow_* is_trivially_* is_convertible* " \
  "is_assignable* is_invocable* is_swappable* invoke_result* result_of* __is_* "                 \
  "is_abstract* is_aggregate* is_copy_* is_move_* is_destructible* is_pod* is_literal_type* "    \
  "is_trivial is_trivial_v has_virtual_destructor* has_unique_object_* __has_virtual_*"

// The functions that the language, or a library's traits, look for.
#define SYNTAX_IMPLICIT_NAMES "begin end get swap"

typedef enum {
  DECL_NAMESPACE,        // namespace a { ... }
  DECL_LINKAGE,          // extern "C" { ... }
  DECL_USING_NAMESPACE,  // using namespace a;
  DECL_NAMESPACE_ALIAS,  // namespace b = a;
  DECL_USING,            // using a::f;
  DECL_ALIAS,            // typedef int T;   using T = int;
  DECL_CLASS,            // struct S;   struct S { ... } s;   typedef struct { ... } T;
  DECL_ENUM,             // likewise
  DECL_FUNCTION,
  DECL_VARIABLE,
  DECL_GUIDE,          // S(int) -> S<float>;
  DECL_INSTANTIATION,  // template struct S<int>;
  DECL_ASSERTION,      // static_assert(...);
  DECL_FRIEND,         // friend class S;
  DECL_ACCESS,         // public:
  DECL_ASM,            // asm("...");
} DeclKind;

enum {
  SPEC_HOST = 1 << 0,
  SPEC_DEVICE = 1 << 1,
  SPEC_GLOBAL = 1 << 2,
  SPEC_CONSTANT = 1 << 3,
  SPEC_SHARED = 1 << 4,
  SPEC_CONSTEXPR = 1 << 5,
  SPEC_CONST = 1 << 6,
  SPEC_STATIC = 1 << 7,
  SPEC_EXTERN = 1 << 8,
  SPEC_TYPEDEF = 1 << 9,
  SPEC_FRIEND = 1 << 10,
  SPEC_VIRTUAL = 1 << 11,
  SPEC_DEDUCED = 1 << 12,  // `auto`, with no `->` to say what it is
};
#define SPEC_SPACES (SPEC_HOST | SPEC_DEVICE | SPEC_GLOBAL)

// A name, perhaps qualified: a::b<c>::d<e>.
typedef struct {
  int from, to;            // its first token, and the one after its last
  int last;                // d; the keyword for `operator+`, and the class for `~S`
  int qualifier;           // b
  gboolean has_arguments;  // whether <e> follows
} Name;

// One thing that a declaration declares: `*p = 0` and `q[2]` in `int *p = 0, q[2];`.
typedef struct {
  Name name;             // `last` is TOKEN_NONE where it has none, and `from` is where it would go
  int parameters;        // the `(`, where it is a function
  gboolean pack;         // `...` stands before the name
  gboolean indirect;     // it has a `*` or a `&`
  gboolean reference;    // it has a `&`
  gboolean bit_field;    // a width follows: `x : 3`
  gboolean initialised;  // by `=`, braces or parentheses
  gboolean ambiguous;    // `T f(x);`, which is a variable if x is not a type
} Declarator;

// One base of a class: `public virtual a::B<int>`.
typedef struct {
  int from, to;  // its first token, and the one after its last
  Name name;     // a::B<int>
} Base;

typedef struct Decl {
  DeclKind kind;            // what it declares
  int number;               // its position in Syntax.all
  int from, to;             // its first token, and the one after its last
  int specifiers;           // SPEC_ bits, as written
  int spaces;               // of a function: its SPEC_SPACES, with those of its other declarations
  Name name;                // of a class, an enum or a namespace, or what a using-directive names
  int key;                  // its `struct`, `class`, `union` or `enum`
  int bases;                // the `:` before a class's bases
  int tail;                 // where a function's definition starts: at `try`, `:` or `{`
  int open, close;          // the braces of its body
  gboolean specialisation;  // template <>
  gboolean special;         // a constructor, a destructor or a conversion function
  gboolean c_linkage;       // it is extern "C", or inside such a block
  gboolean instantiation;   // tolerant mode: it is an explicit one, of the class or function here
  gboolean unread;  // tolerant mode: reading stopped early, and the fields have what came before
  GArray *template_parameters;  // Declarator, of its last template <...>; empty for none
  GArray *parameters;           // Declarator, of a kernel
  GArray *declarators;          // Declarator
  GArray *base_list;            // Base
  GArray *enumerators;          // int
  GPtrArray *members;           // Decl
  struct Decl *parent;          // NULL in the global namespace
} Decl;

typedef struct {
  const Program *program;  // NULL in the tolerant mode
  const Tokens *tokens;    // the program's; in the tolerant mode, the syntax's own
  GPtrArray *all;          // every Decl, in the order of the text
  int *partners;  // for each opening bracket, its closing one; for a `<`, only outside bodies
  // The declaration that could not be read, from its start to where reading stopped; else both are
  // TOKEN_NONE. `all` then holds what came before it.
  int unread_from, unread_at;
  GError *shortage;  // why reading stopped for lack of memory, or NULL
} Syntax;

// Fails with FAULT_COMPILE where the brackets do not pair up, and where memory is short.
Syntax *syntax_parse(const Program *program, GError **error);
// Reads the lexer's tokens of code that was not preprocessed, and never fails. Any name may be a
// macro, and brackets need not pair up: one that stays open has the end as its partner. What cannot
// be read becomes an `unread` Decl. The result is a guess, which must not decide what is compiled.
// It has no DECL_INSTANTIATION, and leaves `spaces`, `parameters` and `base_list` empty.
Syntax *syntax_parse_tolerant(const Tokens *code);
void syntax_free(Syntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Syntax, syntax_free)

static inline const Declarator *decl_declarator(const Decl *decl, guint index) {
  return &g_array_index(decl->declarators, Declarator, index);
}
static inline gboolean decl_is_member(const Decl *decl) {
  return decl->parent && decl->parent->kind == DECL_CLASS;
}
static inline gboolean decl_is_scope(const Decl *decl) {
  return decl->kind == DECL_NAMESPACE || decl->kind == DECL_LINKAGE;
}
static inline gboolean decl_is_template(const Decl *decl) {
  return decl->template_parameters->len || decl->specialisation;
}
// Whether the token is in the definition of a function, past its signature. `decl` may be NULL.
static inline gboolean decl_has_body_at(const Decl *decl, int index) {
  return decl && decl->kind == DECL_FUNCTION && decl->tail != TOKEN_NONE && index >= decl->tail;
}
// Whether it defines the variable, and does not only declare it `extern`.
static inline gboolean decl_defines(const Decl *decl, guint declarator) {
  return !(decl->specifiers & SPEC_EXTERN) || decl_declarator(decl, declarator)->initialised;
}

// The text of a token; "" for TOKEN_NONE.
static inline const char *syntax_text(const Syntax *syntax, int index) {
  return tokens_at(syntax->tokens, index)->text;
}
// The name of its class or enum, else of its first declarator.
const Name *decl_name(const Decl *decl);
// The indices of all names that it declares: its own, its declarators' and its enumerators'.
GArray *decl_names(const Decl *decl);
// Whether it adds to the layout of its class.
gboolean decl_is_field(const Decl *decl);
// Whether it is a __device__ or __constant__ variable.
gboolean decl_is_device_variable(const Decl *decl);
// Whether it was read as a function, and may be a constant: `const int S::n(Limits::digits);`.
gboolean decl_may_be_constant(const Decl *decl);
gboolean decl_is_constructor(const Syntax *syntax, const Decl *decl);
gboolean decl_is_operator(const Syntax *syntax, const Decl *decl);
// Whether it is a constructor or a destructor that does nothing: `S() {}`.
gboolean decl_is_empty_special(const Decl *decl);
// Whether the token is in the head, the body or the trailing attributes of a class that is defined
// inside `decl` and was not parsed: a local one, or `using V = struct { ... };`.
gboolean decl_has_unparsed_class_at(const Syntax *syntax, const Decl *decl, int at);
// The namespaces and classes around it as the demangler spells them: "a::(anonymous namespace)::".
char *decl_path(const Syntax *syntax, const Decl *decl);
// Whether the program has a namespace, or an alias of one, that is called as the token at `name`.
gboolean syntax_has_namespace(const Syntax *syntax, int name);
// The innermost declaration that holds the token at `index`, or NULL.
const Decl *syntax_decl_at(const Syntax *syntax, int index);
