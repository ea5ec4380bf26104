"""treegraft's side, and the machine's rate of matrix products."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import encoder
import numpy as np
import torch
from worker import MBERT, TRAIN_BATCH_WORDS, XLMR, Job, Run, Stopwatch, serve, timed

import treegraft
from treegraft.corpus.files import read_conllu, write_conllu
from treegraft.model.annotator import Annotator
from treegraft.model.decoding.mst import best_trees
from treegraft.model.folder import save_pipeline
from treegraft.model.nn.corpus import Corpus
from treegraft.model.nn.ensemble import Ensemble
from treegraft.model.nn.heads import graph
from treegraft.model.nn.network import Network
from treegraft.model.nn.transformer.words import CPU_SUBWORDS, Transformer
from treegraft.model.pipeline import Pipeline
from treegraft.reading.formats import read
from treegraft.segmentation.layout import Layout
from treegraft.settings import FeatureSource, MemberSettings
from treegraft.support.files import read_json
from treegraft.support.memory import collect_rarely
from treegraft.training.loop import Trainer
from treegraft.training.parsing import Parsing

# The inputs are as wide as SuPar's, which has one size for characters and tags.
SHARED = {"word_vectors": False, "word_size": 100, "character_filters": 100, "subtypes": True}
SHARED |= {"batch_words": TRAIN_BATCH_WORDS, "batch_sentences": TRAIN_BATCH_WORDS}
PLAIN: dict[str, Any] = {"masked_lm_weight": 0, "word_order_weight": 0}
VARIANTS = {
    "biaffine": PLAIN,
    "bfloat16": PLAIN | {"precision": "bfloat16"},
    "multitask": {},
    "bert": PLAIN | {"transformer": MBERT},
}


def flop_per_word(network: Network) -> int:
    """Of one pass through the encoder's and the scorers' matrices."""
    parts = network.encoder, network.heads
    return 2 * sum(w.numel() for part in parts for w in part.parameters() if w.dim() > 1)


def train(job: Job) -> Iterator[Run]:
    """An epoch in each run. Features are computed once, and read from their file."""
    settings = MemberSettings.model_validate(SHARED | VARIANTS[job.variant])
    corpus, start = Corpus.of(read_conllu(job.folder / "train.conllu")), time.perf_counter()
    if source := settings.frozen_features:
        file = job.folder / "features.npy"
        np.save(file, Transformer(source).to(job.device).eval().embed(corpus))
        corpus = replace(corpus, features={source: np.load(file, "r")})
    once = time.perf_counter() - start
    task = Parsing([corpus], [], settings).to(job.device)
    trainer = Trainer(task)
    known = {"flop_per_word": 3 * flop_per_word(task.network)} if job.variant == "biaffine" else {}
    while True:
        run = timed(lambda: trainer.run_epoch(lambda: False))
        if job.variant == "biaffine":
            save_pipeline(
                Pipeline(Annotator(Ensemble([task.network]))), job.folder / "treegraft", {}
            )
        yield run | known | {"once": once}


def parse(job: Job) -> Iterator[Run]:
    parser = treegraft.load(job.folder / "treegraft", device=job.device, precision=job.variant)
    files = job.folder / "dev.conllu", job.folder / f"treegraft-{job.variant}.conllu"
    flop = flop_per_word(parser.annotator.ensemble.members[0])
    vars(graph)["best_trees"] = decoding = Stopwatch(best_trees)
    while True:
        decoding.seconds = 0
        run = timed(lambda: write_conllu(files[1], parser.annotate(read_conllu(files[0]))))
        known = {"flop_per_word": flop} if job.variant == "float32" else {}
        yield run | known | {"decoding": decoding.seconds}


def parse_world(job: Job) -> Iterator[Run]:
    parser = treegraft.load("world", device=job.device, precision=job.variant)
    files = job.folder / "words.conllu", job.folder / f"world-{job.variant}.conllu"
    transformer = parser.annotator.transformer
    assert transformer
    cut = transformer.tokeniser.subwords
    subwords = sum(2 + sum(len(cut(form)) for form in s.forms) for s in read_conllu(files[0]))
    flop = 2 * 12 * transformer.size**2 * len(transformer.blocks) * subwords
    while True:
        run = timed(lambda: write_conllu(files[1], parser.annotate(read_conllu(files[0]))))
        yield run | {"flop": flop}


def encode_world(job: Job) -> Iterator[Run]:
    source = FeatureSource(transformer=XLMR, layers=(encoder.LAYERS,), tuned=False)
    transformer = Transformer(source).to(job.device).eval()
    if job.variant == "int8":
        transformer.quantise()

    @torch.inference_mode()
    def states(ids: encoder.Array, mask: encoder.Array) -> encoder.Array:
        given = ids, mask, np.flatnonzero(mask)
        padded, visible, real = (torch.from_numpy(each).to(job.device) for each in given)
        start = transformer.model.embedded(padded, real)
        *_, last = transformer.model.states_after(slice(None), start, visible, real)
        return last.cpu().numpy()

    subwords = sum(map(len, read_json(job.folder / encoder.SUBWORDS)))
    flop = 2 * 12 * transformer.size**2 * encoder.LAYERS * subwords
    return (run | {"flop": flop} for run in encoder.encoding(job, states, CPU_SUBWORDS))


def parse_distilled(job: Job) -> Iterator[Run]:
    parser = treegraft.load(job.folder / "small", device=job.device, precision=job.variant)
    given, parsed = job.folder / "raw.txt", job.folder / "distilled-treegraft.conllu"
    options = parser.read_options(layout=Layout.PARAGRAPHS)
    while True:
        yield timed(lambda: write_conllu(parsed, parser.annotate(read(given, options))))


def product(job: Job) -> Iterator[Run]:
    """The rate of the largest product of a parser, in float32."""
    x, weight = torch.randn(2, 2048, 1024, device=job.device)
    count = 10 if x.is_cpu else 1000

    def work() -> None:
        for _ in range(count):
            result = torch.nn.functional.linear(x, weight)
        result[0, 0].item()

    while True:
        yield {"flops": 2 * x.numel() * len(weight) * count / timed(work)["seconds"]}


if __name__ == "__main__":
    collect_rarely()
    serve(parse_world, encode_world, parse_distilled, train, parse, product)
