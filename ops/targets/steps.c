#include "ops/targets/steps.h"

#include <fnmatch.h>

#include "base/pattern.h"

// "nvcc", "g++" or "gcc" for a program that is that kind of compiler, else NULL.
static const char *compiler_by_name(const char *program) {
  const char *name = path_name(program);
  if (g_str_equal(name + (*name == *PERHAPS), "nvcc")) return "nvcc";
  if (pattern_found("(^|[-\\x03])(g|c|clang|mpic)\\+\\+(-?[0-9.\\x01]+)?$|^mpicxx$", name))
    return "g++";
  return pattern_found("(^|[-\\x03])(gcc|cc|clang)(-?[0-9.\\x01]+)?$", name) ? "gcc" : NULL;
}

static Step *maker_of(Reader *reader, const char *cwd, const char *file) {
  const char *path = reader_path(reader, cwd, file);
  return path ? g_hash_table_lookup(reader->made, path) : NULL;
}

// Whether only running the build would tell if this command or the earlier one makes a file.
static gboolean is_rival(const Reader *reader, const Step *earlier) {
  return earlier && earlier->goal == reader->goal && (reader->unsure || earlier->unsure);
}

static Step *record(Reader *reader, const char *output, Words *words, const char *cwd,
                    const char *only) {
  Step *step = READER_NEW(reader, Step);
  *step = (Step){.words = words, .cwd = cwd, .only = only, .goal = reader->goal};
  step->unsure = reader->unsure > 0;
  const Step *earlier = maker_of(reader, cwd, output);
  if (is_rival(reader, earlier)) {
    step->words = list_either(reader, earlier->words, words);
    if (step->words->len) step->words->pdata[0] = words->pdata[0];
  }
  const char *path = reader_path(reader, cwd, output);
  if (path) g_hash_table_insert(reader->made, (char *)path, step);
  return step;
}

static Target *draft(Reader *reader, const char *output, const Words *words, const char *cwd) {
  Target *target = draft_new(reader, output);
  draft_add_command(reader, target, words, cwd, FALSE);
  return draft_finish(reader, target) ? target : NULL;
}

static void discard(Reader *reader, Target **target) {
  if (*target && g_ptr_array_remove(reader->targets, *target)) draft_free(*target);
  *target = NULL;
}

static gboolean has_cuda(const Target *target) {
  const GPtrArray *lists[] = {target->spec->sources, target->linked};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    EACH (const SourceSpec, source, lists[i])
      if (source->cuda || words_end(CUDA_SUFFIXES, source->path)) return TRUE;
  return FALSE;
}

