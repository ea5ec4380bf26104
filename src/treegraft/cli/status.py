"""`treegraft status`, which prints the progress of a study: the experiments of a config."""

from pathlib import Path
from typing import Annotated

import typer

from treegraft.cli.options import ConfigSettings

SHOWN = 20  # lines of each list, without --all
WIDEST = 40  # columns are padded to at most this, so that one long name does not wrap every row


def status(
    files: Annotated[
        list[Path] | None,
        typer.Option(
            "--configfile",
            metavar="FILE",
            help="A config file of the study. Without one, it shows the sample study.",
        ),
    ] = None,
    settings: ConfigSettings = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every experiment, and do not shorten long lists.")
    ] = False,
) -> None:
    """Show how far a study has got, what failed, and what its config would retrain."""
    from treegraft.study import status
    from treegraft.study.launch import Launch
    from treegraft.study.reports.plan import ReportPlan
    from treegraft.study.watching import time_left

    plan = ReportPlan(Launch.from_files(files or [], settings or []))
    # A new plan holds only the experiments of Table 1, which are always shown. `whole` adds those
    # of the other tables and figures, which are shown if a run has asked for them or finished them.
    table1, experiments = set(plan.outcomes), list(plan.whole().outcomes)
    shown = status.asked_for(plan, table1) if not everything else []
    rows = [status.COLUMNS, *status.progress(plan, shown or experiments)]
    widths = [min(WIDEST, max(map(len, column))) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    if shown and (hidden := len(experiments) - len(shown)):
        print(
            f"{hidden} more belong to tables and figures that were not asked for; --all shows them"
        )
    if left := time_left(plan.store):
        print(f"\n{left}")
    sections = {
        "Warnings": plan.warnings(),
        "Running": status.running(plan),
        "Failed or killed": status.failed(plan),
        "This config would retrain": status.retraining(plan),
        "Made by another version of treegraft's code": status.by_other_code(plan),
    }
    for title, found in sections.items():
        if lines := list(found):
            print(f"\n{title} ({len(lines)}):", *lines[: None if everything else SHOWN], sep="\n  ")
            if len(lines) > SHOWN and not everything:
                print("  ... (--all shows the rest)")
