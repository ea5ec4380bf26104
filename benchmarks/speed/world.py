"""The rows for `world`, and for the small parsers that it teaches."""

import argparse
import json
from dataclasses import replace
from itertools import chain
from pathlib import Path

import encoder
import numpy as np
import pandas as pd
import run_udpipe
import torch
from turns import RIVAL, Side, can_run, in_turns, medians
from worker import XLMR

import treegraft
from treegraft.corpus.files import read_conllu, write_conllu
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.surface import paragraphs_of
from treegraft.jobs.text import TEXT
from treegraft.jobs.training import TrainMember
from treegraft.jobs.treebanks import sentences_of
from treegraft.methods.corpora import Text
from treegraft.model.nn.precision import fastest_precision
from treegraft.model.nn.transformer.pretrained import load_pretrained
from treegraft.settings import read_setting
from treegraft.store.recipe import Recipe, parents
from treegraft.store.runner import Runner
from treegraft.store.store import Store
from treegraft.study.launch import Launch
from treegraft.study.plan import Plan
from treegraft.support.files import read_lines, write_lines
from treegraft.support.memory import collect_rarely, reuse_freed_memory

TASKS = "parse_world", "encode_world", "parse_distilled"
TREEBANKS = {"de": "German-GSD", "fi": "Finnish-TDT", "ko": "Korean-GSD"}
TIMED_WORDS = 2000  # of each language, with a transformer
GOLD = "gold.conllu"


