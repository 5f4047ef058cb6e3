// Evaluates the plain part of Python, and Bazel's dialect of it. python_syntax.c finds tokens and
// statements, python.c runs statements, python_expression.c computes, and python_library.c has
// the functions of the standard library.
#pragma once

#include "ops/targets/reader.h"

typedef struct Python Python;
typedef struct PyScope PyScope;
typedef struct PyCode PyCode;

typedef enum {
  PY_UNKNOWN,  // `text` is UNKNOWN or SUPPLIED, and `name` may say what it is: "os.path.join"
  PY_NONE,
  PY_NUMBER,  // also True and False; `text` is how it prints
  PY_TEXT,
  PY_LIST,  // also tuples and sets
  PY_DICT,  // `items` has keys and values in turn
  PY_FUNCTION,
} PyKind;

typedef struct {
  PyKind kind;
  const char *text;  // as a value of reader.h; for every kind
  const char *name;
  Words *items;      // PyValue
  gboolean perhaps;  // as an item: it is there only under an undecided condition
  // Of a function: the index of its `def`, and where that stood.
  const PyCode *code;
  guint at;
  PyScope *scope;
} PyValue;

typedef struct {
  char kind;  // w word, 0 number, s string, f f-string, o operator, n end of a statement
  const char *text;
  int line;
  int indent;     // of its statement
  guint partner;  // of an opening bracket: the closing one. Else its own index.
} PyToken;

struct PyCode {
  const char *path;
  Words *tokens;  // PyToken; the last ends a statement
};

struct PyScope {
  GHashTable *names;  // -> PyValue
  PyScope *parent;
  int unsure;  // the Reader's when the scope began
};

typedef struct {
  const char *name;  // dotted, as imported
  Words *positional;
  GHashTable *named;  // -> PyValue
  Words *keywords;    // the keys of `named`, in order
} PyCall;

struct Python {
  Reader *reader;
  const PyCode *code;
  PyScope *scope;
  const char *cwd;
  // Is asked first about each call of a function that the code does not define. NULL to pass.
  PyValue *(*call)(Python *python, const PyCall *call);
  // Is told of each call of a function that the code defines, after it ran. May be NULL.
  void (*called)(Python *python, const PyCall *call);
  void *owner;
  enum { PY_GO_ON, PY_CONTINUE, PY_BREAK, PY_RETURN } flow;
  PyValue *returned;
  GHashTable *entered;  // the names of the functions that were called
  Words *functions;     // PyValue: all that were defined, methods too
};

PyCode *python_parse(Reader *reader, const char *path, const char *text);
static inline const PyToken *python_token(const Python *python, guint at) {
  return python->code->tokens->pdata[MIN(at, python->code->tokens->len - 1)];
}
// Whether the token is an operator or word among `words`.
gboolean python_is(const Python *python, guint at, const char *words);
// The first such token in [from, to) outside brackets, or `to`.
guint python_find(Python *python, guint from, guint to, const char *words);

// Runs a file in a scope of its own, which it returns. NULL if the file cannot be read.
PyScope *python_run_file(Python *python, const char *path);
// Runs each function that nothing called, with arguments that are not known.
void python_run_uncalled(Python *python);
PyValue *python_invoke(Python *python, const PyValue *function, const PyCall *call);
// Assigns to the target in [from, to): a name, an item or several names.
void python_assign(Python *python, guint from, guint to, PyValue *value);
PyValue *python_lookup(Python *python, const char *name);
PyScope *python_scope(Python *python, PyScope *parent);

PyValue *python_evaluate(Python *python, guint from, guint to);
PyValue *python_add(Python *python, const PyValue *a, const PyValue *b);
Truth python_truth(const PyValue *value);
// One value for "either of the two".
PyValue *python_either(Python *python, PyValue *a, PyValue *b);

// A function of the standard library; `self` is the object of a method, or NULL.
PyValue *python_library(Python *python, PyValue *self, const PyCall *call);
// The value of a dotted name, such as sys.platform.
PyValue *python_named(Python *python, const char *name);
// `format` with its {} filled from the call, or as an f-string where that is NULL.
PyValue *python_format(Python *python, const char *format, const PyCall *call);

PyValue *python_value(Python *python, PyKind kind, const char *text);
PyValue *python_boolean(Python *python, Truth truth);
// A list of texts.
PyValue *python_list(Python *python, const Words *texts);
// The items of a list or the keys of a dict; of anything else, one that is not known.
Words *python_items(Python *python, const PyValue *value);
// A copy of an item that is there only under an undecided condition.
PyValue *python_perhaps(Python *python, const PyValue *value);
// The texts in a value, which may be NULL, with lists flattened.
Words *python_texts(Python *python, const PyValue *value);
// A dict's value, or NULL.
PyValue *python_entry(Python *python, const PyValue *dict, const char *key);
// An argument by its position or its keyword, or NULL.
PyValue *python_argument(const PyCall *call, guint position, const char *keyword);
