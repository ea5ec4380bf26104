"""`python -m treegraft.jobs <store>/<rule>/<key>/done <gpus>` is every keyed rule's command."""

import sys
from pathlib import Path

from treegraft.collector import collect_rarely, reuse_freed_memory
from treegraft.errors import exit_on_error
from treegraft.jobs import run_job

collect_rarely()
reuse_freed_memory()
with exit_on_error():
    run_job(Path(sys.argv[1]).parent, gpu=int(sys.argv[2]) > 0)
