// What the shell's builtins and the small programs of a build script do and print.
#include "base/pattern.h"
#include "ops/targets/make.h"
#include "ops/targets/shell.h"
#include "ops/targets/steps.h"

#define FOLDER_STACK "pushd[]"

// The arguments that are no options.
static Words *operands(Shell *shell, const Words *words) {
  Words *list = list_new(shell->reader);
  for (guint i = 1; i < words->len; i++)
    if (*list_at(words, i) != '-') list_add(shell->reader, list, words->pdata[i]);
  return list;
}

// Conditions

static Truth test_file(Shell *shell, char letter, const char *file) {
  Reader *reader = shell->reader;
  const char *path = reader_path(reader, shell->cwd, file);
  const Step *step = path ? g_hash_table_lookup(reader->made, path) : NULL;
  if (step) return step->unsure ? MAYBE : YES;
  GFileTest test = letter == 'd'   ? G_FILE_TEST_IS_DIR
                   : letter == 'f' ? G_FILE_TEST_IS_REGULAR
                                   : G_FILE_TEST_EXISTS;
  Truth exists = reader_exists(reader, shell->cwd, file, test);
  // What an earlier build left must not decide whether the script builds.
  return words_end(".o .a .so", file) ? MIN(exists, MAYBE) : exists;
}

static Truth compare(Shell *shell, const char *a, const char *sign, const char *b) {
  if (words_have("= ==", sign)) return shell_fits(shell, a, b);
  if (g_str_equal(sign, "!=")) return truth_not(shell_fits(shell, a, b));
  gint64 x, y;
  if (!words_have("-eq -ne -lt -le -gt -ge", sign) ||
      !g_ascii_string_to_signed(a, 10, G_MININT, G_MAXINT, &x, NULL) ||
      !g_ascii_string_to_signed(b, 10, G_MININT, G_MAXINT, &y, NULL))
    return MAYBE;
  return truth_of(words_have(x < y ? "-ne -lt -le" : x > y ? "-ne -gt -ge" : "-eq -le -ge", sign));
}

static Truth test_one(Shell *shell, const Words *words, guint from, guint to) {
  gboolean negated = from + 1 < to && g_str_equal(words->pdata[from], "!");
  from += negated;
  const char *first = list_at(words, from), *second = list_at(words, from + 1);
  Truth truth = from == to ? NO : MAYBE;
  if (to - from == 1) truth = text_filled(first);
  if (to - from == 2 && g_str_equal(first, "-n")) truth = text_filled(second);
  if (to - from == 2 && g_str_equal(first, "-z")) truth = truth_not(text_filled(second));
  if (to - from == 2 && words_have("-e -f -d -r -s -x", first))
    truth = test_file(shell, first[1], second);
  if (to - from == 3) truth = compare(shell, first, second, list_at(words, from + 2));
  return negated ? truth_not(truth) : truth;
}

// [ a -a b -o c ], [[ a && b || c ]]
static Truth run_test(Shell *shell, const Words *words) {
  if (strings_has(words, "(")) return MAYBE;
  guint end = MAX(words->len - (*list_at(words, 0) == '['), 1);
  Truth any = NO, all = YES;
  for (guint from = 1, at = 1; at <= end; at++) {
    if (at < end && !words_have("-a -o && ||", words->pdata[at])) continue;
    Truth one = test_one(shell, words, from, at);
    all = MIN(all, one);
    from = at + 1;
    if (at < end && words_have("-a &&", words->pdata[at])) continue;
    any = MAX(any, all);
    all = YES;
  }
  return any;
}

// which nvcc, command -v g++
static Truth run_which(Shell *shell, const Words *words) {
  const char *program = list_at(operands(shell, words), 0);
  if (words_have("nvcc nvidia-smi", path_name(program))) {
    if (shell->reader->gpu)
      shell_print(shell, text_printf(shell->reader, "/usr/local/cuda/bin/%s", path_name(program)));
    return truth_of(shell->reader->gpu);
  }
  gboolean usual = words_have("g++ gcc python python3", program);
  shell_print(shell, usual ? text_printf(shell->reader, UNKNOWN "/%s", program) : UNKNOWN);
  return usual ? YES : MAYBE;
}

// The shell's state

static Truth run_cd(Shell *shell, const Words *words) {
  Reader *reader = shell->reader;
  const char *before = text_of_path(reader, shell->cwd);
  const char *folder = list_at(operands(shell, words), 0);
  const char *stack = shell_get(shell, FOLDER_STACK);
  if (g_str_equal(words->pdata[0], "pushd")) {
    shell_set(shell, FOLDER_STACK, text_printf(reader, "%s:%s", before, stack ? stack : ""));
  } else if (g_str_equal(words->pdata[0], "popd")) {
    folder = stack && strchr(stack, ':') ? text_part(reader, stack, strcspn(stack, ":")) : "";
    if (*folder) shell_set(shell, FOLDER_STACK, strchr(stack, ':') + 1);
  } else if (strings_has(words, "-")) {
    folder = shell_get(shell, "OLDPWD");
  }
  shell_set(shell, "OLDPWD", before);
  shell->cwd = folder && *folder && !shell->adrift ? reader_path(reader, shell->cwd, folder) : NULL;
  return YES;
}

