// How many compilers this process may run at once.
#pragma once

// The least that the processors, the memory and the cgroup's limits allow, and at least 1.
int slots_count(void);
// What the limits of the cgroups in `membership` (the text of /proc/self/cgroup) and their
// ancestors, mounted below `mount`, leave of `most`.
int slots_within_cgroups(int most, const char *membership, const char *mount);
