"""Check the installed example package against NumPy, and print TensorFlow's version.

usage: python use_soft_shrink.py CPU|GPU
"""

import sys

import numpy as np
import tensorflow as tf
from soft_shrink import soft_shrink

tf.config.set_soft_device_placement(False)
values = np.linspace(-3, 3, 1001, dtype=np.float32)
values[0] = np.nan
with tf.device(f"{sys.argv[1]}:0"):
    x = tf.identity(values)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = soft_shrink(x, threshold=1.25)
    dx = tape.gradient(y, x, output_gradients=tf.fill(x.shape, 2.0))
    assert soft_shrink(tf.zeros([0, 3])).shape == (0, 3)
assert sys.argv[1] in y.device
np.testing.assert_array_equal(y, np.sign(values) * np.maximum(np.abs(values) - 1.25, 0))
np.testing.assert_array_equal(dx, 2.0 * (np.abs(values) > 1.25))
print(tf.__version__)
