"""Projects' own builds under `opkiln run`: CMake, setuptools, pip and make."""

from __future__ import annotations

import os
import pty
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

import pytest
from trees import call, plant, returning

import support
from rig import Rig, source, write

# The lightest of TensorFlow's headers: enough to mark a source as an op's.
MARK = '#include "tensorflow/core/public/version.h"\n'
RIG_MARK = '#include "tensorflow/core/framework/op.h"\n'
NO_TOOLKIT = {"CUDA_HOME": "/no/toolkit", "LIBRARY_PATH": None, "OPKILN_ARCH": "sm_90"}
KERNEL = """
__global__ void fill(int *out) { *out = SCALE; }
int launch(int *out) {
  if (out) fill<<<1, 1>>>(out);
  return SCALE;
}
"""
SOURCES = {
    "fill.cu": KERNEL,
    "op.cc": MARK + "int launch(int *), offset();" + returning("launch(nullptr) + offset()"),
    "offset.cc": "int offset() { return OFFSET; }",
}
FIND_CUDA = """
cmake_minimum_required(VERSION 3.10)
project(x)
find_package(CUDA REQUIRED)
add_definitions(-DSCALE=40 -DOFFSET=2)
set(CUDA_NVCC_FLAGS "-gencode arch=compute_30,code=sm_30")
cuda_add_library(fill SHARED fill.cu)
target_link_libraries(fill ${CUDA_curand_LIBRARY})
cuda_add_library(op SHARED op.cc offset.cc fill.cu)
add_executable(user main.cc)
target_link_libraries(user fill)
"""
CUDA_LANGUAGE = """
cmake_minimum_required(VERSION 3.18)
project(x LANGUAGES CXX CUDA)
find_package(CUDAToolkit 11 REQUIRED)
add_library(kernels STATIC fill.cu offset.cc)
set_target_properties(kernels PROPERTIES POSITION_INDEPENDENT_CODE ON CUDA_SEPARABLE_COMPILATION ON)
target_compile_definitions(kernels PRIVATE SCALE=40 OFFSET=2)
add_library(op SHARED op.cc)
set_target_properties(op PROPERTIES LINKER_LANGUAGE CUDA)
target_link_libraries(op kernels CUDA::cudart CUDA::cublas CUDA::cuda_driver)
"""
PLAIN_CMAKE = """
cmake_minimum_required(VERSION 3.10)
project(x)
include(CheckIncludeFileCXX)
check_include_file_cxx(tensorflow/core/framework/absent.h HAS_ABSENT)
add_library(helper STATIC helper.c)
set_target_properties(helper PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(helper PRIVATE N=40)
add_library(op MODULE op.cc)
target_compile_definitions(op PRIVATE N=2 $<$<BOOL:${HAS_ABSENT}>:HAS_ABSENT>)
target_link_libraries(op helper)
"""
INSTALLING = """
cmake_minimum_required(VERSION 3.10)
project(x CXX)
add_library(helper SHARED helper.cc)
set_target_properties(helper PROPERTIES VERSION 1.2 SOVERSION 1)
add_library(op SHARED op.cc)
set_target_properties(op PROPERTIES INSTALL_RPATH "$ORIGIN")
target_link_libraries(op helper)
install(TARGETS op helper DESTINATION .)
"""
SETUP = """
import setuptools
import tensorflow
extension = setuptools.Extension("op", ["op.cc"], define_macros=[("N", "42")])
setuptools.setup(name="op", version="1", ext_modules=[extension])
"""
needs_nvcc = pytest.mark.skipif(not support.NVCC, reason="there is no nvcc")


def script(opkiln: support.Opkiln, text: str, **options: Any) -> Any:
    return opkiln("run", "--", "sh", "-ec", text, **options)


def has_kernel(library: Path) -> bool:
    return b".text._Z4fillPi" in library.read_bytes()


def test_cmake_without_cuda_is_built_and_recorded(rig: Rig) -> None:
    rig.write("CMakeLists.txt", PLAIN_CMAKE)
    rig.write("helper.c", "int helper(void) { return N; }")
    head = RIG_MARK + '#ifdef HAS_ABSENT\n#error\n#endif\nextern "C" int helper();'
    rig.write("op.cc", source("helper() + N", head))
    build = "cmake -B build -G Ninja && ninja -C build"
    rig("init", "--", "sh", "-ec", build, env={"CXX": None})
    assert rig.load(rig.project / "build/libop.so") == 42
    shutil.rmtree(rig.project / "build")
    (library,) = rig.build(env={"CXX": None})
    assert (library["name"], library["cache"], rig.load(library["path"])) == ("libop", "hit", 42)


