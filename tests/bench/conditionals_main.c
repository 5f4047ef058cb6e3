// Times each step of a build on sources with many #if blocks: `conditionals_bench BLOCKS [BODY]`.
// A row sums the three layouts, each as C++ and as CUDA.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/bench/conditionals.h"

static gint64 processor_microseconds(void) { return clock() * G_USEC_PER_SEC / CLOCKS_PER_SEC; }

int main(int argc, char **argv) {
  int blocks = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1000;
  printf("%-16s", "ms of CPU");
  for (Step step = 0; step < STEP_COUNT; step++) printf("%10s", kStepNames[step]);
  for (const Body *body = kBodies; body->name; body++) {
    if (argc > 2 && !g_str_equal(argv[2], body->name)) continue;
    gint64 costs[STEP_COUNT] = {0};
    for (Layout layout = 0; layout < LAYOUT_COUNT; layout++) {
      g_autofree char *source = conditionals_source(layout, body, blocks);
      conditionals_read(source, FALSE, processor_microseconds, costs);
      conditionals_read(source, TRUE, processor_microseconds, costs);
    }
    printf("\n%-16s", body->name);
    for (Step step = 0; step < STEP_COUNT; step++) printf("%10ld", (long)(costs[step] / 1000));
    (void)fflush(stdout);
  }
  return puts("") < 0;
}
