"""What recipes refer to, read from the store as corpora and parsers."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors.torch import load_file

from treegraft.corpus.conllu import read_conllu
from treegraft.model.corpus import Corpus, Features, Statistics
from treegraft.model.ensemble import Ensemble
from treegraft.model.parser import Adaptation, Parser
from treegraft.model.storage import join_members, load_detector
from treegraft.model.transformer import Weights
from treegraft.settings import FeatureSource
from treegraft.study import recipes
from treegraft.study.results import finished_rounds
from treegraft.study.store import Store
from treegraft.vectors.table import Vectors

FEATURES, STATISTICS, CHANGED = "features.npy", "statistics.npy", "changed.safetensors"


def corpus_of(data: recipes.Data, store: Store) -> Corpus:
    sentences = read_conllu(store.path(data.corpus, recipes.CORPUS))
    vectors, features = _vectors(data, store), features_of(data, store)
    roles = data.weight, data.language, data.modelled, _statistics(data, store)
    return Corpus.of(sentences, vectors, features, *roles)


def features_of(data: recipes.Data, store: Store) -> dict[FeatureSource, Features]:
    return {s: np.load(path, "r") for s, path in _files(data.features, FEATURES, store).items()}


def changed_weights(recipe: recipes.EmbedCorpus, store: Store) -> Weights:
    return load_file(store.path(recipe.tuning, CHANGED)) if recipe.tuning else {}


def ensemble_of(team: recipes.Team, store: Store, device: str = "auto") -> Ensemble:
    return join_members([store.path(member) for member in team.members], team.weights, device)


def parser_of(
    ensemble: Ensemble, sets: Iterable[recipes.Data], store: Store, detector: str | None = None
) -> Parser:
    """A parser for the languages of these data sets."""
    vectors, adaptations = {}, dict[FeatureSource, Adaptation]()
    for data in {data.language: data for data in sets}.values():
        if own := _vectors(data, store):
            vectors[data.language] = own
        for recipe in (store.recipe(ref, recipes.EmbedCorpus) for ref in data.features):
            if recipe.source not in adaptations:
                adaptations[recipe.source] = Adaptation(changed_weights(recipe, store))
        for source, statistics in _statistics(data, store).items():
            adaptations[source].statistics[data.language] = statistics
    found = load_detector(store.path(detector), ensemble.device.type) if detector else None
    return Parser(ensemble, vectors, found, adaptations)


def final_parser(experiment: str, store: Store) -> Parser:
    """The last ensemble of a finished experiment."""
    last = finished_rounds(store, experiment)[0][-1]
    detector = store.recipe(last.scores, recipes.ScoreRound).detector
    return parser_of(ensemble_of(last.team, store, "cpu"), last.reads, store, detector)


def _vectors(data: recipes.Data, store: Store) -> Vectors | None:
    return Vectors.load(store.path(data.vectors)) if data.vectors else None


def _statistics(data: recipes.Data, store: Store) -> dict[FeatureSource, Statistics]:
    return {s: np.load(path) for s, path in _files(data.statistics, STATISTICS, store).items()}


def _files(refs: Iterable[str], name: str, store: Store) -> dict[FeatureSource, Path]:
    return {store.recipe(ref, recipes.EmbedCorpus).source: store.path(ref, name) for ref in refs}
