// Turns a compiler call into a LibrarySpec, leaving out the folders and files that the target
// supplies.
#pragma once

#include "ops/compile/spec.h"
#include "ops/shim/deferred.h"
#include "ops/source/skim.h"
#include "ops/targets/call.h"

// Adds one of the call's sources. Flags and paths that were dropped go to `corrected`.
SourceSpec *call_spec_add_source(LibrarySpec *spec, const CompilerCall *call, const char *cwd,
                                 const char *name, Strings *corrected);
// Adds the call's libraries and its inputs other than sources. Deferred objects among them, also
// in archives, go to `gathering` instead.
void call_spec_add_links(LibrarySpec *spec, const CompilerCall *call, const char *cwd,
                         const Gathering *gathering, Strings *corrected);
// Scans a source as a build would, but for TensorFlow's own headers.
Skim *call_spec_scan(Snapshot *snapshot, const SourceSpec *source, GError **error);
