// Make's variables and functions.
#include "base/pattern.h"
#include "ops/targets/make.h"
#include "ops/targets/shell.h"
#include "ops/targets/steps.h"

MakeScope *make_scope(Make *make, const MakeScope *parent) {
  MakeScope *scope = READER_NEW(make->reader, MakeScope);
  *scope = (MakeScope){.variables = reader_table(make->reader), .parent = parent};
  return scope;
}

void make_bind(Make *make, MakeScope *scope, const char *name, const char *value) {
  MakeVariable *variable = READER_NEW(make->reader, MakeVariable);
  *variable = (MakeVariable){.text = value, .simple = TRUE};
  g_hash_table_insert(scope->variables, (char *)name, variable);
}

const MakeVariable *make_find(const MakeScope *scope, const char *name) {
  const MakeVariable *variable = NULL;
  for (; scope && !variable; scope = scope->parent)
    variable = g_hash_table_lookup(scope->variables, name);
  return variable;
}

// Without a `variable`, the value that the scope or one above it has.
static const char *value_of(Make *make, const MakeScope *scope, const MakeVariable *variable,
                            const char *name) {
  Reader *reader = make->reader;
  for (; scope && !variable; scope = variable ? scope : scope->parent)
    variable = g_hash_table_lookup(scope->variables, name);
  if (!variable) return NULL;
  if (!reader_enter(reader)) return UNKNOWN;
  const char *own = variable->simple ? variable->text : make_expand(make, variable->text);
  if (variable->append || variable->unsure) {
    const char *old =
        value_of(make, variable->before ? scope : scope->parent, variable->before, name);
    if (variable->append && variable->unsure) own = text_perhaps(reader, own);
    if (!variable->append) own = text_either(reader, old ? old : "", own);
    if (variable->append && old && *old) own = text_printf(reader, "%s %s", old, own);
  }
  reader_leave(reader);
  return own;
}

const char *make_get(Make *make, const char *name) {
  if (!text_known(name)) return UNKNOWN;
  const char *value = value_of(make, make->scope, NULL, name);
  return value ? text_switched(make->reader, name, value) : reader_environment(make->reader, name);
}

// Past the bracket that closes the one at `open`.
static const char *skip_brackets(const char *open) {
  char close = *open == '(' ? ')' : '}';
  const char *at = open + 1;
  for (int depth = 1; *at && depth; at++) depth += (*at == *open) - (*at == close);
  return at;
}

const char *make_seek(const char *text, const char *wanted) {
  while (*text && !strchr(wanted, *text)) {
    const char *open = text + (*text == '$');
    text = *open == '(' || (*open == '{' && open > text) ? skip_brackets(open) : text + 1;
  }
  return text;
}

const char *make_stem(Make *make, const char *pattern, const char *word) {
  if (!reader_spend(make->reader, 1)) return NULL;
  const char *percent = strchr(pattern, '%');
  if (!percent) return g_str_equal(pattern, word) ? "" : NULL;
  size_t before = percent - pattern, fixed = strlen(pattern) - 1;
  if (strlen(word) < fixed || strncmp(word, pattern, before) != 0 ||
      !g_str_has_suffix(word, percent + 1))
    return NULL;
  return text_part(make->reader, word + before, strlen(word) - fixed);
}

const char *make_fill(Make *make, const char *pattern, const char *stem) {
  const char *percent = strchr(pattern, '%');
  if (!percent) return pattern;
  return text_printf(make->reader, "%.*s%s%s", (int)(percent - pattern), pattern, stem,
                     percent + 1);
}

const char *make_shell(Make *make, const char *command) {
  return text_replace(make->reader, shell_follow(make->reader, command, make->cwd, NULL), "\n",
                      " ");
}

// Functions that map each word of their last argument. "" drops the word.

static const char *map_pattern(Make *make, const char *word, const Words *arguments) {
  const char *pattern = text_stripped(make->reader, list_at(arguments, 0));
  if (!text_known(pattern)) return UNKNOWN;
  const char *stem = make_stem(make, pattern, word);
  return stem ? make_fill(make, list_at(arguments, 1), stem) : word;
}

static const char *map_filter(Make *make, const char *word, const Words *arguments, Truth kept) {
  Truth fits = text_known(word) ? NO : MAYBE;
  Words *patterns = list_split(make->reader, list_at(arguments, 0), BLANKS);
  EACH (const char, pattern, patterns) {
    if (fits == NO && !text_known(pattern)) fits = MAYBE;
    if (text_known(pattern) && make_stem(make, pattern, word)) fits = YES;
  }
  return fits == kept ? word : fits == MAYBE ? text_perhaps(make->reader, word) : "";
}

