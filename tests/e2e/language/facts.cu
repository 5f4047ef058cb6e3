// Constants and types that opkiln's stand-in headers give. Each becomes a comment in the PTX, where
// it can be compared with what nvcc makes of the real headers.
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <atomic>
#include <cfloat>
#include <climits>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

template <class T, class... Listed>
constexpr int position() {
  int at = 0;
  const bool found = ((++at, std::is_same<T, Listed>::value) || ...);
  return found ? at : 0;
}
template <class T>
constexpr int kType = position<T, bool, char, signed char, unsigned char, short, unsigned short,
                               int, unsigned, long, unsigned long, long long, unsigned long long,
                               float, double, Eigen::half, Eigen::bfloat16, std::complex<float>,
                               std::complex<double>, const int, int *, const int *, int &, void>();

template <long long Value>
constexpr long long kValue = Value;

#define SAY(text, ...) \
  asm volatile("// fact " text " is %0" ::"n"(kValue<(long long)(__VA_ARGS__)>));
#define FACT(...) SAY(#__VA_ARGS__, __VA_ARGS__)
#define BITS(...) SAY(#__VA_ARGS__, __builtin_bit_cast(long long, double(__VA_ARGS__)))
#define TYPE(...) SAY("type " #__VA_ARGS__, kType<__VA_ARGS__>)
#define RESULT(...) SAY("type of " #__VA_ARGS__, kType<decltype(__VA_ARGS__)>)

enum Plain { kPlain };
enum Level { kThree = 3 };
enum Huge { kHuge = 0x80000000 };
enum Vast { kVast = 0x100000000 };
struct Fields {
  Level level : 2;
  int plain : 3;
  long long : 0;
  char last;
};
enum class Scoped : short {};
struct Empty {};
union Either {
  int i;
  float f;
};
struct Derived final : Empty {
  char c;
  double d[2];
};
struct Guarded {
  Guarded(const Guarded &) = delete;
  ~Guarded() = delete;
};
struct Virtual {
  virtual void run() = 0;
};
using Array = int[3];
using Function = int(int);
using Member = char Derived::*;
using Pair = std::pair<char, double>;
using Tuple = std::tuple<char, double, short>;
using Nested = std::tuple<char, std::tuple<char, int>, std::pair<int, char>>;
using Triple = std::array<short, 3>;
using Nothing = std::array<int, 0>;
using Complex = std::complex<float>;
using Map = std::map<int, float>;
using HashMap = std::unordered_map<int, float>;
using Freed = std::unique_ptr<int, void (*)(void *)>;
using Wide = unsigned __int128;
using Eigen::bfloat16;
using Half = Eigen::half;

template <class A, class B>
struct Two {
  A a;
  B b[3];
};
// Records how it was made: a digit 1 for each copy, and a 2 for each move.
struct Traced {
  int how = 0;
  constexpr Traced() {}
  constexpr Traced(const Traced &other) : how(10 * other.how + 1) {}
  constexpr Traced(Traced &&other) : how(10 * other.how + 2) {}
};
struct Unique {
  int id;
  Unique(Unique &&) = default;
  Unique &operator=(Unique &&) = default;
};
struct Strict {
  int id;
  explicit Strict();
  explicit Strict(int);
};
// Notes each comparison: the digits of its two operands.
struct Compared {
  int value;
  long long *log;
  constexpr bool operator<(const Compared &other) const {
    *log = *log * 100 + value * 10 + other.value;
    return value < other.value;
  }
};
constexpr long long comparisons(int what, int first, int second, int third) {
  long long log = 0;
  const Compared all[] = {{first, &log}, {second, &log}, {third, &log}};
  const Compared &a = all[0], &b = all[1], &c = all[2];
  const int result = what == 0   ? std::min_element(all, all + first) - all
                     : what == 1 ? std::max({a, b, c}).value
                     : what == 2 ? std::min({a, b, c}).value
                     : what == 3 ? std::minmax(a, b).first.value
                     : what == 4 ? std::max_element(all, all + first) - all
                     : what == 5 ? std::make_pair(a, b) <= std::make_pair(b, c)
                                 : std::make_tuple(a, b) > std::make_tuple(b, c);
  return log * 10 + result;
}
// Numbers of the user's own, which the standard library's traits have been told of.
struct Fixed {
  int raw;
  constexpr Fixed(int value = 0) : raw(value) {}
  constexpr operator float() const { return raw; }
};
struct Whole : Fixed {
  using Fixed::Fixed;
};
namespace std {
template <>
struct is_arithmetic<Fixed> : true_type {};
template <>
struct is_integral<Whole> : true_type {};
}  // namespace std
// The stand-ins' own members must not hide these in a derived class.
constexpr char head = 0, elements = 0;
struct Heir : std::array<int, 2>, std::tuple<int> {
  static constexpr int kSizes = sizeof(head) + sizeof(elements);
};
using std::pair;
using std::tuple;
using FixedPair = pair<const int, int>;
using UniquePair = pair<Unique, int>;
using StrictPair = pair<Strict, int>;
using TiedPair = pair<int &, int &>;
using Tied = tuple<int &, int &>;
using TracedPair = pair<Traced, int>;

