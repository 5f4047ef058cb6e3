#include "ops/tensorflow/stand_ins.h"

#include <dlfcn.h>

#include "ops/tensorflow/host_eigen.h"

// Each list is words separated by spaces; a word that ends in * is a prefix.
typedef struct {
  const char *feature;  // the macro to define
  const char *before;   // what precedes the name; NULL for anything
  const char *names;    // the names that call for the feature; NULL for any
  const char *except;   // those among them that do not
} Sign;

#define GEOMETRY                                                                            \
  "Quaternion* AngleAxis* Rotation2D* Transform Translation* Affine2* Affine3* Isometry2* " \
  "Isometry3* Projective2* Projective3* AlignedBox* Hyperplane ParametrizedLine"

#define COMPLEX "complex complex64 complex128"

// What eigen_light.h and eigen_tensor.h provide.
#define LIGHT_EIGEN                                                                           \
  "half half_impl bfloat16 bfloat16_impl NumTraits numext Index DenseIndex Dynamic RowMajor " \
  "ColMajor AutoAlign DontAlign Aligned Aligned8 Aligned16 Aligned32 Aligned64 Unaligned "    \
  "Tensor TensorMap TensorFixedSize MakePointer DSizes Sizes array DefaultDevice "            \
  "GpuDevice ThreadPoolDevice complex_operator_detail"
#define LIGHT_NUMEXT                                                                           \
  "bit_cast mini maxi abs ceil cos exp floor log sin sqrt tan tanh isfinite isinf isnan int* " \
  "uint*"
// The settings of Eigen that make no difference to those.
#define LIGHT_SETTINGS                                                                  \
  "EIGEN_USE_GPU EIGEN_USE_THREADS EIGEN_USE_CUSTOM_THREAD_POOL EIGEN_MAX_ALIGN_BYTES " \
  "EIGEN_MPL2_ONLY EIGEN_NO_DEBUG EIGEN_NO_STATIC_ASSERT EIGEN_DONT_PARALLELIZE "       \
  "EIGEN_DONT_VECTORIZE EIGEN_STRONG_INLINE EIGEN_ALWAYS_INLINE EIGEN_STACK_ALLOCATION_LIMIT"

// The questions that tell one class from another with the same members, as far as TensorFlow's GPU
// helpers do not ask them.
#define CLASS_TRAITS                                                                          \
  "declval void_t is_aggregate* is_assignable* is_base_of* is_copy_* is_default_* is_empty* " \
  "is_invocable* is_literal_type* is_move_* is_nothrow_* is_pod* is_standard_layout* "        \
  "is_swappable* is_trivial* has_unique_* invoke_result* result_of* __has_* __is_*"
// What Eigen's tensor maps and their dimensions have, and eigen_tensor.h lacks.
#define TENSOR_MEMBERS                                                                           \
  EIGEN_INEXACT_MEMBERS                                                                          \
  " abs all any arg argmax argmin broadcast cast ceil chip concatenate conjugate constant cube " \
  "derived device eval extract_* floor format imag index_pairs inflate pad real reshape "        \
  "reverse rint roll round select setConstant setValues setZero shuffle slice square stride "    \
  "stridedSlice swap_layout IndexOf* rbegin rend"

