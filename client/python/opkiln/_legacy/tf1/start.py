"""Switches TensorFlow to the behaviour of release 1."""

from __future__ import annotations

import functools
import importlib
from typing import Any

from ... import _progress
from .. import extra


@functools.lru_cache(maxsize=None)
def _switch(tensorflow: Any) -> None:
    tf = tensorflow.compat.v1
    with importlib.import_module("tensorflow.python.util.deprecation").silence():
        tf.disable_v2_behavior()
    # On Ampere and later GPUs, TensorFlow 2 rounds the inputs of float32 products to 10 bits.
    if hasattr(tf.config.experimental, "enable_tensor_float_32_execution"):
        tf.config.experimental.enable_tensor_float_32_execution(False)
    problem = extra.problem("tf_keras") or extra.problem("tf_slim")
    if problem:
        _progress.note(f"for tf.contrib, tf.layers and tf.keras, {problem}")


def start() -> bool:
    """Imports TensorFlow. False if it needs no proxy: it is release 1, or imports the caller."""
    tensorflow: Any = importlib.import_module("tensorflow")
    if getattr(tensorflow.__spec__, "_initializing", False):
        return False
    if tensorflow.__version__.startswith("1."):
        return False
    _switch(tensorflow)
    return True
