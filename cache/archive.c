#include "cache/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/record.h"

#define MAGIC_PREFIX "opkiln-archive "
#define MAGIC MAGIC_PREFIX "1"
#define MAX_LINE 256

static gboolean write_header(int fd, const char *area, const char *name, gint64 size) {
  g_autofree char *line = g_strdup_printf("%s/%s %ld\n", area, name, size);
  return disk_write(fd, line, strlen(line));
}

static gboolean write_record(int fd, const LocalCache *cache, const json_t *record,
                             GHashTable *written) {
  g_autoptr(Strings) names = record_blobs(record);
  EACH (const char, name, names) {
    if (!g_hash_table_add(written, g_strdup(name))) continue;
    g_autofree char *path = local_cache_blob(cache, name);
    struct stat info;
    if (!path) return FALSE;
    g_auto(Descriptor) blob = files_open(path, &info);
    if (blob < 0 || !write_header(fd, "blobs", name, info.st_size) ||
        !disk_copy(blob, fd, info.st_size))
      return FALSE;
  }
  g_autofree char *text = record_encode(record);
  return write_header(fd, "records", wire_text(record, "key"), (gint64)strlen(text)) &&
         disk_write(fd, text, strlen(text));
}

Strings *archive_export(const LocalCache *cache, const Strings *keys, const char *path,
                        GError **error) {
  const char *fix = "Name an ordinary file in a folder that you can write, with room for it.";
  struct stat info;
  if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
    fault_set(error, FAULT_USAGE, fix, "%s is not a regular file", path);
    return NULL;
  }
  g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
  g_auto(Descriptor) fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0644);
  g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(Strings) labels = strings_new();
  gboolean ok = fd >= 0 && disk_write(fd, MAGIC "\n", strlen(MAGIC "\n"));
  EACH (const char, key, keys) {
    if (!ok) break;
    g_autoptr(json_t) record = local_cache_complete_record(cache, key);
    if (!record) continue;
    g_autoptr(json_t) history =
        local_cache_history(cache, key, json_array_get(json_object_get(record, "variants"), 0));
    ok = write_record(fd, cache, record, written);
    if (ok && history) ok = write_record(fd, cache, history, written);
    strings_add(labels, wire_text(record, "label"));
  }
  if (ok && !labels->len)
    fault_set(error, FAULT_NOT_CACHED, "Build them again.", "the libraries' files are damaged");
  else if (ok && disk_write(fd, "end\n", 4) && disk_flush(fd) && rename(temporary, path) == 0)
    return g_steal_pointer(&labels);
  else
    fault_set(error, FAULT_CACHE, fix, "cannot write %s: %s", path, g_strerror(errno));
  if (fd >= 0) (void)unlink(temporary);
  return NULL;
}

typedef struct {
  Store *store;       // where the archive's contents go
  const char *path;   // of the archive, for messages
  int fd;             // the archive, positioned at the next member
  gint64 size;        // of the archive, in bytes
  json_t *extracted;  // blob name -> its path in the scratch folder
  json_t *records;    // those read so far; published once the whole archive is checked
} Import;

static gboolean refuse(const Import *import, const char *why, GError **error) {
  return fault_set(error, FAULT_CACHE,
                   "Make it again with `opkiln cache export`, and copy it whole.",
                   "cannot import %s: %s", import->path, why);
}

static char *read_line(int fd) {
  char line[MAX_LINE];
  off_t start = lseek(fd, 0, SEEK_CUR);
  ssize_t got = pread(fd, line, sizeof line, start);
  const char *end = got > 0 ? memchr(line, '\n', got) : NULL;
  if (!end || lseek(fd, end + 1 - line, SEEK_CUR) < 0) return NULL;
  return g_strndup(line, end - line);
}

static gboolean read_blob(Import *import, const char *name, gint64 size, GError **error) {
  g_autofree char *temporary = store_scratch(import->store, error);
  if (!temporary) return FALSE;
  g_auto(Descriptor) fd = disk_create(temporary, 0755);
  if (fd < 0 || !disk_copy(import->fd, fd, size)) return files_cache_fault(error, temporary);
  g_autofree char *digest = digest_descriptor(fd);
  if (!digest || !g_str_has_prefix(name, digest))
    return refuse(import, "a file in it does not match its digest", error);
  wire_put(import->extracted, name, temporary);
  return TRUE;
}

