"""A small parser from translations: `world` parses them, and its trees are carried over."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from treegraft.corpus.sentence import Sentence
from treegraft.jobs.data import Data, EnsembleSpec
from treegraft.jobs.rounds import FinishExperiment, Round
from treegraft.jobs.scoring import ScoreRound
from treegraft.jobs.training import LabelText, TrainMember
from treegraft.jobs.translations import ProjectTrees, WeighProjection
from treegraft.methods.corpora import add_sentences
from treegraft.methods.features import FeaturePlanner
from treegraft.methods.starting import import_member
from treegraft.settings import MemberSettings, ModelSettings, Precision, System
from treegraft.store.store import Store
from treegraft.support import home
from treegraft.training import fine_tuning


class Sides(NamedTuple):
    """The two corpora that `alignment.trees.linked_sides` gives, and what they are."""

    linked: str
    other: str
    language: str | None
    label: str


def plan_projection(
    sides: Sides, system: System, precision: Precision, features: FeaturePlanner
) -> str:
    """Plan the jobs, and return the ref of the last, which is a `WeighProjection`.

    `system` has the small parser's settings, and `precision` is that of `world`.
    """
    store, world, label = features.store, import_member(home.WORLD, features), sides.label
    team = EnsembleSpec.of(world)
    parsing = LabelText(team=team, data=Data(corpus=sides.other), precision=precision)
    parsed = store.add(parsing, f"the other side of {label}")
    trees = store.add(ProjectTrees(linked=sides.linked, parsed=parsed), f"the trees of {label}")
    settings = MemberSettings.part_of(system).in_effect()
    training = TrainMember(
        settings=settings, revision=system.revision, train=(Data(corpus=trees),), dev=()
    )
    small = store.add(training, f"a small parser from {label}")
    weighing = WeighProjection(
        model=world,
        small=small,
        trees=trees,
        is_known=_is_known_to_world(sides.language),
        precision=precision,
    )
    return store.add(weighing, f"the small parser from {label}")


def plan_tuning(weighed: str, trees: Sequence[Sentence], label: str, store: Store) -> str:
    """Plan that the small parser learns from a person's trees too, and return its new ref.

    The trees must be spelt as the translations are.
    """
    small = store.recipe(weighed, WeighProjection).small
    if not trees:
        return small
    first = store.recipe(small, TrainMember)
    model, epochs = ModelSettings.part_of(first.settings), fine_tuning.small_parser_epochs(trees)
    tuning = TrainMember(
        settings=fine_tuning.small_parser_settings(dict(model), epochs=epochs),
        revision=first.revision,
        train=(Data(corpus=add_sentences(store, trees, label)),),
        dev=(),
        start=small,
    )
    return store.add(tuning, f"the small parser on {label}")


def plan_scoring(
    weighed: str, tests: Mapping[str, str], unscored_tags: tuple[str, ...], label: str, store: Store
) -> str:
    """Plan an experiment of one round, whose member is the small parser, and return its ref."""
    team = EnsembleSpec.of(store.recipe(weighed, WeighProjection).small)
    sets = {name: Data(corpus=ref) for name, ref in tests.items()}
    scoring = ScoreRound(
        team=team, source_devs={}, tests=sets, unscored_tags=unscored_tags, projection=weighed
    )
    scores = store.add(scoring, f"{label} round 1")
    only = Round(team=team, confidence=None, reads=(*sets.values(),), scores=scores, decision=None)
    return store.add(FinishExperiment(rounds=(only,)), label)


def _is_known_to_world(language: str | None) -> bool:
    """Whether `world` has a treebank of a language, or its encoder has read text in it."""
    from treegraft.catalogue.codes import standard_code  # these are slow to load
    from treegraft.model.manifest import Manifest

    if not (language and (coverage := Manifest.load(home.WORLD).pool)):
        return False
    return standard_code(language) in map(standard_code, coverage.treebanks + coverage.encoder)
