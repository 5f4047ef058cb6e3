"""`opkiln explain` on libraries that are really built wrong in one way each, and on short texts."""

import importlib.util
import json
import mmap
import os
import re
import subprocess
from pathlib import Path

import pytest
from trees import ask

import support
from marks import needs_nvcc, needs_old
from support import OLD_PYTHON

TENSORFLOW = Path(importlib.util.find_spec("tensorflow").origin).parent
FRAMEWORK = "libtensorflow_framework.so.2"
ABSEIL = re.search(
    r"#define ABSL_OPTION_INLINE_NAMESPACE_NAME (\w+)",
    (TENSORFLOW / "include/absl/base/options.h").read_text(),
)[1]

needs_x86 = pytest.mark.skipif(os.uname().machine != "x86_64", reason="only x86-64 code is read")

# Real functions of TensorFlow's, declared here because its headers take seconds to compile.
USES_STRING = """
#include <string>
namespace tensorflow { struct OpDefBuilder { OpDefBuilder& Attr(std::string); }; }
void define(tensorflow::OpDefBuilder& op) { op.Attr("n: int"); }
"""
USES_VIEW = """
namespace tensorflow {
class Tensor;
struct OpKernelContext { void input(VIEW, const Tensor**); };
}
void read(tensorflow::OpKernelContext* context) { context->input({}, nullptr); }
"""
KERNEL = """
__global__ void fill(float* p) { p[threadIdx.x] = 1; }
void launch(float* p, cudaStream_t stream) { fill<<<1, 32, 0, STREAM>>>(p); }
"""


def shared(path, source, *flags, compiler="g++"):
    path.parent.mkdir(exist_ok=True)
    command = [compiler, "-shared", "-fPIC", "-xc++", "-", "-xnone", "-Wl,--no-as-needed"]
    subprocess.run([*command, *map(str, flags), "-o", path], input=source, text=True, check=True)
    return path


def stub_library(folder, soname, source="", *flags):
    """A library to link against, which is not where the loader looks."""
    return shared(folder / "elsewhere" / soname, source, f"-Wl,-soname,{soname}", *flags)


@pytest.fixture(scope="module")
def framework(tmp_path_factory):
    """Gives a library the framework's DT_NEEDED; the real one takes seconds to link against."""
    return stub_library(tmp_path_factory.mktemp("framework"), FRAMEWORK)


def explain(opkiln, library, *flags, env=None):
    done = opkiln("explain", library, "--json", *flags, env=env, check=False)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["sound"] else 1)
    return report


def only(report, cause):
    """The report's one finding, as text."""
    assert [finding["cause"] for finding in report["findings"]] == [cause]
    finding = report["findings"][0]
    assert not report.get("sound") or finding["severity"] == "warning"
    return "\n".join([finding["message"], *finding["details"], finding["fix"]])


def exports(text):
    with open(TENSORFLOW / FRAMEWORK, "rb") as file:
        return mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ).find(text.encode()) >= 0


def test_a_valid_library_passes_and_its_code_is_not_run(opkiln, framework, tmp_path):
    mark = tmp_path / "ran"
    source = USES_STRING + f'#include <cstdio>\nstatic FILE* mark = fopen("{mark}", "w");'
    library = shared(tmp_path / "op.so", source, framework)
    assert explain(opkiln, library)["findings"] == []
    assert "suits TensorFlow" in opkiln("explain", "op.so", cwd=tmp_path).stdout
    assert not mark.exists()


def test_old_abi_against_new(opkiln, framework, tmp_path):
    library = shared(tmp_path / "op.so", USES_STRING, "-D_GLIBCXX_USE_CXX11_ABI=0", framework)
    text = only(explain(opkiln, library), "cxx-abi")
    assert "with -D_GLIBCXX_USE_CXX11_ABI=1" in text
    assert "found tensorflow::OpDefBuilder::Attr(std::__cxx11::string)" in text


@needs_old
def test_new_abi_against_old(opkiln, framework, tmp_path):
    library = shared(tmp_path / "op.so", USES_STRING, framework)
    text = only(explain(opkiln, library, "--python", OLD_PYTHON), "cxx-abi")
    assert "with -D_GLIBCXX_USE_CXX11_ABI=0" in text


