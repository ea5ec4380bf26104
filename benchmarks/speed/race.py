"""Time treegraft and its peers in turns. `docs/performance.md` has the method."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import bilstm
import pandas as pd
import world

from treegraft.support.errors import exit_on_error

OF_BOTH = "words_per_second", "las", "peak_mb", "decoding_share"
COLUMNS = ["task", "peer", "ratio", *OF_BOTH, "share", "product_gflops"]
COLUMNS += [*(f"peer_{name}" for name in OF_BOTH), "precision", "reference_las", "language"]
COLUMNS += ["las_of_words", "peer_las_of_words", "peer_precision", "error", "peer_error"]


def against_peers(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each of our sides and each peer in its stage."""
    if "flop_per_word" in table:
        table["share"] = table.flop_per_word * table.words_per_second / table.product_gflops / 1e9
    ours = table.system == "treegraft"
    peers = table[~ours].add_prefix("peer_").rename(columns={"peer_system": "peer"})
    if peers.empty:
        return table
    pairs = table[ours].merge(peers, left_on="language", right_on="peer_language")
    return pairs.assign(ratio=pairs.words_per_second / pairs.peer_words_per_second)


def stages(options: argparse.Namespace) -> Iterator[pd.DataFrame]:
    for task in [options.task] if options.task else world.TASKS:
        if task in world.TASKS:
            yield world.race(task, options)
    if options.bilstm or options.without_bert or options.task == "bilstm":
        with TemporaryDirectory() as folder:
            bilstm.prepare(options, Path(folder))
            for stage in list(bilstm.SIDES)[: -1 if options.without_bert else None]:
                yield bilstm.race(stage, options, Path(folder)).assign(language="en")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--peers", type=Path, help="the peers' Python; without it, none of them runs")
    add("--task", choices=[*world.TASKS, "bilstm"], help="run only this row, or the BiLSTM's")
    add("--bilstm", action="store_true", help="add the rows for the BiLSTM")
    add("--without-bert", action="store_true", help="add those, but for train_bert")
    add("--languages", nargs="+", choices=world.TREEBANKS, default=[*world.TREEBANKS])
    add("--words", type=int, default=100_000, help="that the small parsers learn from")
    add("--prepare", action="store_true", help="only train the small parsers")
    add("--sentences", type=int, default=2000, help="that the BiLSTMs learn from, and parse")
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--threads", type=int, default=1)
    add("--runs", type=int, default=3)
    add("--config", action="append", default=[], metavar="KEY=VALUE")
    add("--output", type=Path, default=Path("results/benchmarks/speed.tsv"))
    options = parser.parse_args()
    options.output.parent.mkdir(parents=True, exist_ok=True)
    with exit_on_error():
        if options.prepare:
            for code in options.languages:
                world.train_small_parsers(code, options)
            return
        tables = []
        for stage in stages(options):
            tables.append(against_peers(stage))
            table = pd.concat(tables).reindex(columns=COLUMNS)
            table.to_csv(options.output, sep="\t", na_rep="NA", float_format="%.3f", index=False)
    print(options.output.read_text(), end="")


if __name__ == "__main__":
    main()
