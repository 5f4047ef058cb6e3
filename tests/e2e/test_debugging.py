"""Warnings, line tables, debug builds and `opkiln show`."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from trees import plant

from marks import needs_matching_nvcc
from support import MATCHING_NVCC

TOOLS = Path(MATCHING_NVCC or "nvcc").parent  # with cuobjdump and nvdisasm
NVCC = {"CUDA_HOME": TOOLS.parent}
SM_90 = ["--arch", "sm_90"]
FOLDER = "my öps"
SANITIZER = (
    os.environ.get("OPKILN_TEST_SANITIZER")
    or shutil.which("compute-sanitizer")
    or shutil.which("/usr/local/cuda/bin/compute-sanitizer")
)

# A comment marks each line that a test looks for. Nothing else deserves a warning, though each
# view lacks the uses of something.
HEADER = """#pragma once
const int kForOthers = 1;
static inline int for_others() { return 2; }
template <class T> __device__ T wave(T x) {
  int idle;  // device-unused
  return sinf(x);  // inlined
}
inline int blocks_for(int n) {
  int spare;  // header-unused
  return (n + 63) / 64;  // header-host
}
"""
KERNELS = """#include <cstdio>
#include "inc/wäve.cuh"
#warning look here  // directive
#define SAME(a, b) ((a) == (b))
#define CHECK_SAME(a, b) if (SAME(a, b)) puts("same")
static const int kForDevice = 3;
static int for_host() { return 64; }
static __device__ float half_of(float x) { return x / 2; }
static int never() { return 1; }  // function-unused
struct Gain {
  __device__ float operator()(float x) const { return x * by_; }
  explicit Gain(float by) : by_(by) {}
 private:
  float by_;
};
namespace {
template <class T> __global__ void scale(T *y, int n, Gain gain) {
  __shared__ float tile[64];
  int i = threadIdx.x;
  tile[i] = y[i];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < 2; k++)
    y[i + k * n] = gain(wave(tile[63 - i])) + half_of(kForDevice);  // store
}
}
void launch(float *y, int n) {
  int i;  // host-unused
  CHECK_SAME(n, 1);
  scale<<<blocks_for(n), for_host()>>>(y, n, Gain(2));  // launch
}
void once(float *y) { int j; scale<<<1, 1>>>(y, 1, Gain(1)); }  // beside-launch
"""
PLAIN = """void launch(float *y, int n);
extern "C" int answer(unsigned limit) {
  for (int i = 0; i < limit; i++)  // sign
    launch(nullptr, i);  // call
  return 42;
}
"""
FILES = {"inc/wäve.cuh": HEADER, "k.cu": KERNELS, "op.cc": PLAIN}
SOURCES = ["k.cu", "op.cc"]

OP = """#define EIGEN_USE_GPU
#include "tensorflow/core/framework/op_kernel.h"
using namespace tensorflow;
REGISTER_OP("Poke").Input("x: float").Output("y: float");
__global__ void poke(float *y, long at) {
  y[at] = 1;  // bad-write
}
template <bool kGpu> struct Poke : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext *context) override {
    long count = context->input(0).NumElements();
    Tensor *y = nullptr;  // compute
    OP_REQUIRES_OK(context, context->allocate_output(0, {count}, &y));
    if (kGpu)
      poke<<<1, 1, 0, context->eigen_gpu_device().stream()>>>(y->flat<float>().data(), count << 34);
  }
};
REGISTER_KERNEL_BUILDER(Name("Poke").Device(DEVICE_CPU), Poke<false>);
REGISTER_KERNEL_BUILDER(Name("Poke").Device(DEVICE_GPU), Poke<true>);
"""
CALL_POKE = """
import sys, tensorflow as tf
with tf.device(sys.argv[2]):
    tf.load_op_library(sys.argv[1]).poke(tf.constant([1.0] * 7)).numpy()
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def folder(tmp_path):
    """The sources, with the line ends of Windows."""
    return plant(tmp_path / FOLDER, {n: text.replace("\n", "\r\n") for n, text in FILES.items()})


def line_of(text, mark):
    (line,) = [n for n, s in enumerate(text.splitlines(), 1) if s.endswith(f"// {mark}")]
    return line


def places(folder, *marks):
    return {
        f"{folder / name}:{line_of(text, mark)}"
        for mark in marks
        for name, text in FILES.items()
        if f"// {mark}\n" in text
    }


def host_lines(opkiln, library):
    """Each "path:line" that gdb finds in the line tables."""
    commands = ["-ex", "maint expand-symtabs", "-ex", "maint info line-table"]
    shown = opkiln.execute("gdb", "-nx", "-batch", *commands, library).stdout
    found = set()
    for table in shown.split("\nsymtab: ")[1:]:
        path = table[: table.index(" ((struct")]
        found |= {f"{path}:{line}" for line in re.findall(r"^\d+ +(\d+) +0x", table, re.M)}
    return found


