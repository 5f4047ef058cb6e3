#include "ops/split/withheld.h"

#define UNEVALUATED \
  "decltype __decltype typeof __typeof __typeof__ sizeof alignof __alignof* noexcept typeid"

// What the code that stays has lost of a declaration, least first.
typedef enum {
  LOSS_NONE,
  LOSS_NAME,      // a type, a variable, or a member that no object is left for
  LOSS_RESULT,    // a function's deduced type or constant value
  LOSS_OVERLOAD,  // a function, whose calls another may take
} Loss;

typedef struct {
  const View *view;
  Side side;
  guint8 *unevaluated;  // for each token: whether it is in the operand of sizeof or its kin
  int question;         // where the user's code first asks about an expression, or TOKEN_NONE
  GHashTable *uses;     // name -> GArray of the tokens that stay and spell it
  Loss *losses;         // by Decl.number
  GPtrArray *queue;     // Decls whose loss is still to be followed
} Search;

// The index after the operand of the keyword at `at`.
static int find_operand_end(const Syntax *syntax, int at) {
  const Tokens *tokens = syntax->tokens;
  int end = at + 1;
  // sizeof...(Types),   void f() noexcept;
  if (tokens_is(tokens, end, "...") ||
      (tokens_is(tokens, at, "noexcept") && !tokens_is(tokens, end, "(")))
    return end;
  // decltype(f(x)),   sizeof(T) * n
  if (tokens_is(tokens, end, "(")) {
    end = syntax->partners[end] + 1;
    if (!tokens_in(tokens, at, "sizeof __alignof*") || !tokens_in(tokens, end, ". -> ( ["))
      return end;
  }
  // sizeof f(x),   sizeof (s).f(x): the rest of the expression is taken for the operand.
  while (end < (int)tokens->len && !tokens_in(tokens, end, "; ) ] }"))
    end = MAX(end, syntax->partners[end]) + 1;
  return end;
}

// Whether [from, to) can call nothing: `(const a::B<int> *)`.
static gboolean is_only_a_name(const Tokens *tokens, int from, int to) {
  for (int i = from + 1; i < to - 1; i++) {
    gboolean arguments = tokens_is(tokens, i, "<") && tokens_partner(tokens, i) == to - 2;
    if (arguments) return TRUE;
    gboolean pointer = tokens_is(tokens, i, "*") && i == to - 2;
    gboolean word = tokens_is_name(tokens, i) && !tokens_is(tokens, i, "new");
    if (!word && !pointer && !tokens_is(tokens, i, "::")) return FALSE;
  }
  return from == to || tokens_is(tokens, from, "(");
}

static void read_name(Search *search, int at) {
  const Syntax *syntax = search->view->syntax;
  GArray *uses = g_hash_table_lookup(search->uses, syntax_text(syntax, at));
  if (!uses) {
    uses = g_array_new(FALSE, FALSE, sizeof(int));
    g_hash_table_insert(search->uses, (char *)syntax_text(syntax, at), uses);
  }
  g_array_append_val(uses, at);
  gboolean asks = tokens_in(syntax->tokens, at, SYNTAX_TRAITS);
  if (tokens_in(syntax->tokens, at, UNEVALUATED)) {
    int end = find_operand_end(syntax, at);
    memset(search->unevaluated + at, TRUE, end - at);
    asks |= !is_only_a_name(syntax->tokens, at + 1, end);
  }
  gboolean foreign = (tokens_at(syntax->tokens, at)->flags & TOKEN_FOREIGN) != 0;
  if (asks && !foreign && search->question == TOKEN_NONE) search->question = at;
}

static void lose(Search *search, const Decl *decl, Loss loss) {
  if (loss <= search->losses[decl->number]) return;
  search->losses[decl->number] = loss;
  g_ptr_array_add(search->queue, (void *)decl);
}

static Loss first_loss(const View *view, const Decl *decl) {
  if (decl->kind != DECL_FUNCTION && decl->kind != DECL_USING) return LOSS_NAME;
  return view->dropped[decl_name(decl)->last] ? LOSS_OVERLOAD : LOSS_RESULT;
}

// Whether nvcc lets code of this side call the function. A using-declaration may bring in any.
static gboolean runs_on(const Decl *decl, Side side) {
  int spaces = side == SIDE_HOST ? SPEC_HOST | SPEC_GLOBAL : SPEC_DEVICE | SPEC_GLOBAL;
  return decl->kind == DECL_USING || (decl->spaces & spaces) || (decl->specifiers & SPEC_CONSTEXPR);
}

// f(x),   f<T>(x),   (f)(x)
static gboolean is_called(const Tokens *tokens, int at) {
  int after = at + 1;
  if (tokens_is(tokens, after, "<")) after = MAX(after, tokens_partner(tokens, after) + 1);
  while (tokens_is(tokens, after, ")")) after++;
  return tokens_is(tokens, after, "(");
}

