#include "ops/source/skim.h"

#include "base/bounds.h"
#include "base/files.h"
#include "base/memory.h"
#include "ops/source/condition.h"
#include "ops/source/headers.h"
#include "ops/source/language.h"
#include "ops/split/lexer.h"

#define NEVER_DEFINED                                                                             \
  "_WIN32 _WIN64 WIN32 _MSC_VER __APPLE__ __MACH__ __ANDROID__ __HIPCC__ __HIP_DEVICE_COMPILE__ " \
  "__INTELLISENSE__ __CUDACC_RTC__"
// How many arrays hold a directive's tokens at once, and how many strings its text.
#define DIRECTIVE_COPIES 4
#define FILE_WORK 100     // the least that reading a file counts for, in tokens
#define BYTES_OF_WORK 64  // this many count as a token, where a file's tokens are long

// One #if ... #endif.
typedef struct {
  gboolean live;         // the current branch is read
  gboolean settled;      // no later branch can be taken
  gboolean emitted;      // the compiler sees this chain, and so its #endif
  gboolean doubtful;     // only the compiler can tell whether the current branch is taken
  gboolean alternate;    // an earlier branch left brackets open; see TOKEN_ALTERNATE
  int brackets;          // how many were open at the #if
  const Token *opening;  // the `#` of the #if
} Chain;

typedef struct {
  Skim *skim;                  // the result so far
  Snapshot *snapshot;          // where files are read from
  const SkimOptions *options;  // the caller's
  GHashTable *once;  // real path -> the name of the macro that stands for its #pragma once
  GHashTable *headers, *tested;  // the sets of the skim's lists of those names
  GPtrArray *stack;              // the files being read
  int doubt;                     // how many open chains are doubtful
  int alternates;                // how many are alternate
  int brackets;                  // how many `(` and `{` are open
  int parentheses;               // how many `(` are open
  gint64 work;                   // tokens read, with a charge for each file; limited
  gboolean in_kernel_head;       // between a `__global__` and its `{` or `;`
  gboolean foreign;              // the current file is the framework's
} Scanner;

static gboolean scan_file(Scanner *scanner, const SourceFile *file, GError **error);

static void emit(Scanner *scanner, const Token *original) {
  Token token = *original;
  token.doubt = scanner->doubt;
  if (scanner->alternates) token.flags |= TOKEN_ALTERNATE;
  if (scanner->foreign) token.flags |= TOKEN_FOREIGN;
  g_array_append_val(scanner->skim->tokens, token);
  if ((token.flags & (TOKEN_DIRECTIVE | TOKEN_ALTERNATE)) || token.kind == TOKEN_LITERAL) return;
  char c = token.text[0];
  scanner->brackets += (c == '(' || c == '{') - (c == ')' || c == '}');
  scanner->parentheses = MAX(0, scanner->parentheses + (c == '(') - (c == ')'));
  if (c == '{' || c == ';') scanner->in_kernel_head = FALSE;
  if (c == '_' && g_str_equal(token.text, "__global__")) scanner->in_kernel_head = TRUE;
}

static void add_once(Strings *list, GHashTable *set, const char *text) {
  if (g_hash_table_contains(set, text)) return;
  strings_add(list, text);
  g_hash_table_add(set, list->pdata[list->len - 1]);
}

static void emit_range(Scanner *scanner, const Tokens *tokens, int from, int to) {
  for (int i = from; i < to; i++) emit(scanner, tokens_at(tokens, i));
}

static Tokens *lex_line(Scanner *scanner, const Token *where, const char *text) {
  Tokens *tokens = lexer_run(text, strlen(text), where->file, scanner->skim->pool);
  for (guint i = 0; i < tokens->len; i++) g_array_index(tokens, Token, i).line = where->line;
  return tokens;
}

static void G_GNUC_PRINTF(3, 4)
    emit_line(Scanner *scanner, const Token *where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autoptr(Tokens) tokens = lex_line(scanner, where, text);
  emit_range(scanner, tokens, 0, (int)tokens->len);
}

