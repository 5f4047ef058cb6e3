// The shell's grammar, with bash's arrays, [[ ]] and `function`.
#include "base/pattern.h"
#include "ops/targets/shell.h"

#define CLOSERS "then elif else fi do done esac } ) ;;"

typedef struct {
  char kind;  // w word, o operator, > the file for output, < a here-document; 0 at the end
  const char *text;
  int line;
} Token;

typedef struct {
  Reader *reader;
  const char *script;
  Words *tokens;  // Token
  guint at;
} Parser;

// Past the `close` that ends what began before `at`.
static const char *skip_until(Reader *reader, const char *at, char close) {
  if (!reader_enter(reader)) return at + strlen(at);
  while (*at && *at != close) {
    if (close == ')' && *at == '(')
      at = skip_until(reader, at + 1, ')');
    else if (close == ')' && *at == '#' && strchr(BLANKS, at[-1]))
      at += strcspn(at, "\n");
    else if ((close == '"' && *at == '\'') || (close == '`' && *at != '\\'))
      at++;
    else
      at = shell_skip(reader, at);
  }
  reader_leave(reader);
  return at + (*at != 0);
}

const char *shell_skip(Reader *reader, const char *at) {
  if (*at == '\\') return at + 1 + (at[1] != 0);
  if (*at == '\'') {
    const char *end = strchrnul(at + 1, '\'');
    return end + (*end != 0);
  }
  if (*at == '"' || *at == '`') return skip_until(reader, at + 1, *at);
  if (*at == '$' && (at[1] == '(' || at[1] == '{'))
    return skip_until(reader, at + 2, at[1] == '(' ? ')' : '}');
  return at + 1;
}

static const char *skip_word(Reader *reader, const char *start) {
  if (words_have("((* <(* >(*", start)) return skip_until(reader, start + 1 + (*start != '('), ')');
  const char *at = start;
  while (*at && !strchr(BLANKS ";&|<>()", *at)) at = shell_skip(reader, at);
  // NAME=(an array)
  return at > start && *at == '(' && at[-1] == '=' ? skip_until(reader, at + 1, ')') : at;
}

// Puts the lines up to its delimiter into the token, and returns what follows.
static const char *read_document(Reader *reader, const char *start, Token *token) {
  const char *delimiter = text_keep(reader, pattern_replace("['\"\\\\]", token->text, ""));
  const char *at = start;
  for (gboolean last = FALSE; *at && !last; at += *at != 0) {
    at += strspn(at, "\t");
    size_t length = strcspn(at, "\n");
    last = length == strlen(delimiter) && strncmp(at, delimiter, length) == 0;
    at += length;
  }
  token->text = text_part(reader, start, at - start);
  return at;
}

// 2>&1, >> log, <<EOF. Only those that matter get a kind.
static const char *read_redirection(Reader *reader, const char *at, Token *token) {
  const char *sign = at + strspn(at, "0123456789&");
  size_t length = strspn(sign, "<>");
  if (*sign == '<' && length == 2) token->kind = '<';
  if (*sign == '>' && *at != '2') token->kind = '>';
  const char *word = sign + length + strspn(sign + length, "&|-");
  word += strspn(word, " \t");
  const char *end = skip_word(reader, word);
  token->text = text_part(reader, word, end - word);
  return end;
}

static const char *read_token(Reader *reader, const char *at, gboolean in_test, Token *token) {
  const char *end = skip_word(reader, at);
  const char *sign = at + (g_ascii_isdigit(*at) || *at == '&');
  if (!in_test && (*sign == '<' || *sign == '>') && sign[1] != '(')
    return read_redirection(reader, at, token);
  token->kind = end > at || (in_test && *at != '\n') ? 'w' : 'o';
  if (end == at) end += words_have("&&* ||* ;;* |&*", at) ? 2 : 1;
  token->text = text_part(reader, at, end - at);
  return end;
}

