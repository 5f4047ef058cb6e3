"""Print True for each library that TensorFlow loads, and False for each that it cannot.

usage: python try_loading.py LIBRARY...
"""

import sys

import tensorflow as tf

for path in sys.argv[1:]:
    try:
        tf.load_op_library(path)
        print(True)
    except tf.errors.NotFoundError:
        print(False)
