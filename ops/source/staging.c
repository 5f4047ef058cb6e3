#include <stdlib.h>

#include "base/bounds.h"
#include "base/files.h"
#include "base/memory.h"
#include "ops/source/headers.h"
#include "ops/source/staging_private.h"
#include "ops/split/lexer.h"

#define COMMAND_LINE "<command line>"
// Beside the raw tokens: the bridged ones, the bridges' tables, and those of one rendering.
#define LATER_COPIES 3
#define SCOPE_BYTES 96
#define PATH_STEP_BYTES 12

static void add_text(Staging *staging, const StagedSource *source, const Tokens *tokens);

static void source_free(void *data) {
  g_free(((StagedSource *)data)->path);
  g_free(data);
}

static StagedSource *add_source(Staging *staging, const SourceFile *file, const char *name) {
  StagedSource *source = g_new(StagedSource, 1);
  if (!file) name = g_string_chunk_insert(staging->skim->pool, name);
  *source = (StagedSource){.number = staging->sources->len, .file = file, .name = name};
  g_ptr_array_add(staging->sources, source);
  return source;
}

// Appends `text` in the place of `like`. It starts a directive only if it starts with `#`.
static void G_GNUC_PRINTF(3, 4) emit(Staging *staging, const Token *like, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autoptr(Tokens) tokens = lexer_run(text, strlen(text), like->file, staging->skim->pool);
  for (guint i = 0; i < tokens->len; i++) {
    Token *token = &g_array_index(tokens, Token, i);
    token->line = like->line;
    token->flags |= TOKEN_DIRECTIVE | (i == 0 ? TOKEN_SPACED : 0);
  }
  g_array_append_vals(staging->raw, tokens->data, tokens->len);
}

static gboolean has_pragma_once(const Tokens *tokens) {
  for (int i = 0; i < (int)tokens->len; i++) {
    if ((tokens_at(tokens, i)->flags & TOKEN_HASH) && tokens_is(tokens, i + 1, "pragma") &&
        tokens_is(tokens, i + 2, "once"))
      return TRUE;
  }
  return FALSE;
}

// The place after the -I folder that a header was found in; 0 if it was found otherwise.
static guint folder_after(const Staging *staging, const Header *header, guint start) {
  for (guint i = start; staging->options.includes && i < staging->options.includes->len; i++) {
    g_autofree char *path = path_absolute(staging->options.includes->pdata[i], header->name);
    if (g_str_equal(path, header->path)) return i + 1;
  }
  return 0;
}

// Sets `fresh` where the file was not among the sources before.
static StagedSource *find_source(Staging *staging, const SourceFile *file, gboolean *fresh) {
  const char *identity = file->real && has_pragma_once(file->tokens) ? file->real : file->path;
  StagedSource *source = g_hash_table_lookup(staging->by_path, identity);
  *fresh = source == NULL;
  if (*fresh) {
    source = add_source(staging, file, file->name);
    g_hash_table_insert(staging->by_path, (char *)identity, source);
  }
  return source;
}

static const SourceFile *includer_file(const Staging *staging, const StagedSource *source) {
  return source->file ? source->file : staging->skim->file;
}

static Header find_header(Staging *staging, const StagedSource *includer, const char *spelled,
                          gboolean next) {
  SkimOptions options = staging->options;
  g_autoptr(Strings) later = strings_new();
  g_autofree char *angled = g_strdup_printf("<%.*s>", (int)strlen(spelled) - 2, spelled + 1);
  for (guint i = includer->folder; next && options.includes && i < options.includes->len; i++)
    strings_add(later, options.includes->pdata[i]);
  if (next) options.includes = later;
  return headers_find(staging->snapshot, &options, staging->skim->cuda,
                      includer_file(staging, includer), next ? angled : spelled);
}

