#include "ops/diagnose/switches.h"

#include "base/files.h"
#include "base/pattern.h"

// Macros of the compiler, of opkiln's own flags, or for another machine.
#define NO_SWITCH                                                                                  \
  "^_|^(defined|true|false|and|or|not|NULL|NDEBUG|GOOGLE_CUDA|EIGEN_USE_\\w+|CUDA(RT)?_VERSION)$|" \
  "ROCM|(^|_)HIP|SYCL|WIN(32|64|DOWS)|APPLE|MSVC"
#define MAX_DEPTH 2
// What stands before a macro's name where a script defines it.
#define DEFINED_BY                                                                                 \
  "(?:-D[ \\t]*[\"']?|(?i:compile_definitions)\\s*\\(?[^()]*|defines\\s*\\+?=\\s*\\[[^\\]]*[\"']|" \
  "(?i:macros)[^\\]]*\\(\\s*[\"']|#\\s*(?:cmakedefine(?:01)?|define)\\s+)\\z"
// cmake -DNAME=ON sets a variable of CMake's.
#define CMAKE_OPTION "\\bcmake\\s(?:[^\\n]|\\\\\\r?\\n)*\\z"
#define PLAIN_VALUE "^(?:=|[\"']\\s*,\\s*[\"']?)(-?[\\w.]+)(?:$|[\\s\"'),;\\]])"
#define ANY_VALUE "^(?:=|[\"']\\s*,|\\s+[\"@$])"

static gboolean is_directive(const Tokens *tokens, int at, const char *words) {
  return (tokens_at(tokens, at)->flags & TOKEN_HASH) && tokens_in(tokens, at + 1, words);
}

static gboolean is_on_command_line(const Snapshot *snapshot, const char *name) {
  EACH (const char, define, snapshot->defines)
    if (g_str_has_prefix(define, name) && strchr("=(", define[strlen(name)])) return TRUE;
  return FALSE;
}

static gboolean is_defined_in_text(const Snapshot *snapshot, const char *name) {
  EACH (const SourceFile, file, snapshot->files) {
    if (!strstr(file->bytes, name)) continue;
    for (int i = 0; i < (int)file->tokens->len; i++)
      if (is_directive(file->tokens, i, "define") && tokens_is(file->tokens, i + 2, name))
        return TRUE;
  }
  return FALSE;
}

static char *of_name(const Snapshot *snapshot, const char *name, int depth, Strings *macros);

// A macro that the sources define themselves may in turn depend on a switch.
static void add_switch(const Snapshot *snapshot, const char *name, int depth, Strings *macros) {
  if (pattern_found(NO_SWITCH, name) || is_on_command_line(snapshot, name)) return;
  if (!is_defined_in_text(snapshot, name))
    strings_add_once(macros, name);
  else if (depth < MAX_DEPTH)
    g_free(of_name(snapshot, name, depth + 1, macros));
}

// `!NAME`, `!defined NAME` or `!defined(NAME)`, or the name of an #ifndef.
static gboolean is_negated(const Tokens *tokens, int at) {
  while (tokens_in(tokens, at - 1, "( defined")) at--;
  return tokens_in(tokens, at - 1, "! not ifndef");
}

static gboolean is_include_guard(const Tokens *tokens, int hash) {
  int end = tokens_directive_end(tokens, hash);
  return is_directive(tokens, hash, "ifndef") && is_directive(tokens, end, "define") &&
         tokens_is(tokens, end + 2, tokens_at(tokens, hash + 2)->text);
}

// Walks back from `at`, through the open #if chains from the innermost outwards.
static void around(const Snapshot *snapshot, const Tokens *tokens, int at, Effect effect, int depth,
                   Strings *macros) {
  gboolean own_branch = TRUE;  // whether the next condition is that of the branch which has `at`
  for (int i = at, closed = 0; i >= 0; i--) {
    if (!(tokens_at(tokens, i)->flags & TOKEN_HASH)) continue;
    gboolean opens = is_directive(tokens, i, "if ifdef ifndef");
    if (!closed && (opens || is_directive(tokens, i, "elif")) && !is_include_guard(tokens, i)) {
      for (int k = i + 2, end = tokens_directive_end(tokens, i); k < end; k++) {
        gboolean enables = own_branch != is_negated(tokens, k);
        if (tokens_is_name(tokens, k) && (enables || effect == EFFECT_ANY))
          add_switch(snapshot, tokens_at(tokens, k)->text, depth, macros);
      }
    }
    if (!closed && (opens || is_directive(tokens, i, "elif else"))) own_branch = opens;
    closed += is_directive(tokens, i, "endif") - (opens && closed);
  }
}

static int first_on_line(const Tokens *tokens, int line) {
  int at = 0;
  while (at < (int)tokens->len && (int)tokens_at(tokens, at)->line < line) at++;
  return at;
}

void switches_around(const Snapshot *snapshot, const SourceFile *file, int line, Effect effect,
                     Strings *macros) {
  around(snapshot, file->tokens, first_on_line(file->tokens, line), effect, 0, macros);
}

