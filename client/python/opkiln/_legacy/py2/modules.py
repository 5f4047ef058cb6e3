"""The parts of Python 2's library that have no exact successor."""

from __future__ import annotations

import codecs
import configparser
import functools
import io
import math
import pickle
import random
from typing import Any


def ceil(x: Any) -> float:
    return math.copysign(math.ceil(x), x) if math.isfinite(x) else float(x)


def floor(x: Any) -> float:
    return math.copysign(math.floor(x), x) if math.isfinite(x) else float(x)


def _binary(file: Any) -> Any:
    """Programs open pickles without "b", which made no difference."""
    if not isinstance(file, io.TextIOWrapper):
        return file
    if file.writable():
        file.flush()
    return file.buffer


# Latin-1 keeps each byte of an old string, and NumPy's arrays need that.
def load(file: Any, **options: Any) -> Any:
    return pickle.load(_binary(file), **{"encoding": "latin1", **options})


def loads(data: bytes, **options: Any) -> Any:
    return pickle.loads(data, **{"encoding": "latin1", **options})


def dump(value: Any, file: Any, protocol: int | None = None) -> None:
    pickle.dump(value, _binary(file), protocol)


def load_array(file: Any, *args: Any, **options: Any) -> Any:
    import numpy

    return numpy.load(_binary(file), *args, **{"encoding": "latin1", **options})


def string_io(initial: str | bytes = "") -> Any:
    return io.BytesIO(initial) if isinstance(initial, bytes) else io.StringIO(initial)


def set_default_encoding(name: str) -> None:
    if codecs.lookup(name).name != "utf-8":
        raise ValueError(f"Python 3's default encoding is always UTF-8, and cannot be {name}")


class Random(random.Random):
    """With an integer seed, it draws Python 2's integers, choices, shuffles and samples."""

    def _randbelow(self, n: int) -> int:
        if n >= 1 << 53:
            return super()._randbelow(n)  # type: ignore[misc,no-any-return]
        return int(self.random() * n)


RANDOM = Random()  # draws from the state that random.seed sets
vars(RANDOM).update(random=random.random, getrandbits=random.getrandbits)


class RawConfigParser(configparser.RawConfigParser):
    __init__ = functools.partialmethod(
        configparser.RawConfigParser.__init__, inline_comment_prefixes=(";",), strict=False
    )


class ConfigParser(RawConfigParser, configparser.ConfigParser):
    pass
