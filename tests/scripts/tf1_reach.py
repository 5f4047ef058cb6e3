"""Prints who gets TensorFlow 1 under --tf1, and what happens to names that have no successor."""

import importlib
import json
import pickle
import subprocess
import sys
import types

import numpy as np
import tensorflow as tf
from tensorflow.contrib.cudnn_rnn import CudnnLSTM
from tensorflow.python.framework import ops

import tensorflow.contrib.graph_editor as editor  # isort: skip

TEXT = "import tensorflow as tf\ndef later():\n  import tensorflow\n  return tensorflow"


class Source:
    """Runs text as it is unpickled."""

    def __reduce__(self):
        return eval, ("hasattr(__import__('tensorflow'), 'Session')",)


def failure(text):
    try:
        exec(text, dict(globals()))
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


module = types.ModuleType("made")
exec(TEXT, vars(module))
child = "import tensorflow as tf; print(tf.contrib.layers.__name__, tf.executing_eagerly())"
real = sys.modules["tensorflow"]
tf.gradients = "the program's own"
ops.opkiln_mark = True
seen = {
    "proxies": [
        module.tf is tf,
        module.later() is tf,
        importlib.import_module("tensorflow") is tf,
        importlib.import_module("installed").tf is tf,
        pickle.loads(pickle.dumps(Source())),
        pickle.loads(b"ctensorflow.contrib.layers.python.layers.layers\nflatten\n.")
        is tf.contrib.slim.flatten,
        pickle.loads(pickle.dumps(tf)) is tf,
        sys.modules["tensorflow.python.framework.ops"].opkiln_mark,
    ],
    "disturbed": [
        hasattr(real, "Session"),
        hasattr(real, "contrib"),
        real.__version__ == tf.__version__,
        isinstance(real.compat.v1.gradients, str),
        hasattr(sys.modules["tensorflow.python.framework.ops"], "RegisterShape"),
        sys.modules["tf_keras.src.backend"].tf is tf,
        importlib.import_module("installed").np is np,
        "float" in vars(sys.modules["numpy"]),
        real.config.experimental.tensor_float_32_execution_enabled(),
    ],
    "child": subprocess.check_output([sys.executable, "-c", child], text=True).split(),
    "text": tf.train.BytesList(value=["é"]).value[0].decode(),
    "absent": [repr(CudnnLSTM), repr(editor)],
    "failures": {text: failure(text) for text in sys.argv[1:]},
}
print(json.dumps(seen))
