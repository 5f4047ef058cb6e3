#include "client/options.h"

#include <stdio.h>

typedef enum { SWITCH, TEXT, LIST, COMMA_LIST } FlagKind;

typedef struct {
  const char *name;     // as it is typed, and as the help shows it
  const char *alias;    // another spelling, or NULL
  const char *member;   // of the request, which it sets
  FlagKind kind;        // how its value is stored there
  const char *value;    // the help's placeholder for its value; NULL for a SWITCH
  const char *help;     // one line
  const char *choices;  // its valid values, separated by spaces; NULL for any
} Flag;

static const Flag kFlags[] = {
    {.name = "--python",
     .member = "python",
     .kind = TEXT,
     .value = "EXE",
     .help = "use the TensorFlow of this interpreter"},
    {.name = "--arch",
     .member = "arch",
     .kind = COMMA_LIST,
     .value = "sm_80,sm_90",
     .help = "build for these GPUs, not the visible ones"},
    {.name = "--cpu", .member = "cpu", .kind = SWITCH, .help = "leave out the GPU code"},
    {.name = "-I",
     .member = "include_dirs",
     .kind = LIST,
     .value = "DIR",
     .help = "search this folder for headers"},
    {.name = "-D",
     .member = "defines",
     .kind = LIST,
     .value = "NAME[=VALUE]",
     .help = "define a macro"},
    {.name = "-l",
     .member = "libraries",
     .kind = LIST,
     .value = "LIB",
     .help = "link this library"},
    {.name = "-L",
     .member = "library_dirs",
     .kind = LIST,
     .value = "DIR",
     .help = "search this folder for libraries"},
    {.name = "--fast-math",
     .member = "fast_math",
     .kind = SWITCH,
     .help = "trade floating-point accuracy for speed"},
    {.name = "--warnings",
     .member = "warnings",
     .kind = SWITCH,
     .help = "show the compilers' warnings about your files"},
    {.name = "--lineinfo",
     .member = "lineinfo",
     .kind = SWITCH,
     .help = "add line tables, for profilers and compute-sanitizer"},
    {.name = "--debug",
     .member = "debug",
     .kind = SWITCH,
     .help = "build for a debugger, without optimisation"},
    {.name = "--cxx",
     .member = "cxx",
     .kind = TEXT,
     .value = "EXE",
     .help = "use this host compiler"},
    {.name = "--device-compiler",
     .member = "device_compiler",
     .kind = TEXT,
     .value = "NAME",
     .help = "auto (the default), nvrtc or nvcc",
     .choices = "auto nvrtc nvcc"},
    {.name = "--only",
     .member = "only",
     .kind = TEXT,
     .value = "NAME",
     .help = "take just this one of a folder's libraries"},
    {.name = "-o",
     .alias = "--output",
     .member = "output",
     .kind = TEXT,
     .value = "FILE",
     .help = "copy the library to this file"},
    {.name = "--no-build",
     .member = "no_build",
     .kind = SWITCH,
     .help = "fail rather than compile"},
    {.name = "--print-commands",
     .member = "print_commands",
     .kind = SWITCH,
     .help = "show the compilers' command lines"},
    {.name = "--json",
     .member = "json",
     .kind = SWITCH,
     .help = "print the result, or the error, as JSON"},
    {.name = "-v",
     .alias = "--verbose",
     .member = "verbose",
     .kind = SWITCH,
     .help = "say more about what is chosen and done"},
    {.name = "-q",
     .alias = "--quiet",
     .member = "quiet",
     .kind = SWITCH,
     .help = "show no progress and no notes"},
};

// Flags of nvcc and g++ that users try here. Some would pass for -l or -o with a value.
typedef struct {
  const char *spellings;  // as words_have reads them
  const char *instead;    // the name of the Flag to use; NULL where there is none
  const char *advice;     // where there is none
} CompilerFlag;

