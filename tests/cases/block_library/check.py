OPS = ["row_ranks"]
NEEDS_GPU = True


def check(lib, tf, np):
    x = np.random.RandomState(13).normal(size=(50, 128)).astype(np.float32)
    with tf.device("/GPU:0"):
        ordered, places, counts = (t.numpy() for t in lib.row_ranks(x))
    np.testing.assert_array_equal(ordered, np.sort(x) - x.max(1, keepdims=True))
    np.testing.assert_array_equal(places, np.argsort(x, kind="stable"))
    positive = (x > 0).reshape(50, 64, 2).sum(-1)
    in_warp = positive.reshape(50, 2, 32).cumsum(-1).reshape(50, 64)
    np.testing.assert_array_equal(counts, 1000 * positive.cumsum(1) + in_warp)
