// `opkiln warm`, and the daemon's idle work: probes, precompiled headers, the runtime and the
// guard.
#include "ops/commands/commands.h"
#include "ops/compile/fences.h"
#include "ops/compile/host.h"
#include "ops/compile/parallel.h"

static json_t *precompile(void *flags, void *workshop, GError **error) {
  return host_header(workshop, flags, TRUE, error);
}

static void add_plain(GPtrArray *all, const Workshop *workshop, gboolean eigen_gpu,
                      gboolean stream_executor) {
  g_auto(Flavour) flavour = flavour_plain(workshop, eigen_gpu, stream_executor);
  g_ptr_array_add(all, g_ptr_array_ref(flavour.flags));
}

json_t *command_warm(const Caller *caller, GError **error) {
  g_autoptr(Target) target = target_new(caller);
  g_autoptr(Workshop) workshop =
      workshop_new(caller, target, wire_text(caller->request, "family"), error);
  if (!workshop) return NULL;
  g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  gboolean idle = caller->options->header_flags->len > 0;
  gboolean cuda = !idle && workshop->gpu && workshop->cuda;
  if (idle)
    g_ptr_array_add(all, wire_strings(caller->request, "header_flags"));
  else
    add_plain(all, workshop, FALSE, FALSE);
  if (cuda) {
    add_plain(all, workshop, TRUE, FALSE);
    add_plain(all, workshop, TRUE, TRUE);
  }
  g_autoptr(json_t) headers = parallel_map(caller->services, all, precompile, workshop, error);
  g_autoptr(json_t) runtime = headers && cuda ? host_runtime(workshop, error) : NULL;
  g_autoptr(json_t) guard = runtime ? fences_guard(workshop, error) : NULL;
  if (!headers || (cuda && !guard)) return NULL;
  g_autoptr(GError) absent = NULL;
  if (!idle && workshop->gpu &&
      (!target_cuda_headers(target, &absent) || !target_nvrtc(target, &absent))) {
    g_autoptr(json_t) fault = fault_to_json(absent);
    services_note(caller->services, "CUDA files cannot be built yet: %s. %s",
                  wire_text(fault, "message"), wire_text(fault, "fix"));
  }
  g_autofree char *text = g_strdup_printf("ready for TensorFlow %s with %s\n",
                                          wire_text(workshop->tensorflow, "version"),
                                          wire_text(workshop->compiler, "path"));
  json_t *result = wire_object("text", text, NULL);
  json_object_set_new(result, "data", json_pack("{si}", "headers", (int)all->len));
  return result;
}
