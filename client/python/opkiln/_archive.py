"""`load(..., archive=PATH)`: libraries that a package's maintainer has built ahead."""

from __future__ import annotations

from types import ModuleType
from typing import Any, Mapping

from . import _builds, _client, _loader, _progress
from ._errors import BuildError


def _load_cached(paths: list[str], options: Mapping[str, Any]) -> ModuleType | BuildError:
    """The module, or the miss.

    Only a request that may not build accepts a library from another compiler. The option
    `no_build` would also forbid the parts that the library needs later, such as the XLA bridge.
    """
    try:
        return _loader.load_sources(paths, {**options, "try_cache": True})
    except BuildError as error:
        if error.kind != "not-cached":
            raise
        return error


def load(paths: _builds.Paths, archive: _builds.PathName, options: Mapping[str, Any]) -> ModuleType:
    """Tries the cache, then the archive, then a build. Later imports stop at the cache."""
    names = _builds.texts(paths)
    (file,) = _builds.texts([archive])
    found = _load_cached(names, options)
    if not isinstance(found, BuildError):
        return found
    try:
        _client.request("cache", {"arguments": ["import", file]})
    except BuildError as error:
        _progress.note(f"{error.message}; using the sources")
        return _loader.load_sources(names, options)
    found = _load_cached(names, options)
    if not isinstance(found, BuildError):
        return found
    differences = "; ".join(map(str.strip, found.message.splitlines()[1:])) or found.message
    _progress.note(f"{file} has no library for this machine ({differences}); using the sources")
    return _loader.load_sources(names, options)
