"""Builds a probe with opkiln and with nvcc, runs both, and gives a verdict.

A probe is a folder of sources that define probe(double* out, cudaStream_t). It may leave up to 64
values in `out`. Its file `expected`, if it has one, lists those of nvcc's build, less trailing zeros.
"""

import copy
import json
import re
import subprocess
import tempfile
from collections import namedtuple
from importlib.util import find_spec
from itertools import zip_longest
from pathlib import Path

from oracle import trace
from support import PATIENCE, PROBES

HERE = Path(__file__).resolve().parent
ARCH = "sm_90"
CANNOT_LOAD = 127  # runner.c's status

SAME, THROUGH_NVCC, REFUSED, DIFFERENT = "same", "through nvcc", "refused", "different"
UNJUDGED = "not judged"  # nvcc's own build failed, or did not run
OUTCOMES = [SAME, THROUGH_NVCC, REFUSED, DIFFERENT, UNJUDGED]

# `message` is opkiln's error or its note on nvcc, or why there is no judgement.
Verdict = namedtuple("Verdict", "outcome message differences compiler")
# `path` is None if opkiln refused.
Built = namedtuple("Built", "path compiler message wants_nvcc")


class NoReference(Exception):
    """nvcc's build cannot serve as the reference."""


def sources(folder):
    return sorted(path for path in folder.iterdir() if path.suffix in (".cu", ".cc", ".cpp"))


def words_in(paths):
    text = " ".join(path.read_text(errors="replace") for path in paths if path.is_file())
    return set(re.findall(r"\w+", text))


def verdict(built, differences):
    agreed = THROUGH_NVCC if built.compiler == "nvcc" else SAME
    return Verdict(DIFFERENT if differences else agreed, built.message, differences, built.compiler)


def explain(judged):
    lines = [difference.text for difference in judged.differences]
    if judged.outcome != SAME and judged.message:
        lines.append(judged.message)
    return "\n".join(lines)


def compare_values(expected, found):
    return [
        trace.both(f"value {place}", theirs, ours)
        for place, (theirs, ours) in enumerate(zip_longest(expected, found, fillvalue="0"))
        if theirs != ours
    ]


def failure(done):
    return f"status {done.returncode}: {done.stderr.strip()[-2000:]}" if done.returncode else None


