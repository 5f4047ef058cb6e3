#include "ops/targets/python.h"

PyScope *python_scope(Python *python, PyScope *parent) {
  PyScope *scope = READER_NEW(python->reader, PyScope);
  scope->names = reader_table(python->reader);
  scope->parent = parent;
  scope->unsure = python->reader->unsure;
  return scope;
}

PyValue *python_lookup(Python *python, const char *name) {
  for (const PyScope *scope = python->scope; scope; scope = scope->parent) {
    PyValue *value = g_hash_table_lookup(scope->names, name);
    if (value) return value;
  }
  return NULL;
}

static void bind(Python *python, const char *name, PyValue *value) {
  // `use_cuda = <something that is looked up>` is a switch.
  Truth state =
      value->kind == PY_UNKNOWN && !value->name ? reader_switch(python->reader, name) : MAYBE;
  if (state != MAYBE && strchr(name, '_')) value = python_boolean(python, state);
  PyValue *old = g_hash_table_lookup(python->scope->names, name);
  if (old && python->reader->unsure > python->scope->unsure)
    value = python_either(python, old, value);
  g_hash_table_insert(python->scope->names, (char *)name, value);
}

void python_assign(Python *python, guint from, guint to, PyValue *value) {
  Reader *reader = python->reader;
  if (from >= to || !reader_enter(reader)) return;
  const PyToken *first = python_token(python, from);
  if (python_find(python, from, to, ",") < to) {
    for (guint at = from, i = 0; at < to; i++) {
      guint end = python_find(python, at, to, ",");
      PyValue *item = value->kind == PY_LIST ? strings_item(value->items, i) : NULL;
      python_assign(python, at, end, item ? item : python_value(python, PY_UNKNOWN, value->text));
      at = end + 1;
    }
  } else if (first->partner == to - 1 && from + 1 < to) {
    python_assign(python, from + 1, to - 1, value);
  } else if (from + 1 == to || python_is(python, from + 1, ":")) {
    bind(python, first->text, value);
  } else if (python_is(python, from + 1, "[")) {
    PyValue *object = python_lookup(python, first->text);
    gboolean direct = python_token(python, from + 1)->partner == to - 1;
    PyValue *key = python_evaluate(python, from + 2, to - 1);
    if (object && object->kind == PY_DICT && direct && text_known(key->text)) {
      PyValue *old = python_entry(python, object, key->text);
      if (reader->unsure)
        value = python_either(python, old ? old : python_value(python, PY_NONE, "None"), value);
      list_add(reader, object->items, key);
      list_add(reader, object->items, value);
    } else if (object && object->items) {
      *object = *python_value(python, PY_UNKNOWN, UNKNOWN);
    }
  }
  reader_leave(reader);
}

static guint statement_end(Python *python, guint at) {
  while (python_token(python, at)->kind != 'n' && reader_spend(python->reader, 1))
    at = python_token(python, at)->partner + 1;
  return MIN(at, python->code->tokens->len - 1);
}

// Past the block that the statement at `at` heads.
static guint block_end(Python *python, guint at) {
  int indent = python_token(python, at)->indent;
  int line = python_token(python, at)->line;
  guint count = python->code->tokens->len;
  do {
    at = statement_end(python, at) + 1;
  } while (at < count && !python->reader->exhausted &&
           (python_token(python, at)->indent > indent || python_token(python, at)->line == line));
  return at;
}

static guint colon_of(Python *python, guint at) {
  return python_find(python, at, statement_end(python, at), ":");
}

static void run(Python *python, guint from, guint to);

// Runs the block of the statement at `at`, if it holds.
static void run_block(Python *python, guint at, Truth holds) {
  if (holds == NO) return;
  python->reader->unsure += holds == MAYBE;
  run(python, colon_of(python, at) + 1, block_end(python, at));
  python->reader->unsure -= holds == MAYBE;
  // After a jump that may have happened, all is undecided. The enclosing call or loop resets that.
  if (holds == MAYBE && python->flow) {
    python->flow = PY_GO_ON;
    python->reader->unsure++;
  }
}

static gboolean continues(Python *python, guint head, guint at, const char *words) {
  return python_is(python, at, words) &&
         python_token(python, at)->indent == python_token(python, head)->indent;
}

static guint run_if(Python *python, guint head) {
  Truth taken = NO;
  guint at = head;
  do {
    Truth holds = taken == YES ? NO : YES;
    if (holds && !python_is(python, at, "else"))
      holds = python_truth(python_evaluate(python, at + 1, colon_of(python, at)));
    run_block(python, at, taken == MAYBE ? MIN(holds, MAYBE) : holds);
    taken = MAX(taken, holds);
    at = block_end(python, at);
  } while (continues(python, head, at, "elif else") && !python->reader->exhausted);
  return at;
}

