// Reads a damaged library. The input is a list of changes to a real one: two bytes of offset, one
// that is odd to count from the end, and the new byte. It is also read as GPU code.
#include <dlfcn.h>
#include <elf.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ops/diagnose/device_code.h"
#include "ops/diagnose/diagnose.h"
#include "ops/elf/fatbin.h"

static GBytes *small_library(void) {
  static GBytes *library;
  if (library) return library;
  Dl_info info;
  char *bytes;
  size_t size;
  g_assert_true(dladdr(dlsym(RTLD_NEXT, "json_loads"), &info));
  g_assert_true(g_file_get_contents(info.dli_fname, &bytes, &size, NULL));
  return library = g_bytes_new_take(bytes, size);
}

static void read_everything(const char *path) {
  g_autoptr(ElfFile) file = elf_file_read(path, NULL);
  if (!file) return;
  g_autoptr(Strings) defined = elf_file_defined(file);
  g_autoptr(Strings) undefined = elf_file_undefined(file);
  g_autoptr(Strings) needed = elf_file_dynamic(file, DT_NEEDED);
  EACH (const char, name, defined) elf_file_exports_version(file, name, "1");
  elf_file_soname(file);
  g_free(diagnose_default_stream(path));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GPtrArray) list = g_ptr_array_new();
  Gpu one = {.name = "", .arch = 90};
  g_ptr_array_add(list, &one);
  const Gpus *gpus = &(Gpus){.driver = 12000, .gpus = list};
  g_autoptr(Findings) findings = findings_new();
  g_autoptr(GPtrArray) code = fatbin_parse((const char *)data, size);
  device_code_check(code, gpus, findings);

  size_t length;
  const void *bytes = g_bytes_get_data(small_library(), &length);
  int fd = memfd_create("library", MFD_CLOEXEC);
  g_assert_true(write(fd, bytes, length) == (ssize_t)length);
  for (size_t i = 0; i + 4 <= MIN(size, 256); i += 4) {
    size_t offset = ((size_t)data[i] << 8 | data[i + 1]) % MIN(length, 1 << 13);
    if (data[i + 2] & 1) offset = length - 1 - offset;
    g_assert_true(pwrite(fd, data + i + 3, 1, (off_t)offset) == 1);
  }
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
  read_everything(path);
  close(fd);
  return 0;
}
