#include "ops/tensorflow/bridge_guards.h"

#include "ops/tensorflow/owner.h"

#define EXPRESSION_WORDS "return else do throw case co_return"

static Mention mention_at(const BridgeSite *site, int at) {
  return (Mention){.declarations = site->declarations,
                   .text = site->text,
                   .at = at,
                   .overloads = (site->row->flags & BRIDGE_OVERLOADS) != 0};
}

int bridge_member_access(const Tokens *tokens, int name) {
  int access = tokens_is(tokens, name - 1, "template") ? name - 2 : name - 1;
  return tokens_in(tokens, access, ". ->") ? access : TOKEN_NONE;
}

int bridge_object_start(const Tokens *tokens, int last) {
  if (!tokens_is_name(tokens, last) && !tokens_in(tokens, last, ") ]")) return TOKEN_NONE;
  if ((tokens_at(tokens, last + 1)->flags & TOKEN_HASH) || tokens_is(tokens, last - 1, "define"))
    return TOKEN_NONE;
  int start = tokens_expression_start(tokens, last);
  if (start == TOKEN_NONE || tokens_in(tokens, start, "sizeof not new delete")) return TOKEN_NONE;
  for (int i = start; i <= last; i++)
    if (tokens_at(tokens, i)->flags & TOKEN_HASH) return TOKEN_NONE;
  if (tokens_is_name(tokens, start) || tokens_is(tokens, start, "::")) return start;
  if (!tokens_is(tokens, start, "(")) return TOKEN_NONE;
  // `(a)(b)` may be a cast, `}()` calls a lambda, and `#define F(x) .member` has no object.
  gboolean unclear =
      tokens_is(tokens, tokens_partner(tokens, start) + 1, "(") ||
      tokens_is(tokens, start - 1, "}") ||
      (tokens_is(tokens, start - 2, "define") && !(tokens_at(tokens, start)->flags & TOKEN_SPACED));
  return unclear ? TOKEN_NONE : start;
}

// The preprocessor reads these tokens for their spelling, or they are not C++ at all.
static gboolean is_spelling(const BridgeSite *site) {
  int flags = site->row->flags;
  const char *directive = macro_uses_directive(site->uses, site->at);
  gboolean may_be_macro = flags & (BRIDGE_MACRO | BRIDGE_OVERLOADS);
  if (directive && !words_have(may_be_macro ? "define undef if* elif*" : "define", directive))
    return TRUE;
  if ((flags & BRIDGE_MEMBER) &&
      (site->at == 0 || macro_uses_directive(site->uses, site->at - 1) != directive))
    return TRUE;
  for (int i = site->at; i < site->to; i++) {
    if (macro_uses_directive(site->uses, i) != directive) return TRUE;
    if (macro_uses_is_parameter(site->uses, i) && i >= site->from) return TRUE;
  }
  int use = macro_uses_of(site->uses, site->from, site->to);
  return (use & USE_PASTED) || !(use & USE_COMPILED);
}

// An adapter hands any other object through, so this only spares the text a needless change.
static gboolean is_other_object(const BridgeSite *site, int access) {
  int last = access - 1;
  const char *others = site->row->other_classes ? site->row->other_classes : "";
  if (!tokens_is_name(site->text, last)) return FALSE;
  Mention object = mention_at(site, last);
  return owner_is_plain_object(&object, others);
}

static gboolean is_library_name(const BridgeSite *site, int at) {
  int flags = site->row->flags;
  int access = bridge_member_access(site->text, at);
  Mention mention = mention_at(site, at);
  if (access != TOKEN_NONE && (flags & (BRIDGE_MEMBER | BRIDGE_TYPED))) {
    if (macros_has(site->declarations->skim->macros, tokens_at(site->text, at)->text)) return FALSE;
    return !is_other_object(site, access);
  }
  if (access != TOKEN_NONE)
    return !declarations_of(site->declarations, tokens_at(site->text, at)->text)->len;
  Owner owner = owner_of(&mention);
  if (flags & BRIDGE_TYPED) return owner != OWNER_PROJECT || !owner_has_only_classes(&mention);
  return owner == OWNER_LIBRARY &&
         (!(flags & BRIDGE_TENSORFLOW) || owner_sees_tensorflow(&mention));
}

