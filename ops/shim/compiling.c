// The calls that stop before the link: -c, -fsyntax-only, -E and -M.
#include "base/files.h"
#include "ops/compile/compile.h"
#include "ops/shim/call_spec.h"
#include "ops/shim/journal.h"
#include "ops/shim/listing.h"
#include "ops/shim/shim_private.h"
#include "ops/tensorflow/conventions.h"
#include "ops/tensorflow/header_names.h"
#include "ops/tensorflow/ops.h"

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
    g_string_append(shim->reply->out, text->str);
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

// `source` and `skim` may be NULL.
static DeferredObject *describe(const Shim *shim, const char *source, const Skim *skim) {
  DeferredObject *deferred = deferred_new();
  deferred->spec = spec_named("");
  if (source)
    call_spec_add_source(deferred->spec, shim->call, shim->caller->cwd, source, shim->corrected);
  deferred->tensorflow = skim && ops_includes_api(skim);
  deferred->refused = shim->refused;
  strings_add_all(deferred->corrected, shim->corrected);
  deferred->cwd = g_strdup(shim->caller->cwd);
  add_replay_arguments(shim, source, deferred->argv);
  return deferred;
}

gboolean compiling_defer(const Shim *shim, const char *object, const char *source, const Skim *skim,
                         GError **error) {
  g_autoptr(DeferredObject) deferred = describe(shim, source, skim);
  g_autofree char *text = deferred_text(deferred);
  return write_output(shim, object, text, error);
}

static char *object_name(const CompilerCall *call, const char *source) {
  return call->output ? g_strdup(call->output) : with_suffix(path_name(source), ".o");
}

static gboolean serve_compile(const Shim *shim, GError **error) {
  const CompilerCall *call = shim->call;
  for (guint i = 0; i < call->sources->len; i++) {
    const char *source = call->sources->pdata[i];
    g_autofree char *object = object_name(call, source);
    if (!compiling_defer(shim, object, source, shim->skims->pdata[i], error)) return FALSE;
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

// Whether the sources are surely parts of a library, whose link will compile them. Doing that now
// too would often be twice the work, since an object's key depends on the library's top folder.
static gboolean will_be_linked(const Shim *shim) {
  EACH (const Skim, skim, shim->skims) {
    gboolean part = skim->cuda && skim_find(skim, "__global__") != TOKEN_NONE;
    part |= shim->call->position_independent &&
            skim_find(skim, TENSORFLOW_REGISTERING_MACROS) != TOKEN_NONE;
    if (!part) return FALSE;
  }
  return TRUE;
}

// Whether a source may include a header of TensorFlow's that the installed one lacks.
static gboolean may_lack_header(const Shim *shim) {
  const TensorFlow *tensorflow = environment_tensorflow(shim->environment, NULL);
  EACH (const Skim, skim, shim->skims) {
    EACH (const char, header, skim->headers) {
      if (tensorflow_claims_header(header) &&
          !(tensorflow && tensorflow_has_header(tensorflow, header)))
        return TRUE;
    }
  }
  return FALSE;
}

// A configure check takes the exit status for the answer, so its source must really be compiled.
static gboolean may_be_check(const Shim *shim) {
  if (shim->caller->options->no_build) return FALSE;
  if (shim->call->mode == CALL_CHECK) return TRUE;
  if (shim->call->mode == CALL_COMPILE && !will_be_linked(shim)) return TRUE;
  return shim->call->mode != CALL_DEPEND && may_lack_header(shim);
}

// A build for the CPU leaves out a file of GPU code, and cannot be asked about it.
static gboolean try_sources(const Shim *shim, GError **error) {
  const TensorFlow *tensorflow = environment_tensorflow(shim->environment, error);
  if (!tensorflow) return FALSE;
  gboolean any = tensorflow->cuda_major > 0;
  EACH (const Skim, skim, shim->skims) any |= !skim->cuda || ops_matters_on_cpu(skim);
  return !any || compile_objects(shim->caller, shim->environment, shim->spec, error);
}

static gboolean is_all_c(const LibrarySpec *spec) {
  EACH (const SourceSpec, source, spec->sources)
    if (!words_end(".c", source->path) || source->cuda || source->cxx) return FALSE;
  return TRUE;
}

// An op's CUDA file may have no #include at all, so only its link can tell what it is for.
static gboolean is_for_opkiln(Shim *shim) {
  const CompilerCall *call = shim->call;
  if (shim->tensorflow || !call->sources->len || shim->other_framework) return shim->tensorflow;
  // g++ can preprocess for itself all that does not need TensorFlow's headers.
  if (!call->nvcc)
    return call->names_tensorflow && call->mode == CALL_COMPILE && !is_all_c(shim->spec);
  shim->refused = real_compiler_refuses(shim);
  return shim->refused || call->names_tensorflow || !real_compiler_exists(shim) ||
         (call->position_independent && real_compiler_is_beside_op(shim));
}

// The shim asks twice: before the real compiler runs, and with the receipt once it has.
static ShimOutcome pass_and_remember(const Shim *shim) {
  const CompilerCall *call = shim->call;
  const char *receipt = shim->caller->options->receipt;
  if (call->mode != CALL_COMPILE || call->sources->len != 1 || call->unsupported->len ||
      shim->other_framework)
    return SHIM_PASS;
  const Skim *skim = shim->skims->pdata[0];
  shim->reply->receipt = journal_fingerprint(skim);
  if (g_strcmp0(receipt, shim->reply->receipt) != 0) return SHIM_PASS;
  g_autoptr(DeferredObject) description = describe(shim, call->sources->pdata[0], skim);
  g_autofree char *name = object_name(call, call->sources->pdata[0]);
  g_autofree char *object = path_absolute(shim->caller->cwd, name);
  journal_remember(shim->caller, object, description, receipt, call->nvcc || call->sets_abi);
  return SHIM_PASS;
}

ShimOutcome compiling_serve(Shim *shim, GError **error) {
  const CompilerCall *call = shim->call;
  if (shim->caller->options->receipt || !is_for_opkiln(shim)) return pass_and_remember(shim);
  if (!shim_check_call(call, error)) return SHIM_FAILED;
  g_autoptr(GError) fault = NULL;
  if (may_be_check(shim) && !try_sources(shim, &fault)) {
    // It may be right in the dialect that the call asks for.
    if (!shim->tensorflow && !shim->refused && real_compiler_exists(shim) &&
        fault_kind(fault) != FAULT_CANCELLED)
      return SHIM_PASS;
    g_propagate_error(error, g_steal_pointer(&fault));
    return SHIM_FAILED;
  }
  if (call->mode == CALL_CHECK) return SHIM_DONE;
  return shim_outcome(call->mode == CALL_COMPILE ? serve_compile(shim, error)
                                                 : serve_text(shim, error));
}
