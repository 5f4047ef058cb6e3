#include "ops/targets/bazel.h"

#include "base/pattern.h"
#include "ops/targets/draft.h"
#include "ops/targets/python.h"

#define SOURCE_KEYS "srcs gpu_srcs cuda_srcs"
#define DEP_KEYS "deps implementation_deps gpu_deps cuda_deps actual"
#define FLAG_KEYS "copts cxxopts defines local_defines includes linkopts strip_include_prefix"

typedef struct {
  const char *name;
  const char *package;     // its folder
  GHashTable *attributes;  // -> Words
  gboolean shared;
  gboolean files;  // a filegroup, whose user compiles its files
  int line;
} Rule;

typedef struct {
  const char *top;       // of the workspace
  const char *package;   // the folder whose BUILD file is running
  GHashTable *rules;     // "folder:name" -> Rule
  GHashTable *packages;  // the folders that were read
  GHashTable *modules;   // a .bzl file's path -> PyScope
  Words *order;          // Rule
  Python python;
} Bazel;

// "folder:name" for a label of this workspace, else NULL.
static const char *resolve(Bazel *bazel, const char *package, const char *label) {
  Reader *reader = bazel->python.reader;
  if (g_str_has_prefix(label, "@//")) label++;
  if (*label == '@' || !text_known(label)) return NULL;
  if (!g_str_has_prefix(label, "//"))
    return text_printf(reader, "%s:%s", package, label + (*label == ':'));
  const char *colon = strchr(label, ':');
  const char *way = colon ? text_part(reader, label + 2, colon - label - 2) : label + 2;
  const char *folder = reader_path(reader, bazel->top, way);
  return folder ? text_printf(reader, "%s:%s", folder, colon ? colon + 1 : path_name(way)) : NULL;
}

// The file that "folder:name" would be, as a value.
static const char *file_of(Reader *reader, const char *key) {
  const char *colon = strrchr(key, ':');
  if (!colon) return UNKNOWN;
  return text_printf(reader, "%s/%s", text_of_path(reader, text_part(reader, key, colon - key)),
                     colon + 1);
}

static const char *build_file(Reader *reader, const char *folder) {
  const char *names[] = {"BUILD.bazel", "BUILD"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    const char *path = text_printf(reader, "%s/%s", folder, names[i]);
    if (reader_finds(reader, path, G_FILE_TEST_IS_REGULAR)) return path;
  }
  return NULL;
}

static void read_package(Bazel *bazel, const char *folder) {
  if (!g_hash_table_add(bazel->packages, (char *)folder)) return;
  bazel->package = folder;
  python_run_file(&bazel->python, build_file(bazel->python.reader, folder));
}

static Words *attribute(const Rule *rule, const char *key) {
  return g_hash_table_lookup(rule->attributes, key);
}

static void declare(Bazel *bazel, const PyCall *call, const char *name, gboolean shared) {
  Reader *reader = bazel->python.reader;
  const char *key = text_printf(reader, "%s:%s", bazel->package, name);
  Rule *rule = g_hash_table_lookup(bazel->rules, key);
  gboolean again = rule != NULL;  // in the other branch of an undecided condition
  if (!again) {
    rule = READER_NEW(reader, Rule);
    *rule = (Rule){.name = name, .package = bazel->package, .attributes = reader_table(reader)};
    rule->line = reader->line;
    rule->files = g_str_has_suffix(call->name, "filegroup");
    g_hash_table_insert(bazel->rules, (char *)key, rule);
    list_add(reader, bazel->order, rule);
  }
  rule->shared |= shared;
  Words *keys = list_split(reader, SOURCE_KEYS " " DEP_KEYS " " FLAG_KEYS, " ");
  EACH (const char, attribute_key, keys) {
    Words *texts = python_texts(&bazel->python, g_hash_table_lookup(call->named, attribute_key));
    if (g_hash_table_contains(call->named, "**") && !texts->len &&
        words_have("srcs copts", attribute_key))
      list_add(reader, texts, UNKNOWN);
    if (again) texts = list_either(reader, attribute(rule, attribute_key), texts);
    g_hash_table_insert(rule->attributes, (char *)attribute_key, texts);
  }
}

