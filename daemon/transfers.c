#include "daemon/transfers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/http.h"
#include "daemon/loop_thread.h"
#include "daemon/request.h"

#define CANCEL_POLL_MICROSECONDS 50000
// libcurl gets this long past a time-out to report it.
#define OVERDUE_MS 1000

// Shared by the caller and the transfer's thread, either of which may be the last to let go. So it
// points to nothing of the caller's.
typedef struct {
  Remote *remote;         // a reference
  Transfer transfer;      // a copy, with its own descriptor and strings
  Strings *texts;         // owns those strings
  HttpProgress progress;  // atomic
  GAsyncQueue *done;      // gets one item once `transfer` and `result` are final
  TransferResult result;
} Job;

static int stopped;  // atomic
static int threads;  // atomic: how many have yet to finish their transfer

static const char *keep(Job *job, const char *text) {
  if (!text) return NULL;
  strings_add(job->texts, text);
  return job->texts->pdata[job->texts->len - 1];
}

static Job *job_new(const Remote *remote, const Transfer *transfer) {
  Job *job = g_atomic_rc_box_new0(Job);
  *job = (Job){.remote = remote_ref((Remote *)remote),
               .transfer = *transfer,
               .texts = strings_new(),
               .done = g_async_queue_new()};
  job->transfer.area = keep(job, transfer->area);
  job->transfer.name = keep(job, transfer->name);
  job->transfer.upload_digest = keep(job, transfer->upload_digest);
  job->transfer.fd = fcntl(transfer->fd, F_DUPFD_CLOEXEC, 0);
  return job;
}

static void job_clear(void *data) {
  Job *job = data;
  if (job->transfer.fd >= 0) close(job->transfer.fd);
  remote_unref(job->remote);
  g_ptr_array_unref(job->texts);
  g_async_queue_unref(job->done);
}

static void job_unref(Job *job) { g_atomic_rc_box_release_full(job, job_clear); }
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_unref)

static void *job_run(void *data) {
  g_autoptr(Job) job = data;
  job->result = http_perform(job->remote, &job->transfer, &job->progress);
  g_atomic_int_add(&threads, -1);
  g_async_queue_push(job->done, job);
  return NULL;
}

static gboolean is_cancelled(const Request *request) {
  return g_atomic_int_get(&stopped) || (request && request_is_cancelled(request));
}

static gint64 now_ms(void) { return g_get_monotonic_time() / 1000; }

// TRANSFER_DONE once the job has ended, with whatever result.
static TransferResult await(Job *job, Transfer *transfer, const Request *request) {
  gint64 started = now_ms();
  while (!g_async_queue_timeout_pop(job->done, CANCEL_POLL_MICROSECONDS)) {
    if (is_cancelled(request)) return TRANSFER_CANCELLED;
    gint64 spent = now_ms() - started;
    if (g_atomic_int_get(&job->progress.resolving) && spent > job->remote->timeout_ms) {
      remote_advise(transfer, "Check this machine's DNS, or raise OPKILN_REMOTE_TIMEOUT.");
      return remote_fail(transfer, "looking up the host's name timed out");
    }
    if (spent > transfer->timeout_ms + OVERDUE_MS) {
      remote_advise(transfer, "Check the cache's disk, or raise OPKILN_REMOTE_TIMEOUT.");
      return remote_fail(transfer, "the transfer stalled on this machine");
    }
  }
  return TRANSFER_DONE;
}

TransferResult transfers_perform(const Remote *remote, Transfer *transfer, void *request) {
  ASSERT_OFF_LOOP();
  for (gint64 start = now_ms() + transfer->delay_ms; now_ms() < start && !is_cancelled(request);)
    g_usleep(CANCEL_POLL_MICROSECONDS);
  if (is_cancelled(request)) return TRANSFER_CANCELLED;
  g_autoptr(Job) job = job_new(remote, transfer);
  if (job->transfer.fd < 0) return remote_fail(transfer, "%s here", g_strerror(errno));

  g_atomic_int_inc(&threads);
  GThread *thread = g_thread_try_new("transfer", job_run, g_atomic_rc_box_acquire(job), NULL);
  if (!thread) {
    g_atomic_int_add(&threads, -1);
    job_unref(job);
    remote_advise(transfer, "Run fewer builds at once, or raise the limit on processes.");
    return remote_fail(transfer, "the daemon cannot start a thread");
  }
  TransferResult result = await(job, transfer, request);
  if (result != TRANSFER_DONE) {
    g_atomic_int_set(&job->progress.abandoned, TRUE);
    g_thread_unref(thread);
    return result;
  }
  g_thread_join(thread);
  transfer->failure = job->transfer.failure;
  return job->result;
}

// The TLS libraries free their state at exit, under any thread that is still inside them.
static void skip_clean_up(int status, G_GNUC_UNUSED void *data) {
  if (g_atomic_int_get(&threads)) _exit(status);
}

void transfers_stop(void) {
  g_atomic_int_set(&stopped, TRUE);
  (void)on_exit(skip_clean_up, NULL);
}
