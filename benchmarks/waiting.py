"""How long `transfer` takes on 50 trees, what it foretells, and how well its parser does.

Each run is the command in a new process, with an empty cache. To compare with another commit, give
its checkout. The parser is scored on the treebank's test file, from words and any glosses. Where
there is no training file, the trees are drawn from the test file, and those of all three draws are
left out of the score.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from glosses import DRAWS, GLOSSED, with_glosses
from learning import drawn, las, show, trees_of, up_to

from treegraft.corpus.files import write_conllu
from treegraft.corpus.glosses import glosses_in
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.upos import UNIVERSAL_TAGS
from treegraft.model.folder import load_pipeline

COMMAND = sys.executable, "-c", "from treegraft.cli import main; main()"


class Times(NamedTuple):
    """In seconds from the start of the command. None is for what had not happened by the limit."""

    foretold: float | None
    saved: float | None
    ended: float | None


def timed(arguments: Sequence[object], output: Path, checkout: Path, limit: float) -> Times:
    """Run a command of the `checkout`, which is to make the folder `output`."""
    log, saved, start = output.with_name("log"), None, time.monotonic()
    command = [*COMMAND, *map(str, arguments), f"--output={output}", f"--cache={log.parent}/cache"]
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    with log.open("w") as file, subprocess.Popen(command, stderr=file, env=environment) as process:
        while (status := process.poll()) is None and time.monotonic() - start < limit:
            time.sleep(0.1)
            if not saved and output.exists():
                saved = time.monotonic() - start
        ended = None if status is None else time.monotonic() - start
        process.kill()
    print(told := log.read_text(), file=sys.stderr)
    assert not status
    found = re.search(r"roughly (\d+) (s|min)", told)
    return Times(found and int(found[1]) * (60 if found[2] == "min" else 1), saved, ended)


def split(folder: Path, scored: str, words: int) -> tuple[list[Sentence], list[Sentence]]:
    """Return the trees to draw from, and about so many words of others to score."""
    if any(folder.glob("*-train.conllu*")):
        pool, rest = trees_of(folder, "train"), trees_of(folder, scored)
    else:
        pool = [
            with_glosses(tree, lambda _, gloss: gloss not in UNIVERSAL_TAGS)
            for tree in trees_of(folder, scored)
            if sum(map(bool, glosses_in(tree))) >= GLOSSED * len(tree)
        ]
        taken = {tree.spaced_forms() for seed in DRAWS for tree in drawn(pool, seed)}
        rest = [tree for tree in pool if tree.spaced_forms() not in taken]
    return pool, up_to(words, drawn(rest, 0, len(rest)))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path, nargs="+", help="a treebank of UD")
    arguments.add_argument("--checkout", type=Path, default=Path(__file__).parents[1])
    arguments.add_argument("--seeds", type=int, nargs="+", default=DRAWS, choices=DRAWS)
    arguments.add_argument("--split", default="test", help="to score on")
    arguments.add_argument("--words", type=int, default=3000, help="to score, at random")
    arguments.add_argument("--limit", type=float, default=3600, help="seconds for one run")
    arguments.add_argument("--keep", type=Path, help="a folder for the parsers, which are reused")
    arguments.add_argument("--option", action="append", default=[], help="of `transfer`")
    options = arguments.parse_args()
    show("treebank", "seed", "words_in_trees", *Times._fields, "LAS")
    for folder, seed in product(options.folder, options.seeds):
        pool, gold = split(folder, options.split, options.words)
        language = next(folder.glob("*.conllu*")).name.partition("_")[0]
        with TemporaryDirectory() as temporary:
            work = Path(options.keep or temporary, f"{language}-{seed}")
            write_conllu(file := work / "trees.conllu", trees := drawn(pool, seed))
            given = "transfer", f"--annotated={file}", f"--language={language}", *options.option
            times, score = Times(None, None, None), None
            if not (model := work / "model").exists():
                times = timed(given, model, options.checkout, options.limit)
            if model.exists() and options.words:
                score = las(load_pipeline(model), gold, [tree.words_only() for tree in gold])
            show(folder.name, seed, sum(map(len, trees)), *times, score)


if __name__ == "__main__":
    main()
