import os

import numpy as np
import tensorflow as tf
from record import FOLDER, SIDE, data, facts, tensors
from tensorflow.contrib.framework.python.framework import checkpoint_utils
from tensorflow.python import pywrap_tensorflow
from tensorflow.python.framework import graph_util
from tensorflow.python.training import training_ops

slim = tf.contrib.slim
framework = tf.contrib.framework
OLD = os.path.join(FOLDER, "old")


def loss_of_small_model():
    start = tf.constant_initializer(data(3, 2))
    y = slim.fully_connected(tf.constant(data(5, 3)), 2, tf.tanh, weights_initializer=start)
    return tf.contrib.losses.mean_squared_error(y, tf.constant(data(5, 2, seed=1)))


def three_steps(step):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(3):
            session.run(step)
        return session.run({v.name: v for v in tf.global_variables()})


@facts
def optimizers():
    loss = loss_of_small_model()
    results = []
    for kind in ("Adam", "RMSProp", "Adagrad", "Adadelta", "GradientDescent"):
        results.append(three_steps(tf.train.__dict__[kind + "Optimizer"](0.1).minimize(loss)))
    return results


@facts
def train_ops():
    loss, step = loss_of_small_model(), tf.train.get_or_create_global_step()
    descent = tf.train.GradientDescentOptimizer(0.1)
    return [
        three_steps(tf.contrib.layers.optimize_loss(loss, step, 0.1, "SGD", clip_gradients=0.1)),
        three_steps(tf.contrib.training.create_train_op(loss, descent)),
        three_steps(slim.learning.create_train_op(loss, descent, clip_gradient_norm=0.1)),
    ]


@facts
def slim_training_loop():
    step = slim.learning.create_train_op(loss_of_small_model(), tf.train.AdamOptimizer(0.1))
    return slim.learning.train(step, os.path.join(FOLDER, SIDE), number_of_steps=3)


@facts
def keras_training():
    start = tf.keras.initializers.Constant(0.1)
    network = tf.keras.Sequential([tf.keras.layers.Dense(2, "tanh", kernel_initializer=start)])
    network.compile(tf.keras.optimizers.Adam(lr=0.1), "mse")
    history = network.fit(data(4, 3), data(4, 2, seed=1), epochs=3, shuffle=False, verbose=0)
    return [list(map(float, history.history["loss"])), network.get_weights()]


@facts
def checkpoints():
    weights = tf.get_variable("w", initializer=data(2, 2, seed=len(SIDE)))
    with tf.Session() as session:
        if SIDE == "oracle":
            session.run(weights.initializer)
            tf.train.Saver().save(session, OLD)
        framework.assign_from_checkpoint_fn(OLD, [weights])(session)
        copy = tf.get_variable("copy", [2, 2])
        framework.init_from_checkpoint(OLD, {"w": copy})
        session.run(copy.initializer)
        frozen = graph_util.convert_variables_to_constants(session, session.graph_def, ["w"])
        return [
            session.run([weights, copy]),
            tf.contrib.util.make_ndarray(frozen.node[0].attr["value"].tensor),
            *(module.list_variables(OLD) for module in (framework, checkpoint_utils)),
            *(module.load_variable(OLD, "w") for module in (framework, checkpoint_utils)),
            *(m.load_checkpoint(OLD).get_tensor("w") for m in (framework, checkpoint_utils)),
            pywrap_tensorflow.NewCheckpointReader(OLD).get_tensor("w"),
            tf.pywrap_tensorflow.NewCheckpointReader(OLD).get_tensor("w"),
        ]


@facts
def old_meta_graph():
    with tf.Session() as session:
        tf.train.import_meta_graph(OLD + ".meta").restore(session, OLD)
        return session.run("w:0")


@tensors
def metrics_and_raw_updates():
    weights = tf.Variable([1.0, 2.0])
    _, mean = tf.contrib.metrics.streaming_mean(data(4))
    _, accuracy = tf.contrib.metrics.streaming_accuracy([1, 2, 3], [1, 2, 0])
    return [
        [mean, accuracy, tf.contrib.metrics.confusion_matrix([0, 1, 1], [2, 1, 0])],
        training_ops.apply_gradient_descent(weights, 0.5, [1.0, 3.0]),
    ]


