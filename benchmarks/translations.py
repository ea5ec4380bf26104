"""LAS of `world` and of the parser that `transfer --parallel` makes, on a test set.

Pairs that share a whole sentence or eight words in a row with the test set are left out first.
0 pairs stands for `world` itself. Parsing is in int8.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import treegraft
from treegraft.corpus.sampling import sample
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.surface import text_of
from treegraft.corpus.text import fingerprint
from treegraft.evaluation.metrics import Scorer
from treegraft.model.blind import parse_blind
from treegraft.model.pipeline import Pipeline
from treegraft.reading.translations.pairs import read_pairs
from treegraft.reading.treebanks import read_treebank
from treegraft.support.files import write_lines

IN_A_ROW = 8


def stretches(text: str) -> Iterator[str]:
    words = [word for word in map(fingerprint, text.split()) if word]
    return ("".join(words[at : at + IN_A_ROW]) for at in range(max(1, len(words) - IN_A_ROW + 1)))


def las(pipeline: Pipeline, given: str, gold: Sequence[Sentence]) -> float:
    (scorer := Scorer((), False)).read(gold, parse_blind(pipeline, given, None, gold))
    return scorer.metrics()["LAS"]["f1"] or 0.0


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", type=Path)
    parser.add_argument("sides", type=Path, nargs=2, help="the language's own, and the other")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--annotated", type=Path, nargs="*", default=[])
    parser.add_argument("--pairs", type=int, nargs="+", default=[0, None], help="sizes of samples")
    parser.add_argument("--words", type=int, help="score a random sample of about so many")
    parser.add_argument("--given", nargs="+", default=["words"], choices=["words", "text"])
    parser.add_argument("--cache", type=Path, help="keep the work here, to resume it")
    options = parser.parse_args(arguments)

    gold, code = list(read_treebank(options.test)), options.test.name.partition("_")[0]
    tested = {stretch for tree in gold for stretch in stretches(text_of(tree))}
    read = read_pairs(options.sides, code)
    pairs = [pair for pair in read if tested.isdisjoint(stretches(pair.own))]
    if options.words:
        wanted = round(options.words * len(gold) / sum(map(len, gold)))
        gold = sample(gold, wanted, seed=0, key=Sentence.spaced_forms)
    print(
        f"{code}: {sum(map(len, gold))} words; {len(read) - len(pairs)} pairs overlap the test set"
    )
    print("pairs", "cpu_seconds", *options.given, sep="\t")
    for size in options.pairs:
        with TemporaryDirectory() as work:
            drawn, start = sample(pairs, size, seed=0) if size != 0 else [], time.process_time()
            sides, model = (Path(work, "own.txt"), Path(work, "other.txt")), Path(work, "model")
            if drawn:
                write_lines(sides[0], (pair.own for pair in drawn))
                write_lines(sides[1], (pair.other for pair in drawn))
                treegraft.transfer(
                    [],
                    model,
                    language=code,
                    parallel=[sides],
                    annotated=options.annotated,
                    quick=options.quick,
                    cross_validate=False,
                    cache=options.cache or work,
                )
            seconds = round(time.process_time() - start)
            pipeline = treegraft.load(model if drawn else "world", precision="int8")
            scores = (f"{las(pipeline, given, gold):.1f}" for given in options.given)
            print(len(drawn), seconds, *scores, sep="\t", flush=True)


if __name__ == "__main__":
    main()
