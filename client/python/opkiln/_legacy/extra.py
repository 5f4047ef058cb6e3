"""The packages of the extra `opkiln[tf1]`: whether they are there, and how to install them."""

from __future__ import annotations

import functools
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


@functools.lru_cache(maxsize=None)
def _version(distribution: str) -> str:
    """Empty if it is not installed. Nothing is imported, since a wrong tf_keras breaks that."""
    if sys.version_info < (3, 8):  # which is too old for Keras 3
        return ""
    from importlib import metadata

    return next((one.version for one in metadata.distributions(name=distribution)), "")


def _release(distribution: str) -> str:
    return ".".join(_version(distribution).split(".")[:2])


def needs_tf_keras() -> bool:
    """Before Keras 3, TensorFlow brought its own Keras 2."""
    return _release("keras") >= "3"


def _install_command() -> str:
    words = [sys.executable, "-m", "pip", "install", "opkiln[tf1]"]
    # Without a pin, pip takes the newest tf-keras and replaces TensorFlow to suit it.
    if _version("tensorflow"):
        words.append(f"tensorflow=={_version('tensorflow')}")
        words += [f"tf-keras~={_release('tensorflow')}.0"] if needs_tf_keras() else []
    return " ".join(map(shlex.quote, words))


@functools.lru_cache(maxsize=None)
def problem(package: str) -> str | None:
    """Why `package` cannot be used, with the fix; or None."""
    if package == "tf_keras" and not needs_tf_keras():
        return None
    if not importlib.util.find_spec(package):
        cause = "is not installed"
    elif package == "tf_keras" and _release("tensorflow") not in ("", _release(package)):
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
