"""A few rounds of `make soak`, and proof that its checks can fail."""

import shutil
import tempfile
from collections import Counter
from contextlib import closing

import pytest

from faulting import cut
from rig import CXX, write
from soak import Soak, steps_missed
from soaking.project import Checkout
from soaking.trial import Trial


@pytest.fixture(scope="module")
def soak():
    with tempfile.TemporaryDirectory(prefix="opkiln-soak-") as folder:  # short enough for a socket
        made = Soak(folder)
        yield made
        made.injector.close()


def test_some_rounds_of_the_soak(soak):
    fired = Counter()
    for seed in (0, 1, 2, 4, 5):  # those with g++, a warm cache and no long stop
        result = soak.run(seed, rounds=4)
        assert not result.failure, "\n".join([f"seed {seed}", *result.history, result.failure])
        fired += result.faults
        if not steps_missed(fired):
            break
    assert not steps_missed(fired)


def test_the_soak_notices_a_stale_library_and_a_partial_blob(soak):
    project = soak.project(CXX)
    with project.checkout() as checkout:
        trial = Trial(0, project, checkout, soak.injector, long_stops=False)
        trial.check_recovery("op.cc")
        checkout.versions["op.h"] = 1  # to the checks, an edit that the build has missed
        with pytest.raises(AssertionError, match="is wrong"):
            trial.check_recovery("op.cc")
        cut(next(checkout.cache.glob("v1/blobs/*/*.so")))
        with pytest.raises(AssertionError, match="is partial"):
            trial.check_blobs()


def test_a_link_by_clang_survives_a_killed_assembler(soak, tmp_path):
    """For its crash report, clang++ would read libstdc++.so.6 as C++, for a minute."""
    if not shutil.which("clang++"):
        pytest.skip("clang++ is not installed")
    script = '#!/bin/sh\nmkdir "$0.killed" 2>/dev/null && kill -9 $$\nexec as "$@"\n'
    write(tmp_path / "tools/as", script, 0o755)
    compiler = f"clang++ -B{tmp_path}/tools -fcrash-diagnostics-dir={tmp_path}/reports"
    settings = {"CXX": compiler, "OPKILN_ARCH": "sm_90"}
    with closing(Checkout(tmp_path, soak.environment, settings)) as checkout:
        checkout.finish(checkout.spawn(checkout.exe, "build", "kernel.cu"))
    assert (tmp_path / "tools/as.killed").exists() and not (tmp_path / "reports").exists()
