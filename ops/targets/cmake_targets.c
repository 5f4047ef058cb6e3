// The commands that declare libraries and their flags.
#include "base/pattern.h"
#include "ops/targets/cmake.h"
#include "ops/targets/steps.h"

// What a library is given. Items may hold generator expressions, also across several of them.
typedef enum { SOURCES, DEFINITIONS, INCLUDES, OPTIONS, LINKS, PROPERTIES } Property;

typedef struct {
  const char *name;  // of its file, without lib and .so
  const char *prefix;
  gboolean shared;
  const CMakeFolder *folder;
  Words *own[PROPERTIES], *interface[PROPERTIES];
  Words *nvcc;  // of cuda_add_library: how its .cu files are compiled
  const char *script;
  int line, round;
  int unsure;  // of the place that declares it
} CMakeLibrary;

static const struct {
  const char *command, *property;
} kProperties[PROPERTIES] = {
    [SOURCES] = {"target_sources", "SOURCES"},
    [DEFINITIONS] = {"target_compile_definitions", "COMPILE_DEFINITIONS"},
    [INCLUDES] = {"target_include_directories", "INCLUDE_DIRECTORIES"},
    [OPTIONS] = {"target_compile_options", "COMPILE_OPTIONS"},
    [LINKS] = {"target_link_libraries", "LINK_LIBRARIES"},
};

static void add_items(CMake *cmake, Words *list, Property property, const char *value) {
  Reader *reader = cmake->reader;
  Words *items = list_split(reader, value, ";");
  EACH (const char, item, items) {
    gboolean path = property == INCLUDES || property == SOURCES;
    // The later items of $<1:a;b> are relative too, but only the last shows it.
    const char *full = path && !strchr(item, '>') ? cmake_absolute(cmake, item) : item;
    list_add(reader, list, text_here(reader, full));
  }
}

static Words *evaluate(CMake *cmake, const Words *items, const char *language) {
  Reader *reader = cmake->reader;
  return list_split(reader, cmake_generate(cmake, list_join(reader, items, 0, ";"), language), ";");
}

static void add_flags(CMake *cmake, Words *command, Property property, const Words *items,
                      const char *language) {
  Reader *reader = cmake->reader;
  Words *values = evaluate(cmake, items, language);
  EACH (const char, value, values) {
    const char *bare = text_bare(reader, value);
    const char *mark = bare == value ? "" : PERHAPS;
    if (property == INCLUDES)
      list_add(reader, command, text_printf(reader, "-I%s", value));
    else if (property == DEFINITIONS && !g_str_has_prefix(bare, "-D"))
      list_add(reader, command, text_printf(reader, "%s-D%s", mark, bare));
    else if (g_str_has_prefix(bare, "SHELL:"))
      list_extend(reader, command,
                  list_split_flags(reader, text_replace(reader, value, "SHELL:", "")), 0);
    else
      list_add(reader, command, value);
  }
}

static void add_variable(CMake *cmake, Words *command, const char *name) {
  list_extend(cmake->reader, command, list_split_flags(cmake->reader, cmake_get(cmake, name)), 0);
}

// How FindCUDA compiles a file: with the flags of this moment. `arguments` may have OPTIONS.
static Words *nvcc_command(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  Words *command = list_of(reader, "nvcc");
  const char *propagate = cmake_get(cmake, "CUDA_PROPAGATE_HOST_FLAGS");
  if (!propagate || !text_known(propagate) || cmake_truth(propagate))
    add_variable(cmake, command, "CMAKE_CXX_FLAGS");
  add_variable(cmake, command, "CUDA_NVCC_FLAGS");
  add_flags(cmake, command, OPTIONS, cmake->folder->definitions, "CUDA");
  add_flags(cmake, command, INCLUDES, cmake->folder->includes, "CUDA");
  add_variable(cmake, command, "CUDA_NVCC_INCLUDE_ARGS_USER");
  gboolean options = FALSE;
  EACH (const char, word, arguments) {
    if (words_have("OPTIONS DEBUG RELEASE MINSIZEREL RELWITHDEBINFO", word))
      options = *word == 'O';
    else if (options)
      list_extend(reader, command, list_split_flags(reader, word), 0);
  }
  return command;
}

