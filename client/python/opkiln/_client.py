"""Sends one request and returns its result.

`opkiln request` knows how to find, start or replace a daemon. Starting that command costs more
than a cache hit, so once a result has named a socket, later requests go straight there.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
import shutil
import socket
import struct
import subprocess
import sys
from typing import Iterable

from . import _facts, _wire
from ._errors import BuildError
from ._progress import Progress
from ._wire import Message

PROTOCOL = 1
SILENCE_SECONDS = 10  # a working daemon sends an event every second

# The variables by which the command chooses a daemon.
_ROUTING = (
    "OPKILN_SOCKET",
    "OPKILN_DAEMON",
    "OPKILN_EXECUTABLE",
    "OPKILN_CACHE_DIR",
    "XDG_RUNTIME_DIR",
    "TMPDIR",
    "SLURM_JOB_ID",
    "PBS_JOBID",
    "LSB_JOBID",
    "JOB_ID",
    "_CONDOR_JOB_AD",
)

# Each is replaced whole and never changed, so threads and forks need no lock.
_known_socket: tuple[object, str] | None = None
_known_facts: tuple[object, Message] | None = None


def executable() -> str:
    """The command that was installed with this package."""
    named = os.environ.get("OPKILN_EXECUTABLE")
    if named:
        return named
    site = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    prefix = re.sub(r"/lib(64)?/python[^/]*/(site|dist)-packages$", "", site)
    found = shutil.which(prefix + "/bin/opkiln") or shutil.which("opkiln")
    if not found:
        raise BuildError(
            "daemon",
            f"the opkiln command is neither in {prefix}/bin nor on PATH",
            "install opkiln again, or set OPKILN_EXECUTABLE to the command's path",
        )
    return found


@functools.lru_cache(maxsize=None)
def _installation(named: str | None) -> str:
    """The prefix of the command, which may have CUDA's wheels. `named` is OPKILN_EXECUTABLE."""
    command = shutil.which(named) if named else None
    return os.path.join(os.path.dirname(os.path.realpath(command or executable())), "..")


def _route() -> object:
    try:
        mounts = os.stat("/proc/self/ns/mnt").st_ino
    except OSError:
        mounts = 0
    return os.geteuid(), mounts, [os.environ.get(name) for name in _ROUTING]


def _gather_facts(cwd: str) -> Message:
    global _known_facts
    state = (list(sys.path), cwd, "tensorflow" in sys.modules)
    known = _known_facts
    if known is None or known[0] != state:
        known = _known_facts = (state, _facts.gather())
    return known[1]


def _follow(lines: Iterable[bytes], progress: Progress) -> Message | None:
    for line in lines:
        try:
            event = _wire.decode(line)
        except ValueError:
            return None
        if event.get("event") == "result":
            return event
        progress.show(event)
    return None


def _ask_socket(path: str, line: bytes, progress: Progress) -> Message | None:
    """The result, or None after any failure from which the command might recover."""
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as peer:
        peer.settimeout(SILENCE_SECONDS)
        peer.connect(path)
        try:
            credentials = peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            if struct.unpack("iII", credentials)[1] != os.geteuid():
                return None
            peer.sendall(line, socket.MSG_NOSIGNAL)
            with peer.makefile("rb") as lines:
                result = _follow(lines, progress)
        finally:
            # Closing would not cancel while a forked child holds a copy of the descriptor.
            with contextlib.suppress(OSError):
                peer.shutdown(socket.SHUT_RDWR)
        if result and (result.get("error") or {}).get("kind") not in ("daemon", "cancelled"):
            return result
    return None


def _ask_command(line: bytes, progress: Progress) -> Message:
    command = executable()
    try:
        child = subprocess.Popen(
            [command, "request"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
    except OSError as error:
        raise BuildError(
            "daemon", f"cannot run {command}: {error.strerror}", "install opkiln again"
        ) from None
    assert child.stdin and child.stdout
    result = None
    with child:
        try:
            with contextlib.suppress(BrokenPipeError), child.stdin:
                child.stdin.write(line)
            result = _follow(child.stdout, progress)
        finally:
            if result is None:
                child.kill()  # which closes its connection, and so cancels the request
                child.wait()
    if result is None:
        raise BuildError(
            "daemon",
            f"{command} ended without an answer",
            "run `opkiln doctor` to check the installation",
        )
    return result


def request(command: str, members: Message) -> Message:
    """The result of a command, or BuildError."""
    global _known_facts, _known_socket
    try:
        cwd = os.getcwd()
    except OSError:
        raise BuildError(
            "usage", "the current folder no longer exists", "change to another with os.chdir"
        ) from None
    message = {
        "protocol": PROTOCOL,
        "command": command,
        "cwd": cwd,
        "env": [f"{name}={value}" for name, value in os.environ.copy().items()],
        "installation": _installation(os.environ.get("OPKILN_EXECUTABLE")),
        **members,
    }
    if "python" not in message:
        message.update(python=sys.executable or "python3", facts=_gather_facts(cwd))
    line = _wire.encode(message)

    route, known = _route(), _known_socket
    with Progress(members) as progress:
        result = _ask_socket(known[1], line, progress) if known and known[0] == route else None
        if result is None:
            result = _ask_command(line, progress)
            path = result.get("socket")
            _known_socket = (route, os.path.join(cwd, path)) if path else None

    error = result.get("error")
    if error:
        progress.release_notes()
        _known_facts = None  # the fix may well be to install something
        raise BuildError(error["kind"], error["message"], error.get("fix"), error.get("log"))
    return result
