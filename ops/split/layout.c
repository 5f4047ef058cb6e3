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
  g_autofree char *type = g_strconcat(decl->name.last == TOKEN_NONE ? "" : key, name, NULL);
  g_autoptr(Strings) terms = strings_new();
  strings_printf(terms, "::opkiln::Shape<%s, 0>::value", type);
  if (!takes_friend(decl) && hides_nothing(syntax, decl))
    add_members(syntax, decl, type, "0", terms);
  g_autofree char *list = strings_join(terms, ", ");
  return g_strdup_printf("::opkiln::Mix<%s>::value", list);
}

void layout_report(View *view, const Decl *decl) {
  if (reported_name(decl) == TOKEN_NONE) return;
  g_autofree char *fingerprint = spell_fingerprint(view->syntax, decl);
  view_append(view, decl->to - 1, "OPKILN_REPORT(%" G_GUINT64_FORMAT "UL, %s)",
              class_id(view->syntax, decl), fingerprint);
}

void layout_check(View *view, const Decl *decl, const GArray *reports, gboolean required) {
  if (reported_name(decl) == TOKEN_NONE) return;
  guint64 id = class_id(view->syntax, decl);
  for (guint i = 0; i < reports->len; i++) {
    const LayoutReport *report = &g_array_index(reports, LayoutReport, i);
    if (report->id != id) continue;
    g_autofree char *fingerprint = spell_fingerprint(view->syntax, decl);
    view_append(view, decl->to - 1,
                "static_assert(%s == %" G_GUINT64_FORMAT
                "UL, \"opkiln: layout of %s differs between host and device\");",
                fingerprint, report->fingerprint, syntax_text(view->syntax, reported_name(decl)));
    return;
  }
  if (!required) return;
  view_append(view, decl->to - 1,
              "static_assert(false, \"opkiln: layout of %s differs between host and device\");",
              syntax_text(view->syntax, reported_name(decl)));
}
