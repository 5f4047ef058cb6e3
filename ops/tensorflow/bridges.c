#include "ops/tensorflow/bridges.h"

#include "base/files.h"
#include "ops/split/lexer.h"
#include "ops/tensorflow/bridge_guards.h"

// A row that can apply to this text.
typedef struct {
  const TokenBridge *row;  // in kTokenBridges
  Strings *elements;       // of the pattern, each with its alternatives separated by spaces
} Active;

// One run over a text.
typedef struct {
  Skim *skim;                  // of the source; it gets the notes
  const Tokens *text;          // what is bridged
  Declarations *declarations;  // of the skim
  MacroUses *uses;             // of the text
  GHashTable *names;           // the set of all that the project's text has
  Tokens *out;                 // the bridged text so far
  Strings *headers;            // what the replacements so far need
  GHashTable *used;            // gets each TokenBridge that is applied; may be NULL
} Pass;

static void active_free(void *data) {
  g_ptr_array_unref(((Active *)data)->elements);
  g_free(data);
}

static GHashTable *collect_names(const Tokens *text) {
  GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = 0; i < (int)text->len; i++) {
    const Token *token = tokens_at(text, i);
    if (token->kind == TOKEN_NAME && !(token->flags & TOKEN_FOREIGN))
      g_hash_table_add(names, (char *)token->text);
  }
  return names;
}

static gboolean has_any(GHashTable *names, const char *words) {
  g_autoptr(Strings) list = strings_split(words, " ");
  EACH (const char, word, list)
    if (g_hash_table_contains(names, word)) return TRUE;
  if (!strchr(words, '*')) return FALSE;
  GHashTableIter each;
  void *name;
  g_hash_table_iter_init(&each, names);
  while (g_hash_table_iter_next(&each, &name, NULL))
    if (words_have(words, name)) return TRUE;
  return FALSE;
}

// The elements of a pattern, or NULL where the text lacks a name that it requires.
static Strings *parse_pattern(const Pass *pass, const char *pattern) {
  g_autoptr(Strings) elements = strings_split(pattern, " ");
  EACH (char, element, elements) {
    g_strdelimit(element, "|", ' ');
    const char *words = element + (*element == '@');
    if ((g_ascii_isalpha(*words) || *words == '_') && !has_any(pass->names, words)) return NULL;
  }
  return g_steal_pointer(&elements);
}

// Fills in the positions of `site`, whose `at` is where the pattern must start.
static gboolean match(const Strings *elements, BridgeSite *site) {
  const Tokens *tokens = site->text;
  int at = site->at;
  site->from = at;
  site->to = TOKEN_NONE;
  site->name_count = 0;
  gboolean skipping = FALSE;
  EACH (const char, element, elements) {
    if (g_str_equal(element, "{{")) {  // ?:: {{ @cudaThreadExit }}
      site->from = at;
    } else if (g_str_equal(element, "}}")) {
      site->to = at;
    } else if (g_str_equal(element, "...")) {  // $ = ... @flat
      skipping = TRUE;
    } else {  // one token: `(`, `a|b`, `?const`, `@Status` or `$`
      const char *words = element + (*element == '?' || *element == '@');
      for (; skipping && !tokens_in(tokens, at, words); at++)
        if (tokens_is(tokens, at, ";") || at >= (int)tokens->len) return FALSE;
      skipping = FALSE;
      gboolean found = *words == '$' ? tokens_is_name(tokens, at) : tokens_in(tokens, at, words);
      if (!found && *element != '?') return FALSE;
      if (*element == '@') {
        g_assert(site->name_count < BRIDGE_MAX_NAMES);
        site->names[site->name_count] = at;
        site->name_count++;
      }
      at += found;
    }
  }
  if (site->to == TOKEN_NONE) site->to = at;
  return TRUE;
}

static gboolean skim_matches(const Pass *pass, const char *pattern) {
  g_autoptr(Strings) elements = parse_pattern(pass, pattern);
  BridgeSite site = {.text = pass->skim->tokens};
  for (; elements && site.at < (int)site.text->len; site.at++)
    if (!(tokens_at(site.text, site.at)->flags & TOKEN_FOREIGN) && match(elements, &site))
      return TRUE;
  return FALSE;
}

// Whether a macro compiles one of the matches and also pastes it, so that it cannot be bridged.
static gboolean is_ever_pinned(const Pass *pass, const Strings *elements) {
  BridgeSite site = {.text = pass->text};
  for (; site.at < (int)site.text->len; site.at++) {
    if (!match(elements, &site)) continue;
    int use = macro_uses_of(pass->uses, site.from, site.to);
    if ((use & USE_PASTED) && (use & USE_COMPILED)) return TRUE;
  }
  return FALSE;
}

