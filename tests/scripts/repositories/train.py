"""Uses the ops of three repositories, each of which loads its library in another way."""

import os
import sys

sys.path.extend(map(os.path.abspath, ["flow/src", "bazel/scale/python/ops", "cmake/python"]))
import flow_ops
import scale_ops
import told_ops

print(float(told_ops.ops.tenfold(flow_ops.ops.shift(scale_ops.ops.scale(2.0)))))
