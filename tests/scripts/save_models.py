"""Save models that use the ops in scale.cc and shift.cc, into the working folder."""

import shutil
from pathlib import Path

import tensorflow as tf
from google.protobuf import text_format
from tensorflow.python.saved_model.loader_impl import parse_saved_model

import opkiln

scale = opkiln.load("scale.cc").scale
shift = opkiln.load("shift.cc").shift
v1 = tf.compat.v1


def save(name, function):
    module = tf.Module()
    module.serve = tf.function(lambda x: {"y": function(x)}, [tf.TensorSpec([], name="x")])
    tf.saved_model.save(module, name, signatures=module.serve)


@tf.function
def inner(x):
    return tf.cond(x > 0, lambda: tf.reshape(scale(x), []), lambda: x)


save("plain", lambda x: x * 3)
save("nested", tf.function(lambda x: inner(x)))
save("both", lambda x: shift(scale(x)))

shutil.copytree("nested", "text")
Path("text/saved_model.pbtxt").write_text(text_format.MessageToString(parse_saved_model("text")))
Path("text/saved_model.pb").unlink()

builder = v1.saved_model.Builder("tagged")
for tag, op in (("serve", scale), ("other", shift)):
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [], name="x")
        signature = v1.saved_model.predict_signature_def({"x": x}, {"y": op(x, name="y")})
        signatures = {"serving_default": signature}
        if tag == "serve":
            builder.add_meta_graph_and_variables(session, [tag], signatures)
        else:
            builder.add_meta_graph([tag], signatures)
builder.save()
