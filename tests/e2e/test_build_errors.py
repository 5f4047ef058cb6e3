"""A failed build gives the cause at the user's line, then a fix, then the log."""

import json
import shutil
from pathlib import Path

import pytest

from marks import COMPILERS, needs_clang


def fail(opkiln, folder, files, *flags, **options):
    for name, text in files.items():
        (folder / name).write_text(text)
    sources = [name for name in files if not name.endswith(".h")]
    done = opkiln("build", "--json", *sources, *flags, cwd=folder, check=False, **options)
    assert done.returncode in (1, 3), done.stdout + done.stderr
    error = json.loads(done.stdout)["error"]
    assert error["fix"]
    assert len(error["message"]) < 900
    return error


@pytest.mark.parametrize("cxx", COMPILERS)
def test_cause_then_fix_then_log(opkiln, tmp_path, cxx):
    (tmp_path / "my op.cc").write_text("int one() { return 1; }\nint two() { return tw0; }\n")
    done = opkiln("build", "my op.cc", "--cxx", cxx, cwd=tmp_path, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    order = ["my op.cc:2: ", "int two() { return tw0; }", "Correct line 2"]
    places = [done.stderr.index(words) for words in order]
    assert places == sorted(places)
    assert "tw0" in Path(done.stderr.split()[-1]).read_text()


@pytest.mark.parametrize("cxx", COMPILERS)
def test_an_error_deep_in_a_template_is_put_at_the_users_line(opkiln, tmp_path, cxx):
    header = (
        "#include <algorithm>\nstruct Box {};\ninline void order(Box* b) { std::sort(b, b + 9); }"
    )
    files = {"op.cc": '#include "box.h"\nvoid f(Box* b) { order(b); }', "box.h": header}
    error = fail(opkiln, tmp_path, files, "--cxx", cxx)
    assert error["message"].startswith("box.h:3: ")
    assert len(Path(error["log"]).read_text()) > 10 * len(error["message"])


@pytest.mark.parametrize("cxx", COMPILERS)
@pytest.mark.parametrize(
    "header, cause, fix",
    [
        ("mine.h", "mine.h is not found", "-I FOLDER"),
        ("boost/absent.hpp", "belongs to Boost", "apt install libboost-dev"),
        ("cudnn_absent.h", "belongs to cuDNN", "pip install nvidia-cudnn-cu"),
    ],
)
def test_a_missing_header_names_its_package(opkiln, tmp_path, cxx, header, cause, fix):
    error = fail(opkiln, tmp_path, {"op.cc": f'\n#include "{header}"\n'}, "--cxx", cxx)
    assert error["message"].startswith("op.cc:2: ")
    assert cause in error["message"]
    assert fix in error["fix"]


def test_a_mistake_in_a_kernel_is_the_users(opkiln, tmp_path):
    source = "__global__ void k(int* p) {\n  *p = valeu;\n}\nvoid f(int* p) { k<<<1, 1>>>(p); }\n"
    error = fail(opkiln, tmp_path, {"op.cu": source}, "--arch", "sm_80")
    assert error["kind"] == "compile"
    assert error["message"].startswith('op.cu:2: identifier "valeu" is undefined\n    *p = valeu;')


def test_a_limit_of_nvrtc_is_not_the_users_mistake(opkiln, tmp_path):
    source = """#include <bitset>
    __global__ void k(int* p) {
      *p = sizeof(std::bitset<8>);
    }
    void f(int* p) { k<<<1, 1>>>(p); }
    """
    flags = ["--arch", "sm_80", "--device-compiler", "nvrtc"]
    error = fail(opkiln, tmp_path, {"op.cu": source}, *flags)
    assert error["kind"] == "unsupported"
    assert "op.cu:3: " in error["message"]


@pytest.mark.parametrize(("name", "fix"), [("LZ4_compressBound", "-l lz4"), ("mine", "-l NAME")])
def test_an_unlinked_c_function_is_sent_to_a_library(opkiln, tmp_path, name, fix):
    source = f'extern "C" int {name}(int);\nint f() {{ return {name}(1); }}\n'
    assert fix in fail(opkiln, tmp_path, {"op.cc": source})["fix"]


def test_texture_references_are_named(opkiln, tmp_path):
    source = (
        "texture<float, 1> table;\n__global__ void k(float* p) { *p = tex1Dfetch(table, 0); }\n"
    )
    error = fail(opkiln, tmp_path, {"op.cu": source}, "--arch", "sm_80")
    assert error["message"].startswith("op.cu:1: the op uses texture references")


def test_stream_executor_calls_are_named(opkiln, tmp_path):
    source = "struct Stream {};\nvoid f(Stream* s) { s->ThenBlasTrsm(1); }\n"
    error = fail(opkiln, tmp_path, {"op.cc": source})
    assert error["message"].startswith("op.cc:2: StreamExecutor's Stream::ThenBlasTrsm was removed")


@pytest.mark.parametrize("cxx", COMPILERS)
def test_an_outdated_override_of_stream_executor_is_named(opkiln, tmp_path, cxx):
    source = """namespace stream_executor { struct Base { virtual long GetMemoryLimitInBytes(); }; }
    struct Mine : stream_executor::Base { long GetMemoryLimitInBytes(void*) override; };"""
    error = fail(opkiln, tmp_path, {"op.cc": source}, "--cxx", cxx)
    assert error["message"].startswith("op.cc:2: the op uses a part of StreamExecutor")


GCC_ONLY = {
    "two-phase": "template <class T> int f(T t) { return g(t); }\nint g(int n) { return f(n); }",
    "sized": "int f(int n) { int a[n] = {0}; return a[0]; }",
    "goto": "struct A { ~A() {} };\nint f(int n) { if (n) goto end; A a; end: return n; }",
    "pointer": "void g() {}\nvoid* f() { void* p = g; return p; }",
    "argument": "void g() {}\nvoid h(const void*) {}\nvoid f() { h(g); }",
    "default": "int f(int n = 1);\nint f(int n = 1) { return n; }",
    "const": "int* f(const int* p) { int* q = p; return q; }",
    "int64": "void f(long* p, long long*& q) { q = p; }",
    "qualified": "struct A { int A::f() { return 1; } };",
    "narrow": "int f(double d) { int a[] = {d}; return a[0]; }",
}


@needs_clang
@pytest.mark.parametrize("name", GCC_ONLY)
def test_what_only_gcc_accepts_still_builds(opkiln, tmp_path, name):
    (tmp_path / "op.cc").write_text(GCC_ONLY[name])
    assert Path(opkiln.build("op.cc", cwd=tmp_path, env={"CXX": None})[0]["path"]).is_file()


def test_a_source_left_out(opkiln, tmp_path):
    error = fail(opkiln, tmp_path, {"op.cc": "void Launch(int);\nvoid f() { Launch(1); }\n"})
    assert (error["kind"], "left out" in error["message"]) == ("link", True)
    assert "needs Launch(int)" in error["message"]


def test_a_declaration_that_disagrees_with_its_definition(opkiln, tmp_path):
    files = {"a.cc": "void Run(int);\nvoid f() { Run(1); }\n", "b.cc": "void Run(long) {}\n"}
    assert "needs Run(int)\n    found Run(long)" in fail(opkiln, tmp_path, files)["message"]


def test_a_function_defined_twice(opkiln, tmp_path):
    files = {"a.cc": "void Run() {}\n", "b.cc": "void Run() {}\nint b;\n"}
    assert fail(opkiln, tmp_path, files)["message"] == "Run() is defined in two of the sources"


def test_a_library_that_the_linker_lacks(opkiln, tmp_path):
    error = fail(opkiln, tmp_path, {"op.cc": "int n;\n"}, "-l", "nosuchthing")
    assert "nosuchthing" in error["message"]
    assert "-L" in error["fix"]


@pytest.mark.parametrize(
    "misbehaviour, kind, words",
    [
        ("kill -9 $$", "limit", "memory"),
        (
            "echo 'op.cc:1:1: fatal error: error writing to op.s: No space left on device' >&2",
            "cache",
            "disk is full",
        ),
        ("kill -SEGV $$", "compile", "crashed"),
    ],
    ids=["killed", "full", "crashed"],
)
def test_a_compiler_that_fails_for_no_fault_of_the_source(
    opkiln, tmp_path, misbehaviour, kind, words
):
    wrapper = tmp_path / "g++"
    wrapper.write_text(
        f'#!/bin/sh\ncase "$MISBEHAVE $* " in 1*" -c "*) {misbehaviour}; exit 1;; esac\n'
        f'exec {shutil.which("g++")} "$@"\n'
    )
    wrapper.chmod(0o755)
    files = {"op.cc": f"int {kind}_case;\n"}
    error = fail(opkiln, tmp_path, files, "--cxx", wrapper, env={"MISBEHAVE": "1"})
    assert (error["kind"], words in error["message"]) == (kind, True)


@pytest.fixture
def editable(opkiln, tmp_path):
    """A Python whose TensorFlow is links to the real one's files, and that TensorFlow's folder."""
    code = "import importlib.util as u; print(u.find_spec('tensorflow').origin)"
    real = Path(opkiln.one_liner(code).stdout.strip()).parent
    opkiln.execute(opkiln.python, "-m", "venv", "--without-pip", tmp_path / "venv")
    (site,) = (tmp_path / "venv").glob("lib/python*/site-packages")
    for record in real.parent.glob("tensorflow*.dist-info"):
        (site / record.name).symlink_to(record)
    folder = site / "tensorflow"
    for part in (
        ".",
        "include",
        "include/tensorflow",
        "include/tensorflow/core",
        "include/tensorflow/core/framework",
    ):
        if (folder / part).is_symlink():
            (folder / part).unlink()
        (folder / part).mkdir()
        for entry in (real / part).iterdir():
            (folder / part / entry.name).symlink_to(entry)
    return tmp_path / "venv/bin/python", folder


def test_tensorflows_own_broken_headers_are_not_blamed_on_the_user(opkiln, tmp_path, editable):
    python, folder = editable
    header = folder / "include/tensorflow/core/framework/common_shape_fns.h"
    header.unlink()
    files = {"op.cc": '#include "tensorflow/core/framework/op.h"\n'}
    for text, words in [
        ('#include "tensorflow/core/framework/lost.h"\n', "lost.h is missing"),
        ('#error damaged\n#include "stop-here.h"\n', "common_shape_fns.h is broken"),
    ]:
        header.write_text(text)
        error = fail(opkiln, tmp_path, files, "--python", python)
        assert words in error["message"]
        assert "not a mistake in your code" in error["message"]
        assert "--force-reinstall" in error["fix"]
