#include "ops/compile/host.h"

#include "base/files.h"
#include "ops/compile/assembler.h"
#include "ops/compile/fallback.h"
#include "ops/compile/line_tables.h"
#include "ops/compile/precompiled.h"
#include "ops/compile/preprocess.h"
#include "ops/tensorflow/gpu_prefix.h"

typedef struct {
  const GPtrArray *files;  // StagedFile
  const HostFlags *flags;
  gboolean plain_cxx;           // the user's C++ file, and no view
  const TextMap *paths;         // see Action
  const Strings *data_folders;  // see Action
  const GArray *lines;          // see Action
  gboolean warns;               // the result is the compiler's messages, and not the object
  gboolean clashed;             // the file has failed to compile over a shared prefix
  gboolean looks;               // only look in the cache; a miss is NULL with no error
} HostCompile;

static void add_files(Strings *argv) {
  strings_push(argv, "-I", STAGING_ANGLED, "-MD", "-MF", "deps.d", "-c", "host.cc", "-o", "host.o",
               NULL);
}

// g++ lets a function that lacks its `return` run on into whatever follows it, once it optimises.
// Ops that were only ever built without -O have such functions, and work.
static gboolean compile_leniently(Action *action, Strings *argv, ProcessResult *last,
                                  GError **error) {
  const HostCompile *compile = action->data;
  if (toolset_is_clang(action->toolset) || compile->warns)
    return action_run(action, argv, last, error);
  g_autoptr(Strings) watchful = strings_new();
  EACH (const char, word, argv)
    strings_add(watchful, g_str_equal(word, "-w") ? "-Wno-deprecated-declarations" : word);
  g_auto(ProcessResult) result = {0};
  if (!action_run(action, watchful, &result, error)) return FALSE;
  if (!strstr(result.err, "no return statement in function") &&
      !strstr(result.err, "control reaches end of non-void"))
    return TRUE;
  strings_add(argv, "-O0");
  if (action->toolset->compiler->major >= 13) strings_add(argv, "-fno-unreachable-traps");
  return action_run(action, argv, last, error);
}

// Older standard libraries included more of their headers by the way, and sources rely on that.
static gboolean compile_with_lacking_headers(Action *action, Strings *argv, ProcessResult *last,
                                             GError **error) {
  const HostCompile *compile = action->data;
  for (;;) {
    g_autoptr(GError) failure = NULL;
    process_result_clear(last);
    if (compile_leniently(action, argv, last, &failure)) return TRUE;
    const Diagnosis *diagnosis = fallback_diagnosis(failure);
    const char *header = diagnosis && compile->plain_cxx ? diagnosis->standard_header : NULL;
    if (!header) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
    services_note(action->toolset->caller->services, "%s lacks #include <%s>; trying with it",
                  action->file, header);
    strings_push(argv, "-include", header, NULL);
  }
}

// TensorFlow's library has no debug information, so its classes must be described in the object.
static Strings *object_command(const Toolset *toolset, const HostFlags *flags, Strings *search) {
  g_autoptr(Strings) all = host_flags_with_debug_info(flags);
  Strings *argv = host_flags_command(toolset, all, TRUE, search);
  if (flags->debug_info == DEBUG_INFO_FULL)
    strings_add(argv,
                toolset_is_clang(toolset) ? "-fstandalone-debug" : "-femit-class-debug-always");
  return argv;
}

// clang++ is quicker with its own assembler, so it uses that unless there may be files to list.
static gboolean compile_and_note(Action *action, Strings *argv, const Strings *search,
                                 ProcessResult *result, GError **error) {
  const HostCompile *compile = action->data;
  gboolean clang = toolset_is_clang(action->toolset);
  gboolean assembles = !clang || !compile->warns;
  gboolean lists = assembles && (!clang || action->embeds || assembler_may_read(compile->files));
  if (lists && !assembler_add_flags(action, clang, argv, error)) return FALSE;
  if (!compile_with_lacking_headers(action, argv, result, error)) return FALSE;
  if (!action_note_depfile(action, search, error)) return FALSE;
  if (lists) return assembler_note_inputs(action, error);
  if (assembles && action->embeds) return compile_and_note(action, argv, search, result, error);
  return TRUE;
}

