#include "ops/split/reach.h"

// Templates in these may use a specialisation or an overload that the user's code never names.
#define LIBRARY_NAMESPACES "std Eigen cub cuda thrust cooperative_groups nvcuda"
// Stands among the mentioned names for any of the user's traits.
#define ANY_TRAIT "a trait"

typedef struct {
  const Syntax *syntax;
  const Libraries *libraries;
  const Form *least;
  Reach *reach;
  GHashTable *waiting;  // name -> the Decls that a mention of it keeps
  GHashTable *kinds;    // name -> a bit for each DeclKind that declares it
  GHashTable *hollow;   // the names of the classes that can have no object
  GPtrArray *queue;     // Decls that are kept and not yet read
} Walk;

gboolean reach_runs_on_device(const Decl *decl) {
  return (decl->spaces & (SPEC_DEVICE | SPEC_GLOBAL)) || (decl->specifiers & SPEC_CONSTEXPR);
}

static int bits_of(GHashTable *table, const char *name) {
  return GPOINTER_TO_INT(g_hash_table_lookup(table, name));
}

static void add_bits(GHashTable *table, const char *name, int bits) {
  g_hash_table_insert(table, (char *)name, GINT_TO_POINTER(bits_of(table, name) | bits));
}

// A host function's body goes, unless a type is deduced from it or it makes a constructor empty.
static Form natural_form(const Decl *decl) {
  gboolean needs_body = reach_runs_on_device(decl) || (decl->specifiers & SPEC_DEDUCED) ||
                        decl_is_empty_special(decl);
  return decl->kind == DECL_FUNCTION && !needs_body ? FORM_DECLARED : FORM_WHOLE;
}

// Whether the name at `at` is only the scope of a static member or a type, as in `S<int>::kSize`.
static gboolean is_only_scope(const Tokens *tokens, int at) {
  int after = tokens_is(tokens, at + 1, "<") ? tokens_partner(tokens, at + 1) + 1 : at + 1;
  // S s;   int S::*field;
  if (!tokens_is(tokens, after, "::") || tokens_is(tokens, after + 1, "*")) return FALSE;
  // f(&a::S::field)
  int before = at - 1;
  while (tokens_is(tokens, before, "::")) before -= tokens_is_name(tokens, before - 1) ? 2 : 1;
  return !tokens_is(tokens, before, "&") || !tokens_in(tokens, before - 1, "( , = < { return");
}

// `State make();` would lend a hollow State to whoever asks for its result.
static gboolean lends_hollow_class(const Walk *walk, const Decl *decl, Form form) {
  if (decl->kind != DECL_FUNCTION || reach_runs_on_device(decl)) return FALSE;
  int end = form == FORM_DECLARED && decl->tail != TOKEN_NONE ? decl->tail : decl->to;
  for (int i = decl->from; i < end; i++) {
    if (g_hash_table_contains(walk->hollow, syntax_text(walk->syntax, i)) &&
        !is_only_scope(walk->syntax->tokens, i))
      return TRUE;
  }
  return FALSE;
}

static void keep(Walk *walk, const Decl *decl) {
  Form *form = &walk->reach->forms[decl->number];
  if (*form != FORM_ABSENT) return;
  *form = MAX(natural_form(decl), walk->least[decl->number]);
  if (*form < FORM_WITHHELD && lends_hollow_class(walk, decl, *form)) *form = FORM_WITHHELD;
  if (*form < FORM_WITHHELD) g_ptr_array_add(walk->queue, (void *)decl);
}

static void mention(Walk *walk, const char *name, int how) {
  gboolean first = !bits_of(walk->reach->mentions, name);
  add_bits(walk->reach->mentions, name, MENTIONED | how);
  EACH (const Decl, decl, first ? g_hash_table_lookup(walk->waiting, name) : NULL) keep(walk, decl);
}

static void wait_for(Walk *walk, const Decl *decl, const char *name) {
  if (bits_of(walk->reach->mentions, name)) keep(walk, decl);
  g_ptr_array_add(lists_at(walk->waiting, name), (void *)decl);
}

