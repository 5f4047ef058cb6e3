// Writes the staged files. Comments go, and each token stays on its line.
#include <stdlib.h>

#include "ops/source/staging_private.h"
#include "ops/split/lexer.h"
#include "ops/split/program.h"

#define ASKING_MACRO "OPKILN_HAS_INCLUDE"
#define DOWN "/_/_/_/_/_/_/_/_/"

// One file that is being written.
typedef struct {
  const Staging *staging;      // all the files
  const StagedSource *source;  // this one
  StageMode mode;              // what the text is for
  GString *out;                // the text so far
  const char *name;            // the file's name, or the one that its own last #line gave
  gint64 shift;                // what its own #line directives add to a line's number
  guint32 line;    // of the token that the current line is for; 0 if the compiler may not know it
  GArray *chains;  // Chain: each that is open
} Writer;

// One #if ... #endif.
typedef struct {
  gsize start;         // in the writer's `out`
  GString *questions;  // what goes there once it ends; see ask_condition
} Chain;

char *staging_folder(const Staging *staging, guint number) {
  return staging->has_questions ? g_strdup_printf("%u" DOWN, number) : g_strdup("");
}

static char *source_path(const Staging *staging, const StagedSource *source) {
  g_autofree char *folder = staging_folder(staging, source->number);
  return source->path ? g_strdup(source->path)
                      : g_strdup_printf("%sopkiln-%u.h", folder, source->number);
}

// The way from a source's folder back to the stage.
static char *way_up(const Staging *staging, const StagedSource *source) {
  if (!source->number) return g_strdup("");
  g_autofree char *path = source_path(staging, source);
  g_autofree char *plain = g_canonicalize_filename(path, "/");
  GString *way = g_string_new(NULL);
  for (const char *c = plain + 1; *c; c++)
    if (*c == '/') g_string_append(way, "../");
  return g_string_free(way, FALSE);
}

static void end_line(Writer *writer) {
  if (!writer->out->len || writer->out->str[writer->out->len - 1] == '\n') return;
  g_string_append_c(writer->out, '\n');
  writer->line += writer->line > 0;
}

static void move_to(Writer *writer, const Token *token) {
  if (token->flags & TOKEN_HASH) end_line(writer);
  if (!writer->line || token->line < writer->line) {
    end_line(writer);
    lexer_write_line(writer->out, writer->name, (guint32)MAX(1, token->line + writer->shift));
    writer->line = token->line;
  }
  for (; writer->line < token->line; writer->line++) g_string_append_c(writer->out, '\n');
}

// Writes a line that is for the user's line `where`, but is not the only one.
static void G_GNUC_PRINTF(3, 4)
    add_line(Writer *writer, const Token *where, const char *format, ...) {
  move_to(writer, where);
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(writer->out, format, arguments);
  va_end(arguments);
  end_line(writer);
}

static void add_macro_line(Writer *writer, const Token *where, const char *name, const char *line) {
  add_line(writer, where, "%s", line);
  if (writer->mode != STAGE_MARKED) return;
  g_autofree char *escaped = g_strescape(line, NULL);
  g_string_append_printf(writer->out, PROGRAM_MARK "macro %s \"%s\"\n", name, escaped);
  writer->line = 0;
}

static void write_system_include(Writer *writer, const Token *where, const char *spelled) {
  const char *path = writer->source->path;
  const char *word = path && g_str_has_prefix(path, STAGING_ANGLED) ? "include_next" : "include";
  if (writer->mode == STAGE_ASKING) add_line(writer, where, "#if __has_%s(%s)", word, spelled);
  add_line(writer, where, "#%s %s", word, spelled);
  if (writer->mode == STAGE_ASKING) add_line(writer, where, "#endif");
  if (writer->mode != STAGE_MARKED) return;
  g_autofree char *name = g_strndup(spelled + 1, strlen(spelled) - 2);
  g_autofree char *escaped = g_strescape(name, NULL);
  add_line(writer, where, PROGRAM_MARK "include \"%s\"", escaped);
}