// Takes a call for a rule, if it looks like one that compiles C++.
static void take_rule(Python *python, const PyCall *call) {
  const PyValue *name = python_argument(call, 0, "name");
  if (!name || name->kind != PY_TEXT || !call->keywords->len) return;
  if (pattern_found("(^|[._])(py|pytype|java|go|sh|proto|test|genrule)([._]|$)|gen_op_wrapper",
                    call->name))
    return;
  const PyValue *linkshared = g_hash_table_lookup(call->named, "linkshared");
  gboolean shared = g_str_has_suffix(name->text, ".so") ||
                    (linkshared && python_truth(linkshared)) ||
                    words_end("custom_op_library cc_shared_library", call->name);
  if (shared || !g_str_has_suffix(call->name, "_binary"))
    declare(python->owner, call, name->text, shared);
}

// A macro of the project's that declared nothing under its name is read like one that is unknown.
static void after_macro(Python *python, const PyCall *call) {
  const Bazel *bazel = python->owner;
  const PyValue *name = g_hash_table_lookup(call->named, "name");
  if (!name || python->scope->parent) return;
  const char *stem = text_printf(python->reader, "%s:%s", bazel->package, name->text);
  if (!g_hash_table_contains(bazel->rules, stem) &&
      !g_hash_table_contains(bazel->rules, text_printf(python->reader, "%s.so", stem)))
    take_rule(python, call);
}

// load("//a:b.bzl", "name", alias = "name")
static void load(Bazel *bazel, const PyCall *call) {
  Python *python = &bazel->python;
  Reader *reader = python->reader;
  const PyValue *label = strings_item(call->positional, 0);
  if (!label) return;
  const char *key =
      resolve(bazel, text_keep(reader, g_path_get_dirname(python->code->path)), label->text);
  const char *path = key ? reader_path(reader, NULL, file_of(reader, key)) : NULL;
  if (path && !g_hash_table_contains(bazel->modules, path)) {
    g_hash_table_insert(bazel->modules, (char *)path, NULL);
    g_hash_table_insert(bazel->modules, (char *)path, python_run_file(python, path));
  }
  const PyScope *module = path ? g_hash_table_lookup(bazel->modules, path) : NULL;
  guint plain = call->positional->len;
  for (guint i = 1; i < plain + call->keywords->len; i++) {
    const char *alias = i < plain ? NULL : call->keywords->pdata[i - plain];
    const char *name = python_argument(call, i, alias)->text;
    PyValue *value = module ? g_hash_table_lookup(module->names, name) : NULL;
    if (!value) {
      value = python_value(python, PY_UNKNOWN, text_computed_by(label->text));
      value->name = name;
    }
    g_hash_table_insert(python->scope->names, (char *)(alias ? alias : name), value);
  }
}

// Whether the condition of a select() holds. Any other than these is off by default.
static gboolean selected(Reader *reader, const char *label) {
  const char *colon = strrchr(label, ':');
  const char *name = colon ? colon + 1 : path_name(label);
  return reader_switch(reader, name) == YES ||
         pattern_found("^(is_|on_)?(linux|(linux_)?(x86_64|k8)|gcc)$", name);
}

static gboolean has_sources(Python *python, const PyValue *value) {
  Words *texts = python_texts(python, value);
  EACH (const char, text, texts)
    if (words_end(SOURCE_SUFFIXES, text)) return TRUE;
  return FALSE;
}