// Defines a trait that says whether an expression on an `x` of some type is well formed.
#define DETECT(name, ...)                                                                   \
  template <class T, class X = T &>                                                         \
  constexpr auto name(int, std::remove_reference_t<X> *x)->decltype(void(__VA_ARGS__), 1) { \
    return 1 + noexcept(__VA_ARGS__);                                                       \
  }                                                                                         \
  template <class T>                                                                        \
  constexpr int name(long, void *) {                                                        \
    return 0;                                                                               \
  }
DETECT(tuple_like, std::tuple_size<T>::value + 0)
DETECT(ordered, *x < *x)
DETECT(unequal, *x != *x)
DETECT(has_swap, x->swap(*x))
DETECT(swappable, std::swap(*x, *x))
DETECT(has_size, x->size())
DETECT(has_max_size, x->max_size())
DETECT(has_clear, x->clear())
DETECT(has_pointer, sizeof(typename T::pointer))
DETECT(has_allocator, sizeof(typename T::allocator_type))
DETECT(has_result, sizeof(typename T::result_type))
DETECT(transparent, static_cast<typename T::is_transparent *>(nullptr))

DETECT(has_argument, sizeof(typename T::argument_type))
DETECT(has_difference, sizeof(typename T::difference_type))
DETECT(made_empty, T())
DETECT(copied, T(*x))
DETECT(assigned, *x = *x)

// clang-format off
#define COMPARISONS(n) FACT(comparisons(n, 1, 2, 3)) FACT(comparisons(n, 3, 1, 2)) \
  FACT(comparisons(n, 2, 2, 2)) FACT(comparisons(n, 0, 3, 1))
#define SPECIALS(T) HAS(has_argument, T) HAS(has_difference, T) HAS(made_empty, T) HAS(copied, T) \
  HAS(assigned, T) FACT(std::is_convertible<int, T>::value) FACT(std::is_convertible<Function *, T>::value) \
  FACT(std::is_convertible<std::nullptr_t, T>::value) FACT(std::is_convertible<const char *, T>::value) \
  FACT(std::is_convertible<std::initializer_list<int>, T>::value)
#define HAS(name, T) FACT(name<T>(0, nullptr))
#define MEMBERS(T) HAS(tuple_like, T) HAS(tuple_like, const T) HAS(ordered, T) HAS(unequal, T) \
  HAS(has_size, T) HAS(has_max_size, T) HAS(has_clear, T) HAS(has_pointer, T) \
  HAS(has_allocator, T) HAS(has_result, T) HAS(transparent, T)
#define SWAPS(T) HAS(has_swap, T) HAS(swappable, T)
#define MIXTURES(M) M(Pair) M(Tuple) M(FixedPair) M(UniquePair) M(StrictPair) M(TiedPair) M(Tied) \
  M(TracedPair) M(tuple<int>) M(tuple<const int>) M(tuple<Unique>) M(tuple<Strict>) M(tuple<>)
#define CONVERSION(A, B) FACT(std::is_constructible<A, B>::value) \
  FACT(std::is_convertible<B, A>::value) FACT(std::is_assignable<A &, B>::value)
