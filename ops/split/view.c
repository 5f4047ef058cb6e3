#include "ops/split/view.h"

#include "ops/split/lexer.h"
#include "ops/split/movable.h"

// A longer gap gets a #line.
#define MAX_BLANK_LINES 8

// Pragmas that hold until they are undone, and so outlive the code around them.
#define LASTING_PRAGMAS "pack STDC nv_diag* diag_* ms_struct weak redefine_extname"
#define LASTING_COMPILER_PRAGMAS \
  "diagnostic visibility optimize target push_options pop_options reset_options"
#define HOST_PRAGMAS "GCC clang omp message weak redefine_extname"
#define DEVICE_PRAGMAS "unroll nounroll nv_* diag_*"
// These only silence nvcc's check of who calls whom, and must stand directly before a function.
#define NEEDLESS_PRAGMAS "nv_exec_check_disable hd_warning_disable"

typedef struct {
  int at;
  char text[];
} Ending;

View *view_new(const Syntax *syntax) {
  View *view = g_new(View, 1);
  *view = (View){.syntax = syntax,
                 .dropped = g_new0(guint8, syntax->tokens->len + 1),
                 .before = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                 .after = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                 .endings = g_ptr_array_new_with_free_func(g_free)};
  return view;
}

void view_free(View *view) {
  g_free(view->dropped);
  g_hash_table_unref(view->before);
  g_hash_table_unref(view->after);
  g_ptr_array_unref(view->endings);
  g_free(view);
}

void view_drop(View *view, int from, int to) {
  g_assert(from >= 0 && to <= (int)view->syntax->tokens->len);
  for (int i = from; i < to; i++) {
    view->dropped[i] = TRUE;
    g_hash_table_remove(view->before, GINT_TO_POINTER(i));
    g_hash_table_remove(view->after, GINT_TO_POINTER(i));
  }
}

static void G_GNUC_PRINTF(3, 0)
    add_text(GHashTable *texts, int at, const char *format, va_list arguments) {
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  const char *earlier = g_hash_table_lookup(texts, GINT_TO_POINTER(at));
  g_hash_table_insert(texts, GINT_TO_POINTER(at),
                      g_strconcat(earlier ? earlier : "", " ", text, " ", NULL));
}

void view_replace(View *view, int from, int to, const char *format, ...) {
  view_drop(view, from, to);
  va_list arguments;
  va_start(arguments, format);
  add_text(view->before, from, format, arguments);
  va_end(arguments);
}

void view_prepend(View *view, int at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_text(view->before, at, format, arguments);
  va_end(arguments);
}

void view_append(View *view, int at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_text(view->after, at, format, arguments);
  va_end(arguments);
}

void view_end_with(View *view, int at, const char *text) {
  size_t size = strlen(text) + 1;
  Ending *ending = g_malloc(sizeof(Ending) + size);
  ending->at = at;
  memcpy(ending->text, text, size);
  g_ptr_array_add(view->endings, ending);
}

gboolean view_has(const View *view, const char *words, int except) {
  const Tokens *tokens = view->syntax->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    if (i != except && !view->dropped[i] && !(tokens_at(tokens, i)->flags & TOKEN_FOREIGN) &&
        tokens_in(tokens, i, words))
      return TRUE;
  }
  return FALSE;
}

// A type or a variable becomes a class template that no argument fits. Its name is then no type, no
// value and no scope, so even decltype of it is an error.
static void withhold_name(View *view, const Decl *decl, const char *name) {
  gboolean linkage = decl->c_linkage && !decl_is_member(decl);
  view_prepend(view, decl->from, "%stemplate <template <::opkiln::Withheld<0> &> class> struct %s;",
               linkage ? "extern \"C++\" " : "", name);
}

// A function takes a parameter that no argument fits. It gets a second overload where it can have
// one, so that no type is deduced from its address.
static void withhold_function(View *view, const Decl *decl, const char *name) {
  if (decl->specifiers & SPEC_VIRTUAL) {
    view_prepend(view, decl->from, "virtual void %s(::opkiln::Withheld<%d> &) {}", name,
                 decl->number);
  } else {
    view_prepend(view, decl->from, "%s %s(::opkiln::Withheld<%d> &);", decl->special ? "" : "void",
                 name, decl->number);
  }
  if (!decl->special && !decl->c_linkage)
    view_prepend(view, decl->from, "void %s(::opkiln::Withheld<%d> *);", name, decl->number);
}

