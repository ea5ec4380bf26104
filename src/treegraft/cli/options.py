"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from treegraft.corpus.layout import Layout
from treegraft.errors import InputError

Device = Annotated[str, typer.Option(help="cpu, cuda, or auto for CUDA where it works.")]
ConfigSettings = Annotated[
    list[str] | None,
    typer.Option("--config", metavar="KEY=VALUE", help="As given to Snakemake; one for each key."),
]
Model = Annotated[Path, typer.Argument(help="A model folder.")]
Lines = Annotated[
    Layout, typer.Option(help="What the lines of plain text are. `sentences` are never cut.")
]
WordCharacters = Annotated[
    str, typer.Option("--word-chars", help="Characters that belong to words, such as a colon.")
]
Output = Annotated[Path, typer.Option("--output", "-o", help="The model folder to make.")]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, such as epochs=30."),
]


def require_new(output: Path) -> None:
    if output.exists() and (output.is_file() or any(output.iterdir()) or output.samefile(".")):
        raise InputError(f"{output}: exists already; remove it, or choose another --output")
