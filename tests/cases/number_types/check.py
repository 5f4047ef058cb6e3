OPS = ["tabulate_maths", "scatter_rows"]
NEEDS_GPU = True


def standard_columns(np, x):
    limits, single = np.finfo(x.dtype), np.finfo(np.float32)
    narrow, v = x.astype(np.float32), x.astype(np.float64)
    lost = narrow.astype(np.float64) ** 2 - narrow * narrow
    return [
        np.exp(-abs(v)) + np.log1p(v * v),
        lost,
        lost,
        np.arctan2(v, 2) / np.pi,
        np.maximum(v, 0.25) + abs(v),
        np.maximum(v, -0.5) + np.minimum(np.trunc(v * 4), 1),
        np.floor(v) + np.round(v * 3) + 3,
        np.where(v > 0, np.inf, limits.min),
        np.where(v > 0, np.nan, limits.eps),
        np.where(v > 0, 4, 7),
        np.where(v > 0, single.max, single.tiny),
        np.full_like(v, 2**23 - 1 if x.dtype == np.float64 else -(2**31)),
    ]


def narrow_columns(np, x, rounded, lowest):
    return [
        rounded(x * np.float32(1.2345)),
        rounded(rounded(x + 100) - 100),
        rounded(x / 3),
        np.where(-x < 0.5, x, 2),
        np.maximum(x, 0),
        np.full_like(x, lowest),
        rounded(np.exp(x)),
        rounded(np.sqrt(abs(x))),
    ]


def complex_columns(np, z):
    w = 0.5 - 2j
    polar = abs(z) + 1j * np.angle(z)
    return [z * w + z, w / z, np.exp(z), np.sqrt(z), polar, z.conj() - np.log(z)]


def check(lib, tf, np):
    rng = np.random.RandomState(11)

    def tabulate(x):
        with tf.device("/GPU:0"):
            return lib.tabulate_maths(x).numpy().T

    for dtype, tol in ((np.float32, 1e-5), (np.float64, 1e-12)):
        x = rng.normal(size=1000).astype(dtype)
        for i, (got, want) in enumerate(zip(tabulate(x), standard_columns(np, x))):
            # Columns 1 and 2 are near 1e-8, and all zero if the power is taken in float.
            atol = 1e-14 if i in (1, 2) else 0 if i in (8, 10) else tol
            np.testing.assert_allclose(got, want, rtol=tol, atol=atol, err_msg=f"{dtype} {i}")

    bfloat16 = tf.bfloat16.as_numpy_dtype
    for dtype, lowest, ulp in ((np.float16, -65504, 2**-10), (bfloat16, -255 * 2.0**120, 2**-7)):

        def rounded(values, dtype=dtype):
            return values.astype(dtype).astype(np.float32)

        x = rounded(rng.normal(size=1000).astype(np.float32))
        table = tabulate(x.astype(dtype)).astype(np.float32)
        for i, (got, want) in enumerate(zip(table, narrow_columns(np, x, rounded, lowest))):
            np.testing.assert_allclose(got, want, rtol=ulp * (i >= 6), err_msg=f"{dtype} {i}")

    for dtype, tol in ((np.complex64, 1e-5), (np.complex128, 1e-12)):
        z = (rng.normal(size=1000) + 1j * rng.normal(size=1000)).astype(dtype)
        want = complex_columns(np, z.astype(np.complex128))
        np.testing.assert_allclose(tabulate(z), want, rtol=tol, atol=tol)

    # Small whole numbers add up exactly in any order.
    rows = np.array([2, 0, -1, 2, 4, 3], np.int64)
    for dtype in (np.float32, np.float16):
        x = rng.randint(-4, 5, size=(6, 9, 7)).astype(dtype)
        with tf.device("/GPU:0"):
            got = lib.scatter_rows(x, rows, np.array(2, dtype)).numpy()
        np.testing.assert_array_equal(got, [2 * x[rows == r].sum((0, 1)) for r in range(4)])
