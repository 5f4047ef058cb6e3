"""NumPy's removed functions, and the arguments that others no longer accept."""

from __future__ import annotations

import os
import shlex
from typing import Any, Callable

import numpy

NINF = -numpy.inf
_RELEASE = numpy.lib.NumpyVersion(numpy.__version__)
_COPY_IF_NEEDED = None if _RELEASE >= "2.0.0" else False


def array(object: Any, dtype: Any = None, copy: bool | None = True, **options: Any) -> Any:
    """Rows of unequal lengths make an array of objects, and copy=False copies where it must."""
    copy = copy or _COPY_IF_NEEDED
    try:
        return numpy.array(object, dtype, copy=copy, **options)
    except ValueError as error:
        if dtype is not None or "inhomogeneous" not in str(error):
            raise
    return numpy.array(object, numpy.object_, copy=copy, **options)


def asarray(a: Any, dtype: Any = None, order: str | None = None, **options: Any) -> Any:
    return array(a, dtype, **{"copy": False, "order": order, **options})


def asfarray(a: Any, dtype: Any = float) -> Any:
    return asarray(a, dtype if numpy.issubdtype(dtype, numpy.inexact) else float)


def asscalar(a: Any) -> Any:
    return a.item()


def fromstring(string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> Any:
    if sep:
        return numpy.fromstring(string, dtype, count, sep=sep)
    data = string.encode() if isinstance(string, str) else string
    return numpy.frombuffer(data, dtype, count).copy()


def fromfile(file: Any, dtype: Any = float, count: Any = -1, *args: Any, **options: Any) -> Any:
    return numpy.fromfile(file, dtype, int(count), *args, **options)


def linspace(start: Any, stop: Any, num: Any = 50, *args: Any, **options: Any) -> Any:
    return numpy.linspace(start, stop, int(num), *args, **options)


def percentile(*args: Any, **options: Any) -> Any:
    if "interpolation" in options and _RELEASE >= "1.22.0":
        options["method"] = options.pop("interpolation")
    return numpy.percentile(*args, **options)


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    **options: Any,
) -> Any:
    """The inverse is flat, whatever the shape of `ar`."""
    flat = numpy.ravel(ar) if axis is None else ar
    return numpy.unique(flat, return_index, return_inverse, return_counts, axis, **options)


def in1d(ar1: Any, ar2: Any, assume_unique: bool = False, invert: bool = False) -> Any:
    return numpy.isin(ar1, ar2, assume_unique, invert).ravel()


def reshape(a: Any, newshape: Any = None, order: str = "C", *, shape: Any = None) -> Any:
    return numpy.reshape(a, newshape if shape is None else shape, order=order)


def _from_any_iterable(join: Callable[..., Any]) -> Callable[..., Any]:
    def joined(arrays: Any, *args: Any, **options: Any) -> Any:
        return join(arrays if hasattr(arrays, "__getitem__") else list(arrays), *args, **options)

    return joined


hstack = _from_any_iterable(numpy.hstack)
stack = _from_any_iterable(numpy.stack)
vstack = _from_any_iterable(numpy.vstack)


def get_include() -> str:
    """NumPy's headers. Its caller is about to compile, so their wrappers go first on the path."""
    flag = shlex.quote("-I" + os.path.join(os.path.dirname(__file__), "include"))
    if flag not in os.environ.get("CPPFLAGS", ""):
        os.environ["CPPFLAGS"] = f"{flag} {os.environ.get('CPPFLAGS', '')}".rstrip()
    return str(numpy.get_include())


def include_dirs() -> list[str]:
    return [get_include()]
