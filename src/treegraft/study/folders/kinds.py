"""What the folder of a member, of a round and of a language holds."""

from collections.abc import Iterator, Sequence
from typing import Any

from treegraft.jobs.rounds import Round, round_scores
from treegraft.jobs.scoring import ScoreRound
from treegraft.store.provenance import RECORD
from treegraft.store.recipe import job_of
from treegraft.store.store import LOG, Store
from treegraft.study.folders.folder import Content, Folder
from treegraft.study.folders.model import LinkedModel, as_json
from treegraft.support.files import read_json


class MemberFolder(Folder):
    """One member as a model, with the log and the learning curve of its training."""

    model: LinkedModel

    def needs(self, store: Store) -> list[str]:
        return self.model.needs(store)

    def contents(self, store: Store) -> Iterator[Content]:
        (member,) = self.model.team.members
        about = read_json(store.path(member, "parser.json"))["about"]
        yield from self.model.contents(store, about)
        yield RECORD, store.path(member, RECORD)
        if "epochs" in about:  # an imported member has none
            yield "curve.tsv", _curve(about["epochs"], about["best_epoch"])
        if (log := store.root / member / LOG).exists():
            yield LOG, log


class RoundFolder(Folder):
    """A round's ensemble as a model, with its scores, its parses and the trees it learnt from."""

    model: LinkedModel
    round: Round
    conditions: dict[str, Any]
    note: dict[str, str]
    pseudo_labels: dict[str, str]  # refs, by the name of their file here

    def needs(self, store: Store) -> list[str]:
        taught = map(job_of, self.pseudo_labels.values())
        return [self.round.scores, *taught, *self.model.needs(store)]

    def contents(self, store: Store) -> Iterator[Content]:
        scores = self.conditions | round_scores(store, self.round) | self.note
        yield "scores.json", as_json(scores)
        if not store.recipe(self.round.scores, ScoreRound).projection:  # its member only helps
            yield from self.model.contents(store, scores)
        for name, ref in self.pseudo_labels.items():
            yield name, store.path(ref)
        for kind, ending in (("tests", ""), ("untagged", ".untagged")):
            for path in sorted(store.path(self.round.scores, kind).glob("*.conllu")):
                yield f"predictions/{path.stem}{ending}.conllu", path


class LanguageFolder(Folder):
    """A language's unlabeled text, word links and vectors."""

    files: dict[str, str]  # refs, by the name of their file here

    def needs(self, store: Store) -> list[str]:
        return sorted(set(map(job_of, self.files.values())))

    def contents(self, store: Store) -> Iterator[Content]:
        for name, ref in self.files.items():
            yield name, store.path(ref)


def _curve(epochs: Sequence[dict[str, Any]], chosen: int) -> str:
    """Format a training's epochs as TSV."""
    dev = [f"dev_{name.lower()}" for epoch in epochs[:1] for name in epoch["dev"]]
    rows = [["epoch", "loss", *dev, "seconds", "chosen"]]
    for epoch in epochs:
        scores = (f"{score:.2f}" for score in epoch["dev"].values())
        number, loss, seconds = epoch["number"], epoch["loss"], epoch["seconds"]
        rows.append([str(number), f"{loss:.4f}", *scores, f"{seconds:.1f}", str(number == chosen)])
    return "".join("\t".join(row) + "\n" for row in rows)
