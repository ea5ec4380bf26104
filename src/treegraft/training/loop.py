"""Training one member."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch

from treegraft.corpus.conllu import universal_relation
from treegraft.errors import InputError
from treegraft.model.batches import Batch, Dataset, group_by_length
from treegraft.model.corpus import Corpus
from treegraft.model.ensemble import Ensemble
from treegraft.model.network import Blueprint, Network
from treegraft.model.objectives import MultitaskLoss
from treegraft.model.vocabulary import Vocabularies, by_frequency, count_values
from treegraft.progress import report, track
from treegraft.settings import MemberSettings, ModelSettings


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float  # for each word
    dev_uas: float
    dev_las: float
    seconds: float


class Trainer:
    """A network with all that trains it. Every random choice follows from `settings.seed`."""

    def __init__(
        self, train: Sequence[Corpus], settings: MemberSettings, device: torch.device
    ) -> None:
        torch.manual_seed(settings.seed)
        self.rng = np.random.default_rng(settings.seed)
        self.settings = settings
        self.network = Network(_blueprint(train, ModelSettings.part_of(settings))).to(device)
        counts = count_values(corpus.forms for corpus in train)
        lm_words = by_frequency(counts, at_least=2)[: settings.masked_lm_vocabulary]
        self.data = Dataset(train, self.network.blueprint.vocabularies, settings, lm_words)
        self.loss = MultitaskLoss(self.network, settings, len(lm_words)).to(device)

        own, pretrained = list(self.loss.parameters()), list[torch.nn.Parameter]()
        for name, parameter in self.network.named_parameters():
            if parameter.requires_grad:
                (pretrained if name.startswith("transformer.") else own).append(parameter)
        self.parameters = own + pretrained
        groups: list[dict[str, Any]] = [
            {"params": own},
            {"params": pretrained, "lr": settings.transformer_learning_rate},
        ]
        self.optimiser = torch.optim.Adam(
            groups,
            lr=settings.learning_rate,
            betas=settings.adam_betas,
            eps=settings.adam_epsilon,
            fused=True,
        )
        self.schedule = torch.optim.lr_scheduler.ExponentialLR(self.optimiser, settings.decay)

    def run_epoch(self) -> float:
        """Gives the mean loss of a word."""
        self.network.train()
        self.loss.train()
        lengths, settings = self.data.lengths, self.settings
        groups = group_by_length(lengths, settings.batch_words, settings.batch_sentences, self.rng)
        # One divisor for all batches, or words in short sentences would count for more.
        words_per_batch = float((lengths - 1).sum()) / len(groups)
        total = torch.zeros((), device=self.network.device)
        for group in track(groups, "batches", len(groups)):
            total += self._step(self.data.batch(group).to(self.network.device), words_per_batch)
        return total.item() / len(groups)

    def _step(self, batch: Batch, divisor: float) -> torch.Tensor:
        self.optimiser.zero_grad()
        loss = self.loss(self.network, batch) / divisor
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, self.settings.clip, foreach=True)
        self.optimiser.step()
        self.schedule.step()
        return loss.detach()


def train_member(
    train: Sequence[Corpus], dev: Corpus, settings: MemberSettings, device: torch.device
) -> tuple[Network, list[Epoch]]:
    """The network as it was after its best epoch on `dev`, and every epoch's figures."""
    trainer = Trainer(train, settings, device)
    network = trainer.network
    words = int((trainer.data.lengths - 1).sum())
    report(f"training on {len(trainer.data.lengths):,} sentences, {words:,} words, on {device}")
    history: list[Epoch] = []
    for number in range(1, settings.epochs + 1):
        start = time.monotonic()
        loss = trainer.run_epoch()
        if not np.isfinite(loss):
            raise InputError(f"the loss is {loss} in epoch {number}; lower learning_rate")
        epoch = Epoch(number, loss, *_dev_scores(network, dev), time.monotonic() - start)
        history.append(epoch)
        best = best_epoch(history)
        if best is epoch:
            weights = network.learnt_weights()
        report(
            f"epoch {number}: loss {loss:.3f}, dev UAS {epoch.dev_uas:.2f}, "
            f"LAS {epoch.dev_las:.2f}, {epoch.seconds:.0f} s{', best' if best is epoch else ''}"
        )
        if number - best.number >= settings.patience:
            break
    network.restore(weights)
    return network.eval(), history


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    return max(history, key=lambda epoch: epoch.dev_las)


def account(settings: MemberSettings, history: Sequence[Epoch]) -> dict[str, Any]:
    """How a member was trained, for its model folder."""
    return {
        "settings": settings.model_dump(),
        "best_epoch": best_epoch(history).number,
        "epochs": [asdict(epoch) for epoch in history],
    }


def _blueprint(train: Sequence[Corpus], settings: ModelSettings) -> Blueprint:
    vectors, source = train[0].vectors, settings.frozen_features
    return Blueprint(
        settings=settings,
        vector_size=vectors.shape[1] if settings.word_vectors and vectors is not None else 0,
        feature_size=train[0].features[source].shape[1] if source else 0,
        vocabularies=Vocabularies.of(train, settings),
    )


def _dev_scores(network: Network, dev: Corpus) -> tuple[float, float]:
    trees = Ensemble([network]).predict(dev)
    is_word = dev.forms.ids != 0
    gold = np.array([universal_relation(name) for name in dev.relations.values])
    attached = np.concatenate([heads for heads, _ in trees]) == dev.heads[is_word]
    labels = np.array([universal_relation(name) for _, names in trees for name in names])
    labelled = attached & (labels == gold[dev.relations.ids[is_word]])
    return 100 * float(attached.mean()), 100 * float(labelled.mean())
