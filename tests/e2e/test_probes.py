"""Each folder of tests/probes must do what nvcc's build of it does.

The probes are model-written, and aim at the splitter's weak spots. tests/compare.py makes the same
comparisons from the command line.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from marks import needs_matching_nvcc, needs_nvcc
from oracle import judge, trace
from support import PROBES, ROOT, probes_in

NAMES = [folder.name for folder in probes_in(PROBES)]

MAY_NEED_NVCC = {
    "adl_std_distance": "std::distance has no stand-in, and is the better overload",
    "builtin_line": "a device view has other line numbers",
    "cub_storage_shadows_outer": "host code asks for the size of a class with a wmma fragment",
    "detect_library_function": "a trait asks about a function that only the host has",
    "detect_stream_operator": "a trait asks about a stream",
    "enum_runtime_convert": "NVRTC gives a plain enum another underlying type",
    "func_in_lambda": "NVRTC spells __func__ otherwise",
    "gnu_designated": "NVRTC has no designated initialisers in C++17",
    "local_aligned_after": "NVRTC ignores an attribute after a local class",
    "using_namespace_host_std": "std::gcd has no stand-in, and is the better overload",
    "mixed_launch_nvcc_kernel": "one of its two files has a __device__ lambda, so that nvcc takes it",
    "mixed_nvcc_launches_ours": "likewise, with the launch in that file",
    "no_unique_address": "NVRTC ignores the attribute",
    "noexcept_of_maths": "NVRTC's maths functions are not noexcept",
    "pack_aligned_field": "nvcc's device code lets the alignment win over the pragma",
    "packed_bitfields": "the host reports no layout for a template that only the device uses",
    "packed_template_forms": "the host reports no layout for a template that only the device uses",
    "pretty_function_hash": "NVRTC spells __PRETTY_FUNCTION__ otherwise",
    "vector_size_second": "NVRTC ignores the attribute",
    "wide_literal": "NVRTC reads its source as Latin-1",
    "withheld_default_ctor": "a trait could see a constructor that NVRTC cannot declare",
    "withheld_operator_trait": "a trait could see an operator that NVRTC cannot declare",
    "lib_thrust_complex": "thrust goes to nvcc",
    "math_classify": "nvcc's std::isnormal and the like give 0 in a kernel, which no stand-in copies",
}

# These give nvcc's numbers from other machine code, so only a GPU can check their kernels.
SHARED_MEMORY = "NVRTC's pointers to shared memory have 64 bits, and nvcc's have 32"
OTHER_MACHINE_CODE = {
    "launch_big_shared": SHARED_MEMORY,
    "lib_cub_block": SHARED_MEMORY,
    "lib_wmma": SHARED_MEMORY,
    "eigen_half_values": "the stand-in for Eigen::half leads to another order of instructions",
    "math_values": "the stand-in for std::clamp selects in another order",
    "struct_virtual": "a host virtual function has a body that traps, where nvcc has no address",
}


def check(name, judged, excused=()):
    assert judged.outcome not in (judge.REFUSED, judge.UNJUDGED), judged.message
    left = [difference.text for difference in judged.differences if difference.kind not in excused]
    assert not left, "\n".join(left)
    assert judged.compiler == "nvrtc" or name in MAY_NEED_NVCC, judged.message


@pytest.fixture(scope="module")
def without_gpu(request, oracle):
    """The future verdict on each selected probe. They are the suite's longest part, so they overlap."""
    selected = [
        item.callspec.params["name"]
        for item in request.session.items
        if "without_gpu" in item.fixturenames
    ]
    with ThreadPoolExecutor(min(os.cpu_count(), 4)) as pool:
        futures = {name: pool.submit(oracle.without_gpu, PROBES / name) for name in selected}
        yield futures
        for future in futures.values():
            future.cancel()


@needs_matching_nvcc
@pytest.mark.parametrize("name", [name for name in NAMES if name not in OTHER_MACHINE_CODE])
def test_code_and_calls_are_nvccs(without_gpu, name):
    check(name, without_gpu[name].result())


@needs_matching_nvcc
@pytest.mark.parametrize("name", OTHER_MACHINE_CODE)
def test_calls_are_nvccs_though_the_code_may_differ(without_gpu, name):
    check(name, without_gpu[name].result(), excused=[trace.CODE])


@pytest.mark.gpu
@needs_nvcc
@pytest.mark.parametrize("name", NAMES)
def test_values_are_nvccs(oracle, name):
    expected = (PROBES / name / "expected").read_text().split()
    check(name, oracle.on_gpu(PROBES / name, expected))


def test_the_exceptions_name_probes():
    assert {*MAY_NEED_NVCC, *OTHER_MACHINE_CODE} <= set(NAMES)


@needs_matching_nvcc
def test_the_comparison_sees_each_change_and_nothing_else(oracle):
    source = ROOT / "tests" / "oracle" / "changes.cu"
    theirs, ours = (oracle.record_nvcc([source], f"-DCHANGE={change}") for change in (0, 1))
    differences = [
        *trace.compare_unused(theirs, ours, oracle.tools, judge.words_in([source])),
        *trace.compare_calls(theirs.calls, ours.calls, oracle.tools),
    ]
    assert [difference.text.split(":")[0].split(", in ")[0] for difference in differences] == [
        "the code of unlaunched(double*)",
        "the initial value of rows",
        "the initial value of initialised",
        "the code of constant(double*)",
        "the code of table(double*, int)",
        "the limits of bounded(double*)",
        "argument 1 of padded(double*, Padded), from byte 8",
        "copy 0x200000000000 (nil) 4, from byte 0",
        "a call",
    ]


def test_values_are_compared_up_to_trailing_zeros():
    assert not judge.compare_values(["1", "2"], ["1", "2", "0"])
    assert len(judge.compare_values(["1", "2"], ["1", "3", "4"])) == 2