def test_older_standard(opkiln, framework, tmp_path):
    view = f"namespace absl {{ inline namespace {ABSEIL} {{ class string_view {{}}; }} }}"
    source = view + USES_VIEW.replace("VIEW", "absl::string_view")
    library = shared(tmp_path / "op.so", source, "-std=c++14", framework)
    assert "-std=c++17" in only(explain(opkiln, library), "cxx-standard")


def old_include():
    code = "import importlib.util as u; print(u.find_spec('tensorflow').origin)"
    origin = subprocess.check_output([OLD_PYTHON, "-c", code], text=True).strip()
    return Path(origin).parent / "include"


@needs_old
def test_newer_standard(opkiln, framework, tmp_path):
    source = '#include "absl/strings/string_view.h"' + USES_VIEW.replace(
        "VIEW", "absl::string_view"
    )
    flags = ["-std=c++17", "-D_GLIBCXX_USE_CXX11_ABI=0", "-I", old_include(), framework]
    library = shared(tmp_path / "op.so", source, *flags)
    assert "-std=c++14" in only(explain(opkiln, library, "--python", OLD_PYTHON), "cxx-standard")


@needs_old
def test_built_with_the_headers_of_another_tensorflow(opkiln, framework, tmp_path):
    source = '#include "tensorflow/core/platform/logging.h"\nvoid f(int n) { CHECK_EQ(n, 1); }'
    flags = ["-std=c++14", "-w", "-D_GLIBCXX_USE_CXX11_ABI=0", "-I", old_include(), framework]
    library = shared(tmp_path / "op.so", source + USES_STRING, *flags)
    only(explain(opkiln, library), "other-tensorflow")
    assert explain(opkiln, library, "--python", OLD_PYTHON)["sound"]


def test_built_with_another_abseil(opkiln, framework, tmp_path):
    source = """
    namespace absl { inline namespace lts_20210324 { struct Mutex { void AssertHeld() const; }; } }
    void check(absl::Mutex& mutex) { mutex.AssertHeld(); }
    """
    library = shared(tmp_path / "op.so", source, framework)
    assert "lts_20210324" in only(explain(opkiln, library), "other-tensorflow")


def test_linked_to_tensorflow_1(opkiln, tmp_path):
    needed = stub_library(tmp_path, "libtensorflow_framework.so.1")
    library = shared(tmp_path / "op.so", USES_STRING, needed)
    assert "libtensorflow_framework.so.1" in only(explain(opkiln, library), "other-tensorflow")


def test_framework_not_linked(opkiln, tmp_path):
    library = shared(tmp_path / "op.so", USES_STRING)
    assert f"-l:{FRAMEWORK}" in only(explain(opkiln, library), "framework-not-linked")


PUSHES = """
extern "C" int __cudaPushCallConfiguration(long, int, long, int, long, void*);
void launch(void* stream) { __cudaPushCallConfiguration(1, 1, 1, 1, 0, stream); }
"""


def test_cuda_runtime_not_linked(opkiln, tmp_path):
    library = shared(tmp_path / "op.so", PUSHES)
    assert "not linked to one" in only(explain(opkiln, library), "cuda-runtime")


def test_cuda_runtime_absent_and_then_too_old(opkiln, tmp_path):
    runtime = stub_library(tmp_path, "libcudart.so.9.0", 'extern "C" void cudaMalloc() {}')
    library = shared(tmp_path / "op.so", PUSHES, runtime)
    assert "libcudart.so.9.0, is not found" in only(explain(opkiln, library), "cuda-runtime")
    report = explain(opkiln, library, env={"LD_LIBRARY_PATH": runtime.parent})
    assert "too old" in only(report, "cuda-runtime")


def test_calls_that_bind_to_two_runtimes(opkiln, framework, tmp_path):
    runtime = stub_library(tmp_path, "libcudart.so.9.0", 'extern "C" void cudaMalloc() {}')
    source = PUSHES + 'extern "C" void cudaMalloc(); void take() { cudaMalloc(); }'
    library = shared(tmp_path / "op.so", source, runtime, framework, "-Wl,-rpath,$ORIGIN/elsewhere")
    assert "libcudart.so.9.0" in only(explain(opkiln, library), "two-runtimes")


