#include "ops/tensorflow/owner.h"

// Namespaces that declare no bridged name with a meaning of their own.
#define KNOWN_NAMESPACES                                                         \
  LIBRARY_NAMESPACES                                                             \
  " tf std cub thrust cuda nvcuda cooperative_groups cg se gpu shape_inference " \
  "functor errors error internal strings"
#define MAX_BASE_DEPTH 4

static const Tokens *skim_of(const Mention *mention) { return mention->declarations->skim->tokens; }

static const char *name_of(const Mention *mention) {
  return tokens_at(mention->text, mention->at)->text;
}

// Where the skim has the mention. TOKEN_NONE where it has it in no one scope: in a #define, in a
// dead branch, or in a header that is read twice.
static int find_in_skim(const Mention *mention) {
  if (tokens_at(mention->text, mention->at)->flags & TOKEN_DIRECTIVE) return TOKEN_NONE;
  const GArray *places = declarations_places(mention->declarations, name_of(mention));
  const Scope **scope_of = mention->declarations->scopes->of;
  int found = TOKEN_NONE;
  for (guint i = 0; i < places->len; i++) {
    int at = g_array_index(places, int, i);
    if (tokens_at(skim_of(mention), at)->text != name_of(mention)) continue;
    if (found == TOKEN_NONE) found = at;
    if (!g_str_equal(scope_of[found]->path, scope_of[at]->path)) return TOKEN_NONE;
  }
  return found;
}

// The first name, or every one, in each using-directive that may hold at `use`.
static Strings *list_used(const Mention *mention, int use, gboolean every_part) {
  const Tokens *skim = skim_of(mention);
  const Scope **scope_of = mention->declarations->scopes->of;
  const GArray *places = declarations_places(mention->declarations, "using");
  Strings *used = strings_new();
  for (guint i = 0; i < places->len; i++) {
    int at = g_array_index(places, int, i);
    gboolean elsewhere = use != TOKEN_NONE && scope_of[at]->kind != SCOPE_NAMESPACE &&
                         !g_str_has_prefix(scope_of[use]->path, scope_of[at]->path);
    if (elsewhere || !tokens_is(skim, at + 1, "namespace")) continue;
    at += tokens_is(skim, at + 2, "::") ? 3 : 2;
    strings_add(used, tokens_at(skim, at)->text);
    for (; every_part && tokens_is(skim, at + 1, "::"); at += 2)
      strings_add(used, tokens_at(skim, at + 2)->text);
  }
  return used;
}

