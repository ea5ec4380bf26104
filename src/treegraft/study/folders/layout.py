"""Which readable folders a study has, and keeping them in step with its store."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock

from treegraft.jobs.data import EnsembleSpec
from treegraft.jobs.rounds import decision_of
from treegraft.jobs.scoring import ScoreRound
from treegraft.jobs.training import LabelText, TrainMember
from treegraft.jobs.treebanks import CORPUS
from treegraft.store.recipe import job_of
from treegraft.store.store import Store
from treegraft.study.experiments import Experiment
from treegraft.study.folders.folder import INDEX, Folder, clear
from treegraft.study.folders.kinds import LanguageFolder, MemberFolder, RoundFolder
from treegraft.study.folders.model import LinkedModel
from treegraft.study.reports.plan import ReportPlan
from treegraft.support.errors import InputError, suggest
from treegraft.support.record import Record

AnyFolder = MemberFolder | RoundFolder | LanguageFolder


class FolderRequest(Record):
    """The folders that a rule is to bring up to date."""

    store: Path
    folders: tuple[AnyFolder, ...]

    def show(self) -> None:
        store = Store(self.store)
        with _lock(store):
            for folder in self.folders:
                folder.show(store)


class Folders:
    """The readable folders of a plan's experiments and languages, under `results`."""

    def __init__(self, plan: ReportPlan, results: Path) -> None:
        self.plan, self.store, self.results = plan, plan.store, results
        self.targets: set[tuple[Experiment, int]] = set()  # rounds that were asked for by name
        # For each experiment and language, the unfinished jobs that would change its folders.
        self._awaited: dict[Path, list[str]] = {}

    def path(self, experiment: Experiment) -> Path:
        return self.results / "runs" / experiment.path

    def member(self, experiment: Experiment, round_: int, number: int) -> MemberFolder:
        members = self.plan.round(experiment, round_).team.members
        if number > len(members):
            raise InputError(
                f"{experiment.label} round {round_} has members 1 to {len(members)}, not {number}"
            )
        alone = EnsembleSpec.of(members[number - 1])
        path = self.path(experiment) / f"round-{round_}/member-{number}"
        return MemberFolder(path=path, model=self._model(experiment, round_, alone))

    def round(self, experiment: Experiment, number: int) -> list[AnyFolder]:
        """Return the folders of a round's members, and then that of the round."""
        round_, entry = self.plan.round(experiment, number), self.plan.entry(experiment)
        count = len(round_.team.members)
        whole = RoundFolder(
            path=self.path(experiment) / f"round-{number}",
            model=self._model(experiment, number, round_.team),
            round=round_,
            conditions=entry.conditions | {"round": number},
            note=entry.note(self.plan.study.disclaimer),
            pseudo_labels=self._pseudo_labels(experiment, number),
        )
        return [*(self.member(experiment, number, n) for n in range(1, count + 1)), whole]

    def language(self, code: str) -> LanguageFolder:
        by_language = self.plan.root.readable
        if code not in by_language:
            self.plan.whole()
        if code not in by_language:
            raise InputError(f"the study prepares no data for {code}; {suggest(code, by_language)}")
        return LanguageFolder(path=self.results / "data" / code, files=by_language[code])

    def update(self) -> None:
        """Show all that is finished, and remove what the folders show of any other config."""
        experiments = {self.path(each): each for each in list(self.plan.outcomes)}
        with _lock(self.store):
            for path in filter(self._has_news, experiments):
                self._update_experiment(experiments[path])
            for folder in map(self.language, list(self.plan.root.readable)):
                if self._has_news(folder.path):
                    self._update_language(folder)

    def _has_news(self, path: Path) -> bool:
        return path not in self._awaited or any(map(self.store.has, self._awaited[path]))

    def _unfinished(self, refs: Iterable[str | None]) -> list[str]:
        return [ref for ref in set(refs) if ref and not self.store.has(ref)]

    def _update_experiment(self, experiment: Experiment) -> None:
        path, store = self.path(experiment), self.store
        rounds = self.plan.rounds[experiment]
        awaited = self._unfinished(
            r for each in rounds for r in (*each.team.members, each.decision)
        )
        folders = list(self._reached(experiment))
        awaited += self._unfinished(ref for folder in folders for ref in folder.needs(store))
        current = {folder.path for folder in folders}
        for index in [*path.glob(f"round-*/member-*/{INDEX}"), *path.glob(f"round-*/{INDEX}")]:
            if index.parent not in current:
                clear(index.parent)
        for folder in folders:
            folder.show(store)
        self._awaited[path] = awaited

    def _reached(self, experiment: Experiment) -> Iterator[Folder]:
        """Yield the folders of an experiment's rounds, up to the first that has no members yet.

        A round that the stopping rule leaves out has a folder only if it is a target.
        """
        asked = max((number for each, number in [*self.targets] if each == experiment), default=0)
        for number, round_ in enumerate(self.plan.rounds[experiment], 1):
            yield from self.round(experiment, number)
            if not any(self.store.path(member).exists() for member in round_.team.members):
                return
            decision = round_.decision if number >= asked else None
            if decision and self.store.has(decision) and decision_of(self.store, decision).stop:
                return

    def _update_language(self, folder: LanguageFolder) -> None:
        awaited = self._unfinished(folder.needs(self.store))
        files = {n: ref for n, ref in folder.files.items() if self.store.path(job_of(ref)).exists()}
        if files:
            LanguageFolder(path=folder.path, files=files).show(self.store)
        else:
            clear(folder.path)
        self._awaited[folder.path] = awaited

    def _model(self, experiment: Experiment, number: int, team: EnsembleSpec) -> LinkedModel:
        round_ = self.plan.round(experiment, number)
        return LinkedModel(
            team=team,
            reads=round_.reads,
            detector=self.store.recipe(round_.scores, ScoreRound).detector,
            language=self.plan.language_of(experiment),
        )

    def _pseudo_labels(self, experiment: Experiment, number: int) -> dict[str, str]:
        """Return the teacher's parses that a round's members were trained on, by file name."""
        store, found = self.store, {}
        members = self.plan.trained_in(experiment, number)
        corpora = (data.corpus for ref in members for data in store.recipe(ref, TrainMember).train)
        for ref in dict.fromkeys(c for c in corpora if c.startswith(LabelText.rule)):
            readers = self.plan.corpora.languages_of[store.recipe(ref, LabelText).data.corpus]
            other = "" if experiment.target in readers else f"-{min(readers)}"  # a shared student's
            found[f"pseudo-labels{other}.conllu"] = f"{ref}/{CORPUS}"
        return found


def _lock(store: Store) -> FileLock:
    return FileLock(store.root / "notes/folders.lock")
