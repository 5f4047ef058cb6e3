// The calls that link: a shared library, a program, or nvcc's step between.
#include <elf.h>

#include "base/files.h"
#include "ops/compile/compile.h"
#include "ops/elf/elf_file.h"
#include "ops/key.h"
#include "ops/shim/call_spec.h"
#include "ops/shim/journal.h"
#include "ops/shim/record.h"
#include "ops/shim/replay.h"
#include "ops/shim/shim_private.h"
#include "ops/tensorflow/symbols.h"

// The library that holds the code of the program NAME is called NAME + this.
#define PROGRAM_LIBRARY_SUFFIX ".opkiln.so"

// All that a link is given.
typedef struct {
  LibrarySpec *spec;    // the call's sources, and those of `objects`
  GPtrArray *objects;   // DeferredObject
  Strings *corrected;   // the stale flags of them all
  gboolean tensorflow;  // whether a source includes its op headers
} Inputs;

static void inputs_clear(Inputs *inputs) {
  spec_free(inputs->spec);
  g_ptr_array_unref(inputs->objects);
  g_ptr_array_unref(inputs->corrected);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)

// The same source with other flags is another object.
static void adopt(Inputs *inputs, const DeferredObject *deferred, Strings *keys) {
  EACH (const SourceSpec, source, deferred->spec->sources) {
    g_autofree char *key = key_of(&kSourceSpec, source);
    if (strings_has(keys, key)) continue;
    strings_add(keys, key);
    g_ptr_array_add(inputs->spec->sources, schema_copy(&kSourceSpec, source));
  }
  EACH (const char, flag, deferred->corrected) strings_add_once(inputs->corrected, flag);
  inputs->tensorflow |= deferred->tensorflow;
}

// A record should name sources, and a program's objects are not made for a shared library.
static DeferredObject *recall(const char *bytes, size_t size, void *data) {
  const Shim *shim = data;
  gboolean any = record_is_on(shim->caller) || shim->call->mode == CALL_PROGRAM;
  return journal_recall(shim->caller, bytes, size, any);
}

// With `recalling`, sources take the place of some real objects too.
static Inputs gather(const Shim *shim, gboolean recalling) {
  Inputs inputs = {.spec = schema_copy(&kLibrarySpec, shim->spec),
                   .objects = g_ptr_array_new_with_free_func((GDestroyNotify)deferred_free),
                   .corrected = strings_copy(shim->corrected),
                   .tensorflow = shim->tensorflow};
  Gathering gathering = {
      .objects = inputs.objects, .recall = recalling ? recall : NULL, .data = (void *)shim};
  call_spec_add_links(inputs.spec, shim->call, shim->caller->cwd, &gathering, inputs.corrected);
  g_autoptr(Strings) keys = strings_new();
  EACH (const DeferredObject, deferred, inputs.objects) adopt(&inputs, deferred, keys);
  return inputs;
}

static int by_path(const void *a, const void *b) {
  return strcmp((*(SourceSpec *const *)a)->path, (*(SourceSpec *const *)b)->path);
}

// -g alone means little, since setuptools and CMake add it by themselves. Where nvcc is asked for
// more, a debugger or a profiler should see the library's other files too.
static void spread_line_tables(const LibrarySpec *spec) {
  gboolean wanted = FALSE;
  EACH (const SourceSpec, source, spec->sources) wanted |= source->debug_info != DEBUG_INFO_NONE;
  EACH (SourceSpec, source, spec->sources)
    if (wanted && !source->debug_info) source->debug_info = DEBUG_INFO_LINES;
}

