"""Puts a function of opkiln's round one of TensorFlow's or Keras's."""

from __future__ import annotations

import functools
from typing import Any, Callable


def wrap(owner: Any, name: str, around: Callable[..., Any]) -> Any:
    """Makes `owner.name(...)` call `around(original, ...)`, and returns the original.

    Returns None, and does nothing, where there is no such function or it is wrapped already.
    """
    original = getattr(owner, name, None)
    if not original or hasattr(original, "_opkiln_original"):
        return None

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return around(original, *args, **kwargs)

    vars(wrapper)["_opkiln_original"] = original
    setattr(owner, name, wrapper)
    return original
