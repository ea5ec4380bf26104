"""Training one member."""

import signal
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event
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
from treegraft.training.state import deferred_sigterm, load_state, save_state

STATEFUL = ("loss", "optimiser", "schedule")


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
        self.history: list[Epoch] = []
        self.best_weights: dict[str, torch.Tensor] = {}
        self.steps, self.total = 0, torch.zeros((), device=device)  # of the current epoch

    def run_epoch(self, stop: Callable[[], bool]) -> float | None:
        """Go on with the epoch. Gives a word's mean loss, or None if `stop` cut it short."""
        self.network.train()
        self.loss.train()
        lengths, settings = self.data.lengths, self.settings
        rng = deepcopy(self.rng)  # `self.rng` stays at the epoch's start until that is over
        groups = group_by_length(lengths, settings.batch_words, settings.batch_sentences, rng)
        # One divisor for all batches, or words in short sentences would count for more.
        words_per_batch = float((lengths - 1).sum()) / len(groups)
        for group in track(groups[self.steps :], "batches", len(groups) - self.steps):
            batch = self.data.batch(group).to(self.network.device)
            self.total += self._step(batch, words_per_batch)
            self.steps += 1
            if stop():
                return None
        loss = self.total.item() / len(groups)
        self.rng, self.steps, self.total = rng, 0, torch.zeros_like(self.total)
        return loss

    def state(self) -> dict[str, Any]:
        on_gpu = self.network.device.type == "cuda"
        return {
            **{name: getattr(self, name).state_dict() for name in STATEFUL},
            "weights": self.network.learnt_weights(),
            "best_weights": self.best_weights,
            "history": [asdict(epoch) for epoch in self.history],
            "steps": self.steps,
            "total": self.total,
            "numpy_rng": self.rng.bit_generator.state,
            "torch_rng": torch.get_rng_state(),
            "cuda_rng": torch.cuda.get_rng_state() if on_gpu else None,
        }

    def resume(self, state: dict[str, Any]) -> None:
        for name in STATEFUL:
            getattr(self, name).load_state_dict(state[name])
        self.network.restore(state["weights"])
        self.best_weights, self.steps = state["best_weights"], state["steps"]
        self.history = [Epoch(**epoch) for epoch in state["history"]]
        self.total.copy_(state["total"])
        self.rng.bit_generator.state = state["numpy_rng"]
        torch.set_rng_state(state["torch_rng"])
        if state["cuda_rng"] is not None and self.network.device.type == "cuda":
            torch.cuda.set_rng_state(state["cuda_rng"])

    @property
    def finished(self) -> bool:
        done, settings = len(self.history), self.settings
        since_best = done - best_epoch(self.history).number if done else 0
        return done >= settings.epochs or since_best >= settings.patience

    def close_epoch(self, loss: float, dev: Corpus, start: float) -> None:
        number = len(self.history) + 1
        if not np.isfinite(loss):
            raise InputError(f"the loss is {loss} in epoch {number}; lower learning_rate")
        epoch = Epoch(number, loss, *_dev_scores(self.network, dev), time.monotonic() - start)
        self.history.append(epoch)
        if is_best := best_epoch(self.history) is epoch:
            self.best_weights = self.network.learnt_weights()
        report(
            f"epoch {number}: loss {loss:.3f}, dev UAS {epoch.dev_uas:.2f}, "
            f"LAS {epoch.dev_las:.2f}, {epoch.seconds:.0f} s{', best' if is_best else ''}"
        )

    def _step(self, batch: Batch, divisor: float) -> torch.Tensor:
        self.optimiser.zero_grad()
        loss = self.loss(self.network, batch) / divisor
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, self.settings.clip, foreach=True)
        self.optimiser.step()
        self.schedule.step()
        return loss.detach()


def train_member(
    train: Sequence[Corpus],
    dev: Corpus,
    settings: MemberSettings,
    device: torch.device,
    state_file: Path | None = None,
) -> tuple[Network, list[Epoch]]:
    """The network as it was after its best epoch on `dev`, and every epoch's figures.

    With a `state_file`, training resumes from it, and saves it each epoch and on SIGTERM.
    """
    trainer = Trainer(train, settings, device)
    words = int((trainer.data.lengths - 1).sum())
    report(f"training on {len(trainer.data.lengths):,} sentences, {words:,} words, on {device}")
    if state_file and (state := load_state(state_file)):
        trainer.resume(state)
        report(f"resuming after {len(trainer.history)} epochs and {trainer.steps} batches")
    with deferred_sigterm() if state_file else nullcontext(Event()) as terminated:
        while not trainer.finished:
            start = time.monotonic()
            if (loss := trainer.run_epoch(terminated.is_set)) is not None:
                trainer.close_epoch(loss, dev, start)
            if state_file:
                save_state(state_file, trainer.state())
            if terminated.is_set():
                report("terminated; the state is saved")
                raise SystemExit(128 + signal.SIGTERM)
    trainer.network.restore(trainer.best_weights)
    return trainer.network.eval(), trainer.history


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
