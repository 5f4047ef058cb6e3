"""Check the example ops against NumPy, then on edge cases. Run it in ops/examples.

usage: python check_examples.py CPU|GPU
"""

import os
import sys

import numpy as np
import tensorflow as tf

sys.path.insert(0, os.getcwd())
import check
from bias_act import bias_act
from image_warp import image_warp

device = sys.argv[1]
check.main(device)


def refused(op, *shapes):
    try:
        op(*map(tf.ones, shapes))
    except tf.errors.InvalidArgumentError:
        return True


with tf.device(f"/{device}:0"):
    assert bias_act(tf.ones((0, 3)), tf.ones(3)).shape == (0, 3)
    assert image_warp(tf.ones((0, 4, 4, 1)), tf.ones((0, 4, 4, 2))).shape == (0, 4, 4, 1)
    assert refused(bias_act, (2, 3), (2,)) and refused(image_warp, (1, 4, 4, 1), (1, 4, 3, 2))
    for wild in (np.nan, np.inf, -1e30):
        assert not image_warp(tf.ones((1, 2, 2, 1)), tf.fill((1, 2, 2, 2), wild)).numpy().any()
    x = np.random.RandomState(0).normal(size=(300000, 7)).astype("float32")  # more than one grid
    got = bias_act(x, x[0], alpha=0.5).numpy()
    np.testing.assert_allclose(got, check.reference.bias_act(x, x[0], alpha=0.5), atol=1e-5)