static gboolean build(const Shim *shim, const char *output, gboolean for_op, GError **error) {
  const Caller *caller = shim->caller;
  if (!shim_check_call(shim->call, error)) return FALSE;
  g_auto(Inputs) inputs = gather(shim, TRUE);
  LibrarySpec *spec = inputs.spec;
  EACH (const char, path, spec->link_files) {
    if (files_exist(path, NULL)) continue;
    return fault_set(error, FAULT_SOURCE, "Check the script's earlier steps.",
                     "%s is not an object or a library that exists", path);
  }
  g_ptr_array_sort(spec->sources, by_path);
  spread_line_tables(spec);
  g_free(spec->name);
  spec->name = path_stem(output);
  g_autofree char *flags = strings_join(inputs.corrected, " ");
  if (*flags)
    services_note(caller->services, "%s: building for this TensorFlow and GPU, without %s",
                  spec->name, flags);
  g_autoptr(BuiltLibrary) library = compile_library(caller, shim->environment, spec, error);
  if (!library || !files_install(library->path, output, error)) return FALSE;
  if (!for_op || !record_is_on(caller)) return TRUE;
  return record_library(caller, spec, output, inputs.corrected, error);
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

// Whether there is CUDA code that no real nvcc will compile.
static gboolean needs_opkiln(const Shim *shim, const Inputs *inputs) {
  EACH (const DeferredObject, deferred, inputs->objects) {
    const char *compiler = deferred->argv->pdata[0];
    g_autofree char *real = real_compiler_find(shim->caller, compiler);
    if (deferred->refused || (!real && g_str_equal(path_name(compiler), "nvcc")))
      return inputs->spec->sources->len > 0;
  }
  if (!shim->call->nvcc || !shim->spec->sources->len || shim->other_framework) return FALSE;
  return !real_compiler_exists(shim) || real_compiler_refuses(shim);
}

static gboolean needs_tensorflow(const char *path) {
  g_autoptr(ElfFile) library = strstr(path_name(path), ".so") ? elf_file_read(path, NULL) : NULL;
  g_autoptr(Strings) needed = library ? elf_file_dynamic(library, DT_NEEDED) : NULL;
  EACH (const char, soname, needed)
    if (tensorflow_is_soname(soname)) return TRUE;
  return FALSE;
}

// Whether one of the shared libraries needs TensorFlow's, as each one that opkiln builds does.
static gboolean links_built_library(const LibrarySpec *spec) {
  g_autoptr(Strings) paths = strings_copy(spec->link_files);
  EACH (const char, name, spec->libraries)
    EACH (const char, folder, spec->library_dirs)
      strings_printf(paths, "%s/lib%s.so", folder, name);
  EACH (const char, path, paths)
    if (needs_tensorflow(path)) return TRUE;
  return FALSE;
}

static void add_run_path(Strings *command, const char *folder) {
  strings_push(command, "-Xlinker", "-rpath", "-Xlinker", folder, NULL);
}

// opkiln's libraries have no soname, so one that is given by its path would be loaded by that path.
static void add_built_library(Strings *command, const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  strings_push(command, "-L", folder, NULL);
  strings_printf(command, "-l:%s", path_name(path));
  add_run_path(command, folder);
}

// A program has no Python to load TensorFlow's library, from which opkiln's take CUDA's runtime.
static ShimOutcome add_framework(const Shim *shim, GError **error) {
  const TensorFlow *tensorflow = environment_tensorflow(shim->environment, error);
  if (!tensorflow) return SHIM_FAILED;
  Strings *command = shim->reply->command;
  strings_push(command, "-Wl,--allow-shlib-undefined,--no-as-needed", tensorflow->framework, NULL);
  g_autofree char *folder = g_path_get_dirname(tensorflow->framework);
  add_run_path(command, folder);
  return SHIM_PASS;
}

// opkiln makes only libraries. The program is the C runtime's start, which finds `main` in one.
static ShimOutcome build_program(const Shim *shim, const char *output, GError **error) {
  g_autofree char *library = g_strconcat(output, PROGRAM_LIBRARY_SUFFIX, NULL);
  if (!build(shim, library, FALSE, error)) return SHIM_FAILED;
  Strings *command = shim->reply->command;
  real_compiler_add_host(shim, command);
  strings_push(command, "-o", output, NULL);
  add_run_path(command, "$ORIGIN");
  add_built_library(command, library);
  return add_framework(shim, error);
}

static ShimOutcome pass_on(const Shim *shim, const Inputs *inputs, GError **error) {
  const CompilerCall *call = shim->call;
  EACH (const DeferredObject, deferred, inputs->objects)
    if (!replay_object(shim->caller, deferred, error)) return SHIM_FAILED;
  if (call->nvcc || call->mode != CALL_PROGRAM || !links_built_library(inputs->spec))
    return SHIM_PASS;
  EACH (const char, word, shim->arguments) {
    g_autofree char *path = path_absolute(shim->caller->cwd, word);
    if (strings_has(call->inputs, word) && needs_tensorflow(path))
      add_built_library(shim->reply->command, path);
    else
      strings_add(shim->reply->command, word);
  }
  strings_push(shim->reply->command, "-x", "none", NULL);
  return add_framework(shim, error);
}

ShimOutcome linking_serve(Shim *shim, GError **error) {
  const CompilerCall *call = shim->call;
  g_auto(Inputs) inputs = gather(shim, FALSE);
  // One link takes all the sources, so the step between has nothing to do.
  if (call->mode == CALL_DEVICE_LINK) {
    if (!inputs.objects->len && real_compiler_exists(shim)) return SHIM_PASS;
    const char *object = call->output ? call->output : "a_dlink.o";
    return shim_outcome(compiling_defer(shim, object, NULL, NULL, error));
  }
  g_autofree char *output = path_absolute(shim->caller->cwd, call->output ? call->output : "a.out");
  gboolean shared = call->mode == CALL_SHARED;
  if (shared && inputs.spec->sources->len && (inputs.tensorflow || links_op_object(inputs.spec)))
    return shim_outcome(build(shim, output, TRUE, error));
  if (!needs_opkiln(shim, &inputs)) return pass_on(shim, &inputs, error);
  return shared ? shim_outcome(build(shim, output, FALSE, error))
                : build_program(shim, output, error);
}
