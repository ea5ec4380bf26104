"""A study's experiments, as jobs in the store."""

from contextlib import suppress
from functools import cache, partial
from itertools import chain
from pathlib import Path

from treegraft.catalogue.treebanks import Treebank
from treegraft.jobs.detector import TrainDetector
from treegraft.jobs.downloads import download_notice
from treegraft.jobs.rounds import FinishExperiment, Round
from treegraft.jobs.segmenter import TrainSegmenter
from treegraft.jobs.text import SelectText
from treegraft.jobs.training import Training, TrainMember
from treegraft.methods.corpora import Corpora
from treegraft.methods.features import FeaturePlanner
from treegraft.methods.plugins import Plugins
from treegraft.methods.projecting import plan_projection, plan_scoring
from treegraft.methods.self_training import Setup, member_seed, self_training
from treegraft.methods.starting import import_member
from treegraft.settings import System
from treegraft.store.recipe import Recipe, parents
from treegraft.study.corpora import CorpusPlanner
from treegraft.study.data_root import StudyRoot
from treegraft.study.experiments import Experiment
from treegraft.study.launch import Launch
from treegraft.study.pools import PoolPlanner
from treegraft.support.errors import InputError
from treegraft.support.files import read_json
from treegraft.support.home import find_model

CHARACTER_SETTINGS = {"character_size", "character_filters", "character_window"}


def _can_lose_characters(system: System) -> bool:
    """Whether the config says nothing of characters, and every member has other inputs."""
    by_member = {key for change in system.member_settings for key in change.set}
    if CHARACTER_SETTINGS & (system.model_fields_set | by_member) or "word_vectors" in by_member:
        return False
    return bool(system.word_vectors or (system.transformer and system.upos_size))


