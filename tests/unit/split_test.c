// The splitter's lexer, parser, enrolments and line tables. views_test.c has the views' text.
#include "base/bounds.h"
#include "ops/split/device_view.h"
#include "ops/split/host_view.h"
#include "ops/split/lexer.h"
#include "ops/tensorflow/stand_ins.h"
#include "tests/unit/split_text.h"

// A letter for each DeclKind, then the names that each declaration declares.
static char *outline(const char *source) {
  g_autoptr(Program) program = program_read(source, NULL, NULL);
  g_autoptr(Syntax) syntax = syntax_parse(program, NULL);
  g_autoptr(Strings) items = strings_new();
  EACH (const Decl, decl, syntax->all) {
    g_autoptr(GArray) names = decl_names(decl);
    g_autoptr(Strings) spelled = strings_new();
    for (guint i = 0; i < names->len; i++)
      strings_add(spelled, syntax_text(syntax, g_array_index(names, int, i)));
    g_autofree char *list = strings_join(spelled, ",");
    strings_printf(items, "%c:%s", "NLUMuACEFVGISRXZ"[decl->kind], list);
  }
  if (syntax->unread_from != TOKEN_NONE) strings_add(items, "unread");
  return strings_join(items, " ");
}

static const struct {
  const char *source, *outline;
} kOutlines[] = {
    {"template <int B = 1 << 8> void k(int) {} int after;", "F:k V:after"},
    {"template <int N, enable_if_t<N < 4, int> = 0> void k();", "F:k"},
    {"template <class T> struct W<T, enable_if_t<sizeof(T) <= 4>> {};", "C:W"},
    {"template <class T, bool = Size<T>::value < 4> struct S { T a, b[2]; };", "C:S V:a,b"},
    {"const int a = limit < 4, b = f<1, 2>(3), c = 5 > 2;", "V:a,b,c"},
    {"float (*table[2])(float), *(make)(int);", "V:table,make"},
    {"int n; float gain(n), f(float); float g(T);", "V:n V:gain,f F:g"},
    {"struct S { S(int) try : a{1} {} catch (...) {} ~S(); operator bool(); int a : 3, : 0; };",
     "C:S F:S F:S F:operator V:a"},
    {"template <class T> bool operator<(T, T); template <class T> O &operator<<<T>(O &, T);",
     "F:operator F:operator"},
    {"typedef struct { int a; } A, *P; enum class E : char { x = 1 << 2, y };",
     "C:A,P V:a E:E,x,y"},
    {"Sum(int) -> Sum<float>; using B::operator(); using T = int;", "G:Sum u:operator A:T"},
    {"namespace a::b { inline namespace v { extern \"C\" { auto f() -> A<B<int>> {} } } }",
     "N:b N:v L: F:f"},
    {"int S::*member; struct tm now; extern template struct S<int>;", "V:member V:now I:"},
    {"int before; template <int N = library::limit < 4> struct S {}; int after;",
     "V:before unread"},
    {"__attribute__((global, noinline)) void k() {}", "unread"},
};

static void test_outlines(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(kOutlines); i++) {
    g_autofree char *seen = outline(kOutlines[i].source);
    if (g_str_equal(seen, kOutlines[i].outline)) continue;
    g_test_message("%s\ngave %s", kOutlines[i].source, seen);
    g_test_fail();
  }
}

static void test_lexer(void) {
  const char source[] =
      "\xEF\xBB\xBF"
      "a\\\r\nb /* \r */ 1'0e+3 R\"x()\"\n)x\" // \\\n no\n%:include <a//b>\n#a %:%: b";
  GStringChunk *pool = g_string_chunk_new(64);
  g_autoptr(Tokens) tokens = lexer_run(source, strlen(source), "f", pool);
  g_autoptr(Strings) seen = strings_new();
  for (int i = 0; i < (int)tokens->len; i++)
    strings_printf(seen, "%u:%s", tokens_at(tokens, i)->line, tokens_at(tokens, i)->text);
  g_autofree char *text = strings_join(seen, " ");
  g_assert_cmpstr(text, ==,
                  "1:ab 3:1'0e+3 3:R\"x()\"\n)x\" 6:# 6:include 6:<a//b> 7:# 7:a 7:## 7:b");
  g_string_chunk_free(pool);
}

