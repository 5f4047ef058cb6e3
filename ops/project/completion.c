#include "ops/project/completion.h"

#include "base/files.h"
#include "base/pattern.h"
#include "ops/elf/elf_file.h"
#include "ops/memo.h"
#include "ops/project/assembly.h"
#include "ops/project/project.h"

// How many sources are compiled on a mere mention of a missing name.
#define MAX_GUESSES 12

// How strongly a source's text suggests that it defines a name.
typedef enum { SIGN_NONE, SIGN_OPAQUE, SIGN_MENTIONS, SIGN_DEFINES } Sign;

typedef struct {
  const Member *member;
  Sign sign;
  int nearness;  // to the library's sources
} Candidate;

typedef struct {
  const Caller *caller;
  Environment *environment;
  ProjectLibrary *library;  // with all that was accepted so far
  ProjectLibrary *added;    // that alone
  BuiltLibrary *built;      // once nothing is missing
  GError *failure;          // of the library as it stands, until then
  GError *obstacle;         // why a source that seems to define a missing name does not build
  int guesses;              // see MAX_GUESSES
} Completion;

static void completion_clear(Completion *completion) {
  library_free(completion->added);
  built_library_free(completion->built);
  g_clear_error(&completion->failure);
  g_clear_error(&completion->obstacle);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Completion, completion_clear)

// Remembering

typedef struct {
  const ProjectLibrary *library;  // with the additions
  const LibrarySpec *added;
} Outcome;

static void *store_outcome(Memo *memo, G_GNUC_UNUSED GError **error) {
  const Outcome *outcome = memo->argument;
  memo->forget |= !outcome;
  if (!outcome) return spec_new();
  EACH (const SourceSpec, source, outcome->library->spec->sources)
    memo_depend_on_content(memo, source->path);
  EACH (const char, path, outcome->library->inputs) memo_depend_on_content(memo, path);
  return schema_copy(&kLibrarySpec, outcome->added);
}

// What was added to `spec`. With an `outcome` it stores that, and otherwise it only looks.
static LibrarySpec *ask(const Caller *caller, const LibrarySpec *spec, const Outcome *outcome) {
  static const MemoFunction kFunction = {
      .name = "completion", .schema = &kLibrarySpec, .find = store_outcome, .unshared = TRUE};
  LibrarySpec question = *spec;
  g_autoptr(Strings) none = strings_new();
  question.name = NULL;
  question.notes = none;
  g_autoptr(TextMap) terms = terms_new("cpu", caller->options->cpu ? "yes" : "no", NULL);
  terms_put_struct(terms, "spec", &kLibrarySpec, &question);
  terms_put_list(terms, "defines", caller->options->defines);
  return memo_ask(caller, &kFunction, terms, outcome, NULL);
}

void completion_recall(const Caller *caller, ProjectLibrary *library) {
  if (!library->folder) return;
  g_autoptr(ProjectLibrary) added = library_new(NULL);
  spec_free(added->spec);
  added->spec = ask(caller, library->spec, NULL);
  library_merge(library, added);
}

// Choosing what to try

// The word that a definition of the symbol must spell: `launch` for ns::launch<float>(int), and
// `Fill` for Fill<Gpu>::operator()(), for ~Fill and for Fill's vtable.
static char *word_of(const char *symbol) {
  g_autofree char *demangled = elf_demangle(symbol);
  g_autofree char *text = pattern_replace("::operator\\W.*|\\[abi:\\w+\\]|<((?:[^<>]++|<(?1)>)*)>",
                                          demangled ? demangled : symbol, "");
  g_auto(GStrv) match = pattern_match("(\\w+)\\W*?(?:\\(|$)", text);
  return g_strdup(match ? match[1] : symbol);
}

static Sign sign_of(const Member *member, const Strings *words) {
  const Outline *outline = member->outline;
  EACH (const Symbol, symbol, outline->defines)
    if (strings_has(words, symbol->name)) return SIGN_DEFINES;
  EACH (const char, word, words)
    if (g_hash_table_contains(outline->mentions, word)) return SIGN_MENTIONS;
  return outline->opaque ? SIGN_OPAQUE : SIGN_NONE;
}

static int likeliest_first(const void *a, const void *b) {
  const Candidate *first = a;
  const Candidate *second = b;
  if (first->sign != second->sign) return (int)second->sign - (int)first->sign;
  if (first->nearness != second->nearness) return second->nearness - first->nearness;
  return second->member->cuda - first->member->cuda;  // the other is a stub for builds without CUDA
}

