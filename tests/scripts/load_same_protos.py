"""Loads libraries that hold the same .proto files, and prints as JSON what each op makes of a text.

usage: python load_same_protos.py PART_PB2 TEXT LIBRARY...

PART_PB2 is the Python module of one of those files, which is imported first.
"""

import json
import runpy
import sys

import tensorflow as tf

part = runpy.run_path(sys.argv[1])["Part"]()
libraries = [tf.load_op_library(path) for path in sys.argv[3:]]
ops = [getattr(lib, name) for lib in libraries for name in dir(lib) if name.startswith("describe")]
answers = [op(sys.argv[2]).numpy().decode() for op in ops if "eager" not in op.__name__]
print(json.dumps([f"{part.DESCRIPTOR.full_name} {part.label}", *answers]))
