#include "ops/diagnose/linkage.h"

#include <elf.h>

#include "base/files.h"
#include "ops/diagnose/finding.h"
#include "ops/diagnose/unresolved.h"
#include "ops/tensorflow/spelling.h"
#include "ops/tensorflow/symbols.h"
#include "ops/toolchain/cuda_search.h"

// A folder of the environment's, or a usual one, that holds the library `name`.
static char *find_elsewhere(const Loader *loader, const char *name) {
  static const char *const kPlaces[] = {"nvidia/*/lib", "../..", "/usr/local/cuda*/lib64",
                                        "/usr/local/lib"};
  const Strings *roots = loader->python->sites;
  g_autofree char *beside =
      loader->library ? g_path_get_dirname(elf_file_path(loader->library->elf)) : NULL;
  if (files_exist(beside, name)) return g_steal_pointer(&beside);
  for (size_t i = 0; i < G_N_ELEMENTS(kPlaces); i++)
    EACH (const char, root, roots) {
      g_autoptr(Strings) folders = files_glob(root, kPlaces[i]);
      EACH (const char, folder, folders)
        if (files_exist(folder, name)) return path_real(folder);
    }
  return NULL;
}

void linkage_report_absent(const Loader *loader, const char *name, Findings *findings) {
  const char *needer = map_get(loader->needers, name);
  g_autofree char *folder = find_elsewhere(loader, name);
  g_autofree char *quoted = folder ? g_shell_quote(folder) : NULL;
  g_autofree char *fix =
      folder ? g_strdup_printf("export LD_LIBRARY_PATH=%s:$LD_LIBRARY_PATH", quoted) : NULL;
  Finding *finding;
  if (tensorflow_is_soname(name))
    finding = finding_add(findings, "other-tensorflow", REBUILD,
                          "the library was built for another TensorFlow: this one has no %s", name);
  else if (g_str_has_prefix(name, "libcudart."))
    finding =
        finding_add(findings, "cuda-runtime", fix ? fix : REBUILD,
                    "the CUDA runtime that the library was linked to, %s, is not found", name);
  else if (g_str_has_prefix(name, "libcuda."))
    finding = finding_add(findings, "missing-library",
                          "Install NVIDIA's driver, or start the container with --gpus all.",
                          "the library needs %s, which is part of the GPU driver", name);
  else
    finding = finding_add(findings, "missing-library",
                          fix ? fix
                              : "Install the package that has it, or name its folder: export "
                                "LD_LIBRARY_PATH=FOLDER:$LD_LIBRARY_PATH",
                          "the shared library %s is not found", name);
  if (needer) finding_detail(finding, "%s is needed by %s", name, path_name(needer));
}

Finding *linkage_report_version(const char *version, const char *path, Findings *findings) {
  if (words_have("GLIBCXX_* CXXABI_*", version))
    return finding_add(findings, "glibcxx",
                       "In a conda environment: conda install -c conda-forge libstdcxx-ng\n"
                       "Elsewhere, load a newer libstdc++, or build with a compiler as old as that "
                       "one: opkiln build "
                       "--cxx g++-VERSION SOURCES",
                       "the library needs %s, which the libstdc++ that Python loads (%s) lacks",
                       version, path);
  if (g_str_has_prefix(version, "GLIBC_"))
    return finding_add(findings, "glibc", REBUILD,
                       "the library was built on a newer Linux: it needs %s, which %s lacks",
                       version, path);
  if (strstr(path_name(path), "tensorflow"))
    return finding_add(findings, "other-tensorflow", REBUILD,
                       "the library was built for another TensorFlow: %s lacks the symbol version "
                       "\"%s\"",
                       path_name(path), version);
  return finding_add(findings, strstr(version, "cudart") ? "cuda-runtime" : "missing-library",
                     REBUILD, "%s is not the release that the library was linked to: it lacks %s",
                     path, version);
}

// The loader lets a library with no versions at all pass.
static gboolean defines_version(ElfFile *file, const char *name) {
  const GArray *versions = elf_file_versions(file);
  gboolean any = FALSE;
  for (guint i = 0; i < versions->len; i++) {
    const ElfVersion *version = &g_array_index(versions, ElfVersion, i);
    if (!version->library && g_str_equal(version->name, name)) return TRUE;
    any |= !version->library;
  }
  return !any;
}

// `lacking` collects the versions whose absence is accounted for.
static void check_versions(Loader *loader, LoadedFile *file, Strings *lacking, Findings *findings) {
  const GArray *versions = elf_file_versions(file->elf);
  for (guint i = 0; i < versions->len; i++) {
    const ElfVersion *version = &g_array_index(versions, ElfVersion, i);
    if (!version->library || version->weak) continue;
    const LoadedFile *provider = loader_named(loader, version->library);
    if (provider && defines_version(provider->elf, version->name)) continue;
    strings_add_once(lacking, version->name);
    if (!provider) continue;
    Finding *finding =
        linkage_report_version(version->name, elf_file_path(provider->elf), findings);
    finding_detail(finding, "%s needs %s", path_name(elf_file_path(file->elf)), version->name);
  }
}

