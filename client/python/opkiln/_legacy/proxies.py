"""Looks an old name up: in the table, or else in the successor of the module that held it.

A proxy stands for a module that has rows below it. It holds the old names, so the module itself
stays as it is.
"""

from __future__ import annotations

import contextlib
import difflib
import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Mapping

from . import extra, names

_import_module = importlib.import_module
_ABSENT: Any = object()


class MissingError(Exception):
    """A name has no successor."""


def _member(holder: Any, member: str) -> Any:
    """An attribute or a submodule of `holder`, or with None a top-level module; else _ABSENT."""
    if holder is not None:
        value = getattr(holder, member, _ABSENT)
        # A star import may have put it in a submodule's place. In tf.compat.v1, that is meant.
        if isinstance(value, ModuleType) and ".compat." not in holder.__name__:
            return sys.modules.get(f"{holder.__name__}.{member}", value)
        if value is not _ABSENT or member.startswith("__") or not hasattr(holder, "__path__"):
            return value
    name = member if holder is None else f"{holder.__name__}.{member}"
    try:
        return _import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        return _ABSENT


def _successor(path: str) -> Any:
    extra.require_for(path)
    first, *rest = path.split(".")
    if first == "keras2":
        value = _import_module(_successor("tf.keras.Model").__module__.partition(".engine.")[0])
    elif first == "tf_slim":
        value = _successor("glue.tf1.slim").tf_slim
    elif first in ("tf", "glue"):
        value = _import_module("tensorflow.compat.v1" if first == "tf" else str(__package__))
    else:
        value = _member(None, first)
    for member in rest:
        value = _member(value, member)
    return value


def _is_public_tensorflow(name: str) -> bool:
    return name.partition(".")[0] == "tensorflow" and not name.startswith("tensorflow.python")


class Table:
    """The rows that are in force for one kind of source, and the proxies that they have made."""

    def __init__(self, own_name: str) -> None:
        self.roots: set[str] = set()
        self.found: dict[str, Any] = {}  # the proxies, and the values of the rows that were used
        self._own_name = own_name
        self._rows: dict[str, str] = {}
        self._children: dict[str, set[str]] = {}  # of each name that has a row below it

    def __reduce__(self) -> str:
        return self._own_name

    def add(self, rows: Mapping[str, str]) -> None:
        self._rows.update(rows)
        for name in rows:
            while "." in name:
                name, _, member = name.rpartition(".")
                self._children.setdefault(name, set()).add(member)
            self.roots.add(name)

    def children(self, name: str) -> set[str]:
        return self._children.get(name, set())

    def find(self, name: str) -> Any:
        """What the program gets for the dotted `name`."""
        if name in self.found:
            return self.found[name]
        if f"{name}.".startswith("tensorflow.compat.v1."):
            value = self.find(name.replace(".compat.v1", "", 1))
            return self.found.setdefault(name, value) if name in self._rows else value
        values = self._candidates(name)
        if len(values) > 1 or name in self._children:
            if not values and "." not in name and name not in self._rows:
                raise MissingError(f"No module named {name!r}")
            return self.found.setdefault(name, Proxy(self, name, values))
        if not values:
            raise MissingError(self._explain(name))
        if isinstance(values[0], ModuleType) and names.nearest(f"{name}.x"):
            return self.found.setdefault(name, Proxy(self, name, values))  # for its errors
        return self.found.setdefault(name, values[0]) if name in self._rows else values[0]

    def _candidates(self, name: str) -> list[Any]:
        """What `name` may stand for, best first. There are several only if they are modules."""
        parent, _, member = name.rpartition(".")
        if name in self._rows:
            found = map(_successor, self._rows[name].split())
        else:
            holder = self.find(parent) if parent else None
            holders = holder._bases if isinstance(holder, Proxy) else [holder]
            found = map(_member, holders, [member] * len(holders))
        values: list[Any] = []
        for value in found:
            if isinstance(value, ModuleType):
                values += [] if value in values else [value]
            elif value is not _ABSENT:
                return values or [value]
        return values

    def _explain(self, name: str) -> str:
        parent, _, member = name.rpartition(".")
        if not parent:
            return f"No module named {name!r}"
        plain = f"module {parent!r} has no attribute {member!r}"
        if member.startswith("__"):
            return plain
        nearest = names.nearest(name)
        if not nearest:
            close = difflib.get_close_matches(member, dir(self.find(parent)), n=1, cutoff=0.8)
            return f"{plain}; the nearest name is {parent}.{close[0]}" if close else plain
        root = name.partition(".")[0]
        self.find(root)  # which imports it, or says that it is not installed
        package = sys.modules[root]
        return (
            f"{name} has no faithful equivalent in {package.__name__} {package.__version__}, so "
            f"opkiln does not provide it. The nearest thing: {nearest}"
        )


class Proxy(ModuleType):
    __slots__ = ("_bases", "_table")
    _bases: list[ModuleType]  # searched in order
    _table: Table

    def __init__(self, table: Table, name: str, bases: list[ModuleType]) -> None:
        super().__init__(name, bases[0].__doc__ if bases else None)
        object.__setattr__(self, "_bases", bases)
        object.__setattr__(self, "_table", table)
        own = vars(self)
        own["__spec__"] = ModuleSpec(name, None)
        if bases and _is_public_tensorflow(name):  # programs look names up in tf.__dict__
            for member, value in list(vars(bases[0]).items()):
                is_plain = member[0] != "_" and not isinstance(value, ModuleType)
                if is_plain and member not in table.children(name):
                    own[member] = value
        if name == "numpy":
            _successor("glue.libraries.array_type.restore")()

    def __getattr__(self, member: str) -> Any:
        if member == "__all__":
            return self._public_names()
        try:
            value = self._table.find(f"{self.__name__}.{member}")
        except MissingError as error:
            raise AttributeError(str(error)) from None
        if self.__name__ in ("math", "numpy"):  # inner loops use them, and they do not change
            vars(self)[member] = value
        return value

    def _holder(self, member: str) -> ModuleType | None:
        """The module that must see an assignment. TensorFlow 1 never read its own public names."""
        if _is_public_tensorflow(self.__name__) or member in self._table.children(self.__name__):
            return None
        return self._bases[0] if self._bases else None

    def __setattr__(self, member: str, value: object) -> None:
        holder = self._holder(member)
        if holder:
            vars(self).pop(member, None)
            setattr(holder, member, value)
        else:
            vars(self)[member] = value

    def __delattr__(self, member: str) -> None:
        holder = self._holder(member)
        if holder:
            vars(self).pop(member, None)
            delattr(holder, member)
        else:
            super().__delattr__(member)

    def _public_names(self) -> list[str]:
        members = set(self._table.children(self.__name__))
        for base in self._bases:
            members.update(getattr(base, "__all__", None) or dir(base))
        public = []
        for member in sorted(members):
            if f"{self.__name__}.{member}" in names.NOT_STARRED:
                continue
            with contextlib.suppress(ImportError):  # a part of the extra that is not installed
                if member[0] != "_" and hasattr(self, member):
                    public.append(member)
        return public

    def __dir__(self) -> list[str]:
        listed = self._table.children(self.__name__)
        return sorted(listed.union(vars(self), *map(dir, self._bases)))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._table.find, (self.__name__,)


FOR_PYTHON3 = Table("FOR_PYTHON3")  # its rows for TensorFlow serve Python 2 source too
FOR_PYTHON2 = Table("FOR_PYTHON2")
