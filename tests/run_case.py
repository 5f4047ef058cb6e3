"""Load a case's library and check its numbers. Prints one word for each case:

    right        the numbers are right; without a GPU, that covers the CPU kernels only
    wrong        the library loaded, and its check failed
    unchecked    the library loaded, and its check needs a GPU that TensorFlow does not see
    unloadable   the library did not load, or lacks one of its ops

usage: python run_case.py CASE_FOLDER LIBRARY

A case is a folder of sources that make one library, and a check.py with OPS, NEEDS_GPU and
check(lib, tf, np). Further pairs of arguments are further cases.
"""

import runpy
import sys
import traceback

import numpy as np
import tensorflow as tf


def run(folder, library):
    case = runpy.run_path(f"{folder}/check.py")
    try:
        ops = tf.load_op_library(library)
        for name in case["OPS"]:
            getattr(ops, name)
    except Exception:
        traceback.print_exc()
        return "unloadable"
    if case["NEEDS_GPU"] and not tf.config.experimental.list_physical_devices("GPU"):
        return "unchecked"
    try:
        case["check"](ops, tf, np)
    except Exception:
        traceback.print_exc()
        return "wrong"
    return "right"


if __name__ == "__main__":
    if not tf.executing_eagerly():
        tf.compat.v1.enable_eager_execution()
    for pair in zip(sys.argv[1::2], sys.argv[2::2]):
        print(run(*pair), flush=True)
