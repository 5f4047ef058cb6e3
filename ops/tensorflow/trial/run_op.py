"""Run the op of trial.cc for `opkiln doctor`, and print what happened as JSON.

usage: python -c SCRIPT [LIBRARY [--gpu]]
"""

import sys

if sys.path[:1] == [""]:
    del sys.path[0]  # `python -c` puts the working folder here

import importlib
import json
import os
from typing import Any, List, Optional


def show(gpus: int, devices: List[str], failure: Optional[str]) -> None:
    report = {"gpus": gpus, "devices": devices, "failure": failure}
    print("\nopkiln-trial " + json.dumps(report), flush=True)


def check(tf: Any, op: Any, device: str) -> None:
    with tf.Graph().as_default(), tf.device(device):
        x = tf.compat.v1.placeholder(tf.float32)
        y = op(x)
        with tf.compat.v1.Session() as session:
            got = list(session.run(y, {x: [3.0, 5.0, 7.0]}))
    if got != [6.0, 11.0, 16.0]:
        raise ValueError(f"wrong numbers on {device}: {got}")


def main(arguments: List[str]) -> None:
    # The log then names each CUDA library that TensorFlow cannot open.
    os.environ.update(TF_CPP_MIN_LOG_LEVEL="0", TF_CPP_VMODULE="dso_loader=2")
    os.environ.update(TF_FORCE_GPU_ALLOW_GROWTH="true")
    tf = importlib.import_module("tensorflow")
    gpus = len(tf.config.experimental.list_physical_devices("GPU"))
    devices: List[str] = []
    show(gpus, devices, "the process ended while it ran the op")  # the last report counts
    failure = None
    try:
        if arguments:
            op = tf.load_op_library(arguments[0]).opkiln_trial
            for device in ["CPU:0", *(f"GPU:{i}" for i in range(gpus) if "--gpu" in arguments)]:
                check(tf, op, device)
                devices.append(device)
    except Exception as error:
        failure = " ".join(str(error).split())[:400] or repr(error)
    show(gpus, devices, failure)


main(sys.argv[1:])
