#include "ops/targets/cmake.h"

#include "base/pattern.h"

#define BUILD_FOLDER ".opkiln-build"

// name(arguments)
typedef struct {
  const char *name;  // in lower case
  Words *arguments;  // as written, each after a byte for its kind: " for quoted, [ or a space
  const char *script;
  int line;
} Command;

typedef struct {
  const Words *commands;
  guint from, to;  // its body
  Words *header;   // its name, then its parameters
  gboolean macro;
} Routine;

static const char *const kPresets[][2] = {
    {"UNIX", "1"},
    {"LINUX", "1"},
    {"CMAKE_HOST_UNIX", "1"},
    {"CMAKE_SYSTEM_NAME", "Linux"},
    {"CMAKE_HOST_SYSTEM_NAME", "Linux"},
    {"CMAKE_SYSTEM_PROCESSOR", "x86_64"},
    {"CMAKE_HOST_SYSTEM_PROCESSOR", "x86_64"},
    {"CMAKE_SIZEOF_VOID_P", "8"},
    {"CMAKE_VERSION", "3.28.0"},
    {"CMAKE_COMPILER_IS_GNUCXX", "1"},
    {"CMAKE_COMPILER_IS_GNUCC", "1"},
    {"CMAKE_CXX_COMPILER_ID", "GNU"},
    {"CMAKE_C_COMPILER_ID", "GNU"},
    {"CMAKE_CXX_COMPILER", "g++"},
    {"CMAKE_C_COMPILER", "gcc"},
    {"CMAKE_SHARED_LIBRARY_PREFIX", "lib"},
    {"CMAKE_SHARED_LIBRARY_SUFFIX", ".so"},
};

// Syntax

// Past `[==[ ... ]==]`, or NULL if `at` starts none. The content goes to `inside`.
static const char *skip_brackets(Reader *reader, const char *at, const char **inside) {
  size_t level = *at == '[' ? strspn(at + 1, "=") : 0;
  if (*at != '[' || at[level + 1] != '[') return NULL;
  const char *start = at + level + 2;
  const char *end = strstr(start, text_printf(reader, "]%.*s]", (int)level, at + 1));
  if (inside) *inside = text_part(reader, start, end ? (size_t)(end - start) : 0);
  return end ? end + level + 2 : start + strlen(start);
}

static const char *skip_space(Reader *reader, const char *at) {
  while (*(at += strspn(at, BLANKS)) == '#' && !reader->exhausted) {
    const char *end = skip_brackets(reader, at + 1, NULL);
    at = end ? end : at + strcspn(at, "\n");
  }
  return at;
}

static const char *skip_quoted(const char *at) {
  for (at++; *at && *at != '"'; at++) at += *at == '\\' && at[1];
  return at;
}

static const char *parse_arguments(Reader *reader, const char *at, Words *arguments) {
  for (int depth = 1; *(at = skip_space(reader, at)) && reader_spend(reader, 1);) {
    const char *inside = NULL;
    const char *end = skip_brackets(reader, at, &inside);
    if (end) {
      list_add(reader, arguments, text_printf(reader, "[%s", inside));
    } else if (*at == '"') {
      end = skip_quoted(at);
      list_add(reader, arguments, text_part(reader, at, end - at));
      end += *end != 0;
    } else {
      depth += (*at == '(') - (*at == ')');
      if (!depth) return at + 1;
      end = at + (*at == '(' || *at == ')');
      // -DNAME="a b" is one argument, with its quotes.
      for (gboolean word = end == at; word && *end && !strchr(BLANKS "()#", *end); end += *end != 0)
        end = *end == '"' ? skip_quoted(end) : end + (*end == '\\' && end[1]);
      list_add(reader, arguments, text_printf(reader, " %.*s", (int)(end - at), at));
    }
    at = end;
  }
  return at;
}

static Words *parse(Reader *reader, const char *script, const char *text) {
  Words *commands = list_new(reader);
  int line = 1;
  const char *counted = text;
  for (const char *at = text; *(at = skip_space(reader, at)) && reader_spend(reader, 1);) {
    const char *start = at;
    while (g_ascii_isalnum(*at) || *at == '_') at++;
    const char *open = at + strspn(at, " \t");
    if (at == start || *open != '(') {
      at += strcspn(at, "\n");
      continue;
    }
    for (; counted < start; counted++) line += *counted == '\n';
    Command *command = READER_NEW(reader, Command);
    command->name = text_keep(reader, g_ascii_strdown(start, at - start));
    command->arguments = list_new(reader);
    command->script = script;
    command->line = line;
    at = parse_arguments(reader, open + 1, command->arguments);
    list_add(reader, commands, command);
  }
  return commands;
}

