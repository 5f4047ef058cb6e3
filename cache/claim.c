#include "cache/claim.h"

static GMutex lock;  // guards `taken`
static GCond released;
static GHashTable *taken;  // a set of Claim, each of which is a copy of its name

static Claim *take_before(const char *name, gint64 deadline) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  if (!taken) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  while (g_hash_table_contains(taken, name)) {
    if (!deadline)
      g_cond_wait(&released, &lock);
    else if (!g_cond_wait_until(&released, &lock, deadline))
      return NULL;
  }
  Claim *claim = g_strdup(name);
  g_hash_table_add(taken, claim);
  return claim;
}

Claim *claim_take(const char *name) { return take_before(name, 0); }

Claim *claim_take_within(const char *name, gint64 microseconds) {
  return take_before(name, g_get_monotonic_time() + microseconds);
}

void claim_release(Claim *claim) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  g_hash_table_remove(taken, claim);
  g_cond_broadcast(&released);
}
