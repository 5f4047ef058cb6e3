// An input list holds the system files that a tool read, and the places where it looked for one in
// vain. It maps "$ROOT/relative/path" to a digest, or to NULL where nothing may exist. The user's
// own files are not in it, since they are in the keys.
#pragma once

#include "ops/tensorflow/environment.h"

typedef struct {
  Storage *storage;
  const TextMap *roots;
  const Strings *search;  // the folders that the tool searched for headers, in order
  const Strings *own;     // opkiln's folders, whose content the key covers
  gint64 started;         // when the tool began, as g_get_real_time gives it
} InputContext;

// ROOT -> folder, for TensorFlow's headers and, unless `portable`, for all others.
TextMap *input_list_roots(Environment *environment, gboolean portable);
// The files in the dependency file of a compiler that ran in `folder`, made absolute. Search
// folders are absolute, so a relative entry is either a view, whose own #include lines matter, or a
// name in a #line directive, which nvcc lists and which is left out.
Strings *input_list_parse_depfile(const char *text, const char *folder);
// Adds the files in `read`, and the absences that their #include lines rest on. Returns FALSE where
// one changed after the tool began.
gboolean input_list_add_headers(TextMap *inputs, const InputContext *context, const Strings *read);
// Adds one path, present or absent. Returns as input_list_add_headers does.
gboolean input_list_add_path(TextMap *inputs, const InputContext *context, const char *path);
// Adds a stored list. Returns FALSE where it is gone, or disagrees with what is there already.
gboolean input_list_merge(TextMap *inputs, Storage *storage, const char *blob);
// Stores a list, and returns the blob's name.
char *input_list_store(const TextMap *inputs, Storage *storage, GError **error);
// Whether the files in a stored list are as they were. `changed` may be NULL, or gets the others.
gboolean input_list_is_current(Storage *storage, const char *blob, const TextMap *roots,
                               Strings *changed);
