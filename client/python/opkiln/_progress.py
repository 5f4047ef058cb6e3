"""Progress and notes on standard error: one changing line on a terminal or in a notebook, and
plain lines elsewhere."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import time

from ._wire import Message

_noted: set[str] = set()


def _write(text: str) -> None:
    # Standard error may be absent, closed or unable to encode the text; the build continues.
    with contextlib.suppress(AttributeError, OSError, ValueError):
        sys.stderr.write(text.encode("utf-8", "backslashreplace").decode())
        sys.stderr.flush()


def say(text: str) -> None:
    _write(f"opkiln: {text}\n")


def note(text: str) -> None:
    """Prints a note once per process."""
    if text not in _noted:
        _noted.add(text)
        say(f"note: {text}")


def _can_redraw() -> bool:
    if type(sys.stderr).__module__.startswith("ipykernel"):
        return True
    try:
        return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    except (AttributeError, ValueError):
        return False


class Progress:
    """Shows one request's events, and leaves no half-drawn line behind."""

    def __init__(self) -> None:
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

    def show(self, event: Message) -> None:
        if event.get("event") == "note":
            self._erase()
            note(event.get("text", ""))
        elif event.get("event") == "progress":
            job = ": ".join(filter(None, (event.get("file"), event.get("step"))))
            if event.get("state") == "start":
                self._running.append(job)
                if not _can_redraw():
                    say(f"[{time.monotonic() - self._began:.1f} s] {job}")
            elif job in self._running:
                self._running.remove(job)
        if self._running and _can_redraw():
            self._draw()
