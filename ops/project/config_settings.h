// The keys of a library's section in opkiln.ini, and of a group of its files.
#pragma once

#include "ops/project/ini.h"

// Sources with these suffixes must be listed with them.
#define RARE_SUFFIXES ".c++ .C"

// One file that is being read.
typedef struct {
  const char *path;
  char *folder;
  GPtrArray *entries;  // IniEntry
  Strings *headers;    // the paths of the headers that it generates
  GError **error;
} Config;

// What a section says.
typedef struct {
  Strings *sources, *exclude, *quote_dirs, *libraries, *library_dirs;  // a library's only
  Strings *files, *language;                                           // a group's only
  Strings *include_dirs, *forced_includes, *defines, *host_flags, *device_flags;
} Settings;

// Reads a library's section, or a `group`'s. `settings` must be cleared after a failure too.
gboolean settings_read(const Config *config, const IniEntry *section, gboolean group,
                       Settings *settings);
void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

// The paths that an item matches. It may have been typed on Windows or macOS, or saved as Latin-1.
Strings *settings_match_paths(const Config *config, const char *item);
// A value that is one word, in lower case, without quotes or a comment after a semicolon.
char *settings_single_word(const IniEntry *entry);
// Whether `entry` is a key of `section`.
gboolean settings_belongs(const IniEntry *entry, const IniEntry *section);
