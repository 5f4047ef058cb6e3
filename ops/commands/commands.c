#include "ops/commands/commands.h"

#include "base/shim_paths.h"
#include "ops/commands/handlers.h"

static const struct {
  const char *name;
  Handler *handler;
} kCommands[] = {
    {"build", command_build},     {"warm", command_warm},     {"why", command_why},
    {"init", command_init},       {"locate", command_locate}, {"compiler", command_compiler},
    {"explain", command_explain}, {"doctor", command_doctor}, {"toolkit", command_toolkit},
    {"show", command_show},
};

static Handler *find_command(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(kCommands); i++)
    if (g_strcmp0(kCommands[i].name, name) == 0) return kCommands[i].handler;
  return NULL;
}

gboolean commands_exist(const char *name) { return find_command(name) != NULL; }

gboolean commands_check_types(const json_t *request, GError **error) {
  const Field *misfit = schema_misfit(&kOptions, request);
  if (!misfit) return TRUE;
  return fault_set(error, FAULT_USAGE, BAD_REQUEST_FIX, "the request's \"%s\" must be %s",
                   misfit->key, field_description(misfit));
}

json_t *commands_run(Services *services, Storage *storage, const json_t *request, GError **error) {
  g_autoptr(Options) options = schema_read(&kOptions, request);
  g_autoptr(Strings) env = strings_copy(options->env);
  g_ptr_array_add(env, NULL);
  g_auto(GStrv) without_shims = shim_paths_restore((char **)env->pdata);
  Caller caller = {.services = services,
                   .storage = storage,
                   .options = options,
                   .cwd = options->cwd,
                   .env = without_shims};
  Handler *handler = find_command(options->command);
  g_assert(handler);
  g_autoptr(Environment) environment = environment_new(&caller);
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(json_t) data = json_object();
  Reply reply = {.text = text, .data = data};
  g_autoptr(GError) failure = NULL;
  if (!handler(&caller, environment, &reply, &failure)) {
    if (reply.partial) return json_pack("{sO so}", "data", data, "error", fault_to_json(failure));
    if (failure) g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  json_t *result = json_pack("{sO si}", "data", data, "status", reply.status);
  wire_put(result, "text", text->str);
  return result;
}

json_t *commands_precompile_request(const json_t *request, const char *family,
                                    const Strings *flags) {
  g_autoptr(Options) given = schema_read(&kOptions, request);
  Options warm = {.command = "warm",
                  .cwd = given->cwd,
                  .env = given->env,
                  .python = given->python,
                  .facts = given->facts,
                  .installation = given->installation,
                  .cxx = given->cxx,
                  .cpu = given->cpu,
                  .family = (char *)family,
                  .header_flags = (Strings *)flags};
  return schema_write(&kOptions, &warm);
}
