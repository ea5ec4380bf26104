"""Scoring one file against another."""

from collections.abc import Collection, Iterable
from dataclasses import asdict
from itertools import tee
from pathlib import Path
from typing import Any

from treegraft.corpus.conllu import read_trees
from treegraft.errors import InputError, suggest
from treegraft.evaluation.breakdown import GROUPINGS, Breakdown
from treegraft.evaluation.scores import judge, tally, total
from treegraft.files import STDIN


def score_files(
    gold: Path, predicted: Path, by: Iterable[str], against: Path | None, unscored: Collection[str]
) -> dict[str, Any]:
    for grouping in (groupings := dict.fromkeys(map(str, by))):
        if grouping not in GROUPINGS:
            raise InputError(
                f"by: there is no grouping '{grouping}'; {suggest(grouping, GROUPINGS)}"
            )
    if [gold, predicted, against].count(STDIN) > 1:
        raise InputError("only one of the files can be standard input")
    guesses = [predicted, *filter(None, [against])]
    judged = [
        judge(truth, read_trees(path), unscored)
        for truth, path in zip(tee(read_trees(gold), len(guesses)), guesses, strict=True)
    ]
    breakdowns = list(map(Breakdown, groupings))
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
        from treegraft.evaluation.significance import Stratum, paired_bootstrap

        found["against"] = paired_bootstrap(Stratum(ours, theirs))
    return found
