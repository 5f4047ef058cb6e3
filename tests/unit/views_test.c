// What each view makes of a small program, or why it is refused.
#include "ops/split/device_view.h"
#include "ops/split/host_view.h"
#include "ops/tensorflow/stand_ins.h"
#include "tests/unit/split_text.h"

typedef struct {
  const char *source;
  const char *has, *lacks;  // in the view without its white space, or in the cause of a failure
  const char *refused;      // of a device view: NVRTC refuses the line that holds this
} Case;

static int line_with(const char *text, const char *part) {
  int line = 1;
  const char *found = strstr(text, part);
  g_assert_nonnull(found);
  for (; text < found; text++) line += *text == '\n';
  return line;
}

static char *render(const Case *row, gboolean device) {
  g_autofree char *source = g_strconcat(TOP, row->source, NULL);
  g_autoptr(Program) program = program_read(source, NULL, NULL);
  g_autoptr(GError) error = NULL;
  g_autoptr(Syntax) syntax = syntax_parse(program, &error);
  if (!syntax) return g_strdup(error->message);
  if (!device) {
    g_autofree char *text = host_view_render(syntax, &kStandIns, "unit", &error);
    return text ? without_spaces(text) : g_strdup(error->message);
  }
  g_autoptr(GArray) layouts = g_array_new(FALSE, FALSE, 1);
  g_autoptr(DeviceView) view = device_view_new(syntax, &kStandIns, NULL, layouts, &error);
  if (!view) return g_strdup(error->message);
  if (row->refused) {
    device_view_note_error(view, line_with(device_view_text(view), row->refused), "undefined");
    if (!device_view_give_way(view)) return g_strdup("holds out");
  }
  return without_spaces(device_view_text(view));
}

static void check_cases(const Case *rows, gboolean device) {
  for (const Case *row = rows; row->source; row++) {
    g_autofree char *text = render(row, device);
    if (strstr(text, row->has) && !(row->lacks && strstr(text, row->lacks))) continue;
    g_test_message("%s\ngave %s", row->source, text);
    g_test_fail();
  }
}

