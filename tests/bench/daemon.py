"""Measure the daemon over many requests, and a hit against the number of cache entries.

usage: daemon.py [REQUESTS]

It runs the opkiln beside this interpreter, or in OPKILN_TEST_BIN, on the tests' tiny TensorFlow.
"""

import hashlib
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from rig import CXX, Environment, Rig, source, write

MOST_MEGABYTES = 30


def request_line(rig, *paths):
    request = {
        "protocol": 1,
        "command": "build",
        "cwd": str(rig.project),
        "env": [f"{name}={value}" for name, value in rig.environ().items()],
        "python": str(rig.environment.python),
        "paths": paths,
    }
    return json.dumps(request).encode() + b"\n"


def ask(rig, line):
    with socket.socket(socket.AF_UNIX) as peer, peer.makefile("rb") as events:
        peer.connect(rig.socket)
        peer.sendall(line)
        return events.read()


def footprint(rig):
    rig.settle()
    pid = rig.status()["pid"]
    time.sleep(0.2)
    resident = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
    return resident / 1e6, len(os.listdir(f"/proc/{pid}/fd"))


def endure(rig, requests):
    """Nine requests in ten are hits, and the rest are refused. One in 1,000 is a real build."""
    hit, missing = request_line(rig, "op.cc"), request_line(rig, "absent.cc")
    print("requests  memory (MB)  descriptors")
    for number in range(1, requests + 1):
        if number % 1000 == 0:
            rig.write("edited.cc", source(number))
            assert b'"miss"' in ask(rig, request_line(rig, "edited.cc"))
        elif number % 10 == 0:
            assert b'"error"' in ask(rig, missing if number % 20 else b"{nonsense\n")
        else:
            assert b'"hit"' in ask(rig, hit)
        if number % max(requests // 5, 1) == 0 or number == 1000:
            megabytes, descriptors = footprint(rig)
            print(f"{number:8}  {megabytes:11.1f}  {descriptors:11}", flush=True)
            assert megabytes < MOST_MEGABYTES


def fill(cache, entries):
    """Adds libraries in the form that docs/cache.md gives."""
    for number in range(entries):
        text = f"library {number}"
        blob = hashlib.sha256(text.encode()).hexdigest() + ".so"
        key = hashlib.sha256(blob.encode()).hexdigest()
        variants = [{"id": "0", "blobs": {"library": blob}}]
        body = json.dumps({"key": key, "kind": "library", "label": text, "variants": variants})
        record = f"opkiln-record 1 {hashlib.sha256(body.encode()).hexdigest()}\n{body}"
        write(cache / "v1/blobs" / blob[:2] / blob, text)
        write(cache / "v1/records" / key[:2] / key, record)


def compare_sizes(rig):
    """The caches take turns, so that a change in the machine's load meets both alike."""
    envs, seconds = {}, {}
    for entries in (50, 50_000):
        env = envs[entries] = rig.environ({"OPKILN_CACHE_DIR": rig.folder / f"cache{entries}"})
        fill(Path(env["OPKILN_CACHE_DIR"]), entries - 1)
        rig.build("op.cc", env=env)
        assert json.loads(rig("cache", "stats", "--json", env=env).stdout)["libraries"] == entries
    for entries in list(envs) * 500:
        command = [rig.exe, "build", "--no-build", "op.cc"]
        start = time.perf_counter()
        subprocess.check_output(command, env=envs[entries], cwd=rig.project)
        seconds.setdefault(entries, []).append(time.perf_counter() - start)
    for entries, times in seconds.items():
        print(
            f"a hit by the command among {entries} entries: {statistics.median(times) * 1e3:.2f} ms"
        )
    time.sleep(2)
    print(f"memory after that: {footprint(rig)[0]:.1f} MB")


def main(requests="100000"):
    with tempfile.TemporaryDirectory() as scratch:
        rig = Rig(Path(scratch), Environment(Path(scratch, "environment")))
        rig.env.update(CXX=CXX, G_SLICE=None)
        rig.write("op.cc", source(7))
        time.sleep(2.1)  # until the files are old enough for their digests to be remembered
        try:
            rig.build("op.cc")
            endure(rig, int(requests))
            compare_sizes(rig)
        finally:
            rig.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
