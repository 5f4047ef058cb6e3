"""Compare both examples and their gradients with NumPy.

usage: check.py [CPU|GPU]     (by default the GPU, where TensorFlow sees one)
"""

from __future__ import annotations

import sys
from functools import partial
from typing import Any, Callable

import numpy as np
import tensorflow as tf

import reference
from bias_act import bias_act
from image_warp import image_warp

Function = Callable[..., Any]
random = np.random.RandomState(0)


def compare(
    title: str, device: str, op: Function, model: Function, inputs: list[Any], tolerance: float
) -> None:
    d_out = random.normal(size=inputs[0].shape).astype(inputs[0].dtype)
    with tf.device(f"/{device}:0"):
        tensors = [tf.constant(array) for array in inputs]
        with tf.GradientTape() as tape:
            tape.watch(tensors)
            out = op(*tensors)
        results = [out, *tape.gradient(out, tensors, tf.constant(d_out))]
    worst = 0.0
    for got, want in zip(results, [model(*inputs), *reference.gradients(model, inputs, d_out)]):
        assert got.device.endswith(f"{device}:0"), got.device
        assert got.dtype == inputs[0].dtype and got.shape == want.shape
        error = np.abs(got.numpy() - want).max() / np.abs(want).max()
        assert error < tolerance, f"{title}: relative error {error}"
        worst = max(worst, error)
    print(f"{title:28} on {device}: value and gradients match NumPy within {worst:.0e}")


def main(device: str) -> None:
    tf.config.set_soft_device_placement(False)
    for dtype, tolerance in (("float32", 1e-5), ("float16", 3e-3)):
        inputs = [random.normal(size=shape).astype(dtype) for shape in ((3, 17, 11), (11,))]
        inputs[0][inputs[0] + inputs[1] == 0] = 1  # leaky_relu has no slope at 0
        for activation in ("leaky_relu", "swish", "tanh"):
            op, model = (partial(f, activation=activation) for f in (bias_act, reference.bias_act))
            compare(f"bias_act {activation} {dtype}", device, op, model, inputs, tolerance)

    image = random.normal(size=(2, 11, 13, 3)).astype("float32")
    flow = random.uniform(-3, 3, size=(2, 11, 13, 2)).astype("float32")
    compare("image_warp float32", device, image_warp, reference.image_warp, [image, flow], 1e-5)


if __name__ == "__main__":
    best = "GPU" if tf.config.list_physical_devices("GPU") else "CPU"
    main(sys.argv[1] if len(sys.argv) > 1 else best)
