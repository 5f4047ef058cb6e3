#include "ops/toolchain/archs.h"

static void test_what_runs_on_a_gpu(void) {
  static const struct {
    const char *image;
    const char *runs, *fails;  // GPUs
  } kCases[] = {
      {"sm_80", "80 86 89", "75 90 100"},
      {"sm_86", "86 89", "80 90"},
      {"compute_75", "75 80 90 120", "70"},
      {"sm_90a", "90", "80 100"},
      {"compute_90a", "90", "100 120"},
      {"sm_100f", "100 103", "90 120"},
      {"compute_100f", "100 103", "90 120"},
      {"sm_100a", "100", "103"},
      {"sm_87", "87", "86 89"},
      {"sm_86", "86", "87 88"},
      {"sm_101", "101", "100 103"},
      {"sm_100f", "100", "101 110"},
      {"compute_100f", "100", "101 110"},
      {"compute_101f", "101", "103"},
      {"sm_70", "70 75", "72"},
      {"sm_60", "61", "62"},
      {"compute_80", "87 101 110", "72"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(kCases); i++) {
    g_autoptr(Strings) gpus = strings_split(kCases[i].runs, " ");
    strings_add_words(gpus, kCases[i].fails);
    EACH (const char, gpu, gpus) {
      gboolean runs = words_have(kCases[i].runs, gpu);
      g_autofree char *wanted = g_strconcat("sm_", gpu, NULL);
      g_assert_cmpint(archs_runs_on(kCases[i].image, archs_number(gpu)), ==, runs);
      g_assert_cmpint(archs_covers(kCases[i].image, wanted), ==, runs);
    }
  }
}

static void test_what_covers_a_request(void) {
  g_assert_true(archs_covers("compute_75", "compute_90"));
  g_assert_true(archs_covers("sm_90a", "sm_90a"));
  g_assert_false(archs_covers("sm_90", "compute_90"));
  g_assert_false(archs_covers("compute_100f", "compute_100"));
  g_assert_false(archs_covers("compute_80", "sm_90a"));
}

static void test_an_unknown_gpu_gets_code_that_runs_on_it(void) {
  static const int kKnown[] = {50, 60, 80, 86, 90};
  g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(int));
  g_array_append_vals(known, kKnown, G_N_ELEMENTS(kKnown));
  DeviceCompiler compiler = {.path = "libnvrtc.so", .archs = known};
  g_autoptr(Strings) wanted = strings_split("sm_86 sm_89 sm_120", " ");
  g_autoptr(Strings) images = archs_images(wanted, FALSE, &compiler, NULL);
  g_autofree char *names = strings_join(images, " ");
  g_assert_cmpstr(names, ==, "sm_86 compute_90");
  g_autoptr(GError) error = NULL;
  g_assert_null(archs_images(wanted, TRUE, &compiler, &error));
  g_assert_error(error, FAULT, FAULT_NO_ARCH);
}

static void test_tegra_is_no_neighbour(void) {
  static const int kKnown[] = {70, 72, 80, 86, 87, 90, 100, 101, 120};
  static const char *const kImages[][2] = {{"sm_103", "sm_100"},    {"sm_89", "sm_86"},
                                           {"sm_75", "sm_70"},      {"sm_87", "sm_87"},
                                           {"sm_88", "compute_86"}, {"sm_110", "compute_100"}};
  g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(int));
  g_array_append_vals(known, kKnown, G_N_ELEMENTS(kKnown));
  DeviceCompiler compiler = {.path = "libnvrtc.so", .archs = known};
  for (size_t i = 0; i < G_N_ELEMENTS(kImages); i++) {
    g_autoptr(Strings) wanted = strings_split(kImages[i][0], " ");
    g_autoptr(Strings) images = archs_images(wanted, FALSE, &compiler, NULL);
    g_assert_cmpstr(images->pdata[0], ==, kImages[i][1]);
  }
}

static void test_what_a_driver_loads(void) {
  g_assert_true(archs_driver_loads(12020, "sm_90", 12090));
  g_assert_false(archs_driver_loads(12090, "sm_90", 13000));
  g_assert_false(archs_driver_loads(12080, "compute_90", 12090));
  g_assert_true(archs_driver_loads(13000, "compute_90", 12090));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/archs/runs", test_what_runs_on_a_gpu);
  g_test_add_func("/archs/covers", test_what_covers_a_request);
  g_test_add_func("/archs/unknown-gpu", test_an_unknown_gpu_gets_code_that_runs_on_it);
  g_test_add_func("/archs/tegra", test_tegra_is_no_neighbour);
  g_test_add_func("/archs/driver", test_what_a_driver_loads);
  return g_test_run();
}
