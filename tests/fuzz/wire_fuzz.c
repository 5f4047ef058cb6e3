// Any line is refused or parsed, and what was parsed survives the wire; so do any bytes in a
// string.
#include <stdint.h>

#include "base/wire.h"

static void assert_round_trip(const json_t *value) {
  g_autofree char *line = wire_dump(value);
  g_assert_nonnull(line);
  g_assert_true(g_utf8_validate(line, -1, NULL));
  g_assert_null(strchr(line, '\n'));
  g_autoptr(json_t) back = wire_load(line, strlen(line));
  g_assert_true(json_equal(value, back));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(json_t) parsed = wire_load((const char *)data, size);
  if (parsed) {
    assert_round_trip(parsed);
    g_ptr_array_unref(wire_strings(parsed, "env"));
  }
  g_autofree char *bytes = g_strndup(size ? (const char *)data : "", size);
  g_autoptr(json_t) wrapped = wire_object("text", bytes, bytes, "key", NULL);
  assert_round_trip(wrapped);
  return 0;
}
