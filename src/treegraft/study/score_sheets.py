"""A layout, filled with the scores of its finished experiments."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, stdev
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treegraft.corpus.conllu import read_conllu
from treegraft.reporting.scores import attachment_scores, judge, right_arcs, tally, union
from treegraft.reporting.sheets import SIGNIFICANT, Cell, Row, Sheet
from treegraft.reporting.significance import paired_bootstrap, subset_test
from treegraft.study import recipes
from treegraft.study.layouts import RIGHT_ARC, Layout
from treegraft.study.results import Entry, Request, finished_rounds, round_scores
from treegraft.study.store import Store

AVERAGE, MISSING = "AVG", "missing"
Place = tuple[str, ...]  # the conditions of a cell: those of its row, then those of its column


@dataclass(frozen=True)
class Score:
    """Of one round of one experiment, on one or all of its test sets."""

    entry: Entry
    conditions: dict[str, Any]
    values: dict[str, float]
    job: str = ""  # the `score_round`
    tests: tuple[str, ...] = ()


def score_sheet(name: str, request: Request, layout: Layout) -> Sheet:
    store, keys, split = Store(request.store), layout.rows + layout.columns, len(layout.rows)
    scores = [score for entry in request.entries for score in _scores(store, entry, layout)]
    cells = _grouped(scores, lambda score: tuple(_text(score.conditions.get(k)) for k in keys))
    stubs = list(dict.fromkeys(place[:split] for place in cells))
    groups = list(dict.fromkeys(place[split:] for place in cells))
    if layout.columns[:1] == ("kind",):
        groups.sort(key=lambda group: group[0] == "cross")
    if layout.average:
        stubs.append((AVERAGE, *[""] * (split - 1)))
        for group in groups:
            cells[stubs[-1] + group] = [
                s for stub in stubs[:-1] for s in cells.get(stub + group, [])
            ]
    tallies = cache(lambda job, test: _tallies(store, job, test))

    def filled(place: Place) -> Iterator[Cell]:
        own, other = cells.get(place, []), []
        if layout.baseline and "label" in keys and place[keys.index("label")] != layout.baseline:
            at_baseline = dict(zip(keys, place, strict=True)) | {"label": layout.baseline}
            other = cells.get(tuple(at_baseline.values()), [])
        tests = _significance(own, other, tallies, layout.subset_test)
        return (_cell(own, metric, tests.get(metric, {})) for metric in layout.metrics)

    rows = [Row(stub=s, cells=tuple(c for g in groups for c in filled(s + g))) for s in stubs]
    return Sheet(
        name=name,
        title=layout.title,
        stubs=layout.rows,
        columns=tuple((" ".join(g).strip(), m.upper()) for g in groups for m in layout.metrics),
        rows=tuple(rows),
        notes=tuple(filter(None, _notes(request, layout, rows, scores))),
    )


def _scores(store: Store, entry: Entry, layout: Layout) -> Iterator[Score]:
    conditions = entry.conditions
    if entry.gap:
        yield Score(entry, conditions, {})
        return
    if conditions["system"] == RIGHT_ARC:
        gold = list(read_conllu(store.path(entry.ref, recipes.CORPUS)))
        found = attachment_scores(gold, map(right_arcs, gold), conditions["unscored_tags"])
        yield Score(entry, conditions, {"uas": found.uas})
        return
    run, _ = finished_rounds(store, entry.ref)
    limit = len(store.recipe(entry.ref, recipes.FinishExperiment).rounds)
    chosen: dict[Any, recipes.Round] = {"last": run[-1]}
    if layout.rounds == "first_and_last":
        chosen = {"first": run[0], **chosen}
    elif layout.rounds == "all":  # one that stopped early keeps its last score
        chosen = {number: run[:number][-1] for number in range(1, limit + 1)}
    first = round_scores(store, run[0])["tests"]
    apart = "treebank" in layout.rows + layout.columns
    for names in [(name,) for name in first] if apart else [tuple(first)]:
        start = union([first[name] for name in names])
        for number, round_ in chosen.items():
            tests = round_scores(store, round_)["tests"]
            values = union([tests[name] for name in names])
            values = {m: value - layout.gain * start[m] for m, value in values.items()}
            where = {"round": number, "treebank": "+".join(names)}
            yield Score(entry, conditions | where, values, round_.scores, names)


def _cell(scores: Sequence[Score], metric: str, tests: dict[str, float]) -> Cell:
    """The mean over repeats, of each repeat's mean over whatever the layout does not tell apart."""
    if any(score.entry.gap for score in scores):
        return Cell(value=MISSING)
    if not scores or any(metric not in score.values for score in scores):
        return Cell()
    repeats = _grouped(scores, lambda score: score.conditions["repeat"]).values()
    means = [fmean(score.values[metric] for score in repeat) for repeat in repeats]
    return Cell(
        value=fmean(means),
        sd=stdev(means) if len(means) > 1 else None,
        p=tests.get("p"),
        p_subsets=tests.get("p_subsets"),
        runs=tuple(dict.fromkeys(score.entry.ref for score in scores)),
        differences=tuple(dict.fromkeys(d for score in scores for d in score.entry.differences)),
    )


