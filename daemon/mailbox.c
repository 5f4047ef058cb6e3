#include "daemon/mailbox.h"

#include "daemon/loop_thread.h"

typedef struct {
  MailboxCallback callback;  // runs on the loop thread
  void *data;                // its argument
} Message;

static GAsyncQueue *messages;
static uv_async_t wakeup;

static void on_wakeup(uv_async_t *handle G_GNUC_UNUSED) {
  for (;;) {
    g_autofree Message *message = g_async_queue_try_pop(messages);
    if (!message) return;
    message->callback(message->data);
  }
}

void mailbox_open(uv_loop_t *loop) {
  ASSERT_ON_LOOP();
  messages = g_async_queue_new();
  uv_async_init(loop, &wakeup, on_wakeup);
}

void mailbox_post(MailboxCallback callback, void *data) {
  Message *message = g_new(Message, 1);
  *message = (Message){.callback = callback, .data = data};
  g_async_queue_push(messages, message);
  uv_async_send(&wakeup);
}

void mailbox_close(void) {
  ASSERT_ON_LOOP();
  uv_close((uv_handle_t *)&wakeup, NULL);
}
