// A deferred object: what `-c` leaves in place of an object, so that the link builds the whole
// library at once. It is a linker script that stops any other linker with advice, and its comment
// holds one record:
//
//   {"spec", "tensorflow": whether the source reaches TensorFlow's headers,
//    "corrected": [stale flags], "cwd", "argv": the real compiler's call, without its -o}
#pragma once

#include "base/wire.h"

// The text of a deferred object.
char *deferred_text(const json_t *record);
// The record in a deferred object's bytes, or NULL.
json_t *deferred_parse(const char *bytes, size_t size);
// Appends to `records` those in an object or an archive, each with its "file" and, in an archive,
// its "member". Returns whether the file also holds something else, which the linker must see.
gboolean deferred_gather(const char *path, json_t *records);
