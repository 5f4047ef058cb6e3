#include "ops/split/device_view.h"

#include "ops/split/attributes.h"
#include "ops/split/folding.h"
#include "ops/split/layout.h"
#include "ops/split/lexer.h"
#include "ops/split/likeness.h"
#include "ops/split/reach.h"
#include "ops/split/withheld.h"

#define PRELUDE \
  "#include <opkiln_device.h>\n#include <opkiln/bridges.h>\n#include <opkiln/layout.h>\n"

struct DeviceView {
  const Syntax *syntax;
  const Libraries *libraries;
  const GPtrArray *enrolled;
  const GArray *reports;
  Tokens *roots;  // of the enrolments' expressions, and of `#pragma unroll kCount`
  GStringChunk *pool;
  Form *least;       // by Decl.number: the fullest Form that NVRTC has not refused
  gboolean gave_up;  // whether `least` has changed since the text was made
  Reach *reach;
  GString *text;
  GArray *lines;  // int: the first token of each line of the text, or TOKEN_NONE
};

// A host function that overrides one is virtual without saying so.
static gboolean may_be_virtual(const Syntax *syntax, const Decl *decl) {
  if (!decl_is_member(decl) || decl_is_template(decl) || decl_is_constructor(syntax, decl) ||
      (decl->specifiers & (SPEC_STATIC | SPEC_FRIEND)))
    return FALSE;
  if (decl->specifiers & SPEC_VIRTUAL) return TRUE;
  EACH (const Decl, other, decl->parent->bases == TOKEN_NONE ? NULL : syntax->all) {
    if ((other->specifiers & SPEC_VIRTUAL) &&
        ((other->special && decl->special) ||
         tokens_is(syntax->tokens, decl_name(other)->last,
                   syntax_text(syntax, decl_name(decl)->last))))
      return TRUE;
  }
  return FALSE;
}

// The class's table of virtual functions needs a definition of each, though none is ever called.
static void remove_body(View *edits, const Decl *decl) {
  const Syntax *syntax = edits->syntax;
  gboolean defined = decl->tail != TOKEN_NONE;
  if (!defined && decl_declarator(decl, 0)->initialised) return;  // = 0, = default
  gboolean stands_in = !reach_runs_on_device(decl) && may_be_virtual(syntax, decl);
  if (defined && decl_name(decl)->qualifier != TOKEN_NONE && !decl->specialisation)
    view_drop(edits, decl->from, decl->to);
  else if (defined || stands_in)
    view_replace(edits, defined ? decl->tail : decl->to - 1, decl->to,
                 stands_in ? "{ __trap(); }" : ";");
}

static void edit_class(const DeviceView *view, View *edits, const Decl *decl) {
  if (view->reach->forms[decl->number] == FORM_WHOLE) {
    attributes_respell(edits, decl);
    layout_describe(edits, decl);
    layout_check(edits, decl, view->reports, attributes_need_report(view->syntax, decl));
    return;
  }
  view_drop(edits, decl->name.to, decl->open);
  const char *separator = ":";
  for (guint i = 0; i < decl->base_list->len; i++) {
    const Base *base = &g_array_index(decl->base_list, Base, i);
    if (!reach_keeps_base(view->reach, base)) continue;
    g_autofree char *text = tokens_spell(view->syntax->tokens, base->from, base->to);
    view_prepend(edits, decl->open, "%s %s", separator, text);
    separator = ",";
  }
  view_replace(edits, decl->close + 1, decl->to, ";");
}

static void edit(const DeviceView *view, View *edits, const Decl *decl) {
  Form form = view->reach->forms[decl->number];
  if (form == FORM_ABSENT) {
    view_drop(edits, decl->from, decl->to);
  } else if (form == FORM_WITHHELD) {
    view_withhold(edits, decl);
  } else if (form == FORM_DECLARED) {
    remove_body(edits, decl);
  } else if (decl->kind == DECL_CLASS && decl->open != TOKEN_NONE) {
    edit_class(view, edits, decl);
  } else if (decl->kind == DECL_NAMESPACE && decl->name.last == TOKEN_NONE) {
    g_autofree char *path = decl_path(view->syntax, decl);
    g_autofree char *name = enrolment_anonymous_name(path);
    view_append(edits, decl->open, "inline namespace %s {", name);
    view_prepend(edits, decl->close, "}");
  }
}

