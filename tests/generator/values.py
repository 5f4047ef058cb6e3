"""Forms that give constants: declarations, specialisations, overloads and name lookup."""

from generator.case import BOTH, VALUE, form

# Names that the standard library or other parts of a file also use.
COMMON_NAMES = "size value vector string count data type min map list get first apply".split()


def comparison(c, left):
    """A condition that may stand bare in a list of template arguments."""
    bound = c.pick(1, 2, 4, 8, 16, 300)
    return c.pick(
        f"{left} <= {bound}",
        f"{left} < {bound}",
        f"({left} > {bound})",
        f"{left} >= {bound}",
        f"{left} << 1 < {bound}",
        f"({left} >> 1) != {bound}",
        f"{left} % 2 == 0",
        f"1 < {left} && {left} < {bound}",
    )


def arithmetic(c, operand):
    """An int that may stand bare in a list of template arguments."""
    return c.pick(
        operand,
        f"1 << {operand} % 8",
        f"({operand} >> 1)",
        f"{operand} <= 500 ? 3 : 4",
        f"500 < {operand}",
        f"({operand} > 99) + 1",
    )


@form(VALUE, 3)
def constant(c):
    name, other, value = c.name("v"), c.name("v"), c.value()
    c.declare(
        c.pick(
            f"constexpr int {name} = {value};",
            f"const int {name}(+{value});",
            f"static int const {name}{{{value}}};",
            f"inline constexpr auto {name} = {value};",
            f"constexpr int ({name}) = {value};",
            f"const int {other} = {value}, {name} = {other} / 2;",
            f"constexpr int {other}[] = {{1, {value}}}, {name} = {other}[1];",
            f"constexpr int {other} = 7, *{other}p = nullptr, {name} = {other} < {value};",
            f"[[maybe_unused]] constexpr int {name} __attribute__((aligned(16))) = {value};",
            f"alignas(8) constexpr decltype(1 << 2) {name} [[maybe_unused]] = {value};",
            f"extern const int {name}; const int {name} = {value};",
            f"constexpr struct {{ int m; }} {other} = {{{value}}}; constexpr int {name} = {other}.m;",
            f"constexpr int {name} = [](int x) {{ return x / 3; }}({value});",
            f"constexpr double {other} = {value} * 0.37; constexpr int {name} = {other};",
        )
    )
    return f"int({name})"


@form(VALUE)
def enumerator(c):
    kind, first, name, value = c.name("E"), c.name("e"), c.name("e"), c.value()
    body = f"{{ {first} = {value} / 2, {name} }}"
    text, prefix = c.pick(
        (f"enum {body};", ""),
        (f"enum {kind} : short {body};", ""),
        (f"typedef enum {body} {kind};", ""),
        (f"enum class {kind} : long; enum class {kind} : long {body};", f"{kind}::"),
        (f"struct {kind} {{ enum {body}; std::string text; }};", f"{kind}::"),
    )
    c.declare(text)
    return f"int({prefix}{name})"


@form(VALUE, 2)
def combination(c):
    a, b = c.values(2)
    return c.bounded(f"{a} {c.pick('+', '*', '^', '|', '* 3 +')} {b}")


@form(VALUE, 3)
def in_namespace(c):
    name = c.name("v")
    with c.namespace() as prefix:
        c.declare(f"constexpr int {name} = {c.value()};")
    return f"int({c.reach(prefix, name)})"


@form(VALUE, 4)
def layout(c):
    kind = c.type()
    return c.bounded(f"sizeof({kind}) * 7 + alignof({kind})")


@form(VALUE, 2)
def trait(c):
    kind = c.type()
    traits = """is_trivially_copyable is_empty is_standard_layout is_polymorphic is_class is_aggregate
        is_trivially_destructible is_default_constructible is_copy_assignable is_arithmetic"""
    one, other = c.shuffled(*traits.split())[:2]
    return f"(std::{one}<{kind}>::value + 2 * std::{other}_v<{kind}>)"


@form(VALUE, 2)
def function(c):
    name, (a, b), specifiers = c.name("f"), c.values(2), c.specifiers()
    body = f"{{ return (x + {a}) / 2; }}"
    c.declare(
        *c.pick(
            [f"{specifiers} int {name}(int x = {b}) {body}"],
            [f"{specifiers} auto {name}(int x = 1 < {b}) noexcept -> int {body}"],
            [f"{specifiers} int ({name})(int x = {b}, int (*)(int) = nullptr) {body}"],
            [f"{specifiers} int {name}(int = {b});", f"{specifiers} int {name}(int x) {body}"],
            [f"template <int x = {arithmetic(c, b)}> {specifiers} decltype(auto) {name}() {body}"],
            [
                f"template <class T = int> {specifiers} auto {name}(T x = {b}) -> decltype(x << 1) {body}"
            ],
        )
    )
    return f"{name}()"


