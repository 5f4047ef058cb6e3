"""What a library did under mock_runtime.c, and how two such records differ."""

import difflib
import re
import subprocess
from collections import namedtuple
from itertools import zip_longest

from oracle.image import Image

# A kernel or a variable. `symbol` is its name in `image`, and `name` what both builds would call it.
Entity = namedtuple("Entity", "name symbol image size")
# `digits` are hexadecimal, or UNSET. `in_address` says that it may be part of a host's pointer.
Byte = namedtuple("Byte", "digits in_address")
UNSET = ".."
# `entity` is the one that the call names, if any. `data` has the Bytes of each argument or copy.
Call = namedtuple("Call", "verb entity words data")
# `kind` is CODE for a kernel's instructions, which may differ and still give equal numbers.
Difference = namedtuple("Difference", "kind text")
CODE, BEHAVIOUR = "code", "behaviour"

UNREGISTERED = Entity("something that is not registered", None, None, 0)
# Namespaces that one compiler adds, or that hold a library's version.
ADDED_NAMESPACES = re.compile(
    r"(\(anonymous namespace\)|\b(opkiln_anonymous|_INTERNAL_|_GLOBAL__N_|__cxx11|__\d+|CUB_\d|THRUST_\d)\w*)::"
)
FILE_PREFIX = re.compile(r"^__nv_static_\d+_\w+?_(?=_Z)")


def plain_names(symbols):
    text = "".join(FILE_PREFIX.sub("", symbol) + "\n" for symbol in symbols)
    shown = subprocess.run(["c++filt"], input=text, capture_output=True, text=True, check=True)
    return [ADDED_NAMESPACES.sub("", name) for name in shown.stdout.splitlines()]


def read_bytes(word, twin):
    """The bytes of a word of the trace, given that word from a run with another fill."""
    found, others = (re.findall(r"(\??)(\w\w)", text) for text in (word, twin))
    return [
        Byte(digits if digits == other else UNSET, bool(mark))
        for (mark, digits), (_, other) in zip(found, others)
    ]


class Trace:
    """`run(fill)` runs the library in `folder` and gives its failure, or None."""

    def __init__(self, folder, run):
        self.folder = folder
        self.images = {}
        run("a")
        self.kernels = self.registered("kernel")
        self.variables = self.registered("variable")
        with open(folder / "sizes", "w") as sizes:
            for kernel in self.kernels:
                parameters = kernel.image.parameters(kernel.symbol)
                print(len(parameters), *(size for _, size in parameters), file=sizes)
        run("U")
        other_fill = self.lines()
        self.failure = run("*")
        self.calls = [
            self.parse(line, twin or line)
            for line, twin in zip_longest(self.lines(), other_fill)
            if line and line[0] not in ("kernel", "variable")
        ]

    def lines(self):
        path = self.folder / "trace"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [line.split() for line in lines]

    def image(self, number):
        if number not in self.images:
            self.images[number] = Image(self.folder / f"image{number}")
        return self.images[number]

    def registered(self, verb):
        lines = [line for line in self.lines() if line[0] == verb]
        return [
            Entity(name, line[2], self.image(line[1]), int(line[3]) if line[3:] else 0)
            for line, name in zip(lines, plain_names(line[2] for line in lines))
        ]

    def parse(self, line, twin):
        verb, *words = [word for word in line if not word.startswith("=")]
        table = {"launch": self.kernels, "function": self.kernels, "symbol": self.variables}
        entity = None
        if verb in table:
            number = int(words.pop(0))
            entity = table[verb][number] if number >= 0 else UNREGISTERED
        data = [read_bytes(word, other) for word, other in zip(line, twin) if word.startswith("=")]
        return Call(verb, entity, words, data)


def spell(call):
    if call is None:
        return "nothing"
    return " ".join([call.verb, *([call.entity.name] if call.entity else []), *call.words])


def both(what, theirs, ours):
    return Difference(BEHAVIOUR, f"{what}: nvcc has {theirs}, opkiln has {ours}")