def device_lines(opkiln, library, scratch):
    scratch.mkdir()
    opkiln.execute(TOOLS / "cuobjdump", "-xelf", "all", library, cwd=scratch)
    shown = "".join(opkiln.execute(TOOLS / "nvdisasm", "-gi", c).stdout for c in scratch.iterdir())
    found = re.findall(r'File "(.*?)", line (\d+)', shown)
    return {f"{path}:{line}" for path, line in found}


def warned_places(stderr):
    return {line.split(": warning: ")[0] for line in stderr.splitlines()}


DESERVED = [
    "device-unused",
    "header-unused",
    "directive",
    "function-unused",
    "host-unused",
    "sign",
    "beside-launch",
]
ROUTES = [
    pytest.param(["--cxx", "g++"], {}, id="g++"),
    pytest.param(["--cxx", "clang++"], {}, id="clang++", marks=needs("clang++")),
    pytest.param(["--device-compiler", "nvcc"], NVCC, id="nvcc", marks=needs_matching_nvcc),
]


@pytest.mark.parametrize("flags, env", ROUTES)
def test_warnings_are_those_that_the_users_files_deserve(opkiln, folder, flags, env):
    build = ["build", "-q", "--json", *SOURCES, "--arch", "sm_80,sm_90", *flags]
    silent = opkiln(*build, cwd=folder, env=env)
    done = opkiln(*build, "--warnings", cwd=folder, env=env)
    assert silent.stderr == ""
    assert warned_places(done.stderr) == places(folder, *DESERVED)
    assert done.stderr.count('"idle"') == 1
    [before], [library] = (json.loads(run.stdout)["libraries"] for run in (silent, done))
    assert (library["cache"], library["path"]) == ("hit", before["path"])
    assert library["warnings"] == done.stderr.splitlines()

    copy = shutil.copytree(folder, folder.with_name("copy"))
    again = opkiln(*build, "--warnings", "-v", cwd=copy, env=env)
    assert again.stderr.endswith(done.stderr.replace(str(folder), str(copy)))
    assert "run: " not in again.stderr


def test_bridges_and_tensorflows_macros_cause_no_warnings(opkiln, tmp_path):
    old = OP.replace("#define EIGEN_USE_GPU", "#define EIGEN_USE_GPU\n#define GOOGLE_CUDA true")
    old = old.replace("y[at] = 1;", "y[at] = __shfl_down(1.f, 1);")
    old = old.replace("    if (kGpu)", "    int lone;  // unused\n    DCHECK(y);\n    if (kGpu)")
    plant(tmp_path, {"op.cu": old})
    code = "import opkiln; opkiln.build('op.cu', warnings=True, quiet=True, arch='sm_90')"
    shown = opkiln.one_liner(code, cwd=tmp_path).stderr
    assert warned_places(shown) == {f"{tmp_path}/op.cu:{line_of(old, 'unused')}"}


def test_warnings_that_cannot_be_had_are_not_passed_over(opkiln, tmp_path):
    plant(tmp_path, {"a.cc": f"static int id_{os.urandom(8).hex()};\n"})
    opkiln("build", "a.cc", cwd=tmp_path)
    build = ["build", "a.cc", "--warnings", "-q"]
    shown = opkiln(*build, "--no-build", cwd=tmp_path).stderr
    assert "cannot list the compilers' warnings: --no-build" in shown
    listed = opkiln(*build, cwd=tmp_path).stderr
    assert "a.cc:1: warning" in listed
    assert opkiln(*build, "--no-build", cwd=tmp_path).stderr == listed


@needs("gdb")
@needs_matching_nvcc
@pytest.mark.parametrize("level", ["--lineinfo", "--debug"])
@pytest.mark.parametrize("flags, env", ROUTES)
def test_line_tables_name_the_real_files(opkiln, folder, tmp_path, level, flags, env):
    [library] = opkiln.build(*SOURCES, *SM_90, level, *flags, cwd=folder, env=env)
    assert library["device_compiler"] == ("nvcc" if env else "nvrtc")
    assert places(folder, "header-host", "launch", "call") <= host_lines(opkiln, library["path"])
    device = device_lines(opkiln, library["path"], tmp_path / "images")
    assert places(folder, "inlined", "store") <= device