// A pattern that may start with `::` stands for a whole name, never for the tail of a longer one.
static gboolean is_tail_of_name(const Tokens *tokens, int at) {
  if (!tokens_is(tokens, at, "::"))
    return tokens_is(tokens, at - 1, "::") || bridge_member_access(tokens, at) != TOKEN_NONE;
  if (tokens_is(tokens, at - 1, ")"))
    return tokens_is(tokens, tokens_partner(tokens, at - 1) - 1, "decltype");
  return declarations_name_start(tokens, at + 1) < at;
}

gboolean bridge_is_meant(const BridgeSite *site) {
  const TokenBridge *row = site->row;
  gboolean whole =
      g_str_has_prefix(row->pattern, "?::") || g_str_has_prefix(row->pattern, "{{ ?::");
  if ((whole && is_tail_of_name(site->text, site->at)) || is_spelling(site)) return FALSE;
  for (int i = 0; i < site->name_count && !(row->flags & BRIDGE_MACRO); i++)
    if (!is_library_name(site, site->names[i])) return FALSE;
  return !row->holds || row->holds(site);
}

gboolean bridge_is_static_call(const BridgeSite *site) {
  const Tokens *text = site->text;
  int before = site->at - 1;
  Mention class = mention_at(site, site->names[0]);
  if (owner_of(&class) != OWNER_LIBRARY && owner_has_namespace_or_enum(&class)) return FALSE;
  if (tokens_in(text, site->to + 4, "{ noexcept") &&
      macro_uses_directive(site->uses, site->at) == macro_uses_directive(site->uses, site->to + 4))
    return FALSE;
  return !tokens_is_name(text, before) || tokens_in(text, before, EXPRESSION_WORDS) ||
         tokens_is(text, before - 1, "define") ||
         macro_uses_directive(site->uses, before) != macro_uses_directive(site->uses, site->at);
}

gboolean bridge_is_of_object(const BridgeSite *site) {
  return bridge_member_access(site->text, site->names[site->name_count - 1]) != TOKEN_NONE;
}

gboolean bridge_lacks_semicolon(const BridgeSite *site) {
  int close = tokens_partner(site->text, site->to);
  if (close == TOKEN_NONE || macro_uses_directive(site->uses, site->at)) return FALSE;
  // A further semicolon would part an `if` from its `else`, which may follow a directive.
  int next = close + 1;
  while (tokens_at(site->text, next)->flags & TOKEN_HASH)
    next = tokens_directive_end(site->text, next);
  return !tokens_in(site->text, next, "; else , )");
}

static gboolean is_long_long_literal(const Tokens *text, int at) {
  const Token *token = tokens_at(text, at);
  return token->kind == TOKEN_NUMBER && words_end("LL ll", token->text);
}

gboolean bridge_has_long_long(const BridgeSite *site) {
  const Tokens *text = site->text;
  int close = tokens_partner(text, site->to);
  if (close == TOKEN_NONE) return FALSE;
  int comma = tokens_next_comma(text, site->to + 1, close, FALSE);
  if (comma >= close || tokens_next_comma(text, comma + 1, close, FALSE) < close) return FALSE;
  for (int i = site->to; i < close; i++) {
    if (is_long_long_literal(text, i)) return TRUE;
    if (tokens_is(text, i, "long") && tokens_is(text, i + 1, "long")) return TRUE;
  }
  return FALSE;
}

gboolean bridge_has_long_long_argument(const BridgeSite *site) {
  if (!bridge_has_long_long(site)) return FALSE;
  const Tokens *text = site->text;
  int close = tokens_partner(text, site->to);
  return (is_long_long_literal(text, site->to + 1) && tokens_is(text, site->to + 2, ",")) ||
         (is_long_long_literal(text, close - 1) && tokens_is(text, close - 2, ","));
}

static gboolean ends_with_axis(const Tokens *text, int open) {
  int close = tokens_is(text, open, "(") ? tokens_partner(text, open) : TOKEN_NONE;
  return close != TOKEN_NONE && tokens_is(text, close - 2, ",") &&
         tokens_in(text, close - 1, "x y z");
}

