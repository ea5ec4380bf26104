"""`treegraft parse`."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from treegraft import InputError, load
from treegraft.cli.grammar import GrammarFile
from treegraft.cli.options import (
    Checked,
    ClearDeps,
    Device,
    Glosses,
    InputFormat,
    Lenders,
    Lines,
    Model,
    Precision,
    WordCharacters,
    write,
)
from treegraft.segmentation.layout import Layout
from treegraft.support.files import STDIN, base_name

if TYPE_CHECKING:
    from treegraft.corpus.sentence import Sentence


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
            help="Write all trees to this *.conllu file, or one file for each input to this "
            "folder. After an interruption, the same command then goes on where it "
            "stopped.",
        ),
    ] = None,
    text: Annotated[bool, typer.Option("--text", help="The files are plain text.")] = False,
    kind: InputFormat = None,
    lines: Lines = Layout.AUTO,
    word_characters: WordCharacters = "",
    offsets: Annotated[
        bool,
        typer.Option(
            "--offsets",
            help="With --text, write each token's character offsets in the file, as TokenRange in "
            "MISC.",
        ),
    ] = False,
    confidence: Annotated[
        bool,
        typer.Option(
            "--confidence",
            help="Write the probability of each head and relation, as ArcConf and LabelConf in "
            "MISC.",
        ),
    ] = False,
    html: Annotated[
        bool, typer.Option("--html", help="Write a page of drawn trees in place of CoNLL-U.")
    ] = False,
    language: Annotated[
        str | None,
        typer.Option(
            help="The code of the text's language, such as kk. It chooses the rules for splitting "
            "text, and lets `world` say what accuracy to expect."
        ),
    ] = None,
    glosses: Glosses = True,
    lenders: Lenders = None,
    grammar: GrammarFile = None,
    device: Device = "auto",
    precision: Precision = "float32",
    any_tree: Annotated[
        bool,
        typer.Option(
            "--any-tree",
            help="Give the likeliest tree, even if it breaks UD's rules for valid trees.",
        ),
    ] = False,
    clear_deps: ClearDeps = False,
    keep: Annotated[
        bool,
        typer.Option(
            "--keep",
            help="Keep every tree of the input, and fill in only what is missing. By default only "
            "the corrections in partly checked trees are kept.",
        ),
    ] = False,
    checked: Checked = False,
) -> None:
    """Parse files, and write CoNLL-U."""
    from treegraft.apps.output_files import Outputs, tracked
    from treegraft.corpus.enhanced import without_graph
    from treegraft.corpus.files import as_given
    from treegraft.corpus.glossary import glossary_of
    from treegraft.corpus.guesses import to_parse_again
    from treegraft.reading.conllu import CONLLU
    from treegraft.support.home import find_model

    files = files or [STDIN]
    text = text or kind == "text"
    if offsets and not text:
        raise InputError("--offsets needs --text")
    if html and output:
        raise InputError("--html writes to standard output; leave --output out")
    outputs = output and Outputs(files, output, find_model(model), context.params)
    progress = tracked(files, text, outputs.done if outputs else 0)
    pipeline = load(model, device=device, precision=precision, any_tree=any_tree, glosses=glosses)
    confidence = confidence or (html and pipeline.has_confidences)
    pipeline = pipeline.with_grammar(grammar).with_lenders(lenders or ())
    options = pipeline.read_options(
        language,
        word_characters,
        format="text" if text else kind,
        otherwise="conllu",
        if_plain_text="add --text",
        checked=checked,
        layout=lines,
        offsets=offsets,
    )

    def parse_file(file: Path, done: int = 0) -> Iterator[list["Sentence"]]:
        """Yield a file's parsed sentences in chunks, from after the first `done`."""
        found, parser = pipeline.read(file, options), pipeline
        sentences: Iterable[Sentence] = map(without_graph, found) if clear_deps else found
        if pipeline.annotator.reads_glosses and found.may_have_glosses():
            sentences = list(sentences)  # its glosses serve its own unglossed words
            parser = pipeline.with_glosses(glossary_of(sentences))
        if file == files[0]:
            sentences = pipeline.announced(sentences, language)
        keeps = keep or checked
        if not keeps and found.format is CONLLU and pipeline.has_confidences:
            sentences, keeps = map(to_parse_again, sentences), True  # corrections always stay
        rest = islice(sentences, done, None)
        return parser.by_chunk(rest, language=language, confidence=confidence, keep=keeps)

    if outputs:
        for _ in progress(outputs.write(parse_file)):
            pass
        return
    parsed = progress(tree for file in files for chunk in parse_file(file) for tree in chunk)
    if html:
        from treegraft.drawing.figure import figure_of
        from treegraft.drawing.page import tree_page

        title = ", ".join(map(base_name, files))
        write(tree_page(((tree, figure_of(tree)) for tree in parsed if tree), title))
    else:
        write(as_given(parsed))
