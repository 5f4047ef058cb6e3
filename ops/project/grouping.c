#include "ops/project/grouping.h"

#include "base/files.h"
#include "ops/tensorflow/conventions.h"

typedef struct {
  const GPtrArray *members;  // Member: every source of the tree
  GPtrArray *groups;         // Group; one that was merged into another is empty
  GHashTable *definers;      // a symbol's name -> the Members that define it
} Grouping;

static void group_free(void *data) {
  Group *group = data;
  g_ptr_array_unref(group->members);
  g_free(group->name);
  g_free(group);
}

static gboolean holds(const Group *group, const Member *member) {
  return g_ptr_array_find(group->members, member, NULL);
}

static Group *group_of(const Grouping *grouping, const Member *member) {
  EACH (Group, group, grouping->groups)
    if (holds(group, member)) return group;
  return NULL;
}

GPtrArray *grouping_list_new(void) { return g_ptr_array_new_with_free_func(group_free); }

Group *grouping_start(GPtrArray *groups, const Member *member) {
  Group *group = g_new0(Group, 1);
  group->members = g_ptr_array_new();
  g_ptr_array_add(group->members, (Member *)member);
  g_ptr_array_add(groups, group);
  return group;
}

static gboolean same_symbol(const Symbol *a, const Symbol *b) {
  return g_str_equal(a->key, b->key) && g_str_equal(a->space, b->space);
}

static gboolean are_rivals(const Member *a, const Member *b) {
  if (a == b) return FALSE;
  EACH (const char, op, a->outline->ops)
    if (strings_has(b->outline->ops, op)) return TRUE;
  EACH (const Symbol, ours, a->outline->defines)
    EACH (const Symbol, theirs, ours->open ? NULL : outline_defines(b->outline, ours->name))
      if (!theirs->open && same_symbol(ours, theirs)) return TRUE;
  return FALSE;
}

static gboolean has_rival(const Group *group, const Member *member) {
  EACH (const Member, other, group->members)
    if (are_rivals(member, other)) return TRUE;
  return FALSE;
}

gboolean grouping_compatible(const Group *a, const Group *b) {
  EACH (const Member, member, b->members)
    if (has_rival(a, member)) return FALSE;
  return TRUE;
}

void grouping_merge(Group *into, Group *from) {
  g_assert(into != from);
  EACH (Member, member, from->members)
    if (!holds(into, member)) g_ptr_array_add(into->members, member);
  into->incomplete |= from->incomplete;
  g_ptr_array_set_size(from->members, 0);
}

void grouping_sweep(GPtrArray *groups) {
  for (guint i = groups->len; i > 0; i--) {
    const Group *group = groups->pdata[i - 1];
    if (!group->members->len) g_ptr_array_remove_index(groups, i - 1);
  }
}

// Whether the member has a kernel for one of the group's ops that has none.
static gboolean fills_gap(const Group *group, const Member *member) {
  EACH (const char, op, member->outline->kernels) {
    gboolean has_op = FALSE;
    gboolean has_kernel = FALSE;
    EACH (const Member, own, group->members) {
      has_op |= strings_has(own->outline->ops, op);
      has_kernel |=
          strings_has(own->outline->kernels, op) || strings_has(own->outline->guesses, op);
    }
    if (has_op && !has_kernel) return TRUE;
  }
  return FALSE;
}

// Adds a member, and with it the group that it registers something for.
static gboolean join(Grouping *grouping, Group *group, const Member *member) {
  if (holds(group, member)) return TRUE;
  Group *other = survey_registers(member) ? group_of(grouping, member) : NULL;
  // A library that a build file states takes only kernels that it would otherwise lack.
  if (other && (other->target || group->target)) return FALSE;
  if (group->target && !fills_gap(group, member)) return FALSE;
  if (other ? !grouping_compatible(group, other) : has_rival(group, member)) return FALSE;
  if (other)
    grouping_merge(group, other);
  else
    g_ptr_array_add(group->members, (Member *)member);
  return TRUE;
}

