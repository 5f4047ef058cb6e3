"""Print two times of a call of one_file's op, in seconds.

The first is bound by the kernel, the second by launching it.

usage: python time_gpu_op.py LIBRARY
"""

import sys
import time

import tensorflow as tf

op = tf.load_op_library(sys.argv[1]).channel_curve
for rows, calls, repeats in ((1 << 20, 50, 15), (1, 300, 201)):
    x, slope = tf.identity(tf.ones([rows, 256])), tf.identity(tf.ones([256]))

    @tf.function(autograph=False)
    def chain(x, slope):
        for _ in range(calls):  # noqa: B023 (it is called only in this iteration)
            x = op(x, slope, curve=2)
        return x[0, 0]

    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        chain(x, slope).numpy()
        times.append((time.perf_counter() - start) / calls)
    print(sorted(times)[len(times) // 2])