static gboolean read_record(Import *import, const char *key, gint64 size, GError **error) {
  g_autofree char *text = size <= RECORD_MAX_BYTES ? disk_read_exactly(import->fd, size) : NULL;
  g_autoptr(json_t) record = text ? record_decode(text, size) : NULL;
  if (g_strcmp0(wire_text(record, "key"), key) != 0 ||
      !words_have("library history", wire_text(record, "kind")))
    return refuse(import, "a record in it is damaged, or not a library's", error);
  g_autoptr(Strings) names = record_blobs(record);
  EACH (const char, name, names) {
    if (!wire_text(import->extracted, name))
      return refuse(import, "it lacks a file that a library needs", error);
  }
  json_array_append(import->records, record);
  return TRUE;
}

// A member's path never reaches the file system: it must be one of two shapes, or nothing is taken.
static gboolean read_member(Import *import, char *line, GError **error) {
  char *space = strrchr(line, ' ');
  gint64 size;
  if (!space || !g_ascii_string_to_signed(space + 1, 10, 0, G_MAXINT64, &size, NULL))
    return refuse(import, "it is damaged", error);
  *space = '\0';
  if (size > import->size - lseek(import->fd, 0, SEEK_CUR))
    return refuse(import, "it is cut short", error);
  const char *name = strchr(line, '/');
  if (g_str_has_prefix(line, "blobs/") && record_blob_name_valid(name + 1))
    return read_blob(import, name + 1, size, error);
  if (g_str_has_prefix(line, "records/") && digest_valid(name + 1))
    return read_record(import, name + 1, size, error);
  g_autofree char *escaped = g_strescape(line, NULL);
  g_autofree char *why = g_strdup_printf("the path `%s` in it is not inside the cache", escaped);
  return refuse(import, why, error);
}

static gboolean read_members(Import *import, GError **error) {
  g_autofree char *magic = read_line(import->fd);
  if (!magic || !g_str_has_prefix(magic, MAGIC_PREFIX))
    return refuse(import, "it is not an opkiln archive", error);
  if (!g_str_equal(magic, MAGIC)) return refuse(import, "another version of opkiln made it", error);
  for (;;) {
    g_autofree char *line = read_line(import->fd);
    if (!line) return refuse(import, "it is cut short", error);
    if (g_str_equal(line, "end")) break;
    if (!read_member(import, line, error)) return FALSE;
  }
  if (lseek(import->fd, 0, SEEK_CUR) == import->size) return TRUE;
  return refuse(import, "it goes on past its end", error);
}

Strings *archive_import(Store *store, const char *path, GError **error) {
  struct stat info;
  g_auto(Descriptor) fd = files_open(path, &info);
  if (fd < 0) {
    fault_set(error, FAULT_CACHE, "Name a file that `opkiln cache export` wrote.",
              "cannot read %s: %s", path,
              errno == EINVAL ? "not a regular file" : g_strerror(errno));
    return NULL;
  }
  g_autoptr(json_t) extracted = json_object();
  g_autoptr(json_t) records = json_array();
  Import import = {.store = store,
                   .path = path,
                   .fd = fd,
                   .size = info.st_size,
                   .extracted = extracted,
                   .records = records};
  if (!read_members(&import, error)) return NULL;

  const char *name;
  json_t *item;
  json_object_foreach (extracted, name, item) {
    if (!store_add_named(store, json_string_value(item), name, error)) return NULL;
  }
  g_autoptr(Strings) labels = strings_new();
  size_t i;
  json_array_foreach (records, i, item) {
    if (!store_publish(store, item, error)) return NULL;
    if (g_str_equal(wire_text(item, "kind"), "library"))
      strings_add(labels, wire_text(item, "label"));
  }
  return g_steal_pointer(&labels);
}
