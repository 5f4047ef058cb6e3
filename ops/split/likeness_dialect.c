// nvcc reads C++ as g++ does, or once did, and NVRTC as the standard does. NVRTC has no option for
// that. These are the expressions that both accept, with another overload, type or lifetime.
#include "ops/split/likeness.h"

typedef struct {
  const Syntax *syntax;
  const Reach *reach;
  GHashTable *aliases;     // the name of a typedef -> whether it may be of a pointer
  GHashTable *to_const;    // the names of the typedefs of a pointer to const
  gboolean destructs;      // whether the view has a destructor that does something
  gboolean void_pointers;  // whether the user's part of it has a `void *`
} Dialect;

// `int (&)[]` or `using Row = int[];`, to which nvcc lets an int[2] bind.
static gboolean is_unbounded_array(const Dialect *dialect, const Decl *decl, int at) {
  const Tokens *tokens = dialect->syntax->tokens;
  if (!tokens_is(tokens, at, "[") || !tokens_is(tokens, at + 1, "]")) return FALSE;
  if (decl->kind == DECL_ALIAS && tokens_in(tokens, at + 2, "; [")) return TRUE;
  // f<int[]>(a)
  if (decl->kind == DECL_FUNCTION && reach_runs_on_device(decl) && tokens_is(tokens, at + 2, ">") &&
      tokens_is(tokens, at + 3, "(") && !tokens_is(tokens, at + 4, ")"))
    return TRUE;
  return tokens_is(tokens, at - 1, ")") && !tokens_in(tokens, at + 2, "( {") &&
         tokens_in(tokens, tokens_partner(tokens, at - 1) + 1, "& && *");
}

static void strip_parentheses(const Tokens *tokens, int *from, int *to) {
  while (tokens_is(tokens, *from, "(") && tokens_partner(tokens, *from) == *to - 1) {
    ++*from;
    --*to;
  }
}

// Whether [from, to) ends in a field of what may be a temporary: `make().size`, `Box{}.a.b[1]`.
static gboolean ends_in_temporary(const Tokens *tokens, int from, int to) {
  strip_parentheses(tokens, &from, &to);
  int at = to - 1;
  gboolean field = FALSE;
  while (at > from) {
    if (tokens_is(tokens, at, "]")) {
      at = tokens_partner(tokens, at) - 1;
    } else if (tokens_is(tokens, at - 1, ".")) {
      field = TRUE;
      at -= 2;
    } else {
      break;
    }
  }
  return field && tokens_in(tokens, at, ") }");
}

// To nvcc such a field is a plain value. So its type is no reference, and a reference to it does
// not keep the temporary alive.
static gboolean is_field_of_temporary(const Dialect *dialect, const Decl *decl, int at) {
  const Tokens *tokens = dialect->syntax->tokens;
  const int *partners = dialect->syntax->partners;
  // decltype((make().size)),   decltype(c ? n : make().size),   decltype(0, make().size)
  if (tokens_is(tokens, at, "decltype") && tokens_is(tokens, at + 1, "(")) {
    int close = partners[at + 1];
    int start = tokens_expression_start(tokens, close - 1);
    return ends_in_temporary(tokens, at + 2, close) &&
           (partners[at + 2] == close - 1 || tokens_in(tokens, start - 1, ": ,"));
  }
  // Ref r{make().size};
  if (dialect->destructs && tokens_is(tokens, at, "{") &&
      !tokens_is(tokens, partners[at] - 1, ";")) {
    for (int from = at + 1, to; from < partners[at]; from = to + 1) {
      to = tokens_next_comma(tokens, from, partners[at], TRUE);
      if (ends_in_temporary(tokens, from, to)) return TRUE;
    }
  }
  // const int &n = make().size;   for (int n : make().sizes)
  if (!dialect->destructs || !tokens_is_name(tokens, at)) return FALSE;
  if (!tokens_is(tokens, at + 1, ":") &&
      !(tokens_in(tokens, at - 1, "& &&") && tokens_in(tokens, at + 1, "= ( {")))
    return FALSE;
  int end = at + 2;
  while (end < decl->to && !tokens_in(tokens, end, "; , ) }")) end = MAX(end, partners[end]) + 1;
  return ends_in_temporary(tokens, at + 2, end);
}

