// The declarations of a unit at namespace and class scope, told apart by their shape alone.
#pragma once

#include "ops/source/unit.h"

typedef enum {
  DECL_OTHER,  // a macro call, an explicit instantiation, a static_assert
  DECL_NAMESPACE,
  DECL_USING_NAMESPACE,
  DECL_LABEL,  // public: and its like
  DECL_FUNCTION,
  DECL_CLASS,
  DECL_ALIAS,  // a typedef, a using, an enum, a friend class
  DECL_VARIABLE,
} DeclKind;

// Every index is into Skeleton.code; one that does not apply is TOKEN_NONE.
typedef struct Decl {
  DeclKind kind;
  int from, to;
  int head;        // after any template<...>
  int template;    // the `<` of the last template<...>
  int name;        // of a function, a class or a namespace; `operator` for an operator
  int parameters;  // the `(`
  int body;        // the `{`
  int body_end;    // the `}`
  int traits;
  GArray *declarators;  // int: the variables, aliases and enumerators that it names
  GPtrArray *members;
  struct Decl *parent;
} Decl;

typedef struct {
  Unit *unit;
  Tokens *code;     // the unit without preprocessor lines and alternate branches
  GArray *origins;  // int: each code token's index in the unit
  GPtrArray *all;   // every Decl, in the order of the text
  gboolean too_deep;
} Skeleton;

Skeleton *skeleton_new(Unit *unit);
void skeleton_free(Skeleton *skeleton);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Skeleton, skeleton_free)

// A code token's index in the unit.
int skeleton_origin(const Skeleton *skeleton, int index);
// The class that an out-of-line member belongs to, as an index; or TOKEN_NONE.
int skeleton_owner(const Skeleton *skeleton, const Decl *decl);
// Whether one of `words` stands before the name, the parameters or the initialiser.
gboolean skeleton_head_has(const Skeleton *skeleton, const Decl *decl, const char *words);
