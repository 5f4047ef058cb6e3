// The file operations that the store is made of. Those that fail leave the reason in errno.
#pragma once

#include <sys/stat.h>

#include "base/files.h"

typedef int Descriptor;
// Closes a descriptor and keeps errno.
void disk_close(Descriptor fd);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, disk_close, -1)

// Seconds since the epoch.
gint64 disk_now(void);
// Creates a file that must not exist yet, for reading and writing; or returns -1.
int disk_create(const char *path, mode_t mode);
// The next `size` bytes with a NUL after them, or NULL where there are fewer.
char *disk_read_exactly(int fd, size_t size);
// A regular file of at most `limit` bytes with a NUL after them, or NULL. `size` may be NULL.
char *disk_read(const char *path, size_t limit, size_t *size);
// Writes all of `bytes`.
gboolean disk_write(int fd, const void *bytes, size_t size);
// Copies exactly `size` bytes, from and to the descriptors' current positions.
gboolean disk_copy(int from, int to, gint64 size);
// Flushes a file, where the file system can. A full or failing disk may show only here.
gboolean disk_flush(int fd);
// Renames, making the folders above `to` if need be.
gboolean disk_move(const char *from, const char *to);
// Flushes the folder that holds `path`, where the file system can.
void disk_sync_parent(const char *path);
// Removes a file or a whole tree, following no link.
void disk_remove(const char *path);
// The disk space that a file of this size takes: whole 4 KiB blocks.
gint64 disk_usage(gint64 size);
// The disk space that a file or a whole tree takes.
gint64 disk_tree_usage(const char *path);
// The names in a folder, unsorted; empty where it cannot be read.
Strings *disk_list(const char *folder);
