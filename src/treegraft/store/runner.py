"""Running jobs in this process. Snakemake calls `build` for each of a study's; `run` needs none."""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from treegraft.errors import Stopped
from treegraft.files import write_json
from treegraft.progress import report
from treegraft.store.provenance import RECORD, record
from treegraft.store.recipe import CORE_FLOPS, Recipe, parents
from treegraft.store.store import RESUME, Store

USED_CORES = 4  # more add little


@dataclass(frozen=True)
class Runner:
    store: Store
    device: str = "auto"
    stop: Callable[[], bool] = lambda: False  # asked before each job and each step of training

    def run(self, refs: Iterable[str]) -> None:
        """Finish these jobs and all that they need. What is finished stays so, come what may."""
        refs = list(refs)
        total, started = len(self.unfinished(refs)), 0

        def finish(ref: str) -> None:
            nonlocal started
            if self.store.has(ref):
                return
            recipe = self.store.recipe(ref, Recipe)
            for parent in recipe.needs(self.store, finish):
                finish(parent)
            if self.stop():
                raise Stopped
            started += 1
            self.build(ref, f"Step {started} of {total}: {recipe.activity}")

        for ref in refs:
            finish(ref)

    def build(self, ref: str, heading: str = "", shared: dict[Any, Any] | None = None) -> Path:
        """The result of a job whose parents are finished."""
        store = self.store

        def make(out: Path) -> None:
            report(f"{heading or ref.partition('/')[0]}: {store.label(ref)}")
            start = time.monotonic()
            store.recipe(ref, Recipe).run(Job(self, ref, out, {} if shared is None else shared))
            write_json(out / RECORD, record(store, ref, out, time.monotonic() - start))

        store.build(ref, make)
        return store.path(ref)

    def unfinished(self, refs: Iterable[str]) -> list[str]:
        """All that `run` may have to do."""
        found: dict[str, None] = {}
        waiting = list(refs)
        while waiting:
            if (ref := waiting.pop()) not in found and not self.store.has(ref):
                found[ref] = None
                waiting += parents(self.store.recipe(ref, Recipe))
        return list(found)

    def minutes_for(self, refs: Iterable[str]) -> int:
        """Roughly how long `run` will take on this machine's cores, downloads aside."""
        recipes = (self.store.recipe(ref, Recipe) for ref in self.unfinished(refs))
        flop = sum(recipe.cost(self.store).flop for recipe in recipes)
        cores = min(USED_CORES, os.cpu_count() or 1)
        return max(1, round(flop / (CORE_FLOPS * cores**0.8) / 60))


@dataclass(frozen=True)
class Job:
    """A recipe while it runs."""

    runner: Runner
    ref: str
    out: Path
    shared: dict[Any, Any] = field(default_factory=dict)  # with its parts: what they all load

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
        """The result of one of the recipe's `parts`, which another job may have made already."""
        runner = replace(self.runner, store=Store(self.store.root))  # it is no part of the plan
        return runner.build(runner.store.add(recipe, label), recipe.activity, self.shared)