gboolean bridge_ends_with_axis(const BridgeSite *site) {
  return ends_with_axis(site->text, site->to);
}

// What `ask` says about the match's first `@` name. It may search the whole text, and is asked
// once.
static gboolean ask_once(const BridgeSite *site, const char *question,
                         gboolean (*ask)(const BridgeSite *site, const char *name)) {
  const char *name = tokens_at(site->text, site->names[0])->text;
  int *answer = declarations_fact(site->declarations, "%s %s", question, name);
  if (!*answer) *answer = ask(site, name) ? 1 : -1;
  return *answer > 0;
}

static gboolean ever_ends_with_axis(const BridgeSite *site, const char *name) {
  const GArray *places = declarations_places(site->declarations, name);
  for (guint i = 0; i < places->len; i++)
    if (ends_with_axis(site->declarations->skim->tokens, g_array_index(places, int, i) + 1))
      return TRUE;
  return FALSE;
}

gboolean bridge_is_own_axis_loop(const BridgeSite *site) {
  Mention macro = mention_at(site, site->names[0]);
  return owner_of(&macro) == OWNER_PROJECT && ask_once(site, "axis", ever_ends_with_axis);
}

static int *is_declarer(const BridgeSite *site, const char *text) {
  return declarations_fact(site->declarations, "declares a device %p", (void *)text);
}

// Whether the project declares the name at most as the usual alias, and only after its first use.
static gboolean is_used_undeclared(const BridgeSite *site, const char *name) {
  const Tokens *skim = site->declarations->skim->tokens;
  const GPtrArray *declared = declarations_of(site->declarations, name);
  EACH (const Declaration, each, declared)
    if (each->kind != DECLARES_ALIAS) return FALSE;
  const GArray *places = declarations_places(site->declarations, name);
  for (guint i = 0; i < places->len; i++) {
    int at = g_array_index(places, int, i);
    gboolean alias = tokens_in(skim, at + 1, "; =") && !tokens_is(skim, at - 1, "=");
    if (!alias && !tokens_in(skim, at - 1, "typename class struct define")) continue;
    int end = tokens_find(skim, at, (int)skim->len, ";");
    gboolean same =
        alias && (tokens_is(skim, at - 1, "GpuDevice") || tokens_is(skim, end - 1, "GpuDevice"));
    if (i == 0 || !same) return FALSE;
    *is_declarer(site, tokens_at(skim, at)->text) = TRUE;
  }
  return places->len > 0;
}

gboolean bridge_is_undeclared_device(const BridgeSite *site) {
  return ask_once(site, "undeclared", is_used_undeclared) &&
         !*is_declarer(site, tokens_at(site->text, site->names[0])->text) &&
         !tokens_is(site->text, site->at - 1, "define");
}

// The scope of the match's first `@` name, or NULL where the skim has it in no one scope.
static const Scope *scope_of(const BridgeSite *site) {
  Mention name = mention_at(site, site->names[0]);
  return owner_scope(&name);
}

gboolean bridge_is_in_resource(const BridgeSite *site) {
  const Scope *scope = scope_of(site);
  return scope && scope->kind == SCOPE_CLASS &&
         (tokens_is(site->text, site->to, "{") || tokens_is(site->text, site->to, ";")) &&
         owner_derives_from(site->declarations, scope, "ResourceBase LookupInterface");
}

gboolean bridge_is_in_kernel(const BridgeSite *site) {
  for (const Scope *scope = scope_of(site); scope; scope = scope->parent)
    if (owner_derives_from(site->declarations, scope, "OpKernel AsyncOpKernel")) return TRUE;
  return FALSE;
}

gboolean bridge_is_outside_data(const BridgeSite *site) {
  const Scope *scope = scope_of(site);
  return !scope || !g_str_has_prefix(scope->path, "tensorflow::data::");
}

// Whether the function whose parameters start at `open` has a body that names the one at `name`.
static gboolean uses_parameter(const Tokens *text, int open, int name) {
  int body = tokens_find(text, open, (int)text->len, "{ ;");
  if (!tokens_is_name(text, name) || !tokens_is(text, body, "{")) return FALSE;
  return tokens_find(text, body, tokens_partner(text, body), tokens_at(text, name)->text) !=
         TOKEN_NONE;
}

