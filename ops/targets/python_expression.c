// An expression is a range of tokens. It is cut at its weakest operator, and the parts evaluated.
#include "base/pattern.h"
#include "ops/targets/python.h"

static PyValue *unknown(Python *python) { return python_value(python, PY_UNKNOWN, UNKNOWN); }

// [element for x in xs if condition ...], from the clause at `at`.
static void comprehend(Python *python, Words *items, guint element, guint first, guint at, guint to,
                       gboolean perhaps) {
  Reader *reader = python->reader;
  if (!reader_enter(reader)) return;
  guint next = python_find(python, at + 1, to, "for if");
  if (at >= to) {
    PyValue *item = python_evaluate(python, element, first);
    list_add(reader, items, perhaps ? python_perhaps(python, item) : item);
  } else if (python_is(python, at, "if")) {
    Truth holds = python_truth(python_evaluate(python, at + 1, next));
    if (holds) comprehend(python, items, element, first, next, to, perhaps || holds == MAYBE);
  } else {
    guint in = python_find(python, at, next, "in");
    Words *values = python_items(python, python_evaluate(python, in + 1, next));
    PyScope *outer = python->scope;
    python->scope = python_scope(python, outer);
    for (guint i = 0; i < values->len && !reader->exhausted; i++) {
      PyValue *value = values->pdata[i];
      python_assign(python, at + 1, in, value);
      comprehend(python, items, element, first, next, to, perhaps || value->perhaps);
    }
    python->scope = outer;
  }
  reader_leave(reader);
}

// a, *b, c | a: b, c: d | a for ...
static PyValue *read_items(Python *python, guint from, guint to, gboolean braces) {
  Reader *reader = python->reader;
  guint clause = python_find(python, from, to, "for");
  gboolean dict = braces && (from >= to || python_find(python, from, to, ": **") < to);
  PyValue *result = python_value(python, dict ? PY_DICT : PY_LIST, UNKNOWN);
  if (clause < to && dict) return unknown(python);
  if (clause < to) comprehend(python, result->items, from, clause, clause, to, FALSE);
  for (guint at = from, end; at < to && clause == to; at = end + 1) {
    end = python_find(python, at, to, ",");
    guint colon = dict ? python_find(python, at, end, ":") : end;
    if (dict && colon == end) return unknown(python);
    if (python_is(python, at, "*"))
      list_extend(reader, result->items, python_items(python, python_evaluate(python, at + 1, end)),
                  0);
    else
      list_add(reader, result->items, python_evaluate(python, at, colon));
    if (dict) list_add(reader, result->items, python_evaluate(python, colon + 1, end));
  }
  return result;
}

static void add_named(Reader *reader, PyCall *call, const char *keyword, PyValue *value) {
  if (g_hash_table_insert(call->named, (char *)keyword, value))
    list_add(reader, call->keywords, keyword);
}

static PyCall read_arguments(Python *python, guint from, guint to) {
  Reader *reader = python->reader;
  PyCall call = {
      .positional = list_new(reader), .named = reader_table(reader), .keywords = list_new(reader)};
  if (python_find(python, from, to, "for") < to) {
    list_add(reader, call.positional, read_items(python, from, to, FALSE));
    return call;
  }
  for (guint at = from, end; at < to; at = end + 1) {
    end = python_find(python, at, to, ",");
    gboolean named = python_is(python, at + 1, "=");
    PyValue *value = python_evaluate(python, at + (named ? 2 : python_is(python, at, "* **")), end);
    if (named) {
      add_named(reader, &call, python_token(python, at)->text, value);
    } else if (python_is(python, at, "**")) {
      if (value->kind != PY_DICT) add_named(reader, &call, "**", value);
      for (guint i = 0; value->kind == PY_DICT && i + 1 < value->items->len; i += 2)
        add_named(reader, &call, ((PyValue *)value->items->pdata[i])->text,
                  value->items->pdata[i + 1]);
    } else {
      list_extend(reader, call.positional,
                  python_is(python, at, "*") ? python_items(python, value) : list_of(reader, value),
                  0);
    }
  }
  return call;
}

