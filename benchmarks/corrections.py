"""What corrected sentences add to `treegraft transfer`, with a treebank standing in for the user.

The words of TRAIN are the text, and its trees are the corrections. `50` takes so many at random,
`suggested` the 50 that `treegraft suggest` asks for, and `matched` as many words at random.
"""

import argparse
import random
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from calibration import COLUMNS, measure, words_alone

from treegraft.corpus.conllu import Sentence, read_treebank
from treegraft.jobs.migration import open_store
from treegraft.methods.data_root import DataRoot
from treegraft.methods.transfer.inputs import Inputs
from treegraft.methods.transfer.plan import plan_transfer
from treegraft.methods.transfer.steps import finished_pipeline
from treegraft.pipeline.pipeline import Pipeline
from treegraft.pipeline.suggestion import candidates, most_useful
from treegraft.segment.words import Spelling
from treegraft.settings import read_setting
from treegraft.store.runner import Runner

SUGGESTED = 50


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("train", type=Path)
    arguments.add_argument("test", type=Path)
    arguments.add_argument("trees", nargs="+", help="numbers, `suggested` or `matched`")
    arguments.add_argument("--cache", type=Path, required=True)
    arguments.add_argument("--quick", action="store_true")
    arguments.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = arguments.parse_args()
    changes = dict(read_setting(text, "--set") for text in options.set)
    train, test = (list(read_treebank(path)) for path in (options.train, options.test))
    scored = {tree.words() for tree in test}
    by_words = {tree.words(): tree for tree in train if tree.words() not in scored}
    shuffled = random.Random(0).sample(list(by_words.values()), len(by_words))
    text = words_alone(shuffled)

    runner = Runner(open_store(options.cache / "store"))

    def transfer(trees: Sequence[Sentence]) -> Pipeline:
        inputs = Inputs(Spelling(), {}, text, 0, [], [], list(trees), {})
        plan = plan_transfer(
            inputs, options.quick, changes, DataRoot(runner.store, options.cache), "auto"
        )
        runner.run([plan.experiment])
        return finished_pipeline(inputs, plan, runner.store)

    suggested: list[Sentence] = []
    print("trees", "sentences", "words", *COLUMNS, sep="\t")
    for kind in options.trees:
        if not kind.isdigit() and not suggested:
            parsed = list(transfer([]).annotate(candidates(text, []), confidence=True))
            suggested = [by_words[s.words()] for s in most_useful(parsed, SUGGESTED, [])]
        trees = shuffled[: int(kind)] if kind.isdigit() else suggested
        if kind == "matched":
            words = sum(map(len, suggested))
            trees = shuffled[: 1 + sum(n < words for n in accumulate(map(len, shuffled)))]
        found = measure(transfer(trees), test)
        print(kind, len(trees), sum(map(len, trees)), found, sep="\t", flush=True)


if __name__ == "__main__":
    main()