@form(VALUE, 2)
def member(c):
    owner, name, value = c.name("S"), c.pick(*COMMON_NAMES), c.value()
    inside, outside, use = c.pick(
        (f"static constexpr int {name} = {value};", "", f"int({owner}::{name})"),
        (
            f"static const int {name};",
            f"const int {owner}::{name} = {value};",
            f"int({owner}::{name})",
        ),
        (f"int {name} = {value};", "", f"int({owner}{{}}.{name})"),
        (f"int {name}; constexpr {owner}() : {name}{{{value}}} {{}}", "", f"int({owner}().{name})"),
        (
            f"{BOTH} static constexpr int {name}();",
            f"{BOTH} constexpr int {owner}::{name}() {{ return {value}; }}",
            f"{owner}::{name}()",
        ),
        (
            f"template <int N> constexpr int {name}() const;",
            f"template <int N> constexpr int {owner}::{name}() const {{ return N; }}",
            f"({owner}().{name}<{arithmetic(c, value)}>())",
        ),
    )
    host = c.pick("", "std::string describe() const { return std::to_string(1); }", "void load();")
    c.declare(f"struct {owner} {{ {' '.join(c.shuffled(inside, host))} }};")
    if outside:
        c.declare(outside)
    return use


@form(VALUE, 2)
def template_default(c):
    name, value = c.name("S"), c.value()
    extra = c.pick(
        "", f", bool B = {comparison(c, 'sizeof(T)')}", ", class = std::pair<T, std::pair<T, T>>"
    )
    body = f"{{ static constexpr int value = N + {'B' if 'bool' in extra else 0}; }}"
    c.declare(f"template <class T, int N = {arithmetic(c, value)}{extra}> struct {name} {body};")
    return c.bounded(f"{name}<{c.type()}>::value")


@form(VALUE, 3)
def partial_specialisation(c):
    name, kind, (a, b) = c.name("S"), c.type(), c.values(2)
    pattern, argument = c.pick(
        (f"T, std::enable_if_t<{comparison(c, 'sizeof(T)')}>", kind),
        (f"T, typename std::enable_if<{comparison(c, 'alignof(T)')}>::type", kind),
        ("T *", c.pick(kind, f"{kind} *")),
        ("const T", c.pick(kind, f"const {kind}")),
        ("T[1 << 2]", f"{kind}[{c.pick(3, 4)}]"),
        ("std::pair<T, std::pair<T, T>>", f"std::pair<{kind}, std::pair<{kind}, {kind}>>"),
        ("T, std::void_t<decltype(std::declval<T>() << 1)>", kind),
        ("T (*)(int)", f"{kind} (*)(int)"),
    )
    c.declare(
        f"template <class T, class = void> struct {name} {{ static constexpr int value = {a}; }};",
        f"template <class T> struct {name}<{pattern}> : std::integral_constant<int, {b}> {{}};",
    )
    return f"int({name}<{argument}>::value)"


@form(VALUE, 3)
def explicit_specialisation(c):
    name, (a, b) = c.name("s"), c.values(2)
    if c.chance():
        parameter, special = "class T", c.type()
    else:
        parameter, special = "int N", arithmetic(c, c.value())
    used = special if c.chance(0.8) else "void" if parameter == "class T" else "2"
    general, particular, use = c.pick(
        (
            f"struct {name} {{ enum {{ value = {a} }}; }};",
            f"struct {name}<{special}> {{ enum {{ value = {b} }}; }};",
            "::value",
        ),
        (f"constexpr int {name} = {a};", f"constexpr int {name}<{special}> = {b};", ""),
        (
            f"{BOTH} constexpr int {name}() {{ return {a}; }}",
            f"{BOTH} constexpr int {name}<{special}>() {{ return {b}; }}",
            "()",
        ),
        (
            f"struct {name} {{ static constexpr int get() {{ return {a}; }} }};",
            f"constexpr int {name}<{special}>::get() {{ return {b}; }}",
            "::get()",
        ),
    )
    c.declare(f"template <{parameter}> {general}", f"template <> {particular}")
    return f"int({name}<{used}>{use})"


