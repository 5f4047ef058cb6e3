#include "ops/commands.h"

static const struct {
  const char *name;
  Command handler;
} kCommands[] = {
    {"init", command_init},
    {NULL, NULL},
};

Command commands_find(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(kCommands); i++)
    if (g_strcmp0(kCommands[i].name, name) == 0) return kCommands[i].handler;
  return NULL;
}
