"""A few rounds of `make soak`, and proof that its checks can fail."""

import tempfile
from collections import Counter

import pytest

from faulting import cut
from rig import CXX
from soak import Soak, steps_missed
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
