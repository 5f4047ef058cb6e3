#include "ops/diagnose/generated.h"

#include "base/files.h"
#include "base/pattern.h"

// In a command, IN is the source, OUT its folder, and STEM its path without the suffix.
static const struct {
  const char *made, *from;  // the ends of the header's name and of its source's
  const char *tool, *command;
} kGenerators[] = {
    {".grpc.pb.h", ".proto", "protoc's gRPC plugin", NULL},
    {".pb.h", ".proto", "protoc", "opkiln build SOURCES IN"},
    {"_generated.h", ".fbs", "flatc", "flatc --cpp -o OUT IN"},
    {".capnp.h", ".capnp", "capnp", "capnp compile -oc++ IN"},
    {"_api.h", ".pyx", "Cython", "cython --cplus IN"},
    {".tab.h", ".y", "Bison", "bison -d -b STEM IN"},
};
// Those that opkiln fills in itself, for a folder; then others.
#define OWN_TEMPLATES ".in .cmake"
#define TEMPLATES OWN_TEMPLATES " .cmakein .cmake.in .tpl .template .tmpl .j2 .jinja"

// What comes before the name of a file that a script writes. A rule of make's has it after.
#define PATH "[\"']?[^\\s\"'()]*$"
#define WRITTEN_BY                                                                                \
  "(?i)(?:configure_file\\s*\\(\\s*\\S+\\s+|file\\s*\\(\\s*(?:WRITE|GENERATE\\s+OUTPUT)\\s+|"     \
  "\\bOUTPUT\\s+(?:[^\\s()]+\\.\\w+\\s+)*|\\bouts?\\s*=\\s*(?:\\[[^\\]]*)?|AC_CONFIG_HEADERS?\\(" \
  "\\[?|"                                                                                         \
  "(?<![<=-])>\\s*|\\s-o\\s*|--output[= ])" PATH
#define WRITTEN_AFTER "^[\"']\\)?\\s*,\\s*[\"']w"

static char *fill_in(const Surroundings *surroundings, const char *command, const char *source) {
  g_autofree char *folder = g_path_get_dirname(source);
  g_autofree char *stem = g_strndup(source, strrchr(source, '.') - source);
  g_autoptr(Strings) words = strings_split(command, " ");
  g_autoptr(Strings) filled = strings_new();
  EACH (const char, word, words) {
    if (words_have("IN OUT", word))
      g_ptr_array_add(filled, surroundings_quoted(surroundings, *word == 'I' ? source : folder));
    else if (g_str_equal(word, "STEM"))
      g_ptr_array_add(filled, surroundings_quoted(surroundings, stem));
    else
      strings_add(filled, word);
  }
  return strings_join(filled, " ");
}

static gboolean explain_by_tool(Surroundings *surroundings, const char *header,
                                Findings *findings) {
  const char *name = path_name(header);
  for (size_t i = 0; i < G_N_ELEMENTS(kGenerators); i++) {
    if (!g_str_has_suffix(name, kGenerators[i].made)) continue;
    int stem = (int)(strlen(name) - strlen(kGenerators[i].made));
    g_autofree char *wanted = g_strdup_printf("%.*s%s", stem, name, kGenerators[i].from);
    const char *source = surroundings_find(surroundings, wanted);
    if (!source) continue;
    g_autofree char *shown = surroundings_shown(surroundings, source);
    g_autofree char *fix = kGenerators[i].command
                               ? fill_in(surroundings, kGenerators[i].command, source)
                               : g_strdup("Generate it as the project's own build does.");
    finding_add(findings, "generated-header", fix,
                "the header %s is not found; %s generates it from %s", header, kGenerators[i].tool,
                shown);
    return TRUE;
  }
  return FALSE;
}

// Whether the request is for a folder that holds `path`.
static gboolean builds_folder_with(const Caller *caller, const char *path) {
  EACH (const char, named, caller->options->paths) {
    g_autofree char *folder = path_absolute(caller->cwd, named);
    if (path_within(folder, path)) return TRUE;
  }
  return !caller->options->paths->len;
}

static gboolean explain_template(Surroundings *surroundings, const char *header,
                                 Findings *findings) {
  g_autoptr(Strings) suffixes = strings_split(TEMPLATES, " ");
  EACH (const char, suffix, suffixes) {
    g_autofree char *wanted = g_strconcat(path_name(header), suffix, NULL);
    const char *template = surroundings_find(surroundings, wanted);
    if (!template) continue;
    g_autofree char *shown = surroundings_shown(surroundings, template);
    g_autofree char *top = surroundings_quoted(surroundings, surroundings->top);
    g_autofree char *record = surroundings_record_command(surroundings, template);
    g_autoptr(Strings) lines = strings_new();
    if (words_have(OWN_TEMPLATES, suffix) && !builds_folder_with(surroundings->caller, template))
      strings_printf(
          lines, "Build the folder, so that opkiln fills the template in: opkiln build %s", top);
    else
      strings_printf(lines, "Fill the template in, and save it beside itself as %s.",
                     path_name(header));
    if (record) strings_printf(lines, "Or run and record the project's own build: %s", record);
    g_autofree char *fix = strings_join(lines, "\n");
    finding_add(findings, "generated-header", fix,
                "the header %s is not found; the project's build makes it from the template %s",
                header, shown);
    return TRUE;
  }
  return FALSE;
}

static gboolean writes(const Mention *mention) {
  const char *name = path_name(mention->script);
  if (words_have("Makefile* makefile* GNUmakefile", name) || words_end(".mk", name)) {
    if (pattern_found("(?:\\A|\\n)(?!\\t)[^\\n:=]*\\z", mention->before) &&
        pattern_found("^[^:=]*:(?!=)", mention->after))
      return TRUE;
  }
  if (words_end(".py", name)) return pattern_found(WRITTEN_AFTER, mention->after);
  return pattern_found(WRITTEN_BY, mention->before);
}

static gboolean explain_script(Surroundings *surroundings, const char *header, Findings *findings) {
  g_autoptr(GPtrArray) mentions = surroundings_mentions(surroundings, path_name(header));
  EACH (const Mention, mention, mentions) {
    if (!writes(mention)) continue;
    const char *script = mention->script;
    g_autofree char *shown = surroundings_shown(surroundings, script);
    g_autofree char *folder = g_path_get_dirname(script);
    g_autofree char *where = surroundings_quoted(surroundings, folder);
    g_autofree char *record = surroundings_record_command(surroundings, script);
    g_autofree char *fix = NULL;
    if (words_end(".py", script) && !g_str_equal(path_name(script), "setup.py")) {
      g_autofree char *path = surroundings_quoted(surroundings, script);
      fix = g_strdup_printf("Run that script, then build again: python %s", path);
    } else if (record) {
      fix = g_strdup_printf("Run and record the project's own build: %s", record);
    } else {
      fix = g_strdup_printf("Make it by that rule's command, and put it into %s.", where);
    }
    finding_add(findings, "generated-header", fix,
                "the header %s is not found; the project's build generates it (%s:%d)", header,
                shown, mention->line);
    return TRUE;
  }
  return FALSE;
}

gboolean generated_explain(Surroundings *surroundings, const char *header, Findings *findings) {
  return explain_template(surroundings, header, findings) ||
         explain_by_tool(surroundings, header, findings) ||
         explain_script(surroundings, header, findings);
}
