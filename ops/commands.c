#include "ops/commands.h"

static const struct {
  const char *name;
  Command handler;
} kCommands[] = {
    {"build", command_build},     {"warm", command_warm},     {"why", command_why},
    {"init", command_init},       {"locate", command_locate}, {"compiler", command_compiler},
    {"explain", command_explain}, {"doctor", command_doctor},
};

Command commands_find(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(kCommands); i++)
    if (g_strcmp0(kCommands[i].name, name) == 0) return kCommands[i].handler;
  return NULL;
}