// The name of the stream, if the token is that of an allocator's method which takes one.
static int find_stream(const Tokens *text, int at) {
  if (!tokens_in(text, at, "AllocateBytes GetMemoryLimitInBytes") || !tokens_is(text, at + 1, "("))
    return TOKEN_NONE;
  int end = tokens_next_comma(text, at + 2, tokens_partner(text, at + 1), FALSE);
  int type = tokens_find(text, at + 2, end, "Stream");
  return type == TOKEN_NONE ? TOKEN_NONE : type + 2;
}

static gboolean ever_uses_stream(const BridgeSite *site, const char *name G_GNUC_UNUSED) {
  for (int i = 0; i < (int)site->text->len; i++) {
    int stream = find_stream(site->text, i);
    if (stream != TOKEN_NONE && uses_parameter(site->text, i + 1, stream)) return TRUE;
  }
  return FALSE;
}

gboolean bridge_ignores_stream(const BridgeSite *site) {
  const Tokens *text = site->text;
  if (ask_once(site, "stream", ever_uses_stream)) return FALSE;
  int open = tokens_find(text, site->to, (int)text->len, "{");
  int close = open == TOKEN_NONE ? TOKEN_NONE : tokens_partner(text, open);
  for (int i = open + 1; i < close; i++)
    if (find_stream(text, i) != TOKEN_NONE) return TRUE;
  return FALSE;
}

// Whether the token can be part of the usual loop, apart from its one sum.
static gboolean fits_atomic_add(const Tokens *text, int at) {
  const Token *token = tokens_at(text, at);
  if (token->kind == TOKEN_NUMBER) return g_ascii_strtod(token->text, NULL) == 0;
  if (token->kind == TOKEN_NAME)
    return !tokens_is(text, at + 1, "(") ||
           tokens_in(text, at, "atomicCAS __double_as_longlong __longlong_as_double while if for");
  if (tokens_is(text, at, "*"))  // of a pointer, and no product
    return tokens_in(text, at - 1, "long int double unsigned ull* uint64* = (");
  return tokens_in(text, at, "( ) { } < > ; , = == !=");
}

// The variable that the statement around `at` sets, or "".
static const char *find_assigned(const Tokens *text, int at) {
  while (at > 0 && !tokens_in(text, at, "= ; { }")) at--;
  return tokens_is(text, at, "=") ? tokens_at(text, at - 1)->text : "";
}

// Whether each `return` in [open, close) gives one variable, which is not `other` or `another`.
static gboolean returns_neither(const Tokens *text, int open, int close, const char *other,
                                const char *another) {
  for (int i = open; i < close; i++) {
    if (!tokens_is(text, i, "return")) continue;
    gboolean converted = tokens_is(text, i + 1, "__longlong_as_double");
    int value = converted ? i + 3 : i + 1;
    if (!tokens_is_name(text, value) || !tokens_is(text, value + 1 + converted, ";") ||
        tokens_is(text, value, other) || tokens_is(text, value, another))
      return FALSE;
  }
  return TRUE;
}

gboolean bridge_is_usual_atomic_add(const BridgeSite *site) {
  const Tokens *text = site->text;
  Mention name = mention_at(site, site->from);
  int open = tokens_partner(text, site->to) + 1;
  if (!owner_is_at_file_scope(&name) || !tokens_is(text, open, "{")) return FALSE;
  int close = tokens_partner(text, open);
  int sum = tokens_find(text, open, close, "+");
  int swap = tokens_find(text, open, close, "atomicCAS");
  if (sum == TOKEN_NONE || swap == TOKEN_NONE) return FALSE;
  for (int i = open; i < close; i++)
    if (i != sum && !fits_atomic_add(text, i)) return FALSE;
  // CUDA's gives the value from before the sum, and not the sum or the addend.
  gboolean in_swap = sum > swap && sum < tokens_partner(text, swap + 1);
  const char *addend = tokens_at(text, open - 2)->text;
  return returns_neither(text, open, close, addend, in_swap ? "" : find_assigned(text, sum));
}
