"""Build and load TensorFlow custom ops from their unmodified sources.

    ops = opkiln.load("my_op.cu")

Every Python under `opkiln run` imports this module, so it imports nothing until it is used.
"""

from __future__ import annotations

from ._errors import BuildError
from ._hooks import install

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

    from ._builds import PathName, Paths

__all__ = ["BuildError", "build", "build_all", "install", "load"]


def load(paths: Paths, *, archive: PathName | None = None, **options: Any) -> Any:
    """Build a file, a list of files or a folder, and return what `tf.load_op_library` returns.

    The ops of a folder's several libraries come back in one module. The options are `build`'s,
    except `python` and `output`. `archive` is a file from `opkiln cache export`: if it has a
    library of these sources for this machine, nothing is compiled.
    """
    from ._loader import load_sources

    for name in ("python", "output"):
        if name in options:
            raise TypeError(f"load() takes no {name!r}: use opkiln.build() for that")
    if archive is not None:
        from . import _archive

        return _archive.load(paths, archive, options)
    return load_sources(paths, options)


def build(paths: Paths, **options: Any) -> Path:
    """Build one library from a file, a list of files or a folder, and return its path.

    The options mirror the flags of `opkiln build`: `arch`, `include_dirs`, `defines`, `libraries`,
    `library_dirs`, `cpu`, `fast_math`, `warnings`, `lineinfo`, `debug`, `no_build`, `verbose`,
    `quiet`, `cxx`, `device_compiler`, `python` and `output`. `only` names the one library to make
    from a folder.
    """
    from pathlib import Path

    from ._builds import build_libraries

    libraries = build_libraries(paths, options)
    if len(libraries) != 1:
        names = ", ".join(library["name"] for library in libraries)
        raise BuildError(
            "usage",
            f"these sources make {len(libraries)} libraries: {names}",
            "choose one with only=NAME, or call opkiln.build_all",
        )
    return Path(libraries[0]["path"])


def build_all(paths: Paths, **options: Any) -> dict[str, Path]:
    """Like `build`, for a folder that makes several libraries: their paths by name."""
    from pathlib import Path

    from ._builds import build_libraries

    return {library["name"]: Path(library["path"]) for library in build_libraries(paths, options)}
