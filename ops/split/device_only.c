#include "ops/split/device_only.h"

#include "ops/split/withheld.h"

typedef struct {
  View *view;
  const Libraries *libraries;
  GHashTable *namespaces;  // the user's aliases of such libraries
  GHashTable *absent;      // name of a type that was taken out -> the class that it was in, or NULL
  gboolean opened;         // whether a using-directive has named such a library
  GPtrArray *lost;         // Decl: see withheld_find_witness
} Search;

static gboolean is_library(const Search *search, int at) {
  const char *name = syntax_text(search->view->syntax, at);
  return search->libraries->is_device_namespace(name) ||
         g_hash_table_contains(search->namespaces, name);
}

static gboolean is_within(const Decl *decl, const Decl *outer) {
  while (decl && decl != outer) decl = decl->parent;
  return decl != NULL;
}

static gboolean is_absent_type(const Search *search, const Decl *decl, int at) {
  const Syntax *syntax = search->view->syntax;
  void *owner = NULL;
  if (tokens_in(syntax->tokens, at - 1, ". ->")) return FALSE;
  if (g_hash_table_lookup_extended(search->absent, syntax_text(syntax, at), NULL, &owner))
    return !owner || is_within(decl, owner) || tokens_is(syntax->tokens, at - 1, "::");
  // `float accumulator` declares a name of the user's own.
  gboolean declared =
      (tokens_is_name(syntax->tokens, at - 1) && tokens_in(syntax->tokens, at + 1, ", ) ; = [") &&
       !tokens_in(syntax->tokens, at - 1, "const struct class typename using return"));
  return search->opened && !declared && search->libraries->is_device_type(syntax_text(syntax, at));
}

// The first token in [from, to) that names such a library, or TOKEN_NONE. With `types`, a type that
// the host lacks counts too, though something else may have its name.
static int find_mention(const Search *search, const Decl *decl, int from, int to, gboolean types) {
  const Tokens *tokens = search->view->syntax->tokens;
  for (int i = from; i < to; i++) {
    if (search->view->dropped[i] || !tokens_is_name(tokens, i)) continue;
    if (tokens_is(tokens, i + 1, "::") && is_library(search, i)) return i;
    if (types && is_absent_type(search, decl, i)) return i;
  }
  return TOKEN_NONE;
}

static void remove_type(Search *search, const Decl *decl) {
  g_autoptr(GArray) names = decl_names(decl);
  for (guint i = 0; i < names->len; i++) {
    const char *name = syntax_text(search->view->syntax, g_array_index(names, int, i));
    g_hash_table_insert(search->absent, (char *)name, decl_is_member(decl) ? decl->parent : NULL);
  }
  g_ptr_array_add(search->lost, (void *)decl);
  // The name stays taken, or it would mean a type of an outer scope or of a base.
  if (decl->kind == DECL_USING)
    view_drop(search->view, decl->from, decl->to);
  else
    view_withhold(search->view, decl);
}

// Without a specialisation the host would take the primary template for it, and say nothing.
static gboolean remove_class(Search *search, const Decl *decl, int mention, GError **error) {
  const Syntax *syntax = search->view->syntax;
  if (decl->name.last == TOKEN_NONE && decl_is_member(decl))
    return remove_class(search, decl->parent, mention, error);
  if (decl_is_field(decl)) return remove_class(search, decl->parent, mention, error);
  if (!decl->name.has_arguments) {
    remove_type(search, decl);
  } else if (mention > decl->name.to && !decl->declarators->len) {
    view_replace(search->view, decl->name.to, decl->to, ";");
    g_ptr_array_add(search->lost, (void *)decl);
  } else {
    return program_refuse(syntax->program, mention,
                          "a specialisation for a type that only the device has", error);
  }
  return TRUE;
}

static gboolean fail_in_host_code(const Search *search, int at, GError **error) {
  g_autofree char *what = g_strdup_printf("%s in host code", syntax_text(search->view->syntax, at));
  return program_refuse(search->view->syntax->program, at, what, error);
}

// A body that stays for its deduced type may instantiate a static member, whose initialiser then
// runs on the host. So it stays only where host code could ask for that type.
static gboolean is_deduced_in_vain(const View *view, const Decl *decl) {
  const Name *name = decl_name(decl);
  return (decl->specifiers & (SPEC_DEDUCED | SPEC_CONSTEXPR)) == SPEC_DEDUCED &&
         name->qualifier == TOKEN_NONE && !decl_is_operator(view->syntax, decl) &&
         !(tokens_at(view->syntax->tokens, name->last)->flags & TOKEN_FOREIGN) &&
         !tokens_in(view->syntax->tokens, name->last, SYNTAX_IMPLICIT_NAMES) &&
         !view_has(view, syntax_text(view->syntax, name->last), name->last);
}

