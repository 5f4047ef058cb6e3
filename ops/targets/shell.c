#include "ops/targets/shell.h"

#include "base/pattern.h"
#include "ops/targets/steps.h"

static const char *const kPresets[][2] = {
    {"OSTYPE", "linux-gnu"},
    {"HOSTTYPE", "x86_64"},
};

// Variables

const char *shell_get(Shell *shell, const char *name) {
  Reader *reader = shell->reader;
  if (words_have("0 BASH_SOURCE", name)) return text_of_path(reader, shell->script);
  if (g_str_equal(name, "PWD")) return text_of_path(reader, shell->cwd);
  if (g_str_equal(name, "?")) return shell->status == YES ? "0" : UNKNOWN;
  if (words_have("@ *", name))
    return shell->arguments ? list_join(reader, shell->arguments, 0, " ") : "";
  if (g_str_equal(name, "#") && shell->arguments)
    return text_printf(reader, "%u", shell->arguments->len);
  if (g_ascii_isdigit(*name))
    return strings_item(shell->arguments, g_ascii_strtoull(name, NULL, 10) - 1);
  if (!text_name_length(name)) return UNKNOWN;
  void *value;
  if (g_hash_table_lookup_extended(shell->variables, name, NULL, &value)) return value;
  for (size_t i = 0; i < G_N_ELEMENTS(kPresets); i++)
    if (g_str_equal(kPresets[i][0], name)) return kPresets[i][1];
  return reader_environment(reader, name);
}

void shell_set(Shell *shell, const char *name, const char *value) {
  if (value) value = text_switched(shell->reader, name, value);
  if (shell->adrift) value = text_either(shell->reader, shell_get(shell, name), value);
  g_hash_table_insert(shell->variables, (char *)name, (char *)value);
}

// NAME=(a b), where `written` starts at the bracket.
static void assign_array(Shell *shell, const char *name, const char *written, gboolean append) {
  Reader *reader = shell->reader;
  const char *key = text_printf(reader, "%s[]", name);
  Words *items = list_split(reader, append ? shell_get(shell, key) : NULL, BLANKS);
  const char *inside = text_part(reader, written + 1, MAX(strlen(written), 2) - 2);
  const ShellNode *lines = shell_parse(shell, NULL, inside);
  EACH (const ShellNode, line, lines->parts)
    EACH (const char, word, line->words) shell_expand(shell, word, items);
  // Blanks separate the items, so those within one are hidden.
  for (guint i = 0; i < items->len; i++)
    if (*list_at(items, i) != '-' || words_have("-D* -I*", items->pdata[i]))
      items->pdata[i] = (char *)text_replace(reader, items->pdata[i], " ", HIDDEN_SPACE);
  shell_set(shell, key, list_join(reader, items, 0, " "));
  shell_set(shell, name, list_at(items, 0));
}

const char *shell_assign(Shell *shell, const char *word) {
  Reader *reader = shell->reader;
  const char *sign = word + text_name_length(word);
  if (sign == word || !words_have("=* +=* [*", sign) || !strchr(sign, '=')) return NULL;
  const char *name = text_part(reader, word, sign - word);
  const char *written = strchr(sign, '=') + 1;
  if (*sign == '[' || *written == '(') {
    assign_array(shell, name, *sign == '[' ? "(" UNKNOWN ")" : written, *sign == '+');
    return name;
  }
  const char *old = *sign == '+' ? shell_get(shell, name) : NULL;
  shell_set(shell, name,
            text_printf(reader, "%s%s", old ? old : "", shell_expand_whole(shell, written)));
  return name;
}

GHashTable *shell_environment(Shell *shell) {
  GHashTable *environment = reader_table(shell->reader);
  Words *names = table_keys(shell->reader, shell->exported);
  EACH (char, name, names) {
    const char *value = shell_get(shell, name);
    if (value) g_hash_table_insert(environment, name, (char *)value);
  }
  return environment;
}

static Shell shell_new(Reader *reader, const char *cwd, GHashTable *environment) {
  return (Shell){.reader = reader,
                 .variables = table_copy(reader, environment),
                 .exported = table_copy(reader, environment),
                 .own = reader_table(reader),
                 .functions = reader_table(reader),
                 .cwd = cwd,
                 .status = YES};
}

