OPS = ["row_facts"]
NEEDS_GPU = True


def check(lib, tf, np):
    rng = np.random.RandomState(12)
    for rows, gain in ((1, 1.5), (300, -0.25)):
        x = rng.normal(size=(rows, 64)).astype(np.float32)
        with tf.device("/GPU:0"):
            got = lib.row_facts(x, gain=gain).numpy()
        x = x.astype(np.float64)
        warp = x[:, :32]
        want = {
            "template": 2 * x[:, 0],
            "specialisation": x[:, -1],
            "min in a macro": x.min(1),
            "max in a macro": x.max(1),
            "own overloads": x.sum(1),
            "votes": (warp > 0).sum(1) + 100 * (warp > 2).any(1) + 1000 * (warp > -2).all(1),
            "shuffles": x[:, 7] + x[:, 6] - x[:, 1],
            "variables": 0.5 + gain * x[:, [3, 17, 40]].sum(1),
            "overload": x[:, 9] + 2 * gain,
            "shared memory": (x * x[:, ::-1]).sum(1),
            "variadic": x[:, [1, 2, 60]].sum(1),
            "default argument": np.full(rows, 7),
            "atomics on long": np.full(rows, 64 + 5000 - 630000),
        }
        assert got.shape == (len(want), rows)
        for row, (name, values) in zip(got, want.items()):
            np.testing.assert_allclose(row, values, rtol=1e-6, atol=1e-6, err_msg=name)
