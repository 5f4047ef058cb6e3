// Compiling without linking, for a compiler shim's -c.
#include "ops/compile/compile.h"
#include "ops/compile/library.h"
#include "ops/compile/scan.h"

static gboolean compile_with(const Build *build, CompilerFamily family, GError **error) {
  g_autoptr(Toolset) toolset = library_toolset(build, family, error);
  if (!toolset || !units_find_headers(build, toolset, error)) return FALSE;
  g_autoptr(GPtrArray) units = units_compile(build, toolset, error);
  return units != NULL;
}

static gboolean attempt(const Caller *caller, Environment *environment, const LibrarySpec *spec,
                        GError **error) {
  g_autoptr(Build) build = build_new(caller, environment, spec, error);
  if (!build || !scan_sources(build, error)) return FALSE;
  g_autoptr(GError) failure = NULL;
  if (compile_with(build, FAMILY_ANY, &failure)) return TRUE;
  if (library_may_try_gcc(build, failure)) return compile_with(build, FAMILY_GCC, error);
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

gboolean compile_objects(const Caller *caller, Environment *environment, const LibrarySpec *spec,
                         GError **error) {
  g_autoptr(GError) failure = NULL;
  for (int tries = 1; !attempt(caller, environment, spec, &failure); tries++)
    if (!fallback_start_again(tries, &failure, error)) return FALSE;
  return TRUE;
}
