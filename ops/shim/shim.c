#include "ops/shim/shim.h"

#include "base/files.h"
#include "ops/compile/compile.h"
#include "ops/elf/elf_file.h"
#include "ops/project/naming.h"
#include "ops/shim/call_spec.h"
#include "ops/shim/deferred.h"
#include "ops/shim/listing.h"
#include "ops/shim/replay.h"
#include "ops/tensorflow/ops.h"
#include "ops/tensorflow/symbols.h"

#define OTHER_FRAMEWORKS "torch/* ATen/* c10/* TH/* THC/* caffe/* mxnet/*"
#define MAX_OPTION_FILES 16

typedef struct {
  const Caller *caller;
  Environment *environment;
  const Strings *arguments;
  const CompilerCall *call;
  LibrarySpec *spec;         // the call's own sources
  GPtrArray *skims;          // one for each of them
  Strings *corrected;        // the stale flags
  gboolean tensorflow;       // whether a source includes its op headers
  gboolean other_framework;  // likewise for another framework's
  GString *out;              // what the compiler would print
} Shim;

// The request's arguments, with the words of @FILE and of nvcc's --options-file in their place.
static Strings *read_arguments(const Caller *caller, const Strings *given) {
  Strings *words = strings_copy(given);
  for (guint i = 1, files = 0; i < words->len && files < MAX_OPTION_FILES;) {
    const char *word = words->pdata[i];
    gboolean apart = words_have("-optf --options-file", word) && i + 1 < words->len;
    const char *name = apart ? words->pdata[i + 1] : *word == '@' ? word + 1 : NULL;
    g_autofree char *path = name ? path_absolute(caller->cwd, name) : NULL;
    g_autofree char *text = path ? files_read(path, NULL, NULL) : NULL;
    g_auto(GStrv) inner = NULL;
    if (!text || (*g_strstrip(text) && !g_shell_parse_argv(text, NULL, &inner, NULL))) {
      i++;
      continue;
    }
    g_ptr_array_remove_range(words, i, 1 + apart);
    for (guint n = 0; inner && inner[n]; n++)
      g_ptr_array_insert(words, (int)(i + n), g_strdup(inner[n]));
    files++;
  }
  return words;
}

static gboolean has_real_compiler(const Shim *shim) {
  g_autofree char *real = caller_program(shim->caller, shim->arguments->pdata[0]);
  return real != NULL;
}

static gboolean scan_sources(Shim *shim, Snapshot *snapshot, GError **error) {
  EACH (const char, name, shim->call->sources) {
    SourceSpec *source =
        call_spec_add_source(shim->spec, shim->call, shim->caller->cwd, name, shim->corrected);
    Skim *skim = call_spec_scan(snapshot, source, error);
    if (!skim) return FALSE;
    g_ptr_array_add(shim->skims, skim);
    shim->tensorflow |= ops_includes_api(skim);
    shim->other_framework |= skim_includes(skim, OTHER_FRAMEWORKS);
  }
  return TRUE;
}

// An op's CUDA file may have no #include at all, so only its link can tell what it is for.
static gboolean may_be_for_op(const Shim *shim) {
  const CompilerCall *call = shim->call;
  if (!call->sources->len || shim->other_framework) return shim->tensorflow;
  return shim->tensorflow || call->names_tensorflow ||
         (call->nvcc && (call->position_independent || !has_real_compiler(shim)));
}

static gboolean check_call(const CompilerCall *call, GError **error) {
  if (call->incomplete) {
    return fault_set(error, FAULT_USAGE, "Look for an empty variable in the script.",
                     "%s lacks its value", call->incomplete);
  }
  if (call->unsupported->len) {
    return fault_set(error, FAULT_UNSUPPORTED, "Write an #include in the source instead.",
                     "the compiler shims do not take %s", (char *)call->unsupported->pdata[0]);
  }
  if (call->mode != CALL_COMPILE || !call->output || call->sources->len == 1) return TRUE;
  return fault_set(error, FAULT_USAGE, "Compile them one by one, or leave out -o.",
                   "-c and -o name one object, but there are %u sources", call->sources->len);
}

// As with the real compilers, the output may be a device such as /dev/null.
static gboolean write_output(const Shim *shim, const char *name, const char *text, GError **error) {
  g_autofree char *path = path_absolute(shim->caller->cwd, name);
  if (g_str_equal(path, "/dev/null")) return TRUE;
  g_autoptr(GError) fault = NULL;
  gboolean special = files_exist(path, NULL) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
  if (!special && g_file_set_contents(path, text, -1, &fault)) return TRUE;
  return fault_set(error, FAULT_USAGE, "Check that its folder exists and can be written.",
                   "cannot write %s: %s", path,
                   fault ? fault->message : "it is not a regular file");
}

