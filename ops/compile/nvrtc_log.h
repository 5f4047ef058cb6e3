// Reads NVRTC's messages about a device view, whose lines are not the user's.
#pragma once

#include "ops/split/device_view.h"

typedef struct {
  int line;       // in the view; 0 where the error is in a header
  char *message;  // its first line, without the place
  char *text;     // all of it, with the user's files and lines in the place of the view's
} NvrtcError;

// An NvrtcError for each error that has a place.
GPtrArray *nvrtc_log_errors(const char *log, const DeviceView *view);
