"""Make a wheel self-contained.

usage: bundle_wheel.py WHEEL CONDA_ENVIRONMENT OUTPUT_FOLDER

auditwheel copies in the shared libraries and checks the platform tag. Two of its habits are undone
here: it expects GLib on every machine, and it swaps each program for a Python launcher, which would
cost more than a cache hit. The programs stay in PREFIX/bin, with their libraries in
PREFIX/lib/opkiln.
"""

from __future__ import annotations

import fnmatch
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GLIB = "libglib-2.0.so.0"
OWN_GLIB = "libglib_opkiln.so.0"
# Where the libraries are once installed, and where `auditwheel show` finds them inside the wheel.
SEARCH_PATH = "$ORIGIN/../lib/opkiln:$ORIGIN/../data/lib/opkiln"
PLATFORM = f"manylinux_2_28_{platform.machine()}"
PUBLIC_DOMAIN = ("blessing", "Unlicense")  # SQLite, whose package has no licence text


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
        name: Path(path).resolve()
        for name, path in re.findall(r"(\S+) => (/\S+)", run("ldd", *programs))
    }


def copy_licences(libraries: set[Path], environment: Path, folder: Path) -> None:
    """Copies the licences of each library's package, and lists the packages."""
    folder.mkdir(parents=True)
    lines = ["The libraries in lib/opkiln are from these packages, whose recipes name the sources."]
    for record in sorted(environment.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        owned = libraries & {environment / name for name in package["files"]}
        if not owned:
            continue
        libraries = libraries - owned
        lines.append("{name} {version} ({license}): {url}".format(**package))
        texts = Path(package["extracted_package_dir"], "info", "licenses")
        if package["license"] not in PUBLIC_DOMAIN:
            shutil.copytree(texts, folder / package["name"])
        # PCRE2's text there only points to this one.
        for name in fnmatch.filter(package["files"], "share/doc/*/LICEN[CS]E*"):
            shutil.copy(environment / name, folder / package["name"])
    if libraries:
        sys.exit(f"these are not from {environment}, and may not be bundled: {libraries}")
    (folder / "PACKAGES").write_text("\n".join(lines) + "\n")


def forget_folder(library: Path, folder: Path) -> None:
    """Or OpenSSL would read its settings from wherever the build machine had its toolchain."""
    path = bytes(folder)
    library.write_bytes(library.read_bytes().replace(path, b"/dev/null".ljust(len(path), b"/")))


def main(wheel: Path, environment: Path, output: Path, work: Path) -> None:
    tree = unpack(wheel, work / "plain")
    programs = sorted(only(tree, "*.data/scripts").iterdir())
    libraries = needed_libraries(programs)
    shutil.copyfile(libraries[GLIB], work / OWN_GLIB)
    run("patchelf", "--set-soname", OWN_GLIB, work / OWN_GLIB)
    for program in programs:
        run("patchelf", "--replace-needed", GLIB, OWN_GLIB, program)
    pack(tree, work / "renamed")

    repair = ["-m", "auditwheel", "repair", "--wheel-dir", str(work / "repaired")]
    repair += ["--plat", PLATFORM, "--only-plat"]
    run(
        sys.executable,
        *repair,
        only(work / "renamed", "*.whl"),
        LD_LIBRARY_PATH=f"{work}:{environment}/lib",
    )

    tree = unpack(only(work / "repaired", "*.whl"), work / "final")
    data = only(tree, "*.data")
    bundled = data / "data" / "lib" / "opkiln"
    bundled.parent.mkdir(parents=True, exist_ok=True)
    (tree / "opkiln.libs").rename(bundled)
    for program in sorted((tree / "opkiln.scripts").iterdir()):
        run("patchelf", "--force-rpath", "--set-rpath", SEARCH_PATH, program)
        program.chmod(0o755)
        program.replace(data / "scripts" / program.name)
    (tree / "opkiln.scripts").rmdir()

    stems = {path.name.rpartition("-")[0] for path in bundled.iterdir()}
    copied = {path for path in libraries.values() if path.name.split(".")[0] in stems}
    licences = only(tree, "*.dist-info") / "licenses" / "bundled"
    copy_licences({libraries[GLIB], *copied}, environment, licences)
    for library in bundled.iterdir():
        forget_folder(library, environment)
    pack(tree, output)
    print(output / only(work / "repaired", "*.whl").name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2]).resolve(), Path(sys.argv[3]), Path(scratch))
