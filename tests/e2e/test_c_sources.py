"""Sources in C."""

import pytest

import rig as tiny

OP = tiny.source("helper()", 'extern "C" int helper();')
# sizeof 'a' is 4 in C and 1 in C++.
WHICH = "int helper(void) { return sizeof 'a'; }\n"


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_c_is_compiled_as_c_and_cached(rig: tiny.Rig, compiler: str) -> None:
    rig.use_compiler(compiler)
    rig.write("op.cc", OP)
    rig.write("value.h", "#define VALUE 30\n")
    rig.write("b.c", "int shared;\nvoid set(void) { shared = 200; }\n")
    rig.write(
        "a.c",
        """#include <math.h>
        #define NAME "value.h"
        #include NAME
        #ifdef __cplusplus
        #include <vector>
        extern "C" {
        #endif
        #if defined NDEBUG || defined EIGEN_MAX_ALIGN_BYTES
        #error TensorFlow's flags
        #endif
        int shared;
        struct { int OK; } Status = {1000};
        int helper(void) {
          int new = sizeof 'a', namespace = VALUE, *class = (void *)&new;
          set();
          return *class + namespace + shared + Status.OK + (int)sqrt(MORE);
        }
        """,
    )
    flags = ("a.c", "b.c", "-DMORE=0")
    assert rig.result(*flags) == (1234, "miss")
    calls = rig.calls("compile")
    assert rig.result(*flags) == (1234, "hit")
    assert rig.calls("compile") == calls
    rig.write("value.h", "#define VALUE 50\n")
    assert rig.result(*flags) == (1254, "miss")
    assert rig.build("op.cc", *flags)[0]["name"] == "op"


@pytest.mark.parametrize(
    "head",
    ['#include "tensorflow/core/framework/op.h"', "#include <cstddef>", "namespace n {}"],
)
def test_cxx_that_is_named_c(rig: tiny.Rig, head: str) -> None:
    rig.write("op.cc", tiny.source("helper()", "int helper();"))
    rig.write("helper.c", f"{head}\n{WHICH}")
    assert rig.result("helper.c")[0] == 1


def test_ini_takes_c_only_by_its_suffix(rig: tiny.Rig) -> None:
    rig.write("src/op.cc", OP)
    rig.write("src/other_program.c", "#error not for this library\n")
    rig.write("helper.c", WHICH)
    rig.write("opkiln.ini", "[op]\nsources = src/* *.c\n")
    assert rig.load(rig.build(".")[0]["path"]) == 4
