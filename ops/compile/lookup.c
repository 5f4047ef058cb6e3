#include "ops/compile/lookup.h"

#include "ops/compile/host_flags.h"
#include "ops/compile/link.h"
#include "ops/toolchain/archs.h"

#define MAX_CHANGES_SHOWN 20
// An ingredient of every library, apart from those of the release that could miscompile CUDA.
#define SAFE_RELEASE_MARK "checked split"

gboolean lookup_is_portable(const Plan *plan) {
  return wire_flag(plan->caller->request, "no_build") || !target_compiler(plan->target, NULL, NULL);
}

// Each check adds to `reasons` what stands against a variant.

static void check_archs(const json_t *variant, const Wish *wish, gboolean portable,
                        Strings *reasons) {
  g_autoptr(Strings) images = wire_strings(variant, "archs");
  g_autofree char *has = strings_join(images, ", ");
  const json_t *serves = json_object_get(variant, "serves");
  if (!images->len) return;
  if (!wish->archs->len && !portable && json_array_size(serves))
    strings_printf(reasons, "architectures: it has %s, and portable PTX is wanted", has);
  EACH (const char, arch, wish->archs) {
    gboolean served = wire_contains(serves, arch) || strings_has(images, arch);
    EACH (const char, image, images) served |= portable && archs_image_runs(image, arch);
    if (!served) strings_printf(reasons, "architectures: it has %s, and %s is wanted", has, arch);
  }
}

static void check_tool(const json_t *tools, const char *name, const char *title, const json_t *now,
                       Strings *reasons) {
  if (g_strcmp0(wire_text(tools, name), wire_text(now, "identity")) != 0)
    strings_printf(reasons, "%s changed (now %s)", title, now ? wire_text(now, "path") : "absent");
}

static void check_tools(const Plan *plan, const json_t *variant, Strings *reasons) {
  Target *target = plan->target;
  const json_t *tools = json_object_get(variant, "tools");
  gboolean gcc =
      g_strcmp0(wire_text(tools, "family"), "gcc") == 0 && target_compiler(target, "gcc", NULL);
  check_tool(tools, "compiler", "the C++ compiler",
             target_compiler(target, gcc ? "gcc" : NULL, NULL), reasons);
  if (wire_text(tools, "nvrtc"))
    check_tool(tools, "nvrtc", "NVRTC", target_nvrtc(target, NULL), reasons);
  if (wire_text(tools, "nvcc"))
    check_tool(tools, "nvcc", "nvcc", target_nvcc(target, NULL), reasons);
  const json_t *cuda = target_cuda_headers(target, NULL);
  g_autofree char *identity = flags_cuda_identity(cuda);
  if (g_strcmp0(wire_text(tools, "cuda"), identity) != 0)
    strings_add(reasons, "the CUDA headers changed");
  g_autoptr(Strings) rpath = wire_strings(variant, "rpath");
  g_autoptr(Strings) folders = rpath->len ? link_cuda_folders(plan) : NULL;
  EACH (const char, folder, rpath) {
    if (!strings_has(folders, folder))
      strings_printf(reasons, "it was linked against the CUDA libraries in %s", folder);
  }
}

// What the variant says of itself, which needs none of its blobs.
static gboolean check_labels(const Plan *plan, const Wish *wish, const json_t *variant,
                             Strings *reasons) {
  gboolean portable = lookup_is_portable(plan);
  check_archs(variant, wish, portable, reasons);
  plan_check_headers(plan, json_object_get(variant, "found"), reasons);
  if (!portable) check_tools(plan, variant, reasons);
  return reasons->len == 0;
}

// Stands for the machine and the libstdc++ that a library was verified against.
static char *name_place(const Plan *plan) {
  const char *libstdcxx = wire_text(target_python(plan->target, NULL), "libstdcxx");
  g_autofree char *stamp = storage_file_stamp(libstdcxx ? libstdcxx : "/");
  g_autofree char *text = g_strdup_printf("%s %s", g_get_host_name(), stamp ? stamp : "");
  return storage_digest(text, strlen(text));
}

// A library that was verified against another libstdc++, or on another machine, is verified again.
static gboolean check_blobs(const Plan *plan, const json_t *variant, gboolean foreign,
                            Strings *reasons) {
  Storage *storage = plan->caller->storage;
  gboolean portable = lookup_is_portable(plan);
  g_autofree char *path = variant_blob(storage, variant, "output");
  g_autoptr(json_t) roots = inputs_roots(plan->target, portable);
  g_autoptr(Strings) changed = strings_new();
  const char *inputs = variant_blob_name(variant, "inputs");
  if (!path || !inputs || !storage_inputs_hold(storage, inputs, roots, changed)) {
    EACH (const char, file, changed) strings_printf(reasons, "%s changed", file);
    if (!changed->len) strings_add(reasons, "the stored library is damaged or was evicted");
    return FALSE;
  }
  g_autofree char *place = name_place(plan);
  g_autoptr(GError) error = NULL;
  if ((foreign || g_strcmp0(place, wire_text(variant, "verified")) != 0) &&
      !diagnose_build(plan->caller, plan->target, path, NULL, &error))
    g_ptr_array_add(reasons, g_strdup(error->message));
  return error == NULL;
}

json_t *lookup_local(const Plan *plan, const Wish *wish) {
  g_autoptr(json_t) variants =
      storage_variants(plan->caller->storage, wire_text(plan->summary, "recipe"));
  size_t i;
  json_t *variant;
  json_array_foreach (variants, i, variant) {
    g_autoptr(Strings) reasons = strings_new();
    if (check_labels(plan, wish, variant, reasons) && check_blobs(plan, variant, FALSE, reasons))
      return json_incref(variant);
  }
  return NULL;
}

