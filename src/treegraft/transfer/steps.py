"""`treegraft transfer` from start to end."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treegraft.corpus.conllu import read_conllu
from treegraft.corpus.text import sample
from treegraft.files import atomic, write_lines
from treegraft.progress import report
from treegraft.reporting.scores import union
from treegraft.study.launch import Launch
from treegraft.study.results import round_scores
from treegraft.transfer.card import card, scores
from treegraft.transfer.duration import minutes_for
from treegraft.transfer.familiarity import familiarity
from treegraft.transfer.inputs import MAX_LEARNT_WORDS, Inputs
from treegraft.transfer.study import FEWEST_TO_VALIDATE, SYSTEM, TARGET, study_of
from treegraft.transfer.workflow import run_study, steps_left

if TYPE_CHECKING:
    from treegraft.model.parser import Parser

SHOWN = 5


def make_parser(
    inputs: Inputs, quick: bool, changes: Mapping[str, Any], cache: Path, output: Path | None
) -> None:
    """Without an `output`, it only says what it would do."""
    launch = Launch(study_of(inputs, quick, changes, cache))
    _show_text(inputs)
    report(launch.plan.download_notice() or "There is nothing to download.")
    minutes = minutes_for(launch.store, steps_left(launch))
    report(f"On this machine's CPU it will take roughly {minutes} min, downloads aside.")
    report(f"The work is kept in {cache}.")
    if output is None:
        return
    from treegraft.model.pretrained import load_pretrained
    from treegraft.model.storage import export_parser

    with atomic(output.resolve()) as folder:
        folder.mkdir()  # now, so that a place that cannot be written costs no training
        encoder = launch.study.system(SYSTEM, TARGET, 1).transformer or ""
        report(verdict := str(familiarity(inputs.text, load_pretrained(encoder, 1)[0])))
        run_study(launch)
        about = _about(inputs, launch) | {"encoder": encoder, "familiarity": verdict}
        export_parser(finished_parser(inputs, launch), folder, about)
        write_lines(folder / "README.md", card(about))
    report("\n".join([*scores(about), verdict, f"The parser is in {output}."]))


def finished_parser(inputs: Inputs, launch: Launch) -> "Parser":
    """The parser that the user gets, once the study has run."""
    from treegraft.jobs.loading import final_parser

    parser = final_parser(next(iter(launch.plan.outcomes.values())), launch.store)
    parser.spelling = inputs.spelling
    # A parser is far too sure of itself in a new language. These were chosen on dev sets.
    parser.temperature = 2.0 if inputs.annotated else 3.0
    return parser


def _show_text(inputs: Inputs) -> None:
    words = sum(map(len, inputs.text))
    report(f"Read {len(inputs.text):,} different sentences, with {words:,} words. Some of them:")
    for sentence in sample(inputs.text, SHOWN, seed=0, key=lambda sentence: sentence.words()):
        shown = (form if form.isprintable() else repr(form)[1:-1] for form in sentence.forms)
        report("  " + " | ".join(shown))
    if inputs.too_long:
        report(f"Left out {inputs.too_long:,} of more than {MAX_LEARNT_WORDS} words.")
    report("If they are cut wrongly, press Ctrl-C and see --lines and --word-chars.")


def _about(inputs: Inputs, launch: Launch) -> dict[str, Any]:
    own, *folds = (round_scores(launch.store, rounds[-1]) for rounds in launch.plan.rounds.values())
    text = launch.study.languages[TARGET].words
    assert text
    return {
        "treegraft": version("treegraft"),
        "language": inputs.spelling.language,
        "files": inputs.names,
        "sentences": sum(1 for _ in read_conllu(text)),
        "trees": len(inputs.annotated),
        "trees_needed": FEWEST_TO_VALIDATE,
        "settings": launch.study.systems[SYSTEM],
        "source_dev": own["source_dev"],
        "folds": len(folds),
        "cross_validation": union([test for fold in folds for test in fold["tests"].values()]),
    }
