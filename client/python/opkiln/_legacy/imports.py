"""Gives the program's imports proxies of modules, and everyone else's the modules themselves."""

from __future__ import annotations

import builtins
import functools
import importlib
import importlib.util
import sys
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any, Mapping, Sequence, cast

from . import absent, names, origin, proxies
from .origin import Origin

_import = builtins.__import__
_import_module = importlib.import_module
_GET_RELEASE_1 = (Origin.PROGRAM, Origin.INSTALLED)  # as they did beside TensorFlow 1


@functools.lru_cache(maxsize=None)
def _is_programs_own(root: str) -> bool:
    if root in sys.modules:
        path = getattr(sys.modules[root], "__file__", None)
    else:
        spec = importlib.util.find_spec(root)
        path = spec.origin if spec and spec.has_location else None
    return path is not None and origin.of_file(path) is Origin.PROGRAM


def _table_for(name: str, namespace: Mapping[str, Any], frame: FrameType) -> proxies.Table | None:
    """The table through which the code in `frame` sees the module `name`, if any."""
    root = name.partition(".")[0]
    if root == "tensorflow":
        table = proxies.FOR_PYTHON3
        if root not in table.roots or origin.of_code(namespace, frame) not in _GET_RELEASE_1:
            return None
        from .tf1 import start

        return table if start.start() else None
    table = proxies.FOR_PYTHON2 if origin.is_python2(frame) else proxies.FOR_PYTHON3
    if root not in table.roots or origin.of_code(namespace, frame) is not Origin.PROGRAM:
        return None
    return None if _is_programs_own(root) else table


def _find(table: proxies.Table, name: str, frame: FrameType | None) -> Any:
    """With the `frame` of an import statement, the failure may be put off."""
    try:
        return table.find(name)
    except proxies.MissingError as error:
        if frame and names.nearest(name) and absent.is_unguarded(frame):
            return absent.Absent(name, str(error))
        raise ModuleNotFoundError(str(error), name=name) from None


def _module(table: proxies.Table, name: str, frame: FrameType | None = None) -> Any:
    module = _find(table, name, frame)
    if not isinstance(module, (ModuleType, absent.Absent)):  # a function hides its namesake
        is_moved = name.startswith("tensorflow.contrib") and callable(module)
        return _import_module(module.__module__ if is_moved else name)
    if name.startswith("tensorflow.contrib") or isinstance(module, absent.Absent):
        sys.modules[name] = cast(ModuleType, module)  # where pickle looks, and `import a.b as c`
    return module


def _import_proxy(table: proxies.Table, name: str, members: Sequence[str], frame: FrameType) -> Any:
    if not members:
        parts = name.split(".")
        found = [_module(table, ".".join(parts[: end + 1]), frame) for end in range(len(parts))]
        return found[0]
    module = _module(table, name, None if "*" in members else frame)
    if all(member == "*" or hasattr(module, member) for member in members):
        return module
    return SimpleNamespace(
        **{
            member: getattr(module, member)
            if hasattr(module, member)
            else _find(table, f"{name}.{member}", frame)
            for member in members
        }
    )


def _import_statement(
    name: str,
    globals: Mapping[str, Any] | None = None,
    locals: Mapping[str, Any] | None = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> Any:
    frame = sys._getframe().f_back
    # C code passes an empty list, and means an absolute import.
    if frame and globals and not level and fromlist != [] and origin.is_python2(frame):
        from .py2 import loading

        level = int(loading.is_implicitly_relative(name, frame))
    table = frame and not level and _table_for(name, globals or frame.f_globals, frame)
    if table and frame:
        return _import_proxy(table, name, fromlist or (), frame)
    return _import(name, globals, locals, fromlist or (), level)


def _import_by_name(name: str, package: str | None = None) -> Any:
    frame = sys._getframe().f_back
    table = frame and _table_for(name, frame.f_globals, frame)
    return _module(table, name) if table else _import_module(name, package)


def install() -> None:
    if importlib.import_module is _import_module:
        builtins.__import__ = _import_statement
        importlib.import_module = _import_by_name