// Appends the #include for a header, and after it the header's text if that is new. Returns the
// header's StagedSource, or NULL for a system header. A file that cannot be read may never be
// reached.
static StagedSource *add_include(Staging *staging, const StagedSource *includer, const Token *where,
                                 const char *spelled, gboolean next) {
  g_auto(Header) header = find_header(staging, includer, spelled, next);
  if (!header.path) {
    const Framework *framework = &staging->options.framework;
    gboolean unreadable = !staging->skim->cuda && framework->gpu &&
                          g_str_has_prefix(header.name, framework->device_folder) &&
                          words_have(framework->cuda_only, path_name(header.name));
    emit(staging, where, "#include <%s>", unreadable ? framework->host_part : header.name);
    return NULL;
  }
  g_autoptr(GError) error = NULL;
  const SourceFile *file =
      snapshot_read(staging->snapshot, header.path, header.foreign ? header.name : NULL, &error);
  if (!file) {
    g_autofree char *escaped = g_strescape(error->message, NULL);
    emit(staging, where, "#error \"%s\"", escaped);
    return NULL;
  }
  gboolean fresh;
  StagedSource *source = find_source(staging, file, &fresh);
  emit(staging, where, "#include %u", source->number);
  if (fresh) source->folder = folder_after(staging, &header, next ? includer->folder : 0);
  if (fresh) add_text(staging, source, file->tokens);
  return source;
}

static gboolean is_header_name(const Token *token) {
  size_t length = strlen(token->text);
  return token->kind == TOKEN_LITERAL && length > 2 && strchr("\"<", token->text[0]) &&
         strchr("\">", token->text[length - 1]);
}

gboolean staging_is_question(const Tokens *tokens, int hash, int at) {
  if (!tokens_is(tokens, at, "__has_include")) return FALSE;
  // #define HAS(name) __has_include(name)
  if (tokens_is(tokens, hash + 1, "define"))
    return at > hash + 2 && !tokens_in(tokens, at - 1, "defined") &&
           !tokens_is(tokens, at - 2, "defined");
  // #if __has_include(NAME)
  return tokens_is(tokens, at + 1, "(") && !is_header_name(tokens_at(tokens, at + 2));
}

// Whether the next token is the name in an #ifdef or a `defined`.
static gboolean is_tested(const Tokens *raw) {
  int last = (int)raw->len - 1;
  return tokens_in(raw, last - tokens_is(raw, last, "("), "ifdef ifndef defined");
}

static void copy_token(Staging *staging, const StagedSource *source, const Token *token) {
  Token copy = *token;
  // The file that is compiled holds the command line, and includes the source.
  if (g_str_equal(token->text, "__INCLUDE_LEVEL__") && !is_tested(staging->raw))
    copy.text = "(__INCLUDE_LEVEL__ - 1)";
  if (g_str_equal(token->text, "__BASE_FILE__") && !is_tested(staging->raw)) {
    g_autofree char *name = g_strescape(staging->skim->file->name, NULL);
    g_autofree char *literal = g_strdup_printf("\"%s\"", name);
    copy.text = g_string_chunk_insert_const(staging->skim->pool, literal);
    copy.kind = TOKEN_LITERAL;
  }
  if (source->file && source->file->foreign) copy.flags |= TOKEN_FOREIGN;
  g_array_append_val(staging->raw, copy);
}

// The compiler cannot see the user's folders, so `__has_include("name")` is answered here for them.
static void add_directive(Staging *staging, const StagedSource *source, const Tokens *tokens,
                          int hash, int end) {
  gboolean includes = tokens_in(tokens, hash + 1, "include include_next import") && end > hash + 2;
  // #include "kernel.h"
  if (includes && is_header_name(tokens_at(tokens, hash + 2))) {
    add_include(staging, source, tokens_at(tokens, hash), tokens_at(tokens, hash + 2)->text,
                tokens_is(tokens, hash + 1, "include_next"));
    return;
  }
  // #include HEADER
  staging->has_questions |= includes;
  if (includes && !tokens_is_name(tokens, hash + 2)) {
    emit(staging, tokens_at(tokens, hash), "#error \"#include expects a name in quotes or <>\"");
    return;
  }
  for (int i = hash; i < end; i++) {
    staging->has_questions |= staging_is_question(tokens, hash, i);
    if (!tokens_in(tokens, hash + 1, "if elif") || !tokens_in(tokens, i, "__has_include*") ||
        i + 3 >= end || !is_header_name(tokens_at(tokens, i + 2))) {
      copy_token(staging, source, tokens_at(tokens, i));
      continue;
    }
    // #if __has_include("config.h")
    g_auto(Header) header = find_header(staging, source, tokens_at(tokens, i + 2)->text,
                                        tokens_is(tokens, i, "__has_include_next"));
    if (header.path)
      snapshot_read(staging->snapshot, header.path, header.foreign ? header.name : NULL, NULL);
    if (header.path)
      emit(staging, tokens_at(tokens, i), "1");
    else
      emit(staging, tokens_at(tokens, i), "__has_include(<%s>)", header.name);
    i += 3;
  }
}

