"""Write build_id.h: the version, a digest of the whole product, and one of what shapes a library.

usage: build_id.py SOURCE_ROOT VERSION OUTPUT
"""

import hashlib
import sys
from pathlib import Path

RECIPE_FOLDERS = (
    "ops/compile",
    "ops/tensorflow",
    "ops/toolchain",
    "ops/source",
    "ops/split",
    "ops/include",
)


def digest(root: Path, *folders: str) -> str:
    total = hashlib.sha256()
    for path in sorted(p for folder in folders for p in (root / folder).rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            total.update(b"%s\0%s\0" % (bytes(path.relative_to(root)), path.read_bytes()))
    return total.hexdigest()[:16]


def main(root: Path, version: str, output: Path) -> None:
    text = (
        f'#define OPKILN_VERSION "{version}"\n'
        f'#define OPKILN_BUILD_ID "{digest(root, "base", "client", "daemon", "ops", "cache")}"\n'
        f'#define OPKILN_RECIPE_ID "{digest(root, *RECIPE_FOLDERS)}"\n'
    )
    if not output.exists() or output.read_text() != text:
        output.write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
