// Whose a header is, where it is not the user's to correct.
#pragma once

#include <glib.h>

// The library that a path's own name shows it to be part of, as "Eigen"; or NULL. It holds for a
// copy inside the user's project too.
const char *owner_by_name(const char *path);
// Likewise, or by the folder that it is installed in, on whatever machine.
const char *owner_by_place(const char *path);
// Whether a program wrote the file. `text` is its content, or NULL where that is not at hand.
gboolean owner_is_generator(const char *path, const char *text);
