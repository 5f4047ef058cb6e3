#include "ops/compile/miss.h"

#include "ops/compile/lookup.h"
#include "ops/compile/summary.h"

#define MAX_CHANGES_SHOWN 20

static Strings *compare_ingredients(const TextMap *then, const TextMap *now) {
  Strings *changes = strings_new();
  g_autoptr(Strings) consequences = strings_new();
  g_autoptr(Strings) names = map_keys(now);
  EACH (const char, name, names) {
    const char *before = map_get(then, name);
    if (g_strcmp0(before, map_get(now, name)) == 0) continue;
    if (g_str_has_prefix(name, "includes of "))
      strings_printf(consequences, "the %s changed", name);
    else if (words_have("file* library* opkiln TensorFlow", name))
      strings_printf(changes, "%s %s", name, before ? "changed" : "is new");
    else
      strings_printf(changes, "%s: %s, was %s", name, map_get(now, name), before ? before : "none");
  }
  g_autoptr(Strings) old_names = map_keys(then);
  EACH (const char, name, old_names) {
    if (!map_has(now, name) && !g_str_has_prefix(name, "includes of "))
      strings_printf(changes, "%s: no longer used", name);
  }
  if (!changes->len) strings_add_all(changes, consequences);
  strings_sort(changes);
  return changes;
}

static gboolean is_from_unsafe_release(const Variant *earlier) {
  return !map_has(earlier->ingredients, SAFE_RELEASE_MARK);
}

// That release chose its other ingredients differently, so only the files can be compared.
static Strings *explain_unsafe_release(const TextMap *then, const TextMap *now) {
  Strings *reasons = strings_new();
  strings_add(reasons,
              "the stored library was built by an earlier release of opkiln, which could "
              "miscompile CUDA code without a message; it must be rebuilt");
  g_autoptr(Strings) names = map_keys(then);
  EACH (const char, name, names) {
    const char *value = map_get(now, name);
    if (g_str_has_prefix(name, "file ") && value && g_strcmp0(map_get(then, name), value) != 0)
      strings_printf(reasons, "%s changed", name);
  }
  return reasons;
}

// Takes `other`.
static void keep_shorter(Strings **best, Strings *other) {
  Strings *longer = other;
  if (other->len && (!*best || other->len < (*best)->len)) {
    longer = *best;
    *best = other;
  }
  if (longer) g_ptr_array_unref(longer);
}

static void compare_with_history(const Build *build, const GPtrArray *history, Strings **best) {
  const TextMap *now = build->summary->ingredients;
  EACH (const Variant, earlier, history) {
    if (is_from_unsafe_release(earlier))
      keep_shorter(best, explain_unsafe_release(earlier->ingredients, now));
    else
      keep_shorter(best, compare_ingredients(earlier->ingredients, now));
  }
}

static gboolean are_all_unsafe(const GPtrArray *history) {
  EACH (const Variant, earlier, history)
    if (!is_from_unsafe_release(earlier)) return FALSE;
  return TRUE;
}

// The nearest build of the same sources under another key.
static Strings *explain_other_key(const Build *build, gboolean remote) {
  Storage *storage = build->caller->storage;
  const char *key = build->summary->history_key;
  Strings *best = NULL;
  g_autoptr(GPtrArray) local = variants_take(storage_variants(storage, key));
  compare_with_history(build, local, &best);
  if (local->len && !remote) return best;
  g_autoptr(GPtrArray) far = variants_take(storage_remote_variants(storage, key));
  if (remote || are_all_unsafe(far)) compare_with_history(build, far, &best);
  return best;
}

Strings *miss_explain(const Build *build, gboolean remote) {
  g_autoptr(GPtrArray) variants =
      variants_take(storage_variants(build->caller->storage, build->summary->key));
  Strings *best = NULL;
  EACH (Variant, variant, variants) keep_shorter(&best, lookup_objections(build, variant));
  if (!variants->len) best = explain_other_key(build, remote);
  if (!best) best = strings_split("the cache holds no build of these sources", "");
  strings_abridge(best, MAX_CHANGES_SHOWN);
  return best;
}
