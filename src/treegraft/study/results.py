"""Reading finished experiments back from the store."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import Field

from treegraft.files import read_json
from treegraft.reporting.scores import UNTAGGED, union
from treegraft.settings import Record
from treegraft.study import recipes
from treegraft.study.layouts import Layout
from treegraft.study.store import Store
from treegraft.training.self_training import first_stop

SCORING = {"track": "gold UPOS", "punctuation": "counted", "subtypes": "ignored"}


class Entry(Record):
    ref: str = ""  # of a `FinishExperiment`; or of a detector's scores, or a treebank
    also: str | None = None
    conditions: dict[str, Any]
    differences: tuple[str, ...] = ()  # from the paper's conditions
    gap: str | None = None  # why there is no `ref`


class Request(Record):
    """What a table or another readable output is to show. When this changes, it is made again."""

    store: Path
    notice: str
    entries: tuple[Entry, ...]
    layout: Layout | None = None
    round: int | None = None
    treebanks: dict[str, str] = Field(default_factory=dict)  # a table's rows
    trained_on: dict[str, str] = Field(default_factory=dict)
    systems: tuple[str, ...] = ()
    gaps: tuple[tuple[str, str, str], ...] = ()  # system, source and target of unfinished runs

    def score_rows(self) -> list[dict[str, Any]]:
        store = Store(self.store)
        return [row for entry in self.entries for row in _score_rows(store, entry)]


def round_scores(store: Store, round_: recipes.Round) -> dict[str, Any]:
    """What a round's `scores.json` holds. `uas` and `las` are over all its test sets' words."""
    tests = read_json(store.path(round_.scores, "tests.json"))
    devs = read_json(store.path(round_.scores, "source_devs.json"))
    setup = {"members": len(round_.team.members), "confidence": round_.confidence}
    details: dict[str, Any] = {
        "source_dev": union(devs.values()),
        "source_devs": devs,
        "tests": tests,
    }
    if unscored := store.recipe(round_.scores, recipes.ScoreRound).unscored_tags:
        details["punctuation"] = f"without {' '.join(unscored)}"
    return union(tests.values()) | setup | SCORING | details


def finished_rounds(store: Store, ref: str) -> tuple[tuple[recipes.Round, ...], str]:
    """The rounds that an experiment ran, and why it stopped."""
    outcome = read_json(store.path(ref, "outcome.json"))
    rounds = store.recipe(ref, recipes.FinishExperiment).rounds
    return rounds[: outcome["rounds"]], outcome["stopped"]


def _score_rows(store: Store, entry: Entry) -> Iterator[dict[str, Any]]:
    """An experiment's rows of `scores.tsv`: one for each round and test set."""
    rounds, stopped = finished_rounds(store, entry.ref)
    by_round = [round_scores(store, round_) for round_ in rounds]
    paper_stop = first_stop([scores["source_dev"]["las"] for scores in by_round])
    for number, (round_, scores) in enumerate(zip(rounds, by_round, strict=True), 1):
        final = number == len(rounds)
        for treebank, test in scores["tests"].items():
            yield {
                **entry.conditions,
                "round": number,
                "final": final,
                "treebank": treebank,
                **{name: test[name] for name in ("uas", "las", "sentences", "words")},
                **{name: test.get(name) for name in (*UNTAGGED, "upos")},
                "source_dev_las": scores["source_dev"]["las"],
                "members": scores["members"],
                "confidence": scores["confidence"],
                "own_vector": test.get("own_vector"),
                "any_vector": test.get("any_vector"),
                **{name: scores[name] for name in SCORING},
                "paper_rule_stops": number == paper_stop,
                "stopped": stopped if final else None,
                "predictions": str(store.path(round_.scores, f"tests/{treebank}.conllu")),
            }
