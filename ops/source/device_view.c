#include "ops/source/device_view.h"

#include "ops/source/lexer.h"
#include "ops/source/stand_ins.h"
#include "ops/source/view.h"

// An alias or a constant that mentions one of these is for the host, whatever it is called.
#define HOST_ONLY_WORDS                                                                      \
  "string vector map unordered_map set function unique_ptr shared_ptr mutex ostream Status " \
  "TensorShape cublas* cudnn* cufft*"
#define STAND_IN_NAMESPACES \
  "std Eigen tensorflow shape_inference functor cub cooperative_groups nvcuda wmma"

typedef struct {
  const Skeleton *skeleton;
  const Tokens *code;
  GHashTable *waiting;  // name -> the Decls that it would keep
  GHashTable *reached;  // names
  GHashTable *kept;     // Decls
  GPtrArray *queue;     // names and Decls are worked off in turn, so that no recursion is deep
  Strings *names;
  Strings *features;
  gboolean pastes;  // a reached macro makes names that the text does not show
} Reach;

static void keep(Reach *reach, const Decl *decl) {
  if (g_hash_table_add(reach->kept, (void *)decl)) g_ptr_array_add(reach->queue, (void *)decl);
}

static void keep_if_reached(Reach *reach, const Decl *decl, int name) {
  if (!tokens_is_name(reach->code, name)) return;
  const char *text = tokens_at(reach->code, name)->text;
  if (g_hash_table_contains(reach->reached, text)) keep(reach, decl);
  GPtrArray *decls = g_hash_table_lookup(reach->waiting, text);
  if (!decls) g_hash_table_insert(reach->waiting, (char *)text, decls = g_ptr_array_new());
  g_ptr_array_add(decls, (void *)decl);
}

static void keep_if_named(Reach *reach, const Decl *decl) {
  keep_if_reached(reach, decl, decl->name);
  for (guint i = 0; i < decl->declarators->len; i++)
    keep_if_reached(reach, decl, g_array_index(decl->declarators, int, i));
}

static void reach_tokens(Reach *reach, const Tokens *tokens, int from, int to) {
  for (int i = from; i < to; i++) {
    reach->pastes |= tokens_is(tokens, i, "##") && !(tokens_at(tokens, i)->flags & TOKEN_FOREIGN);
    if (!tokens_is_name(tokens, i)) continue;
    const char *name = tokens_at(tokens, i)->text;
    int before = i - 1 - tokens_is(tokens, i - 1, "::");
    stand_ins_choose(tokens_at(tokens, before)->text, name, reach->features);
    if (g_hash_table_contains(reach->reached, name)) continue;
    strings_add(reach->names, name);
    g_hash_table_add(reach->reached, reach->names->pdata[reach->names->len - 1]);
  }
}

// Alternate branches and #define lines inside the range are not in the skeleton's code.
static void reach_code(Reach *reach, int from, int to) {
  if (from >= to) return;
  reach_tokens(reach, reach->skeleton->unit->tokens, skeleton_origin(reach->skeleton, from),
               skeleton_origin(reach->skeleton, to - 1) + 1);
}

static gboolean mentions(const Reach *reach, const Decl *decl, const char *words) {
  return tokens_find(reach->code, decl->from, decl->to, words) != TOKEN_NONE;
}

// The `:` before the bases of a class that derives from one of TensorFlow's kernels, or TOKEN_NONE.
// Such a class never goes to the device, and is kept only for the types and functions in it.
static int op_class_bases(const Tokens *code, const Decl *decl) {
  int colon = tokens_find(code, decl->head, decl->body, ":");
  for (int i = colon; colon != TOKEN_NONE && i < decl->body; i++)
    if (words_end("OpKernel", tokens_at(code, i)->text)) return colon;
  return TOKEN_NONE;
}

static gboolean is_constructor(const Tokens *code, const Decl *member) {
  return member->kind == DECL_FUNCTION && member->parent && member->parent->kind == DECL_CLASS &&
         tokens_is(code, member->name, tokens_at(code, member->parent->name)->text);
}

static gboolean is_for_device(const Decl *decl) {
  return (decl->traits & (TRAIT_DEVICE | TRAIT_GLOBAL | TRAIT_CONSTEXPR)) != 0;
}