// `lines` may be NULL.
static void add_own_text(GString *out, GArray *lines, const char *text) {
  const int none = TOKEN_NONE;
  g_string_append(out, text);
  for (const char *c = text; lines && (c = strchr(c, '\n')); c++) g_array_append_val(lines, none);
}

static View *make_edits(const DeviceView *view) {
  View *edits = view_new(view->syntax);
  EACH (const Decl, decl, view->syntax->all)
    if (!edits->dropped[decl->from]) edit(view, edits, decl);
  return edits;
}

// `lines` is as for view_render.
static void write_text(const DeviceView *view, View *edits, GString *out, GArray *lines) {
  likeness_respell(edits);
  folding_respell(edits);
  EACH (const char, feature, view->reach->features) {
    g_autofree char *line = g_strdup_printf("#define %s\n", feature);
    add_own_text(out, lines, line);
  }
  add_own_text(out, lines, PRELUDE);
  view_render(edits, SIDE_DEVICE, view->libraries, out, lines);
  if (!lines) lexer_write_line(out, "<opkiln>", 1);
  EACH (const Enrolment, enrolment, view->enrolled) {
    add_own_text(out, lines, enrolment->check);
    add_own_text(out, lines, "\n");
  }
}

static gboolean has_own_name(const DeviceView *view, const View *edits) {
  for (int i = 0; i < (int)view->roots->len; i++)
    if (tokens_in(view->roots, i, view->libraries->own_names)) return TRUE;
  return view_has(edits, view->libraries->own_names, TOKEN_NONE);
}

static void render(DeviceView *view, View *edits) {
  const Syntax *syntax = view->syntax;
  const GArray *directives = syntax->program->directives;
  for (guint i = 0; i < directives->len; i++) {
    const Directive *directive = &g_array_index(directives, Directive, i);
    if (directive->kind == DIRECTIVE_MACRO && g_str_has_prefix(directive->text, "#define"))
      view->libraries->choose_features("#define", directive->name, view->reach->features);
  }
  if (has_own_name(view, edits))
    strings_add_once(view->reach->features, view->libraries->own_feature);
  if (view->reach->has_traits)
    strings_add_once(view->reach->features, view->libraries->traits_feature);
  g_string_truncate(view->text, 0);
  g_array_set_size(view->lines, 0);
  strings_sort(view->reach->features);
  write_text(view, edits, view->text, view->lines);
}

static void add_roots(DeviceView *view, const char *text) {
  g_autoptr(Tokens) tokens = lexer_run(text, strlen(text), "", view->pool);
  g_array_append_vals(view->roots, tokens->data, tokens->len);
}

DeviceView *device_view_new(const Syntax *syntax, const Libraries *libraries,
                            const GPtrArray *enrolled, const GArray *reports, GError **error) {
  g_autoptr(DeviceView) view = g_new(DeviceView, 1);
  *view = (DeviceView){.syntax = syntax,
                       .libraries = libraries,
                       .enrolled = enrolled,
                       .reports = reports,
                       .roots = tokens_new(),
                       .pool = g_string_chunk_new(1 << 10),
                       .least = g_new0(Form, syntax->all->len + 1),
                       .text = g_string_new(NULL),
                       .lines = g_array_new(FALSE, FALSE, sizeof(int))};
  EACH (const Enrolment, enrolment, enrolled) add_roots(view, enrolment->expression);
  const GArray *directives = syntax->program->directives;
  for (guint i = 0; i < directives->len; i++) {
    const Directive *directive = &g_array_index(directives, Directive, i);
    if (directive->kind == DIRECTIVE_PRAGMA && g_str_equal(directive->name, "unroll"))
      add_roots(view, directive->text);
  }
  view->reach = reach_new(syntax, libraries, view->least, view->roots);
  if (!likeness_check(syntax, libraries, view->reach, error)) return NULL;
  g_autoptr(View) edits = make_edits(view);
  render(view, edits);
  return g_steal_pointer(&view);
}

