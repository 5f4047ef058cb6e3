"""Runs scripts that need a TensorFlow with no op loaded, for the price of one import."""

import json
import subprocess
import sys
from contextlib import contextmanager

from forks import Forks
from support import SCRIPTS

NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}


@contextmanager
def fork_server(opkiln, tmp_path_factory, python=sys.executable):
    """Yields a function like `Opkiln.script`, which takes the Opkiln whose cache to use."""
    with Forks(opkiln, "run_scripts.py", NO_GPU, python) as server:

        def run(runner, script, *args, cwd="/", env=None, check=True):
            argv = [str(word) for word in (SCRIPTS / script, *args)]
            logs = tmp_path_factory.mktemp("fork")
            arguments = [argv, runner.environ({**NO_GPU, **(env or {})}), str(logs / "result")]
            server.run(cwd, logs / "log", "run_script", arguments)
            done = subprocess.CompletedProcess(argv, *json.loads((logs / "result").read_text()))
            assert done.returncode == 0 or not check, done.stdout + done.stderr
            return done

        yield run