// Data members and virtual functions stay, host types or not: without them the layout would differ.
static gboolean member_stays(const Reach *reach, const Decl *member, gboolean op_class) {
  const Tokens *code = reach->code;
  gboolean portable = !mentions(reach, member, HOST_ONLY_WORDS);
  switch (member->kind) {
    case DECL_FUNCTION: {
      gboolean trivial = tokens_in(code, member->to - 2, "default delete") ||
                         (is_constructor(code, member) && member->body == member->parameters + 2 &&
                          member->body_end == member->body + 1);
      return is_for_device(member) ||
             (!op_class &&
              ((trivial && portable) || skeleton_head_has(reach->skeleton, member, "virtual")));
    }
    case DECL_VARIABLE:
      if (!skeleton_head_has(reach->skeleton, member, "static")) return !op_class;
      return portable && skeleton_head_has(reach->skeleton, member, "const constexpr");
    case DECL_CLASS: return !op_class && (member->declarators->len || member->name == TOKEN_NONE);
    case DECL_ALIAS: return portable && !op_class;
    case DECL_OTHER:
      return !op_class &&
             macros_has(reach->skeleton->unit->macros, tokens_at(code, member->from)->text);
    default: return TRUE;
  }
}

static void visit(Reach *reach, const Decl *decl) {
  if (decl->kind != DECL_CLASS || decl->body == TOKEN_NONE) {
    reach_code(reach, decl->from, decl->to);
    return;
  }
  int bases = op_class_bases(reach->code, decl);
  reach_code(reach, decl->from, bases == TOKEN_NONE ? decl->body : bases);
  reach_code(reach, decl->body_end, decl->to);
  EACH (const Decl, member, decl->members) {
    if (member_stays(reach, member, bases != TOKEN_NONE))
      keep(reach, member);
    else if (member->kind == DECL_CLASS || member->kind == DECL_ALIAS)
      keep_if_named(reach, member);
  }
}

static gboolean is_at_namespace_scope(const Decl *decl) {
  return !decl->parent || decl->parent->kind == DECL_NAMESPACE;
}

// An operator has no name to be reached by, so it follows the unit's types among its parameters.
static void offer_operator(Reach *reach, const Decl *decl, GHashTable *types) {
  gboolean any = FALSE;
  int close = tokens_partner(reach->code, decl->parameters);
  for (int i = decl->parameters; i < close; i++) {
    if (!g_hash_table_contains(types, tokens_at(reach->code, i)->text)) continue;
    keep_if_reached(reach, decl, i);
    any = TRUE;
  }
  if (!any) keep(reach, decl);
}

static void offer(Reach *reach, const Decl *decl, GHashTable *types, GHashTable *namespaces) {
  const char *name = tokens_at(reach->code, decl->name)->text;
  int owner = skeleton_owner(reach->skeleton, decl);
  gboolean constant = decl->kind == DECL_VARIABLE && !mentions(reach, decl, HOST_ONLY_WORDS) &&
                      skeleton_head_has(reach->skeleton, decl, "const");
  if (decl->kind == DECL_USING_NAMESPACE) {
    if (g_hash_table_contains(namespaces, name) || words_have(STAND_IN_NAMESPACES, name))
      keep(reach, decl);
    return;
  }
  gboolean type = decl->kind == DECL_CLASS || decl->kind == DECL_ALIAS;
  if (decl->kind == DECL_NAMESPACE || !(type || constant || is_for_device(decl))) return;
  if (decl->kind == DECL_OTHER || (decl->traits & TRAIT_GLOBAL)) {
    keep(reach, decl);
  } else if (owner != TOKEN_NONE &&
             g_hash_table_contains(types, tokens_at(reach->code, owner)->text)) {
    keep_if_reached(reach, decl, owner);
  } else if (g_str_equal(name, "operator")) {
    offer_operator(reach, decl, types);
  } else {
    keep_if_named(reach, decl);
  }
}

