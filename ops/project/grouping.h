// Decides which sources make a library together.
#pragma once

#include "ops/project/survey.h"

typedef struct {
  GPtrArray *members;    // Member, borrowed; the first one registers an op, where any does
  char *name;            // the name that a script gives the whole group, or NULL
  const Target *target;  // what a build file states of it, or NULL
  const char *unlisted;  // a build file that makes its folder's libraries without it, or NULL
  gboolean claimed;      // a script names a library that is this group
  gboolean incomplete;   // a header, a function, an op or its kernels were not found
} Group;

// An empty array that owns its Groups.
GPtrArray *grouping_list_new(void);
// Appends a group of one member.
Group *grouping_start(GPtrArray *groups, const Member *member);
// Adds to `groups`, which holds those that build files state, the Groups that the other members
// make. Each has a registration within `folder`. Other members may serve several groups.
void grouping_run(GPtrArray *groups, const GPtrArray *members, const char *folder);
// Whether two groups can be one library: no op and no function would be defined twice.
gboolean grouping_compatible(const Group *a, const Group *b);
// Moves the members of `from` into `into`, and leaves it empty.
void grouping_merge(Group *into, Group *from);
// Removes the groups that were merged into others.
void grouping_sweep(GPtrArray *groups);
