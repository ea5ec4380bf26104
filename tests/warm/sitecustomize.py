"""On PYTHONPATH, this hands a new Python's work to the fork server of `helpers.warm_python`.

That server would decline a program with its own PYTHONPATH or number of threads. So it is asked to
run this file, which then takes on the program's environment.
"""

import json
import os
import runpy
import sys
from pathlib import Path

from treegraft.support.forks import run_here, run_in_fork


def run_hidden():
    """Run the sitecustomize files that this one hides."""
    for folder in os.environ["PYTHONPATH"].split(os.pathsep):
        if (file := Path(folder, "sitecustomize.py")).exists() and not file.samefile(__file__):
            runpy.run_path(file)


if __name__ == "__main__":
    sys.orig_argv, environment = json.loads(sys.argv[1])
    os.environ.clear()
    os.environ.update(environment)
    sys.path[1:1] = environment["PYTHONPATH"].split(os.pathsep)[1:]
    run_hidden()
    if sys.orig_argv[1] == "-m":
        del sys.modules["treegraft.support.forks"]  # or running it would give a warning
        run_here(*sys.orig_argv[2:])
    else:
        sys.path[0] = str(Path(sys.orig_argv[1]).parent)
        run_here(*sys.orig_argv[1:])
else:
    if (program := [*sys.orig_argv, "-"][1]) == "-m" or "/" in program:
        server, environment = json.loads(os.environ["WARM_PYTHON"])
        command = [__file__, json.dumps([sys.orig_argv, dict(os.environ)])]
        if (status := run_in_fork(server, command, environment)) is not None:
            os._exit(status)
    run_hidden()  # the server has declined
