"""Programs import much that they never use, so such an import fails only when its name is used."""

from __future__ import annotations

import linecache
import re
from types import FrameType
from typing import Any, NoReturn

from .. import _progress


def is_unguarded(frame: FrameType) -> bool:
    """Whether the import that `frame` runs is in no block, so that no `except` waits for it."""
    line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
    return bool(re.match(r"(from|import)\s", line))


class Absent:
    """Takes the place of a name that has no successor, and refuses every use."""

    def __init__(self, name: str, reason: str) -> None:
        _progress.note(f"{name} is imported, and has no faithful equivalent; using it will fail")
        self.__name__ = name
        self.__reason = reason

    def __getattr__(self, member: str) -> NoReturn:
        raise AttributeError(self.__reason)

    def __repr__(self) -> str:
        return f"<absent {self.__name__}>"

    def _refuse(self, *args: Any, **options: Any) -> NoReturn:
        raise NotImplementedError(self.__reason)

    __call__ = __mro_entries__ = __instancecheck__ = __getitem__ = __iter__ = _refuse
    __bool__ = __eq__ = __index__ = __float__ = __str__ = _refuse
    __hash__ = object.__hash__
