"""Where a build fails for want of something outside its sources, that is named with its command."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest
from trees import call, plant, returning, whole

from marks import COMPILERS

SUBMODULES = """[submodule "docs"]\r
\tpath = docs/theme\r
\turl = https://example.org/a/theme.git\r
[submodule "solver"]\r
\tpath = extern/lapjv\r
\turl = https://example.org/a/lapjv.git"""
FETCH = """FetchContent_Declare(
  pocketfft  # header only
  GIT_REPOSITORY https://example.org/a/pocketfft.git
  GIT_TAG v1.2)
"""


def fail(opkiln, folder, files, *words, **options):
    done = opkiln(
        "build", "--json", *(words or ["op.cc"]), cwd=plant(folder, files), check=False, **options
    )
    error = json.loads(done.stdout)["error"]
    return error["message"], error["fix"]


def follow(opkiln, folder, fix, *sources):
    """Builds as the first line of a fix says."""
    words = shlex.split(fix.splitlines()[0])
    assert words[:3] == ["opkiln", "build", "SOURCES"]
    return opkiln.build(*sources, *words[3:], cwd=folder)[0]["path"]


HEADERS = {
    "submodule": (
        "lapjv/solve.h",
        {".gitmodules": SUBMODULES},
        "the git submodule extern/lapjv is empty",
        "git -C . submodule update --init --recursive",
    ),
    "submodule of another name": (
        "hungarian.h",
        {".gitmodules": SUBMODULES},
        "may be in a git submodule that is empty: docs/theme, extern/lapjv",
        "git -C . submodule update --init --recursive",
    ),
    "submodule that is there": (
        "lapjv/solve.h",
        {".gitmodules": SUBMODULES, "extern/lapjv/x": "", "docs/theme/x": ""},
        "lapjv/solve.h is not found\n",
        "Check the name",
    ),
    "FetchContent": (
        "pocketfft_hdronly.h",
        {"CMakeLists.txt": FETCH},
        "the project downloads pocketfft (CMakeLists.txt:1)",
        "git clone https://example.org/a/pocketfft.git third_party/pocketfft && "
        "git -C third_party/pocketfft checkout v1.2",
    ),
    "http_archive": (
        "third_party/cctz/time_zone.h",
        {
            "WORKSPACE": 'http_archive(\n  name = "cctz",\n  urls = ["https://example.org/z.tar.gz"])'
        },
        "the project downloads cctz (WORKSPACE:1)",
        "mkdir -p third_party/cctz && curl -fL https://example.org/z.tar.gz | tar -xz",
    ),
    "template": (
        "config.h",
        {"config.h.in": "#cmakedefine FAST\n"},
        "from the template config.h.in",
        "Build the folder, so that opkiln fills the template in: opkiln build .",
    ),
    "configure_file": (
        "version.h",
        {"CMakeLists.txt": "project(x)\nconfigure_file(v.txt ${CMAKE_BINARY_DIR}/version.h)\n"},
        "the project's build generates it (CMakeLists.txt:2)",
        "Run and record the project's own build: opkiln init -- sh -c 'cmake -B build",
    ),
    "rule of make": (
        "table.h",
        {"Makefile": "op.so: op.cc table.h\n\tg++ op.cc\ntable.h: gen\n\t./gen $@\n"},
        "the project's build generates it (Makefile:3)",
        "Run and record the project's own build: opkiln init -- make -B",
    ),
    "script": (
        "table.h",
        {"tools/gen.py": 'with open("table.h", "w") as out:\n    pass\n'},
        "the project's build generates it (tools/gen.py:1)",
        "Run that script, then build again: python tools/gen.py",
    ),
    "flatc": (
        "model_generated.h",
        {"schema/model.fbs": ""},
        "flatc generates it from schema/model.fbs",
        "flatc --cpp -o schema schema/model.fbs",
    ),
}


@pytest.mark.parametrize("case", HEADERS)
def test_a_missing_header_is_traced_to_its_origin(opkiln, tmp_path, case):
    header, files, cause, command = HEADERS[case]
    message, fix = fail(opkiln, tmp_path, {"op.cc": f'#include "{header}"\n', **files})
    assert message.startswith("op.cc:1: ") and cause in message
    assert fix.startswith(command)


def test_a_header_in_another_folder_gets_its_flag(opkiln, tmp_path):
    files = {"op.cc": "#include <geo/n.h>" + returning("N"), "my deps/geo/n.h": "#define N 7"}
    message, fix = fail(opkiln, tmp_path, files)
    assert "the project has my deps/geo/n.h" in message
    assert call(follow(opkiln, tmp_path, fix, "op.cc")) == 7