static PyValue *select_branch(Python *python, const PyValue *branches) {
  if (!branches || branches->kind != PY_DICT) return python_value(python, PY_UNKNOWN, UNKNOWN);
  PyValue *fallback = python_list(python, NULL), *filled = NULL;
  int with_sources = 0;
  for (guint i = 0; i + 1 < branches->items->len; i += 2) {
    const char *label = ((const PyValue *)branches->items->pdata[i])->text;
    PyValue *branch = branches->items->pdata[i + 1];
    if (selected(python->reader, label)) return branch;
    if (g_str_equal(label, "//conditions:default")) fallback = branch;
    if (!has_sources(python, branch)) continue;
    with_sources++;
    filled = pattern_found("(?i)cuda|gpu|nvcc|rocm|windows|mac|darwin|android|ios|arm", label)
                 ? NULL
                 : branch;
  }
  if (with_sources != 1 || !filled || filled == fallback || !fallback->items) return fallback;
  // The list remembers the only branch with files, for a rule that has no others.
  PyValue *result = python_add(python, fallback, python_list(python, NULL));
  Words *files = python_texts(python, filled);
  EACH (const char, file, files)
    list_add(python->reader, result->items,
             python_value(python, PY_TEXT, text_printf(python->reader, "else:%s", file)));
  return result;
}

static PyValue *glob_files(Bazel *bazel, const PyCall *call) {
  Python *python = &bazel->python;
  Reader *reader = python->reader;
  Words *sides[2];
  for (guint side = 0; side < 2; side++) {
    sides[side] = list_new(reader);
    Words *patterns =
        python_texts(python, python_argument(call, side, side ? "exclude" : "include"));
    EACH (const char, pattern, patterns)
      list_extend(reader, sides[side], reader_glob(reader, bazel->package, pattern), 0);
  }
  Words *files = list_new(reader);
  if (!text_known(list_join(reader, sides[1], 0, ""))) list_add(reader, files, UNKNOWN);
  EACH (const char, file, sides[0]) {
    gboolean kept = reader_spend(reader, sides[1]->len / 8) && !strings_has(sides[1], file);
    // A folder with a BUILD file is another package.
    for (const char *slash = file; kept && (slash = strchr(slash + 1, '/'));)
      kept = !build_file(reader,
                         text_printf(reader, "%s/%.*s", bazel->package, (int)(slash - file), file));
    if (kept) list_add(reader, files, file);
  }
  return python_list(python, files);
}

static PyValue *call_function(Python *python, const PyCall *call) {
  Bazel *bazel = python->owner;
  const char *name = call->name + (g_str_has_prefix(call->name, "native.") ? strlen("native.") : 0);
  PyValue *first = strings_item(call->positional, 0);
  if (g_str_equal(name, "select")) return select_branch(python, first);
  if (g_str_equal(name, "glob")) return glob_files(bazel, call);
  if (words_have("Label clean_dep", name)) return first;
  if (g_str_has_prefix(name, "if_")) {
    gboolean negated = g_str_has_prefix(name, "if_not_");
    const char *subject = name + strlen(negated ? "if_not_" : "if_");
    gboolean gpu = words_have("cuda* gpu*", subject);
    gboolean holds =
        gpu ? python->reader->gpu : selected(python->reader, subject) || words_have("oss", subject);
    if (!gpu && !holds &&
        !words_have("rocm* windows* mac* android* ios* mobile* google* mkl* sycl*", subject))
      return first ? python_either(python, python_list(python, NULL), first) : NULL;
    PyValue *branch = holds != negated ? python_argument(call, 0, "if_true")
                                       : python_argument(call, 1, "if_false");
    return branch ? branch : python_list(python, NULL);
  }
  if (g_str_equal(name, "load"))
    load(bazel, call);
  else
    take_rule(python, call);
  return NULL;
}

// The rule that a label names, or NULL.
static const Rule *find_rule(Bazel *bazel, const char *package, const char *label) {
  Reader *reader = bazel->python.reader;
  const char *key = resolve(bazel, package, text_bare(reader, label));
  const char *colon = key ? strrchr(key, ':') : NULL;
  if (!colon) return NULL;
  read_package(bazel, text_part(reader, key, colon - key));
  return g_hash_table_lookup(bazel->rules, key);
}

