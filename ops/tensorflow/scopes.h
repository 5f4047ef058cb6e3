// The braces of a skim as a tree of scopes. Unlike a Syntax it reaches into function bodies, where
// a local name can hide a library's. It reads no declaration and expands no macro.
#pragma once

#include "ops/split/token.h"

typedef enum {
  SCOPE_NAMESPACE,  // or the whole file
  SCOPE_CLASS,      // or an enumeration
  SCOPE_BLOCK,      // any other braces
} ScopeKind;

typedef struct Scope {
  ScopeKind kind;              // what the braces hold
  const struct Scope *parent;  // NULL for the file
  const char *name;            // the last part of it; "" where there is none
  char *path;                  // as "a::b::", equal for each opening of a namespace; "" is the file
  int head;                    // where the declaration starts that ends with the `{`
  int open;                    // the `{`
  gboolean enumeration;        // the names in it are enumerators
} Scope;

typedef struct {
  GPtrArray *all;       // Scope, in the order of their `{`
  GHashTable *classes;  // name -> GPtrArray of each Scope that is a class
  const Scope **of;     // the innermost scope of each token
  int *parenthesis;     // the innermost `(` within that scope around each token, or TOKEN_NONE
} Scopes;

// A scope whose names are seen outside it, such as an unnamed namespace, has its parent's path.
Scopes *scopes_new(const Tokens *tokens);
void scopes_free(Scopes *scopes);
