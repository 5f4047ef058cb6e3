"""Ways to make a file system fail, and to damage a file."""

import subprocess

from support import ROOT


def compile_faults(folder, *flags):
    """The library to preload; see e2e/faults.c."""
    library = folder / "faults.so"
    code = ROOT / "tests/e2e/faults.c"
    subprocess.run(["cc", "-shared", "-fPIC", *flags, code, "-o", library, "-ldl"], check=True)
    return library


def cut(path):
    path.chmod(0o644)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def flip(path):
    path.chmod(0o644)
    path.write_bytes(bytes(byte ^ 1 for byte in path.read_bytes()))