// Higher for a likelier partner: nearer, then of the same name, then of a name that starts alike.
static int affinity(const Member *a, const Member *b) {
  int alike = 0;
  while (alike < 99 && a->core[alike] && a->core[alike] == b->core[alike]) alike++;
  return tree_nearness(a->path, b->path) * 1000 + (g_str_equal(a->core, b->core) ? 100 : alike);
}

static const Member *nearest_with_op(const Grouping *grouping, const Member *from, const char *op) {
  if (strings_has(from->outline->ops, op)) return from;
  const Member *best = NULL;
  EACH (const Member, member, grouping->members) {
    if (!member->left_out && strings_has(member->outline->ops, op) &&
        (!best || affinity(from, member) > affinity(from, best)))
      best = member;
  }
  return best;
}

// Whether they lie in one folder, or in two that are parent and child or siblings.
static gboolean are_neighbours(const Member *a, const Member *b) {
  int shared = tree_nearness(a->path, b->path);
  return tree_nearness(a->path, a->path) - shared <= 1 &&
         tree_nearness(b->path, b->path) - shared <= 1;
}

static gboolean are_partners(const Member *a, const Member *b) {
  return g_str_equal(a->core, b->core) && are_neighbours(a, b);
}

static void place_kernels(Grouping *grouping, const Member *member) {
  g_autoptr(Strings) names = strings_copy(member->outline->kernels);
  strings_add_all(names, member->outline->guesses);
  gboolean placed = member->outline->has_ops;
  EACH (const char, op, names) {
    const Member *definer = nearest_with_op(grouping, member, op);
    if (definer) placed |= join(grouping, group_of(grouping, definer), member);
  }
  if (placed) return;
  // The names tell nothing where macros paste them together, and then any neighbour's op will do.
  const Member *best = NULL;
  EACH (const Member, other, grouping->members) {
    gboolean fits =
        member->outline->kernels->len ? are_partners(member, other) : are_neighbours(member, other);
    if (fits && !other->left_out && other->outline->has_ops &&
        (!best || affinity(member, other) > affinity(member, best)))
      best = other;
  }
  if (best) placed = join(grouping, group_of(grouping, best), member);
  if (placed) return;
  Group *group = grouping_start(grouping->groups, member);
  group->incomplete = TRUE;
}

static gboolean group_defines(const Group *group, const Symbol *symbol, gboolean exactly) {
  EACH (const Member, member, group->members)
    EACH (const Symbol, own, outline_defines(member->outline, symbol->name))
      if (!exactly || same_symbol(own, symbol)) return TRUE;
  return FALSE;
}

// Whether a member defines a part of `name` (of anything, if that is NULL) that the group lacks.
static gboolean adds_to(const Group *group, const Member *member, const char *name) {
  const GPtrArray *symbols =
      name ? outline_defines(member->outline, name) : member->outline->defines;
  EACH (const Symbol, symbol, symbols)
    if (!group_defines(group, symbol, TRUE)) return TRUE;
  return FALSE;
}

static gboolean shares_header(const Member *definer, const Symbol *need) {
  EACH (const Symbol, own, need->header ? outline_needs(definer->outline, need->name) : NULL)
    if (g_strcmp0(own->header, need->header) == 0) return TRUE;
  return FALSE;
}

// How well a definer answers a need; 0 where it does not. All that share the header of a class or
// template rank alike, since each may hold a part of it.
static int fitness(const Member *user, const Symbol *need, const Member *definer) {
  int best = 0;
  EACH (const Symbol, symbol, outline_defines(definer->outline, need->name)) {
    // A macro's instantiation has no namespace, and a `using` lets a definition leave it out.
    gboolean same_space = g_str_equal(symbol->space, need->space);
    if (!same_space && *symbol->space && (*need->space || !need->open) &&
        !g_hash_table_contains(definer->outline->mentions, need->space))
      continue;
    int rank =
        1 + (!need->open && same_space) + (!need->open && g_str_equal(symbol->key, need->key));
    best = MAX(best, rank);
  }
  if (!best) return 0;
  if (need->open && shares_header(definer, need)) return G_MAXINT;
  return best * 1000 + tree_nearness(user->path, definer->path);
}

