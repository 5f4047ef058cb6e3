#include "ops/compile/pipeline.h"

#include "ops/compile/device.h"
#include "ops/compile/fences.h"
#include "ops/compile/host.h"
#include "ops/compile/link.h"
#include "ops/compile/nvcc.h"
#include "ops/compile/parallel.h"
#include "ops/compile/preprocess.h"
#include "ops/compile/split.h"
#include "ops/memo.h"
#include "ops/toolchain/archs.h"

typedef struct {
  Plan *plan;
  const Wish *wish;
  Workshop *workshop;
} Making;

static Strings *images_for(const Making *making, const json_t *tool, GError **error) {
  return tool ? archs_images(making->wish->archs, making->wish->named, tool, error) : NULL;
}

static gboolean is_device_part(const Making *making, const Part *part) {
  return making->plan->gpu && part->skim->cuda;
}

// The architectures that NVRTC would build a part for.
static Strings *nvrtc_archs(const Making *making, const Part *part, GError **error) {
  if (!is_device_part(making, part)) return strings_new();
  return images_for(making, target_nvrtc(making->workshop->target, error), error);
}

// A part's result is split_compile's, with "tool", "archs" and "note" where it has device code.
static json_t *compile_split(const Making *making, const Part *part, GError **error) {
  guint peers = making->plan->parts->len;
  if (!part->skim->cuda) {
    json_t *object = host_plain_object(making->workshop, part, peers, error);
    return object ? json_pack("{so}", "object", object) : NULL;
  }
  g_autoptr(Strings) archs = nvrtc_archs(making, part, error);
  json_t *result = archs ? split_compile(making->workshop, part, archs, peers, error) : NULL;
  if (result && archs->len) {
    wire_put(result, "tool", "nvrtc");
    json_object_set_new(result, "archs", wire_list(archs));
  }
  return result;
}

// `reason` says what NVRTC could not take; NULL where the user asked for nvcc.
static json_t *compile_whole(const Making *making, const Part *part, const char *reason,
                             GError **error) {
  g_autoptr(GError) absent = NULL;
  const json_t *nvcc = target_nvcc(making->workshop->target, &absent);
  if (!nvcc) {
    if (reason) g_prefix_error(&absent, "%s needs nvcc, but opkiln ", reason);
    g_propagate_error(error, g_steal_pointer(&absent));
    return NULL;
  }
  g_autoptr(Strings) archs = images_for(making, nvcc, error);
  json_t *object = archs ? nvcc_object(making->workshop, part, archs, error) : NULL;
  if (!object) return NULL;
  json_t *result =
      json_pack("{so ss so}", "object", object, "tool", "nvcc", "archs", wire_list(archs));
  g_autofree char *note =
      reason ? g_strdup_printf("%s was compiled by nvcc, for %s", part->skim->file->name, reason)
             : NULL;
  wire_put(result, "note", note);
  return result;
}

// The item that stands for the runtime, which is compiled beside the parts and not after them.
static const Part kRuntime;

