"""Progress and notes on standard error: one changing line on a terminal or in a notebook, and
elsewhere a line at the start and at the end of each library."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import time
from typing import Iterable

from ._wire import Message

_noted: set[str] = set()


def _write(text: str) -> None:
    # Standard error may be absent, closed or unable to encode the text; the build continues.
    with contextlib.suppress(AttributeError, OSError, ValueError):
        sys.stderr.write(text.encode("utf-8", "backslashreplace").decode())
        sys.stderr.flush()


def say(text: str) -> None:
    _write(f"opkiln: {text}\n")


def _is_quiet() -> bool:
    return os.environ.get("OPKILN_QUIET", "") not in ("", "0")


def _note_once(text: str) -> None:
    if text not in _noted:
        _noted.add(text)
        say(f"note: {text}")


def note(text: str) -> None:
    """Prints a note once per process."""
    if not _is_quiet():
        _note_once(text)


def warn(lines: Iterable[str]) -> None:
    """Prints the compilers' warnings as they are, so that editors find their places."""
    for line in dict.fromkeys(lines):
        _write(line + "\n")


def _can_redraw() -> bool:
    if type(sys.stderr).__module__.startswith("ipykernel"):
        return True
    try:
        return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    except (AttributeError, ValueError):
        return False


class Progress:
    """Shows one request's events, and leaves no half-drawn line behind."""

    def __init__(self, request: Message) -> None:
        self._verbose = bool(request.get("verbose"))
        self._quiet = not self._verbose and (bool(request.get("quiet")) or _is_quiet())
        self._held: list[str] = []
        self._building: dict[str, float] = {}  # when each library's build began
        self._said = False
        self._began = time.monotonic()
        self._running: list[str] = []
        self._drawn = 0

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()

    def _erase(self) -> None:
        if self._drawn:
            _write("\r" + " " * self._drawn + "\r")
            self._drawn = 0

    def _draw(self) -> None:
        more = f" (+{len(self._running) - 1} more)" if len(self._running) > 1 else ""
        line = f"opkiln: [{time.monotonic() - self._began:.0f} s] {self._running[0]}{more}"
        line = line[: shutil.get_terminal_size().columns - 1]
        _write("\r" + line.ljust(self._drawn))
        self._drawn = len(line)

    def _show_step(self, event: Message) -> None:
        job = ": ".join(filter(None, (event.get("file"), event.get("step"))))
        if event.get("state") == "start":
            self._running.append(job)
            # Work outside any library's build still gets one line.
            if not _can_redraw() and (self._verbose or not self._said):
                self._said = True
                say(f"[{time.monotonic() - self._began:.1f} s] {job}")
        elif job in self._running:
            self._running.remove(job)

    def _show_library(self, name: str, state: str) -> None:
        self._said = True
        if state == "start" and name not in self._building:
            self._building[name] = time.monotonic()
            say(f"building {name}")
        elif state == "done" and name in self._building:
            say(f"built {name} in {time.monotonic() - self._building.pop(name):.1f} s")

    def release_notes(self) -> None:
        """Prints the notes that `quiet` held back, since they may explain a failure."""
        for text in self._held:
            _note_once(text)

    def show(self, event: Message) -> None:
        kind = event.get("event")
        if self._quiet:
            if kind == "note":
                self._held.append(event.get("text", ""))
        elif kind == "note":
            self._erase()
            _note_once(event.get("text", ""))
        elif kind == "progress":
            self._show_step(event)
        elif kind == "library" and not self._verbose and not _can_redraw():
            self._show_library(event.get("name", ""), event.get("state", ""))
        if self._running and _can_redraw():
            self._draw()
