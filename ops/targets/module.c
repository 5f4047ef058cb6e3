#include "ops/targets/module.h"

#include "base/pattern.h"
#include "ops/targets/python.h"

static gboolean names_source(Reader *reader, const Words *texts) {
  EACH (const char, text, texts)
    if (pattern_found("\\.(cu|cc|cpp|cxx)$", text) &&
        reader_finds(reader, reader_path(reader, reader->start, text), G_FILE_TEST_IS_REGULAR))
      return TRUE;
  return FALSE;
}

static PyValue *call_function(Python *python, const PyCall *call) {
  Reader *reader = python->reader;
  if (words_have("torch.* paddle.*", call->name)) return NULL;
  Words *texts = list_new(reader);
  EACH (const PyValue, value, call->positional)
    list_extend(reader, texts, python_texts(python, value), 0);
  EACH (const char, keyword, call->keywords)
    list_extend(reader, texts, python_texts(python, g_hash_table_lookup(call->named, keyword)), 0);
  if (!pattern_found("(?i)compile|plugin|nvcc", call->name) && !names_source(reader, texts))
    return NULL;
  EACH (const char, text, texts) {
    Words *words = list_split_flags(reader, text_here(reader, text));
    EACH (const char, word, words)
      if (pattern_found("^-[Dl].", text_bare(reader, word)))
        list_add(reader, reader->plain_flags, word);
  }
  return NULL;
}

void module_read(Reader *reader) {
  // A project may have thousands of modules, and few are worth running.
  g_autofree char *text = files_read(reader->script, NULL, NULL);
  if (!text || !strstr(text, "-D") || !pattern_found("[\"' ]-D\\w", text)) return;
  Python python = {.reader = reader, .cwd = reader->start, .call = call_function};
  if (python_run_file(&python, reader->script)) python_run_uncalled(&python);
}
