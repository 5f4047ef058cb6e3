// Finds where a skim declares a name, from the tokens around each use of it. It errs towards seeing
// a declaration. It also sees locals, parameters, captures and the bodies of macros, which the
// parser in ops/split does not read.
#pragma once

#include "ops/source/skim.h"
#include "ops/tensorflow/scopes.h"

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
  DeclarationKind kind;  // what the name stands for
  int at;                // the name, in the skim's tokens
  int type;              // the last name of a value's type, or TOKEN_NONE
  int end;               // after the last token that sees a parameter; TOKEN_NONE for other names
  const Scope *scope;    // NULL inside a #define, which may be used anywhere
} Declaration;

typedef struct {
  const Skim *skim;    // borrowed
  Scopes *scopes;      // of its tokens
  GHashTable *places;  // name -> GArray of its indices in the skim's own tokens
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
