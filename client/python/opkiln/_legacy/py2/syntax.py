"""From Python 2 text to a Python 3 syntax tree with the same line numbers.

fissix, the maintained lib2to3, parses the text and respells its statements. Its fixers that guess
at types are not used: meaning.py leaves those questions to the running program.
"""

from __future__ import annotations

import ast
import functools
import re
import warnings
from typing import Any

from .. import extra
from ..origin import PYTHON2_RUNTIME

extra.require("fissix")

from fissix import pygram, pytree, refactor  # noqa: E402
from fissix.pgen2 import parse, token, tokenize  # noqa: E402

_FIXERS = "except exec funcattrs methodattrs ne numliterals paren raise repr tuple_params"
_PYTHON3_NODES = {
    *("AnnAssign", "AsyncFor", "AsyncFunctionDef", "AsyncWith", "Await", "JoinedStr", "MatMult"),
    *("Match", "NamedExpr", "Nonlocal", "TryStar", "TypeAlias", "YieldFrom"),
}
_PYTHON3_FIELDS = {
    "ClassDef": ("keywords",),
    "FunctionDef": ("returns",),
    "Raise": ("cause",),
    "arg": ("annotation",),
    "arguments": ("kwonlyargs", "posonlyargs"),
}


@functools.lru_cache(maxsize=None)
def _tool(print_is_function: bool) -> Any:
    fixers = [f"fissix.fixes.fix_{name}" for name in _FIXERS.split()]
    return refactor.RefactoringTool(fixers, {"print_function": print_is_function}, explicit=fixers)


def _parse_python3(text: str, path: str, mode: str) -> ast.AST:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as for "\d", which Python 2 accepts
        return ast.parse(text, path, mode)


def _is_new(node: ast.AST) -> bool:
    """Whether Python 2.7 has no such construct."""
    kind = type(node).__name__
    if kind in _PYTHON3_NODES or any(getattr(node, f, 0) for f in _PYTHON3_FIELDS.get(kind, ())):
        return True
    if isinstance(node, (ast.List, ast.Set, ast.Tuple)):
        return any(isinstance(item, ast.Starred) for item in node.elts)
    if isinstance(node, ast.Call):  # super() with no arguments
        return getattr(node.func, "id", None) == "super" and not node.args
    return isinstance(node, ast.Dict) and None in node.keys


def _respell_string(leaf: Any, is_unicode: bool) -> None:
    prefix = leaf.value[: re.search("['\"]", leaf.value).start()].lower()  # type: ignore[union-attr]
    if prefix == "ur":
        leaf.value = leaf.value[1:]
    elif not prefix and not is_unicode:  # where \u, \U and \N are not escapes
        leaf.value = re.sub(r"\\(.)", lambda m: "\\" * (m[1] in "uUN") + m[0], leaf.value)


def _respell_print(leaf: Any) -> None:
    """print >>f, a, b,    becomes    __py2__.print_items(False, f, a, b,)"""
    if leaf.parent.type != pygram.python_symbols.print_stmt:
        leaf.value = f"{PYTHON2_RUNTIME}.print_items(True, None)"
        return
    parts = leaf.parent.children
    leaf.value = f"{PYTHON2_RUNTIME}.print_items({parts[-1].type != token.COMMA},"
    if parts[1].type == token.RIGHTSHIFT:
        parts[1].value = ""
    else:
        leaf.value += " None,"
    leaf.parent.append_child(pytree.Leaf(token.RPAR, ")"))


def _render(tree: Any) -> tuple[str, list[int]]:
    """The text, with tabs as Python 2 counts them; and the original number of each of its lines."""
    pieces, space = [], ""
    lines: list[int] = [0]  # 0 where no token of the original begins
    for leaf in tree.leaves():
        space += leaf.prefix
        if leaf.type in (token.INDENT, token.DEDENT):
            space += leaf.value
            continue
        lines += [0] * space.count("\n")
        lines[-1] = lines[-1] or leaf.lineno
        lines += [0] * leaf.value.count("\n")
        pieces += [space.expandtabs(8), leaf.value]
        space = ""
    for at, number in enumerate(lines):
        lines[at] = number or (lines[at - 1] if at else 1)
    return "".join(pieces), lines


def _restore_places(tree: ast.AST, converted: str, text: str, lines: list[int]) -> None:
    new, old = converted.split("\n"), text.split("\n")
    node: Any
    for node in ast.walk(tree):
        if hasattr(node, "lineno"):
            ends = (node.lineno, getattr(node, "end_lineno", node.lineno))
            first, last = (lines[end - 1] for end in ends)
            node.lineno, node.end_lineno = first, max(first, last)
            if any(new[end - 1 : end] != old[lines[end - 1] - 1 : lines[end - 1]] for end in ends):
                node.col_offset = node.end_col_offset = -1  # no marks under the line


def _syntax_error(message: str, path: str, text: str, line: int) -> SyntaxError:
    return SyntaxError(message, (path, line, None, "".join(text.split("\n")[line - 1 : line])))


def parse_python2(text: str, path: str, mode: str, futures: set[str]) -> ast.AST | None:
    """The tree, or None if only Python 3 can read the text. Adds its future imports to the set."""
    try:
        as_python3 = _parse_python3(text, path, mode)
    except SyntaxError:
        as_python3 = None
    if as_python3 and any(map(_is_new, ast.walk(as_python3))):
        return None
    try:
        tree = _tool("print_function" in futures).refactor_string(text + "\n", path)
    except (parse.ParseError, tokenize.TokenError) as error:
        if as_python3:
            return None
        line, _ = error.context[1] if isinstance(error, parse.ParseError) else error.args[1]
        raise _syntax_error("invalid syntax, as Python 2 and 3", path, text, line) from None
    futures.update(tree.future_features)
    for leaf in list(tree.leaves()):
        if leaf.type == token.STRING:
            _respell_string(leaf, "unicode_literals" in futures)
        elif leaf.value == "print" and "print_function" not in futures:
            _respell_print(leaf)
    converted, lines = _render(tree)
    try:
        result = _parse_python3(converted, path, mode)
    except SyntaxError as error:
        message = f"{error.msg} (opkiln cannot convert this from Python 2)"
        raise _syntax_error(message, path, text, lines[(error.lineno or 1) - 1]) from None
    _restore_places(result, converted, text, lines)
    return result