class Plan:
    """A study's planned experiments. Adding one writes its recipes to the store."""

    def __init__(self, launch: Launch) -> None:
        self.study, self.store = launch.study, launch.store
        self.root = StudyRoot(self.study, self.store)
        self.corpora = CorpusPlanner(self.root)
        self.pools, self.features = PoolPlanner(self.corpora), FeaturePlanner(self.root)
        self.plugins = Plugins()
        for path in self.study.plugins:
            self.plugins.add(path, self.store)
        self.plugins.check(self.study.plugin_keys())
        self.outcomes: dict[Experiment, str] = {}
        self.rounds: dict[Experiment, tuple[Round, ...]] = {}
        self.shared_treebanks, self._marks = cache(self._shared_treebanks), cache(self._marks_of)

    def add(self, experiment: Experiment) -> str:
        """Plan an experiment, and return the ref of the job that finishes it."""
        if experiment not in self.outcomes:
            if (system := self.system(experiment, 1)).projected_words:
                ref = self._from_translations(experiment, system)
            else:
                ref = self_training(self.setup(experiment), self.features)
            self.outcomes[experiment] = ref
            self.rounds[experiment] = self.store.recipe(ref, FinishExperiment).rounds
        return self.outcomes[experiment]

    def _from_translations(self, experiment: Experiment, system: System) -> str:
        code, label = experiment.transfer, experiment.label
        if not code or self.study.languages[code].annotated:
            raise InputError(
                f"config: {label}: projected_words is for targets without `annotated` trees; "
                "`treegraft transfer` learns from translations and trees together"
            )
        sides = self.corpora.translations(code, system.projected_words, experiment.system)
        seed = member_seed(system.seed, experiment.repeat, 1, 1)
        seeded = system.model_copy(update={"seed": seed})
        weighed = plan_projection(sides, seeded, "float32", self.features)
        tests = {name: ref for name, (ref, _) in self.tests(experiment).items()}
        return plan_scoring(weighed, tests, self.unscored_tags(experiment), label, self.store)

    def setup(self, experiment: Experiment) -> Setup:
        study, code = self.study, experiment.transfer
        sources = self.pools.sources(experiment.sources)
        alone = None if code or experiment.universal else study.languages.get(experiment.source)
        others = (
            other
            for other in dict.fromkeys(study.targets)
            if other != code and not self.unserved(experiment, other)
        )
        return Setup(
            system=cache(partial(self.system, experiment)),
            sources=sources,
            target=self.pools.entry(code) if code else None,
            other_targets=list(map(self.pools.entry, others)),
            tests=self.tests(experiment),
            unscored_tags=self.unscored_tags(experiment),
            repeat=experiment.repeat,
            transformer=alone.monolingual_transformer if alone else None,
            start=self._start(experiment.start) if experiment.start else None,
            plugins=self.plugins,
            name=experiment.name,
            source_name=experiment.source,
            pair=experiment.pair,
        )

    def system(self, experiment: Experiment, round_: int, overridden: bool = True) -> System:
        """Return the settings of one round; unless `overridden`, without those for one target.

        A character CNN that has seen only the sources' spelling misleads a parser in another
        language, so such a parser has none unless the config asks for it.
        """
        target = experiment.target if overridden else None
        system = self.study.system(experiment.system, target, round_, experiment.swept)
        if not (self._has_unseen_target(experiment) and _can_lose_characters(system)):
            return system
        first = self.study.system(experiment.system, target, 1, experiment.swept)
        # Round 1 has a say in all rounds, so that students keep their teachers' shape. A sweep of
        # `annotated_sentences` keeps one shape too, as it has characters even with no trees.
        if "annotated_sentences" in first.model_fields_set or not _can_lose_characters(first):
            return system
        return system.model_copy(update={"character_size": 0})

    def _has_unseen_target(self, experiment: Experiment) -> bool:
        """Whether its target is another language than all its sources, and has no trees."""
        study, target = self.study, experiment.transfer
        if not target or study.languages[target].annotated:
            return False
        sources = self.pools.sources(experiment.sources)
        return all(source.language.code != study.language_of(target) for source in sources)

    def unserved(self, experiment: Experiment, target: str | None = None) -> str | None:
        """Return why an experiment cannot transfer to `target` (by default its own), or None."""
        if not (target := target or experiment.transfer):
            return None
        return self.study.unserved(experiment.system, target, experiment.swept)

    def tagger_score(self, experiment: Experiment) -> str | None:
        """Plan the job that scores the tagger of an experiment's unlabeled text, if it has one."""
        target = experiment.transfer
        if not target or experiment.scored_on != "test" or self.study.languages[target].words:
            return None
        if not self.study.reads_tagged_text(experiment.system, target, experiment.swept):
            return None
        return self.corpora.score_tagger(target)

    def _start(self, start: Experiment | Path) -> str:
        if isinstance(start, Path):
            return import_member(find_model(start), self.features)
        self.add(start)
        return self.rounds[start][-1].team.members[0]

    def segmenter(self, name: str) -> str | None:
        """Plan the segmenter of one of the study's `parsers`, and return its ref, or None."""
        parser = self.study.parsers[name]
        if not (options := parser.segmenter):
            return None
        encoder = self.study.system(parser.system, parser.source, 1).transformer
        transformer, download = (
            self.features.transformer(encoder) if encoder and options.subwords else (None, None)
        )
        sources = self.pools.sources((options.source,))
        recipe = TrainSegmenter(
            treebanks=tuple((source.language.code, source.train(None)) for source in sources),
            transformer=transformer,
            download=download,
            **options.model_dump(exclude={"source", "subwords"}),
        )
        return self.store.add(recipe, name)

    def tests(self, experiment: Experiment) -> dict[str, tuple[str, Corpora]]:
        """Return the ref and language of each set that an experiment is scored on, by name.

        A parser of a pool has none.
        """
        corpora, entries, code = self.corpora, self.study.languages, experiment.target
        members = {source.name: source for source in self.pools.sources(experiment.sources)}
        if experiment.universal:
            return {c: (corpora.treebank(c, "test"), members[c]) for c in experiment.sources}
        if code not in entries:
            return {}
        target = self.pools.entry(code) if experiment.transfer else members[code]
        if experiment.scored_on == "dev":
            return {entries[code].name: (corpora.treebank(code, "dev"), target)}
        return {each.name: (corpora.test_set(each), target) for each in self.study.treebanks(code)}

    def unscored_tags(self, experiment: Experiment) -> tuple[str, ...]:
        entries = filter(None, map(self.study.languages.get, experiment.targets))
        return tuple(sorted(set(chain(*(entry.unscored_tags for entry in entries)))))

    def _shared_treebanks(self, sources: tuple[str, ...], target: str) -> list[str]:
        """The target's treebanks that are among the sources'."""
        treebanks = (treebank for name in sources for treebank in self.study.treebanks(name))
        learnt = set[object]().union(*map(self._marks, treebanks))
        return [each.name for each in self.study.treebanks(target) if self._marks(each) & learnt]

    def _marks_of(self, treebank: Treebank) -> set[object]:
        """Return the identifiers of a treebank: its folder, its UD name and its files' hashes.

        Two treebanks that share any of them count as the same.
        """
        place = (self.root.root / self.root.folder_of(treebank)).resolve()
        marks: set[object] = {place}
        if place.name.startswith("UD_"):
            marks.add(treebank.name)
        for split in ("train", "dev", "test"):
            with suppress(InputError):  # it is no fault in a split that the study does not use
                marks.update(self.root.local_split(treebank, split))
        return marks

    def round(self, experiment: Experiment, number: int) -> Round:
        rounds = self.rounds[experiment]
        if not 1 <= number <= len(rounds):
            raise InputError(
                f"{experiment.name}/{experiment.pair} has rounds 1 to {len(rounds)}, not {number}"
            )
        return rounds[number - 1]

    def trained_in(self, experiment: Experiment, number: int) -> list[str]:
        """Return the members that a round trains, without those that it keeps from the last."""
        kept = self.round(experiment, number - 1).team.members if number > 1 else ()
        members = self.round(experiment, number).team.members
        return [ref for ref in members if ref not in kept and ref.startswith(TrainMember.rule)]

    def language_of(self, experiment: Experiment) -> str | None:
        """Return the language that an experiment's parser is for, or None if it is for several."""
        is_one = experiment.target in self.study.languages
        return self.study.language_of(experiment.target) if is_one else None

    def downloads(self) -> list[str]:
        return [ref for ref in self.store.planned if ref.startswith("download_")]

    def data(self) -> list[str]:
        """Return the planned jobs that need no trained parser, detector or segmenter."""
        trained: set[str] = set()
        for ref in self.store.planned:  # a job comes after those that it needs
            recipe = self.store.recipe(ref, Recipe)
            if isinstance(recipe, Training | TrainDetector | TrainSegmenter) or any(
                parent in trained for parent in parents(recipe)
            ):
                trained.add(ref)
        return [ref for ref in self.store.planned if ref not in trained]

    def used(self) -> set[str]:
        """Return the refs of every planned job, and of their parts."""
        recipes = (self.store.recipe(ref, Recipe) for ref in self.store.planned)
        return {*self.store.planned, *(part.ref() for recipe in recipes for part in recipe.parts())}

    def download_notice(self) -> str:
        """What the study has yet to download, with sizes and licences; empty if nothing."""
        lines = download_notice(self.store, self.store.planned)
        return "\n".join(["This study has yet to download:", *lines]) if lines else ""

    def shortages(self) -> list[str]:
        """A line for each language whose text turned out to have fewer sentences than asked for."""
        lines = []
        for ref, label in self.store.planned.items():
            if (
                ref.startswith("select_text")
                and (count := self.store.path(ref, "count.json")).exists()
            ):
                wanted = self.store.recipe(ref, SelectText).sentences or 0
                if (found := read_json(count)) < wanted:
                    lines.append(
                        f"{label}: only {found:,} usable sentences of {wanted:,} asked for"
                    )
        return lines
