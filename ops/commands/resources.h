// The table of `opkiln show resources`, from what ptxas reports.
#pragma once

#include "ops/compile/printout.h"

// What one function needs on one architecture. Sizes are in bytes.
typedef struct {
  char *file;
  char *arch;  // of the machine code that was measured
  char *name;  // demangled
  char *symbol;
  gboolean kernel;  // else a __device__ function that is not inlined, with the last three alone
  int registers;    // for each thread
  int shared;       // static shared memory, for each block
  int stack;        // the frame, for each thread
  int spill_stores;
  int spill_loads;
} Resources;
SCHEMA_DECLARE(Resources, resources)

// The Resources in Printouts of INSPECT_RESOURCES.
GPtrArray *resources_parse(const GPtrArray *printouts);
// Appends them as a table.
void resources_print(const GPtrArray *list, GString *text);
