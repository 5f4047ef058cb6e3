// Follows a Makefile's rules as if nothing had been built yet.
#include "base/pattern.h"
#include "ops/targets/make.h"
#include "ops/targets/shell.h"
#include "ops/targets/steps.h"

#define MAX_CHAIN 2  // pattern rules in a row

// How one file is made.
typedef struct {
  Words *needs, *ordered;
  Words *recipe;     // MakeLine
  const char *stem;  // $*
} Plan;

// The name under which a file is on disk, perhaps in a folder of VPATH; or NULL.
static const char *on_disk(Make *make, const char *name) {
  Reader *reader = make->reader;
  if (reader_exists(reader, make->cwd, name, G_FILE_TEST_EXISTS)) return name;
  Words *folders = list_split(reader, make_get(make, "VPATH"), BLANKS ":");
  list_extend(reader, folders, make->folders, 0);
  EACH (const char, folder, folders) {
    const char *path = text_printf(reader, "%s/%s", folder, name);
    if (reader_exists(reader, make->cwd, path, G_FILE_TEST_EXISTS) == YES) return path;
  }
  return NULL;
}

// A pattern with no slash fits the last part of a name, and the `folder` goes before the result.
static Words *fill_all(Make *make, const Words *patterns, const char *folder, const char *stem) {
  Words *names = list_new(make->reader);
  EACH (const char, pattern, patterns) {
    gboolean filled = stem && strchr(pattern, '%');
    list_add(make->reader, names,
             filled ? text_printf(make->reader, "%s%s", folder, make_fill(make, pattern, stem))
                    : pattern);
  }
  return names;
}

static gboolean find_pattern(Make *make, const char *name, int chain, Plan *plan);

static gboolean can_have(Make *make, const Words *names, int chain) {
  EACH (const char, written, names) {
    const char *name = text_bare(make->reader, written);
    if (g_hash_table_contains(make->rules, name) || on_disk(make, name)) continue;
    if (!chain || !find_pattern(make, name, chain - 1, &(Plan){0})) return FALSE;
  }
  return TRUE;
}

static gboolean restates(const MakeRule *a, const MakeRule *b) {
  return g_str_equal(a->target, b->target) && strings_equal(a->needs, b->needs);
}

// Of the pattern rules that can make a file, the first with the shortest stem counts.
static gboolean find_pattern(Make *make, const char *name, int chain, Plan *plan) {
  Reader *reader = make->reader;
  const MakeRule *best = NULL;
  EACH (const MakeRule, rule, make->patterns) {
    const char *last = strchr(rule->target, '/') ? name : path_name(name);
    const char *stem = rule->recipe->len ? make_stem(make, rule->target, last) : NULL;
    if (!stem || !*stem || (!rule->target[1] && !rule->needs->len)) continue;
    const char *folder = text_part(reader, name, last - name);
    const char *full = text_printf(reader, "%s%s", folder, stem);
    if (best && restates(best, rule) && !rule->built_in) {
      if (!rule->unsure) plan->recipe = list_new(reader);
      list_extend(reader, plan->recipe, rule->recipe, 0);
    }
    if (best && strlen(full) >= strlen(plan->stem)) continue;
    Words *needs = fill_all(make, rule->needs, folder, stem);
    if (!can_have(make, needs, chain)) continue;
    best = rule;
    *plan = (Plan){.needs = needs, .recipe = list_from(reader, rule->recipe, 0), .stem = full};
    plan->ordered = fill_all(make, rule->ordered, folder, stem);
  }
  return best != NULL;
}

static Plan plan_for(Make *make, const char *name) {
  Reader *reader = make->reader;
  Plan plan = {.needs = list_new(reader), .ordered = list_new(reader), .recipe = list_new(reader)};
  const char *dot = strrchr(name, '.');
  plan.stem = dot ? text_part(reader, name, dot - name) : "";
  const Words *rules = g_hash_table_lookup(make->rules, name);
  EACH (const MakeRule, rule, rules) {
    Words *needs = fill_all(make, rule->needs, "", rule->stem);
    // A file whose only rule is under a condition needs these whenever it can be made.
    for (guint i = 0; rule->unsure && rules->len > 1 && i < needs->len; i++)
      needs->pdata[i] = (char *)text_perhaps(reader, needs->pdata[i]);
    if (rule->recipe->len) {
      if (!rule->adds && !rule->unsure) plan.recipe = list_new(reader);
      list_extend(reader, plan.recipe, rule->recipe, 0);
      if (rule->stem) plan.stem = rule->stem;
    }
    // Those of the rule with the recipe come first.
    Words *first = rule->recipe->len ? needs : plan.needs;
    list_extend(reader, first, rule->recipe->len ? plan.needs : needs, 0);
    plan.needs = first;
    list_extend(reader, plan.ordered, rule->ordered, 0);
  }
  Plan implicit = {0};
  if (plan.recipe->len || !(find_pattern(make, name, 0, &implicit) ||
                            find_pattern(make, name, MAX_CHAIN - 1, &implicit)))
    return plan;
  list_extend(reader, implicit.needs, plan.needs, 0);
  list_extend(reader, implicit.ordered, plan.ordered, 0);
  return implicit;
}

