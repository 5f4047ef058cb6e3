// S3's addresses and request signatures. libcurl signs correctly only from 7.87, which is newer
// than many clusters have.
#pragma once

#include "cache/remote.h"

// The URL for "s3://BUCKET/PATH": at `endpoint` with the bucket in the path, or else at AWS. NULL
// where the bucket's name is not one.
char *s3_base_url(const char *location, const char *endpoint, const char *region);
// Whether a text can be a region's name, which becomes part of a host's.
gboolean s3_region_valid(const char *region);
// Adds the headers of Signature Version 4 for a GET of `url`, or a PUT of contents with the digest
// `upload_digest`, at `time` in seconds since the epoch.
void s3_sign(const Remote *remote, const char *url, const char *upload_digest, gint64 time,
             Strings *headers);
