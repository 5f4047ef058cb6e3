#include "ops/compile/compile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/files.h"
#include "ops/commands/commands.h"
#include "ops/compile/action.h"
#include "ops/compile/lookup.h"
#include "ops/compile/parallel.h"
#include "ops/memo.h"
#include "ops/project/project.h"
#include "ops/toolchain/archs.h"

// A build whose inputs change under it starts again, this many times in all.
#define MAX_ATTEMPTS 4

typedef struct {
  const Caller *caller;
  Target *target;
} Context;

// One library, from its LibrarySpec up to the decision whether to build.
typedef struct {
  Plan *plan;
  Wish wish;
} Order;

static void order_clear(Order *order) {
  g_clear_pointer(&order->plan, plan_free);
  g_clear_pointer(&order->wish.archs, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Order, order_clear)

static gboolean order_open(Order *order, const Context *context, const LibrarySpec *spec,
                           GError **error) {
  if (!(order->plan = plan_new(context->caller, context->target, spec, error))) return FALSE;
  if (!words_have("auto nvrtc nvcc", plan_device_compiler(order->plan))) {
    return fault_set(error, FAULT_USAGE, "Choose auto, nvrtc or nvcc.",
                     "\"%s\" is not a device compiler", plan_device_compiler(order->plan));
  }
  gboolean asked = json_array_size(json_object_get(context->caller->request, "arch")) > 0;
  gboolean device = wire_flag(order->plan->summary, "device");
  order->wish.archs =
      device || asked ? archs_wanted(context->caller, context->target, &order->wish.named, error)
                      : strings_new();
  if (order->wish.archs && !device) g_ptr_array_set_size(order->wish.archs, 0);
  return order->wish.archs != NULL;
}

static json_t *fail_not_cached(const Order *order, GError **error) {
  g_autoptr(Strings) reasons = lookup_explain(order->plan, &order->wish, TRUE);
  g_autofree char *why = strings_join(reasons, "\n  ");
  fault_set(error, FAULT_NOT_CACHED,
            "Build it where there is a compiler, with --arch for this GPU; then share the cache "
            "folder, set OPKILN_REMOTE, or use `opkiln cache export`.",
            "%s is not in the cache, and --no-build forbids building it:\n  %s",
            order->plan->spec->name, why);
  return NULL;
}

// Returns the variant, with "cache" saying where it came from.
static json_t *fetch_or_make(void *data, GError **error) {
  const Order *order = data;
  Plan *plan = order->plan;
  json_t *found = lookup_local(plan, &order->wish);
  const char *source = found ? "hit" : "remote";
  if (found || (found = lookup_remote(plan, &order->wish))) {
    wire_put(found, "cache", source);
    return found;
  }
  if (wire_flag(plan->caller->request, "no_build")) return fail_not_cached(order, error);
  g_autofree char *recipe = g_strdup(wire_text(plan->summary, "recipe"));
  if (!plan_scan(plan, error)) return NULL;
  g_autoptr(GError) failure = NULL;
  gboolean same = g_str_equal(recipe, wire_text(plan->summary, "recipe"));
  g_autoptr(json_t) variant = same ? making_run(plan, &order->wish, &failure) : NULL;
  if (!same || (!g_error_matches(failure, FAULT, FAULT_CANCELLED) && !plan_is_current(plan))) {
    task_fail_unsteady(error);
    return NULL;
  }
  if (failure) g_propagate_error(error, g_steal_pointer(&failure));
  if (!variant) return NULL;
  wire_put(variant, "history", wire_text(plan->summary, "history"));
  if (!lookup_publish(plan, variant, error)) return NULL;
  storage_remote_upload(plan->caller->storage, recipe, variant);
  wire_put(variant, "cache", "miss");
  return g_steal_pointer(&variant);
}

// Equal requests share one build. They are equal only with the same sources, environment and cache.
static char *flight_name(const Order *order) {
  g_autoptr(json_t) flight = json_copy((json_t *)order->plan->caller->request);
  wire_put(flight, "recipe", wire_text(order->plan->summary, "recipe"));
  json_object_del(flight, "output");
  return memo_key(flight);
}

static json_t *gather_notes(const Order *order, const json_t *variant) {
  const Plan *plan = order->plan;
  const Caller *caller = plan->caller;
  gboolean verbose = wire_flag(caller->request, "verbose");
  g_autoptr(Strings) notes = strings_new();
  g_autoptr(Strings) images = wire_strings(variant, "archs");
  g_autoptr(Strings) stored = wire_strings(variant, "notes");
  g_autoptr(Strings) bridges = wire_strings(plan->summary, "bridges");
  strings_add_all(notes, plan->spec->notes);
  if (images->len && !order->wish.archs->len &&
      !json_array_size(json_object_get(variant, "serves")))
    strings_printf(
        notes,
        "no GPU was found, so this is portable PTX (%s); --arch sm_90, say, builds for a given GPU",
        (char *)images->pdata[0]);
  if (!plan->gpu && !wire_flag(caller->request, "cpu") && wire_flag(plan->summary, "gpu_only"))
    strings_add(notes,
                "this TensorFlow is a CPU-only build, and the op has GPU kernels only: it loads "
                "but cannot run");
  // On a hit a Python program, which asks at every start, is told nothing.
  guint always = json_object_get(caller->request, "facts") ? 0 : notes->len;
  strings_add_all(notes, stored);
  EACH (const char, bridge, verbose ? bridges : NULL) strings_printf(notes, "bridge: %s", bridge);
  gboolean quiet = !verbose && g_str_equal(wire_text(variant, "cache"), "hit");
  for (guint i = 0; i < (quiet ? always : notes->len); i++)
    services_note(caller->services, "%s", (char *)notes->pdata[i]);
  return wire_list(notes);
}

static json_t *attempt(const Context *context, const LibrarySpec *spec, GError **error) {
  g_auto(Order) order = {0};
  if (!order_open(&order, context, spec, error)) return NULL;
  g_autoptr(json_t) variant = lookup_local(order.plan, &order.wish);
  wire_put(variant, "cache", "hit");
  g_autofree char *flight = variant ? NULL : flight_name(&order);
  if (!variant &&
      !(variant = services_join(context->caller->services, flight, fetch_or_make, &order, error)))
    return NULL;
  g_autofree char *path = variant_blob(context->caller->storage, variant, "output");
  // A system header may have been saved while this build, or the one that it joined, was running.
  g_autoptr(json_t) confirmed = flight ? lookup_local(order.plan, &order.wish) : NULL;
  if (!path || (flight && !confirmed)) {
    task_fail_unsteady(error);
    return NULL;
  }
  json_t *library =
      wire_object("name", spec->name, "path", path, "cache", wire_text(variant, "cache"),
                  "device_compiler", wire_text(variant, "device_compiler"), NULL);
  json_object_set(library, "archs", json_object_get(variant, "archs"));
  json_object_set_new(library, "notes", gather_notes(&order, variant));
  json_object_set(library, "ops", json_object_get(order.plan->summary, "ops"));
  json_object_set(library, "gpu_only", json_object_get(order.plan->summary, "gpu_only"));
  return library;
}

// A fault in one library's sources does not stop the others. Its result is {"name", "failure"}.
static json_t *build_one(void *item, void *shared, GError **error) {
  const LibrarySpec *spec = item;
  const Context *context = shared;
  for (int tries = 1;; tries++) {
    g_autoptr(GError) failure = NULL;
    json_t *library = attempt(context, spec, &failure);
    if (library) return library;
    if (task_is_unsteady(failure) && tries < MAX_ATTEMPTS) continue;
    if (!fault_is_in_sources(failure)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return NULL;
    }
    // What was chosen for the library may well be the cause.
    EACH (const char, note, spec->notes) services_note(context->caller->services, "%s", note);
    library = wire_object("name", spec->name, "failure", failure->message, NULL);
    json_object_set_new(library, "code", json_integer(failure->code));
    return library;
  }
}

json_t *build_libraries(const Caller *caller, Target *target, const GPtrArray *specs,
                        GError **error) {
  g_autoptr(json_t) libraries =
      parallel_map(caller->services, specs, build_one, &(Context){caller, target}, error);
  g_autoptr(Strings) failed = strings_new();
  size_t i;
  json_t *library;
  json_array_foreach (libraries, i, library) {
    const char *failure = wire_text(library, "failure");
    if (failure && !failed->len)
      g_set_error_literal(error, FAULT, (int)wire_number(library, "code"), failure);
    if (failure) strings_add(failed, wire_text(library, "name"));
  }
  if (failed->len && failed->len < specs->len) {
    g_autofree char *names = strings_join(failed, ", ");
    services_note(caller->services,
                  "%u of %u libraries failed (%s); --only NAME takes one of the others",
                  failed->len, specs->len, names);
  }
  return failed->len ? NULL : g_steal_pointer(&libraries);
}

gboolean build_copy_out(const char *library, const char *path, GError **error) {
  g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
  int from = open(library, O_RDONLY | O_CLOEXEC);
  int to = from < 0 ? -1 : g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0755);
  ssize_t sent = to < 0 ? -1 : 1;
  while (sent > 0) sent = sendfile(to, from, NULL, 1 << 30);
  gboolean ok = sent == 0 && fsync(to) == 0 && rename(temporary, path) == 0;
  if (!ok)
    fault_set(error, FAULT_SOURCE, "Name a file in a folder that exists and can be written.",
              "cannot write %s: %s", path, g_strerror(errno));
  if (!ok && to >= 0) unlink(temporary);
  if (from >= 0) close(from);
  if (to >= 0) close(to);
  return ok;
}

