#include "client/display.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

// "DEVICE:INODE PATH" of the standard error that `opkiln run` had.
#define TERMINAL_VARIABLE "OPKILN_TERMINAL"

#define RED "1;31"
#define BOLD "1"
#define FAINT "2"

typedef struct {
  char *label;     // "file: step"
  gint64 started;  // monotonic microseconds
} RunningStep;

typedef enum { QUIET, USUAL, VERBOSE } Verbosity;

static Verbosity verbosity = USUAL;
static GHashTable *said;       // each line that is shown only once
static GQueue held_notes;      // under -q, for a failure, which they may explain
static GHashTable *libraries;  // the name of each one that is being built -> its RunningStep
static gboolean progress_shown;
static GQueue running;
static gboolean live_line_shown;
static int outer_terminal = -1;  // takes the progress in place of standard error; -1 for none

// NULL unless it is a terminal or a pipe: a file would be overwritten by its other writers.
static char *stream_identity(int fd) {
  struct stat info;
  if (fstat(fd, &info) != 0 || !(isatty(fd) || S_ISFIFO(info.st_mode))) return NULL;
  return g_strdup_printf("%lu:%lu ", (gulong)info.st_dev, (gulong)info.st_ino);
}

// A descriptor would not do, since Python closes the others in its children.
void display_export_terminal(void) {
  g_autofree char *identity = stream_identity(STDERR_FILENO);
  if (!identity) return;
  const char *terminal = ttyname(STDERR_FILENO);
  g_autofree char *value = terminal ? g_strconcat(identity, terminal, NULL)
                                    : g_strdup_printf("%s/proc/%d/fd/2", identity, getpid());
  setenv(TERMINAL_VARIABLE, value, TRUE);
}

void display_find_outer_terminal(void) {
  const char *value = getenv(TERMINAL_VARIABLE);
  const char *path = value ? strchr(value, '/') : NULL;
  g_autofree char *own = stream_identity(STDERR_FILENO);
  if (!path || (own && g_str_has_prefix(value, own))) return;
  int fd = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (fd < 0) return;
  g_autofree char *found = stream_identity(fd);
  if (found && g_str_has_prefix(value, found))
    outer_terminal = fd;
  else
    close(fd);
}

static gboolean on_terminal(void) {
  return isatty(STDERR_FILENO) && g_strcmp0(getenv("TERM"), "dumb") != 0;
}

void display_set_verbosity(const json_t *request) {
  const char *variable = getenv(QUIET_VARIABLE);
  gboolean quiet =
      wire_flag(request, "quiet") || (variable && *variable && !g_str_equal(variable, "0"));
  verbosity = quiet ? QUIET : USUAL;
  if (wire_flag(request, "verbose")) verbosity = VERBOSE;
}

static gboolean shows_steps(void) {
  return verbosity == VERBOSE || (outer_terminal < 0 ? on_terminal() : isatty(outer_terminal));
}

static gboolean is_new(const char *line) {
  if (!said) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return g_hash_table_add(said, g_strdup(line));
}

static void live_line_clear(void) {
  if (live_line_shown) (void)fputs("\r\033[K", stderr);
  live_line_shown = FALSE;
}

static void line_show(const char *style, const char *prefix, const char *text) {
  const char *no_color = getenv("NO_COLOR");
  const char *end = g_str_has_suffix(text, "\n") ? "" : "\n";
  live_line_clear();
  if (on_terminal() && !(no_color && *no_color))
    (void)fprintf(stderr, "\033[%sm%s\033[0m %s%s", style, prefix, text, end);
  else
    (void)fprintf(stderr, "%s %s%s", prefix, text, end);
}

static void progress_line_show(const char *text) {
  progress_shown = TRUE;
  if (outer_terminal < 0)
    line_show(FAINT, "opkiln:", text);
  else
    (void)dprintf(outer_terminal, "opkiln: %s\n", text);
}

static double running_seconds(const RunningStep *step) {
  return (double)(g_get_monotonic_time() - step->started) / G_USEC_PER_SEC;
}

