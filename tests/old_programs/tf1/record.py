"""What the programs beside this file have in common. Each runs as `PROGRAM FOLDER SIDE`.

The side "oracle" runs first, on TensorFlow 1.15, and saves the checkpoints that both sides restore.
Each side writes what it computed to FOLDER/SIDE.json.
"""

import atexit
import json
import os
import sys

import numpy as np
import tensorflow as tf

FOLDER, SIDE = sys.argv[1:3]
RESULTS = {}


def data(*shape, seed=0):
    return np.random.RandomState(seed).normal(size=shape).astype(np.float32)


def plain(value):
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, (np.ndarray, np.generic)):
        return {"dtype": str(value.dtype), "shape": value.shape, "": plain(value.ravel().tolist())}
    return value.decode("latin1") if isinstance(value, bytes) else value


def facts(function):
    """Records what a function returns, in a graph of its own."""
    with tf.Graph().as_default():
        RESULTS[function.__name__] = plain(function())


def tensors(function):
    """Records the static shapes and the values of the tensors that a function returns."""
    with tf.Graph().as_default(), tf.Session() as session:
        tf.set_random_seed(1)
        outputs = function()
        session.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
        shapes = [str(getattr(item, "shape", None)) for item in tf.nest.flatten(outputs)]
        RESULTS[function.__name__] = plain([shapes, session.run(outputs)])


def model(function):
    """Records the variables and outputs of a model, before and after three steps of training."""
    path = os.path.join(FOLDER, function.__name__)
    with tf.Graph().as_default(), tf.Session() as session:
        outputs = function()
        losses = [tf.reduce_mean(tf.sin(item + 1)) for item in tf.nest.flatten(outputs)]
        loss = tf.add_n(losses + tf.losses.get_regularization_losses())
        with tf.control_dependencies([loss]):
            updates = tf.get_collection(tf.GraphKeys.UPDATE_OPS)
            step = tf.train.MomentumOptimizer(0.05, 0.9).minimize(loss)
        if SIDE == "oracle":
            session.run(tf.global_variables_initializer())
            tf.train.Saver().save(session, path)
        tf.train.Saver().restore(session, path)
        variables = {v.name: v for v in tf.global_variables()}
        result = {
            "variables": [(v.name, str(v.shape), v.op.type) for v in tf.global_variables()],
            "trainable": [v.name for v in tf.trainable_variables()],
            "outputs": session.run(outputs),
            "losses": [],
        }
        for _ in range(3):
            session.run(updates)
            result["losses"].append(session.run([loss, step])[0])
        result["trained"] = session.run(variables)
        RESULTS[function.__name__] = plain(result)


@atexit.register
def _write():
    proxies = sys.modules.get("opkiln._legacy.proxies")
    with open(os.path.join(FOLDER, SIDE + ".json"), "w") as file:
        json.dump(
            {"results": RESULTS, "used": list(proxies.FOR_PYTHON3.found if proxies else [])}, file
        )