// The flags that a source has of its own.
static Words *file_flags(CMake *cmake, const char *file) {
  const char *path = reader_path(cmake->reader, cmake->folder->path, file);
  Words *flags = path ? g_hash_table_lookup(cmake->files, path) : NULL;
  if (!flags) flags = list_new(cmake->reader);
  if (path) g_hash_table_insert(cmake->files, (char *)path, flags);
  return flags;
}

static void add_library(CMake *cmake, const Words *arguments, gboolean find_cuda) {
  Reader *reader = cmake->reader;
  const char *name = list_at(arguments, 0);
  if (strings_has(arguments, "IMPORTED")) return;
  CMakeLibrary *earlier = g_hash_table_lookup(cmake->libraries, name);
  if (g_str_equal(list_at(arguments, 1), "ALIAS")) {
    CMakeLibrary *real = g_hash_table_lookup(cmake->libraries, list_at(arguments, 2));
    if (real) g_hash_table_insert(cmake->libraries, (char *)name, real);
    return;
  }
  CMakeLibrary *library = READER_NEW(reader, CMakeLibrary);
  const char *by_default = cmake_get(cmake, "BUILD_SHARED_LIBS");
  *library = (CMakeLibrary){.name = name,
                            .prefix = "lib",
                            .shared = by_default && cmake_truth(by_default),
                            .folder = cmake->folder,
                            .nvcc = find_cuda ? nvcc_command(cmake, arguments) : NULL,
                            .script = text_printf(reader, "%s/CMakeLists.txt", cmake->folder->path),
                            .round = cmake->round,
                            .unsure = reader->unsure};
  library->line = g_str_equal(library->script, reader->script) ? reader->line : 1;
  for (Property property = 0; property < PROPERTIES; property++) {
    library->own[property] = list_new(reader);
    library->interface[property] = list_new(reader);
  }
  list_extend(reader, library->own[OPTIONS], cmake->folder->options, 0);
  list_extend(reader, library->own[LINKS], cmake->folder->links, 0);
  reader->unsure = 0;
  for (guint i = 1; i < arguments->len && !g_str_equal(arguments->pdata[i], "OPTIONS"); i++) {
    const char *word = arguments->pdata[i];
    if (words_have("SHARED MODULE STATIC OBJECT INTERFACE", word))
      library->shared = words_have("SHARED MODULE", word);
    else if (!g_str_equal(word, "EXCLUDE_FROM_ALL"))
      add_items(cmake, library->own[SOURCES], SOURCES, word);
  }
  reader->unsure = library->unsure;
  // Two branches of an undecided condition declare it, and what follows may belong to either.
  if (earlier && earlier->round == cmake->round && earlier->unsure && text_known(name)) {
    for (Property property = 0; property < PROPERTIES; property++)
      library->own[property] = list_either(reader, earlier->own[property], library->own[property]);
    library->unsure = 0;
    g_ptr_array_remove(cmake->order, earlier);
  }
  g_hash_table_insert(cmake->libraries, (char *)name, library);
  list_add(reader, cmake->order, library);
}

// A folder that the top one does not reach leaves the libraries of the others as they are.
static CMakeLibrary *changeable(CMake *cmake, const char *name) {
  CMakeLibrary *library = g_hash_table_lookup(cmake->libraries, name);
  return library && library->round == cmake->round ? library : NULL;
}

// A condition around the library's own declaration holds wherever the library exists.
static void give(CMake *cmake, CMakeLibrary *library, Words *list, Property property,
                 const char *value) {
  int unsure = cmake->reader->unsure;
  cmake->reader->unsure = unsure > library->unsure;
  add_items(cmake, list, property, value);
  cmake->reader->unsure = unsure;
}

static void give_all(CMake *cmake, Property property, const Words *arguments) {
  CMakeLibrary *library = changeable(cmake, list_at(arguments, 0));
  const char *reach = "PUBLIC";
  for (guint i = 1; library && i < arguments->len; i++) {
    const char *word = arguments->pdata[i];
    if (words_have("PUBLIC PRIVATE INTERFACE LINK_PUBLIC LINK_PRIVATE", word)) {
      reach = word;
    } else if (property == LINKS && g_str_equal(word, "debug")) {
      i++;
    } else if (!words_have("SYSTEM BEFORE AFTER optimized general", word)) {
      if (*reach != 'I') give(cmake, library, library->own[property], property, word);
      if (!strstr(reach, "PRIVATE"))
        give(cmake, library, library->interface[property], property, word);
    }
  }
}

