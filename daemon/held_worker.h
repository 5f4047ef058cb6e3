// opkiln-worker, held open from the daemon's start. An upgrade that removes or replaces the file
// then changes nothing for the builds under way. All of it is for the loop thread.
#pragma once

#include <glib.h>

void held_worker_open(void);
// Where it is installed, and the name by which `ops` asks for it.
const char *held_worker_path(void);
// The path by which a child of the daemon starts it; NULL if it may be another release's by now.
char *held_worker_file(void);