static PyValue *call_value(Python *python, const PyValue *function, guint open) {
  PyCall call = read_arguments(python, open + 1, python_token(python, open)->partner);
  call.name = function->name ? function->name : function->text;
  if (function->kind == PY_FUNCTION) {
    PyValue *result = python_invoke(python, function, &call);
    if (python->called) python->called(python, &call);
    Truth state = result->kind == PY_UNKNOWN ? reader_switch(python->reader, call.name) : MAYBE;
    return state == MAYBE ? result : python_boolean(python, state);
  }
  PyValue *result = python->call(python, &call);
  if (!result) result = python_library(python, NULL, &call);
  if (result->kind == PY_UNKNOWN && *function->text == *SUPPLIED) result->text = SUPPLIED;
  return result;
}

static gboolean read_index(Python *python, guint from, guint to, gint64 length, gint64 *index) {
  if (from >= to) return TRUE;
  const PyValue *value = python_evaluate(python, from, to);
  gint64 number = g_ascii_strtoll(value->text, NULL, 10);
  *index = CLAMP(number < 0 ? number + length : number, 0, length);
  return value->kind == PY_NUMBER;
}

// object[key], object[from:to]
static PyValue *subscript(Python *python, const PyValue *object, guint from, guint to) {
  Reader *reader = python->reader;
  guint colon = python_find(python, from, to, ":");
  if (object->kind == PY_DICT || g_strcmp0(object->name, "os.environ") == 0) {
    const char *key = python_evaluate(python, from, to)->text;
    const char *text = object->items ? NULL : reader_environment(reader, key);
    if (text) return python_value(python, PY_TEXT, text);
    PyValue *value = object->items && text_known(key) ? python_entry(python, object, key) : NULL;
    return value ? value : unknown(python);
  }
  gboolean plain = object->kind == PY_LIST || (object->kind == PY_TEXT && text_known(object->text));
  if (plain && object->items && reader_spend(reader, object->items->len / 4))
    EACH (const PyValue, item, object->items) plain &= !item->perhaps && item->kind != PY_UNKNOWN;
  gint64 length = object->items ? object->items->len : (gint64)strlen(object->text);
  gint64 start = 0, end = length;
  if (!plain || !read_index(python, from, colon, length, &start) ||
      !read_index(python, colon + 1, to, length, &end) || (colon == to && start == length))
    return python_value(python, PY_UNKNOWN, object->text);
  end = colon == to ? start + 1 : MAX(start, end);
  if (!object->items)
    return python_value(python, PY_TEXT, text_part(reader, object->text + start, end - start));
  PyValue *part = python_list(python, NULL);
  for (gint64 i = start; i < MIN(end, object->items->len); i++)
    list_add(reader, part->items, object->items->pdata[i]);
  return colon == to && part->items->len ? part->items->pdata[0] : part;
}

static PyValue *read_atom(Python *python, guint *at, guint to) {
  const PyToken *token = python_token(python, *at);
  guint from = *at + 1;
  *at = MAX(*at, token->partner) + 1;
  if (token->kind == '0') return python_value(python, PY_NUMBER, token->text);
  if (token->kind == 's' || token->kind == 'f') {
    PyValue *text = python_value(python, PY_TEXT, "");
    for (--*at; *at < to && strchr("sf", (token = python_token(python, *at))->kind); ++*at)
      text = python_add(python, text,
                        token->kind == 'f' ? python_format(python, token->text, NULL)
                                           : python_value(python, PY_TEXT, token->text));
    return text;
  }
  if (token->kind == 'w') {
    if (words_have("True False", token->text)) return python_value(python, PY_NUMBER, token->text);
    if (g_str_equal(token->text, "None")) return python_value(python, PY_NONE, token->text);
    PyValue *value = python_lookup(python, token->text);
    return value ? value : python_named(python, token->text);
  }
  if (token->partner < from) return unknown(python);
  if (*token->text == '(' && from < token->partner &&
      python_find(python, from, token->partner, "for") == token->partner)
    return python_evaluate(python, from, token->partner);
  return read_items(python, from, token->partner, *token->text == '{');
}

