"""The fences around the default stream, as a mock of CUDA's runtime sees them.

The kernels run in the real TensorFlow, on a device that pretends to be a GPU. What a real GPU makes
of the fences is in tests/cases: default_stream, kernel_spellings and stream_mix.
"""

import functools
import importlib.util
import re
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest

from marks import needs_nvcc
from support import CASES, OLD_PYTHON, ROOT, RUN_CASE, WITH_NVCC, case_sources

FILES = Path(__file__).with_name("fences")
TABLE = ROOT / "ops/include/opkiln/stream_calls.h"
OWN_STREAM, PER_THREAD, EVENT = 99, 2, 77  # as pretend_gpu.cc, CUDA and mock_runtime.cc have them
IN_CXX = ["Aliased", "Sealed", "Inherited", "Mixed", "Extended", "Later", "Factory"]
IN_C = ["Plain", "PlainLater"]
COUNTS = {"LAUNCH": 6, "CONFIGURED_LAUNCH": 3, "VOLUME": 3, "VOLUME_ASYNC": 4}
# The types of the parameters, or of the structures among them, that hold a stream.
HOLDS_STREAM = r"cudaStream_t(?! ?\*)|cudaLaunchConfig_t|cudaLaunchParams|GraphInstantiateParams"

Row = namedtuple("Row", "form count stream")  # `stream` is None for a call with no such argument


def old_includes():
    """CUDA 11's headers, where the old TensorFlow's environment has them."""
    prefix = OLD_PYTHON and Path(OLD_PYTHON).parent.parent
    return list(prefix.glob("lib/*/site-packages/nvidia/cuda_runtime/include")) if prefix else []


needs_cu11 = pytest.mark.skipif(
    not old_includes(), reason="there is no old TensorFlow with opkiln[cu11]"
)


def cuda_includes():
    """The folders with a cuda_runtime_api.h: that of TensorFlow's CUDA first."""
    package = Path(importlib.util.find_spec("tensorflow").origin).parent
    folders = [package / "include/third_party/gpus/cuda/include"]
    if WITH_NVCC:
        folders += [WITH_NVCC["CUDA_HOME"] / "include"]
    return [folder for folder in folders if (folder / "cuda_runtime_api.h").exists()]


