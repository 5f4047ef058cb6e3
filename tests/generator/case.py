"""One generated case, and the rules by which its parts are composed.

A form is a function that writes declarations into a case, at namespace scope, and returns text that
is valid after them in that scope. To get its own operands it asks the case, which picks other forms,
so the forms nest in each other. There are five sorts:

    VALUE   returns a constant expression of type int, from 0 to LIMIT - 1. It is the same on the host
            and the device, and is a primary or postfix expression, so it needs no parentheses
    TYPE    returns the name of a complete object type that is no array and has no cv-qualifier
    CALL    returns an int expression that the host and the device may both evaluate at run time,
            perhaps with different results
    DEVICE  returns an int expression for the device alone
    HOST    returns nothing: it writes host code, which lies between the rest
"""

import random
from collections import defaultdict
from contextlib import contextmanager

LIMIT = 1000
VALUE, TYPE, CALL, DEVICE, HOST = "value", "type", "call", "device", "host"
FORMS = defaultdict(list)
SCALARS = "char,bool,short,int,unsigned,long,float,double,std::uint8_t,std::int64_t,std::size_t"
SCALARS = SCALARS.split(",")
BOTH = "__host__ __device__"
ANONYMOUS = "namespace {"

# Conditions whose truth depends on what the compiler and the system define.
CONDITIONS = """\
defined(__NVCC__)
defined __CUDACC__
defined(__CUDACC_RTC__)
defined(__GNUC__) && __GNUC__ >= 5
defined(__clang__)
defined(_MSC_VER) || !defined(__linux__)
__cplusplus >= 201703L
__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1102
CUDART_VERSION >= 11000
INT_MAX > 40000
LONG_MAX == INT_MAX
CHAR_MIN < 0
UINTPTR_MAX >> 32
__SIZEOF_POINTER__ == 8
__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
defined(__x86_64__) || defined(__aarch64__)
defined(__GLIBCXX__)
defined(M_PI) && defined(EXIT_FAILURE)
defined(NDEBUG)
defined(__cpp_if_constexpr)
__has_include(<unistd.h>)
__has_include("absent.h")
NEVER_DEFINED + 1 == 1
-1 > 0u""".splitlines()


def form(sort, weight=1):
    def register(function):
        FORMS[sort] += [function] * weight
        return function

    return register


class Case:
    """The same seed and number always give the same text. Every name holds the number."""

    def __init__(self, seed, number):
        self.random = random.Random(f"{seed}:{number}")
        self.number = number
        self.lines = []
        self.names = 0
        self.depth = 0
        self.budget = self.random.randint(3, 12)  # how many more forms it may use
        # nvcc gives all of a file's anonymous namespaces one name, and fails where it sees two.
        self.anonymous_allowed = True
        self.has_anonymous = False

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def shuffled(self, *items):
        return self.random.sample(items, len(items))

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.number}_{self.names}"

    def literal(self):
        number = self.random.randrange(LIMIT)
        return self.pick(str(number), str(number), hex(number), f"0{number:o}", bin(number))

    def scalar(self):
        return self.pick(*SCALARS)

    def condition(self):
        one, other = self.pick(*CONDITIONS), self.pick(*CONDITIONS)
        return self.pick(one, one, f"!({one})", f"({one}) && ({other})", f"({one}) != ({other})")

    def specifiers(self):
        """For a constexpr function."""
        return self.pick(
            "constexpr",
            "static constexpr",
            "inline constexpr",
            f"{BOTH} constexpr",
            f"constexpr {BOTH}",
            "__device__ __host__ static constexpr",
            f"{BOTH} __forceinline__ constexpr",
            "[[nodiscard]] constexpr",
            "__attribute__((unused)) constexpr",
        )

    def write(self, *lines):
        self.lines += lines

    def declare(self, *declarations):
        """Writes each plainly, or has the preprocessor produce it."""
        for text in declarations:
            way = self.random.randrange(24)
            macro = self.name("M") if way < 4 else None
            if way == 0:
                self.write(f"#define {macro} {text}", macro)
            elif way == 1:
                self.write(f"#define {macro}(...) __VA_ARGS__", f"{macro}({text})")
            elif way == 2:
                self.write(f"#define {macro}() \\", f"  {text}", f"{macro}()", f"#undef {macro}")
            elif way == 3 and BOTH in text:
                self.write("#ifdef __CUDACC__", f"#define {macro} {BOTH}", "#else")
                self.write(f"#define {macro}", "#endif", text.replace(BOTH, macro))
            elif way == 4:
                self.write(f"/* }} __global__ < */ {text} // {{ '")
            elif way == 5 and '"' not in text:
                self.write(*text.replace("{ ", "{\n  ").replace("; ", ";\n  ").splitlines())
            else:
                self.write(text)

    @contextmanager
    def namespace(self):
        """Opens a scope, and gives the prefix by which its names are reached after it."""
        outer, inner = self.name("n"), self.name("n")
        choices = [
            (f"namespace {outer} {{", f"{outer}::"),
            (f"namespace {outer}::{inner} {{", f"{outer}::{inner}::"),
            (f"namespace {outer} {{ namespace {{", f"{outer}::"),
            (f"namespace {outer} {{ inline namespace {inner} {{", f"{outer}::"),
            (f"inline namespace {outer} {{", self.pick("", f"{outer}::")),
            ('extern "C++" {', ""),
        ]
        if self.anonymous_allowed:
            choices.append((ANONYMOUS, ""))
        opening, prefix = self.pick(*choices)
        allowed = self.anonymous_allowed
        self.has_anonymous |= ANONYMOUS in opening
        if "namespace" in opening:
            self.anonymous_allowed = "inline" not in opening and ANONYMOUS not in opening
        self.write(opening)
        yield prefix
        self.write("}" * opening.count("{"))
        self.anonymous_allowed = allowed

    def reach(self, prefix, name):
        """One of the ways to use a name from a closed namespace."""
        way = self.random.randrange(5) if prefix else None
        if way == 0 or (way == 1 and self.has_anonymous):
            self.declare(f"using {prefix}{name};")
        elif way == 1:
            self.declare(f"using namespace {prefix[:-2]};")
        elif way == 2:
            alias = self.name("n")
            self.declare(f"namespace {alias} = {prefix[:-2]};")
            return f"{alias}::{name}"
        return name if way in (0, 1) else prefix + name

    def expand(self, sort):
        """Runs a form of that sort. Gives None when the case is large enough."""
        if self.budget <= 0 or self.chance(self.depth * 0.2):
            return None
        self.budget -= 1
        self.depth += 1
        if sort != HOST and self.chance(0.12):
            self.pick(*FORMS[HOST])(self)
        result = self.pick(*FORMS[sort])(self)
        self.depth -= 1
        return result

    def value(self):
        return self.expand(VALUE) or self.literal()

    def values(self, count):
        """They are made in any order, so that each has the same chance to be more than a literal."""
        return self.shuffled(*(self.value() for _ in range(count)))

    def type(self):
        return self.expand(TYPE) or self.scalar()

    def call(self):
        return self.expand(CALL) or self.value()

    def device(self):
        return self.expand(DEVICE) or self.call()

    def bounded(self, expression):
        """Makes a VALUE of a constant expression that is not negative."""
        return f"int(({expression}) % {LIMIT})"