// An atom, then any of .name (arguments) [index]
static PyValue *read_chain(Python *python, guint at, guint to) {
  Reader *reader = python->reader;
  PyValue *value = read_atom(python, &at, to);
  for (; at < to && reader_spend(reader, 1); at = MAX(at, python_token(python, at)->partner) + 1) {
    if (python_is(python, at, "(")) {
      value = call_value(python, value, at);
    } else if (python_is(python, at, "[")) {
      value = subscript(python, value, at + 1, python_token(python, at)->partner);
    } else if (!python_is(python, at, ".")) {
      return python_value(python, PY_UNKNOWN, value->text);
    } else if (value->kind == PY_UNKNOWN) {
      const char *member = python_token(python, ++at)->text;
      const char *mark = value->text;
      value = python_named(python,
                           text_printf(reader, "%s.%s", value->name ? value->name : "", member));
      if (value->kind == PY_UNKNOWN && *mark == *SUPPLIED) value->text = SUPPLIED;
    } else if (python_is(python, at + 2, "(")) {
      PyCall call = read_arguments(python, at + 3, python_token(python, at + 2)->partner);
      call.name = python_token(python, at + 1)->text;
      value = python_library(python, value, &call);
      at += 2;
    } else {
      gboolean parent = python_is(python, ++at, "parent") && value->kind == PY_TEXT;
      value = parent ? python_value(python, PY_TEXT, text_folder(reader, value->text))
                     : unknown(python);
    }
  }
  return value;
}

static Truth equal(const PyValue *a, const PyValue *b) {
  if ((a->kind == PY_NONE && *b->text == *SUPPLIED)) return NO;
  if (a->kind == PY_UNKNOWN || b->kind == PY_UNKNOWN || a->items || b->items) return MAYBE;
  if (a->kind != b->kind) return NO;
  if (a->kind == PY_NUMBER && (g_ascii_isalpha(*a->text) || g_ascii_isalpha(*b->text)))
    return words_have("0 1 True False", a->text) ? truth_of(python_truth(a) == python_truth(b))
                                                 : NO;
  return text_equal(a->text, b->text);
}

static Truth contains(Python *python, const PyValue *whole, const PyValue *part) {
  if (!text_known(part->text)) return MAYBE;
  if (g_strcmp0(whole->name, "os.environ") == 0)
    return truth_of(reader_environment(python->reader, part->text) != NULL);
  if (whole->kind == PY_TEXT)
    return !text_known(whole->text) ? MAYBE : truth_of(strstr(whole->text, part->text) != NULL);
  Truth truth = NO;
  const Words *items = python_items(python, whole);
  if (!reader_spend(python->reader, items->len)) return MAYBE;
  EACH (const PyValue, item, items)
    truth = MAX(truth, MIN(equal(item, part), (Truth)(item->perhaps ? MAYBE : YES)));
  return truth;
}

static PyValue *compare(Python *python, guint from, guint sign, guint to) {
  gboolean pair = python_is(python, sign, "not") || python_is(python, sign + 1, "not");
  const PyValue *a = python_evaluate(python, from, sign);
  const PyValue *b = python_evaluate(python, sign + 1 + pair, to);
  Truth truth = MAYBE;
  if (python_is(python, sign, "in not")) truth = contains(python, b, a);
  if (python_is(python, sign, "== != is")) truth = equal(b, a);
  if (python_is(python, sign, "< > <= >=") && a->kind == PY_NUMBER && b->kind == PY_NUMBER) {
    double difference = g_ascii_strtod(a->text, NULL) - g_ascii_strtod(b->text, NULL);
    int wanted = difference < 0 ? '<' : difference > 0 ? '>' : '=';
    truth = truth_of(strchr(python_token(python, sign)->text, wanted) != NULL);
  }
  return python_boolean(python, pair || python_is(python, sign, "!=") ? truth_not(truth) : truth);
}

