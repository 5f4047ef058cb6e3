import numpy as np
import tensorflow as tf
import tensorflow.contrib.slim as slim
from record import data, facts, model, tensors
from tensorflow.contrib import layers, rnn
from tensorflow.contrib.framework.python.ops import add_arg_scope, arg_scope, variables
from tensorflow.contrib.framework.python.ops.arg_scope import has_arg_scope
from tensorflow.contrib.layers.python.layers import initializers, utils
from tensorflow.contrib.slim.nets import resnet_utils, resnet_v1, resnet_v2, vgg
from tensorflow.contrib.slim.python.slim.nets.resnet_v1 import resnet_v1_block
from tensorflow.python.keras.layers import GRU, LSTM, RNN, Dense, SimpleRNN
from tensorflow.python.keras.layers.normalization import BatchNormalization
from tensorflow.python.keras.utils.generic_utils import get_custom_objects
from tensorflow.python.layers import base, convolutional, core, normalization, pooling
from tensorflow.python.ops import nn, rnn_cell, rnn_cell_impl

IMAGES = data(2, 8, 8, 3)
SEQUENCES = data(2, 4, 3)


@model
def slim_layers():
    training = tf.placeholder_with_default(True, [])
    with slim.arg_scope(
        [slim.conv2d, slim.conv2d_transpose, slim.fully_connected],
        weights_regularizer=slim.l2_regularizer(0.1),
        normalizer_fn=slim.batch_norm,
        normalizer_params={"is_training": training, "decay": 0.5, "scale": True},
    ):
        x = slim.repeat(tf.constant(IMAGES), 2, slim.conv2d, 4, 3, scope="stem")
        x = slim.max_pool2d(slim.conv2d_transpose(x, 3, 4, stride=2), 2)
        x = slim.separable_conv2d(slim.avg_pool2d(x, 2), 5, 3, depth_multiplier=2)
        return [x, slim.stack(slim.flatten(x), slim.fully_connected, [6], normalizer_fn=None)]


@model
def contrib_layers():
    x = layers.conv1d(tf.constant(SEQUENCES), 4, 1, activation_fn=tf.tanh)
    decay = tf.constant(0.5)
    y = layers.batch_norm(x, decay=decay, updates_collections=None, is_training=False, scope="bn")
    z = layers.batch_norm(x, fused=False, zero_debias_moving_mean=False, decay=0.9)
    images = layers.conv2d(tf.constant(IMAGES), 4, 3, rate=2)
    return [
        layers.fully_connected(layers.layer_norm(y + z), 3, activation_fn=None),
        layers.instance_norm(images),
        layers.group_norm(images, groups=2),
        layers.bias_add(layers.maxout(images, 2)),
        layers.spatial_softmax(images),
        layers.gdn(images),
        layers.scale_gradient(images, 3.0),
        layers.unit_norm(x, 2),
        layers.dropout(x, is_training=False),
    ]


@model
def residual_networks():
    with slim.arg_scope(resnet_utils.resnet_arg_scope()):
        one, _ = resnet_v1.resnet_v1(
            tf.constant(IMAGES),
            [resnet_v1_block("a", 2, 2, 2)],
            3,
            is_training=False,
            include_root_block=False,
        )
        two, _ = resnet_v2.resnet_v2(
            tf.constant(IMAGES),
            [resnet_v2.resnet_v2_block("a", 2, 2, 2)],
            3,
            is_training=False,
            include_root_block=False,
        )
    return [one, two]


@facts
def large_networks():
    from tensorflow.contrib.slim.nets import alexnet, inception, overfeat

    for network, size in ((alexnet.alexnet_v2, 224), (overfeat.overfeat, 231), (vgg.vgg_16, 224)):
        images = tf.placeholder(tf.float32, [1, size, size, 3])
        network(images)
    inception.inception_v1_base(images, final_endpoint="Mixed_3b")
    return [(v.name, str(v.shape)) for v in slim.get_model_variables()]


@model
def core_layers():
    x = tf.layers.conv2d(tf.constant(IMAGES), 4, 3, kernel_regularizer=layers.l1_regularizer(0.1))
    x = tf.layers.batch_normalization(x, training=True, momentum=0.5)
    x = pooling.max_pooling2d(convolutional.conv2d(x, 2, 1), 2, 2)
    x = normalization.batch_normalization(x, training=True)
    layer = core.Dense(3)
    assert isinstance(layer, base.Layer) and isinstance(layer.input_spec, base.InputSpec)
    return tf.layers.dense(layer.apply(tf.layers.flatten(x)), 2)


