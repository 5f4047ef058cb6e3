"""Gives NumPy's array types back what they have lost. Python has no way to assign to such types.

Arrays come from everywhere, so this is the one change that is not confined to the program. It only
makes work what would otherwise raise an error.
"""

from __future__ import annotations

import ctypes
import functools
import gc
from typing import Any, Callable

import numpy

_POINTER = ctypes.sizeof(ctypes.c_void_p)
_AS_NUMBER = 12  # the place of tp_as_number in a PyTypeObject, in pointers
# For PyType_GetSlot, and the place in a PyNumberMethods.
_SLOTS = {"__int__": (26, 16), "__float__": (11, 18)}


def _put(kind: type, name: str, method: Any) -> None:
    (attributes,) = gc.get_referents(vars(kind))
    attributes[name] = method
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))


def _itemset(self: Any, *args: Any) -> None:
    *index, value = args
    place = index[0] if len(index) == 1 else tuple(index)
    if isinstance(place, tuple) and (place or self.size != 1):
        self[place] = value
    else:
        self.flat[place or 0] = value


def _for_any_rank(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda self: convert(numpy.asarray(self).reshape(()) if self.size == 1 else self)


def _restore_conversions() -> None:
    """int(), float() and "%f" of an array with one element, which NumPy 2.4 refuses."""
    get_slot = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_int)(
        ("PyType_GetSlot", ctypes.pythonapi)
    )
    methods = ctypes.c_void_p.from_address(id(numpy.ndarray) + _AS_NUMBER * _POINTER).value
    for name, (number, place) in _SLOTS.items():
        slot = ctypes.c_void_p.from_address(int(methods or 0) + place * _POINTER)
        if slot.value == get_slot(numpy.ndarray, number):
            _put(numpy.ndarray, name, _for_any_rank(getattr(numpy.ndarray, name)))
            # A class of Python's has a slot that calls whichever method the object's type holds.
            slot.value = get_slot(type("Any", (), {name: None}), number)


@functools.lru_cache(maxsize=None)  # each table has a proxy of numpy
def restore() -> None:
    array = numpy.zeros(1)
    for kind, sample, name, method in (
        (numpy.ndarray, array, "tostring", numpy.ndarray.tobytes),
        (numpy.generic, array[0], "tostring", numpy.generic.tobytes),
        (numpy.ndarray, array, "itemset", _itemset),
        (numpy.ndarray, array, "ptp", lambda *args, **options: numpy.ptp(*args, **options)),
    ):
        if not hasattr(sample, name):
            _put(kind, name, method)
    has_known_layout = object.__basicsize__ == 2 * _POINTER
    if numpy.lib.NumpyVersion(numpy.__version__) >= "2.4.0" and has_known_layout:
        _restore_conversions()
