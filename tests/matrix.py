"""Build every case for several TensorFlow releases and host compilers, and check what can run.

usage: python tests/matrix.py [--compilers g++,clang++] [RELEASE | PYTHON]...

A RELEASE is a name from RELEASES, installed under build/matrix; the default is all of them. Old
Pythons come from pyenv, or else from conda-forge through micromamba.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import support
from support import CASE_NAMES, CASES, CASES_FOR_CPU, ROOT, RUN_CASE, case_sources

SEES_GPU = (
    "import tensorflow as tf; print(bool(tf.config.experimental.list_physical_devices('GPU')))"
)
HAS_CUDA = "import tensorflow as tf; print(tf.test.is_built_with_cuda())"

# The outcomes that do not fail the run, and how the summary words them.
TOLERATED = {
    "right": "right",
    "right-on-cpu": "right on the CPU (any GPU kernels SKIPPED: TensorFlow sees no GPU)",
    "unchecked": "loaded (numbers SKIPPED: TensorFlow sees no GPU)",
    "no-cuda": "SKIPPED (this TensorFlow has no CUDA)",
    "no-nvcc": "SKIPPED (no nvcc that suits this TensorFlow)",
}


def cuda(major, version="*"):
    parts = ("nvrtc", "runtime", "nvcc", "cccl")
    return [f"nvidia-cuda-{part}-cu{major}=={version}".replace("==*", "") for part in parts]


RELEASES = {
    "1.15": ("3.7", ["tensorflow==1.15.*", "protobuf<3.21", *cuda(11)]),
    "2.4": ("3.8", ["tensorflow==2.4.*", "protobuf<3.21", *cuda(11)]),
    "2.10": ("3.10", ["tensorflow==2.10.*", "numpy<2", *cuda(11)]),
    "2.15": ("3.11", ["tensorflow==2.15.*", *cuda(12, "12.2.*")]),
    "2.19": ("3.11", ["tensorflow==2.19.*", *cuda(12, "12.5.*")]),
    "2.20": ("3.11", ["tensorflow==2.20.*", *cuda(12)]),
    "2.21": ("3.11", ["tensorflow==2.21.*", *cuda(12)]),
    "newest": ("3.11", ["tensorflow", *cuda(12)]),
    "cpu": ("3.11", ["tensorflow-cpu", *cuda(12)]),
    "conda-forge": (None, ["tensorflow-base=2.14.0=cuda118*"]),
}


def micromamba(folder, *packages):
    command = ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", *packages]
    subprocess.run(["env", "CONDA_OVERRIDE_CUDA=11.8", *command], check=True)


def install(name):
    version, packages = RELEASES[name]
    folder = ROOT / "build" / "matrix" / name
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        bases = sorted(Path.home().glob(f".pyenv/versions/{version}.*/bin/python"))
        if version is None:
            micromamba(folder, *packages)
        elif bases:
            subprocess.run([bases[-1], "-m", "venv", folder], check=True)
        else:
            micromamba(folder, f"python={version}", "pip")
        for wanted in (["--upgrade", "pip"], packages) if version else ():
            pip = [folder / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile"]
            subprocess.run([*pip, *wanted], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"


def try_cases(opkiln, python, compiler, names):
    """Each case's outcome: a word of run_case.py's, `crashed`, or the kind of its build's error."""
    outcomes, pairs = {}, {}
    for name in names:
        arguments = ["--json", "--python", python, "--cxx", compiler, *case_sources(name)]
        answer = json.loads(opkiln("build", *arguments, check=False).stdout)
        if "error" in answer:
            outcomes[name] = answer["error"]["kind"]
            print(f"  {name}: {answer['error']['message']}", file=sys.stderr)
        else:
            pairs[name] = (CASES / name, answer["libraries"][0]["path"])
    words = [word for pair in pairs.values() for word in pair]
    done = opkiln.execute(python, RUN_CASE, *words, check=False)
    outcomes.update(zip(pairs, done.stdout.split() + ["crashed"] * len(pairs)))
    if {"wrong", "unloadable", "crashed"} & set(outcomes.values()):
        print(done.stderr[-3000:], file=sys.stderr)
    return outcomes


def summary(outcomes, sees_gpu):
    """A line for each outcome, with its cases."""
    cases = {}
    for name, outcome in outcomes.items():
        outcome = "right-on-cpu" if outcome == "right" and not sees_gpu else outcome
        cases.setdefault(TOLERATED.get(outcome, f"FAILED ({outcome})"), []).append(name)
    return "\n".join(f"  {label}: {' '.join(names)}" for label, names in sorted(cases.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="*", default=list(RELEASES))
    parser.add_argument("--compilers", default="g++,clang++")
    parser.add_argument("--cases", default=",".join(CASE_NAMES))
    parser.add_argument("--cache", default=ROOT / "build" / "matrix" / "cache")
    options = parser.parse_args()
    good = True
    with tempfile.TemporaryDirectory() as scratch:
        opkiln = support.Opkiln(support.environment(Path(scratch), options.cache))
        for release in options.releases:
            python = install(release) if release in RELEASES else release
            has_cuda = opkiln.execute(python, "-c", HAS_CUDA).stdout.strip() == "True"
            sees_gpu = opkiln.execute(python, "-c", SEES_GPU).stdout.strip() == "True"
            wanted = options.cases.split(",")
            names = [name for name in wanted if has_cuda or name in CASES_FOR_CPU]
            for compiler in options.compilers.split(","):
                outcomes = dict.fromkeys(wanted, "no-cuda")
                outcomes.update(try_cases(opkiln, python, compiler, names))
                print(f"{release}, {compiler}:\n{summary(outcomes, sees_gpu)}", flush=True)
                good &= set(outcomes.values()) <= set(TOLERATED)
        opkiln("stop", check=False)
    return int(not good)


if __name__ == "__main__":
    sys.exit(main())