MACROS = {
    "value": (returning("TILE"), {"Makefile": "FLAGS = -O2 -DTILE=16\n"}, "TILE (Makefile:1)", 16),
    "declaration": (
        "#ifdef WIDE\ntypedef long real;\n#endif" + returning("sizeof(real)"),
        {"CMakeLists.txt": "# -DWIDE\ntarget_compile_definitions(op PRIVATE WIDE)\n"},
        "WIDE (CMakeLists.txt:2)",
        8,
    ),
    "#error": (
        '#ifndef DIM\n#error "no dimension"\n#endif' + returning("DIM"),
        {"setup.py": 'Extension("op", define_macros=[("DIM", "3")])\n'},
        "DIM (setup.py:1)",
        3,
    ),
    "definition": (
        "int fast();\n#if USE_FAST\nint fast() { return 5; }\n#endif" + returning("fast()"),
        {"build.sh": "g++ -DUSE_FAST=1 op.cc\n"},
        "USE_FAST (build.sh:1)",
        5,
    ),
}


@pytest.mark.parametrize("cxx", COMPILERS)
@pytest.mark.parametrize("case", MACROS)
def test_a_macro_of_the_projects_build_is_named_with_its_value(opkiln, tmp_path, case, cxx):
    source, files, cause, value = MACROS[case]
    message, fix = fail(opkiln, tmp_path, {"op.cc": source, **files}, "op.cc", "--cxx", cxx)
    assert f"the project's own build defines the macro {cause}" in message
    assert "opkiln init -- " in fix and "Correct line" not in fix
    assert call(follow(opkiln, tmp_path, fix, "op.cc")) == value


def test_a_macro_that_a_kernel_lacks(opkiln, tmp_path):
    source = "__global__ void k(int* p) { *p = TILE; }\nvoid f(int* p) { k<<<1, 1>>>(p); }\n"
    files = {"op.cu": source, "make.sh": "nvcc -DTILE=4 op.cu\n"}
    _, fix = fail(opkiln, tmp_path, files, "op.cu", "--arch", "sm_80")
    assert fix.startswith("opkiln build SOURCES -D TILE=4\n")


@pytest.mark.parametrize(
    ("source", "start"),
    [
        ("#ifndef QUIET\nint f() { return 1 }\n#endif\n", "Correct line 2"),
        ("#ifndef QUIET\nint n;\n#endif\nint f() { return a::n; }\n", "Correct line 4"),
        ("int f() { return UNHEARD_OF; }\n", "If the project's build defines UNHEARD_OF"),
        ("#ifndef QUIET\nint g(int);\n#endif\nint f() { return g(1); }\n", "Name every source"),
    ],
)
def test_a_macro_that_would_not_help_is_not_blamed(opkiln, tmp_path, source, start):
    message, fix = fail(opkiln, tmp_path, {"op.cc": source, "Makefile": "FLAGS = -DQUIET\n"})
    assert "QUIET" not in message + fix
    assert fix.startswith(start)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_standard_headers_that_older_libraries_brought_are_supplied(opkiln, tmp_path, compiler):
    helper = (
        "#include <utility>\nint base() {\n  uint8_t n[] = {40, 2};\n"
        '  if (!n[0]) throw std::runtime_error("none");\n'
        "  return std::accumulate(n, n + 2, 0);\n}\n"
    )
    plant(tmp_path, {"op.cc": "int base();" + returning("base()"), "base.cc": helper})
    [library] = opkiln.build(tmp_path / "op.cc", tmp_path / "base.cc", "--cxx", compiler)
    assert call(library["path"]) == 42


def test_a_standard_header_that_a_cuda_file_lacks_is_named(opkiln, tmp_path):
    source = "__global__ void k() {}\nint f() { return std::mt19937()(); }\n"
    _, fix = fail(opkiln, tmp_path, {"op.cu": source}, "op.cu")
    assert fix.startswith("Add #include <random>")


def test_a_thrust_too_new_for_the_standard_is_named(opkiln, tmp_path):
    plant(tmp_path, {"op.cc": "#error Thrust requires at least C++17.\n"})
    error = json.loads(opkiln("build", "--json", tmp_path / "op.cc", check=False).stdout)["error"]
    assert error["kind"] == "no-nvcc"
    assert "needs C++17" in error["message"]
    assert "cuda-nvcc-impl=12.4" in error["fix"]