static int by_affinity(const void *a, const void *b, void *user) {
  const Member *first = *(Member *const *)a;
  const Member *second = *(Member *const *)b;
  int order = affinity(user, second) - affinity(user, first);
  if (!order) order = second->cuda - first->cuda;  // the other is a stub for builds without CUDA
  return order ? order : (int)strlen(first->path) - (int)strlen(second->path);
}

// Where namespaces declare one name each, a source means those that it mentions.
static gboolean is_used(const Member *user, const Symbol *need) {
  GHashTable *mentions = user->outline->mentions;
  if (!g_hash_table_contains(mentions, need->name)) return FALSE;
  if (g_hash_table_contains(mentions, need->space)) return TRUE;
  EACH (const Symbol, other, outline_needs(user->outline, need->name))
    if (g_hash_table_contains(mentions, other->space)) return FALSE;
  return TRUE;
}

static void meet_need(Grouping *grouping, Group *group, const Member *user, const Symbol *need) {
  if (!is_used(user, need) || (!need->open && group_defines(group, need, TRUE))) return;
  g_autoptr(GPtrArray) fittest = g_ptr_array_new();
  int best = 1;
  EACH (Member, definer, g_hash_table_lookup(grouping->definers, need->name)) {
    int rank = definer == user && need->open ? 0 : fitness(user, need, definer);
    if (rank > best) g_ptr_array_set_size(fittest, 0);
    if (rank >= best) g_ptr_array_add(fittest, definer);
    best = MAX(best, rank);
  }
  g_ptr_array_sort_with_data(fittest, by_affinity, (void *)user);
  EACH (const Member, definer, fittest) {
    // Another op's file, or one that shares no header, is taken only for want of any definition.
    gboolean related = best == G_MAXINT || affinity(user, definer) % 1000 == 100;
    if ((survey_registers(definer) || (need->open && !related)) &&
        group_defines(group, need, FALSE))
      continue;
    if (!adds_to(group, definer, need->name)) continue;
    gboolean joined = join(grouping, group, definer);
    if (joined && !need->open) break;
  }
  group->incomplete |= !group_defines(group, need, FALSE) && (!need->open || !need->header);
}

static gboolean defines_what_it_declares(const Member *member) {
  EACH (const Symbol, need, member->outline->needs)
    if (need->header && outline_defines(member->outline, need->name)) return TRUE;
  return FALSE;
}

// Whether `other` is the X.cc of an X.h that `member` includes.
static gboolean implements_header(const Member *member, const Member *other) {
  if (!other->headers->len || (other->outline->defines->len && !defines_what_it_declares(other)))
    return FALSE;
  g_autofree char *stem = path_stem(other->path);
  EACH (const char, header, other->headers) {
    if (!g_str_has_prefix(path_name(header), stem) || path_name(header)[strlen(stem)] != '.')
      continue;
    if (strings_has(member->headers, header)) return TRUE;
  }
  return FALSE;
}

// Names count where macros hide the definitions. A partner in another folder yields to an op that
// is nearer to it.
static gboolean belongs_by_name(const Grouping *grouping, const Member *member,
                                const Member *other) {
  if (implements_header(member, other)) return TRUE;
  if (!are_partners(member, other) || !survey_registers(member)) return FALSE;
  EACH (const Member, rival, grouping->members)
    if (survey_registers(rival) && affinity(other, rival) > affinity(other, member)) return FALSE;
  return TRUE;
}

