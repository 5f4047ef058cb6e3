"""Unmodified ops under XLA and in Keras 3, against their eager results."""

import re

import pytest

from forks import Forks
from marks import needs_oracles
from op_sources import scale
from support import CASE_NAMES, ORACLES, ROOT, WITH_NVCC, case_sources

DEVICES = ["CPU", pytest.param("GPU", marks=pytest.mark.gpu)]
KINDS = ["outputs_and_layouts", "host_memory", "control_flow", "state", "thread_pool", "refusals"]


@pytest.fixture(scope="module")
def forks(opkiln):
    with Forks(opkiln, "under_xla.py", WITH_NVCC) as server:
        yield server


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", [*KINDS, "examples"])
def test_the_eager_result_or_a_reason(cell, device, kind):
    cell({}, "on", device, kind)


def ops_under_xla(said):
    return set(re.findall(r"^under XLA: (\w+)", said, re.M))


@pytest.mark.parametrize("name", ["cpu_only", "functor_pair"])
def test_cases_on_the_cpu(cell, name):
    assert ops_under_xla(cell({}, "on", "CPU", "case", name, list(map(str, case_sources(name)))))


@pytest.mark.gpu
@pytest.mark.parametrize("name", CASE_NAMES)
def test_cases_on_the_gpu(cell, name):
    said = cell({}, "case", name, list(map(str, case_sources(name))))
    unfit = name in ("api_drift", "block_library", "early_api", "kernel_forms", "number_types")
    assert bool(ops_under_xla(said)) != unfit


@pytest.mark.parametrize("late", [False, True], ids=["loaded first", "loaded after XLA has run"])
def test_an_op_keeps_its_own_xla_kernel(cell, late):
    cell({}, "own_kernel", late)


def test_only_programs_with_the_op_under_xla_need_the_bridge(cell):
    cell({}, "nothing_is_built_without_xla")


def test_a_file_that_the_hook_loads_as_it_is(cell):
    shaped = '"y: float").SetShapeFn(shape_inference::ScalarShape)'
    source = scale(3).replace('"Scale"', '"Mine>Scale"').replace('"y: float")', shaped)
    header = '#include "tensorflow/core/framework/common_shape_fns.h"\n'
    cell({"scale.cc": header + source}, "a_file_that_the_hook_loads")


def test_an_inner_function_that_python_has_collected(cell):
    cell({}, "a_function_that_is_gone")


@pytest.mark.parametrize("compiled", [True, False], ids=["compiled", "called by compiled code"])
def test_a_function_of_a_saved_model(cell, compiled):
    cell({}, "a_saved_model", compiled)
    cell({}, "load_the_saved_model", compiled)


def test_keras_trains_under_xla(cell):
    assert "without XLA" not in cell({}, "keras_trains", "doubled", True, 1)


@pytest.mark.parametrize(("op", "steps"), [("no_shape_function", 1), ("sized_by_data", 2)])
def test_keras_goes_without_xla_with_one_note(cell, op, steps):
    assert cell({}, "keras_trains", op, False, steps).count("runs without XLA") == 1


def test_keras_keeps_xla_where_a_shape_is_an_input(cell):
    cell({}, "keras_with_a_shape_as_input")


def test_keras_goes_without_xla_after_a_mask(cell):
    assert "the shape of an input depends on data" in cell({}, "keras_with_a_mask")


def test_without_the_bridge_a_function_fails_and_keras_trains(cell):
    said = cell({}, "without_the_bridge")
    assert "cannot run Doubled under XLA" in said and "--no-build forbids" in said
    assert said.count("runs without XLA: opkiln could not build its XLA bridge") == 1


def test_a_restored_keras_model_can_go_without_xla(cell):
    cell({}, "keras_restored")


def test_keras_with_jit_compile_true_gets_the_reason(cell):
    cell({}, "keras_insists")


@needs_oracles
def test_the_oldest_release(opkiln, tmp_path):
    env = {"PYTHONPATH": ROOT / "client/python", "OPKILN_EXECUTABLE": opkiln.exe}
    with Forks(opkiln, "under_xla.py", env, ORACLES / "xla/bin/python") as forks:
        for kind in KINDS:
            forks.run(tmp_path, tmp_path / "log", kind, [])
        forks.run(tmp_path, tmp_path / "log", "keras_trains", ["doubled", True, 1])
        forks.run(tmp_path, tmp_path / "log", "keras_trains", ["no_shape_function", False, 1])