static const Case kHostCases[] = {
    {"namespace n { __device__ int w(); } const int w = 2; __device__ int a[2 * (w)];", "a[2*(w)]"},
    {"__device__ __attribute__((__attribute__((noinline)))) int f(); __noinline__ __device__ int "
     "g();",
     "((noinline))intf();intg();"},
    {"template <class T> __device__ T f(T); __device__ Op a = static_cast<Op>(f<int>), b = "
     "(Op)&f<int>;",
     "a=static_cast<Op>(0),b=(Op)0;"},
    {"const int a = 1, b = 2; __device__ int mask(a bitor b);", "OPKILN_ENROL_VARIABLE"},
    {"__host__ __device__ bool operator!=(S, S); __device__ bool operator not_eq(S, S) { return 1; "
     "}",
     "{return1;}"},
    {"struct S { __device__ compl S() { f(); } }; __device__ S s;", "~S(){}"},
    {"__constant__ int level(typename C::type(3));",
     "level(typenameC::type(3));__constant__intlevel("},
    {"template <class T> __device__ const T v = 1; template <class T> If<v<T>> f();",
     "op.cu:1: a device variable template where"},
    {"template <class T> __device__ T v; constexpr int *f() { return &v<int>; }",
     "op.cu:1: a device variable template where"},
    {"struct S : B { __host__ __device__ decltype(auto) f() { return gridDim; } };",
     "returngridDim;"},
    {"namespace a { extern __device__ int n; } namespace b { __device__ int n; }\nvoid f() { "
     "g(a::n); }",
     "op.cu:2: a device variable that the file does not"},
    {"template <class> struct O; using A = O<int>; struct S { __device__ S() { f(); } };"
     "template <class> struct O { S s; }; A make(); __device__ decltype(make()) a;",
     "S(){}"},
    {"struct S { __device__ static int f() { return 1; } };\n"
     "struct T { friend __host__ __device__ int S::f(); };",
     "op.cu:2: a __host__ prototype that may"},
    {"struct B { int uint; };\n__host__ int f(uint); __device__ int f(uint x) { return x; }",
     "op.cu:2: a __host__ prototype that may"},
    {"__host__ __device__ int f(); __device__ int f() { return 1; }", "intf(){return1;}"},
    {"__attribute__((nv_weak, constructor)) void f() {}", "op.cu:1: a CUDA attribute in a list"},
    {"template <class T> __device__ T v; int f() { return __alignof__(v<int>); }",
     "__alignof__(v<int>)"},
    {"template <class T> __device__ T v; decltype(auto) f() { return v<int>; }",
     "op.cu:1: a device variable template after"},
    {"struct S { __device__ S() { f(); } }; struct O { S s; }; using A = O; __shared__ A a;",
     "S(){}"},
    {"struct S { __device__ S() { f(); } }; __device__ int n;", "S(){::opkiln::device_only();}"},
    {"__device__ int n; __device__ int &r = n;", "op.cu:1: a device variable that is a reference"},
    {"struct S { __device__ int size(); }; __device__ int a[] = {size};", "{size}"},
    {"__device__ auto f() { return 1; } __device__ auto g() { return 2; } decltype(g()) n;",
     "autof();autog(){return2;}"},
    {"__host__ __device__ int f() { __host__ __device__ int g(); return g(); }",
     "op.cu:1: a __host__ prototype"},
    {"__host__ __device__ int f() { struct S { __host__ __device__ S(); }; g([] __device__ "
     "__host__() {}); }",
     "g([](){})"},
    {"constexpr decltype(0) warpSize{16}; __host__ __device__ int f() { return warpSize; }",
     "returnwarpSize;"},
    {"struct S { __device__ S() { f(); } __device__ S(int) { f(); } }; __constant__ S s;",
     "S(){}S(int){::opkiln::device_only();}"},
    {"namespace a { extern __device__ int n = 1; } namespace b { __device__ int n; }",
     "b{staticintn;"},
    {"template <class T, int> __global__ void k(T *p, int) { body(); }",
     "decltype(::opkiln::signature(p,opkiln_p1)),::k<T,opkiln_t1>>::call(p,opkiln_p1)", "body"},
    {"void f() { if (x) ns::k<a<b>, 1 << 2><<<g, b>>>(1); }",
     "if(x)(::opkiln::configure(g,b)?void():ns::k<a<b>,1<<2>(1));", "<<<"},
    {"void f() { k<<<1, 2>(3); }", "op.cu:1: this kernel launch"},
    {"void f() {\n if (x) {\n}", "op.cu:1: this { has no partner"},
    {"__attribute__((device)) int f() { return body(); }", "device_only", "body"},
    {"__host__ __device__ int f() { return atomic_add(__expf(1)); }", "atomic_add", "device_only"},
    {"struct S { __host__ __device__ int f(); }; __device__ int S::f() { return body(); }", "body"},
    {"template <class T> __constant__ T c[2];", "staticTc[2];"},
    {"__shared__ float tile[4]; extern __shared__ int rest[];",
     "staticfloattile[4];externintrest[];"},
    {"struct S { __device__ S() {} } __constant__ s;", "{S(){}}statics;"},
    {"extern __device__ int n; __device__ int n;", "externintn;", "staticintn"},
    {"__host__ __device__ int f(int), g(int); __device__ int g(int) { return body(); }", "body"},
    {"int n, g(int); __device__ int g(int) { return body(); }", "body"},
    {"__host__ __device__ int f() { decltype(warpSize) n = warpSize; }",
     "decltype(warpSize)n=OPKILN_DEVICE_VALUE(warpSize)"},
    {"template <decltype(auto) V> __global__ void k() {}", "op.cu:1: a decltype(auto) template"},
    {"template <int V> decltype(auto) f() { return body(); }", "body"},
    {"__constant__ float a[2], b = 1;", "VARIABLE(0_0,::a)OPKILN_ENROL_VARIABLE(0_1,::b)"},
    {"extern __shared__ float s[];", "s[]", "ENROL"},
    {"template <class T> __constant__ T c; void f() { g(c<int>); }", "g(OPKILN_VARIABLE(c<int>))"},
    {"namespace cg = cooperative_groups; __device__ int f(cg::thread_block b);", "Withheld",
     "thread_block"},
    {"void f() {\n g([] __device__() {}); }", "op.cu:2: a __device__ lambda"},
    {"void f() { static __device__ int n; }", "op.cu:1: a device variable or function inside"},
    {"#pragma opkiln macro n \"#define n (n + 1)\"\n#pragma opkiln include \"cmath\"\nint a = n;",
     "#include<cmath>#undefn"},
    {"struct T {}; namespace n { struct T { cub::Storage s; }; }",
     "n{template<template<::opkiln::Withheld<0>&>class>structT;}"},
    {"struct P { using R = cub::Reduce; };\ntemplate <class T> int f(typename T::R *);",
     "op.cu:2: R in host code"},
    {"struct F { __device__ auto operator()() { asm(\"\"); } }; bool b = is_invocable_v<F>;",
     "op.cu:1: is_invocable_v in host code"},
    {"extern __constant__ int c;\nvoid f() { g(c); }", "op.cu:2: a device variable that the file"},
    {"struct F { __device__ int operator()(cub::Op o = {}); }; bool b = is_invocable_v<F>;",
     "op.cu:1: is_invocable_v in host code"},
    {"template <class T> __device__ constexpr T c = 1; void f() { cudaGetSymbolSize(&n, c<int>); }",
     "op.cu:1: a constexpr device variable template"},
    {"template __global__ void __attribute__((launch_bounds(64))) k<int>();",
     "op.cu:1: an attribute on an explicit"},
    {"void f() { k<<<1, 2>>>(a), g<A<B<int>>>(2); }", "configure(1,2)?void():k(a)),g<"},
    {"__host__ __device__ int f(bool a = 1 < 2, bool b = 2 > 1); __device__ int f(bool a, bool b) "
     "{ body(); }",
     "body"},
    {"template <class T> __device__ T n; void f() { k<<<g(n<int>), 1>>>(); }",
     "op.cu:1: a device variable template inside"},
    {"void f() { g(0xA'BC'DE, u8'\"', R\"(a\n}b)\"); }", "(a}b)"},
    {"extern __constant__ int c; __device__ int f() { return c; }", "externintc;"},
    {"__device__ cub::Pair f(double); __device__ float f(float);\nint n = sizeof(f(1.0));",
     "op.cu:2: f in host code"},
    {"__device__ cub::Pair f(double); __device__ float f(float);\nvoid g() { h(sizeof f(1.0)); }",
     "op.cu:2: f in host code"},
    {"__device__ cub::Pair f(double); __device__ float f(float);\n__device__ auto g() { return "
     "f(1.0); }\nusing T = decltype(g());",
     "op.cu:3: g in host code"},
    {"__device__ cub::Pair f(double); __device__ float f(float);\n__host__ __device__ int g() { "
     "auto x = f(1.0); }",
     "op.cu:2: f in host code"},
    {"__device__ cub::Pair f(double); __device__ float f(float);\nusing ::f;",
     "op.cu:2: f in host code"},
    {"__device__ cub::Pair f(double); __device__ float f(float);\nvoid g(int f) { h(f, "
     "sizeof(int)); }",
     "h(f,sizeof(int))"},
    {"__device__ constexpr cub::Pair f(double);\nvoid g() { int a[f(1).key]; }",
     "op.cu:2: f in host code"},
    {"__device__ cub::Pair operator+(S, int);\nint n = sizeof(S() + 1);",
     "op.cu:2: sizeof in host code"},
    {"__device__ cub::Pair operator+(S, int); int n = sizeof(a::B<S>);", "sizeof(a::B<S>)"},
    {"constexpr int n = cub::Log2<32>::VALUE;\nusing T = decltype(n);", "class>structT;"},
    {"constexpr int n = cub::Log2<32>::VALUE;\nvoid g() { decltype(n) m; }",
     "op.cu:2: n in host code"},
    {"const int n = 7; namespace a { using cub::n;\nint f() { return n; } }", "op.cu:2: n in host"},
    {"namespace d { template <class T> __constant__ T c; }\ntemplate <class T> T c = 3;",
     "op.cu:2: a template that is named"},
    {"template <class T> __device__ T v;\nvoid *p = &v<int>;",
     "op.cu:2: a device variable template where"},
    {"using cub::Sum; __device__ int f(Sum);", "Withheld", "cub"},
    {"namespace wmma { namespace own {} }\nusing namespace wmma::own;",
     "op.cu:2: wmma in host code"},
    {"__device__ int f(); __device__ F t[] = {f, &n::f<int>, g}, p = f;",
     "{nullptr,nullptr,g},p=nullptr;"},
    {"__device__ int f(); __device__ auto p = f;", "p=f;"},
    {"extern \"C\" { typedef cub::Sum T; }", "extern\"C++\"template<"},
    {NULL},
};

