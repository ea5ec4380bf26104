"""The one training loop, for parsers, segmenters and the language detector."""

import time
from abc import abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from treegraft.model.nn.corpus import Indices
from treegraft.model.nn.device import prefetch
from treegraft.model.nn.learner import Learner
from treegraft.model.nn.precision import autocast, choose_precision
from treegraft.settings import LoopSettings
from treegraft.support.errors import InputError, Stopped
from treegraft.support.progress import report, track
from treegraft.training import state as states
from treegraft.training.optimiser import Optimiser
from treegraft.training.watching import Progress

SECONDS_BETWEEN_SAVES = 120  # within a long epoch
SECONDS_BETWEEN_REPORTS = 10


class Task(Learner):
    """A network, its data and its loss. Weights outside `network` serve only in training."""

    network: Learner
    size: int  # the words or sentences that an epoch's loss is a sum over

    def __init__(self, settings: LoopSettings) -> None:
        super().__init__()
        self.settings = settings
        torch.manual_seed(settings.seed)

    def optimiser(self, steps: int | None) -> Optimiser:
        """Return the optimiser. `steps` is the length of any one-cycle schedule."""
        return Optimiser(self, self.settings, steps)

    def precision(self) -> str:
        """Return the precision in which the loop computes the loss."""
        return choose_precision(self.settings.precision, self.device)

    @abstractmethod
    def batches(self, rng: np.random.Generator) -> list[Indices]:
        """Return the batches of one epoch, each as an array of indices."""

    @abstractmethod
    def load(self, batch: Indices) -> Any:
        """Put a batch's tensors on the device. This may run in a thread, ahead of its step."""

    @abstractmethod
    def forward(self, loaded: Any) -> torch.Tensor:
        """Return the loss of a loaded batch. Any random choice must use torch's generator."""

    @abstractmethod
    def dev_scores(self) -> dict[str, float]:
        """Return the dev scores by name. The last score in the dict chooses the best epoch."""


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float
    dev: dict[str, float]
    seconds: float


