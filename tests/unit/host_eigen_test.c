#include "ops/tensorflow/host_eigen.h"

#include "ops/tensorflow/flags.h"
#include "ops/tensorflow/framework.h"

#define CORE "#include <Eigen/Core>\n"
#define GPU "#define EIGEN_USE_GPU\n"
#define SUM "float f() { return t->sum(); }\n"

static const struct {
  const char *code;
  gboolean matters;
} USES[] = {
    {"Eigen::half h; Eigen::GpuDevice *d; int i = Eigen::numext::maxi(1, 2);", FALSE},
    {"float f() { return exp(x) + p.sum; }", FALSE},
    {"void f() { y.device(d) = x.flat<float>() * 2; }", FALSE},
    {"complex64 *f() { return x.flat<complex64>().data(); }", FALSE},
    {"void f() { y.device(d) = x.flat<complex64>() * z; }", TRUE},
    {SUM, TRUE},
    {"void f() { t.template cwiseMax<0>(u); }", TRUE},
    {"#define APPLY(t, op) t.op()\n", TRUE},
    {"#define SIZE(t) t.size()\n", FALSE},
    {"namespace E = Eigen;", TRUE},
    {"using namespace Eigen::numext;", TRUE},
    {"float x = Eigen::numext::tanh(1.f);", TRUE},
    {"Eigen::array<int, 2> a;", TRUE},
    {"std::array<int, 2> a;", FALSE},
    {"std::array<long, 2> a = t.dimensions();", TRUE},
    {"bool b = std::is_convertible_v<Eigen::half, __half>;", TRUE},
    {"#include <tensorflow/core/kernels/cwise_ops.h>\n", TRUE},
    {"#include <tensorflow/core/kernels/gpu_prim.h>\n", FALSE},
};

static const struct {
  const char *code, *define, *flags;
  gboolean prefix;
} FLAGS[] = {
    {GPU CORE, NULL, "-DEIGEN_USE_GPU=", TRUE},
    {GPU CORE SUM, NULL, "-DEIGEN_USE_GPU= -DOPKILN_NVCC_EIGEN", TRUE},
    {CORE SUM, "EIGEN_USE_GPU=1", "-DEIGEN_USE_GPU= -DOPKILN_NVCC_EIGEN", TRUE},
    {CORE GPU SUM, NULL, "-DEIGEN_USE_GPU= -DOPKILN_NVCC_EIGEN -DOPKILN_SCALAR_EIGEN", TRUE},
    {"#include <pose/pose.h>\n" GPU CORE SUM, NULL, "-DOPKILN_NVCC_EIGEN", FALSE},
    {"#include <stdio.h>\n#if EOF\n" GPU "#endif\n" CORE SUM, NULL, "-DOPKILN_NVCC_EIGEN", FALSE},
};

static Skim *scan(Snapshot *snapshot, const char *code) {
  snapshot_generate(snapshot, "/nowhere/op.cu", code);
  SkimOptions options = {.framework = tensorflow_framework(NULL, NULL, TRUE)};
  Skim *skim = skim_scan(snapshot, "/nowhere/op.cu", &options, NULL);
  g_assert_nonnull(skim);
  return skim;
}

static void test_uses(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(USES); i++) {
    g_autoptr(Snapshot) snapshot = snapshot_new("/nowhere");
    g_autofree char *code = g_strconcat(CORE, USES[i].code, NULL);
    g_autoptr(Skim) skim = scan(snapshot, code);
    if (host_eigen_matters(skim) != USES[i].matters) g_test_fail_printf("%s", USES[i].code);
    g_assert_false(host_eigen_needs_nvcc(skim));
  }
}

static void test_flags(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(FLAGS); i++) {
    g_autoptr(Snapshot) snapshot = snapshot_new("/nowhere");
    g_autoptr(Skim) skim = scan(snapshot, FLAGS[i].code);
    g_autoptr(Strings) defines = strings_new();
    g_autoptr(Strings) flags = strings_new();
    if (FLAGS[i].define) strings_add(defines, FLAGS[i].define);
    tensorflow_add_prefix_flags(PREFIX_GPU, flags);
    g_assert_cmpint(tensorflow_add_source_flags(skim, defines, flags), ==, FLAGS[i].prefix);
    g_autofree char *text = strings_join(flags, " ");
    g_assert_cmpstr(text, ==, FLAGS[i].flags);
  }
}

static void test_other_path(void) {
  g_autoptr(Snapshot) snapshot = snapshot_new("/nowhere");
  g_autoptr(Skim) skim = scan(snapshot, "#include <geometry/pose.h>\nEigen::VectorXf v;");
  g_assert_true(host_eigen_needs_nvcc(skim));
}

static void test_nvcc_prelude(void) {
  g_autoptr(Snapshot) snapshot = snapshot_new("/nowhere");
  g_autoptr(Skim) skim =
      scan(snapshot, "#define EIGEN_DEFAULT_TO_ROW_MAJOR 1\n" GPU CORE "Eigen::Matrix2f m;");
  g_autoptr(Strings) features = strings_new();
  strings_add(features, "trivial Eigen storage");
  g_autofree char *text = tensorflow_nvcc_prelude(&(TensorFlow){.features = features}, skim);
  g_assert_cmpstr(text, ==,
                  "#define EIGEN_DEFAULT_TO_ROW_MAJOR 1\n#include <opkiln/nvcc_eigen.h>\n");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/host_eigen/uses", test_uses);
  g_test_add_func("/host_eigen/flags", test_flags);
  g_test_add_func("/host_eigen/other-path", test_other_path);
  g_test_add_func("/host_eigen/nvcc-prelude", test_nvcc_prelude);
  return g_test_run();
}
