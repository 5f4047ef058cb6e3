#include "ops/shim/listing.h"

#include "base/files.h"

static void append_make_word(GString *text, const char *word) {
  for (; *word; word++)
    g_string_append_printf(text, "%s%c",
                           strchr(" #", *word) ? "\\"
                           : *word == '$'      ? "$"
                                               : "",
                           *word);
}

void listing_depends(GString *text, const Skim *skim, const char *root, const char *target) {
  g_string_append_printf(text, "%s :", target);
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = -1; i < (int)skim->tokens->len; i++) {
    const char *name = i < 0 ? skim->file->name : tokens_at(skim->tokens, i)->file;
    if (!g_hash_table_add(names, (char *)name)) continue;
    g_autofree char *path = path_absolute(root, name);
    g_string_append(text, " \\\n    ");
    append_make_word(text, path);
  }
  g_string_append_c(text, '\n');
}

void listing_tokens(GString *text, const Skim *skim, const Strings *defines) {
  EACH (const char, definition, defines) g_string_append_printf(text, "// -D%s\n", definition);
  for (int i = 0; i < (int)skim->tokens->len; i++) {
    const Token *token = tokens_at(skim->tokens, i);
    const Token *last = tokens_at(skim->tokens, i - 1);
    gboolean breaks = (token->flags & TOKEN_DIRECTIVE)
                          ? token->flags & TOKEN_HASH
                          : token->line != last->line || (last->flags & TOKEN_DIRECTIVE);
    if (i && (breaks || (token->flags & TOKEN_SPACED)))
      g_string_append_c(text, breaks ? '\n' : ' ');
    g_string_append(text, token->text);
  }
  g_string_append_c(text, '\n');
}
