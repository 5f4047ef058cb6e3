// A text that a compiler read or wrote for one source.
#pragma once

#include "base/schema.h"

typedef enum {
  INSPECT_VIEWS,  // what the compilers read
  INSPECT_PTX,
  INSPECT_RESOURCES,  // ptxas's report
  INSPECT_WARNINGS,
} InspectionSubject;

typedef struct {
  char *file;   // the source's name
  char *title;  // "host view", "device view", or the compiler that wrote it
  char *arch;   // NULL where it is not for one architecture
  char *text;
} Printout;
SCHEMA_DECLARE(Printout, printout)
