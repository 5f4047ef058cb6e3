#include "daemon/idle_queue.h"

#include "base/bounds.h"
#include "daemon/loop_thread.h"
#include "daemon/mailbox.h"

static struct {
  GQueue waiting;   // json_t, the oldest first
  json_t *running;  // or NULL
  gboolean closed;  // the daemon is stopping
  int count;        // atomic: of `waiting` and `running` together
} queue;

static void update_count(void) {
  g_atomic_int_set(&queue.count, (int)queue.waiting.length + (queue.running != NULL));
}

static void on_added(void *data) {
  g_autoptr(json_t) body = data;
  if (queue.closed || queue.waiting.length >= LIMIT_IDLE_REQUESTS) return;
  if (json_equal(queue.running, body)) return;
  for (GList *link = queue.waiting.head; link; link = link->next)
    if (json_equal(link->data, body)) return;
  g_queue_push_tail(&queue.waiting, g_steal_pointer(&body));
  update_count();
}

void idle_queue_add(json_t *body) { mailbox_post(on_added, body); }

json_t *idle_queue_take(void) {
  ASSERT_ON_LOOP();
  if (queue.running) return NULL;
  queue.running = g_queue_pop_head(&queue.waiting);
  return queue.running;
}

void idle_queue_finish(void) {
  ASSERT_ON_LOOP();
  g_assert(queue.running);
  json_decref(queue.running);
  queue.running = NULL;
  update_count();
}

void idle_queue_close(void) {
  ASSERT_ON_LOOP();
  queue.closed = TRUE;
  while (queue.waiting.length > 0) json_decref(g_queue_pop_head(&queue.waiting));
  update_count();
}

int idle_queue_count(void) { return g_atomic_int_get(&queue.count); }
