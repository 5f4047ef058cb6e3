// if() and generator expressions.
#include <stdlib.h>

#include "base/pattern.h"
#include "ops/targets/cmake.h"

#define FALSE_CONSTANT "(?i)^(0|off|no|false|n|ignore|(.*-)?notfound|)$"
#define TRUE_CONSTANT "(?i)^(on|yes|true|y|-?0*[1-9][0-9.]*)$"
#define MAX_REGEX_TEXT 2048

typedef struct {
  CMake *cmake;
  const Words *words;
  guint at;
} Condition;

Truth cmake_truth(const char *value) {
  if (g_str_equal(value, SUPPLIED)) return YES;
  return text_known(value) ? truth_of(!pattern_found(FALSE_CONSTANT, value)) : MAYBE;
}

GRegex *cmake_regex(CMake *cmake, const char *pattern, const char *text) {
  if (!text_known(pattern) || !text_known(text) ||
      strlen(pattern) + strlen(text) > MAX_REGEX_TEXT ||
      !reader_spend(cmake->reader, 200 + strlen(text)))
    return NULL;
  g_autofree char *bounded = g_strconcat("(*LIMIT_MATCH=20000)", pattern, NULL);
  return g_regex_new(bounded, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
}

Truth cmake_match(CMake *cmake, const char *pattern, const char *text) {
  Reader *reader = cmake->reader;
  g_autoptr(GRegex) regex = cmake_regex(cmake, pattern, text);
  g_autoptr(GMatchInfo) match = NULL;
  g_autoptr(GError) error = NULL;
  gboolean found = regex && g_regex_match_full(regex, text, -1, 0, 0, &match, &error);
  Truth truth = regex && !error ? truth_of(found) : MAYBE;
  for (int i = 0; i < 10; i++) {
    char *group = found ? g_match_info_fetch(match, i) : NULL;
    const char *value = group ? text_keep(reader, group) : truth == MAYBE ? UNKNOWN : "";
    cmake_set(cmake, text_printf(reader, "CMAKE_MATCH_%d", i), value);
  }
  return truth;
}

static const char *unquoted(const char *word) { return word + (*word == *CMAKE_QUOTED); }

// An unquoted word is a variable's name, if there is such a variable.
static const char *operand(CMake *cmake, const char *word) {
  const char *value = *word == *CMAKE_QUOTED ? NULL : cmake_get(cmake, word);
  // A word such as CUDA, on the right of STREQUAL, is no switch.
  if (value && reader_switch(cmake->reader, word) != MAYBE && !strchr(word, '_')) value = NULL;
  return value ? value : unquoted(word);
}

static int compare_versions(const char *a, const char *b) {
  while (g_ascii_isdigit(*a) || g_ascii_isdigit(*b)) {
    char *rest_a, *rest_b;
    guint64 x = g_ascii_strtoull(a, &rest_a, 10), y = g_ascii_strtoull(b, &rest_b, 10);
    if (x != y) return x < y ? -1 : 1;
    a = rest_a + (*rest_a == '.');
    b = rest_b + (*rest_b == '.');
  }
  return 0;
}

static Truth compare(const char *a, const char *test, const char *b) {
  if (g_str_equal(test, "STREQUAL")) return text_equal(a, b);
  if (!text_known(a) || !text_known(b)) return MAYBE;
  int order = strcmp(a, b);
  if (g_str_has_prefix(test, "VERSION_")) {
    order = compare_versions(a, b);
  } else if (!g_str_has_prefix(test, "STR")) {
    char *rest_a, *rest_b;
    double x = g_ascii_strtod(a, &rest_a), y = g_ascii_strtod(b, &rest_b);
    if (rest_a == a || rest_b == b) return NO;
    order = (x > y) - (x < y);
  }
  return truth_of(strstr(test, order < 0 ? "LESS" : order > 0 ? "GREATER" : "EQUAL") != NULL);
}

static Truth test_unary(CMake *cmake, const char *test, const char *word) {
  Reader *reader = cmake->reader;
  if (!text_known(word) && !words_have("EXISTS IS_DIRECTORY", test)) return MAYBE;
  if (g_str_equal(test, "DEFINED")) {
    gboolean environment = g_str_has_prefix(word, "ENV{") && g_str_has_suffix(word, "}");
    const char *value =
        environment ? reader_environment(reader, text_part(reader, word + 4, strlen(word) - 5))
                    : cmake_get(cmake, word);
    return value && *value == *PERHAPS ? MAYBE : truth_of(value != NULL);
  }
  if (g_str_equal(test, "TARGET"))
    return g_hash_table_contains(cmake->libraries, word) ? YES : strstr(word, "::") ? MAYBE : NO;
  if (g_str_equal(test, "COMMAND")) return g_hash_table_contains(cmake->routines, word) + MAYBE;
  if (g_str_equal(test, "IS_ABSOLUTE")) return truth_of(*word == '/');
  if (g_str_equal(test, "POLICY")) return YES;
  return reader_exists(reader, cmake->folder->path, word,
                       *test == 'E' ? G_FILE_TEST_EXISTS : G_FILE_TEST_IS_DIR);
}

static gboolean takes(Condition *condition, const char *word) {
  gboolean fits = g_str_equal(list_at(condition->words, condition->at), word);
  condition->at += fits;
  return fits;
}

static Truth read_chain(Condition *condition);

// NOT x | ( chain ) | DEFINED x | x STREQUAL y | x
static Truth read_test(Condition *condition) {
  CMake *cmake = condition->cmake;
  gboolean negated = FALSE;
  while (takes(condition, "NOT")) negated = !negated;
  const char *word = list_at(condition->words, condition->at++);
  const char *next = list_at(condition->words, condition->at);
  Truth truth;
  if (g_str_equal(word, "(")) {
    truth = read_chain(condition);
    takes(condition, ")");
  } else if (words_have("DEFINED TARGET COMMAND POLICY EXISTS IS_DIRECTORY IS_ABSOLUTE", word)) {
    condition->at++;
    truth = test_unary(cmake, word, unquoted(next));
  } else if (words_have("MATCHES IN_LIST STREQUAL STRLESS* STRGREATER* EQUAL LESS* GREATER* "
                        "VERSION_EQUAL VERSION_LESS* VERSION_GREATER*",
                        next)) {
    const char *left = operand(cmake, word);
    const char *right = list_at(condition->words, condition->at + 1);
    condition->at += 2;
    if (*next == 'M') {
      truth = cmake_match(cmake, unquoted(right), left);
    } else if (*next == 'I') {
      Words *items = list_split(cmake->reader, cmake_get(cmake, unquoted(right)), ";");
      truth = NO;
      EACH (const char, item, items) truth = MAX(truth, text_equal(item, left));
    } else {
      truth = compare(left, next, operand(cmake, right));
    }
  } else if (pattern_found(TRUE_CONSTANT, unquoted(word))) {
    truth = YES;
  } else if (*word == *CMAKE_QUOTED || pattern_found(FALSE_CONSTANT, word)) {
    truth = text_known(word) ? NO : MAYBE;
  } else {
    const char *value = cmake_get(cmake, word);
    truth = value ? cmake_truth(value) : NO;
  }
  return negated ? truth_not(truth) : truth;
}

// AND and OR bind equally, from the left.
static Truth read_chain(Condition *condition) {
  if (!reader_enter(condition->cmake->reader)) return MAYBE;
  Truth truth = read_test(condition);
  for (gboolean both; (both = takes(condition, "AND")) || takes(condition, "OR");) {
    Truth other = read_test(condition);
    truth = both ? MIN(truth, other) : MAX(truth, other);
  }
  reader_leave(condition->cmake->reader);
  return truth;
}

Truth cmake_condition(CMake *cmake, const Words *arguments) {
  Condition condition = {.cmake = cmake, .words = arguments};
  Truth truth = read_chain(&condition);
  return condition.at < arguments->len || cmake->reader->exhausted ? MAYBE : truth;
}

static const char *digit(Truth truth) { return truth == MAYBE ? UNKNOWN : truth ? "1" : "0"; }

static const char *when(Reader *reader, Truth truth, const char *text) {
  reader->unsure += truth == MAYBE;
  const char *result = truth == NO ? "" : text_here(reader, text);
  reader->unsure -= truth == MAYBE;
  return result;
}

// $<name:a,b>
static const char *apply(CMake *cmake, const char *name, const Words *parts, const char *language) {
  Reader *reader = cmake->reader;
  const char *all = list_join(reader, parts, 0, ",");
  const char *first = list_at(parts, 0);
  if (words_have("0 1", name) || !text_known(name)) return when(reader, cmake_truth(name), all);
  if (words_have("BUILD_INTERFACE LINK_ONLY TARGET_OBJECTS TARGET_NAME", name))
    return g_str_equal(name, "TARGET_OBJECTS") ? text_printf(reader, "objects:%s", all) : all;
  if (g_str_equal(name, "INSTALL_INTERFACE")) return "";
  if (g_str_equal(name, "COMMA")) return ",";
  if (g_str_equal(name, "BOOL")) return digit(cmake_truth(all));
  if (g_str_equal(name, "NOT")) return digit(truth_not(cmake_truth(all)));
  if (words_have("STREQUAL EQUAL", name)) return digit(text_equal(first, list_at(parts, 1)));
  if (g_str_equal(name, "IF")) {
    Truth holds = cmake_truth(first);
    if (holds != MAYBE) return list_at(parts, holds ? 1 : 2);
    return when(reader, MAYBE, list_join(reader, parts, 1, ";"));
  }
  if (words_have("AND OR", name)) {
    Truth truth = truth_of(*name == 'A');
    EACH (const char, part, parts)
      truth = *name == 'A' ? MIN(truth, cmake_truth(part)) : MAX(truth, cmake_truth(part));
    return digit(truth);
  }
  if (g_str_equal(name, "COMPILE_LANG_AND_ID"))
    return digit(truth_of(g_str_equal(first, language) &&
                          strings_has(parts, g_str_equal(first, "CUDA") ? "NVIDIA" : "GNU")));
  const char *fact = g_str_equal(name, "COMPILE_LANGUAGE")               ? language
                     : g_str_equal(name, "PLATFORM_ID")                  ? "Linux"
                     : g_str_equal(name, "CUDA_COMPILER_ID")             ? "NVIDIA"
                     : words_have("C_COMPILER_ID CXX_COMPILER_ID", name) ? "GNU"
                     : g_str_equal(name, "CONFIG")                       ? ""
                                                                         : NULL;
  if (!fact) return UNKNOWN;
  return parts->len ? digit(truth_of(strings_has(parts, fact))) : fact;
}

// Evaluates up to one of the `stops`, or the end.
static const char *generate(CMake *cmake, const char **at, const char *stops,
                            const char *language) {
  Reader *reader = cmake->reader;
  if (!reader_enter(reader)) return UNKNOWN;
  GString *text = g_string_new(NULL);
  while (!strchr(stops, **at) && !reader->exhausted) {
    if (!g_str_has_prefix(*at, "$<")) {
      g_string_append_c(text, *(*at)++);
      continue;
    }
    *at += 2;
    const char *name = generate(cmake, at, ":>", language);
    Words *parts = list_new(reader);
    while (**at && *(*at)++ != '>' && !reader->exhausted)
      list_add(reader, parts, generate(cmake, at, ",>", language));
    text_append(reader, text, apply(cmake, name, parts, language));
  }
  reader_leave(reader);
  return text_keep(reader, g_string_free(text, FALSE));
}

const char *cmake_generate(CMake *cmake, const char *text, const char *language) {
  return strstr(text, "$<") ? generate(cmake, &text, "", language) : text;
}
