"""The one exception."""

from __future__ import annotations


class BuildError(RuntimeError):
    """A failure: its `kind`, the cause as `message`, a `fix`, and the path of a `log` or None."""

    __module__ = "opkiln"

    def __init__(
        self, kind: str, message: str, fix: str | None = None, log: str | None = None
    ) -> None:
        self.args = (kind, message, fix, log)
        self.kind = kind
        self._message = message
        self.fix = fix
        self.log = log

    @property
    def message(self) -> str:
        return self._message

    def __str__(self) -> str:
        parts = (("", self.message), ("fix: ", self.fix), ("log: ", self.log))
        return "\n".join(label + text for label, text in parts if text)

    def __reduce__(self) -> tuple[object, ...]:
        return BuildError, (self.kind, self.message, self.fix, self.log)


def disguise(error: BuildError, expected: type[Exception], *args: object) -> BuildError:
    """`error`, as an exception that a hook's caller also catches as `expected(*args)`."""
    both: type[BuildError] = type("BuildError", (BuildError, expected), {"__module__": "opkiln"})
    result = both.__new__(both)
    expected.__init__(result, *args)
    BuildError.__init__(result, error.kind, error.message, error.fix, error.log)
    return result
