"""Tells the program's own code from Python's, from installed packages, and from TensorFlow's."""

from __future__ import annotations

import enum
import functools
import os
import re
import sys
from pathlib import Path
from types import FrameType
from typing import Any, Mapping

PYTHON2_RUNTIME = "__py2__"  # a builtin name that only converted code has

_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__)) + os.sep
_OPKILN = os.path.dirname(os.path.dirname(os.path.realpath(__file__))) + os.sep
_INSTALLED = re.compile(r".*/(?:site|dist)-packages/([^/.]*)")
# The packages that come with TensorFlow 2, or in a release that is made for it.
_TENSORFLOWS = re.compile(r"(tensorflow|tensorboard|keras)(_\w+)?|tf_keras")


class Origin(enum.Enum):
    PROGRAM = enum.auto()
    INSTALLED = enum.auto()
    PYTHON = enum.auto()  # its standard library, and opkiln
    TENSORFLOW = enum.auto()


@functools.lru_cache(maxsize=None)
def _recorded_names(folder: str) -> set[str]:
    """The files and folders that pip installed into `folder`."""
    records = (path.read_bytes() for path in Path(folder).glob("*.dist-info/RECORD"))
    return {os.fsdecode(name) for data in records for name in re.findall(rb"(?m)^[^/,\n]+", data)}


def _recorded_package(path: str) -> str | None:
    """The package of a file that pip put elsewhere than in site-packages, as with --target."""
    for folder in map(os.path.realpath, sys.path):
        top = os.path.relpath(path, folder).partition(os.sep)[0]
        if top != os.pardir and top in _recorded_names(folder):
            return top
    return None


@functools.lru_cache(maxsize=None)
def of_file(path: str) -> Origin:
    real = os.path.realpath(path)
    if real.startswith(_OPKILN):
        return Origin.PYTHON
    installed = _INSTALLED.match(path) or _INSTALLED.match(real)
    if not installed and real.startswith(_STANDARD_LIBRARY):
        return Origin.PYTHON
    package = installed[1] if installed else _recorded_package(real)
    if package is None:
        return Origin.PROGRAM
    return Origin.TENSORFLOW if _TENSORFLOWS.fullmatch(package) else Origin.INSTALLED


def of_code(namespace: Mapping[str, Any], frame: FrameType) -> Origin:
    """Whose code runs in `frame`, with the globals `namespace`."""
    path = namespace.get("__file__")
    if isinstance(path, str):
        return of_file(path)
    # Text that is given to exec belongs to whoever asked for that.
    is_text = frame.f_code.co_name == "<module>" and namespace.get("__name__") != "__main__"
    caller = frame.f_back if is_text else None
    while caller:
        found = of_code(caller.f_globals, caller)
        if found is not Origin.PYTHON:
            return found
        caller = caller.f_back
    return Origin.PROGRAM


def is_python2(frame: FrameType) -> bool:
    return PYTHON2_RUNTIME in frame.f_builtins