static Shell shell_copy(const Shell *shell) {
  Shell copy = *shell;
  copy.variables = table_copy(shell->reader, shell->variables);
  return copy;
}

// Flow

// Makes `shell` stand for either itself or `other`.
static void merge(Shell *shell, Shell *other) {
  Reader *reader = shell->reader;
  if (shell->flow == SHELL_EXIT) *shell = *other;
  if (other->flow == SHELL_EXIT) return;
  Words *names = table_keys(reader, shell->variables);
  list_extend(reader, names, table_keys(reader, other->variables), 0);
  GHashTable *merged = reader_table(reader);
  EACH (char, name, names)
    g_hash_table_insert(
        merged, name, (char *)text_either(reader, shell_get(other, name), shell_get(shell, name)));
  shell->variables = merged;
  if (g_strcmp0(shell->cwd, other->cwd) != 0) shell->cwd = NULL;
  if (shell->status != other->status) shell->status = MAYBE;
  if (shell->arguments != other->arguments) shell->arguments = NULL;
  shell->adrift = MAX(shell->adrift, other->adrift);
  if (shell->flow == other->flow) return;
  shell->adrift = MAX(shell->adrift, MAX(shell->flow, other->flow));
  shell->flow = SHELL_GO_ON;
}

// Either branch may be NULL.
static void run_branches(Shell *shell, Truth holds, const ShellNode *then,
                         const ShellNode *otherwise) {
  if (holds != MAYBE) return shell_run(shell, holds ? then : otherwise);
  Shell other = shell_copy(shell);
  gboolean prints = shell->output != NULL;
  size_t printed = prints ? shell->output->len : 0;
  shell->reader->unsure++;
  shell_run(shell, then);
  shell_run(&other, otherwise);
  shell->reader->unsure--;
  if (prints && shell->output->len > printed) {
    g_string_truncate(shell->output, printed);
    shell_print(shell, UNKNOWN);
  }
  merge(shell, &other);
}

// Runs one pass of a loop, and returns whether another may follow.
static gboolean run_pass(Shell *shell, Truth holds, const ShellNode *body, ShellFlow adrift) {
  run_branches(shell, holds, body, NULL);
  gboolean more = shell->flow <= SHELL_CONTINUE && !shell->reader->exhausted;
  if (shell->flow <= SHELL_BREAK) shell->flow = SHELL_GO_ON;
  if (shell->adrift == SHELL_CONTINUE) shell->adrift = adrift;
  return more;
}

static void run_loop(Shell *shell, const ShellNode *node) {
  Reader *reader = shell->reader;
  ShellFlow adrift = shell->adrift;
  Words *items = list_new(reader);
  for (guint i = 1; i < node->words->len; i++) shell_expand(shell, node->words->pdata[i], items);
  EACH (const char, item, items) {
    g_hash_table_insert(shell->variables, node->words->pdata[0], (char *)text_bare(reader, item));
    if (!run_pass(shell, text_known(item) ? YES : MAYBE, node->parts->pdata[0], adrift)) break;
  }
  // A `while` is not counted out. In a second pass, whatever the first one changed is not known.
  for (int pass = 0; node->kind == SHELL_WHILE && pass < 2; pass++) {
    shell_run(shell, node->parts->pdata[0]);
    if (shell->status == NO || !run_pass(shell, MAYBE, node->parts->pdata[1], adrift)) break;
  }
  if (shell->adrift <= SHELL_BREAK) shell->adrift = adrift;
}

// Runs a function's body or a sourced file, up to its `return`.
static void run_body(Shell *shell, const ShellNode *body, Words *arguments) {
  Shell outer = *shell;
  shell->arguments = arguments;
  shell->hidden = reader_table(shell->reader);
  shell_run(shell, body);
  Words *names = table_keys(shell->reader, shell->hidden);
  EACH (char, name, names)
    g_hash_table_insert(shell->variables, name, g_hash_table_lookup(shell->hidden, name));
  shell->arguments = outer.arguments;
  shell->hidden = outer.hidden;
  shell->adrift = outer.adrift;
  if (shell->flow != SHELL_EXIT) shell->flow = SHELL_GO_ON;
}