static Active *activate(const Pass *pass, const TokenBridge *row, const Strings *features) {
  if (row->when && strings_has(features, row->when + (*row->when == '!')) == (*row->when == '!'))
    return NULL;
  if ((row->flags & BRIDGE_CUDA) && !pass->skim->cuda) return NULL;
  gboolean for_tensorflow = row->when || (row->flags & BRIDGE_USES_TENSORFLOW);
  if (for_tensorflow && !pass->skim->uses_framework) return NULL;
  g_autoptr(Strings) elements = parse_pattern(pass, row->pattern);
  if (!elements || (row->needs && !has_any(pass->declarations->places, row->needs))) return NULL;
  for (const char *const *pattern = row->unless; pattern && *pattern; pattern++)
    if (skim_matches(pass, *pattern)) return NULL;
  if ((row->flags & BRIDGE_ALL_OR_NONE) && is_ever_pinned(pass, elements)) return NULL;
  Active *active = g_new(Active, 1);
  *active = (Active){.row = row, .elements = g_steal_pointer(&elements)};
  return active;
}

static void insert_text(Pass *pass, guint at, Token like, const char *text) {
  g_autoptr(Tokens) tokens = lexer_run(text, strlen(text), like.file, pass->skim->pool);
  for (guint i = 0; i < tokens->len; i++) {
    Token *token = &g_array_index(tokens, Token, i);
    token->line = like.line;
    token->doubt = like.doubt;
    token->flags |= (like.flags & ~TOKEN_SPACED) | (i == 0 ? TOKEN_SPACED : 0);
  }
  g_array_insert_vals(pass->out, at, tokens->data, tokens->len);
}

// `object.member` becomes `::opkiln::dot<Adapter>(object).member`. The object ends the output.
static gboolean wrap_object(Pass *pass, const BridgeSite *site) {
  int start = bridge_object_start(pass->out, (int)pass->out->len - 1);
  if (start == TOKEN_NONE) return FALSE;
  const char *function = tokens_is(site->text, site->from, "->") ? "arrow" : "dot";
  g_autofree char *opening =
      g_strdup_printf("::opkiln::%s< ::opkiln::%s>(", function, site->row->replacement);
  insert_text(pass, start, *tokens_at(pass->out, start), opening);
  insert_text(pass, pass->out->len, *tokens_at(site->text, site->from), ")");
  g_array_append_vals(pass->out, tokens_at(site->text, site->from), site->to - site->from);
  return TRUE;
}

// The object whose member is the pattern's last `@` name, as an expression; or NULL.
static char *spell_object(const BridgeSite *site) {
  int access = bridge_member_access(site->text, site->names[site->name_count - 1]);
  int start = access == TOKEN_NONE ? TOKEN_NONE : bridge_object_start(site->text, access - 1);
  if (start == TOKEN_NONE) return NULL;
  g_autofree char *object = tokens_spell(site->text, start, access);
  return g_strconcat(tokens_is(site->text, access, "->") ? "*" : "", object, NULL);
}

static gboolean replace(Pass *pass, const BridgeSite *site) {
  const Tokens *text = site->text;
  g_autoptr(GString) replacement = g_string_new(NULL);
  for (const char *c = site->row->replacement; *c; c++) {
    g_autofree char *part = NULL;
    if (*c == '$')
      part = g_strdup(tokens_at(text, site->to - 1)->text);
    else if (*c == '%')
      part = tokens_spell(text, site->from, site->to);
    else if (*c == '@')
      part = spell_object(site);
    else
      part = g_strndup(c, 1);
    if (!part) return FALSE;
    g_string_append(replacement, part);
  }
  g_array_append_vals(pass->out, tokens_at(text, site->at), site->from - site->at);
  insert_text(pass, pass->out->len, *tokens_at(text, site->from), replacement->str);
  return TRUE;
}

// Any one of the library's #include lines may be in a dead branch, so each gets the header.
static void include_header(Pass *pass, const char *header) {
  g_autoptr(Tokens) text = pass->out;
  pass->out = tokens_new();
  g_autofree char *line = g_strdup_printf("#include <%s>", header);
  const char *library = g_str_has_prefix(header, "thrust/") ? "<thrust/*" : "<tensorflow/* <xla/*";
  for (int at = 0; at < (int)text->len; at++) {
    Token like = *tokens_at(text, at);
    g_array_append_val(pass->out, like);
    if (!tokens_is(text, at - 1, "include") || !tokens_in(text, at, library)) continue;
    if (like.flags & TOKEN_FOREIGN) continue;
    like.flags = 0;
    insert_text(pass, pass->out->len, like, line);
  }
}