static const Case kDeviceCases[] = {
    {"__device__ int unnamed(); int host();" KERNEL(""), "unnamed", "host"},
    {"struct P { int n; void host() { print(); } };" KERNEL("P p;"), "intn;voidhost();", "print"},
    {"struct A { virtual int f() { return g(); } };" KERNEL("A a;"), "f(){__trap();}"},
    {"template <> struct Eigen::NumTraits<int> {};" KERNEL(""), "NumTraits<int>"},
    {"namespace { int n; }" KERNEL("n;"), "namespace{inlinenamespaceopkiln_anonymous_"},
    {"template <int N = library::limit < 4> struct S {};", "op.cu:1: a declaration that opkiln"},
    {"typedef int V __attribute__((vector_size(16)));" KERNEL("V v;"),
     "op.cu:1: the attribute vector_size"},
    {"# 1 \"/usr/include/far.h\" 1\n__attribute__((device)) float blend(float);\n"
     "# 2 \"op.cu\" 2\n#pragma opkiln include \"far.h\"\n" KERNEL("blend(1);"),
     "the device function blend of <far.h>"},
    {KERNEL("U\"1\" \"\xC2\xB5\";"), "op.cu:1: a literal beyond ASCII"},
    {KERNEL("'\\e';"), "op.cu:1: a literal with"},
    {KERNEL("\"\\\\else\";"), "else"},
    {"template <class T> struct S { __device__ int f() { __func__; } };" KERNEL("S<int> s;"),
     "intf(){\"f\";}"},
    {"#pragma pack(4)\nstruct H { int a : 20, b : 20; };" KERNEL("H h; h.b;"),
     "op.cu:2: a bit-field under"},
    {"#pragma pack(1)\nstruct H { int a : 20, b : 20; };" KERNEL("H h; h.b;"), "h.b;"},
    {"struct H { unsigned a : 4; };" KERNEL("H h; h.a++ - 1;"), "op.cu:1: the value of ++"},
    {"template <class T> __device__ T f(T a) { return a - a; }\n__device__ n::T operator-(n::T, "
     "n::T) {}" KERNEL(""),
     "op.cu:2: an operator outside"},
    {KERNEL("cuda::std::max_align_t a;"), "op.cu:1: this part of cuda::std"},
    {KERNEL("struct { unsigned a : 4; } h; (h.a)++ - 1;"), "op.cu:1: the value of ++"},
    {"struct F {}; namespace n { template <class T> __device__ T f(T a) { return ~a; }\n__device__ "
     "F operator~(F) {} }" KERNEL(""),
     "op.cu:2: an operator outside"},
    {"namespace n { struct F {}; template <class T> __device__ T f(T a) { return ~a; }\n__device__ "
     "F operator~(n::F) {} }" KERNEL(""),
     "operator~"},
    {"struct H { unsigned a : (2 + 2); };" KERNEL("H h; int n = -1 + h.a++;"),
     "op.cu:1: the value of ++"},
    {"struct H { unsigned a : 4; };" KERNEL("H h; h.a++; for (int n : all) f(n++ - 1);"), "h.a++"},
    {"constexpr float log(float);" KERNEL("log(2.f); std::log(x);"), "log(2.f);std::log((::opkiln"},
    {KERNEL("if (i < n && x > log(y) and log(z)) return ::log(x);"),
     "x>log((::opkiln::Unfold(),y))&&log((::opkiln::Unfold(),z)))return::log((::opkiln"},
    {"__device__ int f(B); __device__ int f(char *);" KERNEL("f((size_t(0u)));"),
     "op.cu:1: an argument that"},
    {"template <class T> using Adds = decltype(atomicAdd((T *)0, T()));" KERNEL(""),
     "op.cu:1: a trait that asks about atomicAdd"},
    {"template <class T> using Prints = decltype(to_string(T()));" KERNEL(""), "voidk()"},
    {"__device__ float gamma(float);" KERNEL("sizeof(gamma(1.0));"),
     "op.cu:1: a trait that asks about gamma"},
    {"__device__ float gain(float);" KERNEL("sizeof(gain(1.0));"), "sizeof(gain(1.0))"},
    {KERNEL("b = m & log(x) > 1; log(2.f);"), "log((::opkiln::Unfold(),2.f))"},
    {KERNEL("((log))(7.f);"), "((log))((::opkiln::Unfold(),7.f))"},
    {KERNEL("std::log<int>(2); log(7.f);"), "log((::opkiln::Unfold(),7.f))"},
    {"struct S { int f(int); }; int S::f(int = 3) {}" KERNEL("decltype(S().f()) n;"),
     "op.cu:1: a default argument that"},
    {"struct S { int f(int); }; int S::f(int = 3) {}" KERNEL("S s;"), "Ss;"},
    {"using In = const int *;" KERNEL("const In &r = p;"),
     "op.cu:1: a reference to a const pointer"},
    {"typedef const int *In;" KERNEL("In const &r = p;"),
     "op.cu:1: a reference to a const pointer"},
    {"using Row = A<const int, N * 2>;" KERNEL("const Row &r = p;"), "constRow&r=p"},
    {KERNEL("f<int[]>(a);"), "op.cu:1: a type for an array of unknown bound"},
    {KERNEL("decltype(c ? n : make().v) x;"), "op.cu:1: a reference to a field"},
    {KERNEL("decltype(n + make().v) x; decltype(make().v) y; R r{make().v};"), "Rr{make().v}"},
    {"struct W { __device__ ~W() {} };" KERNEL("R r{1, W().v};"),
     "op.cu:1: a reference to a field"},
    {"namespace u { struct L { operator double(); }; } struct S {}; template <class> struct T;\n"
     "__device__ int operator*(u::L, S);" KERNEL("T<u::L> t;"),
     "op.cu:2: an operator outside"},
    {"struct S { virtual void f(Host &) = 0; };" KERNEL("std::is_abstract<S>::value;"), "holds out",
     NULL, "Host"},
    {"struct S { S(Host &) = delete; };" KERNEL("std::is_aggregate_v<S>;"), "holds out", NULL,
     "Host"},
    {"struct S { Host operator=(const S &) = delete; };" KERNEL("std::is_copy_assignable_v<S>;"),
     "holds out", NULL, "Host"},
    {"struct S { virtual int operator()(Host &); };" KERNEL("S s;"), "holds out", NULL, "Host"},
    {"struct S { S &operator=(Host &); };" KERNEL("S s;"), "holds out", NULL, "Host"},
    {"struct S { static int n, a[]; }; int S::n = 2, S::a[3];" KERNEL("S s;"), "S::a[3];"},
    {"namespace l { template <class T> int f(T); } template <> int l::f(float) = delete;" KERNEL(
         "decltype(l::f(1.f)) n;"),
     "=delete;"},
    {"struct S { S(const S &, int = Host::n); };" KERNEL("S s;"), "holds out", NULL, "Host"},
    {"struct S { S(Host &) = delete; };" KERNEL("S s;"), "holds out", NULL, "Host"},
    {"[[gnu::noinline]] __device__ int f();" KERNEL("f();"), "op.cu:1: the attribute noinline"},
    {"template <class T> const T pi = T(3.14);" KERNEL("pi<float>;"),
     "template<classT>constexprconstTpi"},
    {KERNEL("numext::log(x);"), "numext::log(x)"},
    {"namespace m {}" KERNEL("m::log(a<1, 2>::b); exp(x, y); sin(x...); s.cos(x); T tan(x);"),
     "log((::opkiln::Unfold(),a<1,2>::b));exp(x,y);sin((::opkiln::Unfold(),x)...);s.cos(x);Ttan(x)"
     ";"},
    {KERNEL("(std::log)(x); f(a, log)(y);"), "(std::log)((::opkiln::Unfold(),x));f(a,log)(y);"},
    {"extern const float g{1}, h(2); extern const float u;" KERNEL("g; u;"),
     "constexprexternconstfloatg{1},h(2);externconstfloatu;"},
    {"template <> constexpr bool cuda::std::flag<It> = true;" KERNEL(""), "flag<It>"},
    {KERNEL("auto exp = f; exp(x); Ref<float> log(x); float &sin(x);"), "exp(x)", "Unfold"},
    {"template <class A> __device__ V operator,(A, V);" KERNEL(""), "op.cu:1: a comma operator"},
    {KERNEL("const int *const &r = p;"), "op.cu:1: a reference to a const pointer"},
    {"__device__ int *const &f(const int *const &p);" KERNEL(""), "f(constint*const&p)"},
    {KERNEL("__is_trivial(R);"), "op.cu:1: a built-in that tells"},
    {"typedef float W __attribute__((aligned(16)));\nvoid f() { g<int, n::W>(); }",
     "op.cu:2: an aligned typedef"},
    {"typedef float W __attribute__((aligned(16)));" KERNEL("W w;"), "Ww;"},
    {"using P = int *; __device__ int f(P); __device__ int f(...);" KERNEL("f<int>(long(0));"),
     "op.cu:1: an argument that"},
    {"struct S { __device__ S(char *); __device__ S(bool); };" KERNEL("S s{c ? \"a\" : \"b\"};"),
     "op.cu:1: an argument that"},
    {"struct W { __device__ ~W() {} };" KERNEL("const int &r = (W().a);"),
     "op.cu:1: a reference to a"},
    {"__device__ int f(int (&)[]);" KERNEL(""), "op.cu:1: a type for an array of unknown"},
    {"using Row = int[];" KERNEL("Row *p;"), "op.cu:1: a type for an array of unknown"},
    {KERNEL("int (*p)[2], q[] = {1}; if (*p) [] {}();"), "q[]"},
    {KERNEL("decltype((W().a.v)) n;"), "op.cu:1: a reference to a field"},
    {"struct W { __device__ ~W() {} };" KERNEL("auto &&r = W{}.a[1];"),
     "op.cu:1: a reference to a"},
    {"struct W { __device__ ~W() {} };" KERNEL("for (int n : W().a) {}"),
     "op.cu:1: a reference to"},
    {"struct W { __device__ ~W() {} };" KERNEL("auto &r = W().f(), n = W().a;"), "auto&r"},
    {"struct W {};" KERNEL("const int &r = W().a; decltype(W().a) n;"), "constint&r"},
    {"__device__ int f(int, B); __device__ int f(int, char *);" KERNEL("f(1, size_t(0));"),
     "op.cu:1: an argument that"},
    {"__device__ int f(B); __device__ int f(char *);" KERNEL("f((long)0);"),
     "op.cu:1: an argument that"},
    {"__device__ int f(char *, B); __device__ int f(char *, C);" KERNEL("f(p, T(0));"), "T(0)"},
    {"template <class T> using Step = decltype(++declval<T &>());" KERNEL("Step<bool> s;"),
     "op.cu:1: a trait that may ask"},
    {"template <class T> using Sum = decltype(T() + 1);" KERNEL("Sum<void *> s;"),
     "op.cu:1: a trait that may ask"},
    {"template <class T> using Sum = decltype(T() + 1);" KERNEL("Sum<int> s;"), "Sum<int>"},
    {"#pragma pack(push, r1, 2)\n" KERNEL(""), "op.cu:1: this form of #pragma pack"},
    {"#pragma pack(0x2)\n" KERNEL(""), "op.cu:1: this form of #pragma pack"},
    {"typedef struct S { template <int> __device__ int f(); } T; template <> __device__ int "
     "S::f<1>() { return two; }" KERNEL("T t;"),
     "two"},
    {"struct O { struct I { template <int> __device__ int f(); } i; }; template <> __device__ int "
     "O::I::f<1>() { return two; }" KERNEL("O o;"),
     "two"},
    {"namespace n { struct v {}; } inline namespace v {} template <> __device__ int v::f<1>() { "
     "return two; }" KERNEL(""),
     "two"},
    {"template <class> struct S {}; template <> const int S<int>::n(L::two);" KERNEL("S<int>::n;"),
     "two"},
    {"template <class> struct S {}; template <> const int S<int>::n(Host::m);" KERNEL("S<int>::n;"),
     "holds out", NULL, "Host"},
    {"using Sizes = enum { kTile = 32 };" KERNEL("kTile;"), "kTile=32"},
    {"struct Node { struct Tag *tag; }; using M = Strong<struct Unit>;" KERNEL("Tag *t; Unit *u;"),
     "Strong<structUnit>"},
    {"struct Node { struct Tag *tag; };" KERNEL("Tag *t;"), "structNode"},
    {"template <class T> struct Unused {};" KERNEL("int T;"), "intT", "Unused"},
    {"struct Any {}; bool operator==(Any, Any);" KERNEL("decltype(V() == V()) b;"), "operator=="},
    {"struct Any {}; bool operator==(Any, Any);" KERNEL(""), "voidk()", "operator=="},
    {"template <class> struct B {}; struct H : B<H> { Host h; };" KERNEL("H::bytes();"),
     "holds out", NULL, "Host"},
    {"__device__ int id(Tag); template <int N> struct S { friend __device__ int id(Tag) {} "
     "};" KERNEL("id({});"),
     "op.cu:1: a function that a template defines"},
    {"struct __attribute__((packed)) H { int a : 1, : 0, b : 9; };" KERNEL("H h;"),
     "op.cu:1: a packed bit-field of no width"},
    {"struct __attribute__((packed)) H { int a : 1, : 3, b : 9; };" KERNEL("H h;"), "Hh;"},
    {"using namespace std; __device__ int get_if(int);" KERNEL("get_if(1);"),
     "op.cu:1: a rival of std::get_if"},
    {"namespace n { __device__ int f() { __func__; } }" KERNEL("n::f();"), "intf(){\"f\";}"},
    {"using namespace std; __device__ float norm(float);" KERNEL("norm(1.0);"),
     "op.cu:1: a rival of std::norm"},
    {"struct B { unsigned n : 4; };" KERNEL("B b; auto &[x] = b; int v = x++ - 2;"),
     "op.cu:1: the value of ++"},
    {"struct B { decltype(0u) n : 4; };" KERNEL("B b; int v = b.n++ - 2;"),
     "op.cu:1: the value of ++"},
    {KERNEL("struct B { decltype(0u) n : 4; } b; int v = b.n++ - 2;"), "op.cu:1: the value of ++"},
    {"#pragma pack(4)\n" KERNEL("struct H { unsigned a : 20, b : 20; };"),
     "op.cu:2: a local class under #pragma pack"},
    {KERNEL("struct L { L() { __func__; } };"), "op.cu:1: __func__"},
    {"template <class T, class = decltype(sizeof(T))> struct S {};" KERNEL("S<void> s;"),
     "op.cu:1: a trait that asks whether"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\n__device__ bool "
     "operator!(q::E);" KERNEL(""),
     "an operator outside"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\nnamespace q { __device__ "
     "bool operator!(const E &); }" KERNEL(""),
     "operator!"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\nnamespace q { using A = "
     "E; __device__ bool operator!(A); }" KERNEL(""),
     "operator!"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\nnamespace q { namespace { "
     "__device__ bool operator!(E); } }" KERNEL(""),
     "an operator outside"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\nstruct B {}; __device__ "
     "bool operator!(q::Box<B>);" KERNEL(""),
     "an operator outside"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\nstruct B { using E = "
     "q::E; }; __device__ bool operator!(B::E);" KERNEL(""),
     "an operator outside"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\nnamespace r { __device__ "
     "bool operator!(__half); }" KERNEL(""),
     "an operator outside"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\n__device__ bool "
     "operator!(__half);" KERNEL(""),
     "operator!"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\nnamespace r { __device__ "
     "int operator|(cudaRoundMode, cudaRoundMode); }" KERNEL(""),
     "an operator outside"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\nnamespace r { __device__ "
     "float2 operator*(float2, float); }" KERNEL(""),
     "operator*"},
    {"#pragma opkiln include \"functional\"\n__device__ ::int2 operator*(const ::int2 &, "
     "int);" KERNEL(""),
     "operator*"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\ntemplate <class T> "
     "__device__ int operator|(T, T);" KERNEL(""),
     "an operator outside"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\nstruct S {}; template "
     "<class T, enable_if_t<is_same_v<T, S>, int> = 0> __device__ int operator~(T);" KERNEL(""),
     "operator~"},
    {"#pragma opkiln include \"functional\"\nnamespace q { enum E {}; }\nusing "
     "r::operator|;" KERNEL(""),
     "an operator outside"},
    {"__device__ auto f() { return [](auto a) { return !a; }; } __device__ int "
     "operator!(q::E);" KERNEL(""),
     "an operator outside"},
    {"#pragma opkiln include \"assert.h\"\n__device__ int operator!(q::E);" KERNEL(""),
     "operator!"},
    {"struct [[gnu::packed]] S { int a : 20; };" KERNEL("S s;"), "the attribute packed"},
    {"struct __attribute((packed)) S { int a : 20; };" KERNEL("S s;"), "the attribute packed"},
    {"struct alignas(8) __attribute__((packed)) S { int a : 20; };" KERNEL("S s;"),
     "the attribute packed"},
    {"struct __attribute__((packed)) S { int a : 20; struct I {}; };" KERNEL("S s;"),
     "the attribute packed"},
    {"struct __attribute__((packed)) S { int a : 20; __device__ void f() { g([a] {}); } };" KERNEL(
         "S s;"),
     "the attribute packed"},
    {"struct __attribute__((packed)) S { int a : 20, b[2]; };" KERNEL("S s;"), "pack(push,1)"},
    {"struct [[gnu::packed]] S { int a; };" KERNEL("S s;"), "static_assert(false,"},
    {"template <class T> struct S { struct I { T x; } i __attribute__((aligned(2))); };" KERNEL(
         "S<int> s;"),
     "the attribute aligned"},
    {"template <class T> struct S { T *p, a __attribute__((aligned(2))); };" KERNEL("S<int> s;"),
     "the attribute aligned"},
    {"template <class T> struct S { T *__attribute__((aligned(2))) p; };" KERNEL("S<int> s;"),
     "the attribute aligned"},
    {"template <class T> struct S { __attribute__((aligned(2))) T a : 3; };" KERNEL("S<int> s;"),
     "the attribute aligned"},
    {"template <class T> struct S { T __attribute__((aligned(2))) a[2]; };" KERNEL("S<int> s;"),
     "at_least(alignof(T),2)"},
    {"template <class T> struct __attribute__((aligned(2))) S {} "
     "__attribute__((aligned(2)));" KERNEL("S<int> s;"),
     "the attribute aligned"},

    {"const int n = Host();" KERNEL("int n;"), "class>structn;", "Host", "Host"},
    {"Host value;" KERNEL("A<B<int>::value> a;"), "class>structvalue;", "Host", "Host"},
    {"Host value;" KERNEL("sizeof(B<int>::value);"), "class>structvalue;", "Host", "Host"},
    {"const Host n;" KERNEL("decltype(n) m;"), "holds out", NULL, "Host"},
    {"struct Op : Host { enum M { a }; int n; };" KERNEL("Op::M m;"), "structOp{enumM{a};template",
     "Host", "Host"},
    {"struct P { Host h; int n; };" KERNEL("P *p;"), "holds out", NULL, "Host"},
    {"struct P { P(Host); int n; };" KERNEL("P *p;"), "P(::opkiln::Withheld<1>&);", "Host", "Host"},
    {"struct P { Host f(); };" KERNEL("decltype(P().f()) *p;"), "holds out", NULL, "Host"},
    {"struct P { using type = Host; };" KERNEL("P::type *p;"), "class>structtype;", NULL, "Host"},
    {"__device__ int f(Host); __device__ int f(int);" KERNEL("f(1);"), "holds out", NULL, "Host"},
    {"template <class> struct S {}; template <> struct S<Host> {};" KERNEL("S<int> s;"),
     "holds out", NULL, "Host"},
    {"struct S { Host h; float x;  };" KERNEL("decltype(S::x) y;"), "holds out", NULL, "Host"},
    {"struct S { Host h; float x;  };" KERNEL("int S::*p;"), "holds out", NULL, "Host"},
    {"struct S { Host h; float x;  };" KERNEL("f(&S::x);"), "holds out", NULL, "Host"},
    {"struct S { Host h; float x;  }; S make();" KERNEL("sizeof(make());"), "holds out", NULL,
     "Host"},
    {"struct S { Host h; float x;  }; S make();" KERNEL("int make = S::n;"),
     "voidmake(::opkiln::Withheld", NULL, "Host"},
    {"struct S { Host h; float x;  }; S make(); auto again() { return make(); }" KERNEL(
         "sizeof again();"),
     "holds out", NULL, "Host"},
    {"struct S { Host h; float x; using T = decltype(x); };" KERNEL("S::T y;"), "class>structx;",
     NULL, "Host"},
    {"struct S { Host h; float x; static const int n = 1; };" KERNEL("float x = sizeof(x) * S::n;"),
     "n=1", NULL, "Host"},
    {"Host f(int); char f(long);" KERNEL("sizeof f(1);"), "holds out", NULL, "Host"},
    {"Host f(int); char f(long); template <class T> __host__ __device__ int g(T t) { auto x = "
     "f(t); }" KERNEL(""),
     "holds out", NULL, "Host"},
    {"struct P { Host operator+(int); };" KERNEL("sizeof(P() + 1);"), "holds out", NULL, "Host"},
    {"struct P { using R = Host; }; template <class T> __device__ int f(typename T::R *);" KERNEL(
         "f<P>(0);"),
     "holds out", NULL, "Host"},
    {"using namespace glm;" KERNEL(""), "holds out", NULL, "glm"},
    {"using namespace std::chrono;" KERNEL(""), "voidk()", "chrono", "chrono"},
    {NULL},
};

static void test_host_views(void) { check_cases(kHostCases, FALSE); }

static void test_device_views(void) { check_cases(kDeviceCases, TRUE); }

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/split/host-views", test_host_views);
  g_test_add_func("/split/device-views", test_device_views);
  return g_test_run();
}
