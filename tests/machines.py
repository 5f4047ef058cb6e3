"""Machines, as the cache sees them: each has a cache folder of its own and its own settings."""

import functools
import json
import os
import tempfile
import time
from pathlib import Path

PLAIN = 'const char *answer = "answer=%d;";\n'


def records(cache, kind):
    """The paths and contents of the records of one kind."""
    for path in Path(cache).glob("v1/records/*/*"):
        body = path.read_bytes().partition(b"\n")[2]
        if f'"kind":"{kind}"'.encode() in body:
            yield path, json.loads(body)


@functools.lru_cache(maxsize=None)
def probes(opkiln):
    """The files of the probes that a small build uses: a record's mtime is its last use."""
    began = time.time()
    with tempfile.TemporaryDirectory() as folder:
        opkiln.build(write_op(Path(folder), 0))
    files = []
    for path, record in records(opkiln.cache, "probe"):
        if path.stat().st_mtime > began - 7 and record["label"] != "sources":
            names = [name for one in record["variants"] for name in one.get("blobs", {}).values()]
            files += [path, *(opkiln.cache / "v1" / "blobs" / name[:2] / name for name in names)]
    return {file.relative_to(opkiln.cache): file.read_bytes() for file in files}


def copy_probes(opkiln, cache):
    """Saves a new cache from importing TensorFlow again."""
    for name, contents in probes(opkiln).items():
        os.makedirs((cache / name).parent, exist_ok=True)
        (cache / name).write_bytes(contents)
    for folder, _, _ in os.walk(cache):
        os.chmod(folder, 0o755)


def age(cache, seconds):
    """Moves the last use of everything in a cache into the past."""
    for pattern in ("records/*/*", "blobs/*/*", "folders/*", "logs/*"):
        for path in Path(cache, "v1").glob(pattern):
            then = min(path.stat().st_mtime, time.time()) - seconds
            os.utime(path, (then, then))


def write_op(folder, number, name="op"):
    """A source that compiles in no time."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.cc").write_text(PLAIN % number)
    return folder / f"{name}.cc"


class Machine:
    def __init__(self, opkiln, folder, **settings):
        self.opkiln, self.folder, self.cache = opkiln, folder, folder / "cache"
        foreign = [n for n in opkiln.env if n.startswith("AWS_") or n.lower().endswith("_proxy")]
        self.env = {
            **dict.fromkeys([*foreign, "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE"]),
            "OPKILN_CACHE_DIR": self.cache,
            "XDG_CONFIG_HOME": folder / "config",
            **settings,
        }
        self.cache.mkdir(parents=True)
        copy_probes(opkiln, self.cache)

    def __call__(self, *args, env=(), **options):
        return self.opkiln(*args, env={**self.env, **dict(env)}, **options)

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def build(self, *args, **options):
        """The one library, with the command's standard error as `said`."""
        done = self("build", "--json", *args, **options)
        (library,) = json.loads(done.stdout)["libraries"]
        return {**library, "said": done.stderr}