// Each file is added once, but may be reached through all the others.
static gboolean make_room(Staging *staging, const StagedSource *source, const Tokens *tokens) {
  if (staging->failure) return FALSE;
  const char *name = staging->skim->file->name;
  staging->tokens += tokens->len;
  staging->bytes += source->file ? (gint64)source->file->size : 0;
  if (staging->tokens > LIMIT_UNIT_TOKENS) {
    return fault_set(&staging->failure, FAULT_LIMIT, "Include less in each file.",
                     "%s: the files that it names add up to more than %d tokens", name,
                     LIMIT_UNIT_TOKENS);
  }
  if (staging->depth > LIMIT_HEADER_CHAIN) {
    return fault_set(&staging->failure, FAULT_LIMIT, "Include less in each file.",
                     "%s: more than %d headers each name the next, under one #if or another", name,
                     LIMIT_HEADER_CHAIN);
  }
  return memory_check(staging->tokens * TOKEN_BYTES, name, &staging->failure);
}

static void add_text(Staging *staging, const StagedSource *source, const Tokens *tokens) {
  if (!make_room(staging, source, tokens)) return;
  staging->depth++;
  for (int at = 0; at < (int)tokens->len && !staging->failure;) {
    if (!(tokens_at(tokens, at)->flags & TOKEN_HASH)) {
      copy_token(staging, source, tokens_at(tokens, at));
      at++;
      continue;
    }
    int end = tokens_directive_end(tokens, at);
    add_directive(staging, source, tokens, at, end);
    at = end;
  }
  staging->depth--;
}

// The bridges keep a scope for each pair of braces, with a path that names all those around it.
static gint64 scope_bytes(const Tokens *tokens) {
  gint64 paths[LIMIT_NESTING + 1] = {0};  // the longest that each open scope's can be
  gint64 total = 0;
  gint64 head = 0;  // the bytes of the names since the last `;`, `{` or `}`
  for (int i = 0, depth = 0; i < (int)tokens->len; i++) {
    const Token *token = tokens_at(tokens, i);
    if (token->flags & (TOKEN_DIRECTIVE | TOKEN_ALTERNATE)) continue;
    if (token->kind == TOKEN_NAME) head += (gint64)strlen(token->text) + 2;
    if (token->kind != TOKEN_PUNCT || !strchr(";{}", token->text[0])) continue;
    depth += (token->text[0] == '{') - (token->text[0] == '}' && depth > 0);
    if (token->text[0] == '{' && depth <= LIMIT_NESTING) {
      paths[depth] = paths[depth - 1] + head + PATH_STEP_BYTES;
      total += SCOPE_BYTES + paths[depth];
    }
    head = 0;
  }
  return total;
}

static gboolean finish(Staging *staging, GError **error) {
  if (staging->failure) {
    g_propagate_error(error, g_error_copy(staging->failure));
    return FALSE;
  }
  gint64 tokens = MAX(staging->raw->len, staging->skim->tokens->len);
  gint64 bytes =
      LATER_COPIES * (tokens * TOKEN_BYTES + staging->bytes) + scope_bytes(staging->skim->tokens);
  if (!memory_check(bytes, staging->skim->file->name, error)) return FALSE;
  g_clear_pointer(&staging->bridged, g_array_unref);
  const Framework *framework = &staging->options.framework;
  staging->bridged = framework->bridge_tokens(staging->skim, staging->raw, framework->features);
  return TRUE;
}

