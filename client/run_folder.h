// The folder that `opkiln run` prepares: the shims, a toolkit around them, and the Python hooks.
#pragma once

#include "base/text.h"

// The folder that holds exactly these `links` (relative path to target) and `files` (relative path
// to text, where "#!" starts a program's); NULL where it cannot be made. Equal contents give an
// equal path.
char *run_folder_make(const TextMap *links, const TextMap *files);
