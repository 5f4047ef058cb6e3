// The files of a project that bear on its libraries, found by a bounded walk.
#pragma once

#include "base/fault.h"
#include "ops/source/tree_root.h"

#define TEMPLATE_SUFFIXES ".h.in .hpp.in .cuh.in .h.cmake .hpp.cmake"

// Each list holds absolute paths, shallow ones first.
typedef struct {
  char *root;           // the folder that was walked
  Strings *sources;     // files with one of SOURCE_SUFFIXES
  Strings *headers;     // files with one of HEADER_SUFFIXES
  Strings *templates;   // config.h.in and the like
  Strings *protos;      // .proto files
  Strings *scripts;     // Python files and build files, which may name a library
  Strings *configs;     // the opkiln.ini of folders below the root; those are not entered
  Strings *models;      // the SavedModels below the root that hold sources; nothing is taken there
  Strings *unsearched;  // each folder that was not read to its end, with the reason in brackets
} Tree;

// Passes over hidden folders, build folders, environments, SavedModels and links to folders.
// Without `descends` it reads the root alone.
Tree *tree_walk(const char *root, gboolean descends);
void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

// How many leading folders two paths have in common.
int tree_nearness(const char *a, const char *b);