def compare_kernels(theirs, ours, tools):
    if not ours.image.code(ours.symbol):
        yield Difference(BEHAVIOUR, f"{ours.name} is registered, but is not in the image")
        return
    for what in (Image.parameters, Image.limits):
        found = [what(kernel.image, kernel.symbol) for kernel in (theirs, ours)]
        if found[0] != found[1]:
            yield both(f"the {what.__name__} of {theirs.name}", *found)
    same_bytes = theirs.image.code(theirs.symbol) == ours.image.code(ours.symbol)
    if same_bytes and ours.image.has_globals_of(theirs.image):
        return
    code = [kernel.image.instructions(kernel.symbol, tools) for kernel in (theirs, ours)]
    if code[0] != code[1]:
        changes = [line for line in difflib.unified_diff(*code, n=0) if line[0] != "@"][2:]
        shown = [line for sign in "-+" for line in [c for c in changes if c[0] == sign][:4]]
        heading = f"the code of {theirs.name}, in {len(changes)} lines (- nvcc, + opkiln):"
        yield Difference(CODE, "\n  ".join([heading, *shown]))


def compare_variables(theirs, ours):
    if theirs.size != ours.size:
        yield both(f"the size of {theirs.name}", theirs.size, ours.size)
    values = [variable.image.initial_value(variable.symbol) for variable in (theirs, ours)]
    if values[0] != values[1]:
        shown = [value[:64].hex() if value else "none" for value in values]
        yield both(f"the initial value of {theirs.name}", *shown)


def may_be_noise(theirs, ours):
    """A host's address, or padding that only one of the host compilers clears."""
    return theirs.in_address or (theirs.digits, ours.digits) == ("00", UNSET)


def compare_data(theirs, ours):
    """Leaves out padding: what nvcc's build does not set, and what its kernel does not read."""
    for number, (wanted, found) in enumerate(zip(theirs.data, ours.data)):
        digits = [[byte.digits for byte in data] for data in (wanted, found)]
        if digits[0] == digits[1] or len(wanted) != len(found):  # compare_kernels sees to sizes
            continue
        places = theirs.entity and theirs.entity.image.bytes_read(theirs.entity.symbol, number)
        if places is None:
            places = [at for at in range(len(wanted)) if not may_be_noise(wanted[at], found[at])]
        wrong = [at for at in places if digits[0][at] not in (UNSET, digits[1][at])]
        if wrong:
            start = min(wrong) // 8 * 8
            what = f"argument {number} of {theirs.entity.name}" if theirs.entity else spell(theirs)
            shown = ["".join(one[start : start + 16]) for one in digits]
            yield both(f"{what}, from byte {start}", *shown)


def compare_calls(theirs, ours, tools):
    """Compares two lists of calls, and the kernels and variables that they name."""
    seen = set()
    for wanted, found in zip_longest(theirs, ours):
        if spell(wanted) != spell(found):
            yield both("a call", spell(wanted), spell(found))
            return
        yield from compare_data(wanted, found)
        if wanted.entity not in (None, UNREGISTERED) and (wanted.entity, found.entity) not in seen:
            seen.add((wanted.entity, found.entity))
            if wanted.verb == "symbol":
                yield from compare_variables(wanted.entity, found.entity)
            else:
                yield from compare_kernels(wanted.entity, found.entity, tools)


def compare_unused(theirs, ours, tools, words):
    """Compares what no call named. Whatever is not in `words` came from a library's header."""
    used = {call.entity for call in theirs.calls}
    for wanted in theirs.kernels + theirs.variables:
        path = re.sub(r"^void |[<(].*", "", wanted.name).split("::")
        if wanted in used or not words.issuperset(path) or path[0] in ("cub", "cuda", "thrust"):
            continue
        candidates = [
            list(
                compare_variables(wanted, one) if one.size else compare_kernels(wanted, one, tools)
            )
            for one in ours.kernels + ours.variables
            if one.name == wanted.name
        ]
        absent = [Difference(BEHAVIOUR, f"{wanted.name} is not registered")]
        yield from min(candidates, key=len, default=absent)
