// Remembers an answer for as long as the files behind it, its witnesses, are unchanged.
#pragma once

#include "ops/caller.h"

typedef struct {
  const Caller *caller;
  const json_t *question;  // everything besides files that the answer depends on
  void *data;
  json_t *witnesses;
  gboolean forget;  // set where the answer must be found afresh each time
} Memo;

typedef json_t *(*MemoFunction)(Memo *memo, GError **error);

// The remembered answer to `question`, or else what `function` returns.
json_t *memo_ask(const Caller *caller, const char *name, const json_t *question,
                 MemoFunction function, void *data, GError **error);
// Makes folder/name a witness, and returns whether it exists. Call it before reading the file.
// `name` may be NULL.
gboolean memo_witness(Memo *memo, const char *folder, const char *name);
// Adds the caller's variables of these names to a question.
void memo_add_variables(json_t *question, const Caller *caller, const char *names);
// Whether a program is a script, or stands for one, and so may run something else tomorrow.
gboolean memo_is_wrapper(const char *path);
// The digest of a JSON value.
char *memo_key(const json_t *value);
