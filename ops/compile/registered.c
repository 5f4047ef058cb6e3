#include "ops/compile/registered.h"

#include "ops/compile/compiled_unit.h"
#include "ops/compile/parallel.h"
#include "ops/compile/preprocess.h"
#include "ops/tensorflow/ops.h"

#define MAX_OPS_SHOWN 8

typedef struct {
  const Build *build;
  const Toolset *toolset;
  const GPtrArray *units;  // CompiledUnit, in the order of the build's
} Shared;

static void *read_unit(void *item, void *data, GError **error) {
  const Shared *shared = data;
  const TranslationUnit *unit = item;
  g_autoptr(Registered) registered = registered_new();
  if (!ops_may_register(unit->skim)) {
    // Without TensorFlow's headers the macros are the file's own, and only their arguments tell.
    g_autoptr(Strings) ops = ops_registered(unit->skim);
    strings_add_all(registered->ops, ops);
    registered->unnamed_kernels = ops->len > 0;
    return g_steal_pointer(&registered);
  }
  guint index = 0;
  g_ptr_array_find(shared->build->units, unit, &index);
  const CompiledUnit *compiled = shared->units->pdata[index];
  g_autofree char *text = preprocess_host(shared->toolset, unit, compiled->archs, error);
  if (!text) return NULL;
  registration_read_preprocessed(text, registered);
  return g_steal_pointer(&registered);
}

gboolean registered_find(const Build *build, const Toolset *toolset, const GPtrArray *units,
                         Registered *registered, GError **error) {
  Shared shared = {.build = build, .toolset = toolset, .units = units};
  g_autoptr(GPtrArray) parts = parallel_map(build->caller->services, build->units, read_unit,
                                            &shared, (GDestroyNotify)registered_free, error);
  EACH (const Registered, part, parts) {
    EACH (const char, op, part->ops) strings_add_once(registered->ops, op);
    EACH (const char, op, part->kernels) strings_add_once(registered->kernels, op);
    registered->unnamed_ops |= part->unnamed_ops;
    registered->unnamed_kernels |= part->unnamed_kernels;
  }
  return parts != NULL;
}

void registered_note(const Build *build, const Registered *registered, Strings *notes) {
  const LibrarySpec *spec = build->spec;
  if (registered->unnamed_ops)
    strings_printf(notes,
                   "%s: the names of some ops are computed when it loads, and are not listed",
                   spec->name);
  if (registered->unnamed_kernels) return;
  g_autoptr(Strings) bare = strings_new();
  EACH (const char, op, registered->ops)
    if (!strings_has(registered->kernels, op)) strings_add(bare, op);
  if (!bare->len) return;
  const char *pronoun = bare->len == 1 ? "it" : "they";
  strings_abridge(bare, MAX_OPS_SHOWN);
  g_autofree char *names = strings_join(bare, ", ");
  strings_printf(notes,
                 "warning: %s: its sources register no kernel for %s%s, so %s cannot run unless "
                 "other code does",
                 spec->name, names, build->gpu ? "" : " in this CPU-only build", pronoun);
}
