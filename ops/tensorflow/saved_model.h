// Asks the caller's TensorFlow which ops of a SavedModel it lacks.
#pragma once

#include "ops/caller.h"

// What client/python/opkiln/_model_ops.py prints.
typedef struct {
  char *tensorflow;  // its version
  Strings *lacking;  // sorted names
  char *failure;     // why the file is no model; NULL where it is one
} ModelOps;
SCHEMA_DECLARE(ModelOps, model_ops)

// Whether `path` is a folder or is named as a model's graph file, and so is meant as a model.
gboolean saved_model_is_meant(const char *path);
// The graph file that such a path stands for.
char *saved_model_file(const char *path, GError **error);
// Imports TensorFlow in a child of `python`, which parses the file and runs nothing of it.
ModelOps *saved_model_ops(const Caller *caller, const Python *python, const char *file,
                          GError **error);
