// The system's libcurl, loaded at the first transfer. With its dozens of libraries it would
// otherwise slow every start of the daemon, and the system's own knows where the certificates are.
#pragma once

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#define LIBCURL_FUNCTIONS(F) \
  F(global_init)             \
  F(easy_init)               \
  F(easy_setopt)             \
  F(easy_getinfo)            \
  F(easy_strerror)           \
  F(easy_cleanup)            \
  F(easy_perform)            \
  F(easy_reset)              \
  F(slist_append)            \
  F(slist_free_all)          \
  F(getdate)

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define LIBCURL_MEMBER(name) __typeof__(curl_##name) *name;
  LIBCURL_FUNCTIONS(LIBCURL_MEMBER)
} Libcurl;

// The library, initialised; NULL where it is not installed. Any thread.
const Libcurl *libcurl_load(void);
