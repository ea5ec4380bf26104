"""The one training loop, for parsers and for the language detector."""

import signal
import time
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
import torch

from treegraft.errors import InputError
from treegraft.model.corpus import Indices
from treegraft.model.device import made_ahead
from treegraft.model.learner import Learner
from treegraft.model.precision import choose_precision, computing_in
from treegraft.progress import report, track
from treegraft.settings import LoopSettings
from treegraft.training.adam import Adam
from treegraft.training.state import deferred_stop, load_state, save_state

WARM_UP = 0.1  # the share of one cycle in which the learning rate rises


class Task(Learner):
    """A network, its data and its loss. Weights outside `network` serve only in training."""

    network: Learner
    size: int  # the words or sentences that an epoch's loss is a sum over

    def __init__(self, settings: LoopSettings) -> None:
        super().__init__()
        self.settings = settings
        torch.manual_seed(settings.seed)

    @abstractmethod
    def batches(self, rng: np.random.Generator) -> list[Indices]:
        """Those of one epoch."""

    @abstractmethod
    def load(self, batch: Indices) -> Any:
        """A batch's tensors, on the device. This may run in a thread, ahead of its step."""

    @abstractmethod
    def forward(self, loaded: Any) -> torch.Tensor:
        """The loss. Any random choice must be torch's."""

    @abstractmethod
    def dev_scores(self) -> dict[str, float]:
        """The last one chooses the best epoch."""


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float
    dev: dict[str, float]
    seconds: float


class Trainer:
    """Every random choice follows from the seed in the task's settings."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.settings = settings = task.settings
        self.rng = np.random.default_rng(settings.seed)
        self.precision = choose_precision(settings.precision, task.device)
        groups = defaultdict[float, list[torch.Tensor]](list)
        for name, weight in task.named_parameters():
            if weight.requires_grad:
                pretrained = name.startswith("network.transformer.")
                rate = settings.transformer_learning_rate if pretrained else settings.learning_rate
                groups[rate].append(weight)
        self.optimiser = Adam(groups, settings)
        self.history: list[Epoch] = []
        self.best_weights: dict[str, torch.Tensor] = {}
        self.steps, self.total = 0, torch.zeros((), device=task.device)  # of the current epoch

    def run_epoch(self, stop: Callable[[], bool]) -> float | None:
        """Go on with the epoch. Gives its mean loss, or None if `stop` cut it short."""
        self.task.train()
        rng = deepcopy(self.rng)  # `self.rng` stays at the epoch's start until that is over
        groups = self.task.batches(rng)
        left = groups[self.steps :]
        loaded = made_ahead(self.task.load, left, self.task.device)
        for group in track(left, "batches", len(left)):
            if self.settings.one_cycle:
                done = (len(self.history) + (self.steps + 0.5) / len(groups)) / self.settings.epochs
                self.optimiser.cycle = min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            # One divisor for all batches, or words in short sentences would count for more.
            self.total += self._step(group, next(loaded), self.task.size / len(groups))
            self.steps += 1
            if stop():
                return None
        loss = self.total.item() / len(groups)
        self.rng, self.steps, self.total = rng, 0, torch.zeros_like(self.total)
        return loss

    def state(self) -> dict[str, Any]:
        on_gpu = self.task.device.type == "cuda"
        return {
            "optimiser": self.optimiser.state(),
            "weights": self.task.learnt_weights(),
            "best_weights": self.best_weights,
            "history": [asdict(epoch) for epoch in self.history],
            "steps": self.steps,
            "total": self.total,
            "numpy_rng": self.rng.bit_generator.state,
            "torch_rng": torch.get_rng_state(),
            "cuda_rng": torch.cuda.get_rng_state() if on_gpu else None,
        }

    def resume(self, state: dict[str, Any]) -> None:
        self.optimiser.resume(state["optimiser"])
        self.task.restore(state["weights"])
        self.best_weights, self.steps = state["best_weights"], state["steps"]
        self.history = [Epoch(**epoch) for epoch in state["history"]]
        self.total.copy_(state["total"])
        self.rng.bit_generator.state = state["numpy_rng"]
        torch.set_rng_state(state["torch_rng"])
        if state["cuda_rng"] is not None and self.task.device.type == "cuda":
            torch.cuda.set_rng_state(state["cuda_rng"])

    @property
    def finished(self) -> bool:
        done, settings = len(self.history), self.settings
        since_best = done - best_epoch(self.history).number if done else 0
        return done >= settings.epochs or since_best >= settings.patience

    def close_epoch(self, loss: float, start: float) -> None:
        number, settings = len(self.history) + 1, self.settings
        if not np.isfinite(loss):
            raise InputError(f"the loss is {loss} in epoch {number}; lower the learning rate")
        epoch = Epoch(number, loss, self.task.eval().dev_scores(), time.monotonic() - start)
        self.history.append(epoch)
        if is_best := best_epoch(self.history) is epoch:
            self.best_weights = self.task.network.learnt_weights()
        if (first := settings.anneal_after) and number in range(
            first, settings.epochs, settings.anneal_every
        ):
            self.optimiser.factor *= settings.anneal_factor
        scores = ", ".join(f"{name} {score:.2f}" for name, score in epoch.dev.items())
        report(
            f"epoch {number}: loss {loss:.3f}, dev {scores}, "
            f"{epoch.seconds:.0f} s{', best' if is_best else ''}"
        )

    def _step(self, batch: Indices, loaded: Any, divisor: float) -> torch.Tensor:
        """A batch that a GPU has no room for is taken in parts, whose gradients add up."""
        parts = 1
        while True:
            self.optimiser.forget_gradients()
            each = map(self.task.load, np.array_split(batch, parts)) if parts > 1 else [loaded]
            try:
                loss = torch.stack([self._backward(part, divisor) for part in each]).sum()
                break
            except torch.OutOfMemoryError:
                if parts == len(batch):
                    raise InputError("the GPU has too little memory for one sentence") from None
                parts = min(2 * parts, len(batch))
                report(f"out of GPU memory; taking this batch in {parts} parts")
        self.optimiser.step()
        return loss

    def _backward(self, loaded: Any, divisor: float) -> torch.Tensor:
        with computing_in(self.precision, self.task.device):
            loss = self.task(loaded) / divisor
        loss.backward()
        return loss.detach()


def train(task: Task, state_file: Path | None = None) -> list[Epoch]:
    """Leave the task's network as it was after its best epoch.

    With a `state_file`, training resumes from it, and saves it each epoch and when told to stop.
    """
    trainer = Trainer(task)
    if state_file and (state := load_state(state_file)):
        trainer.resume(state)
        report(f"resuming after {len(trainer.history)} epochs and {trainer.steps} batches")
    with deferred_stop() if state_file else nullcontext(Event()) as terminated:
        while not trainer.finished:
            start = time.monotonic()
            if (loss := trainer.run_epoch(terminated.is_set)) is not None:
                trainer.close_epoch(loss, start)
            if state_file:
                save_state(state_file, trainer.state())
            if terminated.is_set():
                report("terminated; the state is saved")
                raise SystemExit(128 + signal.SIGTERM)
    task.network.restore(trainer.best_weights)
    task.eval()
    return trainer.history


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    return max(history, key=lambda epoch: [*epoch.dev.values()][-1])


def account(task: Task, history: Sequence[Epoch]) -> dict[str, Any]:
    """How a network was trained."""
    return {
        "settings": task.settings.model_dump(),
        "best_epoch": best_epoch(history).number,
        "epochs": [asdict(epoch) for epoch in history],
    }