static void run_loop(Python *python, guint at) {
  guint colon = colon_of(python, at);
  guint in = python_is(python, at, "for") ? python_find(python, at, colon, "in") : at;
  Words *items = python_items(python, python_evaluate(python, in + 1, colon));
  int unsure = python->reader->unsure;
  for (guint i = 0, count = items->len; i < count && !python->flow; i++) {
    PyValue *item = READER_NEW(python->reader, PyValue);
    *item = *(PyValue *)items->pdata[i];
    Truth holds = item->perhaps || item->kind == PY_UNKNOWN ? MAYBE : YES;
    item->perhaps = FALSE;
    python_assign(python, at + 1, in, item);
    run_block(python, at, holds);
    if (python->flow == PY_CONTINUE) python->flow = PY_GO_ON;
    if (python->reader->exhausted) break;
  }
  if (python->flow == PY_BREAK) python->flow = PY_GO_ON;
  if (!python->returned) python->reader->unsure = unsure;
}

// import a.b as c, d | from a import b as c, d
static void run_import(Python *python, guint at, guint end) {
  Reader *reader = python->reader;
  guint keyword = python_find(python, at, end, "import");
  const char *module = "";
  for (guint i = at + 1; i < keyword; i++)
    module = text_printf(reader, "%s%s%s", module, python_token(python, i)->text,
                         i + 1 == keyword ? "." : "");
  at = keyword + 1;
  if (python_is(python, at, "(")) end = python_token(python, at++)->partner;
  while (at < end) {
    guint comma = python_find(python, at, end, ",");
    guint as = python_find(python, at, comma, "as");
    const char *name = module;
    for (guint i = at; i < (as < comma ? as : at + 1); i++)
      name = text_printf(reader, "%s%s", name, python_token(python, i)->text);
    g_hash_table_insert(python->scope->names,
                        (char *)python_token(python, as < comma ? as + 1 : at)->text,
                        python_named(python, name));
    at = comma + 1;
  }
}

static void run_simple(Python *python, guint at, guint end) {
  guint sign = python_find(python, at, end, "= += -= *= /= %= |= &=");
  if (python_is(python, at, "import from")) {
    run_import(python, at, end);
  } else if (python_is(python, at, "return")) {
    PyValue *value = python_evaluate(python, at + 1, end);
    python->returned = python->returned ? python_either(python, python->returned, value) : value;
    python->flow = PY_RETURN;
  } else if (python_is(python, at, "break continue")) {
    python->flow = python_is(python, at, "break") ? PY_BREAK : PY_CONTINUE;
  } else if (python_is(python, at, "del")) {
    python_assign(python, at + 1, end, python_value(python, PY_UNKNOWN, UNKNOWN));
  } else if (python_is(python, at, "global nonlocal")) {
    // What the function assigns stays in its own scope, so the outer value is no longer known.
    for (guint i = at + 1; i < end && python->scope->parent; i += 2)
      g_hash_table_insert(python->scope->parent->names, (char *)python_token(python, i)->text,
                          python_value(python, PY_UNKNOWN, UNKNOWN));
  } else if (sign == end) {
    if (!python_is(python, at, "raise assert pass @")) python_evaluate(python, at, end);
  } else if (python_is(python, sign, "=")) {
    guint last = sign;
    for (guint next; (next = python_find(python, last + 1, end, "=")) < end;) last = next;
    PyValue *value = python_evaluate(python, last + 1, end);
    for (; at < last; at = sign + 1) {
      sign = python_find(python, at, end, "=");
      python_assign(python, at, sign, value);
    }
  } else {
    PyValue *old = python_evaluate(python, at, sign);
    PyValue *sum = python_add(python, old, python_evaluate(python, sign + 1, end));
    if (!python_is(python, sign, "+=")) sum = python_value(python, PY_UNKNOWN, UNKNOWN);
    if (old->kind == PY_LIST && sum->kind == PY_LIST)  // it changes for all who hold it
      old->items = (python->reader->unsure ? python_either(python, old, sum) : sum)->items;
    else
      python_assign(python, at, sign, sum);
  }
}

