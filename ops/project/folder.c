#include "ops/project/folder.h"

#include "base/bounds.h"
#include "base/files.h"
#include "ops/project/config.h"
#include "ops/project/naming.h"
#include "ops/project/scripts.h"
#include "ops/project/template.h"

#define MAX_LISTED 8

typedef struct {
  Tree *tree;
  GPtrArray *members;
  GPtrArray *groups;
} Discovery;

static void discovery_clear(Discovery *discovery) {
  g_clear_pointer(&discovery->groups, g_ptr_array_unref);
  g_clear_pointer(&discovery->members, g_ptr_array_unref);
  g_clear_pointer(&discovery->tree, tree_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Discovery, discovery_clear)

// Takes over `tree`.
static Discovery find_groups(const Caller *caller, Tree *tree, const char *folder) {
  const Strings *given = caller->options->include_dirs;
  const Strings *defines = caller->options->defines;
  g_autoptr(Strings) includes = strings_new();
  EACH (const char, path, given) g_ptr_array_add(includes, path_absolute(caller->cwd, path));
  GPtrArray *members = survey_tree(tree, includes, defines);
  return (Discovery){.tree = tree, .members = members, .groups = grouping_run(members, folder)};
}

// An op's folder often leans on the rest of its project, for headers or for a lib/ of kernels.
static void widen(const Caller *caller, Discovery *discovery, const char *folder) {
  gboolean incomplete = FALSE;
  EACH (const Group, group, discovery->groups) incomplete |= group->incomplete;
  const char *home = caller_variable(caller, "HOME");
  g_autofree char *root = incomplete ? tree_project_root(folder, home) : g_strdup(folder);
  if (g_str_equal(root, folder)) return;
  Tree *tree = tree_walk(root, TRUE, home);
  EACH (const char, path, discovery->tree->sources) strings_add_once(tree->sources, path);
  EACH (const char, path, discovery->tree->templates) strings_add_once(tree->templates, path);
  EACH (const char, path, discovery->tree->headers)
    if (files_exist(path, NULL)) strings_add_once(tree->headers, path);
  g_ptr_array_set_size(tree->configs, 0);
  strings_add_all(tree->configs, discovery->tree->configs);
  discovery_clear(discovery);
  *discovery = find_groups(caller, tree, folder);
}

static char *list_paths(const char *folder, const Strings *paths) {
  g_autoptr(Strings) names = strings_new();
  for (guint i = 0; i < paths->len; i++) {
    if (i == MAX_LISTED && paths->len > MAX_LISTED + 1) {
      strings_printf(names, "and %u more", paths->len - i);
      break;
    }
    g_ptr_array_add(names, path_relative(folder, paths->pdata[i]));
  }
  return strings_join(names, ", ");
}

static void generate_header(ProjectLibrary *library, const char *template, const char *folder) {
  g_autofree char *text = files_read(template, NULL, NULL);
  g_autofree char *header = template_header(template);
  g_autoptr(Strings) automatic = strings_new();
  g_autoptr(Strings) unset = strings_new();
  g_autofree char *rendered = template_render(text ? text : "", NULL, automatic, unset);
  map_put(library->spec->generated, header, rendered);
  g_autofree char *name = path_relative(folder, template);
  g_autofree char *on = strings_join(automatic, ", ");
  g_autofree char *off = strings_join(unset, ", ");
  strings_printf(library->spec->notes, "generated %s from %s%s%s%s%s", path_name(header), name,
                 *on ? "; on where TensorFlow has CUDA: " : "", on,
                 *off ? "; left unset (opkiln.ini can set them): " : "", off);
}

static void add_member(ProjectLibrary *library, const Member *member) {
  LibrarySpec *spec = library->spec;
  strings_add_all(spec_add_source(spec, member->path)->includes, member->includes);
  EACH (const char, path, member->implied)
    if (!strings_has(member->includes, path)) strings_add_once(spec->implied, path);
  EACH (const char, name, member->libraries) strings_add_once(spec->libraries, name);
  EACH (const char, path, member->headers) strings_add_once(library->inputs, path);
  EACH (const char, path, member->templates) strings_add_once(library->templates, path);
  if (survey_registers(member)) strings_add_once(library->aliases, member->core);
  EACH (const char, op, member->outline->ops) {
    strings_add(library->ops, op);
    g_ptr_array_add(library->aliases, naming_core(op));
  }
}

static int by_path(const void *a, const void *b) {
  return strcmp((*(Member *const *)a)->path, (*(Member *const *)b)->path);
}

static ProjectLibrary *library_of_group(const Group *group, const char *folder) {
  g_ptr_array_sort(group->members, by_path);
  g_autoptr(Strings) paths = strings_new();
  g_autoptr(Strings) with_ops = strings_new();
  EACH (const Member, member, group->members) {
    strings_add(paths, member->path);
    if (member->outline->has_ops) strings_add(with_ops, member->path);
  }
  g_autofree char *name =
      group->name ? g_strdup(group->name) : naming_library(with_ops->len ? with_ops : paths);
  ProjectLibrary *library = library_new(name);
  LibrarySpec *spec = library->spec;
  library->claimed = group->claimed;
  EACH (const Member, member, group->members) add_member(library, member);
  g_autofree char *sources = list_paths(folder, paths);
  g_autofree char *libraries = strings_join(spec->libraries, ", ");
  strings_printf(spec->notes, "chose %s%s%s", sources, *libraries ? "; linking " : "", libraries);
  g_autoptr(Strings) switches = strings_new();
  EACH (const Member, member, group->members)
    EACH (const char, macro, member->switches) strings_add_once(switches, macro);
  EACH (const char, macro, switches)
    strings_printf(
        spec->notes,
        "%s is not defined; for the code under it, pass -D %s or list it in " CONFIG_NAME, macro,
        macro);
  EACH (const char, template, library->templates) generate_header(library, template, folder);
  return library;
}

static const char *why_left_out(const Discovery *discovery, const Member *member) {
  EACH (const Group, group, discovery->groups)
    if (g_ptr_array_find(group->members, member, NULL)) return NULL;
  if (member->left_out) return member->left_out;
  if (!survey_registers(member)) return "not needed by any op";
  EACH (const Member, other, discovery->members) {
    EACH (const char, op, other->left_out ? NULL : other->outline->ops)
      if (strings_has(member->outline->kernels, op))
        return "another version of an op's kernels, which " CONFIG_NAME " can choose";
  }
  return "kernels for ops that are not here";
}

static void list_left_out(const Discovery *discovery, const char *folder, Strings *lines) {
  g_autoptr(Strings) reasons = strings_new();
  g_autoptr(TextMap) reason_of = map_new();  // by path
  EACH (const Member, member, discovery->members) {
    const char *reason = path_within(folder, member->path) ? why_left_out(discovery, member) : NULL;
    if (reason) strings_add_once(reasons, reason);
    map_put(reason_of, member->path, reason);
  }
  EACH (const char, reason, reasons) {
    g_autoptr(Strings) paths = strings_new();
    EACH (const Member, member, discovery->members)
      if (g_strcmp0(map_get(reason_of, member->path), reason) == 0)
        strings_add(paths, member->path);
    g_autofree char *names = list_paths(folder, paths);
    strings_printf(lines, "left out (%s): %s", reason, names);
  }
}

// Copies of an op in several folders get their folders' names, or else a number. Each
// note then gets its library's name.
static void settle_names(GPtrArray *libraries) {
  g_autoptr(Strings) taken = strings_new();
  EACH (ProjectLibrary, library, libraries) {
    LibrarySpec *spec = library->spec;
    g_autofree char *root = spec_root(spec);
    g_autofree char *name = g_strdup(spec->name);
    for (int n = 1; strings_has(taken, spec->name); n++) {
      g_free(spec->name);
      spec->name = n == 1 ? g_strdup_printf("%s_%s", path_name(root), name)
                          : g_strdup_printf("%s_%d", name, n);
    }
    g_ptr_array_add(library->aliases, naming_core(name));
    strings_add(taken, spec->name);
    for (guint i = 0; i < spec->notes->len; i++) {
      g_autofree char *note = spec->notes->pdata[i];
      spec->notes->pdata[i] = g_strdup_printf("%s: %s", spec->name, note);
    }
  }
}

GPtrArray *folder_libraries(const Caller *caller, const char *folder, gboolean quick,
                            Strings *left_out, GError **error) {
  g_autoptr(GPtrArray) libraries = library_list_new();
  g_autofree char *config = g_build_filename(folder, CONFIG_NAME, NULL);
  if (g_file_test(config, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
    return config_read(config, libraries, error) ? g_steal_pointer(&libraries) : NULL;
  g_autoptr(Tree) tree = tree_walk(folder, quick, caller_variable(caller, "HOME"));
  if (tree->cut && !quick) {
    fault_set(error, FAULT_LIMIT, "Name the folder that holds the ops, or their files.",
              "%s holds more than %d files and folders", folder, LIMIT_FOLDER_ENTRIES);
    return NULL;
  }
  g_auto(Discovery) discovery = find_groups(caller, g_steal_pointer(&tree), folder);
  widen(caller, &discovery, folder);
  scripts_name_groups(discovery.tree->scripts, discovery.groups);
  EACH (const Group, group, discovery.groups)
    g_ptr_array_add(libraries, library_of_group(group, folder));
  // A fault in a folder that the user did not name must not stop the others.
  EACH (const char, path, discovery.tree->configs)
    if (!config_read(path, libraries, quick ? NULL : error) && !quick) return NULL;
  settle_names(libraries);
  if (left_out) list_left_out(&discovery, folder, left_out);
  return g_steal_pointer(&libraries);
}

gboolean folder_fail_empty(const char *folder, const Strings *left_out, GError **error) {
  g_autofree char *lines = strings_join(left_out, "\n  ");
  return fault_set(error, FAULT_SOURCE,
                   "Name the folder that holds the op, name its files, or list them in " CONFIG_NAME
                   ".",
                   "no source in %s registers a TensorFlow op or kernel%s%s", folder,
                   *lines ? "\n  " : "", lines);
}
