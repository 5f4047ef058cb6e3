#include "ops/split/host_variables.h"

#include "ops/split/stub.h"

static gboolean is_device_function(const Syntax *syntax, int name) {
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind == DECL_FUNCTION && decl->spaces == SPEC_DEVICE &&
        (!decl_is_member(decl) || tokens_is(syntax->tokens, name - 1, "::")) &&
        tokens_is(syntax->tokens, decl_name(decl)->last, syntax_text(syntax, name)))
      return TRUE;
  }
  return FALSE;
}

static gboolean lives_on_device(const Decl *decl) {
  if (decl_is_member(decl)) return FALSE;
  if (decl_is_device_variable(decl)) return TRUE;
  return decl->kind != DECL_FUNCTION && decl->kind != DECL_INSTANTIATION &&
         decl->declarators->len &&
         (decl->specifiers & (SPEC_SHARED | SPEC_EXTERN | SPEC_TYPEDEF)) == SPEC_SHARED;
}

// The names that the types of the device variables are made from, however indirectly.
static GHashTable *collect_served_names(const Syntax *syntax) {
  GHashTable *served = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) declaring = lists_new();
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  EACH (Decl, decl, syntax->all) {
    if (lives_on_device(decl)) g_ptr_array_add(queue, decl);
    g_autoptr(GArray) names = decl_names(decl);
    for (guint i = 0; !decl_is_scope(decl) && i < names->len; i++)
      g_ptr_array_add(lists_at(declaring, syntax_text(syntax, g_array_index(names, int, i))), decl);
  }
  EACH (const Decl, decl, queue) {
    int end = decl->tail == TOKEN_NONE || (decl->specifiers & SPEC_DEDUCED) ? decl->to : decl->tail;
    for (int i = decl->from; i < end; i++) {
      GPtrArray *found = g_hash_table_lookup(declaring, syntax_text(syntax, i));
      if (found && g_hash_table_add(served, (char *)syntax_text(syntax, i)))
        g_ptr_array_extend(queue, found, NULL, NULL);
    }
  }
  return served;
}

// The host runs constructors and destructors for its copies. nvcc has them empty on the device, but
// `#ifndef __CUDA_ARCH__` may fill them here, and then they must not abort as device functions do.
static void empty_constructors(View *view) {
  const Syntax *syntax = view->syntax;
  g_autoptr(GHashTable) served = collect_served_names(syntax);
  EACH (const Decl, decl, syntax->all) {
    if (decl->special && decl->open != TOKEN_NONE && view->dropped[decl->open] &&
        !decl_is_operator(syntax, decl) &&
        tokens_in(syntax->tokens, decl_declarator(decl, 0)->parameters + 1, ") void") &&
        g_hash_table_contains(served, syntax_text(syntax, decl_name(decl)->last)))
      view_replace(view, decl->open, decl->close + 1, "{}");
  }
}

// The host's copy of a variable needs no value, and `{relu, &ops::gelu<float>}` would make it need
// the functions.
static void forget_functions(View *view, const Decl *variable) {
  const Syntax *syntax = view->syntax;
  const Tokens *tokens = syntax->tokens;
  if (variable->specifiers & (SPEC_CONST | SPEC_CONSTEXPR | SPEC_DEDUCED)) return;
  for (int end = decl_declarator(variable, 0)->name.to; end < variable->to; end++) {
    if (tokens_is(tokens, end, "[")) end = syntax->partners[end];
    if (!tokens_in(tokens, end, ", } ; )")) continue;
    int name = tokens_before_arguments(tokens, end - 1);
    if (!tokens_is_name(tokens, name) || !is_device_function(syntax, name)) continue;
    int start = tokens_expression_start(tokens, name);
    start -= tokens_is(tokens, start - 1, "&");
    // (Op)relu,   reinterpret_cast<Op>(relu)
    gboolean cast =
        tokens_in(tokens, start - 1, "( )") && !tokens_in(tokens, start - 2, "decltype sizeof");
    if (cast || tokens_in(tokens, start - 1, "= { ,"))
      view_replace(view, start, end, cast ? "0" : "nullptr");
  }
}

// The uses of a device variable template are found by its name alone.
static gboolean check_namesakes(const Syntax *syntax, GHashTable *templates, GError **error) {
  EACH (const Decl, decl, syntax->all) {
    int name = decl_name(decl)->last;
    if (decl->template_parameters->len && !decl_is_device_variable(decl) &&
        g_hash_table_contains(templates, syntax_text(syntax, name)))
      return program_refuse(syntax->program, name,
                            "a template that is named like a device variable template", error);
  }
  return TRUE;
}

// Whether two declarations may be of one variable.
static gboolean may_be_same(const Syntax *syntax, const Decl *one, const Decl *other) {
  gboolean named = FALSE;
  for (guint i = 0; i < one->declarators->len; i++) {
    const char *name = syntax_text(syntax, decl_declarator(one, i)->name.last);
    for (guint j = 0; j < other->declarators->len; j++)
      named |= tokens_is(syntax->tokens, decl_declarator(other, j)->name.last, name);
  }
  if (!named) return FALSE;
  g_autofree char *path = decl_path(syntax, one);
  g_autofree char *other_path = decl_path(syntax, other);
  return g_str_equal(path, other_path) || decl_name(one)->qualifier != TOKEN_NONE ||
         (one->c_linkage && other->c_linkage);
}

