#include "ops/shim/shim.h"

#include "base/files.h"
#include "ops/shim/call_spec.h"
#include "ops/shim/shim_private.h"
#include "ops/tensorflow/ops.h"

#define OTHER_FRAMEWORKS "torch/* ATen/* c10/* TH/* THC/* caffe/* mxnet/*"
#define OWN_DESCRIPTORS "/dev/stdin /dev/fd/* /proc/self/* /proc/thread-self/*"
#define MAX_OPTION_FILES 16

// A FIFO can be read only once, and the caller's descriptors are not the daemon's.
static gboolean is_for_caller_alone(const char *path) {
  return files_is_special(path) || words_have(OWN_DESCRIPTORS, path);
}

// The request's arguments, with the words of @FILE and of nvcc's --options-file in their place.
static Strings *read_arguments(const Caller *caller, const Strings *given) {
  Strings *words = strings_copy(given);
  for (guint i = 1, files = 0; i < words->len && files < MAX_OPTION_FILES;) {
    const char *word = words->pdata[i];
    gboolean apart = words_have("-optf --options-file", word) && i + 1 < words->len;
    const char *name = apart ? words->pdata[i + 1] : g_str_has_prefix(word, "@") ? word + 1 : NULL;
    g_autofree char *path = name ? path_absolute(caller->cwd, name) : NULL;
    g_autofree char *text =
        path && !is_for_caller_alone(path) ? files_read(path, NULL, NULL) : NULL;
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

gboolean shim_check_call(const CompilerCall *call, GError **error) {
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

// The first source or file of options that only the real compiler can read, or NULL.
static const char *find_unreadable(const Shim *shim) {
  EACH (const char, word, shim->arguments) {
    if (*word != '@' && !strings_has(shim->call->sources, word)) continue;
    g_autofree char *path = path_absolute(shim->caller->cwd, word + (*word == '@'));
    if (is_for_caller_alone(path)) return word;
  }
  return NULL;
}

static ShimOutcome serve(Shim *shim, Snapshot *snapshot, GError **error) {
  const CompilerCall *call = shim->call;
  if (call->nvcc && !real_compiler_exists(shim) && nvcc_answers_has(call))
    return nvcc_answers_serve(shim, error);
  if (call->mode >= CALL_OTHER) return SHIM_PASS;
  const char *unreadable = find_unreadable(shim);
  if (unreadable && real_compiler_exists(shim)) return SHIM_PASS;
  if (unreadable) {
    fault_set(error, FAULT_SOURCE, "Write it to an ordinary file first.",
              "%s is a pipe or a device, which only a real compiler can read", unreadable);
    return SHIM_FAILED;
  }
  g_autoptr(GError) fault = NULL;
  if (!scan_sources(shim, snapshot, &fault)) {
    if (!call->names_tensorflow && real_compiler_exists(shim)) return SHIM_PASS;
    g_propagate_error(error, g_steal_pointer(&fault));
    return SHIM_FAILED;
  }
  return call->mode < CALL_COMPILE ? linking_serve(shim, error) : compiling_serve(shim, error);
}

ShimOutcome shim_handle(const Caller *caller, Environment *environment, const Strings *arguments,
                        ShimReply *reply, GError **error) {
  g_autoptr(Strings) words = read_arguments(caller, arguments);
  if (!words->len) {
    fault_set(error, FAULT_USAGE, "Give the compiler's name first.", "the call has no arguments");
    return SHIM_FAILED;
  }
  g_autoptr(CompilerCall) call = call_parse(words);
  g_autoptr(Snapshot) snapshot = snapshot_new(caller->cwd);
  g_autoptr(LibrarySpec) spec =
      spec_named(call->sources->len ? path_name(call->sources->pdata[0]) : "");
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
               .reply = reply};
  return serve(&shim, snapshot, error);
}