// Inside parentheses an expansion could change the arguments of a system header's macro.
static gboolean should_expand(const Scanner *scanner, const char *name) {
  Macros *macros = scanner->skim->macros;
  if (scanner->options->unexpanded) return TRUE;
  if (!scanner->skim->cuda || !macros_has(macros, name)) return FALSE;
  int traits = macros_traits(macros, name);
  return scanner->in_kernel_head || (traits & TRAIT_BRACKETS) ||
         (!scanner->parentheses && (traits & TRAIT_DECLARES));
}

static int scan_code(Scanner *scanner, const Tokens *tokens, int at) {
  const Token *token = tokens_at(tokens, at);
  if (token->kind == TOKEN_NAME && should_expand(scanner, token->text)) {
    g_autoptr(Tokens) expansion = tokens_new();
    int next = macros_expand(scanner->skim->macros, tokens, at, expansion);
    emit_range(scanner, expansion, 0, (int)expansion->len);
    if (next > at) return next;
  }
  Token spaced = *token;  // what follows an expansion must not run into it
  const Tokens *out = scanner->skim->tokens;
  if (tokens_at(out, (int)out->len - 1)->text != tokens_at(tokens, at - 1)->text)
    spaced.flags |= TOKEN_SPACED;
  emit(scanner, &spaced);
  return at + 1;
}

static const SourceFile *current_file(const Scanner *scanner) {
  g_assert(scanner->stack->len > 0);
  return scanner->stack->pdata[scanner->stack->len - 1];
}

// The `"name"` or `<name>` that [from, to) spells or expands to; NULL where it does neither.
static char *spell_header(Scanner *scanner, const Tokens *tokens, int from, int to) {
  g_autoptr(Tokens) expansion = tokens_new();
  if (from >= to) return NULL;
  int next = macros_expand(scanner->skim->macros, tokens, from, expansion);
  g_autofree char *text = next > from ? tokens_spell(expansion, 0, (int)expansion->len)
                                      : tokens_spell(tokens, from, from + 1);
  gboolean closed = strlen(text) > 2 && strchr("\"<", *text) && words_end("\" >", text);
  return closed ? g_steal_pointer(&text) : NULL;
}

static gboolean scan_include(Scanner *scanner, const Tokens *tokens, int hash, int end,
                             GError **error) {
  Skim *skim = scanner->skim;
  const Token *where = tokens_at(tokens, hash);
  g_autofree char *spelled = spell_header(scanner, tokens, hash + 2, end);
  if (!spelled) {
    emit_range(scanner, tokens, hash, end);
    return TRUE;
  }
  g_auto(Header) header =
      headers_find(scanner->snapshot, scanner->options, skim->cuda, current_file(scanner), spelled);
  if (header.bridge && !scanner->foreign) skim_note_bridge(skim, where, spelled, header.bridge);
  if (header.path) {
    const SourceFile *file =
        snapshot_read(scanner->snapshot, header.path, header.foreign ? header.name : NULL, error);
    if (!file) return FALSE;
    return scan_file(scanner, file, error);
  }
  skim->uses_framework |= header.of_framework;
  add_once(skim->headers, scanner->headers, header.name);
  macros_pass_header(skim->macros);
  emit_line(scanner, where, "#include <%s>", header.name);
  return TRUE;
}

static void scan_definition(Scanner *scanner, const Tokens *tokens, int hash, int end) {
  Skim *skim = scanner->skim;
  const char *name = tokens_at(tokens, hash + 2)->text;
  gboolean defines = tokens_is(tokens, hash + 1, "define");
  const char *unexpanded = scanner->options->unexpanded;
  if (defines && unexpanded && words_have(unexpanded, name))
    macros_assume(skim->macros, name, TRUE);
  else if (defines)
    macros_define(skim->macros, tokens, hash + 2, end);
  else
    macros_undefine(skim->macros, name);
  if (!skim->uses_framework && !scanner->foreign) {
    g_autofree char *value = tokens_spell(tokens, hash + 3, end);
    gboolean plain = hash + 3 >= end || (tokens_at(tokens, hash + 3)->flags & TOKEN_SPACED);
    if (defines && plain && !scanner->doubt)
      strings_printf(skim->leading, "%s=%s", name, value);
    else
      strings_add(skim->leading_unsure, name);
  }
  emit_range(scanner, tokens, hash, end);
}

