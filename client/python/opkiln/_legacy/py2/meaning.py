"""Rewrites the constructs that Python 3 accepts too, but gives another meaning."""

from __future__ import annotations

import ast
from typing import Any

from ..origin import PYTHON2_RUNTIME
from .runtime import LISTING_METHODS, OLD_METHODS

_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ClassDef, ast.GeneratorExp, ast.SetComp, ast.DictComp)


class _Filler(ast.NodeTransformer):
    def __init__(self, parts: dict[str, ast.AST]) -> None:
        self._parts = parts

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self._parts.get(node.id, node)


def _fill(template: str, place: ast.AST, **parts: ast.AST) -> list[Any]:
    """The template's statements at `place`, with `parts` for their names and PY2 as the runtime."""
    tree = ast.parse(template.replace("PY2", PYTHON2_RUNTIME))
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    return list(_Filler(parts).visit(tree).body)


def _expression(template: str, place: ast.AST, **parts: ast.AST) -> Any:
    return _fill(template, place, **parts)[0].value


def _assign(target: Any, value: Any) -> ast.AST:
    return ast.copy_location(ast.Assign([target], value), target)


def _as_load(target: Any) -> Any:
    node = type(target)(**{**dict(ast.iter_fields(target)), "ctx": ast.Load()})
    return ast.copy_location(node, target)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, true_division: bool) -> None:
        self._true_division = true_division
        self._may_leak = True  # whether Python 3 allows := here, and it binds what Python 2 would

    def visit(self, node: ast.AST) -> Any:
        outer = self._may_leak
        if isinstance(node, _SCOPES):
            self._may_leak = isinstance(node, ast.FunctionDef)
        result = super().visit(node)
        self._may_leak = outer
        return result

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        if self._true_division or not isinstance(node.op, ast.Div):
            return node
        return _expression("PY2.divide(A, B)", node, A=node.left, B=node.right)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if self._true_division or not isinstance(node.op, ast.Div):
            return node
        # The parts of the target are evaluated once.
        target, before, after = node.target, [], []
        if isinstance(target, ast.Attribute):
            before = _fill("PY2owner__ = A", node, A=target.value)
            target.value = _expression("PY2owner__", node)
            after = _fill("del PY2owner__", node)
        elif isinstance(target, ast.Subscript):
            before = _fill("PY2owner__ = A\nPY2key__ = PY2.KEY[0]", node, A=target.value)
            before[1].value.slice = target.slice
            target = _fill("PY2owner__[PY2key__] = 0", node)[0].targets[0]
            after = _fill("del PY2owner__, PY2key__", node)
        value = _expression("PY2.divide_in_place(A, B)", node, A=_as_load(target), B=node.value)
        return [*before, _assign(target, value), *after]

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        function = node.func
        if isinstance(function, ast.Attribute) and function.attr in LISTING_METHODS:
            return _expression("PY2.listed(A)", node, A=node)
        if isinstance(function, ast.Attribute) and function.attr in OLD_METHODS:
            node.func = _expression(f"PY2.method(A, {function.attr!r})", function, A=function.value)
        elif isinstance(function, ast.Name) and function.id == "str":
            node.func = _expression("PY2.for_str(A)", function, A=function)
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> Any:
        """The exception's name outlives the handler."""
        self.generic_visit(node)
        if node.name:
            node.body[:0] = _fill(f"{node.name} = PY2error__", node)
            node.name = f"{PYTHON2_RUNTIME}error__"
        return node

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        outer, self._may_leak = self._may_leak, False
        node.iter = self.visit(node.iter)
        self._may_leak = outer
        node.ifs = [self.visit(condition) for condition in node.ifs]
        return node

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        """[f(x) for x in y]    becomes    [f(x) for _x in y if [x := _x]], which assigns x."""
        self.generic_visit(node)
        if not self._may_leak:
            return node
        for loop in node.generators:
            for name in ast.walk(loop.target):
                if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                    loop.ifs.insert(0, _expression(f"[({name.id} := PY2{name.id}__)]", name))
                    name.id = f"{PYTHON2_RUNTIME}{name.id}__"
        return node

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        self.generic_visit(node)
        return _expression("PY2.adapt_function(A)", node, A=node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        self.generic_visit(node)
        node.decorator_list.append(_expression("PY2.adapt_function", node))
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        self.generic_visit(node)
        node.decorator_list.append(_expression("PY2.adapt_class", node))
        for statement in node.body:
            targets = [getattr(target, "id", None) for target in getattr(statement, "targets", ())]
            if isinstance(statement, ast.Assign) and targets == ["__metaclass__"]:
                node.keywords = [ast.keyword("metaclass", statement.value)]
        return node


def rewrite(tree: ast.AST, futures: set[str]) -> Any:
    return ast.fix_missing_locations(_Rewriter("division" in futures).visit(tree))