void view_withhold(View *view, const Decl *decl) {
  const Syntax *syntax = view->syntax;
  view_drop(view, decl->from, decl->to);
  if (decl->specialisation || decl_name(decl)->qualifier != TOKEN_NONE ||
      decl_name(decl)->has_arguments || (decl->specifiers & SPEC_FRIEND) ||
      decl_is_operator(syntax, decl)) {
    if (decl->kind != DECL_USING || decl_is_operator(syntax, decl)) return;
  }
  g_autoptr(GArray) names = decl_names(decl);
  for (guint i = 0; i < names->len; i++) {
    const char *name = syntax_text(syntax, g_array_index(names, int, i));
    if (decl->kind == DECL_FUNCTION || (decl->kind == DECL_USING && !decl_is_member(decl)))
      withhold_function(view, decl, name);
    else
      withhold_name(view, decl, name);
  }
}

typedef struct {
  const View *view;
  Side side;
  const Libraries *libraries;
  GString *out;
  GArray *lines;     // see view_render; may be NULL
  GArray *table;     // of a movable view, whose last entry is for the line being written; else NULL
  const char *file;  // of the line being written; NULL where it is not one of the user's
  guint32 line;
  guint written;         // how many directives were dealt with
  guint last_include;    // the number of directives up to the last include that this side has
  GHashTable *defined;   // the user's macros that may be defined here
  GHashTable *lines_of;  // macro -> the #define that holds for it, where that is known
  Strings *suspended;    // the macros that are undefined only for the sake of the user's code
  GHashTable *history;   // macro -> its #define or #undef line, after those that push_macro saved
} Writer;

static gboolean is_mid_line(const Writer *writer) {
  return writer->out->len && writer->out->str[writer->out->len - 1] != '\n';
}

static void count_line(Writer *writer) {
  writer->line++;
  if (writer->table) g_array_append_val(writer->table, writer->line);
}

static void end_line(Writer *writer) {
  if (!is_mid_line(writer)) return;
  g_string_append_c(writer->out, '\n');
  count_line(writer);
}

// Counts the lines of `text`, which belongs to the token at `index`.
static void write_text(Writer *writer, const char *text, int index) {
  if (writer->lines && !is_mid_line(writer)) g_array_append_val(writer->lines, index);
  g_string_append(writer->out, text);
  for (const char *c = text; (c = strchr(c, '\n')); c++) {  // a raw string
    count_line(writer);
    if (writer->lines) g_array_append_val(writer->lines, index);
  }
}

static void move_to(Writer *writer, const char *file, guint32 line) {
  if (writer->file == file && writer->line == line) return;
  end_line(writer);
  if (writer->table) {
    guint entry = writer->table->len - 1;
    g_array_index(writer->table, int, entry) = (int)line;
    if (writer->file != file) lexer_write_line(writer->out, file, MOVABLE_FIRST_LINE + entry);
  } else if (!writer->lines) {
    const char *path = map_get(writer->view->syntax->program->paths, file);
    if (writer->file != file || line < writer->line || line - writer->line > MAX_BLANK_LINES)
      lexer_write_line(writer->out, path ? path : file, line);
    else
      for (; writer->line < line; writer->line++) g_string_append_c(writer->out, '\n');
  }
  writer->file = file;
  writer->line = line;
}

static void write_line(Writer *writer, const char *text) {
  end_line(writer);
  write_text(writer, text, TOKEN_NONE);
  end_line(writer);
}

static const char *header_for(const Writer *writer, const Directive *include) {
  const Libraries *libraries = writer->libraries;
  return writer->side == SIDE_HOST ? libraries->header_for_host(include->name)
                                   : libraries->header_for_device(include->name);
}