// Under nvcc each file has its own device variables, even those of a header that several include.
// So the host's copies become static, unless they are declared `extern`.
static void privatise_variables(View *view) {
  const Syntax *syntax = view->syntax;
  g_autoptr(GPtrArray) externs = g_ptr_array_new();
  EACH (Decl, decl, syntax->all)
    if (lives_on_device(decl) && (decl->specifiers & SPEC_EXTERN)) g_ptr_array_add(externs, decl);
  EACH (const Decl, decl, syntax->all) {
    if (!lives_on_device(decl) || decl->specialisation || (decl->specifiers & SPEC_STATIC))
      continue;
    int keyword = decl->from;
    while (keyword < decl->to &&
           !tokens_in(syntax->tokens, keyword, "__device__ __constant__ __shared__")) {
      // struct S { __device__ S(); } __constant__ s;
      if (keyword == decl->open) keyword = decl->close;
      keyword++;
    }
    gboolean external = FALSE;
    EACH (const Decl, other, externs) external |= may_be_same(syntax, decl, other);
    if (keyword < decl->to && !external) view_replace(view, keyword, keyword + 1, "static");
  }
}

static gboolean is_defined(const Syntax *syntax, const Decl *declared, const char *name) {
  EACH (const Decl, decl, syntax->all) {
    for (guint i = 0; decl_is_device_variable(decl) && i < decl->declarators->len; i++) {
      if (decl_defines(decl, i) &&
          tokens_is(syntax->tokens, decl_declarator(decl, i)->name.last, name) &&
          may_be_same(syntax, decl, declared))
        return TRUE;
    }
  }
  return FALSE;
}

// nvcc gives the file a copy of its own of an `extern` device variable that it does not define.
static gboolean check_extern_variables(const View *view, GError **error) {
  const Syntax *syntax = view->syntax;
  g_autoptr(GHashTable) undefined = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Decl, decl, syntax->all) {
    for (guint i = 0; decl_is_device_variable(decl) && i < decl->declarators->len; i++) {
      const char *name = syntax_text(syntax, decl_declarator(decl, i)->name.last);
      if (!decl_defines(decl, i) && !is_defined(syntax, decl, name))
        g_hash_table_add(undefined, (char *)name);
    }
  }
  for (int i = 0; g_hash_table_size(undefined) && i < (int)syntax->tokens->len; i++) {
    const char *name = syntax_text(syntax, i);
    if (view->dropped[i] || !g_hash_table_contains(undefined, name)) continue;
    const Decl *decl = syntax_decl_at(syntax, i);
    if (decl && decl_is_device_variable(decl)) continue;
    return program_refuse(syntax->program, i, "a device variable that the file does not define",
                          error);
  }
  return TRUE;
}

// A constexpr variable template must stay a constant, so its uses cannot enrol it.
static gboolean check_constant_templates(const View *view, GError **error) {
  const Syntax *syntax = view->syntax;
  EACH (const Decl, decl, syntax->all) {
    if (!decl_is_device_variable(decl) || !decl_is_template(decl) ||
        !(decl->specifiers & SPEC_CONSTEXPR))
      continue;
    int name = decl_name(decl)->last;
    if (view_has(view, syntax_text(syntax, name), name) &&
        view_has(view, "cudaGetSymbol* cudaMemcpyToSymbol* cudaMemcpyFromSymbol* cudaGraph*",
                 TOKEN_NONE))
      return program_refuse(syntax->program, name,
                            "a constexpr device variable template as a symbol", error);
  }
  return TRUE;
}

gboolean host_variables_split(View *view, GHashTable *templates, GError **error) {
  const Syntax *syntax = view->syntax;
  privatise_variables(view);
  empty_constructors(view);
  EACH (const Decl, decl, syntax->all) {
    if (!decl_is_device_variable(decl)) continue;
    if (decl_is_member(decl) && !(decl->specifiers & SPEC_CONSTEXPR))
      return program_refuse(syntax->program, decl->from, "a device variable in a class", error);
    // Its address is that of what it refers to, so it cannot be enrolled.
    if (decl_declarator(decl, 0)->reference)
      return program_refuse(syntax->program, decl->from, "a device variable that is a reference",
                            error);
    forget_functions(view, decl);
    if (!decl_is_template(decl) && !decl_is_member(decl))
      stub_variables(view, decl);
    else if (!(decl->specifiers & SPEC_CONSTEXPR))
      g_hash_table_add(templates, (char *)syntax_text(syntax, decl_name(decl)->last));
  }
  return check_namesakes(syntax, templates, error) && check_extern_variables(view, error) &&
         check_constant_templates(view, error);
}
