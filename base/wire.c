#include "base/wire.h"

#include <stdlib.h>

#define ESCAPE_BASE 0x10FF00U

static gboolean is_escape(gunichar c) { return c >= ESCAPE_BASE + 0x80 && c <= ESCAPE_BASE + 0xFF; }

static char *escape_bytes(const char *bytes) {
  GString *text = g_string_new(NULL);
  while (*bytes) {
    gunichar c = g_utf8_get_char_validated(bytes, -1);
    if (c >= (gunichar)-2 || is_escape(c)) {
      g_string_append_unichar(text, ESCAPE_BASE + (guchar)*bytes++);
    } else {
      g_string_append_unichar(text, c);
      bytes = g_utf8_next_char(bytes);
    }
  }
  return g_string_free(text, FALSE);
}

static char *restore_bytes(const char *text) {
  GString *bytes = g_string_new(NULL);
  for (; *text; text = g_utf8_next_char(text)) {
    gunichar c = g_utf8_get_char(text);
    if (is_escape(c))
      g_string_append_c(bytes, (char)(c - ESCAPE_BASE));
    else
      g_string_append_unichar(bytes, c);
  }
  return g_string_free(bytes, FALSE);
}

static json_t *map_strings(json_t *value, char *(*map)(const char *)) {
  json_t *member;
  if (json_is_string(value)) {
    g_autofree char *mapped = map(json_string_value(value));
    return json_string_nocheck(mapped);
  }
  if (json_is_array(value)) {
    json_t *array = json_array();
    size_t i;
    json_array_foreach (value, i, member) json_array_append_new(array, map_strings(member, map));
    return array;
  }
  if (json_is_object(value)) {
    json_t *object = json_object();
    const char *key;
    json_object_foreach (value, key, member) {
      g_autofree char *mapped = map(key);
      json_object_set_new_nocheck(object, mapped, map_strings(member, map));
    }
    return object;
  }
  return json_copy(value);
}

// Every escape starts with this byte in UTF-8, and with this surrogate in \u notation.
static gboolean may_hold_escapes(const char *text, size_t size) {
  return memchr(text, 0xF4, size) || memmem(text, size, "\\ud", 3) || memmem(text, size, "\\uD", 3);
}

// Jansson refuses to dump a value that is not UTF-8, but cuts such a key short without a word.
static gboolean keys_are_utf8(json_t *value) {
  const char *key;
  json_t *member;
  size_t i;
  json_object_foreach (value, key, member)
    if (!g_utf8_validate(key, -1, NULL) || !keys_are_utf8(member)) return FALSE;
  json_array_foreach (value, i, member)
    if (!keys_are_utf8(member)) return FALSE;
  return TRUE;
}

char *wire_dump(const json_t *value) {
  const size_t flags = JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY;
  char *text = keys_are_utf8((json_t *)value) ? json_dumps(value, flags) : NULL;
  if (text && !may_hold_escapes(text, strlen(text))) return text;
  free(text);
  g_autoptr(json_t) escaped = map_strings((json_t *)value, escape_bytes);
  return json_dumps(escaped, flags);
}

json_t *wire_load(const char *text, size_t size) {
  g_autoptr(json_t) value = json_loadb(text, size, 0, NULL);
  if (!json_is_object(value)) return NULL;
  return may_hold_escapes(text, size) ? map_strings(value, restore_bytes) : json_incref(value);
}

json_t *wire_object(const char *key, ...) {
  json_t *object = json_object();
  va_list arguments;
  va_start(arguments, key);
  for (; key; key = va_arg(arguments, const char *))
    wire_put(object, key, va_arg(arguments, const char *));
  va_end(arguments);
  return object;
}

void wire_put(json_t *object, const char *key, const char *text) {
  json_object_set_new_nocheck(object, key, text ? json_string_nocheck(text) : json_null());
}

void wire_append(json_t *array, const char *text) {
  json_array_append_new(array, json_string_nocheck(text));
}

json_t *wire_list(const Strings *list) {
  json_t *array = json_array();
  EACH (const char, text, list) wire_append(array, text);
  return array;
}

json_t *wire_map(const TextMap *map) {
  json_t *object = json_object();
  g_autoptr(Strings) keys = map_keys(map);
  EACH (const char, key, keys) wire_put(object, key, map_get(map, key));
  return object;
}

TextMap *wire_to_map(const json_t *object) {
  TextMap *map = map_new();
  const char *key;
  json_t *value;
  json_object_foreach ((json_t *)object, key, value) map_put(map, key, json_string_value(value));
  return map;
}

const char *wire_text(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

gint64 wire_number(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

gboolean wire_flag(const json_t *object, const char *key) {
  return json_is_true(json_object_get(object, key));
}

Strings *wire_strings(const json_t *object, const char *key) {
  Strings *list = strings_new();
  size_t i;
  json_t *item;
  json_array_foreach (json_object_get(object, key), i, item) {
    if (json_is_string(item)) strings_add(list, json_string_value(item));
  }
  return list;
}

gboolean wire_contains(const json_t *array, const char *text) {
  for (size_t i = 0; i < json_array_size(array); i++)
    if (g_strcmp0(json_string_value(json_array_get(array, i)), text) == 0) return TRUE;
  return FALSE;
}