// `Strong<int, struct Tag>` declares Tag in the namespace around it, and `using A = enum { a };` a.
static void wait_for_inner_names(Walk *walk, const Decl *decl) {
  const Syntax *syntax = walk->syntax;
  const Tokens *tokens = syntax->tokens;
  int enum_end = TOKEN_NONE;
  for (int i = decl->from; i < decl->to; i++) {
    if (!tokens_is_name(tokens, i)) continue;
    if (i < enum_end) wait_for(walk, decl, syntax_text(syntax, i));
    if (!tokens_in(tokens, i, "struct class union enum")) continue;
    const Decl *inner = syntax_decl_at(syntax, i);
    gboolean parsed = inner->key == i && inner->open != TOKEN_NONE && inner->kind != DECL_FUNCTION;
    if (parsed || (inner->tail != TOKEN_NONE && i > inner->tail) ||
        reach_is_template_parameter(syntax, inner, i + 1))
      continue;
    int name = i + 1;
    while (tokens_in(tokens, name, "[ ( alignas __attribute*"))
      name = MAX(name, syntax->partners[name]) + 1;
    if (tokens_is_name(tokens, name)) wait_for(walk, decl, syntax_text(syntax, name));
    int open = tokens_is(tokens, i, "enum") ? tokens_find(tokens, i, inner->to, "{") : TOKEN_NONE;
    if (open != TOKEN_NONE) enum_end = syntax->partners[open];
  }
}

static void wait_for_names(Walk *walk, const Decl *decl) {
  g_autoptr(GArray) names = decl_names(decl);
  for (guint i = 0; i < names->len; i++)
    wait_for(walk, decl, syntax_text(walk->syntax, g_array_index(names, int, i)));
  wait_for_inner_names(walk, decl);
  // static union { int a; };   enum {};
  if (!names->len) keep(walk, decl);
}

static void mention_token(Walk *walk, const Tokens *tokens, int at, gboolean for_device) {
  const char *name = tokens_at(tokens, at)->text;
  if (!(tokens_at(tokens, at)->flags & TOKEN_FOREIGN) && words_have(SYNTAX_TRAITS, name)) {
    walk->reach->has_traits = TRUE;
    mention(walk, ANY_TRAIT, 0);
  }
  int before = at - 1 - tokens_is(tokens, at - 1, "::");
  if (for_device)
    walk->libraries->choose_features(tokens_at(tokens, before)->text, name, walk->reach->features);
  mention(walk, name, for_device && !is_only_scope(tokens, at) ? MENTIONED_AS_TYPE : 0);
}

static gboolean is_own_name(const Decl *decl, int at) {
  if (decl->kind == DECL_USING || decl->kind == DECL_USING_NAMESPACE) return FALSE;
  for (guint i = 0; i < decl->declarators->len; i++)
    if (decl_declarator(decl, i)->name.last == at)
      return !decl_declarator(decl, i)->name.has_arguments && !decl->specialisation;
  return decl->name.last == at && !decl->name.has_arguments;
}

static void read_range(Walk *walk, const Decl *decl, int from, int to, gboolean for_device) {
  const Syntax *syntax = walk->syntax;
  for (int i = from; i < to; i++) {
    if (!tokens_is_name(syntax->tokens, i) || is_own_name(decl, i)) continue;
    if (decl_name(decl)->last == i && decl->kind == DECL_CLASS)
      mention(walk, syntax_text(syntax, i), 0);  // a specialisation needs its template
    else
      mention_token(walk, syntax->tokens, i, for_device);
  }
}

static gboolean has_kind(const Walk *walk, int name, int kinds) {
  return (bits_of(walk->kinds, syntax_text(walk->syntax, name)) & kinds) != 0;
}

static gboolean is_in_library(const Walk *walk, const Decl *decl) {
  const Tokens *tokens = walk->syntax->tokens;
  for (; decl; decl = decl->parent) {
    const Name *name = decl_name(decl);
    // An alias may stand for any namespace.
    if (name->qualifier != TOKEN_NONE &&
        has_kind(walk, name->from + tokens_is(tokens, name->from, "::"), 1 << DECL_NAMESPACE_ALIAS))
      return TRUE;
    if (name->last != TOKEN_NONE && (decl_is_scope(decl) || name->qualifier != TOKEN_NONE) &&
        tokens_find(tokens, name->from, MIN(name->to, name->from + 2), LIBRARY_NAMESPACES) !=
            TOKEN_NONE)
      return TRUE;
  }
  return FALSE;
}