static Words *read_tokens(Shell *shell, const char *at) {
  Reader *reader = shell->reader;
  Words *tokens = list_new(reader);
  Words *documents = list_new(reader);
  gboolean in_test = FALSE;  // between [[ and ]], where operators are words
  for (int line = 1; *at && reader_spend(reader, 1);) {
    const char *end = at + strspn(at, " \t");
    if (*at == '#') end = at + strcspn(at, "\n");
    if (*at == '\\' && at[1] == '\n') end = at + 2;
    if (end == at) {
      Token *token = READER_NEW(reader, Token);
      token->line = line;
      end = read_token(reader, at, in_test, token);
      if (token->kind) list_add(reader, tokens, token);
      if (token->kind == '<') list_add(reader, documents, token);
      if (words_have("[[ ]]", token->text)) in_test = *token->text == '[';
      size_t name = text_name_length(token->text);
      if (name && words_have("=* +=*", token->text + name))
        g_hash_table_add(shell->own, (char *)text_part(reader, token->text, name));
    }
    if (*at == '\n') {
      EACH (Token, document, documents) end = read_document(reader, end, document);
      g_ptr_array_set_size(documents, 0);
    }
    for (; at < end; at++) line += *at == '\n';
  }
  return tokens;
}

static const Token *peek(const Parser *parser) {
  static const Token kEnd = {.text = ""};
  const Token *token = parser->reader->exhausted ? NULL : strings_item(parser->tokens, parser->at);
  return token ? token : &kEnd;
}

static gboolean sees(const Parser *parser, const char *words) {
  const Token *token = peek(parser);
  return (token->kind == 'w' || token->kind == 'o') && words_have(words, token->text);
}

static gboolean takes(Parser *parser, const char *words) {
  gboolean seen = sees(parser, words);
  parser->at += seen;
  return seen;
}

static void expect(Parser *parser, const char *words) {
  if (!takes(parser, words)) reader_lose(parser->reader, "the script has syntax that is not read");
}

static void skip_all(Parser *parser, const char *words) {
  while (sees(parser, words)) parser->at++;
}

static ShellNode *node_new(Parser *parser, ShellKind kind, const ShellNode *part) {
  Reader *reader = parser->reader;
  ShellNode *node = READER_NEW(reader, ShellNode);
  node->kind = kind;
  node->words = list_new(reader);
  node->parts = part ? list_of(reader, part) : list_new(reader);
  node->script = parser->script;
  node->line = peek(parser)->line;
  return node;
}

static void add_part(ShellNode *node, ShellNode *part) { g_ptr_array_add(node->parts, part); }

static void take_word(Parser *parser, ShellNode *node) {
  g_ptr_array_add(node->words, (char *)peek(parser)->text);
  parser->at++;
}

static ShellNode *parse_list(Parser *parser);
static ShellNode *parse_command(Parser *parser);

static ShellNode *parse_until(Parser *parser, const char *closer) {
  ShellNode *list = parse_list(parser);
  expect(parser, closer);
  return list;
}

// a; then b; elif c; then d; else e; fi
static ShellNode *parse_if(Parser *parser) {
  ShellNode *first = node_new(parser, SHELL_LIST, NULL);
  ShellNode *last = first;
  do {
    ShellNode *arm = node_new(parser, SHELL_IF, parse_until(parser, "then"));
    add_part(arm, parse_list(parser));
    add_part(last, arm);
    last = arm;
  } while (takes(parser, "elif"));
  if (takes(parser, "else")) add_part(last, parse_list(parser));
  expect(parser, "fi");
  return first;
}

// word in a|b) c;; (*) d;; esac
static ShellNode *parse_case(Parser *parser) {
  ShellNode *first = node_new(parser, SHELL_LIST, NULL);
  take_word(parser, first);
  skip_all(parser, "\n in");
  for (ShellNode *last = first; peek(parser)->kind && !sees(parser, "esac");) {
    ShellNode *match = node_new(parser, SHELL_MATCH, NULL);
    g_ptr_array_add(match->words, first->words->pdata[0]);
    takes(parser, "(");
    do take_word(parser, match);
    while (takes(parser, "|"));
    expect(parser, ")");
    ShellNode *arm = node_new(parser, SHELL_IF, match);
    add_part(arm, parse_list(parser));
    add_part(last, arm);
    last = arm;
    skip_all(parser, ";; \n");
  }
  expect(parser, "esac");
  return first;
}