@model
def keras_layers():
    network = tf.keras.Sequential([tf.keras.layers.LSTM(3), Dense(2), tf.keras.layers.Dense(2)])
    layer = tf.keras.layers.Conv2D(2, 3)
    normal = BatchNormalization()
    assert get_custom_objects() is tf.keras.utils.get_custom_objects()
    return [network(tf.constant(SEQUENCES)), normal(layer(tf.constant(IMAGES)), training=True)]


@model
def keras_recurrent():
    public = tf.keras.layers
    made = [public.GRU(2), GRU(2), LSTM(2), SimpleRNN(2), public.Bidirectional(public.SimpleRNN(2))]
    assert isinstance(made[0], public.RNN) and not isinstance(made[0], LSTM)
    assert not isinstance(made[0], type("Own", (GRU,), {}))
    made += [RNN(public.LSTMCell(2)), public.RNN([public.GRUCell(2), public.GRUCell(2)])]
    return [layer(tf.constant(SEQUENCES)) for layer in made]


@model
def recurrent():
    x = tf.constant(SEQUENCES)
    steps = tf.unstack(x, axis=1)
    stack = rnn.MultiRNNCell([rnn.BasicLSTMCell(3), rnn.ResidualWrapper(rnn.GRUCell(3))])
    block = rnn.LSTMBlockCell(2, forget_bias=0.5)
    forward, backward = ([rnn.LSTMBlockCell(2), rnn.GRUCell(3)] for _ in range(2))
    cells = [rnn_cell.GRUCell(2), rnn_cell_impl.BasicRNNCell(2), tf.nn.rnn_cell.LSTMCell(2)]
    cells += [rnn.BasicRNNCell(2) for _ in range(4)]
    return [
        tf.nn.dynamic_rnn(stack, x, [4, 2], dtype=tf.float32),
        nn.dynamic_rnn(block, x, dtype=tf.float32, scope="block"),
        rnn.stack_bidirectional_dynamic_rnn(
            forward, backward, x, dtype=tf.float32, sequence_length=[3, 4]
        ),
        rnn.static_rnn(cells[0], steps, dtype=tf.float32, scope="a"),
        nn.static_rnn(cells[1], steps, dtype=tf.float32, scope="b"),
        rnn.static_bidirectional_rnn(cells[2], cells[3], steps, dtype=tf.float32, scope="c"),
        nn.bidirectional_dynamic_rnn(cells[4], cells[5], x, dtype=tf.float32, scope="d"),
    ]


@tensors
def seeded_initializers():
    makers = [
        layers.xavier_initializer(seed=2),
        layers.xavier_initializer_conv2d(uniform=False, seed=3),
        initializers.variance_scaling_initializer(mode="FAN_OUT", seed=4),
        tf.keras.initializers.he_normal(seed=5),
        tf.truncated_normal_initializer(seed=6),
    ]
    return [tf.get_variable(f"v{i}", [3, 2, 4], initializer=m) for i, m in enumerate(makers)]


@facts
def random_layers_draw_anew():
    x = tf.ones([4, 16])
    dropped = [tf.layers.dropout(x, training=True), slim.dropout(x)]
    dropped.append(tf.keras.layers.Dropout(0.5)(x, training=True))
    pairs = [[make(x, 8) for _ in range(2)] for make in (tf.layers.dense, slim.fully_connected)]
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        pairs = [*session.run(pairs), *zip(session.run(dropped), session.run(dropped))]
    return [np.array_equal(a, b) for a, b in pairs]


@facts
def scopes_and_collections():
    framework = tf.contrib.framework

    @add_arg_scope
    def first(x, size=1):
        return x * size

    @framework.add_arg_scope
    def second(x, size=1):
        return x + size

    with arg_scope([first], size=3), framework.arg_scope([second], size=5):
        seen = [first(2), second(2), len(framework.current_arg_scope())]
    with tf.variable_scope("outer"):
        variables.model_variable("a", [2])
        framework.local_variable(1, name="b")
        framework.get_or_create_global_step()
        seen.append(framework.get_name_scope())
    return [
        seen,
        [framework.has_arg_scope(first), has_arg_scope(len)],
        list(framework.arg_scoped_arguments(first)),
        [v.name for v in framework.get_variables_to_restore(exclude=["outer/a"])],
        [v.name for v in framework.get_local_variables() + slim.get_variables_by_name("a")],
        utils.two_element_tuple(3),
    ]
