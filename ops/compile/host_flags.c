#include "ops/compile/host_flags.h"

#include "base/files.h"

// Macros that change what the prefix's headers mean. Others are defined after it, so that they need
// no precompiled header of their own.
#define HEADER_MACROS "EIGEN_* ABSL_* _GLIBCXX_* __CUDA_NO_* TF_LEAN_BINARY"
#define COMMAND_LINE_MACROS HEADER_MACROS " _* TF_* TENSORFLOW_* PROTOBUF_* GOOGLE_* CUDA_*"
#define OPENMP_CALLS                                                                          \
  "omp_set_num_threads omp_set_dynamic omp_get_num_* omp_get_max_threads omp_get_thread_num " \
  "omp_get_wtime"
#define EIGEN_DENSE "Matrix* Array* Vector* RowVector* Map Ref Quaternion*"
#define EIGEN_ROUNDING_CALLS \
  "sum mean prod contract convolve cumsum exp expm1 log log1p pow sqrt rsqrt tanh sigmoid erf"
#define ALWAYS_SET "EIGEN_USE_GPU EIGEN_USE_THREADS"

// Old ops were often built without optimisation and by lenient compilers.
#define COMMON_FLAGS                                                       \
  "-O2 -fPIC -fno-strict-aliasing -ffunction-sections -fdata-sections -w " \
  "-fdiagnostics-color=never"
// g++ would otherwise list a system header by its real path, and a link that moved would go unseen.
#define GCC_FLAGS "-fno-gnu-unique -fpermissive -fmax-errors=5 -fno-canonical-system-headers"
// clang++ would fold a*b+c with one rounding even for a processor that has no such instruction.
#define CLANG_FLAGS                                                                                \
  "-ffp-contract=off -fno-strict-return -ferror-limit=5 -Wno-c++11-narrowing -Wno-register "       \
  "-Wno-dynamic-exception-spec -Wno-reserved-user-defined-literal -Wno-enum-constexpr-conversion " \
  "-Wno-return-type -Wno-missing-template-arg-list-after-template-kw"

static void add_words(Strings *list, const char *words) {
  g_autoptr(Strings) more = strings_split(words, " ");
  strings_add_all(list, more);
}

void flags_add_tensorflow(const Workshop *workshop, Strings *argv) {
  strings_printf(argv, "-D_GLIBCXX_USE_CXX11_ABI=%d",
                 (int)wire_number(workshop->tensorflow, "abi"));
  add_words(argv, "-DNDEBUG -DEIGEN_MAX_ALIGN_BYTES=64");
  if (workshop->gpu) strings_add(argv, "-DGOOGLE_CUDA=1");
}

Flavour flavour_plain(const Workshop *workshop, gboolean eigen_gpu, gboolean stream_executor) {
  Flavour flavour = {.flags = strings_new(), .prefix = TRUE};
  strings_printf(flavour.flags, "-std=c++%d", (int)wire_number(workshop->tensorflow, "standard"));
  add_words(flavour.flags, COMMON_FLAGS);
  add_words(flavour.flags,
            g_str_equal(wire_text(workshop->compiler, "family"), "gcc") ? GCC_FLAGS : CLANG_FLAGS);
  flags_add_tensorflow(workshop, flavour.flags);
  if (eigen_gpu) strings_add(flavour.flags, FLAG_EIGEN_GPU);
  if (stream_executor) strings_add(flavour.flags, FLAG_STREAM_EXECUTOR);
  return flavour;
}

gboolean flags_need_cuda(const Part *part) {
  return part->skim->cuda || macros_has(part->skim->macros, "EIGEN_USE_GPU") ||
         skim_includes(part->skim, "cuda* cublas* cufft* curand* cudnn* cusolver* cusparse*");
}

// Code that calls OpenMP may divide its work by the number of threads, so its pragmas must hold.
// With OpenMP on, Eigen includes omp.h, and some sources rely on that.
gboolean flags_need_openmp(const Part *part) {
  return skim_includes(part->skim, "omp.h") || skim_find(part->skim, OPENMP_CALLS) != TOKEN_NONE ||
         strings_has(part->source->host_flags, "-fopenmp");
}

static gboolean is_listed(const char *words, const char *definition) {
  g_autofree char *name = g_strndup(definition, strcspn(definition, "=("));
  return words_have(words, name) &&
         !words_have(ALWAYS_SET " TF_MAJOR_VERSION TF_MINOR_VERSION TF_PATCH_VERSION", name) &&
         !words_end("_H _H_ _HPP _HPP_", name);
}

