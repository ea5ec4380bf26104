"""The jobs that run networks: features, members, teachers and scores."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from treegraft.corpus.conllu import read_conllu, write_conllu
from treegraft.files import write_json
from treegraft.model.corpus import Corpus, Features
from treegraft.model.device import choose_device
from treegraft.model.ensemble import Ensemble
from treegraft.model.parser import Parser
from treegraft.model.storage import join_members, save_parser
from treegraft.model.transformer import Transformer
from treegraft.progress import report, track
from treegraft.reporting.scores import attachment_scores
from treegraft.settings import FeatureSource
from treegraft.study import recipes
from treegraft.study.recipes import CORPUS
from treegraft.study.store import RESUME, Store
from treegraft.training import loop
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
        return Corpus.of(sentences, _vectors(data, store), _features(data, store), data.weight)

    train = [corpus(data) for data in recipe.train]
    state = store.root / recipe.ref() / RESUME / "state.pt"
    network, epochs = loop.train_member(
        train, corpus(recipe.dev), recipe.settings, choose_device(), state
    )
    save_parser(Parser(Ensemble([network]), None), out, loop.account(recipe.settings, epochs))


def label_text(recipe: recipes.LabelText, store: Store, out: Path) -> None:
    _parse(_ensemble(recipe.team, store), recipe.data, store, out / CORPUS)


def score_round(recipe: recipes.ScoreRound, store: Store, out: Path) -> None:
    ensemble = _ensemble(recipe.team, store)

    def score(name: str, data: recipes.Data, predictions: Path) -> dict[str, float]:
        vectors = _parse(ensemble, data, store, predictions).vectors
        gold = list(read_conllu(store.path(data.corpus, CORPUS)))
        scores = attachment_scores(gold, read_conllu(predictions))
        report(f"{name}: UAS {scores.uas:.2f}, LAS {scores.las:.2f}")
        forms = [form for sentence in gold for form in sentence.forms]
        return asdict(scores) | (vectors.coverage(forms) if vectors else {})

    write_json(
        out / "source_dev.json", score("source dev", recipe.source_dev, out / "source_dev.conllu")
    )
    tests = {
        name: score(name, data, out / f"tests/{name}.conllu") for name, data in recipe.tests.items()
    }
    write_json(out / "tests.json", tests)


def _ensemble(team: recipes.Team, store: Store) -> Ensemble:
    return join_members([store.path(member) for member in team.members], team.weights, "auto")


def _parse(ensemble: Ensemble, data: recipes.Data, store: Store, path: Path) -> Parser:
    parser = Parser(ensemble, _vectors(data, store))
    parsed = parser.annotate(read_conllu(store.path(data.corpus, CORPUS)), _features(data, store))
    write_conllu(path, track(parsed, "sentences parsed"))
    return parser


def _vectors(data: recipes.Data, store: Store) -> Vectors | None:
    return Vectors.load(store.path(data.vectors)) if data.vectors else None


def _features(data: recipes.Data, store: Store) -> dict[FeatureSource, Features]:
    return {
        store.recipe(ref, recipes.EmbedCorpus).source: np.load(store.path(ref, FEATURES), "r")
        for ref in data.features
    }
