"""The side of e2e/test_xla.py that has TensorFlow imported. See forking.py."""

import gc
import os
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import keras
import numpy as np
import tensorflow as tf

import opkiln
from forking import failure, serve

ROOT = Path(__file__).resolve().parents[2]
X = np.arange(1, 13, dtype="float32").reshape(3, 4)
jit = partial(tf.function, jit_compile=True, autograph=False)


def kinds():
    return opkiln.load(ROOT / "tests/e2e/xla/kinds.cu")


def on(device, function, *arguments):
    with tf.device(f"/{device}:0"):
        globals()[function](*arguments)


def assert_as_eager(function, *arguments, tolerance=0):
    """Tensors are passed in, since TensorFlow would compute an op on constants ahead of XLA."""
    tensors = [tf.constant(argument) for argument in arguments]
    compiled = jit(lambda *inputs: function(*inputs))
    assert "opkiln_kernel" in compiled.experimental_get_compiler_ir(*tensors)("hlo")
    wanted = tf.nest.flatten(function(*tensors))
    for _ in range(2):
        for got, want in zip(tf.nest.flatten(compiled(*tensors)), wanted, strict=True):
            assert (got.dtype, got.shape) == (want.dtype, want.shape)
            np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)
    for tensor, argument in zip(tensors, arguments):
        np.testing.assert_array_equal(tensor, np.asarray(argument, tensor.dtype.as_numpy_dtype))


def outputs_and_layouts():
    outputs = partial(kinds().outputs, gains=[2, 7])
    assert_as_eager(outputs, X, -X)
    assert_as_eager(outputs, X[:0], X[:0])
    assert_as_eager(lambda x: [tf.transpose(y) for y in outputs(*[tf.transpose(x)] * 2)], X)
    assert_as_eager(lambda x: [outputs(x[i], x[i] + 1) for i in range(3)], X)


def host_memory():
    spread = kinds().spread
    assert_as_eager(lambda x: spread(x, 3.0, [20]), X)
    assert_as_eager(lambda x, gain: spread(x, gain + tf.reduce_sum(x), tf.shape(x)[:1] * 2), X, 3.0)
    compiled = jit(lambda x, gain: spread(x, gain, [2])[0])
    assert list(compiled(X, tf.constant(2.0))) == [2, 4]
    error = failure(compiled, X, tf.constant(-1.0))
    assert isinstance(error, tf.errors.InvalidArgumentError) and "must be positive" in error.message
    assert list(compiled(X, tf.constant(3.0))) == [3, 6]


def control_flow():
    doubled = kinds().doubled
    inner = tf.function(lambda x: doubled(x) + 1)

    def body(x, turns):
        _, y = tf.while_loop(lambda i, _: i < turns, lambda i, y: (i + 1, inner(y)), (0, x))
        return tf.cond(y[0, 0] > 0, lambda: doubled(y), lambda: y)

    assert_as_eager(body, X, 3)


def a_function_that_is_gone():
    doubled = kinds().doubled

    def body(x):
        y = tf.function(lambda x: doubled(x))(x)
        gc.collect()
        return y

    np.testing.assert_array_equal(jit(body)(X), 2 * X)


def state():
    ops = kinds()
    count = jit(ops.count)
    assert [float(count(X)[0, 1]) for _ in range(3)] == [101, 102, 103]
    # The later a call stands, the sooner its input is ready.
    turns = jit(lambda x: [ops.turn(tf.linalg.matmul(x, x) if i < 4 else x) for i in range(8)])
    for start in range(0, 80, 8):
        assert list(map(int, turns(tf.ones((300, 300))))) == list(range(start, start + 8))


def thread_pool():
    sharded = kinds().sharded
    many = jit(lambda x: tf.add_n([sharded(x + i) for i in range(24)]))
    x = tf.ones(100_000)
    for y in ThreadPoolExecutor(4).map(many, [x] * 20):
        np.testing.assert_array_equal(y, sum(2 * (1 + i) + 1 for i in range(24)))


def refusals():
    ops, x = kinds(), tf.constant(X)
    variable = tf.Variable(1.0)
    for function, argument, why in [
        (ops.no_shape_function, x, "NoShapeFunction cannot run under XLA, since it has no shape f"),
        (ops.sized_by_data, x, "gives output 0 the shape [?,?]"),
        (lambda x: ops.spread(x, 1.0, tf.cast(x[0, :1], "int32")), x, "the data of its input 2"),
        (lambda x: ops.doubled(x[x > 3]), x, "the shape of its input 0 depends on data"),
        (lambda x: ops.of_resource(variable.handle), x, "of type resource"),
        (ops.of_text, tf.constant("text"), "of type string"),
        (lambda x: ops.of_text(tf.as_string(x)), x, "of type string"),
        (ops.wrong_shape, x, "the shape [3,4], and XLA relies on its shape function"),
        (ops.keeps_input, x, "keeps an input or output"),
        (ops.keeps_output, x, "keeps an input or output"),
    ]:
        message = str(failure(jit(function), argument))
        assert why in message and "jit_compile=False" in message, message
    assert_as_eager(ops.doubled, X)


def examples():
    sys.path.insert(0, str(ROOT / "ops/examples"))
    from bias_act import bias_act
    from image_warp import image_warp

    def with_gradients(op, *inputs):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            out = op(*inputs)
        return out, tape.gradient(out, inputs, tf.ones_like(out))

    random = np.random.RandomState(0)
    for op, dtype, shapes in [
        (partial(bias_act, activation="swish"), "float32", [(3, 17, 11), (11,)]),
        (partial(bias_act, activation="tanh"), "float16", [(3, 17, 11), (11,)]),
        (image_warp, "float32", [(2, 11, 13, 3), (2, 11, 13, 2)]),
    ]:
        inputs = [random.normal(size=shape).astype(dtype) for shape in shapes]
        tolerance = 1e-5 if dtype == "float32" else 2e-3  # sums are in another order
        assert_as_eager(partial(with_gradients, op), *inputs, tolerance=tolerance)
        tensors = list(map(tf.constant, inputs))
        outside = tf.nest.flatten(with_gradients(jit(op), *tensors))
        for got, want in zip(outside, tf.nest.flatten(with_gradients(op, *tensors))):
            np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)


