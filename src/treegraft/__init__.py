"""Universal Dependencies parsers for languages without a treebank."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from treegraft.errors import InputError

if TYPE_CHECKING:
    from treegraft.model.parser import Parser

__all__ = ["InputError", "load"]


def load(
    path: str | PathLike[str], *, device: str = "auto", precision: str = "float32"
) -> "Parser":
    """Open a model folder. `device` is "cpu", "cuda", or "auto" for CUDA where it works.

    `precision` may be "bfloat16" or, on a CPU, "int8". These are faster, and change a few trees.
    """
    from treegraft.model.storage import load_parser  # torch takes a second to import

    return load_parser(Path(path), device, precision)
