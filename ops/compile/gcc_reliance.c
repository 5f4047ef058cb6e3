#include "ops/compile/gcc_reliance.h"

#define RANDOM_CALLS "rand rand_r random drand48 lrand48 mrand48"
#define ACCESSORS "begin end cbegin cend data size"
// Longer lists are not read, which keeps the time linear however deep they nest.
#define MAX_LIST_TOKENS 512
#define NO_CALLS                                                                               \
  "for if while switch return sizeof alignof decltype bool char short int* long float double " \
  "signed unsigned uint* size_t static_cast reinterpret_cast const_cast"

// A name in capitals is a macro, or a type such as T.
static gboolean opens_call(const Tokens *tokens, int open) {
  if (!tokens_is(tokens, open, "(")) return FALSE;
  int name = tokens_before_arguments(tokens, open - 1);
  if (!tokens_is_name(tokens, name)) return tokens_in(tokens, open - 1, "> ) ]");  // k<<<1, 1>>>(
  return !tokens_in(tokens, name, NO_CALLS) && !tokens_is_capitals(tokens, name);
}

// What the arguments so far hold.
typedef struct {
  GHashTable *calls;    // the text of each that has a call
  GHashTable *names;    // all of their names
  GHashTable *stepped;  // those next to ++ or --, and the random functions
} Earlier;

static gboolean is_stepped(const Tokens *tokens, int at) {
  return tokens_in(tokens, at - 1, "++ --") || tokens_in(tokens, at + 1, "++ --") ||
         tokens_in(tokens, at, RANDOM_CALLS);
}

// Adds the argument [from, to), unless it clashes with an earlier one.
static gboolean clashes(const Earlier *earlier, const Tokens *tokens, int from, int to) {
  gboolean calls = FALSE;
  for (int i = from; i < to; i++) {
    calls |= opens_call(tokens, i) && !tokens_in(tokens, i - 1, ACCESSORS);
    if (tokens_is_name(tokens, i) &&
        g_hash_table_contains(is_stepped(tokens, i) ? earlier->names : earlier->stepped,
                              tokens_at(tokens, i)->text))
      return TRUE;
  }
  for (int i = from; i < to; i++) {
    if (!tokens_is_name(tokens, i)) continue;
    g_hash_table_add(earlier->names, (char *)tokens_at(tokens, i)->text);
    if (is_stepped(tokens, i))
      g_hash_table_add(earlier->stepped, (char *)tokens_at(tokens, i)->text);
  }
  if (!calls) return FALSE;
  GString *text = g_string_new(NULL);
  for (int i = from; i < to; i++) g_string_append(text, tokens_at(tokens, i)->text);
  return !g_hash_table_add(earlier->calls, g_string_free(text, FALSE));
}

static gboolean has_clash(const Tokens *tokens, int open, int close) {
  if (close - open > MAX_LIST_TOKENS || tokens_next_comma(tokens, open + 1, close, TRUE) == close)
    return FALSE;
  g_autoptr(GHashTable) calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) stepped = g_hash_table_new(g_str_hash, g_str_equal);
  Earlier earlier = {.calls = calls, .names = names, .stepped = stepped};
  for (int from = open + 1, to; from < close; from = to + 1) {
    to = tokens_next_comma(tokens, from, close, TRUE);
    if (clashes(&earlier, tokens, from, to)) return TRUE;
  }
  return FALSE;
}

// #pragma GCC target("fma"),   __attribute__((optimize("fast-math"))),   [[gnu::optimize("O3")]]
static gboolean sets_options(const Tokens *tokens, int at) {
  // Only clang++ obeys these.
  if (tokens_is(tokens, at, "pragma"))
    return tokens_in(tokens, at + 1, "STDC float_control ms_struct options align") ||
           (tokens_is(tokens, at + 1, "clang") && !tokens_is(tokens, at + 2, "diagnostic"));
  if (tokens_is(tokens, at, "GCC")) return tokens_in(tokens, at + 1, "optimize target");
  return tokens_in(tokens, at, "optimize __optimize__") && tokens_in(tokens, at - 1, "( , ::") &&
         tokens_at(tokens, at + 2)->kind == TOKEN_LITERAL;
}

gboolean gcc_reliance_found(const Tokens *tokens) {
  g_autoptr(GArray) opened = g_array_new(FALSE, FALSE, sizeof(int));
  int launch = TOKEN_NONE;  // the last `<` of a `<<<` that is still open
  for (int i = 0; i < (int)tokens->len; i++) {
    if (tokens_at(tokens, i)->flags & TOKEN_FOREIGN) continue;
    if (tokens_is_launch(tokens, i)) launch = i + 2;
    if (launch != TOKEN_NONE && tokens_are_operator(tokens, i, ">>>")) {
      if (has_clash(tokens, launch, i)) return TRUE;
      launch = TOKEN_NONE;
    }
    if (sets_options(tokens, i) || tokens_in(tokens, i, "__int128* __uint128_t")) return TRUE;
    if (tokens_is(tokens, i, "(")) g_array_append_val(opened, i);
    if (!tokens_is(tokens, i, ")") || !opened->len) continue;
    int open = g_array_index(opened, int, opened->len - 1);
    if (opens_call(tokens, open) && has_clash(tokens, open, i)) return TRUE;
    g_array_set_size(opened, opened->len - 1);
  }
  return FALSE;
}
