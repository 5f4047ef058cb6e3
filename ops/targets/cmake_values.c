// The commands that set variables.
#include "base/pattern.h"
#include "ops/targets/cmake.h"

static guint position(const Words *words, const char *word) {
  guint at = 0;
  while (at < words->len && !g_str_equal(words->pdata[at], word)) at++;
  return at;
}

static const char *join_range(Reader *reader, const Words *words, guint from, guint to) {
  Words *part = list_new(reader);
  for (guint i = from; i < to; i++) list_add(reader, part, words->pdata[i]);
  return list_join(reader, part, 0, ";");
}

static void set_cached(CMake *cmake, const char *name, const char *value, gboolean force) {
  const char *old = g_hash_table_lookup(cmake->cache, name);
  if (old && !force) return;
  Truth state = reader_switch(cmake->reader, name);
  if (state != MAYBE && pattern_found("(?i)^(on|off|true|false|yes|no|0|1|)$", value) && !force)
    value = state == YES ? "ON" : "OFF";
  g_hash_table_insert(cmake->cache, (char *)name, (char *)text_assigned(cmake->reader, old, value));
}

static void run_set(CMake *cmake, const Words *arguments) {
  const char *name = list_at(arguments, 0);
  guint cache = position(arguments, "CACHE");
  guint end = MIN(cache, position(arguments, "PARENT_SCOPE"));
  const char *value = end > 1 ? join_range(cmake->reader, arguments, 1, end) : NULL;
  if (cache < arguments->len) {
    gboolean force = strings_has(arguments, "FORCE") || strings_has(arguments, "INTERNAL");
    set_cached(cmake, name, value ? value : "", force);
  } else if (end == arguments->len) {
    cmake_set(cmake, name, value);
  } else if (cmake->scope->parent) {
    CMakeScope *own = cmake->scope;
    g_hash_table_insert(own->variables, (char *)name, (char *)cmake_get(cmake, name));
    cmake->scope = own->parent;
    cmake_set(cmake, name, value);
    cmake->scope = own;
  }
}

static void run_unset(CMake *cmake, const Words *arguments) {
  if (strings_has(arguments, "CACHE"))
    g_hash_table_remove(cmake->cache, list_at(arguments, 0));
  else
    run_set(cmake, arguments);
}

static void run_option(CMake *cmake, const Words *arguments) {
  set_cached(cmake, list_at(arguments, 0), arguments->len > 2 ? arguments->pdata[2] : "OFF", FALSE);
}

static void run_project(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  const char *name = list_at(arguments, 0);
  cmake_set(cmake, "PROJECT_NAME", name);
  if (!cmake_get(cmake, "CMAKE_PROJECT_NAME")) cmake_set(cmake, "CMAKE_PROJECT_NAME", name);
  const char *version = list_at(arguments, position(arguments, "VERSION") + 1);
  Words *numbers = list_split(reader, version, ".");
  const char *const values[][2] = {{"SOURCE_DIR", text_of_path(reader, cmake->folder->path)},
                                   {"BINARY_DIR", text_of_path(reader, cmake->folder->binary)},
                                   {"VERSION", version},
                                   {"VERSION_MAJOR", list_at(numbers, 0)},
                                   {"VERSION_MINOR", list_at(numbers, 1)},
                                   {"VERSION_PATCH", list_at(numbers, 2)}};
  for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
    cmake_set(cmake, text_printf(reader, "PROJECT_%s", values[i][0]), values[i][1]);
    cmake_set(cmake, text_printf(reader, "%s_%s", name, values[i][0]), values[i][1]);
  }
}

// Keeps an item, drops it, or marks it.
static void keep_if(Reader *reader, Words *list, const char *item, Truth truth) {
  if (truth != NO)
    list_add(reader, list, truth == YES ? item : text_printf(reader, PERHAPS "%s", item));
}

