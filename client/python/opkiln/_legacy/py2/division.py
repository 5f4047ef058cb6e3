"""Python 2's `/`."""

from __future__ import annotations

import sys
from typing import Any


def _are_integers(left: Any, right: Any) -> bool:
    if isinstance(left, int) and isinstance(right, int):
        return True
    numpy: Any = sys.modules.get("numpy")
    arrays = (numpy.ndarray, numpy.generic) if numpy else ()
    if not isinstance(left, arrays) and not isinstance(right, arrays):
        return False
    return has_integer_result(left, right)


def has_integer_result(*operands: Any) -> bool:
    """Whether NumPy would compute with integers."""
    numpy: Any = sys.modules["numpy"]
    if not all(isinstance(x, (int, list, tuple, numpy.ndarray, numpy.generic)) for x in operands):
        return False
    typed = (numpy.asarray(x) if isinstance(x, (list, tuple)) else x for x in operands)
    return bool(numpy.result_type(*typed).kind in "biu")


def _ask(name: str, owner: Any, other: Any) -> Any:
    method = getattr(type(owner), name, None)
    return method(owner, other) if method else NotImplemented


def divide(left: Any, right: Any) -> Any:
    if type(left) is float and type(right) in (int, float):
        return left / right
    result = _ask("__div__", left, right)
    if result is NotImplemented:
        result = _ask("__rdiv__", right, left)
    if result is NotImplemented:
        result = left // right if _are_integers(left, right) else left / right
    return result


def divide_in_place(left: Any, right: Any) -> Any:
    result = _ask("__idiv__", left, right)
    if result is not NotImplemented:
        return result
    if not hasattr(type(left), "__itruediv__"):
        return divide(left, right)
    if _are_integers(left, right):
        left //= right
    else:
        left /= right
    return left
