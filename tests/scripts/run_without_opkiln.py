"""Print TensorFlow's path, then soft_gap(4, 1, eps=16), in a Python that cannot import opkiln.

usage: python run_without_opkiln.py LIBRARY_OF_FUNCTOR_PAIR
"""

import sys

sys.modules["opkiln"] = None
import tensorflow as tf  # noqa: E402

print(tf.__file__)
with tf.device("/CPU:0"):
    print(float(tf.load_op_library(sys.argv[1]).soft_gap([4.0], [1.0], eps=16.0)[0]))
