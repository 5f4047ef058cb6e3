"""NumPy's removed functions, and the arguments that others no longer accept."""

from __future__ import annotations

import ctypes
import gc
from typing import Any, Callable

import numpy

# The program may assign to these names in numpy.
from numpy import array as _array
from numpy import reshape as _reshape

NINF = -numpy.inf


def array(object: Any, dtype: Any = None, copy: bool | None = True, **options: Any) -> Any:
    """Rows of unequal lengths make an array of objects, and copy=False copies where it must."""
    if not copy:
        copy = None if int(numpy.__version__.split(".")[0]) >= 2 else False
    try:
        return _array(object, dtype, copy=copy, **options)
    except ValueError as error:
        if dtype is not None or "inhomogeneous" not in str(error):
            raise
    return _array(object, numpy.object_, copy=copy, **options)


def asarray(a: Any, dtype: Any = None, order: str | None = None) -> Any:
    return array(a, dtype, copy=False, order=order)


def asfarray(a: Any, dtype: Any = float) -> Any:
    return asarray(a, dtype if numpy.issubdtype(dtype, numpy.inexact) else float)


def asscalar(a: Any) -> Any:
    return a.item()


def fromstring(string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> Any:
    if sep:
        return numpy.fromstring(string, dtype, count, sep=sep)
    data = string.encode() if isinstance(string, str) else string
    return numpy.frombuffer(data, dtype, count).copy()


def in1d(ar1: Any, ar2: Any, assume_unique: bool = False, invert: bool = False) -> Any:
    return numpy.isin(ar1, ar2, assume_unique, invert).ravel()


def reshape(a: Any, newshape: Any, order: str = "C") -> Any:
    return _reshape(a, newshape, order=order)


def _from_any_iterable(join: Callable[..., Any]) -> Callable[..., Any]:
    def joined(arrays: Any, *args: Any, **options: Any) -> Any:
        return join(arrays if hasattr(arrays, "__getitem__") else list(arrays), *args, **options)

    return joined


hstack = _from_any_iterable(numpy.hstack)
stack = _from_any_iterable(numpy.stack)
vstack = _from_any_iterable(numpy.vstack)


def include_dirs() -> list[str]:
    return [numpy.get_include()]


def _itemset(self: Any, *args: Any) -> None:
    *index, value = args
    place = index[0] if len(index) == 1 else tuple(index)
    if isinstance(place, tuple) and (place or self.size != 1):
        self[place] = value
    else:
        self.flat[place or 0] = value


def restore_methods() -> None:
    """Adds the removed methods to the array types, which Python offers no way to assign to."""
    for kind in (numpy.ndarray, numpy.generic):
        methods = {"tostring": kind.tobytes}
        if kind is numpy.ndarray:
            methods.update(itemset=_itemset, ptp=lambda *args, **more: numpy.ptp(*args, **more))
        sample = numpy.zeros(1) if kind is numpy.ndarray else numpy.float32(0)
        (attributes,) = gc.get_referents(vars(kind))
        attributes.update({name: methods[name] for name in methods if not hasattr(sample, name)})
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
