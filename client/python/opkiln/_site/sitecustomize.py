"""Turns opkiln's hooks on, then runs the sitecustomize that this one hides.

`opkiln run` and `opkiln.install` put this folder on PYTHONPATH. Any Python may start there, so the
syntax suits Python 2 as well, and the package need not be installed.
"""

import os
import sys


def _start():  # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    if sys.hexversion >= 0x03070000:
        sys.path.insert(0, os.path.dirname(os.path.dirname(here)))
        try:
            opkiln = __import__("opkiln")
        finally:
            del sys.path[0]
        asked = [os.environ.get(name) == "1" for name in ("OPKILN_TF1", "OPKILN_PY2")]
        opkiln.install(tf1=asked[0], py2=asked[1])

    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error).replace("'", "").split()[-1:]:
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


_start()
