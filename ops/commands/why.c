// `opkiln why`: whether a build would be a hit, and what changed if not.
#include "ops/commands/handlers.h"
#include "ops/compile/compile.h"
#include "ops/project/project.h"

gboolean command_why(const Caller *caller, Environment *environment, Reply *reply, GError **error) {
  g_autoptr(GPtrArray) libraries = project_libraries(caller, environment, error);
  if (!libraries) return FALSE;
  json_t *list = json_array();
  json_object_set_new(reply->data, "libraries", list);
  EACH (const ProjectLibrary, chosen, libraries) {
    g_autoptr(LibrarySpec) spec = project_spec(caller, chosen);
    g_autoptr(Strings) changes = compile_explain_miss(caller, environment, spec, error);
    if (!changes) return FALSE;
    g_string_append_printf(reply->text, "%s: %s\n", spec->name, changes->len ? "miss" : "hit");
    EACH (const char, change, changes) g_string_append_printf(reply->text, "  %s\n", change);
    json_t *library = json_pack("{sb so}", "hit", !changes->len, "changes", wire_list(changes));
    wire_put(library, "name", spec->name);
    json_array_append_new(list, library);
  }
  return TRUE;
}