static void set_library_property(CMake *cmake, CMakeLibrary *library, const char *key,
                                 const char *value, gboolean append) {
  Reader *reader = cmake->reader;
  gboolean sure = reader->unsure <= library->unsure;
  if (words_have("OUTPUT_NAME LIBRARY_OUTPUT_NAME", key)) library->name = sure ? value : UNKNOWN;
  if (g_str_equal(key, "PREFIX")) library->prefix = value;
  if (g_str_equal(key, "COMPILE_FLAGS"))
    give(cmake, library, library->own[OPTIONS], OPTIONS,
         list_join(reader, list_split_flags(reader, value), 0, ";"));
  gboolean interface = g_str_has_prefix(key, "INTERFACE_");
  for (Property property = 0; property < PROPERTIES; property++) {
    if (!g_str_equal(key + (interface ? strlen("INTERFACE_") : 0), kProperties[property].property))
      continue;
    Words **list = interface ? &library->interface[property] : &library->own[property];
    if (!append) *list = sure ? list_new(reader) : list_either(reader, *list, list_new(reader));
    give(cmake, library, *list, property, value);
  }
}

static void set_file_property(CMake *cmake, const char *file, const char *key, const char *value) {
  Reader *reader = cmake->reader;
  Words *flags = file_flags(cmake, file);
  Words *items = list_split(reader, text_here(reader, value), ";");
  if (g_str_equal(key, "COMPILE_DEFINITIONS")) add_flags(cmake, flags, DEFINITIONS, items, "");
  if (g_str_equal(key, "COMPILE_OPTIONS")) add_flags(cmake, flags, OPTIONS, items, "");
  if (g_str_equal(key, "COMPILE_FLAGS"))
    list_extend(reader, flags, list_split_flags(reader, text_here(reader, value)), 0);
  if (words_have("LANGUAGE CUDA_SOURCE_PROPERTY_FORMAT", key) && words_have("CUDA OBJ CXX", value))
    list_add(reader, flags, g_str_equal(value, "CXX") ? "-xc++" : "-xcu");
}

// set_target_properties(a b PROPERTIES key value ...), set_property(TARGET a b PROPERTY key ...)
static void set_properties(CMake *cmake, const Words *arguments, const char *kind, gboolean pairs) {
  guint split = 0;
  while (split < arguments->len && !words_have("PROPERTY PROPERTIES", arguments->pdata[split]))
    split++;
  gboolean append = strings_has(arguments, "APPEND") || strings_has(arguments, "APPEND_STRING");
  for (guint k = split + 1; k < arguments->len; k = pairs ? k + 2 : arguments->len) {
    const char *key = arguments->pdata[k];
    const char *value =
        pairs ? list_at(arguments, k + 1) : list_join(cmake->reader, arguments, k + 1, ";");
    if (*kind == 'D' && g_str_equal(key, "COMPILE_DEFINITIONS"))
      add_flags(cmake, cmake->folder->definitions, DEFINITIONS,
                list_of(cmake->reader, text_here(cmake->reader, value)), "");
    for (guint i = !pairs; i < split && reader_spend(cmake->reader, 1); i++) {
      CMakeLibrary *library = *kind == 'T' ? changeable(cmake, arguments->pdata[i]) : NULL;
      if (library) set_library_property(cmake, library, key, value, append);
      if (*kind == 'S') set_file_property(cmake, arguments->pdata[i], key, value);
    }
  }
}