// NDEBUG is set for the framework's headers. The user's own code sees it only if the user sets it.
static void add_command_line(Staging *staging) {
  StagedSource *source = add_source(staging, NULL, COMMAND_LINE);
  g_autoptr(GString) text = g_string_new("#undef NDEBUG\n");
  EACH (const char, define, staging->options.defines) {
    size_t name = strcspn(define, "=");
    g_string_append_printf(text, "#define %.*s %s\n", (int)name, define,
                           define[name] ? define + name + 1 : "1");
  }
  g_string_append(text, "#ifdef assert\n#include <assert.h>\n#endif\n");
  EACH (const char, header, staging->options.forced)
    g_string_append_printf(text, "#include \"%s\"\n", header);
  g_autoptr(Tokens) tokens = lexer_run(text->str, text->len, source->name, staging->skim->pool);
  add_text(staging, source, tokens);
  gboolean fresh;
  StagedSource *first = find_source(staging, staging->skim->file, &fresh);
  Token last = {.file = source->name, .line = tokens_at(tokens, (int)tokens->len - 1)->line + 1};
  emit(staging, &last, "#include %u", first->number);
  if (fresh) add_text(staging, first, first->file->tokens);
}

Staging *staging_new(Snapshot *snapshot, Skim *skim, const SkimOptions *options, GError **error) {
  g_autoptr(Staging) staging = g_new(Staging, 1);
  *staging = (Staging){.snapshot = snapshot,
                       .skim = skim,
                       .options = *options,
                       .sources = g_ptr_array_new_with_free_func(source_free),
                       .by_path = g_hash_table_new(g_str_hash, g_str_equal),
                       .raw = tokens_new(),
                       .answered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  staging->options.includes = strings_copy(options->includes);
  staging->options.implied = strings_copy(options->implied);
  staging->options.framework.features = strings_copy(options->framework.features);
  add_command_line(staging);
  if (!finish(staging, error)) return NULL;
  return g_steal_pointer(&staging);
}

void staging_free(Staging *staging) {
  g_ptr_array_unref((Strings *)staging->options.includes);
  g_ptr_array_unref((Strings *)staging->options.implied);
  g_ptr_array_unref((Strings *)staging->options.framework.features);
  g_ptr_array_unref(staging->sources);
  g_hash_table_unref(staging->by_path);
  g_array_unref(staging->raw);
  g_clear_pointer(&staging->bridged, g_array_unref);
  g_hash_table_unref(staging->answered);
  g_hash_table_unref(staging->sites);
  g_clear_error(&staging->failure);
  g_free(staging);
}

gboolean staging_has_questions(const Staging *staging) { return staging->has_questions; }

// What the preprocessor made of one name: `opkiln_asks 3 12 1 "name" opkiln_asks`.
typedef struct {
  const StagedSource *includer;  // the file that asks
  guint32 line;                  // in that file
  gboolean includes;             // an #include, and not a __has_include
  const char *spelled;           // the name, with its quotes or angle brackets
} Question;

static gboolean fail_question(const Question *question, const char *why, GError **error) {
  return fault_set(error, FAULT_UNSUPPORTED,
                   "Name the header's folder with -I, and let the macro give a name below it.",
                   "%s:%u: a macro makes the header name %s, %s", question->includer->name,
                   question->line, question->spelled, why);
}

// Puts a file where the compiler will look for the name, which leads on to the header. An absolute
// name has no such place, so the #include itself is changed.
static gboolean add_answer(Staging *staging, const Question *question, GError **error) {
  const char *spelled = question->spelled;
  g_auto(Header) header = find_header(staging, question->includer, spelled, FALSE);
  gboolean absolute = spelled[1] == '/';
  if (!question->includes && header.path)
    snapshot_read(staging->snapshot, header.path, header.foreign ? header.name : NULL, NULL);
  if (!question->includes && (absolute || (!header.path && !header.bridge))) return TRUE;
  g_auto(GStrv) climbs = g_strsplit(spelled, "../", -1);
  if (g_strv_length(climbs) > STAGING_DEPTH + 1)
    return fail_question(question, "which climbs too many folders", error);

  StagedSource *lead = add_source(staging, NULL, question->includer->name);
  g_autofree char *beside = staging_folder(staging, question->includer->number);
  if (!absolute)
    lead->path = g_strdup_printf("%s%.*s", *spelled == '"' ? beside : STAGING_ANGLED "/",
                                 (int)strlen(spelled) - 2, spelled + 1);
  Token where = {.file = lead->name, .line = question->line};
  add_include(staging, question->includer, &where, spelled, FALSE);
  if (!question->includes) return TRUE;
  char *site = g_strdup_printf("%u:%u", question->includer->number, question->line);
  gboolean mixed = absolute ? g_hash_table_contains(staging->sites, site)
                            : g_hash_table_lookup(staging->sites, site) != NULL;
  g_hash_table_insert(staging->sites, site, absolute ? lead : NULL);
  if (mixed) return fail_question(question, "and others too, not all of them relative", error);
  return TRUE;
}

gboolean staging_answer(Staging *staging, const char *output, gboolean *grew, GError **error) {
  guint before = g_hash_table_size(staging->answered);
  g_auto(GStrv) parts = g_strsplit(output, STAGING_QUESTION, -1);
  for (char **part = parts; part[0] && part[1] && part[2]; part += 2) {
    char *rest = part[1];
    guint64 number = g_ascii_strtoull(rest, &rest, 10);
    Question question = {.includer = strings_item(staging->sources, number)};
    question.line = (guint32)g_ascii_strtoull(rest, &rest, 10);
    question.includes = g_ascii_strtoull(rest, &rest, 10) != 0;
    question.spelled = g_strstrip(rest);
    Token name = {.text = question.spelled, .kind = TOKEN_LITERAL};
    if (!question.includer || !is_header_name(&name)) continue;  // the compiler will say so
    char *key = g_strdup_printf("%u %u %d %s", question.includer->number, question.line,
                                question.includes, question.spelled);
    if (!g_hash_table_add(staging->answered, key)) continue;
    if (!add_answer(staging, &question, error)) return FALSE;
  }
  if (g_hash_table_size(staging->answered) == before) return TRUE;
  *grew = TRUE;
  return finish(staging, error);
}

const Tokens *staging_tokens(const Staging *staging, gboolean bridged) {
  return bridged ? staging->bridged : staging->raw;
}

TextMap *staging_paths(const Staging *staging) {
  TextMap *paths = map_new();
  EACH (const StagedSource, source, staging->sources)
    if (source->file) map_put(paths, source->name, source->file->path);
  return paths;
}

Strings *staging_foreign_names(const Staging *staging) {
  Strings *names = strings_new();
  EACH (const StagedSource, source, staging->sources)
    if (source->file && source->file->foreign) strings_add(names, source->name);
  return names;
}

Strings *staging_early_macros(const Staging *staging) {
  const Tokens *raw = staging->raw;
  const Framework *framework = &staging->options.framework;
  const StagedSource *command_line = staging->sources->pdata[0];
  Strings *names = strings_new();
  g_autoptr(Strings) changed = strings_new();  // they count only if a header may change them again
  for (int hash = 0; hash < (int)raw->len; hash++) {
    const Token *token = tokens_at(raw, hash);
    if (!(token->flags & TOKEN_HASH) || token->file == command_line->name) continue;
    const char *header = tokens_is(raw, hash + 1, "include") ? tokens_at(raw, hash + 2)->text : "";
    if ((token->flags & TOKEN_FOREIGN) || (*header && words_have(framework->headers, header + 1))) {
      strings_add_all(names, changed);
      g_ptr_array_set_size(changed, 0);
      if (*header && g_str_has_prefix(header + 1, framework->main_header)) break;
      continue;
    }
    Strings *list = tokens_in(raw, hash + 1, "define undef") ? changed : names;
    int end = tokens_macro_names_end(raw, hash);
    for (int i = hash + 2; i < end; i++)
      if (tokens_is_name(raw, i)) strings_add(list, tokens_at(raw, i)->text);
  }
  return names;
}