static const char *map_kept(Make *make, const char *word, const Words *arguments) {
  return map_filter(make, word, arguments, YES);
}

static const char *map_not_kept(Make *make, const char *word, const Words *arguments) {
  return map_filter(make, word, arguments, NO);
}

static const char *map_prefix(Make *make, const char *word, const Words *arguments) {
  return text_printf(make->reader, "%s%s", list_at(arguments, 0), word);
}

static const char *map_suffix(Make *make, const char *word, const Words *arguments) {
  return text_printf(make->reader, "%s%s", word, list_at(arguments, 0));
}

static const char *map_folder(Make *make, const char *word, G_GNUC_UNUSED const Words *arguments) {
  if (!text_known(path_name(word))) return text_folder(make->reader, word);
  return strchr(word, '/') ? text_part(make->reader, word, path_name(word) - word) : "./";
}

static const char *map_name(G_GNUC_UNUSED Make *make, const char *word,
                            G_GNUC_UNUSED const Words *arguments) {
  return path_name(word);
}

static const char *map_extension(G_GNUC_UNUSED Make *make, const char *word,
                                 G_GNUC_UNUSED const Words *arguments) {
  const char *dot = strrchr(path_name(word), '.');
  return dot ? dot : text_known(word) ? "" : UNKNOWN;
}

static const char *map_base(Make *make, const char *word, G_GNUC_UNUSED const Words *arguments) {
  const char *dot = strrchr(path_name(word), '.');
  return dot ? text_part(make->reader, word, dot - word) : word;
}

static const char *map_absolute(Make *make, const char *word,
                                G_GNUC_UNUSED const Words *arguments) {
  return text_absolute(make->reader, make->cwd, word);
}

static const char *map_files(Make *make, const char *word, G_GNUC_UNUSED const Words *arguments) {
  Reader *reader = make->reader;
  if (strpbrk(word, "*?[")) return list_join(reader, reader_glob(reader, make->cwd, word), 0, " ");
  Truth exists = reader_exists(reader, make->cwd, word, G_FILE_TEST_EXISTS);
  return exists == YES ? word : exists == MAYBE ? text_perhaps(reader, word) : "";
}

// Functions of whole arguments

static Words *words_of(Make *make, const Words *arguments, guint index) {
  return list_split(make->reader, list_at(arguments, index), BLANKS);
}

static const char *run_subst(Make *make, const Words *arguments) {
  return text_replace(make->reader, list_at(arguments, 2), list_at(arguments, 0),
                      list_at(arguments, 1));
}

static const char *run_strip(Make *make, const Words *arguments) {
  return list_join(make->reader, words_of(make, arguments, 0), 0, " ");
}

static const char *run_findstring(Make *make, const Words *arguments) {
  const char *part = list_at(arguments, 0), *whole = list_at(arguments, 1);
  if (!text_known(part) || !text_known(whole)) return text_perhaps(make->reader, part);
  return strstr(whole, part) ? part : "";
}

static const char *run_sort(Make *make, const Words *arguments) {
  Words *words = words_of(make, arguments, 0);
  strings_sort(words);
  Words *unique = list_new(make->reader);
  EACH (const char, word, words)
    if (!g_str_equal(word, list_at(unique, unique->len - 1))) list_add(make->reader, unique, word);
  return list_join(make->reader, unique, 0, " ");
}

// The words from `first` to `last`, counted from 1.
static const char *slice(Make *make, const char *text, const char *first, const char *last) {
  if (!text_known(text) || !text_known(first) || !text_known(last))
    return g_str_equal(text, SUPPLIED) ? SUPPLIED : UNKNOWN;
  Words *words = list_split(make->reader, text, BLANKS);
  g_ptr_array_set_size(words, (int)MIN(words->len, g_ascii_strtoull(last, NULL, 10)));
  return list_join(make->reader, words, (guint)g_ascii_strtoull(first, NULL, 10) - 1, " ");
}

static const char *run_word(Make *make, const Words *arguments) {
  return slice(make, list_at(arguments, 1), list_at(arguments, 0), list_at(arguments, 0));
}

static const char *run_wordlist(Make *make, const Words *arguments) {
  return slice(make, list_at(arguments, 2), list_at(arguments, 0), list_at(arguments, 1));
}

static const char *run_words(Make *make, const Words *arguments) {
  if (!text_known(list_at(arguments, 0))) return UNKNOWN;
  return text_printf(make->reader, "%u", words_of(make, arguments, 0)->len);
}

