// What the standard library gives on Linux.
#include "base/pattern.h"
#include "ops/targets/python.h"

static const char *const kFacts[][2] = {
    {"sys.platform", "linux"},      {"os.name", "posix"},
    {"os.sep os.path.sep", "/"},    {"os.pardir os.path.pardir", ".."},
    {"platform.system()", "Linux"}, {"platform.machine() platform.processor()", "x86_64"},
};

static PyValue *text_value(Python *python, const char *text) {
  return python_value(python, PY_TEXT, text);
}

PyValue *python_named(Python *python, const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(kFacts); i++)
    if (words_have(kFacts[i][0], name)) return text_value(python, kFacts[i][1]);
  const char *dot = strrchr(name, '.');
  const char *last = dot ? dot + 1 : name;
  gboolean supplied = words_have("tensorflow* tf tf.*", name) || strstr(name, "sysconfig") ||
                      words_have("get_include numpy.get_include", name);
  PyValue *value = python_value(python, PY_UNKNOWN, supplied ? SUPPLIED : UNKNOWN);
  value->name = name;
  // args.use_cuda, self.with_gpu
  Truth state = *name == '.' && strchr(last, '_') ? reader_switch(python->reader, last) : MAYBE;
  return state == MAYBE ? value : python_boolean(python, state);
}

static const char *field_value(Python *python, const char *field, const PyCall *call, guint *used) {
  if (call) {
    guint position = !*field                                ? (*used)++
                     : g_ascii_isdigit(*field) && !field[1] ? (guint)(*field - '0')
                                                            : G_MAXUINT;
    const PyValue *value = python_argument(call, position, field);
    return value ? value->text : UNKNOWN;
  }
  const PyCode *outer = python->code;
  python->code = python_parse(python->reader, outer->path, field);
  const char *text = python_evaluate(python, 0, python->code->tokens->len - 1)->text;
  python->code = outer;
  return text;
}

PyValue *python_format(Python *python, const char *format, const PyCall *call) {
  Reader *reader = python->reader;
  GString *text = g_string_new(NULL);
  guint used = 0;
  for (const char *c = format; *c && !reader->exhausted; c++) {
    gboolean doubled = strchr("{}", *c) && c[1] == *c;
    if (*c != '{' || doubled) {
      g_string_append_c(text, *c);
      c += doubled;
      continue;
    }
    size_t length = strcspn(c + 1, "}");
    text_append(reader, text, field_value(python, text_part(reader, c + 1, length), call, &used));
    c += length + (c[length + 1] != 0);
  }
  return text_value(python, text_keep(reader, g_string_free(text, FALSE)));
}

static const char *text_argument(const PyCall *call, guint position) {
  const PyValue *value = strings_item(call->positional, position);
  return value ? value->text : "";
}

static const char *join_paths(Reader *reader, const char *path, const PyCall *call) {
  EACH (const PyValue, part, call->positional) {
    gboolean anew = !*path || *part->text == '/';
    path = anew ? part->text : text_printf(reader, "%s/%s", path, part->text);
  }
  return path;
}

static PyValue *absolute(Python *python, const char *path) {
  return text_value(python, text_absolute(python->reader, python->cwd, path));
}

static PyValue *list_method(Python *python, PyValue *self, const PyCall *call) {
  Reader *reader = python->reader;
  PyValue *last = strings_item(call->positional, call->positional->len - 1);
  PyValue *changed = python_list(python, NULL);
  if (g_str_equal(call->name, "copy")) return python_add(python, self, changed);
  if (words_have("index count sort reverse", call->name))
    return python_value(python, PY_UNKNOWN, UNKNOWN);
  if (last && words_have("append add insert extend", call->name)) {
    Words *more = *call->name == 'e' ? python_items(python, last) : list_of(reader, last);
    gboolean front = *call->name == 'i' && *text_argument(call, 0) == '0';
    if (!front) list_extend(reader, changed->items, self->items, 0);
    EACH (PyValue, item, more)
      list_add(reader, changed->items, reader->unsure ? python_perhaps(python, item) : item);
    if (front) list_extend(reader, changed->items, self->items, 0);
  } else {
    // It takes some away.
    gboolean named = last && g_str_equal(call->name, "remove");
    EACH (PyValue, item, self->items) {
      Truth gone = named ? text_equal(item->text, last->text) : MAYBE;
      if (gone != YES || reader->unsure)
        list_add(reader, changed->items, gone == NO ? item : python_perhaps(python, item));
    }
  }
  self->items = changed->items;
  return python_value(python, PY_UNKNOWN, UNKNOWN);
}