json_t *lookup_remote(const Plan *plan, const Wish *wish) {
  Storage *storage = plan->caller->storage;
  g_autoptr(json_t) variants = storage_remote_variants(storage, wire_text(plan->summary, "recipe"));
  size_t i;
  json_t *variant;
  json_array_foreach (variants, i, variant) {
    g_autoptr(Strings) reasons = strings_new();
    if (check_labels(plan, wish, variant, reasons) && storage_remote_fetch(storage, variant) &&
        check_blobs(plan, variant, TRUE, reasons) && lookup_publish(plan, variant, NULL))
      return json_incref(variant);
    if (reasons->len)
      services_note(plan->caller->services, "%s: the remote store's build does not serve: %s",
                    plan->spec->name, (char *)reasons->pdata[0]);
  }
  return NULL;
}

gboolean lookup_publish(const Plan *plan, const json_t *variant, GError **error) {
  Storage *storage = plan->caller->storage;
  g_autoptr(json_t) local = json_copy((json_t *)variant);
  g_autofree char *place = name_place(plan);
  wire_put(local, "verified", place);
  if (!storage_publish(storage, wire_text(plan->summary, "recipe"), "library", plan->spec->name,
                       local, error))
    return FALSE;
  g_autoptr(json_t) history =
      json_pack("{sO s{} sO}", "id", json_object_get(plan->summary, "recipe"), "blobs",
                "ingredients", json_object_get(plan->summary, "ingredients"));
  storage_publish(storage, wire_text(plan->summary, "history"), "history", plan->spec->name,
                  history, NULL);
  return TRUE;
}

static Strings *compare_ingredients(json_t *then, json_t *now) {
  Strings *changes = strings_new();
  g_autoptr(Strings) consequences = strings_new();
  const char *name;
  json_t *value;
  json_object_foreach (now, name, value) {
    const json_t *before = json_object_get(then, name);
    if (json_equal(before, value)) continue;
    if (g_str_has_prefix(name, "includes of "))
      strings_printf(consequences, "the %s changed", name);
    else if (words_have("file* library* opkiln TensorFlow", name))
      strings_printf(changes, "%s %s", name, before ? "changed" : "is new");
    else
      strings_printf(changes, "%s: %s, was %s", name, json_string_value(value),
                     before ? json_string_value(before) : "none");
  }
  json_object_foreach (then, name, value) {
    if (!json_object_get(now, name) && !g_str_has_prefix(name, "includes of "))
      strings_printf(changes, "%s: no longer used", name);
  }
  if (!changes->len) strings_add_all(changes, consequences);
  strings_sort(changes);
  return changes;
}

static gboolean is_from_unsafe_release(const json_t *build) {
  return !json_object_get(json_object_get(build, "ingredients"), SAFE_RELEASE_MARK);
}

// That release chose its other ingredients differently, so only the files can be compared.
static Strings *explain_unsafe_release(json_t *then, const json_t *now) {
  Strings *reasons = strings_new();
  const char *name;
  json_t *before;
  json_object_foreach (then, name, before) {
    const json_t *value = json_object_get(now, name);
    if (g_str_has_prefix(name, "file ") && value && !json_equal(before, value))
      strings_printf(reasons, "%s changed", name);
  }
  strings_sort(reasons);
  g_ptr_array_insert(reasons, 0,
                     g_strdup("the stored library was built by an earlier release of opkiln, which "
                              "could miscompile CUDA code without a message; it must be rebuilt"));
  return reasons;
}

static Strings *explain_build(const Plan *plan, const json_t *build) {
  json_t *then = json_object_get(build, "ingredients");
  json_t *now = json_object_get(plan->summary, "ingredients");
  return is_from_unsafe_release(build) ? explain_unsafe_release(then, now)
                                       : compare_ingredients(then, now);
}

static gboolean are_all_unsafe(const json_t *builds) {
  for (size_t i = 0; i < json_array_size(builds); i++)
    if (!is_from_unsafe_release(json_array_get(builds, i))) return FALSE;
  return TRUE;
}

static void keep_shorter(Strings **best, Strings *other) {
  Strings *longer = other;
  if (other->len && (!*best || other->len < (*best)->len)) {
    longer = *best;
    *best = other;
  }
  if (longer) g_ptr_array_unref(longer);
}

Strings *lookup_explain(const Plan *plan, const Wish *wish, gboolean remote) {
  Storage *storage = plan->caller->storage;
  g_autoptr(json_t) variants = storage_variants(storage, wire_text(plan->summary, "recipe"));
  g_autoptr(json_t) history = storage_variants(storage, wire_text(plan->summary, "history"));
  if (!json_array_size(variants) && (remote || !json_array_size(history))) {
    g_autoptr(json_t) far = storage_remote_variants(storage, wire_text(plan->summary, "history"));
    if (remote || are_all_unsafe(far)) json_array_extend(history, far);
  }
  Strings *best = NULL;
  size_t i;
  json_t *variant;
  json_array_foreach (variants, i, variant) {
    Strings *reasons = strings_new();
    if (check_labels(plan, wish, variant, reasons)) check_blobs(plan, variant, FALSE, reasons);
    keep_shorter(&best, reasons);
  }
  json_array_foreach (json_array_size(variants) ? NULL : history, i, variant) {
    keep_shorter(&best, explain_build(plan, variant));
  }
  if (!best) best = strings_split("the cache holds no build of these sources", "");
  guint count = best->len;
  g_ptr_array_set_size(best, (int)MIN(count, MAX_CHANGES_SHOWN));
  if (count > MAX_CHANGES_SHOWN) strings_printf(best, "and %u more", count - MAX_CHANGES_SHOWN);
  return best;
}
