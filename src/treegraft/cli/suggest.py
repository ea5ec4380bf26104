"""`treegraft suggest`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from treegraft import load
from treegraft.cli.options import (
    ClearDeps,
    Device,
    Glosses,
    Lenders,
    Lines,
    Model,
    OutputFile,
    WordCharacters,
    write,
)
from treegraft.files import require_free
from treegraft.progress import report, track
from treegraft.segment.layout import Layout

SENTENCES = 50


def suggest(
    model: Model,
    file: Annotated[
        Path, typer.Argument(help="Plain or interlinear text, or CoNLL-U named *.conllu.")
    ],
    number: Annotated[
        int | None,
        typer.Option("-n", "--number", min=1, help=f"How many sentences. Default: {SENTENCES}."),
    ] = None,
    words: Annotated[
        int | None, typer.Option(min=1, help="Or as many as have so many words to check.")
    ] = None,
    whole: Annotated[
        bool, typer.Option("--whole", help="Ask for all the words of each sentence.")
    ] = False,
    annotated: Annotated[
        list[Path] | None, typer.Option(help="Trees that are corrected already, to pass over.")
    ] = None,
    output: OutputFile = None,
    lines: Lines = Layout.AUTO,
    word_characters: WordCharacters = "",
    glosses: Glosses = True,
    lenders: Lenders = None,
    device: Device = "auto",
    clear_deps: ClearDeps = False,
) -> None:
    """Write parsed sentences as CoNLL-U, and highlight the words that are most worth checking."""
    from treegraft.corpus.conllu import as_given
    from treegraft.corpus.enhanced import warn_of_graphs, without_graph
    from treegraft.corpus.guesses import marked
    from treegraft.pipeline.reading import read_any, read_rows
    from treegraft.pipeline.suggestion import SHARE, candidates, most_useful, within

    require_free(output)
    pipeline = load(model, device=device, glosses=glosses)
    done = [tree for path in annotated or () for tree in read_rows(path, "it is no --annotated")]
    read = read_any(
        file, pipeline.reader(lines, None, word_characters, to_learn=True), word_characters
    )
    given = candidates(map(without_graph, read) if clear_deps else warn_of_graphs(read), done)
    pipeline.borrow([*done, *given], lenders or ())
    parsed = list(track(pipeline.annotate(given, confidence=True), "sentences", len(given)))
    best = most_useful(parsed, done, 1 if whole else SHARE)
    chosen = list(islice(within(best, words) if words else best, number or words or SENTENCES))
    before = dict(zip(map(id, parsed), given, strict=True))
    write(as_given(marked(tree, before[id(tree)], asked) for tree, asked in chosen), output)
    report(
        f"Sentences: {len(chosen):,}. Words to check: {sum(len(each.words) for each in chosen):,} "
        f"of {sum(len(each.tree) for each in chosen):,}. "
        f"Expect to change about {sum(each.expected_edits for each in chosen):,.0f} arcs."
    )
