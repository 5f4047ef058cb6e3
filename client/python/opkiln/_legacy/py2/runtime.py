"""What converted code calls, under the name `__py2__`."""

from __future__ import annotations

import contextlib
import functools
import operator
import sys
from collections.abc import Mapping, MappingView
from typing import Any, Callable

from . import division

divide = division.divide
divide_in_place = division.divide_in_place

LISTING_METHODS = ("items", "keys", "values")
# The methods that only Python 2 has, or that differ there.
OLD_METHODS = (
    *("iteritems", "iterkeys", "itervalues", "viewitems", "viewkeys", "viewvalues", "has_key"),
    *("divide", "next", "sort", "xreadlines"),
)
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


class _Key:
    def __getitem__(self, key: Any) -> Any:
        return key


KEY = _Key()


def listed(value: Any) -> Any:
    return list(value) if isinstance(value, MappingView) else value  # type: ignore[call-overload]


def sort(items: list[Any], cmp: Any = None, key: Any = None, reverse: bool = False) -> None:
    order = functools.cmp_to_key(cmp) if cmp else None
    items.sort(key=(lambda x: order(key(x))) if order and key else order or key, reverse=reverse)


def _divide_arrays(left: Any, right: Any, *args: Any, **options: Any) -> Any:
    numpy: Any = sys.modules["numpy"]
    is_whole = division.has_integer_result(left, right) and "dtype" not in options
    return (numpy.floor_divide if is_whole else numpy.divide)(left, right, *args, **options)


def method(owner: Any, name: str) -> Any:
    """`owner.name`, where `name` is one of OLD_METHODS."""
    found = getattr(owner, name, None)
    if name == "sort" and isinstance(owner, list) and type(owner).sort is list.sort:
        return functools.partial(sort, owner)
    if name == "divide" and found and found is getattr(sys.modules.get("numpy"), name, None):
        return _divide_arrays
    if found is not None:
        return found
    if name == "next" and hasattr(owner, "__next__"):
        return owner.__next__
    if name == "xreadlines" and hasattr(owner, "readlines"):
        return owner.__iter__
    if name == "has_key" and isinstance(owner, Mapping):
        return owner.__contains__
    if name[4:] in LISTING_METHODS and isinstance(owner, Mapping):
        view = getattr(owner, name[4:])
        return view if name.startswith("view") else lambda: iter(view())
    return getattr(owner, name)


def _text(value: Any) -> str:
    if type(value) is not float:
        return str(value)
    text = f"{value:.12g}"
    if not text.lstrip("-").isdigit():
        return text
    if abs(value) < 1e11:
        return f"{text}.0"
    digits, exponent = f"{value:.11e}".split("e")
    return f"{digits.rstrip('0').rstrip('.')}e{exponent}"


def for_str(function: Any) -> Any:
    """What a call of the name `str` calls: Python 2 gives a float 12 digits."""
    if function is not str:
        return function
    return lambda *args, **options: _text(*args) if len(args) == 1 else str(*args, **options)


def _owe_space(file: Any, is_owed: bool) -> None:
    with contextlib.suppress(AttributeError):
        file.softspace = is_owed  # where Python 2 keeps it


def print_items(ends_line: bool, file: Any, *items: Any) -> None:
    file = sys.stdout if file is None else file
    for item in items:
        text = _text(item)
        file.write(" " + text if getattr(file, "softspace", False) else text)
        _owe_space(file, text.endswith(" ") or not text[-1:].isspace())
    if ends_line:
        file.write("\n")
        _owe_space(file, False)


def adapt_function(function: Any) -> Any:
    # AutoGraph would read the file again, as Python 3. It leaves alone what has this attribute.
    function.autograph_info__ = None
    return function


def _comparison(name: str) -> Callable[[Any, Any], Any]:
    def compare(self: Any, other: Any) -> Any:
        order = self.__cmp__(other)
        return order if order is NotImplemented else getattr(operator, name)(order, 0)

    return compare


def adapt_class(kind: Any) -> Any:
    """Gives a class the special methods that Python 3 looks for."""
    own = vars(kind) if isinstance(kind, type) else {}
    added: dict[str, Any] = {}
    if "next" in own and callable(own["next"]):
        added["__next__"] = lambda self: self.next()
    if "__nonzero__" in own:
        added["__bool__"] = lambda self: bool(self.__nonzero__())
    if "__cmp__" in own:
        added.update({f"__{name}__": _comparison(name) for name in _COMPARISONS})
    if "__call__" in own:
        added["autograph_info__"] = None
    for name in added.keys() - own.keys():
        setattr(kind, name, added[name])
    if "__eq__" in own and own.get("__hash__", True) is None:
        kind.__hash__ = super(kind, kind).__hash__
    return kind
