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
  GHashTable *found;   // name -> what is known of it, filled as names are asked for
  GHashTable *facts;   // see declarations_fact
} Declarations;

Declarations *declarations_new(const Skim *skim);
void declarations_free(Declarations *declarations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Declarations, declarations_free)

// The indices at which the project's own text has `name`.
const GArray *declarations_places(Declarations *declarations, const char *name);
// Each Declaration of `name`. An alias that only repeats a library's name is none.
const GPtrArray *declarations_of(Declarations *declarations, const char *name);
// Whether one of those is of this kind.
gboolean declarations_have(Declarations *declarations, const char *name, DeclarationKind kind);
// Of those, the first of each kind in each namespace, in classes of one name, in macros, among
// parameters and among other locals. A source may have any number that are alike.
const GPtrArray *declarations_distinct(Declarations *declarations, const char *name);
// A new list of those whose scope is around the token at `use`, without any that has an earlier one
// of its kind in the same scope.
GPtrArray *declarations_around(Declarations *declarations, const char *name, int use);
// Where the skim has the token whose `text` pointer this is. TOKEN_NONE where it has it in no one
// scope: in a dead branch, or in a header that is read twice.
int declarations_find_token(Declarations *declarations, const char *text);
// Whether the skim has the token, or its name on its line.
gboolean declarations_have_token(Declarations *declarations, const Token *token);

// A number that lasts as long as `declarations` and starts as 0, under a printf-made key. Here a
// reader keeps what takes a search of the whole text, and is asked at many places.
int *declarations_fact(Declarations *declarations, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The first token of the qualified name that ends at `last`.
int declarations_name_start(const Tokens *tokens, int last);
