#include "ops/source/enrolment.h"

#include "ops/source/lexer.h"

// ops/include/opkiln/launch.h makes these types:
//   opkiln::(anonymous namespace)::Enrolled<LAYOUT, POINTER TYPE, ADDRESS>
#define SYMBOL_PREFIX "_ZTSN6opkiln12_GLOBAL__N_18EnrolledI"

gboolean enrolment_is_symbol(const char *symbol) { return g_str_has_prefix(symbol, SYMBOL_PREFIX); }

static char *without(const char *text, const char *part) {
  g_auto(GStrv) pieces = g_strsplit(text, part, -1);
  return g_strjoinv("", pieces);
}

// The demangler spells an address as `&v`, `&(f(int))` or `&(void f<T>(T*))`.
static char *addressed_name(const Tokens *tokens, int from, int to) {
  from += tokens_is(tokens, from, "&");
  if (tokens_is(tokens, from, "(") && tokens_partner(tokens, from) == to - 1) to--;
  if (tokens_is(tokens, to - 1, ")")) to = tokens_partner(tokens, to - 1);
  int start = tokens_expression_start(tokens, to - 1);
  return start >= from ? tokens_spell(tokens, start, to) : NULL;
}

Enrolment *enrolment_parse(const char *symbol, const char *demangled, const char *file,
                           GError **error) {
  g_autofree char *named = without(demangled ? demangled : "", "(anonymous namespace)::");
  g_autofree char *text = without(named, "[abi:cxx11]");
  GStringChunk *pool = g_string_chunk_new(256);
  g_autoptr(Tokens) tokens = lexer_run(text, strlen(text), "", pool);
  int end = (int)tokens->len - 1;
  int open = tokens_find(tokens, 0, end, "<");
  int first = tokens_next_comma(tokens, open + 1, end, TRUE);
  int second = tokens_next_comma(tokens, first + 1, end, TRUE);
  g_autofree char *layout = tokens_spell(tokens, open + 1, first);
  g_autofree char *type = tokens_spell(tokens, first + 1, second);
  g_autofree char *name = second < end ? addressed_name(tokens, second + 1, end) : NULL;
  g_string_chunk_free(pool);
  gboolean local = strstr(text, ")::") || strstr(text, ") const::") || strchr(text, '{');
  if (!name || local) {
    fault_set(error, FAULT_WANTS_NVCC, NULL,
              "%s: the kernel %s has %s among its template arguments", file, name ? name : symbol,
              local ? "a lambda or a function's local type" : "an unreadable type");
    return NULL;
  }
  Enrolment *enrolment = g_new(Enrolment, 1);
  enrolment->tag = g_strdup(symbol + strlen("_ZTS"));
  gboolean kernel = g_str_has_prefix(type, "void (*)(");
  enrolment->expression = kernel ? g_strdup_printf("static_cast<%s>(::%s)", type, name)
                                 : g_strdup_printf("&::%s", name);
  g_autofree char *pointer = kernel ? g_strdup(type) : g_strdup_printf("decltype(&::%s)", name);
  g_autofree char *escaped = g_strescape(name, NULL);
  enrolment->check = g_strdup_printf(
      "static_assert(::opkiln::Layout<%s>::value == %s, \"opkiln: layout of %s differs between "
      "host and device\");",
      pointer, layout, escaped);
  return enrolment;
}

void enrolment_free(void *enrolment) {
  Enrolment *own = enrolment;
  g_free(own->tag);
  g_free(own->expression);
  g_free(own->check);
  g_free(own);
}
