"""`treegraft evaluate`."""

import json
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from treegraft.errors import InputError
from treegraft.files import STDIN


class Grouping(StrEnum):
    RELATION = "relation"
    ARC_LENGTH = "arc-length"
    SENTENCE_LENGTH = "sentence-length"


def evaluate(
    gold: Annotated[Path, typer.Argument(help="The right trees, as CoNLL-U.")],
    predicted: Annotated[
        Path, typer.Argument(help="Trees of the same words; - is standard input.")
    ],
    by: Annotated[
        list[Grouping] | None, typer.Option(help="Also score each such group. Repeatable.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(help="Another prediction, for a paired bootstrap test.")
    ] = None,
    unscored: Annotated[
        list[str] | None,
        typer.Option("--ignore", help="Leave out words with this gold UPOS or XPOS. Repeatable."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Print UAS and LAS, with punctuation counted and relation subtypes ignored."""
    from itertools import tee

    from treegraft.corpus.conllu import read_trees
    from treegraft.reporting.breakdown import Breakdown
    from treegraft.reporting.scores import judge, tally, total

    if [gold, predicted, against].count(STDIN) > 1:
        raise InputError("only one of the files can be standard input")
    guesses = [predicted, *filter(None, [against])]
    judged = [
        judge(truth, read_trees(path), unscored or ())
        for truth, path in zip(tee(read_trees(gold), len(guesses)), guesses, strict=True)
    ]
    breakdowns = [Breakdown(grouping.value) for grouping in dict.fromkeys(by or ())]
    ours, theirs = [], []
    for (truth, guess, verdicts), *others in zip(*judged, strict=True):
        ours.append(tally(verdicts))
        theirs += [tally(other) for *_, other in others]
        for breakdown in breakdowns:
            breakdown.add(truth, guess, verdicts)

    found: dict[str, Any] = asdict(total(ours))
    if breakdowns:
        found["by"] = {breakdown.by: breakdown.rows() for breakdown in breakdowns}
    if against:
        from treegraft.reporting.significance import paired_bootstrap

        found["against"] = paired_bootstrap(ours, theirs)
    print(json.dumps(found) if as_json else _as_text(found))


def _as_text(found: dict[str, Any]) -> str:
    lines = [f"UAS {found['uas']:.2f}", f"LAS {found['las']:.2f}"]
    lines.append(f"{found['words']:,} words in {found['sentences']:,} sentences")
    for by, rows in found.get("by", {}).items():
        lines += ["", f"{by:<16}{'words':>8}{'UAS':>8}{'LAS':>8}{'precision':>11}"]
        for name, row in rows.items():
            uas, las, precision = (
                "NA" if row[key] is None else f"{row[key]:.2f}"
                for key in ("uas", "las", "precision")
            )
            lines.append(f"{name:<16}{row['words']:>8,}{uas:>8}{las:>8}{precision:>11}")
    if tests := found.get("against"):
        lines += ["", "Gain over the other prediction, by a paired bootstrap over sentences:"]
        form = "{difference:+.2f}, 95% interval {low:+.2f} to {high:+.2f}, p = {p:.4f}"
        lines += [f"{metric.upper()} {form.format(**test)}" for metric, test in tests.items()]
    return "\n".join(lines)
