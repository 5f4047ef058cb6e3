#include "ops/toolchain/archs.h"

#include <stdlib.h>

// PTX for anything older lacks half precision and atomicAdd on double.
#define OLDEST_PORTABLE 60

int archs_number(const char *name) {
  return (int)strtol(name + strcspn(name, G_CSET_DIGITS), NULL, 10);
}

static gboolean add_detected(Target *target, Strings *archs, GError **error) {
  const json_t *gpus = target_gpus(target, error);
  size_t i;
  json_t *gpu;
  json_array_foreach (json_object_get(gpus, "gpus"), i, gpu) {
    g_autofree char *name = g_strdup_printf("sm_%d", (int)wire_number(gpu, "arch"));
    strings_add_once(archs, name);
  }
  return gpus != NULL;
}

static gboolean add_named(const char *word, Strings *archs, GError **error) {
  if (!g_regex_match_simple("^(sm_?|compute_)?[1-9][0-9]?\\.?[0-9][af]?$", word,
                            G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)) {
    return fault_set(error, FAULT_USAGE,
                     "Write it as --arch sm_80,sm_90, or leave it out to have the GPU detected.",
                     "\"%s\" is not a GPU architecture", word);
  }
  g_auto(GStrv) digits = g_strsplit(word + strcspn(word, G_CSET_DIGITS), ".", 2);
  g_autofree char *name =
      g_strconcat(*word == 'c' ? "compute_" : "sm_", digits[0], digits[1], NULL);
  strings_add_once(archs, name);
  return TRUE;
}

static int compare(const void *a, const void *b) {
  int order = archs_number(*(char **)a) - archs_number(*(char **)b);
  return order ? order : strcmp(*(char **)b, *(char **)a);
}

Strings *archs_wanted(const Caller *caller, Target *target, gboolean *named, GError **error) {
  g_autoptr(Strings) flags = wire_strings(caller->request, "arch");
  g_autofree char *joined = strings_join(flags, ",");
  g_autoptr(Strings) words =
      strings_split(*joined ? joined : caller_variable(caller, "OPKILN_ARCH"), ",; ");
  g_autoptr(Strings) archs = strings_new();
  *named = words->len > 0;
  if (!words->len) strings_add(words, "native");
  EACH (const char, word, words) {
    if (!(g_str_equal(word, "native") ? add_detected(target, archs, error)
                                      : add_named(word, archs, error)))
      return NULL;
  }
  g_ptr_array_sort(archs, compare);
  return g_steal_pointer(&archs);
}

gboolean archs_image_runs(const char *image, const char *wanted) {
  int have = archs_number(image);
  int want = archs_number(wanted);
  if (g_str_equal(image, wanted)) return TRUE;
  if (!g_ascii_isdigit(wanted[strlen(wanted) - 1])) return FALSE;
  if (g_str_has_suffix(image, "a")) return *wanted == 's' && have == want;
  return have <= want && (*image == 'c' || (*wanted == 's' && have / 10 == want / 10));
}

Strings *archs_images(const Strings *wanted, gboolean named, const json_t *tool, GError **error) {
  const json_t *known = json_object_get(tool, "archs");
  g_autoptr(Strings) images = strings_new();
  g_autoptr(Strings) listed = strings_new();
  int portable = 0;
  size_t i;
  json_t *number;
  json_array_foreach (known, i, number) {
    int arch = (int)json_integer_value(number);
    strings_printf(listed, "sm_%d", arch);
    if (arch >= OLDEST_PORTABLE && (!portable || arch < portable)) portable = arch;
  }
  if (!wanted->len) strings_printf(images, "compute_%d", portable);
  EACH (const char, name, wanted) {
    int want = archs_number(name);
    int nearest = 0;
    EACH (const char, arch, listed)
      if (archs_number(arch) <= want) nearest = MAX(nearest, archs_number(arch));
    if (nearest != want && (named || !nearest)) {
      g_autofree char *all = strings_join(listed, ", ");
      g_autofree char *fix = g_strdup_printf(
          "Choose among %s; or install %s CUDA, such as: pip install 'opkiln[cu%d]'", all,
          nearest ? "a newer" : "an older", nearest ? 13 : 11);
      fault_set(error, FAULT_NO_ARCH, fix, "%s (CUDA %d.%d) cannot compile for %s",
                wire_text(tool, "path"), (int)wire_number(tool, "major"),
                (int)wire_number(tool, "minor"), name);
      return NULL;
    }
    g_autofree char *image =
        nearest == want
            ? g_strdup(name)
            : g_strdup_printf("%s_%d", nearest / 10 == want / 10 ? "sm" : "compute", nearest);
    strings_add_once(images, image);
  }
  return g_steal_pointer(&images);
}