static Truth run_jump(Shell *shell, const Words *words) {
  const char *name = words->pdata[0], *code = list_at(words, 1);
  Truth status = !*code ? shell->status : text_equal(code, "0");
  // A check that ends the script with an error is one that its user satisfies.
  if (*name == 'e') shell->flow = !*code || status == YES ? SHELL_EXIT : SHELL_GO_ON;
  if (*name == 'r') shell->flow = SHELL_RETURN;
  if (*name == 'b') shell->flow = SHELL_BREAK;
  if (*name == 'c') shell->flow = SHELL_CONTINUE;
  return status;
}

static Truth run_forget(Shell *shell, const Words *words) {
  gboolean unsets = g_str_equal(words->pdata[0], "unset");
  for (guint i = 1; i < words->len; i++) {
    const char *word = words->pdata[i];
    const char *name = text_part(shell->reader, word, text_name_length(word));
    shell_set(shell, name, unsets ? NULL : UNKNOWN);
    shell_set(shell, text_printf(shell->reader, "%s[]", name), NULL);
  }
  return unsets ? YES : MAYBE;
}

static Truth run_shift(Shell *shell, const Words *words) {
  guint count = words->len > 1 ? (guint)g_ascii_strtoull(words->pdata[1], NULL, 10) : 1;
  shell->arguments =
      shell->arguments && count ? list_from(shell->reader, shell->arguments, count) : NULL;
  return YES;
}

static Truth run_set(Shell *shell, const Words *words) {
  if (g_str_equal(list_at(words, 1), "--")) shell->arguments = list_from(shell->reader, words, 2);
  return YES;
}

static Truth run_eval(Shell *shell, const Words *words) {
  shell_run(shell, shell_parse(shell, NULL, list_join(shell->reader, words, 1, " ")));
  return shell->status;
}

static Truth run_source(Shell *shell, const Words *words) {
  shell_run_script(shell, words, 1, TRUE);
  return YES;
}

// bash -e x.sh a, sh -c 'a'
static Truth run_shell(Shell *shell, const Words *words) {
  guint at = 1;
  while (*list_at(words, at) == '-') at++;
  if (at > 1 && strchr(words->pdata[at - 1], 'c'))
    shell_print(shell, shell_follow(shell->reader, list_at(words, at), shell->cwd,
                                    shell_environment(shell)));
  else
    shell_run_script(shell, words, at, FALSE);
  return YES;
}

static Truth run_make(Shell *shell, const Words *words) {
  make_follow(shell->reader, words, shell->cwd, shell_environment(shell));
  shell_print(shell, UNKNOWN);
  return YES;
}

// Programs that print

static Truth run_echo(Shell *shell, const Words *words) {
  guint from = 1 + words_have("-n -e", list_at(words, 1));
  shell_print(shell, list_join(shell->reader, words, from, " "));
  return YES;
}

static Truth run_uname(Shell *shell, const Words *words) {
  const char *option = words->len == 1 ? "-s" : words->len == 2 ? words->pdata[1] : "";
  shell_print(shell, words_have("-s", option)      ? "Linux"
                     : words_have("-m -p", option) ? "x86_64"
                                                   : UNKNOWN);
  return YES;
}

static Truth run_path(Shell *shell, const Words *words) {
  Reader *reader = shell->reader;
  const Words *paths = operands(shell, words);
  const char *program = words->pdata[0], *path = list_at(paths, 0), *suffix = list_at(paths, 1);
  if (g_str_equal(program, "dirname")) {
    shell_print(shell, text_folder(reader, path));
  } else if (g_str_equal(program, "basename")) {
    const char *name = text_keep(reader, g_path_get_basename(path));
    size_t length = strlen(name) - (g_str_has_suffix(name, suffix) ? strlen(suffix) : 0);
    gboolean plain = paths->len + 1 == words->len && text_known(path) && text_known(suffix);
    shell_print(shell, plain ? text_part(reader, name, length) : UNKNOWN);
  } else if (paths->len > 1 || words_have("--rel*", list_at(words, 1))) {
    shell_print(shell, UNKNOWN);
  } else {
    shell_print(shell, text_absolute(reader, shell->cwd, path));
  }
  return YES;
}

