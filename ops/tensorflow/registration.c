#include "ops/tensorflow/registration.h"

#include "base/files.h"
#include "ops/split/lexer.h"

// Each TF_CALL_x(M) of register_types.h calls M for one type, or for several.
#define TYPE_LISTS                                                                               \
  "float double half bfloat16 bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 complex64 " \
  "complex128 string tstring qint8 quint8 qint32 variant resource ALL_TYPES POD_TYPES "          \
  "POD_STRING_TYPES NUMBER_TYPES REAL_NUMBER_TYPES REAL_NUMBER_TYPES_NO_INT32 "                  \
  "REAL_NUMBER_TYPES_NO_BFLOAT16 FLOAT_TYPES INTEGRAL_TYPES INTEGRAL_TYPES_NO_INT32 "            \
  "COMPLEX_TYPES QUANTIZED_TYPES GPU_NUMBER_TYPES GPU_NUMBER_TYPES_NO_HALF GPU_ALL_TYPES"

enum { MAKES_OP = 1, MAKES_KERNEL = 2 };

typedef struct {
  const Tokens *tokens;  // the source, with its headers
  Registrations *found;  // the result so far
  GHashTable *macros;    // the user's macro -> what it MAKES_ under a name that it is given
  gboolean hidden;       // some kernel's name is not spelled where it is registered
} Reader;

// The argument at `at`, where it is made of string literals alone: "Warp", ("My" "Warp").
static char *literal_at(const Tokens *tokens, int at) {
  g_autoptr(GString) text = g_string_new(NULL);
  while (tokens_is(tokens, at, "(")) at++;
  for (; tokens_at(tokens, at)->text[0] == '"' && tokens_at(tokens, at)->text[1]; at++) {
    const char *literal = tokens_at(tokens, at)->text;
    g_string_append_len(text, literal + 1, (gssize)strlen(literal) - 2);
  }
  return text->len && tokens_in(tokens, at, ") , ; }") ? g_strdup(text->str) : NULL;
}

// Likewise where it names a constant, which `kName[] = "Warp"` gives one value.
static char *constant_at(const Tokens *tokens, int at) {
  while (tokens_is(tokens, at + 1, "::")) at += 2;
  if (!tokens_is_name(tokens, at) || !tokens_in(tokens, at + 1, ") ,"))
    return literal_at(tokens, at);
  g_autoptr(Strings) values = strings_new();
  for (int i = 0; i < (int)tokens->len; i++) {
    if (!tokens_is(tokens, i, tokens_at(tokens, at)->text)) continue;
    int equals = tokens_is(tokens, i + 1, "[") ? i + 3 : i + 1;
    if (!tokens_is(tokens, equals, "=")) continue;
    g_autofree char *value = literal_at(tokens, equals + 1);
    strings_add_once(values, value ? value : "");
  }
  return values->len == 1 && *(char *)values->pdata[0] ? g_strdup(values->pdata[0]) : NULL;
}

// The text of a string or name that is a whole argument, or NULL.
static char *argument_at(const Tokens *tokens, int at, gboolean names_too) {
  const char *text = tokens_at(tokens, at)->text;
  if (!tokens_in(tokens, at - 1, "( ,") || !tokens_in(tokens, at + 1, ") ,")) return NULL;
  if (text[0] == '"' && strlen(text) > 2) return g_strndup(text + 1, strlen(text) - 2);
  return names_too && tokens_is_name(tokens, at) ? g_strdup(text) : NULL;
}

static void add_name(Strings *names, const char *name) {
  if (name) strings_add_once(names, name);
}

static int makes(const Reader *reader, int at) {
  if (!tokens_is_name(reader->tokens, at)) return 0;
  if (tokens_in(reader->tokens, at, OP_MACROS)) return MAKES_OP;
  if (tokens_in(reader->tokens, at, KERNEL_MACROS)) return MAKES_KERNEL;
  return GPOINTER_TO_INT(g_hash_table_lookup(reader->macros, tokens_at(reader->tokens, at)->text));
}

// The name that the registration at `at` spells out, or NULL.
static char *spelled_name(const Reader *reader, int at, gboolean in_macro) {
  const Tokens *tokens = reader->tokens;
  // REGISTER_OP("Warp")
  if (tokens_in(tokens, at, OP_MACROS)) return constant_at(tokens, at + 2);
  // MY_OP("Warp"),   MY_OP(Warp)
  if (!tokens_in(tokens, at, KERNEL_MACROS))
    return makes(reader, at) & MAKES_OP ? argument_at(tokens, at + 2, !in_macro) : NULL;
  // REGISTER_KERNEL_BUILDER(Name("Warp"), ...),   TF_NewKernelBuilder("Warp", ...)
  int name = tokens_find(tokens, at + 2, at + 8, "Name");
  return constant_at(tokens, name == TOKEN_NONE ? at + 2 : name + 2);
}

// A header's macro registers nothing until a source uses it.
static void read_registration(Reader *reader, int at, const char *macro) {
  int kind = makes(reader, at);
  if (!kind) return;
  Registrations *found = reader->found;
  g_autofree char *name = spelled_name(reader, at, macro != NULL);
  if (macro && !words_end(SOURCE_SUFFIXES, tokens_at(reader->tokens, at)->file)) {
    if (kind & MAKES_KERNEL) add_name(found->guesses, name);
    g_clear_pointer(&name, g_free);
  } else {
    found->has_ops |= (kind & MAKES_OP) != 0;
    found->has_kernels |= (kind & MAKES_KERNEL) != 0;
    reader->hidden |= kind == MAKES_KERNEL && !name;
  }
  if (kind & MAKES_OP) add_name(found->ops, name);
  if (kind & MAKES_KERNEL) add_name(found->kernels, name);
  if (!macro || name) return;
  kind |= GPOINTER_TO_INT(g_hash_table_lookup(reader->macros, macro));
  g_hash_table_insert(reader->macros, (char *)macro, GINT_TO_POINTER(kind));
}

