"""Puts a kernel and its launch around the forms, and many such cases into one file."""

from generator import functions, layouts, macros, values  # noqa: F401 (they register their forms)
from generator.case import Case
from generator.values import arithmetic, comparison

END = -1  # the mark after the last case
HEADERS = """algorithm array cfloat climits cmath cstddef cstdint cstdio cstdlib limits map string
    tuple type_traits utility vector""".split()


def kernel(c, parameters, stores):
    """Declares a kernel that makes those stores. Gives its name, and any template arguments."""
    name = c.name("kernel")
    head = c.pick(
        "__global__ void",
        "__global__ void",
        "static __global__ void",
        "void __global__",
        "__global__ static void",
        "__global__ void __launch_bounds__(1 << 7)",
    )

    def define(prefix, last, arguments=""):
        body = " ".join(f"out[{at}] = {store};" for at, store in enumerate([*stores, last]))
        return f"{prefix} {name}{arguments}({parameters}) {{ {body} }}"

    shape = c.random.randrange(9)
    if shape == 0:
        c.declare(f"{head} {name}({parameters});", define(head, 0))
    elif shape == 1:
        c.declare(f"{head} {name}(float *out) {{ *out = 1; }}", define(head, 1))
    elif shape == 2:
        c.declare(define(f"template <int N = {arithmetic(c, c.value())}> {head}", "N"))
        return name, c.pick("", "<>")
    elif shape == 3:
        kind, value = c.type(), c.value()
        c.declare(define(f"template <class T, int N> {head}", "sizeof(T) + N"))
        return name, f"<{kind}, {arithmetic(c, value)}>"
    elif shape == 4:
        test, value = comparison(c, "N"), c.value()
        for last, condition in enumerate([test, f"!({test})"]):
            c.declare(
                define(f"template <int N, std::enable_if_t<{condition}, int> = 0> {head}", last)
            )
        return name, f"<{value}>"
    elif shape == 5:
        kind = c.type()
        c.declare(define("template <class T> __global__ void", 1))
        c.declare(define("template <> __global__ void", 2, f"<{kind}>"))
        return name, f"<{kind}>"
    else:
        c.declare(define(head, 0))
    return name, ""


def argument(c):
    """Gives a parameter, statements that make the argument `h`, and what the kernel reads of it."""
    computed = c.call()
    if c.chance(0.7):
        return "int h", f"int h = {computed};", ["h"]
    base, name = c.name("S"), c.name("S")
    special = c.pick("", f"{base}() {{}}", f"{base} &operator=(const {base} &) {{ return *this; }}")
    c.declare(
        f"struct {base} {{ {c.scalar()} wide; char tail; {special} }};",
        f"struct {name} : {base} {{ char next; int computed; }};",
    )
    making = f"{name} h; h.wide = 1; h.tail = 2; h.next = 3; h.computed = {computed};"
    return f"{name} h", making, ["h.tail", "h.next", "h.computed"]


def launch(c):
    """Writes the function that launches the case's kernel, and gives its name."""
    if c.chance(0.3):
        with c.namespace() as prefix:
            name = launch(c)
        return prefix + name
    shared = c.value()  # which both sides compute
    on_device = c.device()
    parameter, making, read = argument(c)
    name, template = kernel(
        c, f"int *out, int both, {parameter}", [shared, on_device, "both", *read]
    )
    grid = c.pick("1, 1", f"{shared} + 1, 1 << 5", "dim3(2, 3), dim3(8 >> 1)", "1 < 2, 2 > 1")
    run = c.name("run")
    statement = f"{name}{template}<<<{grid}, 0, stream>>>(out, {shared}, h);"
    statement = c.pick(statement, f"if (out) {statement} else return;", f"[&] {{ {statement} }}();")
    c.declare(f"void {run}(int *out, cudaStream_t stream) {{ {making} {statement} }}")
    return run


def case_lines(seed, number):
    c = Case(seed, number)
    c.write(f"// Case {number} of seed {seed}")
    run = launch(c)
    c.write(f"void case{number}(int *out, cudaStream_t stream) {{ {run}(out, stream); }}")
    return c.lines


def program(seed, numbers):
    """A probe's text, and the case that each of its lines belongs to.

    Before each case the probe sets no bytes to the case's number, which marks it in the trace.
    """
    lines = [f"#include <{header}>" for header in HEADERS]
    owners = {}
    for number in numbers:
        own = case_lines(seed, number)
        owners.update(dict.fromkeys(range(len(lines) + 1, len(lines) + len(own) + 1), number))
        lines += own
    lines.append("void probe(double *out, cudaStream_t stream) {")
    lines += [f"  cudaMemset(out, {n}, 0); case{n}((int *)out, stream);" for n in numbers]
    lines.append(f"  cudaMemset(out, {END}, 0);")
    return "\n".join([*lines, "}", ""]), owners
