// The meaning of opkiln.ini; docs/opkiln-ini.md is its reference.
#pragma once

#include "ops/project/library.h"

#define CONFIG_FORMAT 1

// Appends the Libraries that the file at `path` lists; none where it fails.
gboolean config_read(const char *path, GPtrArray *libraries, GError **error);
// Likewise for the `bytes` that such a file would hold.
gboolean config_parse(const char *path, const char *bytes, size_t size, GPtrArray *libraries,
                      GError **error);
