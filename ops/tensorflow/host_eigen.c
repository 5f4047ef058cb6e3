#include "ops/tensorflow/host_eigen.h"

#include "ops/split/syntax.h"
#include "ops/tensorflow/stand_ins.h"

// The names in Eigen and in Eigen::numext that are the same for any compiler.
#define SAME_NAMES                                                                            \
  "half bfloat16 QInt* QUInt* NumTraits Index DenseIndex Dynamic RowMajor ColMajor Aligned* " \
  "Unaligned Tensor TensorMap TensorFixedSize DSizes Sizes DefaultDevice GpuDevice "          \
  "ThreadPoolDevice TensorOpCost divup"
#define SAME_NUMEXT "bit_cast mini maxi ceil floor div_ceil isfinite isinf isnan int* uint*"
// Likewise among the headers of TensorFlow's kernels.
#define KERNEL_HEADERS "tensorflow/core/kernels/"
#define SAME_KERNEL_HEADERS "bounds_check.h fill_functor.h gpu_device_array* gpu_prim* ops_util.h"

// The headers that surely include Eigen.
#define WITH_EIGEN                                                                        \
  "<Eigen/* <unsupported/Eigen/* <third_party/eigen3/* "                                  \
  "<tensorflow/core/framework/op_kernel.h> <tensorflow/core/framework/register_types.h> " \
  "<tensorflow/core/framework/tensor.h> <tensorflow/core/framework/tensor_types.h>"
#define TENSOR_ACCESSORS "flat* matrix scalar shaped tensor unaligned_* vec bit_casted_*"
#define COMPLEX_NAMES                                                                        \
  "complex complex64 complex128 DT_COMPLEX* TF_CALL_complex* TF_CALL_COMPLEX* TF_CALL_ALL* " \
  "TF_CALL_GPU_ALL* TF_CALL_NUMBER* TF_CALL_POD*"

// What a file has. Each bit matters only together with the next.
enum {
  HAS_COMPLEX = 1 << 0,  // even the product of two has another formula
  HAS_TENSORS = 1 << 1,
  HAS_STD_ARRAY = 1 << 2,  // a tensor's dimensions are one, except under nvcc
  HAS_DIMENSIONS = 1 << 3,
  HAS_CUDA_HALF = 1 << 4,  // Eigen::half converts to and from it only under nvcc
  HAS_TRAITS = 1 << 5,
  FIRST_OF_PAIRS = HAS_COMPLEX | HAS_STD_ARRAY | HAS_CUDA_HALF,
};

static gboolean is_member(const Tokens *tokens, int at) {
  return tokens_in(tokens, at - 1, ". -> template");
}

// Whether the name at `at` is a parameter of the macro that the line at `hash` defines.
static gboolean is_macro_parameter(const Tokens *tokens, int hash, int at) {
  if (!(tokens_at(tokens, at)->flags & TOKEN_DIRECTIVE) || !tokens_is(tokens, hash + 3, "("))
    return FALSE;
  int close = tokens_partner(tokens, hash + 3);
  return tokens_find(tokens, hash + 4, close, tokens_at(tokens, at)->text) != TOKEN_NONE;
}

// A macro may stand for any member. `hash` opens the last directive before `at`.
static gboolean may_be_inexact_call(const Skim *skim, int hash, int at) {
  const Tokens *tokens = skim->tokens;
  if (tokens_is(tokens, at - 1, "::") && tokens_is(tokens, at - 2, ">"))
    return tokens_in(tokens, at, EIGEN_INEXACT_MEMBERS);
  if (!is_member(tokens, at)) return FALSE;
  if (tokens_is(tokens, at + 1, "##")) return TRUE;
  if (!tokens_in(tokens, at + 1, "( <")) return FALSE;
  if (tokens_in(tokens, at, EIGEN_INEXACT_MEMBERS)) return TRUE;
  return is_macro_parameter(tokens, hash, at) ||
         macros_has(skim->macros, tokens_at(tokens, at)->text);
}

// Anything but `Eigen::name` may open the namespace, or give it another name.
static gboolean is_unlike_name(const Tokens *tokens, int at) {
  if (!tokens_is(tokens, at, "Eigen")) return FALSE;
  if (!tokens_is(tokens, at + 1, "::")) return TRUE;
  if (!tokens_is(tokens, at + 2, "numext")) return !tokens_in(tokens, at + 2, SAME_NAMES);
  return !tokens_is(tokens, at + 3, "::") || !tokens_in(tokens, at + 4, SAME_NUMEXT);
}

