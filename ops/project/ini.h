// The syntax of opkiln.ini. GKeyFile gives no line numbers, takes no value over several lines and
// lets a repeated key win silently, so the lines are read here.
#pragma once

#include "base/fault.h"

#define INI_MAX_BYTES (256 << 10)

typedef struct {
  char *section;
  char *key;    // NULL in the entry that stands for a section's own line
  char *value;  // without comments; the lines that continue it are joined by newlines
  int line;
} IniEntry;

// The IniEntries of a file called `name`. Takes any line ends, a byte order mark, and UTF-16.
GPtrArray *ini_parse(const char *name, const char *bytes, size_t size, GError **error);
// A value's items. White space, commas and semicolons part them, except within quotes or brackets.
Strings *ini_list(const char *name, const IniEntry *entry, GError **error);
// An item as ini_list would read it back.
char *ini_quote(const char *item);
// Sets a FAULT_CONFIG that starts with the file's name and line, and returns FALSE.
gboolean ini_fail(GError **error, const char *name, int line, const char *fix, const char *format,
                  ...) G_GNUC_PRINTF(5, 6);
