"""Make a wheel self-contained.

usage: bundle_wheel.py WHEEL OUTPUT_FOLDER

auditwheel copies in the shared libraries and chooses the platform tag. Two of its habits are undone
here: it expects GLib on every machine, and it swaps each program for a Python launcher, which would
cost more than a cache hit. The programs stay in PREFIX/bin, with their libraries in
PREFIX/lib/opkiln.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GLIB = "libglib-2.0.so.0"
OWN_GLIB = "libglib_opkiln.so.0"


def run(*argv: str | Path, **env: str) -> str:
    done = subprocess.run(argv, env={**os.environ, **env}, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{argv[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def only(folder: Path, pattern: str) -> Path:
    (path,) = folder.glob(pattern)
    return path


def unpack(wheel: Path, folder: Path) -> Path:
    run(sys.executable, "-m", "wheel", "unpack", "--dest", folder, wheel)
    return only(folder, "*")


def pack(tree: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    run(sys.executable, "-m", "wheel", "pack", "--dest-dir", folder, tree)


def needed_libraries(programs: list[Path]) -> dict[str, Path]:
    return {
        name: Path(path) for name, path in re.findall(r"(\S+) => (/\S+)", run("ldd", *programs))
    }


def copy_licences(libraries: list[Path], folder: Path) -> None:
    """Copies the copyright file of each library's package, on a system with dpkg."""
    if not shutil.which("dpkg-query"):
        return
    folder.mkdir(parents=True, exist_ok=True)
    patterns = [f"*/{library.resolve().name}" for library in libraries]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True)
    for package in set(re.findall(r"^([^:\s]+):", owners.stdout, re.MULTILINE)):
        notice = Path("/usr/share/doc", package, "copyright")
        if notice.is_file():
            shutil.copyfile(notice, folder / package)


def main(wheel: Path, output: Path, work: Path) -> None:
    tree = unpack(wheel, work / "plain")
    programs = sorted(only(tree, "*.data/scripts").iterdir())
    libraries = needed_libraries(programs)
    shutil.copyfile(libraries[GLIB], work / OWN_GLIB)
    run("patchelf", "--set-soname", OWN_GLIB, work / OWN_GLIB)
    for program in programs:
        run("patchelf", "--replace-needed", GLIB, OWN_GLIB, program)
    pack(tree, work / "renamed")

    repair = (sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", work / "repaired")
    run(*repair, only(work / "renamed", "*.whl"), LD_LIBRARY_PATH=str(work))

    tree = unpack(only(work / "repaired", "*.whl"), work / "final")
    data = only(tree, "*.data")
    bundled = data / "data" / "lib" / "opkiln"
    bundled.parent.mkdir(parents=True, exist_ok=True)
    (tree / "opkiln.libs").rename(bundled)
    for program in sorted((tree / "opkiln.scripts").iterdir()):
        run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib/opkiln", program)
        program.chmod(0o755)
        program.replace(data / "scripts" / program.name)
    (tree / "opkiln.scripts").rmdir()

    stems = {path.name.rpartition("-")[0] for path in bundled.iterdir()}
    copied = [path for path in libraries.values() if path.resolve().name.split(".")[0] in stems]
    copy_licences([libraries[GLIB], *copied], only(tree, "*.dist-info") / "licenses" / "bundled")
    pack(tree, output)
    print(output / only(work / "repaired", "*.whl").name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
