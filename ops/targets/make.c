#include "ops/targets/make.h"

#include "base/pattern.h"

#define NOT_READ "the Makefile has a line that is not read"

static const char kBuiltInVariables[] =
    "CC = cc\nCXX = g++\nAR = ar\nARFLAGS = rv\nRM = rm -f\nOUTPUT_OPTION = -o $@\n"
    "COMPILE.c = $(CC) $(CFLAGS) $(CPPFLAGS) -c\nCOMPILE.cc = $(CXX) $(CXXFLAGS) $(CPPFLAGS) -c\n"
    "COMPILE.cpp = $(COMPILE.cc)\nLINK.cc = $(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS)\n"
    "LINK.cpp = $(LINK.cc)\nLINK.o = $(CC) $(LDFLAGS)\n"
    "@D = $(patsubst %/,%,$(dir $@))\n@F = $(notdir $@)\n"
    "<D = $(patsubst %/,%,$(dir $<))\n<F = $(notdir $<)\n"
    "*D = $(patsubst %/,%,$(dir $*))\n*F = $(notdir $*)\n";
static const char kBuiltInRules[] =
    "%.o: %.c; $(COMPILE.c) -o $@ $<\n"
    "%.o: %.cc; $(COMPILE.cc) -o $@ $<\n"
    "%.o: %.cpp; $(COMPILE.cpp) -o $@ $<\n";

// One ifeq with its elses.
typedef struct {
  Truth holds;  // whether the current branch is taken
  Truth taken;  // whether it or an earlier one is
} Condition;

// A text that is being read.
typedef struct {
  Make *make;
  const char *script;
  const char *at;     // the next line
  int next_line;      // its number
  Words *conditions;  // Condition: those that enclose it
  Words *recipe;      // of the rule above, or NULL
} Lines;

// The next line with its continuations.
static const char *next_line(Lines *lines) {
  Reader *reader = lines->make->reader;
  const char *start = lines->at;
  const char *end = start;
  if (lines->script) {
    reader->script = lines->script;
    reader->line = lines->next_line;
  }
  for (; *end && *end != '\n'; end++) {
    if (*end != '\\' || !end[1]) continue;
    end++;
    lines->next_line += *end == '\n';
  }
  lines->next_line++;
  lines->at = end + (*end != 0);
  return text_part(reader, start, end - start);
}

// On one line, without its comment or leading blanks.
static const char *clean_line(Reader *reader, const char *line) {
  char *joined = pattern_replace("(?<![ \\t])[ \\t]*+(\\\\\\n[ \\t]*+)++", line, " ");
  const char *end = make_seek(joined, "#");
  while (*end && end > joined && end[-1] == '\\') end = make_seek(end + 1, "#");
  joined[end - joined] = 0;
  return text_replace(reader, text_keep(reader, g_strchug(joined)), "\\#", "#");
}

// If `*text` starts with one of the words, moves past it and returns it.
static const char *take_keyword(Reader *reader, const char **text, const char *words) {
  size_t length = strcspn(*text, BLANKS "(");
  const char *word = text_part(reader, *text, length);
  const char *rest = *text + length + strspn(*text + length, BLANKS);
  if (!words_have(words, word) || words_have("=* :* +=* ?=*", rest)) return NULL;
  *text = rest;
  return word;
}

// Conditions

static Truth decide(Make *make, const char *keyword, const char *text) {
  Reader *reader = make->reader;
  Truth truth = MAYBE;
  g_auto(GStrv) quoted = pattern_match("\\A([\"'])(.*?)\\1\\s*([\"'])(.*?)\\3\\s*\\z", text);
  const char *comma = *text == '(' ? make_seek(text + 1, ",") : "";
  if (g_str_has_suffix(keyword, "def")) {
    const char *value = make_get(make, text_stripped(reader, make_expand(make, text)));
    truth = value ? text_filled(value) : make->incomplete ? MAYBE : NO;
  } else if (quoted) {
    const char *left = make_expand(make, quoted[2]);
    truth = text_equal(left, make_expand(make, quoted[4]));
  } else if (*comma) {
    const char *second = comma + 1 + strspn(comma + 1, BLANKS);
    g_autofree char *first = g_strchomp(g_strndup(text + 1, comma - text - 1));
    const char *left = make_expand(make, first);
    truth = text_equal(
        left, make_expand(make, text_part(reader, second, make_seek(second, ")") - second)));
  }
  return keyword[2] == 'n' ? truth_not(truth) : truth;
}

