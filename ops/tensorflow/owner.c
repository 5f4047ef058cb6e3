#include "ops/tensorflow/owner.h"

#include "ops/tensorflow/usings.h"

// Past this many declarations of a name, no object of that name is looked for among them.
#define MAX_NAMESAKES 200
#define MAX_BASE_DEPTH 4

static const Tokens *skim_of(const Mention *mention) { return mention->declarations->skim->tokens; }

static const char *name_of(const Mention *mention) {
  return tokens_at(mention->text, mention->at)->text;
}

// Where the skim has the mention. TOKEN_NONE where it has it in no one scope: in a #define, in a
// dead branch, or in a header that is read twice.
static int find_in_skim(const Mention *mention) {
  if (tokens_at(mention->text, mention->at)->flags & TOKEN_DIRECTIVE) return TOKEN_NONE;
  return declarations_find_token(mention->declarations, name_of(mention));
}

static const GPtrArray *classes_called(const Declarations *declarations, const char *name) {
  return g_hash_table_lookup(declarations->scopes->classes, name);
}

// Whether the head of `scope` leads to the scope called `name`: as a base class, or as the owner of
// a function that is defined outside it.
static gboolean head_reaches(Declarations *declarations, const Scope *scope, const char *name,
                             int depth) {
  const Tokens *skim = declarations->skim->tokens;
  gboolean in_bases = FALSE;
  for (int i = scope->head; i < scope->open; i++) {
    in_bases |= scope->kind == SCOPE_CLASS && tokens_is(skim, i, ":");
    if (!tokens_is_name(skim, i) || declarations->scopes->parenthesis[i] != TOKEN_NONE) continue;
    int after = tokens_is(skim, i + 1, "<") ? tokens_partner(skim, i + 1) + 1 : i + 1;
    if (!in_bases && !tokens_is(skim, after, "::")) continue;
    const char *word = tokens_at(skim, i)->text;
    if (g_str_equal(word, name) || declarations_have(declarations, word, DECLARES_ALIAS))
      return TRUE;
    const GPtrArray *namesakes = classes_called(declarations, word);
    EACH (const Scope, other, namesakes) {
      if (other == scope) continue;
      if (depth == MAX_BASE_DEPTH || head_reaches(declarations, other, name, depth + 1))
        return TRUE;
    }
  }
  return FALSE;
}

// Whether a declaration in a scope that is not around `use` may be found all the same.
static gboolean may_reach(const Mention *mention, int use, const Declaration *declaration) {
  Declarations *declarations = mention->declarations;
  const Scope *home = declaration->scope;
  while (home->parent && g_str_equal(home->path, home->parent->path)) home = home->parent;
  if (home->kind == SCOPE_BLOCK) return FALSE;
  // A function may be found through the types of its arguments.
  if (declaration->kind == DECLARES_FUNCTION && home->kind == SCOPE_NAMESPACE &&
      tokens_is(mention->text, mention->at + 1, "(") &&
      !tokens_is(mention->text, mention->at + 2, ")"))
    return TRUE;
  if (usings_may_open(declarations, use, home->name)) return TRUE;
  for (const Scope *scope = declarations->scopes->of[use]; scope; scope = scope->parent)
    if (head_reaches(declarations, scope, home->name, 0)) return TRUE;
  return FALSE;
}

static gboolean is_in_library(const char *path) {
  g_autofree char *first = g_strndup(path, strcspn(path, ":"));
  return words_have(LIBRARY_NAMESPACES, first);
}

static Owner judge(const Mention *mention, int use, const Declaration *declaration) {
  if (use == TOKEN_NONE || !declaration->scope) return OWNER_UNSURE;
  if (declaration->end != TOKEN_NONE)
    return use >= declaration->at && use < declaration->end ? OWNER_PROJECT : OWNER_LIBRARY;
  const char *home = declaration->scope->path;
  const char *here = mention->declarations->scopes->of[use]->path;
  if (!g_str_has_prefix(here, home))
    return may_reach(mention, use, declaration) ? OWNER_UNSURE : OWNER_LIBRARY;
  if (use < declaration->at && declaration->scope->kind == SCOPE_BLOCK) return OWNER_LIBRARY;
  if (use < declaration->at && declaration->scope->kind == SCOPE_NAMESPACE) return OWNER_UNSURE;
  // Inside a library's namespace, its own name hides a global one.
  return !*home && is_in_library(here) ? OWNER_UNSURE : OWNER_PROJECT;
}

