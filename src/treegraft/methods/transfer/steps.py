"""`treegraft transfer` from start to end."""

import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from platformdirs import user_cache_path

from treegraft.corpus.partial import is_whole
from treegraft.corpus.text import sample
from treegraft.errors import Stopped
from treegraft.evaluation.scores import union
from treegraft.files import atomic, write_lines
from treegraft.jobs.downloads import download_notice
from treegraft.jobs.migration import open_store
from treegraft.jobs.rounds import finished_rounds, round_scores
from treegraft.methods import adapting
from treegraft.methods.data_root import DataRoot
from treegraft.methods.transfer.card import card, scores
from treegraft.methods.transfer.inputs import MAX_LEARNT_WORDS, Inputs
from treegraft.methods.transfer.plan import FEWEST_TO_VALIDATE, TransferPlan, plan_transfer
from treegraft.pipeline.familiarity import expectation, familiarity
from treegraft.progress import report
from treegraft.store.runner import Runner
from treegraft.store.store import Store

if TYPE_CHECKING:
    from treegraft.pipeline.pipeline import Pipeline

SHOWN = 5


def cache_folder(given: Path | None) -> Path:
    return Path(
        given or os.environ.get("TREEGRAFT_CACHE") or user_cache_path("treegraft")
    ).resolve()


def make_parser(
    inputs: Inputs,
    quick: bool,
    cross_validate: bool,
    changes: Mapping[str, Any],
    cache: Path,
    output: Path | None,
    device: str,
    stop: Callable[[], bool],
) -> None:
    """Without an `output`, it only says what it would do."""
    runner = Runner(store := open_store(cache / "store"), device, stop)
    plan = plan_transfer(inputs, quick, changes, DataRoot(store, cache), device)
    plan = plan if cross_validate else replace(plan, folds=[])
    jobs = [plan.experiment, *plan.folds]
    _show_text(inputs)
    downloads = download_notice(store, runner.unfinished(jobs))
    report("\n".join(["Yet to download:", *downloads] if downloads else ["Nothing to download."]))
    minutes = runner.minutes_for(jobs)
    report(f"On this machine's CPU it will take roughly {minutes} min, downloads aside.")
    report(f"The work is kept in {cache}.")
    if output is None:
        return
    from treegraft.nn.transformer.pretrained import load_pretrained
    from treegraft.pipeline.folder import coverage_of, export_pipeline

    with atomic(output.resolve()) as folder:
        folder.mkdir()  # now, so that a place that cannot be written costs no training
        encoder = plan.system.transformer or ""
        tokenizer = load_pretrained(encoder, 1)[0]
        if plan.start and (pool := coverage_of(plan.start)):
            verdict = expectation(inputs.spelling.language, pool, inputs.text, tokenizer)
        else:
            verdict = str(familiarity(inputs.text, tokenizer))
        report(verdict)
        try:
            runner.run(jobs)
        except (KeyboardInterrupt, Stopped):
            report("Stopped. The same command will go on from here.")
            raise
        about = _about(inputs, plan, store) | {"encoder": encoder, "familiarity": verdict}
        export_pipeline(finished_pipeline(inputs, plan, store), folder, about)
        write_lines(folder / "README.md", card(about))
        if plan.start:
            shutil.copyfile(plan.start / "README.md", folder / "README-world.md")
    report("\n".join([*scores(about), verdict, f"The parser is in {output}."]))


def finished_pipeline(inputs: Inputs, plan: TransferPlan, store: Store) -> "Pipeline":
    """What the user gets, once the jobs have run."""
    from treegraft.jobs.loading import final_annotator
    from treegraft.pipeline.pipeline import Pipeline

    # A parser is far too sure of itself in a new language. These were chosen on dev sets.
    temperature = 2.0 if inputs.annotated else 3.0
    if plan.start:
        temperature = adapting.TEMPERATURE
    annotator = final_annotator(plan.experiment, store)
    return Pipeline(annotator, inputs.spelling, temperature, None, inputs.segmenter, inputs.lessons)


def _show_text(inputs: Inputs) -> None:
    words = sum(map(len, inputs.text))
    report(f"Read {len(inputs.text):,} different sentences, with {words:,} words. Some of them:")
    for sentence in sample(inputs.text, SHOWN, seed=0, key=lambda sentence: sentence.words()):
        shown = (form if form.isprintable() else repr(form)[1:-1] for form in sentence.forms)
        report("  " + " | ".join(shown))
    if inputs.too_long:
        report(f"Left out {inputs.too_long:,} of more than {MAX_LEARNT_WORDS} words.")
    report("If they are cut wrongly, press Ctrl-C and see --lines and --word-chars.")


def _about(inputs: Inputs, plan: TransferPlan, store: Store) -> dict[str, Any]:
    last = (finished_rounds(store, ref)[0][-1] for ref in (plan.experiment, *plan.folds))
    final, *folds = (round_scores(store, round_) for round_ in last)
    return {
        "treegraft": version("treegraft"),
        "language": inputs.spelling.language,
        "start": plan.start and plan.start.name,
        "files": inputs.names,
        "licences": inputs.licences,
        "sentences": plan.sentences,
        "trees": len(inputs.annotated),
        "whole_trees": sum(map(is_whole, inputs.annotated)),
        "trees_needed": FEWEST_TO_VALIDATE,
        "settings": plan.settings,
        "source_dev": final["source_dev"],
        "folds": len(folds),
        "cross_validation": union([test for fold in folds for test in fold["tests"].values()]),
    }
