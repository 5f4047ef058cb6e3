"""Import TensorFlow once, and run each script in a fork. tests/script_forks.py is the other side.

Each line of input is [FOLDER, ENVIRONMENT, ARGV, LOGS] in JSON. The answer is the wait status.
"""

import json
import os
import runpy
import signal
import sys
import traceback

import tensorflow  # noqa: F401


def run(folder, env, argv, logs):
    signal.alarm(600)
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(os.path.join(logs, name), os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = argv
    sys.path[:1] = [os.path.dirname(argv[0]), *filter(None, env.get("PYTHONPATH", "").split(":"))]
    runpy.run_path(argv[0], run_name="__main__")


for line in sys.stdin:
    if os.fork() == 0:
        status = 0
        try:
            run(*json.loads(line))
        except BaseException:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        os._exit(status)
    print(os.wait()[1], flush=True)