class Judge:
    """Its methods may be called from several threads. It keeps its files under `scratch`."""

    def __init__(self, opkiln, env, nvcc, scratch):
        self.opkiln = opkiln
        self.nvcc = Path(nvcc).resolve()
        self.tools = self.nvcc.parent
        self.env = {**env, "CUDA_HOME": str(self.tools.parent)}  # so that opkiln has that nvcc too
        self.scratch = Path(scratch)
        self.tensorflow = Path(find_spec("tensorflow").origin).parent
        self.framework = next(self.tensorflow.glob("libtensorflow_framework.so.*"))
        self.runner = self.compile("runner", HERE / "runner.c", "-ldl")
        self.mock = self.compile("mock.so", HERE / "mock_runtime.c", "-shared")
        self.empty_framework = self.compile(
            "empty.so", "-shared", f"-Wl,-soname,{self.framework.name}", "-xc", "/dev/null"
        )

    def execute(self, *argv, cwd=None, **env):
        return subprocess.run(
            [str(word) for word in argv],
            env={**self.env, **env},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PATIENCE,
        )

    def compile(self, name, *arguments):
        output = self.scratch / name
        self.execute("cc", "-O1", "-fPIC", *arguments, "-o", output).check_returncode()
        return output

    def keeping_files_in(self, scratch):
        other = copy.copy(self)
        other.scratch = Path(scratch)
        return other

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def build(self, files, *flags):
        done = self.execute(self.opkiln, "build", "--json", *flags, *files)
        answer = json.loads(done.stdout) if done.stdout else {"error": {"message": failure(done)}}
        if done.returncode:
            error = answer["error"]
            return Built(None, None, error["message"], "needs nvcc" in error["message"])
        [library] = answer["libraries"]
        notes = "\n".join(note for note in library["notes"] if "nvcc" in note)
        return Built(library["path"], library["device_compiler"], notes, False)

    def build_with_nvcc(self, files, *flags):
        """Uses the flags that TensorFlow asks for, and gives the path of the result."""
        output = self.new_folder() / "reference"
        done = self.execute(
            self.nvcc,
            *"-ccbin g++ -std=c++17 -w --expt-relaxed-constexpr --extended-lambda".split(),
            *"-DGOOGLE_CUDA=1 -DEIGEN_MAX_ALIGN_BYTES=64".split(),
            *("-isystem", self.tensorflow / "include", *flags, *files, "-o", output),
        )
        if done.returncode:
            raise NoReference(f"nvcc refuses it:\n{(done.stdout + done.stderr)[:4000]}")
        return output

    def run(self, runtime, library, **options):
        """TensorFlow's library is slow to load, so it is left out unless it is missed."""
        done = self.execute(self.runner, runtime, self.empty_framework, library, **options)
        if done.returncode == CANNOT_LOAD and not re.search(r"symbol: _*cuda", done.stderr):
            done = self.execute(self.runner, runtime, self.framework, library, **options)
        return done

    def record(self, library):
        folder = self.new_folder()

        def run(fill):
            filled = {"MOCK_FILL": fill, "MALLOC_PERTURB_": str(ord(fill))}
            return failure(self.run(self.mock, library, cwd=folder, **filled))

        return trace.Trace(folder, run)

    def record_nvcc(self, files, option="-O2"):
        flags = "-shared -cudart=none -Xcompiler=-fPIC -Xfatbin=-compress=false".split()
        # A bare nvcc lacks the headers of cuRAND and the like. Its own are searched before these.
        flags += ["-isystem", self.tensorflow / "include/third_party/gpus/cuda/include"]
        recorded = self.record(self.build_with_nvcc(files, f"-arch={ARCH}", option, *flags))
        if recorded.failure:
            raise NoReference(f"nvcc's build fails under the mock runtime, {recorded.failure}")
        return recorded

    def without_gpu(self, folder):
        """Compares the kernels' machine code, and what the host does under the mock runtime."""
        files = sources(folder)
        built = self.build(files, "--arch", ARCH)
        try:
            theirs = self.record_nvcc(files)
        except NoReference as reason:
            return Verdict(UNJUDGED, str(reason), [], built.compiler)
        if not built.path:
            return Verdict(REFUSED, built.message, [], None)
        ours = self.record(built.path)
        differences = [
            *trace.compare_calls(theirs.calls, ours.calls, self.tools),
            *trace.compare_unused(theirs, ours, self.tools, words_in(folder.rglob("*"))),
        ]
        if ours.failure:
            differences.append(trace.both("the end", "status 0", ours.failure))
        return verdict(built, differences)

    def values_from_nvcc(self, folder):
        files = [*sources(folder), PROBES / "main.cu"]
        done = self.execute(self.build_with_nvcc(files, "-arch=native", "-O2"))
        if done.returncode:
            raise NoReference(f"nvcc's build fails, {failure(done)}")
        return done.stdout.split()

    def cuda_runtime(self):
        """The libcudart that TensorFlow would load."""
        wheels = self.tensorflow.parent / "nvidia"
        found = [
            *wheels.glob("cuda_runtime/lib/libcudart.so.*"),
            *wheels.glob("*/*/libcudart.so.*"),
        ]
        return found[0] if found else "libcudart.so"

    def on_gpu(self, folder, expected=None):
        """Compares the values with `expected`, or else with those that nvcc's build gives now."""
        built = self.build(sources(folder))
        try:
            expected = self.values_from_nvcc(folder) if expected is None else expected
        except NoReference as reason:
            return Verdict(UNJUDGED, str(reason), [], built.compiler)
        if not built.path:
            return Verdict(REFUSED, built.message, [], None)
        done = self.run(self.cuda_runtime(), built.path)
        if done.returncode:
            return verdict(built, [trace.both("the end", "status 0", failure(done))])
        return verdict(built, compare_values(expected, done.stdout.split()))