// The condition of an #if, #ifdef, #ifndef or #elif as an expression. The compiler cannot see the
// user's folders, so __has_include is answered here for them.
static char *spell_condition(Scanner *scanner, const Tokens *tokens, int hash, int end) {
  if (tokens_in(tokens, hash + 1, "ifdef ifndef")) {
    return g_strdup_printf("%sdefined(%s)", tokens_is(tokens, hash + 1, "ifdef") ? "" : "!",
                           hash + 2 < end ? tokens_at(tokens, hash + 2)->text : "");
  }
  GString *text = g_string_new(NULL);
  for (int i = hash + 2; i < end; i++) {
    gboolean asks = tokens_is(tokens, i, "__has_include") && i + 3 < end;
    g_autofree char *spelled = asks ? spell_header(scanner, tokens, i + 2, i + 3) : NULL;
    if (spelled) {
      g_auto(Header) header = headers_find(scanner->snapshot, scanner->options, scanner->skim->cuda,
                                           current_file(scanner), spelled);
      if (header.path)
        snapshot_read(scanner->snapshot, header.path, header.foreign ? header.name : NULL, NULL);
      if (header.path || header.installed) {
        g_string_append(text, " 1");
        i += 3;
        continue;
      }
    }
    const Token *token = tokens_at(tokens, i);
    g_string_append_printf(text, "%s%s", token->flags & TOKEN_SPACED ? " " : "", token->text);
  }
  return g_string_free(text, FALSE);
}

static void close_branch(Scanner *scanner, Chain *chain) {
  if (chain->doubtful) {
    g_assert(scanner->doubt > 0);
    macros_leave_branch(scanner->skim->macros);
    scanner->doubt--;
  }
  chain->doubtful = FALSE;
  chain->live = FALSE;
}

// Whether `#ifndef NAME` at `hash` is followed by `#define NAME` and closed by the file's last
// line.
static gboolean is_include_guard(const Tokens *tokens, int hash, int end) {
  if (hash != 0 && !tokens_is(tokens, hash - 1, "once")) return FALSE;
  if (!tokens_is(tokens, hash + 1, "ifndef") || !tokens_is(tokens, end + 1, "define") ||
      !tokens_is(tokens, end + 2, tokens_at(tokens, hash + 2)->text) ||
      tokens_directive_end(tokens, end) != end + 3 ||
      tokens_directive_end(tokens, end) + 2 == (int)tokens->len)
    return FALSE;
  for (int i = end, depth = 1; i < (int)tokens->len; i++) {
    if (!(tokens_at(tokens, i)->flags & TOKEN_HASH)) continue;
    if (depth == 1 && tokens_in(tokens, i + 1, "else elif")) return FALSE;
    depth += tokens_in(tokens, i + 1, "if ifdef ifndef") - tokens_is(tokens, i + 1, "endif");
    if (depth == 0) return tokens_directive_end(tokens, i) == (int)tokens->len;
  }
  return FALSE;
}

static void open_branch(Scanner *scanner, Chain *chain, const Tokens *tokens, int hash, int end) {
  const Token *where = tokens_at(tokens, hash);
  close_branch(scanner, chain);
  if (chain->settled) return;
  g_autofree char *text = tokens_is(tokens, hash + 1, "else")
                              ? g_strdup("1")
                              : spell_condition(scanner, tokens, hash, end);
  g_autoptr(Tokens) condition = lex_line(scanner, where, text);
  Truth truth = condition_evaluate(scanner->skim->macros, condition, 0, (int)condition->len);
  if (truth == TRUTH_NO) return;
  gboolean guard = truth == TRUTH_UNKNOWN && is_include_guard(tokens, hash, end);
  if (chain->emitted && !chain->alternate && scanner->brackets != chain->brackets) {
    chain->alternate = TRUE;
    scanner->alternates++;
  }
  if (truth == TRUTH_UNKNOWN)
    emit_line(scanner, where, "#%s %s", chain->emitted ? "elif" : "if", text);
  else if (chain->emitted)
    emit_line(scanner, where, "#else");
  chain->live = TRUE;
  chain->settled = truth == TRUTH_YES;
  chain->emitted |= truth == TRUTH_UNKNOWN;
  chain->doubtful = chain->emitted && !guard;
  if (chain->doubtful) {
    macros_enter_branch(scanner->skim->macros);
    scanner->doubt++;
  }
  for (int i = 0; i < (int)condition->len && chain->doubtful && !scanner->foreign; i++)
    if (tokens_is_name(condition, i))
      add_once(scanner->skim->tested, scanner->tested, tokens_at(condition, i)->text);
}