void device_view_free(DeviceView *view) {
  g_array_unref(view->roots);
  g_string_chunk_free(view->pool);
  g_free(view->least);
  g_clear_pointer(&view->reach, reach_free);
  g_string_free(view->text, TRUE);
  g_array_unref(view->lines);
  g_free(view);
}

const char *device_view_text(const DeviceView *view) { return view->text->str; }

const Strings *device_view_features(const DeviceView *view) { return view->reach->features; }

char *device_view_located_text(const DeviceView *view) {
  g_autoptr(View) edits = make_edits(view);
  GString *text = g_string_new(NULL);
  write_text(view, edits, text, NULL);
  return g_string_free(text, FALSE);
}

static int token_on(const DeviceView *view, int line) {
  return line >= 1 && line <= (int)view->lines->len ? g_array_index(view->lines, int, line - 1)
                                                    : TOKEN_NONE;
}

void device_view_divide(const DeviceView *view, const char *file, GString *head, GString *rest) {
  const char *text = view->text->str;
  const char *cut = text;
  int first_of_rest = 1;
  int line = 1;
  for (const char *at = text, *end; (end = strchr(at, '\n')); at = end + 1, line++) {
    // A line of a raw string has a token.
    if (token_on(view, line) != TOKEN_NONE || !g_str_has_prefix(at, "#include ")) continue;
    cut = end + 1;
    first_of_rest = line + 1;
  }
  g_string_append_len(head, text, cut - text);
  lexer_write_line(rest, file, first_of_rest);
  g_string_append(rest, cut);
}

const Token *device_view_token(const DeviceView *view, int line) {
  int index = token_on(view, line);
  return index == TOKEN_NONE ? NULL : tokens_at(view->syntax->tokens, index);
}

static void lower(DeviceView *view, const Decl *decl, Form form) {
  if (form <= view->reach->forms[decl->number]) return;
  view->least[decl->number] = MAX(view->least[decl->number], form);
  view->gave_up = TRUE;
}

// A class that cannot have its layout can still lend its static members and its types.
static void lower_class(DeviceView *view, const Decl *decl, int at) {
  gboolean in_bases = decl->bases != TOKEN_NONE && at >= decl->bases && at < decl->open;
  while (decl_is_field(decl)) decl = decl->parent;
  if (decl->name.last != TOKEN_NONE && !decl->declarators->len)
    lower(view, decl, in_bases ? FORM_BASELESS : FORM_HOLLOW);
  else if (!decl_is_device_variable(decl))
    lower(view, decl, FORM_WITHHELD);
}

static gboolean names_host_namespace(const DeviceView *view, const Decl *directive) {
  int first = directive->name.from + tokens_is(view->syntax->tokens, directive->name.from, "::");
  return tokens_in(view->syntax->tokens, first, view->libraries->host_namespaces);
}

const char *device_view_note_error(DeviceView *view, int line, const char *message) {
  const Syntax *syntax = view->syntax;
  int at = token_on(view, line);
  const Decl *decl = at == TOKEN_NONE ? NULL : syntax_decl_at(syntax, at);
  if (!decl || decl_is_scope(decl) || strstr(message, "static assertion failed") ||
      (decl->spaces & SPEC_GLOBAL) || decl_is_device_variable(decl))
    return NULL;
  gboolean specialises = decl_name(decl)->has_arguments || decl->specialisation;
  if (decl_has_body_at(decl, at)) {
    lower(view, decl, FORM_DECLARED);
    return syntax_text(syntax, decl_name(decl)->last);
  }
  if (decl->kind == DECL_USING_NAMESPACE) {
    if (names_host_namespace(view, decl)) lower(view, decl, FORM_ABSENT);
  } else if (decl_is_field(decl) || (decl->kind == DECL_CLASS && decl->open != TOKEN_NONE &&
                                     at >= decl->name.to && decl->name.last != TOKEN_NONE)) {
    lower_class(view, decl, at);
  } else if (!specialises || (decl->kind == DECL_FUNCTION && !decl_may_be_constant(decl))) {
    lower(view, decl, FORM_WITHHELD);
  } else {
    // Without a specialisation the primary template would serve, so one goes only with that.
    g_autofree char *absent =
        g_strdup_printf("%s is not a template", syntax_text(syntax, decl_name(decl)->last));
    g_autofree char *outside =
        g_strdup_printf("has no member \"%s\"", syntax_text(syntax, decl_name(decl)->last));
    if (g_str_has_prefix(message, absent) || g_str_has_suffix(message, outside))
      lower(view, decl, FORM_ABSENT);
  }
  return NULL;
}

