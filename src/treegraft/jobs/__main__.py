"""`python -m treegraft.jobs <store>/<rule>/<key>/done <gpus>` is every keyed rule's command."""

import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from treegraft.jobs.detector import ScoreDetector, TrainDetector
from treegraft.jobs.features import EmbedCorpus
from treegraft.jobs.scoring import ScoreRound
from treegraft.jobs.segmenter import TrainSegmenter
from treegraft.jobs.sharing import embed_others
from treegraft.jobs.training import LabelText, Training
from treegraft.store.provenance import write_benchmark
from treegraft.store.recipe import Recipe
from treegraft.store.runner import Runner
from treegraft.store.store import Store
from treegraft.support.errors import exit_on_error, exit_on_sigterm
from treegraft.support.memory import collect_rarely, reuse_freed_memory

CAN_USE_GPU = (
    Training | LabelText | ScoreRound | EmbedCorpus | TrainDetector | ScoreDetector | TrainSegmenter
)


def run_job(folder: Path, gpu: bool = False) -> None:
    """Run the job whose recipe is in `<store>/<rule>/<key>`. With `gpu`, a GPU is required.

    Without `gpu` the job takes a GPU if it finds one, unless the workflow has set
    TREEGRAFT_ONLY_GIVEN_GPUS: on a cluster's node, the visible GPUs may be other people's.
    """
    if not gpu and os.environ.get("TREEGRAFT_ONLY_GIVEN_GPUS"):
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    store, ref = Store(folder.parents[1]), f"{folder.parent.name}/{folder.name}"
    with ExitStack() as stack:
        on_gpu, loaded = False, dict[Any, Any]()
        if not store.has(ref) and (gpu or isinstance(store.recipe(ref, Recipe), CAN_USE_GPU)):
            from treegraft.model.nn.device import claim_gpu

            on_gpu = stack.enter_context(claim_gpu(store.root / "gpus", given=gpu))
        (runner := Runner(store)).build(ref, shared=loaded)
        if loaded and isinstance(recipe := store.recipe(ref, Recipe), EmbedCorpus):
            embed_others(runner, recipe, loaded, on_gpu)


if __name__ == "__main__":
    collect_rarely()
    reuse_freed_memory()
    exit_on_sigterm()
    marker, start = Path(sys.argv[1]), time.monotonic()
    with exit_on_error():
        run_job(marker.parent, gpu=int(sys.argv[2]) > 0)
        write_benchmark(marker.with_suffix(".benchmark.tsv"), time.monotonic() - start)
