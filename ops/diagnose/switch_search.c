// Which macros a line or a name depends on, by the #if lines of the sources.
#include "base/files.h"
#include "base/pattern.h"
#include "ops/diagnose/switches.h"

// Macros of the compiler, of opkiln's own flags, or for another machine.
#define NO_SWITCH                                                                                  \
  "^_|^(defined|true|false|and|or|not|NULL|NDEBUG|GOOGLE_CUDA|EIGEN_USE_\\w+|CUDA(RT)?_VERSION)$|" \
  "ROCM|(^|_)HIP|SYCL|WIN(32|64|DOWS)|APPLE|MSVC"
#define MAX_DEPTH 2

// A token of one of the snapshot's files.
typedef struct {
  const SourceFile *file;
  int at;
} Place;

// One question. It looks at each #if line and each name a fixed number of times.
typedef struct {
  const Snapshot *snapshot;
  Strings *macros;           // the answer so far
  GHashTable *defined;       // the set of names that have a #define
  GHashTable *declarations;  // name -> GArray of Place, in the user's files
  GHashTable *includes;      // a header's last name -> GArray of Place, likewise
  GHashTable *branches;      // SourceFile -> its find_branches
  GHashTable *done;          // the set of steps that were taken; see is_new
} Search;

static gboolean is_directive(const Tokens *tokens, int at, const char *words) {
  return (tokens_at(tokens, at)->flags & TOKEN_HASH) && tokens_in(tokens, at + 1, words);
}

gboolean switches_is_given(const Snapshot *snapshot, const char *name) {
  EACH (const char, define, snapshot->defines)
    if (g_str_has_prefix(define, name) && strchr("=(", define[strlen(name)])) return TRUE;
  return FALSE;
}

// `!NAME`, `!defined NAME` or `!defined(NAME)`, or the name of an #ifndef.
static gboolean is_negated(const Tokens *tokens, int at) {
  while (tokens_in(tokens, at - 1, "( defined")) at--;
  return tokens_in(tokens, at - 1, "! not ifndef");
}

static gboolean is_include_guard(const Tokens *tokens, int hash) {
  int end = tokens_directive_end(tokens, hash);
  return is_directive(tokens, hash, "ifndef") && is_directive(tokens, end, "define") &&
         tokens_is(tokens, end + 2, tokens_at(tokens, hash + 2)->text);
}

// `#define name`, `struct name`, `int name(`, `using name =`, `typedef float name;`
static gboolean declares(const Tokens *tokens, int at) {
  if (is_directive(tokens, at - 2, "define")) return TRUE;
  if (tokens_at(tokens, at)->flags & TOKEN_DIRECTIVE) return FALSE;
  if (tokens_in(tokens, at - 1, "struct class enum union namespace using")) return TRUE;
  gboolean typed = tokens_is_name(tokens, at - 1) || tokens_in(tokens, at - 1, "& >") ||
                   tokens_is(tokens, at - 1, "*");
  return typed && !tokens_in(tokens, at - 1, "return else new throw delete case") &&
         tokens_in(tokens, at + 1, "( = ; [ {");
}

// For each token, the `#` of the last #if, #elif or #else whose branch is open there.
static int *find_branches(const Tokens *tokens) {
  int *branches = g_new(int, tokens->len + 1);
  g_autoptr(GArray) outer = g_array_new(FALSE, FALSE, sizeof(int));
  int branch = TOKEN_NONE;
  for (int i = 0; i <= (int)tokens->len; i++) {
    if (is_directive(tokens, i, "if ifdef ifndef")) g_array_append_val(outer, branch);
    if (is_directive(tokens, i, "if ifdef ifndef elif else")) branch = i;
    if (is_directive(tokens, i, "endif") && outer->len) {
      branch = g_array_index(outer, int, outer->len - 1);
      g_array_set_size(outer, outer->len - 1);
    }
    branches[i] = branch;
  }
  return branches;
}

static void add_place(GHashTable *table, const char *name, Place place) {
  GArray *places = g_hash_table_lookup(table, name);
  if (!places) {
    places = g_array_new(FALSE, FALSE, sizeof(Place));
    g_hash_table_insert(table, g_strdup(name), places);
  }
  g_array_append_val(places, place);
}

static void index_file(Search *search, const SourceFile *file) {
  const Tokens *tokens = file->tokens;
  g_hash_table_insert(search->branches, (void *)file, find_branches(tokens));
  for (int i = 0; i < (int)tokens->len; i++) {
    const char *argument = tokens_at(tokens, i + 2)->text;
    if (is_directive(tokens, i, "define")) g_hash_table_add(search->defined, (char *)argument);
    if (file->foreign) continue;
    Place place = {.file = file, .at = i};
    if (tokens_is_name(tokens, i) && declares(tokens, i))
      add_place(search->declarations, tokens_at(tokens, i)->text, place);
    if (!is_directive(tokens, i, "include") || !words_end("\" >", argument) || !argument[1])
      continue;
    g_autofree char *header = g_strndup(argument + 1, strlen(argument) - 2);
    add_place(search->includes, path_name(header), place);
  }
}

