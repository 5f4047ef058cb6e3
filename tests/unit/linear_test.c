// The work of each step is linear in the number of #if blocks. No clock is read: the code under
// test is compiled to call a function from each of its basic blocks, and that counts.
#include "tests/bench/conditionals.h"

// Each further NEST_DEPTH blocks may cost this much more than those before them.
#define TOLERANCE 1.005

static gint64 basic_blocks;

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void __sanitizer_cov_trace_pc(void) { basic_blocks++; }

static gint64 count(void) { return basic_blocks; }

static void check(const Body *body, Layout layout, gboolean cuda) {
  gint64 costs[3][STEP_COUNT] = {0};
  for (int i = 0; i < 3; i++) {
    g_autofree char *source = conditionals_source(layout, body, (i + 1) * NEST_DEPTH);
    conditionals_read(source, cuda, count, costs[i]);
  }
  for (Step step = 0; step < STEP_COUNT; step++) {
    gint64 second = costs[1][step] - costs[0][step];
    gint64 third = costs[2][step] - costs[1][step];
    g_assert_true(second > 0 || step == STEP_SPLIT);
    if ((double)third <= (double)second * TOLERANCE) continue;
    g_test_message("%s, %s, %s: %ld basic blocks, and then %ld", kStepNames[step],
                   kLayoutNames[layout], cuda ? "CUDA" : "C++", (long)second, (long)third);
    g_test_fail();
  }
}

static void test_body(const void *body) {
  for (Layout layout = 0; layout < LAYOUT_COUNT; layout++) {
    check(body, layout, FALSE);
    check(body, layout, TRUE);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (const Body *body = kBodies; body->name; body++) {
    g_autofree char *name = g_strconcat("/linear/", body->name, NULL);
    g_test_add_data_func(name, body, test_body);
  }
  return g_test_run();
}