static ActionResult *make_object(Action *action, GError **error) {
  const HostCompile *compile = action->data;
  g_autoptr(Strings) search = strings_new();
  g_autoptr(Strings) argv = object_command(action->toolset, compile->flags, search);
  if (compile->flags->prefix && !precompiled_add(action, compile->flags, argv, error)) return NULL;
  add_files(argv);
  if (!action_write_all(action, compile->files, error)) return NULL;
  if (compile->warns) host_flags_enable_warnings(argv);
  // g++ finds some faults only as it optimises.
  if (compile->warns && toolset_is_clang(action->toolset)) strings_add(argv, "-fsyntax-only");
  g_auto(ProcessResult) result = {0};
  if (!compile_and_note(action, argv, search, &result, error)) return NULL;
  if (compile->warns) return action_finish_log(action, &result, error);
  return action_finish(action, "host.o", error);
}

static ActionResult *find_object(const Toolset *toolset, const char *file,
                                 const HostCompile *compile, GError **error) {
  const HostFlags *flags = compile->flags;
  g_autofree char *digest = staging_digest(compile->files);
  g_autoptr(Strings) all = host_flags_with_debug_info(flags);
  g_autoptr(TextMap) terms =
      host_flags_terms(toolset, flags->prefix ? "object with prefix" : "object", all);
  if (flags->debug_info) terms_put_map(terms, "roots", toolset->roots);  // it holds their paths
  if (compile->warns) map_put(terms, "output", "warnings");
  if (compile->clashed) map_put(terms, "shared prefix", "clashes");
  map_put(terms, "view", digest);
  terms_put_list(terms, "data folders", compile->data_folders);
  map_put(terms, "own headers", path_name(toolset->host_headers));
  Action action = {.toolset = toolset,
                   .kind = "object",
                   .file = file,
                   .title = compile->warns ? "warnings of host code" : "host code",
                   .tool = action_host_tool(toolset),
                   .make = compile->looks ? NULL : make_object,
                   .data = compile,
                   .fails_alone = compile->lines != NULL,  // a failure speaks of its own lines
                   .paths = compile->paths,
                   .lines = compile->lines,
                   .data_folders = compile->data_folders};
  return action_perform(&action, terms, error);
}

ActionResult *host_object(const Toolset *toolset, const char *file, const char *view,
                          const HostFlags *flags, GError **error) {
  g_autoptr(GPtrArray) files = staging_single("host.cc", view);
  HostCompile compile = {.files = files, .flags = flags};
  return find_object(toolset, file, &compile, error);
}

GPtrArray *host_files(const TranslationUnit *unit, const char *view) {
  if (view) return staging_single("host.cc", view);
  const char *top = unit->skim->c ? "" : "#include <opkiln/bridges.h>\n";
  g_autoptr(TextMap) paths = line_tables_paths(unit);
  return staging_render_located(unit->staging, paths, "host.cc", top);
}

// clang++ reports an unused global variable only in the file that it is given. So the source takes
// the place of the #include that ends that file, where the two are in one folder.
static void inline_source(const GPtrArray *files) {
  StagedFile *first = files->pdata[0];
  EACH (const StagedFile, file, files) {
    g_autofree char *line = g_strdup_printf("#include \"%s\"\n", file->path);
    if (strchr(file->path, '/') || !g_str_has_suffix(first->text, line)) continue;
    g_autofree char *head = first->text;
    head[strlen(head) - strlen(line)] = '\0';
    first->text = g_strconcat(head, file->text, NULL);
    return;
  }
}

// `compile` says how; the unit gives the rest.
static ActionResult *compile_with(const Toolset *toolset, const TranslationUnit *unit,
                                  const char *view, HostCompile compile, GError **error) {
  g_autoptr(GPtrArray) files = host_files(unit, view);
  if (compile.warns && !view) inline_source(files);
  if (compile.flags->shares) {
    StagedFile *first = files->pdata[0];
    g_autofree char *rest = first->text;
    first->text = g_strconcat(GPU_PREFIX_EPILOGUE, rest, NULL);
  }
  g_autoptr(TextMap) paths = line_tables_paths(unit);
  compile.files = files;
  compile.plain_cxx = !view && !unit->skim->c;
  compile.paths = paths;
  compile.data_folders = unit->data_folders;
  return find_object(toolset, unit->skim->file->name, &compile, error);
}

