// One HTTP request, made with libcurl on the calling thread.
#pragma once

#include "cache/remote.h"

// What another thread may know of a request while it runs. Both are atomic.
typedef struct {
  int abandoned;  // set by that thread: nobody waits, so the file is to be left alone
  int resolving;  // a host's name is being looked up
} HttpProgress;

// It can block past the transfer's time-out, on the resolver or on the disk.
TransferResult http_perform(const Remote *remote, Transfer *transfer, HttpProgress *progress);
