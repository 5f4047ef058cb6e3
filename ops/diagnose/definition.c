#include "ops/diagnose/definition.h"

#include "base/files.h"
#include "base/pattern.h"
#include "ops/diagnose/dependency.h"
#include "ops/diagnose/switches.h"
#include "ops/elf/elf_file.h"
#include "ops/split/lexer.h"
#include "ops/tensorflow/spelling.h"

#define MAX_SYMBOLS 40
#define MAX_LISTED 6

// A symbol's name in the source.
typedef struct {
  const char *symbol;
  char *name;   // the last part; for a constructor, an operator or a class's tables, the class
  char *owner;  // the part before it where that is named like a class, else NULL
  gboolean of_class;  // `name` is a class, and any of its members' definitions will do
} Wanted;

static void wanted_free(void *data) {
  Wanted *wanted = data;
  g_free(wanted->name);
  g_free(wanted->owner);
  g_free(wanted);
}

static char *without_templates(const char *spelling) {
  GString *bare = g_string_new(NULL);
  int depth = 0;
  for (const char *c = spelling; *c && (depth || *c != '('); c++) {
    depth += *c == '<';
    if (!depth) g_string_append_c(bare, *c);
    depth -= depth && *c == '>';
  }
  return g_string_free(bare, FALSE);
}

static Wanted *wanted_of(const char *symbol) {
  g_autofree char *spelling = elf_demangle(symbol);
  g_autofree char *untagged = pattern_replace("\\[abi:\\w+\\]", spelling ? spelling : symbol, "");
  g_autofree char *bare = without_templates(untagged);
  g_auto(GStrv) parts = pattern_match("(?:(\\w+)::)?(operator\\b.*|~?\\w+)\\s*$", bare);
  if (!parts) return NULL;
  gboolean special =
      *parts[1] && (words_have("operator* ~*", parts[2]) || g_str_equal(parts[1], parts[2]));
  Wanted *wanted = g_new(Wanted, 1);
  *wanted = (Wanted){.symbol = symbol,
                     .name = g_strdup(special ? parts[1] : parts[2]),
                     .owner = !special && g_ascii_isupper(*parts[1]) ? g_strdup(parts[1]) : NULL,
                     .of_class = special || g_str_has_prefix(symbol, "_ZT")};
  return wanted;
}

static int past_template_arguments(const Tokens *tokens, int at) {
  int close = tokens_is(tokens, at, "<") ? tokens_partner(tokens, at) : TOKEN_NONE;
  return close == TOKEN_NONE ? at : close + 1;
}

// Whether a body follows the parameters that open at `at`.
static gboolean has_body(const Tokens *tokens, int at) {
  int close = tokens_is(tokens, at, "(") ? tokens_partner(tokens, at) : TOKEN_NONE;
  if (close == TOKEN_NONE) return FALSE;
  for (at = close + 1; tokens_in(tokens, at, "const noexcept override final");) at++;
  return tokens_in(tokens, at, "{ try") ||
         (tokens_is(tokens, at, ":") && tokens_is(tokens, at + 2, "("));
}

// `template struct a::Name<...>;`, with no `extern`.
static gboolean is_instantiation(const Tokens *tokens, int at) {
  while (tokens_is(tokens, at - 1, "::")) at -= 1 + !tokens_in(tokens, at - 2, "struct class");
  return tokens_in(tokens, at - 1, "struct class") && tokens_is(tokens, at - 2, "template") &&
         !tokens_is(tokens, at - 3, "extern");
}

static gboolean defines_at(const Tokens *tokens, int at, const Wanted *wanted) {
  const char *class_name = wanted->of_class ? wanted->name : wanted->owner;
  int next = past_template_arguments(tokens, at + 1);
  if (class_name && tokens_is(tokens, at, class_name)) {
    if (is_instantiation(tokens, at)) return TRUE;
    if (!tokens_is(tokens, next, "::")) return FALSE;
    int member = next + 1 + tokens_is(tokens, next + 1, "~");
    if (!wanted->of_class && !tokens_is(tokens, member, wanted->name)) return FALSE;
    int after = tokens_is(tokens, member, "operator") && tokens_is(tokens, member + 2, ")")
                    ? member + 3
                    : past_template_arguments(tokens, member + 1);
    return has_body(tokens, after) ||
           (!wanted->of_class && tokens_is_name(tokens, at - 1) &&
            tokens_in(tokens, after, "= ;") && !tokens_is(tokens, at - 1, "return"));
  }
  if (class_name || !tokens_is(tokens, at, wanted->name)) return FALSE;
  gboolean variable = tokens_is_name(tokens, at - 1) && tokens_is(tokens, next, "=") &&
                      !tokens_in(tokens, at - 1, "else auto") &&
                      !g_str_has_prefix(wanted->symbol, "_Z");
  return variable || (has_body(tokens, next) && !tokens_in(tokens, at - 1, ". ->"));
}

// The line, or 0.
static int find_definition(const Tokens *tokens, const Wanted *wanted) {
  for (int i = 0; i < (int)tokens->len; i++)
    if (tokens_is_name(tokens, i) && defines_at(tokens, i, wanted))
      return (int)tokens_at(tokens, i)->line;
  return 0;
}