def test_only_a_build_with_line_tables_belongs_to_its_folder(opkiln, folder, tmp_path):
    def built(where, *flags):
        [library] = opkiln.build(*SOURCES, *SM_90, *flags, cwd=where)
        return Path(library["path"]).read_bytes()

    one, other = (shutil.copytree(folder, tmp_path / name) for name in ("first", "second"))
    assert bytes(one) in built(one, "--lineinfo")
    moved = built(other, "--lineinfo")
    assert bytes(other) in moved and bytes(one) not in moved
    ordinary = built(one)
    assert ordinary == built(other)
    assert bytes(tmp_path) not in ordinary and bytes(opkiln.cache) not in ordinary


@needs_matching_nvcc
@pytest.mark.parametrize(
    "level, option", [("--lineinfo", "--generate-line-info"), ("--debug", "-g")]
)
def test_the_driver_is_told_to_keep_the_line_tables_of_ptx(opkiln, folder, level, option):
    [library] = opkiln.build("k.cu", "--arch", "compute_80", level, cwd=folder)
    shown = opkiln.execute(TOOLS / "cuobjdump", "-ptx", library["path"]).stdout
    assert option in re.search(r"ptxasOptions = (.*)", shown)[1].split()
    assert re.search(r'\.file\s+\d+ "/.*/k\.cu"', shown)


@needs_matching_nvcc
def test_a_path_that_ptx_cannot_hold_reaches_the_machine_code(opkiln, tmp_path):
    folder = plant(tmp_path / r'a"b\c', FILES)
    [library] = opkiln.build("k.cu", "--debug", *SM_90, cwd=folder)
    assert places(folder, "store") <= device_lines(opkiln, library["path"], tmp_path / "images")


def test_an_error_reads_the_same_in_a_debug_build(opkiln, tmp_path):
    plant(tmp_path, {"a.cc": "\nint f() { return misspelt; }\n"})
    plain, debug = (
        json.loads(opkiln("build", "--json", "a.cc", *flags, cwd=tmp_path, check=False).stdout)
        for flags in ([], ["--debug"])
    )
    assert plain["error"]["message"].startswith("a.cc:2")
    assert plain["error"]["message"] == debug["error"]["message"]


@needs("gdb")
@needs_matching_nvcc
@pytest.mark.parametrize("flag", ["-lineinfo", "-G"])
def test_the_shims_honour_nvccs_flags(opkiln, folder, tmp_path, flag):
    script = f"""nvcc -c k.cu {flag} -Xcompiler -fPIC -DGOOGLE_CUDA=1
    g++ -shared op.cc k.o -o op.so"""
    done = opkiln(
        "run",
        "-q",
        "--",
        "sh",
        "-ec",
        script,
        cwd=folder,
        env={"OPKILN_ARCH": "sm_90", "CUDA_HOME": tmp_path / "none"},
    )
    assert done.stderr == ""
    assert places(folder, "store") <= device_lines(opkiln, folder / "op.so", tmp_path / "images")
    assert places(folder, "launch", "call") <= host_lines(opkiln, folder / "op.so")
    shown = opkiln.execute(TOOLS / "cuobjdump", "-sass", folder / "op.so", env={"PATH": TOOLS})
    assert ("has debug info" in shown.stdout) == (flag == "-G")


@needs("gdb")
def test_gdb_stops_on_a_line_of_compute(opkiln, tmp_path):
    folder = plant(tmp_path / FOLDER, {"op.cu": OP})
    [library] = opkiln.build("op.cu", "--debug", *SM_90, cwd=folder)
    line = line_of(OP, "compute")
    only_its_symbols = ["set auto-solib-add off", "catch load /blobs/", "run", "shared /blobs/"]
    commands = [*only_its_symbols, f"break op.cu:{line}", "continue", "print count", "kill"]
    program = [opkiln.python, "-c", CALL_POKE, library["path"], "CPU"]
    options = [word for command in commands for word in ("-ex", command)]
    shown = opkiln.execute("gdb", "-nx", "-batch", *options, "--args", *program).stdout
    assert re.search(
        rf"Poke<false>::Compute \(.*\) at {re.escape(str(folder))}/op.cu:{line}", shown
    )
    assert "// compute" in shown and "$1 = 7" in shown


@pytest.mark.gpu
@pytest.mark.skipif(not SANITIZER, reason="compute-sanitizer is not installed")
@pytest.mark.parametrize("flags", ["--lineinfo", "--debug", "--lineinfo --arch compute_75"])
def test_compute_sanitizer_names_the_line_of_a_bad_write(opkiln, tmp_path, flags):
    plant(tmp_path, {"op.cu": OP})
    [library] = opkiln.build("op.cu", *flags.split(), cwd=tmp_path)
    program = [opkiln.python, "-c", CALL_POKE, library["path"], "GPU"]
    done = opkiln.execute(SANITIZER, "--report-api-errors", "no", *program, check=False)
    report = done.stdout + done.stderr
    assert "Invalid __global__ write of size 4" in report, report
    assert re.search(rf"[ /]op\.cu:{line_of(OP, 'bad-write')}\b", report), report