// x.flat<T>(), unless only its address or its size is taken.
static gboolean makes_tensor(const Tokens *tokens, int at) {
  if (!is_member(tokens, at) || !tokens_is(tokens, at + 1, "<") ||
      !tokens_in(tokens, at, TENSOR_ACCESSORS))
    return FALSE;
  int close = tokens_partner(tokens, at + 1);
  if (close == TOKEN_NONE || !tokens_is(tokens, close + 1, "(")) return TRUE;
  int end = tokens_partner(tokens, close + 1);
  return !tokens_is(tokens, end + 1, ".") || !tokens_in(tokens, end + 2, "data size");
}

static int classify(const Tokens *tokens, int at) {
  if (tokens_in(tokens, at, COMPLEX_NAMES)) return HAS_COMPLEX;
  if (tokens_in(tokens, at, "TTypes TensorMap TensorFixedSize") || makes_tensor(tokens, at) ||
      (tokens_is(tokens, at, "Tensor") && tokens_is(tokens, at + 1, "<")))
    return HAS_TENSORS;
  if (tokens_is(tokens, at, "array") && tokens_is(tokens, at + 1, "<")) return HAS_STD_ARRAY;
  if (tokens_in(tokens, at, "dimensions Dimensions DSizes AsEigenDSizes*")) return HAS_DIMENSIONS;
  if (tokens_in(tokens, at, "__half __half_raw")) return HAS_CUDA_HALF;
  return tokens_in(tokens, at, SYNTAX_TRAITS) ? HAS_TRAITS : 0;
}

gboolean host_eigen_matters(const Skim *skim) {
  EACH (const char, header, skim->headers) {
    if (g_str_has_prefix(header, KERNEL_HEADERS) &&
        !words_have(SAME_KERNEL_HEADERS, header + strlen(KERNEL_HEADERS)))
      return TRUE;
  }
  const Tokens *tokens = skim->tokens;
  int has = 0;
  for (int i = 0, hash = 0; i < (int)tokens->len; i++) {
    const Token *token = tokens_at(tokens, i);
    if (token->flags & TOKEN_HASH) hash = i;
    if (token->kind != TOKEN_NAME || (token->flags & TOKEN_FOREIGN)) continue;
    if (is_unlike_name(tokens, i) || may_be_inexact_call(skim, hash, i)) return TRUE;
    has |= classify(tokens, i);
  }
  return (has & has >> 1 & FIRST_OF_PAIRS) != 0;
}

gboolean host_eigen_needs_nvcc(const Skim *skim) {
  return !skim->uses_framework && skim_find(skim, "Eigen") != TOKEN_NONE &&
         host_eigen_matters(skim);
}

// Whether a header, in its brackets, is of TensorFlow or of an unknown library.
static gboolean may_include_eigen(const char *header) {
  if (*header != '<') return TRUE;
  g_autofree char *name = g_strndup(header + 1, strlen(header) - 2);
  return kStandIns.header_ahead(name) || (strpbrk(name, "./") && !kStandIns.is_known_header(name));
}

EigenGpu host_eigen_gpu_macro(const Skim *skim) {
  const Tokens *tokens = skim->tokens;
  EigenGpu state = EIGEN_GPU_UNTOUCHED;
  gboolean may_be_read = FALSE;
  for (int i = 0; i < (int)tokens->len; i++) {
    const Token *token = tokens_at(tokens, i);
    if (!(token->flags & TOKEN_HASH)) continue;
    if (tokens_is(tokens, i + 1, "include")) {
      if (!token->doubt && tokens_in(tokens, i + 2, WITH_EIGEN)) break;
      may_be_read |= may_include_eigen(tokens_at(tokens, i + 2)->text);
    }
    if (!tokens_is(tokens, i + 2, "EIGEN_USE_GPU")) continue;
    if (tokens_is(tokens, i + 1, "undef")) return EIGEN_GPU_UNSURE;
    if (tokens_is(tokens, i + 1, "define") && state != EIGEN_GPU_DEFINED)
      state = token->doubt || may_be_read ? EIGEN_GPU_UNSURE : EIGEN_GPU_DEFINED;
  }
  return state;
}