// Variables

// What find_package or CMake itself would have put into a variable that no script set.
static const char *found_value(CMake *cmake, const char *name) {
  Reader *reader = cmake->reader;
  if (words_have("CMAKE_CUDA_COMPILER CUDA_NVCC_EXECUTABLE CUDAToolkit_NVCC_EXECUTABLE", name))
    return reader->gpu ? "nvcc" : NULL;
  Truth state = reader_switch(reader, name);
  if (state != MAYBE) return state == YES ? "ON" : NULL;
  if (g_str_has_prefix(name, "CMAKE_")) return strstr(name, "_VERSION") ? UNKNOWN : NULL;
  if (g_str_has_prefix(name, "CUDA_NVCC_FLAGS")) return NULL;
  const char *lower = text_keep(reader, g_ascii_strdown(name, -1));
  EACH (const char, package, cmake->packages) {
    if (!reader_spend(reader, 1)) break;
    gboolean supplied = words_have("tensorflow* tf cuda* protobuf threads python*", package);
    gboolean fits = g_str_has_prefix(lower, package) && strchr("_23", lower[strlen(package)]);
    fits |= g_str_has_prefix(package, "tensorflow") && g_str_has_prefix(lower, "tf_");
    if (fits && supplied) return g_str_has_suffix(lower, "_found") ? "1" : SUPPLIED;
    if (fits && g_str_equal(package, "openmp") && words_end("_found _flags", lower))
      return g_str_has_suffix(lower, "_found") ? "1" : "-fopenmp";
    if (fits) return UNKNOWN;
  }
  return NULL;
}

const char *cmake_get(CMake *cmake, const char *name) {
  if (!text_known(name) || !reader_spend(cmake->reader, 1 + strlen(name) / 16)) return UNKNOWN;
  if (g_strcmp0(name, cmake->option) == 0) return "ON";
  void *value = NULL;
  for (const CMakeScope *scope = cmake->scope; scope; scope = scope->parent)
    if (g_hash_table_lookup_extended(scope->variables, name, NULL, &value)) break;
  if (!value) value = g_hash_table_lookup(cmake->cache, name);
  if (value) cmake->reader->bytes += strlen(value) / 4;  // callers scan it
  return value ? value : found_value(cmake, name);
}

void cmake_set(CMake *cmake, const char *name, const char *value) {
  if (cmake->reader->unsure)
    value = text_assigned(cmake->reader, cmake_get(cmake, name), value ? value : "");
  g_hash_table_insert(cmake->scope->variables, (char *)name, (char *)value);
}

const char *cmake_absolute(CMake *cmake, const char *value) {
  Reader *reader = cmake->reader;
  const char *bare = text_bare(reader, value);
  if (!*bare || strchr("/$" MARKS, *bare)) return value;
  return text_printf(reader, "%s%s/%s", bare == value ? "" : PERHAPS,
                     text_of_path(reader, cmake->folder->path), bare);
}

// Expands escapes and ${...} up to the end, or with `nested` up to the closing brace.
static const char *expand(CMake *cmake, const char **at, gboolean nested) {
  Reader *reader = cmake->reader;
  if (!reader_enter(reader)) return UNKNOWN;
  GString *text = g_string_new(NULL);
  while (**at && !(nested && **at == '}') && !reader->exhausted) {
    const char *c = *at;
    if (words_have("${* $ENV{* $CACHE{*", c)) {
      *at = strchr(c, '{') + 1;
      const char *name = expand(cmake, at, TRUE);
      *at += **at == '}';
      const char *value = c[1] == 'E' ? reader_environment(reader, name) : cmake_get(cmake, name);
      text_append(reader, text, value ? value : "");
    } else if (*c == '\\' && c[1]) {
      if (c[1] != '\n') g_string_append_c(text, c[1] == 'n' ? '\n' : c[1] == 't' ? '\t' : c[1]);
      *at += 2;
    } else {
      g_string_append_c(text, *(*at)++);
    }
  }
  reader_leave(reader);
  return text_keep(reader, g_string_free(text, FALSE));
}

