#include "daemon/mailbox.h"

#include <glib.h>

typedef struct {
  Delivery delivery;
  void *data;
} Letter;

static GAsyncQueue *letters;
static uv_async_t bell;

static void on_bell(uv_async_t *handle G_GNUC_UNUSED) {
  for (Letter *letter; (letter = g_async_queue_try_pop(letters)); g_free(letter))
    letter->delivery(letter->data);
}

void mailbox_open(uv_loop_t *loop) {
  letters = g_async_queue_new();
  uv_async_init(loop, &bell, on_bell);
}

void mailbox_post(Delivery delivery, void *data) {
  Letter *letter = g_new(Letter, 1);
  *letter = (Letter){delivery, data};
  g_async_queue_push(letters, letter);
  uv_async_send(&bell);
}

void mailbox_close(void) { uv_close((uv_handle_t *)&bell, NULL); }