def test_what_cmake_installs_loads_without_the_build_folder(rig: Rig) -> None:
    rig.write("CMakeLists.txt", INSTALLING)
    rig.write("helper.cc", "int helper() { return 42; }")
    rig.write("op.cc", source("helper()", RIG_MARK + "int helper();"))
    text = "cmake -B 'my build'; make -C 'my build'; cmake --install 'my build' --prefix out"
    script(rig, text, env={"CXX": None})
    shutil.rmtree(rig.project / "my build")
    assert rig.load(rig.project / "out/libop.so") == 42


def test_cmake_finds_cuda_without_a_toolkit(opkiln: support.Opkiln, tmp_path: Path) -> None:
    main = "int launch(int *); int main() { return launch(nullptr); }"
    plant(tmp_path, {**SOURCES, "CMakeLists.txt": FIND_CUDA, "main.cc": main})
    opkiln("run", "--", "cmake", "-B", "build", cwd=tmp_path, env=NO_TOOLKIT)
    opkiln("run", "--", "make", "-C", "build", cwd=tmp_path, env=NO_TOOLKIT)
    assert call(tmp_path / "build/libop.so") == 42
    assert has_kernel(tmp_path / "build/libop.so") and has_kernel(tmp_path / "build/libfill.so")
    assert opkiln.execute(tmp_path / "build/user", check=False).returncode == 40


@pytest.mark.parametrize(
    ("generator", "toolkit"),
    [("Ninja", None), pytest.param("Unix Makefiles", support.WITH_NVCC, marks=needs_nvcc)],
)
def test_cmake_has_the_cuda_language(
    opkiln: support.Opkiln, tmp_path: Path, generator: str, toolkit: dict[str, Path] | None
) -> None:
    plant(tmp_path, {**SOURCES, "CMakeLists.txt": CUDA_LANGUAGE})
    env = {**NO_TOOLKIT, **(toolkit or {})}
    opkiln("run", "--", "cmake", "-B", "build", "-G", generator, cwd=tmp_path, env=env)
    opkiln("run", "--", "cmake", "--build", "build", cwd=tmp_path, env=env)
    assert call(tmp_path / "build/libop.so") == 42
    assert has_kernel(tmp_path / "build/libop.so")


def test_a_script_uses_cuda_home_for_one_file_twice_and_a_program(
    opkiln: support.Opkiln, tmp_path: Path
) -> None:
    files = {
        "fill.cu": KERNEL,
        "op.cc": MARK + "int a(int *), b(int *);" + returning("a(nullptr) + b(nullptr)"),
        "main.cu": "#include <cuda_runtime.h>\nint a(int *); int main() { return a(nullptr); }",
    }
    text = """
    test -f $CUDA_HOME/include/cuda_runtime.h -a -f $CUDA_PATH/lib64/libcudart.so
    $CUDA_HOME/bin/nvcc -c fill.cu -o a.o -DSCALE=40 -Dlaunch=a -Dfill=fill_a
    $CUDA_HOME/bin/nvcc -c fill.cu -o b.o -DSCALE=2 -Dlaunch=b -Dfill=fill_b
    c++ -shared op.cc a.o b.o -o op.so -I$CUDA_HOME/include -L$CUDA_HOME/lib64 -lcudart
    nvcc main.cu a.o -o main
    """
    script(opkiln, text, cwd=plant(tmp_path, files), env=NO_TOOLKIT)
    assert call(tmp_path / "op.so") == 42
    built = (tmp_path / "op.so").read_bytes()
    assert b".text._Z6fill_aPi" in built and b".text._Z6fill_bPi" in built
    assert opkiln.execute(tmp_path / "main", check=False).returncode == 40


def test_an_nvcc_script_whose_toolkit_is_gone_counts_as_none(
    opkiln: support.Opkiln, tmp_path: Path
) -> None:
    write(tmp_path / "bin/nvcc", '#!/bin/sh\nexec /gone/nvcc "$@"\n', 0o755)
    env = {**NO_TOOLKIT, "PATH": f"{tmp_path}/bin:{opkiln.env['PATH']}"}
    assert "NVRTC" in script(opkiln, "nvcc --version", env=env).stdout


