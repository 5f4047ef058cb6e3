#include "ops/project/template.h"

#include "ops/tensorflow/conventions.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define OFF_VALUES "0 off no false n ignore notfound"
#define SWITCH_WORDS "CUDA GPU BUILD WITH USE HAVE HAS ENABLE ENABLED FOUND SUPPORT"
#define NOT_PREFIXES "NO NOT DISABLE WITHOUT SKIP DEBUG FAST HALF FP16 DOUBLE MULTI PROFILE FORCE"

typedef struct {
  const TextMap *variables;
  Strings *automatic, *unset;
  GString *out;
} Renderer;

gboolean template_is_cuda_switch(const char *name) {
  g_autoptr(Strings) words = strings_split(name, "_");
  EACH (const char, word, words) {
    gboolean prefix = word == words->pdata[0] && !words_have(NOT_PREFIXES, word);
    if (!prefix && !words_have(SWITCH_WORDS, word)) return FALSE;
  }
  return strings_has(words, "CUDA") || strings_has(words, "GPU");
}

static const char *look_up(const Renderer *renderer, const char *name) {
  const char *value = map_get(renderer->variables, name);
  if (!value && renderer->unset) strings_add_once(renderer->unset, name);
  return value ? value : "";
}

static gboolean is_on(const char *value) {
  g_autofree char *lower = g_ascii_strdown(value, -1);
  return *lower && !words_have(OFF_VALUES, lower);
}

static void substitute(const Renderer *renderer, const char *text) {
  while (*text) {
    size_t opening = *text == '@' ? 1 : g_str_has_prefix(text, "${") ? 2 : 0;
    size_t length = opening ? strspn(text + opening, NAME_CHARACTERS) : 0;
    if (!length || text[opening + length] != (opening == 1 ? '@' : '}')) {
      g_string_append_c(renderer->out, *text++);
      continue;
    }
    g_autofree char *name = g_strndup(text + opening, length);
    g_string_append(renderer->out, look_up(renderer, name));
    text += opening + length + 1;
  }
}

static void render_option(const Renderer *renderer, const char *directive, const char *name,
                          const char *rest) {
  GString *out = renderer->out;
  gboolean numeric = g_str_equal(directive, "cmakedefine01");
  if (!map_get(renderer->variables, name) && template_is_cuda_switch(name)) {
    if (renderer->automatic) strings_add_once(renderer->automatic, name);
    g_string_append_printf(out, "#if " TENSORFLOW_GPU_MACRO "\n#define %s 1\n", name);
    if (numeric) g_string_append_printf(out, "#else\n#define %s 0\n", name);
    g_string_append(out, "#endif");
    return;
  }
  const char *value = look_up(renderer, name);
  if (numeric) {
    g_string_append_printf(out, "#define %s %d", name, is_on(value));
  } else if (!is_on(value)) {
    g_string_append_printf(out, "%s %s", g_str_equal(directive, "undef") ? "#undef" : "// no",
                           name);
  } else if (g_str_equal(directive, "cmakedefine")) {
    g_string_append_printf(out, "#define %s", name);
    substitute(renderer, rest);
  } else {
    g_autofree char *lower = g_ascii_strdown(value, -1);
    g_string_append_printf(out, "#define %s %s", name,
                           words_have("on yes true", lower) ? "1" : value);
  }
}

static char *take_name(const char **at) {
  *at += strspn(*at, " \t");
  size_t length = strspn(*at, NAME_CHARACTERS);
  *at += length;
  return g_strndup(*at - length, length);
}

static void render_line(const Renderer *renderer, const char *line) {
  const char *at = line + strspn(line, " \t");
  gboolean hash = *at == '#';
  at += hash;
  g_autofree char *directive = take_name(&at);
  g_autofree char *name = take_name(&at);
  if (hash && *name && words_have("cmakedefine cmakedefine01 mesondefine undef", directive))
    render_option(renderer, directive, name, at);
  else
    substitute(renderer, line);
  g_string_append_c(renderer->out, '\n');
}

char *template_render(const char *text, const TextMap *variables, Strings *automatic,
                      Strings *unset) {
  Renderer renderer = {
      .variables = variables, .automatic = automatic, .unset = unset, .out = g_string_new(NULL)};
  if (g_str_has_prefix(text, "\xEF\xBB\xBF")) text += 3;
  while (*text) {
    g_autofree char *line = g_strndup(text, strcspn(text, "\r\n"));
    render_line(&renderer, line);
    text += strlen(line);
    text += g_str_has_prefix(text, "\r\n") ? 2 : *text != 0;
  }
  return g_string_free(renderer.out, FALSE);
}

char *template_header(const char *path) { return g_strndup(path, strrchr(path, '.') - path); }
