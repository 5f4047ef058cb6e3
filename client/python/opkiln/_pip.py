"""Lets `pip install .` build a project whose setup.py imports TensorFlow."""

from __future__ import annotations

import os
import re
import sys

_IMPORT = re.compile(rb"^[^#\n]*\b(import|from)\s+tensorflow\b", re.MULTILINE)
_BUILD_REQUIRES = re.compile(rb"^\s*requires\s*=\s*\[[^\]]*[\"']tensorflow", re.MULTILINE)


def _mentions(folder: str, name: str, pattern: re.Pattern[bytes]) -> bool:
    path = os.path.join(folder, name)
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return pattern.search(file.read()) is not None


def share_environment() -> None:
    """Turn pip's build isolation off, where it would hide the TensorFlow that a build imports."""
    if "--no-build-isolation" in sys.argv or "PIP_NO_BUILD_ISOLATION" in os.environ:
        return
    for word in sys.argv[1:]:
        folder = re.sub(r"^(-e|--editable=)|\[.*\]$", "", word)
        is_path = folder.startswith(".") or os.sep in folder or "-e" in sys.argv
        imports = any(_mentions(folder, name, _IMPORT) for name in ("setup.py", "CMakeLists.txt"))
        if is_path and imports and not _mentions(folder, "pyproject.toml", _BUILD_REQUIRES):
            os.environ["PIP_NO_BUILD_ISOLATION"] = "0"  # pip reads this as "isolation: no"
            sys.stderr.write(
                f"opkiln: the build of {folder} imports TensorFlow, so pip runs with "
                "--no-build-isolation; its other build requirements must be installed already\n"
            )
            return
