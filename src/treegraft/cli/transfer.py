"""`treegraft transfer`."""

from pathlib import Path
from typing import Annotated

import typer

from treegraft.cli.options import Changes, Lines, Output, WordCharacters, require_new
from treegraft.corpus.layout import Layout


def transfer(
    texts: Annotated[list[Path], typer.Argument(help="Plain text, or CoNLL-U named *.conllu.")],
    language: Annotated[str, typer.Option(help="Any code, such as fi or quc.")],
    output: Output,
    source: Annotated[
        list[Path] | None,
        typer.Option(help="A treebank to learn from; repeatable. Default: English-EWT."),
    ] = None,
    annotated: Annotated[
        list[Path] | None, typer.Option(help="Your own trees of this language; repeatable.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="A weaker model, sooner.")] = False,
    lines: Lines = Layout.AUTO,
    word_characters: WordCharacters = "",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the sentences and the plan, and stop.")
    ] = False,
    cache: Annotated[
        Path | None,
        typer.Option(envvar="TREEGRAFT_CACHE", help="Where to keep work. Default: your cache."),
    ] = None,
    changes: Changes = None,
) -> None:
    """Make a parser for a language from its raw text."""
    from platformdirs import user_cache_path

    from treegraft.corpus.words import Spelling
    from treegraft.settings import read_setting, with_dropouts
    from treegraft.transfer.inputs import Inputs
    from treegraft.transfer.steps import make_parser

    require_new(output)
    spelling = Spelling(language=language.lower(), word_characters=word_characters)
    settings = with_dropouts(dict(read_setting(text, "--set") for text in changes or []))
    inputs = Inputs.read(texts, source or [], annotated or [], spelling, lines)
    cache = (cache or user_cache_path("treegraft")).resolve()
    make_parser(inputs, quick, settings, cache, None if dry_run else output)
