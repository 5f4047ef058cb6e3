"""Gives ops an XLA kernel when a function that XLA must compile is first seen to use them."""

from __future__ import annotations

import ctypes
import importlib
import sys
import threading
from typing import Any, Iterable, Mapping

from . import _keras, _native, _patching, _progress
from ._errors import BuildError

OLDEST = (2, 18)  # in 2.17, a custom call inside a loop crashes on the CPU

_SOURCES = ("xla_bridge.cc", "xla_compile.cc", "xla_device.cc", "xla_handler.cc")
_FUNCTIONS = "tensorflow.python.eager.polymorphic_function.atomic_function"
_MUST_COMPILE = "_XlaMustCompile"

_options: dict[str, Mapping[str, Any]] = {}  # for each op that opkiln loaded, those of its library
_bridged: set[str] = set()
_bridge: ctypes.CDLL | None = None
_contexts: list[Any] = []  # the eager contexts whose devices the bridge has, kept alive here
_lock = threading.RLock()


def _load_bridge(options: Mapping[str, Any]) -> ctypes.CDLL:
    version = sys.modules["tensorflow"].__version__
    if tuple(map(int, version.split(".")[:2])) < OLDEST:
        raise BuildError(
            "unsupported",
            f"ops run under XLA from TensorFlow {OLDEST[0]}.{OLDEST[1]} on, and this is {version}",
            "upgrade TensorFlow, or pass jit_compile=False",
        )
    try:
        bridge = _native.load(_SOURCES, options)
    except BuildError as error:
        message = f"opkiln could not build its XLA bridge: {error.message}"
        fix = f"{error.fix or ''}\nOr pass jit_compile=False.".strip()
        raise BuildError(error.kind, message, fix, error.log) from None
    if not bridge.opkiln_xla_add_handlers():
        message = f"the XLA of TensorFlow {version} refused opkiln's bridge"
        raise BuildError("unsupported", message, "pass jit_compile=False")
    return bridge


def _pointer_in(capsule: object) -> ctypes.c_void_p:
    # Indexing makes a new function, whose result type is then this module's own.
    name, pointer = ctypes.pythonapi["PyCapsule_GetName"], ctypes.pythonapi["PyCapsule_GetPointer"]
    name.restype, pointer.restype = ctypes.c_char_p, ctypes.c_void_p
    return ctypes.c_void_p(pointer(ctypes.py_object(capsule), name(ctypes.py_object(capsule))))


def _share_devices(bridge: ctypes.CDLL) -> None:
    context = importlib.import_module("tensorflow.python.eager.context").context()
    if _contexts and _contexts[-1] is context:
        return
    context.ensure_initialized()
    bridge.opkiln_xla_use_context(_pointer_in(context._handle))
    _contexts.append(context)


def _bridge_ops(names: set[str]) -> None:
    global _bridge
    with _lock:
        _bridge = _bridge or _load_bridge(_options[min(names)])
        _share_devices(_bridge)
        for name in names - _bridged:
            _bridge.opkiln_xla_add_op(name.encode())
            _bridged.add(name)


def _has_own_kernel(name: str) -> bool:
    """For the GPU, which is where Keras chooses XLA. The bridge's have a negative priority."""
    kernels = importlib.import_module("tensorflow.python.framework.kernels")
    found = kernels.get_registered_kernels_for_op(name).kernel
    return any(kernel.device_type == "XLA_GPU_JIT" and kernel.priority >= 0 for kernel in found)


def _nodes_in(graph: Any) -> list[Any]:
    """The nodes of opkiln's ops, also in the functions that the graph calls."""
    inner = [function.graph for function in graph._functions.values() if hasattr(function, "graph")]
    return [
        node for each in (graph, *inner) for node in each.get_operations() if node.type in _options
    ]


def _refuse_strings(node: Any) -> None:
    """TensorFlow rejects a function with strings before the bridge can say why."""
    if any(tensor.dtype.name == "string" for tensor in (*node.inputs, *node.outputs)):
        raise sys.modules["tensorflow"].errors.UnimplementedError(
            node.node_def,
            node,
            f"opkiln: {node.type} cannot run under XLA, since it takes or gives a tensor of type "
            "string. Call it outside XLA, or pass jit_compile=False",
        )


def _prepare(graph: Any) -> bool:
    """Returns whether XLA is to compile the function."""
    nodes = _nodes_in(graph)
    if not nodes:
        return True
    names = {node.type for node in nodes}
    native = set(filter(_has_own_kernel, names))
    needy = [node for node in nodes if node.type not in native]
    model = _keras.model_on_auto(graph)
    if model is not None and _keras.falls_back(model, needy):
        return False
    for node in needy:
        _refuse_strings(node)
    try:
        _bridge_ops(names)
    except BuildError as error:
        if needy and model is not None:
            _keras.go_without_xla(model, error.message.partition("\n")[0])
            return False
        if needy:
            # TensorFlow raises its own error, unless it finds an XLA kernel or never needs one.
            _progress.say(f"cannot run {needy[0].type} under XLA: {error}")
    return True


def _from_func_graph(
    original: Any, name: Any, graph: Any, attrs: Any, *args: Any, **kwargs: Any
) -> Any:
    must_compile = (attrs or {}).get(_MUST_COMPILE)
    if getattr(must_compile, "b", must_compile) and not _prepare(graph):
        attrs = {key: value for key, value in attrs.items() if key != _MUST_COMPILE}
    return original(name, graph, attrs, *args, **kwargs)


def add_ops(names: Iterable[str], options: Mapping[str, Any]) -> None:
    """Notes the ops of a library that has been loaded. Nothing is built until XLA needs one."""
    _options.update(dict.fromkeys(names, options))
    _patching.wrap(sys.modules.get(_FUNCTIONS), "from_func_graph", _from_func_graph)
    _keras.watch_compile()


def forget_programs() -> None:
    """Makes XLA compile each function again at its next call."""
    if _bridge:
        _bridge.opkiln_xla_forget_programs()
