// A SavedModel is often a download, and loading one is no request to compile what came with it.
// While its ops are built, nothing is taken from its folder, or from another model's.
//
// In each function, `model` is the absolute path of that folder. With NULL, everything is allowed.
#pragma once

#include "base/text.h"

// The names of a model's graph file, in the order in which TensorFlow looks for them.
#define MODEL_FILES "saved_model.pb saved_model.pbtxt"

// The path of the graph file in `folder`, or NULL.
char *model_folder_file(const char *folder);
// The model's folder that `path` lies in, or that a link on the way to it leads through; or NULL.
char *model_folder_around(const char *model, const char *path);
// Fails where there is such a folder.
gboolean model_folder_check(const char *model, const char *path, GError **error);
// Likewise for each path.
gboolean model_folder_check_all(const char *model, const Strings *paths, GError **error);
// Removes the paths that would fail.
void model_folder_filter(const char *model, Strings *paths);