static void write_staged_include(Writer *writer, const Token *where, const StagedSource *source) {
  g_autofree char *way = way_up(writer->staging, writer->source);
  g_autofree char *path = source_path(writer->staging, source);
  add_line(writer, where, "#include \"%s%s\"", way, path);
}

// `#include MACRO`
static void write_computed_include(Writer *writer, const Token *where, const char *arguments) {
  g_autofree char *site = g_strdup_printf("%u:%u", writer->source->number, where->line);
  const StagedSource *absolute = g_hash_table_lookup(writer->staging->sites, site);
  gboolean asking = writer->mode == STAGE_ASKING;
  if (asking)
    add_line(writer, where, STAGING_QUESTION " %u %u 1 %s " STAGING_QUESTION,
             writer->source->number, where->line, arguments);
  if (absolute) {
    write_staged_include(writer, where, absolute);
    return;
  }
  if (asking) add_line(writer, where, "#if __has_include(%s)", arguments);
  add_line(writer, where, "#include %s", arguments);
  if (asking) add_line(writer, where, "#endif");
}

// The framework's library was built with NDEBUG, and its headers lay out some classes by it.
static void write_include(Writer *writer, const Tokens *tokens, int hash, int end) {
  const Token *where = tokens_at(tokens, hash);
  const Token *first = tokens_at(tokens, hash + 2);
  const StagedSource *source =
      first->kind == TOKEN_NUMBER
          ? strings_item(writer->staging->sources, strtoul(first->text, NULL, 10))
          : NULL;
  if (!source && first->kind != TOKEN_LITERAL) {
    g_autofree char *arguments = tokens_spell(tokens, hash + 2, end);
    write_computed_include(writer, where, arguments);
    return;
  }
  const SourceFile *own = writer->source->file;
  gboolean of_framework =
      source ? source->file && source->file->foreign
             : words_have(writer->staging->options.framework.headers, first->text + 1) ||
                   g_str_has_prefix(first->text, "<opkiln/");
  gboolean wrapped = of_framework && !(own && own->foreign);
  if (wrapped) {
    add_macro_line(writer, where, "NDEBUG", "#pragma push_macro(\"NDEBUG\")");
    add_macro_line(writer, where, "NDEBUG", "#undef NDEBUG");
    add_macro_line(writer, where, "NDEBUG", "#define NDEBUG 1");
  }
  if (source)
    write_staged_include(writer, where, source);
  else
    write_system_include(writer, where, first->text);
  if (wrapped) {
    add_macro_line(writer, where, "NDEBUG", "#pragma pop_macro(\"NDEBUG\")");
    write_system_include(writer, where, "<assert.h>");
  }
}

static char *spell_directive(const Writer *writer, const Tokens *tokens, int hash, int from,
                             int end) {
  GString *text = g_string_new(NULL);
  for (int i = from; i < end; i++) {
    if (i > from && (tokens_at(tokens, i)->flags & TOKEN_SPACED)) g_string_append_c(text, ' ');
    gboolean asks = writer->mode == STAGE_ASKING && staging_is_question(tokens, hash, i);
    g_string_append(text, asks ? ASKING_MACRO : tokens_at(tokens, i)->text);
  }
  return g_string_free(text, FALSE);
}

static void close_chain(Writer *writer) {
  Chain chain = g_array_index(writer->chains, Chain, writer->chains->len - 1);
  g_string_insert(writer->out, (gssize)chain.start, chain.questions->str);
  g_string_free(chain.questions, TRUE);
  g_array_set_size(writer->chains, writer->chains->len - 1);
}