static Words *expand_arguments(CMake *cmake, const Command *command, gboolean mark_quoted) {
  Reader *reader = cmake->reader;
  Words *values = list_new(reader);
  EACH (const char, written, command->arguments) {
    const char *at = written + 1;
    const char *value = *written == '[' ? at : expand(cmake, &at, FALSE);
    if (*written == ' ')
      list_extend(reader, values, list_split(reader, value, ";"), 0);
    else
      list_add(reader, values, mark_quoted ? text_printf(reader, CMAKE_QUOTED "%s", value) : value);
  }
  return values;
}

static CMakeScope *scope_new(Reader *reader, CMakeScope *parent) {
  CMakeScope *scope = READER_NEW(reader, CMakeScope);
  *scope = (CMakeScope){.variables = reader_table(reader), .parent = parent};
  return scope;
}

// Sets one of CMake's own variables, which no condition affects.
static void preset(CMake *cmake, const char *name, const char *value) {
  g_hash_table_insert(cmake->scope->variables, (char *)name, (char *)value);
}

// Control

static void run(CMake *cmake, const Words *commands, guint from, guint to);

// The index of the next elseif, else or end that belongs to the block that `at` starts or
// continues.
static guint block_next(Reader *reader, const Words *commands, guint at, guint to) {
  int depth = 0;
  for (at++; at < to && reader_spend(reader, 1); at++) {
    const char *name = ((const Command *)commands->pdata[at])->name;
    gboolean ends = words_have("endif endforeach endwhile endfunction endmacro", name);
    if (!depth && (ends || words_have("else elseif", name))) return at;
    depth += words_have("if foreach while function macro", name) - ends;
  }
  return to;
}

// Takes note of the project's own option, if the branch at `at` tests one and makes a library.
static void note_option(CMake *cmake, const Words *commands, guint at, guint end) {
  const Words *arguments = ((const Command *)commands->pdata[at])->arguments;
  const char *name = arguments->len == 1 ? list_at(arguments, 0) + 1 : "";
  if (!*name || !cmake_get(cmake, name) || reader_switch(cmake->reader, name) != MAYBE) return;
  while (++at < end && !strings_has(cmake->options, name) && reader_spend(cmake->reader, 1))
    if (g_str_has_suffix(((const Command *)commands->pdata[at])->name, "add_library"))
      list_add(cmake->reader, cmake->options, name);
}

static guint run_if(CMake *cmake, const Words *commands, guint at, guint to) {
  Reader *reader = cmake->reader;
  Truth taken = NO;
  while (at < to) {
    const Command *command = commands->pdata[at];
    if (g_str_has_prefix(command->name, "end")) break;
    guint next = block_next(reader, commands, at, to);
    Truth holds = taken == YES ? NO : YES;
    if (holds && !g_str_equal(command->name, "else"))
      holds = cmake_condition(cmake, expand_arguments(cmake, command, TRUE));
    if (holds == NO && taken == NO) note_option(cmake, commands, at, next);
    gboolean unsure = holds == MAYBE || taken == MAYBE;
    reader->unsure += unsure;
    if (holds != NO) run(cmake, commands, at + 1, next);
    reader->unsure -= unsure;
    // After a return that may have happened, all is undecided. The enclosing call resets that.
    if (unsure && cmake->flow) {
      cmake->flow = CMAKE_GO_ON;
      reader->unsure++;
    }
    taken = MAX(taken, holds);
    at = next;
  }
  return at;
}

static Words *loop_items(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  Words *items = list_new(reader);
  const char *kind = list_at(arguments, 1);
  if (g_str_equal(kind, "RANGE")) {
    if (!text_known(list_join(reader, arguments, 2, ""))) return list_of(reader, UNKNOWN);
    gint64 numbers[3];
    for (guint i = 0; i < 3; i++)
      numbers[i] = (gint32)g_ascii_strtoll(list_at(arguments, 2 + i), NULL, 10);
    gboolean starts = arguments->len > 3;
    for (gint64 i = starts ? numbers[0] : 0; i <= numbers[starts] && !reader->exhausted;
         i += MAX(numbers[2], 1))
      list_add(reader, items, text_printf(reader, "%" G_GINT64_FORMAT, i));
  } else if (g_str_equal(kind, "IN")) {
    for (guint i = 2; i < arguments->len; i++) {
      const char *word = arguments->pdata[i];
      if (words_have("LISTS ITEMS ZIP_LISTS", word))
        kind = word;
      else if (g_str_equal(kind, "LISTS"))
        list_extend(reader, items, list_split(reader, cmake_get(cmake, word), ";"), 0);
      else
        list_add(reader, items, g_str_equal(kind, "ITEMS") ? word : UNKNOWN);
    }
  } else {
    list_extend(reader, items, arguments, 1);
  }
  return items;
}

