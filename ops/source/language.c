#include "ops/source/language.h"

#include "base/files.h"

static gboolean is_cxx_header(const Framework *framework, const char *name) {
  if (words_have(framework->headers, name)) return !words_have(framework->c_headers, name);
  return !strchr(path_name(name), '.') || words_end(".hpp .hh .hxx", name);  // <vector>
}

static gboolean starts_cxx(const Tokens *tokens, int at) {
  if (tokens_is(tokens, at, "extern")) return tokens_in(tokens, at + 1, "\"C\" \"C++\"");
  if (tokens_is(tokens, at, "using")) return tokens_is(tokens, at + 1, "namespace");
  if (tokens_is(tokens, at, "template"))
    return tokens_is(tokens, at + 1, "<") && tokens_in(tokens, at + 2, "typename class");
  return tokens_is(tokens, at, "namespace") && tokens_is_name(tokens, at + 1) &&
         tokens_is(tokens, at + 2, "{");
}

// What stands under an #if that the skim cannot decide may be meant for C++ compilers alone.
gboolean language_needs_cxx(const Skim *skim, const Framework *framework) {
  const Tokens *tokens = skim->tokens;
  for (int at = 0; at < (int)tokens->len; at++) {
    const Token *token = tokens_at(tokens, at);
    if (token->doubt) continue;
    if (!(token->flags & TOKEN_DIRECTIVE) && starts_cxx(tokens, at)) return TRUE;
    if (!(token->flags & TOKEN_HASH) || !tokens_is(tokens, at + 1, "include")) continue;
    const char *spelled = tokens_at(tokens, at + 2)->text;
    g_autofree char *name =
        *spelled == '<' ? g_strndup(spelled + 1, strcspn(spelled + 1, ">")) : NULL;
    if (name && *name && is_cxx_header(framework, name)) return TRUE;
  }
  return FALSE;
}

static char *keep_header(const Framework *framework G_GNUC_UNUSED, Snapshot *snapshot G_GNUC_UNUSED,
                         const char *name G_GNUC_UNUSED, const char **reason G_GNUC_UNUSED) {
  return NULL;
}

static Tokens *keep_tokens(Skim *skim G_GNUC_UNUSED, const Tokens *text,
                           const Strings *features G_GNUC_UNUSED) {
  return g_array_copy((Tokens *)text);
}

void language_drop_bridges(Framework *framework) {
  framework->bridge_header = keep_header;
  framework->bridge_tokens = keep_tokens;
}