static gboolean G_GNUC_PRINTF(2, 3) is_new(Search *search, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *step = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return g_hash_table_add(search->done, step);
}

static Search search_new(const Snapshot *snapshot, Strings *macros) {
  GDestroyNotify free_array = (GDestroyNotify)g_array_unref;
  Search search = {
      .snapshot = snapshot,
      .macros = macros,
      .defined = g_hash_table_new(g_str_hash, g_str_equal),
      .declarations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_array),
      .includes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_array),
      .branches = g_hash_table_new_full(NULL, NULL, NULL, g_free),
      .done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  EACH (const SourceFile, file, snapshot->files) index_file(&search, file);
  EACH (const char, name, macros) is_new(&search, "answer %s", name);
  return search;
}

static void search_clear(Search *search) {
  g_hash_table_unref(search->defined);
  g_hash_table_unref(search->declarations);
  g_hash_table_unref(search->includes);
  g_hash_table_unref(search->branches);
  g_hash_table_unref(search->done);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static char *of_name(Search *search, const char *name, int depth);

// A macro that the sources define themselves may in turn depend on a switch.
static void add_switch(Search *search, const char *name, int depth) {
  if (!is_new(search, "name %d %s", depth, name)) return;
  if (pattern_found(NO_SWITCH, name) || switches_is_given(search->snapshot, name)) return;
  if (g_hash_table_contains(search->defined, name)) {
    if (depth < MAX_DEPTH) g_free(of_name(search, name, depth + 1));
  } else if (is_new(search, "answer %s", name)) {
    strings_add(search->macros, name);
  }
}

// Walks back from a place, through the open #if chains from the innermost outwards.
static void around(Search *search, Place place, Effect effect, int depth) {
  const Tokens *tokens = place.file->tokens;
  const int *branches = g_hash_table_lookup(search->branches, place.file);
  gboolean own_branch = TRUE;  // whether the next condition is that of the branch with the place
  for (int i = branches[place.at]; i != TOKEN_NONE; i = i ? branches[i - 1] : TOKEN_NONE) {
    if (!is_new(search, "branch %d %d %d %d %p", i, depth, effect, own_branch, place.file)) return;
    gboolean tests = !is_directive(tokens, i, "else") && !is_include_guard(tokens, i);
    for (int k = i + 2, end = tokens_directive_end(tokens, i); tests && k < end; k++) {
      gboolean enables = own_branch != is_negated(tokens, k);
      if (tokens_is_name(tokens, k) && (enables || effect == EFFECT_ANY))
        add_switch(search, tokens_at(tokens, k)->text, depth);
    }
    own_branch = is_directive(tokens, i, "if ifdef ifndef");
  }
}

static int first_on_line(const Tokens *tokens, int line) {
  int at = 0;
  while (at < (int)tokens->len && (int)tokens_at(tokens, at)->line < line) at++;
  return at;
}

void switches_around(const Snapshot *snapshot, const SourceFile *file, int line, Effect effect,
                     Strings *macros) {
  g_auto(Search) search = search_new(snapshot, macros);
  around(&search, (Place){.file = file, .at = first_on_line(file->tokens, line)}, effect, 0);
}

void switches_on_line(const Snapshot *snapshot, const SourceFile *file, int line, Strings *macros) {
  g_auto(Search) search = search_new(snapshot, macros);
  const Tokens *tokens = file->tokens;
  for (int i = first_on_line(tokens, line);
       i < (int)tokens->len && (int)tokens_at(tokens, i)->line == line; i++) {
    const char *text = tokens_at(tokens, i)->text;
    if (tokens_is_capitals(tokens, i) && strlen(text) > 1) add_switch(&search, text, 0);
  }
}

static void around_includes(Search *search, const SourceFile *header, int depth) {
  const char *name = path_name(header->path);
  if (!is_new(search, "header %d %s", depth, name)) return;
  const GArray *places = g_hash_table_lookup(search->includes, name);
  for (guint i = 0; places && i < places->len; i++)
    around(search, g_array_index(places, Place, i), EFFECT_ENABLES, depth);
}

static char *of_name(Search *search, const char *name, int depth) {
  guint before = search->macros->len;
  char *first = NULL;
  const GArray *places = g_hash_table_lookup(search->declarations, name);
  for (guint i = 0; places && i < places->len; i++) {
    Place place = g_array_index(places, Place, i);
    around(search, place, EFFECT_ENABLES, depth);
    around_includes(search, place.file, depth);
    if (!first && search->macros->len > before)
      first =
          g_strdup_printf("%s:%u", place.file->name, tokens_at(place.file->tokens, place.at)->line);
  }
  return first;
}

char *switches_of_name(const Snapshot *snapshot, const char *name, Strings *macros) {
  g_auto(Search) search = search_new(snapshot, macros);
  return of_name(&search, name, 0);
}
