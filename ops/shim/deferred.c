#include "ops/shim/deferred.h"

#include <fcntl.h>
#include <libelf.h>
#include <unistd.h>

#define OPENING "/* opkiln deferred object, format 1\n"
#define CLOSING                                                                                \
  "\n*/\nASSERT(0, \"opkiln deferred this object: link it under `opkiln run`, calling g++ or " \
  "nvcc "                                                                                      \
  "by its bare name, or delete it and compile again\")\n"

char *deferred_text(const json_t *record) {
  g_autofree char *line = wire_dump(record);
  g_auto(GStrv) parts = g_strsplit(line, "*/", -1);
  g_autofree char *safe = g_strjoinv("*\\/", parts);
  return g_strconcat(OPENING, safe, CLOSING, NULL);
}

json_t *deferred_parse(const char *bytes, size_t size) {
  size_t opening = strlen(OPENING);
  if (!bytes || size < opening || memcmp(bytes, OPENING, opening) != 0) return NULL;
  const char *end = memchr(bytes + opening, '\n', size - opening);
  g_autoptr(json_t) record = end ? wire_load(bytes + opening, end - bytes - opening) : NULL;
  gboolean whole = wire_text(record, "cwd") && json_is_object(json_object_get(record, "spec")) &&
                   json_is_string(json_array_get(json_object_get(record, "argv"), 0));
  return whole ? g_steal_pointer(&record) : NULL;
}

static gboolean take_record(Elf *elf, const char *path, const char *member, json_t *records) {
  size_t size = 0;
  const char *bytes = elf_rawfile(elf, &size);
  json_t *record = deferred_parse(bytes, size);
  if (!record) return FALSE;
  wire_put(record, "file", path);
  wire_put(record, "member", member);
  json_array_append_new(records, record);
  return TRUE;
}

static gboolean gather_archive(int fd, Elf *archive, const char *path, json_t *records) {
  gboolean more = FALSE;
  Elf_Cmd next = ELF_C_READ_MMAP;
  for (Elf *member; (member = elf_begin(fd, next, archive));) {
    const Elf_Arhdr *header = elf_getarhdr(member);
    if (header && header->ar_name[0] != '/')
      more |= !take_record(member, path, header->ar_name, records);
    next = elf_next(member);
    elf_end(member);
  }
  return more;
}

gboolean deferred_gather(const char *path, json_t *records) {
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) return TRUE;
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return TRUE;
  elf_version(EV_CURRENT);
  size_t before = json_array_size(records);
  Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
  gboolean more = !elf || (elf_kind(elf) == ELF_K_AR ? gather_archive(fd, elf, path, records)
                                                     : !take_record(elf, path, NULL, records));
  elf_end(elf);
  close(fd);
  return more || json_array_size(records) == before;
}
