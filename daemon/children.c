#include "daemon/children.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/self.h"
#include "daemon/held_worker.h"
#include "daemon/loop_thread.h"
#include "daemon/mailbox.h"

#define KILL_GRACE_MS 1000
#define IDLE_NICENESS 10
#define LIGHT_SLOTS 32
#define CANNOT_START 127

// Each lane has its own slots, so idle-time work never makes a client's process wait.
typedef enum { LANE_CLIENT, LANE_LIGHT, LANE_IDLE, LANE_COUNT } Lane;

typedef enum {
  QUEUED,    // waits for a slot
  RUNNING,   // holds a slot
  KILLED,    // was sent SIGTERM, and has yet to exit
  CLOSING,   // has exited or failed to start; its handles are being closed
  FINISHED,  // belongs to the waiting thread again
  CHILD_STATE_COUNT,
} ChildState;

static const gboolean kTransitions[CHILD_STATE_COUNT][CHILD_STATE_COUNT] = {
    [QUEUED] = {[RUNNING] = TRUE, [FINISHED] = TRUE},
    [RUNNING] = {[KILLED] = TRUE, [CLOSING] = TRUE},
    [KILLED] = {[CLOSING] = TRUE},
    [CLOSING] = {[FINISHED] = TRUE},
};

// One of a child's two output pipes.
typedef struct {
  uv_poll_t poll;  // first, so that the handle leads back here; its `data` is NULL until it is open
  int fd;          // the end that the daemon reads
  GString *text;   // at most LIMIT_OUTPUT_BYTES
} Capture;

typedef struct {
  Request *owner;          // gets the progress events, and can cancel it
  const Process *process;  // what to run
  Lane lane;               // whose slot it takes
  ChildState state;        // changed only by child_enter
  ChildEnd end;            // CHILD_EXITED unless the daemon ended it
  int status;              // as in ProcessResult
  gboolean lost;           // an upgrade kept it from starting
  Capture captures[2];     // standard output, then standard error
  uv_process_t handle;     // of the supervisor, which leads the process group
  uv_timer_t timer;        // the time limit; once KILLED, the wait before SIGKILL
  int open_handles;        // while CLOSING: how many have yet to close
  uv_sem_t finished;       // posted on entering FINISHED
} Child;

static struct {
  // Fixed before the first request.
  uv_loop_t *loop;        // runs the children
  void (*on_lost)(void);  // see children_start
  int slots[LANE_COUNT];  // how many children each lane may run
  // The loop thread's.
  int busy[LANE_COUNT];  // how many of those slots are taken
  GQueue waiting;        // each Child that is QUEUED, the oldest first
  GQueue running;        // each Child that is RUNNING or KILLED
  // Atomic.
  int running_count;  // children that hold a slot
  int started_count;  // since the daemon started
} pool;

static void children_admit(void);

// After FINISHED the loop must not touch `child`, since the waiting thread frees it.
static void child_enter(Child *child, ChildState next) {
  ASSERT_ON_LOOP();
  g_assert(kTransitions[child->state][next]);
  child->state = next;
  if (next == FINISHED) uv_sem_post(&child->finished);
}

void children_start(uv_loop_t *loop, int slots, void (*on_lost)(void)) {
  ASSERT_ON_LOOP();
  g_assert(slots > 0);
  pool.loop = loop;
  pool.on_lost = on_lost;
  held_worker_open();
  pool.slots[LANE_CLIENT] = slots;
  pool.slots[LANE_LIGHT] = LIGHT_SLOTS;
  pool.slots[LANE_IDLE] = MAX(slots / 2, 1);
}

int children_slots(void) { return pool.slots[LANE_CLIENT]; }

void children_describe(json_t *status) {
  json_object_set_new(status, "slots", json_integer(children_slots()));
  json_object_set_new(status, "children", json_integer(g_atomic_int_get(&pool.running_count)));
  json_object_set_new(status, "steps", json_integer(g_atomic_int_get(&pool.started_count)));
}