// A file that is linked twice is the later command's, unless the two are alternatives. Of those,
// the one for the right device counts, then that of the default goal.
static void take_link(Reader *reader, const char *output, Words *words, const char *cwd) {
  Step *earlier = maker_of(reader, cwd, output);
  Target *old = earlier ? earlier->target : NULL;
  Target *target = draft(reader, output, words, cwd);
  gboolean rival = is_rival(reader, earlier);
  gboolean other_goal = earlier && earlier->goal != reader->goal;
  gboolean by_device = old && target && (rival || other_goal) && has_cuda(old) != has_cuda(target);
  if (by_device ? has_cuda(old) == reader->gpu : old && other_goal) {
    if (!by_device && earlier->goal && target && !draft_alike(old, target)) {
      old->whole = FALSE;
      draft_doubt(old, "several goals make it, in different ways");
    }
    return discard(reader, &target);
  }
  Step *step = record(reader, output, words, cwd, NULL);
  if (by_device) {
    step->words = words;
  } else if (rival) {
    discard(reader, &target);
    target = draft(reader, output, step->words, cwd);
  }
  if (earlier) discard(reader, &earlier->target);
  step->shared = TRUE;
  step->target = target;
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

static gboolean take_compiler(Reader *reader, Words *words, const char *cwd) {
  g_autoptr(CompilerCall) call = draft_parse(reader, words);
  if (!call || call->sources->len + call->inputs->len == 0) return FALSE;
  const char *output = call->output ? text_printf(reader, "%s", call->output) : NULL;
  // -r and nvcc's -lib gather objects, as an archive does.
  gboolean gathers = call->mode == CALL_OTHER && output && words_end(".o .a", output);
  gboolean shared = call->mode == CALL_SHARED ||
                    (call->mode == CALL_PROGRAM && output && words_end(".so", output));
  if (!shared && !gathers && call->mode != CALL_COMPILE && call->mode != CALL_DEVICE_LINK)
    return call->mode == CALL_PROGRAM;
  reader->compiles = TRUE;
  take_plain_flags(reader, call, words);
  if (shared) {
    take_link(reader, output ? output : UNKNOWN, words, cwd);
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
  return TRUE;
}

// ar rcs libx.a a.o b.o
static void take_archive(Reader *reader, const Words *words, const char *cwd) {
  guint at = 1;
  while (at < words->len && !words_end(".a", words->pdata[at])) at++;
  Words *members = list_of(reader, "ar");
  const Step *earlier = maker_of(reader, cwd, list_at(words, at));
  if (earlier && earlier->goal == reader->goal) list_extend(reader, members, earlier->words, 1);
  list_extend(reader, members, words, at + 1);
  if (at < words->len) record(reader, words->pdata[at], members, cwd, NULL);
}

// mv a.o build/: the same Step makes the copy.
static void take_copy(Reader *reader, const Words *words, const char *cwd) {
  const char *to = list_at(words, words->len - 1);
  gboolean moves = g_str_equal(path_name(words->pdata[0]), "mv");
  steps_edit(reader, cwd, to);
  for (guint at = 1; at + 1 < words->len; at++) {
    const char *from = words->pdata[at];
    Step *step = maker_of(reader, cwd, from);
    if (!step) continue;
    const char *copy =
        words_end(".o .a .so", to) ? to : text_printf(reader, "%s/%s", to, path_name(from));
    const char *path = reader_path(reader, cwd, copy);
    if (moves) g_hash_table_remove(reader->made, reader_path(reader, cwd, from));
    if (path) g_hash_table_insert(reader->made, (char *)path, step);
    if (moves && step->target) draft_name(reader, step->target, copy);
  }
}

static void take_removal(Reader *reader, const Words *words, const char *cwd) {
  EACH (const char, file, words) {
    Step *step = maker_of(reader, cwd, file);
    if (!step || step->shared) continue;
    if (reader->unsure)
      step->unsure = TRUE;
    else
      g_hash_table_remove(reader->made, reader_path(reader, cwd, file));
  }
}

// sed -i s/a/b/ x.cu
static void take_editor(Reader *reader, const Words *words, const char *cwd) {
  gboolean in_place = FALSE;
  EACH (const char, word, words) in_place |= words_have("-i* --in-place* -pi*", word);
  EACH (const char, word, in_place ? words : NULL)
    if (reader_exists(reader, cwd, word, G_FILE_TEST_IS_REGULAR)) steps_edit(reader, cwd, word);
}

static const struct {
  const char *names;
  void (*take)(Reader *reader, const Words *words, const char *cwd);
} kPrograms[] = {
    {"ar", take_archive},
    {"mv cp ln", take_copy},
    {"rm", take_removal},
    {"sed perl", take_editor},
};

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

gboolean steps_take(Reader *reader, const Words *words, const char *cwd) {
  guint at = 0;
  while (words_have("ccache sudo time env exec command nice nohup", list_at(words, at)) ||
         (at && strchr(list_at(words, at), '=')))
    at++;
  if (at >= words->len || !reader_spend(reader, 10)) return FALSE;
  const char *program = words->pdata[at];
  Words *command = list_from(reader, words, at);
  for (size_t i = 0; i < G_N_ELEMENTS(kPrograms) && command->len; i++) {
    if (!words_have(kPrograms[i].names, path_name(program))) continue;
    kPrograms[i].take(reader, command, cwd);
    return TRUE;
  }
  const char *compiler = compiler_by_name(program);
  if (!compiler && !text_known(path_name(program))) compiler = compiler_by_flags(words);
  if (!compiler || !command->len) return FALSE;
  command->pdata[0] = (char *)compiler;
  return take_compiler(reader, command, cwd);
}

void steps_edit(Reader *reader, const char *cwd, const char *file) {
  const char *path = reader_path(reader, cwd, file);
  if (path && path_within(reader->root, path) && words_end(SOURCE_SUFFIXES " .h .hpp .cuh", path))
    reader_doubt(reader, text_printf(reader, "the script writes to %s", path_name(path)));
}

Words *steps_glob(Reader *reader, const char *cwd, const char *pattern) {
  Words *found = reader_glob(reader, cwd, pattern);
  const char *full = reader_path(reader, cwd, text_replace(reader, pattern, "**/", ""));
  Words *paths = full ? table_keys(reader, reader->made) : NULL;
  EACH (const char, path, paths) {
    if (fnmatch(full, path, strstr(pattern, "**/") ? 0 : FNM_PATHNAME) != 0) continue;
    const Step *step = g_hash_table_lookup(reader->made, path);
    const char *way = *pattern == '/' ? path : text_keep(reader, path_relative(cwd, path));
    const char *value =
        text_printf(reader, "%s%s", step->unsure ? PERHAPS : "", text_of_path(reader, way));
    if (!reader_finds(reader, path, G_FILE_TEST_EXISTS)) list_add(reader, found, value);
  }
  return found;
}

gboolean steps_mentions_linking(const char *text) {
  return pattern_found("^[^#\\n]*[ =\"']-?-shared\\b", text);
}
