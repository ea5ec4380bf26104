"""Trees from the weighted mean of several members' distributions (section 4.3)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from treegraft.decoding.mst import best_trees
from treegraft.model.batches import Batch, Dataset, group_by_length
from treegraft.model.corpus import Corpus, check_vectors
from treegraft.model.network import Network
from treegraft.model.vocabulary import ROOT_RELATION, numbered

Tree = tuple[list[int], list[str]]  # heads and relations
BATCH_WORDS = 2000


class Ensemble:
    """Averages arcs, decodes, and then averages labels on the chosen arcs alone."""

    def __init__(self, members: Sequence[Network], weights: Sequence[float] | None = None) -> None:
        self.members = members
        self.weights = list(weights or [1.0] * len(members))
        self.device = members[0].device
        own = [member.blueprint.vocabularies.relations for member in members]
        self.relations = [ROOT_RELATION, *sorted(set().union(*own) - {ROOT_RELATION})]
        shared = numbered(self.relations, start=0)
        self._columns = [[shared[relation] for relation in relations] for relations in own]

    @torch.inference_mode()
    def predict(self, corpus: Corpus) -> list[Tree]:
        """A tree for each sentence, in order."""
        check_vectors(corpus, max(member.blueprint.vector_size for member in self.members))
        datasets = [
            Dataset([corpus], member.eval().blueprint.vocabularies, member.settings)
            for member in self.members
        ]
        trees: dict[int, Tree] = {}
        for group in group_by_length(corpus.lengths, BATCH_WORDS):
            batches = [dataset.batch(group).to(self.device) for dataset in datasets]
            trees.update(zip(group.tolist(), self._predict(batches), strict=True))
        return [trees[index] for index in range(len(corpus))]

    def _predict(self, batches: Sequence[Batch]) -> list[Tree]:
        lengths, present = batches[0].lengths.cpu().numpy(), batches[0].present
        states = [member(batch) for member, batch in zip(self.members, batches, strict=True)]
        arcs = [member.arcs(own, present) for member, own in zip(self.members, states, strict=True)]
        heads = best_trees(log_mean(arcs, self.weights).cpu().numpy(), lengths)

        chosen = torch.from_numpy(heads).to(self.device)
        labels = []
        for member, own, columns in zip(self.members, states, self._columns, strict=True):
            labels.append(own.new_full((*heads.shape, len(self.relations)), -torch.inf))
            labels[-1][..., columns] = member.labels(own, chosen)
        best_other = log_mean(labels, self.weights)[..., 1:].argmax(dim=2).cpu().numpy() + 1
        names = np.array(self.relations, dtype=object)[np.where(heads == 0, 0, best_other)]
        return [(heads[i, 1:n].tolist(), names[i, 1:n].tolist()) for i, n in enumerate(lengths)]


def log_mean(log_probabilities: Sequence[Tensor], weights: Sequence[float]) -> Tensor:
    """The logarithm of the weighted mean of the probabilities."""
    shares = np.log(np.divide(weights, sum(weights))).tolist()
    total = log_probabilities[0] + shares[0]
    for member, share in zip(log_probabilities[1:], shares[1:], strict=True):
        total = torch.logaddexp(total, member + share)
    return total
