#include "ops/compile/host_flags.h"

#include "base/files.h"
#include "ops/tensorflow/conventions.h"
#include "ops/tensorflow/gpu_prefix.h"

#define OPENMP_CALLS                                                                          \
  "omp_set_num_threads omp_set_dynamic omp_get_num_* omp_get_max_threads omp_get_thread_num " \
  "omp_get_wtime"

#define SEARCH_LAST "-idirafter"

// Old ops were often built without optimisation and by lenient compilers. With an -flto from CXX,
// objects would hold no machine code to read.
#define COMMON_FLAGS                                                       \
  "-O2 -fPIC -fno-strict-aliasing -ffunction-sections -fdata-sections -w " \
  "-fno-lto -fdiagnostics-color=never"
// g++ would otherwise list a system header by its real path, and a link that moved would go unseen.
#define GCC_FLAGS "-fno-gnu-unique -fpermissive -fmax-errors=5 -fno-canonical-system-headers"
// clang++ would fold a*b+c with one rounding even for a processor that has no such instruction. It
// would also turn pow(8, x) into exp2(3 * x), and pow(10, x) into exp10(x), if it knew those two.
#define CLANG_MATHS_FLAGS                                                      \
  "-ffp-contract=off -fno-builtin-exp2 -fno-builtin-exp2f -fno-builtin-exp2l " \
  "-fno-builtin-exp10 -fno-builtin-exp10f -fno-builtin-exp10l"
#define CLANG_FLAGS                                                                                \
  "-fno-strict-return -ferror-limit=5 -Wno-c++11-narrowing -Wno-register "                         \
  "-Wno-dynamic-exception-spec -Wno-reserved-user-defined-literal -Wno-enum-constexpr-conversion " \
  "-Wno-return-type -Wno-missing-template-arg-list-after-template-kw " CLANG_MATHS_FLAGS

// The C++ driver compiles C too, so one identity covers both. Compilers before gcc 10 and clang 11
// merged a variable that several files define, and those before gcc 14 and clang 16 only warned of
// the rest.
#define C_FLAGS "-x c -std=gnu11 -fcommon"
#define CLANG_C_FLAGS                                                         \
  "-Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion " \
  "-Wno-incompatible-function-pointer-types"

// cuda-gdb, and older linkers, misread clang++'s DWARF 5.
#define DWARF_FLAG "-gdwarf-4"

// Staged copies and views have lost their indentation, and the user's source is one of their
// headers.
#define WARNING_FLAGS "-Wall -Wsign-compare -Wno-misleading-indentation -Wno-subobject-linkage"

static Strings *c_flags(const Toolset *toolset) {
  Strings *flags = strings_split(C_FLAGS " " COMMON_FLAGS, " ");
  strings_add_words(flags, toolset_is_clang(toolset) ? CLANG_FLAGS " " CLANG_C_FLAGS : GCC_FLAGS);
  if (toolset->gpu) strings_add(flags, "-D" TENSORFLOW_GPU_MACRO "=1");  // shared headers test it
  return flags;
}

static Strings *common_flags(const Toolset *toolset) {
  Strings *flags = strings_new();
  strings_printf(flags, "-std=c++%d", toolset->tensorflow->standard);
  strings_add_words(flags, COMMON_FLAGS);
  strings_add_words(flags, toolset_is_clang(toolset) ? CLANG_FLAGS : GCC_FLAGS);
  tensorflow_add_flags(toolset->tensorflow, toolset->gpu, flags);
  return flags;
}

HostFlags host_flags_usual(const Toolset *toolset, PrefixKind kind) {
  Strings *flags = common_flags(toolset);
  tensorflow_add_prefix_flags(kind, flags);
  return (HostFlags){.flags = flags, .prefix = TRUE};
}

gboolean host_flags_need_cuda(const TranslationUnit *unit) {
  return tensorflow_uses_gpu_device(unit->skim) ||
         skim_includes(unit->skim, "cuda* cublas* cufft* curand* cudnn* cusolver* cusparse*");
}

// Code that calls OpenMP may divide its work by the number of threads, so its pragmas must hold.
// With OpenMP on, Eigen includes omp.h, and some sources rely on that.
gboolean host_flags_need_openmp(const TranslationUnit *unit) {
  return skim_includes(unit->skim, "omp.h") || skim_find(unit->skim, OPENMP_CALLS) != TOKEN_NONE ||
         strings_has(unit->source->host_flags, "-fopenmp");
}

