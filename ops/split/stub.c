#include "ops/split/stub.h"

// Gives a name to each parameter that has none, or has the kernel's, and returns them as a list of
// arguments.
static char *list_arguments(View *view, const GArray *parameters, const char *kernel,
                            const char *prefix) {
  g_autoptr(Strings) arguments = strings_new();
  for (guint i = 0; i < parameters->len; i++) {
    const Declarator *parameter = &g_array_index(parameters, Declarator, i);
    int at = parameter->name.last;
    gboolean usable = at != TOKEN_NONE && !tokens_is(view->syntax->tokens, at, kernel);
    g_autofree char *name =
        usable ? g_strdup(syntax_text(view->syntax, at)) : g_strdup_printf("%s%u", prefix, i);
    if (at == TOKEN_NONE)
      view_prepend(view, parameter->name.from, "%s", name);
    else if (!usable)
      view_replace(view, at, at + 1, "%s", name);
    strings_printf(arguments, "%s%s", name, parameter->pack ? "..." : "");
  }
  return strings_join(arguments, ", ");
}

// How a kernel names itself. A qualified name passes over what using-directives bring in, but there
// is none for an anonymous namespace.
static char *spell_self(View *view, const Decl *kernel) {
  const Syntax *syntax = view->syntax;
  const Name *name = decl_name(kernel);
  g_autofree char *path = decl_path(syntax, kernel);
  g_autofree char *own = tokens_spell(syntax->tokens, name->from, name->to);
  GString *self = g_string_new(own);
  if (name->from == name->last && !strchr(path, '(') && !(kernel->specifiers & SPEC_FRIEND))
    g_string_printf(self, "::%s%s", path, own);
  if (kernel->template_parameters->len) {
    g_autofree char *arguments = list_arguments(view, kernel->template_parameters,
                                                syntax_text(syntax, name->last), "opkiln_t");
    g_string_append_printf(self, "< %s >", arguments);
  } else if (kernel->specialisation && !name->has_arguments) {
    g_string_append(self, "<>");
  }
  return g_string_free(self, FALSE);
}

void stub_kernel(View *view, const Decl *kernel) {
  g_autofree char *self = spell_self(view, kernel);
  g_autofree char *arguments = list_arguments(
      view, kernel->parameters, syntax_text(view->syntax, decl_name(kernel)->last), "opkiln_p");
  view_replace(view, kernel->tail, kernel->to,
               "{ ::opkiln::Stub<%d, decltype(::opkiln::signature(%s)), %s >::call(%s); }",
               kernel->number + 1, arguments, self, arguments);
}

static gboolean is_balanced(const Tokens *tokens, int from, int to) {
  int open = 0;
  for (int i = from; i < to; i++) open += tokens_is(tokens, i, "<") - tokens_is(tokens, i, ">");
  return open <= 0;
}

// The first `>` of the `>>>` that closes the `<<<` at `at`, or TOKEN_NONE. An earlier `>>>(`
// belongs to the configuration, as in `<<<count<A<B<int>>>(), 1>>>(...)`.
static int find_launch_end(const Syntax *syntax, int at) {
  const Tokens *tokens = syntax->tokens;
  int end = TOKEN_NONE;
  for (int i = at + 1; i < (int)tokens->len && !tokens_in(tokens, i, "; ) ] } <<<"); i++) {
    if (tokens_in(tokens, i, "( [ {")) i = syntax->partners[i];
    if (tokens_is(tokens, i, ">") && tokens_is(tokens, i + 1, ">") &&
        tokens_is(tokens, i + 2, ">") && tokens_is(tokens, i + 3, "("))
      end = i;
    // k<<<g, b>>>(a), f<A<B<int>>>(c)
    if (end == i && tokens_is(tokens, syntax->partners[i + 3] + 1, ",") &&
        is_balanced(tokens, at + 1, i))
      break;
  }
  return end;
}

