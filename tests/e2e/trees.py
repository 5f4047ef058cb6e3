"""Small projects for the tests of folders, opkiln.ini and the compiler shims."""

import ctypes
import importlib.util
import json
from pathlib import Path


def plant(root, files):
    """Writes {relative path: text or bytes}, as a repository of its own."""
    (root / ".git").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def op(name):
    """Reads as an op's registration, and compiles in no time since it needs no TensorFlow."""
    return f'\n#define REGISTER_OP(name)\nREGISTER_OP("{name}");\n'


def kernel(name):
    return f'\n#define REGISTER_KERNEL_BUILDER(...)\nREGISTER_KERNEL_BUILDER(Name("{name}"), K);\n'


def whole(name):
    return op(name) + kernel(name)


def returning(expression, name="answer"):
    return f'\nextern "C" int {name}() {{ return {expression}; }}\n'


def call(library, name="answer"):
    """Every library needs TensorFlow's own, which loads far sooner than its Python does."""
    folder = Path(importlib.util.find_spec("tensorflow").origin).parent
    ctypes.CDLL(str(next(folder.glob("libtensorflow_framework.so*"))))
    return getattr(ctypes.CDLL(str(library)), name)()


def ask(opkiln, request, **options):
    """The events that a request gets, the result last."""
    done = opkiln("request", input=json.dumps(request) + "\n", check=False, **options)
    return [json.loads(line) for line in done.stdout.splitlines()]
