// A remote store: where it is, and how to ask it for one file. Immutable, and independent of the
// request that it came from.
#pragma once

#include "cache/settings.h"

typedef enum { REMOTE_FOLDER, REMOTE_HTTP, REMOTE_S3 } RemoteKind;

typedef struct {
  RemoteKind kind;      // from the form of its address
  char *base;           // the folder, or the URL above /ac and /cas
  char *display_name;   // its name for messages, without credentials
  char *identity;       // a digest of all that decides whether it answers
  char *authorization;  // the header's value for HTTP, or NULL
  char *proxy;          // NULL for none
  char *no_proxy;       // hosts that bypass the proxy, or NULL
  char *ca_file;        // NULL for the system's certificates
  char *ca_folder;      // likewise
  char *region;         // S3 only
  char *key_id;         // S3 only; NULL for anonymous access
  char *secret;         // likewise
  char *session;        // S3 only: the session token, or NULL
  Strings *unspoken;    // the settings' values, which are cut out of whatever the server says
  gint64 timeout_ms;    // for connecting, and for a transfer that stalls
} Remote;

typedef enum {
  TRANSFER_DONE,
  TRANSFER_MISS,
  TRANSFER_TOO_LARGE,  // a fault of that one file
  TRANSFER_FAILED,     // a fault of the remote, time-outs included
  TRANSFER_CANCELLED,
} TransferResult;

// What is known of a TRANSFER_FAILED.
typedef struct {
  char reason[512];
  char fix[256];          // empty where there is no particular one
  gboolean transient;     // the same request may succeed soon
  gint64 retry_after_ms;  // how long the server asked to be left alone; else 0
} TransferFailure;

typedef struct {
  const char *area;           // "ac" or "cas"
  const char *name;           // 64 hex digits
  int fd;                     // the file to send or to fill, at its start
  gint64 size;                // of what is sent, or the most to receive
  const char *upload_digest;  // the digest of what is sent; NULL for a download
  gint64 delay_ms;            // to wait before it starts
  gint64 timeout_ms;          // for the whole transfer, from then on
  TransferFailure failure;    // the outcome
} Transfer;

// The remote that `settings` name, which must be one.
Remote *remote_new(const Settings *settings, GError **error);
Remote *remote_ref(Remote *remote);
void remote_unref(Remote *remote);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remote, remote_unref)

// The URL and the request headers of a transfer over HTTP or S3.
char *remote_url(const Remote *remote, const Transfer *transfer);
Strings *remote_headers(const Remote *remote, const Transfer *transfer);
// Performs a transfer with a folder.
TransferResult remote_copy(const Remote *remote, Transfer *transfer);
// Fills in the reason and returns TRANSFER_FAILED.
TransferResult remote_fail(Transfer *transfer, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Fills in the fix.
void remote_advise(Transfer *transfer, const char *format, ...) G_GNUC_PRINTF(2, 3);
