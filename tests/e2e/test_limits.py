"""Input that is too large gets an error that names a limit, before the memory for it is spent."""

import json
import resource

import pytest

from rig import source

MEMORY = 512 << 20
TOKENS, SPACE = "8388608 tokens", "512 MiB of address space"


def table(tokens):
    return "char t[] = {" + "0," * (tokens // 2) + "};\n"


def includes(count, name="h{}.h"):
    return "".join(f'#include "{name.format(number)}"\n' for number in range(count))


def doubling(seed):
    steps = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))
    return f"#define M0 {seed}\n{steps}#if M40\n#endif\n"


def chain():
    files = {f"h{n}.h": f'#if 0\n#include "h{n + 1}.h"\n#endif\n' for n in range(5002)}
    return {"op.cc": includes(1), **files}


CASES = {
    "many tokens": (lambda: {"op.cc": table(9 << 20)}, TOKENS),
    "tokens that the memory cannot hold": (lambda: {"op.cc": table(7 << 20)}, SPACE),
    "one long directive": (lambda: {"op.cc": "#if " + "1+" * (1 << 20) + "1\n#endif\n"}, SPACE),
    "headers together": (
        lambda: {"op.cc": includes(60), **{f"h{n}.h": table(1 << 17) for n in range(60)}},
        SPACE,
    ),
    "one header many times": (
        lambda: {"op.cc": includes(2000, "h.h"), "h.h": f'"{"x" * (1 << 20)}"\n'},
        TOKENS,
    ),
    "braces deep in others": (lambda: {"op.cc": "{" * 190 + "{}" * 400000 + "}" * 190}, SPACE),
    "a chain of headers": (chain, "5000 headers"),
    "macros that double": (lambda: {"op.cc": doubling("+1")}, "macros"),
    "macros that copy a long token": (lambda: {"op.cc": doubling("x" * (1 << 20))}, "macros"),
    "macros that paste": (
        lambda: {"op.cc": f"#define P(x) {'x##x ' * 9999}\n#if P({'a ' * 99999})\n#endif\n"},
        "macros",
    ),
}


@pytest.fixture
def capped(rig):
    """Starts the daemon with little memory, and checks at the end that it still runs."""
    if rig.sanitized:
        pytest.skip("AddressSanitizer maps more than any limit")
    rig("cache", "stats")
    pid = rig.status()["pid"]
    resource.prlimit(pid, resource.RLIMIT_AS, (MEMORY, resource.RLIM_INFINITY))
    yield rig
    assert rig.status()["pid"] == pid


def refusal(rig, *paths):
    """The dry run reads the sources as a build does."""
    error = json.loads(rig("why", "--json", *paths, check=False).stdout)["error"]
    assert error["kind"] == "limit" and error["fix"], error
    return error["message"]


@pytest.mark.parametrize("case", CASES)
def test_a_source(capped, case):
    files, limit = CASES[case]
    for name, text in files().items():
        capped.write(name, text)
    assert limit in refusal(capped, "op.cc")


def test_sources_that_each_fit(capped):
    capped.write("table.h", table(1 << 18))
    paths = [capped.write(f"{number}.cc", includes(1, "table.h")) for number in range(100)]
    assert SPACE in refusal(capped, *paths)


def test_a_folder_with_more_declarations_than_fit(capped):
    capped.write("op.cc", 'REGISTER_OP("Op");\n' + "int a;\n" * 900000)
    assert SPACE in refusal(capped, ".")


def test_a_header_that_is_too_large_matters_only_where_it_is_read(capped):
    capped.write("table.h", table(9 << 20))
    capped.write("op.cc", source(8, f"#ifdef WANTED\n{includes(1, 'table.h')}#endif"))
    assert TOKENS in refusal(capped, "op.cc", "-DWANTED")
    capped.write("op.cc", source(8, f"#if 0\n{includes(1, 'table.h')}#endif"))
    assert capped.result() == (8, "miss")


def test_the_files_that_describe_a_project(capped):
    capped.write("op.cc", '#define REGISTER_OP(name)\nREGISTER_OP("Op");\n')
    ini = capped.write("opkiln.ini", "[op]\nsources = op.cc\ndefines = " + "A " * (15 << 20))
    assert "256 KiB" in capped.error(".")["message"]
    ini.unlink()
    capped.write("Makefile", "A = " + "a " * (15 << 20) + "\n")
    doubling = "set(A ${A} ${A})\n" * 60
    capped.write("CMakeLists.txt", f"set(A a)\n{doubling}add_library(op SHARED op.cc ${{A}})\n")
    capped.write("config.h.in", table(9 << 20))
    assert len(capped.build(".")) == 1
