// Decides which sources make a library together.
#pragma once

#include "ops/project/survey.h"

typedef struct {
  GPtrArray *members;   // Member, borrowed; the first one registers an op, where any does
  char *name;           // the name that a script gives the whole group, or NULL
  gboolean claimed;     // a script names a library that is this group
  gboolean incomplete;  // a header, a function, an op or its kernels were not found
} Group;

// The Groups that have a registration within `folder`. Other members may serve several groups.
GPtrArray *grouping_run(const GPtrArray *members, const char *folder);
// Whether two groups can be one library: no op and no function would be defined twice.
gboolean grouping_compatible(const Group *a, const Group *b);
// Moves the members of `from` into `into`, and leaves it empty.
void grouping_merge(Group *into, Group *from);
// Removes the groups that were merged into others.
void grouping_sweep(GPtrArray *groups);
