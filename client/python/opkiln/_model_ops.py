"""Which ops of a SavedModel TensorFlow lacks. The daemon runs this file for `opkiln explain`.

usage: python -c SCRIPT GRAPH_FILE
"""

import sys

if __name__ == "__main__" and sys.path[:1] == [""]:
    del sys.path[0]  # `python -c` puts the working folder here, which may be the model's

import importlib
import json
from typing import Any, Dict, Iterable, List, Set


def unregistered(ops: Iterable[str]) -> List[str]:
    registry = importlib.import_module("tensorflow.python.framework.op_def_registry")
    # TensorFlow 2.0 and older have no `get`.
    find = getattr(registry, "get", None) or registry.get_registered_ops().get
    return sorted(op for op in ops if find(op) is None)


def used(meta_graph: Any) -> Set[str]:
    """The library is flat, however functions nest. A node may name a function as its op."""
    graph = meta_graph.graph_def
    ops = {node.op for node in graph.node}
    for function in graph.library.function:
        ops.update(node.op for node in function.node_def)
    return ops - {function.signature.name for function in graph.library.function}


def _parse(path: str, model: Any) -> None:
    with open(path, "rb") as file:
        data = file.read()
    if path.endswith(".pbtxt"):
        importlib.import_module("google.protobuf.text_format").Parse(data.decode(), model)
    else:
        model.ParseFromString(data)
    if not model.meta_graphs:
        raise ValueError("it holds no graph")


def _main(path: str) -> None:
    report: Dict[str, object] = {"tensorflow": importlib.import_module("tensorflow").__version__}
    model = importlib.import_module("tensorflow.core.protobuf.saved_model_pb2").SavedModel()
    try:
        _parse(path, model)
    except Exception as error:  # each of protobuf's implementations has its own
        report["failure"] = " ".join(str(error).split()) or repr(error)
    else:
        report["lacking"] = unregistered({op for graph in model.meta_graphs for op in used(graph)})
    print("\nopkiln-model " + json.dumps(report), flush=True)


if __name__ == "__main__":
    _main(sys.argv[1])
