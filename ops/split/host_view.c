#include "ops/split/host_view.h"

#include "ops/split/device_only.h"
#include "ops/split/host_variables.h"
#include "ops/split/layout.h"
#include "ops/split/movable.h"
#include "ops/split/stub.h"

#define OWN_HEADERS "#include <opkiln/bridges.h>\n#include <opkiln/launch.h>\n"
#define CUDA_KEYWORDS "__host__ __device__ __constant__ __shared__"
#define CUDA_ATTRIBUTES \
  "launch_bounds cluster_dims block_size maxnreg local_maxnreg grid_constant nv_*"
#define BUILT_IN_VARIABLES "threadIdx blockIdx blockDim gridDim warpSize"

// Three tokens in a row that only nvcc can compile. NULL matches any token.
static const struct {
  const char *first, *second, *third, *what;
} kNvccSigns[] = {
    {"thrust", "::", NULL, "thrust"},
    {"namespace", "thrust", ";", "thrust"},
    {"cub", "::", "Device*", "a device-wide cub call"},
    {"__managed__", NULL, NULL, "a __managed__ variable"},
};

static gboolean check_nvcc_signs(const Syntax *syntax, GError **error) {
  const Tokens *tokens = syntax->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    for (size_t row = 0; row < G_N_ELEMENTS(kNvccSigns); row++) {
      if (tokens_is(tokens, i, kNvccSigns[row].first) &&
          (!kNvccSigns[row].second || tokens_in(tokens, i + 1, kNvccSigns[row].second)) &&
          (!kNvccSigns[row].third || tokens_in(tokens, i + 2, kNvccSigns[row].third)))
        return program_refuse(syntax->program, i, kNvccSigns[row].what, error);
    }
  }
  return TRUE;
}

// The host may evaluate a constexpr function, deduce a type from a body, or run an empty
// constructor for its copy of a device variable.
static gboolean needs_body(const Decl *decl) {
  return (decl->spaces & SPEC_HOST) || (decl->specifiers & (SPEC_CONSTEXPR | SPEC_DEDUCED)) ||
         (decl->special && decl->close == decl->open + 1);
}

// template <decltype(auto) V>: a symbol's name does not tell `k<(n)>`, a reference, from `k<n>`.
static gboolean check_template_parameters(const Syntax *syntax, GError **error) {
  EACH (const Decl, decl, syntax->all) {
    if (!decl->template_parameters->len) continue;
    int close = syntax->partners[decl->from + 1];
    for (int i = decl->from; i < close; i++) {
      if (tokens_is(syntax->tokens, i, "decltype") && tokens_is(syntax->tokens, i + 2, "auto"))
        return program_refuse(syntax->program, i, "a decltype(auto) template parameter", error);
    }
  }
  return TRUE;
}

// A __host__ prototype that was matched with no definition may belong to a __device__ one of its
// name, whose body the host would then lack.
static gboolean check_host_prototypes(const Syntax *syntax, GError **error) {
  g_autoptr(GHashTable) for_host = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) for_device = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind == DECL_FUNCTION && decl->open != TOKEN_NONE && !decl->special &&
        !decl_is_operator(syntax, decl))
      g_hash_table_add(decl->spaces == SPEC_DEVICE ? for_device : for_host,
                       (char *)syntax_text(syntax, decl_name(decl)->last));
  }
  EACH (const Decl, decl, syntax->all) {
    const char *name = syntax_text(syntax, decl_name(decl)->last);
    // A member's own definition names its class, and is found by that.
    gboolean member = decl_is_member(decl) && !(decl->specifiers & SPEC_FRIEND);
    if ((decl->specifiers & SPEC_HOST) && !member && g_hash_table_contains(for_device, name) &&
        !g_hash_table_contains(for_host, name))
      return program_refuse(syntax->program, decl->from,
                            "a __host__ prototype that may belong to a __device__ function", error);
  }
  return TRUE;
}

static gboolean split_function(View *view, const Decl *decl, GError **error) {
  const Syntax *syntax = view->syntax;
  if (decl->open == TOKEN_NONE) {
    // If `__device__ float gain(kStart);` is a variable, the second one is an error.
    g_autofree char *text = tokens_spell(syntax->tokens, decl->from, decl->to);
    gboolean repeatable = !decl_is_member(decl) && !decl_is_template(decl) &&
                          decl_name(decl)->qualifier == TOKEN_NONE &&
                          tokens_find(syntax->tokens, decl->from, decl->to,
                                      "= { __host__ __noinline__ __attribute__") == TOKEN_NONE;
    if ((decl->specifiers & (SPEC_DEVICE | SPEC_CONSTANT)) &&
        (repeatable || decl_declarator(decl, 0)->ambiguous))
      view_append(view, decl->to - 1, "%s", text);
  } else if (decl->specifiers & SPEC_GLOBAL) {
    stub_kernel(view, decl);
  } else if (decl->spaces & SPEC_GLOBAL) {
    return program_refuse(syntax->program, decl->from,
                          "a kernel's specialisation that does not repeat __global__", error);
  } else if (!needs_body(decl)) {
    view_replace(view, decl->open, decl->close + 1, "{ ::opkiln::device_only(); }");
  }
  if ((decl->specifiers & (SPEC_DEVICE | SPEC_GLOBAL)) && decl->declarators->len > 1)
    stub_variables(view, decl);
  return TRUE;
}

