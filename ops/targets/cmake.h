// The reader of CMakeLists.txt. cmake.c runs the language, cmake_condition.c decides conditions,
// cmake_values.c has the commands that compute values, and cmake_targets.c those about targets.
#pragma once

#include "ops/targets/reader.h"

// `scripts` are CMakeLists.txt files: a top one, and then those below it, parents first.
// `option` is a variable to switch on, or NULL. Returns the options that are off and guard a
// library.
const Words *cmake_read(Reader *reader, const Words *scripts, const char *option);

// The rest is for those files alone.

typedef struct CMakeScope {
  GHashTable *variables;  // a NULL value hides the parent's
  struct CMakeScope *parent;
} CMakeScope;

typedef struct {
  const char *path;
  const char *binary;  // its build folder, which is nowhere on disk
  CMakeScope *scope;
  Words *definitions, *includes, *options;  // compiler flags
  Words *links;
} CMakeFolder;

typedef struct {
  Reader *reader;
  CMakeScope *scope;
  CMakeFolder *folder;
  GHashTable *cache;      // name -> value
  GHashTable *routines;   // name -> the function or macro
  GHashTable *folders;    // path -> CMakeFolder
  GHashTable *libraries;  // name -> CMakeLibrary
  GHashTable *files;      // a source's path -> Words, flags of its own
  Words *order;           // CMakeLibrary, as they were declared
  Words *packages;        // what find_package was asked for, in lower case
  const char *option;     // see cmake_read
  Words *options;         // likewise
  int round;              // 0, and one more for each folder that the top one did not reach
  enum { CMAKE_GO_ON, CMAKE_CONTINUE, CMAKE_BREAK, CMAKE_RETURN } flow;
} CMake;

// NULL if it is not defined.
const char *cmake_get(CMake *cmake, const char *name);
// A NULL value unsets it.
void cmake_set(CMake *cmake, const char *name, const char *value);
// A value that names a path, made absolute against the current folder.
const char *cmake_absolute(CMake *cmake, const char *value);

// A quoted argument starts with CMAKE_QUOTED.
#define CMAKE_QUOTED "\004"
Truth cmake_condition(CMake *cmake, const Words *arguments);
// Whether a value counts as true.
Truth cmake_truth(const char *value);
// The first match of a regular expression and its groups, which also go to CMAKE_MATCH_n.
Truth cmake_match(CMake *cmake, const char *pattern, const char *text);
// NULL for a pattern or text that is not known, or too long.
GRegex *cmake_regex(CMake *cmake, const char *pattern, const char *text);
// `text` with each $<...> evaluated for a source in `language`.
const char *cmake_generate(CMake *cmake, const char *text, const char *language);

// Each returns whether the command is one of its own.
gboolean cmake_value_command(CMake *cmake, const char *name, const Words *arguments);
gboolean cmake_target_command(CMake *cmake, const char *name, const Words *arguments);
// Makes a Target of each shared library.
void cmake_draft_targets(CMake *cmake);
