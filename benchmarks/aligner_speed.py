"""CPU seconds of the built-in aligner and eflomal on a parallel text, and on each tenth of it."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from treegraft.alignment.aligners import align_with_eflomal, align_with_hmm
from treegraft.alignment.parallel import tokenise_pairs
from treegraft.support.files import write_lines


def cpu_seconds() -> float:
    """Of this process and its children, since eflomal is a program of its own."""
    return sum(os.times()[:4])


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("english", type=Path, help="untokenised parallel text")
    arguments.add_argument("foreign", type=Path)
    arguments.add_argument("language", help="its code")
    given = arguments.parse_args()
    pairs = [*filter(None, tokenise_pairs(given.english, given.foreign, given.language))]
    runs = [
        ("hmm, to warm up", align_with_hmm, pairs[:10]),
        *(("hmm", align_with_hmm, pairs[tenth::10]) for tenth in range(10)),
        ("hmm", align_with_hmm, pairs),
        ("eflomal", align_with_eflomal, pairs),
    ]
    print("aligner\tpairs\tcpu_seconds")
    with TemporaryDirectory() as folder:
        english, foreign, links = (Path(folder, name) for name in ("english", "foreign", "links"))
        for name, align, chosen in runs:
            write_lines(english, (" ".join(pair[0]) for pair in chosen))
            write_lines(foreign, (" ".join(pair[1]) for pair in chosen))
            start = cpu_seconds()
            align(english, foreign, links)
            print(name, len(chosen), f"{cpu_seconds() - start:.2f}", sep="\t", flush=True)


if __name__ == "__main__":
    main()
