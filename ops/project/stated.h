// The libraries that a project's build files state, and the sources that those files pass over.
#pragma once

#include "ops/project/grouping.h"

// A Group for each whole Target that registers an op within `folder`. Of several that state one
// library, the fullest counts.
GPtrArray *stated_groups(const BuildFiles *files, const GPtrArray *members, const char *folder);
// Marks the other groups that the project itself does not build. `scripts` are the tree's.
void stated_mark_unlisted(GPtrArray *groups, const BuildFiles *files, const Strings *scripts);
// The build file, at or above a source, that may build it in a way that only running it would tell;
// or NULL.
const char *stated_unclear_script(const BuildFiles *files, const char *path);
// Why a file that a Target lists is left out all the same, or NULL.
const char *stated_refusal(const Member *member, gboolean linked);