// export A=1 B, local c=2
static void declare(Shell *shell, const Words *words, guint at) {
  gboolean exports = g_str_equal(words->pdata[at], "export");
  for (at++; at < words->len; at++) {
    const char *word = words->pdata[at];
    char *name = (char *)text_part(shell->reader, word, text_name_length(word));
    if (exports)
      g_hash_table_add(shell->exported, name);
    else if (shell->hidden && !g_hash_table_contains(shell->hidden, name))
      g_hash_table_insert(shell->hidden, name, (char *)shell_get(shell, name));
    shell_assign(shell, word);
  }
}

static void run_words(Shell *shell, const ShellNode *node, const Words *words) {
  Reader *reader = shell->reader;
  const ShellNode *function = g_hash_table_lookup(shell->functions, words->pdata[0]);
  gboolean unsure = shell->adrift || strstr(words->pdata[0], PERHAPS);
  reader->unsure += unsure;
  if (function)
    run_body(shell, function, list_from(reader, words, 1));
  else
    shell->status = shell_command(shell, node, words);
  reader->unsure -= unsure;
}

static void run_command(Shell *shell, const ShellNode *node) {
  Reader *reader = shell->reader;
  guint at = 0;
  while (pattern_found("\\A[A-Za-z_]\\w*(\\[.*\\])?\\+?=", list_at(node->words, at))) at++;
  const char *first = list_at(node->words, at);
  if (words_have("export local declare typeset readonly", first)) {
    shell->status = YES;
    return declare(shell, node->words, at);
  }
  Words *words = list_new(reader);
  shell->asks_if_empty = words_have("[ [[ test", first) &&
                         (strings_has(node->words, "-z") || strings_has(node->words, "-n"));
  for (guint i = at; i < node->words->len; i++) {
    if (g_str_equal(first, "[["))
      list_add(reader, words, shell_expand_whole(shell, node->words->pdata[i]));
    else
      shell_expand(shell, node->words->pdata[i], words);
  }
  shell->asks_if_empty = FALSE;
  // Assignments ahead of a command hold for it alone.
  Shell inner = *shell;
  if (at && words->len) {
    inner = shell_copy(shell);
    inner.exported = table_copy(reader, shell->exported);
  }
  Shell *used = at && words->len ? &inner : shell;
  if (!words->len) shell->status = YES;
  for (guint i = 0; i < at; i++) {
    const char *name = shell_assign(used, node->words->pdata[i]);
    if (name && words->len) g_hash_table_add(used->exported, (char *)name);
  }
  if (words->len) run_words(used, node, words);
  shell->status = used->status;
}

// What it prints still describes TensorFlow or CUDA if what went in did, unless it may be dropped.
static void run_pipe(Shell *shell, const ShellNode *node) {
  g_autoptr(GString) first = g_string_new(NULL);
  gboolean filtered = FALSE;
  EACH (const ShellNode, part, node->parts) {
    Shell inner = shell_copy(shell);
    inner.output = part == node->parts->pdata[0] ? first : NULL;
    shell_run(&inner, part);
    filtered |= words_have("grep egrep", list_at(part->words, 0));
    shell->status = words_have("tee", list_at(part->words, 0)) ? YES : MAYBE;
  }
  shell_print(shell, *first->str == *SUPPLIED && !filtered ? SUPPLIED : UNKNOWN);
}

