"""An experiment's rounds: whether it goes on, and what they scored."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any, Literal

from treegraft.evaluation.scores import attachment_scores, union
from treegraft.jobs.data import Data, EnsembleSpec
from treegraft.jobs.scoring import ScoreRound
from treegraft.jobs.treebanks import sentences_of
from treegraft.store.recipe import Recipe, Ref, parents
from treegraft.store.runner import Job
from treegraft.store.store import Store
from treegraft.support.files import read_json, write_json
from treegraft.support.progress import report
from treegraft.support.record import Record
from treegraft.training.stopping import Decision, decide_on_change, decide_on_gain

SCORING = {"track": "gold UPOS", "punctuation": "counted", "subtypes": "ignored"}


class DecideRound(Recipe):
    """Compares two rounds: their source dev scores, or their trees of held-out target text."""

    rule, activity = "decide_round", "Deciding"
    on: Literal["source_dev", "target_change"]
    threshold: float
    previous: Ref
    current: Ref

    def run(self, job: Job) -> None:
        rounds = self.previous, self.current
        if self.on == "source_dev":
            devs = (read_json(job.path(ref, "source_devs.json")) for ref in rounds)
            before, after = (union(scores.values())["las"] for scores in devs)
            decision = decide_on_gain(before, after, self.threshold)
        else:
            old, new = (sentences_of(job.store, ref) for ref in rounds)
            decision = decide_on_change(attachment_scores(old, new).las, self.threshold)
        write_json(job.out / "decision.json", asdict(decision))
        report(f"{'stop' if decision.stop else 'go on'}: {decision.reason}")


def decision_of(store: Store, ref: str) -> Decision:
    return Decision(**read_json(store.path(ref, "decision.json")))


class Round(Record):
    """The plan of one self-training round: its ensemble, and the jobs that score and judge it."""

    team: EnsembleSpec
    confidence: float | None
    reads: tuple[Data, ...]  # data of the languages that its parser is for
    scores: Ref
    decision: Ref | None


class FinishExperiment(Recipe):
    """Records how many rounds an experiment ran, and why it stopped.

    The recipe lists every round up to the limit, but needs only those that turn out to be run.
    """

    rule, activity = "finish_experiment", "Finishing"
    rounds: tuple[Round, ...]

    def _rounds_run(self, store: Store, wait_for: Callable[[str], object]) -> Iterator[Round]:
        for round_ in self.rounds:
            yield round_
            if round_.decision:
                wait_for(round_.decision)
                if decision_of(store, round_.decision).stop:
                    return

    def needs(self, store: Store, wait_for: Callable[[str], object]) -> list[str]:
        return parents(tuple(self._rounds_run(store, wait_for)))

    def run(self, job: Job) -> None:
        *earlier, last = self._rounds_run(job.store, lambda _: None)
        reason = decision_of(job.store, last.decision).reason if last.decision else "round limit"
        write_json(job.out / "outcome.json", {"rounds": len(earlier) + 1, "stopped": reason})
        report(f"Round {len(earlier) + 1} was the last{f': {reason}' if last.decision else ''}.")


def round_scores(store: Store, round_: Round) -> dict[str, Any]:
    """Return the content of a round's `scores.json`. `uas` and `las` pool all its test sets."""
    tests = read_json(store.path(round_.scores, "tests.json"))
    devs = read_json(store.path(round_.scores, "source_devs.json"))
    setup = {"members": len(round_.team.members), "confidence": round_.confidence}
    details: dict[str, Any] = {
        "source_dev": union(devs.values()),
        "source_devs": devs,
        "tests": tests,
    }
    if unscored := store.recipe(round_.scores, ScoreRound).unscored_tags:
        details["punctuation"] = f"without {' '.join(unscored)}"
    return union(tests.values()) | setup | SCORING | details


def finished_rounds(store: Store, ref: str) -> tuple[tuple[Round, ...], str]:
    """Return the rounds that a finished experiment ran, and why it stopped."""
    outcome = read_json(store.path(ref, "outcome.json"))
    rounds = store.recipe(ref, FinishExperiment).rounds
    return rounds[: outcome["rounds"]], outcome["stopped"]