// Any string of the source's may be the hidden name, and so may a word that a macro is given.
static void guess_names(const Reader *reader) {
  const Tokens *tokens = reader->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    const Token *token = tokens_at(tokens, i);
    if (token->text[0] == '"' && strlen(token->text) > 2 && !strchr(token->text, ' ')) {
      g_autofree char *text = g_strndup(token->text + 1, strlen(token->text) - 2);
      if (words_end(SOURCE_SUFFIXES, token->file)) add_name(reader->found->guesses, text);
    }
    if (!tokens_is(tokens, i + 1, "(") || !(makes(reader, i) & MAKES_KERNEL)) continue;
    for (int at = i + 2; at < i + 16 && !tokens_is(tokens, at, ")"); at++) {
      g_autofree char *word = argument_at(tokens, at, TRUE);
      add_name(reader->found->guesses, word);
    }
  }
}

Registrations registration_read(const Tokens *tokens) {
  Registrations found = {.ops = strings_new(), .kernels = strings_new(), .guesses = strings_new()};
  g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
  Reader reader = {.tokens = tokens, .found = &found, .macros = macros};
  for (int at = 0; at < (int)tokens->len;) {
    if (!(tokens_at(tokens, at)->flags & TOKEN_HASH)) {
      read_registration(&reader, at, NULL);
      at++;
      continue;
    }
    int end = tokens_directive_end(tokens, at);
    for (int i = at + 3; i < end && tokens_is(tokens, at + 1, "define"); i++)
      read_registration(&reader, i, tokens_at(tokens, at + 2)->text);
    at = end;
  }
  if (reader.hidden)
    guess_names(&reader);
  else
    g_ptr_array_set_size(found.guesses, 0);
  return found;
}

void registration_add_type_lists(Strings *defines) {
  g_autoptr(Strings) types = strings_split(TYPE_LISTS, " ");
  EACH (const char, type, types) strings_printf(defines, "TF_CALL_%s(m)=m(%s)", type, type);
}

SCHEMA_DEFINE(Registered, FIELD_STRINGS(Registered, ops), FIELD_STRINGS(Registered, kernels),
              FIELD_FLAG(Registered, unnamed_ops), FIELD_FLAG(Registered, unnamed_kernels),
              FIELD_STRINGS(Registered, lasting));

// What TensorFlow's macros leave in preprocessed text, up to the bracket before the op's name.
static const struct {
  const char *words;  // the tokens
  gboolean op;        // whether it registers an op; otherwise a kernel
} kExpansions[] = {
    {"register_op :: OpDefBuilderWrapper (", TRUE},
    {"register_op :: OpDefBuilderWrapper < true > (", TRUE},
    {"TF_NewOpDefinitionBuilder (", TRUE},
    {"register_kernel :: Name (", FALSE},
    {"register_kernel :: system :: Name (", FALSE},
    {"XlaOpRegistrationBuilder :: Name (", FALSE},
    {"TF_NewKernelBuilder (", FALSE},
};

static void read_expansions(const Tokens *tokens, const Strings *words, Strings *names,
                            gboolean *unnamed) {
  for (int at = 0; at < (int)tokens->len; at++) {
    guint matched = 0;
    while (matched < words->len && tokens_is(tokens, at + (int)matched, words->pdata[matched]))
      matched++;
    // TF_NewKernelBuilder(const char *op_name, ...) is the function's own declaration.
    if (matched < words->len || tokens_is(tokens, at + (int)matched, "const")) continue;
    g_autofree char *name = constant_at(tokens, at + (int)matched);
    add_name(names, name);
    *unnamed |= !name;
  }
}

void registration_read_preprocessed(const char *text, Registered *registered) {
  g_autoptr(GStringChunk) pool = g_string_chunk_new(1 << 16);
  g_autoptr(Tokens) code = lexer_read(text, strlen(text), "", pool, NULL);
  if (!code) {
    registered->unnamed_ops = TRUE;
    registered->unnamed_kernels = TRUE;
    return;
  }
  guint kept = 0;
  for (int i = 0; i < (int)code->len; i++) {
    if (tokens_at(code, i)->flags & TOKEN_DIRECTIVE) continue;
    g_array_index(code, Token, kept) = *tokens_at(code, i);
    kept++;
  }
  g_array_set_size(code, kept);
  for (size_t row = 0; row < G_N_ELEMENTS(kExpansions); row++) {
    g_autoptr(Strings) words = strings_split(kExpansions[row].words, " ");
    if (kExpansions[row].op)
      read_expansions(code, words, registered->ops, &registered->unnamed_ops);
    else
      read_expansions(code, words, registered->kernels, &registered->unnamed_kernels);
  }
}

gboolean registration_is_of_gpu_kernel(const Tokens *tokens, int at) {
  if (!tokens_is(tokens, at, "REGISTER_KERNEL_BUILDER")) return FALSE;
  return tokens_find(tokens, at, tokens_partner(tokens, at + 1), "DEVICE_GPU \"GPU\"") !=
         TOKEN_NONE;
}

gboolean registration_is_likely(const char *text) {
  return strstr(text, "REGISTER_OP") || strstr(text, "REGISTER_KERNEL_BUILDER");
}

gboolean registration_is_possible(const char *text) { return strstr(text, "REGISTER_") != NULL; }
