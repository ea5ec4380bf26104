"""`treegraft parse` and `treegraft suggest`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from treegraft import InputError, load
from treegraft.cli.options import Device, Lines, Model, Precision, WordCharacters, write
from treegraft.files import STDIN
from treegraft.progress import track
from treegraft.segment.layout import Layout

if TYPE_CHECKING:
    from treegraft.corpus.conllu import Sentence

ClearDeps = Annotated[
    bool, typer.Option("--clear-deps", help="Drop the old tree's DEPS and empty nodes.")
]


def parse(
    model: Model,
    file: Annotated[
        Path, typer.Argument(help="CoNLL-U, interlinear or plain text; - is standard input.")
    ] = STDIN,
    text: Annotated[bool, typer.Option("--text", help="The file is plain text.")] = False,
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
    """Parse a file, and write CoNLL-U to standard output."""
    from treegraft.corpus.conllu import as_given
    from treegraft.interlinear.reading import is_interlinear, read_interlinear

    if offsets and not text:
        raise InputError("--offsets needs --text")
    pipeline = load(model, device=device, precision=precision, any_tree=any_tree)
    if text:
        sentences = pipeline.reader(lines, language, word_characters, offsets=offsets).read(file)
    elif is_interlinear(file):
        sentences = read_interlinear(file, word_characters)
    else:
        sentences = _read_conllu(file, clear_deps, "add --text")
    sentences = pipeline.announced(sentences, language)
    confidence = confidence or (html and pipeline.has_confidences)
    parsed = track(pipeline.annotate(sentences, language, confidence, keep), "sentences")
    if html:
        from treegraft.drawing.figure import figure_of
        from treegraft.drawing.page import tree_page

        write(tree_page(((tree, figure_of(tree)) for tree in parsed if tree), file.name))
    else:
        write(as_given(parsed))


def suggest(
    model: Model,
    file: Annotated[
        Path, typer.Argument(help="Plain or interlinear text, or CoNLL-U named *.conllu.")
    ],
    number: Annotated[int, typer.Option("-n", "--number", min=1, help="How many.")] = 50,
    annotated: Annotated[
        list[Path] | None, typer.Option(help="Trees that are corrected already, to pass over.")
    ] = None,
    lines: Lines = Layout.AUTO,
    word_characters: WordCharacters = "",
    device: Device = "auto",
    clear_deps: ClearDeps = False,
) -> None:
    """Write the parsed sentences that are most worth correcting, as CoNLL-U."""
    from treegraft.corpus.conllu import as_given, is_conllu, read_conllu
    from treegraft.interlinear.reading import is_interlinear, read_interlinear
    from treegraft.pipeline.suggestion import candidates, most_useful

    pipeline = load(model, device=device)
    done = [sentence for path in annotated or () for sentence in read_conllu(path)]
    if is_conllu(file):
        sentences = _read_conllu(file, clear_deps, "name it *.txt")
    elif lines == Layout.AUTO and is_interlinear(file):
        sentences = read_interlinear(file, word_characters)
    else:
        sentences = pipeline.reader(lines, None, word_characters, to_learn=True).read(file)
    parsed = track(pipeline.annotate(candidates(sentences, done), confidence=True), "sentences")
    write(as_given(most_useful(list(parsed), number, done)))


def _read_conllu(file: Path, clear_deps: bool, remedy: str) -> Iterator["Sentence"]:
    """To be parsed again. The `remedy` is for a file that is plain text."""
    from treegraft.corpus.conllu import NoTabs, read_conllu
    from treegraft.corpus.enhanced import warn_of_graphs, without_graph

    sentences = read_conllu(file)
    try:
        yield from map(without_graph, sentences) if clear_deps else warn_of_graphs(sentences)
    except NoTabs as error:
        raise InputError(f"{error}. If this is plain text, {remedy}") from None
