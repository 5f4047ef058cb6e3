// SHA-256 of bytes and of files, with a bounded memory of the files' digests. Thread-safe.
#pragma once

#include <glib.h>
#include <sys/stat.h>

#define DIGEST_LENGTH 64

// SHA-256, in hex.
char *digest_bytes(const void *bytes, size_t size);
// Whether `text` starts with a digest.
gboolean digest_starts(const char *text);
// Whether `text` is a digest and nothing more. It may be NULL.
gboolean digest_valid(const char *text);

// The digest of a regular file, or NULL.
char *digest_file(const char *path);
// The same for a file of the store's own, which is remembered as soon as digest_seal has dated it.
char *digest_sealed_file(const char *path);
// Dates an open file a moment back, so that any later write shows in its mtime.
gboolean digest_seal(int fd);
// Remembers the digest of the sealed file that is open as `fd`.
void digest_remember(int fd, const char *digest);
// The digest of an open file, read afresh; NULL on a read error.
char *digest_descriptor(int fd);

// As stat(), but a network file system must ask its server.
gboolean digest_stat(const char *path, struct stat *info);
// A text that changes whenever the file does; "absent" where there is none, and NULL where it
// changed so lately that a further change could go unseen.
char *digest_stamp(const char *path);
