"""A study's experiments, and the jobs of each: Algorithm 1 unrolled up to the round limit."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from treegraft.settings import MemberChange, MemberSettings, System
from treegraft.study import recipes
from treegraft.study.config import Study, treebank_name
from treegraft.study.data import DataPlanner
from treegraft.training.self_training import confidence, member_count


@dataclass(frozen=True)
class Experiment:
    """One repeat of one system. It is monolingual where the target is the source."""

    system: str
    source: str
    target: str
    repeat: int

    @property
    def pair(self) -> str:
        return f"{self.source}-{self.target}"

    @property
    def label(self) -> str:
        return f"{self.system} {self.pair} repeat {self.repeat}"

    @property
    def monolingual(self) -> bool:
        return self.source == self.target


def experiments_of(study: Study) -> Iterator[Experiment]:
    pairs = [(code, code) for code in study.monolingual]
    pairs += [(study.source, code) for code in study.targets]
    for system in study.systems:
        for source, target in dict.fromkeys(pairs):
            for repeat in range(1, study.repeats + 1):
                yield Experiment(system, source, target, repeat)


def member_seed(seed: int, repeat: int, round_: int, member: int) -> int:
    """The system and the target play no part, so equal members are trained once for all."""
    digest = hashlib.sha256(f"{seed} {repeat} {round_} {member}".encode()).digest()
    return int.from_bytes(digest[:4])


@dataclass(frozen=True)
class _Taught:
    """A round's ensemble, as the next round needs it."""

    team: recipes.Team
    settings: Sequence[MemberSettings]
    scores: str
    label: str


class ExperimentPlanner:
    def __init__(self, experiment: Experiment, data: DataPlanner) -> None:
        self.experiment = experiment
        self.data = data
        self.store, self.study = data.store, data.study
        self.train = data.corpora.treebank(experiment.source, "train", self.study.train_sentences)
        self.dev = data.corpora.treebank(experiment.source, "dev", self.study.dev_sentences)

    def rounds(self) -> Iterator[recipes.Round]:
        experiment, teacher = self.experiment, None
        source, target = (self.study.languages[c] for c in (experiment.source, experiment.target))
        for number in count(1):
            system = self.study.system(experiment.system, experiment.target, number)
            weight = confidence(system, number, source.family == target.family)
            students = self._train(system, number, teacher, weight)
            last = experiment.monolingual or number >= system.rounds
            uses_vectors = any(member.word_vectors for member in students.settings)
            yield recipes.Round(
                team=students.team,
                confidence=weight if teacher else None,
                vectors=self.data.vectors(experiment.target) if uses_vectors else None,
                scores=students.scores,
                decision=None if last or not teacher else self._decide(system, teacher, students),
            )
            if last:
                return
            teacher = students

    def _train(
        self, system: System, number: int, teacher: _Taught | None, weight: float
    ) -> _Taught:
        experiment, source = self.experiment, self.experiment.source
        label = f"{experiment.system} {experiment.pair if teacher else source}"
        label += f" repeat {experiment.repeat} round {number}"
        text = self.data.corpora.tagged_text(experiment.target) if teacher else None
        guesses = self._label(teacher, text) if teacher and text else None

        members, weights, all_settings = [], [], []
        for position in range(1 if experiment.monolingual else member_count(system, number)):
            change = (*system.member_settings[position:], MemberChange())[0]
            settings = self._member_settings(system, change, number, position + 1)
            train = [self.data.inputs(self.train, source, [settings])]
            if guesses:
                train.append(self.data.inputs(guesses, experiment.target, [settings], weight, text))
            dev = self.data.inputs(self.dev, source, [settings])
            tuned = settings.transformer if settings.fine_tune else None
            recipe = recipes.TrainMember(
                settings=settings,
                revision=system.revision,
                train=tuple(train),
                dev=dev,
                download=self.data.transformer(tuned)[1] if tuned else None,
            )
            members.append(self.store.add(recipe, f"{label} member {position + 1}"))
            weights.append(change.weight)
            all_settings.append(settings)

        team = recipes.Team(members=tuple(members), weights=tuple(weights))
        return _Taught(team, all_settings, self._score(team, all_settings, number), label)

    def _score(self, team: recipes.Team, settings: Sequence[MemberSettings], round_: int) -> str:
        experiment, target = self.experiment, self.experiment.target
        tests = {
            treebank_name(name): self.data.inputs(
                self.data.corpora.treebank(target, "test", only=name), target, settings
            )
            for name in self.study.languages[target].treebanks
        }
        source_dev = self.data.inputs(self.dev, experiment.source, settings)
        recipe = recipes.ScoreRound(team=team, source_dev=source_dev, tests=tests)
        return self.store.add(recipe, f"{experiment.label} round {round_}")

    def _member_settings(
        self, system: System, change: MemberChange, round_: int, member: int
    ) -> MemberSettings:
        where = f"config: member_settings of member {member} of {self.experiment.system}"
        settings = MemberSettings.checked(dict(MemberSettings.part_of(system)) | change.set, where)
        seed = member_seed(settings.seed, self.experiment.repeat, round_, member)
        if transformer := settings.transformer:
            if self.experiment.monolingual:
                language = self.study.languages[self.experiment.source]
                transformer = language.monolingual_transformer or transformer
            transformer, _ = self.data.transformer(transformer)
        return settings.model_copy(update={"seed": seed, "transformer": transformer}).in_effect()

    def _label(self, teacher: _Taught, text: str) -> str:
        data = self.data.inputs(text, self.experiment.target, teacher.settings)
        recipe = recipes.LabelText(team=teacher.team, data=data)
        return self.store.add(recipe, f"{teacher.label} on {self.store.label(text)}")

    def _decide(self, system: System, teacher: _Taught, students: _Taught) -> str | None:
        if system.stop_on == "limit":
            return None
        previous, current = teacher.scores, students.scores
        if system.stop_on == "target_change":
            text = self.data.corpora.tagged_text(self.experiment.target, held_out=True)
            previous, current = self._label(teacher, text), self._label(students, text)
        recipe = recipes.DecideRound(
            on=system.stop_on, threshold=system.stop_threshold, previous=previous, current=current
        )
        return self.store.add(recipe, students.label)
