"""`opkiln run --tf1`: whom it reaches, what it refuses, and TensorFlow 1.15 itself."""

import importlib.metadata
import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from marks import needs_oracles
from op_sources import scale, write
from support import CASES, ORACLES, SCRIPTS

RELEASE_1 = ORACLES / "tf1/bin/python"
# What a program does, and the error with the nearest thing that it must name.
REFUSED = {
    "tf.contrib.seq2seq": ("AttributeError", "tfa.seq2seq"),
    "tf.contrib.rnn.LayerNormBasicLSTMCell(2)": ("AttributeError", "tf.nn.rnn_cell"),
    "tf.contrib.image.dense_image_warp": ("AttributeError", "tfa.image"),
    "tf.estimator.Estimator": ("AttributeError", "MonitoredTrainingSession"),
    "import tensorflow.contrib.crf": ("ModuleNotFoundError", "tfa.text"),
    "from tensorflow.contrib.training import HParams": ("ModuleNotFoundError", "argparse"),
    "from scipy.misc import imshow": ("ModuleNotFoundError", "Pillow"),
    "CudnnLSTM(1, 2)": ("NotImplementedError", "CuDNNLSTM"),
    "class Mine(CudnnLSTM): pass": ("NotImplementedError", "CuDNNLSTM"),
    "CudnnLSTM == 1": ("NotImplementedError", "CuDNNLSTM"),
    "editor.copy": ("AttributeError", "import_graph_def"),
    "tf.contrib.rnn.LSTMBlockCell(2, cell_clip=1)": ("NotImplementedError", "LSTMCell"),
}


@pytest.fixture(scope="module")
def reach(opkiln, tmp_path_factory):
    site = tmp_path_factory.mktemp("reach") / "site-packages"
    write(site, {"installed.py": "import numpy as np\nimport tensorflow as tf\n"})
    command = [sys.executable, "-B", SCRIPTS / "tf1_reach.py", *REFUSED, "tf.placeholderr"]
    done = opkiln("run", "--tf1", *command, env={"PYTHONPATH": site})
    return {**json.loads(done.stdout), "stderr": done.stderr}


def test_exec_pickles_packages_and_children_get_release_1(reach):
    assert reach["proxies"] == [True] * 8
    assert reach["child"] == ["tensorflow.contrib.layers", "False"]
    assert reach["text"] == "é"


def test_tensorflow_keras_and_numpy_stay_as_they_are(reach):
    assert reach["disturbed"] == [False] * 9


@pytest.mark.parametrize("text", REFUSED)
def test_no_name_is_faked(reach, text):
    kind, nearest = REFUSED[text]
    error = reach["failures"][text]
    assert error.startswith(kind) and "no faithful equivalent" in error
    assert nearest in error.partition("nearest thing")[2]


def test_an_error_for_a_package_that_is_not_yet_imported(opkiln):
    done = opkiln("run", "--tf1", sys.executable, "-c", "from scipy.misc import lena", check=False)
    assert "scipy.misc.lena has no faithful equivalent in scipy" in done.stderr


def test_a_misspelling_and_an_unused_import(reach):
    assert reach["failures"]["tf.placeholderr"].endswith("nearest name is tensorflow.placeholder")
    assert "tensorflow.contrib.graph_editor is imported, and has no faithful" in reach["stderr"]


def test_a_python_2_program_with_its_own_op(opkiln, tmp_path):
    text = """
import new, tensorflow as tf
ops = tf.load_op_library("scale.so")
true_half = tf.data.Dataset.range(7, 8).map(new.half).make_one_shot_iterator().get_next()
x = tf.placeholder(tf.float32, [])
size = tf.zeros([5]).shape[0]
halves = tf.data.Dataset.range(7, 8).map(lambda n: n / 2 + 1 / 2).make_one_shot_iterator()
with tf.Session() as session:
    print session.run(ops.old_scale(x), {x: 2}), size / 2, session.run(true_half),
    print session.run([halves.get_next(), tf.constant(7) / 2, tf.constant(7.0) / 2]) == [3, 3, 3.5]
"""
    write(tmp_path, {"main.py": text, "scale.cc": scale(3, "OldScale")})
    write(tmp_path, {"new.py": "def half(n: int):\n    return n / 2 if n > 0 else n / 1\n"})
    done = opkiln("run", "--tf1", "--py2", sys.executable, "main.py", cwd=tmp_path)
    assert done.stdout == "6.0 2 3.5 True\n"


def test_install_reaches_the_caller_and_its_children(opkiln):
    code = """
import subprocess, sys, opkiln
opkiln.install()
print("opkiln._legacy" in sys.modules, flush=True)
import tensorflow
opkiln.install(tf1=True)
import tensorflow as tf
print(tf.Session().run(tf.layers.flatten(tf.constant([[[2]]]))), flush=True)
subprocess.run([sys.executable, "-c", "import numpy; print(numpy.float)"], check=True)
"""
    assert opkiln.one_liner(code).stdout == "False\n[[2]]\n<class 'float'>\n"


def test_without_the_flag_a_failure_names_it(opkiln):
    failures = [
        "tf.Session()",
        "tf.contrib.slim",
        "import tensorflow.contrib.layers",
        "tf.train.AdamOptimizer",
        "tf.compat.v1.placeholder(tf.float32)",
        "tf.zeros([1]).shape[0].value",
        "from tensorflow.python.framework import ops; ops.RegisterShape",
        "import numpy; numpy.float",
        "import numpy; numpy.Inf",
        "from scipy.misc import imread",
    ]
    others = ["tf.no_such_thing", "tf.train.no_such_thing", "tf.ones([2]) + tf.ones([3])"]
    code = """
import sys, tensorflow as tf
for text in sys.argv[1:]:
    try:
        exec(text)
    except Exception:
        sys.excepthook(*sys.exc_info())
        print("-- end", file=sys.stderr)
"""
    reports = opkiln("run", sys.executable, "-c", code, *failures, *others).stderr.split("-- end\n")
    named = [report.endswith("run it with `opkiln run --tf1`\n") for report in reports[:-1]]
    assert named == [True] * len(failures) + [False] * len(others)


