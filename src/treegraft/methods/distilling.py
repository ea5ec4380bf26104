"""`treegraft distil`: a small parser that learns a large one's analysis of a text."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from treegraft.corpus.glosses import without_glosses
from treegraft.corpus.sampling import hold_out
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.text import fingerprint
from treegraft.evaluation.metrics import Scorer
from treegraft.jobs.data import Data, EnsembleSpec
from treegraft.jobs.distilling import AnnotateText, TakeSubwords
from treegraft.jobs.loading import assemble
from treegraft.jobs.training import TrainMember
from treegraft.jobs.treebanks import sentences_of, size_of
from treegraft.methods.corpora import add_sentences
from treegraft.methods.forecast import forecast, seconds_for
from treegraft.methods.transfer.inputs import MAX_LEARNT_WORDS
from treegraft.model.blind import parse_blind
from treegraft.model.card import THEIR_TERMS, Card, code_spans
from treegraft.model.components.registry import learn_components
from treegraft.model.folder import export_pipeline, load_pipeline
from treegraft.model.nn.device import choose_device
from treegraft.model.nn.precision import fastest_precision
from treegraft.model.pipeline import Pipeline
from treegraft.reading.formats import read
from treegraft.reading.source import ReadOptions
from treegraft.segmentation.layout import Layout
from treegraft.segmentation.words import Spelling
from treegraft.settings import MemberSettings
from treegraft.store.provenance import RECORD
from treegraft.store.runner import Runner
from treegraft.store.store import Store
from treegraft.support.checksums import files_in
from treegraft.support.errors import InputError
from treegraft.support.files import base_name, display_name, new_folder, read_json
from treegraft.support.progress import report, track
from treegraft.systems import SMALL_LSTM
from treegraft.training.columns import with_columns_of

PART = 500  # sentences that the teacher parses in one job
HELD_OUT, FEWEST = 200, 20  # sentences: most in the dev set and in the test set; fewest in all
WORDS_LEARNT = 3_000_000  # over all epochs
SUBWORDS, SUBWORD_SIZE = 56_000, 128  # with the affixes, these keep a parser under 30 MB
SHOWN = {"Words": "words", "UPOS": "UPOS", "UFeats": "features", "Lemmas": "lemmas", "LAS": "LAS"}


def distil(
    model: Path,
    texts: Sequence[Path],
    output: Path,
    spelling: Spelling,
    layout: Layout,
    words: int,
    changes: Mapping[str, Any],
    runner: Runner,
) -> None:
    if _settings([], 0, False, changes).transformer:
        raise InputError("--set: a small parser has no transformer")
    precision = fastest_precision(choose_device(runner.device))
    store, teacher = runner.store, load_pipeline(model, runner.device, precision)
    if teacher.annotator.detector or not teacher.annotator.can_tag:
        raise InputError(
            f"{model}: the model to imitate must predict its own UPOS tags and have no language "
            "detector, like `world`"
        )
    options = teacher.read_options(
        spelling.language, spelling.word_characters, layout=layout, to_learn=True, named=False
    )
    sentences = _read(texts, options, words)
    files = (path for name, path in files_in(model) if not name.startswith("README"))
    digest = hashlib.sha256(" ".join([precision, *map(store.digest, files)]).encode()).hexdigest()
    parts = _plan_labelling(sentences, digest, store)
    runner.shared[AnnotateText.rule] = teacher
    dev, test, *train = parts
    changes = {**changes, **({} if teacher.annotator.transformer else {"word_vectors": False})}

    def plan_student(labelled: Sequence[str]) -> str:
        """Plan the small parser, with the columns that these finished parts have."""
        shown = [tree for part in labelled for tree in sentences_of(store, part)]
        valid, vectors = teacher.annotator.valid_trees, None
        settings = _settings(shown, _words_in(store, train), valid, changes)
        if settings.word_vectors:
            sizes = {"most": SUBWORDS, "size": SUBWORD_SIZE}
            taken = TakeSubwords(teacher=digest, texts=tuple(train), **sizes)
            vectors = store.add(taken, "the teacher's subwords")
        held, *data = (Data(corpus=part, vectors=vectors) for part in (dev, *train))
        recipe = TrainMember(settings=settings, revision=1, train=tuple(data), dev=(held,))
        return store.add(recipe, "the small parser")

    runner.run([dev])  # which measures the teacher's speed
    waiting = runner.unfinished(parts)
    a_word = read_json(store.path(dev, RECORD))["seconds"] / _words_in(store, [dev])
    training = seconds_for(runner, [plan_student([dev] if waiting else train)])
    report(forecast(a_word * _words_in(store, waiting) + training))
    runner.run(parts)
    runner.run([member := plan_student(train)])

    trees = [tree for part in train for tree in sentences_of(store, part)]
    spelling = Spelling(
        language=spelling.language or teacher.spelling.language,
        word_characters=teacher.spelling.word_characters + spelling.word_characters,
    )
    team, components = (
        EnsembleSpec.of(member),
        learn_components(trees, spelling),
    )
    reads = store.recipe(member, TrainMember).dev
    small = assemble(team, reads, store, spelling=spelling, components=components)
    agreement = _agreement(small, list(sentences_of(store, test)))
    about = {"teacher": base_name(model), "words": sum(map(len, trees)), "agreement": agreement}
    with new_folder(output) as folder:
        export_pipeline(small, folder, about, _card(about, texts, model), half=True)
        size = sum(path.stat().st_size for _, path in files_in(folder))
    report(
        f"{_agreement_message(agreement)}\nThe parser is in {output}, and has {size / 1e6:.1f} MB."
    )


def _read(texts: Sequence[Path], options: ReadOptions, words: int) -> list[Sentence]:
    """Read about `words` words from the starts of the files, without duplicate sentences."""
    found: dict[str, Sentence] = {}
    for number, path in enumerate(texts):
        left = (words - sum(map(len, found.values()))) / (len(texts) - number)
        for sentence in track(read(path, options), "sentences read"):
            key = fingerprint(sentence.spaced_forms())
            if key and key not in found and len(sentence) <= MAX_LEARNT_WORDS:
                found[key] = without_glosses(sentence.words_only())
                if (left := left - len(sentence)) <= 0:
                    break
    if len(found) < FEWEST:
        names = ", ".join(map(display_name, texts))
        raise InputError(f"{names}: found {len(found)} different sentences, and need {FEWEST}")
    return list(found.values())


def _plan_labelling(sentences: Sequence[Sentence], teacher: str, store: Store) -> list[str]:
    """Plan the teacher's jobs, and return their refs: dev set, test set, then training parts."""
    held = min(HELD_OUT, len(sentences) // 10)
    rest, dev = hold_out(sentences, held)
    rest, test = hold_out(rest, held)
    parts = dev, test, *(rest[start : start + PART] for start in range(0, len(rest), PART))
    return [
        store.add(
            AnnotateText(teacher=teacher, text=add_sentences(store, part, "text")),
            f"{len(part):,} sentences",
        )
        for part in parts
    ]


def _words_in(store: Store, parts: Sequence[str]) -> int:
    return round(sum(size_of(store, part).words for part in parts))


def _settings(
    trees: Sequence[Sentence], words: int, valid: bool, changes: Mapping[str, Any]
) -> MemberSettings:
    epochs = max(2, min(20, WORDS_LEARNT // max(1, words)))
    values = with_columns_of(trees, SMALL_LSTM | {"valid_trees": valid})
    values |= {"lemma_rule_forms": 3, "epochs": epochs, "patience": epochs}
    if values["feats_size"]:
        values["feats_size"] = 128
    return MemberSettings.checked(values | dict(changes), "--set").in_effect()


def _agreement(small: Pipeline, trees: Sequence[Sentence]) -> dict[str, float]:
    (scorer := Scorer((), False)).read(trees, parse_blind(small, "text", None, trees))
    metrics = scorer.metrics()
    return {name: metrics[name]["f1"] or 0.0 for name in SHOWN}


def _agreement_message(agreement: Mapping[str, float]) -> str:
    scores = ", ".join(f"{shown} {agreement[name]:.1f}" for name, shown in SHOWN.items())
    return (
        "Agreement of the small parser with the model that it imitates, as F1 on held-out raw "
        f"text: {scores}."
    )


def _card(about: Mapping[str, Any], texts: Sequence[Path], teacher: Path) -> Card:
    return Card(
        title="A small Universal Dependencies parser",
        data=(
            f"It learnt from the trees that {code_spans(about['teacher'])} gave "
            f"{about['words']:,} words of {code_spans(*map(base_name, texts))}, {THEIR_TERMS}",
        ),
        scores=(_agreement_message(about["agreement"]),),
        limits=("Agreement is no measure of its accuracy, which is below its teacher's.",),
        parent=(teacher, "teacher"),
    )