def test_a_third_party_header_is_not_taken_for_a_namesake(opkiln, tmp_path):
    _, fix = fail(opkiln, tmp_path, {"op.cc": '#include "third_party/array/array.h"\n'})
    assert fix.startswith("Get the library")


def test_a_file_that_defines_a_missing_function_is_named(opkiln, tmp_path):
    files = {
        "op.cc": "struct Grid { int size(); };" + returning("Grid().size()"),
        "other.cc": "int size() { return 1; }\n",
        "lib/grid.cc": "struct Grid { int size(); };\nint Grid::size() { return 2; }\n",
    }
    message, fix = fail(opkiln, tmp_path, files)
    assert "lib/grid.cc:2 defines Grid::size()" in message
    assert fix.endswith("opkiln build FILE... lib/grid.cc")


def test_a_missing_function_of_an_empty_submodule(opkiln, tmp_path):
    source = whole("A") + "int lapjv_solve();" + returning("lapjv_solve()")
    message, fix = fail(opkiln, tmp_path, {"op.cc": source, ".gitmodules": SUBMODULES}, ".")
    assert "the git submodule extern/lapjv is empty" in message
    assert "submodule update" in fix


def test_a_copy_without_git_clones_its_submodule(opkiln, tmp_path):
    (tmp_path / ".gitmodules").write_text(SUBMODULES)
    (tmp_path / "op.cc").write_text('#include "extern/lapjv/solve.h"\n')
    done = opkiln("build", "op.cc", cwd=tmp_path, check=False)
    assert "git clone --recursive https://example.org/a/lapjv.git extern/lapjv" in done.stderr


@pytest.mark.skipif(not Path("/usr/include/zlib.h").exists(), reason="needs zlib's headers")
def test_an_installed_packages_library_is_linked_only_where_it_is_used(opkiln, tmp_path):
    files = {
        "used.cc": "#include <zlib.h>" + returning('crc32(0, (const Bytef*)"a", 1) >> 8'),
        "unused.cc": "#include <zlib.h>" + returning("Z_BEST_COMPRESSION"),
    }
    plant(tmp_path, files)
    used, unused = (opkiln.build(name, cwd=tmp_path)[0]["path"] for name in files)
    assert call(used) == 0xE8B7BE
    assert b"libz.so.1" in Path(used).read_bytes()
    assert b"libz.so.1" not in Path(unused).read_bytes()


def test_one_of_npps_libraries_is_installed_and_then_found(opkiln, tmp_path):
    source = 'extern "C" int nppiMirror();' + returning("nppiMirror()")
    env = {"CUDA_HOME": tmp_path / "no toolkit", "LD_LIBRARY_PATH": None}
    message, fix = fail(opkiln, tmp_path, {"op.cc": source}, env=env)
    assert "calls nppiMirror, and NPP for CUDA" in message and "pip install nvidia-npp" in fix
    major = message.split("for CUDA ")[1].split()[0]
    for name, function in [("nppial", "nppiAdd"), ("nppig", "nppiMirror")]:
        command = ["cc", "-shared", "-xc", "-", "-o", tmp_path / f"lib{name}.so.{major}"]
        subprocess.run(command, input=f"int {function}() {{ return 3; }}", text=True, check=True)
    image = Path(opkiln.build("op.cc", "-L", ".", cwd=tmp_path, env=env)[0]["path"]).read_bytes()
    assert b"libnppig.so" in image and b"libnppial.so" not in image


@pytest.mark.skipif(not Path("/usr/include/zlib.h").exists(), reason="needs zlib's headers")
def test_a_packages_library_in_a_named_folder_comes_before_the_systems(opkiln, tmp_path):
    plant(tmp_path, {"op.cc": whole("A") + "#include <zlib.h>" + returning("zlibCompileFlags()")})
    (tmp_path / "lib").mkdir()
    command = ["cc", "-shared", "-xc", "-", "-o", tmp_path / "lib/libz.so"]
    subprocess.run(command, input="long zlibCompileFlags() { return 3; }", text=True, check=True)
    [library] = opkiln.build(".", "-L", "lib", cwd=tmp_path)
    assert bytes(tmp_path / "lib") in Path(library["path"]).read_bytes()
    assert b"libz.so.1" not in Path(library["path"]).read_bytes()


def test_an_unknown_name_beside_tensorflows_headers_is_not_called_wrong(opkiln, tmp_path):
    source = '#include "tensorflow/core/public/version.h"\nint f() { return OldHelper(); }\n'
    _, fix = fail(opkiln, tmp_path, {"op.cc": source})
    assert fix.startswith("Check line 2 of op.cc. If it is right, it may be written for an earlier")