// Runs one pass of a loop, and returns whether another may follow.
static gboolean run_pass(CMake *cmake, const Words *commands, guint from, guint to,
                         gboolean unsure) {
  cmake->reader->unsure += unsure;
  run(cmake, commands, from, to);
  cmake->reader->unsure -= unsure;
  gboolean more = cmake->flow <= CMAKE_CONTINUE && !cmake->reader->exhausted;
  if (cmake->flow != CMAKE_RETURN) cmake->flow = CMAKE_GO_ON;
  return more;
}

static void run_loop(CMake *cmake, const Words *commands, guint at, guint end) {
  Reader *reader = cmake->reader;
  const Command *command = commands->pdata[at];
  int unsure = reader->unsure;
  if (g_str_equal(command->name, "while")) {
    Truth holds = YES;
    while (holds == YES && (holds = cmake_condition(cmake, expand_arguments(cmake, command, TRUE))))
      if (!run_pass(cmake, commands, at + 1, end, holds == MAYBE)) break;
  } else {
    Words *arguments = expand_arguments(cmake, command, FALSE);
    const char *name = list_at(arguments, 0);
    const char *before = cmake_get(cmake, name);
    Words *items = loop_items(cmake, arguments);
    EACH (const char, item, items) {
      preset(cmake, name, text_bare(reader, item));
      if (!run_pass(cmake, commands, at + 1, end, !text_known(item))) break;
    }
    preset(cmake, name, before);
  }
  reader->unsure = unsure;
}

static void call(CMake *cmake, const Routine *routine, const Words *arguments) {
  Reader *reader = cmake->reader;
  Words *names = list_split(reader, "ARGC ARGV ARGN", " ");
  Words *values = list_of(reader, text_printf(reader, "%u", arguments->len));
  list_add(reader, values, list_join(reader, arguments, 0, ";"));
  list_add(reader, values, list_join(reader, arguments, routine->header->len - 1, ";"));
  list_extend(reader, names, routine->header, 1);
  for (guint i = 1; i < routine->header->len; i++)
    list_add(reader, values, list_at(arguments, i - 1));
  for (guint i = 0; i < arguments->len; i++)
    list_add(reader, names, text_printf(reader, "ARGV%u", i));
  list_extend(reader, values, arguments, 0);
  int unsure = reader->unsure;
  if (!routine->macro) {
    CMakeScope *outer = cmake->scope;
    cmake->scope = scope_new(reader, outer);
    for (guint i = 0; i < names->len; i++) preset(cmake, names->pdata[i], list_at(values, i));
    run(cmake, routine->commands, routine->from, routine->to);
    cmake->scope = outer;
    cmake->flow = CMAKE_GO_ON;
    reader->unsure = unsure;
    return;
  }
  // A macro's parameters are no variables: they are replaced in its text.
  Words *body = list_new(reader);
  for (guint at = routine->from; at < routine->to && !reader->exhausted; at++) {
    const Command *written = routine->commands->pdata[at];
    Command *command = READER_NEW(reader, Command);
    *command = *written;
    command->arguments = list_new(reader);
    EACH (const char, argument, written->arguments) {
      const char *text = argument;
      for (guint i = 0; i < names->len && strstr(text, "${") && reader_spend(reader, 1); i++)
        text = text_replace(reader, text, text_printf(reader, "${%s}", list_at(names, i)),
                            list_at(values, i));
      list_add(reader, command->arguments, text);
    }
    list_add(reader, body, command);
  }
  run(cmake, body, 0, body->len);
}

static gboolean run_file(CMake *cmake, const char *path) {
  Reader *reader = cmake->reader;
  const char *text = reader_load(reader, path);
  if (!text) return FALSE;
  const char *outer_file = cmake_get(cmake, "CMAKE_CURRENT_LIST_FILE");
  const char *outer_folder = cmake_get(cmake, "CMAKE_CURRENT_LIST_DIR");
  preset(cmake, "CMAKE_CURRENT_LIST_FILE", text_of_path(reader, path));
  preset(cmake, "CMAKE_CURRENT_LIST_DIR", text_folder(reader, text_of_path(reader, path)));
  int unsure = reader->unsure;
  Words *commands = parse(reader, path, text);
  run(cmake, commands, 0, commands->len);
  cmake->flow = CMAKE_GO_ON;
  reader->unsure = unsure;
  preset(cmake, "CMAKE_CURRENT_LIST_FILE", outer_file);
  preset(cmake, "CMAKE_CURRENT_LIST_DIR", outer_folder);
  return TRUE;
}

