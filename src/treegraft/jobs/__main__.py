"""`python -m treegraft.jobs <store>/<rule>/<key>/done` is the command of every keyed rule."""

import sys
from pathlib import Path

from treegraft.errors import exit_on_error
from treegraft.jobs import run_job

with exit_on_error():
    run_job(Path(sys.argv[1]).parent)
