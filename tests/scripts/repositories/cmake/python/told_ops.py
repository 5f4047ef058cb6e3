"""It checks that the file exists, so it is told where the library is."""

import os

import tensorflow as tf

assert os.path.isfile(os.environ["TOLD_LIB"])
ops = tf.load_op_library(os.environ["TOLD_LIB"])