// Reads at most what a pipe can hold, so that an endless writer cannot hold the loop.
static void capture_read(Capture *capture) {
  char block[1 << 16];
  for (int i = 0; i < 16; i++) {
    ssize_t got = read(capture->fd, block, sizeof block);
    if (got == 0) uv_poll_stop(&capture->poll);
    if (got <= 0) return;
    ssize_t left = LIMIT_OUTPUT_BYTES - (ssize_t)capture->text->len;
    g_string_append_len(capture->text, block, MIN(got, left));
  }
}

static void on_output(uv_poll_t *poll, int status G_GNUC_UNUSED, int events G_GNUC_UNUSED) {
  capture_read((Capture *)poll);
}

// Returns the end that the child writes to, or -1.
static int capture_open(Child *child, Capture *capture) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) < 0) return -1;
  if (uv_poll_init(pool.loop, &capture->poll, ends[0]) < 0) {
    close(ends[0]);
    close(ends[1]);
    return -1;
  }
  capture->fd = ends[0];
  capture->poll.data = child;
  uv_poll_start(&capture->poll, UV_READABLE, on_output);
  return ends[1];
}

static void on_closed(uv_handle_t *handle) {
  Child *child = handle->data;
  child->open_handles--;
  if (child->open_handles > 0) return;
  // A wheel's worker needs the libraries that were installed with it.
  if (child->lost || (child->status == CANNOT_START && self_is_replaced())) {
    child->end = CHILD_CANCELLED;
    pool.on_lost();
  }
  if (child->end != CHILD_CANCELLED)
    request_progress(child->owner, child->process->file, child->process->title, "done");
  g_assert(pool.busy[child->lane] > 0);
  pool.busy[child->lane]--;
  g_atomic_int_add(&pool.running_count, -1);
  child_enter(child, FINISHED);
  children_admit();
}

static void child_close(Child *child, void *handle) {
  if (!((uv_handle_t *)handle)->data) return;
  child->open_handles++;
  uv_close(handle, on_closed);
}

// The end of the output is not awaited: a process that left the group may hold the pipes for ever.
static void child_finish(Child *child) {
  child_enter(child, CLOSING);
  g_queue_remove(&pool.running, child);
  for (Capture *capture = child->captures; capture < child->captures + 2; capture++) {
    if (!capture->poll.data) continue;
    capture_read(capture);
    child_close(child, &capture->poll);
    close(capture->fd);
  }
  child_close(child, &child->handle);
  child_close(child, &child->timer);
}

static void on_process_exit(uv_process_t *handle, int64_t status, int signal_number) {
  Child *child = handle->data;
  kill(-handle->pid, SIGKILL);  // whatever a killed supervisor left behind
  child->status = signal_number ? 128 + signal_number : (int)status;
  child_finish(child);
}

static void on_grace_over(uv_timer_t *timer) { kill(-((Child *)timer->data)->handle.pid, SIGKILL); }

// SIGTERM comes first because it lets a compiler remove its temporary files.
static void child_kill(Child *child, ChildEnd why) {
  if (child->state == KILLED) return;
  child_enter(child, KILLED);
  child->end = why;
  kill(child->handle.pid, SIGTERM);
  uv_timer_start(&child->timer, on_grace_over, KILL_GRACE_MS, 0);
}

static void on_timeout(uv_timer_t *timer) { child_kill(timer->data, CHILD_TIMED_OUT); }

static int child_spawn(Child *child, int out, int err) {
  g_autofree char *worker = held_worker_file();
  child->lost = !worker;
  if (child->lost) return UV_ENOENT;
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, held_worker_path(), "supervise", NULL);
  strings_printf(argv, "%d", getpid());
  strings_printf(argv, "%d", child->owner->idle ? IDLE_NICENESS : 0);
  strings_add_all(argv, child->process->argv);
  g_ptr_array_add(argv, NULL);
  uv_stdio_container_t stdio[] = {{.flags = UV_IGNORE},
                                  {.flags = UV_INHERIT_FD, .data.fd = out},
                                  {.flags = UV_INHERIT_FD, .data.fd = err}};
  uv_process_options_t options = {
      .exit_cb = on_process_exit,
      .file = worker,
      .args = (char **)argv->pdata,
      .env = child->process->env ? child->process->env : child->owner->env,
      .cwd = child->process->folder ? child->process->folder : child->owner->cwd,
      .flags = UV_PROCESS_DETACHED,
      .stdio_count = G_N_ELEMENTS(stdio),
      .stdio = stdio};
  int failure = uv_spawn(pool.loop, &child->handle, &options);
  child->handle.data = child;
  return failure;
}

