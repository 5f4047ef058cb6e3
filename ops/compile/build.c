#include "ops/compile/build.h"

#include "base/bounds.h"
#include "base/files.h"
#include "build_id.h"
#include "ops/memo.h"
#include "ops/tensorflow/framework.h"

#define SYSTEM_INCLUDES \
  "/usr/include /usr/local/include /usr/include/x86_64-linux-gnu /usr/include/aarch64-linux-gnu"
// The link step finds these in the caller's environment by itself.
#define OWN_LIBRARIES                                                                             \
  "tensorflow_* :libtensorflow_* cuda cudart* cublas* cufft curand cudnn cusolver cusparse gomp " \
  "stdc++"
// A script's own opinion of these would break the library.
#define OWN_DEFINES                                                                       \
  "_GLIBCXX_USE_CXX11_ABI* GOOGLE_CUDA* CUDA_API_PER_THREAD_DEFAULT_STREAM* __CUDACC__* " \
  "__STRICT_ANSI__*"
#define MAX_IMPLIED_ANCESTORS 8

static void part_free(void *data) {
  Part *part = data;
  g_clear_pointer(&part->staging, staging_free);
  g_clear_pointer(&part->skim, skim_free);
  g_ptr_array_unref(part->defines);
  g_free(part->arrangement);
  g_free(part);
}

const char *plan_device_compiler(const Plan *plan) {
  const char *name = wire_text(plan->caller->request, "device_compiler");
  return name ? name : "auto";
}

static void add_folders(Strings *folders, const Caller *caller, const char *variable) {
  const char *value = caller_variable(caller, variable);
  g_auto(GStrv) entries = g_strsplit(value ? value : "", ":", -1);
  for (char **entry = entries; *entry; entry++)
    g_ptr_array_add(folders, path_absolute(caller->cwd, *entry));
}

// The folders whose headers are the user's. TensorFlow's and CUDA's come from the target instead.
static Strings *own_includes(const Plan *plan, const SourceSpec *source) {
  g_autoptr(Strings) named = strings_new();
  strings_add_all(named, source->includes);
  add_folders(named, plan->caller, "CPATH");
  add_folders(named, plan->caller, "CPLUS_INCLUDE_PATH");
  Strings *own = strings_new();
  EACH (const char, folder, named) {
    if (!words_have(SYSTEM_INCLUDES, folder) && !files_exist(folder, "cuda_runtime_api.h") &&
        !path_within(wire_text(plan->tensorflow, "folder"), folder))
      strings_add_once(own, folder);
  }
  return own;
}

// Sources name headers from their own folders, and from the top of their repository.
static Strings *implied_includes(const Plan *plan) {
  Strings *folders = strings_new();
  EACH (const SourceSpec, source, plan->spec->sources) {
    g_autofree char *folder = g_path_get_dirname(source->path);
    strings_add_once(folders, folder);
  }
  strings_add_all(folders, plan->spec->implied);
  char *folder = g_strdup(plan->snapshot->root);
  for (int i = 0; i < MAX_IMPLIED_ANCESTORS && strrchr(folder, '/') != folder; i++) {
    strings_add_once(folders, folder);
    if (files_exist(folder, ".git") || files_exist(folder, "opkiln.ini")) break;
    *strrchr(folder, '/') = '\0';
  }
  g_free(folder);
  return folders;
}

static Strings *part_defines(const Plan *plan, const SourceSpec *source) {
  Strings *defines = strings_new();
  g_autoptr(Strings) version = strings_split(wire_text(plan->tensorflow, "version"), ".");
  static const char *const kNames[] = {"MAJOR", "MINOR", "PATCH"};
  for (guint i = 0; i < MIN(version->len, G_N_ELEMENTS(kNames)); i++)
    strings_printf(defines, "TF_%s_VERSION=%d", kNames[i],
                   (int)g_ascii_strtoll(version->pdata[i], NULL, 10));
  EACH (const char, define, source->defines)
    if (!words_have(OWN_DEFINES, define)) strings_add(defines, define);
  return defines;
}

