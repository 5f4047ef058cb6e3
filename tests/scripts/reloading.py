"""The side of e2e/test_reload.py that has TensorFlow imported. See forking.py."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import tensorflow as tf

import opkiln
from forking import failure, serve

AFFINE = Path(__file__).resolve().parents[1] / "e2e/reload/affine.cu"
v1 = tf.compat.v1


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def set_number(comment, value):
    source = Path("affine.cu")
    source.write_text(re.sub(rf"(/\*{comment}\*/) \d+", rf"\1 {value}", source.read_text()))


def ways_to_call(op, device, xla=True):
    """Functions of nothing that give op(3), each through something that holds on to a kernel."""
    with tf.Graph().as_default(), tf.device(device):
        given = v1.placeholder(tf.float32, ())
        result, session = op(given), v1.Session()
    three, variable = tf.constant(3.0), tf.Variable(3.0)
    traced = tf.function(op).get_concrete_function(three)
    nested = tf.function(
        lambda: tf.cond(variable > 0, lambda: traced(variable + 0), lambda: 0.0), autograph=False
    )
    ways = {
        "eager": lambda: op(three),
        "traced": lambda: traced(three),
        "nested": nested,
        "folded": tf.function(lambda: op(3.0) + 0 * variable),
        "session": lambda: session.run(result, {given: 3}),
    }
    if xla:
        compiled = tf.function(op, jit_compile=True)
        ways["compiled"] = lambda: compiled(three)
        ways["folded by XLA"] = tf.function(lambda: op(3.0) + 0 * variable, jit_compile=True)
    return ways


def memory():
    """In MB: this process's resident memory, and what all processes use on the GPU."""
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    query = "nvidia-smi --query-gpu=memory.used --format=csv,noheader,nounits 2>/dev/null"
    return resident / 2**20, int(subprocess.getoutput(query).partition("\n")[0] or 0)


def edits(device, count):
    """Edits the kernel and the host code in turn. TensorFlow folds constants on the CPU."""
    shutil.copy(AFFINE, ".")
    ops, slope, offset = opkiln.load("affine.cu"), 2, 1
    with tf.device(device):
        ways = ways_to_call(ops.affine, device)
        for turn in range(count + 1):
            for name, way in ways.items():
                want = (2 if "folded" in name or device == "CPU:0" else slope) * 3 + offset
                got = float(way())
                assert got == want or ("folded" in name and got == slope * 3 + offset), (turn, name)
            assert ops.affine(3.0).device.endswith(device)
            if turn in (1, count):
                print(f"after {turn} edits: %.1f MB resident, %d MB on the GPU" % memory())
            if turn % 2:
                slope += 1
                set_number("slope", slope)
            else:
                offset += 1
                set_number("offset", offset)
            assert opkiln.load("affine.cu") is ops


def state_starts_again(device):
    shutil.copy(AFFINE, ".")
    ops = opkiln.load("affine.cu")
    with tf.device(device):
        for offset in (1, 5, 1, 5):  # the last two undo an edit
            set_number("offset", offset)
            opkiln.load("affine.cu")
            calls = [float(ops.affine(0.0, weight_of_calls=10)) for _ in range(2)]
            assert calls == [offset + 10, offset + 20], calls


def holders_of_kernels():
    if not tf.executing_eagerly():
        v1.enable_eager_execution()
    ops = opkiln.load("scale.cc")
    ways = ways_to_call(ops.scale, "CPU:0", xla=False)
    items = iter(tf.data.Dataset.range(3, 4).repeat().map(lambda x: ops.scale(tf.cast(x, "float"))))
    ways["pipeline"] = lambda: [next(items) for _ in range(50)][-1]  # past what it has prefetched
    for factor in (3, 5, 7):
        assert {name: float(way()) for name, way in ways.items()} == dict.fromkeys(ways, 3 * factor)
        edit("scale.cc", f"* {factor};", f"* {factor + 2};")
        opkiln.load("scale.cc")


def refused(old, new, why):
    ops = opkiln.load("scale.cc")
    edit("scale.cc", old, new)
    for _ in range(2):
        error = failure(opkiln.load, "scale.cc")
        assert error.kind == "restart" and why in error.message and "restart" in error.fix, error
    assert ops.scale(2.0) == 6
    edit("scale.cc", new, old)
    edit("scale.cc", "* 3;", "* 4;")
    assert opkiln.load("scale.cc").scale(2.0) == 8


def never_reloaded(why):
    opkiln.load("scale.cc")
    edit("scale.cc", "* 3;", "* 4;")
    assert why in failure(opkiln.load, "scale.cc").message


def after_a_restart():
    assert opkiln.load("scale.cc", no_build=True).scale(2.0) == 8


def additions(more):
    ops = opkiln.load("scale.cc")
    shape = tf.function(ops.scale).get_concrete_function(tf.TensorSpec(())).output_shapes
    assert shape.rank is None
    edit(
        "scale.cc",
        '.Output("y: float")',
        '.Output("y: float").SetShapeFn(shape_inference::ScalarShape)',
    )
    Path("scale.cc").write_text(Path("scale.cc").read_text() + more)
    opkiln.load("scale.cc")
    assert ops.other(2.0) == 10
    assert tf.function(lambda x: ops.other(ops.scale(x))).get_concrete_function(tf.TensorSpec(()))
    assert tf.function(ops.scale, jit_compile=True)(tf.constant(2.0)) == 6
    edit("scale.cc", "* 5;", "* 6;")
    assert opkiln.load("scale.cc").other(2.0) == 12


def other_options():
    ops = opkiln.load("scale.cc", defines={"FACTOR": 3})
    assert opkiln.load("scale.cc", defines={"FACTOR": 4}).scale(2.0) == 8 == ops.scale(2.0)


def a_changed_shared_library():
    def make(factor):
        Path("factor.c").write_text(f"float factor() {{ return {factor}; }}")
        subprocess.run(["cc", "-shared", "-fPIC", "factor.c", "-o", "libfactor.so"], check=True)

    make(3)
    assert opkiln.load("scale.cc", libraries="factor", library_dirs=".").scale(2.0) == 6
    make(4)
    for _ in range(2):
        error = failure(opkiln.load, "scale.cc", libraries="factor", library_dirs=".")
        assert error.kind == "restart" and "libfactor.so" in error.message
        edit("scale.cc", "*in * ", "*in * 2 * ")


def copies():
    opkiln.install()
    shutil.copy(opkiln.build("scale.cc", output="a.so"), "b.so")
    os.symlink("a.so", "c.so")
    for name in ("./a.so", "./b.so", "./c.so", os.path.abspath("a.so")):
        assert tf.load_op_library(name).scale(2.0) == 6
    assert opkiln.load("scale.cc", defines=iter([])).scale(2.0) == 6
    edit("scale.cc", "* 3;", "* 4;")
    assert opkiln.load("scale.cc").scale(2.0) == 8


def another_build():
    opkiln.install()
    opkiln.load("scale.cc")
    opkiln.build("other/scale.cc", output="other/b.so")
    assert not hasattr(tf.load_op_library("other/b.so"), "scale")


if __name__ == "__main__":
    serve(globals())
