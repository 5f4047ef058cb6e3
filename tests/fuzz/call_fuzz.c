// The compiler shims' flag parser, on one argument a line; and the reader of deferred objects.
#include <stdint.h>

#include "ops/shim/deferred.h"
#include "ops/targets/call.h"

static void check_call(const Strings *arguments) {
  g_autoptr(CompilerCall) call = call_parse(arguments);
  EACH (const char, source, call->cuda_sources) g_assert_true(strings_has(call->sources, source));
  EACH (const char, flag, call->device_flags) g_assert_true(g_str_has_prefix(flag, "--"));
  // Only flags from the table may reach the host compiler, and never the script's ABI.
  EACH (const char, flag, call->host_flags) g_assert_true(words_have("-f* -m*", flag));
  EACH (const char, definition, call->defines)
    g_assert_false(g_str_has_prefix(definition, "_GLIBCXX_USE_CXX11_ABI="));
}

static void check_round_trip(const Strings *arguments, const char *text) {
  g_autoptr(DeferredObject) written = deferred_new();
  written->spec = spec_named("");
  strings_add_all(written->argv, arguments);
  written->cwd = g_strdup(text);
  g_autofree char *object = deferred_text(written);
  g_assert_true(g_str_has_prefix(strstr(object, "*/"), "*/\nASSERT("));
  g_autoptr(DeferredObject) read = deferred_parse(object, strlen(object));
  g_assert_cmpstr(read->cwd, ==, text);
  g_assert_true(strings_equal(read->argv, arguments));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  deferred_free(deferred_parse((const char *)data, size));
  g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
  g_autoptr(Strings) arguments = strings_split(text, "\n");
  check_call(arguments);
  g_ptr_array_insert(arguments, 0, g_strdup("nvcc"));
  check_call(arguments);
  check_round_trip(arguments, text);
  return 0;
}