static gboolean may_define(const char *text, const Wanted *wanted) {
  return strstr(text, wanted->owner ? wanted->owner : wanted->name) != NULL;
}

static gboolean explain_switched_off(Surroundings *surroundings, const GPtrArray *all,
                                     Findings *findings) {
  const Snapshot *snapshot = surroundings->snapshot;
  g_autoptr(Strings) macros = strings_new();
  g_autofree char *cause = NULL;
  EACH (const Wanted, wanted, all) {
    EACH (const SourceFile, file, snapshot->files) {
      if (cause || file->foreign || !may_define(file->bytes, wanted)) continue;
      int line = find_definition(file->tokens, wanted);
      if (line) switches_around(snapshot, file, line, EFFECT_ENABLES, macros);
      if (!macros->len) continue;
      g_autofree char *spelling = spelling_of(wanted->symbol);
      cause = g_strdup_printf("%s is defined in %s:%d, under an #if", spelling, file->name, line);
    }
  }
  if (!cause) return FALSE;
  if (switches_explain(surroundings, macros, findings)) {
    finding_detail(findings->pdata[0], "%s", cause);
    return TRUE;
  }
  g_autofree char *fix = g_strdup_printf("If the op needs that code: opkiln build SOURCES -D %s",
                                         (const char *)macros->pdata[0]);
  finding_add(findings, "missing-macro", fix, "%s on %s, which this build does not define", cause,
              (const char *)macros->pdata[0]);
  return TRUE;
}

// Removes from `all` what the file defines, with a line of evidence for each.
static void search_file(const Surroundings *surroundings, const char *path, GPtrArray *all,
                        Strings *evidence) {
  size_t size = 0;
  g_autofree char *text = files_read(path, &size, NULL);
  g_autoptr(GStringChunk) pool = g_string_chunk_new(1 << 12);
  g_autoptr(Tokens) tokens = NULL;
  for (guint i = 0; text && i < all->len;) {
    const Wanted *wanted = all->pdata[i];
    gboolean possible = may_define(text, wanted);
    if (possible && !tokens) tokens = lexer_read(text, size, path, pool, NULL);
    if (possible && !tokens) return;
    int line = possible ? find_definition(tokens, wanted) : 0;
    if (!line) {
      i++;
      continue;
    }
    g_autofree char *spelling = spelling_of(wanted->symbol);
    g_autofree char *shown = surroundings_shown(surroundings, path);
    strings_printf(evidence, "%s:%d defines %s", shown, line, spelling);
    g_ptr_array_remove_index(all, i);
  }
}

static gboolean explain_unbuilt(Surroundings *surroundings, GPtrArray *all, Findings *findings) {
  const Strings *files = surroundings_files(surroundings);
  g_autoptr(Strings) evidence = strings_new();
  g_autoptr(Strings) words = strings_new();
  // The files below the sources' own folder come first.
  for (gboolean near = TRUE; near >= FALSE; near--) {
    EACH (const char, path, files) {
      if (!all->len || !words_end(SOURCE_SUFFIXES, path) ||
          path_within(surroundings->snapshot->root, path) != near ||
          g_hash_table_lookup(surroundings->snapshot->lookups, path))
        continue;
      guint before = evidence->len;
      search_file(surroundings, path, all, evidence);
      if (evidence->len > before) g_ptr_array_add(words, surroundings_quoted(surroundings, path));
    }
  }
  if (!words->len) return FALSE;
  g_autofree char *paths = strings_join(words, " ");
  g_autofree char *fix = g_strdup_printf(
      "Name it with the op's other files, or among the sources in opkiln.ini: opkiln build FILE... "
      "%s",
      paths);
  strings_abridge(words, MAX_LISTED);
  g_autofree char *list = strings_join(words, ", ");
  Finding *finding = finding_add(findings, "missing-source", fix,
                                 "the op needs %s, which %s left out of the build", list,
                                 words->len > 1 ? "were" : "was");
  EACH (const char, line, evidence)
    if (finding->details->len < 3) finding_detail(finding, "%s", line);
  return TRUE;
}

gboolean definition_explain(Surroundings *surroundings, const Strings *missing, gboolean own,
                            Findings *findings) {
  g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(wanted_free);
  for (guint i = 0; i < MIN(missing->len, MAX_SYMBOLS); i++) {
    Wanted *wanted = wanted_of(missing->pdata[i]);
    if (wanted) g_ptr_array_add(all, wanted);
  }
  if (!all->len) return FALSE;
  g_autofree char *spelling = spelling_of(((const Wanted *)all->pdata[0])->symbol);
  if (explain_switched_off(surroundings, all, findings) ||
      explain_unbuilt(surroundings, all, findings))
    return TRUE;
  if (!own) return FALSE;
  g_autofree char *name = without_templates(spelling);
  g_autofree char *absence = g_strdup_printf("%s is declared and never defined", spelling);
  return dependency_explain_submodule(surroundings, name, absence, findings) ||
         dependency_explain_download(surroundings, name, absence, findings);
}
