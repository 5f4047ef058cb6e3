"""After an edit, opkiln.load runs the new code in the same process, or says to restart."""

import shutil

import pytest

from forks import Forks
from marks import needs_old
from op_sources import scale, write
from support import OLD_PYTHON, ROOT

DEVICES = ["CPU:0", pytest.param("GPU:0", marks=pytest.mark.gpu)]
SCALE = {"scale.cc": scale(3)}


@pytest.fixture(scope="module")
def forks(opkiln):
    with Forks(opkiln, "reloading.py") as server:
        yield server


@pytest.mark.parametrize(
    ("device", "count"), [("CPU:0", 3), pytest.param("GPU:0", 100, marks=pytest.mark.gpu)]
)
def test_each_edit_gives_the_new_result(cell, device, count):
    print(cell({}, "edits", device, count))


@pytest.mark.parametrize("device", DEVICES)
def test_members_and_device_variables_start_again(cell, device):
    cell({}, "state_starts_again", device)


def test_sessions_and_pipelines_run_the_new_code(cell):
    assert cell(SCALE, "holders_of_kernels").count("an open Session keeps") == 1


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('Input("x: float")', 'Input("x: float").Attr("k: int = 1")', "signature of the op Scale"),
        ("Device(DEVICE_CPU)", 'Device(DEVICE_CPU).HostMemory("x")', "a CPU kernel of Scale"),
        ('"y: float"', '"y: no_such_type"', "no_such_type"),
    ],
)
def test_a_changed_registration_asks_for_a_restart(cell, old, new, why):
    cell(SCALE, "refused", old, new, why)


@pytest.mark.parametrize(
    ("more", "why"),
    [
        ('REGISTER_OP("Table").Output("handle: resource");', "Table makes objects"),
        (
            '#include "tensorflow/core/framework/function.h"\nREGISTER_OP_NO_GRADIENT("Scale");',
            "a gradient in C++",
        ),
    ],
)
def test_what_would_keep_old_code_asks_for_a_restart(cell, more, why):
    cell({"scale.cc": scale(3) + more}, "never_reloaded", why)
    cell({}, "after_a_restart")


def test_a_new_op_and_a_new_shape_function(cell):
    shapes = '#include "tensorflow/core/framework/common_shape_fns.h"\n'
    cell({"scale.cc": shapes + scale(3)}, "additions", scale(5, "Other"))


def test_other_options_replace_the_op_and_say_so(cell):
    assert "with other options" in cell({"scale.cc": scale("FACTOR")}, "other_options")


def test_a_changed_shared_library_asks_for_a_restart(cell):
    source = 'extern "C" float factor();\n' + scale("factor()")
    cell({"scale.cc": source}, "a_changed_shared_library")


def test_a_copy_of_a_loaded_library_has_its_ops(cell):
    cell(SCALE, "copies")


def test_another_build_of_a_loaded_library_says_why_it_has_no_ops(cell):
    said = cell({**SCALE, "other/scale.cc": scale(5)}, "another_build")
    assert "b.so gives no ops: it seems to register Scale" in said


@needs_old
def test_on_an_old_tensorflow(opkiln, tmp_path):
    write(tmp_path, SCALE)
    with Forks(opkiln, "reloading.py", {"CUDA_VISIBLE_DEVICES": "-1"}, OLD_PYTHON) as forks:
        forks.run(tmp_path, tmp_path / "log", "holders_of_kernels", [])


@pytest.mark.parametrize("device", DEVICES)
def test_in_a_jupyter_kernel(opkiln, tmp_path, device):
    manager = pytest.importorskip("jupyter_client.manager")
    source = tmp_path / "affine.cu"
    shutil.copy(ROOT / "tests/e2e/reload/affine.cu", source)
    kernel, client = manager.start_new_kernel(
        cwd=tmp_path, env=opkiln.environ(), startup_timeout=600
    )

    def run(code):
        wanted = {"y": "float(traced(tf.constant(3.0)))"}
        reply = client.execute_interactive(code, user_expressions=wanted, timeout=600)["content"]
        assert reply["status"] == "ok", reply
        return float(reply["user_expressions"]["y"]["data"]["text/plain"])

    try:
        start = "import importlib, opkiln, tensorflow as tf\nopkiln.install()\nimport affine\n"
        define = (
            f"@tf.function\ndef traced(x):\n  with tf.device('{device}'): return affine.affine(x)"
        )
        assert run(start + define) == 7
        source.write_text(source.read_text().replace("/*offset*/ 1", "/*offset*/ 4"))
        assert run("importlib.reload(affine)") == 10
        source.write_text(source.read_text().replace("*/ 2", "*/ 5"))
        assert run("opkiln.load('affine.cu')") == 19
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
