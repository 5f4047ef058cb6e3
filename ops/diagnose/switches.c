#include "ops/diagnose/switches.h"

#include "base/pattern.h"

// What stands before a macro's name where a script defines it.
#define DEFINED_BY                                                                                 \
  "(?:-D[ \\t]*[\"']?|(?i:compile_definitions)\\s*\\(?[^()]*|defines\\s*\\+?=\\s*\\[[^\\]]*[\"']|" \
  "(?i:macros)[^\\]]*\\(\\s*[\"']|#\\s*(?:cmakedefine(?:01)?|define)\\s+)\\z"
// cmake -DNAME=ON sets a variable of CMake's.
#define CMAKE_OPTION "\\bcmake\\s(?:[^\\n]|\\\\\\r?\\n)*\\z"
#define PLAIN_VALUE "^(?:=|[\"']\\s*,\\s*[\"']?)(-?[\\w.]+)(?:$|[\\s\"'),;\\]])"
#define ANY_VALUE "^(?:=|[\"']\\s*,|\\s+[\"@$])"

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
    if (switches_is_given(surroundings->snapshot, macro)) continue;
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