// Where the kernel's expression starts. The arguments in `k<T, n < 4>` cannot be read backwards,
// but the name before them is known.
static int find_launch_start(const Syntax *syntax, int at, GHashTable *kernels) {
  const Tokens *tokens = syntax->tokens;
  int last = at - 1;
  for (int i = last; tokens_is(tokens, at - 1, ">") && i > 0; i--) {
    if (tokens_in(tokens, i, "; ( [ { <<<")) break;
    if (tokens_in(tokens, i, ") ] }")) i = tokens_partner(tokens, i);
    if (!tokens_is(tokens, i, "<") || !g_hash_table_contains(kernels, syntax_text(syntax, i - 1)))
      continue;
    last = i - 1;
    break;
  }
  return tokens_expression_start(tokens, last);
}

// k<<<c>>>(a)  ->  (configure(c) ? void() : k(a)), so that k is looked up as in any call.
gboolean stub_launch(View *view, int at, GHashTable *kernels, GError **error) {
  const Syntax *syntax = view->syntax;
  const Token *where = tokens_at(syntax->tokens, at);
  int end = find_launch_end(syntax, at);
  if (end == TOKEN_NONE) {
    return fault_set(error, FAULT_COMPILE, "Write it as kernel<<<blocks, threads>>>(arguments).",
                     "%s:%u: this kernel launch has no >>> before its arguments", where->file,
                     where->line);
  }
  int start = find_launch_start(syntax, at, kernels);
  if (start < 0 || tokens_in(syntax->tokens, start - 1, "< <<"))
    return program_refuse(syntax->program, at, "a launch whose kernel opkiln cannot read", error);
  g_autofree char *configuration = tokens_spell(syntax->tokens, at + 1, end);
  view_drop(view, at, end + 3);
  view_prepend(view, start, "(::opkiln::configure(%s) ? void() :", configuration);
  view_append(view, syntax->partners[end + 3], ")");
  return TRUE;
}

void stub_variables(View *view, const Decl *decl) {
  for (guint i = 0; i < decl->declarators->len; i++) {
    const Declarator *variable = decl_declarator(decl, i);
    if (variable->parameters != TOKEN_NONE || !decl_defines(decl, i)) continue;
    g_autofree char *path = decl_path(view->syntax, decl);
    g_autofree char *name =
        tokens_spell(view->syntax->tokens, variable->name.from, variable->name.to);
    gboolean qualifies = variable->name.from == variable->name.last && !strchr(path, '(');
    view_append(view, decl->to - 1, "OPKILN_ENROL_VARIABLE(%d_%u, %s%s%s)", decl->number, i,
                qualifies ? "::" : "", qualifies ? path : "", name);
  }
}

gboolean stub_is_decltype_operand(const Tokens *tokens, int first, int last) {
  return tokens_in(tokens, first - 2, "decltype __decltype alignof __alignof*") &&
         tokens_is(tokens, first - 1, "(") && tokens_is(tokens, last + 1, ")");
}

gboolean stub_variable_use(View *view, int at, GError **error) {
  const Tokens *tokens = view->syntax->tokens;
  int close = tokens_partner(tokens, at + 1);
  int start = tokens_expression_start(tokens, at);
  if (close == TOKEN_NONE || start < 0) {
    return program_refuse(view->syntax->program, at,
                          "a use of a device variable template that opkiln cannot read", error);
  }
  if (stub_is_decltype_operand(tokens, start, close)) return TRUE;
  // The call would make `const void *symbol = &table<int>;` wait for the program's start.
  const Decl *user = syntax_decl_at(view->syntax, at);
  if (!decl_has_body_at(user, at) || (user->specifiers & SPEC_CONSTEXPR)) {
    return program_refuse(view->syntax->program, at,
                          "a device variable template where a constant may be meant", error);
  }
  // It would also make the deduced type a reference.
  for (int i = user->from; i < at; i++) {
    if (tokens_is(tokens, i, "decltype") && tokens_is(tokens, i + 2, "auto"))
      return program_refuse(view->syntax->program, at,
                            "a device variable template after decltype(auto)", error);
  }
  view_prepend(view, start, "OPKILN_VARIABLE(");
  view_append(view, close, ")");
  return TRUE;
}
