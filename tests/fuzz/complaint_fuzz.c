// Reads any text as a compiler's output, and as a symbol.
#include <stdint.h>

#include "ops/diagnose/compiler_error.h"
#include "ops/tensorflow/spelling.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
  g_autoptr(CompilerError) error = compiler_error_parse(text);
  g_autoptr(GString) key = g_string_new(NULL);
  spelling_key(text, key);
  g_free(spelling_shorten(text));
  return 0;
}