static void run_node(Shell *shell, const ShellNode *node) {
  const ShellNode *first = strings_item(node->parts, 0);
  switch (node->kind) {
    case SHELL_COMMAND: return run_command(shell, node);
    case SHELL_PIPE: return run_pipe(shell, node);
    case SHELL_FOR:
    case SHELL_WHILE: return run_loop(shell, node);
    case SHELL_LIST:
      EACH (const ShellNode, part, node->parts) shell_run(shell, part);
      break;
    case SHELL_SUBSHELL: {
      Shell inner = shell_copy(shell);
      shell_run(&inner, first);
      shell->status = inner.status;
      break;
    }
    case SHELL_NOT:
      shell_run(shell, first);
      shell->status = truth_not(shell->status);
      break;
    case SHELL_IF:
      shell_run(shell, first);
      run_branches(shell, shell->status, node->parts->pdata[1], strings_item(node->parts, 2));
      break;
    case SHELL_MATCH: {
      const char *value = shell_expand_whole(shell, node->words->pdata[0]);
      Truth fits = NO;
      for (guint i = 1; i < node->words->len; i++) {
        Truth one = shell_fits(shell, value, shell_expand_whole(shell, node->words->pdata[i]));
        fits = MAX(fits, one);
      }
      shell->status = fits;
      break;
    }
    case SHELL_FUNCTION:
      if (shell->reader->unsure && g_hash_table_contains(shell->functions, node->words->pdata[0]))
        reader_lose(shell->reader, "a function is defined " UNDECIDED);
      g_hash_table_insert(shell->functions, node->words->pdata[0], (void *)first);
      break;
  }
}

void shell_run(Shell *shell, const ShellNode *node) {
  Reader *reader = shell->reader;
  if (!node || shell->flow || !reader_enter(reader)) return;
  if (node->script) {
    reader->script = node->script;
    reader->line = node->line;
  }
  GString *output = shell->output;
  if (node->written) {
    steps_edit(reader, shell->cwd, shell_expand_whole(shell, node->written));
    shell->output = NULL;
  }
  run_node(shell, node);
  shell->output = output;
  reader_leave(reader);
}

void shell_print(Shell *shell, const char *text) {
  if (!shell->output) return;
  text_append(shell->reader, shell->output, shell->adrift ? UNKNOWN : text);
  g_string_append_c(shell->output, '\n');
}

const char *shell_capture(Shell *shell, const char *text) {
  Shell inner = shell_copy(shell);
  inner.output = g_string_new(NULL);
  inner.adrift = SHELL_GO_ON;
  shell_run(&inner, shell_parse(&inner, NULL, text));
  shell->status = inner.status;
  return text_keep(shell->reader, g_strchomp(g_string_free(inner.output, FALSE)));
}

const char *shell_follow(Reader *reader, const char *text, const char *cwd,
                         GHashTable *environment) {
  Shell shell = shell_new(reader, cwd, environment);
  return shell_capture(&shell, text);
}

// Scripts

void shell_run_script(Shell *shell, const Words *words, guint at, gboolean sourced) {
  Reader *reader = shell->reader;
  const char *path = reader_path(reader, shell->cwd, list_at(words, at));
  const char *text = sourced || reader_leads_to(reader, path) ? reader_load(reader, path) : NULL;
  if (!text) {
    if (sourced && path && path_within(reader->root, path) && !strstr(path, "activate"))
      reader_doubt(reader, text_printf(reader, "%s is read, and is not in the project", path));
    return shell_print(shell, UNKNOWN);
  }
  Words *arguments = list_from(reader, words, at + 1);
  const char *script = reader->script;
  int line = reader->line;
  if (sourced) {
    run_body(shell, shell_parse(shell, path, text), arguments->len ? arguments : shell->arguments);
  } else {
    Shell inner = shell_new(reader, shell->cwd, shell_environment(shell));
    inner.script = path;
    inner.arguments = arguments;
    inner.output = shell->output;
    shell_run(&inner, shell_parse(&inner, path, text));
  }
  reader->script = script;
  reader->line = line;
}

void shell_read(Reader *reader) {
  const char *script = reader->script;
  const char *text = reader_load(reader, script);
  if (!text) return;
  reader->compiles = steps_mentions_linking(text);
  // A script is run in its own folder, or else in the nearest one above that has its files.
  const char *cwd = script;
  do {
    cwd = text_keep(reader, g_path_get_dirname(cwd));
    g_hash_table_remove_all(reader->made);
    Shell shell = shell_new(reader, cwd, NULL);
    shell.script = script;
    shell_run(&shell, shell_parse(&shell, script, text));
  } while (reader->compiles && !reader->targets->len && strlen(cwd) > strlen(reader->root));
}
