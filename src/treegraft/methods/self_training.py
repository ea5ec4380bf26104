"""Algorithm 1 of the first paper, unrolled up to the round limit. Rounds count from 1.

Training on one treebank is the same with one round of one member.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from treegraft.jobs.data import Data, EnsembleSpec
from treegraft.jobs.detector import TrainDetector
from treegraft.jobs.rounds import DecideRound, FinishExperiment, Round
from treegraft.jobs.scoring import ScoreRound
from treegraft.jobs.training import LabelText, TrainMember
from treegraft.methods.corpora import Corpora, Text
from treegraft.methods.features import FeaturePlanner, Tuning
from treegraft.methods.plugins import Plugins
from treegraft.settings import (
    DetectorSettings,
    FilterSettings,
    MemberChange,
    MemberSettings,
    Precision,
    SelfTrainingSettings,
    System,
    split_off_plugins,
)
from treegraft.support.errors import InputError


@dataclass(frozen=True)
class Setup:
    """The inputs of one repeat of one system. Without a `target`, it is a parser of its sources."""

    system: Callable[[int, bool], System]  # by round; with False, minus the target's overrides
    sources: tuple[Corpora, ...]
    target: Corpora | None = None
    other_targets: Sequence[Corpora] = ()  # whose text a shared student reads too
    tests: Mapping[str, tuple[str, Corpora]] = field(default_factory=dict)  # by name
    unscored_tags: tuple[str, ...] = ()
    repeat: int = 1
    derives_seeds: bool = True  # for each repeat, round and member; or takes the system's
    transformer: str | None = None  # in place of the system's, if that has one
    start: str | None = None  # a member for all to start from; with no trees, it is round 1
    teacher_precision: Precision = "float32"
    plugins: Plugins = field(default_factory=Plugins)
    name: str = "the parser"  # this and the next two are for labels
    source_name: str = "the source"
    pair: str = "your language"

    @property
    def label(self) -> str:
        return f"{self.name} {self.pair} repeat {self.repeat}"


def self_training(setup: Setup, features: FeaturePlanner) -> str:
    """Add all of an experiment's jobs to the store, and return the ref of the last."""
    recipe = FinishExperiment(rounds=tuple(_Planner(setup, features).rounds()))
    return features.store.add(recipe, setup.label)


def language_detector(setup: Setup, features: FeaturePlanner) -> str:
    system = setup.system(1, True)
    recipe = TrainDetector(
        settings=DetectorSettings.part_of(system),
        seed=member_seed(system.seed, setup.repeat, 0, 0),
        revision=system.revision,
        train=tuple((source.name, source.train(None)) for source in setup.sources),
        dev={source.name: dev for source in setup.sources if (dev := source.dev())},
    )
    return features.store.add(recipe, setup.label)


def member_seed(seed: int, repeat: int, round_: int, member: int) -> int:
    """Derive a member's seed from the base seed, its repeat, its round and its position.

    The system and the target play no part, so equal members are trained once for all.
    """
    digest = hashlib.sha256(f"{seed} {repeat} {round_} {member}".encode()).digest()
    return int.from_bytes(digest[:4])


def member_count(settings: SelfTrainingSettings, round_: int) -> int:
    """Return a round's ensemble size. The last count in `members` holds for all later rounds."""
    return settings.members[min(round_, len(settings.members)) - 1]


def confidence(settings: SelfTrainingSettings, round_: int, same_family: bool) -> float:
    """Return the weight of the pseudo-labels in this round's loss, where a gold tree has 1."""
    if settings.confidence is not None:
        return settings.confidence
    line = settings.confidence_same_family if same_family else settings.confidence_other_family
    return max(0.0, round(line.intercept + line.slope * round_, 10))


@dataclass(frozen=True)
class _Teacher:
    """A round's ensemble, as the next round needs it."""

    team: EnsembleSpec
    settings: Sequence[MemberSettings]
    scores: str
    reads: tuple[Data, ...]
    label: str

    def start_for(self, position: int, student: MemberSettings, system: System) -> str | None:
        """The member whose weights the student at this position begins with, if any."""
        position %= len(self.team.members)
        starts = system.start_from_teacher
        if starts is None:
            starts = student.has_shape_of(self.settings[position])
        return self.team.members[position] if starts else None


@dataclass(frozen=True)
class _PseudoLabels:
    trees: str
    text: str
    target: Corpora
    weight: float


