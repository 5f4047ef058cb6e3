"""One seed: rounds of edits, damage and faulty builds on one cache, each followed by its checks."""

import hashlib
import json
import os
import random
import signal
import subprocess
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from faulting import cut, flip
from rig import DEADLINE, wait_for
from soaking.injector import Fault
from soaking.project import FLAGS, LIBRARIES, VERSIONS, digest

ATTEMPTS = 4  # under faults, before a round goes on without them
OLD_OUTPUT = b"what -o is to replace"
# A build must survive any number of stops, and one kill or one edit among them.
HARMLESS = ("stop", "long", "edit")


def flip_one_bit(path):
    """Leaves the size and the mtime as they were."""
    before, contents = path.stat(), bytearray(path.read_bytes())
    contents[len(contents) * 2 // 3] ^= 1
    path.chmod(0o644)
    path.write_bytes(contents)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


DAMAGE = [cut, flip, flip_one_bit, Path.unlink]


class Trial:
    def __init__(self, seed, project, checkout, injector, long_stops):
        self.seed, self.project, self.checkout, self.injector = seed, project, checkout, injector
        self.long_stops = long_stops
        self.faults, self.outcomes = Counter(), Counter()
        self.history = []  # a text for each round
        self.checked_blobs = set()  # or damaged on purpose
        self.seen = defaultdict(list)  # for each file, its versions during this attempt

    def run(self, rounds):
        try:
            for number in range(rounds):
                self.round(number)
            self.checkout("stop")
            with suppress(AssertionError):
                wait_for(lambda: not self.injector.survivors())
            left = [process.words for process in self.injector.survivors()]
            assert not left, f"a hang: these outlived the daemon: {left}"
        finally:
            self.injector.disarm()
            for process in self.injector.survivors():
                process.send(signal.SIGKILL)

    def round(self, number):
        dice = random.Random(f"{self.seed} {number}")
        library = dice.choice(["op.cc", "kernel.cu", "kernel.cu"])
        self.history.append(f"round {number}: {library}")
        if dice.random() < 0.2:
            self.damage(library, dice)
        else:
            self.edit(library, dice)
        for attempt in range(ATTEMPTS):
            if "right library" in self.attempt(library, f"{self.seed}-{number}-{attempt}"):
                break
        self.check_recovery(library)
        self.check_blobs()

    def attempt(self, library, name):
        """Some clients ask at once, under faults. Returns how their requests ended."""
        dice = random.Random(name)
        self.seen = {file: [version] for file, version in self.checkout.versions.items()}
        actions = {
            "edit source": lambda dice: self.edit(library, dice),
            "delete entry": self.delete,
        }
        self.injector.arm(name, dice.choice([1, 4, 8, 12, 12, 12]), actions, self.long_stops)
        outputs = [f"{name}-{client}.so" for client in range(dice.choice([1, 1, 2, 3]))]
        clients = [self.start(library, output, dice.random() < 0.15) for output in outputs]
        try:
            replies = [self.finish(client) for client in clients]
        finally:
            faults = self.injector.disarm()
            self.faults.update(faults)
            listed = ", ".join(f"{fault.kind} ({fault.step})" for fault in faults)
            self.history[-1] += f"\n  {len(clients)} asking: {listed}"
        ends = [self.check(library, *one, faults) for one in zip(clients, replies, outputs)]
        self.outcomes.update(ends)
        return ends

    def edit(self, library, dice):
        (name,) = dice.choices(LIBRARIES[library], [VERSIONS[name] for name in LIBRARIES[library]])
        others = set(range(VERSIONS[name])) - {self.checkout.versions[name]}
        self.checkout.edit(name, dice.choice(sorted(others)))
        self.seen[name].append(self.checkout.versions[name])
        return True

    def entries(self, *patterns):
        paths = (path for pattern in patterns for path in self.checkout.cache.glob(f"v1/{pattern}"))
        return sorted(path for path in paths if path.is_file())

    def delete(self, dice):
        """As an eviction by another daemon might, in the middle of a build."""
        with suppress(FileNotFoundError, IndexError):
            dice.choice(self.entries("blobs/*/*", "records/*/*")).unlink()
            return True
        return False

    def damage(self, library, dice):
        """Damages the library that is asked for next, so that its rebuild meets the other damage."""
        victims = {Path(self.checkout.build(library)[0]["path"])}
        self.checkout.settle()
        for pattern in dice.sample(["blobs/*/*", "records/*/*", "folders/**/*", "index-*"], 2):
            found = [path for path in self.entries(pattern) if path.stat().st_size]
            victims.update(dice.sample(found, min(len(found), 1)))
        for path in sorted(victims):
            damage = dice.choice(DAMAGE)
            damage(path)
            self.history[-1] += f"\n  {damage.__name__} {path.relative_to(self.checkout.cache)}"
        self.checked_blobs |= victims
        self.faults[Fault("damage entry", "at rest")] += len(victims)

    def start(self, library, output, private):
        (self.checkout.project / output).write_bytes(OLD_OUTPUT)
        argv = [self.checkout.exe, "build", library, *FLAGS, "--json", "-o", output]
        return self.checkout.spawn(*argv, env={"OPKILN_DAEMON": "off" if private else None})

    def finish(self, client):
        try:
            reply = client.communicate(timeout=DEADLINE)[0]
        except subprocess.TimeoutExpired:
            running = [process.words[:4] for process in self.injector.survivors()]
            raise AssertionError(f"a hang: no result in {DEADLINE} s from {running}") from None
        self.checkout.children.remove(client)
        return reply

    def check(self, library, client, reply, output, faults):
        """Returns how the request ended."""
        written = digest(self.checkout.project / output)
        if client.returncode == 0 or written != hashlib.sha256(OLD_OUTPUT).hexdigest():
            assert self.project.is_right(written, library, self.seen), f"{output} is wrong: {reply}"
        if client.returncode == 0:
            return "right library"
        if client.returncode < 0:
            assert client.pid in self.injector.killed, f"the client died of {-client.returncode}"
            return "client killed"
        error = json.loads(reply)["error"]
        harmful = [fault.kind for fault in faults if not fault.kind.startswith(HARMLESS)]
        edits = sum(fault.kind == "edit source" for fault in faults)
        excused = len(harmful) + edits > 1 or any("kill" not in kind for kind in harmful)
        assert excused and error["message"], f"the build should have survived: {error}"
        return "error"

    def check_recovery(self, library):
        """Once the faults are over, the next request gives the sources as they are now."""
        (built,) = self.checkout.build(library)
        now = {name: [version] for name, version in self.checkout.versions.items()}
        right = self.project.is_right(digest(built["path"]), library, now)
        assert right, f"the next build is wrong: {built}"

    def check_blobs(self):
        for blob in set(self.checkout.cache.glob("v1/blobs/*/*")) - self.checked_blobs:
            with suppress(FileNotFoundError):
                assert blob.name.startswith(digest(blob)), f"{blob} is partial"
            self.checked_blobs.add(blob)
