#include "ops/project/deferred.h"

#include <fcntl.h>
#include <libelf.h>
#include <unistd.h>

#include "ops/bounds.h"
#include "ops/files.h"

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

static gboolean run(const Caller *caller, Strings *argv, const char *folder, const char *file,
                    GError **error) {
  g_autofree char *name = argv->pdata[0];
  argv->pdata[0] = caller_program(caller, name);
  if (!argv->pdata[0]) {
    return fault_set(error, g_str_equal(name, "nvcc") ? FAULT_NO_NVCC : FAULT_NO_COMPILER,
                     "Install it, or put its folder on PATH.",
                     "%s is not linked into a TensorFlow op library, so it needs the real %s, and "
                     "there is none on PATH",
                     file, name);
  }
  g_auto(GStrv) env = caller_child_env(caller);
  Step step = {file, name, argv, folder, env, LIMIT_COMPILE_SECONDS};
  g_auto(Outcome) outcome = {0};
  if (!services_run(caller->services, &step, &outcome, error)) return FALSE;
  return outcome.status == 0 ||
         fault_set(error, FAULT_COMPILE, "Correct the source or the flags.",
                   "%s, which is not for a TensorFlow op library, failed in the real %s:\n%.4000s",
                   file, name, g_strchomp(outcome.err));
}

gboolean deferred_replay(const Caller *caller, const json_t *record, GError **error) {
  const char *file = wire_text(record, "file");
  const char *member = wire_text(record, "member");
  g_autofree char *stage = member ? storage_stage(caller->storage, error) : NULL;
  if (member && !stage) return FALSE;
  g_autofree char *object =
      member ? g_build_filename(stage, path_name(member), NULL) : g_strdup(file);
  g_autoptr(Strings) compile = wire_strings(record, "argv");
  strings_push(compile, "-o", object, NULL);
  if (!run(caller, compile, wire_text(record, "cwd"), path_name(object), error)) return FALSE;
  g_autoptr(Strings) archive = strings_new();
  strings_push(archive, "ar", "rs", file, object, NULL);
  return !member || run(caller, archive, caller->cwd, path_name(file), error);
}
