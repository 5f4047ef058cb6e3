// A compiler never reads the user's text as it is. What it reads has had bridges applied, and a
// view also has its macros expanded, and lacks the other side's code. Each of those can cause a
// warning that the user's text does not deserve.
#include "ops/compile/warnings.h"

#include "base/bounds.h"
#include "base/files.h"
#include "base/pattern.h"
#include "ops/compile/installed.h"

// op.cc:3:7: warning: ...   and   op.cu(3): warning #177-D: ...
#define WARNING_LINE "^(\\S.*?)(?::(\\d+)(?::\\d+)?|\\((\\d+)\\)): warning[^:]*: (.*)"
#define PTXAS_LINE "^ptxas\\s+warning\\s*: (.*)"
#define OWN_FILES "/* <* ./opkiln* opkiln-* host.cc source.cc macros.h device.cu whole.cu tmpxft_*"

// The first thing in quotes, and the name in that: f, of 'int a::f<T>(int) [with T = int]'.
#define QUOTED "['\"](.+?)['\"]"
#define NAME "([\\w$\\x80-\\xff]+)(?:<.*>)?(?:\\(.*| \\[.*)?$"

#define UNUSED_OUTSIDE_FUNCTION \
  "-Wunused-(function|const-variable|private-field)|-Wunneeded|defined but not used"
#define UNUSED                                             \
  UNUSED_OUTSIDE_FUNCTION                                  \
  "|-Wunused-(variable|but-set|local|label|lambda)|never " \
  "(referenced|used)"
// A compiler does not give these for code that it knows to come from a macro.
#define NOT_FOR_MACROS                                                                           \
  "\\[-W([\\w-]*parentheses|self-assign|tautological|unused-value|unused-comparison|empty-body|" \
  "constant-logical-operand|string-plus-int|null-conversion|address|bool-compare|"               \
  "int-in-bool-context|nonnull-compare|dangling-else|pointer-bool-conversion|invalid-offsetof)"

// One warning, and what the compiler had before it.
typedef struct {
  const Inspection *inspection;
  const Warning *warning;
  const char *name;      // of what it is about, or NULL
  const Syntax *syntax;  // as for warnings_add
  const Tokens *raw;     // the user's text
  const Tokens *read;    // that with bridges applied, and with macros expanded if there is `syntax`
} Case;

static gboolean is_at(const Token *token, const Warning *warning) {
  return (int)token->line == warning->line && g_str_equal(token->file, warning->file);
}

// How often the user's files have `name`; only right after `before`, unless that is NULL.
static int count_name(const Tokens *tokens, const char *before, const char *name) {
  int count = 0;
  for (int i = 0; name && i < (int)tokens->len; i++) {
    count += tokens_is(tokens, i, name) && !(tokens_at(tokens, i)->flags & TOKEN_FOREIGN) &&
             (!before || tokens_is(tokens, i - 1, before));
  }
  return count;
}

static char *spell_line(const Tokens *tokens, const Warning *warning) {
  GString *text = g_string_new(NULL);
  for (int i = 0; i < (int)tokens->len; i++)
    if (is_at(tokens_at(tokens, i), warning)) g_string_append(text, tokens_at(tokens, i)->text);
  return g_string_free(text, FALSE);
}

static gboolean line_is_rewritten(const Case *one) {
  g_autofree char *written = spell_line(one->raw, one->warning);
  g_autofree char *read = spell_line(one->read, one->warning);
  return !g_str_equal(written, read);
}

static gboolean is_users_file(const Inspection *inspection, const char *name) {
  const SourceFile *file = snapshot_named(inspection->toolset->snapshot, name);
  if (!file) return !words_have(OWN_FILES, name);  // the user's #line may name any file
  return file->real && !file->foreign &&
         !path_within_any(inspection->unit->installed->includes, file->path);
}

static gboolean is_device_code(const Case *one) {
  for (int i = 0; i < (int)one->read->len; i++) {
    const Decl *decl =
        is_at(tokens_at(one->read, i), one->warning) ? syntax_decl_at(one->syntax, i) : NULL;
    if (decl && ((decl->specifiers | decl->spaces) & (SPEC_DEVICE | SPEC_GLOBAL | SPEC_CONSTANT)))
      return TRUE;
  }
  return FALSE;
}

// A view has its code for comparing layouts at the end of each class.
static gboolean has_layout_report(const Case *one) {
  EACH (const Decl, decl, one->syntax->all) {
    if (decl->kind == DECL_CLASS && (is_at(tokens_at(one->read, decl->close), one->warning) ||
                                     is_at(tokens_at(one->read, decl->to - 1), one->warning)))
      return TRUE;
  }
  return FALSE;
}