@pytest.mark.parametrize("stale", [False, True], ids=["absent", "of-another-release"])
def test_a_missing_extra_names_its_install_command(opkiln, tmp_path, stale):
    opkiln.execute(sys.executable, "-m", "venv", "--without-pip", tmp_path)
    [site] = tmp_path.glob("lib/*/site-packages")
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if not path.name.startswith(("tf_keras", "tf_slim")):
            (site / path.name).symlink_to(path)
    if stale:
        about = "Name: tf_keras\nVersion: 2.15.0\n"
        write(site, {"tf_keras/__init__.py": "1 / 0", "tf_keras-2.15.0.dist-info/METADATA": about})
    code = """
import tensorflow as tf
print(tf.Session().run(tf.constant(2)))
for text in ("tf.layers.dense", "tf.keras", "tf.contrib.slim"):
    try:
        eval(text)
    except ImportError as error:
        print(str(error).splitlines()[-1])
"""
    done = opkiln("run", "--tf1", tmp_path / "bin/python", "-c", code)
    release = importlib.metadata.version("tensorflow")
    fix = f"fix: {tmp_path}/bin/python -m pip install 'opkiln[tf1]' tensorflow=={release}"
    fix += f" 'tf-keras~={release.rpartition('.')[0]}.0'"
    assert done.stdout.splitlines() == ["2", fix, fix, fix]


def test_an_extension_module_for_numpy_1_builds(opkiln, tmp_path):
    source = """
#include <Python.h>
#include <numpy/arrayobject.h>
static PyObject *last(PyObject *, PyObject *list) {
  PyObject *array = PyArray_FROM_OTF(list, NPY_DOUBLE, NPY_IN_ARRAY);
  return PyFloat_FromDouble(((double *)PyArray_DATA(array))[PyArray_DIM(array, 0) - 1]);
}
static PyMethodDef methods[] = {{"last", last, METH_O}, {}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "old", NULL, -1, methods};
PyMODINIT_FUNC PyInit_old() { import_array(); return PyModule_Create(&module); }
"""
    setup = """
from setuptools import Extension, setup
import numpy.distutils.misc_util as util
setup(ext_modules=[Extension("old", ["old.cpp"])], include_dirs=util.get_numpy_include_dirs())
"""
    write(tmp_path, {"old.cpp": source, "setup.py": setup})
    opkiln("run", "--tf1", sys.executable, "setup.py", "build_ext", "--inplace", cwd=tmp_path)
    done = opkiln.one_liner("import old; print(old.last([1, 4]))", cwd=tmp_path)
    assert done.stdout == "4.0\n"


@pytest.mark.gpu
def test_float32_products_and_memory_on_a_gpu(opkiln):
    code = """
import numpy as np, tensorflow as tf
a, stats = np.random.RandomState(0).rand(512, 512).astype("f4"), tf.contrib.memory_stats
with tf.device("/gpu:0"), tf.Session() as session:
    x, kept = tf.placeholder(tf.float32, a.shape), tf.Variable(tf.zeros([1 << 22]))
    error = abs(session.run(tf.matmul(x, x), {x: a}) / (a.astype("f8") @ a) - 1).max()
    session.run(kept.initializer)
    sizes = session.run([stats.BytesInUse(), stats.MaxBytesInUse(), stats.BytesLimit()])
print(error < 5e-6, 1 << 24 <= sizes[0] <= sizes[1] < 1 << 30 < sizes[2])
"""
    assert opkiln("run", "--tf1", sys.executable, "-c", code).stdout == "True True\n"


@needs_oracles
def test_on_1_15_the_flag_changes_nothing_and_a_cuda_op_has_a_way_forward(opkiln):
    code = "import sys, tensorflow as tf; print(tf.__file__ == sys.modules['tensorflow'].__file__)"
    done = opkiln("run", "--tf1", RELEASE_1, "-c", code + "; tf.contrib.seq2seq.Helper")
    assert done.stdout == "True\n"
    done = opkiln("build", "--python", RELEASE_1, CASES / "one_file", check=False)
    assert done.returncode == 3 and "`opkiln run --tf1`" in done.stderr


@needs_oracles
def test_on_1_15_a_library_that_would_crash_is_refused(opkiln, tmp_path):
    [framework] = ORACLES.glob("tf1/lib/python3.7/site-packages/*/libtensorflow_framework.so.1")
    source = (
        'extern "C" void *__cudaRegisterFatBinary(void *); void *x = __cudaRegisterFatBinary(0);'
    )
    command = ["g++", "-shared", "-fPIC", "-xc++", "-", "-xnone", framework, "-o", "op.so"]
    subprocess.run(command, input=source, text=True, cwd=tmp_path, check=True)
    load = [RELEASE_1, "-c", "import tensorflow as tf; tf.load_op_library('./op.so')"]
    assert opkiln.execute(*load, cwd=tmp_path, check=False).returncode < 0

    done = opkiln("run", *load, cwd=tmp_path, check=False)
    assert done.returncode == 1 and "would crash" in done.stderr and "--tf1" in done.stderr
    done = opkiln("explain", "--json", "--python", RELEASE_1, tmp_path / "op.so", check=False)
    assert [finding["cause"] for finding in json.loads(done.stdout)["findings"]] == [
        "crash-at-load"
    ]
