"""`python -m treegraft.jobs <store>/<rule>/<key>/done <gpus>` is every keyed rule's command."""

import sys
from contextlib import ExitStack
from pathlib import Path

from treegraft.collector import collect_rarely, reuse_freed_memory
from treegraft.errors import exit_on_error
from treegraft.store.runner import Runner
from treegraft.store.store import Store


def run_job(folder: Path, gpu: bool = False) -> None:
    """Make the result of the recipe in `<store>/<rule>/<key>`; with `gpu`, on one or not at all."""
    store, ref = Store(folder.parents[1]), f"{folder.parent.name}/{folder.name}"
    with ExitStack() as stack:
        if gpu and not store.has(ref):
            from treegraft.nn.device import claim_gpu

            stack.enter_context(claim_gpu(store.root / "gpus"))
        Runner(store).build(ref)


if __name__ == "__main__":
    collect_rarely()
    reuse_freed_memory()
    with exit_on_error():
        run_job(Path(sys.argv[1]).parent, gpu=int(sys.argv[2]) > 0)
