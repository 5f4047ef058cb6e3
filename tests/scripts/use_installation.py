"""Run the example bias_act, from the working folder, with the opkiln of this Python's prefix."""

import os
import sys

import tensorflow as tf

import opkiln
from opkiln._client import executable

assert opkiln.__file__.startswith(sys.prefix) and executable() == sys.prefix + "/bin/opkiln"
assert tf.__version__
sys.path.insert(0, os.getcwd())
from bias_act import bias_act  # noqa: E402

print(bias_act([[1.0, -3.0]], [1.0, 1.0], alpha=0.5).numpy().tolist())
