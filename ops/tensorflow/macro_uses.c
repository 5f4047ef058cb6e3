#include "ops/tensorflow/macro_uses.h"

#include "base/bounds.h"

// Macros of system headers, whose definitions the text lacks.
#define SYSTEM_QUOTING "__STRING __STRINGIFY BOOST_PP_STRINGIZE BOOST_STRINGIZE EIGEN_MAKESTRING"
#define SYSTEM_PASTING "__CONCAT BOOST_PP_CAT BOOST_JOIN EIGEN_CAT"

typedef struct {
  int hash;      // the `#` of its directive, or TOKEN_NONE
  int open;      // the innermost `(` around it, or TOKEN_NONE
  int argument;  // how many commas of that `(` come before it
} Place;

struct MacroUses {
  const Tokens *text;       // borrowed
  Place *places;            // of each token
  GHashTable *definitions;  // name -> GSList of the `#` of each #define with parameters
  GHashTable *known;        // "name argument" -> its USE_ bits
  int depth;                // of the macros being followed
};

static gboolean defines_function(const Tokens *text, int hash) {
  return hash != TOKEN_NONE && tokens_is(text, hash + 1, "define") &&
         tokens_is(text, hash + 3, "(") && !(tokens_at(text, hash + 3)->flags & TOKEN_SPACED);
}

// The position of the token among the parameters of its #define, or TOKEN_NONE.
static int find_parameter(const MacroUses *uses, int at, gboolean *variadic) {
  const Tokens *text = uses->text;
  int hash = uses->places[at].hash;
  if (!defines_function(text, hash) || !tokens_is_name(text, at)) return TOKEN_NONE;
  const char *name = tokens_is(text, at, "__VA_ARGS__") ? "..." : tokens_at(text, at)->text;
  for (int i = hash + 4; i < (int)text->len && uses->places[i].open == hash + 3; i++) {
    if (!tokens_is(text, i, name)) continue;
    *variadic = tokens_is(text, i, "...") || tokens_is(text, i + 1, "...");
    return uses->places[i].argument;
  }
  return TOKEN_NONE;
}

static int use_in_definition(MacroUses *uses, int hash, int argument) {
  int bits = 0;
  int end = tokens_directive_end(uses->text, hash);
  for (int i = MAX(hash + 4, tokens_partner(uses->text, hash + 3)); i < end; i++) {
    gboolean variadic = FALSE;
    int parameter = find_parameter(uses, i, &variadic);
    if (parameter == argument || (variadic && parameter < argument))
      bits |= macro_uses_of(uses, i, i + 1);
  }
  return bits;
}

static int use_of_argument(MacroUses *uses, const char *macro, int argument) {
  GSList *definitions = g_hash_table_lookup(uses->definitions, macro);
  if (!definitions && words_have(SYSTEM_QUOTING, macro)) return USE_QUOTED;
  if (!definitions && words_have(SYSTEM_PASTING, macro)) return USE_PASTED;
  if (!definitions || uses->depth > LIMIT_NESTING) return USE_COMPILED;
  g_autofree char *key = g_strdup_printf("%s %d", macro, argument);
  int bits = GPOINTER_TO_INT(g_hash_table_lookup(uses->known, key));
  if (bits) return bits;
  // Within its own body a macro's name is that of a function.
  g_hash_table_insert(uses->known, g_strdup(key), GINT_TO_POINTER(USE_COMPILED));
  uses->depth++;
  for (; definitions; definitions = definitions->next)
    bits |= use_in_definition(uses, GPOINTER_TO_INT(definitions->data), argument);
  uses->depth--;
  if (!bits) bits = USE_COMPILED;
  g_hash_table_insert(uses->known, g_strdup(key), GINT_TO_POINTER(bits));
  return bits;
}

int macro_uses_of(MacroUses *uses, int from, int to) {
  const Tokens *text = uses->text;
  int hash = uses->places[from].hash;
  gboolean after_paste = tokens_is(text, from - 1, "##") && !tokens_is(text, from - 2, ",");
  if (after_paste || tokens_is(text, to, "##")) return USE_PASTED;
  if (hash != TOKEN_NONE && hash < from - 1 && tokens_is(text, from - 1, "#")) return USE_QUOTED;
  int bits = USE_COMPILED;
  const Place *place = &uses->places[from];
  gboolean at_edge = tokens_in(text, from - 1, "( ,") || tokens_in(text, to, ", )");
  for (int i = 0; place->open != TOKEN_NONE && i < LIMIT_NESTING; i++) {
    int use = use_of_argument(uses, tokens_at(text, place->open - 1)->text, place->argument);
    if ((use & USE_PASTED) && !at_edge) use = (use & ~USE_PASTED) | USE_COMPILED;
    bits = (bits & use & USE_COMPILED) | ((bits | use) & ~USE_COMPILED);
    at_edge = FALSE;
    place = &uses->places[place->open];
  }
  return bits;
}

const char *macro_uses_directive(const MacroUses *uses, int at) {
  int hash = uses->places[at].hash;
  return hash == TOKEN_NONE ? NULL : tokens_at(uses->text, hash + 1)->text;
}

gboolean macro_uses_is_parameter(const MacroUses *uses, int at) {
  gboolean variadic;
  return find_parameter(uses, at, &variadic) != TOKEN_NONE;
}

static void add_definition(MacroUses *uses, int hash) {
  const char *name = tokens_at(uses->text, hash + 2)->text;
  GSList *earlier = g_hash_table_lookup(uses->definitions, name);
  g_hash_table_steal(uses->definitions, name);
  g_hash_table_insert(uses->definitions, (char *)name,
                      g_slist_prepend(earlier, GINT_TO_POINTER(hash)));
}

MacroUses *macro_uses_new(const Tokens *text) {
  MacroUses *uses = g_new(MacroUses, 1);
  *uses = (MacroUses){.text = text,
                      .places = g_new0(Place, text->len + 1),
                      .definitions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                           (GDestroyNotify)g_slist_free),
                      .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  Place in_code = {.hash = TOKEN_NONE, .open = TOKEN_NONE};
  Place in_directive = in_code;
  for (int at = 0; at < (int)text->len; at++) {
    int flags = tokens_at(text, at)->flags;
    if (flags & TOKEN_HASH) in_directive = (Place){.hash = at, .open = TOKEN_NONE};
    if ((flags & TOKEN_HASH) && defines_function(text, at)) add_definition(uses, at);
    Place *place = flags & TOKEN_DIRECTIVE ? &in_directive : &in_code;
    uses->places[at] = *place;
    if (tokens_is(text, at, "("))
      *place = (Place){.hash = place->hash, .open = at};
    else if (tokens_is(text, at, ")") && place->open != TOKEN_NONE)
      *place = uses->places[place->open];
    else if (tokens_is(text, at, ","))
      place->argument++;
  }
  return uses;
}

void macro_uses_free(MacroUses *uses) {
  g_free(uses->places);
  g_hash_table_unref(uses->definitions);
  g_hash_table_unref(uses->known);
  g_free(uses);
}
