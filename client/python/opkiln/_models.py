"""What the SavedModel hook does when it fires."""

from __future__ import annotations

import importlib
import os
import sys
import sysconfig
from typing import Any, Callable

from . import _model_ops
from ._errors import BuildError, disguise


def _script_folder() -> str | None:
    """None for no script, or for an installed one such as pytest or a notebook's kernel."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    if not isinstance(script, str):
        return None
    if not os.path.isabs(script):
        # Before Python 3.9. The program may have changed its working folder since.
        beside = (os.path.join(str(entry), os.path.basename(script)) for entry in sys.path)
        script = next((p for p in beside if os.path.isabs(p) and os.path.isfile(p)), script)
    if not os.path.isfile(script):
        return None
    folder = os.path.dirname(os.path.realpath(script))
    own = (os.path.realpath(sysconfig.get_path(name)) + os.sep for name in ("stdlib", "scripts"))
    installed = {"site-packages", "dist-packages"} & set(folder.split(os.sep))
    return None if installed or (folder + os.sep).startswith(tuple(own)) else folder


def _supply(model: str, lacking: list[str]) -> None:
    from . import _client, _loader, _progress

    places = list(filter(None, [os.curdir, _script_folder()]))
    members = {"model": model, "paths": places, "arguments": lacking}
    answer = _client.request("locate", members)["data"]
    if answer["action"] != "build":
        raise BuildError("source", answer["reason"], answer["fix"])
    sources = {}
    libraries: dict[tuple[str, str], list[str]] = {}
    for op in answer["ops"]:
        (provider,) = op["providers"]
        sources[op["name"]] = provider["source"]
        libraries.setdefault((provider["folder"], provider["library"]), []).append(op["name"])
    for (folder, library), ops in libraries.items():
        files = ", ".join(sorted({sources[op] for op in ops}))
        _progress.note(f"the model needs {', '.join(ops)}; using {files}")
        _loader.load_sources([folder], {"only": library, "model": model})
    left = _model_ops.unregistered(lacking)
    if left:
        raise BuildError(
            "source",
            f"the model needs {left[0]}, and {sources[left[0]]} does not register it when it is "
            "built: an #if may leave it out",
            "set the macro in an opkiln.ini, or call opkiln.load with `defines` before you load "
            "the model",
        )


def _like(error: BuildError, original: Exception) -> BuildError:
    """`error`, for a caller that catches what TensorFlow raises."""
    errors = importlib.import_module("tensorflow.python.framework.errors_impl")
    if isinstance(original, errors.OpError):
        return disguise(error, type(original), None, None, error.message)
    kind = next(kind for kind in type(original).__mro__ if kind.__module__ == "builtins")
    return error if isinstance(error, kind) else disguise(error, kind, error.message)


def load_with_ops(folder: Any, meta_graph: Any, load: Callable[[], Any]) -> Any:
    """Calls `load`, once the ops that the graph lacks are built from the project's sources."""
    lacking = _model_ops.unregistered(_model_ops.used(meta_graph))
    if not lacking:
        return load()
    from . import _progress

    name = os.fsdecode(folder)
    try:
        _supply(os.path.abspath(name[len("file://") :] if name[:7] == "file://" else name), lacking)
    except BuildError as error:
        failure = error
    else:
        return load()
    _progress.say(f"cannot supply the ops of {name}: {failure}")
    # TensorFlow does not look into a version 1 graph's functions until they run.
    try:
        return load()
    except Exception as error:
        if not any(op in str(error) for op in lacking):
            raise
        raise _like(failure, error) from error