@facts
def summaries():
    summary, folder = tf.contrib.summary, os.path.join(FOLDER, SIDE + "-events")
    step = tf.train.get_or_create_global_step()
    advance = step.assign_add(1)
    with summary.create_file_writer(folder).as_default(), tf.Session() as session:
        with summary.record_summaries_every_n_global_steps(2):
            summary.scalar("loss", tf.cast(step, tf.float32) / 4)
        with summary.always_record_summaries():
            summary.histogram("weights", data(5))
            summary.image("picture", data(1, 2, 2, 3))
        session.run(step.initializer)
        summary.initialize()
        for _ in range(3):
            session.run(summary.all_summary_ops())
            session.run(advance)
        session.run(summary.flush())
    events = [e for path in tf.gfile.Glob(folder + "/*") for e in tf.train.summary_iterator(path)]
    return sorted(
        (e.step, v.tag, v.simple_value, v.histo.num) for e in events for v in e.summary.value
    )


@facts
def embedding_projector():
    from tensorflow.contrib.tensorboard.plugins import projector

    config, folder = projector.ProjectorConfig(), os.path.join(FOLDER, SIDE + "-projector")
    config.embeddings.add().tensor_name = "w"
    projector.visualize_embeddings(tf.summary.FileWriter(folder), config)
    with open(os.path.join(folder, "projector_config.pbtxt")) as file:
        return file.read()


@facts
def input_pipelines():
    numbers = tf.data.Dataset.range(7)
    rows = numbers.map(tf.range)
    datasets = [
        numbers.apply(tf.contrib.data.batch_and_drop_remainder(3)),
        rows.apply(tf.contrib.data.padded_batch_and_drop_remainder(3, [None])),
        numbers.apply(tf.contrib.data.map_and_batch(lambda x: x * 2, 4)),
        numbers.apply(tf.contrib.data.shuffle_and_repeat(4, 2, seed=1)).batch(14).map(tf.sort),
    ]
    results = []
    with tf.Session() as session:
        for dataset in datasets:
            item = dataset.make_one_shot_iterator().get_next()
            results.append(str(item.shape))
            try:
                while True:
                    results.append(session.run(item))
            except tf.errors.OutOfRangeError:
                pass
    return results


@facts
def queues():
    queue, fed = tf.FIFOQueue(2, tf.int32, []), tf.placeholder(tf.int32, [])
    numbers = iter(range(1000))
    tf.train.add_queue_runner(
        tf.contrib.training.FeedingQueueRunner(
            queue, [queue.enqueue(fed)], feed_fns=[lambda: {fed: next(numbers)}]
        )
    )
    batch = tf.train.batch(tf.train.slice_input_producer([np.arange(5)], shuffle=False), 3)
    area = tf.contrib.staging.StagingArea([tf.int32])
    put, item = area.put([queue.dequeue()]), area.get()
    coordinator = tf.train.Coordinator()
    with tf.Session() as session:
        threads = tf.train.start_queue_runners(session, coordinator)
        results = [[session.run(put), session.run([item, batch])] for _ in range(4)]
        coordinator.request_stop()
        coordinator.join(threads)
    return results


@facts
def readers_in_a_graph_for_the_gpu():
    path = os.path.join(FOLDER, "lines.txt")
    with open(path, "w") as file:
        file.write("one\ntwo\n")
    with tf.device("/gpu:0"):
        readers = [tf.WholeFileReader(), tf.TextLineReader(), tf.IdentityReader()]
        readers.append(tf.FixedLengthRecordReader(2))
        items = [reader.read(tf.train.string_input_producer([path]))[1] for reader in readers]
        batch = tf.train.shuffle_batch(items[:1], 2, 4, 1)
    config = tf.ConfigProto(allow_soft_placement=True)
    with tf.Session(config=config) as session, slim.queues.QueueRunners(session):
        return session.run([items[1:], batch])


@facts
def records():
    path = os.path.join(FOLDER, SIDE + ".tfrecords")
    with tf.python_io.TFRecordWriter(path) as writer:
        feature = tf.train.Feature(float_list=tf.train.FloatList(value=[1, 2]))
        flags = tf.train.Feature(int64_list=tf.train.Int64List(value=[True, 5]))
        text = tf.train.Feature(bytes_list=tf.train.BytesList(value=[b"\xff"]))
        features = tf.train.Features(feature={"x": feature, "flags": flags, "text": text})
        example = tf.train.Example(features=features)
        assert isinstance(flags.int64_list, tf.train.Int64List)
        assert not tf.train.BytesList.FromString(b"").value
        writer.write(example.SerializeToString())
    decoder = slim.tfexample_decoder.TFExampleDecoder(
        {"x": tf.FixedLenFeature([2], tf.float32)}, {"x": slim.tfexample_decoder.Tensor("x")}
    )
    dataset = slim.dataset.Dataset(path, tf.TFRecordReader, decoder, 1, {})
    items = slim.dataset_data_provider.DatasetDataProvider(dataset).get(["x"])
    with tf.Session() as session, slim.queues.QueueRunners(session):
        return [session.run(items), flags.SerializeToString(), text.SerializeToString()]
