"""tf.contrib.memory_stats. Each is an op, since it reports on the device that it is placed on."""

from __future__ import annotations

import functools
import os
from typing import Any

from ..._loader import load_sources


@functools.lru_cache(maxsize=None)
def _ops() -> Any:
    return load_sources(os.path.join(os.path.dirname(__file__), "memory_stats.cc"), {})


def BytesInUse() -> Any:
    return _ops().bytes_in_use()


def BytesLimit() -> Any:
    return _ops().bytes_limit()


def MaxBytesInUse() -> Any:
    return _ops().max_bytes_in_use()
