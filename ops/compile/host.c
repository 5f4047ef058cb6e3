#include "ops/compile/host.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

// g++ takes as long to make the header as to compile two files without it; clang as long as one.
#define GCC_FILES_WORTH_A_HEADER 3

typedef struct {
  const GPtrArray *files;  // StagedFile
  const Flavour *flavour;
  guint peers;
} Compile;

static gboolean is_clang(const Workshop *workshop) {
  return g_str_equal(wire_text(workshop->compiler, "family"), "clang");
}

static Tool host_tool(const Workshop *workshop) {
  return is_clang(workshop) ? TOOL_CLANG : TOOL_GCC;
}

static json_t *make_header(Task *task, GError **error) {
  const Workshop *workshop = task->workshop;
  g_autoptr(Strings) search = strings_new();
  g_autoptr(Strings) argv = flags_command(workshop, task->data, FALSE, search);
  g_autofree char *prefix = g_build_filename(workshop->kits[KIT_PREFIX], "opkiln/prefix.h", NULL);
  const char *output = is_clang(workshop) ? "prefix.pch" : "prefix.gch";
  if (is_clang(workshop))
    strings_push(argv, "-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp", NULL);
  strings_push(argv, "-MD", "-MF", "deps.d", "-x", "c++-header", prefix, "-o", output, NULL);
  if (!task_run(task, argv, NULL, error) || !task_note_depfile(task, search, error)) return NULL;
  return task_finish(task, output, error);
}

json_t *host_header(Workshop *workshop, const Strings *flags, gboolean make, GError **error) {
  g_autoptr(json_t) description = flags_describe(workshop, "precompiled header", flags);
  json_object_set(description, "roots", workshop->roots);  // it holds their paths
  wire_put(description, "kit", workshop->kits[KIT_PREFIX]);
  const char *name = strings_has(flags, FLAG_STREAM_EXECUTOR)
                         ? "TensorFlow's headers for GPU helpers"
                     : strings_has(flags, FLAG_EIGEN_GPU) ? "TensorFlow's headers for GPU code"
                                                          : "TensorFlow's headers";
  Task task = {
      workshop,     "header", name, "precompile", host_tool(workshop), make ? make_header : NULL,
      (void *)flags};
  return task_perform(&task, description, error);
}

// Makes the compiler take the prefix from a precompiled header, where there is or should be one.
static gboolean add_prefix(Task *task, const Compile *compile, Strings *argv, GError **error) {
  Workshop *workshop = task->workshop;
  Storage *storage = workshop->caller->storage;
  const Strings *flags = compile->flavour->flags;
  gboolean make = is_clang(workshop) || compile->peers >= GCC_FILES_WORTH_A_HEADER;
  g_autoptr(json_t) header = host_header(workshop, flags, make, error);
  if (!header && make) return FALSE;
  if (!header)
    services_precompile_later(workshop->caller->services, wire_text(workshop->compiler, "family"),
                              flags);
  g_autofree char *path = variant_blob(storage, header, "output");
  if (header &&
      (!path || !inputs_merge(task->inputs, storage, variant_blob_name(header, "inputs"))))
    return task_fail_unsteady(error);
  if (path && is_clang(workshop)) {
    // The header's inputs were checked by content, which clang's own check by time would overrule.
    strings_push(argv, "-include-pch", path, "-Xclang", "-fno-validate-pch", NULL);
    return TRUE;
  }
  g_autofree char *folder = g_build_filename(task->stage, "opkiln", NULL);
  g_autofree char *link = g_build_filename(folder, "prefix.h.gch", NULL);
  if (path && mkdir(folder, 0700) == 0 && symlink(path, link) == 0) strings_add(argv, "-I.");
  strings_push(argv, "-include", "opkiln/prefix.h", NULL);
  return TRUE;
}

static void add_files(Strings *argv) {
  strings_push(argv, "-I", STAGING_ANGLED, "-MD", "-MF", "deps.d", "-c", "host.cc", "-o", "host.o",
               NULL);
}

// g++ lets a function that lacks its `return` run on into whatever follows it, once it optimises.
// Ops that were only ever built without -O have such functions, and work.
static gboolean compile_leniently(Task *task, Strings *argv, GError **error) {
  if (is_clang(task->workshop)) return task_run(task, argv, NULL, error);
  g_autoptr(Strings) watchful = strings_new();
  EACH (const char, word, argv)
    strings_add(watchful, g_str_equal(word, "-w") ? "-Wno-deprecated-declarations" : word);
  g_auto(ProcessResult) outcome = {0};
  if (!task_run(task, watchful, &outcome, error)) return FALSE;
  if (!strstr(outcome.err, "no return statement in function") &&
      !strstr(outcome.err, "control reaches end of non-void"))
    return TRUE;
  strings_add(argv, "-O0");
  if (wire_number(task->workshop->compiler, "major") >= 13)
    strings_add(argv, "-fno-unreachable-traps");
  return task_run(task, argv, NULL, error);
}

static json_t *make_object(Task *task, GError **error) {
  const Compile *compile = task->data;
  g_autoptr(Strings) search = strings_new();
  g_autoptr(Strings) argv = flags_command(task->workshop, compile->flavour->flags, TRUE, search);
  if (compile->flavour->prefix && !add_prefix(task, compile, argv, error)) return NULL;
  add_files(argv);
  if (!task_write_all(task, compile->files, error) || !compile_leniently(task, argv, error) ||
      !task_note_depfile(task, search, error))
    return NULL;
  return task_finish(task, "host.o", error);
}

static json_t *find_object(Workshop *workshop, const char *file, const GPtrArray *files,
                           const Flavour *flavour, guint peers, GError **error) {
  g_autofree char *digest = staging_digest(files);
  g_autoptr(json_t) description =
      flags_describe(workshop, flavour->prefix ? "object with prefix" : "object", flavour->flags);
  wire_put(description, "view", digest);
  wire_put(description, "kit", path_name(workshop->kits[KIT_HOST]));
  Compile compile = {files, flavour, peers};
  Task task = {workshop, "object", file, "host code", host_tool(workshop), make_object, &compile};
  return task_perform(&task, description, error);
}

json_t *host_object(Workshop *workshop, const char *file, const char *view, const Flavour *flavour,
                    guint peers, GError **error) {
  g_autoptr(GPtrArray) files = staging_single("host.cc", view);
  return find_object(workshop, file, files, flavour, peers, error);
}

json_t *host_plain_object(Workshop *workshop, const Part *part, guint peers, GError **error) {
  g_autoptr(GPtrArray) files =
      staging_render(part->staging, STAGE_PLAIN, "host.cc", "#include <opkiln/bridges.h>\n");
  g_auto(Flavour) flavour = flavour_of_part(workshop, part);
  return find_object(workshop, part->skim->file->name, files, &flavour, peers, error);
}

Strings *host_command(const Workshop *workshop, const Flavour *flavour) {
  g_autoptr(Strings) search = strings_new();
  Strings *argv = flags_command(workshop, flavour->flags, TRUE, search);
  if (flavour->prefix) strings_push(argv, "-include", "opkiln/prefix.h", NULL);
  add_files(argv);
  return argv;
}

json_t *host_runtime(Workshop *workshop, GError **error) {
  g_auto(Flavour) flavour = flavour_plain(workshop, FALSE, FALSE);
  flavour.prefix = FALSE;
  strings_add(flavour.flags, "-fvisibility=hidden");
  return host_object(workshop, "opkiln's runtime", "#include <opkiln/runtime.cc>\n", &flavour, 1,
                     error);
}
