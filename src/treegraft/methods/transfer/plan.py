"""The jobs behind `treegraft transfer`: `graft` from the sources to the user's text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from treegraft.catalogue.treebanks import Language, Treebank
from treegraft.corpus.conllu import Sentence
from treegraft.corpus.text import sample
from treegraft.errors import InputError
from treegraft.methods.corpora import Corpora, add_sentences, samples_of
from treegraft.methods.data_root import DataRoot
from treegraft.methods.features import FeaturePlanner
from treegraft.methods.self_training import Setup, self_training
from treegraft.methods.transfer.inputs import Inputs
from treegraft.progress import warn_of_unused
from treegraft.settings import System
from treegraft.store.store import Store
from treegraft.systems import SYSTEMS

FOLDS, FEWEST_TO_VALIDATE = 4, 8
DEV_SENTENCES = 200
EWT = Treebank(treebank="English-EWT", language="en", release="2.2")
# Sentences of each source for the members, and the system's settings.
DEFAULT = 4000, {"text_sentences": 2000, "tuning_sentences": 13_000}
QUICK = 2000, {"text_sentences": 500, "tuned": False, "members": 1}
# A few trees count for as many as this, and teach the spelling of the words too.
ANNOTATED_AS, MAX_COPIES = 800, 16
WITH_TREES = {"affix_size": 128}


@dataclass(frozen=True)
class TransferPlan:
    experiment: str
    folds: list[str]  # the experiments that cross-validate it
    system: System
    settings: dict[str, Any]  # its changes to the built-in system
    sentences: int  # of the text, that it learns from


def plan_graft(
    inputs: Inputs, quick: bool, changes: Mapping[str, Any], root: DataRoot
) -> TransferPlan:
    train_sentences, settings = QUICK if quick else DEFAULT
    if trees := inputs.annotated:
        copies = max(1, min(MAX_COPIES, ANNOTATED_AS // len(trees)))
        subtypes = any(":" in relation for tree in trees for relation in tree.relations)
        settings = settings | WITH_TREES | {"annotated_copies": copies, "subtypes": subtypes}
    settings = settings | {"shared_student": False} | dict(changes)
    system = System.checked(SYSTEMS["graft"].around({}) | settings, "--set")
    if system.word_vectors or not system.tagger_size or system.stop_on == "target_change":
        raise InputError(
            "--set: word_vectors, tagger_size=0 and stop_on=target_change need more data than "
            "`transfer` has; use a study"
        )
    warn_of_unused("--set", changes.keys() & system.unused(True, False))

    store, features = root.store, FeaturePlanner(root)
    text = sample(inputs.text, system.text_sentences, seed=0, key=Sentence.words)
    words, code = add_sentences(store, text, "text"), inputs.spelling.language or ""
    target = Corpora(code, Language(code=code, family=code), text=lambda wanted: words)
    sources = tuple(_sources(inputs, root, train_sentences))
    setup = Setup(
        lambda *_: system, sources, with_trees(store, target, trees), name="graft", pair=code
    )
    single = system.model_copy(update={"rounds": 1, "members": (1,)})
    folds = [
        self_training(replace(fold, system=lambda *_: single), features)
        for fold in cross_validation(store, setup, trees)
    ]
    return TransferPlan(self_training(setup, features), folds, system, settings, len(text))


def with_trees(store: Store, target: Corpora, trees: Sequence[Sentence]) -> Corpora:
    files = [add_sentences(store, trees, "train")] if trees else []
    prepared = [samples_of(store, [file], "your trees")(None) for file in files]
    return replace(target, annotated=lambda sentences: prepared)


def cross_validation(store: Store, setup: Setup, trees: Sequence[Sentence]) -> Iterator[Setup]:
    assert setup.target
    for fold in range(FOLDS if len(trees) >= FEWEST_TO_VALIDATE else 0):
        rest = [tree for index, tree in enumerate(trees) if index % FOLDS != fold]
        target, name = with_trees(store, setup.target, rest), f"fold {fold + 1}"
        test = samples_of(store, [add_sentences(store, trees[fold::FOLDS], "test")], name)(None)
        yield replace(setup, target=target, tests={"fold": (test, target)}, pair=name)


def _sources(inputs: Inputs, root: DataRoot, sentences: int) -> Iterator[Corpora]:
    def source(name: str, train: Sequence[str], dev: Sequence[str]) -> Corpora:
        held = samples_of(root.store, dev, f"{name} dev")(DEV_SENTENCES)
        trees = samples_of(root.store, train, f"{name} train", sentences)
        return Corpora(name, Language(code=name), trees, lambda: held)

    if not inputs.sources:
        yield source(EWT.language, root.split(EWT, "train"), root.split(EWT, "dev"))
    for number, trees in enumerate(inputs.sources, 1):
        if len(trees) < 2:
            raise InputError(f"{trees[0].file}: one sentence is too few for a source")
        dev = sample(trees, min(DEV_SENTENCES, -(-len(trees) // 10)), 0, key=Sentence.text)
        held = set(map(id, dev))
        train = add_sentences(root.store, [tree for tree in trees if id(tree) not in held], "train")
        yield source(f"source{number}", [train], [add_sentences(root.store, dev, "dev")])