#define CONVERSIONS(T) CONVERSION(T, int) CONVERSION(T, Pair) CONVERSION(T, const FixedPair &) \
  CONVERSION(T, UniquePair) CONVERSION(T, UniquePair &) CONVERSION(T, Tied) \
  CONVERSION(T, tuple<long>) CONVERSION(T, Tuple) IS(move_assignable, T)
#define INTEGERS(M) M(bool) M(char) M(signed char) M(unsigned char) M(wchar_t) M(char16_t) \
  M(short) M(int) M(const unsigned) M(long) M(unsigned long long) M(__int128) M(Wide)
#define FLOATS(M) M(float) M(const double)
#define HOST_CLASSES(M) M(std::string) M(std::vector<int>) M(std::vector<bool>) M(Map) M(HashMap) \
  M(std::set<int>) M(std::unordered_set<int>) M(std::unique_ptr<int>) M(std::unique_ptr<int[]>) \
  M(Freed) M(std::shared_ptr<int>) M(std::function<Function>) M(std::mutex) M(std::atomic<short>)
#define OBJECTS(M) INTEGERS(M) FLOATS(M) M(long double) M(Plain) M(Scoped) M(Empty) M(Either) \
  M(Derived) M(Guarded) M(Virtual) M(Array) M(Member) M(int *const) M(std::nullptr_t) M(float4) \
  M(Pair) M(Tuple) M(Nested) M(Triple) M(Nothing) M(Complex) M(Half) M(bfloat16) M(__half)

#define IS(trait, T) FACT(std::is_##trait<T>::value)
#define KINDS(T) IS(void, T) IS(integral, T) IS(floating_point, T) IS(arithmetic, T) \
  IS(fundamental, T) IS(const, T) IS(pointer, T) IS(array, T) IS(reference, T) \
  IS(rvalue_reference, T) IS(function, T) IS(enum, T) IS(class, T) IS(union, T) IS(scalar, T) \
  IS(signed, T) IS(unsigned, T) FACT(std::is_convertible<T, float>::value) \
  FACT(std::is_convertible<int, T>::value) TYPE(std::decay_t<T>)
#define LAYOUT(T) FACT(sizeof(T)) FACT(alignof(T)) IS(empty, T) IS(trivial, T) \
  IS(trivially_copyable, T) IS(trivially_destructible, T) IS(default_constructible, T) \
  IS(copy_constructible, T) IS(move_constructible, T) IS(copy_assignable, T) IS(polymorphic, T)
#define MORE(T) IS(pod, T) IS(standard_layout, T) IS(final, T) IS(abstract, T) \
  IS(trivially_copy_constructible, T) IS(nothrow_move_constructible, T) \
  IS(nothrow_move_assignable, T)

#define LIMIT(T, name) FACT(std::numeric_limits<T>::name)
#define LIMITS(T) LIMIT(T, is_specialized) LIMIT(T, is_signed) LIMIT(T, is_integer) \
  LIMIT(T, is_exact) LIMIT(T, is_bounded) LIMIT(T, is_modulo) LIMIT(T, is_iec559) \
  LIMIT(T, has_infinity) LIMIT(T, has_quiet_NaN) LIMIT(T, has_signaling_NaN) LIMIT(T, has_denorm) \
  LIMIT(T, round_style) LIMIT(T, traps) LIMIT(T, radix) LIMIT(T, digits) LIMIT(T, digits10) \
  LIMIT(T, max_digits10) LIMIT(T, min_exponent) LIMIT(T, max_exponent) LIMIT(T, min_exponent10) \
  LIMIT(T, max_exponent10)
#define EXTREME(T, name) BITS(std::numeric_limits<T>::name())
#define EXTREMES(T) EXTREME(T, min) EXTREME(T, max) EXTREME(T, lowest) EXTREME(T, epsilon) \
  EXTREME(T, round_error) EXTREME(T, infinity) EXTREME(T, quiet_NaN) EXTREME(T, denorm_min)
#define NUMBER(T) FACT(Eigen::NumTraits<T>::IsInteger) FACT(Eigen::NumTraits<T>::IsSigned) \
  FACT(Eigen::NumTraits<T>::digits()) BITS(Eigen::NumTraits<T>::highest()) \
  BITS(Eigen::NumTraits<T>::lowest()) BITS(Eigen::NumTraits<T>::epsilon()) \
  BITS(Eigen::NumTraits<T>::dummy_precision())

