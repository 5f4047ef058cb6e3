"""Names outside tf.contrib."""

from __future__ import annotations

import os
from typing import Any, Callable, Iterable

import tensorflow
import tensorflow.compat.v1 as tf

from .classes import variant

# Programs choose between interfaces by the release, so this is the release of the interface.
VERSION = "1.15.5"
PATH = [os.path.dirname(tensorflow.__file__)]


def _new_int64_list(kind: type, value: Iterable[Any] = ()) -> Any:
    """Protocol Buffers no longer take a bool for an integer."""
    return tf.train.Int64List(value=[int(x) if isinstance(x, bool) else x for x in value])


def _new_bytes_list(kind: type, value: Iterable[Any] = ()) -> Any:
    """Python 2's strings were bytes."""
    return tf.train.BytesList(value=[x.encode() if isinstance(x, str) else x for x in value])


Int64List = variant(__name__, tf.train.Int64List, inherits=False, __new__=_new_int64_list)
BytesList = variant(__name__, tf.train.BytesList, inherits=False, __new__=_new_bytes_list)


def load_op_library(path: str) -> Any:
    return tf.load_op_library(path)


def register_shape(op_type: str) -> Callable[[Any], Any]:
    """TensorFlow 1.15 accepts a Python shape function and never calls it."""
    if not isinstance(op_type, str):
        raise TypeError("RegisterShape takes the name of an op")
    return lambda function: function


def call_cpp_shape_fn(*args: Any, **options: Any) -> None:
    """Programs pass this to RegisterShape."""
    raise NotImplementedError(
        "call_cpp_shape_fn has no faithful equivalent in TensorFlow 2. The nearest thing: the "
        "shapes of op.outputs, which the op's C++ shape function has already set"
    )


def scalar() -> Any:
    return tf.TensorShape([])


def vector(length: Any) -> Any:
    return tf.TensorShape([length])


def matrix(rows: Any, cols: Any) -> Any:
    return tf.TensorShape([rows, cols])


def _beside_its_queue(reader: Any) -> Any:
    """TensorFlow 2 pins queues to the CPU, and refuses a reader that asks for a GPU."""

    def __init__(self: Any, *args: Any, **options: Any) -> None:
        with tf.device(None):
            reader.__init__(self, *args, **options)

    return variant(__name__, reader, __init__=__init__)


FixedLengthRecordReader = _beside_its_queue(tf.FixedLengthRecordReader)
IdentityReader = _beside_its_queue(tf.IdentityReader)
TFRecordReader = _beside_its_queue(tf.TFRecordReader)
TextLineReader = _beside_its_queue(tf.TextLineReader)
WholeFileReader = _beside_its_queue(tf.WholeFileReader)


class TestCase(tf.test.TestCase):  # type: ignore[misc]
    """Its sessions keep to the CPU unless they are asked for the GPU."""

    def session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Any:
        return super().session(graph, config, use_gpu, force_gpu)

    def cached_session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Any:
        return super().cached_session(graph, config, use_gpu, force_gpu)

    def test_session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Any:
        return super().test_session(graph, config, use_gpu, force_gpu)
