"""The packages of the extra `opkiln[tf1]`: whether they are there, and how to install them."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import shlex
import sys

# The package that a successor needs, by the start of its name.
_NEEDS = {
    "tf.keras": "tf_keras",
    "tf.layers": "tf_keras",
    "tf.nn.rnn_cell": "tf_keras",
    "tf_slim": "tf_slim",
}
_FIRST_WITH_KERAS_3 = (2, 16)


def _release(package: str) -> tuple[int, ...]:
    return tuple(map(int, importlib.import_module(package).__version__.split(".")[:2]))


def _install_command() -> str:
    words = [sys.executable, "-m", "pip", "install", "opkiln[tf1]"]
    # Without the pin, pip takes the newest tf-keras and replaces TensorFlow to suit it.
    if sys.version_info >= (3, 8):
        from importlib import metadata

        words += [f"tensorflow=={one.version}" for one in metadata.distributions(name="tensorflow")]
    return " ".join(map(shlex.quote, dict.fromkeys(words)))


@functools.lru_cache(maxsize=None)
def problem(package: str) -> str | None:
    """Why `package` cannot be used, with the fix; or None."""
    if package == "tf_keras" and _release("tensorflow") < _FIRST_WITH_KERAS_3:
        return None  # TensorFlow brings its own Keras 2
    if not importlib.util.find_spec(package):
        cause = "is not installed"
    elif package == "tf_keras" and _release(package) != _release("tensorflow"):
        cause = "is of another release than TensorFlow"
    else:
        return None
    return f"opkiln needs the package {package}, which {cause}\nfix: {_install_command()}"


def require(package: str) -> None:
    text = problem(package)
    if text:
        raise ImportError(text, name=package)


def require_for(successor: str) -> None:
    for start, package in _NEEDS.items():
        if f"{successor}.".startswith(f"{start}."):
            require(package)
