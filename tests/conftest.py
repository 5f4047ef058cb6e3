"""Fixtures that run opkiln with a cache and a daemon of the tests' own."""

import os
import shutil
import signal
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

import op_sources
import support
from oracle.judge import Judge
from rig import SANITIZED, Environment, Rig

# A shell starts a background job with SIGINT ignored, and the tests' children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

collect_ignore = ["cases", "bench", "fuzz", "old_programs", "probes", "projects", "scripts", "unit"]

# A worker takes a whole file. These start first, so that the run does not end with one busy core.
LONGEST = "probes cases tf1_oracle xla install nvcc_route one_wheel projects protos tf1 run reload"


def pytest_collection_modifyitems(items):
    ranks = {f"test_{name}": rank for rank, name in enumerate(LONGEST.split())}
    items.sort(key=lambda item: ranks.get(item.path.stem, len(ranks)))
    needy = [item for item in items if item.get_closest_marker("gpu")]
    if needy and not support.has_gpu():
        for item in needy:
            item.add_marker(pytest.mark.skip(reason="this machine shows no NVIDIA GPU"))


@contextmanager
def served(cache):
    scratch = Path(tempfile.mkdtemp(prefix="opkiln-test-"))  # short enough for a socket
    runner = support.Opkiln(support.environment(scratch, cache))
    try:
        yield runner
    finally:
        if os.path.exists(runner.env["OPKILN_SOCKET"]):
            runner("stop", check=False)
        shutil.rmtree(scratch, ignore_errors=True)


@pytest.fixture(scope="session")
def opkiln(tmp_path_factory):
    """The command, with the cache that all tests share: OPKILN_CACHE_DIR, or else a new one."""
    with served(os.environ.get("OPKILN_CACHE_DIR") or tmp_path_factory.mktemp("cache")) as runner:
        yield runner


@pytest.fixture(scope="session")
def oracle(opkiln, tmp_path_factory):
    """Compares opkiln's builds with nvcc's."""
    nvcc = support.MATCHING_NVCC or support.NVCC
    return Judge(opkiln.exe, opkiln.environ(), nvcc, tmp_path_factory.mktemp("oracle"))


@pytest.fixture
def fresh(tmp_path_factory):
    """The command, with an empty cache and a daemon of its own."""
    with served(tmp_path_factory.mktemp("fresh-cache")) as runner:
        yield runner


@pytest.fixture
def cell(forks, tmp_path, tmp_path_factory):
    """Writes files, runs a function of the module's `forks` beside them, and returns its output."""

    def run(files, function, *arguments):
        op_sources.write(tmp_path, files)
        return forks.run(tmp_path, tmp_path_factory.mktemp("log") / "log", function, arguments)

    return run


@pytest.fixture(scope="session")
def tiny_tensorflow(tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("tiny-tensorflow"))


@pytest.fixture(params=["plain", "sanitized"] if SANITIZED else ["plain"])
def rig(request, tiny_tensorflow):
    """See rig.py. Where there are sanitized programs, the test runs against those as well."""
    folder = Path(tempfile.mkdtemp(prefix="opkiln-rig-"))
    bench = Rig(folder, tiny_tensorflow, SANITIZED if request.param == "sanitized" else support.BIN)
    try:
        yield bench
        bench.close()
    finally:
        shutil.rmtree(folder, ignore_errors=True)