static gboolean scan_conditional(Scanner *scanner, GArray *chains, const Tokens *tokens, int hash,
                                 int end, GError **error) {
  const Token *where = tokens_at(tokens, hash);
  if (tokens_in(tokens, hash + 1, "if ifdef ifndef")) {
    if (chains->len + scanner->doubt > LIMIT_NESTING) {
      return fault_set(error, FAULT_LIMIT, "Flatten the conditionals.",
                       "%s:%u: #if is nested more than %d deep", where->file, where->line,
                       LIMIT_NESTING);
    }
    gboolean dead = chains->len && !g_array_index(chains, Chain, chains->len - 1).live;
    Chain chain = {.settled = dead, .brackets = scanner->brackets, .opening = where};
    g_array_append_val(chains, chain);
  } else if (!chains->len) {
    return fault_set(error, FAULT_COMPILE, "Remove the line, or add the #if.",
                     "%s:%u: #%s without #if", where->file, where->line,
                     tokens_at(tokens, hash + 1)->text);
  }
  Chain *chain = &g_array_index(chains, Chain, chains->len - 1);
  if (!tokens_is(tokens, hash + 1, "endif")) {
    open_branch(scanner, chain, tokens, hash, end);
    return TRUE;
  }
  close_branch(scanner, chain);
  scanner->alternates -= chain->alternate;
  if (chain->emitted) emit_line(scanner, where, "#endif");
  g_array_set_size(chains, chains->len - 1);
  return TRUE;
}

static gboolean scan_tokens(Scanner *scanner, const Tokens *tokens, GError **error) {
  g_autoptr(GArray) chains = g_array_new(FALSE, FALSE, sizeof(Chain));
  for (int at = 0, end; at < (int)tokens->len; at = end) {
    gboolean live = !chains->len || g_array_index(chains, Chain, chains->len - 1).live;
    if (!(tokens_at(tokens, at)->flags & TOKEN_HASH)) {
      end = at + 1;
      if (live) end = scan_code(scanner, tokens, at);
      continue;
    }
    end = tokens_directive_end(tokens, at);
    if (end == at + 1) continue;  // a lone #
    if (tokens_in(tokens, at + 1, "if ifdef ifndef elif else endif")) {
      if (!scan_conditional(scanner, chains, tokens, at, end, error)) return FALSE;
    } else if (!live ||
               (tokens_is(tokens, at + 1, "pragma") && tokens_is(tokens, at + 2, "once"))) {
      continue;
    } else if (tokens_is(tokens, at + 1, "include")) {
      if (!scan_include(scanner, tokens, at, end, error)) return FALSE;
    } else if (tokens_in(tokens, at + 1, "define undef") && end > at + 2) {
      scan_definition(scanner, tokens, at, end);
    } else {
      emit_range(scanner, tokens, at, end);
    }
  }
  if (!chains->len) return TRUE;
  const Token *open = g_array_index(chains, Chain, chains->len - 1).opening;
  return fault_set(error, FAULT_COMPILE, "Add the #endif.", "%s:%u: #if without #endif", open->file,
                   open->line);
}

// #pragma once means nothing in an inlined file, so it becomes an include guard.
static const char *once_macro(Scanner *scanner, const SourceFile *file) {
  const char *identity = file->real ? file->real : file->path;
  char *name = g_hash_table_lookup(scanner->once, identity);
  for (int i = 0; !name && i < (int)file->tokens->len; i++) {
    if (!(tokens_at(file->tokens, i)->flags & TOKEN_HASH) ||
        !tokens_is(file->tokens, i + 1, "pragma") || !tokens_is(file->tokens, i + 2, "once"))
      continue;
    name = g_strdup_printf("OPKILN_ONCE_%u", g_hash_table_size(scanner->once));
    g_hash_table_insert(scanner->once, (char *)identity, name);
  }
  return name;
}

static gboolean scan_forced(Scanner *scanner, const Token *top, GError **error) {
  EACH (const char, header, scanner->options->forced) {
    g_autofree char *line = g_strdup_printf("#include \"%s\"", header);
    g_autoptr(Tokens) tokens = lex_line(scanner, top, line);
    if (!scan_tokens(scanner, tokens, error)) return FALSE;
  }
  return TRUE;
}

