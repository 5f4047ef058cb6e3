"""The examples in NumPy and float64. Gradients come from finite differences, so that they share no
derivation with the kernels."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np


def bias_act(x: Any, bias: Any, activation: str = "leaky_relu", alpha: float = 0.2) -> Any:
    v = x.astype(np.float64) + bias
    if activation == "leaky_relu":
        return np.where(v > 0, v, alpha * v)
    return v / (1 + np.exp(-v)) if activation == "swish" else np.tanh(v)


def image_warp(image: Any, flow: Any) -> Any:
    """Each output pixel is a sum over the whole image, weighted by a tent at its sampling point."""
    rows, columns = np.arange(image.shape[1]), np.arange(image.shape[2])
    x = columns + flow[..., 0].astype(np.float64)
    y = rows[:, None] + flow[..., 1].astype(np.float64)
    across = np.maximum(0, 1 - np.abs(x[..., None] - columns))
    down = np.maximum(0, 1 - np.abs(y[..., None] - rows))
    return np.einsum("nyxi,nyxj,nijc->nyxc", down, across, image, optimize=True)


def gradients(function: Callable[..., Any], inputs: list[Any], d_out: Any) -> list[Any]:
    """The gradient of sum(function(*inputs) * d_out) by each input."""
    step = 1e-7
    inputs = [array.astype(np.float64) for array in inputs]
    results = [np.zeros_like(array) for array in inputs]
    for array, result in zip(inputs, results):
        for index in np.ndindex(*array.shape):
            centre = array[index]
            array[index] = centre + step
            above = function(*inputs)
            array[index] = centre - step
            below = function(*inputs)
            array[index] = centre
            result[index] = np.sum((above - below) * d_out) / (2 * step)
    return results
