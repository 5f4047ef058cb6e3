// How many compilers this process may run at once, and how much memory it may use.
#pragma once

#include <glib.h>

// The least that the processors, the memory and the cgroup's limits allow, and at least 1.
int slots_count(void);
// What the limits of the cgroups in `membership` (the text of /proc/self/cgroup) and their
// ancestors, mounted below `mount`, leave of `most`.
int slots_within_cgroups(int most, const char *membership, const char *mount);
// The bytes that the machine has and the cgroup's limits allow.
gint64 slots_memory(void);
// As slots_within_cgroups, for `most` bytes.
gint64 slots_memory_within_cgroups(gint64 most, const char *membership, const char *mount);
