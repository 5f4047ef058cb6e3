// Makes a Target from compiler command lines in which some words are not known.
#pragma once

#include "ops/targets/call.h"
#include "ops/targets/reader.h"

// A command that makes a file.
typedef struct {
  Words *words;      // the first is nvcc, g++, gcc or ar
  const char *cwd;   // NULL where it is not known
  const char *only;  // the one source that it makes this file from; NULL for all that it names
  gboolean shared;   // it makes a shared library
  Target *target;    // of that library, or NULL
  gboolean unsure;   // it runs under an undecided condition
  int goal;          // the Reader's when it ran
} Step;

// Starts a target at the place being read. `file` is the library's file name, as a value.
Target *draft_new(Reader *reader, const char *file);
void draft_name(Reader *reader, Target *target, const char *file);
// Whether two targets have the same sources, with the same macros.
gboolean draft_alike(const Target *a, const Target *b);
// Keeps the target if it has a source of its own or of a linked library, else frees it.
gboolean draft_finish(Reader *reader, Target *target);
void draft_free(Target *target);
void draft_doubt(Target *target, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Adds a file that a build file lists: a source, which `command` compiles in `cwd`, or what a Step
// made. With `linked` it belongs to another library.
void draft_add_file(Reader *reader, Target *target, const Words *command, const char *cwd,
                    const char *file, gboolean linked);
// Adds all that a command line names: sources, objects and libraries.
void draft_add_command(Reader *reader, Target *target, const Words *command, const char *cwd,
                       gboolean linked);
// Gives a target the files of each library that it names with -l and another of `targets` is.
void draft_link(Target *target, const GPtrArray *targets);
// Sorts a command line as if its undecided conditions held. NULL if a limit is hit.
CompilerCall *draft_parse(Reader *reader, const Words *command);
// Reports the macros and libraries among `flags` as the script's LooseFlags, if there are any.
void draft_loose(Reader *reader, const char *script, const Words *flags);
