"""Forms that give constants through the preprocessor."""

from generator.case import TYPE, VALUE, form


def frozen(c, expression):
    """Keeps a value that depends on where a macro is expanded."""
    name = c.name("v")
    c.declare(f"constexpr int {name} = {c.bounded(expression)};")
    return f"int({name})"


@form(VALUE)
def macro(c):
    name, other, value = c.name("M"), c.name("M"), c.value()
    definitions, use = c.pick(
        ([f"{name} {value}"], name),
        ([f"{name}(x) (x)"], f"{name}(({value}))"),
        ([f"{name}(x, ...) __VA_ARGS__"], f"{name}(unused, {value})"),
        ([f"{name} {other}", f"{other}() {value}"], f"{name}()"),
        ([f"{name}(f, ...) f(0, ##__VA_ARGS__)", f"{other}(x) {value}"], f"{name}({other})"),
        (
            [f"{name}(...) {other}(__VA_ARGS__, 3, 2, 1)", f"{other}(a, b, c, n, ...) n"],
            f"{name}(p, q)",
        ),
        ([f"{name}(x) {other}(x)", f"{other}(x) int(sizeof #x)"], f"{name}(INT_MAX + a)"),
    )
    c.write(*(f"#define {definition}" for definition in definitions))
    return use


@form(VALUE, 2)
def pasting(c):
    stem, paste, suffix, (a, b) = c.name("v"), c.name("M"), c.name("M"), c.values(2)
    c.write(f"#define {paste}_(a, b) a##b", f"#define {paste}(a, b) {paste}_(a, b)")
    c.write(f"#if {c.condition()}", f"#define {suffix} x", "#else", f"#define {suffix} y", "#endif")
    c.declare(f"constexpr int {stem}x = {a};", f"constexpr int {paste}_({stem}, y) = {b};")
    return f"int({paste}({stem}, {suffix}))"


@form(VALUE, 3)
def conditional(c):
    name = c.name("v")
    for directive in [f"#if {c.condition()}", *[f"#elif {c.condition()}"] * c.chance(0.3), "#else"]:
        c.write(directive)
        c.declare(f"constexpr int {name} = {c.value()};")
    c.write("#endif")
    return f"int({name})"


@form(VALUE)
def conditional_inside(c):
    """The branches hold parts of one declaration."""
    name, (a, b) = c.name("S"), c.values(2)
    c.write(f"#if {c.condition()}", f"struct {name} {{ enum {{ value = {a}", "#else")
    c.write(f"struct {name} {{ char m; enum : long {{ value = {b}", "#endif", "}; };")
    return f"int({name}::value)"


@form(VALUE)
def fallback(c):
    name = c.name("M")
    known = c.pick(
        *"CHAR_BIT EXIT_FAILURE FLT_MANT_DIG SEEK_END __GNUC__ __SIZEOF_LONG__ ABSENT".split()
    )
    value = c.value()
    c.write(
        f"#ifndef {known}", f"#define {name} {value}", "#else", f"#define {name} {known}", "#endif"
    )
    return name


@form(VALUE)
def pushed(c):
    name, (a, b) = c.name("M"), c.values(2)
    c.write(f"#define {name} {a}", f'#pragma push_macro("{name}")', f"#undef {name}")
    c.write(f"#define {name} {b}")
    inner = frozen(c, name)
    c.write(c.pick(f'#pragma pop_macro("{name}")', f'_Pragma("pop_macro(\\"{name}\\")")'))
    return c.bounded(f"{name} * 2 + {inner}")


@form(VALUE)
def counter(c):
    first = frozen(c, c.pick("__COUNTER__", "__LINE__"))
    if c.chance():
        c.declare(f"inline int {c.name('host')}() {{ return std::to_string(__COUNTER__).size(); }}")
    return frozen(c, f"__COUNTER__ * 3 + {first}")


@form(VALUE, 2)
def x_macro(c):
    rows, each, name = c.name("M"), c.name("M"), c.name("s")
    kinds = c.shuffled("float", "double", "int", "short")[:3]
    table = " ".join(f"X({kind}, {value})" for kind, value in zip(kinds, c.values(3)))
    first, row, last, use = c.pick(
        (
            f"template <class T> struct {name} {{ static const int value = 0; }};",
            f"template <> struct {name}<T> {{ static const int value = __VA_ARGS__; }};",
            "",
            f"{name}<{kinds[1]}>::value",
        ),
        (
            f"constexpr int {name}(long double) {{ return 0; }}",
            f"{c.specifiers()} int {name}(T) {{ return __VA_ARGS__; }}",
            "",
            f"{name}({kinds[2]}())",
        ),
        ("enum {", f"{name}_##T = __VA_ARGS__,", "};", f"{name}_{kinds[0]}"),
        (f"struct {name} {{", "T m_##T[(__VA_ARGS__) % 3 + 1];", "};", f"sizeof({name})"),
    )
    c.write(f"#define {rows}(X) {table}", f"#define {each}(T, ...) {row}")
    c.write(first, f"{rows}({each})", last, f"#undef {each}")
    return c.bounded(use)


@form(TYPE)
def conditional_type(c):
    name = c.name("T")
    for directive in (f"#if {c.condition()}", "#else"):
        c.write(directive)
        c.declare(f"typedef {c.type()} {name};")
    c.write("#endif")
    return name
