"""Trees from the weighted mean of several members' distributions (section 4.3)."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import torch
from torch import Tensor

from treegraft.decoding.mst import best_trees
from treegraft.errors import InputError
from treegraft.model.batches import Batch, Dataset, group_by_length
from treegraft.model.corpus import Corpus, Indices, check_vectors
from treegraft.model.device import made_ahead
from treegraft.model.network import Network
from treegraft.model.precision import check_precision, computing_in
from treegraft.model.transitions import Steps, TransitionScorer, parse_greedily
from treegraft.model.vocabulary import ROOT_RELATION, numbered

Tree = tuple[list[int], list[str]]  # heads and relations
BATCH_WORDS = {"cpu": 2000, "cuda": 10_000}


class Ensemble:
    """All members have the same decoder."""

    def __init__(
        self,
        members: Sequence[Network],
        weights: Sequence[float] | None = None,
        precision: str = "float32",
    ) -> None:
        self.members, self.precision = members, precision
        self.weights = list(weights or [1.0] * len(members))
        self.device = members[0].device
        self._batch_words = BATCH_WORDS[self.device.type]
        check_precision(precision, self.device)
        if precision == "int8":
            for member in members:
                member.quantise()
        own = [member.blueprint.vocabularies.relations for member in members]
        self.relations = [ROOT_RELATION, *sorted(set().union(*own) - {ROOT_RELATION})]
        shared = numbered(self.relations, start=0)
        self._columns = [[shared[relation] for relation in relations] for relations in own]

    def predict(self, corpus: Corpus) -> list[Tree]:
        """A tree for each sentence, in order."""
        check_vectors(corpus, max(member.blueprint.vector_size for member in self.members))
        while self._batch_words:
            with suppress(torch.OutOfMemoryError):
                return self._predict(corpus)
            self._batch_words //= 4
        raise InputError("the GPU has too little memory for one sentence")

    @torch.inference_mode()
    def _predict(self, corpus: Corpus) -> list[Tree]:
        # The members of a round have the same vocabularies, and so share their batches.
        blueprints = [member.eval().blueprint for member in self.members]
        places = [blueprints.index(blueprint) for blueprint in blueprints]
        datasets = {
            place: Dataset([corpus], blueprints[place].vocabularies, blueprints[place].settings)
            for place in set(places)
        }

        @torch.inference_mode()  # again, as this may run in a thread
        def encode(group: Indices) -> tuple[list[Tensor], Batch]:
            batches = {place: own.batch(group).to(self.device) for place, own in datasets.items()}
            with computing_in(self.precision, self.device):
                inputs = zip(self.members, places, strict=True)
                return [member(batches[place]) for member, place in inputs], batches[0]

        trees: dict[int, Tree] = {}
        groups = group_by_length(corpus.lengths, self._batch_words)
        with computing_in(self.precision, self.device):
            for group, encoded in zip(groups, made_ahead(encode, groups, self.device), strict=True):
                trees.update(zip(group.tolist(), self._decode(*encoded), strict=True))
        return [trees[index] for index in range(len(corpus))]

    def _decode(self, states: Sequence[Tensor], batch: Batch) -> list[Tree]:
        if scorers := [member.transitions for member in self.members if member.transitions]:
            return self._by_transitions(scorers, states, batch.host)
        return self._by_graph(states, batch)

    def _by_graph(self, states: Sequence[Tensor], batch: Batch) -> list[Tree]:
        """Averages arcs, decodes, and then averages labels on the chosen arcs alone."""
        lengths, members = batch.host.lengths.numpy(), list(zip(self.members, states, strict=True))
        arcs = [member.arcs(own, batch.present) for member, own in members]
        heads = best_trees(log_mean(arcs, self.weights).cpu().numpy(), lengths)
        chosen = torch.from_numpy(heads).to(self.device)
        labels = self._mean_by_label([member.labels(own, chosen) for member, own in members])
        best_other = labels[..., 1:].argmax(dim=2).cpu().numpy() + 1
        names = np.array(self.relations, dtype=object)[np.where(heads == 0, 0, best_other)]
        return [(heads[i, 1:n].tolist(), names[i, 1:n].tolist()) for i, n in enumerate(lengths)]

    def _by_transitions(
        self, scorers: Sequence[TransitionScorer], states: Sequence[Tensor], batch: Batch
    ) -> list[Tree]:
        """Averages the labelled moves of each step."""
        members = [(s, s.pair_features(own)) for s, own in zip(scorers, states, strict=True)]

        def score(steps: Steps) -> Tensor:
            return self._mean_by_label([scorer(features, steps) for scorer, features in members])

        trees = parse_greedily(scorers[0].system, batch.lengths.tolist(), score, self.device)
        return [(heads, [self.relations[label] for label in labels]) for heads, labels in trees]

    def _mean_by_label(self, scores: Sequence[Tensor]) -> Tensor:
        """The members' last dimension has their own labels, and the result's has all."""
        if len(scores) == 1:
            return scores[0]
        widened = []
        for own, columns in zip(scores, self._columns, strict=True):
            widened.append(own.new_full((*own.shape[:-1], len(self.relations)), -torch.inf))
            widened[-1][..., columns] = own
        return log_mean(widened, self.weights)


def log_mean(log_probabilities: Sequence[Tensor], weights: Sequence[float]) -> Tensor:
    """The logarithm of the weighted mean of the probabilities."""
    shares = np.log(np.divide(weights, sum(weights))).tolist()
    total = log_probabilities[0] + shares[0]
    for member, share in zip(log_probabilities[1:], shares[1:], strict=True):
        total = torch.logaddexp(total, member + share)
    return total
