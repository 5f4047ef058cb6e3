#include "ops/targets/call.h"

#include "base/files.h"
#include "ops/targets/code_flags.h"
#include "ops/tensorflow/flags.h"
#include "ops/tensorflow/header_names.h"
#include "ops/tensorflow/symbols.h"

// opkiln sets the first, and the others worked around compilers that are long gone.
#define STALE_DEFINES \
  TENSORFLOW_ABI_MACRO " _MWAITXINTRIN_H_INCLUDED _FORCE_INLINES __STRICT_ANSI__"
#define SUPPLIED_DEFINES TENSORFLOW_OWN_MACROS " __CUDACC__ __NVCC__"
#define SUPPLIED_LIBRARIES                                                                         \
  TENSORFLOW_FRAMEWORK_LIBRARY                                                                     \
  " cudart cudart_static cudadevrt cublas cufft "                                                  \
  "curand cudnn cublasLt cusolver cusparse nvrtc cuda cublas_static cublasLt_static cufft_static " \
  "curand_static cusolver_static cusparse_static culibos gomp stdc++ m dl rt pthread"

enum { GCC = 1, NVCC = 2, LINKER = 4, BOTH = GCC | NVCC };

typedef enum {
  BARE,    // no value
  VALUE,   // a value, in the next word or after =
  JOINED,  // likewise, or right after a short spelling
} Shape;

typedef enum {
  IGNORE,
  MODE,
  OUTPUT,
  LANGUAGE,
  INCLUDE,
  FORCE,
  DEFINE,
  UNDEFINE,
  LIBRARY,
  LIBRARY_DIR,
  RUN_PATH,
  HOST_FLAG,    // kept, as `text` if the row has one
  DEVICE_FLAG,  // kept as `text`, with its value
  LINE_INFO,
  DEVICE_DEBUG,
  STALE,
  UNSUPPORTED,
  FOR_HOST,
  FOR_LINKER,
  PIC,
  DEPENDS,
  DEPEND_FILE,
  DEPEND_TARGET,
} Meaning;

typedef struct {
  const char *spellings;  // for a BARE flag, as words_have reads them
  int tools;
  Shape shape;
  Meaning meaning;
  const char *text;
  CallMode mode;
} Flag;