static void write_header_ahead(Writer *writer, const Directive *include) {
  const char *header = writer->libraries->header_ahead(include->name);
  g_autofree char *line = header ? g_strdup_printf("#include <%s>", header) : NULL;
  if (line) write_line(writer, line);
}

static gboolean pragma_stays(const Writer *writer, const Directive *pragma) {
  const char *others = writer->side == SIDE_HOST ? DEVICE_PRAGMAS : HOST_PRAGMAS;
  if (words_have(others, pragma->name) || words_have(NEEDLESS_PRAGMAS, pragma->name)) return FALSE;
  g_autoptr(Strings) words = strings_split(pragma->text, " (");
  return !writer->view->dropped[pragma->before] || words_have(LASTING_PRAGMAS, pragma->name) ||
         words_have(LASTING_COMPILER_PRAGMAS, strings_item(words, 2));
}

// NVRTC passes over push_macro and pop_macro, so a pop becomes the line that it restores.
static void write_macro(Writer *writer, const Directive *macro) {
  if (writer->side == SIDE_HOST) {
    write_line(writer, macro->text);
    return;
  }
  GPtrArray *lines = g_hash_table_lookup(writer->history, macro->name);
  if (!lines) {
    lines = g_ptr_array_new();
    g_ptr_array_add(lines, NULL);
    g_hash_table_insert(writer->history, (char *)macro->name, lines);
  }
  gboolean pragma = g_str_has_prefix(macro->text + 1 + strspn(macro->text + 1, " "), "pragma");
  if (pragma && strstr(macro->text, "push_macro")) {
    g_ptr_array_add(lines, lines->pdata[lines->len - 1]);
    return;
  }
  if (!pragma) lines->pdata[lines->len - 1] = (char *)macro->text;
  if (pragma && lines->len > 1) g_ptr_array_set_size(lines, (int)lines->len - 1);
  g_autofree char *line = g_strconcat("#undef ", macro->name, NULL);
  write_line(writer, line);
  if (lines->pdata[lines->len - 1]) write_line(writer, lines->pdata[lines->len - 1]);
}

static void undefine(Writer *writer, const char *name) {
  if (!g_hash_table_remove(writer->defined, name)) return;
  g_autofree char *line = g_strconcat("#undef ", name, NULL);
  write_line(writer, line);
}

// `#define size (size + 1)` has been applied once, and must not be again.
static void suspend(Writer *writer, const char *name) {
  if (!g_hash_table_contains(writer->defined, name)) return;
  strings_add(writer->suspended, name);
  undefine(writer, name);
}

