// section   = (container, padding)*
// container = magic:4 version:2 header_size:2 size:8 image*
// image     = kind:2 version:2 header_size:4 size:8 ... ptx_minor:2 ptx_major:2 arch:4 ... payload
#include "ops/elf/fatbin.h"

#include "base/pattern.h"

#define CONTAINER_MAGIC 0xba55ed50
#define CONTAINER_HEADER 16
#define IMAGE_HEADER 64
#define KIND_PTX 1
#define KIND_CUBIN 2
#define FLAG_ONE_ARCH 0x100000    // sm_90a
#define FLAG_ONE_FAMILY 0x200000  // sm_100f
#define SMALLEST_KERNEL 2000      // bytes of a cubin, unpacked
#define PTX_HEAD 1024             // bytes within which its .version stands

static guint64 number_at(const char *bytes, size_t offset, size_t size) {
  guint64 value = 0;
  memcpy(&value, bytes + offset, size);
  return GUINT64_FROM_LE(value);
}

// nvcc's link step adds a cubin with no code in it, and with no PTX beside it.
static gboolean is_empty(const char *header, const char *payload, size_t size) {
  if (size >= 4 && memcmp(payload, "\177ELF", 4) == 0)
    return !memmem(payload, size, ".text.", strlen(".text."));
  guint64 unpacked = number_at(header, 56, 8);
  return number_at(header, 0, 2) == KIND_CUBIN && unpacked && unpacked < SMALLEST_KERNEL;
}

static FatbinImage read_image(const char *header, const char *payload, size_t size) {
  FatbinImage image = {.ptx_major = (int)number_at(header, 26, 2),
                       .ptx_minor = (int)number_at(header, 24, 2)};
  gboolean ptx = number_at(header, 0, 2) == KIND_PTX;
  guint64 flags = number_at(header, 40, 8);
  const char *suffix = flags & FLAG_ONE_FAMILY ? "f" : "";
  if (flags & FLAG_ONE_ARCH) suffix = "a";
  g_snprintf(image.name, sizeof image.name, "%s_%d%s", ptx ? "compute" : "sm",
             (int)MIN(number_at(header, 28, 4), G_MAXINT), suffix);
  g_autofree char *head = g_strndup(payload, MIN(size, PTX_HEAD));
  g_auto(GStrv) version = ptx ? pattern_match("^\\.version (\\d\\d?)\\.(\\d)", head) : NULL;
  if (version) {
    image.ptx_major = (int)g_ascii_strtoll(version[1], NULL, 10);
    image.ptx_minor = *version[2] - '0';
  }
  return image;
}

static GArray *read_container(const char *bytes, size_t size) {
  GArray *images = g_array_new(FALSE, FALSE, sizeof(FatbinImage));
  while (size >= IMAGE_HEADER) {
    guint64 kind = number_at(bytes, 0, 2);
    guint64 header = number_at(bytes, 4, 4);
    guint64 payload = number_at(bytes, 8, 8);
    if (header < IMAGE_HEADER || header > size || payload > size - header) break;
    if ((kind == KIND_PTX || kind == KIND_CUBIN) && !is_empty(bytes, bytes + header, payload)) {
      FatbinImage image = read_image(bytes, bytes + header, payload);
      g_array_append_val(images, image);
    }
    bytes += header + payload;
    size -= header + payload;
  }
  return images;
}

GPtrArray *fatbin_parse(const char *bytes, size_t size) {
  GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (size_t at = 0; at + CONTAINER_HEADER <= size;) {
    guint64 header = number_at(bytes, at + 6, 2);
    guint64 length = number_at(bytes, at + 8, 8);
    if (number_at(bytes, at, 4) != CONTAINER_MAGIC || header < CONTAINER_HEADER ||
        header > size - at || length > size - at - header) {
      at++;
      continue;
    }
    g_autoptr(GArray) images = read_container(bytes + at + header, length);
    if (images->len) g_ptr_array_add(files, g_steal_pointer(&images));
    at += header + length;
  }
  return files;
}

GPtrArray *fatbin_read(ElfFile *library) {
  size_t size = 0;
  const char *bytes = elf_file_section(library, ".nv_fatbin", &size);
  if (!bytes) bytes = elf_file_section(library, ".opkiln.images", &size);
  return fatbin_parse(bytes, size);
}