def test_missing_shared_library_and_the_ways_to_find_it(opkiln, framework, tmp_path):
    helper = stub_library(tmp_path, "libhelper.so.3", "void help() {}")
    source = "void help(); void work() { help(); }"
    library = shared(tmp_path / "op.so", source, framework, helper)
    assert "libhelper.so.3" in only(explain(opkiln, library), "missing-library")
    assert explain(opkiln, library, env={"LD_LIBRARY_PATH": helper.parent})["sound"]
    for tags in ("--enable-new-dtags", "--disable-new-dtags"):
        library = shared(tmp_path / "op.so", source, helper, f"-Wl,{tags},-rpath,$ORIGIN/elsewhere")
        assert explain(opkiln, library)["sound"]


def test_a_stale_copy_of_a_needed_library(opkiln, tmp_path):
    old = shared(tmp_path / "old/libarea.so", "int area(int) { return 1; }")
    new = shared(tmp_path / "new/libarea.so", "int area(int, int) { return 2; }")
    source = "int area(int, int); int f() { return area(1, 2); }"
    link = [source, "-L", new.parent, "-larea"]
    library = shared(tmp_path / "op.so", *link, f"-Wl,--enable-new-dtags,-rpath,{new.parent}")
    env = {"LD_LIBRARY_PATH": old.parent}
    text = only(explain(opkiln, library, env=env), "shadowed-library")
    assert f"{old} is found first, and lacks what {new} has" in text
    assert f"Take {old.parent} out of LD_LIBRARY_PATH" in text
    assert explain(opkiln, library)["sound"]
    text = only(explain(opkiln, shared(tmp_path / "op.so", *link), env=env), "library-version")
    assert str(old) in text and "needs area(int, int)\nfound area(int)" in text


@pytest.mark.parametrize("fault", ["abi", "release", "two", "stream"])
def test_the_load_hook_says_what_explain_says(opkiln, framework, tmp_path, fault):
    source, flags = {
        "abi": (USES_STRING, ["-D_GLIBCXX_USE_CXX11_ABI=0"]),
        "release": ("namespace tsl { void gone(); } void f() { tsl::gone(); }", []),
        "two": (
            USES_STRING + "void Launcher(); void f() { Launcher(); }",
            ["-D_GLIBCXX_USE_CXX11_ABI=0"],
        ),
        "stream": ('extern "C" int cudaMemset(); int f() { return cudaMemset(); }', []),
    }[fault]
    (tmp_path / "site-packages").mkdir()
    library = shared(tmp_path / "site-packages/shapes/_ops.so", source, *flags, framework)
    diagnosis = opkiln("explain", library, check=False).stdout.split("\n\n", 1)[1].strip()
    events = ask(opkiln, {"command": "locate", "paths": [str(library)]})
    assert json.dumps(diagnosis)[1:-1] in json.dumps(events)
    assert events[-1]["data"]["action"] == ("load" if fault == "stream" else "fail")
    assert ("part of the package shapes" in diagnosis) == (fault != "stream")


def test_newer_libstdcxx(opkiln, framework, tmp_path):
    script = tmp_path / "versions"
    script.write_text("GLIBCXX_3.4.99 { *; };")
    declared = "namespace std { void from_the_future(); }\n"
    defined = declared + "void std::from_the_future() {}"
    newer = stub_library(
        tmp_path, "libstdc++.so.6", defined, "-nostdlib", f"-Wl,--version-script={script}"
    )
    source = declared + "void f() { std::from_the_future(); }"
    library = shared(tmp_path / "op.so", source, "-nostdlib", newer, framework)
    assert "GLIBCXX_3.4.99" in only(explain(opkiln, library), "glibcxx")


@pytest.mark.parametrize(
    "source",
    [
        "void GatherLauncher(int); void f() { GatherLauncher(1); }",
        """namespace tensorflow { namespace functor {
             template <class T> struct SoftGapFunctor { void operator()(T*); };
           } }
           void f() { tensorflow::functor::SoftGapFunctor<float>()(nullptr); }""",
        'extern "C" void gather(); void f() { gather(); }',
    ],
    ids=["function", "functor", "c"],
)
def test_own_source_left_out(opkiln, framework, tmp_path, source):
    library = shared(tmp_path / "op.so", USES_STRING + source, framework)
    assert re.search(
        "(?i)needs .*(gather|SoftGap)", only(explain(opkiln, library), "missing-source")
    )