// Whether the name at `at`, in `user`, may stand for `decl` and be no error.
static gboolean may_find(const Search *search, const Decl *decl, const Decl *user, int at) {
  const Tokens *tokens = search->view->syntax->tokens;
  // static_assert(sizeof(x) == 4) can only fail, and `int x;` declares another x.
  if (user->kind == DECL_ASSERTION || (decl_name(user)->last == at && user->kind != DECL_USING))
    return FALSE;
  gboolean member = decl_is_member(decl) && !(decl->specifiers & SPEC_FRIEND);
  // s.x
  if (!member && tokens_in(tokens, at - 1, ". ->")) return FALSE;
  gboolean name_only = search->losses[decl->number] == LOSS_NAME;
  // T::x,   t.x
  if (name_only && member) return tokens_in(tokens, at - 1, ":: . -> template");
  // decltype(x), but not decltype(Trait<T>::x): where a::x is the lost one, it is an error anyway.
  if (name_only) return search->unevaluated[at] && !tokens_is(tokens, at - 1, "::");
  if (decl->kind == DECL_FUNCTION && runs_on(decl, search->side)) return TRUE;
  // The host view leaves nothing in its place, so any use would find an outer name.
  if (decl->kind == DECL_USING && search->side == SIDE_HOST) return TRUE;
  return search->unevaluated[at] || is_called(tokens, at) || user->kind == DECL_USING;
}

// Whether the use of `decl` at `at` leaves the meaning of `user` as it is, or only passes the loss
// on to it.
static gboolean follow_use(Search *search, const Decl *decl, const Decl *user, int at) {
  Loss loss = search->losses[decl->number];
  if (search->unevaluated[at] || (loss == LOSS_OVERLOAD && runs_on(decl, search->side)))
    return FALSE;
  // using a::f;   int n = f();   struct S<typename T::x>
  if (user->kind != DECL_FUNCTION) return FALSE;
  // template <class T> int g(typename T::x *);
  if (user->tail == TOKEN_NONE || at < user->tail) {
    lose(search, user, LOSS_OVERLOAD);
    return !runs_on(user, search->side);
  }
  // auto g() { return f(); }
  if (loss != LOSS_NAME && (user->specifiers & (SPEC_DEDUCED | SPEC_CONSTEXPR)))
    lose(search, user, LOSS_RESULT);
  // Only in a function for both sides does nvcc let a call of the other side's function pass.
  return loss != LOSS_OVERLOAD || !runs_on(user, SIDE_HOST) || !runs_on(user, SIDE_DEVICE);
}

static int follow_name(Search *search, const Decl *decl, const char *name) {
  const GArray *uses = g_hash_table_lookup(search->uses, name);
  for (guint i = 0; uses && i < uses->len; i++) {
    int at = g_array_index(uses, int, i);
    const Decl *user = syntax_decl_at(search->view->syntax, at);
    if (!user || decl_is_scope(user) || !may_find(search, decl, user, at)) continue;
    if (!follow_use(search, decl, user, at)) return at;
  }
  return TOKEN_NONE;
}

static int follow(Search *search, const Decl *decl) {
  const Syntax *syntax = search->view->syntax;
  Loss loss = search->losses[decl->number];
  // A constructor or an operator is called with no name, so any expression may be a use.
  if (decl->special || decl_is_operator(syntax, decl)) {
    if (loss == LOSS_NAME) return TOKEN_NONE;
    gboolean rivalled = loss == LOSS_OVERLOAD && runs_on(decl, search->side);
    return rivalled ? decl_name(decl)->last : search->question;
  }
  // It may be what makes its class abstract.
  if ((decl->specifiers & SPEC_VIRTUAL) && loss == LOSS_OVERLOAD && search->question != TOKEN_NONE)
    return search->question;
  g_autoptr(GArray) names = decl_names(decl);
  for (guint i = 0; i < names->len; i++) {
    int witness = follow_name(search, decl, syntax_text(syntax, g_array_index(names, int, i)));
    if (witness != TOKEN_NONE) return witness;
  }
  return TOKEN_NONE;
}

int withheld_find_witness(const View *view, Side side, const GPtrArray *lost,
                          const GPtrArray *objectless) {
  if (!lost->len && !(objectless && objectless->len)) return TOKEN_NONE;
  const Syntax *syntax = view->syntax;
  g_autofree guint8 *unevaluated = g_new0(guint8, syntax->tokens->len + 1);
  g_autofree Loss *losses = g_new0(Loss, syntax->all->len + 1);
  g_autoptr(GHashTable) uses =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  Search search = {.view = view,
                   .side = side,
                   .unevaluated = unevaluated,
                   .question = TOKEN_NONE,
                   .uses = uses,
                   .losses = losses,
                   .queue = queue};
  for (int i = 0; i < (int)syntax->tokens->len; i++)
    if (!view->dropped[i] && tokens_is_name(syntax->tokens, i)) read_name(&search, i);
  EACH (const Decl, decl, lost) lose(&search, decl, first_loss(view, decl));
  EACH (const Decl, decl, objectless) lose(&search, decl, LOSS_NAME);
  EACH (const Decl, decl, queue) {
    int witness = follow(&search, decl);
    if (witness != TOKEN_NONE) return witness;
  }
  return TOKEN_NONE;
}