@form(VALUE, 2)
def overloads(c):
    name, kind, values = c.name("f"), c.type(), c.values(3)
    test = comparison(c, "sizeof(T)")
    heads = c.pick(
        [("", "(const void *)"), ("", f"({kind} *)"), ("template <class T> ", "(T **)")],
        [("", "(...)"), ("template <class T> ", "(const T *)"), ("", "(bool)")],
        [
            (f"template <class T, std::enable_if_t<{test}, int> = 0> ", "(T *)"),
            ("", "(const volatile void *)"),
        ],
    )
    for (head, parameters), value in zip(c.shuffled(*heads), values):
        specifiers = "constexpr" if parameters == "(...)" else c.specifiers()
        c.declare(f"{head}{specifiers} int {name}{parameters} {{ return {value}; }}")
    return f"int(std::integral_constant<int, {name}(({kind} *)nullptr)>::value)"


@form(VALUE, 2)
def host_overload(c):
    """Only the type of a call is used, so the function that it chooses may be the host's."""
    name, kind, (a, b) = c.name("f"), c.type(), c.values(2)
    body = c.pick(";", " { throw std::string(); }")
    c.declare(
        *c.shuffled(
            f"{c.pick('', BOTH)} char (&{name}(const void *))[{a} + 1];",
            f"inline auto {name}({kind} *) -> char (&)[{b} + 1]{body}",
        )
    )
    return f"int(sizeof({name}(({kind} *)0)) - 1)"


@form(VALUE, 2)
def argument_dependent_lookup(c):
    space, tag, name, caller = c.name("n"), c.name("S"), c.name("f"), c.name("f")
    a, b = c.values(2)
    found = f"constexpr int {name}({tag}) {{ return {b}; }}"
    friend = c.chance()
    c.declare(
        f"template <class T> constexpr int {name}(T) {{ return {a}; }}",
        f"template <class T> {c.specifiers()} int {caller}(T t) {{ return {name}(t); }}",
        f"namespace {space} {{ struct {tag} {{ {f'friend {found}' if friend else ''} }}; }}",
    )
    if not friend:
        c.declare(f"namespace {space} {{ {found} }}")
    return f"{caller}({space}::{tag}{{}})"


@form(VALUE, 3)
def operator(c):
    """Without the operator, the conversion to int would give another number."""
    name, (a, b) = c.name("S"), c.values(2)
    sign = c.pick(*"+ - * < << <= > >> >= == & ^ && %".split())
    inside, outside = c.pick(
        (f"constexpr int operator{sign}(int) const {{ return {b}; }}", ""),
        (f"friend {BOTH} constexpr int operator{sign}({name}, int) {{ return {b}; }}", ""),
        ("", f"{c.specifiers()} int operator{sign}({name}, int) {{ return {b}; }}"),
        (
            "",
            f"template <class T, std::enable_if_t<std::is_same<T, {name}>::value, int> = 0> "
            f"constexpr int operator{sign}(T, int) {{ return {b}; }}",
        ),
    )
    c.declare(f"struct {name} {{ constexpr operator int() const {{ return {a}; }} {inside} }};")
    if outside:
        c.declare(outside)
    return f"({name}{{}} {sign} 2)"


@form(VALUE)
def call_operator(c):
    name, value = c.name("S"), c.value()
    declared, use = c.pick(
        ("int operator()(int = 0)", f"{name}{{}}()"),
        ("int operator[](long)", f"{name}{{}}[1]"),
        ("explicit operator int()", f"static_cast<int>({name}{{}})"),
        ("int operator~()", f"(~{name}())"),
        ("int operator,(int)", f"({name}{{}}, 1)"),
    )
    c.declare(f"struct {name} {{ {BOTH} constexpr {declared} const {{ return {value}; }} }};")
    return use


@form(VALUE)
def literal_operator(c):
    suffix, value = c.name("_u"), c.value()
    head = c.pick(
        f'constexpr int operator""{suffix}(unsigned long long)',
        f'template <char...> constexpr int operator"" {suffix}()',
    )
    c.declare(f"{head} {{ return {value}; }}")
    return f"(12{suffix})"


@form(VALUE, 2)
def deduction_guide(c):
    name, kind, source = c.name("S"), c.type(), c.pick("int", "double", "char")
    guide = c.pick(
        f"{name}({source})", f"template <class U> {name}(U)", f"explicit {name}({source})"
    )
    constructor = f"template <class U> {BOTH} constexpr {name}(U) {{}}"
    c.declare(
        f"template <class T = char[3]> struct {name} {{ {constructor} static constexpr int size = sizeof(T); }};",
        f"{guide} -> {name}<{kind}>;",
    )
    return c.bounded(f"decltype({name}({source}(1)))::size")


