#include <glib.h>
#include <stdio.h>

#include "ops/worker/worker.h"

static const struct {
  const char *name;
  int (*run)(int argc, char **argv);
} kVerbs[] = {
    {"supervise", worker_supervise},
    {"gpu", worker_gpu},
    {"nvrtc", worker_nvrtc},
    {"nvrtc-info", worker_nvrtc_info},
};

int main(int argc, char **argv) {
  for (size_t i = 0; argc > 1 && i < G_N_ELEMENTS(kVerbs); i++)
    if (g_str_equal(argv[1], kVerbs[i].name)) return kVerbs[i].run(argc - 1, argv + 1);
  (void)fputs("opkiln-worker is started by opkilnd; see opkiln --help\n", stderr);
  return 2;
}
