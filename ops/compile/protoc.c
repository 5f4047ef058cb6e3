#include "ops/compile/protoc.h"

#include "base/files.h"
#include "base/pattern.h"
#include "build_id.h"
#include "ops/compile/action.h"
#include "ops/compile/protoc_search.h"
#include "ops/tensorflow/protobuf.h"

#define INPUTS "in"
#define OUTPUTS "out"
#define INSTALLED "installed.bin"
#define RESULT "generated.json"
#define MAX_ERRORS 5
// Older releases of protoc made classes that an op could derive from.
#define FINAL "(?m)^(?|(class \\w+) (?:PROTOBUF_FINAL|final)(?= :)|(  ~\\w+\\(\\)) PROTOBUF_FINAL)"
#define WARNING_LINE ": warning: |^\\[libprotobuf WARNING|^W\\d{4} |^WARNING: "

static gboolean write_inputs(const Action *action, const Protos *protos, Strings *argv,
                             GError **error) {
  EACH (const Proto, proto, protos->protos) {
    g_autofree char *path = g_build_filename(action->folder, INPUTS, proto->name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);  // a failure shows in the write
    if (!files_write(path, proto->file->bytes, proto->file->size, error)) return FALSE;
    strings_printf(argv, INPUTS "/%s", proto->name);
  }
  g_autofree char *outputs = g_build_filename(action->folder, OUTPUTS, NULL);
  g_mkdir_with_parents(outputs, 0700);  // protoc reports a failure
  return TRUE;
}

static gboolean has_text(const Strings *folders, const char *name) {
  EACH (const char, folder, folders)
    if (files_exist(folder, name)) return TRUE;
  return FALSE;
}

// Tells protoc of the imports that TensorFlow has: by their text where that is installed, and else
// by their descriptors.
static gboolean add_installed(const Action *action, const Protos *protos, Strings *argv,
                              GError **error) {
  const TensorFlow *tensorflow = action->toolset->tensorflow;
  g_autofree char *protoc = path_real(argv->pdata[0]);
  g_autoptr(Strings) folders = strings_copy(tensorflow->includes);
  g_autofree char *bin = g_path_get_dirname(protoc);
  g_ptr_array_add(folders, path_absolute(bin, "../include"));
  g_autoptr(Strings) lacking = strings_new();
  EACH (const char, name, protos->installed)
    if (!has_text(folders, name)) strings_add(lacking, name);
  EACH (const char, folder, protos->installed->len ? folders : NULL)
    if (files_exist(folder, NULL)) strings_printf(argv, "--proto_path=%s", folder);
  if (!lacking->len) return TRUE;
  gboolean standard = has_text(folders, PROTOBUF_FOLDER "descriptor.proto");
  g_autoptr(GByteArray) set = protobuf_descriptors(tensorflow, lacking, !standard, error);
  if (!set) return FALSE;
  strings_add(argv, "--descriptor_set_in=" INSTALLED);
  g_autofree char *path = g_build_filename(action->folder, INSTALLED, NULL);
  return files_write(path, set->data, set->len, error);
}

// A line of protoc's, `a/b.proto:7:3: "Box" is not defined.`, with the file as messages name it.
static char *with_users_name(const Protos *protos, const char *line) {
  EACH (const Proto, proto, protos->protos) {
    g_autofree char *start = g_strconcat(INPUTS "/", proto->name, ":", NULL);
    const char *spelled = g_str_has_prefix(line, start) ? start : start + strlen(INPUTS "/");
    if (g_str_has_prefix(line, spelled))
      return g_strconcat(proto->file->name, ":", line + strlen(spelled), NULL);
  }
  return g_strdup(line);
}