static gboolean is_skipped(const Lines *lines) {
  const Condition *last = strings_item(lines->conditions, lines->conditions->len - 1);
  return last && last->holds == NO;
}

// Returns whether the line is an ifeq, else or the like.
static gboolean take_condition(Lines *lines, const char *text) {
  Reader *reader = lines->make->reader;
  const char *closer = take_keyword(reader, &text, "else endif");
  const char *keyword = take_keyword(reader, &text, "ifeq ifneq ifdef ifndef");
  if (!closer && !keyword) return FALSE;
  if (closer && !lines->conditions->len) {
    reader_lose(reader, NOT_READ);
    return TRUE;
  }
  Condition *condition;
  if (closer) {
    condition = g_ptr_array_remove_index(lines->conditions, lines->conditions->len - 1);
    reader->unsure -= condition->holds == MAYBE;
    if (g_str_equal(closer, "endif")) return TRUE;
  } else {
    condition = READER_NEW(reader, Condition);
    condition->taken = truth_of(is_skipped(lines));
  }
  Truth holds = condition->taken == YES ? NO : keyword ? decide(lines->make, keyword, text) : YES;
  condition->holds = MIN(holds, truth_not(condition->taken));
  condition->taken = MAX(condition->taken, holds);
  reader->unsure += condition->holds == MAYBE;
  g_ptr_array_add(lines->conditions, condition);
  return TRUE;
}

// Variables

typedef struct {
  const char *name;  // expanded
  char kind;         // the byte before the =, one of :+?!; or = for none
  const char *value;
  gboolean fixed, exported;
} Assignment;

static void take_modifiers(Reader *reader, const char **text, Assignment *assignment) {
  for (const char *word; (word = take_keyword(reader, text, "override export private"));) {
    assignment->fixed |= *word == 'o';
    assignment->exported |= *word == 'e';
  }
}

// Whether `text` is NAME = value.
static gboolean parse_assignment(Make *make, const char *text, Assignment *assignment) {
  const char *end = make_seek(text, ":=;");
  const char *sign = end + strspn(end, ":");
  if (*sign != '=') return FALSE;
  if (end > text && strchr("+?!", end[-1])) end--;
  assignment->kind = *end;
  assignment->name =
      text_stripped(make->reader, make_expand(make, text_part(make->reader, text, end - text)));
  assignment->value = sign + 1 + strspn(sign + 1, " \t");
  return TRUE;
}

// What a variable becomes, or NULL if it stays. `old` is its value in the same scope, or NULL.
static MakeVariable *assigned(Make *make, const Assignment *assignment, const MakeVariable *old) {
  Reader *reader = make->reader;
  const MakeVariable *global = make_find(make->globals, assignment->name);
  if (global && global->fixed && !assignment->fixed) return NULL;
  gboolean fallback = assignment->kind == '?' && global;
  if (fallback && (!global->unsure || (global->before && !global->before->unsure))) return NULL;
  MakeVariable *variable = READER_NEW(reader, MakeVariable);
  variable->append = assignment->kind == '+';
  variable->simple = variable->append ? old && old->simple : strchr(":!", assignment->kind) != NULL;
  variable->text = variable->simple ? make_expand(make, assignment->value) : assignment->value;
  if (assignment->kind == '!') variable->text = make_shell(make, variable->text);
  variable->fixed = assignment->fixed;
  variable->unsure = reader->unsure || fallback;
  variable->before = old;
  if (variable->append && !variable->unsure && old && !old->unsure) {
    variable->text =
        text_printf(reader, "%s%s%s", old->text, *old->text ? " " : "", variable->text);
    variable->append = old->append;
    variable->before = old->before;
  }
  return variable;
}

