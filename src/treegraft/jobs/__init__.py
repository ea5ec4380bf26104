"""What each rule does: a function of the rule's name, from a recipe to a folder of results."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from treegraft.files import write_json
from treegraft.progress import report
from treegraft.study.provenance import RECORD, record
from treegraft.study.recipes import RECIPES, Recipe
from treegraft.study.store import Store

# Imported only when needed: torch, UDPipe and fastText each take their time.
STAGES: dict[str, Sequence[str]] = {
    "download": [rule for rule in RECIPES if rule.startswith("download_")],
    "text": (
        "prepare_treebank",
        "extract_wikipedia",
        "select_text",
        "train_tagger",
        "tag_text",
        "tokenise_text",
    ),
    "vectors": (
        "tokenise_parallel",
        "align_words",
        "import_alignments",
        "read_vectors",
        "train_vectors",
        "project_vectors",
        "map_vectors",
    ),
    "train": ("tune_transformer", "embed_corpus", "train_member", "label_text", "score_round"),
    "detector": ("train_detector", "score_detector"),
    "rounds": ("decide_round", "finish_experiment"),
}


def run_job(folder: Path, gpu: bool = False) -> None:
    """Make the result of the recipe in `<store>/<rule>/<key>`; with `gpu`, on one or not at all."""
    store, rule = Store(folder.parents[1]), folder.parent.name
    ref = f"{rule}/{folder.name}"
    stage = next(stage for stage, rules in STAGES.items() if rule in rules)

    def make(out: Path) -> None:
        report(f"{rule}: {store.label(ref)}")
        start = time.monotonic()
        with ExitStack() as stack:
            if gpu:
                from treegraft.model.device import claim_gpu

                stack.enter_context(claim_gpu(store.root / "gpus"))
            job = getattr(import_module(f"{__name__}.{stage}"), rule)
            job(store.recipe(ref, Recipe), store, out)
        write_json(out / RECORD, record(store, ref, out, time.monotonic() - start))

    store.build(ref, make)