class Trainer:
    """The state of a task's training. Every random choice follows from the seed in its settings."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.settings = settings = task.settings
        self.rng = np.random.default_rng(settings.seed)
        self.precision = task.precision()
        steps, rng = None, deepcopy(self.rng)
        if settings.one_cycle:
            steps = sum(len(task.batches(rng)) for _ in range(settings.epochs))
        self.optimiser = task.optimiser(steps)
        self.history: list[Epoch] = []
        self.best_weights: dict[str, torch.Tensor] = {}
        self.steps, self.total = 0, torch.zeros((), device=task.device)  # of the current epoch
        self.epoch_steps = 1  # the batches of the current epoch
        self.seconds_a_step = 0.0  # in this process

    def run_epoch(self, stop: Callable[[], bool]) -> float | None:
        """Run the rest of the epoch and return its mean loss, or None if `stop` interrupts it."""
        self.task.train()
        rng = deepcopy(self.rng)  # `self.rng` stays at the epoch's start until that is over
        groups = self.task.batches(rng)
        left = groups[self.steps :]
        loaded = prefetch(self.task.load, left, self.task.device)
        self.epoch_steps, start = len(groups), time.monotonic()
        for taken, group in enumerate(track(left, "batches", len(left)), 1):
            # One divisor for all batches, or words in short sentences would count for more.
            self.total += self._step(group, next(loaded), self.task.size / len(groups))
            self.steps += 1
            self.seconds_a_step = (time.monotonic() - start) / taken
            if stop() and self.steps < len(groups):
                return None
        loss = self.total.item() / len(groups)
        self.rng, self.steps, self.total = rng, 0, torch.zeros_like(self.total)
        return loss

    def progress(self) -> Progress:
        """Return how far training has got, with the time of an epoch as measured so far."""
        timed = [self.seconds_a_step * self.epoch_steps]  # without scoring on the dev set
        timed += [epoch.seconds for epoch in self.history[-1:]]
        return Progress(
            epochs=tuple(map(asdict, self.history)),
            limit=self.settings.epochs,
            may_stop_early=self.settings.patience < self.settings.epochs,
            done=len(self.history) + self.steps / self.epoch_steps,
            seconds_an_epoch=max(timed),
        )

    def state(self) -> dict[str, Any]:
        on_gpu = self.task.device.type == "cuda"
        return {
            "optimiser": self.optimiser.state_dict(),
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
        self.optimiser.load_state_dict(state["optimiser"])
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
        number = len(self.history) + 1
        if not np.isfinite(loss):
            raise InputError(f"the loss is {loss} in epoch {number}; lower the learning rate")
        epoch = Epoch(number, loss, self.task.eval().dev_scores(), time.monotonic() - start)
        self.history.append(epoch)
        if is_best := best_epoch(self.history) is epoch:
            self.best_weights = self.task.network.learnt_weights()
        self.optimiser.by_epoch.step()
        scores = "".join(f"{name} {score:.2f}, " for name, score in epoch.dev.items())
        report(
            f"epoch {number}: loss {loss:.3f}, {'dev ' if scores else ''}{scores}"
            f"{epoch.seconds:.0f} s{', best' if is_best and scores else ''}"
        )

    def _step(self, batch: Indices, loaded: Any, divisor: float) -> torch.Tensor:
        """Take one optimiser step, and return the loss.

        A batch that does not fit in GPU memory is split into parts, whose gradients accumulate.
        """
        parts = 1
        while True:
            self.optimiser.zero_grad()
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
        with autocast(self.precision, self.task.device):
            loss = self.task(loaded) / divisor
        loss.backward()
        return loss.detach()


def train(
    task: Task,
    state_file: Path | None = None,
    stop: Callable[[], bool] = lambda: False,
    moments: dict[str, Any] | None = None,
) -> list[Epoch]:
    """Train the task's network, leave it with its best epoch's weights, and return the epochs.

    `stop` is called after each step. With a `state_file`, training resumes from that file, and
    saves to it periodically and before ending for `stop`, Ctrl-C or SIGTERM. Its `Progress` is
    kept beside that file. Adam starts from `moments`, and leaves its own there, so that a series of
    short runs acts as one.
    """
    trainer = Trainer(task)
    trainer.optimiser.take_over(moments or {})
    if state_file and (state := states.load(state_file, trainer.optimiser)):
        trainer.resume(state)
        report(f"resuming after {len(trainer.history)} epochs and {trainer.steps} batches")
    saved = reported = time.monotonic()

    def report_progress() -> None:
        nonlocal reported
        if state_file:
            trainer.progress().save(state_file.parent)
        reported = time.monotonic()

    def save() -> None:
        nonlocal saved
        if state_file:
            states.save(state_file, trainer.state())
        report_progress()
        saved = time.monotonic()

    with states.deferred_signals() as signalled:

        def after_step() -> bool:
            if time.monotonic() - saved > SECONDS_BETWEEN_SAVES:
                save()
            elif time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
                report_progress()
            return signalled() or stop()

        while not trainer.finished:
            start = time.monotonic()
            if (loss := trainer.run_epoch(after_step)) is not None:
                trainer.close_epoch(loss, start)
            save()
            if loss is None or signalled() or (stop() and not trainer.finished):
                report("stopped; the state is saved" if state_file else "stopped")
                raise Stopped
    if moments is not None:
        moments.update(trainer.optimiser.moments())
    task.network.restore(trainer.best_weights)
    task.eval()
    return trainer.history


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    """Return the epoch that is best by its last dev score, or the last epoch if there are none."""
    return max(history, key=lambda epoch: [epoch.number, *epoch.dev.values()][-1])


def account(task: Task, history: Sequence[Epoch]) -> dict[str, Any]:
    """Return a record of a training run: its settings, its best epoch and every epoch's scores."""
    return {
        "settings": task.settings.model_dump(),
        "best_epoch": best_epoch(history).number,
        "epochs": [asdict(epoch) for epoch in history],
    }
