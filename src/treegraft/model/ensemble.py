"""Trees from the weighted mean of several members' distributions (section 4.3)."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from treegraft.corpus.confidence import Confidence
from treegraft.decoding.marginals import arc_marginals
from treegraft.decoding.mst import Scores, best_trees, warm_up
from treegraft.errors import InputError
from treegraft.model.batches import Batch, Dataset, group_by_length
from treegraft.model.corpus import Corpus, Indices, check_vectors
from treegraft.model.device import made_ahead
from treegraft.model.network import Network
from treegraft.model.precision import check_precision, computing_in
from treegraft.model.products import unchanging_weights
from treegraft.model.transitions import Steps, TransitionScorer, parse_greedily
from treegraft.model.vocabulary import numbered

Tree = tuple[list[int], list[str]]  # heads and relations
Result = TypeVar("Result")
Each = Callable[[Network, Batch], Tensor]
Join = Callable[[Sequence[Tensor], Batch], list[Result]]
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
        vocabularies = [member.blueprint.vocabularies for member in members]
        self.relations = _Union([own.relations for own in vocabularies], self.weights)
        self.tags = _Union([own.tags for own in vocabularies], self.weights)
        self.sources = list(
            dict.fromkeys(filter(None, (m.settings.frozen_features for m in members)))
        )
        self.can_tag = all(member.tagger for member in members)

    def warm_up(self, lengths: Indices) -> None:
        """Load now what decoding such sentences will need, so that it can be timed."""
        if not self.members[0].transitions:
            warm_up(lengths)

    def predict(self, corpus: Corpus) -> list[Tree]:
        """A tree for each sentence, in order."""
        return self._run(corpus, lambda member, batch: member(batch), self._decode)

    def confidences(self, corpus: Corpus, temperature: float) -> list[tuple[Tree, Confidence]]:
        """Each tree, with the probabilities of its arcs among all trees, and of their labels.

        A `temperature` above 1 flattens them, and changes no tree.
        """
        if self.members[0].transitions:
            raise InputError("this model builds one tree step by step, so it has no confidences")

        def weigh(states: Sequence[Tensor], batch: Batch) -> list[tuple[Tree, Confidence]]:
            trees, arcs, labels = self._by_graph(states, batch)
            arcs, labels = arcs / temperature, labels / temperature
            # The root's label is certain, and no other word can have it.
            best = labels[..., 1:].softmax(dim=2).amax(dim=2).cpu().numpy()
            results = []
            for row, tree in enumerate(trees):
                heads, size = np.array(tree[0]), len(tree[0]) + 1
                of_arcs = arc_marginals(arcs[row, :size, :size])[np.arange(len(heads)), heads]
                of_labels = np.where(heads == 0, 1, best[row, 1:size])
                results.append((tree, Confidence(of_arcs.tolist(), of_labels.tolist())))
            return results

        return self._run(corpus, lambda member, batch: member(batch), weigh)

    def tag(self, corpus: Corpus) -> list[list[str]]:
        """The UPOS tags of each sentence, whatever tags it has."""

        def score(member: Network, batch: Batch) -> Tensor:
            return member.tag(member.inputs(batch), member.features(batch))

        def choose(scores: Sequence[Tensor], batch: Batch) -> list[list[str]]:
            names = self.tags.names[self.tags.mean(scores).argmax(dim=2).cpu().numpy()]
            return [names[i, 1:n].tolist() for i, n in enumerate(batch.host.lengths.tolist())]

        return self._run(corpus, score, choose)

    def _run(self, corpus: Corpus, each: Each, join: Join[Result]) -> list[Result]:
        """`each` runs a member on a batch, and `join` makes a result for each of its sentences."""
        check_vectors(corpus, max(member.blueprint.vector_size for member in self.members))
        while self._batch_words:
            with suppress(torch.OutOfMemoryError):
                return self._in_batches(corpus, each, join)
            self._batch_words //= 4
        raise InputError("the GPU has too little memory for one sentence")

    @unchanging_weights()
    def _in_batches(self, corpus: Corpus, each: Each, join: Join[Result]) -> list[Result]:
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
                return [each(member, batches[place]) for member, place in inputs], batches[0]

        results: dict[int, Result] = {}
        groups = group_by_length(corpus.lengths, self._batch_words)
        with computing_in(self.precision, self.device):
            for group, encoded in zip(groups, made_ahead(encode, groups, self.device), strict=True):
                results.update(zip(group.tolist(), join(*encoded), strict=True))
        return [results[index] for index in range(len(corpus))]

    def _decode(self, states: Sequence[Tensor], batch: Batch) -> list[Tree]:
        if scorers := [member.transitions for member in self.members if member.transitions]:
            return self._by_transitions(scorers, states, batch.host)
        return self._by_graph(states, batch)[0]

    def _by_graph(
        self, states: Sequence[Tensor], batch: Batch
    ) -> tuple[list[Tree], Scores, Tensor]:
        """Averages arcs, decodes, and then averages labels on the chosen arcs alone."""
        lengths, members = batch.host.lengths.numpy(), list(zip(self.members, states, strict=True))
        each = [member.arcs(own, batch.present) for member, own in members]
        heads = best_trees(arcs := log_mean(each, self.weights).cpu().numpy(), lengths)
        chosen = torch.from_numpy(heads).to(self.device)
        labels = self.relations.mean([member.labels(own, chosen) for member, own in members])
        best_other = labels[..., 1:].argmax(dim=2).cpu().numpy() + 1
        names = self.relations.names[np.where(heads == 0, 0, best_other)]
        trees = [(heads[i, 1:n].tolist(), names[i, 1:n].tolist()) for i, n in enumerate(lengths)]
        return trees, arcs, labels

    def _by_transitions(
        self, scorers: Sequence[TransitionScorer], states: Sequence[Tensor], batch: Batch
    ) -> list[Tree]:
        """Averages the labelled moves of each step."""
        members = [(s, s.pair_features(own)) for s, own in zip(scorers, states, strict=True)]

        def score(steps: Steps) -> Tensor:
            return self.relations.mean([scorer(features, steps) for scorer, features in members])

        trees = parse_greedily(scorers[0].system, batch.lengths.tolist(), score, self.device)
        return [(heads, self.relations.names[labels].tolist()) for heads, labels in trees]


class _Union:
    """The labels or the tags of all members. The first member's keep their places."""

    def __init__(self, own: Sequence[Sequence[str]], weights: Sequence[float]) -> None:
        shared = numbered(list(dict.fromkeys(chain(*own))), start=0)
        self.names = np.array(list(shared), dtype=object)
        self._columns, self._weights = [[shared[name] for name in names] for names in own], weights

    def mean(self, scores: Sequence[Tensor]) -> Tensor:
        """The members' last dimension has their own names, and the result's has all."""
        if len(scores) == 1:
            return scores[0]
        widened = []
        for own, columns in zip(scores, self._columns, strict=True):
            widened.append(own.new_full((*own.shape[:-1], len(self.names)), -torch.inf))
            widened[-1][..., columns] = own
        return log_mean(widened, self._weights)


def log_mean(log_probabilities: Sequence[Tensor], weights: Sequence[float]) -> Tensor:
    """The logarithm of the weighted mean of the probabilities."""
    shares = np.log(np.divide(weights, sum(weights))).tolist()
    total = log_probabilities[0] + shares[0]
    for member, share in zip(log_probabilities[1:], shares[1:], strict=True):
        total = torch.logaddexp(total, member + share)
    return total
