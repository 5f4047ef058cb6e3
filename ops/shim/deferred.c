#include "ops/shim/deferred.h"

#include <libelf.h>
#include <unistd.h>

#include "base/files.h"

#define OPENING "/* opkiln deferred object, format 1\n"
#define CLOSING                                                                                \
  "\n*/\nASSERT(0, \"opkiln deferred this object: link it under `opkiln run`, calling g++ or " \
  "nvcc "                                                                                      \
  "by its bare name, or delete it and compile again\")\n"

SCHEMA_DEFINE(DeferredObject, FIELD_OPTIONAL(DeferredObject, spec, LibrarySpec),
              FIELD_FLAG(DeferredObject, tensorflow), FIELD_STRINGS(DeferredObject, corrected),
              FIELD_TEXT(DeferredObject, cwd), FIELD_STRINGS(DeferredObject, argv),
              FIELD_FLAG(DeferredObject, refused), FIELD_FLAG(DeferredObject, real),
              FIELD_TEXT(DeferredObject, file), FIELD_TEXT(DeferredObject, member));

char *deferred_text(const DeferredObject *object) {
  g_autoptr(json_t) json = schema_write(&kDeferredObject, object);
  g_autofree char *line = wire_dump(json);
  g_auto(GStrv) parts = g_strsplit(line, "*/", -1);
  g_autofree char *safe = g_strjoinv("*\\/", parts);
  return g_strconcat(OPENING, safe, CLOSING, NULL);
}

static gboolean is_complete(const DeferredObject *object) {
  if (!object || !object->cwd || !object->spec || !object->argv->len) return FALSE;
  EACH (const SourceSpec, source, object->spec->sources)
    if (!source->path) return FALSE;
  return TRUE;
}

DeferredObject *deferred_parse(const char *bytes, size_t size) {
  size_t opening = strlen(OPENING);
  if (!bytes || size < opening || memcmp(bytes, OPENING, opening) != 0) return NULL;
  const char *end = memchr(bytes + opening, '\n', size - opening);
  if (!end) return NULL;
  g_autoptr(DeferredObject) object =
      schema_parse(&kDeferredObject, bytes + opening, end - bytes - opening);
  return is_complete(object) ? g_steal_pointer(&object) : NULL;
}

static gboolean take_object(Elf *elf, const char *path, const char *member,
                            const Gathering *gathering) {
  size_t size = 0;
  const char *bytes = elf_rawfile(elf, &size);
  DeferredObject *object = deferred_parse(bytes, size);
  if (!object && bytes && gathering->recall)
    object = gathering->recall(bytes, size, gathering->data);
  if (!object) return FALSE;
  g_free(object->file);
  g_free(object->member);
  object->file = g_strdup(path);
  object->member = g_strdup(member);
  g_ptr_array_add(gathering->objects, object);
  return TRUE;
}

static gboolean gather_archive(int fd, Elf *archive, const char *path, const Gathering *gathering) {
  gboolean more = FALSE;
  Elf_Cmd next = ELF_C_READ_MMAP;
  for (Elf *member; (member = elf_begin(fd, next, archive));) {
    const Elf_Arhdr *header = elf_getarhdr(member);
    if (header && header->ar_name[0] != '/')
      more |= !take_object(member, path, header->ar_name, gathering);
    next = elf_next(member);
    elf_end(member);
  }
  return more;
}

gboolean deferred_gather(const char *path, const Gathering *gathering) {
  struct stat info;
  int fd = files_open(path, &info);
  if (fd < 0) return TRUE;
  elf_version(EV_CURRENT);
  size_t before = gathering->objects->len;
  Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
  gboolean more = TRUE;
  if (elf && elf_kind(elf) == ELF_K_AR)
    more = gather_archive(fd, elf, path, gathering);
  else if (elf)
    more = !take_object(elf, path, NULL, gathering);
  elf_end(elf);
  close(fd);
  return more || gathering->objects->len == before;
}