static const Sign kSigns[] = {
    {"OPKILN_USE_EIGEN", "Eigen", NULL, LIGHT_EIGEN},
    {"OPKILN_USE_EIGEN", "numext", NULL, LIGHT_NUMEXT},
    {"OPKILN_USE_EIGEN", "#define", "EIGEN_*", LIGHT_SETTINGS},
    // eigen.h and eigen_tensor.h say which of these go beyond the stand-ins when they meet.
    {"OPKILN_USE_EIGEN_SCALARS", NULL, "NumTraits numext half_impl bfloat16_impl", ""},
    {"OPKILN_USE_NUM_TRAITS", NULL, "NumTraits", ""},
    {"OPKILN_USE_MORE_NUM_TRAITS", NULL,
     "NonInteger Nested RequireInitialization ReadCost AddCost MulCost digits10 max_digits10 "
     "min_exponent max_exponent",
     ""},
    {"OPKILN_USE_CLASS_TRAITS", NULL, CLASS_TRAITS, ""},
    {"OPKILN_USE_TENSOR_MEMBERS", ". -> template", TENSOR_MEMBERS, ""},
    {"OPKILN_USE_TENSOR_TYPES", NULL, "CoeffReturnType Nested RealScalar StorageKind", ""},
    {"OPKILN_USE_EIGEN_GEOMETRY", "Eigen", GEOMETRY, ""},
    // TensorFlow's gpu_kernel_helper.h has using-declarations for these.
    {"OPKILN_USE_EIGEN_OPERATORS", "Eigen", "complex_operator_detail", ""},
    {"OPKILN_USE_EIGEN_NAMESPACE", "namespace", "Eigen", ""},
    {"OPKILN_USE_BARE_MATRIX", NULL,
     "Matrix MatrixBase Matrix2* Matrix3* Matrix4* MatrixX* Vector Vector2* Vector3* Vector4* "
     "VectorX* RowVector* Array ArrayBase Array2* Array3* Array4* ArrayX* DenseBase Map Ref",
     ""},
    {"OPKILN_USE_BARE_GEOMETRY", NULL, GEOMETRY, ""},
    // Members that Eigen/Core declares and only Eigen/Geometry, with Eigen/LU, defines.
    {"OPKILN_USE_GEOMETRY_MEMBERS", ". ->",
     "cross cross3 inverse determinant homogeneous hnormalized unitOrthogonal eulerAngles "
     "computeInverse*",
     ""},
    {"OPKILN_USE_BUILTINS", NULL,
     "__builtin_popcount* __builtin_clz* __builtin_ctz* __builtin_ffs* __builtin_mem* "
     "__builtin_trap",
     ""},
    {"OPKILN_USE_COMPLEX", NULL, COMPLEX, ""},
    {"OPKILN_USE_COMPLEX", "std", "real imag norm conj arg polar", ""},
    {"OPKILN_USE_CHECKS", NULL, "LogMessageFatal NullStream", ""},
    {"OPKILN_USE_TIME", NULL, "time_t", ""},
    {"OPKILN_USE_TUPLE", NULL, "tuple make_tuple tie", ""},
    {"OPKILN_USE_CUB", NULL, "cub gpuprim", ""},
    {"OPKILN_USE_CUB_ADJACENT", NULL, "BlockAdjacentDifference BlockDiscontinuity", ""},
    {"OPKILN_USE_CUB_EXCHANGE", NULL, "BlockExchange BlockShuffle WarpExchange* WARP_EXCHANGE_*",
     ""},
    {"OPKILN_USE_CUB_HISTOGRAM", NULL, "BlockHistogram* BLOCK_HISTO_*", ""},
    {"OPKILN_USE_CUB_LOAD", NULL,
     "BlockLoad* BLOCK_LOAD_* WarpLoad* WARP_LOAD_* LoadDirect* CacheModifiedInput*", ""},
    {"OPKILN_USE_CUB_MERGE_SORT", NULL, "BlockMergeSort* WarpMergeSort MergePath StableOddEvenSort",
     ""},
    {"OPKILN_USE_CUB_RADIX", NULL, "BlockRadix* RADIX_RANK_*", ""},
    {"OPKILN_USE_CUB_REDUCE", NULL, "BlockReduce* BLOCK_REDUCE_* WarpReduce ThreadReduce", ""},
    {"OPKILN_USE_CUB_RUN_LENGTH", NULL, "BlockRunLengthDecode", ""},
    {"OPKILN_USE_CUB_SCAN", NULL, "BlockScan* BLOCK_SCAN_* WarpScan ThreadScan*", ""},
    {"OPKILN_USE_CUB_STORE", NULL, "BlockStore* BLOCK_STORE_* WarpStore* WARP_STORE_* StoreDirect*",
     ""},
    {"OPKILN_USE_COOPERATIVE_GROUPS", NULL, "cooperative_groups", ""},
    {"OPKILN_USE_CU_COMPLEX", NULL,
     "cuComplex* cuFloatComplex cuDoubleComplex make_cuComplex make_cuFloatComplex "
     "make_cuDoubleComplex cuCadd* cuCsub* cuCmul* cuCdiv* cuCabs* cuCreal* cuCimag* cuCfma* "
     "cuConj*",
     ""},
    {"OPKILN_USE_CURAND", NULL, "curand* skipahead* mtgp32*", ""},
    {"OPKILN_USE_CURAND_HOST", NULL, "curandGenerator* curandStatus* curandRngType* CURAND_*", ""},
    {"OPKILN_USE_CUBLAS", NULL, "cublas* CUBLAS_*", ""},
    {"OPKILN_USE_CUBLAS_LT", NULL, "cublasLt* CUBLASLT_*", ""},
    {"OPKILN_USE_CUDNN", NULL, "cudnn* CUDNN_*", ""},
    {"OPKILN_USE_CUFFT", NULL, "cufft* CUFFT_*", ""},
    {"OPKILN_USE_CUSOLVER", NULL, "cusolver* CUSOLVER_*", ""},
    {"OPKILN_USE_CUSPARSE", NULL, "cusparse* CUSPARSE_*", ""},
    {"OPKILN_USE_DRIVER", NULL,
     "CUcontext CUdevice* CUevent CUfunction CUmem* CUmodule CUresult CUstream CUtensorMap* "
     "CU_TENSOR_MAP_* cuuint32_t cuuint64_t",
     ""},
};

