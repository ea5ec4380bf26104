"""Options that several commands share."""

from typing import Annotated

import typer

Device = Annotated[str, typer.Option(help="cpu, cuda, or auto for CUDA where it works.")]