static gboolean is_local(const Case *one) {
  for (int i = 0; i < (int)one->read->len; i++) {
    if (!tokens_is(one->read, i, one->name) || !is_at(tokens_at(one->read, i), one->warning))
      continue;
    const Decl *decl = syntax_decl_at(one->syntax, i);
    return decl && decl->kind == DECL_FUNCTION && decl->tail != TOKEN_NONE && i > decl->tail;
  }
  return FALSE;
}

// Its uses may be in the other view, in what a bridge replaced, or in the GPU kernels that a CPU
// build does not register.
static gboolean is_really_unused(const Case *one) {
  int mentions = count_name(one->raw, NULL, one->name);
  // A header may offer more than one source uses, and a view has lost what was in a header.
  gboolean in_header = !g_str_equal(one->warning->file, one->inspection->unit->skim->file->name);
  if (one->syntax && in_header && !is_local(one)) return FALSE;
  if (mentions <= 1) return mentions == 1;
  const Tokens *bridged = staging_tokens(one->inspection->unit->staging, TRUE);
  if (count_name(bridged, NULL, one->name) < mentions) return FALSE;
  if (one->syntax) return is_local(one);
  return one->inspection->toolset->gpu ||
         !pattern_found(UNUSED_OUTSIDE_FUNCTION, one->warning->message);
}

// Each line of a CUDA file has one judge: NVRTC for device code, the host compiler for the rest.
static gboolean is_deserved(const Case *one, Side side) {
  const Warning *warning = one->warning;
  if (one->syntax && is_device_code(one) != (side == SIDE_DEVICE)) return FALSE;
  if (one->syntax && side == SIDE_HOST && has_layout_report(one)) return FALSE;
  if (pattern_found(UNUSED, warning->message)) return is_really_unused(one);
  if (one->syntax && pattern_found("referenced but not defined", warning->message)) return FALSE;
  // TensorFlow's headers and opkiln's macros come ahead of the user's first line.
  if (pattern_found("redefined", warning->message))
    return count_name(one->raw, "define", one->name) > 1;
  if (!line_is_rewritten(one)) return TRUE;
  if (one->name && pattern_found("deprecated", warning->message))
    return count_name(one->raw, NULL, one->name) > 0;
  return !pattern_found(NOT_FOR_MACROS, warning->message);
}

static char *name_in(const char *message) {
  g_auto(GStrv) quoted = pattern_match(QUOTED, message);
  g_auto(GStrv) name = quoted ? pattern_match(NAME, quoted[1]) : NULL;
  return name ? g_strdup(name[1]) : NULL;
}

// For what a compiler says of the source as a whole.
static void add_placeless(Inspection *inspection, const char *message) {
  Warning *warning = warning_new();
  warning->file = g_strdup(inspection->unit->skim->file->name);
  warning->message = g_strdup(message);
  g_ptr_array_add(inspection->warnings, warning);
}

void warnings_add(Inspection *inspection, const char *log, const Syntax *syntax, Side side) {
  const Staging *staging = inspection->unit->staging;
  g_autoptr(Strings) lines = strings_split(log, "\n");
  EACH (const char, line, lines) {
    g_auto(GStrv) ptxas = pattern_match(PTXAS_LINE, line);
    if (ptxas) add_placeless(inspection, ptxas[1]);
    g_auto(GStrv) groups = pattern_match(WARNING_LINE, line);
    if (!groups || !is_users_file(inspection, groups[1])) continue;
    g_autoptr(Warning) warning = warning_new();
    warning->file = g_strdup(groups[1]);
    warning->line = (int)g_ascii_strtoll(*groups[2] ? groups[2] : groups[3], NULL, 10);
    warning->message = pattern_replace("\\xe2\\x80[\\x98\\x99]", groups[4], "'");  // g++'s quotes
    g_autofree char *name = name_in(warning->message);
    Case one = {.inspection = inspection,
                .warning = warning,
                .name = name,
                .syntax = syntax,
                .raw = staging_tokens(staging, FALSE),
                .read = syntax ? syntax->tokens : staging_tokens(staging, TRUE)};
    if (is_deserved(&one, side)) g_ptr_array_add(inspection->warnings, g_steal_pointer(&warning));
  }
  if (strlen(log) >= LIMIT_OUTPUT_BYTES / 2)
    add_placeless(inspection, "the compiler printed so much that later warnings may be missing");
}