// The current scope, with the variables that a target has of its own. Those of patterns come first.
static const MakeScope *scope_for(Make *make, const char *name) {
  const MakeScope *scope = make->scope;
  for (int patterns = 1; patterns >= 0; patterns--) {
    EACH (const MakeSetting, setting, make->settings) {
      if (!make_stem(make, setting->target, name) ||
          (strchr(setting->target, '%') != NULL) != patterns)
        continue;
      MakeScope *inner = make_scope(make, scope);
      g_hash_table_insert(inner->variables, (char *)setting->name, setting->variable);
      scope = inner;
    }
  }
  return scope;
}

static GHashTable *environment_of(Make *make) {
  GHashTable *environment = reader_table(make->reader);
  Words *names =
      table_keys(make->reader, make->exports_all ? make->globals->variables : make->exported);
  EACH (char, name, names) {
    const char *value = text_name_length(name) ? make_get(make, name) : NULL;
    if (value) g_hash_table_insert(environment, name, (char *)value);
  }
  return environment;
}

static void bind_automatic(Make *make, const char *name, const Plan *plan) {
  Reader *reader = make->reader;
  Words *files = list_new(reader);
  GHashTable *seen = reader_table(reader);
  EACH (const char, need, plan->needs) {
    const char *file = g_hash_table_contains(make->rules, need) ? NULL : on_disk(make, need);
    if (g_hash_table_add(seen, (char *)need)) list_add(reader, files, file ? file : need);
  }
  MakeScope *scope = make_scope(make, make->scope);
  const char *all = list_join(reader, files, 0, " ");
  make_bind(make, scope, "@", name);
  make_bind(make, scope, "*", plan->stem);
  make_bind(make, scope, "<", list_at(files, 0));
  make_bind(make, scope, "^", all);
  make_bind(make, scope, "+", all);
  make_bind(make, scope, "?", all);
  make_bind(make, scope, "|", list_join(reader, plan->ordered, 0, " "));
  make->scope = scope;
}

static void run_recipe(Make *make, const Words *recipe) {
  Reader *reader = make->reader;
  gboolean one_shell = g_hash_table_contains(make->rules, ".ONESHELL");
  const char *text = "";
  for (guint i = 0; i < recipe->len && reader_spend(reader, 4); i++) {
    const MakeLine *line = recipe->pdata[i];
    reader->script = line->script;
    reader->line = line->line;
    reader->unsure += line->unsure;
    // A variable may hold several lines, and each may start with @, - or +.
    const char *commands = text_keep(
        reader, pattern_replace("(?<!\\\\\\n)^[-@+ \\t]+", make_expand(make, line->text), ""));
    text = one_shell ? text_printf(reader, "%s%s\n", text, commands) : commands;
    if (one_shell && line->unsure) reader_lose(reader, "a command is run " UNDECIDED);
    if (!one_shell || i + 1 == recipe->len)
      shell_follow(reader, text, make->cwd, environment_of(make));
    reader->unsure -= line->unsure;
  }
}

static void update(Make *make, const char *written) {
  Reader *reader = make->reader;
  const char *name = text_bare(reader, written);
  if (!g_hash_table_add(make->visited, (char *)name) || !reader_enter(reader)) return;
  const MakeScope *outer = make->scope;
  make->scope = scope_for(make, name);
  reader->unsure += name != written;
  Plan plan = plan_for(make, name);
  EACH (const char, need, plan.needs) update(make, need);
  EACH (const char, need, plan.ordered) update(make, need);
  if (plan.recipe->len) {
    bind_automatic(make, name, &plan);
    run_recipe(make, plan.recipe);
  }
  reader->unsure -= name != written;
  make->scope = outer;
  reader_leave(reader);
}

// With none, the default goal.
static void update_goals(Make *make, const Words *goals) {
  make->visited = reader_table(make->reader);
  if (!goals->len) goals = list_split(make->reader, make_get(make, ".DEFAULT_GOAL"), BLANKS);
  if (!goals->len && make->targets->len) update(make, make->targets->pdata[0]);
  EACH (const char, goal, goals) update(make, goal);
}

void make_follow(Reader *reader, const Words *words, const char *cwd, GHashTable *environment) {
  const char *script = reader->script;
  int line = reader->line;
  Words *goals = list_new(reader);
  Make *make = make_load(reader, words, cwd, environment, goals);
  if (make) update_goals(make, goals);
  reader->script = script;
  reader->line = line;
}

// The targets that a rule needs, or that a pattern rule may need.
static GHashTable *needed_targets(Make *make) {
  GHashTable *needed = reader_table(make->reader);
  EACH (const char, target, make->targets) {
    Plan plan = plan_for(make, target);
    EACH (const char, need, plan.needs)
      g_hash_table_add(needed, (char *)text_bare(make->reader, need));
  }
  return needed;
}

void make_read(Reader *reader) {
  const char *script = reader->script;
  Words *words = list_split(reader, "make -f", " ");
  list_add(reader, words, text_of_path(reader, path_name(script)));
  Words *goals = list_new(reader);
  Make *make = make_load(reader, words, reader->start, NULL, goals);
  if (!make) return;
  update_goals(make, goals);
  GHashTable *by_default = make->visited;
  GHashTable *needed = needed_targets(make);
  EACH (const char, goal, make->targets) {
    if (g_hash_table_contains(needed, goal) || g_hash_table_contains(by_default, goal)) continue;
    if (pattern_found("\\A\\w*clean[-\\w]*\\z", goal)) continue;
    reader->goal++;
    update_goals(make, list_of(reader, goal));
  }
  const char *text = reader->targets->len ? NULL : reader_load(reader, script);
  reader->compiles |= text && steps_mentions_linking(text);
}