static void define(Python *python, guint at) {
  PyValue *function = python_value(python, PY_FUNCTION, UNKNOWN);
  function->name = python_token(python, at + 1)->text;
  function->code = python->code;
  function->at = at;
  function->scope = python->scope;
  g_hash_table_insert(python->scope->names, (char *)function->name, function);
  list_add(python->reader, python->functions, function);
}

static void run(Python *python, guint from, guint to) {
  Reader *reader = python->reader;
  if (!reader_enter(reader)) return;
  for (guint at = from; at < to && !python->flow && reader_spend(reader, 2);) {
    if (!python->scope->parent || g_strcmp0(reader->script, python->code->path) == 0)
      reader->line = python_token(python, at)->line;
    if (python_is(python, at, "if")) {
      at = run_if(python, at);
    } else if (python_is(python, at, "for while def class try except else elif finally with")) {
      if (python_is(python, at, "for while")) run_loop(python, at);
      if (python_is(python, at, "def")) define(python, at);
      if (python_is(python, at, "class try else finally with")) run_block(python, at, YES);
      if (python_is(python, at, "except")) run_block(python, at, MAYBE);
      at = block_end(python, at);
    } else {
      guint end = statement_end(python, at);
      if (at < end) run_simple(python, at, end);
      at = end + 1;
    }
  }
  reader_leave(reader);
}

static void bind_parameters(Python *python, guint open, const PyCall *call) {
  Reader *reader = python->reader;
  guint close = python_token(python, open)->partner;
  Words *taken = list_new(reader);
  guint position = 0;
  for (guint at = open + 1, end; at < close; at = end + 1) {
    end = python_find(python, at, close, ",");
    gboolean starred = python_is(python, at, "* **");
    const char *name = python_token(python, at + starred)->text;
    guint sign = python_find(python, at, end, "=");
    PyValue *value = NULL;
    if (call && python_is(python, at, "*")) {
      value = python_list(python, NULL);
      list_extend(reader, value->items, call->positional, position);
    } else if (call && starred) {
      value = python_value(python, PY_DICT, UNKNOWN);
      EACH (const char, keyword, call->keywords) {
        if (strings_has(taken, keyword)) continue;
        list_add(reader, value->items, python_value(python, PY_TEXT, keyword));
        list_add(reader, value->items, g_hash_table_lookup(call->named, keyword));
      }
    } else if (call) {
      value = python_argument(call, position++, name);
      if (!value && sign < end) value = python_evaluate(python, sign + 1, end);
    }
    list_add(reader, taken, name);
    bind(python, name, value ? value : python_value(python, PY_UNKNOWN, UNKNOWN));
  }
}

PyValue *python_invoke(Python *python, const PyValue *function, const PyCall *call) {
  const char *running = text_printf(python->reader, "%p", (const void *)function);
  if (!g_hash_table_add(python->entered, (char *)running))  // recursion is not followed
    return python_value(python, PY_UNKNOWN, UNKNOWN);
  g_hash_table_add(python->entered, (char *)function->name);
  Python outer = *python;
  int unsure = python->reader->unsure;
  python->code = function->code;
  python->scope = python_scope(python, function->scope);
  python->returned = NULL;
  bind_parameters(python, function->at + 2, call);
  run_block(python, function->at, YES);
  PyValue *result = python->returned;
  PyValue *none = python_value(python, PY_NONE, "None");
  if (result && python->flow != PY_RETURN) result = python_either(python, result, none);
  *python = outer;
  python->reader->unsure = unsure;
  g_hash_table_remove(python->entered, running);
  return result ? result : none;
}

PyScope *python_run_file(Python *python, const char *path) {
  Reader *reader = python->reader;
  const char *text = reader_load(reader, path);
  if (!text) return NULL;
  if (!python->entered) python->entered = reader_table(reader);
  if (!python->functions) python->functions = list_new(reader);
  Python outer = *python;
  int unsure = reader->unsure, line = reader->line;
  python->code = python_parse(reader, path, text);
  PyScope *scope = python->scope = python_scope(python, NULL);
  bind(python, "__file__", python_value(python, PY_TEXT, text_of_path(reader, path)));
  bind(python, "__name__", python_value(python, PY_TEXT, "__main__"));
  run(python, 0, python->code->tokens->len);
  *python = outer;
  reader->unsure = unsure;
  reader->line = line;
  return scope;
}

void python_run_uncalled(Python *python) {
  // The later ones tend to call the earlier ones.
  for (guint i = python->functions ? python->functions->len : 0; i-- > 0;) {
    const PyValue *function = python->functions->pdata[i];
    if (!g_hash_table_contains(python->entered, function->name))
      python_invoke(python, function, NULL);
  }
}