def cxx(*args):
    done = subprocess.run(["g++", "-fPIC", "-w", *map(str, args)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@functools.lru_cache(maxsize=None)
def declared(include, per_thread=False):
    """The runtime's functions, by their symbols, each with a list of its parameters."""
    flags = ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"] if per_thread else []
    crt = include.parent.parent / "cuda_nvcc/include"  # where pip keeps the rest
    text = cxx(
        "-E", "-P", *flags, "-I", include, "-I", crt, "-xc++", include / "cuda_runtime_api.h"
    )
    found = re.findall(r"cudaError_t\s+(cuda\w+)\s*\(([^;{]*)\)\s*;", text)
    return {name: parameters.split(",") for name, parameters in found}


@functools.lru_cache(maxsize=None)
def table(include):
    """The rows for a release of CUDA, by symbol. A call that needs no fence has None."""
    version = re.search(r"CUDART_VERSION\s+(\d+)\n", (include / "cuda_runtime_api.h").read_text())
    text = cxx("-E", "-P", f"-DSTREAM_CALLS_MAJOR={int(version[1]) // 1000}", "-xc++", TABLE)
    rows = {}
    for kind, inside in re.findall(r"(\w+)\((.*)\)", text):
        name, form, stream = [*inside.split(", "), None, None][:3]
        row = form and Row(form, COUNTS.get(form) or int(form[-1]), stream and int(stream))
        rows[name] = rows[name + ("_ptds" if kind == "ON_DEFAULT" else "_ptsz")] = row
    return rows


def fenced(*lines, stream=0):
    def order(first, second):
        return [f"cudaEventRecord {EVENT} {first}", f"cudaStreamWaitEvent {second} {EVENT} 0"]

    return [*order(OWN_STREAM, stream), *lines, *order(stream, OWN_STREAM)]


def stream_notes(library):
    return [note for note in library["notes"] if "default stream" in note]


def archive(path, *objects):
    subprocess.run(["ar", "rcs", path, *objects], check=True)
    return path


def compile_text(path, text):
    path.with_suffix(".cc").write_text(text)
    cxx("-c", path.with_suffix(".cc"), "-o", path)
    return path


class Bench:
    """Builds libraries with one set of flags, and runs their ops over the mock."""

    def __init__(self, opkiln, mock, python, *flags):
        self.opkiln, self.mock, self.python = opkiln, mock, python
        self.flags = ["--python", python, *flags]
        self.pretend_gpu = self.build(FILES / "pretend_gpu.cc")["path"]
        self.said = ""

    def build(self, *args, **options):
        return self.opkiln.build(*self.flags, *args, **options)[0]

    def run(self, library, *ops, **env):
        """The lines that each op printed. Standard error is left in `said`."""
        files = [self.mock, self.pretend_gpu, library["path"]]
        done = self.opkiln.execute(self.python, FILES / "run_ops.py", *files, *ops, env=env)
        self.said = done.stderr
        return [block.splitlines()[1:] for block in done.stdout.split("== ")[1:]]

    def assert_all_guarded(self, library, forms):
        ops = [f"Spelt{form}" for form in forms]
        for op, lines in zip(ops, self.run(library, *ops)):
            assert lines == fenced("cudaLaunchKernel 0") + ["done"] * op.endswith("Later"), op
        assert "opkiln" not in self.said
        errors = self.run(library, *ops, MOCK_LAUNCHES_FAIL=1)
        assert ["failed to launch: the mock refused" in lines[-1] for lines in errors] == [
            True
        ] * len(ops)


@pytest.fixture(scope="module")
def mock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mock-runtime")
    rows = table(cuda_includes()[0]).items()
    lines = [
        f"PRINTS_{re.sub('_[0-9]', '', row.form)}({name}, {row.count})\n"
        for name, row in rows
        if row
    ]
    (folder / "calls.inc").write_text("".join(lines))
    soname = "-Wl,-soname,libcuda.so.1"
    cxx("-shared", soname, "-I", folder, FILES / "mock_runtime.cc", "-o", folder / "mock.so")
    return folder / "mock.so"


@pytest.fixture(scope="module")
def bench(opkiln, mock):
    return Bench(opkiln, mock, opkiln.python)


@pytest.fixture(scope="module")
def spellings(bench):
    return bench.build(*case_sources("kernel_spellings"))


@pytest.mark.parametrize("per_thread", [False, True])
@pytest.mark.parametrize(
    "include",
    cuda_includes() + (old_includes() or [pytest.param(None, id="cuda_runtime", marks=needs_cu11)]),
    ids=lambda folder: folder.parts[-2],
)
def test_the_table_has_every_call_of_the_header(include, per_thread):
    rows, seen = table(include), 0
    for name, parameters in declared(include, per_thread).items():
        streams = [i for i, text in enumerate(parameters) if re.search(HOLDS_STREAM, text)]
        implied = re.match("cudaMem(cpy|set)", name) or name.endswith("_ptds")
        if not streams and not implied:
            assert name not in rows
            continue
        assert name in rows
        if rows[name]:
            seen += 1
            wanted = (len(parameters), streams[0] if streams else None)
            assert (rows[name].count, rows[name].stream) == wanted, name
    assert seen > 40


def test_every_spelling_of_a_kernel_is_guarded(bench, spellings):
    bench.assert_all_guarded(spellings, IN_CXX + IN_C)
    [note] = stream_notes(spellings)
    assert "is fenced" in note
    assert "steps.cu:7" in note


@needs_nvcc
def test_guards_on_the_nvcc_route(bench):
    sources = case_sources("kernel_spellings")
    library = bench.build(
        *sources[:2], FILES / "launches.cu", "--device-compiler", "nvcc", env=WITH_NVCC
    )
    assert library["device_compiler"] == "nvcc"
    bench.assert_all_guarded(library, IN_CXX + IN_C)


@needs_cu11
def test_guards_on_old_tensorflow_with_gcc(opkiln, mock):
    old = Bench(opkiln, mock, OLD_PYTHON, "--cxx", "g++")
    old.assert_all_guarded(old.build(*case_sources("kernel_spellings")), IN_CXX)


def test_a_graph_is_fenced_when_launched_and_not_when_captured(bench, spellings):
    [lines] = bench.run(spellings, "SpeltGraphed")
    assert lines == [f"cudaLaunchKernel {PER_THREAD}", *fenced("cudaGraphLaunch 0 0")]


def test_fences_can_be_turned_off_and_errors_stay(bench, spellings):
    [lines] = bench.run(spellings, "SpeltAliased", OPKILN_FENCES="off", MOCK_LAUNCHES_FAIL=1)
    assert lines[:-1] == ["cudaLaunchKernel 0"]
    assert "failed to launch" in lines[-1]


def test_a_launch_that_lacks_registers_is_told_the_fixes(bench, spellings):
    out_of_resources = 701
    [lines] = bench.run(spellings, "SpeltAliased", MOCK_LAUNCHES_FAIL=out_of_resources)
    assert "__launch_bounds__" in lines[-1] and "--device-compiler nvcc" in lines[-1]


@pytest.mark.parametrize("per_thread", [False, True])
def test_every_call_in_an_archive_is_fenced_and_keeps_its_arguments(bench, tmp_path, per_thread):
    include = cuda_includes()[0]
    rows = {name: table(include).get(name) for name in declared(include, per_thread)}
    rows = {name: row for name, row in rows.items() if row}
    (tmp_path / "names.inc").write_text("".join(f"CALL({name})\n" for name in rows))
    flags = ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"] if per_thread else []
    cxx(
        "-c",
        *flags,
        "-I",
        include,
        "-I",
        tmp_path,
        FILES / "every_call.cc",
        "-o",
        tmp_path / "calls.o",
    )
    library = bench.build(
        FILES / "workers.cc", archive(tmp_path / "libcalls.a", tmp_path / "calls.o")
    )
    streams = [0, 1, PER_THREAD, 50]
    for stream, lines in zip(streams, bench.run(library, *(f"Worker:{one}" for one in streams))):
        wanted = []
        for name, row in rows.items():
            words = [stream if i == row.stream else i + 1 for i in range(row.count)]
            line = " ".join(map(str, [name, *([stream] if row.form == "LAUNCH" else words)]))
            null_means = PER_THREAD if name.endswith(("_ptsz", "_ptds")) else 0
            used = null_means if row.stream is None else stream or null_means
            wanted += [line] if used == 50 else fenced(line, stream=used)
        assert lines == wanted


def test_a_driver_call_in_an_archive_fences_whole_ops(bench, tmp_path):
    driver = 'extern "C" { int cuMemsetD32_v2(long, int, long); void work() { cuMemsetD32_v2(1, 2, 3); } }'
    unused = 'extern "C" { int cudnnCreate(); void unused() { cudnnCreate(); } }'
    members = [compile_text(tmp_path / "a.o", driver), compile_text(tmp_path / "b.o", unused)]
    library = bench.build(FILES / "workers.cc", archive(tmp_path / "libwork.a", *members))
    assert any("fenced as a whole" in note for note in library["notes"])
    plain, asynchronous = bench.run(library, "Worker", "AsyncWorker")
    assert plain == fenced("cuMemsetD32_v2 1 2 3")
    assert asynchronous[: len(plain) + 1] == [*plain, "done"]


def test_a_shared_library_that_uses_cuda_fences_whole_ops(bench, tmp_path):
    text = 'extern "C" { int cudaMemset(long, int, long); void work() { cudaMemset(1, 2, 3); } }'
    cxx("-shared", compile_text(tmp_path / "work.o", text), "-o", tmp_path / "libwork.so")
    library = bench.build(FILES / "workers.cc", "-L", tmp_path, "-l", "work")
    assert bench.run(library, "Worker") == [fenced("cudaMemset 1 2 3")]


def test_work_on_another_thread_gets_one_warning(bench, tmp_path):
    text = 'extern "C" { int cudaMemset(long, int, long); void work() { cudaMemset(1, 2, 3); } }'
    library = bench.build(FILES / "workers.cc", compile_text(tmp_path / "work.o", text))
    assert bench.run(library, "ThreadWorker", "ThreadWorker") == [["cudaMemset 1 2 3"]] * 2
    assert bench.said.count("cudaMemset on the default stream is not protected") == 1


@pytest.mark.parametrize("packed", [False, True])
def test_a_kernel_that_opkiln_did_not_compile_is_guarded(bench, tmp_path, packed):
    path = tmp_path / "prebuilt.o"
    cxx("-c", FILES / "prebuilt.cc", "-o", path)
    library = bench.build(
        FILES / "uses_prebuilt.cc", archive(tmp_path / "libk.a", path) if packed else path
    )
    assert bench.run(library, "Prebuilt") == [fenced("cudaMemset 0 2 3")]


def test_kernels_in_a_shared_library_get_a_warning(bench, tmp_path):
    cxx("-shared", FILES / "prebuilt.cc", "-o", tmp_path / "libkernels.so")
    [note] = stream_notes(bench.build(FILES / "uses_prebuilt.cc", tmp_path / "libkernels.so"))
    assert "libkernels.so registers are not protected" in note


def test_kernels_that_only_the_linker_can_read_get_a_warning(bench, tmp_path):
    cxx("-c", "-flto", FILES / "prebuilt.cc", "-o", tmp_path / "prebuilt.o")
    library = bench.build("--cxx", "g++", FILES / "starts_prebuilt.cc", tmp_path / "prebuilt.o")
    [note] = stream_notes(library)
    assert "the ops are not protected" in note


def test_no_note_says_fenced_without_a_guarded_kernel(bench):
    [note] = stream_notes(bench.build(CASES / "kernel_spellings/steps.cu"))
    assert "is not protected" in note
    assert "steps.cu:7" in note
    assert "fenced" not in note


@pytest.mark.gpu
def test_the_spellings_are_wrong_without_fences(opkiln, spellings):
    pair = [CASES / "kernel_spellings", spellings["path"]]
    done = opkiln.execute(opkiln.python, RUN_CASE, *pair, env={"OPKILN_FENCES": "off"})
    assert done.stdout.split() == ["wrong"]
    assert "wrong numbers in" in done.stderr
