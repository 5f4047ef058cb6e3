"""Each route preprocesses as the compiler does when it is given the user's own files."""

import json

import pytest
from trees import call, plant, returning

from marks import needs_nvcc
from support import WITH_NVCC

# Each defines the macro VALUE. `main` is the top of the source, and `flags` are for both builds.
CASES = {
    "push_macro": {
        "main": '#define R 1\n#pragma push_macro("R")\n#undef R\n#define R 3\n#pragma pop_macro("R")\n'
        '#if R == 1\n#include "yes.h"\n#else\n#define VALUE 2\n#endif',
        "yes.h": "#define VALUE 11",
    },
    "digraphs, and a line continued within an operator": {
        "main": '%:include "h.h"\nenum { a = 64 >\\\n> 2, b = __LINE__ };\n#define VALUE (a + 100 * b + PASTE(7, 000))',
        "h.h": "%:define PASTE(a, b) a %:%: b",
    },
    "counter and line": {
        "main": '#include "ids.h"\n\nenum { b = __COUNTER__, c = __LINE__ };\n#line 70\n#define X\n'
        "enum { d = __LINE__ };\n#define VALUE (a + 10 * b + 100 * c + 1000 * d)",
        "ids.h": "enum { z = __COUNTER__, a = __COUNTER__ };",
    },
    "line markers of preprocessed text": {
        "main": 'template <class T> struct K { enum { v = 1 }; };\n# 40 "/opt/made/k.h" 1\n'
        "template <> struct K<float> { enum { v = __LINE__ }; };\n#define VALUE K<float>::v",
    },
    "a name that macros make": {
        "main": "#include <climits>\n#define S_(x) #x\n#define S(x) S_(x)\n"
        "#if INT_MAX > 40000\n#define WIDTH wide\n#endif\n#include S(sub/WIDTH.h)\n"
        "#define SYSTEM <cfloat>\n#include SYSTEM\n#define VALUE (DEEP + FLT_DIG)",
        "sub/wide.h": '#define NEXT "../deep.h"\n#include NEXT',
        "deep.h": "#define DEEP 30",
    },
    "one line for two headers": {
        "main": '#define NAME "a.h"\n#include "each.h"\n#undef NAME\n#define NAME <b.h>\n'
        '#include "each.h"\n#define VALUE (A + B)',
        "each.h": "#include NAME",
        "a.h": "#define A 1",
        "far/b.h": "#define B 40",
        "flags": ["-Ifar"],
    },
    "an absolute name": {
        "main": "#include CONFIG",
        "far/config.h": '#include "more.h"',
        "far/more.h": "#define VALUE 8",
        "flags": ['-DCONFIG="{root}/far/config.h"'],
    },
    "include_next": {
        "main": "#include <v.h>\n#include <cfloat>\n#define VALUE (FIRST + SECOND + OWN + DBL_DIG)",
        "a/v.h": "#define FIRST 100\n#include_next <v.h>",
        "b/v.h": "#define SECOND 200\n#if __has_include_next(<v.h>)\n#error\n#endif",
        "b/cfloat": "#include_next <cfloat>\n#define OWN 1000",
        "flags": ["-Ia", "-Ib"],
    },
    "has_include behind a macro": {
        "main": '#define HAS(name) __has_include(name)\n#define HAS_MINE __has_include("mine.h")\n'
        '#if HAS("absent.h")\n#define VALUE 1\n#elif HAS_MINE && HAS(<vector>) && HAS("other.h")\n'
        "#define VALUE 2\n#else\n#error\n#endif",
        "mine.h": "",
        "other.h": "",
    },
    "a file that includes itself": {
        "main": '#include "again.h"\n#define VALUE __COUNTER__',
        "again.h": '#if __COUNTER__ < 4\n#include "again.h"\n#endif',
    },
    "a macro that names itself": {
        "main": "enum { size = 5 };\n#define size (size + 1)\n#include <cfloat>\n#define VALUE size",
    },
    "NDEBUG unset": {"main": "#ifdef NDEBUG\n#define VALUE 1\n#else\n#define VALUE 2\n#endif"},
    "NDEBUG set": {
        "main": "#ifdef NDEBUG\n#define VALUE 1\n#else\n#define VALUE 2\n#endif",
        "flags": ["-DNDEBUG"],
    },
}
KERNEL = (
    '__global__ void k() {{ static_assert(kValue == {0}, ""); }}\nvoid run() {{ k<<<1, 1>>>(); }}\n'
)
ROUTES = {
    "c++": ("op.cc", []),
    "nvrtc": ("op.cu", ["--device-compiler", "nvrtc"]),
    "nvcc": ("op.cu", ["--device-compiler", "nvcc"]),
}


