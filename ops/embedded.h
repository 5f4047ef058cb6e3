// The files that the daemon carries inside itself; tools/embed.py writes the table.
#pragma once

#include <string.h>

typedef struct {
  const char *name;  // below ops/include or ops/tensorflow/trial, or a script in the Python package
  const char *text;
} Embedded;

// Ends with a row of zeros.
extern const Embedded kEmbedded[];

// A file's text, or NULL.
static inline const char *embedded_text(const char *name) {
  const Embedded *file = kEmbedded;
  while (file->name && strcmp(file->name, name) != 0) file++;
  return file->text;
}