static void assign(Make *make, const Assignment *assignment) {
  char *name = (char *)assignment->name;
  if (!text_known(name)) reader_doubt(make->reader, "the script computes the name of a variable");
  MakeVariable *variable = assigned(make, assignment, make_find(make->globals, name));
  if (variable) g_hash_table_insert(make->globals->variables, name, variable);
  if (assignment->exported) g_hash_table_add(make->exported, name);
}

// The lines up to the `endef`.
static const char *read_definition(Lines *lines) {
  Reader *reader = lines->make->reader;
  Words *body = list_new(reader);
  for (int depth = 1; *lines->at && !reader->exhausted;) {
    const char *line = next_line(lines);
    const char *text = line + strspn(line, " ");
    const char *keyword = take_keyword(reader, &text, "define endef");
    if (keyword) depth += *keyword == 'd' ? 1 : -1;
    if (!depth) break;
    list_add(reader, body, line);
  }
  return list_join(reader, body, 0, "\n");
}

// Rules

// Make takes ./a for a.
static Words *file_names(Make *make, const char *text) {
  Reader *reader = make->reader;
  Words *written = list_split(reader, text, BLANKS);
  Words *names = list_new(reader);
  EACH (const char, word, written) {
    const char *name = word;
    while (g_str_has_prefix(name, "./") && name[1 + strspn(name + 1, "/")])
      name += 1 + strspn(name + 1, "/");
    Words *files = strpbrk(name, "*?") ? reader_glob(reader, make->cwd, name) : NULL;
    list_extend(reader, names, files && files->len ? files : list_of(reader, name), 0);
  }
  return names;
}

static void add_line(Lines *lines, const char *text) {
  Reader *reader = lines->make->reader;
  MakeLine *line = READER_NEW(reader, MakeLine);
  *line = (MakeLine){.text = text, .script = reader->script, .line = reader->line};
  line->unsure = reader->unsure > 0;
  list_add(reader, lines->recipe, line);
}

static void add_rule(Make *make, MakeRule *rule) {
  Reader *reader = make->reader;
  // .cu.o: is %.o: %.cu
  g_auto(GStrv) suffixes = pattern_match("\\A(\\.(?:c|cc|cpp|cxx|cu))(\\.\\w+)\\z", rule->target);
  if (suffixes && !rule->needs->len) {
    rule->target = text_printf(reader, "%%%s", suffixes[2]);
    rule->needs = list_of(reader, text_printf(reader, "%%%s", suffixes[1]));
  }
  if (strchr(rule->target, '%')) return list_add(reader, make->patterns, rule);
  Words *rules = g_hash_table_lookup(make->rules, rule->target);
  if (rules) return list_add(reader, rules, rule);
  g_hash_table_insert(make->rules, (char *)rule->target, list_of(reader, rule));
  if (*rule->target != '.' || strchr(rule->target, '/'))
    list_add(reader, make->targets, rule->target);
}

// `rest` is what follows the colon: needs | ordered, or pattern: needs
static void add_rules(Lines *lines, const Words *targets, const char *rest, gboolean adds) {
  Make *make = lines->make;
  Reader *reader = make->reader;
  const char *colon = strchr(rest, ':');
  const char *pattern =
      colon ? list_at(file_names(make, text_part(reader, rest, colon - rest)), 0) : NULL;
  if (colon) rest = colon + 1;
  const char *bar = strchrnul(rest, '|');
  Words *needs = file_names(make, text_part(reader, rest, bar - rest));
  Words *ordered = file_names(make, bar + (*bar != 0));
  EACH (const char, written, targets) {
    MakeRule *rule = READER_NEW(reader, MakeRule);
    *rule = (MakeRule){.needs = needs, .ordered = ordered, .recipe = lines->recipe, .adds = adds};
    rule->target = text_bare(reader, written);
    rule->unsure = reader->unsure > 0;
    rule->stem = pattern ? make_stem(make, pattern, rule->target) : NULL;
    add_rule(make, rule);
  }
}

