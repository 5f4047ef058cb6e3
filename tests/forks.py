"""Runs many functions of one script, each in a process of its own, for one import of TensorFlow."""

import json
import subprocess

from support import SCRIPTS


class Forks(subprocess.Popen):
    """A script of tests/scripts that ends in forking.serve. Most assertions are in its functions."""

    def __init__(self, opkiln, script, env=None, python=None):
        super().__init__(
            [python or opkiln.python, SCRIPTS / script],
            env=opkiln.environ({"PYTHONDONTWRITEBYTECODE": "1", **(env or {})}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, folder, log, function, arguments):
        print(json.dumps([str(folder), str(log), function, arguments]), file=self.stdin, flush=True)
        assert self.stdout.readline() == "0\n", log.read_text()
        return log.read_text()
