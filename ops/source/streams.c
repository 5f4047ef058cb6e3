#include "ops/source/streams.h"

#include "ops/source/stub.h"

#define LAUNCH_STREAM 3

// The position of the stream among the arguments. Each call's synchronous form stops short of it.
static const struct {
  const char *calls;
  int stream;
} kCalls[] = {
    {"cudaStreamWaitEvent cudaLaunchHostFunc", 0},
    {"cudaEventRecord cudaMemcpy3D cudaMemcpy3DAsync cudaFreeAsync", 1},
    {"cudaMallocAsync", 2},
    {"cudaMemset cudaMemsetAsync cudaMemset3D cudaMemset3DAsync", 3},
    {"cudaMemcpy cudaMemcpyAsync", 4},
    {"cudaLaunchKernel cudaLaunchCooperativeKernel cudaMemcpyPeer cudaMemcpyPeerAsync "
     "cudaMemcpyToSymbol* cudaMemcpyFromSymbol* cudaMemset2D*",
     5},
    {"cudaMemcpyToArray*", 6},
    {"cudaMemcpy2D cudaMemcpy2DAsync", 7},
    {"cudaMemcpy2DToArray* cudaMemcpy2DFromArray*", 8},
};

// Whether the arguments in [at, end) lack one at `position`, or have a null stream there.
static gboolean is_default(const Tokens *tokens, int at, int end, int position) {
  if (end == TOKEN_NONE) return FALSE;
  for (int i = 0; i < position; i++) at = tokens_next_comma(tokens, at, end, FALSE) + 1;
  return at > end ||
         (tokens_next_comma(tokens, at, end, FALSE) == at + 1 &&
          tokens_in(tokens, at,
                    "0 NULL nullptr cudaStreamDefault cudaStreamLegacy cudaStreamPerThread"));
}

static gboolean works_on_default(const Tokens *tokens, int at) {
  if (tokens_is_launch(tokens, at))
    return is_default(tokens, at + 3, stub_launch_end(tokens, at), LAUNCH_STREAM);
  if (!tokens_is(tokens, at + 1, "(") || !tokens_in(tokens, at, "cuda*")) return FALSE;
  for (size_t row = 0; row < G_N_ELEMENTS(kCalls); row++) {
    if (tokens_in(tokens, at, kCalls[row].calls))
      return is_default(tokens, at + 2, tokens_partner(tokens, at + 1), kCalls[row].stream);
  }
  return FALSE;
}

Strings *streams_default_places(const Unit *unit) {
  Strings *places = strings_new();
  for (int i = 0; i < (int)unit->tokens->len; i++) {
    const Token *token = tokens_at(unit->tokens, i);
    if (works_on_default(unit->tokens, i))
      strings_printf(places, "%s:%u", token->file, token->line);
  }
  return places;
}
