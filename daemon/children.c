#include "daemon/children.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/endpoint.h"
#include "daemon/mailbox.h"

#define KILL_GRACE_MS 1000
#define IDLE_NICENESS 10
#define LIGHT_SLOTS 32

// Each lane has its own slots, so idle-time work never makes a client's step wait.
typedef enum { LANE_CLIENT, LANE_LIGHT, LANE_IDLE, LANE_COUNT } Lane;

typedef struct {
  uv_poll_t poll;
  int fd;
  GString *text;
} Capture;

typedef struct {
  Services *owner;
  const Process *step;
  Lane lane;
  ChildEnd end;
  int status;
  Capture captures[2];
  uv_process_t process;
  uv_timer_t timer;
  int open_handles;
  uv_sem_t finished;  // once it is posted, the Child belongs to the waiting thread again
} Child;

static struct {
  uv_loop_t *loop;
  char *worker;
  int slots[LANE_COUNT];
  int busy[LANE_COUNT];
  GQueue waiting;
  GQueue running;
  int running_count;  // atomic
  int started_count;  // atomic
} pool;

static void children_admit(void);

void children_start(uv_loop_t *loop, int slots) {
  pool.loop = loop;
  pool.worker = endpoint_sibling("opkiln-worker");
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
    ssize_t usage = LIMIT_OUTPUT_BYTES - (ssize_t)capture->text->len;
    g_string_append_len(capture->text, block, MIN(got, usage));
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
  if (--child->open_handles > 0) return;
  if (child->end != CHILD_CANCELLED)
    request_progress(child->owner, child->step->file, child->step->title, "done");
  pool.busy[child->lane]--;
  g_atomic_int_add(&pool.running_count, -1);
  uv_sem_post(&child->finished);
  children_admit();
}

static void child_close(Child *child, void *handle) {
  if (!((uv_handle_t *)handle)->data) return;
  child->open_handles++;
  uv_close(handle, on_closed);
}

// The end of the output is not awaited: a process that left the group may hold the pipes for ever.
static void child_finish(Child *child) {
  g_queue_remove(&pool.running, child);
  for (Capture *capture = child->captures; capture < child->captures + 2; capture++) {
    if (!capture->poll.data) continue;
    capture_read(capture);
    child_close(child, &capture->poll);
    close(capture->fd);
  }
  child_close(child, &child->process);
  child_close(child, &child->timer);
}

static void on_process_exit(uv_process_t *process, int64_t status, int signal_number) {
  Child *child = process->data;
  kill(-process->pid, SIGKILL);  // whatever a killed supervisor left behind
  child->status = signal_number ? 128 + signal_number : (int)status;
  child_finish(child);
}

static void on_grace_over(uv_timer_t *timer) {
  kill(-((Child *)timer->data)->process.pid, SIGKILL);
}

// SIGTERM comes first because it lets a compiler remove its temporary files.
static void child_kill(Child *child, ChildEnd why) {
  if (child->end != CHILD_EXITED) return;
  child->end = why;
  kill(child->process.pid, SIGTERM);
  uv_timer_start(&child->timer, on_grace_over, KILL_GRACE_MS, 0);
}

static void on_timeout(uv_timer_t *timer) { child_kill(timer->data, CHILD_TIMED_OUT); }

static int child_spawn(Child *child, int out, int err) {
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, pool.worker, "supervise", NULL);
  strings_printf(argv, "%d", getpid());
  strings_printf(argv, "%d", child->owner->idle ? IDLE_NICENESS : 0);
  strings_add_all(argv, child->step->argv);
  g_ptr_array_add(argv, NULL);
  uv_stdio_container_t stdio[] = {{UV_IGNORE},
                                  {.flags = UV_INHERIT_FD, .data.fd = out},
                                  {.flags = UV_INHERIT_FD, .data.fd = err}};
  uv_process_options_t options = {
      .exit_cb = on_process_exit,
      .file = pool.worker,
      .args = (char **)argv->pdata,
      .env = child->step->env ? child->step->env : child->owner->env,
      .cwd = child->step->folder ? child->step->folder : child->owner->cwd,
      .flags = UV_PROCESS_DETACHED,
      .stdio_count = G_N_ELEMENTS(stdio),
      .stdio = stdio};
  int failure = uv_spawn(pool.loop, &child->process, &options);
  child->process.data = child;
  return failure;
}

static void child_launch(Child *child) {
  const Process *step = child->step;
  pool.busy[child->lane]++;
  g_queue_push_tail(&pool.running, child);
  g_atomic_int_inc(&pool.running_count);
  g_atomic_int_inc(&pool.started_count);
  request_progress(child->owner, step->file, step->title, "start");
  uv_timer_init(pool.loop, &child->timer);
  child->timer.data = child;

  int out = capture_open(child, &child->captures[0]);
  int err = out < 0 ? -1 : capture_open(child, &child->captures[1]);
  int failure = err < 0 ? uv_translate_sys_error(errno) : child_spawn(child, out, err);
  if (out >= 0) close(out);
  if (err >= 0) close(err);
  if (err < 0 || failure) {
    g_string_printf(child->captures[1].text, "cannot start %s through %s in %s: %s\n",
                    (char *)strings_item(step->argv, 0), pool.worker,
                    step->folder ? step->folder : child->owner->cwd, uv_strerror(failure));
    child_finish(child);
    return;
  }
  uint64_t seconds = step->timeout_seconds > 0 ? step->timeout_seconds : LIMIT_COMPILE_SECONDS;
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
    gboolean cancelled = services_cancelled(child->owner);
    if (!cancelled && !lane_has_room(child->lane)) continue;
    g_queue_delete_link(&pool.waiting, link);
    if (cancelled) {
      child->end = CHILD_CANCELLED;
      uv_sem_post(&child->finished);
    } else {
      child_launch(child);
    }
  }
}

static void on_submitted(void *child) {
  g_queue_push_tail(&pool.waiting, child);
  children_admit();
}

void children_cancel(Services *owner) {
  for (GList *link = pool.running.head; link; link = link->next)
    if (((Child *)link->data)->owner == owner) child_kill(link->data, CHILD_CANCELLED);
  children_admit();
}

ChildEnd children_run(Services *owner, const Process *step, ProcessResult *outcome) {
  g_autofree Child *child = g_new(Child, 1);
  Lane heavy = owner->idle ? LANE_IDLE : LANE_CLIENT;
  *child = (Child){.owner = owner,
                   .step = step,
                   .lane = step->light ? LANE_LIGHT : heavy,
                   .status = 127,
                   .captures = {{.text = g_string_new(NULL)}, {.text = g_string_new(NULL)}}};
  uv_sem_init(&child->finished, 0);
  mailbox_post(on_submitted, child);
  uv_sem_wait(&child->finished);
  uv_sem_destroy(&child->finished);
  *outcome = (ProcessResult){child->status, g_string_free(child->captures[0].text, FALSE),
                             g_string_free(child->captures[1].text, FALSE)};
  return child->end;
}