// For the skim so far, the rest of the files being read, and this one.
static gboolean make_room(const Scanner *scanner, const SourceFile *file, GError **error) {
  gint64 in_directives = 0;
  for (int i = 0; i < (int)file->tokens->len; i++)
    in_directives += (tokens_at(file->tokens, i)->flags & TOKEN_DIRECTIVE) != 0;
  gint64 tokens = scanner->skim->tokens->len + file->tokens->len + DIRECTIVE_COPIES * in_directives;
  EACH (const SourceFile, open, scanner->stack) tokens += open->tokens->len;
  const SourceFile *source = scanner->skim->file;
  return memory_check(tokens * TOKEN_BYTES + DIRECTIVE_COPIES * (gint64)file->size, source->name,
                      error);
}

static gboolean scan_file(Scanner *scanner, const SourceFile *file, GError **error) {
  Macros *macros = scanner->skim->macros;
  // A file may include itself under an #if that ends the recursion, and that only the compiler
  // reads.
  if (scanner->doubt && g_ptr_array_find(scanner->stack, file, NULL)) return TRUE;
  scanner->work += MAX(file->tokens->len, (gint64)file->size / BYTES_OF_WORK) + FILE_WORK;
  if (scanner->stack->len > LIMIT_NESTING || scanner->work > LIMIT_UNIT_TOKENS) {
    return fault_set(error, FAULT_LIMIT, "Give each header an include guard or #pragma once.",
                     "%s: includes nest more than %d deep or add up to more than %d tokens",
                     file->name, LIMIT_NESTING, LIMIT_UNIT_TOKENS);
  }
  const char *once = once_macro(scanner, file);
  if (once && macros_defined(macros, once) == TRUTH_YES) return TRUE;
  if (!make_room(scanner, file, error)) return FALSE;
  Token top = {.file = file->name, .line = 1};
  if (once) {
    emit_line(scanner, &top, "#ifndef %s", once);
    emit_line(scanner, &top, "#define %s", once);
    macros_assume(macros, once, TRUE);
  }
  gboolean was_foreign = scanner->foreign;
  scanner->foreign = file->foreign;
  g_ptr_array_add(scanner->stack, (void *)file);
  gboolean ok = TRUE;
  if (scanner->stack->len == 1) ok = scan_forced(scanner, &top, error);
  if (ok) ok = scan_tokens(scanner, file->tokens, error);
  g_ptr_array_set_size(scanner->stack, (int)scanner->stack->len - 1);
  scanner->foreign = was_foreign;
  if (once) emit_line(scanner, &top, "#endif");
  return ok;
}

// What is known before the file's first line.
static Macros *initial_macros(GStringChunk *pool, const SkimOptions *options, gboolean cuda,
                              gboolean c) {
  const Framework *framework = &options->framework;
  Macros *macros = macros_new(pool, framework->device_macros);
  g_autoptr(Strings) never = strings_split(NEVER_DEFINED, " ");
  strings_add_words(never, framework->undefined_macros);
  EACH (const char, name, never) macros_assume(macros, name, FALSE);
  macros_assume(macros, "__cplusplus", !c);
  macros_assume(macros, "__CUDACC__", cuda);
  macros_assume(macros, "__NVCC__", cuda);
  if (!cuda) macros_assume(macros, "__CUDA_ARCH__", FALSE);
  macros_assume(macros, framework->gpu_macro, FALSE);
  if (framework->gpu) macros_define_text(macros, framework->gpu_macro);
  EACH (const char, definition, options->defines) macros_define_text(macros, definition);
  return macros;
}

static Skim *scan_as(Snapshot *snapshot, const SourceFile *file, const SkimOptions *options,
                     gboolean cuda, gboolean c, GError **error) {
  g_autoptr(Skim) skim = g_new0(Skim, 1);
  *skim = (Skim){.file = file,
                 .cuda = cuda,
                 .c = c,
                 .tokens = tokens_new(),
                 .pool = g_string_chunk_new(1 << 12),
                 .headers = strings_new(),
                 .tested = strings_new(),
                 .leading = strings_new(),
                 .leading_unsure = strings_new(),
                 .bridges = strings_new()};
  skim->macros = initial_macros(skim->pool, options, cuda, c);

  g_autoptr(GHashTable) once = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  g_autoptr(GHashTable) headers = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) tested = g_hash_table_new(g_str_hash, g_str_equal);
  Scanner scanner = {.skim = skim,
                     .snapshot = snapshot,
                     .options = options,
                     .once = once,
                     .headers = headers,
                     .tested = tested,
                     .stack = stack};
  if (!scan_file(&scanner, file, error)) return NULL;
  return macros_check(skim->macros, file->name, error) ? g_steal_pointer(&skim) : NULL;
}

