// Calls and traits for which NVRTC may find other functions than nvcc.
#include "ops/split/likeness.h"
#include "ops/split/view.h"

// What a trait may ask about, since NVRTC has the same overloads as nvcc.
#define ALIKE_CALLS                                                                           \
  "declval move forward swap decltype sizeof alignof noexcept operator void bool char short " \
  "int long float double signed unsigned size_t true_type false_type"
#define ALIKE_MATHS                                                                         \
  "abs fabs min max fmin fmax pow sqrt rsqrt cbrt exp exp2 expm1 log log2 log10 log1p sin " \
  "cos tan asin acos atan atan2 sinh cosh tanh erf erfc floor ceil round trunc fmod hypot " \
  "fma isnan isinf isfinite signbit get begin end"
// The host view declares these loosely, since it never calls them.
#define DEVICE_CALLS "atomic* __* h* tex* surf*"
#define STREAMS "ostream istream iostream basic_ostream stringstream ostringstream istringstream"

static GHashTable *collect_names(const Syntax *syntax) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Decl, decl, syntax->all) {
    g_autoptr(GArray) own = decl_names(decl);
    for (guint i = 0; decl->kind != DECL_USING && i < own->len; i++)
      g_hash_table_add(names, (char *)syntax_text(syntax, g_array_index(own, int, i)));
    for (guint i = 0; i < decl->template_parameters->len; i++) {
      int name = g_array_index(decl->template_parameters, Declarator, i).name.last;
      g_hash_table_add(names, (char *)syntax_text(syntax, name));
    }
  }
  return names;
}

// Whether the name at `at` is that of one of the function's parameters.
static gboolean is_parameter(const Syntax *syntax, const Decl *decl, int at) {
  int open = decl->kind == DECL_FUNCTION ? decl_declarator(decl, 0)->parameters : TOKEN_NONE;
  for (int i = open + 1; open != TOKEN_NONE && i < syntax->partners[open]; i++) {
    if (tokens_is(syntax->tokens, i, syntax_text(syntax, at)) &&
        tokens_in(syntax->tokens, i + 1, ", ) ="))
      return TRUE;
  }
  return FALSE;
}

// The first name in the operand at `open` for which the libraries of that side may answer
// otherwise.
static int find_library_question(const Syntax *syntax, const Decl *decl, GHashTable *own, int open,
                                 Side side) {
  const Tokens *tokens = syntax->tokens;
  gboolean exact = tokens_is(tokens, open - 1, "noexcept");
  for (int i = open + 1; i < syntax->partners[open]; i++) {
    if (side == SIDE_HOST && !tokens_in(tokens, i, DEVICE_CALLS)) continue;
    if (tokens_in(tokens, i, STREAMS)) return i;
    if (!tokens_is_name(tokens, i) || !tokens_is(tokens, i + 1, "(") ||
        tokens_in(tokens, i - 1, ". ->") || tokens_in(tokens, i, ALIKE_CALLS))
      continue;
    gboolean known =
        g_hash_table_contains(own, syntax_text(syntax, i)) || is_parameter(syntax, decl, i);
    if (!known && (exact || !tokens_in(tokens, i, ALIKE_MATHS))) return i;
  }
  return TOKEN_NONE;
}

// nvcc also sees the C library's functions, so `decltype(gamma(1.0))` may be about one of those.
static int find_c_rival(const Syntax *syntax, const Libraries *libraries, GHashTable *own,
                        int open) {
  const Tokens *tokens = syntax->tokens;
  for (int i = open + 1; i < syntax->partners[open]; i++) {
    if (tokens_is(tokens, i + 1, "(") && !tokens_in(tokens, i - 1, ". ->") &&
        !tokens_in(tokens, i, ALIKE_MATHS) && g_hash_table_contains(own, syntax_text(syntax, i)) &&
        libraries->is_c_function(syntax_text(syntax, i)))
      return i;
  }
  return TOKEN_NONE;
}