// cuda_compile(variable files...) and cuda_wrap_srcs(target format variable files...)
static void compile_objects(CMake *cmake, const Words *arguments, guint variable) {
  Reader *reader = cmake->reader;
  Words *objects = list_new(reader);
  Words *nvcc = nvcc_command(cmake, arguments);
  for (guint i = variable + 1; i < arguments->len; i++) {
    const char *file = arguments->pdata[i];
    if (g_str_equal(file, "OPTIONS")) break;
    if (!text_known(file)) list_add(reader, objects, UNKNOWN);
    Words *own = file_flags(cmake, file);
    if (!text_known(file) || !(words_end(".cu", file) || strings_has(own, "-xcu"))) continue;
    Step *step = READER_NEW(reader, Step);
    *step = (Step){.words = list_new(reader), .cwd = cmake->folder->path, .only = file};
    list_extend(reader, step->words, nvcc, 0);
    list_add(reader, step->words, "-xcu");
    list_add(reader, step->words, file);
    const char *path =
        text_printf(reader, "%s/%u.o", cmake->folder->binary, g_hash_table_size(reader->made));
    g_hash_table_insert(reader->made, (char *)path, step);
    list_add(reader, objects, text_of_path(reader, path));
  }
  cmake_set(cmake, list_at(arguments, variable), list_join(reader, objects, 0, ";"));
}

static void run_custom_commands(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  const char *cwd = cmake->folder->binary;
  for (guint i = 0; i < arguments->len; i++)
    if (g_str_equal(arguments->pdata[i], "WORKING_DIRECTORY"))
      cwd = reader_path(reader, cwd, list_at(arguments, i + 1));
  Words *command = NULL;
  for (guint i = 0; i <= arguments->len; i++) {
    const char *word = i < arguments->len ? arguments->pdata[i] : "COMMAND";
    if (words_have("COMMAND OUTPUT DEPENDS MAIN_DEPENDENCY IMPLICIT_DEPENDS WORKING_DIRECTORY "
                   "COMMENT VERBATIM BYPRODUCTS SOURCES COMMAND_EXPAND_LISTS &&",
                   word)) {
      if (command) steps_take(reader, command, cwd);
      command = words_have("COMMAND &&", word) ? list_new(reader) : NULL;
    } else if (command && !g_str_equal(word, "ARGS")) {
      list_extend(reader, command, list_split(reader, cmake_generate(cmake, word, ""), " ;"), 0);
    }
  }
}

static void remove_definitions(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  Words *kept = list_new(reader);
  EACH (const char, flag, cmake->folder->definitions)
    if (reader_spend(reader, arguments->len) && !strings_has(arguments, flag))
      list_add(reader, kept, flag);
  Words **definitions = &cmake->folder->definitions;
  *definitions = reader->unsure ? list_either(reader, kept, *definitions) : kept;
}

// add_definitions(-DA -D B "-DC -DE"). A lone macro keeps its quotes; the rest goes to a shell.
static void add_definitions(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  EACH (const char, word, arguments) {
    const char *value = text_here(reader, word);
    gboolean lone = pattern_found("^-D\\w+(=(\"[^\"]*\"|[^ ;]*))?$", word);
    list_extend(reader, cmake->folder->definitions,
                lone ? list_of(reader, value) : list_split_flags(reader, value), 0);
  }
}

gboolean cmake_target_command(CMake *cmake, const char *name, const Words *arguments) {
  Reader *reader = cmake->reader;
  CMakeFolder *folder = cmake->folder;
  for (Property property = 0; property < PROPERTIES; property++) {
    if (!g_str_equal(name, kProperties[property].command)) continue;
    give_all(cmake, property, arguments);
    return TRUE;
  }
  const char *all = list_join(reader, arguments, 0, ";");
  if (words_have("add_library cuda_add_library", name)) {
    add_library(cmake, arguments, *name == 'c');
  } else if (words_have("cuda_compile cuda_wrap_srcs", name)) {
    compile_objects(cmake, arguments, g_str_equal(name, "cuda_compile") ? 0 : 2);
  } else if (words_have("add_custom_command add_custom_target", name)) {
    run_custom_commands(cmake, arguments);
  } else if (g_str_equal(name, "add_definitions")) {
    add_definitions(cmake, arguments);
  } else if (g_str_equal(name, "remove_definitions")) {
    remove_definitions(cmake, arguments);
  } else if (g_str_equal(name, "add_compile_definitions")) {
    if (strstr(all, "$<")) {
      // Each language sees its own, so the flag is made once the expression has a value.
      Words *items = list_split(reader, text_here(reader, all), ";");
      EACH (CMakeLibrary, library, cmake->order)
        if (library->folder == folder) list_extend(reader, library->own[DEFINITIONS], items, 0);
      const char *const languages[] = {"C", "CXX", "CUDA"};
      for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        Words *flags = list_new(reader);
        add_flags(cmake, flags, DEFINITIONS, items, languages[i]);
        EACH (const char, flag, flags)
          list_add(reader, folder->definitions,
                   text_printf(reader, "$<$<COMPILE_LANGUAGE:%s>:%s>", languages[i], flag));
      }
    } else {
      add_flags(cmake, folder->definitions, DEFINITIONS, list_of(reader, text_here(reader, all)),
                "");
    }
  } else if (g_str_equal(name, "add_compile_options")) {
    add_items(cmake, folder->options, OPTIONS, all);
  } else if (words_have("include_directories cuda_include_directories", name)) {
    add_items(cmake, folder->includes, INCLUDES, all);
  } else if (g_str_equal(name, "link_libraries")) {
    add_items(cmake, folder->links, LINKS, all);
  } else if (words_have("set_target_properties set_source_files_properties", name)) {
    set_properties(cmake, arguments, name[4] == 't' ? "TARGET" : "SOURCE", TRUE);
  } else if (g_str_equal(name, "set_property")) {
    set_properties(cmake, arguments, list_at(arguments, 0), FALSE);
  } else {
    return FALSE;
  }
  return TRUE;
}

