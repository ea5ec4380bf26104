"""`treegraft transfer`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import treegraft
from treegraft.cli.grammar import GrammarFile
from treegraft.cli.help import Command
from treegraft.cli.options import (
    Cache,
    Changes,
    Checked,
    Device,
    Glosses,
    Lenders,
    Lines,
    Output,
    WordCharacters,
    settings_from,
)
from treegraft.segmentation.layout import Layout


class TransferCommand(Command):
    """Reads `--parallel OWN OTHER`, since typer cannot repeat an option that has two values."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        rest, one_each = iter(args), []
        for argument in rest:
            name, _, value = argument.partition("=")
            if name != "--parallel":
                one_each.append(argument)
                continue
            files = [value or next(rest, "-"), next(rest, "-")]
            if any(file.startswith("-") for file in files):
                ctx.fail("--parallel takes two files; give one that has both sides as --pairs")
            one_each += [f"--parallel={file}" for file in files]
        return super().parse_args(ctx, one_each)


def transfer(
    language: Annotated[
        str,
        typer.Option(
            metavar="CODE", help="The language's code, such as fi or quc. Any code will do."
        ),
    ],
    output: Output,
    texts: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="TEXT",
            help="Plain text, interlinear text, or CoNLL-U files named *.conllu. They are "
            "optional if you give trees or translations.",
        ),
    ] = None,
    source: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Train on this treebank of another language, in place of starting from `world`.",
        ),
    ] = None,
    also: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Also learn from this treebank of a related language."),
    ] = None,
    annotated: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Learn from your own trees of the language, as CoNLL-U."),
    ] = None,
    parallel: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="OWN OTHER",
            help="Learn from a text in your language (OWN) and its translation (OTHER), which "
            "match line by line or verse by verse.",
        ),
    ] = None,
    pairs: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Learn from a file that holds both a text and its translation: two columns, TMX "
            "or interlinear text.",
        ),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Finish sooner, with a less accurate parser.")
    ] = False,
    cross_validate: Annotated[
        bool | None,
        typer.Option(
            help="Whether to score the parser on all your trees, by cross-validation, which is "
            "slow. By default it is scored on some of them, unless --quick is given."
        ),
    ] = None,
    glosses: Glosses = True,
    lenders: Lenders = None,
    grammar: GrammarFile = None,
    lines: Lines = Layout.AUTO,
    word_characters: WordCharacters = "",
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run", help="Show how the text is split and what would be done, and stop."
        ),
    ] = False,
    cache: Cache = None,
    changes: Changes = None,
    checked: Checked = False,
    device: Device = "auto",
) -> None:
    """Make a parser for a language from its text, translations or a few trees.

    It adapts the built-in model `world` to whatever you give it. After an interruption, the same
    command goes on where it stopped.
    """
    sides = parallel or []
    treegraft.transfer(
        texts or (),
        output,
        language=language,
        source=source or (),
        also=also or (),
        annotated=annotated or (),
        parallel=[*zip(sides[::2], sides[1::2], strict=True), *(pairs or ())],
        quick=quick,
        checked=checked,
        cross_validate=cross_validate,
        glosses=glosses,
        lend_from=lenders or (),
        grammar=grammar,
        lines=lines,
        word_chars=word_characters,
        settings=settings_from(changes),
        cache=cache,
        dry_run=dry_run,
        device=device,
    )