// One system header, or a family of them, and what each view reads for it.
typedef struct {
  const char *names;   // as an #include spells them; NULL for any
  const char *device;  // for the device view: a header, REAL or NULL
  const char *host;    // likewise, for the host view
} Replacement;

static const char REAL[] = "the header itself";

// The first row that matches holds.
static const Replacement kReplacements[] = {
    {"tensorflow/core/kernels/gpu_prim.h", "stand_in/gpu_prim.h", "opkiln/host/gpu_prim.h"},
    {"tensorflow/* third_party/eigen3/* Eigen/* unsupported/Eigen/* eigen3/* tsl/* xla/*",
     "stand_in/eigen.h", REAL},
    {"cub/block/* cub/thread/* cub/warp/*", "stand_in/cub.h", "opkiln/host/cub_block.h"},
    {"cub/* third_party/cub/*", "stand_in/cub.h", "opkiln/host/cub.h"},
    {"cooperative_groups.h", "stand_in/cooperative_groups.h", "opkiln/host/cooperative_groups.h"},
    {"cooperative_groups/*", REAL, "opkiln/host/group_algorithms.h"},
    {"mma.h", REAL, "opkiln/host/narrow_floats.h"},
    {"cuda_pipeline* cuda_awbarrier*", "cuda_pipeline.h", "stdint.h"},
    {"curand_kernel.h", "stand_in/curand_kernel.h", REAL},
    {"cuda/* nv/target cuda.h cuda_fp* cuda_bf16.h cuComplex.h math_constants.h", REAL, REAL},
    {"cublas* cusolver* cusparse*", "stand_in/cublas.h", REAL},
    {"cudnn* cufft* curand*", "stand_in/cuda_libraries.h", REAL},
    // NVRTC has these built in, and <opkiln/cuda_host.h> has what host code gets from them.
    {"sm_* crt/* common_functions.h device_atomic_functions.h device_double_functions.h "
     "device_functions.h math_functions.h",
     NULL, NULL},
    {"builtin_types.h channel_descriptor.h cuda_* device_* driver_* host_* library_types.h "
     "surface_* texture_* vector_*",
     NULL, REAL},
    // <opkiln_device.h> has all that a device view gets from these.
    {"assert.h cassert cctype cerrno cfloat cinttypes climits cmath cstdarg cstddef cstdint cstdio "
     "cstdlib cstring ctype.h errno.h float.h initializer_list inttypes.h limits limits.h math.h "
     "memory.h omp.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h type_traits "
     "utility",
     NULL, REAL},
    {"ctime pthread.h sys/* time.h unistd.h", "stand_in/posix.h", REAL},
    {"algorithm array chrono complex exception fstream iomanip ios iosfwd iostream istream "
     "iterator "
     "memory new numeric ostream sstream stdexcept string string_view tuple typeinfo",
     "stand_in/std_strings.h", REAL},
    // What any other header declares is absent, so device code that needs it fails to compile.
    {NULL, "stand_in/std_containers.h", REAL},
};

// The folders through which TensorFlow's sources name CUDA's headers.
static const char *const kCudaFolders[] = {"third_party/gpus/cuda/include/", "cuda/include/"};

#define DEVICE_NAMESPACES "cooperative_groups cub gpuprim nvcuda wmma"
#define DEVICE_TYPES                                                                            \
  "cluster_group coalesced_group grid_group multi_grid_group thread_block thread_block_tile "   \
  "thread_group block_tile_memory "                                                             \
  "accumulator col_major fragment layout_t matrix_a matrix_b row_major "                        \
  "BlockAdjacentDifference BlockDiscontinuity BlockExchange BlockHistogram BlockLoad "          \
  "BlockLoadAlgorithm BlockMergeSort BlockRadixRank BlockRadixSort BlockReduce "                \
  "BlockReduceAlgorithm BlockRunLengthDecode BlockScan BlockScanAlgorithm BlockShuffle "        \
  "BlockStore BlockStoreAlgorithm KeyValuePair WarpExchange WarpLoad WarpMergeSort WarpReduce " \
  "WarpScan WarpStore"