static void run_list(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  const char *verb = list_at(arguments, 0), *name = list_at(arguments, 1);
  const char *third = list_at(arguments, 2), *last = list_at(arguments, arguments->len - 1);
  const char *old = cmake_get(cmake, name);
  Words *items = list_split(reader, old, ";");
  gboolean known = !old || text_known(old);
  Words *result = list_new(reader);
  if (g_str_equal(verb, "APPEND")) {
    list_extend(reader, result, items, 0);
    list_extend(reader, result, arguments, 2);
  } else if (g_str_equal(verb, "PREPEND") || (g_str_equal(verb, "INSERT") && *third == '0')) {
    list_extend(reader, result, arguments, *verb == 'P' ? 2 : 3);
    list_extend(reader, result, items, 0);
  } else if (words_have("REMOVE_ITEM REMOVE_DUPLICATES", verb)) {
    EACH (const char, item, items) {
      Truth listed = truth_of(arguments->len == 2 && strings_has(result, item));
      reader_spend(reader, (arguments->len + result->len) / 4);
      for (guint i = 2; i < arguments->len && !reader->exhausted; i++)
        listed = MAX(listed, text_equal(text_bare(reader, item), arguments->pdata[i]));
      keep_if(reader, result, item, truth_not(listed));
      if (reader->exhausted) break;
    }
  } else if (g_str_equal(verb, "FILTER")) {
    EACH (const char, item, items) {
      Truth fits = cmake_match(cmake, last, text_shown(reader, item));
      keep_if(reader, result, item, *third == 'I' ? fits : truth_not(fits));
    }
  } else if (g_str_equal(verb, "SORT") && arguments->len == 2) {
    list_extend(reader, result, items, 0);
    strings_sort(result);
  } else if (g_str_equal(verb, "TRANSFORM") && words_have("PREPEND APPEND", third) &&
             arguments->len == 4U + 2 * strings_has(arguments, "OUTPUT_VARIABLE")) {
    const char *more = list_at(arguments, 3);
    EACH (const char, item, items)
      list_add(
          reader, result,
          text_printf(reader, "%s%s", *third == 'P' ? more : item, *third == 'P' ? item : more));
    if (arguments->len > 4) name = last;
  } else {
    const char *value = UNKNOWN;
    gint64 index = g_ascii_strtoll(third, NULL, 10);
    guint found = position(items, third);
    if (g_str_equal(verb, "JOIN")) value = list_join(reader, items, 0, third);
    known &= text_known(third) && arguments->len <= 4;
    if (known && g_str_equal(verb, "LENGTH")) value = text_printf(reader, "%u", items->len);
    if (known && g_str_equal(verb, "GET"))
      value = list_at(items, (guint)(index < 0 ? index + items->len : index));
    if (known && g_str_equal(verb, "FIND"))
      value = text_printf(reader, "%d", found < items->len ? (int)found : -1);
    if (old && g_str_equal(old, SUPPLIED)) value = SUPPLIED;
    gboolean reads = words_have("LENGTH GET JOIN FIND SUBLIST", verb) ||
                     strings_has(arguments, "OUTPUT_VARIABLE");
    if (g_str_has_prefix(verb, "POP_"))
      for (guint i = 2; i < arguments->len; i++) cmake_set(cmake, arguments->pdata[i], UNKNOWN);
    return cmake_set(cmake, reads ? last : name, value);
  }
  cmake_set(cmake, name, list_join(reader, result, 0, ";"));
}

static const char *unknown_from(const char *text) {
  return strstr(text, SUPPLIED) ? SUPPLIED : UNKNOWN;
}

// string(REGEX MATCH|MATCHALL pattern out text...), string(REGEX REPLACE pattern with out text...)
static void run_regex(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  const char *mode = list_at(arguments, 1), *pattern = list_at(arguments, 2);
  guint out = *mode == 'R' ? 4 : 3;
  const char *text = list_join(reader, arguments, out + 1, "");
  const char *value = unknown_from(text);
  if (g_str_equal(mode, "MATCH") && cmake_match(cmake, pattern, text) != MAYBE)
    value = cmake_get(cmake, "CMAKE_MATCH_0");
  const char *with = list_at(arguments, 3);
  g_autoptr(GRegex) regex = *mode == 'R' ? cmake_regex(cmake, pattern, text) : NULL;
  char *replaced =
      regex && strlen(with) < 256 ? g_regex_replace(regex, text, -1, 0, with, 0, NULL) : NULL;
  cmake_set(cmake, list_at(arguments, out), replaced ? text_keep(reader, replaced) : value);
}

