FORMS = ["aliased", "sealed", "inherited", "mixed", "extended", "later", "graphed", "factory"]
OPS = ["spelt_" + form for form in FORMS]
NEEDS_GPU = True


def check(lib, tf, np):
    in_c = ["spelt_plain", "spelt_plain_later"] if int(tf.__version__.split(".")[1]) >= 14 else []
    rng = np.random.RandomState(3)
    wrong = set()
    for name in (OPS + in_c) * 3:
        # New numbers every round, so that a stale buffer cannot pass for the answer.
        x = rng.normal(size=1 << 21).astype(np.float32)
        with tf.device("/GPU:0"):
            got = (getattr(lib, name)(tf.constant(x) + 0.5) * 3.0).numpy()
        if not np.allclose(got, 3 * (2 * (x + 0.5) + 1), rtol=1e-5, atol=1e-5):
            wrong.add(name)
    assert not wrong, "wrong numbers in " + " ".join(sorted(wrong))