static char *with_suffix(const char *name, const char *suffix) {
  const char *dot = strrchr(path_name(name), '.');
  return g_strdup_printf("%.*s%s", (int)(dot ? dot - name : (int)strlen(name)), name, suffix);
}

static gboolean serve_text(const Shim *shim, GError **error) {
  const CompilerCall *call = shim->call;
  g_autoptr(GString) text = g_string_new(NULL);
  EACH (const Skim, skim, shim->skims) {
    g_autofree char *object = with_suffix(path_name(skim->file->path), ".o");
    if (call->mode == CALL_DEPEND)
      listing_depends(text, skim, shim->caller->cwd,
                      call->depend_target ? call->depend_target : object);
    else
      listing_tokens(text, skim, call->defines);
  }
  const char *output =
      call->mode == CALL_DEPEND && call->depend_file ? call->depend_file : call->output;
  if (!output || words_have("- /dev/stdout", output)) {
    g_string_append(shim->out, text->str);
    return TRUE;
  }
  return write_output(shim, output, text->str, error);
}

// The call without its -o and without the sources other than `source`, which may be NULL.
static void add_replay_arguments(const Shim *shim, const char *source, Strings *argv) {
  for (guint i = 0; i < shim->arguments->len; i++) {
    const char *word = shim->arguments->pdata[i];
    const char *output = shim->call->output;
    if (words_have("-o --output-file --output", word))
      i++;
    else if (output && words_have("-o* --output*", word) && g_str_has_suffix(word, output))
      continue;
    else if (!strings_has(shim->call->sources, word) || g_strcmp0(word, source) == 0)
      strings_add(argv, word);
  }
}

static gboolean write_deferred(const Shim *shim, const char *object, const char *source,
                               const Skim *skim, GError **error) {
  g_autoptr(DeferredObject) deferred = deferred_new();
  deferred->spec = spec_named("");
  if (source)
    call_spec_add_source(deferred->spec, shim->call, shim->caller->cwd, source, shim->corrected);
  deferred->tensorflow = skim && ops_includes_api(skim);
  strings_add_all(deferred->corrected, shim->corrected);
  deferred->cwd = g_strdup(shim->caller->cwd);
  add_replay_arguments(shim, source, deferred->argv);
  g_autofree char *text = deferred_text(deferred);
  return write_output(shim, object, text, error);
}

static gboolean serve_compile(const Shim *shim, GError **error) {
  const CompilerCall *call = shim->call;
  for (guint i = 0; i < call->sources->len; i++) {
    const char *source = call->sources->pdata[i];
    g_autofree char *object =
        call->output ? g_strdup(call->output) : with_suffix(path_name(source), ".o");
    if (!write_deferred(shim, object, source, shim->skims->pdata[i], error)) return FALSE;
    if (!call->writes_depends) continue;
    g_autoptr(GString) rule = g_string_new(NULL);
    listing_depends(rule, shim->skims->pdata[i], shim->caller->cwd,
                    call->depend_target ? call->depend_target : object);
    g_autofree char *beside = with_suffix(object, ".d");
    if (!write_output(shim, call->depend_file ? call->depend_file : beside, rule->str, error))
      return FALSE;
  }
  return TRUE;
}

static void adopt(Shim *shim, const DeferredObject *deferred) {
  EACH (const SourceSpec, source, deferred->spec->sources) {
    if (!spec_has_source(shim->spec, source->path))
      g_ptr_array_add(shim->spec->sources, schema_copy(&kSourceSpec, source));
  }
  EACH (const char, flag, deferred->corrected) strings_add_once(shim->corrected, flag);
  shim->tensorflow |= deferred->tensorflow;
}

static int by_path(const void *a, const void *b) {
  return strcmp((*(SourceSpec *const *)a)->path, (*(SourceSpec *const *)b)->path);
}

static gboolean build(const Shim *shim, GError **error) {
  const Caller *caller = shim->caller;
  LibrarySpec *spec = shim->spec;
  EACH (const char, path, spec->link_files) {
    if (files_exist(path, NULL)) continue;
    return fault_set(error, FAULT_SOURCE, "Check the script's earlier steps.",
                     "%s is not an object or a library that exists", path);
  }
  g_ptr_array_sort(spec->sources, by_path);
  g_autoptr(Strings) paths = strings_new();
  EACH (const SourceSpec, source, spec->sources) strings_add(paths, source->path);
  g_free(spec->name);
  spec->name = naming_library(paths);
  g_autofree char *flags = strings_join(shim->corrected, " ");
  if (*flags)
    services_note(caller->services, "%s: building for this TensorFlow and GPU, without %s",
                  spec->name, flags);
  g_autoptr(BuiltLibrary) library = compile_library(caller, shim->environment, spec, error);
  if (!library) return FALSE;
  g_autofree char *output =
      path_absolute(caller->cwd, shim->call->output ? shim->call->output : "a.out");
  return files_install(library->path, output, error);
}