@pytest.mark.parametrize("named_by", ["PATH", "variable"])
def test_pip_installs_a_project_that_imports_tensorflow(rig: Rig, named_by: str) -> None:
    """Debian's Python calls its compiler by the target's name, and conda sets CC to a path."""
    tools = rig.folder / "tools"
    env: dict[str, Any] = {"PIP_NO_INDEX": "1", "PATH": f"{tools}:{rig.env['PATH']}"}
    for variable, name, real in [("CC", "cc", "gcc"), ("CXX", "c++", "g++")]:
        tool = write(tools / f"x86_64-conda-linux-gnu-{name}", f'#!/bin/sh\n{real} "$@"\n', 0o755)
        env[variable] = tool.name if named_by == "PATH" else tool
    rig.write("setup.py", SETUP.replace("tensorflow", "sys\nif not sys.argv: import tensorflow"))
    rig.write("op.cc", source("N + kFromTensorFlow", RIG_MARK))
    done = rig("run", "--", sys.executable, "-m", "pip", "install", "-t", "site", ".", env=env)
    assert "--no-build-isolation" in done.stderr
    assert "opkiln: built op in" in done.stderr  # though pip hides the compiler's output
    assert rig.load(rig.project / "site" / f"op{sysconfig.get_config_var('EXT_SUFFIX')}") == 43


def test_one_source_with_two_sets_of_macros_gives_two_objects(rig: Rig) -> None:
    rig.write("op.cc", source("N", RIG_MARK))
    text = "g++ -c op.cc -DN={} -o a.o; g++ -c op.cc -DN=2 -o b.o; g++ -shared a.o b.o a.o -o {}.so"
    for first in (1, 3):
        script(rig, text.format(first, first))
        assert rig.load(rig.project / f"{first}.so") == first * 10 + 2


def test_a_check_that_only_compiles_tells_the_truth(rig: Rig) -> None:
    rig.write("yes.cc", RIG_MARK + "int n = kFromTensorFlow;")
    rig.write("no_name.cc", RIG_MARK + "int n = kAbsent;")
    rig.write("no_header.cc", '#include "tensorflow/core/framework/absent.h"\n')
    for mode, name, works in [
        ("-c", "yes", True),
        ("-fsyntax-only", "yes", True),
        ("-E", "yes", True),
        ("-c -fPIC", "no_name", False),
        ("-fsyntax-only", "no_name", False),
        ("-c", "no_header", False),
        ("-E", "no_header", False),
    ]:
        done = script(rig, f"g++ {mode} {name}.cc", check=False)
        assert (done.returncode == 0) == works, (mode, name, done.stderr)


def test_an_unrelated_build_is_as_without_opkiln(rig: Rig) -> None:
    rig.write("a.c", "int a(void) { int unused; return 1; }")
    text = """
    cc -Wall -fPIC -c a.c; cc -shared a.o -o liba.so; cksum a.o liba.so; rm a.o liba.so
    echo 'int n;' | cc -x c -c - -o /dev/null
    cc -c absent.c || echo status $?
    command -v gcc-1 x86_64-conda-linux-gnu-cc || echo none
    """
    plain, shimmed = rig.execute("sh", "-ec", text), script(rig, text)
    assert (shimmed.stdout, shimmed.stderr) == (plain.stdout, plain.stderr)


@needs_nvcc
def test_real_nvcc_takes_cuda_code_until_an_op_links_it(
    opkiln: support.Opkiln, tmp_path: Path
) -> None:
    files = {"cuda/fill.cu": KERNEL, "op.cc": SOURCES["op.cc"], "offset.cc": SOURCES["offset.cc"]}
    text = f"""
    nvcc -c -Xcompiler -fPIC -DSCALE=40 cuda/fill.cu
    {shutil.which("g++")} -shared fill.o -o unrelated.so
    g++ -shared op.cc offset.cc -DOFFSET=2 fill.o -o op.so
    """
    script(opkiln, text, cwd=plant(tmp_path, files), env={**NO_TOOLKIT, **support.WITH_NVCC})
    assert b"__sti____cudaRegisterAll" in (tmp_path / "unrelated.so").read_bytes()
    assert b"__sti____cudaRegisterAll" not in (tmp_path / "op.so").read_bytes()
    assert call(tmp_path / "op.so") == 42 and has_kernel(tmp_path / "op.so")


def test_progress_reaches_the_terminal_past_a_capture(rig: Rig) -> None:
    rig.write("op.cc", source("1", RIG_MARK))
    screen, terminal = pty.openpty()
    command = [rig.exe, "run", "--", "sh", "-c", "g++ -shared op.cc -o op.so >log 2>&1"]
    subprocess.run(command, env=rig.environ(), cwd=rig.project, stderr=terminal, check=True)
    os.close(terminal)
    assert b"op.cc: host code" in os.read(screen, 1 << 16)
    os.close(screen)
    assert (rig.project / "log").read_text() == ""
