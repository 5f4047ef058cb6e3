#include "ops/targets/draft.h"

#include "base/bounds.h"
#include "base/pattern.h"

#define HEADER_SUFFIXES ".h .hh .hpp .hxx .cuh .inc .inl .tcc .ipp .def .txt .md .py .in .lds"
#define PROTO_SUFFIXES PROTO_SUFFIX " .pb.cc .pb.o .pb.cc.o"
#define MAX_WORDS 5000

void draft_name(Reader *reader, Target *target, const char *file) {
  const char *name = text_shown(reader, path_name(file));
  g_auto(GStrv) parts = pattern_match("^(?:lib(?=[^.]))?(.+?)(\\.so(\\.[0-9.]+)?)?$", name);
  g_free(target->spec->name);
  target->spec->name = g_strdup(parts && text_known(name) ? parts[1] : NULL);
}

Target *draft_new(Reader *reader, const char *file) {
  Target *target = g_new0(Target, 1);
  target->spec = spec_named(NULL);
  draft_name(reader, target, file);
  target->linked = g_ptr_array_new_with_free_func((GDestroyNotify)source_spec_free);
  target->script = g_strdup(reader->script);
  target->line = reader->line;
  target->inputs = strings_new();
  target->doubts = strings_new();
  target->whole = !reader->lost;
  EACH (const char, doubt, reader->doubts) draft_doubt(target, "%s", doubt);
  return target;
}

void draft_free(Target *target) {
  spec_free(target->spec);
  g_ptr_array_unref(target->linked);
  g_ptr_array_unref(target->inputs);
  g_ptr_array_unref(target->doubts);
  g_free(target->script);
  g_free(target->option);
  g_free(target);
}

gboolean draft_finish(Reader *reader, Target *target) {
  reader->compiles = TRUE;
  gboolean filled = target->spec->sources->len || target->linked->len;
  if (filled)
    g_ptr_array_add(reader->targets, target);
  else
    draft_free(target);
  return filled;
}

void draft_doubt(Target *target, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *phrase = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *printable = pattern_replace("[\\x01-\\x1f]", phrase, "?");
  if (target->doubts->len < LIMIT_NESTING) strings_add_once(target->doubts, printable);
}

// With `surely`, a word under an undecided condition gives way to one that means nothing.
static CompilerCall *parse(Reader *reader, const Words *command, gboolean surely) {
  reader->exhausted |= command->len > MAX_WORDS;
  if (!reader_spend(reader, (size_t)command->len * (2 + command->len / 64))) return NULL;
  Words *words = list_new(reader);
  EACH (const char, word, command) {
    reader_spend(reader, strlen(word) / 8);
    list_add(reader, words, surely && strstr(word, PERHAPS) ? SUPPLIED : text_bare(reader, word));
  }
  return reader->exhausted ? NULL : call_parse(words);
}

CompilerCall *draft_parse(Reader *reader, const Words *command) {
  return parse(reader, command, FALSE);
}

// A command line, sorted twice. What the two do not share depends on an undecided condition.
typedef struct {
  CompilerCall *all, *sure;
} Calls;

