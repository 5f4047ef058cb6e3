#include "ops/compile/toolset.h"

#include "ops/compile/input_list.h"
#include "ops/embedded.h"
#include "ops/tensorflow/header_names.h"

// These would reach a tool behind the back of the keys.
#define HIDDEN_VARIABLES                                                                         \
  "CPATH CPLUS_INCLUDE_PATH C_INCLUDE_PATH DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES LD_RUN_PATH " \
  "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS NVCC_CCBIN"

// The embedded files that match `names`, without the start `strip` of their names.
static TextMap *own_headers(const char *names, const char *strip) {
  TextMap *files = map_new();
  for (const Embedded *file = kEmbedded; file->name; file++)
    if (words_have(names, file->name)) map_put(files, file->name + strlen(strip), file->text);
  return files;
}

static char *store_headers(Storage *storage, const TextMap *files, GError **error) {
  g_autoptr(json_t) json = wire_map(files);
  return storage_folder(storage, json, error);
}

static gboolean provide_headers(Toolset *toolset, GError **error) {
  Storage *storage = toolset->caller->storage;
  g_autoptr(TextMap) prefix = own_headers(
      "opkiln/prefix* opkiln/lines.h opkiln/host/device_only.h opkiln/host/maths.h", "");
  g_autoptr(TextMap) host = own_headers("opkiln/* cuda/*", "");
  g_autoptr(TextMap) device = own_headers("device/*", "device/");
  tensorflow_add_overrides(toolset->tensorflow, prefix);
  toolset->prefix_headers = store_headers(storage, prefix, error);
  if (!toolset->prefix_headers) return FALSE;
  toolset->host_headers = store_headers(storage, host, error);
  if (!toolset->host_headers) return FALSE;
  toolset->stand_ins = store_headers(storage, device, error);
  return toolset->stand_ins != NULL;
}

Toolset *toolset_new(const Caller *caller, Environment *environment, CompilerFamily family,
                     GError **error) {
  const TensorFlow *tensorflow = environment_tensorflow(environment, error);
  if (!tensorflow) return NULL;
  const Compiler *compiler = environment_compiler(environment, family, error);
  if (!compiler) return NULL;
  g_autoptr(Toolset) toolset = g_new(Toolset, 1);
  *toolset =
      (Toolset){.caller = caller,
                .environment = environment,
                .tensorflow = tensorflow,
                .compiler = compiler,
                .cuda = environment_cuda(environment, NULL),
                .gpu = toolset_wants_gpu(caller, tensorflow),
                .roots = input_list_roots(environment, FALSE),
                .env = g_environ_setenv(caller_child_env(caller), "CCACHE_DISABLE", "1", TRUE)};
  toolset->checks = list_checks_new(caller->storage, toolset->roots);
  g_autoptr(Strings) hidden = strings_split(HIDDEN_VARIABLES, " ");
  EACH (const char, name, hidden) toolset->env = g_environ_unsetenv(toolset->env, name);
  if (!provide_headers(toolset, error)) return NULL;
  return g_steal_pointer(&toolset);
}

void toolset_free(Toolset *toolset) {
  list_checks_free(toolset->checks);
  g_hash_table_unref(toolset->roots);
  g_free(toolset->prefix_headers);
  g_free(toolset->host_headers);
  g_free(toolset->stand_ins);
  g_free(toolset->generated_headers);
  g_strfreev(toolset->env);
  g_free(toolset);
}

gboolean toolset_wants_gpu(const Caller *caller, const TensorFlow *tensorflow) {
  return tensorflow->cuda_major && !caller->options->cpu;
}

gboolean toolset_is_clang(const Toolset *toolset) {
  return toolset->compiler->family == FAMILY_CLANG;
}

gboolean toolset_can_change_to_gcc(const Toolset *toolset) {
  return toolset_is_clang(toolset) && environment_compiler(toolset->environment, FAMILY_GCC, NULL);
}