#define IN_CONFIG "Put it under host_flags or device_flags in an opkiln.ini."
#define BY_ITSELF "Leave it out: opkiln chooses that itself."

// The first row that fits counts.
static const CompilerFlag kCompilerFlags[] = {
    {"-lineinfo --generate-line-info --line-info -g1 -gline-tables-only -gmlt", "--lineinfo"},
    {"-arch* -gencode* --generate-code* --gpu-architecture* -code* --gpu-code*", "--arch"},
    {"-G --device-debug -g* -O0 -Og", "--debug"},
    {"-Wl,*", NULL, "Name libraries with -l and -L."},
    {"-w -Wno-* --disable-warnings", NULL, "Leave it out: warnings are off without --warnings."},
    {"-W* --Werror* -pedantic*", "--warnings"},
    {"-use_fast_math --use_fast_math --use-fast-math -ffast-math -Ofast", "--fast-math"},
    {"-ccbin* --compiler-bindir*", "--cxx"},
    {"-isystem* -iquote* -idirafter* --include-path*", "-I"},
    {"-res-usage --resource-usage -Xptxas* --ptxas-options*", NULL,
     "`opkiln show resources` gives ptxas's figures."},
    {"-ptx --ptx", NULL, "Run `opkiln show ptx`."},
    {"-E -keep --keep -save-temps --save-temps", NULL, "Run `opkiln show views`."},
    {"-O* -std* --std* -fPIC -fpic -shared --shared -c -x -link -lib -pthread -m64 -expt-* "
     "--expt-* "
     "-Xcompiler* -rdc* -ldir -odir -objtemp",
     NULL, BY_ITSELF},
    {"-fopenmp -march=* -mavx* -mfma -msse* -ftz* --ftz* -fmad* --fmad* -prec-* --prec-* "
     "-maxrregcount* --maxrregcount*",
     NULL, IN_CONFIG},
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

static const Flag *flag_named(const char *name, const char *allowed) {
  const char *attached = NULL;
  const Flag *flag = flag_find(name, allowed, &attached);
  return flag && (!attached || name[1] == '-') ? flag : NULL;
}

// What to do instead, where `word` is a compiler's flag, or a long flag with one dash; else NULL.
static char *advice_for(const char *word, const char *allowed) {
  if (!words_have(allowed, "defines")) return NULL;  // the verb compiles no source of the user's
  g_autofree char *doubled = g_strconcat("-", word, NULL);
  const Flag *meant = flag_named(doubled, allowed);
  for (size_t i = 0; !meant && i < G_N_ELEMENTS(kCompilerFlags); i++) {
    const CompilerFlag *row = &kCompilerFlags[i];
    if (!words_have(row->spellings, word)) continue;
    if (!row->instead) return g_strdup(row->advice);
    meant = flag_named(row->instead, allowed);
    if (!meant) return NULL;
  }
  return meant ? g_strdup_printf("Use %s: %s.", meant->name, meant->help) : NULL;
}

static void list_append(json_t *request, const char *member, const char *value) {
  if (!json_object_get(request, member)) json_object_set_new(request, member, json_array());
  wire_append(json_object_get(request, member), value);
}

static gboolean flag_store(const Flag *flag, const char *value, json_t *request, const char *fix,
                           GError **error) {
  if (flag->kind == SWITCH) {
    json_object_set_new(request, flag->member, json_true());
    if (!value) return TRUE;
    return fault_set(error, FAULT_USAGE, fix, "%s takes no value", flag->name);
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
      g_autofree char *advice = advice_for(word, allowed);
      const Flag *flag = advice ? NULL : flag_find(word, allowed, &value);
      if (!flag)
        return fault_set(error, FAULT_USAGE, advice ? advice : fix, "%s has no flag %s", argv[0],
                         word);
      if (flag->kind != SWITCH && !value && i + 1 < argc) {
        i++;
        value = argv[i];
      }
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
