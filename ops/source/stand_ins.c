#include "ops/source/stand_ins.h"

// Each list is words parted by spaces; a word that ends in * is a prefix.
typedef struct {
  const char *feature;
  const char *before;  // NULL for anything
  const char *names;   // likewise
  const char *except;
} Sign;

#define GEOMETRY                                                                            \
  "Quaternion* AngleAxis* Rotation2D* Transform Translation* Affine2* Affine3* Isometry2* " \
  "Isometry3* Projective2* Projective3* AlignedBox* Hyperplane ParametrizedLine"

// What eigen_light.h and eigen_tensor.h provide.
#define LIGHT_EIGEN                                                                           \
  "half half_impl bfloat16 bfloat16_impl NumTraits numext Index DenseIndex Dynamic RowMajor " \
  "ColMajor AutoAlign DontAlign Aligned Aligned8 Aligned16 Aligned32 Aligned64 Unaligned "    \
  "Tensor TensorMap TensorFixedSize MakePointer DSizes Sizes array divup DefaultDevice "      \
  "GpuDevice ThreadPoolDevice"
#define LIGHT_NUMEXT                                                                           \
  "bit_cast mini maxi abs ceil cos exp floor log sin sqrt tan tanh isfinite isinf isnan int* " \
  "uint*"

static const Sign SIGNS[] = {
    {"OPKILN_USE_EIGEN", "Eigen", NULL, LIGHT_EIGEN},
    {"OPKILN_USE_EIGEN", "numext", NULL, LIGHT_NUMEXT},
    {"OPKILN_USE_EIGEN_GEOMETRY", "Eigen", GEOMETRY, ""},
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
    {"OPKILN_USE_TUPLE", NULL, "tuple make_tuple tie", ""},
    {"OPKILN_USE_CUB", NULL, "cub gpuprim", ""},
    {"OPKILN_USE_CUB_LOAD", NULL, "BlockLoad* BLOCK_LOAD_* LoadDirect* CacheModified*", ""},
    {"OPKILN_USE_FP16", NULL, "half half2 nv_half nv_half2", ""},
    {"OPKILN_USE_BF16", NULL, "__nv_bfloat16* nv_bfloat16* __float2bfloat16* __bfloat16*", ""},
    {"OPKILN_USE_CU_COMPLEX", NULL,
     "cuComplex* cuFloatComplex cuDoubleComplex make_cuComplex make_cuFloatComplex "
     "make_cuDoubleComplex cuCadd* cuCsub* cuCmul* cuCdiv* cuCabs* cuCreal* cuCimag* cuCfma* "
     "cuConj* cufftComplex cufftDoubleComplex cufftReal cufftDoubleReal",
     ""},
    {"OPKILN_USE_MATH_CONSTANTS", NULL, "CUDART_*", "CUDART_VERSION"},
    {"OPKILN_USE_CURAND", NULL, "curand curand_* curandState*", ""},
    {"OPKILN_USE_COOPERATIVE_GROUPS", NULL, "cooperative_groups", ""},
    {"OPKILN_USE_GROUP_ALGORITHMS", NULL, "reduce inclusive_scan exclusive_scan", ""},
    {"OPKILN_USE_MMA", NULL, "nvcuda", ""},
};

void stand_ins_choose(const char *before, const char *name, Strings *features) {
  for (const Sign *sign = SIGNS; sign < SIGNS + G_N_ELEMENTS(SIGNS); sign++) {
    if (sign->before && !(before && words_have(sign->before, before))) continue;
    if ((!sign->names || words_have(sign->names, name)) && !words_have(sign->except, name))
      strings_add_once(features, sign->feature);
  }
}