def test_gcc_against_clang_mangling(opkiln, framework, tmp_path):
    if not exports(f"{ABSEIL}8StatusOrItEC2IKNS0_6StatusETn"):
        pytest.skip("this TensorFlow does not export the template that the test declares")
    source = f"""
    #include <type_traits>
    namespace absl {{ inline namespace {ABSEIL} {{
    class Status;
    template <class T> struct StatusOr {{
      template <class U, std::enable_if_t<std::is_class<U>::value, int> = 0> StatusOr(U&&);
    }};
    }} }}
    struct Result : absl::StatusOr<unsigned short> {{ Result(const absl::Status&&); }};
    Result::Result(const absl::Status&& s) : StatusOr(static_cast<const absl::Status&&>(s)) {{}}
    """
    library = shared(tmp_path / "op.so", source, "-fabi-version=11", framework)
    assert "Clang" in only(explain(opkiln, library), "mangling")


def test_two_faults_are_both_named(opkiln, framework, tmp_path):
    source = USES_STRING + "void Launcher(); void f() { Launcher(); }"
    library = shared(tmp_path / "op.so", source, "-D_GLIBCXX_USE_CXX11_ABI=0", framework)
    causes = {finding["cause"] for finding in explain(opkiln, library)["findings"]}
    assert causes == {"cxx-abi", "missing-source"}