static void run_string(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  const char *verb = list_at(arguments, 0), *second = list_at(arguments, 1);
  const char *third = list_at(arguments, 2);
  const char *rest = list_join(reader, arguments, 2, "");
  if (g_str_equal(verb, "REGEX")) {
    run_regex(cmake, arguments);
  } else if (words_have("APPEND PREPEND CONCAT", verb)) {
    const char *old = *verb == 'C' ? NULL : cmake_get(cmake, second);
    if (!old) old = "";
    cmake_set(cmake, second,
              text_printf(reader, "%s%s", *verb == 'P' ? rest : old, *verb == 'P' ? old : rest));
  } else if (g_str_equal(verb, "REPLACE")) {
    const char *text = list_join(reader, arguments, 4, "");
    cmake_set(cmake, list_at(arguments, 3), text_replace(reader, text, second, third));
  } else if (g_str_equal(verb, "JOIN")) {
    cmake_set(cmake, third, list_join(reader, arguments, 3, second));
  } else if (words_have("TOUPPER TOLOWER STRIP", verb)) {
    char *value = *verb == 'S'     ? g_strstrip(g_strdup(second))
                  : verb[2] == 'U' ? g_ascii_strup(second, -1)
                                   : g_ascii_strdown(second, -1);
    cmake_set(cmake, third, text_keep(reader, value));
  } else {
    guint out = words_have("TIMESTAMP MD5 SHA* UUID JSON", verb) ? 1
                : g_str_equal(verb, "FIND")                      ? 3
                : g_str_equal(verb, "CONFIGURE")                 ? 2
                                                                 : arguments->len - 1;
    cmake_set(cmake, list_at(arguments, out), unknown_from(second));
  }
}

static void run_file(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  const char *verb = list_at(arguments, 0);
  if (words_have("READ STRINGS SIZE TIMESTAMP REAL_PATH TO_*", verb))
    cmake_set(cmake, list_at(arguments, 2), unknown_from(list_at(arguments, 1)));
  if (words_have("RELATIVE_PATH MD5 SHA*", verb)) cmake_set(cmake, list_at(arguments, 1), UNKNOWN);
  if (!words_have("GLOB GLOB_RECURSE", verb)) return;
  Words *found = list_new(reader);
  const char *base = NULL;
  for (guint i = 2; i < arguments->len; i++) {
    const char *word = arguments->pdata[i];
    if (g_str_equal(word, "RELATIVE"))
      base = reader_path(reader, cmake->folder->path, list_at(arguments, i + 1));
    i += words_have("RELATIVE LIST_DIRECTORIES", word);
    if (words_have("RELATIVE LIST_DIRECTORIES CONFIGURE_DEPENDS FOLLOW_SYMLINKS", word)) continue;
    Words *patterns = list_split(reader, word, ";");
    EACH (const char, written, patterns) {
      const char *pattern = cmake_absolute(cmake, written);
      if (verb[4] && text_known(pattern))
        pattern = text_printf(reader, "%s/**/%s", text_folder(reader, pattern), path_name(pattern));
      Words *matches = reader_glob(reader, NULL, pattern);
      EACH (const char, match, matches) {
        const char *path = base ? reader_path(reader, NULL, match) : NULL;
        const char *way = path ? text_keep(reader, path_relative(base, path)) : NULL;
        list_add(reader, found, way ? text_of_path(reader, way) : match);
      }
    }
  }
  cmake_set(cmake, list_at(arguments, 1), list_join(reader, found, 0, ";"));
}

