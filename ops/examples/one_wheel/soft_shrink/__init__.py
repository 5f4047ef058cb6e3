"""Moves each value towards zero by a threshold, and no further. It has a gradient."""

from pathlib import Path
from typing import Any

import tensorflow as tf

import opkiln

_HERE = Path(__file__).parent

_ops = opkiln.load(
    [_HERE / "soft_shrink.cc", _HERE / "soft_shrink.cu.cc"], archive=_HERE / "prebuilt.kiln"
)

soft_shrink = _ops.soft_shrink


def _gradient(op: Any, dy: Any) -> Any:
    return tf.where(tf.abs(op.inputs[0]) > op.get_attr("threshold"), dy, tf.zeros_like(dy))


tf.RegisterGradient("SoftShrink")(_gradient)