static Strings *missing_words(const Completion *completion) {
  g_autoptr(Strings) missing = fault_undefined(completion->failure);
  Strings *words = strings_new();
  EACH (const char, symbol, missing) {
    g_autofree char *word = word_of(symbol);
    strings_add_once(words, word);
  }
  return words;
}

static GArray *list_candidates(const Completion *completion, const GPtrArray *members,
                               const Strings *words) {
  const LibrarySpec *spec = completion->library->spec;
  GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
  EACH (const Member, member, members) {
    // An op may be registered once in a process.
    if (member->left_out || survey_registers(member) || spec_has_source(spec, member->path))
      continue;
    Candidate candidate = {.member = member, .sign = sign_of(member, words)};
    EACH (const SourceSpec, source, spec->sources)
      candidate.nearness = MAX(candidate.nearness, tree_nearness(source->path, member->path));
    if (candidate.sign != SIGN_NONE) g_array_append_val(candidates, candidate);
  }
  g_array_sort(candidates, likeliest_first);
  return candidates;
}

// Trying

static BuiltLibrary *build(const Completion *completion, const ProjectLibrary *library,
                           GError **error) {
  g_autoptr(LibrarySpec) spec = project_spec(completion->caller, library);
  return compile_attempt(completion->caller, completion->environment, spec, error);
}

static gboolean is_over(const Completion *completion) {
  g_autoptr(Strings) missing = fault_undefined(completion->failure);
  return !missing->len;
}

// Builds the library with `extra`, and keeps that if it defines a symbol that was missing.
// Otherwise `why_not` gets the failure, if that is a new one.
static gboolean try_with(Completion *completion, ProjectLibrary *extra, const char *what,
                         GError **why_not) {
  const ProjectLibrary *library = completion->library;
  strings_printf(extra->spec->notes, "%s: added %s, for symbols that were missing",
                 library->spec->name, what);
  g_autoptr(ProjectLibrary) trial = library_new(library->spec->name);
  library_merge(trial, library);
  library_merge(trial, extra);
  g_autoptr(GError) failure = NULL;
  completion->built = build(completion, trial, &failure);
  g_autoptr(Strings) before = fault_undefined(completion->failure);
  g_autoptr(Strings) after = fault_undefined(failure);
  if (!after->len && fault_is_in_sources(failure)) {
    g_propagate_error(why_not, g_steal_pointer(&failure));
    return FALSE;
  }
  gboolean helps = FALSE;
  EACH (const char, symbol, before) helps |= !strings_has(after, symbol);
  if (!helps) return FALSE;
  library_merge(completion->library, extra);
  library_merge(completion->added, extra);
  g_clear_error(&completion->failure);
  completion->failure = g_steal_pointer(&failure);
  return TRUE;
}

static gboolean try_source(Completion *completion, const Candidate *candidate) {
  const ProjectLibrary *library = completion->library;
  g_autoptr(ProjectLibrary) extra = library_new(NULL);
  assembly_add(extra, candidate->member, library->spec, library->folder);
  g_autofree char *name = path_relative(library->folder, candidate->member->path);
  g_autoptr(GError) why_not = NULL;
  if (try_with(completion, extra, name, &why_not)) return TRUE;
  if (why_not && candidate->sign == SIGN_DEFINES && !completion->obstacle) {
    g_prefix_error(&why_not, "%s seems to define what %s lacks, but does not build with it: ", name,
                   library->spec->name);
    completion->obstacle = g_steal_pointer(&why_not);
  }
  return FALSE;
}

// Returns whether a source was added. Only those with at least the `least` sign are tried.
static gboolean add_a_source(Completion *completion, const GPtrArray *members, Sign least,
                             GHashTable *tried) {
  g_autoptr(Strings) words = missing_words(completion);
  g_autoptr(GArray) candidates = list_candidates(completion, members, words);
  for (guint i = 0; i < candidates->len; i++) {
    const Candidate *candidate = &g_array_index(candidates, Candidate, i);
    if (candidate->sign < least || !g_hash_table_add(tried, candidate->member->path)) continue;
    if (candidate->sign < SIGN_DEFINES && ++completion->guesses > MAX_GUESSES) return FALSE;
    if (try_source(completion, candidate)) return TRUE;
  }
  return FALSE;
}

