#include "ops/compile/library.h"

#include "ops/compile/fences.h"
#include "ops/compile/gcc_reliance.h"
#include "ops/compile/host_flags.h"
#include "ops/compile/link.h"
#include "ops/compile/protoc.h"
#include "ops/compile/registered.h"
#include "ops/compile/summary.h"

static void note_device_compiler(const Build *build, const CompiledUnit *compiled,
                                 Variant *variant) {
  DeviceTool tool = compiled->tool;
  char **identity = tool == DEVICE_NVCC ? &variant->tools.nvcc : &variant->tools.nvrtc;
  if (!*identity) {
    const DeviceCompiler *compiler = environment_device_compiler(build->environment, tool, NULL);
    *identity = g_strdup(compiler->identity);
    DeviceCode *code = device_code_new();
    code->release = compiler->major * 1000 + compiler->minor * 10;
    strings_add_all(code->archs, compiled->archs);
    g_ptr_array_add(variant->code, code);
  }
  if (variant->device_compiler == DEVICE_NONE || tool == DEVICE_NVCC) {
    variant->device_compiler = tool;
    g_ptr_array_set_size(variant->archs, 0);
    strings_add_all(variant->archs, compiled->archs);
  }
}

// Fills in what lookups and users ask of a linked library.
static void describe(const Build *build, const Toolset *toolset, const GPtrArray *units,
                     Variant *variant) {
  variant->tools.family = toolset->compiler->family;
  variant->tools.compiler = g_strdup(toolset->compiler->identity);
  variant->tools.cuda = cuda_identity(toolset->cuda);
  EACH (const CompiledUnit, compiled, units) {
    if (compiled->note) strings_add(variant->notes, compiled->note);
    if (compiled->tool != DEVICE_NONE) note_device_compiler(build, compiled, variant);
  }
  strings_add_all(variant->notes, build->protos->notes);
  fences_note(build, &variant->fences, variant->notes);
  strings_add_all(variant->serves, build->archs);
  map_put_all(variant->ingredients, build->summary->ingredients);
  summary_add_found_headers(build, variant->found);
  variant->history = g_strdup(build->summary->history_key);
  variant->id = key_of(&kVariant, variant);
}

Toolset *library_toolset(const Build *build, CompilerFamily family, GError **error) {
  gboolean cuda_code = FALSE;
  EACH (const TranslationUnit, unit, build->units) {
    if (family != FAMILY_GCC &&
        (host_flags_need_openmp(unit) || gcc_reliance_found(unit->skim->tokens)) &&
        environment_compiler(build->environment, FAMILY_GCC, NULL))
      family = FAMILY_GCC;
    gboolean needs_cuda = build->gpu ? host_flags_need_cuda(unit) : unit->skim->cuda;
    if (needs_cuda && !environment_cuda(build->environment, error)) return NULL;
    cuda_code |= needs_cuda;
  }
  g_autoptr(Toolset) toolset = toolset_new(build->caller, build->environment, family, error);
  if (!toolset) return NULL;
  toolset->snapshot = build->snapshot;
  toolset->units = build->units;
  toolset->cuda_code = cuda_code && toolset->cuda;
  if (!protoc_generate(toolset, build->protos, error)) return NULL;
  return g_steal_pointer(&toolset);
}

static Variant *make_with(const Build *build, CompilerFamily family, GError **error) {
  g_autoptr(Toolset) toolset = library_toolset(build, family, error);
  if (!toolset || !units_find_headers(build, toolset, error)) return NULL;
  g_autoptr(GPtrArray) units = units_compile(build, toolset, error);
  if (!units) return NULL;
  g_autoptr(Variant) variant = link_library(toolset, build, units, error);
  if (!variant || !registered_find(build, toolset, units, &variant->registered, error)) return NULL;
  describe(build, toolset, units, variant);
  return g_steal_pointer(&variant);
}

gboolean library_may_try_gcc(const Build *build, const GError *failure) {
  return fallback_of(failure) == FALLBACK_GCC &&
         environment_compiler(build->environment, FAMILY_GCC, NULL);
}

Variant *library_make(const Build *build, GError **error) {
  g_autoptr(GError) failure = NULL;
  Variant *variant = make_with(build, FAMILY_ANY, &failure);
  if (variant) return variant;
  if (!library_may_try_gcc(build, failure)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  variant = make_with(build, FAMILY_GCC, error);
  if (variant)
    strings_printf(variant->notes, "built with g++, since clang++ refused %.*s",
                   (int)strcspn(failure->message, "\n"), failure->message);
  return variant;
}
