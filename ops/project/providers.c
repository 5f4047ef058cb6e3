#include "ops/project/providers.h"

#include "base/files.h"
#include "ops/project/folder.h"
#include "ops/project/listed_ops.h"
#include "ops/project/tree.h"
#include "ops/source/model_folder.h"

SCHEMA_DEFINE(Provider, FIELD_TEXT(Provider, folder), FIELD_TEXT(Provider, library),
              FIELD_TEXT(Provider, source));
SCHEMA_DEFINE(LackingOp, FIELD_TEXT(LackingOp, name), FIELD_LIST(LackingOp, providers, Provider));

ProviderSearch providers_start(const Strings *ops) {
  ProviderSearch search = {.ops = g_ptr_array_new_with_free_func((GDestroyNotify)lacking_op_free),
                           .searched = strings_new(),
                           .notes = strings_new()};
  EACH (const char, name, ops) {
    LackingOp *op = lacking_op_new();
    op->name = g_strdup(name);
    g_ptr_array_add(search.ops, op);
  }
  return search;
}

void providers_clear(ProviderSearch *search) {
  g_clear_pointer(&search->ops, g_ptr_array_unref);
  g_clear_pointer(&search->searched, g_ptr_array_unref);
  g_clear_pointer(&search->notes, g_ptr_array_unref);
}

// Where to search

// The folder that holds the model, where `place` lies in one; else `place` itself.
static char *leave_models(const char *model, const char *place) {
  g_autofree char *real = path_real(place);
  g_autofree char *around = model_folder_around(model, real);
  return around ? g_path_get_dirname(around) : g_steal_pointer(&real);
}

// A place counts beside its project's root, since the walk from there may pass over it. What lies
// around a model counts only if it is marked as a project: it may be a folder of downloads.
static void add_folders(const Caller *caller, const char *place, Strings *folders) {
  const char *model = caller->options->model;
  gboolean in_model = !model_folder_check(model, place, NULL);
  g_autofree char *start = leave_models(model, place);
  g_autofree char *root = tree_project_root(start, caller_variable(caller, "HOME"));
  gboolean shared = tree_is_shared(root, caller_variable(caller, "HOME"));
  if (in_model && (shared || !tree_is_marked(root))) return;
  strings_add_once(folders, root);
  // An opkiln.ini speaks for all that lies below it, up to the next one.
  if (!in_model && (!files_exist(root, CONFIG_NAME) || files_exist(start, CONFIG_NAME)))
    strings_add_once(folders, start);
}

// Searching

// Whether the search of another folder, which overlaps this one, came across the source.
static gboolean is_known(const LackingOp *op, const char *folder, const char *source) {
  g_autofree char *real = path_real(source);
  EACH (const Provider, provider, op->providers) {
    g_autofree char *other = path_real(provider->source);
    if (!g_str_equal(provider->folder, folder) && g_str_equal(other, real)) return TRUE;
  }
  return FALSE;
}

static void add_providers(const ProjectLibrary *library, const char *folder, const GPtrArray *ops) {
  EACH (const LackingOp, op, ops) {
    const char *source = map_get(library->op_sources, op->name);
    if (!source || is_known(op, folder, source)) continue;
    Provider *provider = provider_new();
    *provider = (Provider){.folder = g_strdup(folder),
                           .library = g_strdup(library->spec->name),
                           .source = g_strdup(source),
                           .passed_over = library->passed_over};
    g_ptr_array_add(op->providers, provider);
  }
}

// A library that the build files pass over counts only where they make none with the op.
static void prefer_built(GPtrArray *providers) {
  gboolean any_built = FALSE;
  EACH (const Provider, provider, providers) any_built |= !provider->passed_over;
  for (guint i = any_built ? providers->len : 0; i-- > 0;)
    if (((Provider *)providers->pdata[i])->passed_over) g_ptr_array_remove_index(providers, i);
}

gboolean providers_find(const Caller *caller, Environment *environment, const Strings *places,
                        ProviderSearch *search, GError **error) {
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  EACH (LackingOp, op, search->ops)
    if (!op->providers->len) g_ptr_array_add(open, op);
  if (!open->len) return TRUE;
  const TensorFlow *tensorflow = environment_tensorflow(environment, error);
  if (!tensorflow) return FALSE;
  g_autoptr(Strings) folders = strings_new();
  EACH (const char, place, places) add_folders(caller, place, folders);
  model_folder_filter(caller->options->model, folders);
  EACH (const char, folder, folders) {
    if (strings_has(search->searched, folder)) continue;
    strings_add(search->searched, folder);
    g_autoptr(Strings) notes = strings_new();
    g_autoptr(GPtrArray) libraries =
        folder_libraries(caller, environment, folder, TRUE, notes, error);
    if (!libraries) return FALSE;
    if (files_exist(folder, CONFIG_NAME))
      strings_printf(notes, "only what %s/" CONFIG_NAME " lists counts there", folder);
    EACH (const char, note, notes) strings_add_once(search->notes, note);
    EACH (ProjectLibrary, library, libraries) {
      if (library->listed) listed_ops_read(tensorflow, library);
      add_providers(library, folder, open);
    }
  }
  EACH (const LackingOp, op, open) prefer_built(op->providers);
  return TRUE;
}

// Reporting

static void describe_models_sources(const char *model, const Strings *ops, Strings *lines) {
  g_autoptr(Tree) tree = tree_walk(model, !tree_is_shared(model, g_get_home_dir()));
  EACH (const char, op, ops) {
    g_autofree char *quoted = g_strdup_printf("\"%s\"", op);
    EACH (const char, path, tree->sources)
      if (files_mention(path, NULL, quoted))
        strings_printf(lines,
                       "%s names %s, but opkiln builds nothing from a model's folder unless it is "
                       "asked to",
                       path, op);
  }
}

static void check_absent(const ProviderSearch *search, const char *model, Findings *findings) {
  g_autoptr(Strings) absent = strings_new();
  EACH (const LackingOp, op, search->ops)
    if (!op->providers->len) strings_add(absent, op->name);
  if (!absent->len) return;
  g_autofree char *names = strings_join(absent, ", ");
  Finding *finding = finding_add(
      findings, "no-op-source",
      "Before you load the model, import the package that has the op, or call opkiln.load on "
      "sources that you trust. Or work in the project that holds them.",
      "the model needs %s, which TensorFlow lacks and no source of the project registers", names);
  EACH (const char, folder, search->searched)
    strings_printf(finding->details, "searched %s", folder);
  if (!search->searched->len)
    strings_add(finding->details, "the working folder is a model's, with no project around it");
  strings_add_all(finding->details, search->notes);
  describe_models_sources(model, absent, finding->details);
}

static void check_ambiguous(const ProviderSearch *search, Findings *findings) {
  EACH (const LackingOp, op, search->ops) {
    if (op->providers->len < 2) continue;
    Finding *finding = finding_add(
        findings, "several-op-sources",
        "Before you load the model, call opkiln.load(FOLDER, only=LIBRARY) on the one that it was "
        "made with. Or list only that one in an " CONFIG_NAME " at the top of the project.",
        "several libraries register an op that the model needs, and they may compute different "
        "things");
    EACH (const Provider, provider, op->providers)
      strings_printf(finding->details, "%s: %s (library %s of %s)", op->name, provider->source,
                     provider->library, provider->folder);
  }
}

void providers_check(const ProviderSearch *search, const char *model, Findings *findings) {
  check_absent(search, model, findings);
  check_ambiguous(search, findings);
}
