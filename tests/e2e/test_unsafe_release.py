"""Libraries of the release that could miscompile CUDA are never served, and a miss says why.

That release's records are made from today's: they differ in their keys, and lack one ingredient.
test_release_0_1_0.py opens files that it really wrote.
"""

import hashlib
import json

import pytest

import remotes
from rig import source

SAYING = "built by an earlier release of opkiln, which could miscompile CUDA"


def write_record(cache, record):
    body = json.dumps(record, separators=(",", ":"), sort_keys=True)
    path = cache / "v1/records" / record["key"][:2] / record["key"]
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.write_text(f"opkiln-record 1 {hashlib.sha256(body.encode()).hexdigest()}\n{body}")


def age(rig, unsafe=True):
    """Builds op.cc, and leaves the cache as another release would have."""
    rig.write("op.cc", source(7))
    assert rig.result() == (7, "miss")
    rig.settle()
    key = "ab" * 32
    for path in list(rig.cache.glob("v1/records/*/*")):
        record = json.loads(path.read_text().partition("\n")[2])
        if record["kind"] not in ("library", "history"):
            continue
        path.unlink()
        [variant] = record["variants"]
        variant["ingredients"]["opkiln"] = "aeb8459f20ea07e9"
        if unsafe:
            del variant["ingredients"]["checked split"]
        if record["kind"] == "library":
            record["key"] = key
        else:
            variant["id"] = key
        write_record(rig.cache, record)


def assert_refused_then_rebuilt(rig, env=None):
    error = rig.error("op.cc", "--no-build", env=env)
    assert error["kind"] == "not-cached"
    assert SAYING in error["message"]
    assert "must be rebuilt" in error["message"]
    why = rig("why", "op.cc", env=env).stdout.splitlines()
    assert why[0] == "op: miss"
    assert [SAYING in line for line in why[1:]] == [True]
    assert rig.result(env=env) == (7, "miss")
    assert rig.result("--no-build", env=env) == (7, "hit")


def test_in_the_local_cache(rig):
    age(rig)
    assert_refused_then_rebuilt(rig)
    rig.write("op.cc", source(8))
    assert rig("why", "op.cc").stdout == "op: miss\n  file op.cc changed\n"


def test_in_an_archive(rig):
    age(rig)
    rig("cache", "export", "old.archive")
    elsewhere = {"OPKILN_CACHE_DIR": rig.folder / "elsewhere"}
    rig("cache", "import", "old.archive", env=elsewhere)
    assert_refused_then_rebuilt(rig, elsewhere)


def test_in_a_remote_store(rig):
    age(rig)
    keys = remotes.key_pair(rig.folder, "lab")
    with remotes.mock() as server:
        remote = {"OPKILN_REMOTE": server.url, "OPKILN_TRUSTED_KEYS": keys.public}
        rig("cache", "push", env={**remote, "OPKILN_SIGNING_KEY": keys.private})
        assert_refused_then_rebuilt(rig, {**remote, "OPKILN_CACHE_DIR": rig.folder / "elsewhere"})


@pytest.mark.parametrize("unsafe", [True, False])
def test_only_that_release_is_blamed(rig, unsafe):
    age(rig, unsafe)
    rig.write("op.cc", source(8))
    said = rig("why", "op.cc").stdout
    assert "file op.cc changed" in said
    assert (SAYING in said, "opkiln changed" in said) == (unsafe, not unsafe)