static gboolean is_clash(const GError *failure) {
  const Diagnosis *diagnosis = fallback_diagnosis(failure);
  if (!diagnosis || !diagnosis->log) return FALSE;
  g_autofree char *log = files_read(diagnosis->log, NULL, NULL);
  return log && gpu_prefix_is_blamed(log);
}

// With the file's own includes alone. NULL if it does not compile so, as where it relies on a
// header that an older release included for it.
static ActionResult *compile_unprefixed(const Toolset *toolset, const TranslationUnit *unit,
                                        gboolean warns) {
  g_auto(HostFlags) flags = host_flags_of(toolset, unit);
  flags.prefix = FALSE;
  return compile_with(toolset, unit, NULL, (HostCompile){.flags = &flags, .warns = warns}, NULL);
}

// A failure is not cached. So the object that is made after a clash has a key of its own, which
// spares later builds the failure.
static ActionResult *compile_unit(const Toolset *toolset, const TranslationUnit *unit,
                                  const char *view, gboolean warns, GError **error) {
  if (!view && preprocess_notices_prefix(toolset, unit)) {
    ActionResult *unprefixed = compile_unprefixed(toolset, unit, warns);
    if (unprefixed) return unprefixed;
  }
  g_auto(HostFlags) flags = host_flags_sharing(toolset, unit);
  HostCompile first = {.flags = &flags, .warns = warns};
  if (!flags.shares) return compile_with(toolset, unit, view, first, error);
  g_auto(HostFlags) own = host_flags_of(toolset, unit);
  HostCompile second = {.flags = &own, .warns = warns, .clashed = TRUE, .looks = TRUE};
  ActionResult *object = compile_with(toolset, unit, view, second, NULL);
  g_autoptr(GError) failure = NULL;
  if (!object) object = compile_with(toolset, unit, view, first, &failure);
  if (object) return object;
  second.looks = FALSE;
  if (is_clash(failure)) return compile_with(toolset, unit, view, second, error);
  g_propagate_error(error, g_steal_pointer(&failure));
  return NULL;
}

ActionResult *host_view_object(const Toolset *toolset, const TranslationUnit *unit,
                               const char *view, GError **error) {
  return compile_unit(toolset, unit, view, FALSE, error);
}

ActionResult *host_movable_object(const Toolset *toolset, const TranslationUnit *unit,
                                  const char *view, const GArray *lines, GError **error) {
  g_auto(HostFlags) flags = host_flags_of(toolset, unit);
  return compile_with(toolset, unit, view, (HostCompile){.flags = &flags, .lines = lines}, error);
}

ActionResult *host_plain_object(const Toolset *toolset, const TranslationUnit *unit,
                                GError **error) {
  return compile_unit(toolset, unit, NULL, FALSE, error);
}

char *host_warnings(const Toolset *toolset, const TranslationUnit *unit, const char *view,
                    GError **error) {
  g_autoptr(ActionResult) log = compile_unit(toolset, unit, view, TRUE, error);
  return log ? action_text(toolset, log, error) : NULL;
}

Strings *host_command(const Toolset *toolset, const HostFlags *flags) {
  g_autoptr(Strings) search = strings_new();
  Strings *argv = object_command(toolset, flags, search);
  if (flags->prefix) strings_push(argv, "-include", "opkiln/prefix.h", NULL);
  add_files(argv);
  return argv;
}

ActionResult *host_runtime(const Toolset *toolset, GError **error) {
  g_auto(HostFlags) flags = host_flags_usual(toolset, PREFIX_CPU);
  flags.prefix = FALSE;
  strings_add(flags.flags, "-fvisibility=hidden");
  return host_object(toolset, "opkiln's runtime", "#include <opkiln/runtime.cc>\n", &flags, error);
}
