#include "ops/targets/setup.h"

#include "base/pattern.h"
#include "ops/targets/python.h"
#include "ops/targets/shell.h"
#include "ops/targets/steps.h"

#define RUNNERS                                                                            \
  "os.system os.popen subprocess.run subprocess.call subprocess.check_* subprocess.Popen " \
  "subprocess.get* .spawn"
// A pattern for `extension.name = ...` and `extension.name.append(...)`.
#define CHANGES(names) "\\.(" names ")\\s*(\\+?=[^=]|\\.(append|extend|insert|remove)\\b|\\[)"

// A call of Extension. It is read last, as its lists may grow and its objects be made after it.
typedef struct {
  PyCall call;
  int line;
  gboolean unsure;
} Extension;

static void run_command(Python *python, const PyCall *call) {
  Reader *reader = python->reader;
  const PyValue *command = python_argument(call, 0, "args");
  const PyValue *folder = g_hash_table_lookup(call->named, "cwd");
  if (!command) return;
  const char *text = command->text;
  if (command->kind == PY_LIST) {
    Words *words = python_texts(python, command);
    for (guint i = 0; i < words->len; i++)
      words->pdata[i] = (char *)text_keep(reader, g_shell_quote(words->pdata[i]));
    text = list_join(reader, words, 0, " ");
  }
  shell_follow(reader, text, folder ? reader_path(reader, python->cwd, folder->text) : python->cwd,
               NULL);
}

static PyValue *call_function(Python *python, const PyCall *call) {
  Reader *reader = python->reader;
  if (words_have(RUNNERS, call->name)) run_command(python, call);
  if (!g_str_has_suffix(call->name, "Extension") || !python_argument(call, 1, "sources"))
    return NULL;
  Extension *extension = READER_NEW(reader, Extension);
  *extension = (Extension){.call = *call, .line = reader->line, .unsure = reader->unsure > 0};
  list_add(reader, python->owner, extension);
  return NULL;
}

static void add_flags(Python *python, Words *command, const char *flag, const PyValue *value) {
  Words *texts = python_texts(python, value);
  EACH (const char, text, texts)
    list_add(python->reader, command, text_printf(python->reader, "%s%s", flag, text));
}

// [("NAME", "value"), ("NAME", None)]
static void add_macros(Python *python, Words *command, const PyValue *macros) {
  Reader *reader = python->reader;
  const Words *pairs = macros && macros->kind != PY_NONE ? python_items(python, macros) : NULL;
  EACH (const PyValue, pair, pairs)
    list_add(reader, command,
             text_printf(reader, "-D%s", list_join(reader, python_texts(python, pair), 0, "=")));
}

static Words *compile_command(Python *python, const PyCall *call, gboolean cuda) {
  Words *command = list_of(python->reader, cuda ? "nvcc" : "gcc");
  add_macros(python, command, g_hash_table_lookup(call->named, "define_macros"));
  add_flags(python, command, "-U", g_hash_table_lookup(call->named, "undef_macros"));
  add_flags(python, command, "-I", python_argument(call, 2, "include_dirs"));
  const PyValue *extra = g_hash_table_lookup(call->named, "extra_compile_args");
  if (!extra || extra->kind != PY_DICT) {
    add_flags(python, command, "", extra);
    return command;
  }
  // {"nvcc": [...], "gcc": [...]}
  const Words *keys = python_items(python, extra);
  EACH (const PyValue, key, keys)
    if (words_have(cuda ? "nvcc" : "gcc g++ cxx c++", key->text))
      add_flags(python, command, "", python_entry(python, extra, key->text));
  return command;
}

static const char *name_of(const Extension *extension) {
  const PyValue *name = python_argument(&extension->call, 0, "name");
  const char *dot = name ? strrchr(name->text, '.') : NULL;
  return dot ? dot + 1 : name ? name->text : UNKNOWN;
}

static Target *draft_extension(Python *python, const Extension *extension) {
  Reader *reader = python->reader;
  const PyCall *call = &extension->call;
  reader->line = extension->line;
  Target *target = draft_new(reader, name_of(extension));
  if (g_hash_table_contains(call->named, "**") || call->positional->len > 3)
    draft_doubt(target, "the script computes some of the compiler's arguments");
  Words *commands[] = {compile_command(python, call, FALSE), compile_command(python, call, TRUE)};
  Words *files = python_texts(python, python_argument(call, 1, "sources"));
  EACH (const char, file, files)
    draft_add_file(reader, target, commands[words_end(".cu", file)], reader->start, file, FALSE);
  Words *link = list_of(reader, "g++");
  add_flags(python, link, "", g_hash_table_lookup(call->named, "extra_objects"));
  add_flags(python, link, "-L", g_hash_table_lookup(call->named, "library_dirs"));
  add_flags(python, link, "-l", g_hash_table_lookup(call->named, "libraries"));
  add_flags(python, link, "", g_hash_table_lookup(call->named, "extra_link_args"));
  draft_add_command(reader, target, link, reader->start, FALSE);
  return target;
}

void setup_read(Reader *reader) {
  const char *script = reader->script;
  const char *text = reader_load(reader, script);
  if (!text) return;
  Words *extensions = list_new(reader);
  Python python = {.reader = reader, .cwd = reader->start, .call = call_function};
  python.owner = extensions;
  python_run_file(&python, script);
  python_run_uncalled(&python);
  reader->script = script;
  if (pattern_found(CHANGES("sources|extra_objects"), text))
    reader_lose(reader, "the script changes the files of an extension while it builds");
  if (pattern_found(CHANGES("define_macros|extra_compile_args") "|\\.define_macro\\(", text))
    reader_doubt(reader, "the script changes the flags of an extension while it builds");
  gboolean compiles = reader->compiles || steps_mentions_linking(text);
  EACH (const Extension, extension, extensions) {
    // One with a plain list of no real file only makes the wheel a binary one.
    Words *files = python_texts(&python, python_argument(&extension->call, 1, "sources"));
    compiles |= !text_known(list_join(reader, files, 0, ""));
    Target *target = draft_extension(&python, extension);
    EACH (const Extension, other, extensions) {
      if (!reader_spend(reader, 1) || other == extension || !(other->unsure || extension->unsure) ||
          !g_str_equal(name_of(other), name_of(extension)))
        continue;
      target->whole = FALSE;
      draft_doubt(target, "it is one of several extensions of its name, each " UNDECIDED);
    }
    draft_finish(reader, target);
  }
  reader->compiles = compiles;
}
