"""Forms that give types."""

import re

from generator.case import BOTH, TYPE, VALUE, form
from generator.values import comparison


def special_member(c, name):
    """Most are for the host alone, and some decide whether a derived class reuses the padding."""
    return c.pick(
        "",
        "",
        f"{name}() {{}}",
        f"~{name}() {{}}",
        f"{name}() = default;",
        f"{BOTH} {name}() {{}}",
        f"{name} &operator=(const {name} &) {{ return *this; }}",
        f"{name}() = default; explicit {name}(const std::string &text) {{ std::puts(text.c_str()); }}",
        "std::vector<int> shape() const { return {1, 2}; }",
        "static std::string label; void print() const;",
        "private: char hidden; public:",
        "virtual void reset() {}",
    )


def fields(c, plain=False):
    made = []
    for _ in range(c.pick(1, 2, 2, 3)):
        name, kind = c.name("m"), c.scalar() if plain else c.type()
        made.append(
            c.pick(
                f"{kind} {name};",
                f"{kind} {name};",
                f"{kind} {name}[{c.pick(2, 3, '1 << 1', '(1 < 2) + 2')}];",
                f"{kind} {name}, *{name}p;",
                f"{kind} {name}; char {name}c;",
                f"{kind} {name} __attribute__((aligned({c.pick(4, 16)})));",
                f"{kind} {name}; unsigned {name}b : {c.pick(1, 7, 20)}, : {c.pick(0, 3)}, {name}c : 9;",
                f"{kind} {name}; union {{ short {name}s; char {name}c[3]; }};",
                f"{kind} {name}; int (*{name}f)(int);",
            )
        )
    return " ".join(made)


@form(TYPE, 4)
def structure(c):
    name, body = c.name("S"), fields(c)
    attribute = c.pick("", "", "", "__align__(16) ", "__attribute__((aligned(32))) ")
    head = c.pick(f"struct {attribute}{name} {{", f"class {attribute}{name} {{ public:")
    c.declare(f"{head} {special_member(c, name)} {body} }};")
    return name


@form(TYPE)
def unnamed_structure(c):
    name = c.name("T")
    c.declare(
        f"typedef {c.pick('struct', 'union')} {{ {fields(c, plain=True)} }} {name}, *{name}p;"
    )
    return name


def derive(c):
    """A class whose member `last` may lie in its bases' padding."""
    name, bases = c.name("S"), []
    for _ in range(c.pick(1, 1, 2)):
        base = c.name("S")
        body = c.pick(f"{fields(c)} char tail;", "double wide; char tail;", "")
        c.declare(f"struct {base} {{ {special_member(c, base)} {body} }};")
        bases.append(c.pick("", "public ") + base)
    c.declare(f"struct {name} : {', '.join(bases)} {{ {c.pick('char', 'short', 'int')} last; }};")
    return name


form(TYPE, 3)(derive)


@form(VALUE, 2)
def offset(c):
    return c.bounded(f"offsetof({derive(c)}, last)")


@form(TYPE, 2)
def packed(c):
    name, body, width = c.name("S"), fields(c, plain=True), c.pick(1, 2, 4)
    # nvcc's own host and device code disagree on a packed bit-field of no width, and under the
    # pragma on an aligned field.
    body = body.replace(": 0,", ": 5,")
    plain = f"struct {name} {{ char first; {body} }};"
    unaligned = re.sub(r" __attribute__\(\(aligned\(\d+\)\)\)", "", plain)
    c.write(
        *c.pick(
            [f"#pragma pack(push, {width})", unaligned, "#pragma pack(pop)"],
            [f"#pragma pack({width})", unaligned, "#pragma pack()"],
            [f'_Pragma("pack(push, {width})") {unaligned} _Pragma("pack(pop)")'],
            [f"struct __attribute__((packed)) {name} {{ char first; {body} }};"],
            [plain[:-1], f"#if {c.condition()}", "__attribute__((packed))", "#endif", ";"],
        )
    )
    return name


@form(TYPE, 2)
def alias(c):
    name, kind = c.name("T"), c.type()
    c.declare(
        c.pick(
            f"using {name} = {kind};",
            f"typedef {kind} {name}a[2], {name};",
            f"{kind} typedef {name};",
            f"typedef {kind} (*{name})[3];",
            f"using {name} = std::conditional_t<{comparison(c, f'sizeof({kind})')}, {kind}, short>;",
            f"{kind} {name}f(int); using {name} = decltype({name}f(1));",
            f"extern {kind} *{name}v; using {name} = std::remove_pointer_t<decltype({name}v)>;",
            f"template <class U> using {name}t = U; using {name} = {name}t<{name}t<{kind}>>;",
        )
    )
    return name


@form(TYPE, 2)
def class_template(c):
    name, made, kind, count = c.name("S"), c.name("T"), c.type(), c.value()
    body = f"T items[N]; {special_member(c, name)} struct Inner {{ char c; T t; }};"
    c.declare(f"template <class T, int N = 1 << 1> struct {name} {{ {body} }};")
    if c.chance():
        c.declare(
            f"template <int N> struct {name}<{kind}, N> {{ char c[N]; using Inner = long; }};"
        )
    use = c.pick(f"<{kind}>", f"<{kind}, {count} % 3 + 1>", f"<{name}<{kind}>>", f"<{kind}>::Inner")
    c.declare(f"using {made} = {name}{use};")
    return made


@form(TYPE, 2)
def in_namespace(c):
    name = c.name("T")
    with c.namespace() as prefix:
        c.declare(f"using {name} = {c.type()};")
    return c.reach(prefix, name)


@form(TYPE)
def enumeration(c):
    name = c.name("E")
    base = c.pick("", " : char", " : std::uint16_t", " : long long")
    c.declare(f"enum {c.pick('', 'class ')}{name}{base} {{ {name}a, {name}b = 1 << 6 }};")
    return name


@form(TYPE)
def library_type(c):
    name, a, b = c.name("T"), c.scalar(), c.scalar()
    kinds = [f"std::pair<{a}, {b}>", f"std::array<{a}, 3>", f"std::tuple<{a}, char, {b}>"]
    c.declare(f"using {name} = {c.pick(*kinds, 'float4', 'char3', 'dim3', 'double2', '__int128')};")
    return name