static gboolean counts(const Mention *mention, const Declaration *declaration) {
  const char *home = declaration->scope ? declaration->scope->path : NULL;
  if (declaration->kind == DECLARES_NAMESPACE && home) {  // not where it opens a library's again
    gboolean top = !*home && words_have(LIBRARY_NAMESPACES, name_of(mention));
    return !top && !g_str_equal(home, "tensorflow::");
  }
  return !mention->overloads || declaration->kind != DECLARES_FUNCTION || (home && *home);
}

// Who has a #define of a name.
enum { DEFINED_BY_FRAMEWORK = 1, DEFINED_BY_PROJECT = 2 };

static int definers(const Mention *mention, const Tokens *text) {
  Declarations *declarations = mention->declarations;
  int *read = declarations_fact(declarations, "defines of %p", (void *)text);
  for (int i = 1; !*read && i < (int)text->len; i++) {
    if (!tokens_is(text, i - 1, "define")) continue;
    const Token *name = tokens_at(text, i);
    *declarations_fact(declarations, "define %p %s", (void *)text, name->text) |=
        name->flags & TOKEN_FOREIGN ? DEFINED_BY_FRAMEWORK : DEFINED_BY_PROJECT;
  }
  *read = TRUE;
  return *declarations_fact(declarations, "define %p %s", (void *)text, name_of(mention));
}

static gboolean is_own_macro(const Mention *mention) {
  if (!macros_has(mention->declarations->skim->macros, name_of(mention))) return FALSE;
  // A CUDA file's text includes TensorFlow's headers with device code, and their macros.
  if (definers(mention, mention->text) == DEFINED_BY_FRAMEWORK) return FALSE;
  return !mention->overloads || !(definers(mention, skim_of(mention)) & DEFINED_BY_PROJECT);
}

// The greatest verdict on `found`, or the first that is `enough`.
static Owner judge_all(const Mention *mention, int use, const GPtrArray *found, Owner enough) {
  gboolean global = tokens_is(mention->text, mention->at - 1, "::");
  gboolean qualifies = tokens_is(mention->text, mention->at + 1, "::");
  Owner owner = OWNER_LIBRARY;
  EACH (const Declaration, each, found) {
    if (!counts(mention, each) || (qualifies && each->kind >= DECLARES_FUNCTION)) continue;
    if (global && each->scope && (*each->scope->path || each->end != TOKEN_NONE)) continue;
    Owner verdict = judge(mention, use, each);
    owner = MAX(owner, verdict);
    if (owner >= enough) break;
  }
  return owner;
}

static Owner owner_of_first_part(const Mention *mention) {
  if (is_own_macro(mention)) return OWNER_PROJECT;
  Declarations *declarations = mention->declarations;
  int use = find_in_skim(mention);
  // Only a declaration around the mention can make it surely the project's.
  g_autoptr(GPtrArray) around =
      use == TOKEN_NONE ? NULL : declarations_around(declarations, name_of(mention), use);
  Owner owner = judge_all(mention, use, around, OWNER_PROJECT);
  if (owner != OWNER_LIBRARY) return owner;
  const GPtrArray *others = declarations_distinct(declarations, name_of(mention));
  if (judge_all(mention, use, others, OWNER_UNSURE) != OWNER_LIBRARY) return OWNER_UNSURE;
  // No other library takes these names.
  gboolean reserved =
      words_have(LIBRARY_NAMESPACES " __* cuda* int2 int4 uint2 uint4", name_of(mention));
  gboolean global = tokens_is(mention->text, mention->at - 1, "::");
  return !global && !reserved && usings_open_unknown(declarations, use) ? OWNER_UNSURE
                                                                        : OWNER_LIBRARY;
}

Owner owner_of(const Mention *mention) {
  Mention first = *mention;
  first.at = declarations_name_start(mention->text, mention->at);
  first.at += tokens_is(mention->text, first.at, "::");
  Owner owner = owner_of_first_part(&first);
  if (owner != OWNER_LIBRARY || first.at == mention->at) return owner;
  if (is_own_macro(mention)) return OWNER_PROJECT;
  // The qualifier is a library's namespace, to which the project may have added the name.
  g_autofree char *ending =
      g_strconcat(tokens_at(mention->text, mention->at - 2)->text, "::", NULL);
  const GPtrArray *found = declarations_distinct(mention->declarations, name_of(mention));
  gboolean qualifies = tokens_is(mention->text, mention->at + 1, "::");
  EACH (const Declaration, each, found) {
    if (qualifies && each->kind >= DECLARES_FUNCTION) continue;
    if (!each->scope) return OWNER_UNSURE;
    if (counts(mention, each) && each->end == TOKEN_NONE && is_in_library(each->scope->path) &&
        g_str_has_suffix(each->scope->path, ending))
      return OWNER_PROJECT;
  }
  return OWNER_LIBRARY;
}

