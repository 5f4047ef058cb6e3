"""Load a model with the hooks on, and print as JSON its result for 2, or the error.

usage: python load_model.py v2|v1|keras|parse MODEL
"""

import json
import os
import sys

import tensorflow as tf
from tensorflow.python.framework import op_def_registry
from tensorflow.python.saved_model import loader_impl

import opkiln


def v2(model):
    signature = tf.saved_model.load(model, tags=["serve"]).signatures["serving_default"]
    return float(signature(x=tf.constant(2.0))["y"])


def v1(model):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        graph = tf.compat.v1.saved_model.load(session, tags=["serve"], export_dir=model)
        signature = graph.signature_def["serving_default"]
        return float(session.run(signature.outputs["y"].name, {signature.inputs["x"].name: 2.0}))


def keras(model):
    layer = __import__("keras").layers.TFSMLayer(model, call_endpoint="serving_default")
    return float(layer(tf.constant(2.0))["y"])


def parse(model):
    return len(loader_impl.parse_saved_model(model).meta_graphs)


if not os.environ.get("OPKILN_STAND_INS"):  # which `opkiln run` sets
    opkiln.install()
try:
    report = {"y": globals()[sys.argv[1]](sys.argv[2])}
except Exception as error:
    report = {"error": str(error), "types": [kind.__name__ for kind in type(error).__mro__]}
report["ops"] = [op for op in ("Scale", "Shift") if op_def_registry.get(op)]
print(json.dumps(report))
