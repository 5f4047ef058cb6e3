// The reader of shell scripts. shell_syntax.c parses, shell_words.c expands words, shell.c follows
// the flow, and shell_commands.c knows what builtins and small programs do.
#pragma once

#include "ops/targets/reader.h"

void shell_read(Reader *reader);
// Follows a command line that another language runs in `cwd`, and returns what it prints.
// `environment` may be NULL.
const char *shell_follow(Reader *reader, const char *text, const char *cwd,
                         GHashTable *environment);

// The rest is for those files alone.

typedef enum {
  SHELL_COMMAND,   // `words`
  SHELL_LIST,      // `parts` in turn
  SHELL_PIPE,      // `parts`
  SHELL_SUBSHELL,  // parts[0]
  SHELL_NOT,       // parts[0]
  SHELL_IF,        // a condition and two branches; also &&, || and each arm of a `case`
  SHELL_MATCH,     // whether words[0] fits one of the other words, as in a `case`
  SHELL_FOR,       // parts[0], with words[0] set to each of the other words
  SHELL_WHILE,     // a condition and a body
  SHELL_FUNCTION,  // defines words[0] as parts[0]
} ShellKind;

typedef struct {
  ShellKind kind;
  Words *words;         // as written
  Words *parts;         // ShellNode
  const char *written;  // the word that names the file which takes its output, or NULL
  const char *input;    // its here-document, or NULL
  const char *script;   // NULL for text from within another file
  int line;
} ShellNode;

typedef enum { SHELL_GO_ON, SHELL_CONTINUE, SHELL_BREAK, SHELL_RETURN, SHELL_EXIT } ShellFlow;

typedef struct {
  Reader *reader;
  GHashTable *variables;  // name -> value; all items of an array are under "name[]"
  GHashTable *exported;   // names
  GHashTable *own;        // the names that the script assigns anywhere
  GHashTable *functions;  // name -> ShellNode
  GHashTable *hidden;     // name -> the value that a `local` hides; NULL outside a function
  const char *cwd;        // NULL where it is not known
  const char *script;     // $0
  Words *arguments;       // $1 and on; NULL for those that a user gives
  GString *output;        // takes what is printed, or NULL
  Truth status;           // whether the last command succeeded
  ShellFlow flow;
  ShellFlow adrift;        // a jump that may have happened, after which all is undecided
  gboolean asks_if_empty;  // a variable that is not set then counts as empty
} Shell;

// `script` is the file that `text` is the whole of, or NULL.
ShellNode *shell_parse(Shell *shell, const char *script, const char *text);
// Past the quotes, escape, substitution or single byte at `at`.
const char *shell_skip(Reader *reader, const char *at);

// Appends the fields of a word, split and with patterns matched against files.
void shell_expand(Shell *shell, const char *word, Words *fields);
// A word as one value, as in an assignment.
const char *shell_expand_whole(Shell *shell, const char *word);
// Whether a value fits a pattern.
Truth shell_fits(Shell *shell, const char *value, const char *pattern);

// NULL if it is not set.
const char *shell_get(Shell *shell, const char *name);
void shell_set(Shell *shell, const char *name, const char *value);
// Carries out NAME=value as written, and returns the name. NULL for any other word.
const char *shell_assign(Shell *shell, const char *word);
void shell_run(Shell *shell, const ShellNode *node);
// What `text` prints in a subshell.
const char *shell_capture(Shell *shell, const char *text);
// The exported variables.
GHashTable *shell_environment(Shell *shell);
// Follows the script words[at] with the words after it: in this shell if `sourced`, else in a new
// one.
void shell_run_script(Shell *shell, const Words *words, guint at, gboolean sourced);
void shell_print(Shell *shell, const char *text);
// Follows a command that is no function of the script's. `words` are expanded, and not empty.
Truth shell_command(Shell *shell, const ShellNode *node, const Words *words);
