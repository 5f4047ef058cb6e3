#include "ops/source/stand_ins.h"

static const struct {
  const char *before, *name, *features;
} CHOICES[] = {
    {NULL, "threadIdx", ""},
    {"Eigen", "TensorMap", ""},
    {"numext", "maxi", ""},
    {"numext", "uint16_t", ""},
    {"(", "CUDART_VERSION", ""},
    {"numext", "erfc", "OPKILN_USE_EIGEN"},
    {"Eigen", "internal", "OPKILN_USE_EIGEN"},
    {"Eigen", "Matrix3f", "OPKILN_USE_EIGEN OPKILN_USE_BARE_MATRIX"},
    {"const", "Matrix3f", "OPKILN_USE_BARE_MATRIX"},
    {"namespace", "Eigen", "OPKILN_USE_EIGEN_NAMESPACE"},
    {".", "cross", "OPKILN_USE_GEOMETRY_MEMBERS"},
    {"=", "cross", ""},
    {"typedef", "cub", "OPKILN_USE_CUB"},
    {"=", "CUDART_PI_F", "OPKILN_USE_MATH_CONSTANTS"},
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

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/stand_ins/choices", test_choices);
  return g_test_run();
}
