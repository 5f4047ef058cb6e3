#include "ops/compile/lookup.h"

#include "base/files.h"
#include "ops/compile/input_list.h"
#include "ops/compile/run_path.h"
#include "ops/diagnose/diagnose.h"
#include "ops/toolchain/archs.h"

// Whether the build must do without a compiler: by --no-build, or for want of one. It then takes
// any variant that would run here.
static gboolean is_portable(const Build *build) {
  return build->caller->options->no_build ||
         !environment_compiler(build->environment, FAMILY_ANY, NULL);
}

// Each check adds to `reasons` what stands against a variant.

static void check_archs(const Build *build, const Variant *variant, const DeviceCode *code,
                        gboolean portable, Strings *reasons) {
  g_autofree char *has = strings_join(code->archs, ", ");
  if (!build->archs->len && !portable && variant->serves->len)
    strings_printf(reasons, "architectures: it has %s, and portable PTX is wanted", has);
  EACH (const char, arch, build->archs) {
    gboolean covered = strings_has(variant->serves, arch) || strings_has(code->archs, arch);
    EACH (const char, image, code->archs) covered |= portable && archs_covers(image, arch);
    if (!covered) strings_printf(reasons, "architectures: it has %s, and %s is wanted", has, arch);
  }
}

// A GPU that --arch leaves out is none of the build's concern.
static void check_gpu(const Build *build, const DeviceCode *code, const Gpu *gpu, int driver,
                      Strings *reasons) {
  gboolean wanted = FALSE;
  EACH (const char, arch, build->archs) wanted |= archs_runs_on(arch, gpu->arch);
  const char *unloadable = NULL;
  EACH (const char, image, code->archs) {
    if (!archs_runs_on(image, gpu->arch)) continue;
    if (archs_driver_loads(driver, image, code->release)) return;
    if (!unloadable) unloadable = image;
  }
  if (!wanted || !unloadable) return;
  strings_printf(
      reasons,
      "for this GPU it has only %s from CUDA %d.%d (%s), and the driver %s up to CUDA %d.%d",
      archs_is_ptx(unloadable) ? "PTX" : "machine code", code->release / 1000,
      code->release % 1000 / 10, unloadable, archs_is_ptx(unloadable) ? "reads PTX" : "runs code",
      driver / 1000, driver % 1000 / 10);
}

// Where there is a compiler, check_tools sees to it that a new build would be no different.
static void check_code(const Build *build, const Variant *variant, gboolean portable,
                       Strings *reasons) {
  EACH (const DeviceCode, code, variant->code) {
    if (!reasons->len) check_archs(build, variant, code, portable, reasons);
    const Gpus *gpus = portable ? environment_gpus(build->environment, NULL) : NULL;
    EACH (const Gpu, gpu, gpus ? gpus->gpus : NULL)
      if (!reasons->len) check_gpu(build, code, gpu, gpus->driver, reasons);
  }
}

static void check_found_headers(const Build *build, const Variant *variant, Strings *reasons) {
  if (!g_hash_table_size(variant->found)) return;
  g_autofree char *root = spec_root(build->spec);
  g_autoptr(Strings) names = map_keys(variant->found);
  EACH (const char, name, names) {
    g_autofree char *path = path_absolute(root, name);
    g_autofree char *now = storage_file_digest(build->caller->storage, path);
    if (g_strcmp0(now, map_get(variant->found, name)) != 0)
      strings_printf(reasons, "file %s changed", name);
  }
}

static void check_compiler(const Build *build, const ToolIdentities *tools, Strings *reasons) {
  const Compiler *now = NULL;
  if (tools->family == FAMILY_GCC) now = environment_compiler(build->environment, FAMILY_GCC, NULL);
  if (!now) now = environment_compiler(build->environment, FAMILY_ANY, NULL);
  g_assert(now);  // or the lookup would be portable
  if (g_strcmp0(tools->compiler, now->identity) != 0)
    strings_printf(reasons, "the C++ compiler changed (now %s)", now->path);
}

static void check_device_compiler(const Build *build, DeviceTool tool, const char *identity,
                                  Strings *reasons) {
  if (!identity) return;
  const DeviceCompiler *now = environment_device_compiler(build->environment, tool, NULL);
  if (now && g_str_equal(identity, now->identity)) return;
  strings_printf(reasons, "%s changed (now %s)", tool == DEVICE_NVCC ? "nvcc" : "NVRTC",
                 now ? now->path : "absent");
}

static void check_tools(const Build *build, const Variant *variant, Strings *reasons) {
  check_compiler(build, &variant->tools, reasons);
  check_device_compiler(build, DEVICE_NVRTC, variant->tools.nvrtc, reasons);
  check_device_compiler(build, DEVICE_NVCC, variant->tools.nvcc, reasons);
  g_autofree char *cuda = cuda_identity(environment_cuda(build->environment, NULL));
  if (g_strcmp0(variant->tools.cuda, cuda) != 0) strings_add(reasons, "the CUDA headers changed");
}

