"""`treegraft draw`."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from treegraft.cli.options import write
from treegraft.support.errors import InputError
from treegraft.support.files import STDIN, base_name, display_name
from treegraft.support.progress import report

if TYPE_CHECKING:
    from treegraft.corpus.sentence import Sentence


class Format(StrEnum):
    HTML = "html"
    SVG = "svg"
    LATEX = "latex"


def draw(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The trees, as CoNLL-U. Default: standard input.")
    ] = STDIN,
    form: Annotated[
        Format,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help="The format of the drawing: html, svg, or latex for the package tikz-dependency.",
        ),
    ] = Format.HTML,
    against: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Compare with this file's trees of the same sentences, and mark the differences.",
        ),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option(
            "--sentence",
            metavar="ID",
            help="Draw only the sentence with this sent_id, or else with this number.",
        ),
    ] = None,
    morphology: Annotated[
        bool, typer.Option("--morphology", help="Show lemmas and features too.")
    ] = False,
) -> None:
    """Draw the trees of a CoNLL-U file as a web page, SVG or LaTeX.

    The drawing goes to standard output.
    """
    from treegraft.drawing.comparison import panel_of, summary_of
    from treegraft.drawing.page import comparison_page, panel_page
    from treegraft.drawing.svg import svg_file
    from treegraft.drawing.tikz import tikz_file
    from treegraft.reading.formats import read
    from treegraft.reading.treebanks import TREES

    if file == against == STDIN:
        raise InputError("only one of the files can be standard input")
    # Both are read to the end first, so that a fault leaves no page that looks whole.
    ours = list(filter(None, read(file, TREES)))
    theirs = list(filter(None, read(against, TREES))) if against else []
    chosen = sorted(
        {i for name in names for i in _named(ours, name, file)} if names else range(len(ours))
    )
    if against is None:
        panels = [panel_of(index + 1, ours[index], None, morphology) for index in chosen]
        page = panel_page(panels, base_name(file))
    else:
        places = _counterparts(ours, theirs)
        panels = [
            panel_of(i + 1, ours[i], theirs[places[i]], morphology) for i in chosen if i in places
        ]
        if not panels:
            raise InputError(
                f"{display_name(against)}: has none of these sentences, by sent_id or by text"
            )
        summary = summary_of(panels)
        unmatched = len(chosen) - len(panels), 0 if names else len(theirs) - len(panels)
        for path, number in zip((file, against), unmatched, strict=True):
            if number:
                summary += (
                    f" Sentences that are only in {display_name(path)}, and are not drawn: "
                    f"{number:,}."
                )
        report(summary)
        page = comparison_page(panels, base_name(file), summary)
    figures = (figure for panel in panels for figure in panel.figures)
    write(page if form == Format.HTML else (svg_file if form == Format.SVG else tikz_file)(figures))


def _named(sentences: Sequence["Sentence"], name: str, file: Path) -> list[int]:
    """Return the indices of the sentences with this `sent_id`, or else with this number."""
    found = [index for index, each in enumerate(sentences) if each.comment("sent_id") == name]
    found = found or [index for index in range(len(sentences)) if str(index + 1) == name]
    if not found:
        raise InputError(f"{display_name(file)}: has no sentence {name}")
    return found


def _counterparts(ours: Sequence["Sentence"], theirs: Sequence["Sentence"]) -> dict[int, int]:
    """Pair sentences by `sent_id` or text. Without IDs, a respelt one is known by its place."""
    from treegraft.evaluation.matching import by_id, by_id_and_text, by_text, counterparts

    places = counterparts(ours, theirs, by_id_and_text, by_text, by_id)
    if len(ours) == len(theirs):
        taken = {*places, *places.values()}
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            if index not in taken and not all(map(by_id, pair)):
                places[index] = index
    return places
