OPS = ["removed_api"]
NEEDS_GPU = False


def check(lib, tf, np):
    version = lib.removed_api([2, 3]).numpy().decode()
    assert version.count(".") == 2 and tf.__version__.startswith(version), version
