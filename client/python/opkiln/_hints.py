"""Ends the traceback of a program for TensorFlow 1 or Python 2 with the flag that it needs."""

from __future__ import annotations

import os
import re
import sys
from types import TracebackType

from . import _progress

_TF1_TEXTS = re.compile(
    r"(compatible with|supported when) eager execution|Eager execution is enabled"
    r"|not available with Keras 3|No module named 'tf_keras|The Session graph is empty"
    r"|Attempting to capture an EagerTensor|should be a function when eager execution"
    r"|^'(int|NoneType)' object has no attribute 'value'|Tensor is unhashable"
    r"|binary mode of fromstring|object has no attribute 'tostring'|argument 'newshape'"
)
_PY2_TEXTS = re.compile(
    r"^name '(xrange|unicode|unichr|basestring|long|raw_input|reduce|reload|execfile|cmp)' is not"
    r"|has no attribute '(iteritems|iterkeys|itervalues|has_key)'"
    r"|^'(dict_keys|dict_values|dict_items|map|zip|filter)' object (is not sub|has no attr|does)"
    r"|^object of type '(map|zip|filter)' has no len|^'range' object does not support item"
    r"|^'ascii' codec can't decode byte"
)
# Lines that only Python 2 can read.
_PY2_LINES = re.compile(
    r"(^|[:;])\s*(print|exec)\s*([\"'`>]|\s[^\s(=])|^\s*except\b.*,\s*\w+\s*:|^\s*raise\s.*,|<>|`"
    r"|\b\d+[lL]\b|(?<![\w.])0\d+\b|\bur[\"']|\blambda\s*\(|\bdef\s+\w+\s*\((.*,)?\s*\(",
    re.MULTILINE,
)
_HOOK_FILES = re.compile(
    r"opkiln/_legacy/(imports|proxies|py2/loading|py2/syntax)\.py$|^<opkiln|^<frozen |/runpy\.py$"
)
_MISSING_NAME = (
    re.compile(r"module '(?P<module>[\w.]+)' has no attribute '(?P<member>\w+)'"),
    re.compile(r"cannot import name '(?P<member>\w+)' from '(?P<module>[\w.]+)'"),
    re.compile(r"No module named '(?P<module>[\w.]+)(?P<member>)'"),
    re.compile(r"`(?P<module>np)\.(?P<member>\w+)` was removed"),
)


def _missing_name(text: str) -> str | None:
    for pattern in _MISSING_NAME:
        match = pattern.search(text)
        if match:
            module = re.sub(r"^np$", "numpy", match["module"].replace("._api.v2", ""))
            return f"{module}.{match['member']}".rstrip(".")
    return None


def _is_in_table(name: str, *tables: dict[str, str]) -> bool:
    return any(f"{row}.".startswith(f"{name}.") for t in tables for row in t)


def _is_in_release_1(name: str) -> bool:
    root, *members = name.replace(".compat.v1", "").split(".")
    if root != "tensorflow" or not members or root not in sys.modules:
        return False
    value = getattr(sys.modules[root].compat, "v1", None)
    for member in members:
        value = getattr(value, member, None)
    return value is not None or members[0] == "contrib"


def _is_beside_importer(name: str, error: BaseException) -> bool:
    """Whether a module in a package meant its sibling."""
    step = error.__traceback__
    while step and step.tb_next:
        step = step.tb_next
    names = step.tb_frame.f_globals if step else {}
    path = os.path.join(os.path.dirname(names.get("__file__") or ""), name)
    paths = (f"{path}.py", f"{path}/__init__.py")
    return bool(names.get("__package__")) and any(map(os.path.isfile, paths))


def _flag_for(error: BaseException) -> str | None:
    text = str(error)
    if isinstance(error, SyntaxError):
        is_old = isinstance(error, TabError) or _PY2_LINES.search(error.text or "")
        return "--py2" if is_old or "parentheses in call to" in text else None
    if _PY2_TEXTS.search(text):
        return "--py2"
    if _TF1_TEXTS.search(text) and "tensorflow" in sys.modules:
        return "--tf1"
    name = _missing_name(text)
    if not name or name in ("tensorflow", "numpy", "scipy", "PIL"):
        return None
    from ._legacy import names

    if _is_in_release_1(name) or _is_in_table(name, names.TENSORFLOW, names.LIBRARIES):
        return "--tf1"
    return (
        "--py2" if _is_in_table(name, names.PYTHON2) or _is_beside_importer(name, error) else None
    )


def without_hooks(traceback: TracebackType | None) -> TracebackType | None:
    """Leaves out the frames between the program's import or exec and the code that it runs."""
    kept = []
    while traceback:
        if not _HOOK_FILES.search(traceback.tb_frame.f_code.co_filename):
            kept.append(traceback)
        traceback = traceback.tb_next
    for step in reversed(kept):
        traceback = TracebackType(traceback, step.tb_frame, step.tb_lasti, step.tb_lineno)
    return traceback


def name_the_flag(error: BaseException) -> None:
    flag = _flag_for(error)
    given = [f"--{name.lower()}" for name in ("TF1", "PY2") if os.getenv(f"OPKILN_{name}") == "1"]
    if flag and flag not in given:
        age = "TensorFlow 1 or libraries of its time" if flag == "--tf1" else "Python 2"
        command = " ".join(["opkiln run", *sorted([*given, flag], reverse=True)])
        _progress.say(f"this looks like a program for {age}; run it with `{command}`")
