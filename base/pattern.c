#include "base/pattern.h"

#define MAX_GROUPS 6

static GRegex *compiled(const char *pattern) {
  static GMutex lock;
  static GHashTable *known;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  if (!known) known = g_hash_table_new(g_str_hash, g_str_equal);
  GRegex *regex = g_hash_table_lookup(known, pattern);
  if (!regex) {
    regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_assert(regex);
    g_hash_table_insert(known, g_strdup(pattern), regex);
  }
  return regex;
}

char **pattern_match(const char *pattern, const char *text) {
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(compiled(pattern), text, 0, &match)) return NULL;
  char **groups = g_new0(char *, MAX_GROUPS + 1);
  for (int i = 0; i < MAX_GROUPS; i++)
    groups[i] =
        i < g_match_info_get_match_count(match) ? g_match_info_fetch(match, i) : g_strdup("");
  return groups;
}

gboolean pattern_found(const char *pattern, const char *text) {
  return g_regex_match(compiled(pattern), text, 0, NULL);
}

char *pattern_replace(const char *pattern, const char *text, const char *replacement) {
  char *replaced = g_regex_replace(compiled(pattern), text, -1, 0, replacement, 0, NULL);
  return replaced ? replaced : g_strdup(text);
}