// Making targets

static CMakeLibrary *find_library(CMake *cmake, const char *name) {
  return g_hash_table_lookup(cmake->libraries, text_bare(cmake->reader, name));
}

// Appends what the libraries among `links` pass on to their users. `seen` has those that did.
static void inherit(CMake *cmake, Words *items, Property property, const Words *links,
                    Words *seen) {
  Reader *reader = cmake->reader;
  if (!reader_enter(reader)) return;
  Words *names = evaluate(cmake, links, "");
  EACH (const char, name, names) {
    const CMakeLibrary *library = find_library(cmake, name);
    if (property == OPTIONS && g_str_has_prefix(name, "OpenMP::"))
      list_add(reader, items, text_here(reader, "-fopenmp"));
    if (!library || !reader_spend(reader, seen->len / 8) || g_ptr_array_find(seen, library, NULL))
      continue;
    list_add(reader, seen, library);
    reader->unsure += !text_known(name);
    EACH (const char, item, library->interface[property])
      list_add(reader, items, text_here(reader, item));
    inherit(cmake, items, property, library->interface[LINKS], seen);
    reader->unsure -= !text_known(name);
  }
  reader_leave(reader);
}

static Words *effective(CMake *cmake, const CMakeLibrary *library, Property property) {
  Words *items = list_new(cmake->reader);
  list_extend(cmake->reader, items, library->own[property], 0);
  int unsure = cmake->reader->unsure;
  cmake->reader->unsure = 0;
  inherit(cmake, items, property, library->own[LINKS], list_of(cmake->reader, library));
  cmake->reader->unsure = unsure;
  return items;
}

static Words *compile_command(CMake *cmake, const CMakeLibrary *library, const char *language) {
  Reader *reader = cmake->reader;
  gboolean cuda = g_str_equal(language, "CUDA");
  Words *command = list_of(reader, cuda ? "nvcc" : language[1] ? "g++" : "gcc");
  if (cuda && library->nvcc)
    list_extend(reader, command, library->nvcc, 1);
  else
    add_flags(cmake, command, OPTIONS, library->folder->definitions, language);
  add_flags(cmake, command, DEFINITIONS, effective(cmake, library, DEFINITIONS), language);
  add_flags(cmake, command, INCLUDES, library->folder->includes, language);
  add_flags(cmake, command, INCLUDES, effective(cmake, library, INCLUDES), language);
  const char *current = cmake_get(cmake, "CMAKE_INCLUDE_CURRENT_DIR");
  if (current && cmake_truth(current)) list_add(reader, command, "-I.");
  if (cuda && library->nvcc) return command;
  add_variable(cmake, command, text_printf(reader, "CMAKE_%s_FLAGS", language));
  add_flags(cmake, command, OPTIONS, effective(cmake, library, OPTIONS), language);
  return command;
}

static void add_sources(CMake *cmake, Target *target, const CMakeLibrary *library, gboolean linked,
                        Words *seen);

