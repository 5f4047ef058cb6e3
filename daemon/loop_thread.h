// Which thread runs the libuv loop, so that functions can assert where they are called from.
#pragma once

#include <glib.h>

// For code that touches libuv's handles, or state that only the loop thread uses.
#define ASSERT_ON_LOOP() g_assert(loop_thread_is_current())
// For code that blocks. On the loop thread it would stall every client, or wait for itself.
#define ASSERT_OFF_LOOP() g_assert(!loop_thread_is_current())

// Marks the calling thread as the loop thread.
void loop_thread_claim(void);
gboolean loop_thread_is_current(void);