// The operator of a host class can be chosen only for a class that stays, or by a trait for one
// that converts to it.
static void offer_host_operator(Walk *walk, const Decl *decl) {
  const Syntax *syntax = walk->syntax;
  int open = decl_declarator(decl, 0)->parameters;
  gboolean waits = FALSE;
  for (int i = open; i < syntax->partners[open]; i++) {
    if (has_kind(walk, i, 1 << DECL_ALIAS | 1 << DECL_USING)) keep(walk, decl);
    if (!has_kind(walk, i, 1 << DECL_CLASS | 1 << DECL_ENUM)) continue;
    wait_for(walk, decl, syntax_text(syntax, i));
    waits = TRUE;
  }
  if (!waits) keep(walk, decl);
  if (!(tokens_at(syntax->tokens, open)->flags & TOKEN_FOREIGN)) wait_for(walk, decl, ANY_TRAIT);
}

static void offer_function(Walk *walk, const Decl *decl) {
  const Syntax *syntax = walk->syntax;
  gboolean foreign = (tokens_at(syntax->tokens, decl->from)->flags & TOKEN_FOREIGN) != 0;
  gboolean symbol = decl_is_operator(syntax, decl);
  // A library's template, or a range-for, may find it through the type of an argument.
  if (reach_runs_on_device(decl) && (!foreign || symbol))
    keep(walk, decl);
  else if (symbol)
    offer_host_operator(walk, decl);
  else
    wait_for_names(walk, decl);
}

// Whether the definition of a static member may make it a constant, or give it an array's bound.
static gboolean completes_member(const Walk *walk, const Decl *decl) {
  const Tokens *tokens = walk->syntax->tokens;
  const Name *name = decl_name(decl);
  if (decl->specialisation || name->has_arguments ||
      tokens_find(tokens, name->to, decl->to, "[") != TOKEN_NONE ||
      (decl->specifiers & (SPEC_CONST | SPEC_CONSTEXPR)))
    return TRUE;
  // Count S::n = 4;
  for (int i = decl->from; decl_declarator(decl, 0)->initialised && i < name->from; i++) {
    if (has_kind(walk, i, 1 << DECL_ALIAS) || tokens_in(tokens, i, "template decltype add_c*"))
      return TRUE;
  }
  return FALSE;
}

// void S::f() { ... },   const int S::n = 6;   template <> float Act<float>::run(float) { ... }
static void offer_member_definition(Walk *walk, const Decl *decl) {
  gboolean needed = decl->kind == DECL_FUNCTION && !decl_may_be_constant(decl)
                        ? natural_form(decl) == FORM_WHOLE ||
                              tokens_is(walk->syntax->tokens, decl->to - 2, "delete")
                        : completes_member(walk, decl);
  int owner = decl_name(decl)->qualifier;
  if (!needed) return;
  int others = 1 << DECL_ALIAS | 1 << DECL_NAMESPACE | 1 << DECL_NAMESPACE_ALIAS;
  if (has_kind(walk, owner, 1 << DECL_CLASS) && !has_kind(walk, owner, others) &&
      !is_in_library(walk, decl))
    wait_for(walk, decl, syntax_text(walk->syntax, owner));
  else if (decl->kind == DECL_FUNCTION || has_kind(walk, owner, 1 << DECL_ALIAS) ||
           is_in_library(walk, decl))
    keep(walk, decl);
  else
    wait_for_names(walk, decl);
}

