"""Brings the program's files, and the text that they give to exec and eval, to the converter."""

from __future__ import annotations

import functools
import importlib.util
import os
import runpy
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, FrameType
from typing import Any

from ... import _progress
from .. import origin
from ..origin import PYTHON2_RUNTIME, Origin
from . import old_builtins, runtime

_get_code = SourceFileLoader.get_code
# The future imports of each converted file. Text that it runs inherits them.
_futures: dict[str, set[str]] = {}


def _convert(text: str, path: str, mode: str, futures: set[str]) -> CodeType | None:
    if sys.version_info < (3, 8):
        raise RuntimeError("--py2 needs Python 3.8 or later\nfix: run it with a newer Python")
    from . import meaning, syntax

    tree = syntax.parse_python2(text, path, mode, futures)
    _futures[path] = futures
    if not tree:
        return None
    code: CodeType = compile(meaning.rewrite(tree, futures), path, mode, dont_inherit=True)
    return code


def _run_file(path: str, names: dict[str, Any], locals: Any = None) -> None:
    with open(path, "rb") as file:
        try:
            text = importlib.util.decode_source(file.read())
        except (SyntaxError, UnicodeDecodeError) as error:
            fix = "save it as UTF-8, or name its encoding in a first line `# coding: NAME`"
            raise SyntaxError(f"cannot read {path}: {error}\nfix: {fix}") from None
    code = _convert(text, path, "exec", set())
    if code:
        names["__builtins__"] = _builtins()
    else:
        _progress.note(f"{path} has syntax that Python 2 lacks, so it runs as Python 3")
        code = compile(text, path, "exec", dont_inherit=True)
    exec(code, names, locals)


def _run_script(path: str, names: dict[str, Any]) -> None:
    """Makes the module that Python found through _ScriptFinder look like a script."""
    sys.path[sys.path.index(path)] = os.path.dirname(os.path.realpath(path))
    names.update(__spec__=None, __package__=None, __file__=path)
    _run_file(path, names)


def _starter(function: str, path: str) -> CodeType:
    """Code that runs a file. The file's own code cannot choose the builtins that it starts with."""
    call = f"__import__('sys').modules[{__name__!r}].{function}({path!r}, globals())"
    return compile(call, "<opkiln --py2>", "exec")


def _run_text(mode: str, frame: FrameType, source: Any, names: Any, locals: Any) -> Any:
    cannot_assign = names is None and frame.f_code.co_flags & 1  # CO_OPTIMIZED: in a function
    if names is None:
        names = frame.f_globals
        locals = dict(frame.f_locals) if cannot_assign else locals or frame.f_locals
    names.setdefault("__builtins__", _builtins())
    if hasattr(source, "read"):
        source = source.read()
    if isinstance(source, str):
        text = source.lstrip(" \t") if mode == "eval" else source
        futures = set(_futures.get(frame.f_code.co_filename, ()))
        source = _convert(text, "<string>", mode, futures) or text
    before = dict(locals) if cannot_assign else {}
    result = (eval if mode == "eval" else exec)(source, names, locals)
    changed = [n for n in locals if locals[n] is not before.get(n, before)] if cannot_assign else []
    if changed and mode == "exec":
        raise RuntimeError(
            f"exec assigned {changed[0]!r} inside a function, which Python 3 cannot do\n"
            "fix: give exec a dictionary, and read the value from there"
        )
    return result


def _exec(source: Any, globals: Any = None, locals: Any = None) -> None:
    _run_text("exec", sys._getframe(1), source, globals, locals)


def _eval(source: Any, globals: Any = None, locals: Any = None) -> Any:
    return _run_text("eval", sys._getframe(1), source, globals, locals)


def _execfile(path: str, globals: Any = None, locals: Any = None) -> None:
    frame = sys._getframe(1)
    names = frame.f_globals if globals is None else globals
    _run_file(path, names, frame.f_locals if globals is None else locals)


def _input(prompt: Any = "") -> Any:
    return _run_text("eval", sys._getframe(1), input(prompt), None, None)


@functools.lru_cache(maxsize=None)
def _builtins() -> dict[str, Any]:
    names = {"exec": _exec, "eval": _eval, "execfile": _execfile, "input": _input}
    return old_builtins.make(**names, **{PYTHON2_RUNTIME: runtime})


def is_implicitly_relative(name: str, frame: FrameType) -> bool:
    """Whether `import name` in `frame` means a module beside the importer."""
    package = sys.modules.get(frame.f_globals.get("__package__") or "")
    if not package or "absolute_import" in _futures.get(frame.f_code.co_filename, ()):
        return False
    sibling = f"{package.__name__}.{name.partition('.')[0]}"
    spec = PathFinder.find_spec(sibling, getattr(package, "__path__", []))
    return bool(spec and spec.has_location)  # a folder without __init__.py was no package


def _code_of_module(loader: SourceFileLoader, fullname: str) -> CodeType | None:
    # AutoGraph writes Python 3 to temporary files, and calls their loader's exec_module itself.
    asker = sys._getframe(1).f_back
    is_generated = asker and origin.of_code(asker.f_globals, asker) is Origin.TENSORFLOW
    if origin.of_file(loader.path) is Origin.PROGRAM and not is_generated:
        return _starter("_run_file", loader.path)  # and no .pyc is read or written
    return _get_code(loader, fullname)


def _compile_for_runpy(source: Any, path: str, mode: str) -> Any:
    if origin.of_file(path) is Origin.PROGRAM:
        return _starter("_run_file", path)
    return compile(source, path, mode, dont_inherit=True)


class _ScriptFinder(SourceFileLoader):
    """Python asks the path hooks about its script, in case that is an archive with a __main__."""

    def find_spec(self, name: str, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, origin=self.path) if name == "__main__" else None

    def get_code(self, fullname: str) -> CodeType:
        return _starter("_run_script", self.path)


def _script_hook(path: str) -> Any:
    is_script = os.path.abspath(path) == os.path.abspath(getattr(sys, "argv", [path])[0])
    has_begun = hasattr(sys.modules["__main__"], "__file__")
    if has_begun or not is_script or not os.path.isfile(path) or path.endswith(".pyc"):
        raise ImportError
    if origin.of_file(path) is not Origin.PROGRAM:
        raise ImportError
    return _ScriptFinder("__main__", path)


def install() -> None:
    if _script_hook not in sys.path_hooks:
        sys.path_hooks.append(_script_hook)
        SourceFileLoader.get_code = _code_of_module  # type: ignore[assignment]
        vars(runpy)["compile"] = _compile_for_runpy  # multiprocessing starts a script that way
