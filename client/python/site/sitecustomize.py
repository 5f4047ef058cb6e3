"""Turns opkiln's hooks on, then runs the sitecustomize that this one hides.

`opkiln run` puts this file and a copy of the package in a folder on PYTHONPATH. Any Python may
start there, so the syntax suits Python 2 as well.
"""

import os
import sys


def _start():  # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    try:
        if sys.hexversion >= 0x03070000:
            __import__("opkiln").install()
    finally:
        sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]

    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error).replace("'", "").split()[-1:]:
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


_start()