static void calls_clear(Calls *calls) {
  g_clear_pointer(&calls->all, call_free);
  g_clear_pointer(&calls->sure, call_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Calls, calls_clear)

static gboolean calls_parse(Reader *reader, const Words *command, Calls *calls) {
  calls->all = parse(reader, command, FALSE);
  calls->sure = parse(reader, command, TRUE);
  return calls->all && calls->sure;
}

// Puts the macros that surely apply into `defines`, and the names of the rest into the other two.
static void sort_defines(Reader *reader, const Calls *calls, Strings *defines, Strings *conditional,
                         Strings *computed) {
  const Strings *sides[] = {calls->all->defines, calls->sure->defines};
  for (int side = 0; side < 2; side++) {
    EACH (const char, define, sides[side]) {
      const char *name = text_part(reader, define, strcspn(define, "=("));
      if (*name == *SUPPLIED) continue;
      if (!text_known(define))
        strings_add_once(computed, name);
      else if (!strings_has(sides[!side], define))
        strings_add_once(conditional, name);
      else if (side == 0)
        strings_add(defines, text_shown(reader, define));
    }
  }
}

static void take_flags(Target *target, Strings *list, const Strings *all, const Strings *sure) {
  EACH (const char, flag, all) {
    if (text_known(flag) && strings_has(sure, flag))
      strings_add_once(list, flag);
    else
      draft_doubt(target, "%s is given " UNDECIDED, flag);
  }
}

static void take_source_flags(Reader *reader, Target *target, SourceSpec *source,
                              const Calls *calls, const char *cwd) {
  g_autoptr(Strings) conditional = strings_new();
  g_autoptr(Strings) computed = strings_new();
  sort_defines(reader, calls, source->defines, conditional, computed);
  EACH (const char, name, conditional) draft_doubt(target, "-D %s is given " UNDECIDED, name);
  EACH (const char, name, computed) {
    if (text_known(name))
      draft_doubt(target, "-D %s has a value that the script computes", name);
    else
      draft_doubt(target, "the script computes the name of a macro");
  }
  EACH (const char, name, calls->all->includes) {
    const char *folder = reader_path(reader, cwd, name);
    if (!reader_finds(reader, folder, G_FILE_TEST_IS_DIR)) continue;
    if (strings_has(calls->sure->includes, name))
      strings_add_once(source->includes, folder);
    else
      draft_doubt(target, "-I %s is given " UNDECIDED, folder);
  }
  EACH (const char, name, calls->all->forced) {
    const char *path = reader_path(reader, cwd, name);
    if (!text_known(name) || !strings_has(calls->sure->forced, name))
      draft_doubt(target, "-include %s is given " UNDECIDED, name);
    else
      strings_add(source->forced, reader_finds(reader, path, G_FILE_TEST_EXISTS) ? path : name);
  }
  take_flags(target, source->host_flags, calls->all->host_flags, calls->sure->host_flags);
  take_flags(target, source->device_flags, calls->all->device_flags, calls->sure->device_flags);
  EACH (const char, flag, calls->all->unsupported)
    draft_doubt(target, "%s is a flag that opkiln does not take", flag);
  EACH (const char, flag, calls->all->unknown)
    if (words_have("-f* -m*", flag))
      draft_doubt(target, "%s is a flag that opkiln does not take", flag);
  EACH (const char, word, calls->all->inputs)
    if (*word == *UNKNOWN && !words_end(".o .a .so", word))
      draft_doubt(target, "the script computes some of the compiler's arguments");
}

static SourceSpec *find_source(const GPtrArray *sources, const char *path, guint *index) {
  for (*index = 0; *index < sources->len; ++*index)
    if (g_str_equal(((SourceSpec *)sources->pdata[*index])->path, path))
      return sources->pdata[*index];
  return NULL;
}

gboolean draft_alike(const Target *a, const Target *b) {
  EACH (const SourceSpec, source, a->spec->sources) {
    guint index;
    const SourceSpec *twin = find_source(b->spec->sources, source->path, &index);
    if (!twin || twin->defines->len != source->defines->len) return FALSE;
    EACH (const char, define, source->defines)
      if (!strings_has(twin->defines, define)) return FALSE;
  }
  return a->spec->sources->len == b->spec->sources->len;
}

static void lacks(Target *target, gboolean linked, const char *file, const char *reason) {
  target->whole &= linked;
  if (text_known(file))
    draft_doubt(target, "%s %s", file, reason);
  else
    draft_doubt(target, "the script computes the names of some files");
}

static void add_source(Reader *reader, Target *target, const Calls *calls, const char *cwd,
                       const char *file, gboolean linked) {
  if (words_end(PROTO_SUFFIXES, file)) return;
  const char *path = reader_path(reader, cwd, file);
  const char *shown = text_shown(reader, file);
  if (!reader_finds(reader, path, G_FILE_TEST_IS_REGULAR))
    return lacks(target, linked, shown, "is listed, and is not in the project");
  if (!strings_has(calls->sure->sources, file))
    return lacks(target, linked, shown, "is compiled " UNDECIDED);
  reader_spend(reader, (target->spec->sources->len + target->linked->len) / 16);
  SourceSpec *source = source_spec_new();
  source->path = g_strdup(path);
  source->cuda =
      strings_has(calls->sure->cuda_sources, file) || (calls->sure->nvcc && words_end(".cu", file));
  source->cxx = words_end(".c", file) && strings_has(calls->sure->cxx_sources, file);
  take_source_flags(reader, target, source, calls, cwd);
  guint index;
  const SourceSpec *twin = find_source(target->spec->sources, path, &index);
  if (!twin && find_source(target->linked, path, &index)) {
    if (linked)
      twin = target->linked->pdata[index];
    else
      g_ptr_array_remove_index(target->linked, index);
  }
  if (!twin) return g_ptr_array_add(linked ? target->linked : target->spec->sources, source);
  if (!linked && (twin->cuda != source->cuda || !strings_equal(twin->defines, source->defines)))
    lacks(target, linked, shown, "is compiled twice, with different flags");
  source_spec_free(source);
}

// Adds what went into the file at `path`, if a Step made it.
static gboolean add_made(Reader *reader, Target *target, const char *path, gboolean linked) {
  Step *step = path ? g_hash_table_lookup(reader->made, path) : NULL;
  if (!step) return FALSE;
  if (!reader_enter(reader)) return TRUE;
  // It is out of the table meanwhile, as a command may name its own output.
  g_hash_table_remove(reader->made, path);
  g_auto(Calls) calls = {0};
  if (!step->only)
    draft_add_command(reader, target, step->words, step->cwd, linked || step->shared);
  else if (calls_parse(reader, step->words, &calls))
    add_source(reader, target, &calls, step->cwd, step->only, linked);
  g_hash_table_insert(reader->made, (char *)path, step);
  reader_leave(reader);
  return TRUE;
}

static void add_input(Reader *reader, Target *target, const char *cwd, const char *file,
                      gboolean sure, gboolean linked) {
  if ((strstr(file, SUPPLIED) && !words_end(".o", file)) ||
      words_end(HEADER_SUFFIXES " " PROTO_SUFFIXES, file))
    return;
  const char *path = reader_path(reader, cwd, file);
  const char *shown = text_shown(reader, file);
  gboolean library = words_end(".so .a", file) || strstr(file, ".so.");
  if (library && *text_computed_by(path_name(file)) == *SUPPLIED && sure &&
      !(path && g_hash_table_contains(reader->made, path)))
    return;
  if (words_end(".s .S .asm .f .f90 .F90 .hip", file))
    return lacks(target, linked, shown, "is in a language that opkiln does not compile");
  gboolean code = library || words_end(".o .obj", file) || !text_known(file) || *file == '@' ||
                  strpbrk(file, "*?");
  if (!sure && code) return lacks(target, linked || library, shown, "is linked " UNDECIDED);
  if (add_made(reader, target, path, linked || library)) return;
  if (library && reader_finds(reader, path, G_FILE_TEST_IS_REGULAR))
    strings_add_once(target->spec->link_files, path);
  else if (code)
    lacks(target, linked || library, shown, "is linked, and no plain command makes it");
}

static void add_libraries(Reader *reader, Target *target, const Calls *calls, const char *cwd) {
  EACH (const char, name, calls->all->libraries) {
    if (strstr(name, SUPPLIED) || pattern_found("^:?(lib)?_?(pywrap_)?tensorflow", name)) continue;
    if (!text_known(name)) {
      draft_doubt(target, "the script computes the name of a library");
      continue;
    }
    if (!strings_has(calls->sure->libraries, name)) {
      draft_doubt(target, "-l%s is given " UNDECIDED, name);
      continue;
    }
    gboolean made = FALSE;
    EACH (const char, folder, calls->all->library_dirs) {
      const char *files[] = {text_printf(reader, "%s/lib%s.so", folder, name),
                             text_printf(reader, "%s/lib%s.a", folder, name),
                             text_printf(reader, "%s/%s", folder, name + (*name == ':'))};
      for (size_t i = 0; i < 2U + (*name == ':') && !made; i++)
        made = add_made(reader, target, reader_path(reader, cwd, files[i]), TRUE);
    }
    if (!made) strings_add_once(target->spec->libraries, name);
  }
  EACH (const char, name, calls->sure->library_dirs) {
    const char *folder = reader_path(reader, cwd, name);
    // One that is not there yet is left for draft_link.
    if (target->spec->libraries->len && folder && path_within(reader->root, folder))
      strings_add_once(target->spec->library_dirs, folder);
  }
}

void draft_add_command(Reader *reader, Target *target, const Words *command, const char *cwd,
                       gboolean linked) {
  g_auto(Calls) calls = {0};
  if (!calls_parse(reader, command, &calls)) return;
  EACH (const char, file, calls.all->sources) add_source(reader, target, &calls, cwd, file, linked);
  EACH (const char, file, calls.all->inputs)
    add_input(reader, target, cwd, file, strings_has(calls.sure->inputs, file), linked);
  add_libraries(reader, target, &calls, cwd);
}

void draft_add_file(Reader *reader, Target *target, const Words *command, const char *cwd,
                    const char *file, gboolean linked) {
  const char *bare = text_bare(reader, file);
  if (!words_end(SOURCE_SUFFIXES " .c++ .C", bare)) {
    if (g_str_equal(bare, SUPPLIED)) bare = UNKNOWN;
    return add_input(reader, target, cwd, bare, bare == file, linked);
  }
  Words *words = list_new(reader);
  list_extend(reader, words, command, 0);
  list_add(reader, words, SUPPLIED);  // for a last flag that lacks its value
  list_add(reader, words, file);
  g_auto(Calls) calls = {0};
  if (calls_parse(reader, words, &calls)) add_source(reader, target, &calls, cwd, bare, linked);
}

// The only other whole target of that name, or NULL.
static const Target *find_library(const Target *user, const GPtrArray *targets, const char *name) {
  const Target *found = NULL;
  EACH (const Target, other, targets) {
    if (other == user || g_strcmp0(other->spec->name, name) != 0) continue;
    if (found || !other->whole) return NULL;
    found = other;
  }
  return found;
}

void draft_link(Target *target, const GPtrArray *targets) {
  LibrarySpec *spec = target->spec;
  for (guint i = spec->libraries->len, index; i-- > 0;) {
    const Target *library = find_library(target, targets, spec->libraries->pdata[i]);
    if (!library) continue;
    g_ptr_array_remove_index(spec->libraries, i);
    const GPtrArray *lists[] = {library->spec->sources, library->linked};
    for (size_t side = 0; side < G_N_ELEMENTS(lists); side++)
      EACH (const SourceSpec, source, lists[side])
        if (!spec_has_source(spec, source->path) &&
            !find_source(target->linked, source->path, &index))
          g_ptr_array_add(target->linked, schema_copy(&kSourceSpec, source));
    EACH (const char, name, library->spec->libraries) strings_add_once(spec->libraries, name);
    EACH (const char, path, library->spec->link_files) strings_add_once(spec->link_files, path);
    EACH (const char, path, library->inputs) strings_add_once(target->inputs, path);
    EACH (const char, doubt, library->doubts) draft_doubt(target, "%s", doubt);
  }
  for (guint i = spec->library_dirs->len; i-- > 0;) {
    const char *folder = spec->library_dirs->pdata[i];
    if (spec->libraries->len && files_exist(folder, NULL)) continue;
    if (spec->libraries->len) {
      target->whole = FALSE;
      draft_doubt(target, "libraries are taken from %s, which another build makes", folder);
    }
    g_ptr_array_remove_index(spec->library_dirs, i);
  }
}

void draft_loose(Reader *reader, const char *script, const Words *flags) {
  Words *command = list_of(reader, "g++");
  list_extend(reader, command, flags, 0);
  g_auto(Calls) calls = {0};
  if (!flags->len || !calls_parse(reader, command, &calls)) return;
  g_autoptr(Strings) defines = strings_new();
  g_autoptr(Strings) doubtful = strings_new();
  g_autoptr(Strings) libraries = strings_new();
  g_autoptr(Strings) names = strings_new();
  g_autoptr(Strings) stated = strings_new();
  sort_defines(reader, &calls, stated, names, names);
  // The flags may be those of several commands, so a macro with two values has neither.
  EACH (const char, define, stated) {
    const char *name = text_part(reader, define, strcspn(define, "=("));
    gboolean agreed = TRUE;
    EACH (const char, flag, flags) {
      if (!reader_spend(reader, 1) || !g_str_has_prefix(flag, "-D")) continue;
      if (g_str_has_prefix(flag + 2, name) && strchr("=(", flag[2 + strlen(name)]))
        agreed &= g_str_equal(text_shown(reader, flag + 2), define);
    }
    strings_add_once(agreed ? defines : names, agreed ? define : name);
  }
  EACH (const char, name, names)
    if (text_known(name)) strings_add(doubtful, name);
  EACH (const char, name, calls.sure->libraries)
    if (text_known(name) && !strstr(name, "tensorflow")) strings_add(libraries, name);
  if (reader->exhausted || defines->len + doubtful->len + libraries->len == 0) return;
  LooseFlags *loose = g_new0(LooseFlags, 1);
  loose->script = g_strdup(script);
  loose->defines = g_steal_pointer(&defines);
  loose->doubtful = g_steal_pointer(&doubtful);
  loose->libraries = g_steal_pointer(&libraries);
  g_ptr_array_add(reader->result->loose, loose);
}
