#include "ops/source/host_view.h"

#include "ops/bounds.h"
#include "ops/source/stub.h"

#define DEVICE_ONLY_HEADERS                                                                  \
  "cub/* sm_* crt/* device_atomic_functions.h device_functions.h device_double_functions.h " \
  "math_functions.h mma.h cooperative_groups* cuda_pipeline*"
#define DEVICE_ONLY_NAMESPACES "cub cooperative_groups cg nvcuda wmma"
#define HOST_INTRINSICS                                                                      \
  "__builtin* __attribute__ __align__ __typeof* __alignof* __assert* __half* __float2half* " \
  "__float2bfloat* __bfloat16* __nv_* __is_* __has_*"

// Three tokens in a row that only nvcc can compile. NULL matches any token.
static const struct {
  const char *first, *second, *third, *what;
} kNvccSigns[] = {
    {"thrust", "::", NULL, "thrust"},
    {"namespace", "thrust", ";", "thrust"},
    {"cub", "::", "Device*", "a device-wide cub call"},
    {"__managed__", NULL, NULL, "a __managed__ variable"},
};

// These say what nvcc would, without waking the parts of CUDA's headers that need nvcc.
static const char *const kCompilerMacros =
    "__CUDACC__ __NVCC__ __CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__";

static gboolean wants_nvcc(const Token *where, const char *what, GError **error) {
  return fault_set(error, FAULT_WANTS_NVCC, NULL, "%s:%u: %s", where->file, where->line, what);
}

static gboolean check_nvcc_signs(const Skeleton *skeleton, GError **error) {
  const Tokens *tokens = skeleton->unit->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    if (!tokens_is_name(tokens, i) || (tokens_at(tokens, i)->flags & TOKEN_FOREIGN)) continue;
    for (size_t row = 0; row < G_N_ELEMENTS(kNvccSigns); row++) {
      if (tokens_is(tokens, i, kNvccSigns[row].first) &&
          (!kNvccSigns[row].second || tokens_in(tokens, i + 1, kNvccSigns[row].second)) &&
          (!kNvccSigns[row].third || tokens_in(tokens, i + 2, kNvccSigns[row].third)))
        return wants_nvcc(tokens_at(tokens, i), kNvccSigns[row].what, error);
    }
  }
  return TRUE;
}

// Once the bodies that belong to the device are gone, none of these may be left.
static gboolean check_remains(const View *view, const Skeleton *skeleton, GError **error) {
  const Tokens *code = skeleton->code;
  Macros *macros = view->unit->macros;
  EACH (const Decl, decl, skeleton->all) {
    gboolean in_body = decl->kind == DECL_FUNCTION;
    if (decl->members->len || (in_body && decl->body == TOKEN_NONE)) continue;
    for (int i = in_body ? decl->body : decl->from; i < decl->to; i++) {
      const Token *token = tokens_at(code, i);
      if (token->kind != TOKEN_NAME || view->dropped[skeleton_origin(skeleton, i)]) continue;
      int traits = macros_traits(macros, token->text);
      if (in_body && (traits & TRAIT_DEVICE) &&
          (tokens_is(code, i - 1, "]") || macros_has(macros, token->text)) &&
          !(decl->traits & TRAIT_DEVICE))
        return wants_nvcc(token, "a __device__ lambda in host code", error);
      if ((traits & TRAIT_GLOBAL) && macros_has(macros, token->text))
        return wants_nvcc(token, "a kernel made by a macro that cannot be expanded here", error);
      if (tokens_is(code, i, "cub") && tokens_is(code, i + 1, "::"))
        return wants_nvcc(token, "cub in host code", error);
    }
  }
  return TRUE;
}

// nvcc lets a __host__ __device__ function use device built-ins as long as the host never calls it.
static gboolean uses_device_builtins(const Tokens *code, const Decl *decl) {
  for (int i = decl->body; i < decl->body_end; i++) {
    if (!tokens_is_name(code, i) || tokens_at(code, i)->doubt > tokens_at(code, decl->body)->doubt)
      continue;
    if (tokens_in(code, i, "threadIdx blockIdx __shared__") ||
        (tokens_is(code, i + 1, "(") && tokens_in(code, i, "__* opkiln__* atomic*") &&
         !tokens_in(code, i, HOST_INTRINSICS) && !tokens_in(code, i - 1, ":: . ->")))
      return TRUE;
  }
  return FALSE;
}

static void drop_code(View *view, const Skeleton *skeleton, int from, int to) {
  view_drop(view, skeleton_origin(skeleton, from), skeleton_origin(skeleton, to - 1) + 1);
}

static gboolean names_device_library(const Tokens *code, int from, int to) {
  for (int i = from; i < to; i++)
    if (tokens_in(code, i, DEVICE_ONLY_NAMESPACES) && tokens_is(code, i + 1, "::")) return TRUE;
  return FALSE;
}

static void strip_device_function(View *view, const Skeleton *skeleton, const Decl *decl) {
  const Tokens *code = skeleton->code;
  gboolean defined = decl->body != TOKEN_NONE;
  if (names_device_library(code, decl->from, defined ? decl->body : decl->to)) {
    drop_code(view, skeleton, decl->from, decl->to);
  } else if (defined && (uses_device_builtins(code, decl) ||
                         !(decl->traits & (TRAIT_HOST | TRAIT_CONSTEXPR)))) {
    int word = tokens_find(code, decl->head, decl->name, "constexpr");
    if (word != TOKEN_NONE) view_replace(view, skeleton_origin(skeleton, word), "inline");
    drop_code(view, skeleton, decl->body, decl->body_end + 1);
    view_insert(view, skeleton_origin(skeleton, decl->body), "{ ::opkiln::device_only(); }");
  }
}