// -o names a file, or with several libraries a folder, which gets NAME.so for each.
static gboolean copy_out_all(const Caller *caller, json_t *libraries, GError **error) {
  const char *output = wire_text(caller->request, "output");
  g_autofree char *target = output ? path_absolute(caller->cwd, output) : NULL;
  gboolean folder = target && g_file_test(target, G_FILE_TEST_IS_DIR);
  size_t i;
  json_t *library;
  json_array_foreach (target ? libraries : NULL, i, library) {
    g_autofree char *path =
        folder ? g_strdup_printf("%s/%s.so", target, wire_text(library, "name")) : g_strdup(target);
    if (!build_copy_out(wire_text(library, "path"), path, error)) return FALSE;
    wire_put(library, "path", path);
  }
  return TRUE;
}

static gboolean check_output(const Caller *caller, const GPtrArray *specs, GError **error) {
  const char *output = wire_text(caller->request, "output");
  g_autofree char *path = output ? path_absolute(caller->cwd, output) : NULL;
  if (!path || g_file_test(path, G_FILE_TEST_IS_DIR)) return TRUE;
  if (words_end(SOURCE_SUFFIXES " .h .cuh .py", path))
    return fault_set(error, FAULT_USAGE, "Name a .so file.", "-o %s would overwrite a source file",
                     output);
  return specs->len == 1 ||
         fault_set(error, FAULT_USAGE,
                   "Name an existing folder with -o, or one library with --only.",
                   "-o names one file, and there are %u libraries", specs->len);
}