#define UNARY(f) RESULT(f(1.F)) RESULT(f(1.)) RESULT(f(1)) RESULT(f(h)) RESULT(f(b)) \
  RESULT(std::f(1.F)) RESULT(std::f(1L)) RESULT(std::f(h))
#define UNARIES(M) M(abs) M(acos) M(acosh) M(asin) M(asinh) M(atan) M(atanh) M(cbrt) M(ceil) M(cos) \
  M(cosh) M(erf) M(erfc) M(exp) M(exp2) M(expm1) M(fabs) M(floor) M(ilogb) M(isfinite) M(isinf) \
  M(isnan) M(lgamma) M(llrint) M(llround) M(log) M(log10) M(log1p) M(log2) M(logb) M(lrint) \
  M(lround) M(nearbyint) M(rint) M(round) M(signbit) M(sin) M(sinh) M(sqrt) M(tan) M(tanh) \
  M(tgamma) M(trunc)
#define BINARY(f) RESULT(f(1.F, 1.F)) RESULT(f(1.F, 1.)) RESULT(f(1.F, 1)) RESULT(f(1, 1)) \
  RESULT(f(1., 1L)) RESULT(f(h, h)) RESULT(f(b, b)) RESULT(f(h, 1.F)) RESULT(std::f(1.F, 1))
#define BINARIES(M) M(atan2) M(copysign) M(fdim) M(fmax) M(fmin) M(fmod) M(hypot) M(nextafter) \
  M(pow) M(remainder)
#define NARROW(x) RESULT(x + x) RESULT(x + 1) RESULT(x - 1.F) RESULT(x * 2) \
  RESULT(x * 2.) RESULT(x / 2L) RESULT(-x) RESULT(x < x) RESULT(x++) RESULT(min(x, x)) \
  RESULT(max(x, 0.F)) RESULT(fma(x, x, x)) RESULT(pow(x, 2)) RESULT(rsqrt(x)) \
  RESULT(__shfl_sync(0, x, 0)) RESULT(Eigen::numext::abs(x)) RESULT(Eigen::numext::tanh(x))
#define INTEGER(name) TYPE(name##_t) TYPE(std::u##name##_t)