// The items of several attributes. Those for the GPU count only with one.
static Words *gather(Reader *reader, const Rule *rule, const char *keys) {
  Words *items = list_new(reader);
  Words *names = list_split(reader, keys, " ");
  EACH (const char, key, names)
    if (reader->gpu || !words_have("gpu_* cuda_*", key))
      list_extend(reader, items, attribute(rule, key), 0);
  return items;
}

static void add_prefixed(Reader *reader, Words *command, const char *flag, const Words *items) {
  EACH (const char, item, items) {
    // Bazel splits these as a shell would, and expands $(VARIABLES).
    const char *text = text_keep(reader, pattern_replace("\\$\\([^)]*\\)", item, UNKNOWN));
    Words *words = list_split_flags(reader, text_bare(reader, text));
    EACH (const char, word, words)
      list_add(reader, command,
               text_printf(reader, "%s%s%s", strstr(text, PERHAPS) ? PERHAPS : "", flag, word));
  }
}

// Appends the `defines` and `includes` of a rule and of all that it depends on.
static void add_inherited(Bazel *bazel, Words *command, const Rule *rule, Words *seen) {
  Reader *reader = bazel->python.reader;
  reader_spend(reader, seen->len / 8);
  if (g_ptr_array_find(seen, rule, NULL) || !reader_enter(reader)) return;
  list_add(reader, seen, rule);
  Words *flags = list_new(reader);
  add_prefixed(reader, flags, "-D", attribute(rule, "defines"));
  add_prefixed(reader, flags, text_printf(reader, "-I%s/", text_of_path(reader, rule->package)),
               gather(reader, rule, "includes strip_include_prefix"));
  EACH (const char, flag, flags) list_add(reader, command, text_here(reader, flag));
  Words *labels = gather(reader, rule, DEP_KEYS);
  EACH (const char, label, labels) {
    const Rule *other = find_rule(bazel, rule->package, label);
    reader->unsure += !text_known(label);
    if (other) add_inherited(bazel, command, other, seen);
    reader->unsure -= !text_known(label);
  }
  reader_leave(reader);
}

static Words *compile_command(Bazel *bazel, const Rule *rule, gboolean cuda) {
  Reader *reader = bazel->python.reader;
  Words *options = list_new(reader);
  add_prefixed(reader, options, "", gather(reader, rule, "copts cxxopts"));
  cuda |= strings_has(options, "cuda") || strings_has(options, "-xcuda");
  Words *command = list_split(reader, cuda ? "nvcc -xcu -I." : "gcc -I.", " ");
  add_inherited(bazel, command, rule, list_new(reader));
  add_prefixed(reader, command, "-D", attribute(rule, "local_defines"));
  EACH (const char, option, options) {
    if (g_str_equal(option, "cuda"))
      list_add(reader, command, "cu");
    else if (!g_str_equal(option, "-xcuda"))
      list_add(reader, command, text_replace(reader, option, "-nvcc_options=", "--"));
  }
  return command;
}

static void add_rule(Bazel *bazel, Target *target, const Rule *rule, gboolean linked, Words *seen);