// What the variant says of itself, which needs none of its blobs.
static void check_record(const Build *build, const Variant *variant, Strings *reasons) {
  gboolean portable = is_portable(build);
  check_code(build, variant, portable, reasons);
  check_found_headers(build, variant, reasons);
  if (!portable) check_tools(build, variant, reasons);
}

// Stands for the machine and the libstdc++ that a library was verified against.
static char *this_machine(const Build *build) {
  const char *libstdcxx = environment_python(build->environment, NULL)->libstdcxx;
  g_autofree char *stamp = storage_file_stamp(libstdcxx ? libstdcxx : "/");
  g_autofree char *text = g_strdup_printf("%s %s", g_get_host_name(), stamp ? stamp : "");
  return storage_digest(text, strlen(text));
}

static void check_blobs(const Build *build, const Variant *variant, Strings *reasons) {
  Storage *storage = build->caller->storage;
  g_autofree char *path = storage_blob(storage, variant->blobs.output);
  g_autoptr(TextMap) roots = input_list_roots(build->environment, is_portable(build));
  if (variant->reads_users_files) {
    g_autofree char *project = spec_root(build->spec);
    input_list_add_users_roots(roots, project, build->caller->cwd);
  }
  g_autoptr(Strings) changed = strings_new();
  if (path && input_list_is_current(storage, variant->blobs.inputs, roots, changed)) return;
  EACH (const char, file, changed) strings_printf(reasons, "%s changed", file);
  if (!changed->len) strings_add(reasons, "the stored library is damaged or was evicted");
}

// First points the variant at this environment's CUDA libraries, if it has another's.
static void check_loading(const Build *build, Variant *variant, Strings *reasons) {
  g_autoptr(GError) error = NULL;
  if (!run_path_fits(build, variant)) run_path_move(build, variant, &error);
  g_autofree char *machine = this_machine(build);
  if (!error && g_strcmp0(machine, variant->verified) != 0) {
    g_autofree char *path = storage_blob(build->caller->storage, variant->blobs.output);
    if (path) diagnose_build(build->caller, build->environment, NULL, path, NULL, &error);
    if (!path) strings_add(reasons, "the stored library was evicted");
  }
  if (error) strings_add(reasons, error->message);
}

Strings *lookup_objections(const Build *build, Variant *variant) {
  Strings *reasons = strings_new();
  check_record(build, variant, reasons);
  if (!reasons->len) check_blobs(build, variant, reasons);
  if (!reasons->len) check_loading(build, variant, reasons);
  return reasons;
}

// Those that serve as they are come first.
Variant *lookup_local(const Build *build) {
  g_autoptr(GPtrArray) variants =
      variants_take(storage_variants(build->caller->storage, build->summary->key));
  for (int moving = FALSE; moving <= TRUE; moving++) {
    for (guint i = 0; i < variants->len; i++) {
      if (run_path_fits(build, variants->pdata[i]) == moving) continue;
      g_autoptr(Strings) reasons = lookup_objections(build, variants->pdata[i]);
      if (reasons->len || (moving && !lookup_publish(build, variants->pdata[i], NULL))) continue;
      return g_ptr_array_steal_index(variants, i);
    }
  }
  return NULL;
}

static gboolean adopt(const Build *build, const json_t *stored, Variant *variant,
                      Strings *reasons) {
  g_clear_pointer(&variant->verified, g_free);  // whatever the remote store says
  check_record(build, variant, reasons);
  if (reasons->len || !storage_remote_fetch(build->caller->storage, stored)) return FALSE;
  check_blobs(build, variant, reasons);
  if (!reasons->len) check_loading(build, variant, reasons);
  if (reasons->len) return FALSE;
  return lookup_publish(build, variant, NULL);
}

Variant *lookup_remote(const Build *build) {
  g_autoptr(json_t) list = storage_remote_variants(build->caller->storage, build->summary->key);
  for (size_t i = 0; i < json_array_size(list); i++) {
    g_autoptr(Variant) variant = schema_read(&kVariant, json_array_get(list, i));
    g_autoptr(Strings) reasons = strings_new();
    if (adopt(build, json_array_get(list, i), variant, reasons)) return g_steal_pointer(&variant);
    if (reasons->len)
      services_note(build->caller->services, "%s: the remote store's build does not serve: %s",
                    build->spec->name, (char *)reasons->pdata[0]);
  }
  return NULL;
}

gboolean lookup_publish(const Build *build, const Variant *variant, GError **error) {
  Storage *storage = build->caller->storage;
  const Summary *summary = build->summary;
  g_autofree char *machine = this_machine(build);
  Variant local = *variant;
  local.verified = machine;
  g_autoptr(json_t) stored = schema_write(&kVariant, &local);
  if (!storage_publish(storage, summary->key, "library", build->spec->name, stored, error))
    return FALSE;
  // A history entry has only these members of a Variant.
  g_autoptr(json_t) history = json_pack("{ss s{} so}", "id", summary->key, "blobs", "ingredients",
                                        wire_map(summary->ingredients));
  storage_publish(storage, summary->history_key, "history", build->spec->name, history, NULL);
  return TRUE;
}
