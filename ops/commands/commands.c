#include "ops/commands/commands.h"

SCHEMA_DEFINE(Options, FIELD_TEXT(Options, command), FIELD_TEXT(Options, scope),
              FIELD_TEXT(Options, cwd), FIELD_STRINGS(Options, env), FIELD_TEXT(Options, python),
              FIELD_OPTIONAL(Options, facts, Python), FIELD_STRINGS(Options, paths),
              FIELD_STRINGS(Options, arch), FIELD_STRINGS(Options, include_dirs),
              FIELD_STRINGS(Options, defines), FIELD_STRINGS(Options, libraries),
              FIELD_STRINGS(Options, library_dirs), FIELD_FLAG(Options, cpu),
              FIELD_FLAG(Options, fast_math), FIELD_FLAG(Options, no_build),
              FIELD_FLAG(Options, print_commands), FIELD_FLAG(Options, verbose),
              FIELD_TEXT(Options, cxx), FIELD_TEXT(Options, device_compiler),
              FIELD_TEXT(Options, output), FIELD_TEXT(Options, only),
              FIELD_STRINGS(Options, arguments), FIELD_TEXT(Options, input),
              FIELD_TEXT(Options, family), FIELD_STRINGS(Options, header_flags));

static const struct {
  const char *name;
  Command handler;
} kCommands[] = {
    {"build", command_build},     {"warm", command_warm},     {"why", command_why},
    {"init", command_init},       {"locate", command_locate}, {"compiler", command_compiler},
    {"explain", command_explain}, {"doctor", command_doctor},
};

static Command find_command(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(kCommands); i++)
    if (g_strcmp0(kCommands[i].name, name) == 0) return kCommands[i].handler;
  return NULL;
}

gboolean commands_exist(const char *name) { return find_command(name) != NULL; }

gboolean commands_check_types(const json_t *request, GError **error) {
  const Field *misfit = schema_misfit(&kOptions, request);
  if (!misfit) return TRUE;
  return fault_set(error, FAULT_USAGE, PROTOCOL_FIX, "the request's \"%s\" must be %s", misfit->key,
                   field_description(misfit));
}

json_t *commands_run(Services *services, Storage *storage, const json_t *request, GError **error) {
  g_autoptr(Options) options = schema_read(&kOptions, request);
  g_autoptr(Strings) env = strings_copy(options->env);
  g_ptr_array_add(env, NULL);
  Caller caller = {.services = services,
                   .storage = storage,
                   .request = request,
                   .options = options,
                   .cwd = options->cwd,
                   .env = (char **)env->pdata};
  Command command = find_command(options->command);
  g_assert(command);
  return command(&caller, error);
}

json_t *commands_precompile_request(const json_t *request, const char *family,
                                    const Strings *flags) {
  g_autoptr(Options) given = schema_read(&kOptions, request);
  Options warm = {.command = "warm",
                  .cwd = given->cwd,
                  .env = given->env,
                  .python = given->python,
                  .facts = given->facts,
                  .cxx = given->cxx,
                  .cpu = given->cpu,
                  .family = (char *)family,
                  .header_flags = (Strings *)flags};
  return schema_write(&kOptions, &warm);
}
