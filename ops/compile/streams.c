#include "ops/compile/streams.h"

#define LAUNCH_STREAM 3
#define NO_STREAM (-1)

typedef struct {
  const char *name;
  int stream;  // its position among the arguments; NO_STREAM where it is always the default one
} StreamCall;

// The rows for each major version of CUDA, since some calls changed their parameters.
#define ON_STREAM(name, form, stream) {#name, stream},
#define ON_DEFAULT(name, form) {#name, NO_STREAM},
#define NO_WORK(name)
static const StreamCall kCalls[] = {
#define STREAM_CALLS_MAJOR 12
#include "ops/include/opkiln/stream_calls.h"
#undef STREAM_CALLS_MAJOR
#define STREAM_CALLS_MAJOR 13
#include "ops/include/opkiln/stream_calls.h"
};

// The `>>>` of the launch whose `<<<` is at `at`, or TOKEN_NONE.
static int launch_end(const Tokens *tokens, int at) {
  for (int i = at + 3; tokens_at(tokens, i)->kind != TOKEN_END; i++) {
    if ((tokens_at(tokens, i)->flags & TOKEN_HASH) || tokens_in(tokens, i, "; ) }")) break;
    if (tokens_in(tokens, i, "( [ {")) i = tokens_partner(tokens, i);
    if (i == TOKEN_NONE) break;
    if (tokens_is(tokens, i, ">") && tokens_is(tokens, i + 1, ">") &&
        tokens_is(tokens, i + 2, ">") && !tokens_is(tokens, i + 3, ">"))
      return i;
  }
  return TOKEN_NONE;
}

// Whether the arguments in [at, end) lack one at `position`, or have a null stream there.
static gboolean is_default(const Tokens *tokens, int at, int end, int position) {
  if (end == TOKEN_NONE) return FALSE;
  if (position == NO_STREAM) return TRUE;
  for (int i = 0; i < position; i++) at = tokens_next_comma(tokens, at, end, FALSE) + 1;
  return at > end ||
         (tokens_next_comma(tokens, at, end, FALSE) == at + 1 &&
          tokens_in(tokens, at,
                    "0 NULL nullptr cudaStreamDefault cudaStreamLegacy cudaStreamPerThread"));
}

static gboolean works_on_default(const Tokens *tokens, int at) {
  if (tokens_is_launch(tokens, at))
    return is_default(tokens, at + 3, launch_end(tokens, at), LAUNCH_STREAM);
  if (!tokens_is(tokens, at + 1, "(") || !tokens_in(tokens, at, "cuda*")) return FALSE;
  gboolean listed = FALSE;
  for (size_t row = 0; row < G_N_ELEMENTS(kCalls); row++) {
    if (!tokens_is(tokens, at, kCalls[row].name)) continue;
    if (!is_default(tokens, at + 2, tokens_partner(tokens, at + 1), kCalls[row].stream))
      return FALSE;
    listed = TRUE;
  }
  return listed;
}

gboolean streams_is_fenced_call(const char *symbol) {
  size_t length = strlen(symbol) - (words_end("_ptsz _ptds", symbol) ? strlen("_ptsz") : 0);
  for (size_t row = 0; row < G_N_ELEMENTS(kCalls); row++)
    if (strncmp(kCalls[row].name, symbol, length) == 0 && !kCalls[row].name[length]) return TRUE;
  return FALSE;
}

Strings *streams_default_places(const Skim *skim) {
  Strings *places = strings_new();
  for (int i = 0; i < (int)skim->tokens->len; i++) {
    const Token *token = tokens_at(skim->tokens, i);
    if (works_on_default(skim->tokens, i))
      strings_printf(places, "%s:%u", token->file, token->line);
  }
  return places;
}
