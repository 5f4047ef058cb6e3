"""Run ops on the pretended GPU. Each one's output follows a line `== OP`.

usage: python run_ops.py MOCK_RUNTIME PRETEND_GPU LIBRARY OP[:INPUT_LENGTH]...
"""

import ctypes
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    mock, pretend_gpu, library, *ops = sys.argv[1:]
    package = Path(importlib.util.find_spec("tensorflow").origin).parent
    ctypes.CDLL(mock, ctypes.RTLD_GLOBAL)
    ctypes.CDLL(str(package / "libtensorflow_framework.so.2"))
    ctypes.CDLL(library)
    for op in ops:
        print("==", op, flush=True)
        name, _, count = op.partition(":")
        ctypes.CDLL(pretend_gpu).run_op(name.encode(), int(count or 8))