def case(name, sources):
    """Runs a case's own check, with each op under XLA that has static shapes. Prints which."""
    ops = opkiln.load(sources)
    definition = runpy.run_path(str(ROOT / "tests/cases" / name / "check.py"))
    compiled = {}

    def through_xla(op, *arguments, **attributes):
        eager = getattr(ops, op)
        key = (op, repr(attributes))
        function = compiled.setdefault(key, jit(partial(eager, **attributes)))
        try:
            result = function(*map(tf.convert_to_tensor, arguments))
        except tf.errors.UnimplementedError as error:
            assert "shape function" in error.message or "string" in error.message, error.message
            print("not under XLA:", op)
            return eager(*arguments, **attributes)
        print("under XLA:", op)
        return result

    names = [op for op in vars(ops) if f"{op}_eager_fallback" in vars(ops)]
    definition["check"](SimpleNamespace(**{op: partial(through_xla, op) for op in names}), tf, np)


def own_kernel(late):
    if late:
        jit(tf.square)(X)
    own = jit(opkiln.load(ROOT / "tests/e2e/xla/own_kernel.cc").own)
    np.testing.assert_array_equal(own(tf.constant(X)), X * X)
    np.testing.assert_array_equal(own(tf.constant(X, "float64")), X)


def nothing_is_built_without_xla():
    doubled = kinds().doubled
    assert tf.function(lambda x: doubled(jit(tf.square)(x)))(tf.constant(3.0)) == 18
    assert "opkiln_kernel" not in "".join(
        Path(line.split()[-1]).read_bytes().decode("latin-1")
        for line in Path("/proc/self/maps").read_text().splitlines()
        if "/blobs/" in line
    )


def a_file_that_the_hook_loads():
    opkiln.build("scale.cc", output="scale.so")
    opkiln.install()
    assert jit(tf.load_op_library("./scale.so").mine_scale)(tf.constant(2.0)) == 6


def a_saved_model(compiled):
    module = tf.Module()
    module.doubled = tf.function(kinds().doubled, [tf.TensorSpec([None, 4])], jit_compile=compiled)
    tf.saved_model.save(module, "model")


def load_the_saved_model(compiled):
    kinds()
    model = tf.saved_model.load("model")
    doubled = model.doubled if compiled else jit(lambda x: model.doubled(x))
    np.testing.assert_array_equal(doubled(X), 2 * X)


def train(op, **options):
    """Returns the model and its weights. "auto" is taken for yes, as it is where there is a GPU."""

    @tf.custom_gradient
    def layer(x):
        return tf.ensure_shape(op(x), x.shape), lambda dy: tf.ensure_shape(op(dy), x.shape)

    if not tf.config.list_physical_devices("GPU"):
        keras.Model._resolve_auto_jit_compile = lambda _: True
    keras.utils.set_random_seed(1)
    tf.config.experimental.enable_tensor_float_32_execution(False)
    x = np.random.normal(size=(70, 5)).astype("float32")
    layers = [keras.layers.Dense(8), keras.layers.Lambda(layer, (8,)), keras.layers.Dense(1)]
    model = keras.Sequential([keras.Input((5,)), *layers])
    model.compile("sgd", "mse", **options)
    history = model.fit(
        x, x.sum(1), epochs=3, verbose=0, shuffle=False, validation_data=(x, x[:, 0])
    )
    assert history.history["loss"][-1] < history.history["loss"][0] / 2
    return model, model.predict(x, verbose=0)


def keras_trains(name, under_xla, steps):
    model, predicted = train(getattr(kinds(), name), steps_per_execution=steps)
    assert model.jit_compile == under_xla
    _, wanted = train(lambda x: 2 * x, jit_compile=False)
    np.testing.assert_allclose(predicted, wanted, rtol=1e-4, atol=1e-4)


def keras_with_a_shape_as_input():
    spread = kinds().spread

    def doubled(x):
        flat = tf.reshape(x, [-1])
        return tf.reshape(spread(flat, 2.0, tf.shape(flat))[0], tf.shape(x))

    assert train(doubled)[0].jit_compile


def without_the_bridge():
    doubled = kinds().doubled
    os.environ.update(OPKILN_NO_BUILD="1", OPKILN_CACHE_DIR=os.path.abspath("empty"))
    assert "No registered 'Doubled' OpKernel" in str(failure(jit(doubled), X))
    assert not train(doubled)[0].jit_compile


def keras_restored():
    """A saved configuration has only what "auto" came to, so its True is no demand for XLA."""
    op = kinds().no_shape_function
    model = keras.Sequential([keras.Input((4,)), keras.layers.Lambda(op, (4,))])
    model.compile_from_config({"jit_compile": True})
    np.testing.assert_array_equal(model.predict(X, verbose=0), 2 * X)
    assert not model.jit_compile


def keras_insists():
    assert "no shape function" in str(failure(train, kinds().no_shape_function, jit_compile=True))


def keras_with_a_mask():
    doubled = kinds().doubled
    model, _ = train(lambda x: 2 * x + 0 * tf.reduce_sum(doubled(x[x > 0])))
    assert not model.jit_compile


if __name__ == "__main__":
    serve(globals())
