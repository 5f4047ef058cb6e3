"""The builtin names of Python 2 that Python 3 has removed or changed."""

from __future__ import annotations

import builtins
import decimal
import functools
import importlib
import itertools
import math
import sys
from types import ModuleType
from typing import Any

from . import runtime


def _map(function: Any, *iterables: Any) -> list[Any]:
    rows = itertools.zip_longest(*iterables)
    if function is None:
        return list(iterables[0] if len(iterables) == 1 else rows)
    return [function(*row) for row in rows]


def _filter(function: Any, iterable: Any) -> Any:
    kept = list(filter(function, iterable))
    if isinstance(iterable, str):
        return "".join(kept)
    return tuple(kept) if isinstance(iterable, tuple) else kept


def _round(number: Any, ndigits: int = 0) -> float:
    """Halves go away from zero, and the result is a float."""
    if not math.isfinite(number):
        return float(number)
    exact = decimal.Context(decimal.MAX_PREC, decimal.ROUND_HALF_UP)
    step = decimal.Decimal(f"1e{-ndigits}")
    return float(exact.quantize(decimal.Decimal(float(number)), step))


def _sorted(iterable: Any, cmp: Any = None, key: Any = None, reverse: bool = False) -> list[Any]:
    items = list(iterable)
    runtime.sort(items, cmp, key, reverse)
    return items


def _cmp(left: Any, right: Any) -> int:
    return 0 if left == right else -1 if left < right else 1


def _open(name: Any, mode: str = "r", buffering: int = -1, **options: Any) -> Any:
    mode = mode.replace("U", "") or "r"
    # Text cannot be unbuffered, so it is written line by line.
    return open(name, mode, 1 if buffering == 0 and "b" not in mode else buffering, **options)


def _reload(module: ModuleType) -> ModuleType:
    if module.__name__ != "sys":  # which programs reload to get setdefaultencoding back
        importlib.reload(sys.modules[module.__name__])
    return module


class _Builtins(dict):  # type: ignore[type-arg]
    def __missing__(self, name: str) -> Any:  # one that a module has added since
        return vars(builtins)[name]


def make(**others: Any) -> dict[str, Any]:
    return _Builtins(
        vars(builtins),
        StandardError=Exception,
        apply=lambda function, args=(), options={}: function(*args, **options),
        basestring=str,
        cmp=_cmp,
        file=_open,
        filter=_filter,
        intern=sys.intern,
        long=int,
        map=_map,
        open=_open,
        range=lambda *args: list(range(*args)),
        raw_input=input,
        reduce=functools.reduce,
        reload=_reload,
        round=_round,
        sorted=_sorted,
        unichr=chr,
        unicode=str,
        xrange=range,
        zip=lambda *iterables: list(zip(*iterables)),
        **others,
    )
