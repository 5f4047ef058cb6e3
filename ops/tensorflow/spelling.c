#include "ops/tensorflow/spelling.h"

#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"
#include "ops/elf/elf_file.h"

#define SHORT_TEXT 240
#define LONGEST_TEXT 400
#define CHAR_TRAITS "<char, ?std::char_traits<char>"
#define ABSEIL "absl::(lts_\\w+::)?"

// Each row makes two spellings equal that differ for its reason alone.
static const struct {
  Difference reason;
  const char *pattern, *replacement;
} kEquivalents[] = {
    {DIFFERS_IN_ABI, "\\[abi:cxx11\\]|__cxx11::", ""},
    {DIFFERS_IN_ABI, "std::basic_string" CHAR_TRAITS ", ?std::allocator<char> ?>", "std::string"},
    {DIFFERS_IN_STANDARD, "std::basic_string_view" CHAR_TRAITS " ?>", "std::string_view"},
    {DIFFERS_IN_STANDARD, ABSEIL "(string_view|optional|variant|any|nullopt_t)\\b", "std::\\2"},
    {DIFFERS_IN_RELEASE, "lts_\\w+::", ""},
    {DIFFERS_IN_RELEASE, "\\b(tsl|absl)::", "tensorflow::"},
};

static void replace_in(char **text, const char *pattern, const char *replacement) {
  g_autofree char *before = *text;
  *text = pattern_replace(pattern, before, replacement);
}

static void add_component(GString *key, const char *name, size_t length) {
  if (length > 4 && strncmp(name, "lts_", 4) == 0) return;
  if (length == 7 && strncmp(name, "__cxx11", 7) == 0) return;
  if (key->len) {
    g_string_append(key, "::");
  } else if (g_str_has_prefix(name, length == 3 ? "tsl" : "absl") && length <= 4) {
    g_string_append(key, "tensorflow");
    return;
  }
  g_string_append_len(key, name, (gssize)length);
}

void spelling_key(const char *symbol, GString *key) {
  g_string_truncate(key, 0);
  if (!g_str_has_prefix(symbol, "_Z")) {
    g_string_append(key, symbol);
    return;
  }
  const char *at = symbol + 2, *special = NULL;
  if (at[0] == 'T' && at[1] && strchr("VIST", at[1])) special = at, at += 2;
  gboolean nested = *at == 'N';
  if (nested) at += 1 + strspn(at + 1, "rVKRO");
  if (at[0] == 'S' && g_ascii_islower(at[1])) g_string_append(key, "std"), at += 2;
  while (g_ascii_isdigit(*at) || (*at == 'B' && g_ascii_isdigit(at[1]))) {
    gboolean tag = *at == 'B';
    char *name;
    size_t length = strtoul(at + tag, &name, 10);
    if (strnlen(name, length) < length) break;
    if (!tag) add_component(key, name, length);
    at = name + length;
    if (!nested) break;
  }
  if (nested && *at && !strchr("EI", *at)) special = at;
  if (special) add_component(key, special, strchr("CD", *special) ? 1 : strnlen(special, 2));
}

static char *normalise(const char *spelling, int reasons) {
  char *text = g_strdup(spelling);
  for (size_t i = 0; i < G_N_ELEMENTS(kEquivalents); i++)
    if (reasons & (int)kEquivalents[i].reason)
      replace_in(&text, kEquivalents[i].pattern, kEquivalents[i].replacement);
  replace_in(&text, " ", "");
  return text;
}

// From version 18, Clang puts the type of a dependent non-type template parameter (Tn...) before
// its value (L...). Older demanglers cannot read that, so the symbols themselves are compared.
static gboolean differ_in_parameter_encoding(const char *a, const char *b) {
  while (*a && *a == *b) a++, b++;
  return (g_str_has_prefix(a, "Tn") && *b == 'L') || (g_str_has_prefix(b, "Tn") && *a == 'L');
}

int spelling_compare(const char *wanted, const char *offered) {
  if (differ_in_parameter_encoding(wanted, offered)) return DIFFERS_IN_MANGLING;
  g_autofree char *one = elf_demangle(wanted);
  g_autofree char *other = elf_demangle(offered);
  for (int reasons = 0; one && other && reasons < DIFFERS_IN_SIGNATURE; reasons++) {
    g_autofree char *a = normalise(one, reasons);
    g_autofree char *b = normalise(other, reasons);
    if (g_str_equal(a, b)) return reasons;
  }
  return DIFFERS_IN_SIGNATURE;
}

// `text` with what lies deeper than `keep` pairs of angle brackets left out.
static char *cut_arguments(const char *text, int keep) {
  GString *out = g_string_new(NULL);
  int depth = 0;
  for (const char *c = text; *c; c++) {
    gboolean opens = *c == '<' && c > text && g_ascii_isalnum(c[-1]) &&
                     !(c - text >= 8 && g_str_has_prefix(c - 8, "operator"));
    if (*c == '>' && depth > 0) depth--;
    if (depth <= keep) g_string_append_c(out, *c);
    if (opens && depth++ == keep) g_string_append(out, "...");
  }
  return g_string_free(out, FALSE);
}

char *spelling_shorten(const char *text) {
  char *brief = g_strndup(text, 1 << 16);
  replace_in(&brief, "basic_string" CHAR_TRAITS ", ?std::allocator<char> ?>", "string");
  replace_in(&brief, "basic_string_view" CHAR_TRAITS " ?>", "string_view");
  if (strlen(brief) > SHORT_TEXT)
    replace_in(&brief, " \\{aka [^{}]*\\}| \\(aka '[^']*'\\)| \\[with [^\\]]*\\]", "");
  for (int keep = 2; keep >= 0 && strlen(brief) > SHORT_TEXT; keep--) {
    g_autofree char *before = brief;
    brief = cut_arguments(before, keep);
  }
  if (strlen(brief) > LONGEST_TEXT) g_strlcpy(brief + LONGEST_TEXT - 3, "...", 4);
  return brief;
}

char *spelling_of(const char *symbol) {
  g_autofree char *spelling = elf_demangle(symbol);
  return spelling_shorten(spelling ? spelling : symbol);
}
