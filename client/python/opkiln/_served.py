"""What the hooks do when they fire."""

from __future__ import annotations

import importlib
import os
import re
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable

from . import _builds, _linked, _loader, _progress
from ._errors import BuildError, disguise

_OP_SIGNS = re.compile(rb"REGISTER_OP|REGISTER_KERNEL_BUILDER|tensorflow/core/")

# The libraries that went straight to TensorFlow, and which file each was then.
_passed: dict[str, object] = {}


class _LibraryLoader(Loader):
    def __init__(self, paths: list[str], only: str | None) -> None:
        self._paths = paths
        self._only = only

    def exec_module(self, module: ModuleType) -> None:
        try:
            _loader.copy_ops(_loader.load_sources(self._paths, {"only": self._only}), module)
        except BuildError as error:
            _progress.say(f"cannot import {module.__name__}: {error}")
            raise disguise(error, ImportError, error.message) from None


def _is_op_source(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return bool(_OP_SIGNS.search(file.read()))
    except OSError:
        return False


def find_library(name: str, folder: str, sources: list[str]) -> ModuleSpec | None:
    """The module that `sources` make with their partners or, with none, the folder's opkiln.ini."""
    stem = name.rpartition(".")[2]
    sources = [os.path.abspath(source) for source in sources]
    paths, only = ([folder], stem) if not sources else (sources, None)
    if sources:
        # A package may well ship the C++ source of an optional extension that was not built.
        if not any(s.endswith((".cu", ".cu.cc")) or _is_op_source(s) for s in sources):
            return None
        try:
            answer = _builds.locate(os.path.join(folder, stem + ".so"))
        except BuildError:
            answer = {}  # the build will report it
        if answer.get("action") == "build":
            paths, only = answer["paths"], answer.get("only")
        elif not any(map(_is_op_source, sources)):
            return None
    origin = sources[0] if sources else os.path.join(folder, "opkiln.ini")
    spec = ModuleSpec(name, _LibraryLoader(paths, only), origin=origin)
    spec.has_location = True
    return spec


def _is_tensorflows(original: Any, path: str) -> bool:
    folder = os.path.realpath(original.__globals__["__file__"])  # python/framework/load_library.py
    for _ in range(3):
        folder = os.path.dirname(folder)
    return os.path.realpath(path).startswith(folder + os.sep)


def _warn_if_replaced(path: str) -> None:
    identity = _linked.stamp(path)
    if identity and _passed.setdefault(path, identity) != identity:
        _progress.say(
            f"{path} has changed since this process loaded it, and the old code stays in use\n"
            f"fix: {_loader.RESTART}"
        )


def _not_found(filename: str, error: BuildError) -> BuildError:
    _progress.say(f"cannot load {filename}: {error}")
    errors = importlib.import_module("tensorflow.python.framework.errors_impl")
    return disguise(error, errors.NotFoundError, None, None, error.message)


def load_op_library(original: Callable[[Any], Any], filename: Any) -> Any:
    """`tf.load_op_library`, which builds from the sources if the file is missing or unusable."""
    if not isinstance(filename, (str, bytes, os.PathLike)):
        return original(filename)
    filename = os.fsdecode(filename)
    if _is_tensorflows(original, filename):
        return original(filename)
    try:
        answer = _builds.locate(filename)
    except BuildError as error:
        answer = {"action": "fail", "reason": str(error)}

    if answer["action"] == "build":
        _progress.note(f"{answer['reason']}; using its sources")
        try:
            return _loader.load_sources(answer["paths"], {"only": answer.get("only")})
        except BuildError as error:
            raise _not_found(filename, error) from None
    if answer.get("fatal"):
        raise _not_found(filename, BuildError("unsupported", *answer["reason"].split("\nfix: ", 1)))

    # Let TensorFlow try anyway: the dynamic linker may know a bare name that is no file here.
    exists = os.path.exists(filename)
    if answer["action"] == "fail" and exists:
        _progress.say(answer["reason"])
    try:
        module = _loader.load_file(original, filename)
    except BuildError as error:
        raise _not_found(filename, error) from None
    except Exception as error:
        if answer["action"] != "fail":
            _progress.say(f"cannot load {filename}: {error}\nfix: opkiln explain {filename}")
        elif not exists:
            _progress.say(answer["reason"])
        raise
    _warn_if_replaced(os.path.abspath(filename))
    return module
