// Made-up sources with many #if blocks, and each step of a build that reads one. The benchmark
// times the steps, and tests/unit/linear_test.c counts their work.
#pragma once

#include "base/text.h"

#define NEST_DEPTH 20

typedef enum { LAYOUT_SEQUENCE, LAYOUT_CHAIN, LAYOUT_NESTS, LAYOUT_COUNT } Layout;
extern const char *const kLayoutNames[LAYOUT_COUNT];

typedef enum { STEP_SKIM, STEP_BRIDGES, STEP_STAGING, STEP_SPLIT, STEP_DIAGNOSIS, STEP_COUNT } Step;
extern const char *const kStepNames[STEP_COUNT];

// What each block holds.
typedef struct {
  const char *name;  // NULL ends the table
  const char *text;  // each `@` becomes the block's number
} Body;
extern const Body kBodies[];

char *conditionals_source(Layout layout, const Body *body, int blocks);
// Adds to each of `costs` how far `meter` advanced during that step.
void conditionals_read(const char *source, gboolean cuda, gint64 (*meter)(void),
                       gint64 costs[STEP_COUNT]);
