// The mark on a socket whose daemon has stayed silent, which spares later clients the wait. It is
// the socket's sticky bit, so it goes when the socket does. The Python package knows it too.
#pragma once

#include <glib.h>

void silence_mark(const char *path);
// Whether the socket is marked, and its daemon still does not answer at once. If it does, the mark
// is removed.
gboolean silence_lasts(const char *path);
