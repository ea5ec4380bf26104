"""Running jobs in this process. Snakemake calls `build` for each of a study's; `run` needs none."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from treegraft.store.provenance import RECORD, record
from treegraft.store.recipe import Recipe, parents
from treegraft.store.store import LOG, RESUME, Store
from treegraft.support.errors import InputError, Stopped
from treegraft.support.files import write_json
from treegraft.support.progress import report


@dataclass(frozen=True)
class Runner:
    store: Store
    device: str = "auto"
    stop: Callable[[], bool] = lambda: False  # asked before each job and each step of training
    shared: dict[Any, Any] = field(default_factory=dict)  # what the caller has loaded for its jobs
    farewell: str = "Stopped. The same command will go on from here."

    def run(self, refs: Iterable[str]) -> None:
        """Run these jobs and all that they need. Finished results are reused, unless damaged."""
        refs = list(refs)
        total, started, seen = len(self.missing(refs)), 0, set[str]()

        def finish(ref: str) -> None:
            nonlocal started
            if ref in seen:
                return
            seen.add(ref)
            recipe = self.store.recipe(ref, Recipe)
            for parent in recipe.needs(self.store, finish):
                finish(parent)
            if self.store.has(ref):
                return
            if self.stop():
                raise Stopped
            started += 1
            self.build(ref, f"Step {started} of {total}: {recipe.activity}")

        try:
            for ref in refs:
                finish(ref)
        except (KeyboardInterrupt, SystemExit, Stopped):
            report(self.farewell)
            raise

    def build(self, ref: str, heading: str = "", shared: dict[Any, Any] | None = None) -> Path:
        """Run a job whose parents are finished, unless it is too; return its result folder."""
        store = self.store

        def make(out: Path) -> None:
            label = store.label(ref)
            if heading:  # for a command's user, who knows neither repeats nor members
                label = label.replace(" repeat 1", "").replace(" member ", ", parser ")
            report(f"{heading or ref.partition('/')[0]}: {label}")
            start, recipe = time.monotonic(), store.recipe(ref, Recipe)
            for parent in recipe.needs(store, lambda _: None):
                if not store.is_sound(parent):
                    store.marker(parent).unlink(missing_ok=True)
                    raise InputError(
                        f"{store.path(parent)}: this intermediate result is damaged or missing; "
                        "run the same command again"
                    )
            recipe.run(Job(self, ref, out, {} if shared is None else shared))
            write_json(out / RECORD, record(store, ref, out, time.monotonic() - start))

        if not store.build(ref, make):
            report(f"{store.label(ref)}: the result is in the store already, so nothing was run.")
            if (log := store.root / ref / LOG).exists():
                report(f"Its log is {log}")
        return store.path(ref)

    def missing(self, refs: Iterable[str]) -> list[str]:
        """Return those of these jobs and their ancestors that have no undamaged result."""
        found, waiting = set[str](), list(refs)
        while waiting:
            if (ref := waiting.pop()) not in found:
                found.add(ref)
                recipe = self.store.recipe(ref, Recipe)
                try:
                    waiting += recipe.needs(self.store, lambda _: None)
                except (OSError, ValueError, TypeError):  # it depends on a result that is to come
                    waiting += parents(recipe)
        return [ref for ref in sorted(found) if not self.store.is_sound(ref)]

    def unfinished(self, refs: Iterable[str]) -> list[str]:
        """Return the unfinished jobs that must run to give these jobs a result."""
        found: dict[str, None] = {}
        waiting = list(refs)
        while waiting:
            if (ref := waiting.pop()) not in found and not self.store.has(ref):
                found[ref] = None
                waiting += parents(self.store.recipe(ref, Recipe))
        return list(found)


@dataclass(frozen=True)
class Job:
    """The context of a running recipe: its runner, its ref and its output folder."""

    runner: Runner
    ref: str
    out: Path
    shared: dict[Any, Any] = field(default_factory=dict)  # loaded models, shared with its parts

    @property
    def store(self) -> Store:
        return self.runner.store

    @property
    def state_file(self) -> Path:
        """Where unfinished training keeps its state."""
        return self.store.root / self.ref / RESUME / "state.pt"

    def path(self, ref: str, name: str = "") -> Path:
        return self.store.path(ref, name)

    def part(self, recipe: Recipe, label: str) -> Path:
        """Run one of the recipe's `parts`, unless another job has; return its result folder."""
        runner = replace(self.runner, store=Store(self.store.root))  # it is no part of the plan
        return runner.build(runner.store.add(recipe, label), recipe.activity, self.shared)
