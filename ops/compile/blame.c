#include "ops/compile/blame.h"

#include "base/pattern.h"
#include "ops/compile/preprocess.h"
#include "ops/diagnose/compiler_error.h"
#include "ops/split/host_view.h"

#define UNKNOWN_MEMBER "^class \"(?:\\w+::)*(\\w+)(?:<.*>)?\" has no member \"(\\w+)\""
// NVRTC also says "expected" of GNU extensions and designated initialisers, which nvcc takes.
#define NVRTC_SLIP "^(expected a \";\"|unrecognized token|missing closing quote)"
#define HOST_SLIP "^(expected |missing terminating)"
// The host view has other headers than nvcc reads, so more or less may be declared in it.
#define HOST_DOUBT                                                                                \
  "\\b(cub|cooperative_groups|nvcuda)\\b|in the global namespace|(in namespace|not a member of) " \
  "'(std|cuda|Eigen)|"                                                                            \
  "incomplete|undefined template|redefinition|redeclar|conflict|ambiguous|call to "               \
  "'(cuda|make_|__)"

static gboolean is_declared(const Syntax *syntax, const char *name) {
  EACH (const Decl, decl, syntax->all) {
    g_autoptr(GArray) names = decl_names(decl);
    for (guint i = 0; i < names->len; i++)
      if (tokens_is(syntax->tokens, g_array_index(names, int, i), name)) return TRUE;
  }
  return FALSE;
}

// Whether the file defines a class of this name, and none that could inherit a library's members.
static gboolean is_plain_class(const Syntax *syntax, const char *name) {
  gboolean found = FALSE;
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind != DECL_CLASS || !tokens_is(syntax->tokens, decl->name.last, name)) continue;
    if (decl->base_list->len) return FALSE;
    found |= decl->open != TOKEN_NONE;
  }
  return found;
}

// Whether nvcc could know a name that the view's compiler did not.
static gboolean may_exist(const ParsedPass *pass, const char *name) {
  if (g_str_has_prefix(name, "__") || is_declared(pass->syntax, name)) return TRUE;
  g_autofree char *text =
      preprocess_whole(pass->toolset, pass->unit, pass->archs, pass->arch, NULL);
  return !text || program_library_has(text, name);
}

static gboolean is_unread(const Syntax *syntax, const char *file, guint32 line) {
  const Token *from = tokens_at(syntax->tokens, syntax->unread_from);
  const Token *at = tokens_at(syntax->tokens, syntax->unread_at);
  return g_str_equal(at->file, file) && line <= at->line &&
         (from->file != at->file || line >= from->line);
}

// Whether a line has a word that nvcc may know as a keyword, and NVRTC not.
static gboolean has_extension(const Syntax *syntax, const char *file, guint32 line) {
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    const Token *token = tokens_at(syntax->tokens, i);
    if (token->line == line && g_str_equal(token->file, file) &&
        tokens_in(syntax->tokens, i, "__* _Complex typeof asm restrict") &&
        !tokens_in(syntax->tokens, i, "__global__ __device__ __host__ __shared__ __restrict__"))
      return TRUE;
  }
  return FALSE;
}

// The host compiler reads plain host code just as it would under nvcc.
static gboolean is_users(const ParsedPass *pass, const char *file, guint32 line,
                         const char *message) {
  const Syntax *syntax = pass->syntax;
  if (!snapshot_named(pass->toolset->snapshot, file) || strstr(message, "opkiln")) return FALSE;
  if (syntax->unread_from != TOKEN_NONE && !is_unread(syntax, file, line)) return FALSE;
  g_autofree char *unknown = compiler_error_unknown_name(message);
  if (unknown) return !may_exist(pass, unknown);
  g_auto(GStrv) member = pattern_match(UNKNOWN_MEMBER, message);
  if (member) return is_plain_class(syntax, member[1]) && !is_declared(syntax, member[2]);
  if (pass->arch) return pattern_found(NVRTC_SLIP, message) && !has_extension(syntax, file, line);
  if (host_view_touches(syntax, file, line)) return FALSE;
  return pattern_found(HOST_SLIP, message) || !pattern_found(HOST_DOUBT, message);
}

void blame_review(const ParsedPass *pass, GError **error) {
  const Diagnosis *diagnosis = fallback_diagnosis(*error);
  if (!diagnosis || !diagnosis->file) return;
  Fallback fallback = fallback_of(*error);
  if (fallback == FALLBACK_GCC || (fallback == FALLBACK_NONE && diagnosis->kind != FAULT_COMPILE))
    return;
  if (fallback == FALLBACK_NONE &&
      is_users(pass, diagnosis->file, diagnosis->line, diagnosis->summary))
    return;
  g_autoptr(GError) replaced = g_steal_pointer(error);  // it holds the diagnosis
  // clang++ before 16 reuses the padding of a few classes whose padding g++ and NVRTC leave alone.
  if (strstr(diagnosis->summary, "opkiln: layout") && toolset_can_change_to_gcc(pass->toolset)) {
    fallback_to(error, FALLBACK_GCC, "to lay out a class as NVRTC does, at %s:%d", diagnosis->file,
                diagnosis->line);
    return;
  }
  fallback_to(error, FALLBACK_NVCC, "%s:%d: code that %s refuses (%s)", diagnosis->file,
              diagnosis->line, pass->arch ? "NVRTC" : "the host compiler alone",
              diagnosis->summary);
}
