#include "ops/tensorflow/flags.h"

#include "ops/tensorflow/host_eigen.h"

// Macros that change what the prefix's headers mean. Others are defined after it, so that they need
// no precompiled header of their own.
#define HEADER_MACROS "EIGEN_* ABSL_* _GLIBCXX_* __CUDA_NO_* TF_LEAN_BINARY"
#define COMMAND_LINE_MACROS HEADER_MACROS " _* TF_* TENSORFLOW_* PROTOBUF_* GOOGLE_* CUDA_*"
#define ALWAYS_SET "EIGEN_USE_GPU EIGEN_USE_THREADS"
#define EIGEN_MATRICES "Matrix* Array* Vector* RowVector* Quaternion* AngleAxis*"
#define FLAG_EIGEN_GPU "-DEIGEN_USE_GPU="
#define FLAG_STREAM_EXECUTOR "-DOPKILN_STREAM_EXECUTOR"

void tensorflow_add_flags(const TensorFlow *tensorflow, gboolean gpu, Strings *flags) {
  strings_printf(flags, "-D" TENSORFLOW_ABI_MACRO "=%d", tensorflow->abi);
  strings_add_words(flags, "-DNDEBUG -DEIGEN_MAX_ALIGN_BYTES=64");
  if (gpu) strings_add(flags, "-D" TENSORFLOW_GPU_MACRO "=1");
}

void tensorflow_add_device_flags(const TensorFlow *tensorflow, Strings *flags) {
  tensorflow_add_flags(tensorflow, TRUE, flags);
  if (strings_has(tensorflow->features, "long long int64"))
    strings_add(flags, "-DOPKILN_INT64_IS_LONG_LONG");
}

void tensorflow_add_prefix_flags(PrefixKind kind, Strings *flags) {
  if (kind >= PREFIX_GPU) strings_add(flags, FLAG_EIGEN_GPU);
  if (kind >= PREFIX_GPU_HELPERS) strings_add(flags, FLAG_STREAM_EXECUTOR);
}

const char *tensorflow_prefix_title(const Strings *flags) {
  if (strings_has(flags, FLAG_STREAM_EXECUTOR)) return "TensorFlow's headers for GPU helpers";
  if (strings_has(flags, FLAG_EIGEN_GPU)) return "TensorFlow's headers for GPU code";
  return "TensorFlow's headers";
}

Strings *tensorflow_base_flags(const Strings *flags) {
  if (!strings_has(flags, FLAG_STREAM_EXECUTOR)) return NULL;
  Strings *base = strings_new();
  EACH (const char, flag, flags)
    if (!g_str_equal(flag, FLAG_STREAM_EXECUTOR)) strings_add(base, flag);
  return base;
}

gboolean tensorflow_uses_gpu_device(const Skim *skim) {
  return skim->cuda || macros_has(skim->macros, "EIGEN_USE_GPU");
}

PrefixKind tensorflow_prefix_kind(const Skim *skim, gboolean has_cuda) {
  if (!has_cuda || !skim->uses_framework || !tensorflow_uses_gpu_device(skim)) return PREFIX_CPU;
  return skim_includes(skim, "tensorflow/core/platform/stream_executor.h") ? PREFIX_GPU_HELPERS
                                                                           : PREFIX_GPU;
}

static gboolean is_listed(const char *words, const char *definition) {
  g_autofree char *name = g_strndup(definition, strcspn(definition, "=("));
  return words_have(words, name) &&
         !words_have(ALWAYS_SET " TF_MAJOR_VERSION TF_MINOR_VERSION TF_PATCH_VERSION", name) &&
         !words_end("_H _H_ _HPP _HPP_", name);
}

static gboolean defines_eigen_gpu(const Strings *defines) {
  EACH (const char, define, defines)
    if (words_have("EIGEN_USE_GPU EIGEN_USE_GPU=*", define)) return TRUE;
  return FALSE;
}

// Has a CUDA file read Eigen as it does under nvcc. Returns whether a prefix can do that for it.
static gboolean add_nvcc_eigen(const Skim *skim, const Strings *defines, Strings *flags) {
  if (!skim->cuda || !skim->uses_framework || !host_eigen_matters(skim)) return TRUE;
  strings_add(flags, "-DOPKILN_NVCC_EIGEN");
  guint index = 0;
  if (!g_ptr_array_find_with_equal_func(flags, FLAG_EIGEN_GPU, g_str_equal, &index)) return TRUE;
  EigenGpu macro = host_eigen_gpu_macro(skim);
  if (macro == EIGEN_GPU_UNSURE) {
    if (!defines_eigen_gpu(defines)) g_ptr_array_remove_index(flags, index);
    return FALSE;
  }
  if (macro == EIGEN_GPU_UNTOUCHED && !defines_eigen_gpu(defines))
    strings_add(flags, "-DOPKILN_SCALAR_EIGEN");
  return TRUE;
}

gboolean tensorflow_add_source_flags(const Skim *skim, const Strings *defines, Strings *flags) {
  gboolean prefix_serves = add_nvcc_eigen(skim, defines, flags);
  EACH (const char, define, defines)
    if (is_listed(COMMAND_LINE_MACROS, define)) strings_printf(flags, "-D%s", define);
  if (!skim->uses_framework || !prefix_serves) return FALSE;
  // Where such a macro may or may not hold, the file's own order of includes must decide.
  EACH (const char, name, skim->leading_unsure)
    if (is_listed(HEADER_MACROS, name)) return FALSE;
  EACH (const char, define, skim->leading) {
    if (is_listed(HEADER_MACROS, define) && !g_str_has_prefix(define, TENSORFLOW_ABI_MACRO))
      strings_printf(flags, "-D%s", define);
  }
  return TRUE;
}

void tensorflow_add_version_macros(const TensorFlow *tensorflow, Strings *defines) {
  static const char *const kNames[] = {"MAJOR", "MINOR", "PATCH"};
  g_autoptr(Strings) version = strings_split(tensorflow->version, ".");
  for (guint i = 0; i < MIN(version->len, G_N_ELEMENTS(kNames)); i++)
    strings_printf(defines, "TF_%s_VERSION=%d", kNames[i],
                   (int)g_ascii_strtoll(version->pdata[i], NULL, 10));
}

char *tensorflow_nvcc_prelude(const TensorFlow *tensorflow, const Skim *skim) {
  gboolean needed = strings_has(tensorflow->features, "trivial Eigen storage") &&
                    skim_find(skim, "Eigen") != TOKEN_NONE &&
                    skim_find(skim, EIGEN_MATRICES) != TOKEN_NONE;
  // Eigen must see the file's settings, so where those are in doubt it is left to the file.
  EACH (const char, name, skim->leading_unsure) needed &= !is_listed(HEADER_MACROS, name);
  if (!needed) return g_strdup("");
  EigenGpu gpu = host_eigen_gpu_macro(skim);
  GString *text = g_string_new(gpu == EIGEN_GPU_UNTOUCHED ? "#define OPKILN_SCALAR_EIGEN\n" : "");
  EACH (const char, define, skim->leading) {
    if (!is_listed(HEADER_MACROS, define) || g_str_has_prefix(define, TENSORFLOW_ABI_MACRO))
      continue;
    int length = (int)strcspn(define, "=");
    g_string_append_printf(text, "#define %.*s %s\n", length, define, define + length + 1);
  }
  g_string_append(text, "#include <opkiln/nvcc_eigen.h>\n");
  return g_string_free(text, FALSE);
}
