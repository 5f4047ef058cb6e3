"""Runs scripts that need a TensorFlow with no op loaded, for the price of one import."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support import SCRIPTS

NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}


def with_bytecode(tmp_path_factory, python=sys.executable):
    """The environment for a Python without a GPU that imports TensorFlow.

    The Makefile installs that without bytecode, and compiling is most of an import's time. The old
    Python cannot keep bytecode outside its environment.
    """
    if python != sys.executable:
        return NO_GPU
    prefix = tmp_path_factory.getbasetemp() / "bytecode"
    return {**NO_GPU, "PYTHONPYCACHEPREFIX": prefix, "PYTHONDONTWRITEBYTECODE": None}


@contextmanager
def fork_server(opkiln, tmp_path_factory, python=sys.executable):
    """Yields a function like `Opkiln.script`, which takes the Opkiln whose cache to use."""
    argv = [python, SCRIPTS / "run_scripts.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    start = opkiln.environ(with_bytecode(tmp_path_factory, python))
    with subprocess.Popen(argv, env=start, text=True, **pipes) as server:

        def run(runner, script, *args, cwd="/", env=None, check=True):
            words = [str(word) for word in (SCRIPTS / script, *args)]
            with tempfile.TemporaryDirectory() as logs:
                request = [str(cwd), runner.environ({**NO_GPU, **(env or {})}), words, logs]
                print(json.dumps(request), file=server.stdin, flush=True)
                status = int(server.stdout.readline())
                out, err = (Path(logs, name).read_text() for name in ("stdout", "stderr"))
            assert status == 0 or not check, out + err
            assert os.WIFEXITED(status), out + err
            return subprocess.CompletedProcess(words, os.WEXITSTATUS(status), out, err)

        yield run