// Kernels that are registered with one runtime are unknown to another.
static void check_one_runtime(Loader *loader, Findings *findings) {
  const LoadedFile *first = NULL;
  const char *first_name = NULL;
  ElfSymbol symbol;
  for (size_t at = 0; elf_file_next_symbol(loader->library->elf, &at, &symbol);) {
    if (symbol.defined || !gpus_is_runtime_symbol(symbol.name)) continue;
    const LoadedFile *provider = loader_provider(loader->scope, symbol.name, symbol.version);
    if (!provider || provider == first || !elf_file_exports(provider->elf, "cudaMalloc")) continue;
    if (!first) {
      first = provider;
      first_name = symbol.name;
      continue;
    }
    Finding *finding = finding_add(
        findings, "two-runtimes",
        "Name libcudart before TensorFlow's library when linking, and take it from the CUDA "
        "release that TensorFlow was built with.",
        "the library's CUDA calls go to two different runtimes");
    finding_detail(finding, "%s binds to %s", first_name, elf_file_path(first->elf));
    finding_detail(finding, "%s binds to %s", symbol.name, elf_file_path(provider->elf));
    return;
  }
}

// Before release 2.1, TensorFlow's CUDA functions forward to the first function of their name if
// its own runtime is not installed, and that is each of them itself.
static void check_forwarded_runtime(Loader *loader, Findings *findings) {
  const char *runtime = "libcudart.so.10.0";
  const char *version = loader->tensorflow->version;
  if (!words_have("1.* 2.0.*", version) || loader_can_open(loader, runtime)) return;
  ElfSymbol symbol;
  for (size_t at = 0; elf_file_next_symbol(loader->library->elf, &at, &symbol);) {
    if (symbol.defined || !g_str_equal(symbol.name, "__cudaRegisterFatBinary")) continue;
    if (loader_provider(loader->scope, symbol.name, symbol.version) != loader->own->pdata[0])
      return;
    finding_add(findings, "crash-at-load", CUDA_TOO_OLD_FIX,
                "loading the library would crash Python: it registers its GPU code through "
                "TensorFlow %s, which needs %s for that, and that is not found",
                version, runtime);
  }
}

static void report_shadow(const Loader *loader, const LoadedFile *loaded, const ElfFile *hidden,
                          const char *symbol, Findings *findings) {
  const char *path = elf_file_path(loaded->elf);
  g_autofree char *folder = g_path_get_dirname(path);
  gboolean by_variable = strings_has(loader->user_folders, folder);
  g_autofree char *fix =
      by_variable ? g_strdup_printf("Take %s out of LD_LIBRARY_PATH, or put it later.", folder)
                  : g_strdup_printf("Remove or update %s.", path);
  Finding *finding =
      finding_add(findings, "shadowed-library", fix, "%s is found first, and lacks what %s has",
                  path, elf_file_path(hidden));
  g_autofree char *spelling = spelling_of(symbol);
  finding_detail(finding, "needs %s", spelling);
}

// Takes out of `symbols` those that a copy of a needed library has, which another copy hides.
static void check_shadows(const Loader *loader, Strings *symbols, Findings *findings) {
  g_autoptr(Strings) needs = elf_file_dynamic(loader->library->elf, DT_NEEDED);
  EACH (const char, name, symbols->len ? needs : NULL) {
    const LoadedFile *loaded = loader_named(loader, name);
    if (!loaded || loaded->present) continue;
    g_autoptr(GPtrArray) copies = loader_copies(loader, name);
    EACH (ElfFile, copy, copies)
      for (guint i = symbols->len; i-- > 0;) {
        if (!elf_file_exports(copy, symbols->pdata[i])) continue;
        report_shadow(loader, loaded, copy, symbols->pdata[i], findings);
        g_ptr_array_remove_index(symbols, i);
      }
  }
}

void linkage_check(Loader *loader, Strings *missing, Findings *findings) {
  EACH (const char, name, loader->absent) linkage_report_absent(loader, name, findings);
  g_autoptr(Strings) lacking = strings_new();
  EACH (LoadedFile, file, loader->scope)
    if (!file->present) check_versions(loader, file, lacking, findings);

  g_autoptr(Strings) unexplained = strings_new();
  gboolean lost_tensorflow = findings_get(findings, "other-tensorflow") != NULL;
  ElfSymbol symbol;
  for (size_t at = 0; elf_file_next_symbol(loader->library->elf, &at, &symbol);) {
    if (symbol.defined || symbol.weak ||
        (loader->driver_elsewhere && gpus_is_driver_symbol(symbol.name)) ||
        loader_provider(loader->scope, symbol.name, symbol.version))
      continue;
    strings_add(missing, symbol.name);
    if (!lost_tensorflow && !strings_has(lacking, symbol.version))
      strings_add(unexplained, symbol.name);
  }
  check_shadows(loader, unexplained, findings);
  unresolved_explain(loader, unexplained, findings);
  if (!findings->len) check_forwarded_runtime(loader, findings);
  if (!findings->len) check_one_runtime(loader, findings);
}