static void run_folder(CMake *cmake, const CMakeFolder *parent, CMakeScope *above,
                       const char *path) {
  Reader *reader = cmake->reader;
  if (!path || g_hash_table_contains(cmake->folders, path)) return;
  CMakeFolder *folder = READER_NEW(reader, CMakeFolder);
  folder->path = path;
  const char *way = text_keep(reader, path_relative(parent->path, path));
  folder->binary = text_keep(reader, path_absolute(parent->binary, way));
  folder->scope = scope_new(reader, above);
  Words **lists[] = {&folder->definitions, &folder->includes, &folder->options, &folder->links};
  const Words *inherited[] = {parent->definitions, parent->includes, parent->options,
                              parent->links};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    *lists[i] = list_new(reader);
    list_extend(reader, *lists[i], inherited[i], 0);
  }
  g_hash_table_insert(cmake->folders, (char *)path, folder);
  CMakeFolder *outer_folder = cmake->folder;
  CMakeScope *outer_scope = cmake->scope;
  cmake->folder = folder;
  cmake->scope = folder->scope;
  preset(cmake, "CMAKE_CURRENT_SOURCE_DIR", text_of_path(reader, path));
  preset(cmake, "CMAKE_CURRENT_BINARY_DIR", text_of_path(reader, folder->binary));
  run_file(cmake, text_printf(reader, "%s/CMakeLists.txt", path));
  // What the parent sets from here on does not reach this folder.
  for (const CMakeScope *scope = above; scope; scope = scope->parent) {
    GHashTableIter each;
    void *name, *value;
    g_hash_table_iter_init(&each, scope->variables);
    while (g_hash_table_iter_next(&each, &name, &value) && reader_spend(reader, 1))
      if (!g_hash_table_contains(folder->scope->variables, name)) preset(cmake, name, value);
  }
  folder->scope->parent = NULL;
  cmake->folder = outer_folder;
  cmake->scope = outer_scope;
}

// Takes note of the function or macro at `at`, and returns the index of its end.
static guint define(CMake *cmake, const Words *commands, guint at, guint to) {
  Reader *reader = cmake->reader;
  const Command *command = commands->pdata[at];
  Routine *routine = READER_NEW(reader, Routine);
  routine->commands = commands;
  routine->from = at + 1;
  routine->to = block_next(reader, commands, at, to);
  routine->header = expand_arguments(cmake, command, FALSE);
  routine->macro = *command->name == 'm';
  const char *name = text_keep(reader, g_ascii_strdown(list_at(routine->header, 0), -1));
  if (*name) g_hash_table_insert(cmake->routines, (char *)name, routine);
  return routine->to;
}

// The path of a module of the project's own, or NULL.
static const char *find_module(CMake *cmake, const char *name) {
  Reader *reader = cmake->reader;
  Words *folders = list_split(reader, cmake_get(cmake, "CMAKE_MODULE_PATH"), ";");
  EACH (const char, folder, folders) {
    const char *module = text_printf(reader, "%s/%s.cmake", folder, name);
    const char *path = reader_path(reader, cmake->folder->path, module);
    if (reader_finds(reader, path, G_FILE_TEST_IS_REGULAR)) return path;
  }
  return NULL;
}

// A module that finds a package looks at the machine, so only its functions and macros are taken.
static void take_routines(CMake *cmake, const char *module) {
  Reader *reader = cmake->reader;
  const char *path = words_have("FindCUDA*", module) ? NULL : find_module(cmake, module);
  const char *text = reader_load(reader, path);
  const Words *commands = parse(reader, path, text ? text : "");
  for (guint at = 0; at < commands->len; at++)
    if (words_have("function macro", ((const Command *)commands->pdata[at])->name))
      at = define(cmake, commands, at, commands->len);
}

static void include(CMake *cmake, const char *name) {
  Reader *reader = cmake->reader;
  if (words_have("FindCUDA* FindTensor*", name)) {
    list_add(reader, cmake->packages, text_keep(reader, g_ascii_strdown(name + 4, -1)));
    return take_routines(cmake, name);
  }
  const char *module = find_module(cmake, name);
  run_file(cmake, module ? module : reader_path(reader, cmake->folder->path, name));
}