static gboolean visit_function(Search *search, const Decl *decl, GError **error) {
  if (decl->spaces != SPEC_DEVICE) {
    int mention = find_mention(search, decl, decl->from, decl->to, FALSE);
    return mention == TOKEN_NONE || fail_in_host_code(search, mention, error);
  }
  int head_end = decl->tail == TOKEN_NONE ? decl->to : decl->tail;
  gboolean has_body = decl->close != TOKEN_NONE && !search->view->dropped[decl->close];
  gboolean needs_device = find_mention(search, decl, head_end, decl->to, TRUE) != TOKEN_NONE ||
                          (has_body && tokens_find(search->view->syntax->tokens, head_end, decl->to,
                                                   "asm __asm__") != TOKEN_NONE);
  if (find_mention(search, decl, decl->from, head_end, TRUE) != TOKEN_NONE) {
    view_withhold(search->view, decl);
    g_ptr_array_add(search->lost, (void *)decl);
  } else if (needs_device) {
    view_replace(search->view, decl->tail, decl->to, ";");
    if (decl->specifiers & (SPEC_DEDUCED | SPEC_CONSTEXPR))
      g_ptr_array_add(search->lost, (void *)decl);
  } else if (has_body && is_deduced_in_vain(search->view, decl)) {
    view_replace(search->view, decl->tail, decl->to, ";");
  }
  return TRUE;
}

static gboolean visit(Search *search, const Decl *decl, GError **error) {
  const Syntax *syntax = search->view->syntax;
  if (decl->kind == DECL_FUNCTION) return visit_function(search, decl, error);
  // using namespace cub;   namespace cg = cooperative_groups;
  if (decl->kind == DECL_USING_NAMESPACE || decl->kind == DECL_NAMESPACE_ALIAS) {
    int mention = find_mention(search, decl, decl->from, decl->to, FALSE);
    gboolean exists = is_library(search, decl->to - 2);
    if (!exists && mention == TOKEN_NONE) return TRUE;
    if (!exists && syntax_has_namespace(syntax, decl->to - 2))
      return fail_in_host_code(search, mention, error);
    if (!exists) view_drop(search->view, decl->from, decl->to);  // cub::detail
    search->opened |= decl->kind == DECL_USING_NAMESPACE;
    if (decl->kind == DECL_NAMESPACE_ALIAS)
      g_hash_table_add(search->namespaces, (char *)syntax_text(syntax, decl->name.last));
    return TRUE;
  }
  if (decl_is_scope(decl)) return TRUE;
  int end = decl->kind == DECL_CLASS && decl->open != TOKEN_NONE ? decl->open : decl->to;
  int mention = find_mention(search, decl, decl->from, end, TRUE);
  if (mention == TOKEN_NONE) return TRUE;
  // struct S : cub::Sum { ... };
  if (decl->kind == DECL_CLASS) return remove_class(search, decl, mention, error);
  // struct S { cub::Sum sum; };
  if (decl_is_field(decl)) return remove_class(search, decl->parent, mention, error);
  // __device__ cub::Sum sum;   template struct S<cub::Sum>;   template <> int n<cub::Sum> = 1;
  if (decl_is_device_variable(decl) || decl->kind == DECL_INSTANTIATION ||
      (decl->kind == DECL_VARIABLE && decl_name(decl)->has_arguments))
    return fail_in_host_code(search, mention, error);
  // A variable may do something as it is made, and one of the same name may lie further out.
  gboolean inert =
      decl->kind != DECL_VARIABLE || (decl->specifiers & (SPEC_SHARED | SPEC_CONSTEXPR));
  if (!inert) return !is_library(search, mention) || fail_in_host_code(search, mention, error);
  remove_type(search, decl);
  return TRUE;
}

gboolean device_only_remove(View *view, const Libraries *libraries, GError **error) {
  g_autoptr(GHashTable) namespaces = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) absent = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) lost = g_ptr_array_new();
  Search search = {.view = view,
                   .libraries = libraries,
                   .namespaces = namespaces,
                   .absent = absent,
                   .lost = lost};
  EACH (const Decl, decl, view->syntax->all)
    if (!view->dropped[decl->from] && !visit(&search, decl, error)) return FALSE;
  int witness = withheld_find_witness(view, SIDE_HOST, lost, NULL);
  if (witness == TOKEN_NONE) return TRUE;
  g_autofree char *what =
      g_strdup_printf("%s in host code, where it may depend on what only the device has",
                      syntax_text(view->syntax, witness));
  return program_refuse(view->syntax->program, witness, what, error);
}