static gboolean is_zero(const Tokens *tokens, int at) {
  const char *text = tokens_at(tokens, at)->text;
  return *text == '0' && !text[strspn(text, "0xXuUlL")];
}

// size_t(0),   T(),   (long)0,   static_cast<long>(0)
static gboolean is_converted_zero(const Dialect *dialect, const Decl *decl, int to) {
  const Syntax *syntax = dialect->syntax;
  const Tokens *tokens = syntax->tokens;
  if (is_zero(tokens, to - 1)) return tokens_is(tokens, to - 2, ")");
  int type = to - 3 - is_zero(tokens, to - 2);
  return tokens_in(tokens, type + 1, "( {") && tokens_in(tokens, to - 1, ") }") &&
         (tokens_in(tokens, type, "> bool char short long signed unsigned int* uint*") ||
          g_str_has_suffix(syntax_text(syntax, type), "_t") ||
          g_hash_table_contains(dialect->aliases, syntax_text(syntax, type)) ||
          reach_is_template_parameter(syntax, decl, type));
}

static gboolean may_be_pointer(const Dialect *dialect, int from, int to) {
  for (int i = from; i < to; i++) {
    if (tokens_in(dialect->syntax->tokens, i, "* [ nullptr_t") ||
        g_hash_table_lookup(dialect->aliases, syntax_text(dialect->syntax, i)))
      return TRUE;
  }
  return FALSE;
}

// Whether the functions called as the token at `name` differ in taking a pointer at `position`.
static gboolean overloads_pointer(const Dialect *dialect, int name, int position) {
  const Syntax *syntax = dialect->syntax;
  gboolean takes[2] = {FALSE, FALSE};  // something else, and a pointer
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind != DECL_FUNCTION ||
        !tokens_is(syntax->tokens, decl_name(decl)->last, syntax_text(syntax, name)))
      continue;
    int from = decl_declarator(decl, 0)->parameters + 1;
    int close = syntax->partners[from - 1];
    for (int i = 0; i < position; i++)
      from = tokens_next_comma(syntax->tokens, from, close, TRUE) + 1;
    if (from >= close) continue;
    int to = tokens_next_comma(syntax->tokens, from, close, TRUE);
    takes[may_be_pointer(dialect, from, to)] = TRUE;
  }
  return takes[0] && takes[1];
}

// To nvcc a zero of any integer type is a null pointer. To NVRTC `c ? "a" : "b"` is a `char *`.
static gboolean is_call_with_doubtful_pointer(const Dialect *dialect, const Decl *decl, int at) {
  const Tokens *tokens = dialect->syntax->tokens;
  if (!tokens_in(tokens, at, "( {")) return FALSE;
  // f(x),   f<int>(x),   S s(x)
  int name = tokens_before_arguments(tokens, at - 1);
  if (!tokens_is_name(tokens, name) || decl_name(decl)->last == name) return FALSE;
  int close = dialect->syntax->partners[at];
  for (int from = at + 1, position = 0; from < close; position++) {
    int to = tokens_next_comma(tokens, from, close, TRUE);
    int start = from;
    int end = to;
    strip_parentheses(tokens, &start, &end);
    gboolean strings = tokens_is(tokens, end - 2, ":") && *tokens_at(tokens, end - 1)->text == '"';
    if ((strings || is_converted_zero(dialect, decl, end)) &&
        (overloads_pointer(dialect, name, position) ||
         overloads_pointer(dialect, name - 1, position)))
      return TRUE;
    from = to + 1;
  }
  return FALSE;
}

// const int *const &r = p;   nvcc binds it to a copy of an `int *`, and NVRTC to p.
static gboolean is_reference_to_pointer(const Dialect *dialect, const Decl *decl, int at) {
  const Tokens *tokens = dialect->syntax->tokens;
  if (!tokens_is(tokens, at, "&") || !tokens_in(tokens, at + 2, "= ( { ;") ||
      (decl->kind == DECL_FUNCTION && decl_name(decl)->last == at + 1))
    return FALSE;
  // int *const &,   Pointer const &,   const Pointer &
  gboolean trailing = tokens_is(tokens, at - 1, "const");
  int type = at - 1 - trailing;
  if (tokens_is(tokens, type, "*")) return trailing;
  return g_hash_table_contains(dialect->to_const, syntax_text(dialect->syntax, type)) &&
         (trailing || tokens_is(tokens, tokens_expression_start(tokens, type) - 1, "const"));
}

