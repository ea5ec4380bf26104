"""`treegraft evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    gold: Annotated[Path, typer.Argument(help="The right trees, as CoNLL-U.")],
    predicted: Annotated[
        Path, typer.Argument(help="Trees of the same words; - is standard input.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Print UAS and LAS, with punctuation counted and relation subtypes ignored."""
    from treegraft.corpus.conllu import read_trees
    from treegraft.reporting.scores import attachment_scores

    scores = attachment_scores(read_trees(gold), read_trees(predicted))
    if as_json:
        print(json.dumps(asdict(scores)))
    else:
        print(f"UAS {scores.uas:.2f}\nLAS {scores.las:.2f}")
        print(f"{scores.words:,} words in {scores.sentences:,} sentences")