@pytest.mark.parametrize("route", ["c++", "nvrtc", pytest.param("nvcc", marks=needs_nvcc)])
@pytest.mark.parametrize("name", CASES)
def test_the_value_is_the_compilers_own(opkiln, tmp_path, name, route):
    files = dict(CASES[name])
    flags = [flag.format(root=tmp_path) for flag in files.pop("flags", [])]
    text = files.pop("main") + "\nconstexpr int kValue = VALUE;" + returning("kValue")
    plant(tmp_path, {**files, "plain.cc": text})
    opkiln.execute("g++", "-shared", "-fPIC", *flags, "plain.cc", "-o", "plain.so", cwd=tmp_path)
    wanted = call(tmp_path / "plain.so")
    source, choice = ROUTES[route]
    plant(tmp_path, {source: text + (KERNEL.format(wanted) if choice else "")})
    env = WITH_NVCC if route == "nvcc" else None
    [library] = opkiln.build(source, *flags, *choice, cwd=tmp_path, env=env)
    assert call(library["path"]) == wanted


ASSERTING = """#include "tensorflow/core/framework/op.h"
#include <cassert>
extern "C" int answer() { int seen = 0; assert(++seen); return seen; }
"""


@pytest.mark.parametrize("source", ["op.cc", "op.cu"])
@pytest.mark.parametrize(
    ("top", "flags", "wanted"),
    [
        ("", [], 1),
        ("", ["-DNDEBUG"], 0),
        ("#define NDEBUG\n", [], 0),
        ("#ifdef NDEBUG\n#endif\n", [], 1),
    ],
)
def test_assert_follows_the_users_ndebug(opkiln, tmp_path, source, top, flags, wanted):
    plant(tmp_path, {source: top + ASSERTING})
    assert call(opkiln.build(tmp_path / source, *flags)[0]["path"]) == wanted


def test_a_macro_of_tensorflows_is_not_defined_before_its_header(opkiln, tmp_path):
    text = (
        "#ifdef TF_PREDICT_TRUE\nenum { early = 1 };\n#else\nenum { early = 2 };\n#endif\n"
        '#include "tensorflow/core/framework/op.h"'
    )
    plant(tmp_path, {"op.cu": text + returning("early")})
    assert call(opkiln.build(tmp_path / "op.cu")[0]["path"]) == 2


@pytest.mark.parametrize("source", ["op.cu", "op.cc"])
def test_a_small_header_of_tensorflows_gives_only_its_own_macros(opkiln, tmp_path, source):
    text = (
        '#define TF_PREDICT_TRUE(x) 70\n#include "tensorflow/core/platform/macros.h"\n'
        "#ifndef DCHECK\n#define DCHECK(x) 20\n#endif\n"
    )
    plant(tmp_path, {source: text + returning("DCHECK(0) + TF_PREDICT_TRUE(1)")})
    assert call(opkiln.build(tmp_path / source)[0]["path"]) == 21


def test_a_header_that_a_macro_names_is_never_stale(opkiln, tmp_path):
    text = "#include <climits>\n#define S(x) #x\n#if INT_MAX\n#define N(x) S(x.h)\n#endif\n#include N(v)"
    plant(tmp_path, {"op.cc": f"// {tmp_path}\n{text}" + returning("V"), "late/v.h": "#define V 1"})
    (tmp_path / "early").mkdir()

    def build(*flags):
        [library] = opkiln.build("op.cc", "-Iearly", "-Ilate", *flags, cwd=tmp_path)
        return library["cache"], call(library["path"])

    assert [build(), build("--no-build")] == [("miss", 1), ("hit", 1)]
    plant(tmp_path, {"late/v.h": "#define V 2"})
    assert build() == ("miss", 2)
    plant(tmp_path, {"early/v.h": "#define V 3"})
    assert build() == ("miss", 3)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("int a\nint b;\n__global__ void k() {}", (1, 2)),
        ("\nUNDEFINED(a, b)\nvoid f() {}\n__global__ void k() {}", (2, 3)),
        ("__global__ void k(int* p) {\n  *p = 1\n}", (2, 3)),
        ("struct B { int width; };\n__global__ void k(B b) { b.widht; }", (2,)),
        ("__host__ __device__ int f() {\n  return valeu;\n}", (2,)),
        ("__global__ void k(int* p) {\n  if (p) {\n}", (1,)),
    ],
)
def test_a_typo_in_a_cuda_file_is_a_compile_error_at_its_line(opkiln, tmp_path, text, line):
    plant(tmp_path, {"op.cu": text})
    done = opkiln("build", "--json", "op.cu", cwd=tmp_path, check=False)
    error = json.loads(done.stdout)["error"]
    assert error["kind"] == "compile"
    assert int(error["message"].split(":")[1]) in line


@pytest.mark.parametrize("arch", ["sm_80", "compute_80"])
def test_a_host_functions_missing_body_never_reaches_the_gpu(opkiln, tmp_path, arch):
    text = """int host() { return 1; }
    template <class T> __host__ __device__ T both() { return host(); }
    __global__ void k(int* p) { *p = both<int>(); }"""
    plant(tmp_path, {"op.cu": text})
    env = {"CUDA_HOME": tmp_path}
    done = opkiln("build", "--json", "--arch", arch, "op.cu", cwd=tmp_path, env=env, check=False)
    error = json.loads(done.stdout)["error"]
    assert error["kind"] == "no-nvcc"
    assert error["message"].startswith("op.cu:1: the use of the host function host on the GPU")
    assert "Correct line" not in error["fix"]
