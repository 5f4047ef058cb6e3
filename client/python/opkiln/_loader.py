"""Loads built libraries into TensorFlow.

TensorFlow can neither unload a library nor replace an op. Given a second definition it keeps the
first silently, and is left with two sets of kernels. So clashes are refused before loading.
"""

from __future__ import annotations

import hashlib
import importlib
import os
import sys
import threading
from types import ModuleType
from typing import Any, Mapping, NamedTuple

from . import _builds, _progress
from ._errors import BuildError
from ._wire import Message

RESTART = "restart Python (in a notebook, the kernel)"


class Loaded(NamedTuple):
    name: str
    sources: tuple[str, ...]
    ops: frozenset[str]
    module: ModuleType


_by_path: dict[str, Loaded] = {}  # the cache's files never change
_by_digest: dict[bytes, Loaded] = {}
_merged: dict[tuple[str, ...], ModuleType] = {}
_lock = threading.RLock()


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_lock)


def copy_ops(source: ModuleType, target: ModuleType) -> None:
    vars(target).update(item for item in vars(source).items() if not item[0].startswith("__"))


def _is_registered(op: str) -> bool:
    registry = importlib.import_module("tensorflow.python.framework.op_def_registry")
    if hasattr(registry, "get"):
        return registry.get(op) is not None
    return op in registry.get_registered_ops()  # TensorFlow 2.0 and older


def _is_mapped(path: str) -> bool:
    try:
        with open("/proc/self/maps", "rb") as maps:
            return b" %s\n" % os.fsencode(os.path.realpath(path)) in maps.read()
    except OSError:
        return False


def _refuse_clash(library: Message, sources: tuple[str, ...], ops: frozenset[str]) -> None:
    name = library["name"]
    for old in _by_digest.values():
        shared = ops & old.ops
        if (old.name, old.sources) == (name, sources) and (shared or not ops):
            raise BuildError(
                "restart",
                f"{name} has changed since this process loaded it (in its sources, options or "
                "GPUs), and TensorFlow cannot unload the old code",
                f"{RESTART}; the new library is already built",
            )
        if shared:
            raise BuildError(
                "restart",
                f"{name} registers the op {min(shared)}, which this process already has from "
                f"{old.name} ({', '.join(old.sources)})",
                f"{RESTART} and load only one of the two, or rename the op in one",
            )
    taken = sorted(filter(_is_registered, ops))
    if taken and not _is_mapped(library["path"]):
        raise BuildError(
            "restart",
            f"{name} registers the op {taken[0]}, which TensorFlow already has, as its own or "
            "from another library",
            f"{RESTART} without that library, or rename the op",
        )


def _why_no_gpu(tf: Any, library: Message) -> str | None:
    # Asking TensorFlow for its devices would start CUDA, which fixes CUDA_VISIBLE_DEVICES and
    # breaks a later fork. Only what is already known is used.
    if not tf.test.is_built_with_cuda():
        return None  # the build has already reported that
    if library.get("gpus") == 0:
        return "the NVIDIA driver shows none"
    context = getattr(sys.modules.get("tensorflow.python.eager.context"), "_context", None)
    devices = getattr(context, "_physical_devices", None)
    if devices and not any(device.device_type == "GPU" for device in devices):
        return "it lists none"
    return None


def _load_new(tf: Any, library: Message, sources: tuple[str, ...]) -> Loaded:
    name, path, ops = library["name"], library["path"], frozenset(library.get("ops") or ())
    _refuse_clash(library, sources, ops)
    load_op_library = getattr(tf.load_op_library, "_opkiln_original", tf.load_op_library)
    retry = _is_mapped(path)
    try:
        module = load_op_library(path)
    except tf.errors.OpError as error:
        fix = f"opkiln explain {path}"
        if not isinstance(error, tf.errors.NotFoundError):
            fix = f"correct the op's registration, then {RESTART}"
        raise BuildError("load", f"TensorFlow refused {name}: {error.message}", fix) from error
    # A refused library stays mapped, and a second try succeeds with nothing in it.
    if retry and not all(map(_is_registered, ops)):
        raise BuildError("restart", f"an earlier attempt to load {name} failed", RESTART)
    reason = _why_no_gpu(tf, library) if library.get("gpu_only") else None
    if reason:
        _progress.note(
            f"{name} has GPU kernels only, and TensorFlow sees no GPU ({reason}), so its ops "
            "cannot run here; `opkiln doctor` says more"
        )
    return Loaded(name, sources, ops, module)


def _load_library(library: Message, paths: list[str]) -> ModuleType:
    path = library["path"]
    if path not in _by_path:
        tf = importlib.import_module("tensorflow")  # not under the lock: imports have their own
        with open(path, "rb") as file:
            digest = hashlib.sha256(file.read()).digest()
        sources = tuple(sorted(map(os.path.realpath, paths)))
        with _lock:
            if digest not in _by_digest:
                _by_digest[digest] = _load_new(tf, library, sources)
            _by_path[path] = _by_digest[digest]
    return _by_path[path].module


def load_sources(paths: _builds.Paths, options: Mapping[str, Any]) -> ModuleType:
    names = _builds.texts(paths)
    modules = [_load_library(library, names) for library in _builds.build_libraries(names, options)]
    if len(modules) == 1:
        return modules[0]
    key = tuple(module.__name__ for module in modules)
    if key not in _merged:
        merged = ModuleType(os.path.basename(os.path.abspath(names[0])))
        for module in modules:
            copy_ops(module, merged)
        _merged.setdefault(key, merged)
    return _merged[key]
