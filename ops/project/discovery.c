#include "ops/project/discovery.h"

#include "base/files.h"
#include "ops/compile/toolset.h"
#include "ops/project/scripts.h"
#include "ops/project/stated.h"
#include "ops/source/model_folder.h"
#include "ops/tensorflow/flags.h"
#include "ops/tensorflow/registration.h"

void discovery_clear(Discovery *discovery) {
  g_clear_pointer(&discovery->groups, g_ptr_array_unref);
  g_clear_pointer(&discovery->members, g_ptr_array_unref);
  g_clear_pointer(&discovery->build_files, targets_free);
  g_clear_pointer(&discovery->tree, tree_free);
}

static Tree *walk(const char *root, gboolean descends, const char *model) {
  Tree *tree = tree_walk(root, descends);
  Strings *lists[] = {tree->sources, tree->headers, tree->templates,
                      tree->protos,  tree->scripts, tree->configs};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) model_folder_filter(model, lists[i]);
  return tree;
}

// Reads the tree's build files, and those in the folders above it up to the project's root.
static BuildFiles *read_build_files(const Discovery *discovery, const char *root) {
  const Tree *tree = discovery->tree;
  g_autoptr(Strings) found = strings_new();
  for (g_autofree char *at = g_strdup(tree->root); !path_within(at, root);) {
    g_autofree char *below = at;
    at = g_path_get_dirname(below);
    g_autoptr(Tree) above = walk(at, FALSE, discovery->model);
    strings_add_all(above->scripts, found);
    g_ptr_array_set_size(found, 0);
    strings_add_all(found, above->scripts);
  }
  strings_add_all(found, tree->scripts);
  g_autoptr(Strings) scripts = strings_new();
  EACH (const char, path, found)
    if (targets_is_script(path_name(path))) strings_add(scripts, path);
  return targets_read(scripts, root, discovery->gpu, discovery->model);
}

static gboolean reaches_into(const GPtrArray *sources, const char *folder) {
  EACH (const SourceSpec, source, sources)
    if (path_within(folder, source->path)) return TRUE;
  return FALSE;
}

static void add_sources(Tree *tree, const GPtrArray *sources) {
  EACH (const SourceSpec, source, sources)
    if (words_end(SOURCE_SUFFIXES, source->path) && files_exist(source->path, NULL))
      strings_add_once(tree->sources, source->path);
}

// A library's files may lie outside the folder, or in one that the walk passes over.
static void add_stated_sources(Tree *tree, const BuildFiles *files) {
  EACH (const Target, target, files->targets) {
    if (!reaches_into(target->spec->sources, tree->root) &&
        !reaches_into(target->linked, tree->root))
      continue;
    add_sources(tree, target->spec->sources);
    add_sources(tree, target->linked);
  }
}

static void find_groups(Discovery *discovery, const SurveyOptions *options, const char *folder) {
  g_clear_pointer(&discovery->groups, g_ptr_array_unref);
  g_clear_pointer(&discovery->members, g_ptr_array_unref);
  discovery->members = survey_tree(discovery->tree, options);
  discovery->groups = stated_groups(discovery->build_files, discovery->members, folder);
  grouping_run(discovery->groups, discovery->members, folder);
  stated_mark_unlisted(discovery->groups, discovery->build_files, discovery->tree->scripts);
}

static gboolean is_incomplete(const Discovery *discovery) {
  EACH (const Group, group, discovery->groups)
    if (group->incomplete) return TRUE;
  return FALSE;
}

// An op's folder often leans on the rest of its project, for headers or for a lib/ of kernels.
static void widen(Discovery *discovery, const char *root) {
  g_autoptr(Tree) narrow = discovery->tree;
  Tree *tree = discovery->tree = walk(root, TRUE, discovery->model);
  EACH (const char, path, narrow->sources) strings_add_once(tree->sources, path);
  EACH (const char, path, narrow->templates) strings_add_once(tree->templates, path);
  EACH (const char, path, narrow->protos) strings_add_once(tree->protos, path);
  EACH (const char, path, narrow->headers)
    if (files_exist(path, NULL)) strings_add_once(tree->headers, path);
  g_ptr_array_set_size(tree->configs, 0);
  strings_add_all(tree->configs, narrow->configs);
}

// Where nothing marks the project's root, an #include "../lib/x.h" shows that lib/ is a part of it.
// Returns whether the tree gained a source.
static gboolean add_folders_of_headers(Discovery *discovery, const SurveyOptions *options,
                                       const char *root, const char *home) {
  g_autoptr(Strings) folders = strings_new();
  EACH (const Member, member, discovery->members) {
    EACH (const char, header, member->left_out || member->stated ? NULL : member->headers) {
      g_autofree char *folder = g_path_get_dirname(header);
      if (!path_within(root, header) && !path_within_any(options->includes, header) &&
          !tree_is_shared(folder, home))
        strings_add_once(folders, folder);
    }
  }
  Strings *sources = discovery->tree->sources;
  guint before = sources->len;
  EACH (const char, folder, folders) {
    g_autoptr(Tree) tree = walk(folder, FALSE, discovery->model);
    EACH (const char, path, tree->sources) strings_add_once(sources, path);
  }
  return sources->len > before;
}

Discovery discovery_run(const Caller *caller, Environment *environment, const char *folder,
                        gboolean shallow, const Strings *wanted) {
  const char *home = caller_variable(caller, "HOME");
  const TensorFlow *tensorflow = environment_tensorflow(environment, NULL);
  g_autofree char *root = tree_project_root(folder, home);
  const char *model = caller->options->model;
  Discovery discovery = {
      .model = model,
      .tree = walk(folder, !shallow || !tree_is_shared(folder, home), model),
      .gpu = tensorflow ? toolset_wants_gpu(caller, tensorflow) : !caller->options->cpu};
  discovery.build_files = read_build_files(&discovery, root);
  add_stated_sources(discovery.tree, discovery.build_files);

  g_autoptr(Strings) includes = strings_new();
  EACH (const char, path, caller->options->include_dirs)
    g_ptr_array_add(includes, path_absolute(caller->cwd, path));
  g_autoptr(Strings) defines = strings_new();
  if (tensorflow) tensorflow_add_version_macros(tensorflow, defines);
  registration_add_type_lists(defines);
  strings_add_all(defines, caller->options->defines);
  SurveyOptions options = {.build_files = discovery.build_files,
                           .includes = includes,
                           .defines = defines,
                           .wanted = wanted};
  if (!wanted) find_groups(&discovery, &options, folder);
  gboolean wider = !g_str_equal(root, folder) && (wanted || is_incomplete(&discovery));
  if (wider) widen(&discovery, root);
  if (wider || wanted) find_groups(&discovery, &options, folder);
  while (add_folders_of_headers(&discovery, &options, root, home))
    find_groups(&discovery, &options, folder);
  discovery.whole = g_str_equal(discovery.tree->root, root);
  scripts_name_groups(discovery.tree->scripts, discovery.groups);
  return discovery;
}
