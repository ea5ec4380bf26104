"""Training that starts from the weights of another network."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from treegraft.model.decoding.transitions import KINDS
from treegraft.model.nn.heads.graph import GraphHead
from treegraft.model.nn.network import Network
from treegraft.model.nn.part import Blueprint
from treegraft.support.errors import InputError

BY_KIND = "heads.relations.scorer.output."  # has a row for each kind of move and label
OF_INPUTS = "inputs.root", "project.weight", "hidden.weight"  # have a column for each input


@dataclass(frozen=True)
class Start:
    """The blueprint and weights of a trained network, from which training starts."""

    blueprint: Blueprint
    weights: dict[str, Tensor]

    @torch.no_grad()
    def network_for(self, blueprint: Blueprint) -> Network:
        """Build a network for `blueprint`, initialised with the starting model's weights.

        Each vocabulary has the starting model's entries, then the new data's words, tags or labels.
        The new rows, and any head that the starting model lacks, are initialised as in a new
        network. If it lacks affixes, they come before its other inputs, with zero weights.
        """
        known = self.blueprint.vocabularies
        vocabularies = {
            name: tuple(dict.fromkeys((*known.get(name, ()), *found)))
            for name, found in blueprint.vocabularies.items()
        }
        legacy = self.blueprint.legacy_transformer and bool(self.blueprint.settings.fine_tune)
        inherited = {"vocabularies": vocabularies, "legacy_transformer": legacy}
        network = Network(blueprint.model_copy(update=inherited))
        learnt = network.learnt()
        reads_forms = self.blueprint.settings.reads_forms
        added = 0 if reads_forms else blueprint.settings.affix_size
        for name, weight in self.weights.items():
            target = learnt.get(name, torch.empty(0, 0, 0, 0))
            if added and target.shape[-1] == weight.shape[-1] + added and name.endswith(OF_INPUTS):
                weight = functional.pad(weight, (added, 0))
            if target.shape[1:] != weight.shape[1:] or len(target) < len(weight):
                raise InputError(
                    f"the settings leave no place for the starting model's {name}; keep that "
                    "model's layer sizes and inputs"
                )
            if name.startswith(BY_KIND):
                target, weight = (
                    w.unflatten(0, (len(KINDS), -1)).transpose(0, 1) for w in (target, weight)
                )
            target[: len(weight)] = weight
        if isinstance(head := network.named_heads[GraphHead.name], GraphHead):
            head.start_subtypes(known=len(known[GraphHead.name]))
        return network
