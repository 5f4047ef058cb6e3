"""Takes a Keras 3 model off XLA where `jit_compile="auto"` chose it and an op cannot run there.

That is decided as a step is traced, since XLA's own error would come after Keras has used up a
batch. Sizes may be unknown then, and any doubt is settled against XLA.
"""

from __future__ import annotations

import inspect
import os
import sys
import weakref
from typing import Any

from . import _patching, _progress

_MODELS = "keras.src.models.model"
_STEPS_FILE = os.path.join("keras", "src", "backend", "tensorflow", "trainer.py")
_STEP = "one_step_on_data"
# XLA gives the results of these a size that is known only as the program runs.
_SIZED_BY_DATA = ("Where", "Unique", "NonMaxSuppression", "DynamicPartition", "ListDiff")
_TRIAL_SIZE = 64  # stands for each unknown size

_insistent: weakref.WeakSet[Any] = weakref.WeakSet()  # the models with jit_compile=True


def _compile(original: Any, self: Any, *args: Any, **kwargs: Any) -> Any:
    restored = sys._getframe(2).f_code.co_name == "compile_from_config"  # the wrapper's caller
    result = original(self, *args, **kwargs)
    given = inspect.signature(original).bind(self, *args, **kwargs).arguments
    insists = given.get("jit_compile") is True and not restored
    (_insistent.add if insists else _insistent.discard)(self)
    return result


def watch_compile() -> None:
    """Keras keeps only what "auto" came to, so the argument is noted here."""
    _patching.wrap(getattr(sys.modules.get(_MODELS), "Model", None), "compile", _compile)


def model_on_auto(graph: Any) -> Any:
    """The model whose step has just been traced into `graph`, unless it asked for XLA; or None."""
    frame = inspect.currentframe() if graph.name == _STEP else None
    while frame and not (
        frame.f_code.co_filename.endswith(_STEPS_FILE) and "self" in frame.f_locals
    ):
        frame = frame.f_back
    model = frame.f_locals["self"] if frame else None
    return None if model is None or model in _insistent else model


def _is_sized_by_data(node: Any) -> bool:
    seen, waiting = set(), [node]
    while waiting:
        for tensor in waiting.pop().inputs:
            if tensor.op.type.startswith(_SIZED_BY_DATA):
                return True
            if tensor.op not in seen:
                seen.add(tensor.op)
                waiting.append(tensor.op)
    return False


def _filled(shape: Any) -> list[int]:
    return [_TRIAL_SIZE if size is None else size for size in shape.as_list()]


def _trial_value(tensor: Any) -> Any:
    """A value that XLA will know as it compiles, or None."""
    if tensor.op.type in ("Shape", "ShapeN"):
        shape = tensor.op.inputs[tensor.value_index].shape
        return None if shape.rank is None else _filled(shape)
    return sys.modules["tensorflow"].get_static_value(tensor)


def _gives_whole_shapes(node: Any) -> bool:
    """Asks the op's shape function, in a graph of its own, with every size filled in."""
    tf = sys.modules["tensorflow"]
    if any(tensor.shape.rank is None for tensor in node.inputs):
        return False
    values = list(map(_trial_value, node.inputs))
    attributes = {name: value for name, value in node.node_def.attr.items() if name[0] != "_"}
    with tf.Graph().as_default() as graph:
        inputs = [
            tf.compat.v1.placeholder(t.dtype, _filled(t.shape))
            if value is None
            else tf.constant(value, t.dtype)
            for t, value in zip(node.inputs, values)
        ]
        try:
            trial = graph.create_op(node.type, inputs, attrs=attributes)
        except ValueError:
            return False
    return all(tensor.shape.is_fully_defined() for tensor in trial.outputs)


def _objection(node: Any) -> str | None:
    for tensor in (*node.inputs, *node.outputs):
        if tensor.dtype.name in ("string", "resource", "variant") or tensor.dtype._is_ref_dtype:
            return f"it takes or gives a tensor of type {tensor.dtype.name}"
    if any(value.HasField("func") or value.list.func for value in node.node_def.attr.values()):
        return "one of its attributes is a function"
    if not all(tensor.shape.is_fully_defined() for tensor in node.inputs) and _is_sized_by_data(
        node
    ):
        return "the shape of an input depends on data"
    if not _gives_whole_shapes(node):
        return "it has no shape function that gives its outputs' shapes from those of its inputs"
    return None


def go_without_xla(model: Any, why: str) -> None:
    model._jit_compile = False
    _progress.note(f"the model {model.name} runs without XLA: {why}")


def falls_back(model: Any, nodes: list[Any]) -> bool:
    """Takes the model off XLA if one of the nodes cannot run there."""
    for node in nodes:
        objection = _objection(node)
        if objection:
            if model._jit_compile:
                go_without_xla(model, f"{node.type} cannot run under it, since {objection}")
            return True
    return False
