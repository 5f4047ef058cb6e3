OPS = ["label_count", "quad_sum"]
NEEDS_GPU = False


def check(lib, tf, np):
    major = int(tf.__version__.split(".")[0])
    with tf.device("/CPU:0"):
        text, first = lib.label_count("kiln", 2**31 - 1)
        assert text.numpy() == b"kiln:"
        text, second = lib.label_count("kiln", 3)
        assert text.numpy() == b"kiln:too long"
        assert first.numpy().tolist() == [1, 2**31 - 1, major, 0, 9, 12]
        assert second.numpy()[0] == 2
        try:
            lib.label_count("kiln", 0)
        except tf.errors.OutOfRangeError as error:
            assert "too long" in error.message
        else:
            raise AssertionError("the status lost its code")
    if tf.config.experimental.list_physical_devices("GPU"):
        x = np.random.RandomState(8).randint(-99, 99, size=(1001, 4)).astype(np.int32)
        with tf.device("/GPU:0"):
            np.testing.assert_array_equal(lib.quad_sum(x).numpy(), x.sum(axis=1))
