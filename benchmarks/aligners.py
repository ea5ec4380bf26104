"""Alignment error rate of the aligners on gold links.

The gold sentences are appended to the parallel text and aligned with it, as is usual for
unsupervised aligners. Their links serve only for scoring. The gold file is a table of XL-WA
(`*.tsv`), or the `*.src-tgt` of Hansards or WPT 2003, with its `*.gold` beside it.
"""

import argparse
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from treegraft.alignment.aligners import align_with_berkeley, align_with_eflomal, align_with_hmm
from treegraft.alignment.links import Link, read_alignments
from treegraft.alignment.parallel import read_in_step, tokenise_pairs
from treegraft.support.files import read_lines, write_lines


class Gold(NamedTuple):
    english: list[str]
    foreign: list[str]
    sure: set[Link]
    possible: set[Link]  # with the sure ones


def read_gold(path: Path, foreign_first: bool) -> Iterator[Gold]:
    """Sure links are written `i-j`, and possible ones `ipj`. XL-WA counts from 0, others from 1."""
    if ".tsv" in path.suffixes:
        rows, origin = [line.split("\t") for line in read_lines(path)], 0
    else:
        both = read_in_step([path, path.with_name(path.name.replace(".src-tgt", ".gold"))])
        rows, origin = [[*text.split("|||"), links] for text, links in both], 1
    for first, second, written in rows:
        sides = (second, first) if foreign_first else (first, second)
        gold = Gold(sides[0].lower().split(), sides[1].lower().split(), set(), set())
        for text in written.split():
            i, j = (int(place) - origin for place in text.replace("p", "-").split("-"))
            gold.possible.add(link := (i, j) if foreign_first else (j, i))
            if "-" in text:
                gold.sure.add(link)
        yield gold


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("english", type=Path, help="untokenised parallel text")
    options.add_argument("foreign", type=Path)
    options.add_argument("language", help="its code")
    options.add_argument("gold", type=Path)
    options.add_argument("jar", type=Path, nargs="?", help="berkeleyaligner.jar")
    options.add_argument("--foreign-first", action="store_true", help="in the gold files")
    options.add_argument("--aligners", nargs="+", default=["hmm", "berkeley", "eflomal"])
    given = options.parse_args()
    if "berkeley" in given.aligners and not given.jar:
        options.error("the Berkeley Aligner needs its jar")

    gold = list(read_gold(given.gold, given.foreign_first))
    pairs = [*filter(None, tokenise_pairs(given.english, given.foreign, given.language))]
    pairs += [(each.english, each.foreign) for each in gold]
    sure = {(n, link) for n, each in enumerate(gold) for link in each.sure}
    possible = {(n, link) for n, each in enumerate(gold) for link in each.possible}
    print("language\taligner\tprecision\trecall\taer\tseconds")
    with TemporaryDirectory() as folder:
        english, foreign, links = (Path(folder, name) for name in ("english", "foreign", "links"))
        write_lines(english, (" ".join(pair[0]) for pair in pairs))
        write_lines(foreign, (" ".join(pair[1]) for pair in pairs))
        aligners = {
            "hmm": partial(align_with_hmm, english, foreign),
            "berkeley": partial(align_with_berkeley, english, foreign, given.jar),
            "eflomal": partial(align_with_eflomal, english, foreign),
        }
        for name in given.aligners:
            start = time.monotonic()
            aligners[name](links)
            seconds = time.monotonic() - start
            scored = list(read_alignments(links, english, foreign))[-len(gold) :]
            found = {(n, link) for n, pair in enumerate(scored) for link in pair.links}
            allowed, right = len(found & possible), len(found & sure)
            error = 1 - (allowed + right) / (len(found) + len(sure))
            figures = (f"{100 * x:.1f}" for x in (allowed / len(found), right / len(sure), error))
            print(given.language, name, *figures, f"{seconds:.0f}", sep="\t", flush=True)


if __name__ == "__main__":
    main()
