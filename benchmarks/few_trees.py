"""`transfer` and UDPipe 1, each from the same few trees and no other text, scored from raw text.

Each FOLDER is a treebank of UD, and the trees are drawn from its training set.
UDPipe has its default settings, but for 25 epochs of its tokeniser in place of
100: by then it is right on nearly every character of the trees.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from scores import METRICS, f1_scores, from_text
from segmentation import raw_text
from ufal import udpipe

import treegraft
from treegraft.collector import collect_rarely, reuse_freed_memory
from treegraft.corpus.conllu import Sentence, parse_lines, read_treebank, write_conllu


def by_udpipe(trees: Sequence[Sentence], text: str, work: Path) -> list[Sentence]:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText("".join(tree.text() for tree in trees))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    options = "epochs=25", udpipe.Trainer.DEFAULT, udpipe.Trainer.DEFAULT
    trained = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options)
    (work / "udpipe").write_bytes(trained)
    model = udpipe.Model.load(str(work / "udpipe"))
    pipeline = udpipe.Pipeline(model, "tokenize", *[udpipe.Pipeline.DEFAULT] * 2, "conllu")
    return list(parse_lines(pipeline.process(text.replace("\n", "\n\n")).split("\n"), "UDPipe"))


def by_treegraft(trees: Sequence[Sentence], text: str, work: Path) -> list[Sentence]:
    write_conllu(work / "trees.conllu", trees)
    treegraft.transfer(
        [],
        work / "model",
        language=Path(trees[0].file).name.partition("_")[0],
        annotated=work / "trees.conllu",
        cross_validate=False,
        cache=work,
    )
    return from_text(treegraft.load(work / "model"), text)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path, nargs="+")
    arguments.add_argument("--trees", type=int, default=50)
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--split", default="test", help="to score")
    arguments.add_argument("--only", choices=["udpipe", "treegraft"])
    options = arguments.parse_args()
    collect_rarely()
    reuse_freed_memory()
    print("treebank", "system", "words_in_trees", *METRICS, sep="\t")
    for folder in options.folder:
        train, gold = (
            list(read_treebank(next(folder.glob(f"*-{split}.conllu*"))))
            for split in ("train", options.split)
        )
        trees = random.Random(options.seed).sample(train, options.trees)
        text = raw_text(gold)
        for system in [options.only] if options.only else ["udpipe", "treegraft"]:
            with TemporaryDirectory() as work:
                parsed = (by_udpipe if system == "udpipe" else by_treegraft)(
                    trees, text, Path(work)
                )
            scores = (f"{score:.2f}" for score in f1_scores(gold, parsed).values())
            print(folder.name, system, sum(map(len, trees)), *scores, sep="\t", flush=True)


if __name__ == "__main__":
    main()