def _tallies(store: Store, job: str, test: str) -> NDArray[np.int64]:
    recipe = store.recipe(job, recipes.ScoreRound)
    paths = (
        store.path(recipe.tests[test].corpus, recipes.CORPUS),
        store.path(job, f"tests/{test}.conllu"),
    )
    gold, predicted = map(read_conllu, paths)
    return np.array([tally(found) for *_, found in judge(gold, predicted, recipe.unscored_tags)])


def _significance(
    ours: Sequence[Score],
    theirs: Sequence[Score],
    tallies: Callable[[str, str], NDArray[np.int64]],
    with_subsets: bool,
) -> dict[str, dict[str, float]]:
    """On the same test sets, with each sentence's counts averaged over the runs that scored it."""
    sides = []
    for scores in (ours, theirs):
        jobs = (
            (score.conditions["target"], test, score.job)
            for score in scores
            for test in score.tests
        )
        sides.append(_grouped(jobs, lambda job: job[:2]))
    if not sides[0] or sides[0].keys() != sides[1].keys():
        return {}
    pooled = [
        np.concatenate(
            [np.mean([tallies(job, key[1]) for *_, job in side[key]], 0) for key in sides[0]]
        )
        for side in sides
    ]
    tests = paired_bootstrap(*pooled)
    for metric, p in subset_test(*pooled).items() if with_subsets else ():
        tests[metric]["p_subsets"] = p
    return tests


def _notes(
    request: Request, layout: Layout, rows: Sequence[Row], scores: Sequence[Score]
) -> Iterator[str]:
    cells = [cell for row in rows for cell in row.cells]
    yield layout.note
    yield from dict.fromkeys(entry.gap or "" for entry in request.entries)
    unscored = {s.conditions["treebank"]: s.conditions.get("unscored_tags") for s in scores}
    without = ", ".join(treebank for treebank, tags in unscored.items() if tags)
    yield (
        f"{'Points gained over round 1' if layout.gain else 'Percent'} on {layout.scored_on} sets, "
        "with gold words and UPOS; subtypes ignored; "
        f"punctuation counted{f', but not in {without}' if without else ''}."
    )
    if not {*layout.metrics} <= {"uas", "las"}:
        yield "Untagged scores are from gold words alone, and UPOS is the parser's own accuracy."
    treebanks = {s.conditions["target"]: request.treebanks[s.conditions["target"]] for s in scores}
    if "treebank" not in layout.rows + layout.columns:
        yield f"Scored on {', '.join(treebanks.values())}."
    if any(cell.sd is not None for cell in cells):
        yield "Mean ± standard deviation over repeats."
    if any(cell.p is not None for cell in cells):
        yield (
            f'* differs from "{layout.baseline}" at p < {SIGNIFICANT}, by a paired bootstrap over '
            "test sentences, which does not allow for the luck of the seeds."
        )
    if any(cell.p_subsets is not None for cell in cells):
        yield "† is higher by the paper's far more lenient test, on 1,000 samples of 50 sentences."
    yield request.notice


def _text(condition: object) -> str:
    return "" if condition is None else str(condition)


def _grouped(items: Iterable[Any], key: Callable[[Any], Hashable]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)
