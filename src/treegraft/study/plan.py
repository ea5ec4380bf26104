"""A resolved study: what the Snakefile asks for the inputs and parameters of its rules."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from treegraft.downloads import catalogue
from treegraft.errors import InputError, suggest
from treegraft.files import read_json
from treegraft.study import exhibits, recipes
from treegraft.study.config import Study
from treegraft.study.data import DataPlanner
from treegraft.study.experiments import (
    UNIVERSAL,
    Experiment,
    ExperimentPlanner,
    table1_experiments,
)
from treegraft.study.results import Entry, Request
from treegraft.study.store import Store
from treegraft.study.universal import UniversalPlan

WHOLE = ("all", "downloads", "data", "report", "comparison")
TAKE_ALL = ("--cores", "-c", "--jobs", "-j", "--local-cores")  # as a value, not as the target
TARGET = re.compile(r"results/.*|.*/done")  # the second is a job in the store


class Plan:
    """Leaves each job's recipe in the store: those of a table or figure once it is asked for."""

    def __init__(self, study: Study, store: Store) -> None:
        self.study, self.store = study, store
        self._data = DataPlanner(study, store)
        self.rounds: dict[Experiment, tuple[recipes.Round, ...]] = {}
        self.outcomes: dict[Experiment, str] = {}
        self._table1 = {e: self._add(e) for e in table1_experiments(study)}
        self.table1_downloads = self.downloads()
        options = study.universal
        self._universal = UniversalPlan(options, self._data, self._add).entries if options else {}
        self.exhibit = cache(self._exhibit)

    def _add(self, experiment: Experiment) -> Entry:
        if experiment not in self.outcomes:
            self.rounds[experiment] = tuple(ExperimentPlanner(experiment, self._data).rounds())
            outcome = recipes.FinishExperiment(rounds=self.rounds[experiment])
            self.outcomes[experiment] = self.store.add(outcome, experiment.label)
        return self.entry(experiment)

    def _exhibit(self, name: str) -> list[Entry]:
        """The entries of any table or figure."""
        if name in self.study.layouts:
            return list(exhibits.entries_of(name, self._data, self._add))
        if name == "table1":
            shared = name, self._data, self._add, self.study.repeats
            return [e for each in self.table1() for e in exhibits.shown(each, *shared, {})]
        if name == "table2":
            self.table1()
            return list(exhibits.counted(self._data))
        return self.universal(name)

    def whole(self) -> "Plan":
        """With every table and figure planned."""
        for name in [*self.study.layouts, *(["table2"] if self.has_table1 else [])]:
            self.exhibit(name)
        return self

    def foresee(self, arguments: Iterable[str]) -> None:
        """Plan what a command line is about to ask for, so that its downloads can be announced."""
        words = (word for before, word in pairwise(["", *arguments]) if before not in TAKE_ALL)
        targets = [word for word in words if TARGET.fullmatch(word) or word in WHOLE]
        for name in [Path(target).stem for target in targets] or ["all"]:
            if name in WHOLE:
                self.whole()
            elif name in self.study.layouts:
                self.exhibit(name)

    def table1(self) -> dict[Experiment, Entry]:
        if not self._table1:
            raise InputError("config: Table 1 needs systems, and targets or monolingual languages")
        return self._table1

    def universal(self, table: str) -> list[Entry]:
        if not self._universal:
            raise InputError("config: the second paper's outputs need a `universal` section")
        return self._universal[table]

    @property
    def has_table1(self) -> bool:
        return bool(self._table1)

    def experiment(self, system: str, pair: str, repeat: int = 1) -> Experiment:
        """The experiment that a path names."""
        by_name = {f"{e.name}/{e.pair}/repeat-{e.repeat}": e for e in self.outcomes}
        planned = len(self.outcomes)
        if (name := f"{system}/{pair}/repeat-{repeat}") not in by_name:
            if planned < len(self.whole().outcomes):
                return self.experiment(system, pair, repeat)
            raise InputError(f"the study has no experiment {name}; {suggest(name, by_name)}")
        return by_name[name]

    def round(self, experiment: Experiment, number: int) -> recipes.Round:
        rounds = self.rounds[experiment]
        if not 1 <= number <= len(rounds):
            raise InputError(
                f"{experiment.name}/{experiment.pair} has rounds 1 to {len(rounds)}, not {number}"
            )
        return rounds[number - 1]

    def entry(self, experiment: Experiment) -> Entry:
        """An experiment's outcome, and what stands beside each of its scores."""
        languages = self.study.languages
        codes = experiment.sources + experiment.targets
        from_ud = any("/" not in name for code in codes for name in languages[code].treebanks)
        conditions = {
            "study": self.study.name,
            "system": experiment.system,
            **dict(experiment.swept),
            "source": experiment.source,
            "target": experiment.target,
            "repeat": experiment.repeat,
            "source_treebank": "+".join(languages[code].name for code in experiment.sources),
            "ud_release": self.study.ud_release if from_ud else None,
        }
        return Entry(ref=self.outcomes[experiment], conditions=conditions)

    def describe(self, *entries: Entry, **more: Any) -> str:
        """A `Request` as a rule's parameter. Snakemake compares only a string reliably."""
        notice = self.study.notice
        return Request(
            store=self.store.root, notice=notice, entries=entries, **more
        ).model_dump_json()

    def describe_table1(self, partial: bool = False) -> str:
        """With `partial`, of the experiments that are finished now."""
        shown, entries = {*self.study.targets, *self.study.monolingual}, self.table1()
        gaps = {e: None for e in entries if partial and not self.store.has(entries[e].ref)}
        return self.describe(
            *(entry for experiment, entry in entries.items() if experiment not in gaps),
            treebanks={c: own.name for c, own in self.study.languages.items() if c in shown},
            systems=list(self.study.systems),
            gaps=[(gap.system, gap.source, gap.target) for gap in gaps],
        )

    def describe_exhibit(self, name: str) -> str:
        entries, languages = self.exhibit(name), self.study.languages
        return self.describe(
            *entries,
            layout=exhibits.TABLE1 if name == "table1" else self.study.layouts.get(name),
            treebanks={code: language.name for code, language in languages.items()},
            trained_on={code: language.trained_on for code, language in languages.items()},
        )

    def downloads(self) -> list[str]:
        return [ref for ref in self.store.planned if ref.startswith("download_")]

    def data(self) -> list[str]:
        """Every job that needs no trained parser."""
        trained: set[str] = set()
        for ref in self.store.planned:  # a job comes after those that it needs
            recipe = self.store.recipe(ref, recipes.Recipe)
            if isinstance(recipe, recipes.Training | recipes.TrainDetector) or any(
                parent in trained for parent in recipes.parents(recipe)
            ):
                trained.add(ref)
        return [ref for ref in self.store.planned if ref not in trained]

    def download_notice(self) -> str:
        """What the study has yet to download, with sizes and licences; empty if nothing."""
        waiting = [ref for ref in self.downloads() if not self.store.has(ref)]
        pending = [self.store.recipe(ref, recipes.Recipe) for ref in waiting]
        remotes = [r.remote for r in pending if isinstance(r, recipes.Download)]
        names = [r.transformer for r in pending if isinstance(r, recipes.DownloadTransformer)]
        lines = [catalogue.summary(remotes)] if remotes else []
        lines += map(catalogue.transformer_summary, names)
        return "\n".join(["This study has yet to download:", *lines]) if lines else ""

    def shortages(self) -> list[str]:
        """A line for each language whose text turned out to have fewer sentences than asked for."""
        lines = []
        for ref, label in self.store.planned.items():
            if (
                ref.startswith("select_text")
                and (count := self.store.path(ref, "count.json")).exists()
            ):
                wanted = self.store.recipe(ref, recipes.SelectText).sentences or 0
                if (found := read_json(count)) < wanted:
                    lines.append(
                        f"{label}: only {found:,} usable sentences of {wanted:,} asked for"
                    )
        return lines

    def parser_folders(self) -> list[str]:
        return [f"results/parsers/{e.system}/{e.pair}" for e in self.table1() if e.repeat == 1]

    def universal_folders(self) -> list[str]:
        systems = self.study.universal.systems if self.study.universal else ()
        return [f"results/parsers/{system}/{UNIVERSAL}" for system in systems]


def needed_for(store: Store, ref: str, wait_for: Callable[[str], object]) -> list[str]:
    """The jobs that `ref` depends on. `wait_for` returns once a decision has been made."""
    recipe = store.recipe(ref, recipes.Recipe)
    if not isinstance(recipe, recipes.FinishExperiment):
        return recipes.parents(recipe)

    def stops(decision: str) -> bool:
        wait_for(decision)
        return read_json(store.path(decision, "decision.json"))["stop"]

    return recipes.parents(tuple(recipe.rounds_run(stops)))
