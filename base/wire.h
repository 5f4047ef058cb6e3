// JSON whose strings are bytes. In memory a string holds any bytes but NUL. As text, each byte that
// is not part of valid UTF-8 travels as the private-use code point U+10FF00 + byte.
#pragma once

#include <jansson.h>

#include "base/text.h"

#define WIRE_PROTOCOL 1
#define WIRE_MAX_REQUEST (4 << 20)
// The fix for a request that breaks the protocol.
#define BAD_REQUEST_FIX "Send a request as docs/protocol.md describes it."

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

// One line of JSON with sorted keys and no newline.
char *wire_dump(const json_t *value);
// The object in `text`, or NULL.
json_t *wire_load(const char *text, size_t size);

// An object from pairs of key and string, ended by a NULL key. A NULL string becomes null.
json_t *wire_object(const char *key, ...) G_GNUC_NULL_TERMINATED;
// Sets a string member; NULL becomes null.
void wire_put(json_t *object, const char *key, const char *text);
// Appends a string to an array.
void wire_append(json_t *array, const char *text);
// An array of the strings in `list`.
json_t *wire_list(const Strings *list);
// An object of the pairs in `map`.
json_t *wire_map(const TextMap *map);
// The members of an object; one that is no string has the value NULL.
TextMap *wire_to_map(const json_t *object);

// A string member, or NULL where it is absent or of another type.
const char *wire_text(const json_t *object, const char *key);
// An integer member, or 0.
gint64 wire_number(const json_t *object, const char *key);
// Whether a member is true.
gboolean wire_flag(const json_t *object, const char *key);
// The strings of an array member; empty where it is absent.
Strings *wire_strings(const json_t *object, const char *key);
// Whether an array holds this string.
gboolean wire_contains(const json_t *array, const char *text);
