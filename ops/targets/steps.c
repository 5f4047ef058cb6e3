#include "ops/targets/steps.h"

#include "base/pattern.h"

const char *steps_compiler(const char *program) {
  const char *name = path_name(program);
  if (g_str_equal(name + (*name == *PERHAPS), "nvcc")) return "nvcc";
  if (pattern_found("(^|[-\\x03])(g|c|clang|mpic)\\+\\+(-?[0-9.\\x01]+)?$|^mpicxx$", name))
    return "g++";
  return pattern_found("(^|[-\\x03])(gcc|cc|clang)(-?[0-9.\\x01]+)?$", name) ? "gcc" : NULL;
}

static Step *record(Reader *reader, const char *output, Words *words, const char *cwd,
                    const char *only) {
  Step *step = READER_NEW(reader, Step);
  *step = (Step){.words = words, .cwd = cwd, .only = only};
  const char *path = reader_path(reader, cwd, output);
  if (!path) return step;
  // Under an undecided condition, either this command or the earlier one makes the file.
  Step *earlier = reader->unsure ? g_hash_table_lookup(reader->made, path) : NULL;
  if (earlier) {
    step->words = list_either(reader, earlier->words, words);
    if (step->words->len) step->words->pdata[0] = words->pdata[0];
    if (earlier->target && g_ptr_array_remove(reader->targets, earlier->target))
      draft_free(g_steal_pointer(&earlier->target));
  }
  g_hash_table_insert(reader->made, (char *)path, step);
  return step;
}

static void take_plain_flags(Reader *reader, const CompilerCall *call, const Words *words) {
  gboolean sure = !reader->unsure;
  EACH (const char, word, words) sure &= !strstr(word, PERHAPS);
  const char *mark = sure ? "" : PERHAPS;
  EACH (const char, define, call->defines)
    list_add(reader, reader->plain_flags, text_printf(reader, "%s-D%s", mark, define));
  EACH (const char, name, call->libraries)
    list_add(reader, reader->plain_flags, text_printf(reader, "%s-l%s", mark, name));
}

static void take_compiler(Reader *reader, Words *words, const char *cwd) {
  g_autoptr(CompilerCall) call = draft_parse(reader, words);
  if (!call || call->sources->len + call->inputs->len == 0) return;
  const char *output = call->output ? text_printf(reader, "%s", call->output) : NULL;
  // -r and nvcc's -lib gather objects, as an archive does.
  gboolean gathers = call->mode == CALL_OTHER && output && words_end(".o .a", output);
  gboolean shared = call->mode == CALL_SHARED ||
                    (call->mode == CALL_PROGRAM && output && words_end(".so", output));
  if (!shared && !gathers && call->mode != CALL_COMPILE && call->mode != CALL_DEVICE_LINK) return;
  reader->compiles = TRUE;
  take_plain_flags(reader, call, words);
  if (shared) {
    Step *step = record(reader, output ? output : UNKNOWN, words, cwd, NULL);
    step->shared = TRUE;
    Target *target = draft_new(reader, output ? output : UNKNOWN);
    draft_add_command(reader, target, step->words, cwd, FALSE);
    if (draft_finish(reader, target)) step->target = target;
  } else if (call->mode == CALL_COMPILE) {
    EACH (const char, file, call->sources) {
      const char *name = path_name(file);
      const char *dot = strrchr(name, '.');
      int stem = dot ? (int)(dot - name) : (int)strlen(name);
      record(reader, output ? output : text_printf(reader, "%.*s.o", stem, name), words, cwd,
             text_printf(reader, "%s", file));
    }
  } else if (output) {
    record(reader, output, words, cwd, NULL);
  }
}

// `ar rcs libx.a a.o b.o`
static void take_archive(Reader *reader, const Words *words, guint at, const char *cwd) {
  while (at < words->len && !words_end(".a", words->pdata[at])) at++;
  Words *members = list_of(reader, "ar");
  const char *path = reader_path(reader, cwd, list_at(words, at));
  const Step *earlier = path ? g_hash_table_lookup(reader->made, path) : NULL;
  if (earlier) list_extend(reader, members, earlier->words, 1);
  list_extend(reader, members, words, at + 1);
  if (at < words->len) record(reader, words->pdata[at], members, cwd, NULL);
}

// `mv a.o build/`: the same Step makes the copy.
static void take_copy(Reader *reader, const Words *words, guint at, const char *cwd) {
  const char *to = list_at(words, words->len - 1);
  for (; at + 1 < words->len; at++) {
    const char *from = reader_path(reader, cwd, words->pdata[at]);
    Step *step = from ? g_hash_table_lookup(reader->made, from) : NULL;
    if (!step) continue;
    const char *name = text_of_path(reader, path_name(from));
    const char *copy = words_end(".o .a .so", to) ? to : text_printf(reader, "%s/%s", to, name);
    const char *path = reader_path(reader, cwd, copy);
    if (path) g_hash_table_insert(reader->made, (char *)path, step);
  }
}

// The compiler that a command's flags call for, where a script computes the program's name.
static const char *compiler_by_flags(const Words *words) {
  gboolean compiles = FALSE;
  EACH (const char, word, words) {
    if (words_have("-Xcompiler -gencode* -arch* --compiler-options* --expt-* cu", word))
      return "nvcc";
    compiles |= words_have("-shared -fPIC", word);
  }
  EACH (const char, word, words)
    if (words_end(".cu", word) && strings_has(words, "-c")) return "nvcc";
  return compiles ? "g++" : NULL;
}

void steps_take(Reader *reader, const Words *words, const char *cwd) {
  guint at = 0;
  while (words_have("ccache sudo time env exec command nice", list_at(words, at))) at++;
  if (at >= words->len || !reader_spend(reader, 10)) return;
  const char *program = words->pdata[at];
  if (words_have("ar", path_name(program))) return take_archive(reader, words, at + 1, cwd);
  if (words_have("mv cp ln", program)) return take_copy(reader, words, at + 1, cwd);
  const char *compiler = steps_compiler(program);
  if (!compiler && !text_known(path_name(program))) compiler = compiler_by_flags(words);
  if (!compiler) return;
  Words *command = list_of(reader, compiler);
  list_extend(reader, command, words, at + 1);
  take_compiler(reader, command, cwd);
}
