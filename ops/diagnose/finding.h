// What a check found. Findings are a JSON array with one entry for each cause:
// {"cause", "severity": "error" or "warning", "message", "fix", "details": [lines]}.
#pragma once

#include "base/fault.h"

#define REBUILD "Rebuild it for this TensorFlow and GPU: opkiln build SOURCES -o LIBRARY.so"

// Adds an error and returns its entry. A cause that is there already keeps its message and fix.
json_t *finding_add(json_t *findings, const char *cause, const char *fix, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
// Makes an entry a warning.
void finding_soften(json_t *finding);
// Adds a line of evidence, while there are only a few.
void finding_detail(json_t *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The entry for a cause, or NULL.
json_t *finding_get(const json_t *findings, const char *cause);
void finding_remove(json_t *findings, const char *cause);
// An entry's message, with its evidence on the lines below.
char *finding_describe(const json_t *finding);
// Every entry, as a terminal shows it.
void finding_print(const json_t *findings, GString *out);
