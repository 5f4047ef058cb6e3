"""opkiln's own C++ for the user's process. Each part is built for the installed TensorFlow, like an
op, when a program first needs it."""

from __future__ import annotations

import ctypes
import os
from typing import Any, Mapping

from .. import _builds

# A part is built with the same compiler as the library that needs it, or else not at all.
_INHERITED = ("cxx", "no_build", "quiet", "verbose")


def load(sources: tuple[str, ...], options: Mapping[str, Any]) -> ctypes.CDLL:
    """`options` are those of the library that needs the part."""
    paths = [os.path.join(os.path.dirname(__file__), name) for name in sources]
    inherited = {name: options[name] for name in _INHERITED if name in options}
    (library,) = _builds.build_libraries(paths, {"cpu": True, **inherited})
    return ctypes.CDLL(library["path"])
