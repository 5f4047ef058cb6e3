// Finds where a unit declares a name. It errs towards seeing a declaration.
#pragma once

#include "ops/source/scopes.h"
#include "ops/source/skim.h"

// The namespaces of TensorFlow and of the libraries that it bundles.
#define LIBRARY_NAMESPACES "tensorflow tsl absl Eigen perftools stream_executor"

typedef enum {
  DECLARES_NAMESPACE,
  DECLARES_CLASS,
  DECLARES_ALIAS,  // of a type, a namespace or another scope's name; or a template's parameter
  DECLARES_ENUM,
  DECLARES_FUNCTION,
  DECLARES_VALUE,
} DeclarationKind;

typedef struct {
  DeclarationKind kind;
  int at;              // the name, in the unit's tokens
  int type;            // the last name of a value's type, or TOKEN_NONE
  int end;             // after the last token that sees a parameter; TOKEN_NONE for other names
  const Scope *scope;  // NULL inside a #define, which may be used anywhere
} Declaration;

typedef struct {
  const Skim *skim;
  Scopes *scopes;
  GHashTable *places;  // name -> GArray of its indices in the unit's own tokens
  GHashTable *found;   // name -> GPtrArray of Declaration, filled as names are asked for
} Declarations;

Declarations *declarations_new(const Skim *skim);
void declarations_free(Declarations *declarations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Declarations, declarations_free)

// The indices at which the project's own text has `name`.
const GArray *declarations_places(Declarations *declarations, const char *name);
// Each Declaration of `name`. An alias that only repeats a library's name is none.
const GPtrArray *declarations_of(Declarations *declarations, const char *name);
// The first token of the qualified name that ends at `last`.
int declarations_name_start(const Tokens *tokens, int last);
