#include "ops/tensorflow/stand_ins.h"

static const struct {
  const char *before, *name, *features;
} CHOICES[] = {
    {NULL, "threadIdx", ""},
    {"Eigen", "TensorMap", ""},
    {"numext", "maxi", ""},
    {"numext", "uint16_t", ""},
    {"numext", "erfc", "OPKILN_USE_EIGEN"},
    {"Eigen", "internal", "OPKILN_USE_EIGEN"},
    {"Eigen", "Matrix3f", "OPKILN_USE_EIGEN OPKILN_USE_BARE_MATRIX"},
    {"Eigen", "complex_operator_detail", "OPKILN_USE_EIGEN_OPERATORS"},
    {"Eigen", "NumTraits", "OPKILN_USE_EIGEN_SCALARS OPKILN_USE_NUM_TRAITS"},
    {">", "NonInteger", "OPKILN_USE_MORE_NUM_TRAITS"},
    {"std", "void_t", "OPKILN_USE_CLASS_TRAITS"},
    {"->", "chip", "OPKILN_USE_TENSOR_MEMBERS"},
    {"T", "StorageKind", "OPKILN_USE_TENSOR_TYPES"},
    {"const", "Matrix3f", "OPKILN_USE_BARE_MATRIX"},
    {"namespace", "Eigen", "OPKILN_USE_EIGEN_NAMESPACE"},
    {".", "cross", "OPKILN_USE_GEOMETRY_MEMBERS"},
    {"=", "cross", ""},
    {"typedef", "cub", "OPKILN_USE_CUB"},
    {"cub", "BlockScan", "OPKILN_USE_CUB_SCAN"},
    {";", "cublasLtHandle_t", "OPKILN_USE_CUBLAS OPKILN_USE_CUBLAS_LT"},
    {"#define", "EIGEN_USE_GPU", ""},
    {"#define", "EIGEN_DEFAULT_DENSE_INDEX_TYPE", "OPKILN_USE_EIGEN"},
};

static void test_choices(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(CHOICES); i++) {
    g_autoptr(Strings) features = strings_new();
    stand_ins_choose(CHOICES[i].before, CHOICES[i].name, features);
    stand_ins_choose(CHOICES[i].before, CHOICES[i].name, features);
    g_autofree char *chosen = strings_join(features, " ");
    g_assert_cmpstr(chosen, ==, CHOICES[i].features);
  }
}

static void test_reserve(void) {
  g_autoptr(Strings) features = strings_new();
  g_assert_null(stand_ins_reserve(features));
  stand_ins_choose("Eigen", "numext", features);
  g_assert_cmpstr(stand_ins_reserve(features), ==, "OPKILN_USE_EIGEN");
  g_ptr_array_set_size(features, 0);
  stand_ins_choose("Eigen", "complex_operator_detail", features);
  g_assert_cmpstr(stand_ins_reserve(features), ==, "OPKILN_USE_EIGEN");
  stand_ins_choose("std", "complex", features);
  g_assert_nonnull(stand_ins_reserve(features));
  strings_add(features, kStandIns.own_feature);
  g_assert_null(stand_ins_reserve(features));
}

static const struct {
  const char *header, *device, *host;
} HEADERS[] = {
    {"cmath", NULL, "cmath"},
    {"vector", "stand_in/std_containers.h", "vector"},
    {"opencv2/core.hpp", "stand_in/std_containers.h", "opencv2/core.hpp"},
    {"Eigen/Dense", "stand_in/eigen.h", "Eigen/Dense"},
    {"tensorflow/core/framework/op.h", "stand_in/eigen.h", "tensorflow/core/framework/op.h"},
    {"tensorflow/core/kernels/gpu_prim.h", "stand_in/gpu_prim.h", "opkiln/host/gpu_prim.h"},
    {"cuda_runtime.h", NULL, "cuda_runtime.h"},
    {"cuda/barrier", "cuda/barrier", "cuda/barrier"},
    {"cuda/include/cuda_fp16.h", "cuda_fp16.h", "cuda/include/cuda_fp16.h"},
    {"cooperative_groups/reduce.h", "cooperative_groups/reduce.h",
     "opkiln/host/group_algorithms.h"},
    {"mma.h", "mma.h", "opkiln/host/narrow_floats.h"},
    {"device_functions.h", NULL, NULL},
};

static void test_headers(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(HEADERS); i++) {
    g_assert_cmpstr(stand_ins_for_device(HEADERS[i].header), ==, HEADERS[i].device);
    g_assert_cmpstr(stand_ins_for_host(HEADERS[i].header), ==, HEADERS[i].host);
  }
}

static void test_device_names(void) {
  g_assert_true(stand_ins_is_device_namespace("cooperative_groups"));
  g_assert_false(stand_ins_is_device_namespace("cuda"));
  g_assert_true(stand_ins_is_device_type("thread_block_tile"));
  g_assert_false(stand_ins_is_device_type("barrier"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/stand_ins/choices", test_choices);
  g_test_add_func("/stand_ins/reserve", test_reserve);
  g_test_add_func("/stand_ins/headers", test_headers);
  g_test_add_func("/stand_ins/device_names", test_device_names);
  return g_test_run();
}
