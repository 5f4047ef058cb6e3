// The reader of Bazel's BUILD files.
#pragma once

#include "ops/targets/reader.h"

// Reads the BUILD file at reader->script, and the packages and macros that its libraries need.
void bazel_read(Reader *reader);
