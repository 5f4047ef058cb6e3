#include "daemon/loop_thread.h"

static _Thread_local gboolean runs_loop;

void loop_thread_claim(void) { runs_loop = TRUE; }

gboolean loop_thread_is_current(void) { return runs_loop; }