static json_t *compile_part(void *item, void *shared, GError **error) {
  const Making *making = shared;
  const Part *part = item;
  if (part == &kRuntime) return fences_prepare(making->workshop, making->plan, error);
  const char *choice = plan_device_compiler(making->plan);
  if (is_device_part(making, part) && g_str_equal(choice, "nvcc"))
    return compile_whole(making, part, NULL, error);
  g_autoptr(GError) failure = NULL;
  json_t *result = compile_split(making, part, &failure);
  if (result) return result;
  if (!g_error_matches(failure, FAULT, FAULT_WANTS_NVCC)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  g_autofree char *reason = g_strdup(failure->message);
  if (is_device_part(making, part) && g_str_equal(choice, "auto"))
    return compile_whole(making, part, reason, error);
  fault_set(error, FAULT_UNSUPPORTED,
            making->plan->gpu ? "Leave out --device-compiler nvrtc, so that nvcc takes this file."
                              : "Move the op's registration and CPU kernels to a .cc file.",
            "%s needs nvcc", reason);
  return NULL;
}

// Fills in what lookups and users ask of a library, from its parts' results.
static void describe(const Making *making, const json_t *results, json_t *variant) {
  const Workshop *workshop = making->workshop;
  g_autofree char *cuda = flags_cuda_identity(workshop->cuda);
  json_t *tools = wire_object("family", wire_text(workshop->compiler, "family"), "compiler",
                              wire_text(workshop->compiler, "identity"), "cuda", cuda, NULL);
  json_t *notes = json_array();
  json_t *archs = NULL;
  for (guint i = 0; i < making->plan->parts->len; i++) {
    const json_t *result = json_array_get(results, i);
    const char *tool = wire_text(result, "tool");
    if (wire_text(result, "note")) wire_append(notes, wire_text(result, "note"));
    if (!tool) continue;
    gboolean nvcc = g_str_equal(tool, "nvcc");
    wire_put(tools, tool,
             wire_text((nvcc ? target_nvcc : target_nvrtc)(workshop->target, NULL), "identity"));
    if (!archs || nvcc) archs = json_object_get(result, "archs");
  }
  fences_note(making->plan, variant, notes);
  wire_put(variant, "device_compiler", wire_text(tools, "nvcc") ? "nvcc" : archs ? "nvrtc" : NULL);
  json_object_set_new(variant, "archs", archs ? json_incref(archs) : json_array());
  json_object_set_new(variant, "serves", wire_list(making->wish->archs));
  json_object_set_new(variant, "tools", tools);
  json_object_set_new(variant, "notes", notes);
  json_object_set(variant, "ingredients", json_object_get(making->plan->summary, "ingredients"));
  json_object_set_new(variant, "found", plan_found_headers(making->plan));
  g_autofree char *id = memo_key(variant);
  wire_put(variant, "id", id);
}

// A name may differ between architectures, and either compiler may turn out to take the file.
static gboolean find_headers(const Making *making, GError **error) {
  Target *target = making->workshop->target;
  EACH (const Part, part, making->plan->parts) {
    if (!staging_has_questions(part->staging)) continue;
    g_autoptr(Strings) archs = nvrtc_archs(making, part, NULL);
    if (!archs) archs = images_for(making, target_nvcc(target, NULL), NULL);
    if (!archs) archs = strings_new();
    if (!preprocess_find_headers(making->workshop, part, archs, error)) return FALSE;
  }
  return TRUE;
}

static json_t *make_with(const Making *making, GError **error) {
  if (!find_headers(making, error)) return NULL;
  Workshop *workshop = making->workshop;
  Storage *storage = workshop->caller->storage;
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  EACH (Part, part, making->plan->parts) g_ptr_array_add(items, part);
  if (wire_flag(making->plan->summary, "device")) g_ptr_array_add(items, (void *)&kRuntime);
  g_autoptr(json_t) results =
      parallel_map(workshop->caller->services, items, compile_part, (void *)making, error);
  if (!results) return NULL;

  g_autoptr(Strings) objects = strings_new();
  g_autoptr(Strings) listings = strings_new();
  g_autoptr(json_t) units = json_array();
  gboolean whole = TRUE;
  for (guint i = 0; i < making->plan->parts->len && whole; i++) {
    const json_t *object = json_object_get(json_array_get(results, i), "object");
    json_t *device = json_object_get(json_array_get(results, i), "device");
    g_autofree char *path = variant_blob(storage, object, "output");
    if ((whole = path != NULL)) strings_add(objects, path);
    strings_add_once(listings, variant_blob_name(object, "inputs"));
    json_array_append(units, device);
    g_autoptr(Strings) more = wire_strings(json_array_get(results, i), "listings");
    EACH (const char, listing, more) strings_add_once(listings, listing);
  }
  g_autoptr(json_t) inputs = json_object();
  EACH (const char, listing, listings) whole = whole && inputs_merge(inputs, storage, listing);
  json_t *variant = whole || task_fail_unsteady(error)
                        ? link_library(workshop, making->plan, objects, units, inputs, error)
                        : NULL;
  if (variant) describe(making, results, variant);
  return variant;
}

static Workshop *open_workshop(const Plan *plan, gboolean gcc, GError **error) {
  EACH (const Part, part, plan->parts) {
    gcc |= flags_need_openmp(part);
    if ((plan->gpu ? flags_need_cuda(part) : part->skim->cuda) &&
        !target_cuda_headers(plan->target, error))
      return NULL;
  }
  gcc = gcc && target_compiler(plan->target, "gcc", NULL);
  Workshop *workshop = workshop_new(plan->caller, plan->target, gcc ? "gcc" : NULL, error);
  if (workshop) workshop->snapshot = plan->snapshot;
  return workshop;
}

json_t *making_run(Plan *plan, const Wish *wish, GError **error) {
  g_autoptr(Workshop) fastest = open_workshop(plan, FALSE, error);
  if (!fastest) return NULL;
  g_autoptr(GError) failure = NULL;
  json_t *variant = make_with(&(Making){plan, wish, fastest}, &failure);
  // Most ops were written for g++, which lets pass some things that clang does not.
  if (!g_error_matches(failure, FAULT, FAULT_WANTS_GCC) ||
      !target_compiler(plan->target, "gcc", NULL)) {
    if (failure) g_propagate_error(error, g_steal_pointer(&failure));
    return variant;
  }
  g_autoptr(Workshop) lenient = open_workshop(plan, TRUE, error);
  variant = lenient ? make_with(&(Making){plan, wish, lenient}, error) : NULL;
  g_autofree char *cause = g_strdup(failure->message);
  g_autofree char *note = g_strdup_printf("built with g++, since clang++ refused %.*s",
                                          (int)strcspn(cause, "\n"), cause);
  wire_append(json_object_get(variant, "notes"), note);
  return variant;
}

static void print_command(GString *text, const char *file, Strings *argv) {
  g_autofree char *line = strings_quote(argv);
  g_autofree char *name = g_strescape(file, NULL);
  g_string_append_printf(text, "# %s\n%s\n", name, line);
  g_ptr_array_unref(argv);
}

static gboolean print_part(const Making *making, const Part *part, GString *text, GError **error) {
  const Workshop *workshop = making->workshop;
  const char *file = part->skim->file->name;
  gboolean device = is_device_part(making, part);
  g_autoptr(Strings) split = part->skim->cuda ? nvrtc_archs(making, part, NULL) : NULL;
  gboolean whole = device && (g_str_equal(plan_device_compiler(making->plan), "nvcc") ||
                              (split && !split_is_possible(making->workshop, part, split)));
  const json_t *tool =
      device ? (whole ? target_nvcc : target_nvrtc)(workshop->target, error) : NULL;
  g_autoptr(Strings) archs = images_for(making, tool, error);
  if (device && !archs) return FALSE;
  if (split && !whole) print_command(text, file, preprocess_command(workshop, part, split, NULL));
  EACH (const char, arch, whole ? NULL : split)
    print_command(text, file, preprocess_command(workshop, part, split, arch));
  g_auto(Flavour) flavour = flavour_of_part(workshop, part);
  Strings *argv =
      whole ? nvcc_command(workshop, part, archs, error) : host_command(workshop, &flavour);
  if (argv) print_command(text, file, argv);
  EACH (const char, arch, whole ? NULL : archs)
    print_command(text, file, device_command(workshop, tool, part, arch));
  return argv != NULL;
}

char *making_commands(Plan *plan, const Wish *wish, GError **error) {
  g_autoptr(Workshop) workshop = open_workshop(plan, FALSE, error);
  if (!workshop) return NULL;
  if (!find_headers(&(Making){plan, wish, workshop}, error)) return NULL;
  g_autoptr(GString) text = g_string_new(NULL);
  EACH (const Part, part, plan->parts)
    if (!print_part(&(Making){plan, wish, workshop}, part, text, error)) return NULL;
  g_autofree char *title = g_strdup_printf(
      "%s: the objects follow, with the libraries that they turn out to need", plan->spec->name);
  print_command(text, title, link_command(workshop));
  return g_string_free(g_steal_pointer(&text), FALSE);
}
