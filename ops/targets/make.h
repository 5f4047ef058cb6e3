// The reader of GNU Makefiles. make.c reads the lines, make_expand.c expands variables and
// functions, and make_goals.c follows the rules.
#pragma once

#include "ops/targets/reader.h"

// Follows the default goal, and then each goal that no other rule needs.
void make_read(Reader *reader);
// Follows a command line of make's that a script runs in `cwd`.
void make_follow(Reader *reader, const Words *words, const char *cwd, GHashTable *environment);

// The rest is for those files alone.

typedef struct MakeVariable {
  const char *text;
  gboolean simple;  // `text` is expanded already
  gboolean fixed;   // by the command line or `override`, so a plain assignment leaves it
  gboolean append;  // `text` comes after the value of `before`, or else of the outer scope's
  gboolean unsure;  // it is assigned under an undecided condition, and `before` may still hold
  const struct MakeVariable *before;
} MakeVariable;

typedef struct MakeScope {
  GHashTable *variables;  // name -> MakeVariable
  const struct MakeScope *parent;
} MakeScope;

// A line of a recipe.
typedef struct {
  const char *text;
  const char *script;
  int line;
  gboolean unsure;
} MakeLine;

typedef struct {
  const char *target;  // a name, or a pattern with %
  const char *stem;    // of a static pattern rule, or NULL
  Words *needs;        // its prerequisites
  Words *ordered;      // those after |
  Words *recipe;       // MakeLine
  gboolean unsure;     // it stands under an undecided condition
  gboolean adds;       // it has two colons, so its recipe replaces no other
  gboolean built_in;   // it is one of make's own
} MakeRule;

// `target: NAME = value`
typedef struct {
  const char *target;  // a name or a pattern
  const char *name;
  MakeVariable *variable;
} MakeSetting;

typedef struct {
  Reader *reader;
  const char *cwd;
  MakeScope *globals;
  const MakeScope *scope;
  GHashTable *rules;     // a name -> Words of MakeRule
  Words *targets;        // those names, in order
  Words *patterns;       // MakeRule
  Words *settings;       // MakeSetting
  Words *folders;        // of `vpath`
  GHashTable *exported;  // names
  gboolean exports_all;
  gboolean incomplete;  // an included file is missing, so what is not set is not known
  GHashTable *visited;  // the names that the current goal has led to
} Make;

// Reads the Makefile in `cwd`, with the options and variables among `words`. Its goals go to
// `goals`. NULL if there is none to read.
Make *make_load(Reader *reader, const Words *words, const char *cwd, GHashTable *environment,
                Words *goals);
// Reads lines. `script` is the file that they are the whole of, or NULL.
void make_evaluate(Make *make, const char *script, const char *text);

MakeScope *make_scope(Make *make, const MakeScope *parent);
void make_bind(Make *make, MakeScope *scope, const char *name, const char *value);
const MakeVariable *make_find(const MakeScope *scope, const char *name);
// Expanded; NULL if it is not set.
const char *make_get(Make *make, const char *name);
const char *make_expand(Make *make, const char *text);
// The first of the bytes `wanted` outside $(...), or the end.
const char *make_seek(const char *text, const char *wanted);
// What % stands for where `word` fits `pattern` ("" if that has none); else NULL.
const char *make_stem(Make *make, const char *pattern, const char *word);
// `pattern` with `stem` for its %.
const char *make_fill(Make *make, const char *pattern, const char *stem);
// What a shell command prints, on one line.
const char *make_shell(Make *make, const char *command);
