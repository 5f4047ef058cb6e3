"""The other side of tests/forks.py.

Each line of input is [FOLDER, LOG, FUNCTION, ARGUMENTS] in JSON. The function runs in a fork, in
that folder, with its output in the log. The answer is a line with the fork's wait status.
"""

import json
import os
import signal
import sys
import traceback


def failure(function, *args, **keywords):
    try:
        function(*args, **keywords)
    except Exception as error:
        return error
    raise AssertionError("it did not fail")


def serve(functions):
    sys.path[0] = ""  # as in a notebook, imports search the working folder
    for line in sys.stdin:
        folder, log, function, arguments = json.loads(line)
        if os.fork() == 0:
            signal.alarm(600)
            os.chdir(folder)
            os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
            os.dup2(2, 1)
            try:
                functions[function](*arguments)
                sys.stdout.flush()
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        print(os.wait()[1], flush=True)
