// The report of `opkiln doctor`: a line for each part that was checked.
#pragma once

#include "ops/commands/handlers.h"

typedef enum {
  CHECK_OK,
  CHECK_ABSENT,  // and not needed
  CHECK_WARNING,
  CHECK_ERROR,
} CheckStatus;

typedef struct {
  char *name;
  CheckStatus status;
  char *summary;
  char *where;           // how the part was found, or NULL
  Strings *passed_over;  // the candidates that were rejected
  char *fix;             // may be NULL
  char *log;             // likewise
  int exit_status;       // that it calls for; not in the JSON
  json_t *facts;         // all that is known of the part, for --json; may be NULL
} Check;

// A list that owns its Checks.
GPtrArray *report_new(void);
Check *report_add(GPtrArray *report, const char *name, CheckStatus status, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
// Adds a part that was not found, or failed.
Check *report_add_fault(GPtrArray *report, const char *name, CheckStatus status,
                        const GError *error);
void report_reply(const GPtrArray *report, Reply *reply);