def with_nvcc(folder, stream, *flags):
    (folder / "kernel.cu").write_text(KERNEL.replace("STREAM", stream))
    command = [support.NVCC, "-shared", "-Xcompiler", "-fPIC", *flags, "kernel.cu", "-o", "op.so"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "op.so"


@needs_nvcc
def test_no_code_for_this_gpu(opkiln, tmp_path):
    library = with_nvcc(tmp_path, "stream", "-gencode", "arch=compute_80,code=sm_80")
    for archs in ([90], [75], [80, 90]):
        env = support.mock_driver(tmp_path / f"driver{sum(archs)}", 13000, archs)
        text = only(explain(opkiln, library, env=env), "no-gpu-code")
        assert f"is sm_{archs[-1]}; the library has sm_80" in text
    env = support.mock_driver(tmp_path / "same-family", 13000, [86])
    assert explain(opkiln, library, env=env)["findings"] == []


@needs_nvcc
def test_ptx_newer_than_the_driver(opkiln, tmp_path):
    library = with_nvcc(tmp_path, "stream", "-arch=sm_80")
    old = support.mock_driver(tmp_path / "old", 11000, [90])
    assert "up to CUDA 11.0" in only(explain(opkiln, library, env=old), "ptx-too-new")
    new = support.mock_driver(tmp_path / "new", 99000, [90])
    assert explain(opkiln, library, env=new)["findings"] == []


def test_a_library_that_opkiln_built(opkiln, tmp_path):
    (tmp_path / "kernel.cu").write_text(KERNEL.replace("STREAM", "0"))
    (built,) = opkiln.build(tmp_path / "kernel.cu", "--arch", "sm_80")
    env = support.mock_driver(tmp_path / "same", 12000, [80])
    report = explain(opkiln, built["path"], env=env)
    assert (report["findings"], "sm_80" in report["archs"]) == ([], True)
    env = support.mock_driver(tmp_path / "older", 12000, [75])
    only(explain(opkiln, built["path"], env=env), "no-gpu-code")
    assert explain(opkiln, built["path"], "--arch", "8.6", env=env)["findings"] == []
    assert "is sm_75" in only(
        explain(opkiln, built["path"], "--arch", "sm_80,native", env=env), "no-gpu-code"
    )
    assert "is sm_70" in only(
        explain(opkiln, built["path"], "--arch", "sm_80,sm_70"), "no-gpu-code"
    )
    assert opkiln("explain", built["path"], "--arch", "volta", check=False).returncode == 2

    (portable,) = opkiln.build(tmp_path / "kernel.cu", env={"CUDA_VISIBLE_DEVICES": ""})
    env = support.mock_driver(tmp_path / "old-driver", 11000, [80])
    only(explain(opkiln, portable["path"], env=env), "ptx-too-new")


@needs_nvcc
@needs_x86
def test_default_stream_with_a_static_runtime(opkiln, tmp_path):
    report = explain(opkiln, with_nvcc(tmp_path, "0", "-O2"), env={"CUDA_VISIBLE_DEVICES": ""})
    assert "launches a kernel with no stream" in only(report, "default-stream")
    assert report["sound"]


@needs_x86
@pytest.mark.parametrize(
    "flags", ["-O0", "-O2", "-O2 -fno-plt", "-O2 -fcf-protection -Wl,-z,ibtplt"]
)
@pytest.mark.parametrize(
    "call",
    [
        "__cudaPushCallConfiguration(Dim{n, 1, 1}, Dim{32, 1, 1}, 0, STREAM)",
        "cudaLaunchKernel(p, Dim{n, 1, 1}, Dim{32, 1, 1}, &p, 0, STREAM)",
        "cudaMemcpyAsync(p, &n, 4, 0, STREAM)",
        "cudaMemsetAsync(p, 0, n, STREAM)",
    ],
    ids=lambda call: call.split("(")[0],
)
def test_the_stream_argument_is_read_at_the_call(opkiln, framework, tmp_path, call, flags):
    source = f"""
    struct Dim {{ unsigned x, y, z; }};
    extern "C" int __cudaPushCallConfiguration(Dim, Dim, long, void*);
    extern "C" int cudaLaunchKernel(void*, Dim, Dim, void**, long, void*);
    extern "C" int cudaMemcpyAsync(void*, void*, long, int, void*);
    extern "C" int cudaMemsetAsync(void*, int, long, void*);
    int launch(void* stream, void* p, unsigned n) {{ return {call} + 1; }}
    """
    wrong = shared(tmp_path / "wrong.so", source, "-DSTREAM=0", *flags.split(), framework)
    only(explain(opkiln, wrong), "default-stream")
    right = shared(tmp_path / "right.so", source, "-DSTREAM=stream", *flags.split(), framework)
    assert explain(opkiln, right)["findings"] == []


def test_a_synchronous_copy_is_default_stream_work(opkiln, framework, tmp_path):
    source = 'extern "C" int cudaMemset(void*, int, long); void f(void* p) { cudaMemset(p, 0, 4); }'
    library = shared(tmp_path / "op.so", source, framework)
    assert "cudaMemset" in only(explain(opkiln, library), "default-stream")


def test_the_real_loader_agrees(opkiln, framework, tmp_path):
    helper = stub_library(tmp_path, "libhelper.so.3")
    libraries = [
        shared(tmp_path / "valid.so", USES_STRING, framework),
        shared(tmp_path / "cuda.so", PUSHES, framework),
        shared(tmp_path / "unlinked.so", USES_STRING),
        shared(tmp_path / "no_runtime.so", PUSHES),
        shared(tmp_path / "abi.so", USES_STRING, "-D_GLIBCXX_USE_CXX11_ABI=0", framework),
        shared(tmp_path / "needy.so", "", helper),
    ]
    loaded = opkiln.script("try_loading.py", *libraries).stdout.split()
    assert loaded == [str(explain(opkiln, library)["sound"]) for library in libraries]
    assert set(loaded) == {"True", "False"}


def test_files_that_are_no_library(opkiln, framework, tmp_path):
    whole = shared(tmp_path / "whole.so", USES_STRING, framework).read_bytes()
    (tmp_path / "cut.so").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "text.so").write_text("version 1\noid sha256:0\n")
    (tmp_path / "foreign.so").write_bytes(whole[:18] + b"\x15\x00" + whole[20:])
    os.mkfifo(tmp_path / "pipe.so")
    for name, words in [
        ("absent.so", "No such file"),
        ("cut.so", "cut short"),
        ("text.so", "not a library"),
        ("pipe.so", "not a library"),
        (".", "not a library"),
        ("foreign.so", "another kind of processor"),
    ]:
        done = opkiln("explain", name, cwd=tmp_path, check=False)
        assert (done.returncode, words in done.stderr) == (1, True), done.stderr
    assert opkiln("explain", check=False).returncode == 2