static void note(Pass *pass, const BridgeSite *site) {
  const TokenBridge *row = site->row;
  if (pass->used) g_hash_table_add(pass->used, (void *)row);
  if (row->header) {
    const char *last = tokens_at(site->text, site->to - 1)->text;
    g_autoptr(GString) header = g_string_new(row->header);
    g_string_replace(header, "$", last + (g_str_has_prefix(last, "make_") ? strlen("make_") : 0),
                     0);
    strings_add_once(pass->headers, header->str);
  }
  const Token *name = tokens_at(site->text, site->names[0]);
  if ((row->flags & BRIDGE_QUIET) || !declarations_have_token(pass->declarations, name)) return;
  int first = row->flags & BRIDGE_MEMBER ? site->at + 1 : site->at;
  g_autofree char *spelled = tokens_spell(site->text, first, site->to);
  skim_note_bridge(pass->skim, tokens_at(site->text, site->at), row->title ? row->title : spelled,
                   row->reason);
}

// Returns where reading goes on, or TOKEN_NONE where the row does not apply at `at`.
static int try_row(Pass *pass, const Active *active, int at) {
  const TokenBridge *row = active->row;
  BridgeSite site = {.row = row,
                     .declarations = pass->declarations,
                     .uses = pass->uses,
                     .text = pass->text,
                     .at = at};
  if (!match(active->elements, &site)) return TOKEN_NONE;
  g_assert(site.name_count > 0);
  if (!bridge_is_meant(&site)) return TOKEN_NONE;
  gboolean done;
  if (row->flags & BRIDGE_MEMBER)
    done = wrap_object(pass, &site);
  else
    done = replace(pass, &site);
  if (!done) return TOKEN_NONE;
  note(pass, &site);
  return site.to;
}

Tokens *bridges_apply_recording(Skim *skim, const Tokens *text, const Strings *features,
                                GHashTable *used) {
  g_autoptr(Declarations) declarations = declarations_new(skim);
  g_autoptr(MacroUses) uses = macro_uses_new(text);
  g_autoptr(GHashTable) names = collect_names(text);
  g_autoptr(Strings) headers = strings_new();
  Pass pass = {.used = used,
               .skim = skim,
               .text = text,
               .declarations = declarations,
               .uses = uses,
               .names = names,
               .out = tokens_new(),
               .headers = headers};
  g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(active_free);
  for (const TokenBridge *row = kTokenBridges; row->pattern; row++) {
    Active *active = activate(&pass, row, features);
    if (active) g_ptr_array_add(rows, active);
  }
  for (int at = 0, next; at < (int)text->len; at = next) {
    next = TOKEN_NONE;
    gboolean own = !(tokens_at(text, at)->flags & TOKEN_FOREIGN);
    for (guint i = 0; own && i < rows->len && next == TOKEN_NONE; i++)
      next = try_row(&pass, rows->pdata[i], at);
    if (next != TOKEN_NONE) continue;
    g_array_append_vals(pass.out, tokens_at(text, at), 1);
    next = at + 1;
  }
  EACH (const char, header, headers) {
    strings_add_once(skim->headers, header);
    include_header(&pass, header);
  }
  return pass.out;
}

// The snapshot remembers an absence, so the build is out of date once the header appears.
static gboolean is_installed(const Framework *framework, Snapshot *snapshot, const char *name) {
  if (!framework->include) return FALSE;
  g_autofree char *path = path_absolute(framework->include, name);
  return snapshot_has(snapshot, path);
}

Tokens *bridges_apply(Skim *skim, const Tokens *text, const Strings *features) {
  return bridges_apply_recording(skim, text, features, NULL);
}

char *bridges_rename_header(const Framework *framework, Snapshot *snapshot, const char *name,
                            const char **reason) {
  for (const HeaderBridge *row = kHeaderBridges; row->old; row++) {
    if (!g_str_has_prefix(name, row->old)) continue;
    g_autofree char *now = g_strconcat(row->now, row->whole ? "" : name + strlen(row->old), NULL);
    if (!row->outside_tensorflow &&
        (is_installed(framework, snapshot, name) || !files_exist(framework->include, now)))
      continue;
    *reason = row->reason;
    return g_steal_pointer(&now);
  }
  // "3rdparty/cub/cub/cub.cuh", of a copy that the project expects and lacks
  const char *cub = g_str_has_suffix(name, ".cuh") ? g_strrstr(name, "/cub/") : NULL;
  if (cub) *reason = "cub is part of CUDA now";
  return cub ? g_strdup(cub + 1) : NULL;
}
