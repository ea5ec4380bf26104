"""A resolved study: what the Snakefile asks for the inputs and parameters of its rules."""

from collections.abc import Callable
from typing import Any

from treegraft.downloads import catalogue
from treegraft.errors import InputError, suggest
from treegraft.files import read_json
from treegraft.study import recipes
from treegraft.study.config import Study, treebank_name
from treegraft.study.data import DataPlanner
from treegraft.study.experiments import Experiment, ExperimentPlanner, experiments_of
from treegraft.study.results import Entry, Request
from treegraft.study.store import Store

NEED_MEMBERS = ("train_member", "label_text", "score_round", "decide_round", "finish_experiment")


class Plan:
    """Leaves the recipe of every job in the store."""

    def __init__(self, study: Study, store: Store) -> None:
        self.study, self.store = study, store
        data = DataPlanner(self.study, self.store)
        self.rounds: dict[Experiment, tuple[recipes.Round, ...]] = {}
        self.outcomes: dict[Experiment, str] = {}
        for experiment in experiments_of(self.study):
            rounds = self.rounds[experiment] = tuple(ExperimentPlanner(experiment, data).rounds())
            outcome = recipes.FinishExperiment(rounds=rounds)
            self.outcomes[experiment] = self.store.add(outcome, experiment.label)

    def experiment(self, system: str, pair: str, repeat: int = 1) -> Experiment:
        """The experiment that a path names."""
        by_name = {f"{e.system}/{e.pair}/repeat-{e.repeat}": e for e in self.outcomes}
        if (name := f"{system}/{pair}/repeat-{repeat}") not in by_name:
            raise InputError(f"the study has no experiment {name}; {suggest(name, by_name)}")
        return by_name[name]

    def round(self, experiment: Experiment, number: int) -> recipes.Round:
        rounds = self.rounds[experiment]
        if not 1 <= number <= len(rounds):
            raise InputError(
                f"{experiment.system}/{experiment.pair} has rounds 1 to {len(rounds)}, not {number}"
            )
        return rounds[number - 1]

    def conditions(self, experiment: Experiment) -> dict[str, Any]:
        """What stands beside each of an experiment's scores."""
        languages = self.study.languages
        used = languages[experiment.source].treebanks + languages[experiment.target].treebanks
        return {
            "study": self.study.name,
            "system": experiment.system,
            "source": experiment.source,
            "target": experiment.target,
            "repeat": experiment.repeat,
            "source_treebank": self._treebanks(experiment.source),
            "ud_release": self.study.ud_release if any("/" not in name for name in used) else None,
        }

    def describe(self, *experiments: Experiment, **more: Any) -> str:
        """A `Request` as a rule's parameter. Snakemake compares only a string reliably."""
        entries = [Entry(ref=self.outcomes[e], conditions=self.conditions(e)) for e in experiments]
        request = Request(store=self.store.root, notice=self.study.notice, entries=entries, **more)
        return request.model_dump_json()

    def describe_table1(self, partial: bool = False) -> str:
        """With `partial`, of the experiments that are finished now."""
        shown = {*self.study.targets, *self.study.monolingual}
        treebanks = {code: self._treebanks(code) for code in self.study.languages if code in shown}
        gaps = {e: None for e, ref in self.outcomes.items() if partial and not self.store.has(ref)}
        return self.describe(
            *(experiment for experiment in self.outcomes if experiment not in gaps),
            treebanks=treebanks,
            systems=list(self.study.systems),
            gaps=[(gap.system, gap.source, gap.target) for gap in gaps],
        )

    def _treebanks(self, code: str) -> str:
        return "+".join(map(treebank_name, self.study.languages[code].treebanks))

    def downloads(self) -> list[str]:
        return [ref for ref in self.store.planned if ref.startswith("download_")]

    def data(self) -> list[str]:
        """Every job that needs no trained parser."""
        return [ref for ref in self.store.planned if not ref.startswith(NEED_MEMBERS)]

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
        return [f"results/parsers/{e.system}/{e.pair}" for e in self.outcomes if e.repeat == 1]


def needed_for(store: Store, ref: str, wait_for: Callable[[str], object]) -> list[str]:
    """The jobs that `ref` depends on. `wait_for` returns once a decision has been made."""
    recipe = store.recipe(ref, recipes.Recipe)
    if not isinstance(recipe, recipes.FinishExperiment):
        return recipes.parents(recipe)

    def stops(decision: str) -> bool:
        wait_for(decision)
        return read_json(store.path(decision, "decision.json"))["stop"]

    return recipes.parents(tuple(recipe.rounds_run(stops)))
