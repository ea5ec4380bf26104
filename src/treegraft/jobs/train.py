"""The jobs that run networks: features, members, teachers and scores."""

import time
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from safetensors.torch import save

from treegraft.corpus.conllu import MISSING, Sentence, read_conllu, write_conllu
from treegraft.files import write_json
from treegraft.jobs import loading
from treegraft.model.corpus import Corpus, statistics_of
from treegraft.model.device import choose_device
from treegraft.model.ensemble import Ensemble
from treegraft.model.network import Network
from treegraft.model.parser import Parser
from treegraft.model.precision import choose_precision, computing_in
from treegraft.model.storage import save_parser
from treegraft.model.transformer import Transformer
from treegraft.progress import report, track
from treegraft.reporting.scores import attachment_scores
from treegraft.study import recipes
from treegraft.study.recipes import CORPUS
from treegraft.study.store import Store
from treegraft.training import parsing


def embed_corpus(recipe: recipes.EmbedCorpus, store: Store, out: Path) -> None:
    corpus, device = Corpus.of(read_conllu(store.path(recipe.corpus, CORPUS))), choose_device()
    precision = choose_precision(recipe.precision, device)
    transformer = Transformer(recipe.source, loading.changed_weights(recipe, store))
    shape = len(corpus.heads), transformer.size
    # Written, not mapped: on a full disk that gives an error, where a mapping would crash.
    with (path := out / loading.FEATURES).open("wb") as file, computing_in(precision, device):
        header = {"descr": np.dtype(np.float16).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for part in transformer.to(device).eval().embed_in_parts(corpus):
            file.write(part.tobytes())
    np.save(out / loading.STATISTICS, statistics_of(np.load(path, "r"), corpus.starts))


def _train(recipe: recipes.Training, store: Store) -> tuple[Network, dict[str, Any]]:
    train, dev = ([loading.corpus_of(d, store) for d in own] for own in (recipe.train, recipe.dev))
    state = store.state_file(recipe)
    return parsing.train_member(train, dev, recipe.settings, choose_device(), state)


def train_member(recipe: recipes.TrainMember, store: Store, out: Path) -> None:
    network, account = _train(recipe, store)
    save_parser(Parser(Ensemble([network])), out, account)


def tune_transformer(recipe: recipes.TuneTransformer, store: Store, out: Path) -> None:
    network, account = _train(recipe, store)
    assert network.transformer
    (out / loading.CHANGED).write_bytes(save(dict(network.transformer.changed_weights())))
    write_json(out / "training.json", account)


def label_text(recipe: recipes.LabelText, store: Store, out: Path) -> None:
    parser = loading.parser_of(loading.ensemble_of(recipe.team, store), [recipe.data], store)
    sentences = read_conllu(store.path(recipe.data.corpus, CORPUS))
    parsed = parser.annotate(sentences, loading.features_of(recipe.data, store))
    write_conllu(out / CORPUS, track(parsed, "sentences parsed"))


def score_round(recipe: recipes.ScoreRound, store: Store, out: Path) -> None:
    ensemble, universal = loading.ensemble_of(recipe.team, store), None
    if recipe.detector:  # it alone says which language a sentence is in
        universal = loading.parser_of(ensemble, recipe.source_devs.values(), store, recipe.detector)

    def score(kind: str, name: str, data: recipes.Data) -> dict[str, float]:
        parser = universal or loading.parser_of(ensemble, [data], store)
        gold = list(read_conllu(store.path(data.corpus, CORPUS)))
        unscored = recipe.unscored_tags if kind == "tests" else ()

        def parse(sentences: list[Sentence]) -> list[Sentence]:
            return list(parser.annotate(sentences, loading.features_of(data, store)))

        ensemble.warm_up(np.array([len(sentence) + 1 for sentence in gold]))
        start = time.perf_counter()
        parsed = parse(gold)
        found = {"seconds": time.perf_counter() - start}
        write_conllu(out / kind / f"{name}.conllu", parsed)
        scores = attachment_scores(gold, parsed, unscored)
        report(f"{kind}/{name}: UAS {scores.uas:.2f}, LAS {scores.las:.2f}")
        if vectors := parser.vectors.get(data.language):
            found |= vectors.coverage([form for sentence in gold for form in sentence.forms])
        if kind == "tests" and ensemble.can_tag:
            parsed = parse([sentence.with_tags([MISSING] * len(sentence)) for sentence in gold])
            write_conllu(out / "untagged" / f"{name}.conllu", parsed)
            found |= _untagged_scores(gold, parsed, unscored)
        return asdict(scores) | found

    for kind, sets in (("source_devs", recipe.source_devs), ("tests", recipe.tests)):
        write_json(out / f"{kind}.json", {name: score(kind, name, sets[name]) for name in sets})


def _untagged_scores(
    gold: list[Sentence], parsed: list[Sentence], unscored: tuple[str, ...]
) -> dict[str, float]:
    scores = attachment_scores(gold, parsed, unscored)
    tags = ([tag for sentence in own for tag in sentence.tags] for own in (gold, parsed))
    upos = 100 * fmean(map(str.__eq__, *tags))
    return {"untagged_uas": scores.uas, "untagged_las": scores.las, "upos": upos}
