"""Bazel's layout, and TensorFlow's internal loader."""

from tensorflow.python.framework import load_library
from tensorflow.python.platform import resource_loader

ops = load_library.load_op_library(resource_loader.get_path_to_datafile("_scale_ops.so"))