static const char *run_firstword(Make *make, const Words *arguments) {
  const char *first = list_at(words_of(make, arguments, 0), 0);
  return strstr(first, PERHAPS) ? UNKNOWN : first;
}

static const char *run_lastword(Make *make, const Words *arguments) {
  const char *count = run_words(make, arguments);
  return slice(make, list_at(arguments, 0), count, count);
}

static const char *run_shell(Make *make, const Words *arguments) {
  return make_shell(make, list_at(arguments, 0));
}

static const char *run_eval(Make *make, const Words *arguments) {
  make_evaluate(make, NULL, list_at(arguments, 0));
  return "";
}

static const char *run_origin(Make *make, const Words *arguments) {
  const char *name = list_at(arguments, 0);
  if (words_have("CC CXX AR", name)) return UNKNOWN;
  return make_find(make->scope, name) ? "file" : make_get(make, name) ? "environment" : "undefined";
}

static const char *run_call(Make *make, const Words *arguments) {
  const MakeScope *outer = make->scope;
  MakeScope *scope = make_scope(make, outer);
  // Those of an enclosing call are hidden.
  for (guint i = 0; i < MAX(arguments->len, 10); i++)
    make_bind(make, scope, text_printf(make->reader, "%u", i), list_at(arguments, i));
  make->scope = scope;
  const char *value = make_get(make, text_stripped(make->reader, list_at(arguments, 0)));
  make->scope = outer;
  return value ? value : "";
}

// Functions that expand their arguments themselves

static const char *expand_if(Make *make, const char *text, gboolean unsure) {
  make->reader->unsure += unsure;
  const char *value = make_expand(make, text);
  make->reader->unsure -= unsure;
  return value;
}

static const char *run_if(Make *make, const Words *arguments) {
  Truth holds = text_filled(text_stripped(make->reader, make_expand(make, list_at(arguments, 0))));
  if (holds != MAYBE) return make_expand(make, list_at(arguments, holds ? 1 : 2));
  const char *then = expand_if(make, list_at(arguments, 1), TRUE);
  return text_either(make->reader, expand_if(make, list_at(arguments, 2), TRUE), then);
}

static const char *first_that_is(Make *make, const Words *arguments, Truth decisive) {
  const char *value = "";
  EACH (const char, argument, arguments) {
    value = text_stripped(make->reader, make_expand(make, argument));
    if (text_filled(value) == MAYBE) return UNKNOWN;
    if (text_filled(value) == decisive) break;
  }
  return value;
}

static const char *run_or(Make *make, const Words *arguments) {
  return first_that_is(make, arguments, YES);
}

static const char *run_and(Make *make, const Words *arguments) {
  return first_that_is(make, arguments, NO);
}

static const char *run_foreach(Make *make, const Words *arguments) {
  Reader *reader = make->reader;
  const char *name = text_stripped(reader, make_expand(make, list_at(arguments, 0)));
  Words *items = list_split(reader, make_expand(make, list_at(arguments, 1)), BLANKS);
  Words *values = list_new(reader);
  const MakeScope *outer = make->scope;
  MakeScope *scope = make_scope(make, outer);
  make->scope = scope;
  EACH (const char, item, items) {
    make_bind(make, scope, name, text_bare(reader, item));
    const char *value = expand_if(make, list_at(arguments, 2), !text_known(item));
    list_add(reader, values, strstr(item, PERHAPS) ? text_perhaps(reader, value) : value);
  }
  make->scope = outer;
  return list_join(reader, values, 0, " ");
}

static const char *run_nothing(G_GNUC_UNUSED Make *make, G_GNUC_UNUSED const Words *arguments) {
  return "";
}

typedef struct {
  const char *names;
  guint count;  // of its arguments at most; the last takes any further commas
  const char *(*map)(Make *make, const char *word, const Words *arguments);
  const char *(*run)(Make *make, const Words *arguments);
  gboolean lazy;  // `run` gets the arguments as written
} Function;