static void offer_all(Reach *reach) {
  g_autoptr(GHashTable) types = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) namespaces = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Decl, decl, reach->skeleton->all) {
    if (decl->kind == DECL_CLASS && decl->name != TOKEN_NONE)
      g_hash_table_add(types, (char *)tokens_at(reach->code, decl->name)->text);
    for (int i = decl->from; decl->kind == DECL_NAMESPACE && i < decl->body; i++)
      g_hash_table_add(namespaces, (char *)tokens_at(reach->code, i)->text);
  }
  EACH (const Decl, decl, reach->skeleton->all)
    if (is_at_namespace_scope(decl)) offer(reach, decl, types, namespaces);
}

static void spread(Reach *reach) {
  gboolean kept_all = FALSE;
  for (guint names = 0, decls = 0; names < reach->names->len || decls < reach->queue->len;) {
    if (decls < reach->queue->len) {
      visit(reach, reach->queue->pdata[decls++]);
    } else {
      const char *name = reach->names->pdata[names++];
      EACH (const Decl, decl, g_hash_table_lookup(reach->waiting, name)) keep(reach, decl);
      g_autoptr(Tokens) bodies = tokens_new();
      macros_bodies(reach->skeleton->unit->macros, name, bodies);
      reach_tokens(reach, bodies, 0, (int)bodies->len);
    }
    if (!reach->pastes || kept_all) continue;
    kept_all = TRUE;
    EACH (const Decl, decl, reach->skeleton->all) {
      if (is_at_namespace_scope(decl) && is_for_device(decl) &&
          !(tokens_at(reach->code, decl->from)->flags & TOKEN_FOREIGN))
        keep(reach, decl);
    }
  }
}

static void prune(const Reach *reach, View *view) {
  const Skeleton *skeleton = reach->skeleton;
  EACH (const Decl, decl, skeleton->all) {
    if (!is_at_namespace_scope(decl) && !g_hash_table_contains(reach->kept, decl->parent)) continue;
    int from = skeleton_origin(skeleton, decl->from);
    if (decl->kind != DECL_NAMESPACE && !g_hash_table_contains(reach->kept, decl)) {
      view_drop(view, from, skeleton_origin(skeleton, decl->to - 1) + 1);
      // A class with a constructor lends its tail padding to a derived one, so it must keep one.
      if (is_constructor(reach->code, decl))
        view_insert(view, from, "%s(::opkiln::HostOnly<%u>);",
                    tokens_at(reach->code, decl->name)->text,
                    tokens_at(reach->code, decl->name)->line * 1000 + decl->name % 1000);
    } else if (decl->kind == DECL_CLASS && op_class_bases(reach->code, decl) != TOKEN_NONE) {
      view_drop(view, skeleton_origin(skeleton, op_class_bases(reach->code, decl)),
                skeleton_origin(skeleton, decl->body));
    }
  }
}

char *device_view_render(const Skeleton *skeleton, const GPtrArray *enrolled, const char *defines,
                         const Strings *macros) {
  g_autoptr(GHashTable) waiting =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) reached = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  g_autoptr(Strings) names = strings_new();
  g_autoptr(Strings) features = strings_new();
  Reach reach = {skeleton, skeleton->code, waiting, reached, kept, queue, names, features, FALSE};
  offer_all(&reach);
  g_autoptr(GString) checks = g_string_new("#line 1 \"<kernel parameters>\"\n");
  EACH (const Enrolment, enrolment, enrolled) {
    g_autoptr(Tokens) tokens =
        lexer_run(enrolment->expression, strlen(enrolment->expression), "", skeleton->unit->pool);
    reach_tokens(&reach, tokens, 0, (int)tokens->len);
    g_string_append_printf(checks, "%s\n", enrolment->check);
  }
  spread(&reach);

  g_autoptr(View) view = view_new(skeleton->unit);
  prune(&reach, view);
  view_drop_includes(view, NULL);
  GString *text = g_string_new(NULL);
  strings_sort(features);
  EACH (const char, feature, features) g_string_append_printf(text, "#define %s\n", feature);
  g_string_append(
      text,
      "#include <opkiln_device.h>\n#include <opkiln/bridges.h>\n#include <opkiln/layout.h>\n");
  g_string_append(text, defines);
  EACH (const char, macro, macros) {
    g_string_append_printf(text, "#ifndef %.*s\n#define %s\n#endif\n", (int)strcspn(macro, " "),
                           macro, macro);
  }
  view_render(view, text);
  g_string_append(text, checks->str);
  return g_string_free(text, FALSE);
}