// Nothing can be printed from within an #if. So its condition is also expanded as text, before the
// chain starts, with a __has_include that prints its name.
static void ask_condition(Writer *writer, const Tokens *tokens, int hash, int end) {
  if (tokens_in(tokens, hash + 1, "if ifdef ifndef")) {
    end_line(writer);
    Chain chain = {.start = writer->out->len, .questions = g_string_new(NULL)};
    g_array_append_val(writer->chains, chain);
  }
  if (!writer->chains->len) return;
  if (tokens_is(tokens, hash + 1, "endif")) close_chain(writer);
  if (!tokens_in(tokens, hash + 1, "if elif")) return;
  g_autoptr(GString) condition = g_string_new(NULL);
  for (int i = hash + 2; i < end; i++) {
    if (tokens_is(tokens, i, "defined")) {
      i += tokens_is(tokens, i + 1, "(") ? 3 : 1;
      continue;
    }
    if (tokens_at(tokens, i)->flags & TOKEN_SPACED) g_string_append_c(condition, ' ');
    g_string_append(condition, tokens_is(tokens, i, "__has_include") ? ASKING_MACRO
                               : tokens_in(tokens, i, "__has_*")     ? ""
                                                                     : tokens_at(tokens, i)->text);
  }
  g_autofree char *text =
      g_strdup_printf("#undef " ASKING_MACRO "\n#define " ASKING_MACRO "(name) " STAGING_QUESTION
                      " %u %u 0 name " STAGING_QUESTION "\n%s\n#undef " ASKING_MACRO
                      "\n#define " ASKING_MACRO " __has_include\n",
                      writer->source->number, tokens_at(tokens, hash)->line, condition->str);
  g_string_append(g_array_index(writer->chains, Chain, writer->chains->len - 1).questions, text);
  writer->line = 0;
}

// #line 7 "grammar.y"
static void follow_line(Writer *writer, const Tokens *tokens, int hash, int end) {
  int number = hash + 1 + tokens_is(tokens, hash + 1, "line");
  if (number >= end || tokens_at(tokens, number)->kind != TOKEN_NUMBER) return;
  writer->shift = g_ascii_strtoll(tokens_at(tokens, number)->text, NULL, 10) -
                  tokens_at(tokens, end - 1)->line - 1;
  const char *name = tokens_at(tokens, number + 1)->text;
  if (number + 1 >= end || *name != '"' || strlen(name) < 2) return;
  g_autofree char *inner = g_strndup(name + 1, strlen(name) - 2);
  g_autofree char *plain = g_strcompress(inner);
  writer->name = g_intern_string(plain);
}

static void write_directive(Writer *writer, const Tokens *tokens, int hash, int end) {
  const Token *where = tokens_at(tokens, hash);
  if (tokens_in(tokens, hash + 1, "include include_next import") && end > hash + 2) {
    write_include(writer, tokens, hash, end);
    return;
  }
  if (writer->mode == STAGE_ASKING && end > hash + 1) {
    if (tokens_is(tokens, hash + 1, "error")) return;  // it may be for want of an answer
    ask_condition(writer, tokens, hash, end);
  }
  g_autofree char *line = spell_directive(writer, tokens, hash, hash, end);
  const char *pushed = tokens_at(tokens, hash + 4)->text;
  if (tokens_in(tokens, hash + 1, "define undef") && end > hash + 2) {
    add_macro_line(writer, where, tokens_at(tokens, hash + 2)->text, line);
  } else if (tokens_in(tokens, hash + 2, "push_macro pop_macro") && end > hash + 4 &&
             strlen(pushed) > 2) {
    g_autofree char *name = g_strndup(pushed + 1, strlen(pushed) - 2);
    add_macro_line(writer, where, name, line);
  } else if (end > hash + 3 && tokens_at(tokens, hash + 1)->kind == TOKEN_NUMBER) {
    // # 1 "/usr/include/a.h" 1 3. With its flags, what follows would pass for a system header's.
    add_line(writer, where, "#line %s %s", tokens_at(tokens, hash + 1)->text,
             tokens_at(tokens, hash + 2)->text);
  } else {
    add_line(writer, where, "%s", line);
  }
  // A #line in the branch that ends here may have been skipped.
  if (tokens_in(tokens, hash + 1, "elif* else endif")) writer->line = 0;
  follow_line(writer, tokens, hash, end);
}

// A CPU build registers no GPU kernel.
static gboolean is_left_out(const Writer *writer, const Tokens *tokens, int at) {
  const Framework *framework = &writer->staging->options.framework;
  return !framework->gpu && framework->registers_gpu_kernel(tokens, at);
}