// Whether the keyword at `at` is in a function's prototype inside a body. The parser reads none of
// those, so it cannot tell that the function is for the host too.
static gboolean is_in_local_prototype(const Syntax *syntax, const Decl *decl, int at) {
  int start = at;
  while (tokens_in(syntax->tokens, start - 1, CUDA_KEYWORDS)) start--;
  return decl_has_body_at(decl, at) && !tokens_in(syntax->tokens, start - 1, "] )") &&
         !decl_has_unparsed_class_at(syntax, decl, at);
}

// What is left of CUDA's keywords must belong to a declaration that has been dealt with.
static gboolean remove_keyword(View *view, int at, GError **error) {
  const Syntax *syntax = view->syntax;
  const Decl *decl = syntax_decl_at(syntax, at);
  gboolean kernel = tokens_is(syntax->tokens, at, "__global__");
  gboolean device = tokens_in(syntax->tokens, at, "__device__ __constant__");
  if (tokens_is(syntax->tokens, at, "__host__") && is_in_local_prototype(syntax, decl, at))
    return program_refuse(syntax->program, at, "a __host__ prototype inside a function", error);
  if (decl && !decl_is_scope(decl) && (kernel || device)) {
    gboolean inner = decl_has_body_at(decl, at);
    if (kernel && decl->kind != DECL_INSTANTIATION && (inner || decl->kind != DECL_FUNCTION))
      return program_refuse(syntax->program, at, "a kernel declared in this form", error);
    gboolean lambda =
        tokens_in(syntax->tokens, at - 1, "] __host__") && decl->kind != DECL_FUNCTION;
    if (device && !(decl->spaces & SPEC_DEVICE) && (inner || lambda) &&
        !(decl->specifiers & (SPEC_DEVICE | SPEC_CONSTANT))) {
      return program_refuse(syntax->program, at,
                            tokens_in(syntax->tokens, at - 1, "] ) __host__")
                                ? "a __device__ lambda in host code"
                                : "a device variable or function inside a host function",
                            error);
    }
  }
  if (!kernel) view->dropped[at] = TRUE;  // launch.h defines __global__
  return TRUE;
}

// Whether the file has a variable of its own that is called as the built-in one at `at`.
static gboolean is_redeclared(const Tokens *tokens, int at) {
  for (int i = 0; i < (int)tokens->len; i++) {
    if (tokens_is(tokens, i, tokens_at(tokens, at)->text) && !tokens_is(tokens, i + 1, ".") &&
        (tokens_is_name(tokens, i - 1) || tokens_in(tokens, i - 1, "& * , >") ||
         tokens_in(tokens, i + 1, "= { (") ||
         (tokens_is(tokens, i - 1, "[") && tokens_in(tokens, i - 2, "auto & &&"))) &&
        !tokens_is(tokens, i - 1, "return"))
      return TRUE;
  }
  return FALSE;
}

// decltype(auto) f() { return gridDim; }
static gboolean is_deduced_result(const Tokens *tokens, const Decl *decl, int at) {
  return tokens_is(tokens, at - 1, "return") && tokens_is(tokens, at + 1, ";") &&
         tokens_find(tokens, decl->from, decl->tail, "decltype") != TOKEN_NONE;
}

static gboolean split_name(View *view, int at, GHashTable *templates, GError **error) {
  const Syntax *syntax = view->syntax;
  const Tokens *tokens = syntax->tokens;
  if (tokens_in(tokens, at, CUDA_KEYWORDS " __global__")) return remove_keyword(view, at, error);
  if (tokens_in(tokens, at - 1, ". ->")) return TRUE;
  if (tokens_is(tokens, at, "__attribute__") && tokens_is(tokens, at + 1, "(") &&
      tokens_in(tokens, at + 3, CUDA_ATTRIBUTES)) {
    const Decl *decl = syntax_decl_at(syntax, at);
    if (decl && decl->kind == DECL_INSTANTIATION)
      return program_refuse(syntax->program, at, "an attribute on an explicit instantiation",
                            error);
    int close = syntax->partners[at + 2];
    if (tokens_next_comma(tokens, at + 3, close, FALSE) != close)
      return program_refuse(syntax->program, at, "a CUDA attribute in a list with others", error);
    memset(view->dropped + at, TRUE, syntax->partners[at + 1] + 1 - at);
  } else if (tokens_is(tokens, at, "__noinline__") && !tokens_in(tokens, at - 1, "( ,")) {
    view->dropped[at] = TRUE;
  } else if (tokens_in(tokens, at, BUILT_IN_VARIABLES)) {
    const Decl *decl = syntax_decl_at(syntax, at);
    if (decl && (decl->spaces & SPEC_DEVICE) && !tokens_is(tokens, at - 1, "::") &&
        !stub_is_decltype_operand(tokens, at, at) && !is_deduced_result(tokens, decl, at) &&
        !is_redeclared(tokens, at)) {
      view_prepend(view, at, "OPKILN_DEVICE_VALUE(");
      view_append(view, at, ")");
    }
  } else if (tokens_is(tokens, at + 1, "<") &&
             g_hash_table_contains(templates, syntax_text(syntax, at))) {
    const Decl *decl = syntax_decl_at(syntax, at);
    if (decl && decl->kind != DECL_INSTANTIATION && decl_name(decl)->last != at)
      return stub_variable_use(view, at, error);
  }
  return TRUE;
}