static HostFlags flags_with(const Toolset *toolset, const TranslationUnit *unit, PrefixKind kind) {
  Strings *flags = unit->skim->c ? c_flags(toolset) : host_flags_usual(toolset, kind).flags;
  gboolean prefix = !unit->skim->c && tensorflow_add_source_flags(unit->skim, unit->defines, flags);
  strings_add_all(flags, unit->source->host_flags);
  EACH (const char, folder, unit->outside) strings_printf(flags, SEARCH_LAST "%s", folder);
  if (host_flags_need_openmp(unit)) strings_add_once(flags, "-fopenmp");
  return (HostFlags){.flags = flags, .prefix = prefix, .debug_info = unit->source->debug_info};
}

HostFlags host_flags_of(const Toolset *toolset, const TranslationUnit *unit) {
  return flags_with(toolset, unit, tensorflow_prefix_kind(unit->skim, toolset->cuda != NULL));
}

HostFlags host_flags_sharing(const Toolset *toolset, const TranslationUnit *unit) {
  HostFlags own = host_flags_of(toolset, unit);
  if (!toolset->cuda_code || !own.prefix || tensorflow_uses_gpu_device(unit->skim) ||
      !gpu_prefix_is_harmless(unit->skim, unit->staging))
    return own;
  host_flags_clear(&own);
  HostFlags shared = flags_with(toolset, unit, PREFIX_GPU);
  shared.shares = TRUE;
  return shared;
}

void host_flags_clear(HostFlags *flags) { g_clear_pointer(&flags->flags, g_ptr_array_unref); }

Strings *host_flags_with_debug_info(const HostFlags *flags) {
  Strings *all = strings_copy(flags->flags);
  if (flags->debug_info == DEBUG_INFO_LINES) strings_add_words(all, DWARF_FLAG " -g1");
  if (flags->debug_info == DEBUG_INFO_FULL) strings_add_words(all, DWARF_FLAG " -g2 -O0");
  return all;
}

// The -Wno- flags are there for what would otherwise be errors.
void host_flags_enable_warnings(Strings *argv) {
  for (guint i = argv->len; i-- > 0;) {
    char *word = argv->pdata[i];
    if (g_str_equal(word, "-w")) {
      g_ptr_array_remove_index(argv, i);
    } else if (g_str_has_prefix(word, "-Wno-")) {
      argv->pdata[i] = g_strconcat("-Wno-error=", word + strlen("-Wno-"), NULL);
      g_free(word);
    }
  }
  strings_add_words(argv, WARNING_FLAGS);
}

// The folder's path stays out of the object, but for its line tables.
static void add_folder(Strings *argv, Strings *search, const char *folder) {
  const char *hidden_from = strings_has(argv, DWARF_FLAG) ? "macro" : "file";
  strings_push(argv, "-isystem", folder, NULL);
  if (!strchr(folder, '=')) strings_printf(argv, "-f%s-prefix-map=%s=.", hidden_from, folder);
  strings_add(search, folder);
}

Strings *host_flags_command(const Toolset *toolset, const Strings *flags, gboolean host_headers,
                            Strings *search) {
  Strings *argv = strings_copy(toolset->compiler->command);
  const Strings *tensorflow = toolset->tensorflow->includes;
  const Strings *cuda = toolset->cuda ? toolset->cuda->includes : NULL;
  const Strings *system = toolset->compiler->includes;
  strings_add_all(argv, flags);
  add_folder(argv, search, toolset->prefix_headers);
  if (host_headers) add_folder(argv, search, toolset->host_headers);
  if (host_headers && toolset->generated_headers)
    add_folder(argv, search, toolset->generated_headers);
  // A conda environment's include folder may hold any CUDA, so it comes after the one chosen.
  add_folder(argv, search, tensorflow->pdata[0]);
  EACH (const char, folder, cuda) add_folder(argv, search, folder);
  EACH (const char, folder, tensorflow) {
    if (!strings_has(search, folder) && !strings_has(system, folder))
      add_folder(argv, search, folder);
  }
  strings_add_all(search, system);
  EACH (const char, flag, flags)
    if (g_str_has_prefix(flag, SEARCH_LAST)) strings_add(search, flag + strlen(SEARCH_LAST));
  return argv;
}

TextMap *host_flags_terms(const Toolset *toolset, const char *what, const Strings *flags) {
  g_autofree char *cuda = cuda_identity(toolset->cuda);
  TextMap *terms = terms_new("what", what, "compiler", toolset->compiler->identity, "tensorflow",
                             toolset->tensorflow->identity, "cuda", cuda, "prefix",
                             path_name(toolset->prefix_headers), NULL);
  terms_put_list(terms, "flags", flags);
  return terms;
}
