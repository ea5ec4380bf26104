"""What a readable output is to show, and the rows of `scores.tsv`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import Field

from treegraft.evaluation.scores import UNTAGGED
from treegraft.jobs.rounds import SCORING, finished_rounds, round_scores
from treegraft.jobs.text import ACCURACY
from treegraft.model.card import Card
from treegraft.model.familiarity import Coverage
from treegraft.store.store import Store
from treegraft.study.layouts import Layout
from treegraft.support.files import read_json
from treegraft.support.record import Record
from treegraft.training.stopping import first_stop

UNFINISHED = "unfinished"


class Entry(Record):
    """One result that a table or figure shows, with its experimental conditions."""

    ref: str = ""  # of a `FinishExperiment`; or of a detector's scores, or a treebank
    also: str | None = None
    tagger: str | None = None  # the `ScoreTagger` of the tagger of its unlabeled text
    conditions: dict[str, Any]
    differences: tuple[str, ...] = ()  # from the paper's conditions
    gap: str | None = None  # why it has no scores: `UNFINISHED`, or what the user must supply
    caveat: str | None = None  # why its scores are not what they seem

    def note(self, disclaimer: str) -> dict[str, str]:
        """Return the `note` column of its scores, or nothing if there is nothing to say."""
        text = f"{self.caveat or ''} {disclaimer}".strip()
        return {"note": text} if text else {}

    def tagger_accuracy(self, store: Store) -> float | None:
        """The UPOS accuracy of the tagger of its unlabeled text, once that has been scored."""
        if self.tagger and store.has(self.tagger):
            return read_json(store.path(self.tagger, ACCURACY))
        return None


class Release(Record):
    """What is exported with one of a study's `parsers`, beside its weights."""

    temperature: float
    coverage: Coverage
    card: Card
    segmenter: str | None = None  # the job that trains it


class Request(Record):
    """The specification of a table or another output. When it changes, the output is rebuilt."""

    store: Path
    notice: str
    disclaimer: str = ""  # the start of the notice, for forms that have no room for the rest
    afterword: str = ""
    entries: tuple[Entry, ...]
    layout: Layout | None = None
    language: str | None = None  # of a parser's rules for words
    release: Release | None = None
    treebanks: dict[str, str] = Field(default_factory=dict)  # a table's rows
    systems: tuple[str, ...] = ()

    def score_rows(self) -> list[dict[str, Any]]:
        store = Store(self.store)
        return [
            row | entry.note(self.disclaimer)
            for entry in self.entries
            for row in _score_rows(store, entry)
        ]

    def tagger_accuracies(self) -> dict[str, float]:
        """Return the UDPipe tagger's UPOS accuracy for each target whose text it tagged."""
        store = Store(self.store)
        found = ((entry, entry.tagger_accuracy(store)) for entry in self.entries)
        return {e.conditions["target"]: upos for e, upos in found if upos is not None}


def _score_rows(store: Store, entry: Entry) -> Iterator[dict[str, Any]]:
    """Yield an experiment's rows of `scores.tsv`: one for each round and test set."""
    rounds, stopped = finished_rounds(store, entry.ref)
    by_round = [round_scores(store, round_) for round_ in rounds]
    on_source = [scores["source_dev"].get("las") for scores in by_round]  # None without a source
    paper_stop = first_stop(on_source)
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
                "source_dev_las": on_source[number - 1],
                "members": scores["members"],
                "confidence": scores["confidence"],
                "own_vector": test.get("own_vector"),
                "any_vector": test.get("any_vector"),
                **{name: scores[name] for name in SCORING},
                "paper_rule_stops": number == paper_stop,
                "stopped": stopped if final else None,
                "predictions": str(store.path(round_.scores, f"tests/{treebank}.conllu")),
                "tagger_upos": entry.tagger_accuracy(store),
            }