// name in a b; do c; done
static ShellNode *parse_for(Parser *parser) {
  ShellNode *node = node_new(parser, SHELL_FOR, NULL);
  take_word(parser, node);
  if (takes(parser, "in"))
    while (peek(parser)->kind == 'w') take_word(parser, node);
  else
    g_ptr_array_add(node->words, UNKNOWN);
  skip_all(parser, "; \n");
  expect(parser, "do");
  add_part(node, parse_until(parser, "done"));
  return node;
}

static ShellNode *parse_compound(Parser *parser) {
  if (takes(parser, "if")) return parse_if(parser);
  if (takes(parser, "case")) return parse_case(parser);
  if (takes(parser, "for")) return parse_for(parser);
  if (takes(parser, "{")) return parse_until(parser, "}");
  if (takes(parser, "(")) return node_new(parser, SHELL_SUBSHELL, parse_until(parser, ")"));
  if (takes(parser, "!")) return node_new(parser, SHELL_NOT, parse_command(parser));
  gboolean until = sees(parser, "until");
  if (takes(parser, "while until")) {
    ShellNode *test = parse_until(parser, "do");
    ShellNode *node =
        node_new(parser, SHELL_WHILE, until ? node_new(parser, SHELL_NOT, test) : test);
    add_part(node, parse_until(parser, "done"));
    return node;
  }
  // name() { a; } or function name { a; }
  const Token *next = strings_item(parser->tokens, parser->at + 1);
  gboolean named = peek(parser)->kind == 'w' && next && g_str_equal(next->text, "(");
  if (!takes(parser, "function") && !named) return NULL;
  ShellNode *node = node_new(parser, SHELL_FUNCTION, NULL);
  take_word(parser, node);
  if (takes(parser, "(")) expect(parser, ")");
  skip_all(parser, "\n");
  add_part(node, parse_command(parser));
  return node;
}

static ShellNode *parse_command(Parser *parser) {
  if (!reader_enter(parser->reader)) return node_new(parser, SHELL_LIST, NULL);
  ShellNode *node = parse_compound(parser);
  if (!node) node = node_new(parser, SHELL_COMMAND, NULL);
  for (const Token *token; (token = peek(parser))->kind && token->kind != 'o'; parser->at++) {
    if (token->kind == 'w' && node->kind != SHELL_COMMAND) break;
    if (token->kind == 'w') list_add(parser->reader, node->words, token->text);
    if (token->kind == '>') node->written = token->text;
    if (token->kind == '<') node->input = token->text;
  }
  reader_leave(parser->reader);
  return node;
}

static ShellNode *parse_pipeline(Parser *parser) {
  ShellNode *node = parse_command(parser);
  if (sees(parser, "| |&")) node = node_new(parser, SHELL_PIPE, node);
  while (takes(parser, "| |&")) {
    skip_all(parser, "\n");
    add_part(node, parse_command(parser));
  }
  return node;
}

// `a && b` is `if a; then b; else false; fi`, and `a || b` is `if a; then true; else b; fi`.
static ShellNode *parse_chain(Parser *parser) {
  ShellNode *node = parse_pipeline(parser);
  while (sees(parser, "&& ||")) {
    gboolean both = sees(parser, "&&");
    parser->at++;
    skip_all(parser, "\n");
    ShellNode *constant = node_new(parser, SHELL_COMMAND, NULL);
    g_ptr_array_add(constant->words, both ? "false" : "true");
    ShellNode *right = parse_pipeline(parser);
    node = node_new(parser, SHELL_IF, node);
    add_part(node, both ? right : constant);
    add_part(node, both ? constant : right);
  }
  return node;
}

static ShellNode *parse_list(Parser *parser) {
  ShellNode *list = node_new(parser, SHELL_LIST, NULL);
  for (skip_all(parser, "; & \n"); peek(parser)->kind && !sees(parser, CLOSERS);
       skip_all(parser, "; & \n"))
    add_part(list, parse_chain(parser));
  return list;
}

ShellNode *shell_parse(Shell *shell, const char *script, const char *text) {
  Parser parser = {.reader = shell->reader, .script = script, .tokens = read_tokens(shell, text)};
  ShellNode *list = parse_list(&parser);
  if (peek(&parser)->kind) expect(&parser, "");
  return list;
}