static void run_aux_source_directory(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  Words *found = list_split(reader, cmake_get(cmake, list_at(arguments, 1)), ";");
  Words *files =
      reader_glob(reader, cmake->folder->path, text_printf(reader, "%s/*", list_at(arguments, 0)));
  EACH (const char, file, files)
    if (words_end(SOURCE_SUFFIXES, file) || !text_known(file)) list_add(reader, found, file);
  cmake_set(cmake, list_at(arguments, 1), list_join(reader, found, 0, ";"));
}

static void run_get_filename_component(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  const char *path = list_at(arguments, 1), *mode = list_at(arguments, 2);
  const char *name = path_name(path);
  const char *dot = words_have("NAME_WLE LAST_EXT", mode) ? strrchr(name, '.') : strchr(name, '.');
  if (!dot) dot = name + strlen(name);
  const char *value = unknown_from(path);
  if (g_str_equal(path, "nvcc")) {
    value = SUPPLIED;
  } else if (words_have("DIRECTORY PATH", mode)) {
    value = name == path && text_known(path) ? "" : text_folder(reader, path);
  } else if (words_have("ABSOLUTE REALPATH", mode) && text_known(path)) {
    const char *base = g_str_equal(list_at(arguments, 3), "BASE_DIR") ? list_at(arguments, 4) : ".";
    base = reader_path(reader, cmake->folder->path, base);
    value = text_of_path(reader, reader_path(reader, base, path));
  } else if (words_have("NAME*", mode)) {
    value = mode[4] ? text_part(reader, name, dot - name) : name;
  } else if (words_have("EXT LAST_EXT", mode) && text_known(name)) {
    value = dot;
  }
  cmake_set(cmake, list_at(arguments, 0), value);
}

static void run_separate_arguments(CMake *cmake, const Words *arguments) {
  const char *name = list_at(arguments, 0);
  const char *text = arguments->len > 2 ? arguments->pdata[2] : cmake_get(cmake, name);
  cmake_set(cmake, name, list_join(cmake->reader, list_split_flags(cmake->reader, text), 0, ";"));
}

// cmake_parse_arguments(prefix options singles multiples arguments...)
static void run_parse_arguments(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  gboolean from_argv = g_str_equal(list_at(arguments, 0), "PARSE_ARGV");
  guint at = from_argv ? 2 : 0;
  Words *given = list_split(
      reader, from_argv ? cmake_get(cmake, "ARGV") : list_join(reader, arguments, 4, ";"), ";");
  const char *prefix = list_at(arguments, at);
  const char *rest = text_printf(reader, "%s_UNPARSED_ARGUMENTS", prefix);
  cmake_set(cmake, rest, NULL);
  Words *keywords[3];
  for (guint kind = 0; kind < 3; kind++) {
    keywords[kind] = list_split(reader, list_at(arguments, at + 1 + kind), ";");
    EACH (const char, keyword, keywords[kind])
      cmake_set(cmake, text_printf(reader, "%s_%s", prefix, keyword), kind ? NULL : "FALSE");
  }
  const char *variable = rest;
  gboolean single = FALSE;
  guint skipped = from_argv ? (guint)g_ascii_strtoull(list_at(arguments, 1), NULL, 10) : 0;
  for (guint i = skipped; i < given->len && !reader->exhausted; i++) {
    const char *word = given->pdata[i];
    guint kind = 0;
    while (kind < 3 && reader_spend(reader, keywords[kind]->len) &&
           !strings_has(keywords[kind], word))
      kind++;
    if (kind < 3) {
      variable = text_printf(reader, "%s_%s", prefix, word);
      single = kind == 1;
      if (kind == 0) cmake_set(cmake, variable, "TRUE");
    } else {
      const char *old = cmake_get(cmake, variable);
      cmake_set(cmake, variable, old && *old ? text_printf(reader, "%s;%s", old, word) : word);
    }
    if (kind == 0 || (kind == 3 && single)) variable = rest;
  }
}