// Whether a withheld member may decide how its class is laid out, copied or returned, in a way that
// what takes its place does not.
static gboolean shapes_its_class(const Syntax *syntax, const Decl *decl) {
  if (!decl_is_member(decl) || decl->kind != DECL_FUNCTION) return FALSE;
  int name = decl_name(decl)->last;
  if (decl_is_operator(syntax, decl))
    return (decl->specifiers & SPEC_VIRTUAL) || tokens_is(syntax->tokens, name + 1, "=");
  if (!decl->special) return FALSE;
  // ~S(),   S(Host &) = delete,   S(const S &, int = Host::n)
  const Declarator *own = decl_declarator(decl, 0);
  int first = tokens_next_comma(syntax->tokens, own->parameters + 1,
                                syntax->partners[own->parameters], TRUE);
  return !decl_is_constructor(syntax, decl) || own->initialised ||
         tokens_find(syntax->tokens, own->parameters, first, syntax_text(syntax, name)) !=
             TOKEN_NONE;
}

// Whether the code that stays could compile, and mean something else, for what it has lost.
static gboolean could_tell(const DeviceView *view, const View *edits) {
  const Syntax *syntax = view->syntax;
  const Form *forms = view->reach->forms;
  g_autoptr(GPtrArray) lost = g_ptr_array_new();
  g_autoptr(GPtrArray) objectless = g_ptr_array_new();
  EACH (const Decl, decl, syntax->all) {
    Form form = forms[decl->number];
    gboolean in_hollow = decl_is_member(decl) && form_is_hollow(forms[decl->parent->number]);
    if (form_is_hollow(form)) {
      // sizeof(S)
      if (reach_mentions(view->reach, syntax, decl) & MENTIONED_AS_TYPE) return TRUE;
    } else if (in_hollow && (form == FORM_ABSENT || decl_is_field(decl))) {
      g_ptr_array_add(objectless, (void *)decl);
    } else if (form == FORM_WITHHELD) {
      // `S(int) -> S<Host>;` and `using Base::f;` serve code that does not name them.
      if (decl->kind == DECL_GUIDE || (decl_is_member(decl) && decl->kind == DECL_USING))
        return TRUE;
      if (shapes_its_class(syntax, decl) && !in_hollow) return TRUE;
      g_ptr_array_add(lost, (void *)decl);
    } else if (form == FORM_DECLARED && (decl->specifiers & (SPEC_CONSTEXPR | SPEC_DEDUCED))) {
      g_ptr_array_add(lost, (void *)decl);
    }
  }
  return withheld_find_witness(edits, SIDE_DEVICE, lost, objectless) != TOKEN_NONE;
}

gboolean device_view_give_way(DeviceView *view) {
  if (!view->gave_up) return FALSE;
  view->gave_up = FALSE;
  Reach *earlier = view->reach;
  view->reach = reach_new(view->syntax, view->libraries, view->least, view->roots);
  g_autoptr(View) edits = make_edits(view);
  if (could_tell(view, edits)) {
    reach_free(view->reach);
    view->reach = earlier;
    return FALSE;
  }
  reach_free(earlier);
  render(view, edits);
  return TRUE;
}

const Decl *device_view_bodiless(const DeviceView *view, const char *name) {
  EACH (const Decl, decl, view->syntax->all) {
    if (decl->kind == DECL_FUNCTION && decl->open != TOKEN_NONE &&
        view->reach->forms[decl->number] != FORM_WHOLE &&
        tokens_is(view->syntax->tokens, decl_name(decl)->last, name))
      return decl;
  }
  return NULL;
}
