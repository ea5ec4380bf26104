"""The `treegraft` command. Each subcommand imports what it needs only when it runs."""

import signal

import typer

from treegraft.cli.annotate import annotate
from treegraft.cli.bundle import bundle
from treegraft.cli.clean import clean
from treegraft.cli.convert import convert
from treegraft.cli.detect import detect
from treegraft.cli.draw import draw
from treegraft.cli.evaluate import evaluate
from treegraft.cli.parse import parse, suggest
from treegraft.cli.run import run
from treegraft.cli.serve import serve
from treegraft.cli.status import status
from treegraft.cli.train import train
from treegraft.cli.transfer import transfer
from treegraft.collector import collect_rarely, reuse_freed_memory
from treegraft.errors import exit_on_error

app = typer.Typer(
    help="Universal Dependencies parsers for languages without a treebank.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
FOR_A_LANGUAGE = parse, annotate, transfer, suggest, convert, draw
for command in (*FOR_A_LANGUAGE, evaluate, train, serve, detect, bundle, status, clean):
    app.command()(command)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run)


def main() -> None:
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` ends us quietly, as it would cat
    collect_rarely()
    reuse_freed_memory()
    with exit_on_error():
        app()