static json_t *print_commands(const Context *context, const GPtrArray *specs, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  EACH (const LibrarySpec, spec, specs) {
    g_auto(Order) order = {0};
    g_autofree char *commands =
        order_open(&order, context, spec, error) && plan_scan(order.plan, error)
            ? making_commands(order.plan, &order.wish, error)
            : NULL;
    if (!commands) return NULL;
    g_string_append(text, commands);
  }
  json_t *result = wire_object("text", text->str, NULL);
  json_object_set_new(result, "data", wire_object("commands", text->str, NULL));
  return result;
}

json_t *command_build(const Caller *caller, GError **error) {
  g_autoptr(GPtrArray) specs = project_specs(caller, error);
  g_autoptr(Target) target = target_new(caller);
  if (!specs || !check_output(caller, specs, error)) return NULL;
  if (wire_flag(caller->request, "print_commands"))
    return print_commands(&(Context){caller, target}, specs, error);
  g_autoptr(json_t) libraries = build_libraries(caller, target, specs, error);
  if (!libraries || !copy_out_all(caller, libraries, error)) return NULL;
  g_autoptr(GString) text = g_string_new(NULL);
  size_t i;
  json_t *library;
  json_array_foreach (libraries, i, library) {
    g_string_append_printf(text, "%s\n", wire_text(library, "path"));
    if (wire_flag(library, "gpu_only"))
      json_object_set_new(library, "gpus",
                          json_integer((json_int_t)json_array_size(
                              json_object_get(target_gpus(target, NULL), "gpus"))));
  }
  json_t *result = wire_object("text", text->str, NULL);
  json_object_set_new(result, "data", json_pack("{sO}", "libraries", libraries));
  return result;
}

json_t *command_why(const Caller *caller, GError **error) {
  g_autoptr(GPtrArray) specs = project_specs(caller, error);
  g_autoptr(Target) target = target_new(caller);
  g_autoptr(json_t) libraries = json_array();
  g_autoptr(GString) text = g_string_new(NULL);
  EACH (const LibrarySpec, spec, specs) {
    g_auto(Order) order = {0};
    if (!order_open(&order, &(Context){caller, target}, spec, error)) return NULL;
    g_autoptr(json_t) variant = lookup_local(order.plan, &order.wish);
    g_autoptr(Strings) changes =
        variant ? strings_new() : lookup_explain(order.plan, &order.wish, FALSE);
    g_string_append_printf(text, "%s: %s\n", spec->name, variant ? "hit" : "miss");
    EACH (const char, change, changes) g_string_append_printf(text, "  %s\n", change);
    json_t *library = json_pack("{sb so}", "hit", variant != NULL, "changes", wire_list(changes));
    wire_put(library, "name", spec->name);
    json_array_append_new(libraries, library);
  }
  if (!specs) return NULL;
  json_t *result = wire_object("text", text->str, NULL);
  json_object_set_new(result, "data", json_pack("{sO}", "libraries", libraries));
  return result;
}