// Build scripts pass `-x cu` for a file of any name, so its text has the last word.
static gboolean looks_like_cuda(const Skim *skim) {
  for (int i = 0; i < (int)skim->tokens->len; i++) {
    const Token *token = tokens_at(skim->tokens, i);
    if (token->file != skim->file->name || (token->flags & TOKEN_DIRECTIVE)) continue;
    if (tokens_is_launch(skim->tokens, i) || tokens_is(skim->tokens, i, "__global__")) return TRUE;
  }
  return FALSE;
}

Skim *skim_scan(Snapshot *snapshot, const char *path, const SkimOptions *options, GError **error) {
  const SourceFile *file = snapshot_read(snapshot, path, NULL, error);
  if (!file) return NULL;
  gint64 defined = 0;
  EACH (const char, definition, options->defines) defined += (gint64)strlen(definition);
  if (!memory_check(DIRECTIVE_COPIES * defined * TOKEN_BYTES, file->name, error)) return NULL;
  gboolean cuda = options->cuda || words_end(CUDA_SUFFIXES, path);
  gboolean c = !cuda && !options->cxx && words_end(".c", path);
  g_autoptr(Skim) skim = scan_as(snapshot, file, options, cuda, c, error);
  if (!skim || cuda) return g_steal_pointer(&skim);
  if (looks_like_cuda(skim)) return scan_as(snapshot, file, options, TRUE, FALSE, error);
  if (!c || !language_needs_cxx(skim, &options->framework)) return g_steal_pointer(&skim);
  return scan_as(snapshot, file, options, FALSE, FALSE, error);
}

void skim_free(Skim *skim) {
  g_array_unref(skim->tokens);
  macros_free(skim->macros);
  g_string_chunk_free(skim->pool);
  g_ptr_array_unref(skim->headers);
  g_ptr_array_unref(skim->tested);
  g_ptr_array_unref(skim->leading);
  g_ptr_array_unref(skim->leading_unsure);
  g_ptr_array_unref(skim->bridges);
  g_free(skim);
}

int skim_find(const Skim *skim, const char *words) {
  for (int i = 0; i < (int)skim->tokens->len; i++) {
    const Token *token = tokens_at(skim->tokens, i);
    if (token->kind == TOKEN_NAME && !(token->flags & TOKEN_FOREIGN) &&
        words_have(words, token->text))
      return i;
  }
  return TOKEN_NONE;
}

gboolean skim_includes(const Skim *skim, const char *words) {
  EACH (const char, header, skim->headers)
    if (words_have(words, header)) return TRUE;
  return FALSE;
}

Strings *skim_string_arguments(const Skim *skim, const char *macro, gboolean certain) {
  Strings *found = strings_new();
  g_autoptr(GHashTable) set = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = 0; i < (int)skim->tokens->len; i++) {
    if (!tokens_is(skim->tokens, i, macro) || !tokens_is(skim->tokens, i + 3, ")")) continue;
    const Token *argument = tokens_at(skim->tokens, i + 2);
    if (argument->text[0] != '"' || strlen(argument->text) < 2) continue;
    if (certain && (argument->doubt || (argument->flags & TOKEN_DIRECTIVE))) continue;
    g_autofree char *text = g_strndup(argument->text + 1, strlen(argument->text) - 2);
    add_once(found, set, text);
  }
  return found;
}

void skim_note_bridge(Skim *skim, const Token *where, const char *name, const char *reason) {
  g_autofree char *start = g_strdup_printf("%s at ", name);
  EACH (const char, note, skim->bridges)
    if (g_str_has_prefix(note, start)) return;
  strings_printf(skim->bridges, "%s%s:%u: %s", start, where->file, where->line, reason);
}
