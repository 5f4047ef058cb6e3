#include "ops/split/layout.h"

// The members of an anonymous union count as the class's own. A bit-field has no offset.
static void add_members(const Syntax *syntax, const Decl *decl, const char *type, const char *depth,
                        Strings *terms) {
  EACH (const Decl, member, decl->members) {
    if (!decl_is_field(member)) continue;
    if (!member->declarators->len) add_members(syntax, member, type, depth, terms);
    for (guint i = 0; i < member->declarators->len; i++) {
      const Declarator *field = decl_declarator(member, i);
      if (field->bit_field || field->reference || field->parameters != TOKEN_NONE) continue;
      strings_printf(terms, "OPKILN_MEMBER(%s, %s, %s)", type, depth,
                     syntax_text(syntax, field->name.last));
    }
  }
}

// A base that is no template is reported on its own. `Outer<T>::type` would need `typename` here.
static void add_bases(const Syntax *syntax, const Decl *decl, Strings *terms) {
  for (guint i = 0; i < decl->base_list->len; i++) {
    const Base *base = &g_array_index(decl->base_list, Base, i);
    const Name *name = &base->name;
    if (!name->has_arguments || name->to != base->to ||
        tokens_find(syntax->tokens, name->from, name->last, "< ( template") != TOKEN_NONE)
      continue;
    g_autofree char *type = tokens_spell(syntax->tokens, name->from, name->to);
    strings_printf(terms, "::opkiln::Members<%s, OpkilnDepth>::value", type);
  }
}

// A template can have no C linkage, and an unnamed class can hold none.
static gboolean takes_friend(const Decl *decl) {
  for (; decl && decl->kind == DECL_CLASS; decl = decl->parent)
    if (decl->name.last == TOKEN_NONE || decl->c_linkage) return FALSE;
  return TRUE;
}

void layout_describe(View *view, const Decl *decl) {
  if (decl->kind != DECL_CLASS || decl->open == TOKEN_NONE || !takes_friend(decl)) return;
  g_autoptr(Strings) terms = strings_new();
  add_members(view->syntax, decl, "OpkilnSelf", "OpkilnDepth", terms);
  add_bases(view->syntax, decl, terms);
  g_autofree char *list = strings_join(terms, ", ");
  if (terms->len)
    view_prepend(view, decl->close, "OPKILN_DESCRIBE(%s, %s)",
                 syntax_text(view->syntax, decl->name.last), list);
}

// The name under which a class at namespace scope is reported, or TOKEN_NONE.
static int reported_name(const Decl *decl) {
  if (decl->kind != DECL_CLASS || decl->open == TOKEN_NONE || decl_is_member(decl) ||
      decl_is_template(decl) || decl->name.qualifier != TOKEN_NONE)
    return TOKEN_NONE;
  if (decl->name.last != TOKEN_NONE) return decl->name.last;
  // typedef struct { ... } Name;
  if (!(decl->specifiers & SPEC_TYPEDEF) || !decl->declarators->len) return TOKEN_NONE;
  const Name *name = &decl_declarator(decl, 0)->name;
  gboolean plain = !decl_declarator(decl, 0)->indirect && name->to == decl->to - 1;
  return plain ? name->last : TOKEN_NONE;
}

gboolean layout_is_reported(const Decl *decl) { return reported_name(decl) != TOKEN_NONE; }

// Without the friend, only a class that hides nothing lets its members' offsets be taken.
static gboolean hides_nothing(const Syntax *syntax, const Decl *decl) {
  return tokens_find(syntax->tokens, decl->from, decl->close, "class private protected") ==
         TOKEN_NONE;
}

gboolean layout_has_offsets(const Syntax *syntax, const Decl *decl) {
  return layout_is_reported(decl) && (takes_friend(decl) || hides_nothing(syntax, decl));
}

static guint64 class_id(const Syntax *syntax, const Decl *decl) {
  g_autofree char *path = decl_path(syntax, decl);
  g_autofree char *name = g_strconcat(path, syntax_text(syntax, reported_name(decl)), NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
  digest[16] = '\0';
  return g_ascii_strtoull(digest, NULL, 16);
}

static char *spell_fingerprint(const Syntax *syntax, const Decl *decl) {
  const char *name = syntax_text(syntax, reported_name(decl));
  gboolean is_union = tokens_is(syntax->tokens, decl->key, "union");
  const char *key = is_union ? "union " : "struct ";  // a function of that name may hide the class
  // A qualified name passes over what using-directives bring in.
  g_autofree char *path = decl_path(syntax, decl);
  g_autofree char *scope = strchr(path, '(') ? g_strdup("") : g_strconcat("::", path, NULL);
  g_autofree char *type = g_strconcat(decl->name.last == TOKEN_NONE ? "" : key, scope, name, NULL);
  g_autoptr(Strings) terms = strings_new();
  strings_printf(terms, "::opkiln::Shape<%s, 0>::value", type);
  if (!takes_friend(decl) && hides_nothing(syntax, decl))
    add_members(syntax, decl, type, "0", terms);
  g_autofree char *list = strings_join(terms, ", ");
  return g_strdup_printf("::opkiln::Mix<%s>::value", list);
}

// A fingerprint instantiates the templates that the fields' types name. Beside the class, that
// would make them miss their later specialisations. So it goes last, in the class's namespace.
static void end_with(View *view, const Decl *decl, const char *declaration) {
  g_autoptr(GString) text = g_string_new(declaration);
  for (const Decl *outer = decl->parent; outer; outer = outer->parent) {
    if (outer->kind == DECL_LINKAGE) continue;
    g_autofree char *name =
        outer->name.last == TOKEN_NONE
            ? g_strdup("")
            : tokens_spell(view->syntax->tokens, outer->name.from, outer->name.to);
    g_autofree char *head = g_strdup_printf(
        "%snamespace %s { ",
        tokens_is(view->syntax->tokens, outer->from, "inline") ? "inline " : "", name);
    g_string_append(g_string_prepend(text, head), " }");
  }
  view_end_with(view, decl->to - 1, text->str);
}

void layout_report(View *view, const Decl *decl) {
  if (reported_name(decl) == TOKEN_NONE) return;
  g_autofree char *fingerprint = spell_fingerprint(view->syntax, decl);
  g_autofree char *report = g_strdup_printf("OPKILN_REPORT(%" G_GUINT64_FORMAT "UL, %s)",
                                            class_id(view->syntax, decl), fingerprint);
  end_with(view, decl, report);
}

static void assert_layout(View *view, const Decl *decl, const char *condition) {
  g_autofree char *assertion = g_strdup_printf(
      "static_assert(%s, \"opkiln: layout of %s differs between host and device\");", condition,
      syntax_text(view->syntax, reported_name(decl)));
  end_with(view, decl, assertion);
}

void layout_check(View *view, const Decl *decl, const GArray *reports, gboolean required) {
  if (reported_name(decl) == TOKEN_NONE) return;
  guint64 id = class_id(view->syntax, decl);
  for (guint i = 0; i < reports->len; i++) {
    const LayoutReport *report = &g_array_index(reports, LayoutReport, i);
    if (report->id != id) continue;
    g_autofree char *fingerprint = spell_fingerprint(view->syntax, decl);
    g_autofree char *equal =
        g_strdup_printf("%s == %" G_GUINT64_FORMAT "UL", fingerprint, report->fingerprint);
    assert_layout(view, decl, equal);
    return;
  }
  if (required) assert_layout(view, decl, "false");
}
