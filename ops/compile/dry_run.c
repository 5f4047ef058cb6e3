// `opkiln build --print-commands`.
#include "ops/compile/compile.h"
#include "ops/compile/device.h"
#include "ops/compile/host.h"
#include "ops/compile/library.h"
#include "ops/compile/link.h"
#include "ops/compile/nvcc.h"
#include "ops/compile/preprocess.h"
#include "ops/compile/scan.h"
#include "ops/compile/split.h"

// Takes `argv`.
static void print_command(GString *text, const char *file, Strings *argv) {
  g_autofree char *line = strings_quote(argv);
  g_autofree char *name = g_strescape(file, NULL);
  g_string_append_printf(text, "# %s\n%s\n", name, line);
  g_ptr_array_unref(argv);
}

static gboolean print_nvcc(const Build *build, const Toolset *toolset, const TranslationUnit *unit,
                           GString *text, GError **error) {
  g_autoptr(Strings) archs = units_archs(build, unit, DEVICE_NVCC, error);
  if (!archs) return FALSE;
  Strings *argv = nvcc_command(toolset, unit, archs, error);
  if (argv) print_command(text, unit->skim->file->name, argv);
  return argv != NULL;
}

static gboolean print_unit(const Build *build, const Toolset *toolset, const TranslationUnit *unit,
                           GString *text, GError **error) {
  const char *file = unit->skim->file->name;
  if (units_has_device_code(build, unit) && build->device_tool == DEVICE_NVCC)
    return print_nvcc(build, toolset, unit, text, error);
  g_autoptr(Strings) archs = units_archs(build, unit, DEVICE_NVRTC, error);
  if (!archs) return FALSE;
  if (archs->len && !split_is_possible(toolset, unit, archs))
    return print_nvcc(build, toolset, unit, text, error);
  if (unit->skim->cuda) print_command(text, file, preprocess_command(toolset, unit, archs, NULL));
  EACH (const char, arch, archs)
    print_command(text, file, preprocess_command(toolset, unit, archs, arch));
  g_auto(HostFlags) flags = host_flags_of(toolset, unit);
  print_command(text, file, host_command(toolset, &flags));
  EACH (const char, arch, archs) print_command(text, file, device_command(toolset, unit, arch));
  return TRUE;
}

static char *print_build(Build *build, GError **error) {
  if (!scan_sources(build, error)) return NULL;
  g_autoptr(Toolset) toolset = library_toolset(build, FAMILY_ANY, error);
  if (!toolset || !units_find_headers(build, toolset, error)) return NULL;
  g_autoptr(GString) text = g_string_new(NULL);
  EACH (const TranslationUnit, unit, build->units)
    if (!print_unit(build, toolset, unit, text, error)) return NULL;
  g_autofree char *title = g_strdup_printf(
      "%s: the objects follow, with the libraries that they turn out to need", build->spec->name);
  print_command(text, title, link_command(toolset));
  return g_string_free(g_steal_pointer(&text), FALSE);
}

char *compile_commands(const Caller *caller, Environment *environment, const LibrarySpec *spec,
                       GError **error) {
  g_autoptr(Build) build = build_new(caller, environment, spec, error);
  if (!build) return NULL;
  char *text = print_build(build, error);
  fallback_give_up(error);
  return text;
}
