"""The jobs that run networks: features, members, teachers and scores."""

import time
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from treegraft.corpus.conllu import read_conllu, write_conllu
from treegraft.decoding.mst import warm_up
from treegraft.files import write_json
from treegraft.model.corpus import Corpus, Features
from treegraft.model.device import choose_device
from treegraft.model.ensemble import Ensemble
from treegraft.model.parser import Parser
from treegraft.model.storage import join_members, load_detector, save_parser
from treegraft.model.transformer import Transformer
from treegraft.progress import report, track
from treegraft.reporting.scores import attachment_scores
from treegraft.settings import FeatureSource
from treegraft.study import recipes
from treegraft.study.recipes import CORPUS
from treegraft.study.store import Store
from treegraft.training import parsing
from treegraft.vectors.table import Vectors

FEATURES = "features.npy"


def embed_corpus(recipe: recipes.EmbedCorpus, store: Store, out: Path) -> None:
    corpus = Corpus.of(read_conllu(store.path(recipe.corpus, CORPUS)))
    transformer = Transformer(recipe.source).to(choose_device()).eval()
    shape = len(corpus.heads), transformer.size
    # Written, not mapped: on a full disk that gives an error, where a mapping would crash.
    with (out / FEATURES).open("wb") as file:
        header = {"descr": np.dtype(np.float16).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for part in transformer.embed_in_parts(corpus):
            file.write(part.tobytes())


def train_member(recipe: recipes.TrainMember, store: Store, out: Path) -> None:
    def corpus(data: recipes.Data) -> Corpus:
        sentences = read_conllu(store.path(data.corpus, CORPUS))
        inputs = _vectors(data, store), _features(data, store)
        return Corpus.of(sentences, *inputs, data.weight, data.language, data.modelled)

    train, dev = [corpus(data) for data in recipe.train], [corpus(data) for data in recipe.dev]
    state = store.state_file(recipe)
    network, account = parsing.train_member(train, dev, recipe.settings, choose_device(), state)
    save_parser(Parser(Ensemble([network])), out, account)


def label_text(recipe: recipes.LabelText, store: Store, out: Path) -> None:
    parser = Parser(_ensemble(recipe.team, store), _by_language([recipe.data], store))
    sentences = read_conllu(store.path(recipe.data.corpus, CORPUS))
    parsed = parser.annotate(sentences, _features(recipe.data, store))
    write_conllu(out / CORPUS, track(parsed, "sentences parsed"))


def score_round(recipe: recipes.ScoreRound, store: Store, out: Path) -> None:
    ensemble, universal = _ensemble(recipe.team, store), None
    if recipe.detector:  # it alone says which language a sentence is in
        detector = load_detector(store.path(recipe.detector), "auto")
        universal = Parser(ensemble, _by_language(recipe.source_devs.values(), store), detector)

    def score(name: str, data: recipes.Data, unscored: tuple[str, ...]) -> dict[str, float]:
        parser = universal or Parser(ensemble, _by_language([data], store))
        gold = list(read_conllu(store.path(data.corpus, CORPUS)))
        if not ensemble.members[0].transitions:
            warm_up(np.array([len(sentence) + 1 for sentence in gold]))
        start = time.perf_counter()
        parsed = list(parser.annotate(gold, _features(data, store)))
        seconds = time.perf_counter() - start
        write_conllu(out / f"{name}.conllu", parsed)
        scores = attachment_scores(gold, parsed, unscored)
        report(f"{name}: UAS {scores.uas:.2f}, LAS {scores.las:.2f}")
        forms = [form for sentence in gold for form in sentence.forms]
        vectors = parser.vectors.get(data.language)
        return asdict(scores) | {"seconds": seconds} | (vectors.coverage(forms) if vectors else {})

    for kind, sets in (("source_devs", recipe.source_devs), ("tests", recipe.tests)):
        unscored = recipe.unscored_tags if kind == "tests" else ()
        scores = {name: score(f"{kind}/{name}", data, unscored) for name, data in sets.items()}
        write_json(out / f"{kind}.json", scores)


def _ensemble(team: recipes.Team, store: Store) -> Ensemble:
    return join_members([store.path(member) for member in team.members], team.weights, "auto")


def _by_language(sets: Iterable[recipes.Data], store: Store) -> dict[str, Vectors]:
    return {data.language: vectors for data in sets if (vectors := _vectors(data, store))}


def _vectors(data: recipes.Data, store: Store) -> Vectors | None:
    return Vectors.load(store.path(data.vectors)) if data.vectors else None


def _features(data: recipes.Data, store: Store) -> dict[FeatureSource, Features]:
    return {
        store.recipe(ref, recipes.EmbedCorpus).source: np.load(store.path(ref, FEATURES), "r")
        for ref in data.features
    }
