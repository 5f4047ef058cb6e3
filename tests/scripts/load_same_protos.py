"""Loads libraries that hold the same .proto files, and prints as JSON what each op makes of a text.

usage: python load_same_protos.py TEXT LIBRARY...
"""

import json
import sys

import tensorflow as tf

libraries = [tf.load_op_library(path) for path in sys.argv[2:]]
ops = [getattr(lib, name) for lib in libraries for name in dir(lib) if name.startswith("describe")]
answers = [op(sys.argv[1]).numpy().decode() for op in ops if "eager" not in op.__name__]
print(json.dumps(answers))