static void offer(Walk *walk, const Decl *decl) {
  const Name *name = decl_name(decl);
  gboolean defines_member =
      name->qualifier != TOKEN_NONE && (decl->kind == DECL_FUNCTION || decl->kind == DECL_VARIABLE);
  // An explicit instantiation is in the host object, which asks for its kernels by name.
  if (decl->kind == DECL_INSTANTIATION || decl->kind == DECL_ASM || decl->kind == DECL_ASSERTION)
    return;
  // using other::operator+;   template <> struct Eigen::NumTraits<Mine> { ... };
  gboolean found_unnamed =
      decl->kind != DECL_FUNCTION && !defines_member &&
      (decl_is_operator(walk->syntax, decl) || (is_in_library(walk, decl) && name->has_arguments) ||
       (decl->kind == DECL_USING && has_kind(walk, name->last, 1 << DECL_FUNCTION)));
  if (decl_is_scope(decl))
    walk->reach->forms[decl->number] = FORM_WHOLE;
  else if (decl->kind == DECL_USING_NAMESPACE || decl_is_device_variable(decl) || found_unnamed)
    keep(walk, decl);
  else if (defines_member)
    offer_member_definition(walk, decl);
  else if (decl->kind == DECL_FUNCTION)
    offer_function(walk, decl);
  else
    wait_for_names(walk, decl);
}

gboolean reach_is_template_parameter(const Syntax *syntax, const Decl *decl, int name) {
  for (; decl; decl = decl->parent) {
    for (guint i = 0; i < decl->template_parameters->len; i++) {
      int parameter = g_array_index(decl->template_parameters, Declarator, i).name.last;
      if (tokens_is(syntax->tokens, parameter, syntax_text(syntax, name))) return TRUE;
    }
  }
  return FALSE;
}

// Without its bases, a name that the class inherits would mean an outer one.
static void read_hollow_bases(Walk *walk, const Decl *decl) {
  for (guint i = 0; i < decl->base_list->len; i++) {
    const Base *base = &g_array_index(decl->base_list, Base, i);
    gboolean own = has_kind(walk, base->name.last, 1 << DECL_CLASS | 1 << DECL_ALIAS) ||
                   reach_is_template_parameter(walk->syntax, decl, base->name.from);
    if (!own && walk->reach->forms[decl->number] == FORM_BASELESS) continue;
    g_hash_table_add(walk->reach->hollow_bases, (void *)base);
    // A template may ask anything of its arguments: `struct S : Sized<S>`.
    int arguments = tokens_find(walk->syntax->tokens, base->from, base->to, "< (");
    read_range(walk, decl, base->from, base->to, FALSE);
    if (arguments != TOKEN_NONE) read_range(walk, decl, arguments, base->to, TRUE);
  }
}

// Whether a member serves only objects of its class. `using Base::Base;` brings in constructors.
static gboolean needs_object(const Syntax *syntax, const Decl *member) {
  const Name *name = decl_name(member);
  if (member->kind == DECL_USING)
    return tokens_is(syntax->tokens, name->qualifier, syntax_text(syntax, name->last));
  return member->kind == DECL_FUNCTION && !(member->specifiers & (SPEC_STATIC | SPEC_FRIEND));
}

static void read_class(Walk *walk, const Decl *decl) {
  gboolean hollow = walk->reach->forms[decl->number] >= FORM_HOLLOW;
  read_range(walk, decl, decl->from, hollow ? decl->name.to : decl->open, TRUE);
  // It may have been found by a typedef or a variable, and its members are defined under this name.
  if (decl->name.last != TOKEN_NONE) mention(walk, syntax_text(walk->syntax, decl->name.last), 0);
  if (hollow)
    read_hollow_bases(walk, decl);
  else
    read_range(walk, decl, decl->close, decl->to, TRUE);
  EACH (const Decl, member, decl->members) {
    gboolean type =
        member->kind == DECL_ALIAS || (member->kind == DECL_CLASS && !decl_is_field(member));
    if (hollow && decl_is_field(member) && member->kind == DECL_VARIABLE)
      walk->reach->forms[member->number] = FORM_WITHHELD;
    else if (hollow && type)
      wait_for_names(walk, member);
    else if (!hollow || !needs_object(walk->syntax, member))
      keep(walk, member);
  }
}

static void read_decl(Walk *walk, const Decl *decl) {
  if (decl->kind == DECL_CLASS && decl->open != TOKEN_NONE) {
    read_class(walk, decl);
    return;
  }
  gboolean bodiless = walk->reach->forms[decl->number] == FORM_DECLARED && decl->tail != TOKEN_NONE;
  gboolean for_device = decl->kind != DECL_FUNCTION || reach_runs_on_device(decl);
  read_range(walk, decl, decl->from, bodiless ? decl->tail : decl->to, for_device);
}