static void add_source(CMake *cmake, Target *target, const CMakeLibrary *library, const char *file,
                       gboolean linked, Words *commands[3]) {
  Reader *reader = cmake->reader;
  const char *cwd = library->folder->path;
  const char *path = reader_path(reader, cwd, file);
  // A relative name may be that of an object in the build folder.
  if (path && path_within(cwd, path) && words_end(".o", path)) {
    const char *built = text_printf(reader, "%s%s", library->folder->binary, path + strlen(cwd));
    if (g_hash_table_contains(reader->made, built)) file = text_of_path(reader, built);
  }
  const Words *own = path ? g_hash_table_lookup(cmake->files, path) : NULL;
  static const char *const kLanguages[] = {"C", "CXX", "CUDA"};
  int language = words_end(".cu", file) ? 2 : !words_end(".c", file);
  if (own && strings_has(own, "-xc++")) language = 1;
  if (own && strings_has(own, "-xcu")) language = 2;
  if (!commands[language])
    commands[language] = compile_command(cmake, library, kLanguages[language]);
  Words *command = list_new(reader);
  list_extend(reader, command, commands[language], 0);
  list_extend(reader, command, own, 0);
  draft_add_file(reader, target, command, cwd, file, linked);
}

static void add_links(CMake *cmake, Target *target, const Words *links, const char *cwd,
                      Words *seen) {
  Reader *reader = cmake->reader;
  Words *command = list_of(reader, "g++");
  Words *names = evaluate(cmake, links, "");
  EACH (const char, name, names) {
    const CMakeLibrary *other = find_library(cmake, name);
    const char *bare = text_bare(reader, name);
    g_auto(GStrv) found = pattern_match("^(?:\\x01/lib|OpenGL::)([\\w+-]+)(\\.so)?$", bare);
    if (other && bare != name)
      draft_doubt(target, "%s is linked " UNDECIDED, bare);
    else if (other)
      add_sources(cmake, target, other, TRUE, seen);
    else if (found)
      list_add(reader, command,
               text_printf(reader, "%s-l%s", bare == name ? "" : PERHAPS, found[1]));
    else if (*bare == *UNKNOWN)
      draft_doubt(target, "the script looks for libraries on the machine");
    else if (strpbrk(bare, "/ " SUPPLIED) || *bare == '-')
      list_extend(reader, command, list_split_flags(reader, name), 0);
    else if (!strstr(bare, "::"))
      list_add(reader, command, text_printf(reader, "-l%s", name));
    else if (*text_computed_by(bare) != *SUPPLIED && !words_have("OpenMP* Threads* proto*", bare))
      draft_doubt(target, "%s is a library that the script looks for on the machine", bare);
  }
  draft_add_command(reader, target, command, cwd, TRUE);
}

static void add_sources(CMake *cmake, Target *target, const CMakeLibrary *library, gboolean linked,
                        Words *seen) {
  Reader *reader = cmake->reader;
  reader_spend(reader, seen->len / 8);
  if (g_ptr_array_find(seen, library, NULL) || !reader_enter(reader)) return;
  list_add(reader, seen, library);
  Words *commands[3] = {NULL};
  Words *files = evaluate(cmake, effective(cmake, library, SOURCES), "");
  EACH (const char, file, files) {
    const char *objects = strstr(file, "objects:");
    const CMakeLibrary *other = objects ? find_library(cmake, objects + strlen("objects:")) : NULL;
    cmake->scope = library->folder->scope;
    if (other && text_known(file))
      add_sources(cmake, target, other, linked, seen);
    else
      add_source(cmake, target, library, objects ? UNKNOWN : file, linked, commands);
  }
  add_links(cmake, target, library->own[LINKS], library->folder->path, seen);
  if (linked) add_links(cmake, target, library->interface[LINKS], library->folder->path, seen);
  reader_leave(reader);
}

void cmake_draft_targets(CMake *cmake) {
  Reader *reader = cmake->reader;
  CMakeScope *scope = cmake->scope;
  EACH (const CMakeLibrary, library, cmake->order) {
    if (!library->shared) continue;
    reader->script = library->script;
    reader->line = library->line;
    Target *target =
        draft_new(reader, text_printf(reader, "%s%s.so", library->prefix, library->name));
    add_sources(cmake, target, library, FALSE, list_new(reader));
    draft_finish(reader, target);
  }
  g_ptr_array_set_size(cmake->order, 0);
  cmake->scope = scope;
}
