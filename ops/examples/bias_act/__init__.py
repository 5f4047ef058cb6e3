"""A fused bias and activation, with its gradient."""

from pathlib import Path
from typing import Any

import tensorflow as tf

import opkiln

_ops = opkiln.load(Path(__file__).with_name("bias_act.cu"))

bias_act = _ops.bias_act


def _gradient(op: Any, dy: Any) -> Any:
    x, bias = op.inputs
    dx = _ops.bias_act_grad(
        x, bias, dy, activation=op.get_attr("activation"), alpha=op.get_attr("alpha")
    )
    rows = tf.cast(dx, tf.float32)  # a long sum in float16 would lose its small terms
    return dx, tf.cast(tf.reduce_sum(rows, axis=tf.range(tf.rank(dx) - 1)), dx.dtype)


tf.RegisterGradient("BiasAct")(_gradient)