static PyValue *dict_method(Python *python, PyValue *self, const PyCall *call) {
  Reader *reader = python->reader;
  if (words_have("get pop", call->name) && text_known(text_argument(call, 0))) {
    PyValue *value = python_entry(python, self, text_argument(call, 0));
    if (!value) value = strings_item(call->positional, 1);
    return value ? value : python_value(python, PY_NONE, "None");
  }
  if (!words_have("items keys values", call->name)) {
    if (!words_have("get copy", call->name)) *self = *python_value(python, PY_UNKNOWN, UNKNOWN);
    return python_value(python, PY_UNKNOWN, UNKNOWN);
  }
  PyValue *list = python_list(python, NULL);
  for (guint i = 0; i + 1 < self->items->len; i += 2) {
    PyValue *pair = python_list(python, NULL);
    list_add(reader, pair->items, self->items->pdata[i]);
    list_add(reader, pair->items, self->items->pdata[i + 1]);
    list_add(reader, list->items,
             *call->name == 'i' ? pair : self->items->pdata[i + (*call->name == 'v')]);
  }
  return list;
}

static PyValue *text_method(Python *python, const char *text, const PyCall *call) {
  Reader *reader = python->reader;
  const char *name = call->name, *first = text_argument(call, 0);
  const PyValue *argument = strings_item(call->positional, 0);
  guint count = call->positional->len;
  if (g_str_equal(name, "format")) return python_format(python, text, call);
  if (g_str_equal(name, "join"))
    return text_value(python, list_join(reader, python_texts(python, argument), 0, text));
  if (g_str_equal(name, "replace") && count == 2)
    return text_value(python, text_replace(reader, text, first, text_argument(call, 1)));
  if (g_str_equal(name, "split") && count <= 1 && strlen(first) == count)
    return python_list(python, list_split(reader, text, count ? first : BLANKS));
  if (g_str_equal(name, "strip") && !count) return text_value(python, text_stripped(reader, text));
  if (words_have("lower upper", name))
    return text_value(
        python, text_keep(reader, (*name == 'l' ? g_ascii_strdown : g_ascii_strup)(text, -1)));
  if (words_have("startswith endswith", name) && text_known(text)) {
    Truth truth = NO;
    Words *parts = python_texts(python, argument);
    EACH (const char, part, parts) {
      gboolean fits = *name == 's' ? g_str_has_prefix(text, part) : g_str_has_suffix(text, part);
      truth = MAX(truth, text_known(part) ? truth_of(fits) : MAYBE);
    }
    return python_boolean(python, truth);
  }
  // A pathlib.Path is its text.
  if (words_have("resolve absolute", name)) return absolute(python, text);
  if (g_str_equal(name, "as_posix")) return text_value(python, text);
  if (g_str_equal(name, "joinpath")) return text_value(python, join_paths(reader, text, call));
  if (words_have("glob rglob", name)) {
    const char *pattern = text_printf(reader, "%s/%s%s", text, *name == 'r' ? "**/" : "", first);
    return python_list(python, reader_glob(reader, python->cwd, pattern));
  }
  return python_value(python, PY_UNKNOWN, text);
}