static Truth run_ls(Shell *shell, const Words *words) {
  Reader *reader = shell->reader;
  const char *folder = words->len == 1 ? shell->cwd : NULL;
  if (words->len == 2) folder = reader_path(reader, shell->cwd, words->pdata[1]);
  if (reader_finds(reader, folder, G_FILE_TEST_IS_DIR)) {
    shell_print(shell, list_join(reader, steps_glob(reader, folder, "*"), 0, "\n"));
    return YES;
  }
  Truth all = words->len > 1 ? YES : MAYBE;
  for (guint i = 1; i < words->len; i++) {
    Truth exists = test_file(shell, 'f', words->pdata[i]);
    all = MIN(all, exists);
  }
  shell_print(shell, all == YES ? list_join(reader, words, 1, "\n") : UNKNOWN);
  return all == YES ? YES : MAYBE;
}

// find a b -type f -name '*.cc', with nothing else.
static Truth run_find(Shell *shell, const Words *words) {
  Reader *reader = shell->reader;
  guint options = 1;
  while (options < words->len && *list_at(words, options) != '-') options++;
  g_auto(GStrv) parts =
      pattern_match("\\A(-maxdepth 1 )?(?:-type f )?-name ([^ /]+)(?: -type f)?(?: -print)?\\z",
                    list_join(reader, words, options, " "));
  if (!parts || options == 1) shell_print(shell, UNKNOWN);
  for (guint i = 1; parts && i < options; i++) {
    const char *pattern =
        text_printf(reader, "%s/%s%s", list_at(words, i), *parts[1] ? "" : "**/", parts[2]);
    shell_print(shell, list_join(reader, steps_glob(reader, shell->cwd, pattern), 0, "\n"));
  }
  return YES;
}

// It prints flags, and no names of the project's files.
static Truth run_pkg_config(Shell *shell, const Words *words) {
  if (strings_has(words, "--libs"))
    shell_print(shell, "-l" UNKNOWN);
  else
    shell_print(shell, strings_has(words, "--cflags") ? "-I" UNKNOWN : UNKNOWN);
  return MAYBE;
}

static const struct {
  const char *names;
  Truth (*run)(Shell *shell, const Words *words);  // NULL for one that only has a status
  Truth status;
} kCommands[] = {
    {"true : mkdir touch chmod trap wait shopt", NULL, YES},
    {"false getopts", NULL, NO},
    {"[ [[ test", run_test},
    {"which type hash", run_which},
    {"cd pushd popd", run_cd},
    {"exit return break continue", run_jump},
    {"unset read mapfile readarray let", run_forget},
    {"shift", run_shift},
    {"set", run_set},
    {"eval", run_eval},
    {". source", run_source},
    {"sh bash", run_shell},
    {"make gmake", run_make},
    {"echo", run_echo},
    {"uname", run_uname},
    {"dirname basename realpath readlink pwd", run_path},
    {"ls", run_ls},
    {"find", run_find},
    {"pkg-config", run_pkg_config},
};

// SUPPLIED if a command that is not followed asks about TensorFlow or CUDA, else UNKNOWN.
static const char *unknown_output(Shell *shell, const ShellNode *node, const Words *words) {
  Reader *reader = shell->reader;
  if (words_have("cat grep sed awk git xargs printf", words->pdata[0])) return UNKNOWN;
  const char *code = text_printf(reader, "%s %s", list_join(reader, words, 0, " "),
                                 node->input ? node->input : "");
  return text_computed_by(text_replace(reader, code, text_of_path(reader, reader->root), ""));
}

Truth shell_command(Shell *shell, const ShellNode *node, const Words *words) {
  Reader *reader = shell->reader;
  if (g_str_equal(words->pdata[0], "command") && g_str_equal(list_at(words, 1), "-v"))
    return run_which(shell, words);
  const char *program = text_bare(reader, words->pdata[0]);
  // ((i++))
  if (g_str_has_prefix(program, "((")) {
    Words *names = list_split(reader, text_printf(reader, "let %s", program), "()+-*/=<>!; $");
    return run_forget(shell, names);
  }
  Words *command = list_of(reader, path_name(program));
  list_extend(reader, command, words, 1);
  for (size_t i = 0; i < G_N_ELEMENTS(kCommands); i++)
    if (words_have(kCommands[i].names, command->pdata[0]))
      return kCommands[i].run ? kCommands[i].run(shell, command) : kCommands[i].status;
  if (words_end(".sh", program)) {
    shell_run_script(shell, words, 0, FALSE);
    return YES;
  }
  if (shell->output) shell_print(shell, unknown_output(shell, node, words));
  if (steps_take(reader, words, shell->cwd)) return YES;
  return words_have("nvcc nvidia-smi", command->pdata[0]) ? truth_of(reader->gpu) : MAYBE;
}
