"""Runs programs that were written for TensorFlow 1 or Python 2. See docs/old-programs.md."""

from __future__ import annotations

import os

from . import extra, imports, names, proxies

_SITE = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "_site")


def _reach_children(variable: str) -> None:
    os.environ[variable] = "1"
    folders = os.environ["PYTHONPATH"].split(os.pathsep) if os.environ.get("PYTHONPATH") else []
    if "OPKILN_STAND_INS" not in os.environ and _SITE not in folders:
        os.environ["PYTHONPATH"] = os.pathsep.join([_SITE, *folders])


def enable_tf1() -> None:
    # TensorFlow reads this as it is imported, whoever imports it first.
    if extra.needs_tf_keras() and not extra.problem("tf_keras"):
        os.environ["TF_USE_LEGACY_KERAS"] = "1"
    proxies.FOR_PYTHON3.add({**names.TENSORFLOW, **names.LIBRARIES})
    imports.install()
    _reach_children("OPKILN_TF1")


def enable_py2() -> None:
    from .py2 import loading

    proxies.FOR_PYTHON2.add({**names.LIBRARIES, **names.PYTHON2})
    imports.install()
    loading.install()
    # pytest would read test files itself, as Python 3, to rewrite their assertions.
    options = os.environ.get("PYTEST_ADDOPTS", "")
    if "--assert=plain" not in options:
        os.environ["PYTEST_ADDOPTS"] = f"{options} --assert=plain".lstrip()
    _reach_children("OPKILN_PY2")
