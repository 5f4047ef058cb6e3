"""The side of e2e/test_python_load.py that has TensorFlow imported. See forking.py."""

import importlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tensorflow as tf
from tensorflow.python.eager import context
from tensorflow.python.framework import load_library

import opkiln
from forking import failure, serve


def load_from_threads():
    modules = list(ThreadPoolExecutor(4).map(opkiln.load, ["scale.cc"] * 4))
    assert all(module is opkiln.load("copy/scale.cc") for module in modules)
    # CUDA was not started.
    assert not context._context or context._context._physical_devices is None
    assert modules[0].scale(2.0) == 6


def load_after_tensorflow():
    assert tf.load_op_library(str(opkiln.build("scale.cc"))) is opkiln.load("scale.cc")


def load_two_with_one_op_name(first_loader):
    if first_loader == "opkiln":
        ops = opkiln.load("a/scale.cc")
    else:
        ops = tf.load_op_library(str(opkiln.build("a/scale.cc")))
    error = failure(opkiln.load, "b/scale.cc")
    assert "op Scale" in error.message and "restart" in error.fix
    assert ops.scale(2.0) == 6


def load_a_refused_registration():
    assert "no_such_type" in failure(opkiln.load, "scale.cc").message
    assert isinstance(failure(opkiln.load, "scale.cc"), opkiln.BuildError)


def load_a_folder():
    ops = opkiln.load("ops")
    assert ops.shift(ops.scale(2.0)) == 13 and opkiln.load("ops") is ops
    paths = opkiln.build_all("ops")
    assert sorted(paths) == ["scale", "shift"]
    assert opkiln.build("ops", only="shift") == paths["shift"]
    assert "only=" in failure(opkiln.build, "ops").fix


def load_scale():
    opkiln.load("scale.cc")


def import_with_partners(edited):
    assert isinstance(failure(__import__, "scale"), ModuleNotFoundError)
    opkiln.install()
    import pack
    import scale

    assert pack.shift.shift(scale.scale(2.0)) == 13 and pack.shift.__name__ == "pack.shift"
    assert sorted(os.listdir("pack")) == ["__init__.py", "shift.cc", "shift.cu"]
    Path("scale.cc").write_text(edited)
    assert importlib.reload(scale).scale(2.0) == 10


def import_from_opkiln_ini():
    opkiln.install()
    import mine

    assert mine.scale(2.0) == 6


def import_names_that_others_know():
    opkiln.install()

    class Later:
        def find_spec(name, path, target):
            return importlib.machinery.PathFinder.find_spec(name, ["elsewhere"])

    sys.meta_path.append(Later)
    import colorsys

    import late
    import real

    assert (real.kind, late.kind) == ("python", "late") and colorsys.rgb_to_hsv
    assert isinstance(failure(__import__, "_speedups"), ModuleNotFoundError)


def import_and_load_a_broken_source():
    opkiln.install()
    error = failure(__import__, "broken")
    assert isinstance(error, ImportError) and error.kind == "compile"
    error = failure(tf.load_op_library, "./broken.so")
    assert isinstance(error, tf.errors.NotFoundError) and isinstance(error, opkiln.BuildError)
    assert "unknown_name" in str(error)


def load_a_missing_library(library):
    opkiln.install()
    path = os.path.abspath(library)
    ops = tf.load_op_library(path)
    assert ops is load_library.load_op_library(path) is tf.compat.v1.load_op_library(path)
    assert ops.scale(2.0) == 6 and not os.path.exists(path)


def load_by_path(expected):
    opkiln.install()
    assert tf.load_op_library("./scale.so").scale(2.0) == expected


def load_a_valid_library_and_age_it():
    opkiln.build("scale.cc", output="scale.so")
    opkiln.install()
    assert tf.load_op_library("./scale.so").scale(2.0) == 6
    assert os.path.abspath("scale.so") in Path("/proc/self/maps").read_text()
    os.utime("scale.so", (1, 1))


def load_a_library_without_sources():
    opkiln.install()
    assert type(failure(tf.load_op_library, "./absent.so")) is tf.errors.NotFoundError


if __name__ == "__main__":
    serve(globals())
