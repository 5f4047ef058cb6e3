"""Variants of TensorFlow's classes, which `isinstance` takes for the classes themselves."""

from __future__ import annotations

from typing import Any


def variant(module: str, original: Any, *, inherits: bool = True, **members: Any) -> Any:
    """A class of `module`: `original`, but for `members`. Protocol Buffers allow no heirs."""

    class Kind(type(original) if inherits else type):  # type: ignore[misc]
        def __subclasscheck__(cls, other: Any) -> bool:
            return issubclass(other, original) if cls is made else super().__subclasscheck__(other)

        def __instancecheck__(cls, value: Any) -> bool:
            return issubclass(type(value), cls)

        def __getattr__(cls, name: str) -> Any:
            return getattr(original, name)

    made = Kind(original.__name__, (original,) * inherits, {"__module__": module, **members})
    return made