// targets: needs; recipe, or targets: NAME = value
static void take_rule(Lines *lines, const char *text) {
  Make *make = lines->make;
  Reader *reader = make->reader;
  const char *colon = make_seek(text, ":");
  Words *targets = file_names(make, make_expand(make, text_part(reader, text, colon - text)));
  const char *rest = colon + strspn(colon, ":");
  rest += strspn(rest, BLANKS);
  Assignment assignment = {0};
  const char *setting_text = rest;
  take_modifiers(reader, &setting_text, &assignment);
  if (parse_assignment(make, setting_text, &assignment)) {
    MakeVariable *variable = assigned(make, &assignment, NULL);
    EACH (const char, target, variable ? targets : NULL) {
      MakeSetting *setting = READER_NEW(reader, MakeSetting);
      *setting = (MakeSetting){text_bare(reader, target), assignment.name, variable};
      list_add(reader, make->settings, setting);
    }
    return;
  }
  const char *semicolon = make_seek(rest, ";");
  lines->recipe = list_new(reader);
  if (*semicolon) add_line(lines, semicolon + 1);
  add_rules(lines, targets, make_expand(make, text_part(reader, rest, semicolon - rest)),
            colon[1] == ':');
}

// Files

static gboolean read_file(Make *make, const char *name) {
  Reader *reader = make->reader;
  const char *path = reader_path(reader, make->cwd, name);
  const char *text = reader_load(reader, path);
  if (!text) return FALSE;
  assign(make, &(Assignment){.name = "MAKEFILE_LIST", .kind = '+', .value = name});
  make_evaluate(make, path, text);
  return TRUE;
}

static void include(Make *make, const char *text, gboolean needed) {
  Reader *reader = make->reader;
  Words *names = file_names(make, make_expand(make, text));
  EACH (const char, name, names) {
    if (words_end(".d .dep .depend", name)) continue;
    gboolean unsure = strstr(name, PERHAPS) != NULL;
    reader->unsure += unsure;
    gboolean found = read_file(make, text_bare(reader, name));
    reader->unsure -= unsure;
    if (found || !needed) continue;
    make->incomplete = TRUE;
    reader_doubt(reader, text_printf(reader, "%s is included, and is not in the project", name));
  }
}

// A line that is no assignment.
static void take_statement(Lines *lines, const char *text, gboolean exported) {
  Make *make = lines->make;
  Reader *reader = make->reader;
  const char *keyword =
      take_keyword(reader, &text, "include -include sinclude vpath undefine unexport");
  if (words_have("include -include sinclude", keyword)) return include(make, text, *keyword == 'i');
  if (!keyword && !exported && *make_seek(text, ":")) return take_rule(lines, text);
  const char *expanded = make_expand(make, text);
  Words *words = list_split(reader, expanded, BLANKS ":");
  if (exported) {
    make->exports_all |= !words->len;
    EACH (char, name, words) g_hash_table_add(make->exported, name);
  } else if (words_have("vpath", keyword)) {
    list_extend(reader, make->folders, words, 1);
  } else if (keyword) {
    GHashTable *table = keyword[2] == 'd' ? make->globals->variables : make->exported;
    EACH (const char, name, words) g_hash_table_remove(table, name);
  } else if (*make_seek(expanded, ":")) {
    take_rule(lines, expanded);
  } else if (words->len && text_known(expanded)) {
    reader_lose(reader, NOT_READ);
  }
}

static void take_line(Lines *lines, const char *line) {
  Make *make = lines->make;
  Reader *reader = make->reader;
  if (*line == '\t' && lines->recipe) {
    if (!is_skipped(lines)) add_line(lines, text_replace(reader, line + 1, "\\\n\t", "\\\n"));
    return;
  }
  const char *text = clean_line(reader, line);
  if (!*text || take_condition(lines, text)) return;
  Assignment assignment = {.kind = '='};
  take_modifiers(reader, &text, &assignment);
  const char *body = take_keyword(reader, &text, "define") ? read_definition(lines) : NULL;
  if (is_skipped(lines)) return;
  lines->recipe = NULL;
  if (!parse_assignment(make, text, &assignment)) {
    if (!body) return take_statement(lines, text, assignment.exported);
    assignment.name = text_stripped(reader, make_expand(make, text));
  }
  if (body) assignment.value = body;
  assign(make, &assignment);
}

