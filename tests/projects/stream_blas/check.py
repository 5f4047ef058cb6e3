OPS = ["stream_blas"]
NEEDS_GPU = True


def expected(np, a, b):
    """BLAS sees each matrix transposed, so its A B is b @ a here."""
    n = a.shape[1]

    def starting_with(values):
        return np.concatenate([np.ravel(values), b.ravel()[np.size(values) :]]).reshape(b.shape)

    spectrum = np.fft.fft(a.ravel()[0::2] + 1j * a.ravel()[1::2])
    sums = [np.sum(a[0] * b[0]), np.linalg.norm(a[0]), np.abs(a[0]).sum()]
    return {
        "gemm": starting_with(2 * b[0].T @ a[0] + b[0]),
        "short_gemm": starting_with(b[0] @ a[0]),
        "strided": b @ a,
        "batched": b @ a,
        "scratch": b @ a,
        "gemv": starting_with(a[0] @ b[0, 0]),
        "trsm": starting_with(np.linalg.solve(np.tril(a[0].T, -1) + np.eye(n), b[0].T).T),
        "axpy": 3 * b + 2 * a,
        "swap": np.stack([b[1], a[0]]),
        "ger": starting_with(b[0] + np.outer(a[1, 0], a[0, 0])),
        "sums": starting_with(sums),
        "fft": np.stack([spectrum.real, spectrum.imag], -1).reshape(a.shape),
    }


def check(lib, tf, np):
    for dtype in (np.float32, np.float64):
        a, b = np.random.RandomState(1).uniform(-0.25, 0.25, size=(2, 2, 64, 64)).astype(dtype)
        for call, want in expected(np, a.astype(float), b.astype(float)).items():
            with tf.device("/GPU:0"):
                got = lib.stream_blas(a, b, call=call)
            # TensorFloat-32 would be ten times further off.
            bound = 2e-5 * np.abs(want).max()
            np.testing.assert_allclose(got.numpy(), want, rtol=0, atol=bound, err_msg=call)