static void run_command(CMake *cmake, const char *name, const Words *arguments) {
  Reader *reader = cmake->reader;
  const Routine *routine = g_hash_table_lookup(cmake->routines, name);
  const char *first = list_at(arguments, 0);
  if (g_str_equal(name, "find_package")) take_routines(cmake, text_printf(reader, "Find%s", first));
  // A project's copy of FindCUDA does what the real one does.
  if (routine && !words_have("cuda_add_library cuda_compile cuda_wrap_srcs", name)) {
    call(cmake, routine, arguments);
  } else if (words_have("return break continue", name)) {
    cmake->flow = *name == 'r' ? CMAKE_RETURN : *name == 'b' ? CMAKE_BREAK : CMAKE_CONTINUE;
  } else if (g_str_equal(name, "include")) {
    include(cmake, first);
  } else if (g_str_equal(name, "add_subdirectory")) {
    run_folder(cmake, cmake->folder, cmake->scope, reader_path(reader, cmake->folder->path, first));
  } else if (!cmake_value_command(cmake, name, arguments) &&
             !cmake_target_command(cmake, name, arguments) &&
             !words_have("message install cmake_* enable_* add_* target_* mark_as_* export",
                         name)) {
    // Any name that it is given may be that of its result.
    EACH (const char, word, arguments)
      if (pattern_found("^[A-Za-z_]\\w*$", word) && !cmake_get(cmake, word))
        cmake_set(cmake, word, text_computed_by(name));
  }
}

static void run(CMake *cmake, const Words *commands, guint from, guint to) {
  Reader *reader = cmake->reader;
  if (!reader_enter(reader)) return;
  for (guint at = from; at < to && !cmake->flow && reader_spend(reader, 4); at++) {
    const Command *command = commands->pdata[at];
    reader->script = command->script;
    reader->line = command->line;
    if (g_str_equal(command->name, "if")) {
      at = run_if(cmake, commands, at, to);
    } else if (words_have("foreach while", command->name)) {
      guint end = block_next(reader, commands, at, to);
      run_loop(cmake, commands, at, end);
      at = end;
    } else if (words_have("function macro", command->name)) {
      at = define(cmake, commands, at, to);
    } else {
      run_command(cmake, command->name, expand_arguments(cmake, command, FALSE));
    }
  }
  reader_leave(reader);
}

const Words *cmake_read(Reader *reader, const Words *scripts, const char *option) {
  const char *top = text_keep(reader, g_path_get_dirname(scripts->pdata[0]));
  CMakeFolder outside = {.path = top, .binary = text_printf(reader, "%s/" BUILD_FOLDER, top)};
  outside.scope = scope_new(reader, NULL);
  CMake cmake = {.reader = reader,
                 .scope = outside.scope,
                 .folder = &outside,
                 .cache = reader_table(reader),
                 .routines = reader_table(reader),
                 .folders = reader_table(reader),
                 .libraries = reader_table(reader),
                 .files = reader_table(reader),
                 .option = option,
                 .options = list_new(reader),
                 .order = list_new(reader),
                 .packages = list_new(reader)};
  for (size_t i = 0; i < G_N_ELEMENTS(kPresets); i++)
    preset(&cmake, kPresets[i][0], kPresets[i][1]);
  const char *source = text_of_path(reader, top);
  const char *binary = text_of_path(reader, outside.binary);
  preset(&cmake, "CMAKE_SOURCE_DIR", source);
  preset(&cmake, "PROJECT_SOURCE_DIR", source);
  preset(&cmake, "CMAKE_BINARY_DIR", binary);
  preset(&cmake, "PROJECT_BINARY_DIR", binary);
  EACH (const char, script, scripts) {
    const char *path = text_keep(reader, g_path_get_dirname(script));
    if (g_hash_table_contains(cmake.folders, path)) continue;
    const CMakeFolder *parent = NULL;
    for (const char *up = path; !parent && strlen(up) > strlen(top);) {
      up = text_keep(reader, g_path_get_dirname(up));
      parent = g_hash_table_lookup(cmake.folders, up);
    }
    if (!parent) parent = &outside;
    // A scope between the two takes what the folder sets with PARENT_SCOPE.
    run_folder(&cmake, parent, scope_new(reader, parent->scope), path);
    cmake_draft_targets(&cmake);
    cmake.round++;
  }
  const CMakeFolder *first = g_hash_table_lookup(cmake.folders, top);
  if (first) list_extend(reader, reader->plain_flags, first->definitions, 0);
  return cmake.options;
}
