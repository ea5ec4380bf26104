"""Start-up times, parsing ten times the input, and the memory of training on much text.

Usage: python benchmarks/scale.py MODEL FILE
MODEL is a parser without a transformer, and FILE is CoNLL-U. Needs Linux and 6 GB of disk.
"""

import argparse
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from treegraft.corpus.conllu import Sentence, read_conllu, write_conllu

COPIES = 10
SENTENCES, WORDS, TYPES, STEPS = 150_000, 24, 300_000, 20


def run(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak MB of a command."""
    command = [str(Path(sys.executable).with_name("treegraft")), *map(str, arguments)]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def train_on_much_text(folder: Path) -> tuple[float, float]:
    """`bert` at the paper's size on made-up words. It loads every batch, and learns from a few."""
    import numpy as np

    from treegraft.collector import reuse_freed_memory
    from treegraft.nn.corpus import Corpus
    from treegraft.segment.cuts import Token
    from treegraft.segment.typed import Row, sentence_of
    from treegraft.settings import MemberSettings
    from treegraft.systems import MBERT
    from treegraft.training.loop import Trainer
    from treegraft.training.parsing import Parsing
    from treegraft.vectors.table import Vectors

    reuse_freed_memory()
    start, rng = time.perf_counter(), np.random.default_rng(0)
    settings, words = MemberSettings(transformer=MBERT), [f"word{n}" for n in range(TYPES)]
    assert settings.frozen_features

    def sentences() -> Iterator[Sentence]:
        for length in rng.integers(11, 2 * WORDS - 10, SENTENCES):
            forms = [words[int(TYPES**x) - 1] for x in rng.random(length)]  # by Zipf's law
            sentence = sentence_of((Row(Token(form, True)) for form in forms), "made up")
            yield sentence.with_tags(["X"] * length).with_tree(range(length), ["dep"] * length)

    corpus = Corpus.of(sentences(), Vectors(words, rng.random((TYPES, 300), np.float32)))
    with (path := folder / "features").open("wb") as file:
        block = rng.random((10_000, 768)).astype(np.float16).tobytes()
        for _ in range(0, len(corpus.heads), 10_000):
            file.write(block)
    mapped = np.memmap(path, np.float16, "r", shape=(len(corpus.heads), 768))
    features = {settings.frozen_features: mapped}
    task = Parsing([replace(corpus, features=features)], [], settings)
    for batch in task.batches(rng):
        task.load(batch)
    trainer = Trainer(task)
    trainer.run_epoch(lambda: trainer.steps == STEPS)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - start, peak * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("file", type=Path)
    options = parser.parse_args()

    def report(task: str, runs: list[tuple[float, float]]) -> None:
        seconds, peak = map(statistics.median, zip(*runs, strict=True))
        print(f"{task}\t{seconds:.2f}\t{peak:.0f}", flush=True)

    print("task\tseconds\tpeak_mb")
    report("help", [run("--help") for _ in range(5)])
    with TemporaryDirectory() as folder:
        one, many = Path(folder, "one.conllu"), Path(folder, "many.conllu")
        write_conllu(one, islice(read_conllu(options.file), 1))
        write_conllu(many, (s for _ in range(COPIES) for s in read_conllu(options.file)))
        report("one sentence", [run("parse", options.model, one) for _ in range(5)])
        report("the file", [run("parse", options.model, options.file) for _ in range(3)])
        report(f"{COPIES} times the file", [run("parse", options.model, many)])
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            report("training", [pool.apply(train_on_much_text, (Path(folder),))])


if __name__ == "__main__":
    main()