__global__ void facts(Half h, bfloat16 b, Complex z) {
  OBJECTS(KINDS) KINDS(void) KINDS(Function) KINDS(int &) KINDS(const int &&)
  OBJECTS(LAYOUT) HOST_CLASSES(LAYOUT) OBJECTS(MORE)
  INTEGERS(LIMITS) FLOATS(LIMITS) LIMITS(long double) LIMITS(Half) LIMITS(bfloat16) LIMITS(Plain)
  INTEGERS(EXTREMES) FLOATS(EXTREMES)
  NUMBER(float) NUMBER(double) NUMBER(int) NUMBER(unsigned char) NUMBER(long)
  UNARIES(UNARY) BINARIES(BINARY) NARROW(h) NARROW(b)
  INTEGER(int8) INTEGER(int64) INTEGER(int_fast8) INTEGER(int_fast16) INTEGER(int_least32)
  INTEGER(intptr) INTEGER(intmax) TYPE(size_t) TYPE(ptrdiff_t) TYPE(Eigen::Index)
  TYPE(std::common_type_t<short, char>) TYPE(std::common_type_t<const int &, int>)
  TYPE(std::common_type_t<float, long, unsigned>) TYPE(std::make_signed_t<char>)
  TYPE(std::make_unsigned_t<long>) TYPE(std::underlying_type_t<Scoped>)
  TYPE(std::remove_pointer_t<const int *const>) TYPE(std::tuple_element_t<1, Tuple>)
  FACT(std::conjunction<std::true_type, std::integral_constant<int, 2>>::value)
  FACT(std::disjunction<std::integral_constant<int, 3>, void>::value)
  FACT(Fields{kThree}.level) FACT(Fields{kThree, -1}.plain) FACT(kThree - 4 < 0) FACT(sizeof(Fields))
  RESULT(+kThree) RESULT(+kHuge) RESULT(+kVast) FACT(sizeof(Vast)) FACT(alignof(Fields))
  FACT(std::is_base_of<Empty, Derived>::value) FACT(alignof(std::aligned_storage_t<3>))
  RESULT(abs(z)) RESULT(z * 2.F) RESULT(std::pow(z, 2)) RESULT(std::pow(z, 2.)) RESULT(std::norm(z))
  RESULT(fma(1.F, 1.F, 1)) RESULT(ldexp(1, 1)) RESULT(min(1, 1U)) RESULT(max(1.F, 1.))
  FACT(std::max({4, 9, 2})) FACT(std::clamp(7, 1, 5)) FACT(std::minmax(2, 1).first)
  FACT(std::get<1>(std::make_tuple(1, 2, 3))) FACT(std::make_pair(1, 5) < std::make_pair(1, 6))
  BITS(std::min(0., -0.))
  BITS(INFINITY) BITS(-HUGE_VAL) BITS(HUGE_VALF) BITS(NAN) BITS(FLT_MAX) BITS(DBL_MIN)
  BITS(DBL_EPSILON) BITS(M_PIl - M_PI) BITS(1.L / 3 - 1. / 3) RESULT(NAN) RESULT(HUGE_VAL)
  FACT(offsetof(Derived, d[1])) FACT(sizeof(NULL)) RESULT(NULL) RESULT(INT64_MAX) RESULT(SIZE_MAX)
  FACT(__builtin_popcountll(~0ULL)) FACT(__builtin_clz(5)) FACT(__builtin_ctzl(48))
  FACT(__builtin_ffs(48)) FACT(__builtin_offsetof(Two<char, Two<short, int>>, b[1].b[2]))
  FACT(__alignof(Derived)) TYPE(__signed char) FACT(std::is_volatile<__volatile int>::value)
  MIXTURES(LAYOUT) MIXTURES(MORE) MIXTURES(CONVERSIONS) MIXTURES(MEMBERS)
  MEMBERS(Triple) MEMBERS(Complex) MEMBERS(std::less<int>) MEMBERS(std::negate<>)
  MEMBERS(std::string) MEMBERS(std::vector<int>) MEMBERS(Map) MEMBERS(HashMap)
  SWAPS(Pair) SWAPS(Tuple) SWAPS(Triple) SWAPS(Array) SWAPS(Guarded) SWAPS(UniquePair)
  FACT(std::make_pair(Traced(), 1).first.how) FACT(TracedPair(Traced(), 1).first.how)
  FACT(pair<Traced, long>(TracedPair()).first.how) FACT(Traced(std::get<0>(TracedPair())).how)
  FACT(std::get<0>(std::make_tuple(Traced(), 1)).how)
  FACT(std::get<Traced>(tuple<Traced, long>(TracedPair())).how)
  FACT(std::get<1>(tuple<long, Traced>(tuple<int, Traced>())).how)
  FACT(std::make_tuple(1, 2) < std::make_tuple(1, 2.5)) FACT(std::make_tuple(1) == std::make_tuple(2))
  FACT(std::is_invocable_v<Function, short>) FACT(std::is_invocable_v<Function, Empty>)
  FACT(std::is_invocable_v<std::plus<>, Empty, int>) FACT(std::is_invocable_r_v<void, Function, int>)
  FACT(std::is_invocable_r_v<int *, Function, int>) FACT(std::is_invocable_r_v<long, Function &, int>)
  FACT(std::is_nothrow_invocable_v<Function, int>) FACT(std::is_nothrow_invocable_v<std::negate<>, int>)
  COMPARISONS(0) COMPARISONS(1) COMPARISONS(2) COMPARISONS(3) COMPARISONS(4) COMPARISONS(5)
  COMPARISONS(6) KINDS(Fixed) KINDS(Whole) LIMITS(Whole) RESULT(pow(Fixed(), 1.F))
  RESULT(sqrt(Whole())) FACT(Heir::kSizes) IS(union, std::aligned_storage_t<3>)
  FACT(std::is_volatile_v<std::iterator_traits<volatile int *>::value_type>)
  FACT(std::is_constructible_v<Complex, volatile float &>)
  HOST_CLASSES(SPECIALS) SPECIALS(std::allocator<int>) SPECIALS(std::hash<int>)
  TYPE(std::invoke_result_t<std::plus<>, float, long>)
}
// clang-format on

void launch() { facts<<<1, 1>>>({}, {}, {}); }
