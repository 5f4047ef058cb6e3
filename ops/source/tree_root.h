// Where a project starts.
#pragma once

#include <glib.h>

#define CONFIG_NAME "opkiln.ini"

// Whether a folder holds unrelated things: a home, /tmp, /usr/lib, site-packages.
gboolean tree_is_shared(const char *folder, const char *home);
// Whether a folder has a file that the top of a project or a repository would have.
gboolean tree_is_marked(const char *folder);
// The top of the project that `folder` lies in; `folder` itself where nothing marks one.
char *tree_project_root(const char *folder, const char *home);