class _Planner:
    def __init__(self, setup: Setup, features: FeaturePlanner) -> None:
        self.setup, self.features, self.store = setup, features, features.store
        self.first = first = setup.system(1, True)
        seed = member_seed(first.seed, setup.repeat, 0, 0)
        self.tuning = Tuning(setup.sources, setup.source_name, seed, first.revision)
        self.several_languages = not setup.target and len(setup.sources) > 1
        self.devs = {source: dev for source in setup.sources if (dev := source.dev())}

    def rounds(self) -> Iterator[Round]:
        target, teacher = self.setup.target, None
        for number in count(1):
            system = self.setup.system(number, True)
            students = self._train(system, number, teacher)
            last = not target or number >= system.rounds
            yield Round(
                team=students.team,
                confidence=self._confidence(number, target) if teacher and target else None,
                reads=students.reads,
                scores=students.scores,
                decision=None if last or not teacher else self._decide(number, teacher, students),
            )
            if last:
                return
            teacher = students

    def _system_for(self, number: int, target: Corpora) -> System:
        """Return a round's settings for a target. One target's overrides affect no other."""
        return self.setup.system(number, target is self.setup.target)

    def _confidence(self, number: int, target: Corpora) -> float:
        families = {source.language.family for source in self.setup.sources}
        same_family = target.language.family in families
        return confidence(self._system_for(number, target), number, same_family)

    def _targets_read(self, system: System) -> list[Corpora]:
        """The targets whose text a student of this system reads."""
        assert self.setup.target
        others = self.setup.other_targets if system.shared_student else ()
        return [self.setup.target, *others]

    def _text(self, number: int, target: Corpora, held_out: bool = False) -> str:
        system = self.setup.system(number, True)
        sentences = self._system_for(number, target).text_sentences
        beside = tuple(sorted(each.name for each in self._targets_read(system)))
        tagged = not system.tagger_size
        return target.text(Text(sentences, tagged, held_out, self.first.revision, beside))

    def _data(
        self,
        corpus: str,
        corpora: Corpora,
        members: Sequence[MemberSettings],
        same_words: str | None = None,
        **roles: float | bool,
    ) -> Data:
        """Plan the inputs that `members` need to read `corpus`.

        If `same_words` names a corpus with the same words, that one's features are reused.
        """
        statistics: tuple[str, ...] = ()
        if standardising := [m for m in members if m.standardise and m.frozen_features]:
            is_source = corpora in self.setup.sources
            typical = corpora.train(None) if is_source else self._text(1, corpora)
            statistics = self.features.of(typical, standardising, self.tuning)
        inputs = {
            "corpus": corpus,
            "vectors": corpora.vectors() if any(m.word_vectors for m in members) else None,
            "features": self.features.of(same_words or corpus, members, self.tuning),
            "statistics": statistics,
            "language": corpora.name if self._names_languages(members) else "",
        }
        return Data.model_validate(inputs | roles)

    def _names_languages(self, members: Sequence[MemberSettings]) -> bool:
        """Whether a sentence's language picks an embedding, vectors or statistics."""
        return self.several_languages and any(
            m.language_size or m.word_vectors or (m.standardise and m.frozen_features)
            for m in members
        )

    def _train(self, system: System, number: int, teacher: _Teacher | None) -> _Teacher:
        setup, target = self.setup, self.setup.target
        shared = system.shared_student if teacher else system.source_lm  # by all targets
        annotated = target and target.annotated(system.annotated_sentences)
        pair = setup.source_name if shared and not annotated else setup.pair
        label = f"{setup.name} {pair} repeat {setup.repeat} round {number}"
        pseudo_labels = self._pseudo_labels(system, number, teacher) if teacher else []
        if teacher and system.student_epochs:
            system = system.model_copy(update={"epochs": system.student_epochs})

        members, weights, all_settings = [], [], []
        for position in range(member_count(system, number) if target else 1):
            change = (*system.member_settings[position:], MemberChange())[0]
            if teacher and not change.self_trains and position < len(teacher.team.members):
                members.append(teacher.team.members[position])
                weights.append(change.weight)
                all_settings.append(teacher.settings[position])
                continue
            settings = self._member_settings(system, change, number, position + 1)
            tuned = settings.transformer if settings.fine_tune else None
            detects = system.train_on_detected and settings.language_size
            of_plugins = system.plugin_settings | split_off_plugins(change.set)[1]
            start = (teacher and teacher.start_for(position, settings, system)) or setup.start
            recipe = TrainMember(
                settings=settings,
                revision=system.revision,
                train=tuple(self._training_data(system, number, settings, pseudo_labels)),
                dev=tuple(self._dev_data(system, number, settings, teacher)),
                download=self.features.transformer(tuned)[1] if tuned else None,
                start=start,
                detector=language_detector(setup, self.features) if detects else None,
                plugins=setup.plugins.chosen(of_plugins, filters=False),
            )
            name = f"{label} member {position + 1}"
            members.append(start if start and not recipe.train else self.store.add(recipe, name))
            weights.append(change.weight)
            all_settings.append(settings)
        if len({settings.decoder for settings in all_settings}) > 1:
            raise InputError(f"config: {label}: an ensemble's members must have the same decoder")
        team = EnsembleSpec(members=tuple(members), weights=tuple(weights))
        return _Teacher(team, all_settings, *self._score(team, all_settings, number), label)

    def _score(
        self, team: EnsembleSpec, members: Sequence[MemberSettings], number: int
    ) -> tuple[str, tuple[Data, ...]]:
        """Plan a round's scoring; return its ref, and data for each language to be parsed."""
        setup, names_languages = self.setup, self._names_languages(members)
        recipe = ScoreRound(
            team=team,
            source_devs={s.name: self._data(dev, s, members) for s, dev in self.devs.items()},
            tests={name: self._data(*test, members) for name, test in setup.tests.items()},
            detector=language_detector(setup, self.features) if names_languages else None,
            unscored_tags=setup.unscored_tags,
        )
        reads = list(recipe.tests.values())
        if not setup.target:
            covered = {corpora for _, corpora in setup.tests.values()}
            reads += [
                self._data(s.train(None), s, members) for s in setup.sources if s not in covered
            ]
        elif not reads:
            reads = [self._data(self._text(number, setup.target), setup.target, members)]
        return self.store.add(recipe, f"{setup.label} round {number}"), tuple(reads)

    def _pseudo_labels(self, system: System, number: int, teacher: _Teacher) -> list[_PseudoLabels]:
        """Plan the teacher's parses of each target's text, sorted so target order is irrelevant."""
        found = []
        for target in self._targets_read(system):
            text, own = self._text(number, target), self._system_for(number, target)
            trees = self._label(teacher, target, text, system.revision, filtered_by=own)
            found.append(_PseudoLabels(trees, text, target, self._confidence(number, target)))
        return sorted(found, key=lambda each: (each.trees, each.weight))

    def _training_data(
        self,
        system: System,
        number: int,
        member: MemberSettings,
        pseudo_labels: Sequence[_PseudoLabels],
    ) -> Iterator[Data]:
        target = self.setup.target
        target_lm_only = bool(target) and member.models_language and not system.source_lm
        for source in self.setup.sources:
            roles = {
                "modelled": not target_lm_only,
                "sampling": source.sampling,
                "pool": source.pool,
                "passes": system.student_source if pseudo_labels else 1.0,
            }
            yield self._data(source.train(None), source, [member], None, **roles)
        if not target:
            return
        for trees in target.annotated(system.annotated_sentences):
            yield from [self._data(trees, target, [member])] * system.annotated_copies
        for each in pseudo_labels:
            yield self._data(each.trees, each.target, [member], each.text, weight=each.weight)
        if target_lm_only and not pseudo_labels:
            yield self._data(self._text(number, target), target, [member], weight=0)

    def _dev_data(
        self, system: System, number: int, member: MemberSettings, teacher: _Teacher | None
    ) -> list[Data]:
        """Return the dev sets that select a member's epoch. A target's gold trees never do."""
        if not teacher or system.choose_student_by == "source_dev":
            return [self._data(dev, source, [member]) for source, dev in self.devs.items()]
        found = []
        for target in self._targets_read(system) if system.choose_student_by == "teacher" else ():
            text = self._text(number, target, held_out=True)
            trees = self._label(teacher, target, text, system.revision)
            found.append(self._data(trees, target, [member], text))
        return sorted(found, key=lambda data: data.corpus)

    def _member_settings(
        self, system: System, change: MemberChange, round_: int, member: int
    ) -> MemberSettings:
        where = f"config: member_settings of member {member} of {self.setup.name}"
        changes, _ = split_off_plugins(change.set)
        settings = MemberSettings.checked(dict(MemberSettings.part_of(system)) | changes, where)
        if transformer := settings.transformer:
            transformer, _ = self.features.transformer(self.setup.transformer or transformer)
        seed = member_seed(settings.seed, self.setup.repeat, round_, member)
        resolved = {
            "seed": seed if self.setup.derives_seeds else settings.seed,
            "transformer": transformer,
            "language_size": settings.language_size if self.several_languages else 0,
        }
        return settings.model_copy(update=resolved).in_effect()

    def _label(
        self,
        teacher: _Teacher,
        target: Corpora,
        text: str,
        revision: int,
        filtered_by: System | None = None,
    ) -> str:
        data = self._data(text, target, teacher.settings)
        recipe = LabelText(
            team=teacher.team, data=data, revision=revision, precision=self.setup.teacher_precision
        )
        if filtered_by:
            plugins = self.setup.plugins.chosen(filtered_by.plugin_settings, filters=True)
            filters = FilterSettings.part_of(filtered_by)
            recipe = recipe.model_copy(update={"filters": filters, "plugins": plugins})
        return self.store.add(recipe, f"{teacher.label} on {self.store.label(text)}")

    def _decide(self, number: int, teacher: _Teacher, students: _Teacher) -> str | None:
        system, target = self.setup.system(number, True), self.setup.target
        if system.stop_on == "limit" or not target:
            return None
        previous, current = teacher.scores, students.scores
        if system.stop_on == "target_change":
            text, revision = self._text(number, target, held_out=True), self.first.revision
            previous, current = (
                self._label(t, target, text, revision) for t in (teacher, students)
            )
        recipe = DecideRound(
            on=system.stop_on, threshold=system.stop_threshold, previous=previous, current=current
        )
        return self.store.add(recipe, students.label)
