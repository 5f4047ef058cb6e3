#include "ops/project/scripts.h"

#include "base/files.h"
#include "ops/project/naming.h"
#include "ops/tensorflow/conventions.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"
#define FOREIGN_LIBRARIES \
  TENSORFLOW_LIBRARY_NAMES " cuda cudart cublas* cudnn* cufft curand nccl python* stdc* c m"

// A library that a script makes or loads, and that no group is named after.
typedef struct {
  const char *script;  // the script's path, borrowed
  char *name;          // the library's
} SpareName;

static void spare_name_free(void *data) {
  SpareName *spare = data;
  g_free(spare->name);
  g_free(spare);
}

static void add_library_name(Strings *names, const char *start, size_t length) {
  g_autofree char *word = g_strndup(start, length);
  const char *name = word + (g_str_has_prefix(word, "lib") && length > 3 ? 3 : 0);
  if (*name && !words_have(FOREIGN_LIBRARIES, name)) strings_add_once(names, name);
}

// add_library(ops SHARED a.cc),   CUDA_ADD_LIBRARY(ops MODULE a.cu)
static void read_cmake_names(const char *text, Strings *names) {
  for (const char *at = strcasestr(text, "add_library"); at;
       at = strcasestr(at + 1, "add_library")) {
    const char *name = at + strlen("add_library");
    name += strspn(name, "( \t\r\n");
    size_t length = strspn(name, NAME_CHARACTERS);
    const char *kind = name + length + strspn(name + length, " \t\r\n");
    if (g_str_has_prefix(kind, "SHARED") || g_str_has_prefix(kind, "MODULE"))
      add_library_name(names, name, length);
  }
}

Strings *scripts_library_names(const char *path, const char *text) {
  Strings *names = strings_new();
  if (g_str_equal(path_name(path), "CMakeLists.txt")) read_cmake_names(text, names);
  // "build/libops.so", but not list.sort()
  for (const char *end = strstr(text, ".so"); end; end = strstr(end + 1, ".so")) {
    if (g_ascii_isalnum(end[3]) || end[3] == '_') continue;
    const char *start = end;
    while (start > text && strchr(NAME_CHARACTERS, start[-1])) start--;
    // What follows a placeholder, as in "%s_op.so" or "$(NAME)_so.so", is only a name's end.
    if (start > text && strchr("/\"' \t\r\n=", start[-1]))
      add_library_name(names, start, end - start);
  }
  return names;
}

static gboolean is_called(const Group *group, const char *core) {
  EACH (const Member, member, group->members) {
    if (survey_registers(member) && g_str_equal(member->core, core)) return TRUE;
    EACH (const char, op, member->outline->ops) {
      g_autofree char *own = naming_core(op);
      if (g_str_equal(own, core)) return TRUE;
    }
  }
  return FALSE;
}

// Returns whether any group has this name.
static gboolean claim(GPtrArray *groups, const char *name) {
  g_autofree char *core = naming_core(name);
  gboolean found = FALSE;
  EACH (Group, group, groups) {
    if (!is_called(group, core)) continue;
    group->claimed = TRUE;
    found = TRUE;
  }
  return found;
}

static const char *first_path(const Group *group) {
  g_assert(group->members->len > 0);
  return ((const Member *)group->members->pdata[0])->path;
}

// Python may load a library from anywhere. A build script makes those at or below its folder.
static const char *lone_name(const GPtrArray *spares, const Group *group) {
  const char *best = NULL;
  int best_nearness = -1;
  EACH (const SpareName, spare, spares) {
    const char *script = spare->script;
    g_autofree char *folder = g_path_get_dirname(script);
    if (!g_str_has_suffix(script, ".py") && !path_within(folder, first_path(group))) continue;
    int nearness = tree_nearness(script, first_path(group));
    if (nearness > best_nearness)
      best = spare->name;
    else if (nearness == best_nearness && g_strcmp0(best, spare->name) != 0)
      best = NULL;
    best_nearness = MAX(best_nearness, nearness);
  }
  return best;
}

static void merge_folder(GPtrArray *groups, Group *first, const char *name) {
  g_autofree char *folder = g_path_get_dirname(first_path(first));
  EACH (Group, group, groups) {
    if (group == first || group->claimed || group->unlisted || !group->members->len) continue;
    g_autofree char *own = g_path_get_dirname(first_path(group));
    if (!g_str_equal(own, folder) || !grouping_compatible(first, group)) continue;
    grouping_merge(first, group);
    if (!first->name) first->name = g_strdup(name);
    first->claimed = TRUE;
  }
}

void scripts_name_groups(const Strings *scripts, GPtrArray *groups) {
  g_autoptr(GPtrArray) spares = g_ptr_array_new_with_free_func(spare_name_free);
  guint open = 0;
  EACH (const Group, group, groups) open += !group->target && !group->unlisted;
  for (guint i = 0; i < scripts->len && open > 1; i++) {
    const char *script = scripts->pdata[i];
    g_autofree char *text = files_read(script, NULL, NULL);
    g_autoptr(Strings) names = scripts_library_names(script, text ? text : "");
    gboolean makes_or_loads = text && (!words_end(".py", script) ||
                                       strstr(text, TENSORFLOW_LOADER) || strstr(text, "-shared"));
    EACH (const char, name, names) {
      gboolean claimed = claim(groups, name);
      if (claimed || !makes_or_loads) continue;
      SpareName *spare = g_new(SpareName, 1);
      *spare = (SpareName){.script = script, .name = g_strdup(name)};
      g_ptr_array_add(spares, spare);
    }
  }
  EACH (Group, group, groups) {
    gboolean settled = group->claimed || group->unlisted || !group->members->len;
    const char *name = settled ? NULL : lone_name(spares, group);
    if (name) merge_folder(groups, group, name);
  }
  grouping_sweep(groups);
}