static void child_launch(Child *child) {
  const Process *process = child->process;
  child_enter(child, RUNNING);
  pool.busy[child->lane]++;
  g_queue_push_tail(&pool.running, child);
  g_atomic_int_inc(&pool.running_count);
  g_atomic_int_inc(&pool.started_count);
  request_progress(child->owner, process->file, process->title, "start");
  uv_timer_init(pool.loop, &child->timer);
  child->timer.data = child;

  int out = capture_open(child, &child->captures[0]);
  int err = -1;
  if (out >= 0) err = capture_open(child, &child->captures[1]);
  int failure;
  if (err >= 0)
    failure = child_spawn(child, out, err);
  else
    failure = uv_translate_sys_error(errno);
  if (out >= 0) close(out);
  if (err >= 0) close(err);
  if (err < 0 || failure) {
    g_string_printf(child->captures[1].text, "cannot start %s through %s in %s: %s\n",
                    (char *)strings_item(process->argv, 0), held_worker_path(),
                    process->folder ? process->folder : child->owner->cwd, uv_strerror(failure));
    child_finish(child);
    return;
  }
  uint64_t seconds =
      process->timeout_seconds > 0 ? process->timeout_seconds : LIMIT_COMPILE_SECONDS;
  uv_update_time(pool.loop);
  uv_timer_start(&child->timer, on_timeout, seconds * 1000, 0);
}

static gboolean lane_has_room(Lane lane) {
  if (lane == LANE_IDLE && pool.busy[LANE_CLIENT] + pool.busy[LANE_IDLE] >= children_slots())
    return FALSE;
  return pool.busy[lane] < pool.slots[lane];
}

static void children_admit(void) {
  for (GList *link = pool.waiting.head, *next; link; link = next) {
    Child *child = link->data;
    next = link->next;
    gboolean cancelled = request_is_cancelled(child->owner);
    if (!cancelled && !lane_has_room(child->lane)) continue;
    g_queue_delete_link(&pool.waiting, link);
    if (cancelled) {
      child->end = CHILD_CANCELLED;
      child_enter(child, FINISHED);
    } else {
      child_launch(child);
    }
  }
}

static void on_submitted(void *child) {
  g_queue_push_tail(&pool.waiting, child);
  children_admit();
}

void children_cancel(Request *owner) {
  ASSERT_ON_LOOP();
  g_assert(request_is_cancelled(owner));
  for (GList *link = pool.running.head; link; link = link->next)
    if (((Child *)link->data)->owner == owner) child_kill(link->data, CHILD_CANCELLED);
  children_admit();
}

static void on_preempted(void *owner) {
  request_cancel(owner);
  children_cancel(owner);
}

// The mailbox keeps its order, so this arrives before the news that frees the request.
void children_preempt(Request *owner) {
  g_assert(owner->idle);
  mailbox_post(on_preempted, owner);
}

ChildEnd children_run(Request *owner, const Process *process, ProcessResult *result) {
  ASSERT_OFF_LOOP();
  g_autofree Child *child = g_new(Child, 1);
  Lane of_client = process->light ? LANE_LIGHT : LANE_CLIENT;
  *child = (Child){.owner = owner,
                   .process = process,
                   .lane = owner->idle ? LANE_IDLE : of_client,
                   .state = QUEUED,
                   .end = CHILD_EXITED,
                   .status = CANNOT_START,
                   .captures = {{.text = g_string_new(NULL)}, {.text = g_string_new(NULL)}}};
  uv_sem_init(&child->finished, 0);
  mailbox_post(on_submitted, child);
  uv_sem_wait(&child->finished);
  uv_sem_destroy(&child->finished);
  *result = (ProcessResult){.status = child->status,
                            .out = g_string_free(child->captures[0].text, FALSE),
                            .err = g_string_free(child->captures[1].text, FALSE)};
  return child->end;
}