void make_evaluate(Make *make, const char *script, const char *text) {
  Reader *reader = make->reader;
  if (!reader_enter(reader)) return;
  Lines lines = {.make = make, .script = script, .at = text, .next_line = 1};
  lines.conditions = list_new(reader);
  int unsure = reader->unsure;
  while (*lines.at && reader_spend(reader, 4)) take_line(&lines, next_line(&lines));
  if (lines.conditions->len) reader_lose(reader, NOT_READ);
  reader->unsure = unsure;
  reader_leave(reader);
}

// make -C folder -f file NAME=value goal. Returns the file, or NULL if none is named.
static const char *take_arguments(Make *make, const Words *words, Words *goals) {
  Reader *reader = make->reader;
  const char *file = NULL;
  const char *command = "make";  // which hands the variables on to another make
  for (guint i = 1; i < words->len; i++) {
    const char *word = words->pdata[i];
    Assignment assignment = {.fixed = TRUE, .exported = TRUE};
    if (words_have("-C* -f*", word)) {
      const char *value = word[2] ? word + 2 : list_at(words, ++i);
      if (word[1] == 'f') file = value;
      if (word[1] == 'C') make->cwd = reader_path(reader, make->cwd, value);
    } else if (words_have("--directory* --file* --makefile* -e", word)) {
      make->cwd = NULL;
    } else if (*word != '-' && parse_assignment(make, word, &assignment)) {
      assign(make, &assignment);
      command = text_printf(reader, "%s %s", command, text_keep(reader, g_shell_quote(word)));
    } else if (*word != '-' && !g_str_equal(words->pdata[i - 1], "-j")) {
      list_add(reader, goals, word);
    }
  }
  make_bind(make, make->globals, "MAKE", command);
  make_bind(make, make->globals, "MAKECMDGOALS", list_join(reader, goals, 0, " "));
  make_bind(make, make->globals, "CURDIR", text_of_path(reader, make->cwd));
  make_bind(make, make->globals, "PWD", text_of_path(reader, make->cwd));
  return file;
}

static const char *usual_file(Make *make) {
  static const char *const kNames[] = {"GNUmakefile", "makefile"};
  for (size_t i = 0; i < G_N_ELEMENTS(kNames); i++)
    if (reader_exists(make->reader, make->cwd, kNames[i], G_FILE_TEST_IS_REGULAR) == YES)
      return kNames[i];
  return "Makefile";
}

Make *make_load(Reader *reader, const Words *words, const char *cwd, GHashTable *environment,
                Words *goals) {
  Make *make = READER_NEW(reader, Make);
  *make = (Make){.reader = reader,
                 .cwd = cwd,
                 .rules = reader_table(reader),
                 .targets = list_new(reader),
                 .patterns = list_new(reader),
                 .settings = list_new(reader),
                 .folders = list_new(reader),
                 .exported = table_copy(reader, environment)};
  make->scope = make->globals = make_scope(make, NULL);
  // A condition around the whole run decides nothing within it.
  int unsure = reader->unsure;
  reader->unsure = 0;
  make_evaluate(make, NULL, kBuiltInVariables);
  Words *names = table_keys(reader, make->exported);
  EACH (const char, name, names)
    make_bind(make, make->globals, name, g_hash_table_lookup(environment, name));
  const char *file = take_arguments(make, words, goals);
  if (!file) file = usual_file(make);
  gboolean found =
      reader_leads_to(reader, reader_path(reader, make->cwd, file)) && read_file(make, file);
  guint own = make->patterns->len;
  make_evaluate(make, NULL, kBuiltInRules);
  for (; own < make->patterns->len; own++)
    ((MakeRule *)make->patterns->pdata[own])->built_in = TRUE;
  reader->unsure = unsure;
  return found ? make : NULL;
}
