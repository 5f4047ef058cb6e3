// What the files behind daemon/storage.h share.
#pragma once

#include "cache/site.h"
#include "daemon/storage.h"

struct Storage {
  Services *services;
  Settings *settings;
  Site site;
  gint explained;  // whether the caller has heard the site's note
};

// The key that a record is filed under: `key` itself if it is a digest, or else its digest.
char *storage_key(const char *key);