static gboolean check_defines(const Strings *defines, GError **error) {
  EACH (const char, define, defines) {
    size_t name = strspn(define, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    if (name && !g_ascii_isdigit(*define) && strchr("=(", define[name]) &&
        !strpbrk(define, "\r\n") && !g_str_has_suffix(define, "\\"))
      continue;
    g_autofree char *shown = g_strescape(define, NULL);
    return fault_set(error, FAULT_USAGE, "Write it as -D NAME or -D NAME=value, on one line.",
                     "\"%s\" is not a macro definition", shown);
  }
  return TRUE;
}

// Which file each #include leads to: the same files could be reached in another arrangement.
static char *arrangement_digest(const Plan *plan, const Part *part) {
  g_autoptr(GString) top = g_string_new(part->skim->cuda ? "cuda" : "c++");
  g_autoptr(Strings) folders =
      staging_has_questions(part->staging) ? own_includes(plan, part->source) : NULL;
  EACH (const char, folder, folders) {
    g_autofree char *relative = path_relative(plan->snapshot->root, folder);
    g_string_append_printf(top, "\n%s", relative);
  }
  g_autoptr(GPtrArray) files = staging_render(part->staging, STAGE_PLAIN, "", top->str);
  return staging_digest(files);
}

static gboolean scan_parts(Plan *plan, GError **error) {
  g_autoptr(Strings) implied = implied_includes(plan);
  g_autoptr(Strings) features = wire_strings(plan->tensorflow, "features");
  EACH (const SourceSpec, source, plan->spec->sources) {
    Part *part = g_new0(Part, 1);
    g_ptr_array_add(plan->parts, part);
    part->source = source;
    part->defines = part_defines(plan, source);
    if (!check_defines(part->defines, error)) return FALSE;
    g_autoptr(Strings) includes = own_includes(plan, source);
    SkimOptions options = {.includes = includes,
                           .implied = implied,
                           .defines = part->defines,
                           .framework = tensorflow_framework(wire_text(plan->tensorflow, "include"),
                                                             features, plan->gpu),
                           .cuda = source->cuda,
                           .forced = source->forced};
    if (!(part->skim = skim_scan(plan->snapshot, source->path, &options, error))) return FALSE;
    part->staging = staging_new(plan->snapshot, part->skim, &options, error);
    if (!part->staging) return FALSE;
    part->arrangement = arrangement_digest(plan, part);
    // A CPU build takes a CUDA file only for the ops and CPU kernels that it registers.
    if (!plan->gpu && part->skim->cuda &&
        skim_find(part->skim, "REGISTER_OP DEVICE_CPU") == TOKEN_NONE)
      g_ptr_array_set_size(plan->parts, (int)plan->parts->len - 1);
  }
  return plan->parts->len ||
         fault_set(error, FAULT_SOURCE,
                   "Add the file that registers the op, or build with a GPU build of TensorFlow "
                   "and without --cpu.",
                   "%s has GPU code only, and this build is for the CPU", plan->spec->name);
}

static void resolve_libraries(Plan *plan) {
  g_autoptr(Strings) folders = strings_new();
  strings_add_all(folders, plan->spec->library_dirs);
  add_folders(folders, plan->caller, "LIBRARY_PATH");
  strings_add_all(plan->link_files, plan->spec->link_files);
  EACH (const char, library, plan->spec->libraries) {
    if (words_have(OWN_LIBRARIES, library)) continue;
    g_autoptr(Strings) paths = strings_new();
    EACH (const char, folder, folders) {
      if (*library == ':') strings_printf(paths, "%s/%s", folder, library + 1);
      strings_printf(paths, "%s/lib%s.so", folder, library);
      strings_printf(paths, "%s/lib%s.a", folder, library);
    }
    const char *found = NULL;
    EACH (const char, path, paths)
      if (!found && snapshot_has(plan->snapshot, path)) found = path;
    strings_add(found ? plan->link_files : plan->libraries, found ? found : library);
  }
}

static void put_list(json_t *ingredients, const char *what, const char *file, const Strings *list) {
  g_autofree char *key = g_strdup_printf("%s of %s", what, file);
  g_autofree char *value = strings_quote(list);
  if (*value) wire_put(ingredients, key, value);
}

static json_t *list_ingredients(const Plan *plan) {
  json_t *ingredients = wire_object(
      "opkiln", OPKILN_RECIPE_ID, "TensorFlow", wire_text(plan->tensorflow, "identity"), "--cpu",
      plan->gpu ? "no" : "yes", "--device-compiler", plan_device_compiler(plan), NULL);
  wire_put(ingredients, "checked split", "yes");  // lookup.c knows an unsafe release by its lack
  for (guint i = 0; i < plan->keyed_files; i++) {
    const SourceFile *file = plan->snapshot->files->pdata[i];
    g_autofree char *key = g_strconcat("file ", file->name, NULL);
    g_autofree char *digest = storage_digest(file->bytes, file->size);
    wire_put(ingredients, key, digest);
  }
  EACH (const Part, part, plan->parts) {
    const char *name = part->skim->file->name;
    g_autofree char *key = g_strconcat("includes of ", name, NULL);
    wire_put(ingredients, key, part->arrangement);
    g_autoptr(Strings) forced = strings_new();
    EACH (const char, header, part->source->forced)
      g_ptr_array_add(
          forced, *header == '/' ? path_relative(plan->snapshot->root, header) : g_strdup(header));
    put_list(ingredients, "forced headers", name, forced);
    put_list(ingredients, "defines", name, part->source->defines);
    put_list(ingredients, "host flags", name, part->source->host_flags);
    put_list(ingredients, "device flags", name, part->source->device_flags);
  }
  g_autoptr(Strings) order = strings_new();
  strings_add_all(order, plan->libraries);
  EACH (const char, path, plan->link_files) {
    // A shared library is found again by its folder, so that is part of the result.
    gboolean shared = !words_end(".a .o", path);
    g_autofree char *name = shared ? g_strdup(path) : path_relative(plan->snapshot->root, path);
    g_autofree char *key = g_strconcat("library ", name, NULL);
    g_autofree char *digest = storage_file_digest(plan->caller->storage, path);
    wire_put(ingredients, key, digest ? digest : "absent");
    strings_add(order, name);
  }
  put_list(ingredients, "libraries", "the link", order);
  return ingredients;
}

static json_t *summarise(const Plan *plan) {
  g_autoptr(Strings) ops = strings_new();
  g_autoptr(Strings) bridges = strings_new();
  g_autoptr(Strings) names = strings_new();
  gboolean device = FALSE;
  gboolean on_cpu = FALSE;
  gboolean on_gpu = FALSE;
  EACH (const SourceSpec, source, plan->spec->sources)
    g_ptr_array_add(names, path_relative(plan->snapshot->root, source->path));
  EACH (const Part, part, plan->parts) {
    g_autoptr(Strings) own = skim_string_arguments(part->skim, "REGISTER_OP", TRUE);
    strings_add_all(ops, own);
    EACH (const char, bridge, part->skim->bridges) strings_add_once(bridges, bridge);
    device |= plan->gpu && part->skim->cuda;
    on_cpu |= skim_find(part->skim, "DEVICE_CPU DEVICE_DEFAULT") != TOKEN_NONE;
    on_gpu |= skim_find(part->skim, "DEVICE_GPU") != TOKEN_NONE;
  }
  json_t *ingredients = list_ingredients(plan);
  g_autofree char *recipe = memo_key(ingredients);
  g_autoptr(json_t) lineage = json_pack("{so}", "history", wire_list(names));
  g_autofree char *history = memo_key(lineage);
  return json_pack("{ss ss so so so sb sb}", "recipe", recipe, "history", history, "ingredients",
                   ingredients, "ops", wire_list(ops), "bridges", wire_list(bridges), "device",
                   device, "gpu_only", on_gpu && !on_cpu);
}

gboolean plan_scan(Plan *plan, GError **error) {
  if (plan->snapshot) return TRUE;
  g_autofree char *root = spec_root(plan->spec);
  plan->snapshot = snapshot_new(root);
  const char *path;
  json_t *text;
  json_object_foreach (plan->spec->generated, path, text) {
    if (json_is_string(text)) snapshot_generate(plan->snapshot, path, json_string_value(text));
  }
  if (!scan_parts(plan, error)) return FALSE;
  plan->keyed_files = plan->snapshot->files->len;
  resolve_libraries(plan);
  json_decref(plan->summary);
  plan->summary = summarise(plan);
  return TRUE;
}

gboolean plan_is_current(const Plan *plan) {
  g_autoptr(json_t) now = plan->link_files->len ? list_ingredients(plan) : NULL;
  return snapshot_is_current(plan->snapshot) &&
         (!now || json_equal(now, json_object_get(plan->summary, "ingredients")));
}

json_t *plan_found_headers(const Plan *plan) {
  gboolean asked = FALSE;
  EACH (const Part, part, plan->parts) asked |= staging_has_questions(part->staging);
  json_t *found = json_object();
  GHashTableIter lookups;
  void *path;
  void *value;
  g_hash_table_iter_init(&lookups, plan->snapshot->lookups);
  while (asked && g_hash_table_iter_next(&lookups, &path, &value)) {
    const SourceFile *file = value;
    if ((file && !file->real) || path_within(wire_text(plan->tensorflow, "include"), path))
      continue;
    g_autofree char *name = path_relative(plan->snapshot->root, path);
    g_autofree char *digest = file ? storage_digest(file->bytes, file->size) : NULL;
    wire_put(found, name, digest);
  }
  return found;
}

void plan_check_headers(const Plan *plan, const json_t *found, Strings *changed) {
  g_autofree char *root = json_object_size(found) ? spec_root(plan->spec) : NULL;
  const char *name;
  json_t *then;
  json_object_foreach ((json_t *)found, name, then) {
    g_autofree char *path = path_absolute(root, name);
    g_autofree char *now = storage_file_digest(plan->caller->storage, path);
    if (g_strcmp0(now, json_string_value(then)) != 0)
      strings_printf(changed, "file %s changed", name);
  }
}

static json_t *scan_for_summary(Memo *memo, GError **error) {
  Plan *plan = memo->data;
  if (!plan_scan(plan, error)) return NULL;
  GHashTableIter lookups;
  void *path;
  g_hash_table_iter_init(&lookups, plan->snapshot->lookups);
  while (g_hash_table_iter_next(&lookups, &path, NULL)) memo_witness(memo, path, NULL);
  EACH (const char, file, plan->link_files) memo_witness(memo, file, NULL);
  memo->forget |= !plan_is_current(plan);  // the witnesses were taken after the reading
  return json_incref(plan->summary);
}

Plan *plan_new(const Caller *caller, Target *target, const LibrarySpec *spec, GError **error) {
  if (!spec->sources->len || spec->sources->len > LIMIT_LIBRARY_FILES) {
    fault_set(error, FAULT_LIMIT, "Split it into several libraries.",
              "%s has %u sources; a library takes 1 to %d", spec->name, spec->sources->len,
              LIMIT_LIBRARY_FILES);
    return NULL;
  }
  const json_t *tensorflow = target_tensorflow(target, error);
  if (!tensorflow) return NULL;
  g_autoptr(Plan) plan = g_new(Plan, 1);
  *plan = (Plan){.caller = caller,
                 .target = target,
                 .spec = spec,
                 .tensorflow = tensorflow,
                 .gpu = wire_number(tensorflow, "cuda_major") && !wire_flag(caller->request, "cpu"),
                 .parts = g_ptr_array_new_with_free_func(part_free),
                 .link_files = strings_new(),
                 .libraries = strings_new()};
  g_autoptr(json_t) question = spec_to_json(spec);
  wire_put(question, "tensorflow", wire_text(tensorflow, "identity"));
  wire_put(question, "headers", wire_text(tensorflow, "include"));
  wire_put(question, "mode", plan->gpu ? plan_device_compiler(plan) : "cpu");
  size_t members = json_object_size(question);
  memo_add_variables(question, caller, "CPATH CPLUS_INCLUDE_PATH LIBRARY_PATH");
  if (json_object_size(question) > members) wire_put(question, "cwd", caller->cwd);
  json_t *summary = memo_ask(caller, "sources", question, scan_for_summary, plan, error);
  json_decref(plan->summary);
  plan->summary = summary;
  return summary ? g_steal_pointer(&plan) : NULL;
}

void plan_free(Plan *plan) {
  g_ptr_array_unref(plan->parts);
  g_clear_pointer(&plan->snapshot, snapshot_free);
  g_ptr_array_unref(plan->link_files);
  g_ptr_array_unref(plan->libraries);
  json_decref(plan->summary);
  g_free(plan);
}