def prepare(code: str, options: argparse.Namespace) -> Path:
    """A folder with the language's test set and text, found or downloaded as a study would."""
    folder = options.output.parent / f"{code}-{options.words}"
    if (folder / TEXT).exists():
        return folder
    folder.mkdir(exist_ok=True)
    config = {
        "ud_release": "2.16",
        "languages": {code: {"family": code, "treebanks": TREEBANKS[code]}},
        "source": code,
        "monolingual": [code],
        "systems": ["graft"],
    }
    launch = Launch(config | dict(read_setting(each, "--config") for each in options.config))
    store, corpora = launch.store, Plan(launch).corpora
    words = corpora.unlabeled(code, Text(sentences=options.words // 10, tagged=False))
    (text,), test = parents(store.recipe(words, Recipe)), corpora.treebank(code, "test")
    Runner(store).run([text, test])
    trees = list(sentences_of(store, test))
    write_conllu(folder / GOLD, trees)
    write_lines(folder / "raw.txt", (f"{paragraph}\n" for paragraph in paragraphs_of(trees)))
    timed = trees[:: max(1, sum(map(len, trees)) // TIMED_WORDS)]
    # Without comments and multiword tokens, so that every side reads the same lines.
    bare = (
        replace(s, lines=[s.lines[n] for n in s.word_lines])
        for s in map(Sentence.words_only, timed)
    )
    write_conllu(folder / "words.conllu", bare)
    write_lines(folder / TEXT, read_lines(store.path(text, TEXT)))
    return folder


def train_small_parsers(code: str, options: argparse.Namespace) -> None:
    """Ours, and UDPipe's on the same trees. They are kept for later runs."""
    folder = prepare(code, options)
    collect_rarely()
    reuse_freed_memory()
    if not (folder / "small").exists():
        given = {"language": code, "words": options.words, "lines": "sentences"}
        treegraft.distil("world", folder / TEXT, folder / "small", cache=folder / "cache", **given)
    if options.peers and not (folder / "udpipe").exists():
        store = Store(folder / "cache/store")
        (member, *_) = (store.root / TrainMember.rule).iterdir()
        recipe = store.recipe(f"{TrainMember.rule}/{member.name}", TrainMember)
        for name, sets in (("train", recipe.train), ("dev", recipe.dev)):
            trees = (tree for data in sets for tree in sentences_of(store, data.corpus))
            write_conllu(folder / f"{name}.conllu", trees)
        in_turns([Side("train_distilled", "udpipe", "float32")], 1, options, folder)


def _of_world(folder: Path, options: argparse.Namespace) -> pd.DataFrame:
    """`reference_las` is that in float32."""
    fastest = fastest_precision(torch.device(options.device))
    ours = {"parse_world": fastest, "parse_world_float32": "float32"}
    sides = [Side(task, "treegraft", precision) for task, precision in ours.items()]
    sides.append(Side("parse_world", RIVAL, "float32"))
    table = medians([s for s in sides if can_run(s, options)], 1 + options.runs, options, folder)
    scores = {each: _las(folder, "words", each, options) for each in {*ours.values()}}
    return table.assign(
        words=sum(map(len, read_conllu(folder / "words.conllu"))),
        las=table.variant.map(scores).where(table.system != RIVAL),
        reference_las=scores["float32"],
    )


def _of_encoder(folder: Path, options: argparse.Namespace) -> pd.DataFrame:
    """Time XLM-R's first layers alone, on the same subwords.

    `error` is how far a side's states are from ours in float32, as a share of their spread.
    """
    sentences, (tokeniser, _) = list(read_conllu(folder / "words.conllu")), load_pretrained(XLMR, 1)
    prefix, suffix = tokeniser.special_tokens()
    ids = [[*prefix, *chain(*map(tokeniser.subwords, s.forms)), *suffix] for s in sentences]
    write_lines(folder / encoder.SUBWORDS, [json.dumps(sorted(ids, key=len))])
    sides = [
        Side("encode_world", "treegraft", "int8"),
        Side("encode_world_float32", "treegraft", "float32"),
        Side("encode_world", "onnxruntime", "int8"),
        Side("encode_world", "transformers", "float32"),
    ]
    table = medians([s for s in sides if can_run(s, options)], 1 + options.runs, options, folder)
    exact = np.load(folder / "states-treegraft-float32.npy")
    states = (np.load(folder / f"states-{name}.npy") for name in table.system + "-" + table.variant)
    spread = np.linalg.norm(exact - exact.mean(axis=0))
    return table.assign(
        words=sum(map(len, sentences)),
        error=[np.linalg.norm(each - exact) / spread for each in states],
    )


def _of_distilled(folder: Path, options: argparse.Namespace) -> pd.DataFrame:
    """`reference_las` is the teacher's."""
    sides = [Side("parse_distilled", system, "float32") for system in ("treegraft", "udpipe")]
    table = medians([s for s in sides if can_run(s, options)], 1 + options.runs, options, folder)
    files = (folder / f"distilled-{system}.conllu" for system in table.system)
    return table.assign(
        words=sum(map(len, read_conllu(folder / GOLD))),
        las=[treegraft.evaluate(folder / GOLD, file)["metrics"]["LAS"]["f1"] for file in files],
        las_of_words=[_las_of_words(folder, system) for system in table.system],
        reference_las=_las(
            folder, "text", fastest_precision(torch.device(options.device)), options
        ),
    )


def _las_of_words(folder: Path, system: str) -> float:
    """A small parser's from gold words, which leaves its cutting of the text out."""
    if system == "treegraft":
        found = treegraft.evaluate(folder / GOLD, model=folder / "small", given="words")
    else:
        bare, parsed = folder / "bare.conllu", folder / "words-udpipe.conllu"
        write_conllu(bare, map(Sentence.words_only, read_conllu(folder / GOLD)))
        run_udpipe.annotate(folder, "conllu", bare, parsed)()
        found = treegraft.evaluate(folder / GOLD, parsed)
    return found["metrics"]["LAS"]["f1"]


def _las(folder: Path, given: str, precision: str, options: argparse.Namespace) -> float:
    """`world`'s, on the whole test set."""
    model = treegraft.load("world", device=options.device, precision=precision)
    language = folder.name.partition("-")[0]
    found = treegraft.evaluate(folder / GOLD, model=model, given=given, language=language)
    return found["metrics"]["LAS"]["f1"]


def race(task: str, options: argparse.Namespace) -> pd.DataFrame:
    """For each side, a row for all languages together and then one for each."""
    for code in options.languages if task == "parse_distilled" else ():
        train_small_parsers(code, options)
    measure = dict(zip(TASKS, (_of_world, _of_encoder, _of_distilled), strict=True))[task]
    each = pd.concat(
        measure(prepare(code, options), options).assign(language=code) for code in options.languages
    )
    by_side = each.groupby(list(Side._fields), sort=False)
    together = by_side.mean(numeric_only=True).assign(peak_mb=by_side.peak_mb.max(), language="all")
    table = pd.concat([together.reset_index(), each], ignore_index=True)
    return table.assign(
        words_per_second=table.words / table.seconds,
        flop_per_word=table.get("flop", float("nan")) / table.words,
        precision=table.variant,
    )
