import os

import numpy as np
import tensorflow as tf
import tensorflow.compat.v1 as v1
from record import data, facts, tensors
from tensorflow.contrib import distributions, framework, image, memory_stats
from tensorflow.contrib.image.python.ops import image_ops
from tensorflow.contrib.util import loader
from tensorflow.core.framework import graph_pb2
from tensorflow.python.framework import common_shapes, ops, tensor_shape, test_util
from tensorflow.python.ops import (
    array_ops,
    control_flow_ops,
    random_ops,
    standard_ops,
    variable_scope,
    variables,
)
from tensorflow.python.platform import test
from tensorflow.python.util import deprecation_wrapper, nest

try:
    from tensorflow.contrib import nccl
except ImportError:  # where it has been since release 1.13
    from tensorflow.python.ops import nccl_ops as nccl

IMAGES = data(2, 6, 7, 2)
WARPS = np.float32([[1, 0.2, -1, 0.1, 0.9, 0.6, 0.01, 0], [0.8, 0, 1.3, 0, 1.1, -0.4, 0, 0.02]])


@facts
def the_module_itself():
    from tensorflow.compiler.xla import xla_data_pb2
    from tensorflow.tools.docs import doc_controls

    return [
        tf.__version__,
        tf.VERSION,
        tf.version.VERSION,
        tf.executing_eagerly(),
        os.path.isdir(tf.__path__[0]) and os.path.isfile(tf.__file__),
        v1.Session is tf.Session and tf.compat.v1.placeholder is tf.placeholder,
        tf.compat.as_str(b"x"),
        tf.GraphDef is graph_pb2.GraphDef,
        xla_data_pb2.F32,
        doc_controls.do_not_generate_docs(type("A", (), {})).__name__,
        deprecation_wrapper.DeprecationWrapper.__name__,
    ]


@facts
def behaviour_of_release_1():
    x, weights = tf.placeholder(tf.float32, [None, 3]), tf.Variable(1.0)
    loop = tf.while_loop(lambda i: i < 3, lambda i: i + 1, [0])
    return [
        [x.shape[1].value, x.shape[0].value, repr(x.shape[1] // 2), str(x.shape)],
        [x == x, {x: 1}[x], isinstance(x, ops.Tensor), isinstance(weights, tf.Tensor)],
        isinstance(weights, variables.RefVariable),
        [weights.op.type, loop.op.type, tf.cond(weights > 0, lambda: x, lambda: -x).op.type],
    ]


@tensors
def image_transforms():
    images = tf.constant(IMAGES)
    warped = image.transform(images, WARPS, "BILINEAR", output_shape=[5, 9])
    turns = image.angles_to_projective_transforms([0.3, -1.0], 6.0, 7.0)
    moves = image.translations_to_projective_transforms([[1, 2], [0.5, 0]])
    matrices = image.flat_transforms_to_matrices(WARPS)
    return [
        [warped, tf.gradients(tf.sin(warped), images), turns, moves, matrices],
        image_ops.transform(IMAGES[0], WARPS[0]),
        image.transform(np.arange(42, dtype=np.uint8).reshape(6, 7), WARPS[1]),
        image.transform(tf.placeholder_with_default(images, [None, None, None, 2]), WARPS),
        image.rotate(images, [0.3, 2.0], "BILINEAR"),
        image.rotate(IMAGES[0], 0.4),
        image.rotate(IMAGES[0, :, :, 0], -0.7, "bilinear"),
        image.translate(images, [1.25, -2], "BILINEAR"),
        image.compose_transforms(WARPS, turns, moves),
        image.matrices_to_flat_transforms(matrices * 2),
        tf.image.resize_images(images, [9, 4]),
    ]


@tensors
def probabilities():
    normal, other = distributions.Normal([0.0, 1.0], 2.0), distributions.Normal(1.0, 1.0)
    return [
        [normal.prob(0.5), normal.sample(3, seed=2), distributions.kl_divergence(normal, other)],
        distributions.Bernoulli(probs=0.3).sample([9], seed=3),
        distributions.Categorical(data(2, 3)).entropy(),
        distributions.Uniform(1.0, 3.0).sample([2], seed=4),
        tf.abs(tf.contrib.signal.stft(data(32), 8, 4)),
    ]


@tensors
def internals():
    x = tf.constant(data(2, 3))
    value = variable_scope.variable(2.0, name="a") * variables.VariableV1(3.0)
    with tf.control_dependencies([control_flow_ops.Assert(tf.constant(True), [x])]):
        return [
            [module.stack(module.unstack(x), 1) for module in (array_ops, standard_ops)],
            [m.cond(value > 1, lambda: x, lambda: -x) for m in (control_flow_ops, standard_ops)],
            control_flow_ops.while_loop(lambda i: i < 3, lambda i: i + 2, [0]),
            standard_ops.while_loop(lambda i: i < 5, lambda i: i + 2, [0]),
            control_flow_ops.case([(value < 1, lambda: x)], default=lambda: x * 2),
            random_ops.random_crop(x, [1, 2], seed=2),
            variables.is_variable_initialized(tf.global_variables()[0]),
            [framework.sort(x), framework.argsort(x), framework.smart_cond(True, lambda: x, list)],
        ]


@facts
def helpers():
    class Two:
        pass

    ops.register_tensor_conversion_function(Two, lambda *args, **options: tf.constant(2.0))
    x = tf.constant(data(3, 2))
    (rows,) = tf.gradients(tf.gather(x, [2]), x)
    with tf.Session() as session:
        value = session.run(ops.convert_to_tensor_or_indexed_slices(rows))
    framework.assert_scalar(x[0, 0])
    return [
        [isinstance(rows, ops.IndexedSlices), isinstance(value, ops.IndexedSlicesValue), value[:2]],
        tf.contrib.util.constant_value(tf.convert_to_tensor(Two())),
        tf.make_ndarray(tf.contrib.util.make_tensor_proto([1, 2])),
        [
            str(tensor_shape.scalar()),
            str(tensor_shape.vector(2)),
            str(tensor_shape.matrix(None, 3)),
        ],
        [module.is_sequence(x) for module in (nest, framework.nest) for x in ([], {}, "a")],
        framework.nest.flatten([1, (2, {"a": 3})]),
        [framework.is_tensor(x), framework.assert_same_float_dtype([x]).name],
        framework.TensorSpec([3, None]).is_compatible_with(x),
    ]


@facts
def python_shape_functions_are_not_called():
    ops.RegisterShape("Neg")(common_shapes.call_cpp_shape_fn)

    @ops.RegisterShape("Abs")
    def wrong(op):
        return [tf.TensorShape([9])]

    return [str(tf.abs(-tf.zeros([2])).shape), str(wrong(None)[0])]


@facts
def test_sessions_keep_to_the_cpu():
    devices = []
    for kind in (tf.test.TestCase, test.TestCase, test_util.TensorFlowTestCase):
        for name in ("session", "cached_session", "test_session"):
            for options in ({}, {"use_gpu": True}):
                case = kind("setUp")
                case.setUp()
                with getattr(case, name)(**options):
                    devices.append(tf.constant(1).device)
                case.tearDown()
    return devices


@facts
def memory_and_devices():
    values = []
    with tf.device("/gpu:0"):
        parts = [memory_stats.BytesLimit(), *nccl.all_sum([tf.ones([2])])]
        graph_only = [memory_stats.BytesInUse(), memory_stats.MaxBytesInUse(), *parts]
    try:
        loader.load_op_library("/absent.so")
    except tf.errors.NotFoundError:
        values.append("not found")
    return [values, [(t.op.type, t.dtype.name, str(t.shape)) for t in graph_only]]
