"""The programs of tests/old_programs/tf1 compute under --tf1 what they do on TensorFlow 1.15."""

import functools
import json
import math
import runpy
import sys

import pytest

from marks import needs_oracles
from support import OLD_PROGRAMS, ORACLES, ROOT

pytestmark = needs_oracles
NAMES = runpy.run_path(ROOT / "client/python/opkiln/_legacy/names.py")
PROGRAMS = ["networks", "training", "operations", "libraries"]


@pytest.fixture(scope="module")
def sides(opkiln, tmp_path_factory):
    """Runs a program on both sides, once."""

    @functools.cache
    def run(name):
        folder, program = tmp_path_factory.mktemp(name), OLD_PROGRAMS / "tf1" / f"{name}.py"
        command = [ORACLES / "tf1/bin/python", program, folder, "oracle"]
        opkiln.execute(*command, env={"PYTHONPATH": None})
        opkiln("run", "--tf1", sys.executable, program, folder, "new")
        return [json.loads((folder / f"{side}.json").read_text()) for side in ("oracle", "new")]

    return run


def differences(old, new, place=""):
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return [line for key in old for line in differences(old[key], new[key], f"{place}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        pairs = enumerate(zip(old, new))
        return [line for at, pair in pairs for line in differences(*pair, f"{place}/{at}")][:5]
    if isinstance(old, float) and isinstance(new, float):
        same = math.isclose(old, new, rel_tol=1e-5, abs_tol=1e-5)
    else:
        same = old == new and type(old) is type(new)
    return [] if same else [f"{place}: {str(old)[:300]} became {str(new)[:300]}"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_results_are_those_of_1_15(sides, name):
    old, new = sides(name)
    assert old["results"] and not old["used"]
    assert differences(old["results"], new["results"]) == []


def test_the_programs_use_every_tensorflow_row(sides):
    used = {row for name in PROGRAMS for row in sides(name)[1]["used"]}
    assert set(NAMES["TENSORFLOW"]) - used == set()


def test_whatever_contrib_offers_takes_the_same_arguments(sides):
    old, new = (side["results"] for side in sides("interface"))
    shared = old.keys() & new.keys()
    assert len(shared) > 250
    assert [name for name in shared if new[name][: len(old[name])] != old[name]] == []
