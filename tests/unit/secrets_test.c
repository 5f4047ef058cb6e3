// What is taken for a credential, and what is not.
#include "base/secrets.h"

#include "base/fault.h"

#define RANDOM "q7Lw2ZxN9bTe4KcV1mYs8HdR"

static void forms_are_hidden(void) {
  const char *const rows[][2] = {
      {"a -----BEGIN PRIVATE KEY-----\nAb+/\nCd==\n-----END PRIVATE KEY-----: b", "a ***: b"},
      {"/w/-----BEGIN RSA PRIVATE KEY----- Ab\\nCd: b", "/w/***: b"},
      {"`MC4CAQAwBQYDK2VwBCIEIAb+/` LS0tLS1CRUdJTiBQUk==", "`***` ***"},
      {"ftp://me:p/a@ss@host/x y@z", "ftp://***@host/x y@z"},
      {"https://token@host/x", "https://***@host/x"},
      {"/w/https:/me:pass@host", "/w/https:/***@host"},
      {"`https://host/x?sig=1&a=2` b", "`https://host/x?***` b"},
      {"https://me:pass@host/x?sig=1", "https://***@host/x?***"},
      {"ghp_" RANDOM ", eyJhbGciOiJub25lIn0.e30.x", "***, ***"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    g_autoptr(GError) error = NULL;
    fault_set(&error, FAULT_USAGE, rows[i][0], "%s", rows[i][0]);
    g_assert_cmpstr(error->message, ==, rows[i][1]);
    g_assert_cmpstr(fault_fix(error), ==, rows[i][1]);
  }
}

static void other_texts_stay(void) {
  const char *const texts[] = {"pip install git+https://host:8443/repo@v1",
                               "undefined symbol: _ZN10tensorflow8OpKernelD2Ev@@tensorflow",
                               "op.cc:3:1: a ? b : c // me@host", "-----BEGIN PUBLIC KEY-----"};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autofree char *shown = secrets_hide(texts[i]);
    g_assert_cmpstr(shown, ==, texts[i]);
  }
}

// A pattern that gave up on a long text would leave all of it as it is.
static void a_long_text_is_searched_to_its_end(void) {
  const char *const fillers[] = {"-", "://a", "://a:", "eyJaaaaaaaa-", "BEGIN "};
  for (size_t i = 0; i < G_N_ELEMENTS(fillers); i++) {
    g_autoptr(GString) text = g_string_new(NULL);
    while (text->len < 1 << 17) g_string_append(text, fillers[i]);
    g_string_append(text, " http://me:pass@host");
    g_autofree char *shown = secrets_hide(text->str);
    g_assert_true(g_str_has_suffix(shown, " http://***@host"));
  }
}

static void a_reply_repeats_no_value(void) {
  g_autoptr(Strings) values = strings_split("eu hunter2 ter2-and", " ");
  g_autofree char *shown = secrets_hide_in_reply("'eu' is not eu-west-1; xhunter2-and " RANDOM
                                                 "%2B, IllegalLocationConstraintException",
                                                 values);
  g_assert_cmpstr(shown, ==,
                  "'***' is not eu-west-1; x*** ***, IllegalLocationConstraintException");
}

static void an_address_shows_only_its_plain_parts(void) {
  const char *const rows[][2] = {{"s3://" RANDOM "/a", "s3://***"},
                                 {"https://host.org/" RANDOM "/x", "https://host.***"},
                                 {"https://host/x;token=abc/y", "https://host/x;token=***/y"},
                                 {"s3://lab-cache/tf2.19/gpu", "s3://lab-cache/tf2.19/gpu"}};
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    g_autofree char *shown = secrets_hide_in_address(rows[i][0]);
    g_assert_cmpstr(shown, ==, rows[i][1]);
  }
}

static void names_are_told_from_credentials(void) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma)
  const char *const secret[] = {
      RANDOM,           "/" RANDOM "/a+b", "0123456789abcdef0123456789abcdef",
      "me:pass@host/x", "host/x?sig=1",    ("/tmp/ghp_" RANDOM),
      "me:pass",        "Bearer abc"};
  const char *const names[] = {
      "shelf",        "build/opkiln-cache/tf2.19", "./" RANDOM,     "~/" RANDOM,
      "/tmp/" RANDOM, "/scratch/me@lab/cache",     "ap-southeast-2"};
  // NOLINTEND(bugprone-suspicious-missing-comma)
  for (size_t i = 0; i < G_N_ELEMENTS(secret); i++) g_assert_true(secrets_resemble(secret[i]));
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) g_assert_false(secrets_resemble(names[i]));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/forms_are_hidden", forms_are_hidden);
  g_test_add_func("/other_texts_stay", other_texts_stay);
  g_test_add_func("/a_long_text_is_searched_to_its_end", a_long_text_is_searched_to_its_end);
  g_test_add_func("/a_reply_repeats_no_value", a_reply_repeats_no_value);
  g_test_add_func("/names_are_told_from_credentials", names_are_told_from_credentials);
  g_test_add_func("/an_address_shows_only_its_plain_parts", an_address_shows_only_its_plain_parts);
  return g_test_run();
}