static void run_execute_process(CMake *cmake, const Words *arguments) {
  const char *value = text_computed_by(list_join(cmake->reader, arguments, 0, " "));
  for (guint i = 0; i + 1 < arguments->len; i++) {
    const char *word = arguments->pdata[i];
    if (!g_str_has_suffix(word, "_VARIABLE")) continue;
    gboolean succeeds = *word == 'R' && *value == *SUPPLIED;
    cmake_set(cmake, arguments->pdata[i + 1], succeeds ? "0" : value);
  }
}

static void run_find_package(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  const char *name = list_at(arguments, 0);
  if (!*name) return;
  list_add(reader, cmake->packages, text_keep(reader, g_ascii_strdown(name, -1)));
  if (!strings_has(arguments, "REQUIRED") || reader_switch(reader, name) != MAYBE) return;
  cmake_set(cmake, text_printf(reader, "%s_FOUND", name), "1");
  cmake_set(cmake, text_printf(reader, "%s_FOUND", text_keep(reader, g_ascii_strup(name, -1))),
            "1");
}

// find_library(variable NAMES name ...) gives a path, of which only the end is known.
static void run_find_library(CMake *cmake, const Words *arguments) {
  Reader *reader = cmake->reader;
  const char *name = list_at(arguments, 1 + g_str_equal(list_at(arguments, 1), "NAMES"));
  const char *value = text_computed_by(name);
  if (*value != *SUPPLIED) value = text_printf(reader, UNKNOWN "/lib%s.so", name);
  set_cached(cmake, list_at(arguments, 0), value, FALSE);
}

static void run_find(CMake *cmake, const Words *arguments) {
  const char *value = text_computed_by(list_join(cmake->reader, arguments, 0, " "));
  if (strings_has(arguments, "nvcc")) value = cmake->reader->gpu ? "nvcc" : "NOTFOUND";
  set_cached(cmake, list_at(arguments, 0), value, FALSE);
}

static void forget_first(CMake *cmake, const Words *arguments) {
  cmake_set(cmake, list_at(arguments, 0), UNKNOWN);
}

static void run_math(CMake *cmake, const Words *arguments) {
  const char *expression = list_at(arguments, 2);
  g_auto(GStrv) parts = pattern_match("^ *(\\d{1,9}) *([-+*]) *(\\d{1,9}) *$", expression);
  const char *value = UNKNOWN;
  if (parts && arguments->len == 3) {
    gint64 a = g_ascii_strtoll(parts[1], NULL, 10), b = g_ascii_strtoll(parts[3], NULL, 10);
    gint64 result = *parts[2] == '+' ? a + b : *parts[2] == '-' ? a - b : a * b;
    value = text_printf(cmake->reader, "%" G_GINT64_FORMAT, result);
  }
  cmake_set(cmake, list_at(arguments, 1), value);
}

static void run_protobuf(CMake *cmake, const Words *arguments) {
  cmake_set(cmake, list_at(arguments, 0), "generated.pb.cc");
  cmake_set(cmake, list_at(arguments, 1), "generated.pb.h");
}

static const struct {
  const char *names;
  void (*run)(CMake *cmake, const Words *arguments);
} kCommands[] = {
    {"set", run_set},
    {"unset", run_unset},
    {"option", run_option},
    {"project", run_project},
    {"list", run_list},
    {"string", run_string},
    {"file", run_file},
    {"math", run_math},
    {"aux_source_directory", run_aux_source_directory},
    {"get_filename_component", run_get_filename_component},
    {"separate_arguments", run_separate_arguments},
    {"cmake_parse_arguments", run_parse_arguments},
    {"execute_process exec_program", run_execute_process},
    {"find_package pkg_check_modules pkg_search_module", run_find_package},
    {"find_library", run_find_library},
    {"find_path find_file find_program", run_find},
    {"get_* try_* cmake_dependent_option", forget_first},
    {"protobuf_generate_cpp", run_protobuf},
};

gboolean cmake_value_command(CMake *cmake, const char *name, const Words *arguments) {
  for (size_t i = 0; i < G_N_ELEMENTS(kCommands); i++) {
    if (!words_have(kCommands[i].names, name)) continue;
    if (arguments->len) kCommands[i].run(cmake, arguments);
    return TRUE;
  }
  return FALSE;
}
