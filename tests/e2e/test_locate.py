"""What the load hook is told to do about a library file."""

import os
import shutil

import pytest
from trees import ask, kernel, op, plant, returning, whole


def locate(opkiln, path, **options):
    return ask(opkiln, {"command": "locate", "paths": [str(path)]}, **options)[-1]["data"]


def compile_plainly(opkiln, output, *sources):
    output.parent.mkdir(exist_ok=True)
    opkiln.execute("g++", "-shared", "-fPIC", "-o", output, *sources)
    return output


@pytest.mark.parametrize(
    "sources, wanted, folder",
    [
        (".", "warp.so", "."),
        (".", "libwarp.so", "."),
        (".", "tf_warp_so.so", "."),
        (".", "GridSample.so", "."),
        ("src", "build/lib/warp_op.so", "."),
        ("ops/warp", "ops/build/warp.so", "ops"),
        ("pkg/cc", "pkg/python/ops/_warp_ops.so", "pkg"),
    ],
)
def test_a_missing_library_is_built(opkiln, tmp_path, sources, wanted, folder):
    files = {"warp_op.cc": op("GridSample"), "k.cc": kernel("GridSample"), "zoom.cc": whole("Zoom")}
    plant(tmp_path, {f"{sources}/{name}": text for name, text in files.items()})
    answer = locate(opkiln, wanted, cwd=tmp_path)
    assert "does not exist" in answer.pop("reason")
    assert answer == {"action": "build", "paths": [str(tmp_path / folder)], "only": "warp_op"}


def test_a_projects_name_covers_all_its_ops(opkiln, tmp_path):
    root = plant(tmp_path / "tf.vision_kit", {"src/a.cc": whole("A"), "src/b.cc": whole("B")})
    assert locate(opkiln, root / "build/libvision_kit.so")["only"] == "a+b"
    answer = locate(opkiln, root / "src/misspelt.so")
    assert answer["action"] == "fail" and "a, b" in answer["reason"]


def test_an_ini_above_decides(opkiln, tmp_path):
    plant(tmp_path, {"src/warp.cc": whole("Warp"), "opkiln.ini": "[warp]\nsources = src/*.cc"})
    assert locate(opkiln, tmp_path / "src/warp.so")["paths"] == [str(tmp_path)]


def test_other_projects_are_not_searched(opkiln, tmp_path):
    plant(tmp_path / "work/theirs", {"warp.cc": whole("Warp")})
    plant(tmp_path / "work/mine", {"train.py": ""})
    (tmp_path / "work/loose").mkdir()
    for folder in ("work/mine", "work/loose", "."):
        answer = locate(opkiln, tmp_path / folder / "warp.so", env={"HOME": tmp_path})
        assert answer["action"] == "fail"


def test_sources_beside_a_package_outside_any_repository(opkiln, tmp_path):
    shutil.rmtree(plant(tmp_path, {"site-packages/p/cc/warp.cc": whole("Warp")}) / ".git")
    answer = locate(opkiln, tmp_path / "site-packages/p/python/ops/_warp_ops.so")
    assert answer["paths"] == [str(tmp_path / "site-packages/p/cc")]


def test_a_valid_library_loads_until_a_header_changes(opkiln, tmp_path):
    plant(tmp_path, {"warp.cc": '#include "n.h"' + whole("Warp") + returning(1), "n.h": "int n();"})
    library = compile_plainly(opkiln, tmp_path / "warp.so", tmp_path / "warp.cc")
    unrelated = shutil.copy(library, tmp_path / "custom_ops.so")
    assert locate(opkiln, library) == {"action": "load"}
    later = library.stat().st_mtime + 10
    os.utime(tmp_path / "n.h", (later, later))
    answer = locate(opkiln, library)
    assert answer["action"] == "build" and "older than n.h" in answer["reason"]
    assert locate(opkiln, unrelated) == {"action": "load"}


@pytest.mark.parametrize("has_sources, action", [(True, "build"), (False, "fail")])
def test_a_library_that_would_not_load(opkiln, tmp_path, has_sources, action):
    plant(tmp_path, {"warp.cc": whole("Warp") + "int gone();" + returning("gone()")})
    library = compile_plainly(opkiln, tmp_path / "warp.so", tmp_path / "warp.cc")
    if not has_sources:
        (tmp_path / "warp.cc").unlink()
    answer = locate(opkiln, library)
    assert answer["action"] == action and "never defined" in answer["reason"]


def test_a_library_on_the_default_stream_is_rebuilt(opkiln, tmp_path):
    files = {
        "warp.cc": whole("Warp") + 'extern "C" int cudaMemset();' + returning("cudaMemset()"),
        "runtime.cc": returning(0, "cudaMemset"),
    }
    plant(tmp_path, files)
    library = compile_plainly(opkiln, tmp_path / "warp.so", *(tmp_path / name for name in files))
    answer = locate(opkiln, library)
    assert answer["action"] == "build" and "default stream" in answer["reason"]


def test_a_copy_from_the_first_release_is_built_again(opkiln, tmp_path):
    plant(tmp_path, {"warp.cc": whole("Warp") + "\n__global__ void k() {}\n"})
    opkiln.build(tmp_path / "warp.cc", "-o", tmp_path / "warp.so")
    assert locate(opkiln, tmp_path / "warp.so")["action"] == "load"
    (tmp_path / "mark").write_bytes(b"\1")
    opkiln.execute("objcopy", "--update-section", ".opkiln.fences=mark", "warp.so", cwd=tmp_path)
    answer = locate(opkiln, tmp_path / "warp.so")
    assert answer["action"] == "build"
    assert "could miscompile CUDA" in answer["reason"]
