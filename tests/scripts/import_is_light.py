"""Fail if importing opkiln and installing its hooks imports any other module."""

import sys

before = set(sys.modules)
import opkiln  # noqa: E402

opkiln.install()
try:  # noqa: SIM105 (importing contextlib here would hide opkiln's import of it)
    import no_such_module  # noqa: F401
except ModuleNotFoundError:
    pass
extra = {name for name in set(sys.modules) - before if not name.startswith(("opkiln", "__"))}
assert not extra, extra
