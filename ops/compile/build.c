#include "ops/compile/build.h"

#include "base/bounds.h"
#include "ops/compile/scan.h"
#include "ops/compile/summary.h"
#include "ops/compile/toolset.h"
#include "ops/memo.h"
#include "ops/toolchain/archs.h"

static gboolean choose_device_tool(Build *build, GError **error) {
  const char *name = build->caller->options->device_compiler;
  if (!name || g_str_equal(name, "auto")) return TRUE;
  int tool = choice_find(kDeviceToolNames, name);
  if (tool <= DEVICE_NONE)
    return fault_set(error, FAULT_USAGE, "Choose auto, nvrtc or nvcc.",
                     "\"%s\" is not a device compiler", name);
  build->device_tool = (DeviceTool)tool;
  return TRUE;
}

static gboolean add_arch(Build *build, const char *word, GError **error) {
  if (!g_str_equal(word, "native")) {
    g_autofree char *name = archs_parse(word, error);
    if (name) strings_add_once(build->archs, name);
    return name != NULL;
  }
  const Gpus *gpus = environment_gpus(build->environment, error);
  if (!gpus) return FALSE;
  EACH (const Gpu, gpu, gpus->gpus) {
    g_autofree char *name = g_strdup_printf("sm_%d", gpu->arch);
    strings_add_once(build->archs, name);
  }
  return TRUE;
}

// --arch, else OPKILN_ARCH, else the visible GPUs. A wrong --arch is an error with no device code
// too.
static gboolean choose_archs(Build *build, GError **error) {
  const Caller *caller = build->caller;
  if (!build->summary->device && !caller->options->arch->len) return TRUE;
  g_autofree char *flag = strings_join(caller->options->arch, ",");
  g_autoptr(Strings) words =
      strings_split(*flag ? flag : caller_variable(caller, "OPKILN_ARCH"), ",; ");
  build->archs_named = words->len > 0;
  if (!words->len) strings_add(words, "native");
  EACH (const char, word, words)
    if (!add_arch(build, word, error)) return FALSE;
  archs_sort(build->archs);
  if (!build->summary->device) g_ptr_array_set_size(build->archs, 0);
  return TRUE;
}

static void *scan_for_summary(Memo *memo, GError **error) {
  Build *build = (Build *)memo->argument;
  if (!scan_sources(build, error)) return NULL;
  GHashTableIter lookups;
  void *path;
  g_hash_table_iter_init(&lookups, build->snapshot->lookups);
  while (g_hash_table_iter_next(&lookups, &path, NULL)) memo_depend_on(memo, path, NULL);
  EACH (const char, file, build->link_files) memo_depend_on(memo, file, NULL);
  memo->forget |= !summary_is_current(build);  // the stamps were taken after the reading
  return g_steal_pointer(&build->summary);
}

static Summary *recall_summary(Build *build, GError **error) {
  static const MemoFunction kFunction = {
      .name = "sources", .schema = &kSummary, .find = scan_for_summary, .unshared = TRUE};
  g_autoptr(TextMap) terms = map_new();
  memo_add_variables(terms, build->caller,
                     "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH PKG_CONFIG_PATH");
  if (g_hash_table_size(terms)) map_put(terms, "cwd", build->caller->cwd);
  terms_put_struct(terms, "spec", &kLibrarySpec, build->spec);
  map_put(terms, "tensorflow", build->tensorflow->identity);
  map_put(terms, "python", environment_python(build->environment, NULL)->prefix);
  if (build->caller->options->model) map_put(terms, "model", build->caller->options->model);
  map_put(terms, "headers", build->tensorflow->include);
  map_put(terms, "mode", build->gpu ? kDeviceToolNames[build->device_tool] : "cpu");
  return memo_ask(build->caller, &kFunction, terms, build, error);
}

Build *build_new(const Caller *caller, Environment *environment, const LibrarySpec *spec,
                 GError **error) {
  if (!spec->sources->len || spec->sources->len > LIMIT_LIBRARY_FILES) {
    fault_set(error, FAULT_LIMIT, "Split it into several libraries.",
              "%s has %u sources; a library takes 1 to %d", spec->name, spec->sources->len,
              LIMIT_LIBRARY_FILES);
    return NULL;
  }
  const TensorFlow *tensorflow = environment_tensorflow(environment, error);
  if (!tensorflow) return NULL;
  g_autoptr(Build) build = g_new(Build, 1);
  *build = (Build){.caller = caller,
                   .environment = environment,
                   .spec = spec,
                   .tensorflow = tensorflow,
                   .gpu = toolset_wants_gpu(caller, tensorflow),
                   .archs = strings_new(),
                   .units = g_ptr_array_new_with_free_func(scan_free_unit),
                   .unlisted = g_ptr_array_new_with_free_func((GDestroyNotify)source_spec_free),
                   .link_files = strings_new(),
                   .libraries = strings_new(),
                   .script_folders = strings_new()};
  if (!choose_device_tool(build, error)) return NULL;
  build->summary = recall_summary(build, error);
  if (!build->summary) return NULL;
  if (!choose_archs(build, error)) return NULL;
  return g_steal_pointer(&build);
}

void build_free(Build *build) {
  g_ptr_array_unref(build->archs);
  summary_free(build->summary);
  g_ptr_array_unref(build->units);
  g_clear_pointer(&build->protos, protos_free);
  g_ptr_array_unref(build->unlisted);
  g_clear_pointer(&build->snapshot, snapshot_free);
  g_ptr_array_unref(build->link_files);
  g_ptr_array_unref(build->libraries);
  g_ptr_array_unref(build->script_folders);
  g_free(build);
}