// `labels` are in `package`, and `rule` compiles them.
static void add_files(Bazel *bazel, Target *target, const Rule *rule, const char *package,
                      const Words *labels, gboolean cuda, gboolean linked, Words *seen) {
  Reader *reader = bazel->python.reader;
  if (!labels->len || !reader_enter(reader)) return;
  gboolean has_own = FALSE;
  EACH (const char, label, labels)
    has_own |= words_end(SOURCE_SUFFIXES, label) && !g_str_has_prefix(label, "else:");
  Words *commands[2] = {NULL};
  EACH (const char, written, labels) {
    gboolean spare = g_str_has_prefix(written, "else:");
    if (spare && has_own) continue;
    const char *label = text_bare(reader, written + (spare ? strlen("else:") : 0));
    const char *mark = strstr(written, PERHAPS) ? PERHAPS : "";
    const Rule *other =
        words_end(SOURCE_SUFFIXES " .h", label) ? NULL : find_rule(bazel, package, label);
    const char *key = resolve(bazel, package, label);
    if (other && !*mark && other->files) {
      add_files(bazel, target, rule, other->package, attribute(other, "srcs"), cuda, linked, seen);
    } else if (other && !*mark) {
      add_rule(bazel, target, other, TRUE, seen);
    } else if (*label != '@' || words_end(SOURCE_SUFFIXES, label)) {
      gboolean nvcc = words_end(cuda ? SOURCE_SUFFIXES : ".cu", label);
      if (!commands[nvcc]) commands[nvcc] = compile_command(bazel, rule, nvcc);
      // What is neither a file nor a rule that was read, such as a genrule, gives unknown files.
      gboolean file = key && !other && strchr(path_name(file_of(reader, key)), '.');
      draft_add_file(reader, target, commands[nvcc], bazel->top,
                     file ? text_printf(reader, "%s%s", mark, file_of(reader, key)) : UNKNOWN,
                     linked);
    }
  }
  reader_leave(reader);
}

static void add_rule(Bazel *bazel, Target *target, const Rule *rule, gboolean linked, Words *seen) {
  Reader *reader = bazel->python.reader;
  reader_spend(reader, seen->len / 8);
  if (g_ptr_array_find(seen, rule, NULL) || !reader_enter(reader)) return;
  list_add(reader, seen, rule);
  add_files(bazel, target, rule, rule->package, attribute(rule, "srcs"), FALSE, linked, seen);
  add_files(bazel, target, rule, rule->package, gather(reader, rule, "gpu_srcs cuda_srcs"), TRUE,
            linked, seen);
  Words *link = list_of(reader, "g++");
  Words *options = list_new(reader);
  add_prefixed(reader, options, "", attribute(rule, "linkopts"));
  EACH (const char, option, options)
    if (words_have("-l*", text_bare(reader, option))) list_add(reader, link, option);
  draft_add_command(reader, target, link, bazel->top, TRUE);
  Words *labels = gather(reader, rule, DEP_KEYS);
  EACH (const char, label, labels) {
    const Rule *other = find_rule(bazel, rule->package, label);
    // What a macro declares beside a library, such as its half for the GPU, is that library's own.
    gboolean beside = other && other->package == rule->package && other->line == rule->line;
    if (other && text_known(label))
      add_rule(bazel, target, other, linked || !beside, seen);
    else if (other || *text_bare(reader, label) == *UNKNOWN)
      draft_doubt(target, "some of the deps of %s are computed", rule->name);
  }
  reader_leave(reader);
}

static const char *workspace_top(Reader *reader, const char *folder) {
  for (const char *up = folder; path_within(reader->root, up) && up[1];
       up = text_keep(reader, g_path_get_dirname(up)))
    if (files_exist(up, "WORKSPACE") || files_exist(up, "WORKSPACE.bazel") ||
        files_exist(up, "MODULE.bazel"))
      return up;
  return reader->root;
}

void bazel_read(Reader *reader) {
  const char *folder = text_keep(reader, g_path_get_dirname(reader->script));
  if (g_strcmp0(build_file(reader, folder), reader->script) != 0) return;
  Bazel bazel = {.top = workspace_top(reader, folder),
                 .rules = reader_table(reader),
                 .packages = reader_table(reader),
                 .modules = reader_table(reader),
                 .order = list_new(reader)};
  bazel.python =
      (Python){.reader = reader, .call = call_function, .called = after_macro, .owner = &bazel};
  read_package(&bazel, folder);
  for (guint i = 0, own = bazel.order->len; i < own; i++) {
    const Rule *rule = bazel.order->pdata[i];
    if (!rule->shared) continue;
    reader->line = rule->line;
    Target *target = draft_new(reader, rule->name);
    add_rule(&bazel, target, rule, FALSE, list_new(reader));
    draft_finish(reader, target);
  }
}