static char *write_source(const Staging *staging, const StagedSource *source, StageMode mode,
                          const char *name, Tokens *tokens, const char *top) {
  g_autoptr(GArray) chains = g_array_new(FALSE, FALSE, sizeof(Chain));
  Writer writer = {.staging = staging,
                   .source = source,
                   .mode = mode,
                   .out = g_string_new(top),
                   .name = name,
                   .chains = chains};
  for (int i = 0; i < (int)tokens->len; i++)
    if (is_left_out(&writer, tokens, i) && !tokens_in(tokens, i - 1, "define undef ifdef ifndef"))
      g_array_index(tokens, Token, i).text = "OPKILN_NOTHING";
  for (int at = 0; at < (int)tokens->len;) {
    const Token *token = tokens_at(tokens, at);
    if (token->flags & TOKEN_HASH) {
      int end = tokens_directive_end(tokens, at);
      write_directive(&writer, tokens, at, end);
      at = end;
      continue;
    }
    // A line may be continued in the middle of `>>`, which is two tokens here.
    gboolean continues = !(token->flags & TOKEN_SPACED) && token->kind == TOKEN_PUNCT &&
                         tokens_in(tokens, at - 1, "< > % :");
    if (!continues) move_to(&writer, token);
    if (token->flags & TOKEN_SPACED) g_string_append_c(writer.out, ' ');
    g_string_append(writer.out, token->text);
    for (const char *c = token->text; *c; c++) writer.line += *c == '\n';
    at++;
  }
  end_line(&writer);
  while (chains->len) close_chain(&writer);
  return g_string_free(writer.out, FALSE);
}

static void staged_file_free(void *data) {
  StagedFile *file = data;
  g_free(file->path);
  g_free(file->text);
  g_free(file);
}

// Takes both strings.
static void add_file(GPtrArray *files, char *path, char *text) {
  StagedFile *file = g_new(StagedFile, 1);
  *file = (StagedFile){.path = path, .text = text};
  g_ptr_array_add(files, file);
}

static GPtrArray *render(const Staging *staging, StageMode mode, const TextMap *renamed,
                         const char *path, const char *top) {
  g_autoptr(GHashTable) texts =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  EACH (const StagedSource, source, staging->sources)
    g_hash_table_insert(texts, (char *)source->name, tokens_new());
  for (int i = 0; i < (int)staging->bridged->len; i++) {
    const Token *token = tokens_at(staging->bridged, i);
    Tokens *own = g_hash_table_lookup(texts, token->file);
    g_assert(own);
    g_array_append_vals(own, token, 1);
  }
  GPtrArray *files = g_ptr_array_new_with_free_func(staged_file_free);
  g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree char *first = g_strconcat(
      mode == STAGE_ASKING ? "#define " ASKING_MACRO " __has_include\n" : "", top, NULL);
  EACH (const StagedSource, source, staging->sources) {
    if (source->path && !g_hash_table_add(paths, source->path)) continue;  // asked for twice
    Tokens *tokens = g_hash_table_lookup(texts, source->name);
    const char *name = map_get(renamed, source->name);
    add_file(files, source->number ? source_path(staging, source) : g_strdup(path),
             write_source(staging, source, mode, name ? name : source->name, tokens,
                          source->number ? "" : first));
  }
  return files;
}

GPtrArray *staging_render(const Staging *staging, StageMode mode, const char *path,
                          const char *top) {
  return render(staging, mode, NULL, path, top);
}

GPtrArray *staging_render_located(const Staging *staging, const TextMap *paths, const char *path,
                                  const char *top) {
  return render(staging, STAGE_PLAIN, paths, path, top);
}

GPtrArray *staging_single(const char *path, const char *text) {
  GPtrArray *files = g_ptr_array_new_with_free_func(staged_file_free);
  add_file(files, g_strdup(path), g_strdup(text));
  return files;
}

char *staging_digest(const GPtrArray *files) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  EACH (const StagedFile, file, files) {
    g_checksum_update(checksum, (const guchar *)file->path, (gssize)strlen(file->path) + 1);
    g_checksum_update(checksum, (const guchar *)file->text, (gssize)strlen(file->text) + 1);
  }
  return g_strdup(g_checksum_get_string(checksum));
}