// In a template's signature, a function that the device lacks is no error, and only chooses another
// overload or specialisation. Anywhere, noexcept(f()) depends on how a stand-in declares f.
static gboolean check_questions(const Syntax *syntax, const Libraries *libraries,
                                const Reach *reach, GError **error) {
  const Tokens *tokens = syntax->tokens;
  g_autoptr(GHashTable) own = collect_names(syntax);
  for (int i = 0; i < (int)tokens->len; i++) {
    if (!tokens_is(tokens, i + 1, "(") || !tokens_in(tokens, i, "decltype sizeof noexcept") ||
        (tokens_at(tokens, i)->flags & TOKEN_FOREIGN))
      continue;
    const Decl *decl = syntax_decl_at(syntax, i);
    if (!decl) continue;
    Side side = reach_keeps_token(reach, decl, i) ? SIDE_DEVICE : SIDE_HOST;
    gboolean signature =
        decl->template_parameters->len && (decl->tail == TOKEN_NONE || i < decl->tail);
    gboolean unasked = decl_is_operator(syntax, decl) && !reach_runs_on_device(decl);
    // nvcc gives void and functions a size, as g++ does.
    if (side == SIDE_DEVICE && signature && tokens_is(tokens, i, "sizeof") &&
        tokens_is(tokens, i - 2, "decltype") && tokens_is(tokens, i + 3, ")"))
      return program_refuse(syntax->program, i, "a trait that asks whether a type has a size",
                            error);
    if (unasked) continue;
    int name = side == SIDE_DEVICE ? find_c_rival(syntax, libraries, own, i + 1) : TOKEN_NONE;
    if (name == TOKEN_NONE && (signature || tokens_is(tokens, i, "noexcept")))
      name = find_library_question(syntax, decl, own, i + 1, side);
    if (name == TOKEN_NONE) continue;
    g_autofree char *what =
        g_strdup_printf("a trait that asks about %s", syntax_text(syntax, name));
    return program_refuse(syntax->program, name, what, error);
  }
  return TRUE;
}

// Under `using namespace std`, nvcc may prefer a function there to the user's own of that name.
static gboolean check_rivals(const Syntax *syntax, const Libraries *libraries, const Reach *reach,
                             GError **error) {
  gboolean opened = FALSE;
  EACH (const Decl, decl, syntax->all) {
    for (int i = decl->from; !decl->members->len && i < decl->to; i++)
      opened |= tokens_is(syntax->tokens, i, "std") && tokens_is(syntax->tokens, i + 1, ";");
  }
  EACH (const Decl, decl, opened ? syntax->all : NULL) {
    int name = decl_name(decl)->last;
    if (decl->kind != DECL_FUNCTION || decl_is_member(decl) || !reach_runs_on_device(decl) ||
        !reach_mentions(reach, syntax, decl) ||
        !tokens_in(syntax->tokens, name, libraries->absent_std_functions))
      continue;
    g_autofree char *what = g_strdup_printf("a rival of std::%s", syntax_text(syntax, name));
    return program_refuse(syntax->program, name, what, error);
  }
  return TRUE;
}

static gboolean is_in_template(const Decl *decl) {
  while (decl && !decl->template_parameters->len) decl = decl->parent;
  return decl != NULL;
}

// template <int N> struct Set { friend int id(Tag) { return N; } };
// Any instantiation defines id, also one in code that the device view lacks.
static gboolean check_injected_friends(const Syntax *syntax, const Reach *reach, GError **error) {
  g_autoptr(GHashTable) declared = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Decl, decl, syntax->all) {
    if (decl->kind != DECL_FUNCTION || decl_is_operator(syntax, decl)) continue;
    int name = decl_name(decl)->last;
    if (decl->open == TOKEN_NONE && (!decl_is_member(decl) || (decl->specifiers & SPEC_FRIEND)))
      g_hash_table_add(declared, (char *)syntax_text(syntax, name));
    if (decl->open == TOKEN_NONE || !(decl->specifiers & SPEC_FRIEND) ||
        !is_in_template(decl->parent) || !reach_runs_on_device(decl) ||
        !reach_mentions(reach, syntax, decl))
      continue;
    const char *owner = syntax_text(syntax, decl->parent->name.last);
    if (g_hash_table_contains(declared, syntax_text(syntax, name)) &&
        tokens_find(syntax->tokens, name, decl->open, owner) == TOKEN_NONE)
      return program_refuse(syntax->program, name,
                            "a function that a template defines as its friend", error);
  }
  return TRUE;
}

// int S::scale(int by = 3) { ... }
// The view lacks that definition, so a trait would find no `s.scale()`.
static gboolean check_late_defaults(const Syntax *syntax, const Reach *reach, GError **error) {
  EACH (const Decl, decl, reach->has_traits ? syntax->all : NULL) {
    if (decl->kind != DECL_FUNCTION || reach_runs_on_device(decl) ||
        !g_hash_table_contains(reach->mentions, syntax_text(syntax, decl_name(decl)->qualifier)))
      continue;
    int open = decl_declarator(decl, 0)->parameters;
    int equals = tokens_find(syntax->tokens, open, syntax->partners[open], "=");
    if (equals != TOKEN_NONE)
      return program_refuse(syntax->program, equals, "a default argument that a definition adds",
                            error);
  }
  return TRUE;
}

gboolean likeness_check_lookups(const Syntax *syntax, const Libraries *libraries,
                                const Reach *reach, GError **error) {
  return check_questions(syntax, libraries, reach, error) &&
         check_rivals(syntax, libraries, reach, error) &&
         likeness_check_operators(syntax, reach, error) &&
         check_injected_friends(syntax, reach, error) && check_late_defaults(syntax, reach, error);
}
