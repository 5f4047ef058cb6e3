// Lists and maps that own their strings, and lists of words in one string.
#pragma once

#include <glib.h>
#include <string.h>

typedef GPtrArray Strings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Strings, g_ptr_array_unref)

// Loops over a GPtrArray of non-NULL items, which may be NULL itself and may grow meanwhile.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH(Type, item, array)                                           \
  for (Type *item = NULL, *item##_at = NULL;                              \
       (item = strings_item(array, GPOINTER_TO_SIZE(item##_at))) != NULL; \
       item##_at = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(item##_at) + 1))
// NOLINTEND(bugprone-macro-parentheses)

// The item at `index`, or NULL past the end.
static inline void *strings_item(const GPtrArray *array, size_t index) {
  return array && index < array->len ? array->pdata[index] : NULL;
}

Strings *strings_new(void);
// The non-empty parts of `text` (which may be NULL) between any of the `separators`.
Strings *strings_split(const char *text, const char *separators);
void strings_add(Strings *list, const char *text);
void strings_add_once(Strings *list, const char *text);
void strings_add_all(Strings *list, const Strings *more);
void strings_push(Strings *list, ...) G_GNUC_NULL_TERMINATED;
void strings_printf(Strings *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean strings_has(const Strings *list, const char *text);
void strings_sort(Strings *list);
// Appends the words of a text.
void strings_add_words(Strings *list, const char *words);
// A new list of the same strings; empty for NULL.
Strings *strings_copy(const Strings *list);
gboolean strings_equal(const Strings *a, const Strings *b);
// Keeps the first `most`, and puts "and 3 more" in the place of any others.
void strings_abridge(Strings *list, guint most);
char *strings_join(const Strings *list, const char *separator);
// The list as one command line that a shell would read back.
char *strings_quote(const Strings *list);

// From string to string. A value may be NULL.
typedef GHashTable TextMap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextMap, g_hash_table_unref)

TextMap *map_new(void);
void map_put(TextMap *map, const char *key, const char *value);
// NULL where the key is absent, or `map` is NULL.
const char *map_get(const TextMap *map, const char *key);
gboolean map_has(const TextMap *map, const char *key);
// Its keys, sorted.
Strings *map_keys(const TextMap *map);
// Puts every pair of `more`.
void map_put_all(TextMap *map, const TextMap *more);

// From a name to a GPtrArray. It owns the arrays, and neither the names nor the arrays' items.
GHashTable *lists_new(void);
// The array for `name`, which starts empty.
GPtrArray *lists_at(GHashTable *lists, const char *name);

// How many bytes two texts share at their start.
size_t text_common_length(const char *a, const char *b);

// Whether `word` is in a list of words separated by spaces. A listed word that ends in * is a
// prefix.
gboolean words_have(const char *words, const char *word);
// Whether `text` ends in one of a list of suffixes separated by spaces.
gboolean words_end(const char *suffixes, const char *text);
