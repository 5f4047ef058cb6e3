OPS = ["ramp"]
NEEDS_GPU = True


def check(lib, tf, np):
    rows, columns = np.mgrid[:37, :50]
    for dtype in (np.float16, np.float32, np.float64):
        x = np.random.RandomState(2).randint(-50, 50, size=rows.shape).astype(dtype)
        first = (x + np.minimum(100, 3 * rows + columns)).astype(dtype)
        second = first.copy()
        second[0] = 0
        second[1].view(np.uint32)[:] = 0x3C003C00
        with tf.device("/GPU:0"):
            got = lib.ramp(x).numpy()
        np.testing.assert_array_equal(got, np.stack([first, second]))