static const Function kFunctions[] = {
    {"patsubst", 3, .map = map_pattern},
    {"filter", 2, .map = map_kept},
    {"filter-out", 2, .map = map_not_kept},
    {"addprefix", 2, .map = map_prefix},
    {"addsuffix", 2, .map = map_suffix},
    {"dir", 1, .map = map_folder},
    {"notdir", 1, .map = map_name},
    {"suffix", 1, .map = map_extension},
    {"basename", 1, .map = map_base},
    {"abspath realpath", 1, .map = map_absolute},
    {"wildcard", 1, .map = map_files},
    {"subst", 3, .run = run_subst},
    {"strip", 1, .run = run_strip},
    {"findstring", 2, .run = run_findstring},
    {"sort", 1, .run = run_sort},
    {"word", 2, .run = run_word},
    {"wordlist", 3, .run = run_wordlist},
    {"words", 1, .run = run_words},
    {"firstword", 1, .run = run_firstword},
    {"lastword", 1, .run = run_lastword},
    {"shell", 1, .run = run_shell},
    {"eval", 1, .run = run_eval},
    {"origin", 1, .run = run_origin},
    {"call", G_MAXUINT, .run = run_call},
    {"if", 3, .run = run_if, .lazy = TRUE},
    {"or", G_MAXUINT, .run = run_or, .lazy = TRUE},
    {"and", G_MAXUINT, .run = run_and, .lazy = TRUE},
    {"foreach", 3, .run = run_foreach, .lazy = TRUE},
    {"info warning error", 1, .run = run_nothing, .lazy = TRUE},
};

static const char *apply(Make *make, const Function *function, const Words *arguments) {
  Reader *reader = make->reader;
  if (function->run) return function->run(make, arguments);
  Words *words = words_of(make, arguments, function->count - 1);
  Words *values = list_new(reader);
  EACH (const char, word, words) {
    const char *value = function->map(make, text_bare(reader, word), arguments);
    if (strstr(word, PERHAPS)) value = text_perhaps(reader, value);
    if (*value) list_add(reader, values, value);
  }
  return list_join(reader, values, 0, " ");
}

static const char *call_function(Make *make, const Function *function, const char *at) {
  Reader *reader = make->reader;
  Words *arguments = list_new(reader);
  for (gboolean more = TRUE; more && !reader->exhausted;) {
    const char *end = arguments->len + 1 < function->count ? make_seek(at, ",") : strchr(at, 0);
    const char *written = text_part(reader, at, end - at);
    list_add(reader, arguments, function->lazy ? written : make_expand(make, written));
    more = *end != 0;
    at = end + more;
  }
  return apply(make, function, arguments);
}

// The value of $(inside); NULL for a variable that is not set.
static const char *reference(Make *make, const char *inside) {
  Reader *reader = make->reader;
  const char *blank = make_seek(inside, BLANKS);
  const char *first = text_part(reader, inside, blank - inside);
  for (size_t i = 0; *blank && i < G_N_ELEMENTS(kFunctions); i++)
    if (words_have(kFunctions[i].names, first))
      return call_function(make, &kFunctions[i], blank + strspn(blank, BLANKS));
  if (*blank && words_have("join value flavor file let intcmp guile", first)) return UNKNOWN;
  // $(NAME:.cc=.o)
  const char *name = make_expand(make, inside);
  g_auto(GStrv) parts = pattern_match("\\A([^:]*):([^=]*)=(.*)\\z", name);
  if (!parts) return make_get(make, name);
  const char *percent = strchr(parts[2], '%') ? "" : "%";
  const char *value = make_get(make, parts[1]);
  Words *arguments = list_of(reader, text_printf(reader, "%s%s", percent, parts[2]));
  list_add(reader, arguments, text_printf(reader, "%s%s", percent, parts[3]));
  list_add(reader, arguments, value ? value : "");
  return value ? apply(make, &kFunctions[0], arguments) : NULL;
}

// What a variable that is not set gives after `text`. A flag's value is the user's to set.
static const char *unset_value(const Make *make, const GString *text) {
  const char *tail = text->str + text->len - MIN(text->len, 80);
  return make->incomplete || pattern_found("(-D ?\\w+=[\\\\\"']*|-[ILl] *)\\z", tail) ? UNKNOWN
                                                                                      : "";
}

const char *make_expand(Make *make, const char *text) {
  Reader *reader = make->reader;
  if (!strchr(text, '$')) return text;
  if (!reader_enter(reader)) return UNKNOWN;
  reader_spend(reader, strlen(text) / 16);
  GString *result = g_string_new(NULL);
  for (const char *at; (at = strchr(text, '$')) && at[1] && reader_spend(reader, 1);) {
    g_string_append_len(result, text, at - text);
    gboolean bracketed = at[1] == '(' || at[1] == '{';
    text = bracketed ? skip_brackets(at + 1) : at + 2;
    const char *inside =
        bracketed ? text_part(reader, at + 2, MAX(text - at, 3) - 3) : text_part(reader, at + 1, 1);
    const char *value = at[1] == '$' ? "$" : reference(make, inside);
    text_append(reader, result, value ? value : unset_value(make, result));
  }
  reader_leave(reader);
  return text_keep(reader, g_string_free(g_string_append(result, text), FALSE));
}
