"""The jobs behind `treegraft transfer`: `world` adapted to the text, or `graft` from sources."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from math import ceil
from pathlib import Path
from typing import Any

from treegraft.catalogue.treebanks import Language
from treegraft.corpus.conllu import MISSING, XPOS
from treegraft.corpus.sampling import folds, hold_out, sample
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.trees import has_arcs
from treegraft.jobs.rounds import FinishExperiment
from treegraft.methods import projecting
from treegraft.methods.corpora import Corpora, add_sentences, samples_of
from treegraft.methods.data_root import DataRoot
from treegraft.methods.features import FeaturePlanner
from treegraft.methods.self_training import Setup, member_count, self_training
from treegraft.methods.starting import import_member, settings_of
from treegraft.methods.transfer.inputs import Inputs
from treegraft.methods.transfer.trials import Trial, all_but
from treegraft.settings import System, unused_among
from treegraft.store.store import Store
from treegraft.support import home
from treegraft.support.errors import InputError
from treegraft.support.progress import report, warn_of_unused
from treegraft.systems import SYSTEMS
from treegraft.training import fine_tuning
from treegraft.training.columns import HEAD_SIZES, with_columns_of

FOLDS, FEWEST_TO_VALIDATE = 4, 8
# The default estimate is made on this share of the trees, but on no more words than this.
HELD_OUT, HELD_OUT_WORDS, FEWEST_TO_HOLD_OUT = 0.2, 500, 20
BRIEFER = 4  # its parser reads the other trees so many times less often
DEV_SENTENCES = 200
QUICK_PROJECTED_WORDS = 25_000
# Sentences of each source for the members, and the system's settings.
DEFAULT = 4000, {"text_sentences": 2000, "tuning_sentences": 13_000}
QUICK = 2000, {"text_sentences": 500, "tuned": False, "members": 1}
# A few trees are copied to count as this many, and teach the spelling of the words too.
ANNOTATED_AS, MAX_COPIES = 800, 16
WITH_TREES = {"affix_size": 128}


@dataclass(frozen=True)
class TransferPlan:
    experiment: str
    trials: list[Trial]  # by which its quality is estimated
    system: System
    settings: dict[str, Any]  # its changes to the built-in system
    sentences: int  # of the text, that it learns from
    start: Path | None = None  # the model that it adapts
    projection: str | None = None  # the last job of a small parser from translations
    small: str | None = None  # that parser, after it has learnt from the user's trees

    @property
    def jobs(self) -> list[str]:
        """The last jobs that the parser needs, without its trials."""
        return list(filter(None, [self.projection, self.small, self.experiment]))

    def trial_jobs(self) -> list[str]:
        return [job for trial in self.trials for job in trial.jobs()]

    @property
    def cross_validates(self) -> bool:
        return len(self.trials) > 1


@dataclass(frozen=True)
class Options:
    quick: bool = False
    cross_validate: bool | None = None  # None gives a cheap estimate, and False none
    changes: Mapping[str, Any] = field(default_factory=dict)  # of settings
    device: str = "auto"


def plan_transfer(inputs: Inputs, options: Options, root: DataRoot) -> TransferPlan:
    """Plan the jobs. None is run."""
    if inputs.sources:
        return _plan_graft(inputs, options, root)
    plan = _plan_adapting(inputs, options, root)
    if not inputs.translations:
        return plan
    small = System.model_validate(SYSTEMS["translated"].merged_with({}))
    words = QUICK_PROJECTED_WORDS if options.quick else small.projected_words
    linked, other = (
        add_sentences(root.store, side, "pairs") for side in inputs.translations.sides(words)
    )
    sides = projecting.Sides(linked, other, inputs.spelling.language, "the translations")
    projection = projecting.plan_projection(
        sides, small, plan.system.precision, FeaturePlanner(root)
    )
    as_spelt, trees = inputs.translations.lexicon.as_spelt, inputs.annotated

    def tuned(held_out: Sequence[Sentence], label: str) -> str:
        spelt = list(map(as_spelt, all_but(held_out, trees)))
        return projecting.plan_tuning(projection, spelt, label, root.store)

    trials = [replace(t, small=tuned(t.held_out, "most of your trees")) for t in plan.trials]
    return replace(plan, projection=projection, small=tuned((), "your trees"), trials=trials)


def _plan_adapting(inputs: Inputs, options: Options, root: DataRoot) -> TransferPlan:
    store, features, trees = root.store, FeaturePlanner(root), inputs.annotated
    quick, changes = options.quick, options.changes
    words = fine_tuning.QUICK_WORDS if quick else fine_tuning.WORDS
    model, start = settings_of(home.WORLD), import_member(home.WORLD, features)
    by_round = [
        _runnable(system, store, options.device)
        for system in fine_tuning.systems(model, trees, quick, changes)
    ]
    has_text = inputs.names.get("text") != []
    if has_text and quick and trees:
        report("With --quick and trees, the parser learns from the trees alone.")
    elif has_text and inputs.translations and not trees:
        report("With translations and no trees, your text only shows how the language is spelt.")
    if not has_text or (quick and trees) or (inputs.translations and not trees):
        by_round = [by_round[0].model_copy(update={"rounds": 1})]
    warn_of_unused("--set", unused_among(changes, by_round[0].unused(True, False, bool(trees))))
    wanted = by_round[0].text_sentences or fine_tuning.sentences_for(words, inputs.text)
    text = sample(inputs.text, wanted, seed=0, key=Sentence.spaced_forms)
    relatives = []
    for number, also in enumerate(inputs.also, 1):
        file, name = add_sentences(store, _without_xpos(also), "also"), f"relative {number}"
        usual = fine_tuning.sentences_for(words // len(inputs.also), also)
        relatives.append(Corpora(name, Language(code=name), samples_of(store, [file], name, usual)))
    setup = Setup(
        system=lambda round_, overridden: by_round[round_ - 1],
        sources=tuple(relatives),
        target=_target(store, inputs, text),
        start=start,
        teacher_precision=by_round[0].precision,
        name="world",
        source_name="adapted",
        pair=inputs.spelling.language or "",
    )
    trials = _folds(features, setup, trees, FOLDS) if options.cross_validate else []
    copies = by_round[0].annotated_copies // BRIEFER
    is_cheap = copies and not (quick or relatives)  # a trial would read the relatives in full
    if options.cross_validate is None and is_cheap and (held_out := _to_hold_out(trees)):
        brief = by_round[0].model_copy(update={"annotated_copies": copies})
        briefly = replace(setup, system=lambda *_: brief)
        trials = [_trial(features, briefly, trees, held_out, "briefly on most of your trees")]
    experiment = self_training(setup, features)
    read = len(text) if by_round[0].rounds > 1 else 0
    return TransferPlan(experiment, trials, by_round[0], dict(changes), read, home.WORLD)


def _plan_graft(inputs: Inputs, options: Options, root: DataRoot) -> TransferPlan:
    changes, device = options.changes, options.device
    train_sentences, settings = QUICK if options.quick else DEFAULT
    if trees := inputs.annotated:
        copies = max(1, min(MAX_COPIES, ANNOTATED_AS // len(trees)))
        settings = with_columns_of(trees, settings | WITH_TREES | {"annotated_copies": copies})
    settings = settings | {"shared_student": False} | dict(changes)
    system = _runnable(
        System.checked(SYSTEMS["graft"].merged_with({}) | settings, "--set"), root.store, device
    )
    if (
        system.word_vectors
        or system.stop_on == "target_change"
        or system.choose_student_by == "teacher"
    ):
        raise InputError(
            "--set: word_vectors, stop_on=target_change and choose_student_by=teacher need more "
            "data than `transfer` has; use a study"
        )
    unused = system.unused(True, False, bool(trees)) | {"annotated_sentences", "shared_student"}
    warn_of_unused("--set", unused_among(changes, unused))

    features = FeaturePlanner(root)
    text = sample(inputs.text, system.text_sentences, seed=0, key=Sentence.spaced_forms)
    setup = Setup(
        system=lambda round_, overridden: system,
        sources=tuple(_sources(inputs, root, train_sentences, bool(system.xpos_size))),
        target=_target(root.store, inputs, text),
        name="graft",
        pair=inputs.spelling.language or "",
    )
    members = sum(member_count(system, number + 1) for number in range(system.rounds))
    wanted = FOLDS if options.cross_validate else 0
    if options.cross_validate is None and members >= FOLDS and _to_hold_out(trees):
        wanted = 1  # its one member costs at most a quarter of the training
    trials = _folds(features, setup, trees, wanted)
    return TransferPlan(self_training(setup, features), trials, system, settings, len(text))


def _without_xpos(trees: Sequence[Sentence]) -> list[Sentence]:
    """Blank the XPOS of another language's trees, so that a parser learns only the user's."""
    return [tree.with_columns({XPOS: [MISSING] * len(tree)}) for tree in trees]


def _runnable(system: System, store: Store, device: str) -> System:
    """Replace `auto` precision by float32 if this device lacks the cache's bfloat16.

    The cache may have settled `auto` on other hardware.
    """
    if store.note("precision") != "bfloat16":
        return system
    from treegraft.model.nn.device import choose_device
    from treegraft.model.nn.precision import choose_precision

    if choose_precision("auto", choose_device(device)) == "bfloat16":
        return system
    names = [
        name for name in ("precision", "transformer_precision") if getattr(system, name) == "auto"
    ]
    return system.model_copy(update=dict.fromkeys(names, "float32"))


def _target(store: Store, inputs: Inputs, text: Sequence[Sentence]) -> Corpora:
    words, code = add_sentences(store, text, "text"), inputs.spelling.language or ""
    target = Corpora(code, Language(code=code, family=code), text=lambda wanted: words)
    return _with_trees(store, target, inputs.annotated)


def _with_trees(store: Store, target: Corpora, trees: Sequence[Sentence]) -> Corpora:
    files = [add_sentences(store, trees, "your trees")] if trees else []
    return replace(target, annotated=lambda sentences: files)


def _folds(
    features: FeaturePlanner, setup: Setup, trees: Sequence[Sentence], wanted: int
) -> list[Trial]:
    """Plan the first `wanted` folds of a cross-validation, or none if the trees are too few."""
    scored = [tree for tree in trees if has_arcs(tree)]
    if len(scored) < FEWEST_TO_VALIDATE:
        return []
    numbered = enumerate(islice(folds(scored, FOLDS), wanted), 1)
    return [_trial(features, setup, trees, held, f"fold {number}") for number, held in numbered]


def _to_hold_out(trees: Sequence[Sentence]) -> list[Sentence]:
    """Choose the trees for the default estimate, or none if they are too few to tell anything."""
    scored = [tree for tree in trees if has_arcs(tree)]
    if len(scored) < FEWEST_TO_HOLD_OUT:
        return []
    most = fine_tuning.sentences_for(HELD_OUT_WORDS, scored)
    return hold_out(scored, min(most, round(HELD_OUT * len(scored))))[1]


def _trial(
    features: FeaturePlanner,
    setup: Setup,
    trees: Sequence[Sentence],
    held_out: list[Sentence],
    name: str,
) -> Trial:
    """Plan the first member of round 1 alone, without the held-out trees."""
    assert setup.target
    rest = all_but(held_out, trees)
    # A head needs some tree that fills its column, unless it comes with the starting model.
    added = {"xpos_size"} if setup.start else {setting for setting, _ in HEAD_SIZES.values()}
    changes = dict.fromkeys(added - with_columns_of(rest, {}).keys(), 0)
    single = setup.system(1, True).model_copy(update=changes | {"rounds": 1, "members": (1,)})
    target = _with_trees(features.store, setup.target, rest)
    setup = replace(setup, system=lambda *_: single, target=target, pair=name)
    (round_,) = features.store.recipe(self_training(setup, features), FinishExperiment).rounds
    return Trial(round_, held_out)


def _sources(
    inputs: Inputs, root: DataRoot, sentences: int, learns_xpos: bool
) -> Iterator[Corpora]:
    def source(name: str, train: Sequence[str], dev: Sequence[str]) -> Corpora:
        held = samples_of(root.store, dev, f"{name} dev")(DEV_SENTENCES)
        trees = samples_of(root.store, train, f"{name} train", sentences)
        return Corpora(name, Language(code=name), trees, lambda: held)

    for number, trees in enumerate([*inputs.sources, *inputs.also], 1):
        if learns_xpos and inputs.annotated:
            trees = _without_xpos(trees)
        train, dev = hold_out(trees, min(DEV_SENTENCES, ceil(len(trees) / 10)))
        if not train:
            raise InputError(f"{trees[0].file}: one sentence is too few for a source")
        files = add_sentences(root.store, train, "train"), add_sentences(root.store, dev, "dev")
        yield source(f"source{number}", [files[0]], [files[1]])
