// What a folder's sources and its project's build files show.
#pragma once

#include "ops/project/grouping.h"
#include "ops/tensorflow/environment.h"

typedef struct {
  Tree *tree;  // the folder's, or the whole project's where the folder leans on that
  BuildFiles *build_files;
  GPtrArray *members;  // Member
  GPtrArray *groups;   // Group
  gboolean whole;      // the tree is the whole project's
  gboolean gpu;        // whether GPU kernels are built
  const char *model;   // the request's: the tree has no file from a model's folder; or NULL
} Discovery;

// With `shallow`, a home or another shared folder is not searched below its top. With `wanted`, the
// whole project is searched, and each source that holds one of those words is read.
Discovery discovery_run(const Caller *caller, Environment *environment, const char *folder,
                        gboolean shallow, const Strings *wanted);
void discovery_clear(Discovery *discovery);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Discovery, discovery_clear)
