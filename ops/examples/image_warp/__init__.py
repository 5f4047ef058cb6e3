"""A bilinear warp of images by a flow field, with its gradient."""

from pathlib import Path
from typing import Any

import tensorflow as tf

import opkiln

_ops = opkiln.load(Path(__file__).parent)

image_warp = _ops.image_warp


def _gradient(op: Any, d_out: Any) -> Any:
    return _ops.image_warp_grad(*op.inputs, d_out)


tf.RegisterGradient("ImageWarp")(_gradient)
