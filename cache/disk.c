#include "cache/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"

void disk_close(Descriptor fd) {
  int saved = errno;
  close(fd);
  errno = saved;
}

gint64 disk_now(void) { return g_get_real_time() / G_USEC_PER_SEC; }

int disk_create(const char *path, mode_t mode) {
  return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

static gboolean fill_buffer(int fd, char *bytes, size_t size) {
  while (size) {
    ssize_t got = read(fd, bytes, size);
    if (got < 0 && errno == EINTR) continue;
    if (got == 0) errno = ENODATA;
    if (got <= 0) return FALSE;
    bytes += got;
    size -= got;
  }
  return TRUE;
}

char *disk_read_exactly(int fd, size_t size) {
  g_autofree char *bytes = g_malloc(size + 1);
  bytes[size] = '\0';
  if (!fill_buffer(fd, bytes, size)) return NULL;
  return g_steal_pointer(&bytes);
}

char *disk_read(const char *path, size_t limit, size_t *size) {
  struct stat info;
  g_auto(Descriptor) fd = files_open(path, &info);
  if (fd < 0) return NULL;
  if ((size_t)info.st_size > limit) {
    errno = EFBIG;
    return NULL;
  }
  if (size) *size = info.st_size;
  return disk_read_exactly(fd, info.st_size);
}

gboolean disk_write(int fd, const void *bytes, size_t size) {
  for (const char *next = bytes; size;) {
    ssize_t put = write(fd, next, size);
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) return FALSE;
    next += put;
    size -= put;
  }
  return TRUE;
}

gboolean disk_copy(int from, int to, gint64 size) {
  char block[1 << 16];
  for (size_t part; size > 0; size -= (gint64)part) {
    part = MIN((size_t)size, sizeof block);
    if (!fill_buffer(from, block, part) || !disk_write(to, block, part)) return FALSE;
  }
  return TRUE;
}

gboolean disk_flush(int fd) { return fdatasync(fd) == 0 || errno == EINVAL || errno == ENOTSUP; }

gboolean disk_move(const char *from, const char *to) {
  if (rename(from, to) == 0) return TRUE;
  if (errno != ENOENT) return FALSE;
  g_autofree char *parent = g_path_get_dirname(to);
  if (g_mkdir_with_parents(parent, 0755) < 0) return FALSE;
  return rename(from, to) == 0;
}

void disk_sync_parent(const char *path) {
  g_autofree char *parent = g_path_get_dirname(path);
  g_auto(Descriptor) fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd >= 0) (void)fsync(fd);
}

void disk_remove(const char *path) {
  struct stat info;
  if (unlink(path) == 0) return;
  if (lstat(path, &info) < 0 || !S_ISDIR(info.st_mode)) return;
  g_autoptr(Strings) names = disk_list(path);
  EACH (const char, name, names) {
    g_autofree char *child = g_build_filename(path, name, NULL);
    disk_remove(child);
  }
  (void)rmdir(path);
}

gint64 disk_usage(gint64 size) { return (size + 4095) / 4096 * 4096; }

gint64 disk_tree_usage(const char *path) {
  struct stat info;
  if (lstat(path, &info) < 0) return 0;
  gint64 usage = disk_usage(info.st_size);
  g_autoptr(Strings) names = S_ISDIR(info.st_mode) ? disk_list(path) : NULL;
  EACH (const char, name, names) {
    g_autofree char *child = g_build_filename(path, name, NULL);
    usage += disk_tree_usage(child);
  }
  return usage;
}

Strings *disk_list(const char *folder) {
  Strings *names = strings_new();
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  if (!dir) return names;
  for (const char *name = g_dir_read_name(dir); name; name = g_dir_read_name(dir))
    strings_add(names, name);
  return names;
}