// The first row that fits counts, so -lineinfo comes before -l.
static const Flag kFlags[] = {
    {"-c --compile -dc --device-c -dw --device-w", BOTH, BARE, MODE, .mode = CALL_COMPILE},
    {"-shared --shared", BOTH, BARE, MODE, .mode = CALL_SHARED},
    {"-dlink --device-link", NVCC, BARE, MODE, .mode = CALL_DEVICE_LINK},
    {"-E --preprocess", BOTH, BARE, MODE, .mode = CALL_PREPROCESS},
    {"-M -MM --generate-dependencies --generate-nonsystem-dependencies", BOTH, BARE, MODE,
     .mode = CALL_DEPEND},
    {"-fsyntax-only", GCC, BARE, MODE, .mode = CALL_CHECK},
    {"--list-gpu-arch -arch-ls", NVCC, BARE, MODE, .mode = CALL_LIST_ARCHS},
    {"--list-gpu-code -code-ls", NVCC, BARE, MODE, .mode = CALL_LIST_CODES},
    {"--version -V", NVCC, BARE, MODE, .mode = CALL_VERSION},
    {"-ptx --ptx -cubin --cubin -fatbin --fatbin -cuda --cuda -lib --lib -run --run -dryrun "
     "--dryrun -h --help -optix-ir --optix-ir",
     NVCC, BARE, MODE, .mode = CALL_OTHER},
    {"-S -r -dM --version --help* -dump* -print-* --print-* -###", GCC, BARE, MODE,
     .mode = CALL_OTHER},

    {"-use_fast_math --use_fast_math", NVCC, BARE, DEVICE_FLAG, "--use_fast_math"},
    {"-ftz --ftz", NVCC, VALUE, DEVICE_FLAG, "--ftz"},
    {"-prec-div --prec-div", NVCC, VALUE, DEVICE_FLAG, "--prec-div"},
    {"-prec-sqrt --prec-sqrt", NVCC, VALUE, DEVICE_FLAG, "--prec-sqrt"},
    {"-fmad --fmad", NVCC, VALUE, DEVICE_FLAG, "--fmad"},
    {"-maxrregcount --maxrregcount", NVCC, VALUE, DEVICE_FLAG, "--maxrregcount"},
    {"-lineinfo --generate-line-info", NVCC, BARE, LINE_INFO},
    {"-G --device-debug", NVCC, BARE, DEVICE_DEBUG},
    {"-Ofast", GCC, BARE, HOST_FLAG, "-ffast-math"},
    {NATIVE_FLAG, GCC, BARE, STALE},
    {HOST_CODE_FLAGS, GCC, BARE, HOST_FLAG},

    {"-std --std", BOTH, VALUE, STALE},
    {"-arch --gpu-architecture -code --gpu-code -gencode --generate-code -ccbin --compiler-bindir "
     "-dopt --dopt",
     NVCC, VALUE, STALE},
    {"-include --pre-include", BOTH, VALUE, FORCE},
    {"-imacros", BOTH, VALUE, UNSUPPORTED},

    {"-Xcompiler --compiler-options", NVCC, VALUE, FOR_HOST},
    {"-Xlinker --linker-options", BOTH, VALUE, FOR_LINKER},
    {"-Wl,", BOTH, JOINED, FOR_LINKER},
    {"-fPIC -fpic", BOTH, BARE, PIC},
    {"-MD -MMD --generate-dependencies-with-compile "
     "--generate-nonsystem-dependencies-with-compile",
     BOTH, BARE, DEPENDS},
    {"-MF --dependency-output", BOTH, JOINED, DEPEND_FILE},
    {"-MT -MQ --dependency-target-name", BOTH, JOINED, DEPEND_TARGET},

    {"-O --optimize -m --machine -t --threads -odir --output-directory -keep-dir --keep-dir "
     "-Xptxas --ptxas-options -Xcudafe -Xnvlink --nvlink-options -Xfatbin -Werror --Werror "
     "-cudart --cudart -rdc --relocatable-device-code -default-stream --default-stream "
     "-diag-suppress --diag-suppress -ftemplate-depth --ftemplate-depth",
     NVCC, VALUE, IGNORE},
    {"-undefined -z -u -T -Xassembler -Xpreprocessor -isysroot --sysroot --param", GCC, VALUE,
     IGNORE},
    {"-B", GCC, JOINED, IGNORE},
    {"-O* -g* -G --debug --device-debug -lineinfo --generate-line-info -W* -w --disable-warnings "
     "-m64 -mtune=* -v --verbose -keep --keep -save-temps --save-temps -link --link -pipe -pthread "
     "-pedantic* -rdynamic -s -static-lib* -MP -expt-* --expt-* -extended-lambda --extended-lambda "
     "--Wno-* -res-usage --resource-usage -forward-unknown-* --forward-unknown-* "
     "-allow-unsupported-compiler --allow-unsupported-compiler -fvisibility* -fdiagnostics-* "
     "-fstack-* -fno-stack-* -fomit-* -fno-omit-* -funroll-* -ffunction-sections -fdata-sections "
     "-flto* -fno-plt -fno-gnu-unique -fexceptions -ftree-* -fdebug-* -ffile-prefix-map=* -fPIE "
     "-fpie -pie -fcf-protection* -fmessage-length=* -fno-semantic-interposition "
     "-fno-fat-lto-objects -fasynchronous-unwind-tables",
     BOTH, BARE, IGNORE},

    {"-o --output-file --output", BOTH, JOINED, OUTPUT},
    {"-x --x", BOTH, JOINED, LANGUAGE},
    {"-I --include-path -isystem --system-include -iquote -idirafter", BOTH, JOINED, INCLUDE},
    {"-D --define-macro", BOTH, JOINED, DEFINE},
    {"-U --undefine-macro", BOTH, JOINED, UNDEFINE},
    {"-L --library-path", BOTH | LINKER, JOINED, LIBRARY_DIR},
    {"-l --library", BOTH | LINKER, JOINED, LIBRARY},
    {"-rpath --rpath", LINKER, VALUE, RUN_PATH},
    {"-R", LINKER, JOINED, RUN_PATH},
    {"-rpath-link -soname --soname -h -z -u -Map --version-script --dynamic-list "
     "--exclude-libs --dependency-file",
     LINKER, VALUE, IGNORE},
};

typedef struct {
  CompilerCall *call;
  char *language;  // of the last -x
  // Words for the host compiler and for the linker. A flag and its value may come apart, as in
  // `-Xlinker -rpath -Xlinker DIR`, so they are read together at the end.
  Strings *for_host, *for_linker;
  gboolean cxx_driver;  // whether it takes a .c file for C++, as g++ does
} Parser;