void stand_ins_choose(const char *before, const char *name, Strings *features) {
  for (const Sign *sign = kSigns; sign < kSigns + G_N_ELEMENTS(kSigns); sign++) {
    if (sign->before && !(before && words_have(sign->before, before))) continue;
    if ((!sign->names || words_have(sign->names, name)) && !words_have(sign->except, name))
      strings_add_once(features, sign->feature);
  }
}

const char *stand_ins_reserve(const Strings *features) {
  if (strings_has(features, "OPKILN_USE_EIGEN")) return NULL;
  if (!strings_has(features, "OPKILN_USE_EIGEN_OPERATORS"))
    return strings_has(features, "OPKILN_USE_EIGEN_SCALARS") ? "OPKILN_USE_EIGEN" : NULL;
  gboolean is_real = strings_has(features, "OPKILN_USE_EIGEN_NAMESPACE") ||
                     strings_has(features, "OPKILN_USE_EIGEN_NUMBERS");
  return is_real ? NULL : "OPKILN_USE_EIGEN";
}

static const char *without_cuda_folder(const char *header) {
  for (size_t i = 0; i < G_N_ELEMENTS(kCudaFolders); i++)
    if (g_str_has_prefix(header, kCudaFolders[i])) return header + strlen(kCudaFolders[i]);
  return header;
}

static const Replacement *find_replacement(const char *header) {
  const Replacement *row = kReplacements;
  while (row->names && !words_have(row->names, without_cuda_folder(header))) row++;
  return row;
}

const char *stand_ins_for_device(const char *header) {
  const char *chosen = find_replacement(header)->device;
  return chosen == REAL ? without_cuda_folder(header) : chosen;
}

const char *stand_ins_for_host(const char *header) {
  const char *chosen = find_replacement(header)->host;
  return chosen == REAL ? header : chosen;
}

gboolean stand_ins_is_device_namespace(const char *name) {
  return words_have(DEVICE_NAMESPACES, name);
}

gboolean stand_ins_is_device_type(const char *name) { return words_have(DEVICE_TYPES, name); }

static gboolean is_known_header(const char *header) {
  return find_replacement(header)->names != NULL;
}

// A look-up in libm goes on to libc.
static gboolean is_c_function(const char *name) {
  void *maths = dlopen("libm.so.6", RTLD_LAZY);
  gboolean found = !maths || dlsym(maths, name);
  if (maths) dlclose(maths);
  return found;
}

static const char *header_ahead(const char *header) {
  gboolean has_eigen =
      words_have("stand_in/eigen.h stand_in/gpu_prim.h", find_replacement(header)->device);
  return has_eigen ? "opkiln/prefix_eigen.h" : NULL;
}

const Libraries kStandIns = {
    .header_for_host = stand_ins_for_host,
    .header_for_device = stand_ins_for_device,
    .header_ahead = header_ahead,
    .is_known_header = is_known_header,
    .is_device_namespace = stand_ins_is_device_namespace,
    .is_device_type = stand_ins_is_device_type,
    .is_c_function = is_c_function,
    .choose_features = stand_ins_choose,
    // The types for which the real Eigen gives other machine code than the stand-ins. GpuAtomicAdd
    // has overloads for them, whether or not the user has any.
    .own_feature = "OPKILN_USE_EIGEN_NUMBERS",
    .own_names = COMPLEX " half bfloat16",
    .traits_feature = "OPKILN_USE_TRAITS",
    .absent_std_functions =
        "isnormal fpclassify isgreater* isless* isunordered scalbln nexttoward div "
        "make_from_tuple to_integer get_if holds_alternative "
        // These are declared by what the view names, and under nvcc by what the file includes.
        "real imag norm conj arg polar proj make_tuple tie",
    .renamed_functions = "atan2 pow isfinite isinf isnan signbit",
    .host_namespaces =
        "absl caffe chrono cv errors google perftools placeholders py pybind11 se "
        "shape_inference std stream_executor tensorflow tsl",
};
