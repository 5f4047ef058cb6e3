"""The host's time for one call of an op: in a plain graph, and through the XLA bridge.

usage: xla.py [CPU|GPU]

Each function is a chain of calls on a few numbers. The difference between a long chain and a short
one leaves out the cost of calling the function itself.
"""

import statistics
import sys
import time
from pathlib import Path

import tensorflow as tf

import opkiln

SHORT, LONG, ROUNDS = 10, 210, 300


def seconds(op, length, jit_compile):
    @tf.function(jit_compile=jit_compile, autograph=False)
    def chain(x):
        for _ in range(length):
            x = op(x)
        return x

    x = tf.zeros(32)
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        chain(x).numpy()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(device):
    op = opkiln.load(Path(__file__).resolve().parents[1] / "e2e/xla/kinds.cu").doubled
    with tf.device(f"/{device}:0"):
        for title, jit_compile in (("in a plain graph", False), ("under XLA", True)):
            extra = seconds(op, LONG, jit_compile) - seconds(op, SHORT, jit_compile)
            print(f"{device}, {title}: {extra / (LONG - SHORT) * 1e6:.2f} microseconds a call")


if __name__ == "__main__":
    main(
        sys.argv[1]
        if len(sys.argv) > 1
        else "GPU"
        if tf.config.list_physical_devices("GPU")
        else "CPU"
    )
