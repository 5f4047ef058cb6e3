#include "daemon/libcurl.h"

#include <dlfcn.h>
#include <glib.h>

static const char *const kNames[] = {"libcurl.so.4", "libcurl-gnutls.so.4"};

static gboolean bind_all(Libcurl *curl, void *library) {
#define BIND(name)                            \
  curl->name = dlsym(library, "curl_" #name); \
  if (!curl->name) return FALSE;
  LIBCURL_FUNCTIONS(BIND)
  return TRUE;
}

// A wheel brings its own libcrypto, and the system's TLS library must not bind to that. Deep
// binding ensures that, but would mix two allocators where a sanitizer or LD_PRELOAD has replaced
// malloc.
static int binding(void) {
  void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
  return libc && dlsym(libc, "malloc") == dlsym(RTLD_DEFAULT, "malloc") ? RTLD_DEEPBIND : 0;
}

const Libcurl *libcurl_load(void) {
  static GMutex lock;
  static Libcurl curl;
  static gboolean loaded;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  for (size_t i = 0; i < G_N_ELEMENTS(kNames) && !loaded; i++) {
    void *library = dlopen(kNames[i], RTLD_LAZY | RTLD_LOCAL | binding());
    if (!library || !bind_all(&curl, library)) continue;
    loaded = curl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
  }
  return loaded ? &curl : NULL;
}
