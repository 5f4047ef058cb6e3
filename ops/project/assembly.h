// From a group of sources to a library: each file's flags, and the notes that say what was chosen.
#pragma once

#include "ops/project/discovery.h"
#include "ops/project/library.h"

ProjectLibrary *assembly_library(const Discovery *discovery, const Group *group,
                                 const char *folder);
// Adds a source that was found later, with the flags of the library's own.
void assembly_add(ProjectLibrary *library, const Member *member, const LibrarySpec *like,
                  const char *folder);
// "a.cc, b.cc, and 3 more", from `folder`.
char *assembly_list_paths(const char *folder, const Strings *paths);