// Whether an object that a real compiler made calls into TensorFlow.
static gboolean links_op_object(const LibrarySpec *spec) {
  EACH (const char, path, spec->link_files) {
    g_autoptr(ElfFile) object = words_end(".o", path) ? elf_file_open(path, NULL) : NULL;
    g_autoptr(Strings) symbols = object ? elf_file_undefined(object) : NULL;
    EACH (const char, symbol, symbols)
      if (tensorflow_is_in_namespace(symbol)) return TRUE;
  }
  return FALSE;
}

static ShimOutcome outcome_of(gboolean done) { return done ? SHIM_DONE : SHIM_FAILED; }

static ShimOutcome serve_link(Shim *shim, GError **error) {
  const CompilerCall *call = shim->call;
  g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func((GDestroyNotify)deferred_free);
  call_spec_add_links(shim->spec, call, shim->caller->cwd, objects, shim->corrected);
  EACH (const DeferredObject, deferred, objects) adopt(shim, deferred);
  // One link takes all the sources, so the step between has nothing to do.
  if (call->mode == CALL_DEVICE_LINK && objects->len)
    return outcome_of(
        write_deferred(shim, call->output ? call->output : "a_dlink.o", NULL, NULL, error));
  if (call->mode == CALL_SHARED && shim->spec->sources->len &&
      (shim->tensorflow || links_op_object(shim->spec))) {
    if (!check_call(call, error)) return SHIM_FAILED;
    return outcome_of(build(shim, error));
  }
  EACH (const DeferredObject, deferred, objects)
    if (!replay_object(shim->caller, deferred, error)) return SHIM_FAILED;
  return SHIM_PASS;
}

// Scripts read the release from this text, so it has nvcc's form.
static gboolean serve_version(const Shim *shim, GError **error) {
  const DeviceCompiler *nvrtc = environment_device_compiler(shim->environment, DEVICE_NVRTC, error);
  if (!nvrtc) return FALSE;
  g_string_append_printf(shim->out,
                         "nvcc: opkiln's shim, which compiles TensorFlow ops with NVRTC\n"
                         "Cuda compilation tools, release %d.%d, V%d.%d.0\n",
                         nvrtc->major, nvrtc->minor, nvrtc->major, nvrtc->minor);
  return TRUE;
}

static ShimOutcome serve(Shim *shim, Snapshot *snapshot, GError **error) {
  const CompilerCall *call = shim->call;
  if (call->mode == CALL_VERSION && !has_real_compiler(shim))
    return outcome_of(serve_version(shim, error));
  if (call->mode >= CALL_OTHER) return SHIM_PASS;
  g_autoptr(GError) fault = NULL;
  if (!scan_sources(shim, snapshot, &fault)) {
    if (!call->names_tensorflow && has_real_compiler(shim)) return SHIM_PASS;
    g_propagate_error(error, g_steal_pointer(&fault));
    return SHIM_FAILED;
  }
  if (call->mode < CALL_COMPILE) return serve_link(shim, error);
  // g++ can preprocess for itself all that does not need TensorFlow's headers.
  if (!may_be_for_op(shim) || (call->mode != CALL_COMPILE && !call->nvcc && !shim->tensorflow))
    return SHIM_PASS;
  if (!check_call(call, error)) return SHIM_FAILED;
  if (call->mode == CALL_COMPILE) return outcome_of(serve_compile(shim, error));
  return outcome_of(serve_text(shim, error));
}

ShimOutcome shim_handle(const Caller *caller, Environment *environment, const Strings *arguments,
                        GString *out, GError **error) {
  g_autoptr(Strings) words = read_arguments(caller, arguments);
  if (!words->len) {
    fault_set(error, FAULT_USAGE, "Give the compiler's name first.", "the call has no arguments");
    return SHIM_FAILED;
  }
  g_autoptr(CompilerCall) call = call_parse(words);
  g_autoptr(Snapshot) snapshot = snapshot_new(caller->cwd);
  g_autoptr(LibrarySpec) spec = spec_named("");
  g_autoptr(GPtrArray) skims = g_ptr_array_new_with_free_func((GDestroyNotify)skim_free);
  g_autoptr(Strings) corrected = strings_copy(call->stale);
  strings_add_all(corrected, call->unknown);
  Shim shim = {.caller = caller,
               .environment = environment,
               .arguments = words,
               .call = call,
               .spec = spec,
               .skims = skims,
               .corrected = corrected,
               .out = out};
  return serve(&shim, snapshot, error);
}
