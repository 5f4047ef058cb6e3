// The values of python.h.
#include "ops/targets/python.h"

PyValue *python_value(Python *python, PyKind kind, const char *text) {
  PyValue *value = READER_NEW(python->reader, PyValue);
  value->kind = kind;
  value->text = kind != PY_UNKNOWN ? text : strstr(text, SUPPLIED) ? SUPPLIED : UNKNOWN;
  if (kind == PY_LIST || kind == PY_DICT) value->items = list_new(python->reader);
  return value;
}

PyValue *python_boolean(Python *python, Truth truth) {
  if (truth == MAYBE) return python_value(python, PY_UNKNOWN, UNKNOWN);
  return python_value(python, PY_NUMBER, truth ? "True" : "False");
}

PyValue *python_list(Python *python, const Words *texts) {
  PyValue *list = python_value(python, PY_LIST, UNKNOWN);
  EACH (const char, text, texts) {
    PyValue *item = python_value(python, PY_TEXT, text_bare(python->reader, text));
    item->perhaps = item->text != text;
    list_add(python->reader, list->items, item);
  }
  return list;
}

Words *python_items(Python *python, const PyValue *value) {
  if (value->kind == PY_LIST) return value->items;
  if (value->kind != PY_DICT)
    return list_of(python->reader, python_value(python, PY_UNKNOWN, value->text));
  Words *keys = list_new(python->reader);
  for (guint i = 0; i < value->items->len; i += 2)
    list_add(python->reader, keys, value->items->pdata[i]);
  return keys;
}

PyValue *python_perhaps(Python *python, const PyValue *value) {
  PyValue *copy = READER_NEW(python->reader, PyValue);
  *copy = *value;
  copy->perhaps = TRUE;
  return copy;
}

static void add_texts(Reader *reader, Words *texts, const PyValue *value, gboolean perhaps) {
  if (!value || value->kind == PY_NONE || !reader_enter(reader)) return;
  perhaps |= value->perhaps;
  if (value->kind == PY_LIST) {
    EACH (const PyValue, item, value->items) add_texts(reader, texts, item, perhaps);
  } else {
    list_add(reader, texts, perhaps ? text_printf(reader, PERHAPS "%s", value->text) : value->text);
  }
  reader_leave(reader);
}

Words *python_texts(Python *python, const PyValue *value) {
  Words *texts = list_new(python->reader);
  add_texts(python->reader, texts, value, FALSE);
  return texts;
}

PyValue *python_entry(Python *python, const PyValue *dict, const char *key) {
  if (!reader_spend(python->reader, dict->items->len / 4)) return NULL;
  for (guint i = dict->items->len / 2; i-- > 0;)
    if (g_str_equal(((const PyValue *)dict->items->pdata[2 * i])->text, key))
      return dict->items->pdata[2 * i + 1];
  return NULL;
}

PyValue *python_argument(const PyCall *call, guint position, const char *keyword) {
  PyValue *value = strings_item(call->positional, position);
  return value ? value : g_hash_table_lookup(call->named, keyword);
}

Truth python_truth(const PyValue *value) {
  Truth truth = NO;
  switch (value->kind) {
    case PY_UNKNOWN: return MAYBE;
    case PY_NONE: return NO;
    case PY_FUNCTION: return YES;
    case PY_NUMBER: return truth_of(!words_have("0 False 0.0", value->text));
    case PY_TEXT: return text_filled(value->text);
    default:
      for (guint i = 0; i < MIN(value->items->len, 100) && truth != YES; i++) {
        const PyValue *item = value->items->pdata[i];
        truth = item->perhaps || item->kind == PY_UNKNOWN ? MAYBE : YES;
      }
      return truth;
  }
}

static gboolean holds_item(const Words *items, const PyValue *item) {
  EACH (const PyValue, other, items)
    if (other == item ||
        (!other->perhaps && !other->items && !item->items && g_str_equal(other->text, item->text)))
      return TRUE;
  return FALSE;
}

PyValue *python_either(Python *python, PyValue *a, PyValue *b) {
  Reader *reader = python->reader;
  if (a == b || (a->kind == b->kind && !a->items && g_str_equal(a->text, b->text))) return b;
  if (a->kind == PY_TEXT && b->kind == PY_TEXT) {
    Words *either = list_either(reader, list_split(reader, a->text, BLANKS),
                                list_split(reader, b->text, BLANKS));
    // Two single words are two values, and a text of several is a command line that grew.
    if (!strchr(a->text, ' ') && !strchr(b->text, ' ') && *a->text != '-' && *b->text != '-')
      return python_value(python, PY_UNKNOWN, text_printf(reader, "%s%s", a->text, b->text));
    return python_value(
        python, PY_TEXT,
        text_printf(reader, "%s%s%s", *b->text == ' ' ? " " : "", list_join(reader, either, 0, " "),
                    g_str_has_suffix(b->text, " ") ? " " : ""));
  }
  if (a->kind != PY_LIST && b->kind != PY_LIST)
    return python_value(python, PY_UNKNOWN, *a->text == *SUPPLIED ? a->text : b->text);
  PyValue *either = python_list(python, NULL);
  const Words *old = a->kind == PY_NONE ? list_new(reader) : python_items(python, a);
  const Words *new = b->kind == PY_NONE ? list_new(reader) : python_items(python, b);
  if (!reader_spend(reader, (size_t)old->len * new->len / 4)) return either;
  EACH (PyValue, item, new)
    list_add(reader, either->items, holds_item(old, item) ? item : python_perhaps(python, item));
  EACH (PyValue, item, old)
    if (!holds_item(new, item)) list_add(reader, either->items, python_perhaps(python, item));
  return either;
}

PyValue *python_add(Python *python, const PyValue *a, const PyValue *b) {
  Reader *reader = python->reader;
  if (a->kind == PY_LIST || b->kind == PY_LIST) {
    PyValue *sum = python_list(python, NULL);
    list_extend(reader, sum->items, python_items(python, a), 0);
    list_extend(reader, sum->items, python_items(python, b), 0);
    return sum;
  }
  gboolean text = a->kind == PY_TEXT || b->kind == PY_TEXT;
  return python_value(python, text ? PY_TEXT : PY_UNKNOWN,
                      text_printf(reader, "%s%s", a->text, b->text));
}
