// The `compiler` request: serves a script's nvcc or g++ call if it is for a TensorFlow op library.

#include "base/files.h"
#include "ops/commands/commands.h"
#include "ops/compile/compile.h"
#include "ops/elf/elf_file.h"
#include "ops/project/naming.h"
#include "ops/shim/call_spec.h"
#include "ops/shim/deferred.h"
#include "ops/shim/listing.h"
#include "ops/shim/replay.h"

#define OP_HEADERS "tensorflow/core/* tensorflow/c/kernels.h tensorflow/c/ops.h"
#define OTHER_FRAMEWORKS "torch/* ATen/* c10/* TH/* THC/* caffe/* mxnet/*"
#define MAX_OPTION_FILES 16

typedef struct {
  const Caller *caller;
  const Strings *arguments;
  const Call *call;
  LibrarySpec *spec;   // the call's own sources
  GPtrArray *units;    // their scans
  Strings *corrected;  // the stale flags
  gboolean tensorflow, other_framework;
} Job;

static json_t *answer(gboolean pass, const char *text) {
  json_t *result = wire_object("text", text, NULL);
  json_object_set_new(result, "data", json_pack("{sb}", "pass", pass));
  return result;
}

// The request's arguments, with the words of @FILE and of nvcc's --options-file in their place.
static Strings *read_arguments(const Caller *caller) {
  Strings *words = wire_strings(caller->request, "arguments");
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

static gboolean has_real_compiler(const Job *job) {
  g_autofree char *real = caller_program(job->caller, job->arguments->pdata[0]);
  return real != NULL;
}

static gboolean scan_sources(Job *job, Snapshot *snapshot, GError **error) {
  EACH (const char, name, job->call->sources) {
    SourceSpec *source =
        call_spec_add_source(job->spec, job->call, job->caller->cwd, name, job->corrected);
    Skim *skim = call_spec_scan(snapshot, source, error);
    if (!skim) return FALSE;
    g_ptr_array_add(job->units, skim);
    job->tensorflow |= skim_includes(skim, OP_HEADERS);
    job->other_framework |= skim_includes(skim, OTHER_FRAMEWORKS);
  }
  return TRUE;
}

// An op's CUDA file may have no #include at all, so only its link can tell what it is for.
static gboolean may_be_for_op(const Job *job) {
  const Call *call = job->call;
  if (!call->sources->len || job->other_framework) return job->tensorflow;
  return job->tensorflow || call->names_tensorflow ||
         (call->nvcc && (call->position_independent || !has_real_compiler(job)));
}

static gboolean check_call(const Call *call, GError **error) {
  if (call->incomplete) {
    return fault_set(error, FAULT_USAGE, "Look for an empty variable in the script.",
                     "%s lacks its value", call->incomplete);
  }
  if (call->unsupported->len) {
    return fault_set(error, FAULT_UNSUPPORTED, "Write an #include in the source instead.",
                     "the stand-in compilers do not take %s", (char *)call->unsupported->pdata[0]);
  }
  return call->mode != CALL_COMPILE || !call->output || call->sources->len == 1 ||
         fault_set(error, FAULT_USAGE, "Compile them one by one, or leave out -o.",
                   "-c and -o name one object, but there are %u sources", call->sources->len);
}

// As with the real compilers, the output may be a device such as /dev/null.
static gboolean write_output(const Job *job, const char *name, const char *text, GError **error) {
  g_autofree char *path = path_absolute(job->caller->cwd, name);
  if (g_str_equal(path, "/dev/null")) return TRUE;
  g_autoptr(GError) fault = NULL;
  gboolean special = files_exist(path, NULL) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
  return (!special && g_file_set_contents(path, text, -1, &fault)) ||
         fault_set(error, FAULT_USAGE, "Check that its folder exists and can be written.",
                   "cannot write %s: %s", path,
                   fault ? fault->message : "it is not a regular file");
}

static char *with_suffix(const char *name, const char *suffix) {
  const char *dot = strrchr(path_name(name), '.');
  return g_strdup_printf("%.*s%s", (int)(dot ? dot - name : (int)strlen(name)), name, suffix);
}

static json_t *serve_text(const Job *job, GError **error) {
  const Call *call = job->call;
  g_autoptr(GString) text = g_string_new(NULL);
  EACH (const Skim, skim, job->units) {
    g_autofree char *object = with_suffix(path_name(skim->file->path), ".o");
    if (call->mode == CALL_DEPEND)
      listing_depends(text, skim, job->caller->cwd,
                      call->depend_target ? call->depend_target : object);
    else
      listing_tokens(text, skim, call->defines);
  }
  const char *output =
      call->mode == CALL_DEPEND && call->depend_file ? call->depend_file : call->output;
  if (!output || words_have("- /dev/stdout", output)) return answer(FALSE, text->str);
  return write_output(job, output, text->str, error) ? answer(FALSE, "") : NULL;
}

// The call without its -o and without the sources other than `source`, which may be NULL.
static json_t *replay_arguments(const Job *job, const char *source) {
  json_t *argv = json_array();
  for (guint i = 0; i < job->arguments->len; i++) {
    const char *word = job->arguments->pdata[i];
    const char *output = job->call->output;
    if (words_have("-o --output-file --output", word))
      i++;
    else if (output && words_have("-o* --output*", word) && g_str_has_suffix(word, output))
      continue;
    else if (!strings_has(job->call->sources, word) || g_strcmp0(word, source) == 0)
      wire_append(argv, word);
  }
  return argv;
}

static gboolean write_deferred(const Job *job, const char *object, const char *source,
                               const Skim *skim, GError **error) {
  g_autoptr(LibrarySpec) spec = spec_new("");
  if (source) call_spec_add_source(spec, job->call, job->caller->cwd, source, job->corrected);
  g_autoptr(json_t) record = wire_object("cwd", job->caller->cwd, NULL);
  json_object_set_new(record, "spec", spec_to_json(spec));
  json_object_set_new(record, "tensorflow", json_boolean(skim && skim_includes(skim, OP_HEADERS)));
  json_object_set_new(record, "corrected", wire_list(job->corrected));
  json_object_set_new(record, "argv", replay_arguments(job, source));
  g_autofree char *text = deferred_text(record);
  return write_output(job, object, text, error);
}

static json_t *serve_compile(const Job *job, GError **error) {
  const Call *call = job->call;
  for (guint i = 0; i < call->sources->len; i++) {
    const char *source = call->sources->pdata[i];
    g_autofree char *object =
        call->output ? g_strdup(call->output) : with_suffix(path_name(source), ".o");
    if (!write_deferred(job, object, source, job->units->pdata[i], error)) return NULL;
    if (!call->writes_depends) continue;
    g_autoptr(GString) rule = g_string_new(NULL);
    listing_depends(rule, job->units->pdata[i], job->caller->cwd,
                    call->depend_target ? call->depend_target : object);
    g_autofree char *beside = with_suffix(object, ".d");
    if (!write_output(job, call->depend_file ? call->depend_file : beside, rule->str, error))
      return NULL;
  }
  return answer(FALSE, "");
}

static void adopt_record(Job *job, const json_t *record) {
  g_autoptr(LibrarySpec) part = spec_from_json(json_object_get(record, "spec"));
  while (part->sources->len) {
    const SourceSpec *source = part->sources->pdata[0];
    if (spec_has_source(job->spec, source->path))
      g_ptr_array_remove_index(part->sources, 0);
    else
      g_ptr_array_add(job->spec->sources, g_ptr_array_steal_index(part->sources, 0));
  }
  g_autoptr(Strings) corrected = wire_strings(record, "corrected");
  EACH (const char, flag, corrected) strings_add_once(job->corrected, flag);
  job->tensorflow |= wire_flag(record, "tensorflow");
}

static int by_path(const void *a, const void *b) {
  return strcmp((*(SourceSpec *const *)a)->path, (*(SourceSpec *const *)b)->path);
}

static json_t *build(const Job *job, GError **error) {
  const Caller *caller = job->caller;
  LibrarySpec *spec = job->spec;
  EACH (const char, path, spec->link_files) {
    if (files_exist(path, NULL) && !words_end(".c", path)) continue;
    fault_set(error, FAULT_SOURCE, "Check the script's earlier steps; compile C files with gcc -c.",
              "%s is not an object or a library that exists", path);
    return NULL;
  }
  g_ptr_array_sort(spec->sources, by_path);
  g_autoptr(Strings) paths = strings_new();
  EACH (const SourceSpec, source, spec->sources) strings_add(paths, source->path);
  g_free(spec->name);
  spec->name = naming_library(paths);
  g_autofree char *flags = strings_join(job->corrected, " ");
  if (*flags)
    services_note(caller->services, "%s: building for this TensorFlow and GPU, without %s",
                  spec->name, flags);
  g_autoptr(GPtrArray) specs = g_ptr_array_new();
  g_ptr_array_add(specs, spec);
  g_autoptr(Target) target = target_new(caller);
  g_autoptr(json_t) built = build_libraries(caller, target, specs, error);
  g_autofree char *output =
      path_absolute(caller->cwd, job->call->output ? job->call->output : "a.out");
  if (!built || !build_copy_out(wire_text(json_array_get(built, 0), "path"), output, error))
    return NULL;
  return answer(FALSE, "");
}

// Whether an object that a real compiler made calls into TensorFlow.
static gboolean links_op_object(const LibrarySpec *spec) {
  EACH (const char, path, spec->link_files) {
    g_autoptr(ElfFile) object = words_end(".o", path) ? elf_file_open(path, NULL) : NULL;
    g_autoptr(Strings) symbols = object ? elf_file_undefined(object) : NULL;
    EACH (const char, symbol, symbols)
      if (g_str_has_prefix(symbol, "_ZN10tensorflow")) return TRUE;
  }
  return FALSE;
}

static json_t *serve_link(Job *job, GError **error) {
  const Call *call = job->call;
  g_autoptr(json_t) records = json_array();
  call_spec_add_links(job->spec, call, job->caller->cwd, records, job->corrected);
  size_t i;
  json_t *record;
  json_array_foreach (records, i, record) adopt_record(job, record);
  // One link takes all the sources, so the step between has nothing to do.
  if (call->mode == CALL_DEVICE_LINK && json_array_size(records)) {
    const char *object = call->output ? call->output : "a_dlink.o";
    return write_deferred(job, object, NULL, NULL, error) ? answer(FALSE, "") : NULL;
  }
  if (call->mode == CALL_SHARED && job->spec->sources->len &&
      (job->tensorflow || links_op_object(job->spec)))
    return check_call(call, error) ? build(job, error) : NULL;
  json_array_foreach (records, i, record) {
    if (!replay_record(job->caller, record, error)) return NULL;
  }
  return answer(TRUE, "");
}

// Scripts read the release from this text, so it has nvcc's form.
static json_t *serve_version(const Caller *caller, GError **error) {
  g_autoptr(Target) target = target_new(caller);
  const json_t *nvrtc = target_nvrtc(target, error);
  if (!nvrtc) return NULL;
  int major = (int)wire_number(nvrtc, "major");
  int minor = (int)wire_number(nvrtc, "minor");
  g_autofree char *text = g_strdup_printf(
      "nvcc: opkiln's stand-in, which compiles TensorFlow ops with NVRTC\n"
      "Cuda compilation tools, release %d.%d, V%d.%d.0\n",
      major, minor, major, minor);
  return answer(FALSE, text);
}

static json_t *serve(Job *job, Snapshot *snapshot, GError **error) {
  const Call *call = job->call;
  if (call->mode == CALL_VERSION && !has_real_compiler(job))
    return serve_version(job->caller, error);
  if (call->mode >= CALL_OTHER) return answer(TRUE, "");
  g_autoptr(GError) fault = NULL;
  if (!scan_sources(job, snapshot, &fault)) {
    if (!call->names_tensorflow && has_real_compiler(job)) return answer(TRUE, "");
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
  }
  if (call->mode < CALL_COMPILE) return serve_link(job, error);
  // g++ can preprocess for itself all that does not need TensorFlow's headers.
  if (!may_be_for_op(job) || (call->mode != CALL_COMPILE && !call->nvcc && !job->tensorflow))
    return answer(TRUE, "");
  if (!check_call(call, error)) return NULL;
  return call->mode == CALL_COMPILE ? serve_compile(job, error) : serve_text(job, error);
}

json_t *command_compiler(const Caller *caller, GError **error) {
  g_autoptr(Strings) arguments = read_arguments(caller);
  if (!arguments->len) {
    fault_set(error, FAULT_USAGE, "Give the compiler's name first.", "the call has no arguments");
    return NULL;
  }
  g_autoptr(Call) call = call_parse(arguments);
  g_autoptr(Snapshot) snapshot = snapshot_new(caller->cwd);
  g_autoptr(LibrarySpec) spec = spec_new("");
  g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)skim_free);
  g_autoptr(Strings) corrected = strings_new();
  strings_add_all(corrected, call->stale);
  strings_add_all(corrected, call->unknown);
  Job job = {caller, arguments, call, spec, units, corrected};
  return serve(&job, snapshot, error);
}
