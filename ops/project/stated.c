#include "ops/project/stated.h"

#include "base/files.h"

static gboolean replaces_cuda_runtime(const Member *member) {
  EACH (const Symbol, symbol, member->outline->defines)
    if (words_have("__cudaRegister* cudaLaunchKernel cuInit", symbol->name)) return TRUE;
  return FALSE;
}

const char *stated_refusal(const Member *member, gboolean linked) {
  if (replaces_cuda_runtime(member)) return "a stand-in for CUDA's runtime";
  // A build that fails on an unreadable file names the cause.
  if (!member->left_out || g_str_equal(member->left_out, UNREADABLE)) return NULL;
  return linked || !words_have("programs* " TESTS, member->left_out) ? member->left_out : NULL;
}

static gboolean is_own_source_of_another(const BuildFiles *files, const Target *target,
                                         const Member *member) {
  EACH (const Target, other, files->targets)
    if (other != target && (target->option || !other->option) &&
        spec_has_source(other->spec, member->path))
      return TRUE;
  return FALSE;
}

// The members of a target, with one that registers an op within `folder` first; else none.
static GPtrArray *members_of(const BuildFiles *files, const Target *target,
                             const GPtrArray *members, const char *folder) {
  GPtrArray *own = g_ptr_array_new();
  EACH (const SourceSpec, source, target->spec->sources) {
    const Member *member = survey_member(members, source->path);
    if (member && !stated_refusal(member, FALSE) && !g_ptr_array_find(own, member, NULL))
      g_ptr_array_add(own, (Member *)member);
  }
  EACH (const SourceSpec, source, target->linked) {
    const Member *member = survey_member(members, source->path);
    if (!member || stated_refusal(member, TRUE) || g_ptr_array_find(own, member, NULL)) continue;
    // An op may be registered once in a process.
    if (!member->outline->has_ops || !is_own_source_of_another(files, target, member))
      g_ptr_array_add(own, (Member *)member);
  }
  for (guint i = 0; i < own->len; i++) {
    const Member *member = own->pdata[i];
    if (!member->outline->has_ops || !path_within(folder, member->path)) continue;
    g_ptr_array_insert(own, 0, g_ptr_array_steal_index(own, i));
    return own;
  }
  g_ptr_array_set_size(own, 0);
  return own;
}

static int count_ops(const Group *group) {
  int count = 0;
  EACH (const Member, member, group->members) count += member->outline->has_ops;
  return count;
}

static int fullest_first(const void *a, const void *b) {
  const Group *first = *(Group *const *)a;
  const Group *second = *(Group *const *)b;
  int order = (first->target->option != NULL) - (second->target->option != NULL);
  if (!order) order = count_ops(second) - count_ops(first);
  return order ? order : (int)second->members->len - (int)first->members->len;
}

// One build file may make several libraries of the same files, as with -D DIM=2 and -D DIM=3.
static gboolean is_sibling(const Target *a, const Target *b) {
  if (!g_str_equal(a->script, b->script) || g_strcmp0(a->spec->name, b->spec->name) == 0 ||
      a->spec->sources->len != b->spec->sources->len)
    return FALSE;
  for (guint i = 0; i < a->spec->sources->len; i++) {
    const SourceSpec *ours = a->spec->sources->pdata[i];
    const SourceSpec *theirs = b->spec->sources->pdata[i];
    if (!strings_equal(ours->defines, theirs->defines)) return TRUE;
  }
  return FALSE;
}

static gboolean covers(const Group *fuller, const Group *group) {
  EACH (const Member, member, group->members)
    if (member->outline->has_ops && !g_ptr_array_find(fuller->members, member, NULL)) return FALSE;
  return !is_sibling(fuller->target, group->target);
}

GPtrArray *stated_groups(const BuildFiles *files, const GPtrArray *members, const char *folder) {
  GPtrArray *groups = grouping_list_new();
  EACH (const Target, target, files->targets) {
    g_autoptr(GPtrArray) own = target->whole ? members_of(files, target, members, folder) : NULL;
    if (!own || !own->len) continue;
    Group *group = grouping_start(groups, own->pdata[0]);
    for (guint i = 1; i < own->len; i++) g_ptr_array_add(group->members, own->pdata[i]);
    group->target = target;
    group->name = g_strdup(target->spec->name);
    group->claimed = TRUE;
  }
  g_ptr_array_sort(groups, fullest_first);
  for (guint i = 0; i < groups->len; i++) {
    Group *group = groups->pdata[i];
    for (guint before = 0; before < i && group->members->len; before++)
      if (covers(groups->pdata[before], group)) g_ptr_array_set_size(group->members, 0);
  }
  grouping_sweep(groups);
  return groups;
}

// How deep a script lies, if the source is in its folder or below; otherwise 0.
static int reach(const char *script, const char *path) {
  g_autofree char *folder = g_path_get_dirname(script);
  return path_within(folder, path) ? tree_nearness(script, path) : 0;
}

const char *stated_unclear_script(const BuildFiles *files, const char *path) {
  const char *best = NULL;
  EACH (const Target, target, files->targets) {
    if (target->whole) continue;
    if (spec_has_source(target->spec, path)) return target->script;
    if (reach(target->script, path) > (best ? reach(best, path) : 0)) best = target->script;
  }
  EACH (const char, script, files->unread)
    if (reach(script, path) > (best ? reach(best, path) : 0)) best = script;
  return best;
}

static gboolean repeats_stated_op(const GPtrArray *groups, const Member *member) {
  EACH (const Group, group, groups)
    EACH (const Member, stated, group->target ? group->members : NULL)
      EACH (const char, op, member->outline->ops)
        if (strings_has(stated->outline->ops, op)) return TRUE;
  return FALSE;
}

static gboolean was_read_whole(const BuildFiles *files, const char *script) {
  EACH (const Target, target, files->targets)
    if (target->whole &&
        (g_str_equal(target->script, script) || strings_has(target->inputs, script)))
      return TRUE;
  return FALSE;
}

// A project may compile a source from its Python, or load a library that its README has you build.
static gboolean is_named_elsewhere(const BuildFiles *files, const Strings *scripts,
                                   const char *name) {
  EACH (const char, script, name ? scripts : NULL)
    if (!was_read_whole(files, script) && files_mention(script, NULL, name)) return TRUE;
  return FALSE;
}

// The nearest of the build files that state libraries at or above a source, or NULL.
static const char *governing_script(const GPtrArray *groups, const char *path) {
  const char *best = NULL;
  EACH (const Group, group, groups) {
    const char *script = group->target && !group->target->option ? group->target->script : NULL;
    if (script && reach(script, path) > (best ? reach(best, path) : 0)) best = script;
  }
  return best;
}

void stated_mark_unlisted(GPtrArray *groups, const BuildFiles *files, const Strings *scripts) {
  EACH (Group, group, groups) {
    const Member *first = group->members->pdata[0];
    const char *script = governing_script(groups, first->path);
    const Target *target = group->target;
    if (script && target && target->option && !is_named_elsewhere(files, scripts, group->name))
      group->unlisted = target->script;
    if (!script || target || first->stated) continue;
    const char *unclear = stated_unclear_script(files, first->path);
    if (unclear && reach(unclear, first->path) > reach(script, first->path)) continue;
    g_autofree char *stem = path_stem(first->path);
    gboolean may_be_built = unclear || is_named_elsewhere(files, scripts, stem);
    if (!may_be_built || repeats_stated_op(groups, first)) group->unlisted = script;
  }
}