void switches_on_line(const Snapshot *snapshot, const SourceFile *file, int line, Strings *macros) {
  const Tokens *tokens = file->tokens;
  for (int i = first_on_line(tokens, line);
       i < (int)tokens->len && (int)tokens_at(tokens, i)->line == line; i++) {
    const char *text = tokens_at(tokens, i)->text;
    if (tokens_is_capitals(tokens, i) && strlen(text) > 1) add_switch(snapshot, text, 0, macros);
  }
}

// `#define name`, `struct name`, `int name(`, `using name =`, `typedef float name;`
static gboolean declares(const Tokens *tokens, int at) {
  if (is_directive(tokens, at - 2, "define")) return TRUE;
  if (tokens_at(tokens, at)->flags & TOKEN_DIRECTIVE) return FALSE;
  if (tokens_in(tokens, at - 1, "struct class enum union namespace using")) return TRUE;
  gboolean typed = tokens_is_name(tokens, at - 1) || tokens_in(tokens, at - 1, "& >") ||
                   tokens_is(tokens, at - 1, "*");
  return typed && !tokens_in(tokens, at - 1, "return else new throw delete case") &&
         tokens_in(tokens, at + 1, "( = ; [ {");
}

static void around_includes(const Snapshot *snapshot, const SourceFile *header, int depth,
                            Strings *macros) {
  const char *name = path_name(header->path);
  EACH (const SourceFile, file, snapshot->files) {
    for (int i = 0; !file->foreign && i < (int)file->tokens->len; i++) {
      if (!is_directive(file->tokens, i, "include")) continue;
      const char *spelled = tokens_at(file->tokens, i + 2)->text;
      const char *at = g_strrstr(spelled, name);
      if (at && at > spelled && strchr("/\"<", at[-1]) && strlen(at) == strlen(name) + 1)
        around(snapshot, file->tokens, i, EFFECT_ENABLES, depth, macros);
    }
  }
}

static char *of_name(const Snapshot *snapshot, const char *name, int depth, Strings *macros) {
  guint before = macros->len;
  char *place = NULL;
  EACH (const SourceFile, file, snapshot->files) {
    if (file->foreign || !strstr(file->bytes, name)) continue;
    gboolean declared = FALSE;
    for (int i = 0; i < (int)file->tokens->len; i++) {
      if (!tokens_is(file->tokens, i, name) || !declares(file->tokens, i)) continue;
      around(snapshot, file->tokens, i, EFFECT_ENABLES, depth, macros);
      if (!declared) around_includes(snapshot, file, depth, macros);
      declared = TRUE;
      if (!place && macros->len > before)
        place = g_strdup_printf("%s:%u", file->name, tokens_at(file->tokens, i)->line);
    }
  }
  return place;
}

char *switches_of_name(const Snapshot *snapshot, const char *name, Strings *macros) {
  return of_name(snapshot, name, 0, macros);
}

static gboolean defines(const Mention *mention) {
  if (pattern_found("\\$\\{\\z", mention->before)) return FALSE;
  gboolean in_cmake = words_end("CMakeLists.txt .cmake .in", mention->script);
  return pattern_found(DEFINED_BY, mention->before) &&
         (in_cmake || !pattern_found(CMAKE_OPTION, mention->before));
}

static char *flag_for(const char *macro, const Mention *mention) {
  g_auto(GStrv) value = pattern_match(PLAIN_VALUE, mention->after);
  gboolean listed =
      pattern_found("defines\\s*\\+?=\\s*\\[[^\\]]*\\z|-D[ \\t]*[\"']?\\z", mention->before);
  if (listed && *mention->after != '=') return g_strdup(macro);
  if (value && g_str_equal(value[1], "None")) return g_strdup(macro);
  if (value) return g_strdup_printf("%s=%s", macro, value[1]);
  return g_strconcat(macro, pattern_found(ANY_VALUE, mention->after) ? "=VALUE" : "", NULL);
}

gboolean switches_explain(Surroundings *surroundings, const Strings *macros, Findings *findings) {
  EACH (const char, macro, macros) {
    if (is_on_command_line(surroundings->snapshot, macro)) continue;
    g_autoptr(GPtrArray) mentions = surroundings_mentions(surroundings, macro);
    EACH (const Mention, mention, mentions) {
      if (!defines(mention)) continue;
      g_autofree char *flag = flag_for(macro, mention);
      g_autofree char *record = surroundings_record_command(surroundings, mention->script);
      g_autofree char *fix = g_strdup_printf(
          "opkiln build SOURCES -D %s%s%s", flag,
          record ? "\nOr run and record the project's own build, with all its flags: " : "",
          record ? record : "");
      g_autofree char *script = surroundings_shown(surroundings, mention->script);
      finding_add(findings, "missing-macro", fix,
                  "the project's own build defines the macro %s (%s:%d), and this one does not",
                  macro, script, mention->line);
      return TRUE;
    }
  }
  return FALSE;
}
