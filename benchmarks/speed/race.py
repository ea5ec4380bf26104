"""Time treegraft, SuPar and UDPipe in turns. `docs/performance.md` has the method."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd
import torch
from worker import MBERT

from treegraft.collector import MMAP_THRESHOLD, TRIM_THRESHOLD
from treegraft.corpus.conllu import read_conllu, write_conllu
from treegraft.errors import InputError, exit_on_error
from treegraft.evaluation.scores import attachment_scores
from treegraft.home import HOME
from treegraft.jobs.treebanks import CORPUS
from treegraft.nn.precision import check_precision
from treegraft.nn.transformer.pretrained import load_pretrained
from treegraft.progress import report
from treegraft.store.runner import Runner
from treegraft.study.launch import Launch
from treegraft.study.plan import Plan

BERT_EPOCHS = 5
RIVAL = "supar"


class Side(NamedTuple):
    task: str
    system: str
    variant: str


SIDES = {
    "train": [
        Side("train", "treegraft", "biaffine"),
        Side("train", RIVAL, "biaffine"),
        Side("train_bfloat16", "treegraft", "bfloat16"),
        Side("train_multitask", "treegraft", "multitask"),
    ],
    "parse": [
        Side("parse", "treegraft", "float32"),
        Side("parse", RIVAL, "float32"),
        Side("parse", "udpipe", "float32"),
        Side("parse_bfloat16", "treegraft", "bfloat16"),
        Side("parse_int8", "treegraft", "int8"),
    ],
    "train_bert": [Side("train_bert", "treegraft", "bert"), Side("train_bert", RIVAL, "bert")],
}
PRODUCT = Side("product", "treegraft", "float32")


def prepare(options: argparse.Namespace, folder: Path) -> None:
    """EWT's sentences, found or downloaded as the laptop study would."""
    launch = Launch.from_files([HOME / "config/cpu.yaml"], options.config)
    store, corpora = launch.store, Plan(launch).corpora
    for split in ("train", "dev"):
        ref = corpora.treebank("en", split, options.sentences)
        Runner(store).run([ref])
        trees = read_conllu(store.path(ref, CORPUS))
        # Without comments and empty nodes, so that every side reads the same lines.
        bare = (replace(t, lines=[t.lines[index] for index in t.word_lines]) for t in trees)
        write_conllu(folder / f"{split}.conllu", bare)


def can_run(side: Side, options: argparse.Namespace) -> bool:
    try:
        if side.variant in ("bfloat16", "int8"):
            check_precision(side.variant, torch.device(options.device))
    except InputError as error:
        report(f"no {side.task}: {error}")
        return False
    return side.system == "treegraft" or bool(options.supar)


def in_turns(
    sides: Sequence[Side], turns: int, options: argparse.Namespace, folder: Path
) -> list[dict[str, Any]]:
    """Each side's runs. Only one process works at a time."""
    environment = os.environ | {"OMP_NUM_THREADS": str(options.threads)}
    environment["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # SuPar's model, made here, is a pickle
    # For all sides, what treegraft's commands ask of the allocator.
    environment["MALLOC_TRIM_THRESHOLD_"] = str(TRIM_THRESHOLD)
    environment["MALLOC_MMAP_THRESHOLD_"] = str(MMAP_THRESHOLD)
    if options.device == "cpu":
        environment["CUDA_VISIBLE_DEVICES"] = ""
    runs = []
    with ExitStack() as stack, (options.output.with_suffix(".log")).open("a") as log:
        workers = {}
        for side in sides:
            python = options.supar if side.system == RIVAL else sys.executable
            script = Path(__file__).with_name(f"run_{side.system}.py")
            command = [python, script, side.task.split("_")[0], folder, options.device]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            process = subprocess.Popen([*command, side.variant], env=environment, **pipes)
            workers[side] = stack.enter_context(process)
        for turn in range(-1, turns):  # the first answer says that a worker is ready
            for side, worker in workers.items():
                assert worker.stdin and worker.stdout
                if turn >= 0:
                    os.write(worker.stdin.fileno(), b"\n")
                if not (line := worker.stdout.readline()):
                    raise InputError(f"{side.task} by {side.system} failed; see {log.name}")
                if run := json.loads(line):
                    runs.append(side._asdict() | {"turn": turn} | run)
                    report(f"{side.task} by {side.system}: {run}")
    return runs


def race(stage: str, options: argparse.Namespace, folder: Path) -> pd.DataFrame:
    """A row for each side, from the medians of its runs after the first."""
    sides = [side for side in SIDES[stage] if can_run(side, options)]
    for side in sides:
        if side.system == "udpipe":
            in_turns([side._replace(task="train")], 1, options, folder)
    if stage == "train_bert":
        load_pretrained(MBERT, 1)  # so that no side is timed while it downloads
    epochs = BERT_EPOCHS if stage == "train_bert" else 1
    turns = max(epochs, 1 + options.runs)
    runs = pd.DataFrame(in_turns([*sides, PRODUCT], turns, options, folder)).query("turn > 0")
    table = runs.groupby(list(Side._fields), sort=False).median().reset_index()
    table["product_gflops"] = table.pop("flops").max() / 1e9
    table = table[table.task != PRODUCT.task].copy()

    gold = list(read_conllu(folder / ("dev.conllu" if stage == "parse" else "train.conllu")))
    table["seconds"] *= epochs
    if stage == "train_bert":
        table["seconds"] += table["once"].fillna(0)
    table["words_per_second"] = epochs * sum(map(len, gold)) / table.seconds
    if "flop_per_word" in table:
        table["share"] = table.flop_per_word * table.words_per_second / table.product_gflops / 1e9
    if stage == "parse":
        table["decoding_share"] = table.decoding / table.seconds
        files = folder / (table.system + "-" + table.variant + ".conllu")
        table["las"] = [attachment_scores(gold, read_conllu(file)).las for file in files]
    return table


def against_peers(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each of our sides and each peer in its stage."""
    ours = table.system == "treegraft"
    peers = table[~ours].add_prefix("peer_").rename(columns={"peer_system": "peer"})
    if peers.empty:
        return table
    pairs = table[ours].merge(peers, how="cross")
    return pairs.assign(ratio=pairs.words_per_second / pairs.peer_words_per_second)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--supar", type=Path, help="its Python; without it, no rival runs")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--sentences", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--without-bert", action="store_true")
    parser.add_argument("--config", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--output", type=Path, default=Path("results/benchmarks/speed.tsv"))
    options = parser.parse_args()
    options.output.parent.mkdir(parents=True, exist_ok=True)
    of_both = "words_per_second", "las", "peak_mb", "decoding_share"
    columns = ["task", "peer", "ratio", *of_both, "share", "product_gflops"]
    columns += [f"peer_{name}" for name in of_both]
    with exit_on_error(), TemporaryDirectory() as folder:
        prepare(options, Path(folder))
        tables = []
        for stage in list(SIDES)[: -1 if options.without_bert else None]:
            tables.append(against_peers(race(stage, options, Path(folder))))
            table = pd.concat(tables).reindex(columns=columns)
            table.to_csv(options.output, sep="\t", na_rep="NA", float_format="%.3f", index=False)
    print(options.output.read_text(), end="")


if __name__ == "__main__":
    main()
