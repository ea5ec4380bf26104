"""Predictions from the weighted mean of several members' distributions (section 4.3)."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor

from treegraft.model.nn.batches import Batch, Dataset, group_by_length
from treegraft.model.nn.corpus import Corpus, Indices
from treegraft.model.nn.device import prefetch
from treegraft.model.nn.heads.base import Head, Prediction, Vote
from treegraft.model.nn.network import Network
from treegraft.model.nn.precision import autocast, check_precision
from treegraft.support.errors import InputError

BATCH_WORDS = {"cpu": 2000, "cuda": 10_000, "mps": 4000}
Revise = Callable[[int, Prediction], Prediction]  # takes a sentence's index and its prediction


class Ensemble:
    """Networks that predict together, with the heads that all of them have.

    All members must have the same decoder.
    """

    def __init__(
        self,
        members: Sequence[Network],
        weights: Sequence[float] | None = None,
        precision: str = "float32",
    ) -> None:
        self.members, self.precision = members, precision
        self.weights = list(weights or [1.0] * len(members))
        self.device = members[0].device
        # A transformer on a CPU gains nothing by large batches, which only take memory.
        self.is_slow = self.device.type == "cpu" and members[0].settings.fine_tune
        self._batch_words = BATCH_WORDS[self.device.type] // (3 if self.is_slow else 1)
        check_precision(precision, self.device)
        self.heads: dict[str, Head] = {
            name: head
            for name, head in members[0].named_heads.items()
            if all(name in member.named_heads for member in members)
        }
        self.sources = list(
            dict.fromkeys(filter(None, (m.settings.frozen_features for m in members)))
        )

    def predict(
        self,
        corpus: Corpus,
        heads: Collection[str] | None = None,
        temperature: float | None = None,
        revise: Revise = lambda index, prediction: prediction,
    ) -> list[Prediction]:
        """Predict each sentence's cells with the named `heads`, or with all heads by default.

        `Head.decode` explains `temperature`. The scores are passed to `revise` and then dropped.
        """
        votes = {
            name: Vote([member.named_heads[name] for member in self.members], self.weights)
            for name in (self.heads if heads is None else heads)
        }
        usual = self._batch_words
        while self._batch_words:
            with suppress(torch.OutOfMemoryError):
                return self._in_batches(corpus, votes, temperature, revise)
            self._batch_words //= 4
        self._batch_words = usual  # the next sentences may fit
        raise InputError("the GPU has too little memory for one sentence")

    def scores(
        self, corpus: Corpus, heads: Collection[str] | None = None
    ) -> list[Mapping[int, Any]]:
        """Return each sentence's scores, by column. They take much memory, so give a chunk."""
        found: dict[int, Mapping[int, Any]] = {}

        def keep(index: int, prediction: Prediction) -> Prediction:
            found[index] = prediction.scores
            return prediction

        self.predict(corpus, heads, revise=keep)
        return [found[index] for index in range(len(corpus))]

    @torch.inference_mode()
    def _in_batches(
        self, corpus: Corpus, votes: dict[str, Vote], temperature: float | None, revise: Revise
    ) -> list[Prediction]:
        # The members of a round have the same vocabularies, and so share their batches.
        blueprints = [member.eval().blueprint for member in self.members]
        places = [blueprints.index(blueprint) for blueprint in blueprints]
        datasets = {n: Dataset([corpus], self.members[n].readers()) for n in set(places)}

        @torch.inference_mode()  # again, as this may run in a thread
        def score(group: Indices) -> tuple[dict[str, list[Tensor]], Batch]:
            batches = {n: data.batch(group).to(self.device) for n, data in datasets.items()}
            outputs: dict[str, list[Tensor]] = {name: [] for name in votes}
            with autocast(self.precision, self.device):
                for member, place in zip(self.members, places, strict=True):
                    encoding = member(batches[place])
                    for name in votes:
                        outputs[name].append(member.named_heads[name](encoding))
            return outputs, batches[0]

        results: dict[int, Prediction] = {}
        groups = group_by_length(corpus.lengths, self._batch_words)
        scored = prefetch(score, groups, self.device)
        with autocast(self.precision, self.device):
            for group, (outputs, batch) in zip(groups, scored, strict=True):
                by_head = [
                    self.heads[name].decode(vote, outputs[name], batch, temperature)
                    for name, vote in votes.items()
                ]
                for index, joined in zip(group.tolist(), map(_joined, *by_head), strict=True):
                    results[index] = revise(index, joined)._replace(scores={})
        return [results[index] for index in range(len(corpus))]


def _joined(*predictions: Prediction) -> Prediction:
    cells = {column: found for each in predictions for column, found in each.cells.items()}
    scores = {column: found for each in predictions for column, found in each.scores.items()}
    confidence = next(filter(None, (each.confidence for each in predictions)), None)
    return Prediction(cells, confidence, scores)