static gboolean declares(Declarations *declarations, const char *name, DeclarationKind kind) {
  const GPtrArray *found = declarations_of(declarations, name);
  EACH (const Declaration, each, found) {
    if (each->kind == kind) return TRUE;
  }
  return FALSE;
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
    if (g_str_equal(word, name) || declares(declarations, word, DECLARES_ALIAS)) return TRUE;
    EACH (const Scope, other, declarations->scopes->all) {
      if (other == scope || other->kind != SCOPE_CLASS || !g_str_equal(other->name, word)) continue;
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
  g_autoptr(Strings) used = list_used(mention, use, TRUE);
  EACH (const char, name, used)
    if (g_str_equal(name, home->name) || declares(declarations, name, DECLARES_ALIAS)) return TRUE;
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

// A CUDA file's text includes TensorFlow's headers with device code, and their macros.
static gboolean is_only_foreign_macro(const Mention *mention) {
  gboolean found = FALSE;
  for (int i = 1; i < (int)mention->text->len; i++) {
    if (!tokens_is(mention->text, i - 1, "define") ||
        !tokens_is(mention->text, i, name_of(mention)))
      continue;
    if (!(tokens_at(mention->text, i)->flags & TOKEN_FOREIGN)) return FALSE;
    found = TRUE;
  }
  return found;
}

static gboolean is_own_macro(const Mention *mention) {
  if (!macros_has(mention->declarations->skim->macros, name_of(mention))) return FALSE;
  if (is_only_foreign_macro(mention)) return FALSE;
  const GArray *places = declarations_places(mention->declarations, name_of(mention));
  for (guint i = 0; mention->overloads && i < places->len; i++)
    if (tokens_is(skim_of(mention), g_array_index(places, int, i) - 1, "define")) return FALSE;
  return TRUE;
}

// Whether a using-directive opens a namespace whose names are in headers that the skim leaves out.
static gboolean uses_unknown_namespace(const Mention *mention, int use) {
  g_autoptr(Strings) used = list_used(mention, use, FALSE);
  EACH (const char, name, used)
    if (!words_have(KNOWN_NAMESPACES, name) &&
        !declares(mention->declarations, name, DECLARES_NAMESPACE))
      return TRUE;
  return FALSE;
}

static Owner owner_of_first_part(const Mention *mention) {
  if (is_own_macro(mention)) return OWNER_PROJECT;
  gboolean global = tokens_is(mention->text, mention->at - 1, "::");
  gboolean qualifies = tokens_is(mention->text, mention->at + 1, "::");
  int use = find_in_skim(mention);
  Owner owner = OWNER_LIBRARY;
  const GPtrArray *found = declarations_of(mention->declarations, name_of(mention));
  EACH (const Declaration, each, found) {
    if (!counts(mention, each) || (qualifies && each->kind >= DECLARES_FUNCTION)) continue;
    if (global && each->scope && (*each->scope->path || each->end != TOKEN_NONE)) continue;
    Owner verdict = judge(mention, use, each);
    owner = MAX(owner, verdict);
  }
  // No other library takes these names.
  gboolean reserved =
      words_have(LIBRARY_NAMESPACES " __* cuda* int2 int4 uint2 uint4", name_of(mention));
  if (owner == OWNER_LIBRARY && !global && !reserved && uses_unknown_namespace(mention, use))
    return OWNER_UNSURE;
  return owner;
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
  const GPtrArray *found = declarations_of(mention->declarations, name_of(mention));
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
  const Tokens *skim = skim_of(mention);
  int start = declarations_name_start(mention->text, mention->at);
  int first = start + tokens_is(mention->text, start, "::");
  if (tokens_in(mention->text, first, LIBRARY_NAMESPACES)) return TRUE;
  int use = find_in_skim(mention);
  const Scope **scope_of = mention->declarations->scopes->of;
  if (use != TOKEN_NONE && g_str_has_prefix(scope_of[use]->path, "tensorflow::")) return TRUE;
  const char *name = tokens_at(mention->text, first)->text;
  const GArray *places = declarations_places(mention->declarations, "tensorflow");
  for (guint i = 0; i < places->len; i++) {
    int at = g_array_index(places, int, i);
    int before = declarations_name_start(skim, at) - 1;
    if (tokens_is(skim, at + 1, "::") && tokens_is(skim, at + 2, name) &&
        tokens_in(skim, before, "using typedef ="))
      return TRUE;
    // void tensorflow::Op::Compute() {
    if (use != TOKEN_NONE && tokens_is(skim, before, "void") && at < use) return TRUE;
    gboolean opens = tokens_is(skim, before - 1, "using") || use == TOKEN_NONE ||
                     (tokens_at(skim, at)->flags & TOKEN_DIRECTIVE);
    if (tokens_is(skim, before, "namespace") && opens) return TRUE;
  }
  return FALSE;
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
    if (in_bases && words_have(classes, word) && !declares(declarations, word, DECLARES_CLASS))
      return TRUE;
    EACH (const Scope, other, declarations->scopes->all) {
      if (other != scope && other->kind == SCOPE_CLASS && g_str_equal(other->name, word) &&
          derives_from(declarations, other, classes, depth + 1))
        return TRUE;
    }
  }
  return FALSE;
}

gboolean owner_derives_from(Declarations *declarations, const Scope *scope, const char *classes) {
  return derives_from(declarations, scope, classes, 0);
}

static gboolean is_plain_class(Declarations *declarations, const char *name) {
  const Tokens *skim = declarations->skim->tokens;
  const GPtrArray *found = declarations_of(declarations, name);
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
  return declares(mention->declarations, name_of(mention), DECLARES_NAMESPACE) ||
         declares(mention->declarations, name_of(mention), DECLARES_ENUM);
}

gboolean owner_has_only_classes(const Mention *mention) {
  return declares(mention->declarations, name_of(mention), DECLARES_CLASS) &&
         !declares(mention->declarations, name_of(mention), DECLARES_ALIAS);
}
