#include "ops/toolchain/archs.h"

#include <stdlib.h>

#include "base/files.h"

// PTX for anything older lacks half precision and atomicAdd on double.
#define OLDEST_PORTABLE 60

static const struct {
  int cuda, driver;
} kOldestDrivers[] = {{10, 410}, {11, 450}, {12, 525}, {13, 580}};

// Machine code, and a family's PTX, do not carry over to or from these.
static const int kTegra[] = {32, 53, 62, 72, 87, 88, 101, 110};

int archs_number(const char *name) {
  return (int)strtol(name + strcspn(name, G_CSET_DIGITS), NULL, 10);
}

gboolean archs_is_ptx(const char *name) { return g_str_has_prefix(name, "compute_"); }

char *archs_parse(const char *word, GError **error) {
  if (!g_regex_match_simple("^(sm_?|compute_)?[1-9][0-9]?\\.?[0-9][af]?$", word,
                            G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)) {
    fault_set(error, FAULT_USAGE,
              "Write it as --arch sm_80,sm_90, or leave it out to have the GPU detected.",
              "\"%s\" is not a GPU architecture", word);
    return NULL;
  }
  g_auto(GStrv) digits = g_strsplit(word + strcspn(word, G_CSET_DIGITS), ".", 2);
  return g_strconcat(archs_is_ptx(word) ? "compute_" : "sm_", digits[0], digits[1], NULL);
}

static int compare(const void *a, const void *b) {
  int order = archs_number(*(char **)a) - archs_number(*(char **)b);
  return order ? order : strcmp(*(char **)b, *(char **)a);
}

void archs_sort(Strings *names) { g_ptr_array_sort(names, compare); }

static gboolean has_suffix(const char *name) { return words_end("a f", name); }

static gboolean is_tegra(int arch) {
  for (size_t i = 0; i < G_N_ELEMENTS(kTegra); i++)
    if (kTegra[i] == arch) return TRUE;
  return FALSE;
}

gboolean archs_runs_on(const char *image, int gpu) {
  int number = archs_number(image);
  if (archs_is_ptx(image) && !has_suffix(image)) return number <= gpu;
  if (g_str_has_suffix(image, "a") || is_tegra(number) || is_tegra(gpu)) return number == gpu;
  return number <= gpu && number / 10 == gpu / 10;
}

gboolean archs_covers(const char *image, const char *wanted) {
  if (g_str_equal(image, wanted)) return TRUE;
  if (has_suffix(wanted)) return FALSE;  // only that code has the instructions that were asked for
  if (archs_is_ptx(wanted) && (!archs_is_ptx(image) || has_suffix(image))) return FALSE;
  return archs_runs_on(image, archs_number(wanted));
}

// PTX 7.x is CUDA 11.x, 8.x is 12.x and so on; CUDA 12.6 brought no new PTX.
int archs_driver_for_ptx(int major, int minor) {
  if (major < 7) return 10000;
  return (major + 4) * 1000 + (minor + (major == 8 && minor > 5)) * 10;
}

gboolean archs_driver_runs_release(int driver, int major) { return driver / 1000 >= major; }

gboolean archs_driver_loads(int driver, const char *image, int release) {
  if (!archs_is_ptx(image)) return archs_driver_runs_release(driver, release / 1000);
  return driver >= release;
}

int archs_oldest_driver(int major) {
  for (size_t i = 0; i < G_N_ELEMENTS(kOldestDrivers); i++)
    if (kOldestDrivers[i].cuda == major) return kOldestDrivers[i].driver;
  return 0;
}

static int portable_arch(const GArray *known) {
  int portable = 0;
  for (guint i = 0; i < known->len; i++) {
    int arch = g_array_index(known, int, i);
    if (arch >= OLDEST_PORTABLE && (!portable || arch < portable)) portable = arch;
  }
  return portable;
}

// `gpu` itself, else the newest before it that is not Tegra's; or 0.
static int nearest_arch(const GArray *known, int gpu) {
  int nearest = 0;
  for (guint i = 0; i < known->len; i++) {
    int arch = g_array_index(known, int, i);
    if (arch == gpu || (arch < gpu && !is_tegra(arch))) nearest = MAX(nearest, arch);
  }
  return nearest;
}

static void fail_unknown(const DeviceCompiler *compiler, const char *name, gboolean too_new,
                         GError **error) {
  g_autoptr(Strings) known = strings_new();
  for (guint i = 0; i < compiler->archs->len; i++)
    strings_printf(known, "sm_%d", g_array_index(compiler->archs, int, i));
  g_autofree char *all = strings_join(known, ", ");
  const char *newer = g_str_equal(path_name(compiler->path), "nvcc")
                          ? "put a newer nvcc in the place of this one"
                          : "install a newer CUDA, such as: pip install 'opkiln[cu13]'";
  g_autofree char *fix = g_strdup_printf(
      "Choose among %s; or %s", all,
      too_new ? newer : "install an older CUDA, such as: pip install 'opkiln[cu11]'");
  fault_set(error, FAULT_NO_ARCH, fix, "%s (CUDA %d.%d) cannot compile for %s", compiler->path,
            compiler->major, compiler->minor, name);
}

// Machine code where that runs on the GPU, else PTX.
static char *image_near(int nearest, int gpu) {
  g_autofree char *code = g_strdup_printf("sm_%d", nearest);
  if (archs_runs_on(code, gpu)) return g_steal_pointer(&code);
  return g_strdup_printf("compute_%d", nearest);
}

Strings *archs_images(const Strings *wanted, gboolean named, const DeviceCompiler *compiler,
                      GError **error) {
  g_autoptr(Strings) images = strings_new();
  if (!wanted->len) strings_printf(images, "compute_%d", portable_arch(compiler->archs));
  EACH (const char, name, wanted) {
    int gpu = archs_number(name);
    int nearest = nearest_arch(compiler->archs, gpu);
    if (nearest != gpu && (named || !nearest)) {
      fail_unknown(compiler, name, nearest != 0, error);
      return NULL;
    }
    g_autofree char *image = nearest == gpu ? g_strdup(name) : image_near(nearest, gpu);
    strings_add_once(images, image);
  }
  return g_steal_pointer(&images);
}
