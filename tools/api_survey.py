"""Compare the headers that ops use in old TensorFlow releases with those of a new one.

usage: api_survey.py NEW_INCLUDE OLD_INCLUDE...

Each argument is the include folder of a wheel. For each header, name, macro and public member that
an old one has and the new one lacks, it prints a line: what opkiln does about it, its kind, its
name, and its header. The counts follow. It needs Universal Ctags and cpp.
"""

import collections
import re
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
CORE = "tensorflow/core/"
OP_FACING = (
    *(CORE + name for name in ("framework", "lib", "platform", "util", "kernels", "public")),
    "tensorflow/stream_executor",
    "third_party/eigen3",
    "Eigen",
    "unsupported/Eigen/CXX11",
)
# Where a name may have moved to.
NEW_HOMES = (CORE, "tsl", "xla/tsl", "xla/stream_executor", "absl", "Eigen", "unsupported")
# Generated code, tests, and code for other platforms or for a library's inner use.
SKIPPED = re.compile(
    r"\.pb|\.proto|test|mkl|sycl|rocm|hip|windows|cloud|/arch/|_internal|tpu|LICENSE|^Eigen/src/(?:plugins|misc)/",
    re.I,
)
INNER = re.compile(r"internal|detail|_impl|__anon")
LITERAL = r'"(?:[^"\\\n]|\\.)*"'
# Names in these are found from namespace tensorflow or stream_executor with no qualifier.
TOP = {"", "tensorflow", "tsl", "stream_executor", "Eigen"}
# Classes whose name is now an alias of another.
BECAME = {"DeviceMemory": "DeviceAddress", "DeviceMemoryBase": "DeviceAddressBase"}


class Item(NamedTuple):
    kind: str  # header, macro, name or member
    scope: str  # the innermost namespace or class
    name: str


class Release(NamedTuple):
    items: dict[Item, str]  # -> its header
    bases: dict[str, set[str]]  # class -> those whose members it has


class Tables(NamedTuple):
    moves: list[tuple[str, str, str]]  # each header bridge: old, new, and the rest of its row
    bridged: list[str]  # the names in token bridges; a * stands for any ending
    named: list[str]  # the names and headers that have an error of their own


def headers(include: Path, folders: tuple[str, ...]) -> list[str]:
    paths = (path for folder in folders for path in (include / folder).rglob("*"))
    return sorted(
        str(p.relative_to(include)) for p in paths if p.suffix in ("", ".h") and p.is_file()
    )


def read(include: Path, names: list[str]) -> Release:
    command = [
        *(
            "ctags",
            "--quiet",
            "-x",
            "--sort=no",
            "--language-force=C++",
            "--kinds-C++=cdefgmpstuvxN",
            "-L-",
        ),
        "--_xformat=%N\t%F\t%k\t%s\t%p\t%a\t%i",
        "-ITF_MUST_USE_RESULT,TF_EXPORT,ABSL_MUST_USE_RESULT,ABSL_ATTRIBUTE_TRIVIAL_ABI",
        "-IEIGEN_DEVICE_FUNC,EIGEN_STRONG_INLINE,EIGEN_ALWAYS_INLINE,ABSL_DEPRECATE_AND_INLINE+",
        "-IABSL_DEPRECATED+,GUARDED_BY+,TF_GUARDED_BY+,LOCKS_EXCLUDED+,TF_LOCKS_EXCLUDED+",
    ]
    tags = subprocess.check_output(
        command, cwd=include, input="\n".join(names), text=True, stderr=subprocess.DEVNULL
    )
    release = Release({Item("header", "", name): name for name in names}, {})
    for line in tags.splitlines():
        name, header, kind, path, scope_kind, access, bases = line.split("\t")[:7]
        name = name.split("::")[-1]
        scope = path.split("::")[-2 if scope_kind == "enum" and "::" in path else -1]
        if kind in "cs":
            release.bases.setdefault(name, set()).update(re.findall(r"\w+", bases))
        if access in ("private", "protected") or not re.fullmatch(r"[A-Za-z]\w*[^_]", name):
            continue
        if kind == "d":
            item = Item("macro", "", name)
        elif scope_kind in ("class", "struct"):
            item = Item("member", scope, name)
        else:
            item = Item("name", "" if scope in TOP else scope, name)
        if not INNER.search(path) and not (kind == "d" and name.endswith("_H")):
            release.items.setdefault(item, header)
    return release


def has_member(release: Release, owner: str, name: str, depth: int = 0) -> bool:
    if Item("member", owner, name) in release.items:
        return True
    bases = release.bases.get(owner, set()) if depth < 4 else set()
    return any(has_member(release, base, name, depth + 1) for base in bases)


def is_gone(item: Item, new: Release) -> bool:
    if item.kind != "member":
        return item not in new.items
    # The members of a class that is gone are not counted apart from it.
    owner = BECAME.get(item.scope, item.scope)
    return owner in new.bases and item.name != item.scope and not has_member(new, owner, item.name)


def table_text(*names: str) -> str:
    """These files of ops/tensorflow, with macros expanded and string literals joined."""
    text = "".join((ROOT / "ops/tensorflow" / name).read_text() for name in names)
    source = re.sub(r"(?m)^#(include|pragma).*", "", text)
    expanded = subprocess.check_output(["cpp", "-P"], input=source, text=True)
    return re.sub(
        rf"{LITERAL}(?:\s*{LITERAL})*",
        lambda run: '"' + "".join(part[1:-1] for part in re.findall(LITERAL, run[0])) + '"',
        expanded,
    )


def read_tables() -> Tables:
    moves = table_text("bridge_table.h", "bridge_headers.c")
    tokens = table_text("bridge_table.h", "bridge_table.c").partition("kTokenBridges[] =")[2]
    removed = table_text("bridge_table.h", "removed.c")
    return Tables(
        moves=re.findall(r'\{\s*"([^"]+)",\s*"([^"]*)"([^}]*)', moves),
        bridged=" ".join(re.findall(r"@([\w|*]+)", tokens)).replace("|", " ").split(),
        named=" ".join(re.findall(r'\{\s*"([^"]+)",', removed)).split(),
    )


def treatment(item: Item, new_include: Path, tables: Tables) -> str:
    if item.kind == "header":
        renamed = (
            now if ".whole" in rest else now + item.name[len(old) :]
            for old, now, rest in tables.moves
            if item.name.startswith(old)
        )
        if any((new_include / name).is_file() for name in renamed):
            return "bridged"
    elif any(fnmatchcase(item.name, word) for word in tables.bridged):
        return "bridged"
    return "named" if any(fnmatchcase(item.name, word) for word in tables.named) else "left"


def main(new_include: Path, old_includes: list[Path]) -> None:
    new = read(new_include, [h for h in headers(new_include, NEW_HOMES) if ".pb." not in h])
    gone: dict[Item, str] = {}
    for include in old_includes:
        old = read(include, [h for h in headers(include, OP_FACING) if not SKIPPED.search(h)])
        gone.update((item, header) for item, header in old.items.items() if is_gone(item, new))
    tables = read_tables()
    counts: collections.Counter[tuple[str, str]] = collections.Counter()
    for item, header in sorted(gone.items(), key=lambda pair: (pair[1], pair[0])):
        verdict = treatment(item, new_include, tables)
        counts[item.kind, verdict] += 1
        print(verdict, item.kind, "::".join(filter(None, item[1:])), header, sep="\t")
    for (kind, verdict), count in sorted(counts.items()):
        print(f"{count:6} {kind} {verdict}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(argument) for argument in sys.argv[2:]])
