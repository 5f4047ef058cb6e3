#include "client/options.h"

#include <stdio.h>

typedef enum { SWITCH, TEXT, LIST, COMMA_LIST } FlagKind;

typedef struct {
  const char *name;
  const char *alias;
  const char *member;
  FlagKind kind;
  const char *value;
  const char *help;
  const char *choices;
} Flag;

static const Flag kFlags[] = {
    {"--python", NULL, "python", TEXT, "EXE", "use the TensorFlow of this interpreter"},
    {"--arch", NULL, "arch", COMMA_LIST, "sm_80,sm_90",
     "build for these GPUs, not the visible ones"},
    {"--cpu", NULL, "cpu", SWITCH, NULL, "leave out the GPU code"},
    {"-I", NULL, "include_dirs", LIST, "DIR", "search this folder for headers"},
    {"-D", NULL, "defines", LIST, "NAME[=VALUE]", "define a macro"},
    {"-l", NULL, "libraries", LIST, "LIB", "link this library"},
    {"-L", NULL, "library_dirs", LIST, "DIR", "search this folder for libraries"},
    {"--fast-math", NULL, "fast_math", SWITCH, NULL, "trade floating-point accuracy for speed"},
    {"--cxx", NULL, "cxx", TEXT, "EXE", "use this host compiler"},
    {"--device-compiler", NULL, "device_compiler", TEXT, "NAME",
     "auto (the default), nvrtc or nvcc", "auto nvrtc nvcc"},
    {"--only", NULL, "only", TEXT, "NAME", "take just this one of a folder's libraries"},
    {"-o", "--output", "output", TEXT, "FILE", "copy the library to this file"},
    {"--no-build", NULL, "no_build", SWITCH, NULL, "fail rather than compile"},
    {"--print-commands", NULL, "print_commands", SWITCH, NULL, "show the compilers' command lines"},
    {"--json", NULL, "json", SWITCH, NULL, "print the result, or the error, as JSON"},
    {"-v", "--verbose", "verbose", SWITCH, NULL, "say more about what is chosen and done"},
};

// Whether `word` is the flag `name`. A value that is attached, as in -DX or --cxx=X, is handed out.
static gboolean word_names(const char *word, const char *name, const char **attached) {
  if (!name || !g_str_has_prefix(word, name)) return FALSE;
  const char *rest = word + strlen(name);
  gboolean is_long = name[1] == '-';
  if (is_long && *rest && *rest != '=') return FALSE;
  *attached = *rest ? rest + is_long : NULL;
  return TRUE;
}

static const Flag *flag_find(const char *word, const char *allowed, const char **attached) {
  for (const Flag *flag = kFlags; flag < kFlags + G_N_ELEMENTS(kFlags); flag++) {
    if (words_have(allowed, flag->member) &&
        (word_names(word, flag->name, attached) || word_names(word, flag->alias, attached)))
      return flag;
  }
  return NULL;
}

static void list_append(json_t *request, const char *member, const char *value) {
  if (!json_object_get(request, member)) json_object_set_new(request, member, json_array());
  wire_append(json_object_get(request, member), value);
}

static gboolean flag_store(const Flag *flag, const char *value, json_t *request, const char *fix,
                           GError **error) {
  if (flag->kind == SWITCH) {
    json_object_set_new(request, flag->member, json_true());
    return !value || fault_set(error, FAULT_USAGE, fix, "%s takes no value", flag->name);
  }
  g_autoptr(Strings) items = strings_split(value, flag->kind == COMMA_LIST ? ", ;" : "");
  if (!items->len)
    return fault_set(error, FAULT_USAGE, fix, "%s needs a value: %s", flag->name, flag->value);
  if (flag->choices && !words_have(flag->choices, value))
    return fault_set(error, FAULT_USAGE, fix, "%s takes %s, not \"%s\"", flag->name, flag->help,
                     value);
  if (flag->kind == TEXT) {
    wire_put(request, flag->member, value);
    return TRUE;
  }
  EACH (const char, item, items) list_append(request, flag->member, item);
  return TRUE;
}

gboolean options_parse(int argc, char **argv, const char *allowed, json_t *request,
                       GError **error) {
  g_autofree char *fix = g_strdup_printf("See `opkiln %s --help`.", argv[0]);
  gboolean flags_over = FALSE;
  for (int i = 1; i < argc; i++) {
    const char *word = argv[i];
    const char *value = NULL;
    if (!*word) return fault_set(error, FAULT_USAGE, fix, "an argument is empty");
    if (flags_over || word[0] != '-' || !word[1]) {
      list_append(request, "paths", word);
    } else if (g_str_equal(word, "--")) {
      flags_over = TRUE;
    } else {
      const Flag *flag = flag_find(word, allowed, &value);
      if (!flag) return fault_set(error, FAULT_USAGE, fix, "%s has no flag %s", argv[0], word);
      if (flag->kind != SWITCH && !value && i + 1 < argc) value = argv[++i];
      if (!flag_store(flag, value, request, fix, error)) return FALSE;
    }
  }
  return TRUE;
}

void options_print(const char *allowed) {
  for (const Flag *flag = kFlags; flag < kFlags + G_N_ELEMENTS(kFlags); flag++) {
    if (!words_have(allowed, flag->member)) continue;
    g_autofree char *usage = g_strjoin(" ", flag->name, flag->value, NULL);
    printf("  %-24s %s\n", usage, flag->help);
  }
}
