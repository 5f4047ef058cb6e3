// Regular expressions over bytes. A pattern must be a constant: it is compiled once, and kept.
#pragma once

#include <glib.h>

// The groups of the first match, the whole match first; or NULL.
char **pattern_match(const char *pattern, const char *text);
// `text` with every match replaced.
char *pattern_replace(const char *pattern, const char *text, const char *replacement);
// Whether it matches anywhere.
gboolean pattern_found(const char *pattern, const char *text);
