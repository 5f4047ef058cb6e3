"""Files that release 0.1.0 really wrote open whole. release_0_1_0/write_data.py lists them.

Its libraries are kept, listed and exported, but never served: see test_unsafe_release.py.
"""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

DATA = Path(__file__).with_name("release_0_1_0") / "data.tar.gz"
MUST_REBUILD = "built by an earlier release of opkiln"
NO_REMOTE = {"OPKILN_REMOTE": "off"}


@pytest.fixture
def then(rig):
    """Unpacks the files, gives the rig their config.ini, and returns that release's answers."""
    subprocess.run(["tar", "-xzf", DATA, "-C", rig.folder], check=True)
    index = rig.cache / "v1/index-HOST.sqlite"
    index.rename(index.with_name(f"index-{socket.gethostname()}.sqlite"))
    rig.env.update(OPKILN_CACHE_DIR=None, XDG_CONFIG_HOME=rig.folder / "config")
    return json.loads((rig.folder / "answers.json").read_text())


def cache(rig, *words, **options):
    return json.loads(rig("cache", *words, "--json", **options).stdout)


def pick(answer, names):
    return {name: answer[name] for name in names.split()}


def listed(answer):
    """Sizes are left out here and below, since they count the file system's blocks."""
    return {entry["key"]: pick(entry, "kind name used") for entry in answer["entries"]}


def stored(folder):
    files = [*folder.glob("v1/records/*/*"), *folder.glob("v1/blobs/*/*")]
    return {path.relative_to(folder): path.read_bytes() for path in files}


def assert_known_and_refused(rig, *args, env=None):
    """Only a record that was found and understood gives this reason, and no other beside it."""
    head, reason = rig("why", *args, env=env).stdout.splitlines()
    assert head.endswith(": miss") and MUST_REBUILD in reason
    error = rig.error(*args, "--no-build", env=env)
    assert error["kind"] == "not-cached" and MUST_REBUILD in error["message"]


def test_its_config_ini_gives_the_same_settings(rig, then):
    stats = cache(rig, "stats")
    assert (stats["folder"], stats["remote"]) == (str(rig.cache), str(rig.folder / "remote"))
    assert stats["max_size"] == then["stats"]["max_size"] == 20 << 30


def test_its_cache_is_listed_counted_and_verified_as_it_was_then(rig, then):
    before = stored(rig.cache)
    assert listed(cache(rig, "ls", "all")) == listed(then["ls all"])
    counts = "format libraries records"
    assert pick(cache(rig, "stats"), counts) == pick(then["stats"], counts)
    found = "checked damaged removed"
    assert pick(cache(rig, "verify"), found) == pick(then["verify"], found)
    cache(rig, "gc")
    assert stored(rig.cache) == before


def test_its_opkiln_ini_builds_the_same_libraries_beside_the_old_ones(rig, then):
    assert_known_and_refused(rig, ".", "--only", "scale", env=NO_REMOTE)
    built = {one["name"]: (rig.load(one["path"]), one["cache"]) for one in rig.build(".")}
    assert built == {name: (value, "miss") for name, value in then["values"].items()}
    assert cache(rig, "stats")["libraries"] == 2 * len(built)
    assert cache(rig, "verify")["damaged"] == []


def entries(archive):
    """An archive's members by path. Their order follows the times of last use."""
    members = {}
    with open(archive, "rb") as file:
        assert file.readline() == b"opkiln-archive 1\n"
        for line in iter(file.readline, b"end\n"):
            path, size = line.split()
            members[path] = file.read(int(size))
    return members


def test_its_cache_exports_the_archive_that_it_did_then(rig, then):
    cache(rig, "export", "again.archive")
    assert entries(rig.project / "again.archive") == entries(rig.folder / "ops.archive")


@pytest.mark.parametrize(
    ("name", "libraries", "args"),
    [
        ("ops", ["scale", "shift"], [".", "--only", "shift"]),
        ("cuda", ["fill"], ["fill.cu", "--python", sys.executable]),
    ],
    ids=["ops", "cuda"],
)
def test_its_archive_imports_with_nothing_lost(rig, then, name, libraries, args):
    """The tiny TensorFlow has no CUDA, so the CUDA file needs the real one."""
    shutil.rmtree(rig.cache)
    archive = rig.folder / f"{name}.archive"
    assert sorted(cache(rig, "import", archive)["libraries"]) == libraries
    assert cache(rig, "verify")["damaged"] == []
    cache(rig, "export", "again.archive")
    assert entries(rig.project / "again.archive") == entries(archive)
    assert_known_and_refused(rig, *args, env=NO_REMOTE)


def test_its_remote_manifest_is_verified_and_read(rig, then):
    shutil.rmtree(rig.cache)
    assert MUST_REBUILD not in rig("why", ".", "--only", "scale", env=NO_REMOTE).stdout
    assert_known_and_refused(rig, ".", "--only", "scale")