static void complete_group(Grouping *grouping, Group *group) {
  EACH (const Member, member, group->target ? group->members : NULL)
    group->incomplete |= member->lacks_header;
  if (group->target) return;
  for (guint done = 0; done < group->members->len;) {
    guint start = done;
    for (; done < group->members->len; done++) {
      const Member *member = group->members->pdata[done];
      group->incomplete |= member->lacks_header;
      EACH (const Symbol, need, member->outline->needs) meet_need(grouping, group, member, need);
    }
    EACH (const Member, other, grouping->members) {
      gboolean unreadable = g_strcmp0(other->left_out, UNREADABLE) == 0;
      if ((other->left_out && !unreadable) || survey_registers(other)) continue;
      for (guint i = start; i < done; i++) {
        if (belongs_by_name(grouping, group->members->pdata[i], other) &&
            (!other->outline->defines->len || adds_to(group, other, NULL)))
          join(grouping, group, other);
      }
    }
  }
}

static gboolean is_gradient_name(const char *forward, const char *name) {
  size_t length = strlen(forward);
  if (g_ascii_strncasecmp(forward, name, length) != 0) return FALSE;
  g_autofree char *rest = g_ascii_strdown(name + length, -1);
  return words_have(TENSORFLOW_GRADIENT_SUFFIXES, rest);
}

static gboolean is_gradient_of(const Member *forward, const Member *member) {
  if (tree_nearness(forward->path, member->path) < tree_nearness(member->path, member->path))
    return FALSE;
  EACH (const char, op, forward->outline->ops)
    EACH (const char, own, member->outline->ops)
      if (is_gradient_name(op, own)) return TRUE;
  return is_gradient_name(forward->core, member->core);
}

static void index_member(Grouping *grouping, const Member *member) {
  EACH (const Symbol, symbol, member->outline->defines) {
    GPtrArray *list = lists_at(grouping->definers, symbol->name);
    if (!list->len || list->pdata[list->len - 1] != member) g_ptr_array_add(list, (Member *)member);
  }
}

static gboolean registers_within(const Group *group, const char *folder) {
  EACH (const Member, member, group->members)
    if (survey_registers(member) && path_within(folder, member->path)) return TRUE;
  return FALSE;
}

static gboolean has_ops(const Group *group) {
  EACH (const Member, member, group->members)
    if (member->outline->has_ops) return TRUE;
  return FALSE;
}

static gboolean has_kernels(const Group *group) {
  EACH (const Member, member, group->members)
    if (member->outline->has_kernels) return TRUE;
  return FALSE;
}

void grouping_run(GPtrArray *groups, const GPtrArray *members, const char *folder) {
  g_autoptr(GHashTable) definers = lists_new();
  Grouping grouping = {.members = members, .groups = groups, .definers = definers};
  g_autoptr(GPtrArray) with_ops = g_ptr_array_new();
  EACH (Member, member, members) {
    if (member->left_out) continue;
    index_member(&grouping, member);
    if (member->outline->has_ops) g_ptr_array_add(with_ops, member);
  }
  EACH (const Member, member, with_ops)
    if (!group_of(&grouping, member)) grouping_start(groups, member);
  EACH (const Member, member, members) {
    const Group *group = group_of(&grouping, member);
    if (!member->left_out && member->outline->has_kernels && !(group && group->target))
      place_kernels(&grouping, member);
  }
  // A gradient joins its op only once both are whole, since their helpers may be rivals.
  EACH (Group, group, grouping.groups)
    if (registers_within(group, folder)) complete_group(&grouping, group);
  EACH (const Member, forward, with_ops)
    EACH (const Member, member, with_ops)
      if (member != forward && is_gradient_of(forward, member))
        join(&grouping, group_of(&grouping, forward), member);
  EACH (Group, group, grouping.groups) {
    if (!registers_within(group, folder)) continue;
    complete_group(&grouping, group);
    group->incomplete |= !has_kernels(group);
  }
  // Beside ops of its own, a project's kernels for other ops are patches to TensorFlow or
  // leftovers.
  gboolean any_ops = FALSE;
  EACH (const Member, member, with_ops) any_ops |= path_within(folder, member->path);
  EACH (Group, group, grouping.groups)
    if (!registers_within(group, folder) || (any_ops && !has_ops(group)))
      g_ptr_array_set_size(group->members, 0);
  grouping_sweep(groups);
}