// Whether `word` is this flag. A value that is attached to it is handed out.
static gboolean flag_fits(const Flag *flag, const char *word, const char **value) {
  if (flag->shape == BARE) return words_have(flag->spellings, word);
  size_t length;
  for (const char *at = flag->spellings; *at; at += length + (at[length] == ' ')) {
    length = strcspn(at, " ");
    if (strncmp(at, word, length) != 0) continue;
    const char *rest = word + length;
    if (*rest && *rest != '=' && (flag->shape != JOINED || at[1] == '-')) continue;
    *value = *rest ? rest + (*rest == '=') : NULL;
    return TRUE;
  }
  return FALSE;
}

// nvcc takes a list, separated by commas, wherever a flag may be repeated. `\,` is a comma.
static Strings *split_values(const char *value, const char *separators) {
  Strings *values = strings_new();
  g_autoptr(GString) item = g_string_new(NULL);
  gboolean quoted = FALSE;
  for (const char *c = value;; c++) {
    quoted ^= *c == '"';
    if (*c && (quoted || !strchr(separators, *c))) {
      c += c[0] == '\\' && c[1] == ',' && *separators;
      g_string_append_c(item, *c);
      continue;
    }
    gboolean wrapped = item->len > 1 && item->str[0] == '"' && item->str[item->len - 1] == '"';
    if (item->len)
      g_ptr_array_add(values, g_strndup(item->str + wrapped, item->len - (wrapped ? 2 : 0)));
    g_string_truncate(item, 0);
    if (!*c) return values;
  }
}

static void take_define(CompilerCall *call, const char *definition, gboolean defines) {
  g_autofree char *name = g_strndup(definition, strcspn(definition, "=("));
  for (guint i = call->defines->len; i-- > 0;) {
    const char *earlier = call->defines->pdata[i];
    if (g_str_has_prefix(earlier, name) && strchr("=(", earlier[strlen(name)]))
      g_ptr_array_remove_index(call->defines, i);
  }
  if (!defines) return;
  call->names_tensorflow |= g_str_equal(name, TENSORFLOW_GPU_MACRO);
  call->sets_abi |= g_str_equal(name, TENSORFLOW_ABI_MACRO);
  if (words_have(STALE_DEFINES, name))
    strings_printf(call->stale, "-D%s", definition);
  else if (!words_have(SUPPLIED_DEFINES, name))
    strings_add(call->defines, definition);
}

static void take_item(CompilerCall *call, Meaning meaning, const char *item) {
  if (meaning == DEFINE || meaning == UNDEFINE) take_define(call, item, meaning == DEFINE);
  if (meaning == FORCE) strings_add(call->forced, item);
  if (meaning == LIBRARY_DIR) strings_add_once(call->library_dirs, item);
  if (meaning == RUN_PATH) strings_add_once(call->run_paths, item);
  if (meaning == LIBRARY && !words_have(SUPPLIED_LIBRARIES, item))
    strings_add_once(call->libraries, item);
  if (meaning != INCLUDE) return;
  strings_add_once(call->includes, item);
  call->names_tensorflow |= tensorflow_names_include_folder(item);
}

static void replace(char **text, const char *value) {
  g_free(*text);
  *text = g_strdup(value);
}

static void take_flag(Parser *parser, const Flag *flag, int tool, const char *spelled,
                      const char *value) {
  CompilerCall *call = parser->call;
  // nvcc gives these to a shell. g++ gives them to the linker as they are, with any spaces.
  gboolean handed_on = flag->meaning == FOR_HOST || flag->meaning == FOR_LINKER;
  const char *separators = handed_on && tool == NVCC   ? ", \t\n'"
                           : handed_on || tool == NVCC ? ","
                                                       : "";
  g_autoptr(Strings) items = split_values(value ? value : "", separators);
  switch (flag->meaning) {
    case IGNORE: break;
    case MODE: call->mode = MAX(call->mode, flag->mode); break;
    case OUTPUT: replace(&call->output, value); break;
    case LANGUAGE: replace(&parser->language, value); break;
    case HOST_FLAG: strings_add(call->host_flags, flag->text ? flag->text : spelled); break;
    case DEVICE_FLAG:
      g_ptr_array_add(call->device_flags, g_strconcat(flag->text, value ? "=" : NULL, value, NULL));
      break;
    case LINE_INFO: call->debug_info = MAX(call->debug_info, DEBUG_INFO_LINES); break;
    case DEVICE_DEBUG: call->debug_info = DEBUG_INFO_FULL; break;
    case STALE: strings_add_once(call->stale, spelled); break;
    case UNSUPPORTED: strings_add_once(call->unsupported, spelled); break;
    case FOR_HOST: strings_add_all(parser->for_host, items); break;
    case FOR_LINKER: strings_add_all(parser->for_linker, items); break;
    case PIC: call->position_independent = TRUE; break;
    case DEPENDS: call->writes_depends = TRUE; break;
    case DEPEND_FILE: replace(&call->depend_file, value); break;
    case DEPEND_TARGET: replace(&call->depend_target, value); break;
    default: EACH (const char, item, items) take_item(call, flag->meaning, item);
  }
}