@form(VALUE, 3)
def detection(c):
    """Asks whether a class has a member that only the host can use."""
    owner, detector, name = c.name("S"), c.name("D"), c.pick(*COMMON_NAMES)
    declared, test = c.pick(
        (f'void {name}() {{ std::puts(""); }}', f"decltype(std::declval<T &>().{name}())"),
        (f"int {name}(int) const;", f"decltype(&T::{name})"),
        (f"std::string {name}() const {{ return {{}}; }}", f"decltype(std::declval<T>().{name}())"),
        (f"static void {name}(const std::vector<int> &) {{}}", f"decltype(&T::{name})"),
        (f"using {name} = std::vector<float>;", f"typename T::{name}"),
        (f"static int {name};", f"decltype(T::{name})"),
        (f'{owner}(int, int) {{ std::puts(""); }}', "decltype(T(1, 2))"),
        (
            f"bool operator<(const {owner} &) const;",
            "decltype(std::declval<T>() < std::declval<T>())",
        ),
    )
    c.declare(f"struct {owner} {{ {c.type()} m; {declared if c.chance(0.85) else ''} }};")
    a, b = c.values(2)
    if c.chance():
        c.declare(
            f"template <class, class = void> struct {detector} : std::false_type {{}};",
            f"template <class T> struct {detector}<T, std::void_t<{test}>> : std::true_type {{}};",
        )
        return f"({detector}<{owner}>::value ? {a} : {b})"
    c.declare(
        f"template <class T> char {detector}(int, std::void_t<{test}> * = nullptr);",
        f"template <class> long {detector}(long);",
    )
    return f"(sizeof({detector}<{owner}>(0)) == 1 ? {a} : {b})"


@form(VALUE, 2)
def hiding(c):
    outer, inner, third = c.name("n"), c.name("n"), c.name("n")
    name, result, (a, b) = c.pick(*COMMON_NAMES), c.name("v"), c.values(2)
    nearer = c.pick(
        f"constexpr int {name} = {b};",
        f"enum {{ {name} = {b} }};",
        f"namespace {{ const int {name} = {b}; }}",
        f"inline namespace {third} {{ const int {name} = {b}; }}",
        f"namespace {third} {{ const int {name} = {b}; }} using {third}::{name};",
        f"namespace {third} {{ const int {name} = {b}; }} using namespace {third};",
        f"namespace {third} {{ std::string {name}; }}",
    )
    c.write(f"namespace {outer} {{")
    c.declare(f"constexpr int {name} = {a};")
    c.write(f"namespace {inner} {{")
    c.declare(nearer, f"constexpr int {result} = {name};")
    c.write("} }")
    return f"int({outer}::{inner}::{result})"


@form(VALUE)
def inherited_overload(c):
    base, derived, name, (a, b) = c.name("S"), c.name("S"), c.pick(*COMMON_NAMES), c.values(2)
    using = f"using {base}::{name};" if c.chance(0.7) else ""
    c.declare(
        f"struct {base} {{ {BOTH} static constexpr int {name}(int) {{ return {a}; }} }};",
        f"struct {derived} : {base} {{ {using} static constexpr int {name}(long) {{ return {b}; }} }};",
    )
    return f"{derived}::{name}(1)"


@form(VALUE)
def pack(c):
    name, values = c.name("s"), c.values(c.pick(1, 2, 3))
    if c.chance():
        fold = c.pick("(0 + ... + N)", "((N < 500) + ...)", "(sizeof...(N) << 2)", "(N ^ ...)")
        c.declare(f"template <int... N> constexpr int {name} = {fold};")
    else:
        c.declare(
            f"template <int...> constexpr int {name} = 1;",
            f"template <int N, int... R> constexpr int {name}<N, R...> = N + 2 * {name}<R...>;",
        )
    return c.bounded(f"{name}<{', '.join(values)}>")


@form(VALUE)
def library_constant(c):
    kind, (a, b) = c.scalar(), c.values(2)
    return c.pick(
        f"int(std::numeric_limits<{kind}>::digits)",
        f"int(std::integral_constant<int, std::max(int({a}), int({b}))>::value)",
        c.bounded(f"std::tuple_size<std::tuple<{kind}, int>>::value + {a}"),
        c.bounded(f"sizeof(std::common_type_t<{kind}, short>) + {b}"),
        c.bounded(f"std::make_index_sequence<{a} % 5>::size() + {b}"),
        c.bounded(f"sizeof(std::array<{kind}, 1 << 2>) + {a}"),
    )
