#include "ops/split/host_view.h"

#include "ops/split/device_only.h"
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

// Whether the host may run this constructor or destructor for its copy of a device variable. nvcc
// has it empty on the device, but `#ifndef __CUDA_ARCH__` may fill it here.
static gboolean serves_device_variable(const Syntax *syntax, const Decl *function) {
  if (!function->special || decl_is_operator(syntax, function) ||
      !tokens_in(syntax->tokens, decl_declarator(function, 0)->parameters + 1, ") void"))
    return FALSE;
  // Its class, and the types that are made from that.
  g_autoptr(GHashTable) types = g_hash_table_new(g_str_hash, g_str_equal);
  g_hash_table_add(types, (char *)syntax_text(syntax, decl_name(function)->last));
  EACH (const Decl, decl, syntax->all) {
    gboolean variable = lives_on_device(decl);
    if (!variable && decl->kind != DECL_CLASS && decl->kind != DECL_ALIAS) continue;
    int at = decl->from;
    while (at < decl->to && !g_hash_table_contains(types, syntax_text(syntax, at))) at++;
    if (at == decl->to) continue;
    if (variable) return TRUE;
    g_autoptr(GArray) names = decl_names(decl);
    for (guint i = 0; i < names->len; i++)
      g_hash_table_add(types, (char *)syntax_text(syntax, g_array_index(names, int, i)));
  }
  return FALSE;
}

static gboolean split_function(View *view, const Decl *decl, GError **error) {
  const Syntax *syntax = view->syntax;
  if (decl->open == TOKEN_NONE) {
    // If `__device__ float gain(kStart);` is a variable, the second one is an error.
    g_autofree char *text = tokens_spell(syntax->tokens, decl->from, decl->to);
    if ((decl->specifiers & (SPEC_DEVICE | SPEC_CONSTANT)) && decl_declarator(decl, 0)->ambiguous)
      view_append(view, decl->to - 1, "%s", text);
  } else if (decl->specifiers & SPEC_GLOBAL) {
    stub_kernel(view, decl);
  } else if (decl->spaces & SPEC_GLOBAL) {
    return program_refuse(syntax->program, decl->from,
                          "a kernel's specialisation that does not repeat __global__", error);
  } else if (!needs_body(decl)) {
    view_replace(view, decl->open, decl->close + 1,
                 serves_device_variable(syntax, decl) ? "{}" : "{ ::opkiln::device_only(); }");
  }
  if ((decl->specifiers & (SPEC_DEVICE | SPEC_GLOBAL)) && decl->declarators->len > 1)
    stub_variables(view, decl);
  return TRUE;
}

// The host's copy of a variable needs no value, and `{relu, &ops::gelu<float>}` would make it need
// the functions.
static void forget_functions(View *view, const Decl *variable) {
  const Syntax *syntax = view->syntax;
  const Tokens *tokens = syntax->tokens;
  if (variable->specifiers & (SPEC_CONST | SPEC_CONSTEXPR | SPEC_DEDUCED)) return;
  for (int end = decl_declarator(variable, 0)->name.to; end < variable->to; end++) {
    if (!tokens_in(tokens, end, ", } ;")) continue;
    int name = tokens_before_arguments(tokens, end - 1);
    if (!tokens_is_name(tokens, name) || !is_device_function(syntax, name)) continue;
    int start = tokens_expression_start(tokens, name);
    start -= tokens_is(tokens, start - 1, "&");
    if (tokens_in(tokens, start - 1, "= { ,")) view_replace(view, start, end, "nullptr");
  }
}

// `templates` gets the names of the device variables that are templates.
static gboolean split_declarations(View *view, GHashTable *templates, GError **error) {
  const Syntax *syntax = view->syntax;
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind == DECL_FUNCTION && !split_function(view, decl, error)) return FALSE;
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
  return TRUE;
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

// nvcc gives the file a copy of its own of an `extern` device variable that it does not define.
static gboolean check_extern_variables(const View *view, GError **error) {
  const Syntax *syntax = view->syntax;
  g_autoptr(GHashTable) undefined = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Decl, decl, syntax->all) {
    for (guint i = 0; decl_is_device_variable(decl) && i < decl->declarators->len; i++) {
      const Declarator *variable = decl_declarator(decl, i);
      gboolean declares = (decl->specifiers & SPEC_EXTERN) && !variable->initialised;
      g_hash_table_add(declares ? undefined : defined,
                       (char *)syntax_text(syntax, variable->name.last));
    }
  }
  for (int i = 0; g_hash_table_size(undefined) && i < (int)syntax->tokens->len; i++) {
    const char *name = syntax_text(syntax, i);
    if (view->dropped[i] || !g_hash_table_contains(undefined, name) ||
        g_hash_table_contains(defined, name))
      continue;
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

static gboolean is_in_body(const Decl *decl, int index) {
  return decl && decl->kind == DECL_FUNCTION && decl->tail != TOKEN_NONE && index >= decl->tail;
}

// Whether the keyword at `at` is in a function's prototype inside a body. The parser reads none of
// those, so it cannot tell that the function is for the host too.
static gboolean is_in_local_prototype(const Syntax *syntax, const Decl *decl, int at) {
  int start = at;
  while (tokens_in(syntax->tokens, start - 1, CUDA_KEYWORDS)) start--;
  return is_in_body(decl, at) && !tokens_in(syntax->tokens, start - 1, "] )") &&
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
    gboolean inner = is_in_body(decl, at);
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
    memset(view->dropped + at, TRUE, syntax->partners[at + 1] + 1 - at);
  } else if (tokens_is(tokens, at, "__noinline__") && !tokens_in(tokens, at - 1, "( ,")) {
    view->dropped[at] = TRUE;
  } else if (tokens_in(tokens, at, BUILT_IN_VARIABLES)) {
    const Decl *decl = syntax_decl_at(syntax, at);
    if (decl && (decl->spaces & SPEC_DEVICE) && !tokens_is(tokens, at - 1, "::") &&
        !stub_is_decltype_operand(tokens, at, at) && !is_redeclared(tokens, at)) {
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
  privatise_variables(view);
  if (!check_nvcc_signs(syntax, error) || !check_template_parameters(syntax, error) ||
      !split_declarations(view, templates, error) || !check_namesakes(syntax, templates, error) ||
      !check_extern_variables(view, error) || !check_constant_templates(view, error) ||
      !device_only_remove(view, libraries, error))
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
