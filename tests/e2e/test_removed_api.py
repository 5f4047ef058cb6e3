"""What TensorFlow removed or does not ship: each is bridged with its old meaning, or is named."""

from pathlib import Path

import pytest

from marks import needs_nvcc
from rig import source, write
from support import RUN_CASE, WITH_NVCC

FOLDER = Path(__file__).parent / "removed_api"


def test_removed_apis_give_their_old_values(opkiln) -> None:
    [library] = opkiln.build(FOLDER / "removed_api.cc")
    done = opkiln.execute(opkiln.python, RUN_CASE, FOLDER, library["path"])
    assert done.stdout.split() == ["right"], done.stderr
    assert "opkiln: ThenBlasScal failed" in done.stderr


def test_include_folders_reach_tensorflows_own_includes(rig) -> None:
    environment = rig.own_environment()
    write(environment.op_header.with_name("needy.h"), '#include "outside/number.h"\n')
    write(environment.package / "include/external/extra/extra.h", "#define EXTRA 10\n")
    head = '#include "tensorflow/core/framework/needy.h"\n#include <extra.h>\n'
    rig.write("op.cc", source("NUMBER + EXTRA", head))
    flags = ["--python", environment.python, "-I", environment.package / "include/external/extra"]
    for folder, number in [("a", 1), ("b", 2), ("a", 3)]:
        rig.write(f"{folder}/outside/number.h", f"#define NUMBER {number}\n")
        assert rig.result(*flags, "-I", folder) == (10 + number, "miss")
    assert rig.result(*flags, "-I", "b") == (12, "hit")
    error = rig.error("op.cc", *flags)
    assert "TensorFlow's headers include outside/number.h" in error["message"]
    assert "-I FOLDER" in error["fix"]


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("int a = Get2dOutputSize(1);", "Call GetWindowedOutputSize"),
        ("namespace Eigen { struct T {}; } int a = Eigen::T().i0e();", "Use bessel_i0e()"),
        ("struct Mine {}; int a = Mine().i0e();", "Check line 2"),
        ("namespace stream_executor {} stream_executor::Timer a;", "CreateEventBasedTimer"),
        ('#include "tensorflow/stream_executor/rng.h"', "Call cuRAND"),
        ("template <class> struct V {}; V<long long> a = V<long>();", "int64 was long long"),
        ("template <class> struct V {}; V<long long> a = V<int>();", "Check line 2"),
    ],
)
def test_what_has_no_bridge_is_named_with_its_successor(rig, text, fix) -> None:
    rig.write("op.cc", f'#include "tensorflow/core/framework/op.h"\n{text}\n')
    assert fix in rig.error("op.cc")["fix"]


@needs_nvcc
def test_nvcc_accepts_the_adapter_of_a_stream(opkiln, tmp_path) -> None:
    text = """namespace stream_executor {
    struct Handle { void *stream; };
    struct Stream { Handle platform_specific_handle() { return {this}; } };
    }
    stream_executor::Stream *stream() { return nullptr; }
    void *f() { return *stream()->implementation()->GpuStreamMemberHack(); }
    __global__ void k() {}"""
    path = write(tmp_path / "op.cu", text)
    [library] = opkiln.build(path, "--device-compiler", "nvcc", "--arch", "sm_80", env=WITH_NVCC)
    assert library["device_compiler"] == "nvcc"


def test_only_an_old_library_gets_the_old_lists_of_types(rig) -> None:
    environment = rig.own_environment()
    lists = "".join(f"#define TF_CALL_{name}(m) +1\n" for name in ("half", "float", "double"))
    write(environment.op_header, lists + "#define TF_CALL_GPU_NUMBER_TYPES(m) 4\n")
    write(environment.package / "include/tensorflow/core/util/gpu_helper.h", "")
    head = '#include "tensorflow/core/framework/op.h"\n'
    rig.write("op.cc", source("TF_CALL_GPU_NUMBER_TYPES(m)", head))
    old = '#include "tensorflow/core/util/cuda_helper.h"\n'
    for other, count in [("", 4), (old, 3), (old + "struct bfloat16;\n", 4)]:
        rig.write("other.cc", other)
        assert rig.result("other.cc", "--python", environment.python)[0] == count