NOT_FOUND = "tensorflow.python.framework.errors_impl.NotFoundError: ./op.so: "
PASTED = [
    (NOT_FOUND + "undefined symbol: __cudaPushCallConfiguration", "cuda-runtime", "-lcudart"),
    (
        NOT_FOUND + "undefined symbol: _ZN10tensorflow8internal21CheckOpMessageBuilder9NewStringEv",
        "cxx-abi",
        "with -D_GLIBCXX_USE_CXX11_ABI=1",
    ),
    (
        "fatal error: tensorflow/core/util/cuda_kernel_helper.h: No such file or directory",
        "moved-header",
        "tensorflow/core/util/gpu_kernel_helper.h",
    ),
    ("Cannot open include file: 'tensorflow/core/framework/op.h'", "include-path", " -I"),
    ("cuda error: invalid device function", "no-gpu-code", "opkiln build"),
    ("undefined symbol: _ZNK10tensorflow8OpKernel11type_stringEv", "cxx-abi", "ABI=1"),
    ("undefined symbol: _ZTIN10tensorflow8OpKernelE", "framework-not-linked", "opkiln build"),
    ("undefined symbol: _Z14gatherLauncheriPKf", "missing-source", "every source"),
    (
        "op.cc:3:10: fatal error: tensorflow/core/framework/op.h: No such file or directory",
        "include-path",
        " -I",
    ),
    (
        "/lib/libstdc++.so.6: version `GLIBCXX_3.4.30' not found (required by op.so)",
        "glibcxx",
        "libstdcxx-ng",
    ),
    (
        "W dso_loader.cc:64] Could not load dynamic library 'libnvinfer.so.7'; dlerror: "
        "libnvinfer.so.7: cannot open shared object file: No such file or directory\n"
        "libcudart.so.8.0: cannot open shared object file: No such file or directory",
        "cuda-runtime",
        "libcudart.so.8.0",
    ),
    ("AttributeError: module 'tensorflow' has no attribute 'Session'", "tensorflow-1", "--tf1"),
    ("SyntaxError: Missing parentheses in call to 'print'. Did you", "python-2", "--py2"),
    ("x/tf_sampling_so.so: cannot open shared object file", "not-built", "opkiln run"),
    ("op.cc:9:3: error: \u2018n\u2019 was not declared", "compile-error", "op.cc:9: 'n' was"),
]


@pytest.mark.parametrize("installed", [True, False], ids=["tensorflow", "no-tensorflow"])
@pytest.mark.parametrize("text, cause, words", PASTED, ids=[row[1] for row in PASTED])
def test_pasted_text(opkiln, text, cause, words, installed):
    flags = [] if installed else ["--python", "/no/such/python"]
    done = opkiln("explain", "-", "--json", *flags, input=text, check=False)
    report = json.loads(done.stdout)
    assert (done.returncode, report["inferred"]) == (1, True)
    assert words in only(report, cause)


@pytest.mark.parametrize("text", ["", "all is well", "\udcff\udcfe" * 50000, PASTED[0][0]], ids=len)
def test_pasted_text_is_said_to_be_inferred_from(opkiln, text):
    done = opkiln("explain", "-", input=text, check=False)
    assert done.stdout.startswith("Inferring from the text alone")
    assert ("recognises no error" in done.stdout) == ("undefined" not in text)


def test_the_manual_has_every_cause_and_the_errors_own_text():
    manual = (support.ROOT / "docs" / "troubleshooting.md").read_text()
    code = "".join(path.read_text() for path in (support.ROOT / "ops" / "diagnose").glob("*.c"))
    causes = re.findall(r'findings,\s+"([a-z-]+)",', code) + re.findall(
        r'\{"([a-z]+-[a-z-]+)",', code
    )
    assert len(set(causes)) > 20
    assert {cause for cause in causes if f"`{cause}`" not in manual} == set()
    for text, _, _ in PASTED[:5]:
        assert text.replace(NOT_FOUND, "") in manual
