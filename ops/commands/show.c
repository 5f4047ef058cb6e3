// `opkiln show`: what the compilers read and make, and how an editor is to read the sources.
#include "base/pattern.h"
#include "ops/commands/handlers.h"
#include "ops/commands/resources.h"
#include "ops/compile/compile.h"
#include "ops/project/completion.h"
#include "ops/project/project.h"
#include "ops/toolchain/archs.h"

#define EDITOR_SUBJECT "compile-commands"
// In the order of InspectionSubject.
static const char *const kSubjectNames[] = {"views", "ptx", "resources", NULL};

static void show_printouts(const GPtrArray *printouts, Reply *reply) {
  EACH (const Printout, printout, printouts) {
    g_autofree char *file = pattern_replace("[\\r\\n]", printout->file, " ");
    g_string_append_printf(reply->text, "// ==== %s: %s%s%s ====\n%s\n", file, printout->title,
                           printout->arch ? " for " : "", printout->arch ? printout->arch : "",
                           printout->text);
  }
  json_object_set_new(reply->data, "printouts", schema_write_list(&kPrintout, printouts));
}

static void show_resources(const Caller *caller, const GPtrArray *printouts, Reply *reply) {
  EACH (const Printout, printout, printouts) {
    if (!archs_is_ptx(printout->arch)) continue;
    services_note(caller->services,
                  "the driver compiles %s for each GPU, so these figures are for sm%s; --arch "
                  "names another GPU",
                  printout->arch, strchr(printout->arch, '_'));
  }
  g_autoptr(GPtrArray) list = resources_parse(printouts);
  resources_print(list, reply->text);
  json_object_set_new(reply->data, "functions", schema_write_list(&kResources, list));
}

static gboolean show_compiled(const Caller *caller, Environment *environment,
                              const GPtrArray *libraries, InspectionSubject subject, Reply *reply,
                              GError **error) {
  g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)printout_free);
  EACH (ProjectLibrary, library, libraries) {
    if (!completion_settle(caller, environment, library, error)) return FALSE;
    g_autoptr(LibrarySpec) spec = project_spec(caller, library);
    GPtrArray *printouts = compile_printouts(caller, environment, spec, subject, error);
    if (!printouts) return FALSE;
    if (!printouts->len) services_note(caller->services, "%s has no GPU kernels", spec->name);
    g_ptr_array_extend_and_steal(all, printouts);
  }
  if (subject == INSPECT_RESOURCES)
    show_resources(caller, all, reply);
  else
    show_printouts(all, reply);
  return TRUE;
}

// An entry a line.
static gboolean show_editor_commands(const Caller *caller, Environment *environment,
                                     const GPtrArray *libraries, Reply *reply, GError **error) {
  json_t *list = json_array();
  json_object_set_new(reply->data, "commands", list);
  g_autoptr(Strings) lines = strings_new();
  EACH (const ProjectLibrary, library, libraries) {
    g_autoptr(LibrarySpec) spec = project_spec(caller, library);
    g_autoptr(GPtrArray) commands = compile_editor_commands(caller, environment, spec, error);
    if (!commands) return FALSE;
    EACH (const EditorCommand, command, commands) {
      json_t *entry = schema_write(&kEditorCommand, command);
      json_array_append_new(list, entry);
      g_ptr_array_add(lines, wire_dump(entry));
    }
  }
  g_autofree char *joined = strings_join(lines, ",\n");
  g_string_append_printf(reply->text, "[\n%s\n]\n", joined);
  return TRUE;
}

gboolean command_show(const Caller *caller, Environment *environment, Reply *reply,
                      GError **error) {
  const char *name = caller->options->subject ? caller->options->subject : "";
  int subject = choice_find(kSubjectNames, name);
  if (subject < 0 && !g_str_equal(name, EDITOR_SUBJECT))
    return fault_set(error, FAULT_USAGE, "See `opkiln show --help`.",
                     "show takes views, ptx, resources or " EDITOR_SUBJECT ", not \"%s\"", name);
  if (subject >= 0 && caller->options->no_build)
    return fault_set(error, FAULT_USAGE, "Unset OPKILN_NO_BUILD.",
                     "show %s runs the compilers, which --no-build forbids", name);
  g_autoptr(GPtrArray) libraries = project_libraries(caller, environment, error);
  if (!libraries) return FALSE;
  if (subject < 0) return show_editor_commands(caller, environment, libraries, reply, error);
  return show_compiled(caller, environment, libraries, (InspectionSubject)subject, reply, error);
}