gboolean owner_sees_tensorflow(const Mention *mention) {
  int start = declarations_name_start(mention->text, mention->at);
  int first = start + tokens_is(mention->text, start, "::");
  if (tokens_in(mention->text, first, LIBRARY_NAMESPACES)) return TRUE;
  int use = find_in_skim(mention);
  const Scope **scope_of = mention->declarations->scopes->of;
  if (use != TOKEN_NONE && g_str_has_prefix(scope_of[use]->path, "tensorflow::")) return TRUE;
  return usings_show_tensorflow(mention->declarations, use, tokens_at(mention->text, first)->text);
}

const Scope *owner_scope(const Mention *mention) {
  int use = find_in_skim(mention);
  return use == TOKEN_NONE ? NULL : mention->declarations->scopes->of[use];
}

gboolean owner_is_at_file_scope(const Mention *mention) {
  const Scope *scope = owner_scope(mention);
  return scope && !*scope->path;
}

static gboolean derives_from(Declarations *declarations, const Scope *scope, const char *classes,
                             int depth) {
  const Tokens *skim = declarations->skim->tokens;
  gboolean in_bases = FALSE;
  for (int i = scope->head; scope->parent && i < scope->open && depth < MAX_BASE_DEPTH; i++) {
    in_bases |= scope->kind == SCOPE_CLASS && tokens_is(skim, i, ":");
    int after = tokens_is(skim, i + 1, "<") ? tokens_partner(skim, i + 1) + 1 : i + 1;
    gboolean names_owner = scope->kind == SCOPE_BLOCK && tokens_is(skim, after, "::") &&
                           declarations->scopes->parenthesis[i] == TOKEN_NONE;
    if (!tokens_is_name(skim, i) || (!in_bases && !names_owner)) continue;
    const char *word = tokens_at(skim, i)->text;
    if (in_bases && words_have(classes, word) &&
        !declarations_have(declarations, word, DECLARES_CLASS))
      return TRUE;
    const GPtrArray *namesakes = classes_called(declarations, word);
    EACH (const Scope, other, namesakes)
      if (other != scope && derives_from(declarations, other, classes, depth + 1)) return TRUE;
  }
  return FALSE;
}

gboolean owner_derives_from(Declarations *declarations, const Scope *scope, const char *classes) {
  return derives_from(declarations, scope, classes, 0);
}

static gboolean is_plain_class(Declarations *declarations, const char *name) {
  const Tokens *skim = declarations->skim->tokens;
  const GPtrArray *found = declarations_of(declarations, name);
  if (found->len > MAX_NAMESAKES) return FALSE;
  gboolean defined = FALSE;
  EACH (const Declaration, each, found) {
    if (each->kind >= DECLARES_FUNCTION) continue;
    if (each->kind != DECLARES_CLASS || !tokens_in(skim, each->at + 1, "{ ;")) return FALSE;
    defined |= tokens_is(skim, each->at + 1, "{");
  }
  return defined;
}

gboolean owner_is_plain_object(const Mention *mention, const char *classes) {
  int use = find_in_skim(mention);
  if (use == TOKEN_NONE || tokens_in(mention->text, mention->at - 1, ". -> ::")) return FALSE;
  const Tokens *skim = skim_of(mention);
  const Declaration *nearest = NULL;
  const GPtrArray *found = declarations_of(mention->declarations, name_of(mention));
  if (found->len > MAX_NAMESAKES) return FALSE;
  EACH (const Declaration, each, found) {
    if (judge(mention, use, each) == OWNER_LIBRARY) continue;
    if (each->at > use) return FALSE;  // a member, which may hide an earlier name
    nearest = each;
  }
  if (!nearest || nearest->type == TOKEN_NONE || judge(mention, use, nearest) != OWNER_PROJECT)
    return FALSE;
  if (tokens_in(skim, nearest->type, classes)) return TRUE;
  Mention type = {.declarations = mention->declarations, .text = skim, .at = nearest->type};
  return owner_of(&type) == OWNER_PROJECT && is_plain_class(mention->declarations, name_of(&type));
}

gboolean owner_has_namespace_or_enum(const Mention *mention) {
  return declarations_have(mention->declarations, name_of(mention), DECLARES_NAMESPACE) ||
         declarations_have(mention->declarations, name_of(mention), DECLARES_ENUM);
}

gboolean owner_has_only_classes(const Mention *mention) {
  return declarations_have(mention->declarations, name_of(mention), DECLARES_CLASS) &&
         !declarations_have(mention->declarations, name_of(mention), DECLARES_ALIAS);
}
