// Knowing through inotify that paths still mean what they meant. Thread-safe.
#pragma once

#include <glib.h>

// A number, never 0, that has changed if anything happened to a path watched since it was last
// returned. It takes in every event that the kernel has queued by now.
guint64 watch_epoch(void);
// Watches an absolute path until the epoch ends: its file, or its absence, and every folder and
// link on the way. FALSE where the kernel could miss a change, or has no watches to spare.
gboolean watch_path(const char *path);
