// section   = (container, padding)*
// container = magic:4 version:2 header_size:2 size:8 image*
// image     = kind:2 version:2 header_size:4 size:8 ... ptx_minor:2 ptx_major:2 arch:4 ... payload
#include "ops/diagnose/fatbin.h"

#include "base/pattern.h"
#include "ops/diagnose/finding.h"

#define CONTAINER_MAGIC 0xba55ed50
#define CONTAINER_HEADER 16
#define IMAGE_HEADER 64
#define KIND_PTX 1
#define KIND_CUBIN 2
#define FLAG_ONE_ARCH 0x100000    // sm_90a
#define FLAG_ONE_FAMILY 0x200000  // sm_100f
#define SMALLEST_KERNEL 2000      // bytes of a cubin, unpacked

typedef struct {
  gboolean ptx, empty;
  int arch;
  int cuda;  // the release whose driver reads this PTX, as cuDriverGetVersion
  guint64 flags;
} Image;

static guint64 number_at(const char *bytes, size_t offset, size_t size) {
  guint64 value = 0;
  memcpy(&value, bytes + offset, size);
  return GUINT64_FROM_LE(value);
}

// PTX 7.x is CUDA 11.x, 8.x is 12.x and so on; CUDA 12.6 brought no new PTX.
static int cuda_of_ptx(int major, int minor) {
  if (major < 7) return 10000;
  return (major + 4) * 1000 + (minor + (major == 8 && minor > 5)) * 10;
}

static Image read_image(const char *header, const char *payload, size_t size) {
  Image image = {.ptx = number_at(header, 0, 2) == KIND_PTX,
                 .arch = (int)MIN(number_at(header, 28, 4), G_MAXINT),
                 .cuda = cuda_of_ptx((int)number_at(header, 26, 2), (int)number_at(header, 24, 2)),
                 .flags = number_at(header, 40, 8)};
  g_autofree char *start = g_strndup(payload, MIN(size, 1024));
  g_auto(GStrv) version = image.ptx ? pattern_match("^\\.version (\\d\\d?)\\.(\\d)", start) : NULL;
  if (version)
    image.cuda = cuda_of_ptx((int)g_ascii_strtoll(version[1], NULL, 10), *version[2] - '0');
  // nvcc's link step adds a cubin with no code in it, and with no PTX beside it.
  guint64 unpacked = number_at(header, 56, 8);
  if (g_str_has_prefix(start, "\177ELF"))
    image.empty = !memmem(payload, size, ".text.", strlen(".text."));
  else
    image.empty = !image.ptx && unpacked && unpacked < SMALLEST_KERNEL;
  return image;
}

static GArray *read_container(const char *bytes, size_t size) {
  GArray *images = g_array_new(FALSE, FALSE, sizeof(Image));
  while (size >= IMAGE_HEADER) {
    guint64 kind = number_at(bytes, 0, 2), header = number_at(bytes, 4, 4);
    guint64 payload = number_at(bytes, 8, 8);
    if (header < IMAGE_HEADER || header > size || payload > size - header) break;
    Image image = read_image(bytes, bytes + header, payload);
    if ((kind == KIND_PTX || kind == KIND_CUBIN) && !image.empty) g_array_append_val(images, image);
    bytes += header + payload;
    size -= header + payload;
  }
  return images;
}

static gboolean suits(const Image *image, int arch) {
  if (image->flags & FLAG_ONE_ARCH) return image->arch == arch;
  gboolean any_family = image->ptx && !(image->flags & FLAG_ONE_FAMILY);
  return image->arch <= arch && (any_family || image->arch / 10 == arch / 10);
}

static void name_images(const GArray *images, Strings *names) {
  for (guint i = 0; i < images->len; i++) {
    const Image *image = &g_array_index(images, Image, i);
    const char *suffix = image->flags & FLAG_ONE_FAMILY ? "f" : "";
    g_autofree char *name = g_strdup_printf("%s_%d%s", image->ptx ? "compute" : "sm", image->arch,
                                            image->flags & FLAG_ONE_ARCH ? "a" : suffix);
    strings_add_once(names, name);
  }
}

static void check_gpu(const GArray *images, const json_t *gpu, int driver, json_t *findings) {
  int arch = (int)wire_number(gpu, "arch"), needed = 0;
  for (guint i = 0; i < images->len; i++) {
    const Image *image = &g_array_index(images, Image, i);
    if (!suits(image, arch)) continue;
    if (!image->ptx || image->cuda <= driver) return;
    needed = needed ? MIN(needed, image->cuda) : image->cuda;
  }
  g_autofree char *fix = g_strdup_printf(
      REBUILD "\nOr add -gencode arch=compute_%d,code=sm_%d to your own nvcc command%s.", arch,
      arch, needed ? ", or update the driver" : "");
  g_autoptr(Strings) names = strings_new();
  name_images(images, names);
  g_autofree char *list = strings_join(names, ", ");
  json_t *finding =
      needed ? finding_add(findings, "ptx-too-new", fix,
                           "for this GPU the library has only PTX from CUDA %d.%d, and the driver "
                           "reads PTX up to CUDA %d.%d",
                           needed / 1000, needed % 1000 / 10, driver / 1000, driver % 1000 / 10)
             : finding_add(findings, "no-gpu-code", fix, "the library has no code for this GPU");
  finding_detail(finding, "the %s is sm_%d; the library has %s", wire_text(gpu, "name"), arch,
                 list);
}

void fatbin_check(const char *bytes, size_t size, const json_t *gpus, Strings *archs,
                  json_t *findings) {
  for (size_t at = 0; at + CONTAINER_HEADER <= size;) {
    guint64 header = number_at(bytes, at + 6, 2), length = number_at(bytes, at + 8, 8);
    if (number_at(bytes, at, 4) != CONTAINER_MAGIC || header < CONTAINER_HEADER ||
        header > size - at || length > size - at - header) {
      at++;
      continue;
    }
    // A container is one source file's, so each must suit each GPU.
    g_autoptr(GArray) images = read_container(bytes + at + header, length);
    name_images(images, archs);
    size_t i;
    const json_t *gpu;
    json_array_foreach (json_object_get(gpus, "gpus"), i, gpu)
      if (images->len) check_gpu(images, gpu, (int)wire_number(gpus, "driver"), findings);
    at += header + length;
  }
}

void fatbin_check_library(ElfFile *library, const json_t *gpus, Strings *archs, json_t *findings) {
  size_t size;
  const char *bytes = elf_file_section(library, ".nv_fatbin", &size);
  if (!bytes) bytes = elf_file_section(library, ".opkiln.images", &size);
  fatbin_check(bytes, size, gpus, archs, findings);
}