static void take_file(Parser *parser, const char *word) {
  CompilerCall *call = parser->call;
  gboolean linkable = words_end(".o .obj .a .so", word) || strstr(word, ".so.");
  gboolean cuda = words_have("cu cuda", parser->language);
  gboolean cxx = words_have("c++", parser->language);
  gboolean source = words_end(SOURCE_SUFFIXES " .c++ .C", word) || (!linkable && (cuda || cxx));
  // A SourceSpec can be neither standard input, nor a header, nor C under another name.
  source &= words_end(".c", word) || !words_have("c", parser->language);
  if (g_str_equal(word, "-") || words_have("c-header c++-header", parser->language))
    call->mode = MAX(call->mode, CALL_OTHER);
  strings_add_once(source ? call->sources : call->inputs, word);
  if (source && cuda) strings_add_once(call->cuda_sources, word);
  gboolean by_name = !parser->language || words_have("none", parser->language);
  if (source && (by_name ? parser->cxx_driver : words_have("c++", parser->language)))
    strings_add_once(call->cxx_sources, word);
}

static void parse_words(Parser *parser, const Strings *words, guint from, int tool) {
  CompilerCall *call = parser->call;
  for (guint i = from; i < words->len; i++) {
    const char *word = words->pdata[i];
    if (word[0] != '-' || !word[1]) {
      if (*word) take_file(parser, word);
      continue;
    }
    const Flag *flag = NULL;
    const char *value = NULL;
    for (size_t row = 0; row < G_N_ELEMENTS(kFlags) && !flag; row++)
      if ((kFlags[row].tools & tool) && flag_fits(&kFlags[row], word, &value)) flag = &kFlags[row];
    if (!flag) {
      // nvcc hands on what it does not know, when asked to.
      if (tool != LINKER) strings_add_once(tool == NVCC ? parser->for_host : call->unknown, word);
      continue;
    }
    gboolean apart = flag->shape != BARE && !value;
    // A script whose lookup of a folder failed has nothing between -I and the next flag.
    if (apart && (flag->meaning == INCLUDE || flag->meaning == LIBRARY_DIR) && i + 1 < words->len &&
        *(const char *)words->pdata[i + 1] == '-')
      continue;
    if (apart && ++i == words->len) {
      replace(&call->incomplete, word);
      return;
    }
    if (apart) value = words->pdata[i];
    g_autofree char *spelled = g_strconcat(word, apart ? " " : NULL, value, NULL);
    take_flag(parser, flag, tool, spelled, value);
  }
}

#define CALL_LISTS(call)                                                                   \
  {                                                                                        \
    &(call)->sources, &(call)->cuda_sources, &(call)->cxx_sources, &(call)->inputs,        \
        &(call)->includes, &(call)->forced, &(call)->defines, &(call)->libraries,          \
        &(call)->library_dirs, &(call)->host_flags, &(call)->device_flags, &(call)->stale, \
        &(call)->run_paths, &(call)->unknown, &(call)->unsupported                         \
  }

CompilerCall *call_parse(const Strings *arguments) {
  CompilerCall *call = g_new0(CompilerCall, 1);
  Strings **lists[] = CALL_LISTS(call);
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) *lists[i] = strings_new();
  call->nvcc = arguments->len && g_str_equal(path_name(arguments->pdata[0]), "nvcc");
  g_autoptr(Strings) for_host = strings_new();
  g_autoptr(Strings) for_linker = strings_new();
  Parser parser = {.call = call, .for_host = for_host, .for_linker = for_linker};
  parser.cxx_driver = arguments->len && strstr(path_name(arguments->pdata[0]), "++");
  parse_words(&parser, arguments, 1, call->nvcc ? NVCC : GCC);
  // nvcc's -x holds for every file, wherever it stands.
  if (call->nvcc && words_have("cu", parser.language))
    EACH (const char, path, call->sources) strings_add_once(call->cuda_sources, path);
  g_clear_pointer(&parser.language, g_free);
  parse_words(&parser, for_host, 0, GCC);
  g_clear_pointer(&parser.language, g_free);
  parse_words(&parser, for_linker, 0, LINKER);
  return call;
}

void call_free(CompilerCall *call) {
  Strings **lists[] = CALL_LISTS(call);
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) g_ptr_array_unref(*lists[i]);
  g_free(call->output);
  g_free(call->depend_file);
  g_free(call->depend_target);
  g_free(call->incomplete);
  g_free(call);
}
