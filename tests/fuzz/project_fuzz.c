// The readers of a project's files: opkiln.ini, header templates, scripts and sources' outlines.
#include <stdint.h>

#include "ops/project/ini.h"
#include "ops/project/outline.h"
#include "ops/project/scripts.h"
#include "ops/project/template.h"
#include "ops/split/lexer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *bytes = size ? (const char *)data : "";
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) entries = ini_parse("opkiln.ini", bytes, size, &error);
  g_assert_true(!entries != !error);
  EACH (const IniEntry, entry, entries) {
    Strings *items = entry->key ? ini_list("opkiln.ini", entry, NULL) : NULL;
    if (items) g_ptr_array_unref(items);
  }
  g_autofree char *text = g_strndup(bytes, size);
  g_free(template_render(text, NULL, NULL, NULL));
  g_ptr_array_unref(scripts_library_names("CMakeLists.txt", text));
  g_autoptr(GStringChunk) pool = g_string_chunk_new(1024);
  g_autoptr(Tokens) tokens = lexer_run(bytes, size, size % 4 ? "op.cc" : "op.h", pool);
  outline_free(outline_read(tokens));
  return 0;
}