static void live_line_show(void) {
  if (!running.length || !on_terminal()) return;
  g_autoptr(GString) line = g_string_new("opkiln:");
  for (GList *link = running.head; link; link = link->next) {
    const RunningStep *step = link->data;
    g_string_append_printf(line, " %s (%.0f s)%s", step->label, running_seconds(step),
                           link->next ? "," : " ...");
  }
  struct winsize window = {0};
  (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  size_t width = MIN(line->len, (window.ws_col > 1 ? window.ws_col : 80U) - 1);
  while (width > 0 && ((guchar)line->str[width] & 0xC0) == 0x80) width--;
  (void)fprintf(stderr, "\r%.*s\033[K", (int)width, line->str);
  live_line_shown = TRUE;
}

static int running_differs(const void *step, const void *label) {
  return strcmp(((const RunningStep *)step)->label, label);
}

static void progress_show(const json_t *event) {
  g_autofree char *label =
      g_strjoin(": ", wire_text(event, "file"), wire_text(event, "step"), NULL);
  if (!shows_steps()) {  // work outside any library's build still gets one line
    if (!progress_shown) progress_line_show(label);
    return;
  }
  GList *link = g_queue_find_custom(&running, label, running_differs);
  if (g_strcmp0(wire_text(event, "state"), "start") == 0) {
    if (link) return;
    if (!on_terminal()) progress_line_show(label);
    RunningStep *step = g_new(RunningStep, 1);
    *step = (RunningStep){.label = g_steal_pointer(&label), .started = g_get_monotonic_time()};
    g_queue_push_tail(&running, step);
  } else if (link) {
    g_autofree RunningStep *step = link->data;
    g_autofree char *text = g_strdup_printf("%s took %.1f s", label, running_seconds(step));
    progress_line_show(text);
    g_free(step->label);
    g_queue_delete_link(&running, link);
  }
}

// A library's build may start several times, as its sources are completed.
static void library_show(const char *name, const char *state) {
  if (!libraries) libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  RunningStep *build = g_hash_table_lookup(libraries, name);
  g_autofree char *text = NULL;
  if (!build && g_strcmp0(state, "start") == 0) {
    build = g_new(RunningStep, 1);
    *build = (RunningStep){.started = g_get_monotonic_time()};
    g_hash_table_insert(libraries, g_strdup(name), build);
    text = g_strconcat("building ", name, NULL);
  } else if (build && g_strcmp0(state, "done") == 0) {
    text = g_strdup_printf("built %s in %.1f s", name, running_seconds(build));
    g_hash_table_remove(libraries, name);
  }
  if (text) progress_line_show(text);
}

static void note_show(const char *text) {
  if (verbosity != VERBOSE && !is_new(text)) return;
  if (verbosity == QUIET)
    g_queue_push_tail(&held_notes, g_strdup(text));
  else
    line_show(BOLD, "opkiln:", text);
}

void display_event(const json_t *event, void *unused G_GNUC_UNUSED) {
  const char *kind = wire_text(event, "event");
  if (g_strcmp0(kind, "note") == 0 && wire_text(event, "text")) note_show(wire_text(event, "text"));
  if (verbosity == QUIET) return;
  if (g_strcmp0(kind, "progress") == 0 && wire_text(event, "file")) progress_show(event);
  if (g_strcmp0(kind, "library") == 0 && wire_text(event, "name") && !shows_steps())
    library_show(wire_text(event, "name"), wire_text(event, "state"));
  live_line_show();
}

static void json_show(const json_t *value) {
  g_autofree char *text = value ? wire_dump(value) : g_strdup("{}");
  puts(text);
}

// With no prefix, so that editors find their places.
static void warnings_show(const json_t *data) {
  const json_t *list = json_object_get(data, "libraries");
  for (size_t i = 0; i < json_array_size(list); i++) {
    g_autoptr(Strings) warnings = wire_strings(json_array_get(list, i), "warnings");
    EACH (const char, warning, warnings)
      if (is_new(warning)) (void)fprintf(stderr, "%s\n", warning);
  }
}

// `data` is what the command achieved all the same, or NULL.
static int fault_show(json_t *fault, json_t *data, gboolean json) {
  while (held_notes.length) {
    g_autofree char *note = g_queue_pop_head(&held_notes);
    line_show(BOLD, "opkiln:", note);
  }
  const char *const parts[][3] = {
      {"message", RED, "opkiln: error:"}, {"fix", BOLD, "fix:"}, {"log", BOLD, "log:"}};
  for (size_t i = 0; !json && i < G_N_ELEMENTS(parts); i++)
    if (wire_text(fault, parts[i][0]))
      line_show(parts[i][1], parts[i][2], wire_text(fault, parts[i][0]));
  g_autoptr(json_t) wrapped = json_pack("{sO}", "error", fault);
  json_object_update_missing(wrapped, data);
  if (json) json_show(wrapped);
  return fault_exit_status(wire_text(fault, "kind"));
}

int display_error(const GError *error, gboolean json) {
  g_autoptr(json_t) fault = fault_to_json(error);
  live_line_clear();
  return fault_show(fault, NULL, json);
}

int display_result(const json_t *result, gboolean json) {
  json_t *fault = json_object_get(result, "error");
  const char *text = wire_text(result, "text");
  live_line_clear();
  warnings_show(json_object_get(result, "data"));
  if (json_is_object(fault)) return fault_show(fault, json_object_get(result, "data"), json);
  if (json)
    json_show(json_object_get(result, "data"));
  else if (text && *text)
    printf("%s%s", text, g_str_has_suffix(text, "\n") ? "" : "\n");
  if (fflush(stdout) == 0 && !ferror(stdout)) return (int)wire_number(result, "status");
  g_autofree char *cause = g_strdup_printf("cannot write the result: %s", g_strerror(errno));
  line_show(RED, "opkiln: error:", cause);
  return 1;
}
