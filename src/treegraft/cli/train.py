"""`treegraft train`."""

from pathlib import Path
from typing import Annotated

import typer

from treegraft.cli.options import Changes, Device, Output, require_new
from treegraft.errors import InputError, suggest


def train(
    treebanks: Annotated[list[Path], typer.Argument(help="Training trees, as CoNLL-U.")],
    output: Output,
    dev: Annotated[
        Path | None,
        typer.Option(help="Trees that choose the best epoch. Default: a tenth of the others."),
    ] = None,
    system: Annotated[
        str, typer.Option(help="biaffine, multitask, bert or arcswift.")
    ] = "biaffine",
    vectors: Annotated[
        Path | None,
        typer.Option(help="GloVe, .vec or .bin vectors. Default: learn word embeddings."),
    ] = None,
    changes: Changes = None,
    device: Device = "auto",
) -> None:
    """Train one parser on a treebank."""
    from treegraft.settings import MemberSettings, read_setting, with_dropouts
    from treegraft.systems import SYSTEMS

    if system not in SYSTEMS:
        raise InputError(f"--system: '{system}' is not a system; {suggest(system, SYSTEMS)}")
    require_new(output)
    preset = SYSTEMS[system].around({})
    values = {key: value for key, value in preset.items() if key in MemberSettings.model_fields}
    values |= {"word_vectors": True} if vectors else {"word_vectors": False, "word_size": 100}
    values |= with_dropouts(dict(read_setting(text, "--set") for text in changes or []))
    settings = MemberSettings.checked(values, "--set")
    if settings.word_vectors != (vectors is not None):
        raise InputError("--set: word_vectors follows from --vectors; leave it out")

    from treegraft.training.single import train_parser

    train_parser(treebanks, dev, vectors, settings, output, device)
