#include "ops/diagnose/device_code.h"

#include "ops/elf/fatbin.h"
#include "ops/toolchain/archs.h"

static void add_names(const GArray *images, Strings *names) {
  for (guint i = 0; i < images->len; i++)
    strings_add_once(names, g_array_index(images, FatbinImage, i).name);
}

Strings *device_code_archs(const GPtrArray *files) {
  Strings *names = strings_new();
  EACH (const GArray, images, files) add_names(images, names);
  return names;
}

static void check_gpu(const GArray *images, const Gpu *gpu, int driver, Findings *findings) {
  int needed = 0;  // the oldest driver that would compile some PTX for this GPU
  for (guint i = 0; i < images->len; i++) {
    const FatbinImage *image = &g_array_index(images, FatbinImage, i);
    if (!archs_runs_on(image->name, gpu->arch)) continue;
    int oldest = archs_driver_for_ptx(image->ptx_major, image->ptx_minor);
    if (!archs_is_ptx(image->name) || oldest <= driver) return;
    needed = needed ? MIN(needed, oldest) : oldest;
  }
  g_autofree char *fix = g_strdup_printf(
      REBUILD "\nOr add -gencode arch=compute_%d,code=sm_%d to your own nvcc command%s.", gpu->arch,
      gpu->arch, needed ? ", or update the driver" : "");
  Finding *finding;
  if (needed) {
    finding = finding_add(findings, "ptx-too-new", fix,
                          "for this GPU the library has only PTX from CUDA %d.%d, and the driver "
                          "reads PTX up to CUDA %d.%d",
                          needed / 1000, needed % 1000 / 10, driver / 1000, driver % 1000 / 10);
  } else {
    finding = finding_add(findings, "no-gpu-code", fix, "the library has no code for this GPU");
  }
  g_autoptr(Strings) names = strings_new();
  add_names(images, names);
  g_autofree char *list = strings_join(names, ", ");
  finding_detail(finding, "the %s is sm_%d; the library has %s", gpu->name, gpu->arch, list);
}

void device_code_check(const GPtrArray *files, const Gpus *gpus, Findings *findings) {
  if (!gpus) return;
  EACH (const GArray, images, files)
    EACH (const Gpu, gpu, gpus->gpus) check_gpu(images, gpu, gpus->driver, findings);
}
