"""`treegraft detect`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from treegraft.cli.options import Device
from treegraft.errors import InputError
from treegraft.files import STDIN, display_name, read_lines
from treegraft.home import find_model

CHUNK = 1024


def detect(
    model: Annotated[Path, typer.Argument(help="A model folder with a language detector.")],
    file: Annotated[Path, typer.Argument(help="Text or CoNLL-U; - is standard input.")] = STDIN,
    conllu: Annotated[
        bool,
        typer.Option("--conllu", help="The file is CoNLL-U, although its name does not say so."),
    ] = False,
    device: Device = "auto",
) -> None:
    """Print the language and its probability for each line of text, or each CoNLL-U sentence."""
    from treegraft.corpus.conllu import is_conllu, read_conllu
    from treegraft.pipeline.folder import detector_of

    if (detector := detector_of(find_model(model), device)) is None:
        raise InputError(f"{model}: this model has no language detector; a universal parser has")
    texts: Iterator[str]
    if conllu or is_conllu(file):
        texts = (sentence.words() for sentence in read_conllu(file) if sentence)
    else:
        texts = _lines(file)
    while chunk := list(islice(texts, CHUNK)):
        for text, (language, probability) in zip(chunk, detector.detect(chunk), strict=True):
            print(f"{language}\t{probability:.3f}" if text.strip() else "NA\tNA")


def _lines(file: Path) -> Iterator[str]:
    from treegraft.corpus.conllu import ROW

    for number, line in enumerate(read_lines(file), 1):
        if ROW.fullmatch(line):
            raise InputError(f"{display_name(file)}:{number}: this is CoNLL-U; give --conllu")
        yield line
