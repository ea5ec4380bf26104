"""Guo and Fan's Figures 4 and 5, drawn from our tables."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import fill

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treegraft.files import atomic

CURVES = {"loss": "Training loss a word", "dev_uas": "Dev UAS", "dev_las": "Dev LAS"}


def universal_scores(scores: pd.DataFrame, epochs: pd.DataFrame) -> Figure:
    """The variants by epoch and on each test set, and below them the monolingual baselines."""
    figure = Figure(figsize=(11, 10), layout="constrained")
    top, middle, bottom = figure.subfigures(3, 1, squeeze=False).flat
    _curves(top.subplots(1, 3), epochs, "system")
    systems = list(dict.fromkeys(epochs["system"]))
    for metric, above, below in zip(
        ("uas", "las"), middle.subplots(1, 2), bottom.subplots(1, 2), strict=True
    ):
        variants = {system: f"{system}_test_{metric}" for system in systems}
        _bars(above, scores, variants, f"Universal parsers: test {metric.upper()}")
        splits = {split: f"monolingual_{split}_{metric}" for split in ("dev", "test")}
        _bars(below, scores, splits, f"Monolingual parsers: {metric.upper()}")
    return figure


def universal_dropout(epochs: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    _curves(figure.subplots(1, 3), epochs, "dropout")
    return figure


def save_figure(figure: Figure, notice: str, paths: Sequence[Path]) -> None:
    figure.supxlabel(fill(notice, 160), fontsize="small", parse_math=False)
    for path in paths:
        with atomic(path) as partial, mpl.rc_context({"pdf.fonttype": 42}):
            figure.savefig(partial, format=path.suffix[1:], dpi=150)


def _curves(panels: Sequence[Axes], epochs: pd.DataFrame, key: str) -> None:
    for axes, (column, title) in zip(panels, CURVES.items(), strict=True):
        for name, rows in epochs.groupby(key, sort=False):
            axes.plot(rows["epoch"], rows[column], marker=".", label=str(name))
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].legend(title=key)


def _bars(axes: Axes, scores: pd.DataFrame, columns: dict[str, str], title: str) -> None:
    places, width = np.arange(len(scores)), 0.8 / len(columns)
    for index, (name, column) in enumerate(columns.items()):
        axes.bar(places - 0.4 + (index + 0.5) * width, scores[column], width, label=name)
    axes.set_xticks(places, scores["language"])
    axes.set(title=title, ylim=(0, 105))
    axes.legend(ncols=len(columns), loc="upper center", fontsize="small", frameon=False)