// nvcc turns Eigen's SIMD off, and the scalar code rounds otherwise. Only a file that computes with
// Eigen gets the flags, since they need a precompiled header of their own.
static void add_scalar_eigen(const Skim *skim, Strings *flags) {
  gboolean computes = FALSE;
  for (int i = 0; skim->cuda && i < (int)skim->tokens->len; i++) {
    if (tokens_at(skim->tokens, i)->flags & TOKEN_FOREIGN) continue;
    computes |= tokens_is(skim->tokens, i, ".") && tokens_is(skim->tokens, i + 2, "(") &&
                tokens_in(skim->tokens, i + 1, EIGEN_ROUNDING_CALLS);
    computes |=
        tokens_is(skim->tokens, i, "Eigen") &&
        (tokens_is(skim->tokens, i + 1, ";") || tokens_in(skim->tokens, i + 2, EIGEN_DENSE));
  }
  if (!computes) return;
  strings_add(flags, "-DEIGEN_DONT_VECTORIZE=");
  // Under nvcc that leaves the alignment as it was.
  if (skim_find(skim, "EIGEN_DONT_ALIGN* EIGEN_MAX_STATIC_ALIGN_BYTES") == TOKEN_NONE)
    strings_add(flags, "-DEIGEN_MAX_STATIC_ALIGN_BYTES=16");
}

Flavour flavour_of_part(const Workshop *workshop, const Part *part) {
  const Skim *skim = part->skim;
  gboolean eigen_gpu = workshop->cuda && skim->uses_framework &&
                       (skim->cuda || macros_has(skim->macros, "EIGEN_USE_GPU"));
  Flavour flavour =
      flavour_plain(workshop, eigen_gpu,
                    eigen_gpu && skim_includes(skim, "tensorflow/core/platform/stream_executor.h"));
  flavour.prefix = skim->uses_framework;
  // Where such a macro may or may not hold, the file's own order of includes must decide.
  EACH (const char, name, skim->leading_unsure) flavour.prefix &= !is_listed(HEADER_MACROS, name);
  add_scalar_eigen(skim, flavour.flags);
  EACH (const char, define, part->defines)
    if (is_listed(COMMAND_LINE_MACROS, define)) strings_printf(flavour.flags, "-D%s", define);
  EACH (const char, define, skim->leading) {
    if (flavour.prefix && is_listed(HEADER_MACROS, define) &&
        !g_str_has_prefix(define, "_GLIBCXX_USE_CXX11_ABI"))
      strings_printf(flavour.flags, "-D%s", define);
  }
  strings_add_all(flavour.flags, part->source->host_flags);
  if (flags_need_openmp(part)) strings_add_once(flavour.flags, "-fopenmp");
  return flavour;
}

void flavour_clear(Flavour *flavour) { g_clear_pointer(&flavour->flags, g_ptr_array_unref); }

static void add_folder(Strings *argv, Strings *search, const char *folder, const char *alias) {
  strings_push(argv, "-isystem", folder, NULL);
  if (!strchr(folder, '=')) strings_printf(argv, "-ffile-prefix-map=%s=%s", folder, alias);
  strings_add(search, folder);
}

Strings *flags_command(const Workshop *workshop, const Strings *flags, gboolean host_kit,
                       Strings *search) {
  Strings *argv = wire_strings(workshop->compiler, "command");
  g_autoptr(Strings) tensorflow = wire_strings(workshop->tensorflow, "includes");
  g_autoptr(Strings) cuda = wire_strings(workshop->cuda, "includes");
  g_autoptr(Strings) system = wire_strings(workshop->compiler, "includes");
  strings_add_all(argv, flags);
  add_folder(argv, search, workshop->kits[KIT_PREFIX], ".");
  if (host_kit) add_folder(argv, search, workshop->kits[KIT_HOST], ".");
  // A conda environment's include folder may hold any CUDA, so it comes after the one chosen.
  add_folder(argv, search, tensorflow->pdata[0], ".");
  EACH (const char, folder, cuda) add_folder(argv, search, folder, ".");
  EACH (const char, folder, tensorflow) {
    if (!strings_has(search, folder) && !strings_has(system, folder))
      add_folder(argv, search, folder, ".");
  }
  strings_add_all(search, system);
  return argv;
}

char *flags_cuda_identity(const json_t *cuda) {
  return g_strdup_printf("%d in %zu folders", (int)wire_number(cuda, "version"),
                         json_array_size(json_object_get(cuda, "includes")));
}

json_t *flags_describe(const Workshop *workshop, const char *what, const Strings *flags) {
  g_autofree char *cuda = flags_cuda_identity(workshop->cuda);
  json_t *description =
      wire_object("what", what, "compiler", wire_text(workshop->compiler, "identity"), "tensorflow",
                  wire_text(workshop->tensorflow, "identity"), "cuda", cuda, "prefix",
                  path_name(workshop->kits[KIT_PREFIX]), NULL);
  json_object_set_new(description, "flags", wire_list(flags));
  return description;
}