static void test_enrolment(void) {
  g_autoptr(Program) program = program_read(TOP KERNEL(""), NULL, NULL);
  g_autoptr(Syntax) syntax = syntax_parse(program, NULL);
  Enrolment *kernel = enrolment_parse(
      "_ZTStag",
      "typeinfo name for opkiln::(anonymous namespace)::Enrolled<1, 7ul, void (*)(Box<int, 2>), "
      "&(void a::(anonymous namespace)::k<(Mode)1, &(float sq<float>(float))>(Box<int, 2>))>",
      syntax, NULL);
  g_autofree char *inner = enrolment_anonymous_name("a::");
  g_autofree char *wanted = g_strdup_printf(
      "static_cast<void(*)(::Box<int,2>)>(::a::%s::k<(::Mode)1,&::sq<float>>)", inner);
  g_autofree char *expression = without_spaces(kernel->expression);
  g_assert_cmpstr(kernel->tag, ==, "tag");
  g_assert_cmpstr(expression, ==, wanted);
  g_assert_nonnull(strstr(kernel->check, "::value == 7ul"));
  enrolment_free(kernel);
  g_autoptr(GError) error = NULL;
  g_assert_null(enrolment_parse("_ZTStag", NULL, syntax, &error));
  g_assert_error(error, SPLIT_REFUSAL, 0);
}

static void test_array_for_auto(void) {
  static const char kSymbol[] =
      "typeinfo name for opkiln::(anonymous namespace)::Enrolled<2, 7ul, void (*)(), &(void "
      "k<&table>())>";
  g_autoptr(Program) deduced =
      program_read(TOP "int table[4]; template <auto> __global__ void k() {}", NULL, NULL);
  g_autoptr(Syntax) doubtful = syntax_parse(deduced, NULL);
  g_assert_null(enrolment_parse("_ZTStag", kSymbol, doubtful, NULL));
  g_autoptr(Program) typed =
      program_read(TOP "int table[4]; template <int (*)[4]> __global__ void k() {}", NULL, NULL);
  g_autoptr(Syntax) plain = syntax_parse(typed, NULL);
  Enrolment *kernel = enrolment_parse("_ZTStag", kSymbol, plain, NULL);
  g_assert_nonnull(kernel);
  enrolment_free(kernel);
}

// The view of a kernel with `added` more lines, and then of `source`, in which each @ is __LINE__.
static char *movable_view(const char *source, int added, GArray *table) {
  g_autofree char *lines = g_strnfill(added, '\n');
  g_autofree char *line = g_strdup_printf("%d", 3 + added);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, TOP "__global__ void k() {\n%s}\n%s", lines, source);
  g_string_replace(text, "@", line, 0);
  g_autoptr(Program) program = program_read(text->str, NULL, NULL);
  g_autoptr(Syntax) syntax = syntax_parse(program, NULL);
  return host_view_render_movable(syntax, &kStandIns, "unit", "lines", table, NULL);
}

