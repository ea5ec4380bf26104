"""Options that several commands share."""

from typing import Annotated

import typer

Device = Annotated[str, typer.Option(help="cpu, cuda, or auto for CUDA where it works.")]
ConfigSettings = Annotated[
    list[str] | None,
    typer.Option("--config", metavar="KEY=VALUE", help="As given to Snakemake; one for each key."),
]