// It could take the comma that split/folding.c writes.
static gboolean is_free_comma_operator(const Dialect *dialect, const Decl *decl, int at) {
  const Tokens *tokens = dialect->syntax->tokens;
  return tokens_is(tokens, at, "operator") && tokens_is(tokens, at + 1, ",") &&
         (!decl_is_member(decl) || (decl->specifiers & SPEC_FRIEND));
}

// nvcc has `++` for bool, arithmetic for `void *`, and more casts and alignments. In a template's
// signature that chooses another overload or specialisation.
static gboolean is_lenient_trait(const Dialect *dialect, const Decl *decl, int at) {
  const Tokens *tokens = dialect->syntax->tokens;
  if (!tokens_in(tokens, at, "decltype sizeof") || !tokens_is(tokens, at + 1, "(") ||
      !decl->template_parameters->len || (decl->tail != TOKEN_NONE && at >= decl->tail))
    return FALSE;
  for (int i = at; i < dialect->syntax->partners[at + 1]; i++) {
    if (tokens_in(tokens, i, "++ reinterpret_cast alignof")) return TRUE;
    // Not in `Size<T>::value + 1`, which is about a number.
    if (dialect->void_pointers && tokens_in(tokens, i, "-- + - += -=") &&
        !tokens_is(tokens, i - 2, "::"))
      return TRUE;
  }
  return FALSE;
}

static const struct {
  gboolean (*is_at)(const Dialect *dialect, const Decl *decl, int at);
  const char *what;
} kForms[] = {
    {is_unbounded_array, "a type for an array of unknown bound"},
    {is_field_of_temporary, "a reference to a field of a temporary"},
    {is_call_with_doubtful_pointer, "an argument that only one compiler takes for a pointer"},
    {is_reference_to_pointer, "a reference to a const pointer"},
    {is_free_comma_operator, "a comma operator that is no member"},
    {is_lenient_trait, "a trait that may ask about an expression that only nvcc has"},
};

// The declaration that holds a token of the user's which the view has; else NULL.
static const Decl *find_watched(const Dialect *dialect, int at) {
  if (tokens_at(dialect->syntax->tokens, at)->flags & TOKEN_FOREIGN) return NULL;
  return reach_decl_at(dialect->reach, dialect->syntax, at);
}

gboolean likeness_check_dialect(const Syntax *syntax, const Reach *reach, GError **error) {
  const Tokens *tokens = syntax->tokens;
  g_autoptr(GHashTable) aliases = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) to_const = g_hash_table_new(g_str_hash, g_str_equal);
  Dialect dialect = {.syntax = syntax, .reach = reach, .aliases = aliases, .to_const = to_const};
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind != DECL_ALIAS) continue;
    char *name = (char *)syntax_text(syntax, decl_name(decl)->last);
    g_hash_table_insert(aliases, name,
                        GINT_TO_POINTER(may_be_pointer(&dialect, decl->from, decl->to)));
    int end = decl->specifiers & SPEC_TYPEDEF ? decl_name(decl)->from : decl->to - 1;
    if (tokens_is(tokens, end - 1, "*") &&
        tokens_find(tokens, decl->from, end, "const") != TOKEN_NONE)
      g_hash_table_add(to_const, name);
  }
  for (int i = 0; i < (int)tokens->len; i++) {
    // ~S() { ... }
    gboolean destructor = tokens_is(tokens, i, "~") && tokens_is(tokens, i + 2, "(") &&
                          tokens_in(tokens, i + 3, ") void") && !tokens_is(tokens, i + 4, "=");
    gboolean pointer = tokens_is(tokens, i, "void") && tokens_in(tokens, i + 1, "* const");
    const Decl *decl = destructor || pointer ? find_watched(&dialect, i) : NULL;
    if (!decl) continue;
    dialect.destructs |= destructor && reach_runs_on_device(decl);
    dialect.void_pointers |= pointer;
  }
  for (int i = 0; i < (int)tokens->len; i++) {
    const Decl *decl = find_watched(&dialect, i);
    for (size_t row = 0; decl && row < G_N_ELEMENTS(kForms); row++) {
      if (kForms[row].is_at(&dialect, decl, i))
        return program_refuse(syntax->program, i, kForms[row].what, error);
    }
  }
  return TRUE;
}