static void enrol_variables(View *view, const Skeleton *skeleton, const Decl *decl) {
  const Tokens *code = skeleton->code;
  if (decl->template != TOKEN_NONE || (decl->parent && decl->parent->kind == DECL_CLASS) ||
      (tokens_at(code, decl->from)->flags & TOKEN_FOREIGN) || !tokens_is(code, decl->to - 1, ";") ||
      tokens_find(code, decl->head, decl->to, "__shared__ typedef") != TOKEN_NONE ||
      (skeleton_head_has(skeleton, decl, "extern") &&
       tokens_find(code, decl->head, decl->to, "=") == TOKEN_NONE))
    return;
  for (guint i = 0; i < decl->declarators->len; i++) {
    const char *name = tokens_at(code, g_array_index(decl->declarators, int, i))->text;
    view_insert(view, skeleton_origin(skeleton, decl->to - 1), "; OPKILN_ENROL_VARIABLE(%s)", name);
  }
}

static gboolean split_declarations(View *view, const Skeleton *skeleton, GError **error) {
  const Tokens *code = skeleton->code;
  EACH (const Decl, decl, skeleton->all) {
    if (decl->kind == DECL_FUNCTION && (decl->traits & TRAIT_GLOBAL)) {
      if (decl->body != TOKEN_NONE && !stub_kernel(view, skeleton, decl))
        return wants_nvcc(tokens_at(code, decl->name),
                          "a kernel whose parameters depend on the preprocessor", error);
    } else if (decl->kind == DECL_FUNCTION && (decl->traits & TRAIT_DEVICE)) {
      strip_device_function(view, skeleton, decl);
    } else if (decl->kind == DECL_ALIAS && names_device_library(code, decl->from, decl->to)) {
      drop_code(view, skeleton, decl->from, decl->to);
    } else if ((decl->traits & TRAIT_DEVICE) && decl->kind != DECL_ALIAS &&
               decl->declarators->len) {
      enrol_variables(view, skeleton, decl);
    }
  }
  return TRUE;
}

static gboolean split_tokens(View *view, GError **error) {
  const Tokens *tokens = view->unit->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    const Token *token = tokens_at(tokens, i);
    if (view->dropped[i]) continue;
    if (tokens_is_launch(tokens, i) && !stub_launch(view, i) && !(token->flags & TOKEN_DIRECTIVE)) {
      return fault_set(error, FAULT_COMPILE, "Write it as kernel<<<blocks, threads>>>(arguments).",
                       "%s:%u: this kernel launch has no kernel before <<<, or no >>>", token->file,
                       token->line);
    }
    if (token->text[0] != '_') continue;
    if (words_have(kCompilerMacros, token->text) && !(token->flags & TOKEN_FOREIGN)) {
      g_autofree char *renamed = g_strconcat("OPKILN", token->text, NULL);
      view_replace(view, i, renamed);
    } else if (tokens_is(tokens, i, "__noinline__") &&
               !tokens_in(tokens, i - 1, "( , define undef")) {
      view_replace(view, i, "");
    }
  }
  return TRUE;
}

static void drop_gpu_registrations(View *view) {
  const Tokens *tokens = view->unit->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    if (tokens_is(tokens, i, "REGISTER_KERNEL_BUILDER") &&
        tokens_find(tokens, i, tokens_partner(tokens, i + 1), "DEVICE_GPU \"GPU\"") != TOKEN_NONE)
      view_replace(view, i, "OPKILN_NOTHING");
  }
}

// The device view has no system headers, yet each #if must go the same way there. So the object
// reports the macros that the unit tests, and names the unit for its table of kernels.
static void append_reports(const Unit *unit, GString *text) {
  g_string_append(text, "#line 1 \"<opkiln>\"\n");
  EACH (const char, name, unit->tested) {
    if (macros_has(unit->macros, name) ||
        (words_have("defined __* EIGEN_*", name) && !words_have("__linux__ __unix__", name)))
      continue;
    g_string_append_printf(text, "#ifdef %s\nOPKILN_REPORT_MACRO(%s)\n#endif\n", name, name);
  }
  g_autofree char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, unit->file->name, -1);
  g_string_append_printf(text, "OPKILN_UNIT(opkiln_unit_%.16s)\n", id);
}

char *host_view_render(const Skeleton *skeleton, HostMode mode, GError **error) {
  Unit *unit = skeleton->unit;
  g_autoptr(View) view = view_new(unit);
  gboolean split = unit->cuda && mode != HOST_FOR_NVCC;
  if (split && skeleton->too_deep) {
    fault_set(error, FAULT_LIMIT, "Flatten the code.", "%s: scopes nest more than %d deep",
              unit->file->name, LIMIT_NESTING);
    return NULL;
  }
  if (split && !(check_nvcc_signs(skeleton, error) && split_declarations(view, skeleton, error) &&
                 check_remains(view, skeleton, error) && split_tokens(view, error)))
    return NULL;
  if (split) view_drop_includes(view, DEVICE_ONLY_HEADERS);
  if (mode == HOST_FOR_CPU) drop_gpu_registrations(view);

  GString *text = g_string_new("#include <opkiln/bridges.h>\n");
  if (split) g_string_append(text, "#include <opkiln/launch.h>\n");
  view_render(view, text);
  if (split && mode == HOST_FOR_GPU) append_reports(unit, text);
  return g_string_free(text, FALSE);
}
