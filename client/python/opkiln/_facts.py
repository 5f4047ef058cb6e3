"""What a build must know of a Python. The daemon runs this file in interpreters that it is told of.

TensorFlow is located and not imported, as the rest can be read from its files far sooner.
"""

import sys

if __name__ == "__main__" and sys.path[:1] == [""]:
    del sys.path[0]  # `python -c` puts the working folder here; a caller's script would not

import ctypes
import importlib.util
import json
import os
from typing import Dict, List, Optional

# Past this release TensorFlow is imported after all, and asked for its compiler flags.
NEWEST_KNOWN = (2, 22)


def _tensorflow_folder() -> Optional[str]:
    for name in ("tensorflow_core", "tensorflow"):
        locations: Optional[str] = getattr(sys.modules.get(name), "__file__", None)
        if not locations and name not in sys.modules:
            spec = importlib.util.find_spec(name)
            locations = spec.origin if spec else None
        if locations and os.path.basename(locations) == "__init__.py":
            return os.path.dirname(os.path.abspath(locations))
    return None


def _version(folder: str) -> Optional[str]:
    for entry in sorted(os.listdir(os.path.dirname(folder))):
        name, _, rest = entry.partition("-")
        if entry.endswith("-info") and name in (
            "tensorflow",
            "tensorflow_cpu",
            "tensorflow_gpu",
            "tf_nightly",
            "tf_nightly_cpu",
            "intel_tensorflow",
        ):
            return rest.rsplit(".", 1)[0].partition("-")[0]
    return None


def _is_known(version: Optional[str]) -> bool:
    numbers = (version or "").split(".")[:2]
    return all(n.isdigit() for n in numbers) and tuple(map(int, numbers)) <= NEWEST_KNOWN


def _libstdcxx() -> Optional[str]:
    try:
        ctypes.CDLL("libstdc++.so.6")
        with open("/proc/self/maps", "rb") as maps:
            lines = [line for line in maps if b"/libstdc++.so" in line]
    except OSError:
        return None
    return os.fsdecode(lines[0].split(None, 5)[5].rstrip(b"\n")) if lines else None


def gather() -> Dict[str, object]:
    """The `facts` of a request."""
    folder = _tensorflow_folder()
    version = _version(folder) if folder else None
    flags: List[str] = []
    if folder and not _is_known(version) and os.path.isdir(os.path.join(folder, "include")):
        tensorflow = importlib.import_module("tensorflow")
        version, flags = tensorflow.__version__, tensorflow.sysconfig.get_compile_flags()
    search = [os.path.abspath(entry) for entry in sys.path]
    return {
        "executable": sys.executable,
        "version": "{}.{}.{}".format(*sys.version_info),
        "prefix": sys.prefix,
        "sites": [entry for entry in search if entry.endswith("-packages") or _has_cuda(entry)],
        "tensorflow": folder,
        "tensorflow_version": version,
        "tensorflow_flags": flags,
        "libstdcxx": _libstdcxx(),
    }


def _has_cuda(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, "nvidia"))


def _main() -> None:
    import site

    facts = gather()
    facts["witnesses"] = [*sys.path, site.USER_SITE or "", os.path.join(sys.prefix, "pyvenv.cfg")]
    text = json.dumps(facts, ensure_ascii=False)
    escaped = {0xDC00 + byte: 0x10FF00 + byte for byte in range(0x80, 0x100)}
    sys.stdout.buffer.write(b"\nopkiln-facts " + text.translate(escaped).encode() + b"\n")


if __name__ == "__main__":
    _main()
