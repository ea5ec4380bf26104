"""`treegraft parse`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from treegraft import InputError, load
from treegraft.cli.options import (
    ClearDeps,
    Device,
    Glosses,
    Lenders,
    Lines,
    Model,
    Precision,
    WordCharacters,
    write,
)
from treegraft.files import STDIN, base_name
from treegraft.segment.layout import Layout

if TYPE_CHECKING:
    from treegraft.corpus.conllu import Sentence


def parse(
    context: typer.Context,
    model: Model,
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="CoNLL-U, interlinear or plain text. Default: standard input."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A *.conllu file for all, or a folder for a file each. Then it can be resumed.",
        ),
    ] = None,
    text: Annotated[bool, typer.Option("--text", help="The files are plain text.")] = False,
    lines: Lines = Layout.AUTO,
    word_characters: WordCharacters = "",
    offsets: Annotated[
        bool, typer.Option("--offsets", help="With --text, give each token's place in the file.")
    ] = False,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Say how likely each head and label is.")
    ] = False,
    html: Annotated[
        bool, typer.Option("--html", help="Write a page of drawn trees in place of CoNLL-U.")
    ] = False,
    language: Annotated[
        str | None, typer.Option(help="The text's language, if the model takes one. Optional.")
    ] = None,
    glosses: Glosses = True,
    lenders: Lenders = None,
    device: Device = "auto",
    precision: Precision = "float32",
    any_tree: Annotated[
        bool, typer.Option("--any-tree", help="Give the likeliest tree, even against UD's rules.")
    ] = False,
    clear_deps: ClearDeps = False,
    keep: Annotated[
        bool, typer.Option("--keep", help="Fill in only the heads and relations that are _.")
    ] = False,
) -> None:
    """Parse files, and write CoNLL-U."""
    from treegraft.corpus.conllu import as_given
    from treegraft.corpus.enhanced import warn_of_graphs, without_graph
    from treegraft.home import find_model
    from treegraft.interlinear.reading import is_interlinear, read_interlinear
    from treegraft.pipeline.many_files import Outputs, tracked
    from treegraft.pipeline.reading import glossed_in, read_rows

    files = files or [STDIN]
    if offsets and not text:
        raise InputError("--offsets needs --text")
    if html and output:
        raise InputError("--html writes to standard output; leave --output out")
    outputs = output and Outputs(files, output, find_model(model), context.params)
    progress = tracked(files, text, outputs.done if outputs else 0)
    pipeline = load(model, device=device, precision=precision, any_tree=any_tree, glosses=glosses)
    confidence = confidence or (html and pipeline.has_confidences)
    if pipeline.annotator.reads_glosses or lenders:
        pipeline.borrow(() if text else glossed_in(files, word_characters), lenders or ())

    def read(file: Path) -> Iterator["Sentence"]:
        if text:
            found = pipeline.reader(lines, language, word_characters, offsets=offsets).read(file)
        elif is_interlinear(file):
            found = read_interlinear(file, word_characters)
        else:
            rows = read_rows(file, "add --text")
            found = map(without_graph, rows) if clear_deps else warn_of_graphs(rows)
        return pipeline.announced(found, language) if file == files[0] else found

    by_chunk = partial(pipeline.by_chunk, language=language, confidence=confidence, keep=keep)
    if outputs:
        for _ in progress(outputs.write(read, by_chunk)):
            pass
        return
    parsed = progress(tree for file in files for chunk in by_chunk(read(file)) for tree in chunk)
    if html:
        from treegraft.drawing.figure import figure_of
        from treegraft.drawing.page import tree_page

        title = ", ".join(map(base_name, files))
        write(tree_page(((tree, figure_of(tree)) for tree in parsed if tree), title))
    else:
        write(as_given(parsed))
