#include "ops/compile/nvrtc_log.h"
#include "base/pattern.h"

#include <stdlib.h>

#define VIEW "device.cu"
#define ERROR_LINE "^(\\S.*?)\\((\\d+)\\): (?:catastrophic |internal )?error[^:]*: (.*)"

static void error_free(void *data) {
  NvrtcError *error = data;
  g_free(error->message);
  g_free(error->text);
  g_free(error);
}

static Token place_of(const DeviceView *view, int line) {
  const Token *token = device_view_token(view, line);
  return token ? *token : (Token){.file = "<kernel parameters>", .line = 1};
}

// `at line 9 of device.cu`, or just `at line 9` where the error itself is in the view.
static void append_translated(GString *out, const char *text, gboolean in_view,
                              const DeviceView *view) {
  for (const char *at; (at = strstr(text, "at line "));) {
    char *end;
    int line = (int)strtol(at + strlen("at line "), &end, 10);
    gboolean named = g_str_has_prefix(end, " of " VIEW);
    if (!named && (!in_view || g_str_has_prefix(end, " of "))) {
      g_string_append_len(out, text, end - text);
    } else {
      Token place = place_of(view, line);
      g_string_append_printf(out, "%.*sat line %u of %s", (int)(at - text), text, place.line,
                             place.file);
    }
    text = named ? end + strlen(" of " VIEW) : end;
  }
  g_string_append_printf(out, "%s\n", text);
}

GPtrArray *nvrtc_log_errors(const char *log, const DeviceView *view) {
  GPtrArray *errors = g_ptr_array_new_with_free_func(error_free);
  g_autoptr(Strings) lines = strings_split(log, "\n");
  NvrtcError *error = NULL;
  EACH (const char, line, lines) {
    g_auto(GStrv) groups = *line != ' ' ? pattern_match(ERROR_LINE, line) : NULL;
    if (!groups && !error) continue;
    g_autoptr(GString) text = g_string_new(groups ? NULL : error->text);
    if (groups) {
      error = g_new0(NvrtcError, 1);
      g_ptr_array_add(errors, error);
      error->line = g_str_equal(groups[1], VIEW) ? (int)strtol(groups[2], NULL, 10) : 0;
      error->message = g_strdup(groups[3]);
    }
    if (groups && error->line) {
      Token place = place_of(view, error->line);
      g_string_append_printf(text, "%s(%u): error: ", place.file, place.line);
    }
    append_translated(text, groups && error->line ? error->message : line, error->line, view);
    g_free(error->text);
    error->text = g_string_free(g_steal_pointer(&text), FALSE);
  }
  return errors;
}