// An edit may hold a copy of the user's code, such as a launch's configuration.
static void suspend_within(Writer *writer, const char *text) {
  if (!text || !g_hash_table_size(writer->defined)) return;
  g_autofree char *spaced =
      g_strcanon(g_strdup(text), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$", ' ');
  g_autoptr(Strings) words = strings_split(spaced, " ");
  EACH (const char, word, words) suspend(writer, word);
}

// The next header sees them again.
static void resume_macros(Writer *writer) {
  EACH (const char, name, writer->suspended) {
    void *key = NULL;
    void *line = NULL;
    if (g_hash_table_lookup_extended(writer->lines_of, name, &key, &line) &&
        g_hash_table_add(writer->defined, key))
      write_line(writer, line);
  }
  g_ptr_array_set_size(writer->suspended, 0);
}

// After the last header they could only change the text that the edits add.
static void undefine_macros(Writer *writer) {
  const GArray *directives = writer->view->syntax->program->directives;
  for (guint i = 0; i < writer->written; i++) {
    const Directive *directive = &g_array_index(directives, Directive, i);
    if (directive->kind == DIRECTIVE_MACRO && !g_str_has_prefix(directive->name, "__"))
      undefine(writer, directive->name);
  }
}

// The user's macros are expanded already. They are defined again only for later headers to see.
static void write_directives(Writer *writer, int before) {
  const GArray *directives = writer->view->syntax->program->directives;
  for (; writer->written < directives->len; writer->written++) {
    const Directive *directive = &g_array_index(directives, Directive, writer->written);
    if (directive->before > before) return;
    if (directive->kind == DIRECTIVE_INCLUDE && header_for(writer, directive)) {
      g_autofree char *line = g_strdup_printf("#include <%s>", header_for(writer, directive));
      resume_macros(writer);
      if (writer->side == SIDE_HOST) write_header_ahead(writer, directive);
      end_line(writer);
      move_to(writer, directive->file, directive->line);
      write_line(writer, line);
      if (writer->written + 1 == writer->last_include) undefine_macros(writer);
    } else if (directive->kind == DIRECTIVE_MACRO) {
      if (writer->side == SIDE_DEVICE &&
          words_have(writer->libraries->renamed_functions, directive->name))
        continue;
      // The user may have taken the name from a system header, which defines it here too.
      g_hash_table_add(writer->defined, (char *)directive->name);
      if (g_str_has_prefix(directive->text, "#define"))
        g_hash_table_insert(writer->lines_of, (char *)directive->name, (char *)directive->text);
      else
        g_hash_table_remove(writer->lines_of, directive->name);
      if (writer->written < writer->last_include) write_macro(writer, directive);
    } else if (directive->kind == DIRECTIVE_PRAGMA && pragma_stays(writer, directive)) {
      end_line(writer);
      write_text(writer, directive->text, directive->before);
      end_line(writer);
    }
  }
}

static void write_token(Writer *writer, int index, gboolean starts_line) {
  const View *view = writer->view;
  const Token *token = tokens_at(view->syntax->tokens, index);
  const char *before = g_hash_table_lookup(view->before, GINT_TO_POINTER(index));
  const char *after = g_hash_table_lookup(view->after, GINT_TO_POINTER(index));
  if (view->dropped[index] && !before && !after) return;
  if (token->kind == TOKEN_NAME) suspend(writer, token->text);
  if (writer->written < writer->last_include) suspend_within(writer, before);
  if (starts_line) end_line(writer);
  move_to(writer, token->file, token->line);
  if (before) write_text(writer, before, index);
  if (!view->dropped[index]) {
    if (token->flags & TOKEN_SPACED) write_text(writer, " ", index);
    write_text(writer, token->text, index);
  }
  if (after) write_text(writer, after, index);
}

static void render(Writer writer) {
  const Syntax *syntax = writer.view->syntax;
  g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) history =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) lines_of = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(Strings) suspended = strings_new();
  writer.defined = defined;
  writer.lines_of = lines_of;
  writer.suspended = suspended;
  writer.history = history;
  for (guint i = 0; i < syntax->program->directives->len; i++) {
    const Directive *directive = &g_array_index(syntax->program->directives, Directive, i);
    if (directive->kind == DIRECTIVE_INCLUDE && header_for(&writer, directive))
      writer.last_include = i + 1;
  }
  // On the device each part of a declaration starts a line, so that an error shows which it is in.
  g_autofree guint8 *starts = g_new0(guint8, syntax->tokens->len + 1);
  EACH (const Decl, decl, writer.side == SIDE_DEVICE ? syntax->all : NULL) {
    const int parts[] = {decl->from, decl->bases, decl->tail, decl->close, decl->to};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
      if (parts[i] != TOKEN_NONE) starts[parts[i]] = TRUE;
  }
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    write_directives(&writer, i);
    write_token(&writer, i, starts[i]);
  }
  write_directives(&writer, G_MAXINT);
  end_line(&writer);
  EACH (const Ending, ending, writer.view->endings) {
    const Token *token = tokens_at(syntax->tokens, ending->at);
    move_to(&writer, token->file, token->line);
    write_text(&writer, ending->text, ending->at);
    end_line(&writer);
  }
}

void view_render(const View *view, Side side, const Libraries *libraries, GString *out,
                 GArray *lines) {
  render((Writer){.view = view, .side = side, .libraries = libraries, .out = out, .lines = lines});
}

void view_render_movable(const View *view, const Libraries *libraries, GString *out,
                         GArray *table) {
  Writer writer = {
      .view = view, .side = SIDE_HOST, .libraries = libraries, .out = out, .table = table};
  count_line(&writer);
  render(writer);
}
