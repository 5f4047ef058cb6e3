// `opkiln init [DIR] -- COMMAND`.
#pragma once

#include "base/fault.h"

// Runs `command` as `opkiln run` would, and asks for the opkiln.ini of the libraries that it links.
// Returns the result event.
json_t *init_record(json_t *request, char **command, GError **error);