// "%s %d" % values
static PyValue *interpolate(Python *python, const char *format, const PyValue *values) {
  Reader *reader = python->reader;
  GString *text = g_string_new(NULL);
  guint used = 0;
  for (const char *c = format; *c && !reader->exhausted; c++) {
    if (*c != '%' || !c[1] || *++c == '%') {
      g_string_append_c(text, *c);
      continue;
    }
    const PyValue *value = values->kind == PY_LIST ? strings_item(values->items, used++) : values;
    size_t key = *c == '(' ? strcspn(c, ")") : 0;
    if (key && c[key] && c[key + 1]) {
      value = values->kind == PY_DICT
                  ? python_entry(python, values, text_part(reader, c + 1, key - 1))
                  : NULL;
      c += key + 1;
    }
    gboolean plain =
        value && (*c == 's' || (strchr("di", *c) && pattern_found("^-?\\d+$", value->text)));
    text_append(reader, text, plain ? value->text : UNKNOWN);
  }
  return python_value(python, PY_TEXT, text_keep(reader, g_string_free(text, FALSE)));
}

// Operands joined by the operators among `signs`, from the left.
static PyValue *calculate(Python *python, guint from, guint to, const char *signs) {
  guint sign = python_find(python, from, to, signs);
  if (sign == from && from + 2 == to && python_token(python, from + 1)->kind == '0')
    return python_value(python, PY_NUMBER,
                        text_printf(python->reader, "%s%s", python_token(python, from)->text,
                                    python_token(python, from + 1)->text));
  PyValue *value = python_evaluate(python, from, sign);
  for (guint next; sign < to; sign = next) {
    next = python_find(python, sign + 1, to, signs);
    const PyValue *other = python_evaluate(python, sign + 1, next);
    if (python_is(python, sign, "+"))
      value = python_add(python, value, other);
    else if (python_is(python, sign, "%") && value->kind == PY_TEXT)
      value = interpolate(python, value->text, other);
    else if (python_is(python, sign, "/") && other->kind == PY_TEXT)  // pathlib
      value = python_value(python, PY_TEXT,
                           text_printf(python->reader, "%s/%s", value->text, other->text));
    else
      value = python_value(python, PY_UNKNOWN, value->text);
  }
  return value;
}

static PyValue *evaluate_if(Python *python, guint from, guint to, Truth holds) {
  python->reader->unsure += holds == MAYBE;
  PyValue *value = python_evaluate(python, from, to);
  python->reader->unsure -= holds == MAYBE;
  return value;
}

static PyValue *evaluate(Python *python, guint from, guint to) {
  guint at;
  if (from + 1 == to) return read_chain(python, from, to);
  if (python_is(python, from, "lambda")) return unknown(python);
  if (python_find(python, from, to, ",") < to) return read_items(python, from, to, FALSE);
  if ((at = python_find(python, from, to, "if")) < to) {
    guint otherwise = python_find(python, at, to, "else");
    Truth holds = python_truth(python_evaluate(python, at + 1, otherwise));
    if (holds == NO) return python_evaluate(python, otherwise + 1, to);
    PyValue *value = evaluate_if(python, from, at, holds);
    if (holds == YES) return value;
    return python_either(python, value, evaluate_if(python, otherwise + 1, to, MAYBE));
  }
  if ((at = python_find(python, from, to, "or")) < to ||
      (at = python_find(python, from, to, "and")) < to) {
    Truth decisive = truth_of(python_is(python, at, "or"));
    PyValue *left = python_evaluate(python, from, at);
    Truth holds = python_truth(left);
    if (holds == decisive) return left;
    PyValue *right = evaluate_if(python, at + 1, to, holds);
    if (holds != MAYBE || (right->kind == PY_NUMBER && python_truth(right) == decisive))
      return right;
    return python_either(python, left, right);
  }
  if (python_is(python, from, "not"))
    return python_boolean(python, truth_not(python_truth(python_evaluate(python, from + 1, to))));
  if ((at = python_find(python, from, to, "== != < > <= >= in not is")) < to)
    return compare(python, from, at, to);
  if (python_find(python, from, to, "+ - | &") < to) return calculate(python, from, to, "+ - | &");
  if (python_find(python, from, to, "% / * **") < to)
    return calculate(python, from, to, "% / * **");
  return read_chain(python, from, to);
}

PyValue *python_evaluate(Python *python, guint from, guint to) {
  if (from >= to) return python_value(python, PY_NONE, "None");
  if (!reader_enter(python->reader)) return unknown(python);
  PyValue *value = evaluate(python, from, to);
  reader_leave(python->reader);
  return value;
}
