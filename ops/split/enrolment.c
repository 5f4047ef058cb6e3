#include "ops/split/enrolment.h"

#include <stdlib.h>

#include "ops/split/lexer.h"

// ops/include/opkiln/launch.h makes these types:
//   opkiln::(anonymous namespace)::Enrolled<DEFINITION + 1, LAYOUT, POINTER TYPE, ADDRESS>
#define SYMBOL_PREFIX "_ZTSN6opkiln12_GLOBAL__N_18EnrolledI"
#define ANONYMOUS "(anonymous namespace)"
#define PATH_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$:"

enum { DEFINITION, LAYOUT, TYPE, ADDRESS, ARGUMENT_COUNT };

gboolean enrolment_is_symbol(const char *symbol) { return g_str_has_prefix(symbol, SYMBOL_PREFIX); }

char *enrolment_anonymous_name(const char *path) {
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
  return g_strdup_printf("opkiln_anonymous_%.8s", digest);
}

// a::(anonymous namespace)::S[abi:cxx11]  ->  a::opkiln_anonymous_1f2e3d4c::S
static char *name_anonymous(const char *demangled) {
  GString *text = g_string_new(NULL);
  const char *path = demangled;  // where the qualified name that is being copied starts
  for (const char *at = demangled; *at;) {
    if (g_str_has_prefix(at, ANONYMOUS)) {
      g_autofree char *around = g_strndup(path, at - path);
      g_autofree char *name = enrolment_anonymous_name(around);
      g_string_append(text, name);
      at += strlen(ANONYMOUS);
    } else if (g_str_has_prefix(at, "[abi:") && strchr(at, ']')) {
      at = strchr(at, ']') + 1;
    } else {
      if (!strchr(PATH_CHARACTERS, *at) && (guchar)*at < 0x80) path = at + 1;
      g_string_append_c(text, *at++);
    }
  }
  return g_string_free(text, FALSE);
}

static char *spell_range(const Tokens *tokens, int from, int to);

// The demangler spells an address as `&v`, `&(f(int))` or `&(void f<T>(T*))`. Returns the name.
static char *spell_addressed(const Tokens *tokens, int from, int to) {
  from += tokens_is(tokens, from, "&");
  if (tokens_is(tokens, from, "(") && tokens_partner(tokens, from) == to - 1) to--;
  if (tokens_is(tokens, to - 1, ")")) to = tokens_partner(tokens, to - 1);
  int start = tokens_expression_start(tokens, to - 1);
  return start >= from ? spell_range(tokens, start, to) : NULL;
}

// [from, to) as C++: a function among the template arguments loses its type and parameters.
static char *spell_range(const Tokens *tokens, int from, int to) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (int i = from; i < to; i++) {
    if (i > from && (tokens_at(tokens, i)->flags & TOKEN_SPACED)) g_string_append_c(text, ' ');
    if (tokens_is(tokens, i, "&") && tokens_is(tokens, i + 1, "(") &&
        tokens_in(tokens, i - 1, "< ,")) {
      int close = tokens_partner(tokens, i + 1);
      g_autofree char *name =
          close > i && close < to ? spell_addressed(tokens, i, close + 1) : NULL;
      if (!name) return NULL;
      g_string_append_printf(text, "&::%s", name);
      i = close;
      continue;
    }
    // -2147483648 is the negation of a long, and the least long has no literal at all.
    if (tokens_is(tokens, i, "-") && tokens_in(tokens, i + 1, "2147483648 9223372036854775808l*")) {
      const char *digits = tokens_at(tokens, ++i)->text;
      int last = (int)strspn(digits, G_CSET_DIGITS) - 1;
      g_string_append_printf(text, "(-%.*s7%s - 1)", last, digits, digits + last + 1);
      continue;
    }
    // At the global scope a using-directive could bring in a second `S`; `::S` is the global one.
    if (tokens_is_name(tokens, i) && i > from && tokens_in(tokens, i - 1, "< , ( &") &&
        !tokens_in(tokens, i,
                   "void bool char wchar_t char16_t char32_t short int long float double signed "
                   "unsigned __int128 true false decltype nullptr"))
      g_string_append(text, " ::");
    gboolean restricts =
        tokens_is(tokens, i, "restrict") && tokens_in(tokens, i - 1, "* const volatile");
    g_string_append(text, restricts ? "__restrict__" : tokens_at(tokens, i)->text);
  }
  return g_string_free(g_steal_pointer(&text), FALSE);
}

// Sets each of `arguments`, or leaves it NULL.
static void read_arguments(const char *text, char **arguments) {
  GStringChunk *pool = g_string_chunk_new(256);
  g_autoptr(Tokens) tokens = lexer_run(text, strlen(text), "", pool);
  int end = (int)tokens->len - 1;
  int from = tokens_find(tokens, 0, end, "<") + 1;
  for (int i = 0; i < ARGUMENT_COUNT && from > 0 && from < end; i++) {
    int to = tokens_next_comma(tokens, from, end, TRUE);
    arguments[i] = i == ADDRESS ? spell_addressed(tokens, from, to) : spell_range(tokens, from, to);
    from = to + 1;
  }
  g_string_chunk_free(pool);
}

// A symbol's name does not tell `k<table>` from `k<&table>`, which differ for an `auto` parameter.
static gboolean has_doubtful_address(const Syntax *syntax, const char *name) {
  gboolean deduces = FALSE;
  gboolean addressed = FALSE;
  EACH (const Decl, decl, name && strchr(name, '&') ? syntax->all : NULL) {
    int end = decl->template_parameters->len ? syntax->partners[decl->from + 1] : decl->from;
    deduces |= tokens_find(syntax->tokens, decl->from, end, "auto") != TOKEN_NONE;
    for (guint i = 0; decl->kind == DECL_VARIABLE && i < decl->declarators->len; i++) {
      const Name *own = &decl_declarator(decl, i)->name;
      addressed |= tokens_is(syntax->tokens, own->to, "[") &&
                   strstr(strchr(name, '&'), syntax_text(syntax, own->last));
    }
  }
  return deduces && addressed;
}

Enrolment *enrolment_parse(const char *symbol, const char *demangled, const Syntax *syntax,
                           GError **error) {
  g_autofree char *text = name_anonymous(demangled ? demangled : "");
  char *arguments[ARGUMENT_COUNT] = {NULL};
  read_arguments(text, arguments);
  g_autofree char *definition = arguments[DEFINITION];
  g_autofree char *layout = arguments[LAYOUT];
  g_autofree char *type = arguments[TYPE];
  g_autofree char *name = arguments[ADDRESS];
  gboolean local = strstr(text, ")::") || strstr(text, ") const::") || strchr(text, '{');
  int number = definition ? (int)strtol(definition, NULL, 10) - 1 : -1;
  if (!definition || !layout || !type || !name || local || has_doubtful_address(syntax, name)) {
    const Decl *decl = number >= 0 ? strings_item(syntax->all, number) : NULL;
    g_autofree char *what = g_strdup_printf(
        "%s among the template arguments of %s",
        local ? "a lambda or a function's local type" : "an unreadable type or address",
        decl ? syntax_text(syntax, decl_name(decl)->last) : "a kernel or a device variable");
    program_refuse(syntax->program, decl ? decl->from : 0, what, error);
    return NULL;
  }
  Enrolment *enrolment = g_new(Enrolment, 1);
  enrolment->tag = g_strdup(symbol + strlen("_ZTS"));
  enrolment->definition = number;
  gboolean kernel = enrolment->definition >= 0;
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