// A launch's configuration moves as it is written, so no use inside it enrols a variable template.
static gboolean split_launch(View *view, int at, GHashTable *kernels, GHashTable *templates,
                             GError **error) {
  if (!stub_launch(view, at, kernels, error)) return FALSE;
  for (int i = at; view->dropped[i]; i++) {
    if (g_hash_table_contains(templates, syntax_text(view->syntax, i)))
      return program_refuse(view->syntax->program, i, "a device variable template inside <<<>>>",
                            error);
  }
  return TRUE;
}

static View *edit(const Syntax *syntax, const Libraries *libraries, GError **error) {
  g_autoptr(View) view = view_new(syntax);
  g_autoptr(GHashTable) templates = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) kernels = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Decl, decl, syntax->all) {
    if (decl->spaces & SPEC_GLOBAL)
      g_hash_table_add(kernels, (char *)syntax_text(syntax, decl_name(decl)->last));
  }
  if (!check_nvcc_signs(syntax, error) || !check_template_parameters(syntax, error) ||
      !check_host_prototypes(syntax, error))
    return NULL;
  EACH (const Decl, decl, syntax->all)
    if (decl->kind == DECL_FUNCTION && !split_function(view, decl, error)) return NULL;
  if (!host_variables_split(view, templates, error) || !device_only_remove(view, libraries, error))
    return NULL;
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    if (view->dropped[i]) continue;
    if (tokens_is(syntax->tokens, i, "<<<") && !split_launch(view, i, kernels, templates, error))
      return NULL;
    if (tokens_is_name(syntax->tokens, i) && !split_name(view, i, templates, error)) return NULL;
  }
  EACH (const Decl, decl, syntax->unread_from == TOKEN_NONE ? syntax->all : NULL) {
    if (view->dropped[decl->to - 1]) continue;
    layout_describe(view, decl);
    layout_report(view, decl);
  }
  return g_steal_pointer(&view);
}

char *host_view_render_movable(const Syntax *syntax, const Libraries *libraries, const char *unit,
                               const char *symbol, GArray *table, GError **error) {
  g_autoptr(View) view = edit(syntax, libraries, error);
  if (!view) return NULL;
  GString *text = g_string_new(NULL);
  if (table && movable_is_possible(view)) {
    g_string_printf(text, "#include <opkiln/lines.h>\nOPKILN_LINES(%s)\n" OWN_HEADERS, symbol);
    movable_replace_literals(view, symbol, table);
    view_render_movable(view, libraries, text, table);
  } else {
    g_string_append(text, OWN_HEADERS);
    view_render(view, SIDE_HOST, libraries, text, NULL);
  }
  g_string_append_printf(text, "#line 1 \"<opkiln>\"\nOPKILN_UNIT(%s)\n", unit);
  return g_string_free(text, FALSE);
}

char *host_view_render(const Syntax *syntax, const Libraries *libraries, const char *unit,
                       GError **error) {
  return host_view_render_movable(syntax, libraries, unit, NULL, NULL, error);
}

int host_view_find_template_match(const Syntax *syntax) {
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind != DECL_FUNCTION && !decl_name(decl)->has_arguments) continue;
    // template <template <class> class C, class T> struct Kind<C<T>>
    for (guint i = 0; i < decl->template_parameters->len; i++) {
      int name = g_array_index(decl->template_parameters, Declarator, i).name.last;
      if (tokens_in(syntax->tokens, name - 1, "class typename") &&
          tokens_is(syntax->tokens, name - 2, ">") &&
          !(tokens_at(syntax->tokens, name)->flags & TOKEN_FOREIGN))
        return name;
    }
  }
  return TOKEN_NONE;
}

gboolean host_view_touches(const Syntax *syntax, const char *file, guint32 line) {
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    const Token *token = tokens_at(syntax->tokens, i);
    if (token->line != line || !g_str_equal(token->file, file)) continue;
    if (tokens_is(syntax->tokens, i, "<<<")) return TRUE;
    const Decl *decl = syntax_decl_at(syntax, i);
    if (decl &&
        (((decl->specifiers | decl->spaces) & (SPEC_DEVICE | SPEC_GLOBAL | SPEC_CONSTANT)) ||
         (decl->kind == DECL_CLASS && i >= decl->close)))
      return TRUE;
  }
  return FALSE;
}
