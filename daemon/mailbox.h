// Passes calls from any thread to the loop thread, in order.
#pragma once

#include <uv.h>

typedef void (*MailboxCallback)(void *data);

// Loop thread. An open mailbox keeps the loop running.
void mailbox_open(uv_loop_t *loop);
// Any thread: has the loop call `callback(data)`.
void mailbox_post(MailboxCallback callback, void *data);
// Loop thread, once no other thread is left to post.
void mailbox_close(void);
