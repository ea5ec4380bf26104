"""The study behind `treegraft transfer`."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from treegraft.corpus.conllu import Sentence, write_conllu
from treegraft.corpus.text import sample
from treegraft.errors import InputError
from treegraft.settings import System
from treegraft.transfer.inputs import Inputs

SYSTEM, TARGET = "graft", "target"
FOLDS, FEWEST_TO_VALIDATE = 4, 8
DEV_SENTENCES = 200
# Sentences of each source for the members, and the system's settings.
DEFAULT = 4000, {"text_sentences": 2000, "tuning_sentences": 13_000}
QUICK = 2000, {"text_sentences": 500, "tuned": False, "members": 1}
# A few trees count for as many as this, and teach the spelling of the words too.
ANNOTATED_AS, MAX_COPIES = 800, 16
WITH_TREES = {"affix_size": 128}


def study_of(
    inputs: Inputs, quick: bool, changes: Mapping[str, Any], cache: Path
) -> dict[str, Any]:
    """Its config. The files that it names are written to the cache."""
    train_sentences, settings = QUICK if quick else DEFAULT
    if trees := inputs.annotated:
        copies = max(1, min(MAX_COPIES, ANNOTATED_AS // len(trees)))
        subtypes = any(":" in relation for tree in trees for relation in tree.relations)
        settings = settings | WITH_TREES | {"annotated_copies": copies, "subtypes": subtypes}
    settings = settings | {"shared_student": False} | dict(changes)
    system = System.checked({"transformer": "any"} | settings, "--set")

    def folder(**files: Sequence[Sentence]) -> Path:
        content = repr({name: [s.lines for s in sentences] for name, sentences in files.items()})
        path = cache / "inputs" / hashlib.sha256(content.encode()).hexdigest()[:20]
        for name, sentences in files.items():
            if not (file := path / f"{name}.conllu").exists():
                write_conllu(file, sentences)
        return path

    languages: dict[str, Any] = {}
    for number, source in enumerate(inputs.sources, 1):
        if len(source) < 2:
            raise InputError(f"{source[0].file}: one sentence is too few for a source")
        dev = sample(source, min(DEV_SENTENCES, -(-len(source) // 10)), 0, key=Sentence.text)
        held = set(map(id, dev))
        own = folder(train=[tree for tree in source if id(tree) not in held], dev=dev)
        languages[f"source{number}"] = {"family": "source", "treebanks": str(own)}
    languages = languages or {"en": {"family": "source", "treebanks": "English-EWT"}}
    sources = list(languages)

    text = sample(inputs.text, system.text_sentences, seed=0, key=Sentence.words)
    target = {"family": TARGET, "words": str(folder(text=text) / "text.conllu")}
    languages[TARGET] = target | (
        {"annotated": str(folder(train=trees) / "train.conllu")} if trees else {}
    )
    folds = [f"fold{n}" for n in range(1, FOLDS + 1) if len(trees) >= FEWEST_TO_VALIDATE]
    for start, fold in enumerate(folds):
        rest = [tree for index, tree in enumerate(trees) if index % FOLDS != start]
        own = folder(train=rest, test=trees[start::FOLDS])
        languages[fold] = target | {"treebanks": str(own), "annotated": str(own / "train.conllu")}
    return {
        "name": "transfer",
        "store": str(cache / "store"),
        "data_root": str(cache),
        "languages": languages,
        "source": sources,
        "targets": [TARGET, *folds],
        "train_sentences": train_sentences,
        "dev_sentences": DEV_SENTENCES,
        "systems": {SYSTEM: settings},
        "round_overrides": [
            {"target": fold, "round": 1, "set": {"rounds": 1, "members": 1}} for fold in folds
        ],
    }
