// The meaning of opkiln.ini; docs/opkiln-ini.md is its reference.
#pragma once

#include "ops/project/library.h"

#define CONFIG_FORMAT 1

// Appends the Libraries that the file at `path` lists; none where it fails.
gboolean config_read(const char *path, GPtrArray *libraries, GError **error);
