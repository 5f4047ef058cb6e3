// The system files that a step read, and the places where it looked for one in vain, in the form
// that storage_inputs_hold checks. The user's own files are in the views, and so in the keys.
#pragma once

#include "ops/tensorflow/environment.h"

typedef struct {
  Storage *storage;
  const json_t *roots;
  const Strings *search;  // the folders that the step searched for headers, in order
  const Strings *own;     // opkiln's folders, whose content the step's key covers
  gint64 started;         // when the step began, as g_get_real_time gives it
} InputsContext;

// {ROOT: folder} for TensorFlow's headers and, unless `portable`, for all others.
json_t *inputs_roots(Target *target, gboolean portable);
// The files in the dependency file of a compiler that ran in `folder`, made absolute. Search
// folders are absolute, so a relative entry is either a view, whose own #include lines matter, or a
// name in a #line directive, which nvcc lists and which is left out.
Strings *inputs_parse_depfile(const char *text, const char *folder);
// Adds the files in `read`, and the absences that their #include lines rest on. Returns FALSE where
// one changed after the step began.
gboolean inputs_add_headers(json_t *inputs, const InputsContext *context, const Strings *read);
// Adds one path, present or absent. Returns as inputs_add_headers does.
gboolean inputs_add_path(json_t *inputs, const InputsContext *context, const char *path);
// Adds those in a blob. Returns FALSE where it is gone, or disagrees with what is there already.
gboolean inputs_merge(json_t *inputs, Storage *storage, const char *blob);
// Stores them, and returns the blob's name.
char *inputs_store(const json_t *inputs, Storage *storage, GError **error);
