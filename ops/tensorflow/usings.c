#include "ops/tensorflow/usings.h"

// Namespaces that declare no bridged name with a meaning of their own.
#define KNOWN_NAMESPACES                                                         \
  LIBRARY_NAMESPACES                                                             \
  " tf std cub thrust cuda nvcuda cooperative_groups cg se gpu shape_inference " \
  "functor errors error internal strings"
// In the place of a namespace's name.
#define ALIAS "="
#define UNKNOWN "?"

// Where a directive holds: one of these, or else the `open` of its scope.
enum { EVERYWHERE = -1, SOMEWHERE = -2 };

static int *is_open(Declarations *declarations, int where, const char *name) {
  return declarations_fact(declarations, "using %d %s", where, name);
}

static void note_open(Declarations *declarations, int where, const char *name) {
  *is_open(declarations, where, name) = TRUE;
  *is_open(declarations, SOMEWHERE, name) = TRUE;
}

// using namespace ::a::b
static void read_directive(Declarations *declarations, int using) {
  const Tokens *skim = declarations->skim->tokens;
  const Scope *scope = declarations->scopes->of[using];
  int where = scope->kind == SCOPE_NAMESPACE ? EVERYWHERE : scope->open;
  int at = using + (tokens_is(skim, using + 2, "::") ? 3 : 2);
  if (!tokens_in(skim, at, KNOWN_NAMESPACES) &&
      !declarations_have(declarations, tokens_at(skim, at)->text, DECLARES_NAMESPACE))
    note_open(declarations, where, UNKNOWN);
  for (;; at += 2) {
    const char *part = tokens_at(skim, at)->text;
    note_open(declarations, where, part);
    if (declarations_have(declarations, part, DECLARES_ALIAS))
      note_open(declarations, where, ALIAS);
    if (!tokens_is(skim, at + 1, "::")) return;
  }
}

static int *is_brought_in(Declarations *declarations, const char *name) {
  return declarations_fact(declarations, "using tensorflow::%s", name);
}

// 1 + the first place from which all of TensorFlow's names may be seen; 0 where there is none.
static int *tensorflow_opens(Declarations *declarations, gboolean place_is_known) {
  return declarations_fact(declarations, "tensorflow opens %d", place_is_known);
}

static void read_tensorflow(Declarations *declarations, int at) {
  const Tokens *skim = declarations->skim->tokens;
  int before = declarations_name_start(skim, at) - 1;
  if (tokens_is(skim, at + 1, "::") && tokens_in(skim, before, "using typedef ="))
    *is_brought_in(declarations, tokens_at(skim, at + 2)->text) = TRUE;
  int *opens = tensorflow_opens(declarations, TRUE);
  // void tensorflow::Op::Compute() {
  if (tokens_is(skim, before, "void") && !*opens) *opens = 1 + at + 1;
  if (!tokens_is(skim, before, "namespace")) return;
  *tensorflow_opens(declarations, FALSE) = 1;
  if (tokens_is(skim, before - 1, "using") || (tokens_at(skim, at)->flags & TOKEN_DIRECTIVE))
    *opens = 1;
}

static void read_once(Declarations *declarations) {
  int *read = declarations_fact(declarations, "usings are read");
  if (*read) return;
  *read = TRUE;
  const GArray *places = declarations_places(declarations, "using");
  for (guint i = 0; i < places->len; i++) {
    int at = g_array_index(places, int, i);
    if (tokens_is(declarations->skim->tokens, at + 1, "namespace"))
      read_directive(declarations, at);
  }
  places = declarations_places(declarations, "tensorflow");
  for (guint i = 0; i < places->len; i++)
    read_tensorflow(declarations, g_array_index(places, int, i));
}

static gboolean holds(Declarations *declarations, int use, const char *name) {
  read_once(declarations);
  if (!*is_open(declarations, SOMEWHERE, name)) return FALSE;
  if (use == TOKEN_NONE) return TRUE;
  for (const Scope *scope = declarations->scopes->of[use]; scope; scope = scope->parent)
    if (scope->kind != SCOPE_NAMESPACE && *is_open(declarations, scope->open, name)) return TRUE;
  return *is_open(declarations, EVERYWHERE, name);
}

gboolean usings_may_open(Declarations *declarations, int use, const char *name) {
  return holds(declarations, use, name) || holds(declarations, use, ALIAS);
}

gboolean usings_open_unknown(Declarations *declarations, int use) {
  return holds(declarations, use, UNKNOWN);
}

gboolean usings_show_tensorflow(Declarations *declarations, int use, const char *name) {
  read_once(declarations);
  int opens = *tensorflow_opens(declarations, use != TOKEN_NONE);
  return *is_brought_in(declarations, name) || (opens && opens - 1 <= MAX(use, 0));
}
