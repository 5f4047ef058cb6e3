OPS = ["stream_mix", "stream_mix_async", "unchecked_launch"]
NEEDS_GPU = True


def check(lib, tf, np):
    rng = np.random.RandomState(9)
    with tf.device("/GPU:0"):
        for op in (lib.stream_mix, lib.stream_mix_async) * 5:
            x = rng.normal(size=1 << 21).astype(np.float32)
            got = (op(tf.constant(x) + 0.5) * 3.0).numpy()
            np.testing.assert_allclose(got, 3 * (16 * (x + 0.5) + 26), rtol=1e-5, atol=1e-4)

        ones = np.ones(8192, np.float32)
        np.testing.assert_array_equal(lib.unchecked_launch(ones, threads=256).numpy(), 2 * ones)
        assert lib.unchecked_launch(ones[:0], threads=256).shape == (0,)
        for x, threads in ((ones, 4096), (ones[:100], 256)):  # too many threads; no blocks
            try:
                lib.unchecked_launch(x, threads=threads).numpy()
            except tf.errors.InternalError as error:
                assert "failed to launch" in error.message
            else:
                raise AssertionError("a failed launch gave numbers")
