"""SuPar's side, at the same size. It runs in an environment without treegraft."""

from collections.abc import Iterator

import torch
from supar import BiaffineDependencyParser
from supar.utils import Dataset
from worker import MBERT, TRAIN_BATCH_WORDS, XLMR, Job, Run, Stopwatch, serve, timed

SIZE = {"n_lstm_hidden": 512, "n_lstm_layers": 3, "n_arc_mlp": 512, "n_rel_mlp": 128}
BUCKETS = 16  # of 8, 16 and 32, the fastest in parsing; in training they are level
XLMR_BUCKETS, XLMR_BATCH = 8, 2000  # the fastest of four pairs


def train(job: Job) -> Iterator[Run]:
    """Its own epoch, without the dev and test passes that `train` would add."""
    file, model = str(job.folder / "train.conllu"), str(job.folder / f"supar-{job.variant}")
    inputs = ["tag", "char", *(["bert"] if job.variant == "bert" else [])]
    parser = BiaffineDependencyParser.build(
        model,
        build=True,
        train=file,
        encoder="lstm",
        feat=inputs,
        bert=MBERT,
        freeze=True,
        embed=None,
        **SIZE,
    )
    parser.args.update({"partial": False, "punct": True, "update_steps": 1, "clip": 5.0})
    weights = parser.model.parameters()
    parser.optimizer = torch.optim.Adam(weights, 1e-3, (0.9, 0.9), 1e-4, fused=True)
    parser.scheduler = torch.optim.lr_scheduler.ExponentialLR(parser.optimizer, 0.999995)
    data = Dataset(parser.transform, file).build(TRAIN_BATCH_WORDS, BUCKETS, shuffle=True)
    while True:
        run = timed(lambda: parser._train(data.loader))
        if job.variant == "biaffine":
            parser.save(model)
        yield run


def parse(job: Job) -> Iterator[Run]:
    parser = BiaffineDependencyParser.load(str(job.folder / "supar-biaffine"))
    files = str(job.folder / "dev.conllu"), str(job.folder / "supar-float32.conllu")
    words = 2000 if job.device == "cpu" else 10_000
    options = {"buckets": BUCKETS, "batch_size": words, "tree": True, "proj": False}
    parser.model.decode = decoding = Stopwatch(parser.model.decode)
    while True:
        decoding.seconds = 0
        run = timed(lambda: parser.predict(*files, **options, verbose=False))
        yield run | {"decoding": decoding.seconds}


def parse_world(job: Job) -> Iterator[Run]:
    """Its parser on XLM-R. That is untrained, which slows only its decoder, so that is left out."""
    files = str(job.folder / "words.conllu"), str(job.folder / "supar-world.conllu")
    parser = BiaffineDependencyParser.build(
        str(job.folder / "supar-world"),
        build=True,
        train=str(job.folder / "gold.conllu"),
        encoder="bert",
        feat=[],
        bert=XLMR,
    )
    options = {"buckets": XLMR_BUCKETS, "batch_size": XLMR_BATCH, "tree": False, "proj": False}
    while True:
        yield timed(lambda: parser.predict(*files, **options, verbose=False))


if __name__ == "__main__":
    serve(parse_world, train, parse)
