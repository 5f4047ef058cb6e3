// Finds the sources of a library file, be it there or not.
#pragma once

#include "ops/project/library.h"
#include "ops/tensorflow/environment.h"

typedef struct {
  char *folder;          // what to build; NULL where no sources were found
  GPtrArray *libraries;  // the Libraries of that folder which together are the file
  Strings *others;       // where none were found: the names of the libraries that are near
  Strings *notes;        // says where the search was cut short
} Nearby;

// Looks beside the file, then ever wider within its project. Fails on a faulty opkiln.ini.
gboolean nearby_find(const Caller *caller, Environment *environment, const char *path,
                     Nearby *nearby, GError **error);
void nearby_clear(Nearby *nearby);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Nearby, nearby_clear)