static PyValue *path_function(Python *python, const char *name, const PyCall *call) {
  Reader *reader = python->reader;
  const char *path = text_argument(call, 0);
  if (g_str_equal(name, "join")) return text_value(python, join_paths(reader, "", call));
  if (g_str_equal(name, "dirname"))
    return text_value(python, strpbrk(path, "/" MARKS) ? text_folder(reader, path) : "");
  if (g_str_equal(name, "basename")) return text_value(python, path_name(path));
  if (words_have("abspath realpath", name)) return absolute(python, path);
  if (words_have("normpath expanduser", name)) return text_value(python, path);
  if (words_have("exists isfile isdir", name))
    return python_boolean(python, reader_exists(reader, python->cwd, path, G_FILE_TEST_EXISTS));
  const char *dot = strrchr(path_name(path), '.');
  if (!g_str_equal(name, "splitext") || !dot) return python_value(python, PY_UNKNOWN, path);
  Words *parts = list_of(reader, text_part(reader, path, dot - path));
  list_add(reader, parts, dot);
  return python_list(python, parts);
}

static PyValue *unknown_function(Python *python, const PyCall *call) {
  const char *code = call->name;
  EACH (const PyValue, argument, call->positional)
    code = text_printf(python->reader, "%s %s", code,
                       list_join(python->reader, python_texts(python, argument), 0, " "));
  const char *dot = strrchr(call->name, '.');
  Truth state = reader_switch(python->reader, dot ? dot + 1 : call->name);
  if (state != MAYBE) return python_boolean(python, state);
  gboolean asks = words_have("subprocess.* os.popen commands.*", call->name);
  return python_value(python, PY_UNKNOWN, asks ? text_computed_by(code) : UNKNOWN);
}

PyValue *python_library(Python *python, PyValue *self, const PyCall *call) {
  Reader *reader = python->reader;
  if (self && self->kind == PY_LIST) return list_method(python, self, call);
  if (self && self->kind == PY_DICT) return dict_method(python, self, call);
  if (self) return text_method(python, self->text, call);
  const char *name = call->name, *text = text_argument(call, 0);
  PyValue *first = strings_item(call->positional, 0);
  PyValue *fact = python_named(python, text_printf(reader, "%s()", name));
  if (fact->kind == PY_TEXT) return fact;
  if (g_str_has_prefix(name, "os.path."))
    return path_function(python, name + strlen("os.path."), call);
  if (words_have("pathlib.Path Path", name)) return path_function(python, "join", call);
  if (g_str_equal(name, "os.getcwd")) return absolute(python, ".");
  if (g_str_equal(name, "os.chdir"))
    python->cwd = reader->unsure ? NULL : reader_path(reader, python->cwd, text);
  if (words_have("glob.glob glob.iglob", name)) {
    if (!g_hash_table_contains(call->named, "recursive"))
      text = text_replace(reader, text, "**", "*");
    return python_list(python, reader_glob(reader, python->cwd, text));
  }
  if (g_str_equal(name, "os.listdir"))
    return python_list(python, reader_glob(reader, reader_path(reader, python->cwd, text), "*"));
  if (words_have("os.getenv os.environ.get", name) && text_known(text)) {
    const char *value = reader_environment(reader, text);
    PyValue *fallback = python_argument(call, 1, "default");
    if (value) return text_value(python, value);
    if (fallback && reader_switch(reader, text) == NO && fallback->kind == PY_TEXT)
      return text_value(python, "0");
    return fallback ? fallback : python_value(python, PY_NONE, "None");
  }
  if (g_str_equal(name, "shlex.split")) return python_list(python, list_split_flags(reader, text));
  if (g_str_equal(name, "dict") && !first && !g_hash_table_contains(call->named, "**")) {
    PyValue *dict = python_value(python, PY_DICT, UNKNOWN);
    EACH (const char, keyword, call->keywords) {
      list_add(reader, dict->items, text_value(python, keyword));
      list_add(reader, dict->items, g_hash_table_lookup(call->named, keyword));
    }
    return dict;
  }
  if (words_have("list sorted tuple set", name)) {
    PyValue *empty = python_list(python, NULL);
    return first ? python_add(python, empty, first) : empty;
  }
  if (g_str_equal(name, "str")) return text_value(python, text);
  if (g_str_equal(name, "bool") && first) return python_boolean(python, python_truth(first));
  if (g_str_equal(name, "int") && pattern_found("^(0|-?[1-9]\\d*|True|False)$", text))
    return python_value(python, PY_NUMBER, *text == 'T' ? "1" : *text == 'F' ? "0" : text);
  return unknown_function(python, call);
}