def show(opkiln, subject, *args, **options):
    return json.loads(opkiln("show", subject, "--json", *args, **options).stdout)


def test_show_views(opkiln, folder):
    printouts = show(opkiln, "views", *SOURCES, *SM_90, cwd=folder)["printouts"]
    host, device = (p["text"] for p in printouts if p["file"] == "k.cu")
    assert "opkiln::Stub<" in host and "tile[63 - i]" not in host
    assert "tile[63 - i]" in device and "<<<" not in device
    assert any("return 42" in p["text"] for p in printouts if p["file"] == "op.cc")
    text = opkiln("show", "views", "k.cu", *SM_90, cwd=folder).stdout
    assert f"// ==== k.cu: device view for sm_90 ====\n{device}" in text


SPILLS = """__global__ void __launch_bounds__(1024, 2) crowded(float *y) {
  float all[80];
#pragma unroll
  for (int i = 0; i < 80; i++) all[i] = ((volatile float *)y)[i];
#pragma unroll
  for (int i = 0; i < 80; i++) ((volatile float *)y)[i] = all[79 - i];
}
"""


@needs_matching_nvcc
@pytest.mark.parametrize("flags, env", [ROUTES[0], ROUTES[2]])
def test_show_ptx_and_resources(opkiln, folder, flags, env):
    (folder / "k.cu").write_text(KERNELS + SPILLS)
    args, options = ["k.cu", "--arch", "sm_80,sm_90", *flags], {"cwd": folder, "env": env}
    printouts = show(opkiln, "ptx", *args, **options)["printouts"]
    targets = [re.search(r"^\.target (\w+)", p["text"], re.M)[1] for p in printouts]
    assert targets == ["sm_80", "sm_90"] and all("crowded" in p["text"] for p in printouts)

    functions = show(opkiln, "resources", *args, **options)["functions"]
    [library] = opkiln.build(*args, **options)
    for arch in targets:
        rows = {f["name"].split("(float")[0]: f for f in functions if f["arch"] == arch}
        crowded, scale = rows["crowded"], rows["void (anonymous namespace)::scale<float>"]
        assert crowded["spill_stores"] > 0 == scale["spill_stores"] and scale["shared"] == 256
        usage = opkiln.execute(TOOLS / "cuobjdump", "-res-usage", "-arch", arch, library["path"])
        for row in (crowded, scale):
            assert f"REG:{row['registers']} STACK:{row['stack']} " in usage.stdout
    table = opkiln("show", "resources", *args, **options).stdout
    assert re.search(rf"^ +{scale['registers']} +256 +\d+ +0 +0  void .*scale<float>", table, re.M)


def test_show_says_when_it_has_nothing(opkiln, folder):
    done = opkiln("show", "ptx", "op.cc", cwd=folder)
    assert done.stdout == "" and "op has no GPU kernels" in done.stderr
    done = opkiln("show", "op.cc", cwd=folder, check=False)
    assert done.returncode == 2 and 'or compile-commands, not "op.cc"' in done.stderr


@needs("clangd")
def test_clangd_understands_the_sources(opkiln, folder):
    files = {"op.cu": OP, "op.cc": "#include <n.h>\nint n = N + M;\n", "other/n.h": "#define N 1\n"}
    plant(folder, {**files, "k.cu": KERNELS + "__global__ void bad() { misspelt(); }\n"})
    sources = ["k.cu", "op.cc", "op.cu"]
    done = opkiln("show", "compile-commands", *sources, "-Iother", "-DM=2", cwd=folder)
    (folder / "compile_commands.json").write_text(done.stdout)
    errors = {}
    for name in sources:
        # The lines are those on which it also tries every refactoring.
        log = opkiln.execute("clangd", f"--check={folder / name}", "--check-lines=1", check=False)
        assert "All checks completed" in log.stderr and "Compile command from CDB" in log.stderr
        errors[name] = re.findall(r"^E\[.*?\] (.*)", log.stderr, re.M)
    assert (errors["op.cc"], errors["op.cu"]) == ([], [])
    assert ["'misspelt'" in error for error in errors["k.cu"]] == [True]


def test_print_commands_says_that_it_writes_nothing(opkiln, folder):
    done = opkiln("build", "k.cu", "--print-commands", "--debug", "-o", "k.so", cwd=folder)
    assert "-o writes nothing" in done.stderr and not (folder / "k.so").exists()
    assert "--device-debug" in done.stdout and " -O0 " in done.stdout
