#include "base/secrets.h"

#include "base/pattern.h"

#define HIDDEN "***"
// A shorter value is hidden only as a whole word, since it may be part of any other.
#define DISTINCT_LENGTH 6

// What precedes a \K stays.
static const char kForms[] =
    // PEM, whose line breaks may have become spaces or \n.
    "-{0,5}BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY-*+[\\w\\s+/=\\\\]*+(?:-++END [A-Z0-9 ]*+-*+)?"
    // The body of an Ed25519 key, and PEM in base64.
    "|(?:MC4CAQAwBQYDK2Vw|LS0tLS1CRUdJTi)[\\w+/=]*+"
    // user:password@, where the password may hold / or @. A URL taken for a path has one slash.
    "|[A-Za-z0-9]://?+\\K(?:[^\\s/:]*+:(?!\\d++/)\\S{0,200}|[^\\s/]+)(?=@)"
    "|[A-Za-z0-9]://?+(?:[^\\s?@:]++|:(?!/))*+\\?\\K[^\\s`'\"]++"
    // AWS key ids; GitHub, GitLab and Hugging Face tokens; JSON web tokens.
    "|(?<![\\w-])(?:A[KS]IA[A-Z0-9]{16}\\b|(?:gh[pousr]_|github_pat_|glpat-)[\\w-]{20,}+|hf_[A-Za-"
    "z0-9]{30,"
    "}+"
    "|eyJ[\\w-]{8,}+\\.[\\w.-]++)";

// Base64 or hex: 20 or more characters that mix both cases and digits, or letters and digits alone.
static const char kRandom[] =
    "(?<![\\w+/=%-])(?=[\\w+/=%-]*\\d)(?=[\\w+/=%-]*[a-z])(?=[\\w+/=%-]*[A-Z])[\\w+/=%-]{20,}+"
    "|(?<![A-Za-z0-9])(?=[A-Za-z]*+\\d)[A-Za-z0-9]{20,}+";

// The second pass is for the query of a URL that also has a password.
char *secrets_hide(const char *text) {
  g_autofree char *once = pattern_replace(kForms, text, HIDDEN);
  return pattern_replace("\\*\\*\\*@[^\\s?]*+\\?\\K[^\\s`'\"]++", once, HIDDEN);
}

static gboolean is_word_part(char c) { return g_ascii_isalnum(c) || c == '-' || c == '_'; }

// Values may overlap, so all are found before any is replaced.
static char *hide_values(const char *text, const Strings *values) {
  g_autofree guint8 *hidden = g_malloc0(strlen(text) + 1);
  EACH (const char, value, values) {
    size_t length = strlen(value);
    for (const char *at = strstr(text, value); at && length; at = strstr(at + 1, value)) {
      gboolean inside_word = (at > text && is_word_part(at[-1])) || is_word_part(at[length]);
      if (length >= DISTINCT_LENGTH || !inside_word) memset(hidden + (at - text), 1, length);
    }
  }
  GString *shown = g_string_new(NULL);
  for (size_t i = 0; text[i]; i++) {
    if (!hidden[i])
      g_string_append_c(shown, text[i]);
    else if (!hidden[i + 1])
      g_string_append(shown, HIDDEN);
  }
  return g_string_free(shown, FALSE);
}

char *secrets_hide_in_reply(const char *text, const Strings *values) {
  g_autofree char *without_values = hide_values(text, values);
  g_autofree char *without_forms = secrets_hide(without_values);
  return pattern_replace(kRandom, without_forms, HIDDEN);
}

char *secrets_hide_in_address(const char *address) {
  g_autofree char *without_forms = secrets_hide(address);
  g_autofree char *without_values = pattern_replace("[;,&]\\w+=\\K[^/;,&]+", without_forms, HIDDEN);
  const char *rest = strstr(without_values, "://");
  rest = rest ? rest + strlen("://") : without_values;
  g_autofree char *shown = pattern_replace(kRandom, rest, HIDDEN);
  return g_strdup_printf("%.*s%s", (int)(rest - without_values), without_values, shown);
}

gboolean secrets_resemble(const char *value) {
  if (pattern_found(kForms, value)) return TRUE;
  // Folders often have random names, so a path that starts at one that exists is taken for a path.
  size_t first = strcspn(value + (*value == '/'), "/") + (*value == '/');
  g_autofree char *top = g_strndup(value, first);
  if (words_have(". .. ~", top) || (*top == '/' && g_file_test(top, G_FILE_TEST_IS_DIR)))
    return FALSE;
  return pattern_found(kRandom, value) ||
         pattern_found("[:\\n]|\\?.*=|^(?i:bearer|basic|token) ", value);
}
