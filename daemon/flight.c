#include "daemon/flight.h"

#include "daemon/children.h"
#include "daemon/loop_thread.h"

// A waiter wakes this often to see whether its own request was cancelled.
#define WAKE_MICROSECONDS (200 * G_TIME_SPAN_MILLISECOND)
#define WAITING_TITLE "shared with another request"

typedef struct {
  int users;           // the leader and the waiters; the last to leave frees it
  GCond finished;      // signalled when `leader` becomes NULL
  Request *leader;     // whose thread does the work; NULL once it has ended
  gboolean abandoned;  // the leader was cancelled, so its failure says nothing about the work
  json_t *result;      // a copy for the waiters, or NULL
  GError *error;       // likewise
} Flight;

static GMutex lock;          // guards the table and every Flight
static GHashTable *flights;  // key to the Flight that is under way

static void flight_leave(Flight *flight) {
  g_assert(flight->users > 0);
  flight->users--;
  if (flight->users > 0) return;
  g_assert(!flight->leader);
  g_cond_clear(&flight->finished);
  json_decref(flight->result);
  g_clear_error(&flight->error);
  g_free(flight);
}

// Called with the lock held, and releases it for the time of the work.
static json_t *flight_lead(Request *request, char *key, Work work, void *data, GError **error) {
  Flight *flight = g_new0(Flight, 1);
  flight->users = 1;
  flight->leader = request;
  g_cond_init(&flight->finished);
  g_hash_table_replace(flights, key, flight);

  g_mutex_unlock(&lock);
  GError *failure = NULL;
  json_t *result = work(data, &failure);
  g_mutex_lock(&lock);

  if (g_hash_table_lookup(flights, key) == flight) g_hash_table_remove(flights, key);
  flight->leader = NULL;
  flight->abandoned = !result && request_is_cancelled(request);
  if (flight->users > 1) {
    flight->result = json_deep_copy(result);
    flight->error = failure ? g_error_copy(failure) : NULL;
  }
  g_cond_broadcast(&flight->finished);
  flight_leave(flight);
  if (failure) g_propagate_error(error, failure);
  return result;
}

static void flight_await(Flight *flight, Request *request) {
  g_autofree char *file = NULL;
  while (flight->leader && !request_is_cancelled(request)) {
    g_cond_wait_until(&flight->finished, &lock, g_get_monotonic_time() + WAKE_MICROSECONDS);
    if (file || !flight->leader || flight->leader == request) continue;
    file = request_latest_file(flight->leader);
    request_progress(request, file, WAITING_TITLE, "start");
  }
  request_progress(request, file, WAITING_TITLE, "done");
}

// A result names blobs, so it serves only requests that use the same cache.
static char *key_within_cache(const Request *request, const char *key) {
  const char *names[] = {"OPKILN_CACHE_DIR", "XDG_CACHE_HOME", "HOME"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    const char *folder = g_environ_getenv(request->env, names[i]);
    if (folder && *folder)
      return g_strjoin("\n", names[i], *folder == '/' ? "" : request->cwd, folder, key, NULL);
  }
  return g_strdup(key);
}

json_t *flight_join(Request *request, const char *key, Work work, void *data, GError **error) {
  ASSERT_OFF_LOOP();
  g_autofree char *full_key = key_within_cache(request, key);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  if (!flights) flights = g_hash_table_new(g_str_hash, g_str_equal);
  while (!request_is_cancelled(request)) {
    Flight *flight = g_hash_table_lookup(flights, full_key);
    // A process cannot get its priority back, so a client starts idle-time work afresh.
    gboolean takes_over = flight && flight->leader->idle && !request->idle;
    if (takes_over) children_preempt(flight->leader);
    if (!flight || takes_over) return flight_lead(request, full_key, work, data, error);
    flight->users++;
    flight_await(flight, request);
    gboolean served = !flight->leader && !flight->abandoned;
    json_t *result = served ? json_deep_copy(flight->result) : NULL;
    if (served && flight->error) g_propagate_error(error, g_error_copy(flight->error));
    flight_leave(flight);
    if (served) return result;
  }
  request_fail_cancelled(error);
  return NULL;
}