static gboolean fail_protoc(const Action *action, const Protos *protos, const ProcessResult *result,
                            GError **error) {
  g_autoptr(Strings) lines = strings_split(result->err, "\r\n");
  g_autoptr(Strings) errors = strings_new();
  EACH (const char, line, lines)
    if (!pattern_found(WARNING_LINE, line)) g_ptr_array_add(errors, with_users_name(protos, line));
  if (!errors->len) strings_printf(errors, "it ended with status %d", result->status);
  strings_abridge(errors, MAX_ERRORS);
  g_autofree char *text = strings_join(errors, "\n  ");
  g_autofree char *release = protobuf_release_name(protobuf_release(action->toolset->tensorflow));
  g_autofree char *fix = g_strdup_printf(
      "The .proto files must be valid for Protocol Buffers %s, which this TensorFlow holds.",
      release);
  return fault_set(error, FAULT_COMPILE, fix, "protoc failed: %s", text);
}

// Adds one of protoc's files, and the one that leads to it from the file beside the .proto.
static gboolean take_output(const Action *action, const Proto *proto, const char *suffix,
                            TextMap *files, GError **error) {
  const Protos *protos = action->data;
  g_autofree char *name = protos_output(proto->name, suffix);
  g_autofree char *path = g_build_filename(action->folder, OUTPUTS, name, NULL);
  g_autofree char *text = files_read(path, NULL, error);
  if (!text) return FALSE;
  g_autofree char *open = pattern_replace(FINAL, text, "\\1");
  map_put(files, name, open);
  g_autofree char *entry = g_strconcat(protos->prefix, name, NULL);
  g_autofree char *line = g_strdup_printf("#include <%s>\n", name);
  map_put(files, entry, line);
  return TRUE;
}

static gboolean run_protoc(const Action *action, GError **error) {
  const Toolset *toolset = action->toolset;
  const Protos *protos = action->data;
  g_autofree char *protoc = protoc_search(toolset, action->file, error);
  if (!protoc) return FALSE;
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, protoc, "--cpp_out=" OUTPUTS, "--proto_path=" INPUTS, NULL);
  if (!add_installed(action, protos, argv, error)) return FALSE;
  if (!write_inputs(action, protos, argv, error)) return FALSE;
  g_auto(ProcessResult) result = {0};
  if (!action_try(action, argv, &result, error)) return FALSE;
  return result.status == 0 || fail_protoc(action, protos, &result, error);
}

static ActionResult *make_files(Action *action, GError **error) {
  const Protos *protos = action->data;
  if (!run_protoc(action, error)) return NULL;
  g_autoptr(TextMap) files = map_new();
  EACH (const Proto, proto, protos->protos) {
    if (!take_output(action, proto, ".pb.h", files, error)) return NULL;
    if (!take_output(action, proto, ".pb.cc", files, error)) return NULL;
  }
  g_autoptr(json_t) json = wire_map(files);
  g_autofree char *text = json_dumps(json, JSON_SORT_KEYS);
  if (!action_write(action, RESULT, text, error)) return NULL;
  return action_finish(action, RESULT, error);
}

gboolean protoc_generate(Toolset *toolset, const Protos *protos, GError **error) {
  const Proto *first = strings_item(protos->protos, 0);
  if (!first) return TRUE;
  // Only one release of protoc is ever run for a TensorFlow, so the key needs no more than this.
  g_autoptr(TextMap) terms =
      terms_new("generated", protos->prefix, "tensorflow", toolset->tensorflow->identity, "opkiln",
                OPKILN_RECIPE_ID, NULL);
  Action action = {.toolset = toolset,
                   .kind = "header",
                   .file = first->file->name,
                   .title = "protoc",
                   .make = make_files,
                   .data = protos,
                   .fails_alone = TRUE};  // another caller may have another PATH
  g_autoptr(ActionResult) result = action_perform(&action, terms, error);
  g_autofree char *path = result ? action_output(toolset, result, error) : NULL;
  if (!path) return FALSE;
  g_autoptr(json_t) files = json_load_file(path, 0, NULL);
  if (!files) return fallback_restart(error);
  toolset->generated_headers = storage_folder(toolset->caller->storage, files, error);
  return toolset->generated_headers != NULL;
}