static const struct {
  const char *source;
  gboolean stays;  // whether the view is the same once the source has moved
} kMoves[] = {
    {"void f() { g(\"op.cu\", @); g(@, \"op.cu\", 1); g(\"in line \", @); }", TRUE},
    {"void f() { out << \"op.cu\" << \":\" << @ << x; }", TRUE},
    {"void f() { const int n = 1; switch (n) { case 1: do { g(\"op.cu\", @); } while (0); } }",
     TRUE},
    {"void f() { const auto h = [&]() { g(\"op.cu\", @); }; }", TRUE},
    {"void f() { if constexpr (a) { } else { g((const T *)p, \"op.cu\", @); } }", TRUE},
    {"struct S { void f() const { g(\"op.cu\", @); } };", TRUE},
    {"const char *s = R\"(\n\n)\"; int a;\n\n\n\n\n\n\n\n\n\n\nint b;", TRUE},
    {"int n = g(\"op.cu\", @);", FALSE},
    {"void f(int n = g(\"op.cu\", @)) {}", FALSE},
    {"constexpr int f() { return g(\"op.cu\", @); }", FALSE},
    {"constexpr int g(const char *, int); void f() { h(g(\"op.cu\", @)); }", FALSE},
    {"void f() { const int n = g(\"op.cu\", @); }", FALSE},
    {"void f() { decltype(0) const n = g(\"op.cu\", @); }", FALSE},
    {"void f() { Const n = std::string_view(\"op.cu\", @).size(); }", FALSE},
    {"void f() { static S s{g(\"op.cu\", @)}; }", FALSE},
    {"void f() { int a[g(\"op.cu\", @)]; }", FALSE},
    {"void f() { S s = {\"op.cu\", @, 1}; }", FALSE},
    {"void f() { g(\"op.cu\", @ + 1); }", FALSE},
    {"void f() { g(\"op.cu\", @u); }", FALSE},
    {"void f() { g<@>(\"op.cu\"); }", FALSE},
    {"void f() { g(\"op.cu\", \"@\"); }", FALSE},
    {"int f() { return __builtin_LINE(); }", FALSE},
    {"void f(absl::SourceLocation);", FALSE},
};

static void test_movable_views(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(kMoves); i++) {
    g_autoptr(GArray) table = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) moved_table = g_array_new(FALSE, FALSE, sizeof(int));
    g_autofree char *view = movable_view(kMoves[i].source, 0, table);
    g_autofree char *moved = movable_view(kMoves[i].source, 40, moved_table);
    if (g_str_equal(view, moved) == kMoves[i].stays && table->len == moved_table->len) continue;
    g_test_message("%s\ngave %s", kMoves[i].source, moved);
    g_test_fail();
  }
}

// As macros may make it from a small file.
static void test_too_many_tokens(void) {
  g_autofree char *line = g_strnfill(LIMIT_UNIT_TOKENS + 1, ';');
  g_autofree char *text = g_strconcat("# 1 \"op.cu\"\nint a, b;\n", line, NULL);
  g_autoptr(GError) error = NULL;
  g_assert_null(program_read(text, NULL, &error));
  g_assert_error(error, FAULT, FAULT_LIMIT);
  g_assert_true(g_str_has_prefix(error->message, "op.cu"));
}

static gboolean has_own_feature(const char *own_code, const char *kernel) {
  g_autofree char *text =
      g_strconcat(TOP
                  "# 1 \"helper.h\" 1\n"
                  "template <class T> __global__ void k(T *) { std::complex<float> z; }\n"
                  "# 2 \"op.cu\" 2\n",
                  own_code, NULL);
  g_autoptr(Strings) foreign = strings_split("helper.h", " ");
  g_autoptr(Program) program = program_read(text, foreign, NULL);
  g_autoptr(Syntax) syntax = syntax_parse(program, NULL);
  g_autoptr(GArray) layouts = g_array_new(FALSE, FALSE, 1);
  g_autoptr(GPtrArray) enrolled = g_ptr_array_new();
  Enrolment enrolment = {.expression = (char *)kernel, .check = ""};
  g_ptr_array_add(enrolled, &enrolment);
  g_autoptr(DeviceView) view = device_view_new(syntax, &kStandIns, enrolled, layouts, NULL);
  g_assert_true(strings_has(device_view_features(view), "OPKILN_USE_COMPLEX"));
  return strings_has(device_view_features(view), kStandIns.own_feature);
}

static void test_own_names(void) {
  g_assert_false(has_own_feature("", "k<float>"));
  g_assert_true(has_own_feature("", "k<Eigen::half>"));
  g_assert_true(has_own_feature("__global__ void own(complex64 *) {}", "k<float>"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/split/lexer", test_lexer);
  g_test_add_func("/split/outlines", test_outlines);
  g_test_add_func("/split/movable-views", test_movable_views);
  g_test_add_func("/split/own-names", test_own_names);
  g_test_add_func("/split/enrolment", test_enrolment);
  g_test_add_func("/split/array-for-auto", test_array_for_auto);
  g_test_add_func("/split/too-many-tokens", test_too_many_tokens);
  return g_test_run();
}