// The host checks every assertion too. Those that need nothing more are also checked here.
static void keep_assertions(Walk *walk) {
  const Syntax *syntax = walk->syntax;
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind != DECL_ASSERTION || decl_is_member(decl)) continue;
    gboolean known = TRUE;
    for (int i = decl->from + 1; i < decl->to; i++) {
      known &= !tokens_is_name(syntax->tokens, i) || tokens_in(syntax->tokens, i, "false sizeof") ||
               (bits_of(walk->reach->mentions, syntax_text(syntax, i)) & MENTIONED_AS_TYPE);
    }
    if (known) walk->reach->forms[decl->number] = walk->least[decl->number];
  }
}

Reach *reach_new(const Syntax *syntax, const Libraries *libraries, const Form *least,
                 const Tokens *roots) {
  Reach *reach = g_new(Reach, 1);
  *reach = (Reach){.forms = g_new(Form, syntax->all->len + 1),
                   .mentions = g_hash_table_new(g_str_hash, g_str_equal),
                   .features = strings_new(),
                   .hollow_bases = g_hash_table_new(NULL, NULL)};
  g_autoptr(GHashTable) waiting = lists_new();
  g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) hollow = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  Walk walk = {.syntax = syntax,
               .libraries = libraries,
               .least = least,
               .reach = reach,
               .waiting = waiting,
               .kinds = kinds,
               .hollow = hollow,
               .queue = queue};
  EACH (const Decl, decl, syntax->all) {
    reach->forms[decl->number] = FORM_ABSENT;
    if (form_is_hollow(least[decl->number]))
      g_hash_table_add(hollow, (char *)syntax_text(syntax, decl->name.last));
    g_autoptr(GArray) names = decl_names(decl);
    for (guint i = 0; i < names->len; i++) {
      int name = g_array_index(names, int, i);
      gboolean alias = (decl->specifiers & SPEC_TYPEDEF) && name != decl->name.last;
      add_bits(kinds, syntax_text(syntax, name), 1 << (alias ? DECL_ALIAS : decl->kind));
    }
  }
  EACH (const Decl, decl, syntax->all)
    if (!decl_is_member(decl)) offer(&walk, decl);
  EACH (const Decl, decl, syntax->all)
    if (!decl_is_member(decl) && decl->kind == DECL_FUNCTION &&
        tokens_in(syntax->tokens, decl_name(decl)->last, SYNTAX_IMPLICIT_NAMES) &&
        decl_name(decl)->qualifier == TOKEN_NONE)
      offer_host_operator(&walk, decl);
  for (int i = 0; i < (int)roots->len; i++)
    if (tokens_is_name(roots, i)) mention_token(&walk, roots, i, TRUE);
  EACH (const Decl, decl, queue) read_decl(&walk, decl);
  keep_assertions(&walk);
  return reach;
}

void reach_free(Reach *reach) {
  g_free(reach->forms);
  g_hash_table_unref(reach->mentions);
  g_ptr_array_unref(reach->features);
  g_hash_table_unref(reach->hollow_bases);
  g_free(reach);
}

gboolean reach_keeps_token(const Reach *reach, const Decl *decl, int index) {
  Form form = reach->forms[decl->number];
  return form == FORM_WHOLE ||
         (form == FORM_DECLARED && (decl->tail == TOKEN_NONE || index < decl->tail));
}

const Decl *reach_decl_at(const Reach *reach, const Syntax *syntax, int index) {
  const Decl *decl = syntax_decl_at(syntax, index);
  return decl && !decl_is_scope(decl) && reach_keeps_token(reach, decl, index) ? decl : NULL;
}

gboolean reach_keeps_base(const Reach *reach, const Base *base) {
  return g_hash_table_contains(reach->hollow_bases, base);
}

int reach_mentions(const Reach *reach, const Syntax *syntax, const Decl *decl) {
  g_autoptr(GArray) names = decl_names(decl);
  int bits = 0;
  for (guint i = 0; i < names->len; i++)
    bits |= bits_of(reach->mentions, syntax_text(syntax, g_array_index(names, int, i)));
  return bits;
}
