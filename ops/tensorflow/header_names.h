// TensorFlow's headers, by their names and folders.
#pragma once

#include "ops/tensorflow/installation.h"

// Whether an #include of this name means TensorFlow, or a library that it bundles.
gboolean tensorflow_claims_header(const char *header);
// Whether every release has it.
gboolean tensorflow_is_essential_header(const char *header);
gboolean tensorflow_has_header(const TensorFlow *tensorflow, const char *header);
// A header of this installation's with the same last component, or NULL.
char *tensorflow_find_namesake(const TensorFlow *tensorflow, const char *header);
// Whether a path, as a script spells it, leads into some TensorFlow's include folder.
gboolean tensorflow_names_include_folder(const char *path);
// Whether a folder holds some TensorFlow's headers or libraries.
gboolean tensorflow_supplies_folder(const char *folder);
// Adds to `files` ({relative path: text}) the headers that builds read in place of TensorFlow's.
void tensorflow_add_overrides(const TensorFlow *tensorflow, TextMap *files);
