"""`treegraft parse`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from treegraft.cli.options import Device
from treegraft.files import STDIN


def parse(
    model: Annotated[Path, typer.Argument(help="A model folder.")],
    file: Annotated[Path, typer.Argument(help="CoNLL-U; - is standard input.")] = STDIN,
    language: Annotated[
        str | None, typer.Option(help="For a model of several languages. Default: detect each.")
    ] = None,
    device: Device = "auto",
    precision: Annotated[
        str, typer.Option(help="bfloat16 and int8 are faster, and change a few trees.")
    ] = "float32",
) -> None:
    """Fill in HEAD and DEPREL, and write CoNLL-U to standard output."""
    from treegraft import load
    from treegraft.corpus.conllu import read_conllu
    from treegraft.progress import track

    parser = load(model, device=device, precision=precision)
    parsed = parser.annotate(read_conllu(file), language=language)
    for sentence in track(parsed, "sentences"):
        sys.stdout.buffer.write(sentence.text().encode())
    sys.stdout.buffer.flush()
