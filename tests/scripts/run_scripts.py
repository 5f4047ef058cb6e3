"""The side of tests/script_forks.py that has TensorFlow imported."""

import io
import json
import os
import runpy
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import tensorflow  # noqa: F401

from forking import serve


def run_script(argv, env, result):
    """Writes the script's exit status and its two outputs to the file `result`."""
    os.environ.clear()
    os.environ.update(env)
    sys.argv = argv
    sys.path[:1] = [os.path.dirname(argv[0]), *filter(None, env.get("PYTHONPATH", "").split(":"))]
    status, out, err = 0, io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            runpy.run_path(argv[0], run_name="__main__")
        except Exception:
            traceback.print_exc()
            status = 1
    Path(result).write_text(json.dumps([status, out.getvalue(), err.getvalue()]))


serve(globals())
