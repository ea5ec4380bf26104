"""A study's experiments, and the jobs of each: Algorithm 1 unrolled up to the round limit."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count

from treegraft.errors import InputError
from treegraft.settings import DetectorSettings, MemberChange, MemberSettings, System
from treegraft.study import recipes
from treegraft.study.config import Study, Sweep, treebank_name
from treegraft.study.data import DataPlanner
from treegraft.training.self_training import confidence, member_count

UNIVERSAL = "universal"


@dataclass(frozen=True)
class Experiment:
    """One repeat of one system. Without a `transfer` target, it parses its own sources."""

    system: str
    sources: tuple[str, ...]
    transfer: str | None
    repeat: int
    swept: Sweep = field(default=(), hash=False)
    scored_on: str = "test"

    @property
    def universal(self) -> bool:
        return not self.transfer and len(self.sources) > 1

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.transfer,) if self.transfer else self.sources

    @property
    def source(self) -> str:
        return UNIVERSAL if self.universal else "+".join(self.sources)

    @property
    def target(self) -> str:
        return self.transfer or self.source

    @property
    def name(self) -> str:
        split = [] if self.scored_on == "test" else [self.scored_on]
        return ",".join([self.system, *(f"{key}={value}" for key, value in self.swept), *split])

    @property
    def pair(self) -> str:
        return UNIVERSAL if self.universal else f"{self.source}-{self.target}"

    @property
    def label(self) -> str:
        return f"{self.name} {self.pair} repeat {self.repeat}"


def table1_experiments(study: Study) -> Iterator[Experiment]:
    pairs: list[tuple[tuple[str, ...], str | None]] = [((c,), None) for c in study.monolingual]
    pairs += [(tuple(dict.fromkeys(study.source)), code) for code in study.targets]
    for system in study.systems:
        for sources, target in dict.fromkeys(pairs):
            for repeat in range(1, study.repeats + 1):
                yield Experiment(system, sources, target, repeat)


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
    reads: tuple[recipes.Data, ...]
    label: str


class ExperimentPlanner:
    def __init__(self, experiment: Experiment, data: DataPlanner) -> None:
        self.experiment = experiment
        self.data = data
        self.store, self.study, self.corpora = data.store, data.study, data.corpora

    @cached_property
    def _first_round(self) -> System:
        return self.system(1)

    def system(self, round_: int) -> System:
        experiment = self.experiment
        return self.study.system(experiment.system, experiment.target, round_, experiment.swept)

    def rounds(self) -> Iterator[recipes.Round]:
        experiment, teacher = self.experiment, None
        for number in count(1):
            system = self.system(number)
            students = self._train(system, number, teacher)
            last = not experiment.transfer or number >= system.rounds
            yield recipes.Round(
                team=students.team,
                confidence=self._confidence(system, number, experiment.target) if teacher else None,
                reads=students.reads,
                scores=students.scores,
                decision=None if last or not teacher else self._decide(system, teacher, students),
            )
            if last:
                return
            teacher = students

    def _confidence(self, system: System, number: int, target: str) -> float:
        languages, codes = self.study.languages, (target, *self.experiment.sources)
        family, *families = (languages[self.study.language_of(code)].family for code in codes)
        return confidence(system, number, family in families)

    def detector(self) -> str:
        experiment, system = self.experiment, self.system(1)
        recipe = recipes.TrainDetector(
            settings=DetectorSettings.part_of(system),
            seed=member_seed(system.seed, experiment.repeat, 0, 0),
            revision=system.revision,
            train=tuple((code, self.corpora.train(code)) for code in experiment.sources),
            dev={code: self.corpora.dev(code) for code in experiment.sources},
        )
        return self.store.add(recipe, experiment.label)

    def _inputs(
        self,
        corpus: str,
        code: str,
        members: Sequence[MemberSettings],
        weight: float = 1.0,
        same_words: str | None = None,
    ) -> recipes.Data:
        """What `members` need to read `corpus`. It shares features with the corpus `same_words`."""
        sources, first = self.experiment.sources, self._first_round
        seed = member_seed(first.seed, self.experiment.repeat, 0, 0)
        statistics: tuple[str, ...] = ()
        if standardising := [member for member in members if member.standardise]:
            typical = self.corpora.train(code) if code in sources else self._text(first, code)
            statistics = self.data.features.of(typical, standardising, sources, seed)
        return recipes.Data(
            corpus=corpus,
            vectors=self.data.vectors(code) if any(m.word_vectors for m in members) else None,
            features=self.data.features.of(same_words or corpus, members, sources, seed),
            statistics=statistics,
            weight=weight,
            language=code if self._names_languages(members) else "",
        )

    def _names_languages(self, members: Sequence[MemberSettings]) -> bool:
        """Whether a sentence's language picks an embedding, vectors or statistics."""
        by_language = (m.language_size or m.word_vectors or m.standardise for m in members)
        return self.experiment.universal and any(by_language)

    def _train(self, system: System, number: int, teacher: _Taught | None) -> _Taught:
        experiment, sources = self.experiment, self.experiment.sources
        shared = system.shared_student if teacher else system.source_lm  # by all targets
        if (target := experiment.transfer) and self.study.languages[target].annotated:
            shared = False
        pair = experiment.source if shared and not system.annotated_sentences else experiment.pair
        label = f"{experiment.name} {pair} repeat {experiment.repeat} round {number}"
        taught = (*(self.study.targets if system.shared_student else ()), experiment.target)
        guesses = {c: self._label(teacher, c, self._text(system, c)) for c in taught if teacher}

        members, weights, all_settings = [], [], []
        for position in range(member_count(system, number) if experiment.transfer else 1):
            change = (*system.member_settings[position:], MemberChange())[0]
            settings = self._member_settings(system, change, number, position + 1)
            train = self._lessons(system, number, settings, guesses)
            dev = [self._inputs(self.corpora.dev(code), code, [settings]) for code in sources]
            tuned = settings.transformer if settings.fine_tune else None
            recipe = recipes.TrainMember(
                settings=settings,
                revision=system.revision,
                train=tuple(train),
                dev=tuple(dev),
                download=self.data.features.transformer(tuned)[1] if tuned else None,
            )
            members.append(self.store.add(recipe, f"{label} member {position + 1}"))
            weights.append(change.weight)
            all_settings.append(settings)
        if len({settings.decoder for settings in all_settings}) > 1:
            raise InputError(f"config: {label}: an ensemble's members must have the same decoder")

        team = recipes.Team(members=tuple(members), weights=tuple(weights))
        detector = self.detector() if self._names_languages(all_settings) else None
        tests = {name: self._inputs(*test, all_settings) for name, test in self.tests().items()}
        reads = tuple(tests.values()) or (
            self._inputs(self._text(system, experiment.target), experiment.target, all_settings),
        )
        recipe_of_scores = recipes.ScoreRound(
            team=team,
            source_devs={c: self._inputs(self.corpora.dev(c), c, all_settings) for c in sources},
            tests=tests,
            detector=detector,
            unscored_tags=self.unscored_tags(),
        )
        scores = self.store.add(recipe_of_scores, f"{experiment.label} round {number}")
        return _Taught(team, all_settings, scores, reads, label)

    def _text(self, system: System, code: str, held_out: bool = False) -> str:
        return self.corpora.unlabeled(code, system.text_sentences, not system.tagger_size, held_out)

    def _lessons(
        self, system: System, number: int, settings: MemberSettings, guesses: Mapping[str, str]
    ) -> list[recipes.Data]:
        """What a member learns from. `guesses` are the teacher's trees, by language."""
        sources, target = self.experiment.sources, self.experiment.transfer
        train = [self._inputs(self.corpora.train(code), code, [settings]) for code in sources]
        if not target:
            return train
        target_lm_only = settings.models_language and not system.source_lm
        if target_lm_only:
            train = [data.model_copy(update={"modelled": False}) for data in train]
        for few in self.corpora.annotated(target, system.annotated_sentences):
            train += [self._inputs(few, target, [settings])] * system.annotated_copies
        for code, corpus in guesses.items():
            weight = self._confidence(system, number, code)
            train.append(self._inputs(corpus, code, [settings], weight, self._text(system, code)))
        if target_lm_only and not guesses:
            train.append(self._inputs(self._text(system, target), target, [settings], weight=0))
        return train

    def unscored_tags(self) -> tuple[str, ...]:
        tags = (self.study.languages[code].unscored_tags for code in self.experiment.targets)
        return tuple(sorted(set(chain(*tags))))

    def tests(self) -> dict[str, tuple[str, str]]:
        """Each set that it is scored on, and its language."""
        if self.experiment.universal:
            return {c: (self.corpora.treebank(c, "test"), c) for c in self.experiment.sources}
        code = self.experiment.target
        if self.experiment.scored_on == "dev":
            return {self.study.languages[code].name: (self.corpora.treebank(code, "dev"), code)}
        return {
            treebank_name(name): (self.corpora.treebank(code, "test", only=name), code)
            for name in self.study.languages[code].treebanks
        }

    def _member_settings(
        self, system: System, change: MemberChange, round_: int, member: int
    ) -> MemberSettings:
        experiment = self.experiment
        where = f"config: member_settings of member {member} of {experiment.system}"
        settings = MemberSettings.checked(dict(MemberSettings.part_of(system)) | change.set, where)
        if transformer := settings.transformer:
            if not experiment.transfer and not experiment.universal:
                language = self.study.languages[experiment.source]
                transformer = language.monolingual_transformer or transformer
            transformer, _ = self.data.features.transformer(transformer)
        resolved = {
            "seed": member_seed(settings.seed, experiment.repeat, round_, member),
            "transformer": transformer,
            "language_size": settings.language_size if experiment.universal else 0,
        }
        return settings.model_copy(update=resolved).in_effect()

    def _label(self, teacher: _Taught, code: str, text: str) -> str:
        data = self._inputs(text, code, teacher.settings)
        recipe = recipes.LabelText(team=teacher.team, data=data)
        return self.store.add(recipe, f"{teacher.label} on {self.store.label(text)}")

    def _decide(self, system: System, teacher: _Taught, students: _Taught) -> str | None:
        if system.stop_on == "limit":
            return None
        previous, current = teacher.scores, students.scores
        if system.stop_on == "target_change":
            text = self._text(system, target := self.experiment.target, held_out=True)
            previous, current = (self._label(own, target, text) for own in (teacher, students))
        recipe = recipes.DecideRound(
            on=system.stop_on, threshold=system.stop_threshold, previous=previous, current=current
        )
        return self.store.add(recipe, students.label)