// `word` is a path, or a name as after -l.
static void try_library(Completion *completion, const char *word, gboolean is_path) {
  LibrarySpec *spec = completion->library->spec;
  if (is_over(completion) || strings_has(is_path ? spec->link_files : spec->libraries, word))
    return;
  g_autoptr(ProjectLibrary) extra = library_new(NULL);
  strings_add(is_path ? extra->spec->link_files : extra->spec->libraries, word);
  strings_add_all(extra->spec->library_dirs, completion->library->offered->library_dirs);
  g_autofree char *what = g_strconcat(is_path ? "" : "-l", word, NULL);
  g_autoptr(GError) why_not = NULL;
  try_with(completion, extra, what, &why_not);
  if (why_not && !completion->obstacle) completion->obstacle = g_steal_pointer(&why_not);
}

static void note_passed_over(const Completion *completion, const GPtrArray *members) {
  ProjectLibrary *library = completion->library;
  g_autoptr(Strings) words = missing_words(completion);
  EACH (const Member, member, members) {
    if (spec_has_source(library->spec, member->path) || sign_of(member, words) != SIGN_DEFINES)
      continue;
    if (!member->left_out && !survey_registers(member)) continue;  // it was tried
    g_autofree char *name = path_relative(library->folder, member->path);
    strings_printf(library->spec->notes,
                   "%s: %s defines a name that is missing, and was passed over (%s); " CONFIG_NAME
                   " can list it",
                   library->spec->name, name,
                   member->left_out ? member->left_out : "it registers other ops or kernels");
  }
  if (completion->guesses > MAX_GUESSES)
    strings_printf(library->spec->notes,
                   "%s: stopped looking for the missing symbols after compiling %d other sources",
                   library->spec->name, MAX_GUESSES);
}

static void complete(Completion *completion) {
  const ProjectLibrary *library = completion->library;
  g_autoptr(Strings) words = missing_words(completion);
  g_auto(Discovery) discovery =
      discovery_run(completion->caller, completion->environment, library->folder, TRUE, words);
  g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
  gboolean linked = FALSE;
  while (!is_over(completion)) {
    if (add_a_source(completion, discovery.members, linked ? SIGN_OPAQUE : SIGN_DEFINES, tried)) {
      g_hash_table_remove_all(tried);  // it may need one that nothing needed before
      continue;
    }
    if (linked) break;
    EACH (const char, path, library->offered->link_files) try_library(completion, path, TRUE);
    EACH (const char, name, library->offered->libraries) try_library(completion, name, FALSE);
    linked = TRUE;
  }
  if (!is_over(completion)) note_passed_over(completion, discovery.members);
}

static Completion build_and_complete(const Caller *caller, Environment *environment,
                                     ProjectLibrary *library) {
  Completion completion = {
      .caller = caller, .environment = environment, .library = library, .added = library_new(NULL)};
  completion.built = build(&completion, library, &completion.failure);
  if (!library->folder || is_over(&completion)) return completion;
  g_autoptr(LibrarySpec) first = schema_copy(&kLibrarySpec, library->spec);
  complete(&completion);
  Outcome outcome = {.library = library, .added = completion.added->spec};
  if (completion.built) spec_free(ask(caller, first, &outcome));
  return completion;
}

gboolean completion_settle(const Caller *caller, Environment *environment, ProjectLibrary *library,
                           GError **error) {
  completion_recall(caller, library);
  if (!library->may_grow) return TRUE;
  g_auto(Completion) completion = build_and_complete(caller, environment, library);
  if (completion.built) {
    g_ptr_array_set_size(library->spec->notes, 0);  // the build has given them
    return TRUE;
  }
  if (g_error_matches(completion.failure, FAULT, FAULT_CANCELLED)) {
    g_propagate_error(error, g_steal_pointer(&completion.failure));
    return FALSE;
  }
  const char *cause = completion.failure->message;
  strings_printf(library->spec->notes,
                 "%s: its list may be incomplete, since it does not build: %.*s",
                 library->spec->name, (int)strcspn(cause, "\n"), cause);
  return TRUE;
}

BuiltLibrary *completion_build(const Caller *caller, Environment *environment,
                               ProjectLibrary *library, GError **error) {
  g_auto(Completion) completion = build_and_complete(caller, environment, library);
  if (completion.built) return g_steal_pointer(&completion.built);
  compile_note_failure(caller, library->spec, completion.failure);
  if (completion.obstacle && !is_over(&completion)) {
    services_note(caller->services, "%s", completion.failure->message);
    g_propagate_error(error, g_steal_pointer(&completion.obstacle));
  } else {
    g_propagate_error(error, g_steal_pointer(&completion.failure));
  }
  return NULL;
}
